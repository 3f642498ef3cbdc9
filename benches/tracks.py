#!/usr/bin/env python3
"""Measures what tracking adds to `backplate subtract`, and its memory on ten times the length.

Needs a release build, and the ffmpeg command, which repeats the first video. Exits with 1 if a
target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from cost import Cost, cost_of
from memory import MOST_MEMORY_GROWTH, ROOT, ffmpeg

MOST_ADDED = 0.15


def run(backplate: str, video: Path, folder: Path, *, tracks: bool) -> Cost:
    """The cheapest run that there is, so that tracking has the largest share."""
    outputs = [f"--activity={folder}/activity.csv"]
    outputs += [f"--tracks={folder}/tracks.csv"] if tracks else []
    return cost_of([backplate, "subtract", str(video), "--quiet", "--overwrite", *outputs])


def adds_little(backplate: str, video: Path, folder: Path, repeats: int) -> bool:
    """Prints a row of the table. Runs alternate, and the least of each kind counts."""
    runs = [
        [run(backplate, video, folder, tracks=tracks) for tracks in (False, True)]
        for _ in range(repeats)
    ]
    without, tracked = (Cost(*map(min, zip(*kind))) for kind in zip(*runs))
    time = tracked.seconds / without.seconds - 1
    cpu = tracked.cpu_seconds / without.cpu_seconds - 1
    print(f"| {video} | {without.seconds:.1f} s | {time:+.0%} | {cpu:+.0%} |")
    return max(time, cpu) <= MOST_ADDED


def stays_flat(backplate: str, video: Path, folder: Path) -> bool:
    peaks = []
    for times in (3, 30):
        looped = folder / f"looped{video.suffix}"
        ffmpeg("-stream_loop", str(times - 1), "-i", video, "-c", "copy", looped)
        costs = [run(backplate, looped, folder, tracks=it) for it in (False, True)]
        peaks.append([cost.memory_mib for cost in costs])
    without, tracked = (long / short for short, long in zip(*peaks))
    print(f"\nTen times the length: {tracked:.2f}× the memory ({without:.2f}× untracked)")
    return tracked <= MOST_MEMORY_GROWTH * max(without, 1.0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--backplate", default=str(ROOT / "target/release/backplate"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["time", "memory"])
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as name:
        if options.only != "memory":
            print("| video | untracked | added time | added CPU time |\n|---|---|---|---|")
            for video in options.videos:
                results += [adds_little(options.backplate, video, Path(name), options.repeats)]
        if options.only != "time":
            results += [stays_flat(options.backplate, options.videos[0], Path(name))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
