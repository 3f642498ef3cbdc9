#!/usr/bin/env python3
"""Compares the track scores of `backplate eval` with those of py-motmetrics, by both rules for a hit.

Takes two files in MOTChallenge's format. Needs `pip install motmetrics`. Exits with 1 if a figure
differs.
"""

import argparse
import json
import math
import subprocess
import sys

import motmetrics
import numpy as np
from memory import ROOT

NAMES = {
    "idf1": "idf1",
    "mota": "mota",
    "identity_switches": "num_switches",
    "misses": "num_misses",
    "false_positives": "num_false_positives",
}
Box = list[float]


def by_centre(truth: Box, found: Box) -> float:
    offsets = [
        found[axis] + found[axis + 2] / 2 - truth[axis] - truth[axis + 2] / 2 for axis in (0, 1)
    ]
    is_inside = all(abs(offsets[axis]) <= truth[axis + 2] / 2 for axis in (0, 1))
    return math.hypot(*offsets) if is_inside else math.nan


def by_overlap(truth: Box, found: Box) -> float:
    distance = 1 - float(motmetrics.distances.boxiou(np.array(truth), np.array(found)))
    return distance if distance <= 0.5 else math.nan


def read(path: str, least_confidence: float) -> dict[int, dict[int, Box]]:
    """The box of each identity in each frame."""
    frames: dict[int, dict[int, Box]] = {}
    table = motmetrics.io.loadtxt(path, min_confidence=least_confidence)
    for (frame, identity), *box in table[["X", "Y", "Width", "Height"]].itertuples():
        frames.setdefault(frame, {})[identity] = box
    return frames


def theirs(truth: str, tracks: str, *, overlap: bool) -> dict[str, float]:
    truths, founds = read(truth, 1), read(tracks, -1)
    distance = by_overlap if overlap else by_centre
    accumulator = motmetrics.MOTAccumulator()
    for frame in sorted(truths | founds):
        true, found = truths.get(frame, {}), founds.get(frame, {})
        distances = [[distance(a, b) for b in found.values()] for a in true.values()]
        accumulator.update(list(true), list(found), distances, frameid=frame)
    summary = motmetrics.metrics.create().compute(accumulator, metrics=NAMES.values())
    return {ours: float(summary[name].iloc[0]) for ours, name in NAMES.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth")
    parser.add_argument("tracks")
    parser.add_argument("--backplate", default=str(ROOT / "target/release/backplate"))
    options = parser.parse_args()
    command = [options.backplate, "eval", options.truth, "--json"]
    agree = True
    print("| hit | figure | Backplate | py-motmetrics |\n|---|---|---|---|")
    for rule, flags in [("centre", []), ("overlap", ["--iou=0.5"])]:
        output = subprocess.check_output([*command, "--tracks", options.tracks, *flags])
        ours = json.loads(output)["sequences"][0]
        reference = theirs(options.truth, options.tracks, overlap=bool(flags))
        for name, value in reference.items():
            print(f"| {rule} | {name} | {ours[name]:.6g} | {value:.6g} |")
            agree &= math.isclose(ours[name], value, abs_tol=1e-9)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
