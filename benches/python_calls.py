#!/usr/bin/env python3
"""Times the Python package beside the same work in Rust, OpenCV's MOG2 and tensorly's robust_pca.

Needs Linux, and: pip install ./python opencv-python-headless tensorly
Each round runs the rivals in turn, and the figures are medians. Exits with 1 if a call takes over
10% longer than in Rust.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import backplate
import cv2
import numpy as np
from tensorly.decomposition import robust_pca

ROOT = Path(__file__).resolve().parent.parent
MOST_OVER_RUST = 1.10
RANK, OUTLIERS, GOAL = 5, 0.1, 1e-4

# Does the work, and gives the CPU seconds that another process spent on it, if one did.
Work = Callable[[], Any]


def read_frames(video: str, most: int) -> np.ndarray:
    capture, frames = cv2.VideoCapture(video), list[np.ndarray]()
    while len(frames) < most and (read := capture.read())[0]:
        frames.append(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB))
    if not frames:
        raise SystemExit(f"OpenCV cannot read {video}")
    return np.stack(frames)


def spoiled_matrix(side: int) -> tuple[np.ndarray, np.ndarray]:
    """Y in Fortran order, and its true low-rank part."""
    random = np.random.default_rng(1)
    x = random.normal(size=(side, RANK)) @ random.normal(size=(RANK, side))
    s = random.uniform(-10, 10, x.shape) * (random.random(x.shape) < OUTLIERS)
    return np.asfortranarray(x + s), x


@contextmanager
def in_rust(program: str, call: str, values: np.ndarray, size: tuple[int, ...]) -> Iterator[Work]:
    with tempfile.NamedTemporaryFile() as file:
        values.tofile(file.name)
        command, pipe = [program, call, file.name, *map(str, size)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as process:
            assert process.stdin and process.stdout and process.stdout.readline()

            def cpu_seconds() -> float:
                fields = Path(f"/proc/{process.pid}/stat").read_text().split()
                return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

            def work() -> float:
                before = cpu_seconds()
                assert process.stdin and process.stdin.write(b"\n")
                assert process.stdout and process.stdout.readline()
                return cpu_seconds() - before

            yield work


def race(title: str, rounds: int, rivals: dict[str, Work]) -> dict[str, float]:
    """Prints each rival's times, and gives its seconds."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, work in rivals.items():
            start, cpu_start = time.perf_counter(), time.process_time()
            elsewhere = work()
            cpu = elsewhere if isinstance(elsewhere, float) else time.process_time() - cpu_start
            times[name].append((time.perf_counter() - start, cpu))
    medians = {name: [statistics.median(it) for it in zip(*runs)] for name, runs in times.items()}
    first, first_cpu = next(iter(medians.values()))
    print(title)
    for name, (seconds, cpu) in medians.items():
        print(f"  {name:14}{seconds:8.3f} s {seconds / first:7.2f}×", end="")
        print(f"{cpu:12.3f} CPU s {cpu / first_cpu:7.2f}×", flush=True)
    return {name: seconds for name, (seconds, _) in medians.items()}


def apply_all(make: Callable[[], Any], frames: np.ndarray) -> None:
    subtractor = make()
    for frame in frames:
        subtractor.apply(frame)


def loosest(name: str, solve: Callable[[float], np.ndarray], x: np.ndarray, start: float) -> Work:
    """The solve at the loosest tolerance that reaches the goal."""
    for tolerance in start * 10 ** -np.arange(0, 8, 0.5):
        error = np.linalg.norm(solve(tolerance) - x) / np.linalg.norm(x)
        if error <= GOAL:
            print(f"{name} reaches an error of {error:.1e} at a tolerance of {tolerance:.1e}")
            return partial(solve, tolerance)
    raise SystemExit(f"{name} does not reach an error of {GOAL}")


def against_tensorly(side: int, rounds: int) -> None:
    y, x = spoiled_matrix(side)
    # tensorly counts the nuclear norm once for each axis, so PCP's usual weight is doubled.
    theirs = partial(robust_pca, y, reg_E=2 / side**0.5, n_iter_max=1000, verbose=0)
    rivals = {
        "Backplate": loosest(
            "Backplate", lambda it: backplate.decompose(y, tolerance=it).low_rank, x, 1e-3
        ),
        "tensorly": loosest("tensorly", lambda it: theirs(tol=it)[0], x, 1),
    }
    race(f"decompose to an error of {GOAL}, {side} × {side}, rank unknown", rounds, rivals)


def build() -> str:
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "python/target")).resolve()
    package = ["--manifest-path", str(ROOT / "python/Cargo.toml"), "--target-dir", str(target)]
    subprocess.run(["cargo", "build", "--release", "--example=same_work", *package], check=True)
    return str(target / "release/examples/same_work")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    parser.add_argument("--frames", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--side", type=int, default=500, help="of the matrix for tensorly")
    parser.add_argument("--rust", help="python/benches/same_work.rs, if it is built already")
    arguments = parser.parse_args()
    rust, rounds = partial(in_rust, arguments.rust or build()), arguments.rounds
    frames = read_frames(arguments.video, arguments.frames)
    size, results = frames.shape[2:0:-1], []
    footage = f"{len(frames)} frames of {size[0]}×{size[1]}"

    with rust("subtract", frames, size) as work:
        rivals: dict[str, Work] = {"Rust": work, "Python": partial(backplate.subtract, frames)}
        results.append(race(f"subtract, {footage}", rounds, rivals))
    with rust("apply", frames, size) as work:
        rivals = {
            "Rust": work,
            "Python": partial(apply_all, backplate.Subtractor, frames),
            "Python, BGR": partial(apply_all, partial(backplate.Subtractor, bgr=True), frames),
            "MOG2": partial(apply_all, cv2.createBackgroundSubtractorMOG2, frames),
        }
        results.append(race(f"apply, {footage}", rounds, rivals))
    y, _ = spoiled_matrix(4 * arguments.side)
    with rust("decompose", y.T, y.shape) as work:
        rivals = {"Rust": work, "Python": partial(backplate.decompose, y)}
        results.append(race(f"decompose, {len(y)} × {len(y)}", rounds, rivals))
    against_tensorly(arguments.side, rounds)
    sys.exit(any(result["Python"] > MOST_OVER_RUST * result["Rust"] for result in results))


if __name__ == "__main__":
    main()
