#!/usr/bin/env python3
"""Measures the peak memory of `backplate subtract` on large frames, and on ten times the length.

Needs the ffmpeg command, which generates the clips, and a release build. All settings are the
defaults. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from cost import Cost, cost_of

ROOT = Path(__file__).resolve().parent.parent
MOST_MEMORY_MIB = 1536
MOST_MEMORY_GROWTH = 1.15
MOST_TIME_GROWTH = 11.0
LOOP_S = 4


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", *arguments], check=True)


def write_clip(folder: Path, width: int, height: int, fps: int, seconds: int) -> Path:
    """A square that crosses a noisy test card, encoded once and then repeated."""
    loop, clip, side = folder / "loop.mp4", folder / "clip.mp4", height // 8
    scene = (
        f"smptehdbars=s={width}x{height}:r={fps}:d={LOOP_S}[card];"
        f"color=orange:s={side}x{side}:r={fps}[square];"
        f"[card][square]overlay=x=t*(W-w)/{LOOP_S}:y=H/3:shortest=1,noise=alls=3:allf=t"
    )
    ffmpeg("-filter_complex", scene, "-c:v", "libx264", "-preset", "veryfast", loop)
    ffmpeg("-stream_loop", str(seconds // LOOP_S - 1), "-i", loop, "-c", "copy", clip)
    return clip


def measure(backplate: str, width: int, height: int, fps: int, seconds: int) -> Cost:
    """Prints a row of the table."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clip = write_clip(folder, width, height, fps, seconds)
        command = [
            backplate,
            "subtract",
            str(clip),
            "--quiet",
            f"--masks={folder}/masks.mkv",
        ]
        cost = cost_of([*command, f"--report={folder}/report.json"])
        report = json.loads((folder / "report.json").read_text())
    print(
        f"| {width}×{height} | {seconds} s | {report['frames']} | {len(report['windows'])} "
        f"| {cost.memory_mib:.0f} MiB | {cost.seconds:.1f} s | {cost.cpu_seconds:.1f} s |",
        flush=True,
    )
    return cost


def large_frames(backplate: str) -> bool:
    """A short clip, whose frames may all be kept, and one of two windows."""
    costs = [
        measure(backplate, width, height, fps, seconds)
        for width, height in [(1920, 1080), (3840, 2160)]
        for fps, seconds in [(10, 16), (9, 184)]
    ]
    return all(cost.memory_mib < MOST_MEMORY_MIB for cost in costs)


def ten_times(backplate: str, width: int, height: int, fps: int, seconds: int) -> bool:
    short, long = (measure(backplate, width, height, fps, n * seconds) for n in (1, 10))
    memory, taken = long.memory_mib / short.memory_mib, long.seconds / short.seconds
    print(f"\nTen times the length: {memory:.2f}× the memory, {taken:.1f}× the time\n")
    return memory <= MOST_MEMORY_GROWTH and taken <= MOST_TIME_GROWTH


def an_hour(backplate: str) -> bool:
    return ten_times(backplate, 640, 360, 10, 360)


def many_small_frames(backplate: str) -> bool:
    """20,000 and 200,000, beside which the lists of frames count for most."""
    return ten_times(backplate, 320, 240, 25, 800)


def main() -> int:
    parts = {"size": large_frames, "length": an_hour, "frames": many_small_frames}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backplate", default=str(ROOT / "target/release/backplate"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    print("| size | length | frames | windows | peak memory | time | CPU time |")
    print("|---|---|---|---|---|---|---|")
    results = [
        parts[part](options.backplate)
        for part in ([options.only] if options.only else parts)
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
