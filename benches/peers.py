#!/usr/bin/env python3
"""Times a video's way to a folder of PNG masks: Backplate, OpenCV's subtractors, and bare decoding.

Each is a whole process with its defaults. They run in turn, and the table gives medians. OpenCV's
masks get no clean-up, which favours it. Needs a release build, the `ffmpeg` command, and
opencv-contrib-python-headless.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from cost import Cost, cost_of

BENCHES = Path(__file__).resolve().parent
PEERS = ["MOG2", "KNN", "CNT"]


def commands(backplate: Path, video: Path, masks: Path, peers: list[str]) -> dict[str, list[str]]:
    ours = [str(backplate), "subtract", str(video), "--masks", str(masks), "--quiet"]
    opencv = [sys.executable, str(BENCHES / "opencv_masks.py")]
    return {
        "Backplate": ours,
        "Backplate, AVX2": ["env", "BACKPLATE_SIMD=avx2", *ours],
        **{peer: [*opencv, peer, str(video), str(masks)] for peer in peers},
        "decoding alone": ["ffmpeg", "-v", "error", "-i", str(video), "-an", "-f", "null", "-"],
    }


def compare(backplate: Path, video: Path, peers: list[str], repeats: int) -> None:
    runs: dict[str, list[Cost]] = {}
    counts = set()
    with tempfile.TemporaryDirectory() as scratch:
        masks = Path(scratch) / "masks"
        for _ in range(repeats):
            for name, command in commands(backplate, video, masks, peers).items():
                runs.setdefault(name, []).append(cost_of(command))
                if masks.exists():
                    counts.add(len(list(masks.glob("*.png"))))
                    shutil.rmtree(masks)
    if len(counts) != 1:
        raise SystemExit(f"{video}: the programs wrote different numbers of masks: {counts}")

    print(f"\n{video.name}: {counts.pop()} masks, medians of {repeats}")
    print(f"{'':16} {'seconds':>8} {'× ours':>7} {'MiB':>6}")
    ours = statistics.median(run.seconds for run in runs["Backplate"])
    for name, figures in runs.items():
        seconds, _, memory = map(statistics.median, zip(*figures))
        print(f"{name:16} {seconds:8.2f} {seconds / ours:7.2f} {memory:6.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--backplate", type=Path, default=BENCHES.parent / "target/release/backplate")
    arguments = parser.parse_args()
    for video in arguments.videos:
        compare(arguments.backplate.resolve(), video, arguments.peers, arguments.repeats)


if __name__ == "__main__":
    main()
