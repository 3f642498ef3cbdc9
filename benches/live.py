#!/usr/bin/env python3
"""Measures `backplate live`: its speed beside MOG2, its delay, and its memory over a long run.

Each program is a whole process with its defaults, which writes a folder of PNG masks. Needs a
release build and opencv-contrib-python-headless. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cost import cost_of

BENCHES = Path(__file__).resolve().parent
LEAST_SPEED_OVER_MOG2 = 2.0
MOST_MEMORY_GROWTH = 1.1
WIDTH, HEIGHT, SIDE, LOOP_FRAMES = 64, 48, 8, 100


def is_fast(backplate: Path, video: Path, repeats: int, scratch: Path) -> bool:
    masks = scratch / "masks"
    commands = {
        "Backplate": [str(backplate), "live", str(video), "--quiet", "--masks"],
        "MOG2": [sys.executable, str(BENCHES / "opencv_masks.py"), "MOG2", str(video)],
    }
    runs: dict[str, list[tuple[float, ...]]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            cost = cost_of([*command, str(masks)])
            runs[name].append((len(list(masks.glob("*.png"))) / cost.seconds, *cost))
            shutil.rmtree(masks)
    medians = {name: [*map(statistics.median, zip(*figures))] for name, figures in runs.items()}
    print(f"{video.name}, medians of {repeats}\n{'':10} frames/s  seconds  CPU s    MiB")
    for name, (fps, seconds, cpu_seconds, memory) in medians.items():
        print(f"{name:10} {fps:8.1f} {seconds:8.2f} {cpu_seconds:6.2f} {memory:6.0f}")
    ratio = medians["Backplate"][0] / medians["MOG2"][0]
    print(f"{ratio:.2f} times MOG2's frames a second; the target is {LEAST_SPEED_OVER_MOG2}\n")
    return bool(ratio >= LEAST_SPEED_OVER_MOG2)


def keeps_up(backplate: Path, video: Path, scratch: Path) -> bool:
    """Prints the delays of a replay, and of the video played as a camera."""
    report = scratch / "report.json"
    outputs = ["--masks", str(scratch / "masks"), "--report", str(report), "--overwrite", "--quiet"]
    print("ms from frame to mask  median     99%     most  dropped")
    for name, options in [("replay", []), ("camera", ["--real-time"])]:
        cost_of([str(backplate), "live", str(video), *outputs, *options])
        figures = json.loads(report.read_text())
        delays = "".join(
            f"{1e3 * figures['delay_s'][key]:9.1f}" for key in ["median", "p99", "max"]
        )
        print(f"{name:20}{delays}{figures['dropped']:9}")
    return bool(figures["dropped"] == 0)


def loop_of_frames() -> bytes:
    """Y4M frames of a square that crosses a noisy pattern."""
    random = np.random.default_rng(1)
    scene = np.kron(random.integers(60, 140, (HEIGHT // 8, WIDTH // 8)), np.ones((8, 8), int))
    frames = scene + random.integers(-2, 3, (LOOP_FRAMES, HEIGHT, WIDTH))
    for left in range(WIDTH - SIDE):
        frames[left + 20, 20 : 20 + SIDE, left : left + SIDE] = 240
    return b"".join(b"FRAME\n" + frame.astype(np.uint8).tobytes() for frame in frames)


def peak_mib(backplate: Path, frames: int, scratch: Path) -> float:
    tables = [f"--{name}={scratch / name}.csv" for name in ["activity", "events", "tracks"]]
    command = [str(backplate), "live", "-", *tables, "--masks", "-", "--overwrite", "--quiet"]
    loop = loop_of_frames()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin is not None
        process.stdin.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Cmono\n".encode())
        process.stdin.writelines([loop] * (frames // LOOP_FRAMES))
        process.stdin.flush()
        # The peak that `wait4` gives starts from this process's own.
        status = Path(f"/proc/{process.pid}/status").read_text()
    if process.returncode != os.EX_OK:
        raise SystemExit(f"failed: {command}")
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def is_flat(backplate: Path, frames: int, scratch: Path) -> bool:
    short, long = (peak_mib(backplate, count, scratch) for count in [frames // 100, frames])
    print(f"\npeak memory: {short:.1f} MiB for {frames // 100} frames, {long:.1f} MiB for {frames}")
    return long <= MOST_MEMORY_GROWTH * short


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--frames", type=int, default=1_000_000, help="of the long run")
    parser.add_argument(
        "--backplate", type=Path, default=BENCHES.parent / "target/release/backplate"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        met = [
            is_fast(arguments.backplate, arguments.video, arguments.repeats, Path(scratch)),
            keeps_up(arguments.backplate, arguments.video, Path(scratch)),
            is_flat(arguments.backplate, arguments.frames, Path(scratch)),
        ]
    sys.exit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
