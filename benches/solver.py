#!/usr/bin/env python3
"""Holds LRPCA's speed against reading the bytes, NumPy, one thread and a masked layer.

Needs NumPy and a release build. The matrix is 480×270 × 1034 frames, at rank 2. Our figures come
from `backplate bench`, and each round runs it and NumPy in turn. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
ROWS, FRAMES, RANK, LAYERS = 480 * 270, 1034, 2, 10
NOISE = 2.3
POWER_ITERATIONS = 4
MOST_READS_WIDE, MOST_READS = 2.5, 3.5
LEAST_OVER_NUMPY, LEAST_OVER_ONE_THREAD = 40.0, 1.7
MOST_MASKED = 1.5


def footage(rows: int, frames: int) -> np.ndarray:
    """A texture under two changing lights, with noise and one sample in a hundred covered."""
    random = np.random.default_rng(1)
    row, phase = np.arange(rows)[:, None], np.arange(frames) / frames
    lights = (1 + 0.1 * np.sin([17 * phase, 7 * phase])).astype("f4")
    y = (60 + row * 37 % 131).astype("f4") * np.where(row < rows // 3, *lights)
    y += random.integers(0, 8, y.shape, "u1")
    y[random.integers(0, 100, y.shape, "u1") == 0] = 250
    return np.floor(y)


def video_schedule(scale: float) -> list[tuple[float, float]]:
    """ζ and η of the start and of each layer."""
    file = tomllib.loads((ROOT / "models/video.toml").read_text())["layers"]
    layers = [(file["start_threshold"], 0.0), *zip(file["thresholds"], file["steps"])]
    while len(layers) <= LAYERS:
        (zeta, eta), tail = layers[-1], file["tail"]
        layers.append((zeta * tail["threshold_decay"], eta * tail["step_decay"]))
    return [(max(zeta * scale, NOISE), eta) for zeta, eta in layers[: LAYERS + 1]]


def soft(m: np.ndarray, zeta: float) -> np.ndarray:
    return np.sign(m) * np.maximum(np.abs(m) - zeta, 0)


def lrpca(y: np.ndarray, in_place: bool) -> tuple[np.ndarray, np.ndarray]:
    """The paper's formulas in f32. With `in_place`, S is never formed and one array is reused."""
    (zeta, _), *layers = video_schedule(float(np.quantile(y.ravel()[::997], 0.99)))
    work = np.clip(y, -zeta, zeta) if in_place else y - soft(y, zeta)
    basis = np.random.default_rng(1).standard_normal((y.shape[1], RANK + 2), "f4")
    for _ in range(POWER_ITERATIONS):
        image = np.linalg.qr(work @ basis)[0]
        basis = work.T @ image
    u, values, vt = np.linalg.svd(basis.T, full_matrices=False)
    roots = np.sqrt(values[:RANK])
    left, right = image @ u[:, :RANK] * roots, vt[:RANK].T * roots

    for zeta, eta in layers:
        if in_place:
            np.subtract(y, np.matmul(left, right.T, out=work), out=work)
            np.clip(work, -zeta, zeta, out=work)
        else:
            residual = y - left @ right.T
            work = residual - soft(residual, zeta)
        left, right = (
            left + eta * (work @ right) @ np.linalg.inv(right.T @ right),
            right + eta * (work.T @ left) @ np.linalg.inv(left.T @ left),
        )
    return left, right


def check_agreement(backplate: str) -> None:
    """A comparison of times means little unless both find the same background."""
    y = footage(9000, 200)
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/y.npy", y)
        command = [backplate, "decompose", f"{folder}/y.npy", f"--rank={RANK}"]
        command += ["--schedule=video", f"--noise={NOISE}", f"--iterations={LAYERS}"]
        subprocess.check_output([*command, "--tolerance=0", f"--low-rank={folder}/x.npy"])
        ours = np.load(f"{folder}/x.npy")
    for in_place in (False, True):
        left, right = lrpca(y, in_place)
        gap = np.sqrt(np.mean((ours - left @ right.T) ** 2))
        if gap > 0.1:
            sys.exit(f"NumPy's background is {gap:.2f} grey levels RMS from ours")


def time_numpy(y: np.ndarray, in_place: bool) -> float:
    start = time.perf_counter()
    lrpca(y, in_place)
    return time.perf_counter() - start


def time_ours(backplate: str, simd: str) -> dict[str, Any]:
    """The instruction set that was used, and the seconds of each method."""
    command = [backplate, "bench", "speed", "--instances=7", "--json", "--quiet"]
    environment = {**os.environ, "BACKPLATE_SIMD": simd}
    report = json.loads(subprocess.check_output(command, env=environment))
    rows = report["experiments"]["speed"]["rows"]
    seconds = {f"{row['case']}, {row['method']}": row["seconds"] for row in rows}
    return {"simd": report["simd"], **seconds}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backplate", default=str(ROOT / "target/release/backplate"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    check_agreement(options.backplate)

    y = footage(ROWS, FRAMES)
    numpy_runs = []
    runs: dict[str, list[dict[str, Any]]] = {}
    for _ in range(options.rounds):
        numpy_runs.append((time_numpy(y, False), time_numpy(y, True)))
        for wanted in ("best", "avx2"):
            run = time_ours(options.backplate, wanted)
            runs.setdefault(run.pop("simd"), []).append(run)
    paper, in_place = map(statistics.median, zip(*numpy_runs))
    print(f"NumPy: {paper:.2f} s as in the paper, {in_place:.2f} s in place\n")

    print(
        "| | layer | against reading | solve | against NumPy | in place | against one thread "
        "| masked layer | masked in f32 |"
    )
    print("|---" * 9 + "|")
    is_met = True
    for simd, rounds in runs.items():
        seconds = {key: statistics.median(run[key] for run in rounds) for key in rounds[0]}
        read, layer = seconds["one layer, read"], seconds["one layer, layer"]
        solve, alone = seconds["whole solve, all threads"], seconds["whole solve, one thread"]
        masked = [
            seconds[f"{case}, masked layer"] / seconds[f"{case}, full layer"]
            for case in ("8 bits", "f32")
        ]
        print(
            f"| {simd} | {layer * 1e3:.1f} ms | {layer / read:.1f}× | {solve * 1e3:.0f} ms "
            f"| {paper / solve:.0f}× | {in_place / solve:.0f}× | {alone / solve:.2f}× "
            f"| {masked[0]:.2f}× | {masked[1]:.2f}× |"
        )
        most_reads = MOST_READS_WIDE if "512" in simd else MOST_READS
        is_met &= layer / read <= most_reads and paper / solve >= LEAST_OVER_NUMPY
        is_met &= alone / solve >= LEAST_OVER_ONE_THREAD and max(masked) <= MOST_MASKED
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
