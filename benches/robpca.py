#!/usr/bin/env python3
"""Times `backplate pca` beside R's rrcov::PcaHubert, and measures it on a large table.

Needs Rscript with rrcov (Debian: r-cran-rrcov), and a release build. R's time is the one call
alone. Ours is reading the CSV, ROBPCA, classical PCA and printing: the whole process, less the time
of `backplate --version`, which only loads the program and FFmpeg. The last column leaves that in.
Exits with 1 if a target is missed.
"""

import argparse
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cost import cost_of

ROOT = Path(__file__).resolve().parent.parent
LEAST_SPEED_UP = 3.0
MOST_MEMORY_MIB = 1024
REPEATS = 5
K = 5

# mcd=FALSE, or R would skip the search of directions on narrow tables.
R_PROGRAM = """
suppressMessages(library(rrcov))
a <- commandArgs(TRUE)
x <- scale(read.csv(a[1], sep = a[2])[, 1:as.integer(a[3])])
fit <- function(x, n) PcaHubert(x, k = as.integer(a[5]), mcd = FALSE, maxdir = n)
invisible(fit(x[1:50, 1:10], 10))
cat(system.time(fit(x, as.integer(a[4])))[["elapsed"]])
"""


def write_table(path: Path, rows: int, columns: int) -> Path:
    """Five factors and noise; every tenth row is shifted."""
    draw = random.Random(1).gauss
    weights = [draw(0, 1) for _ in range(columns)]
    with path.open("w") as file:
        print(*(f"x{column}" for column in range(columns)), sep=",", file=file)
        for row in range(rows):
            factors = [draw(0, 3) for _ in range(K)]
            shift = 8 if row % 10 == 0 else 0
            values = (
                weight * factors[column % K] + draw(shift, 1)
                for column, weight in enumerate(weights)
            )
            print(*(f"{value:.6f}" for value in values), sep=",", file=file)
    return path


def compare_with_r(pca: list[str], folder: Path) -> bool:
    wine = ROOT / "assets/winequality-red.csv"
    cases = [
        (wine, ";", 11, 250),
        (wine, ";", 11, 5000),
        (write_table(folder / "100x500.csv", 100, 500), ",", 500, 1000),
        (write_table(folder / "10000x50.csv", 10_000, 50), ",", 50, 250),
    ]
    print("| table | directions | rrcov | one thread | all threads | with start-up |")
    print("|---|---|---|---|---|---|")
    is_met = True
    for table, separator, columns, directions in cases:
        ours = [*pca, str(table), f"--directions={directions}"]
        ours += ["--exclude=quality"] if table == wine else []
        arguments = map(str, (table, separator, columns, directions, K))
        theirs = ["Rscript", str(folder / "time.R"), *arguments]
        runs = [
            (
                float(subprocess.check_output(theirs)),
                cost_of([*ours, "--threads=1"]).seconds,
                cost_of(ours).seconds,
                cost_of([pca[0], "--version"]).seconds,
            )
            for _ in range(REPEATS)
        ]
        r, one, every, start_up = map(statistics.median, zip(*runs))
        times = (one - start_up, every - start_up, every)
        cells = " | ".join(f"{taken:.3f} s ({r / taken:.1f}×)" for taken in times)
        print(f"| {table.stem} | {directions} | {r:.3f} s | {cells} |", flush=True)
        is_met &= r / times[0] >= LEAST_SPEED_UP
    return is_met


def try_large_table(pca: list[str], folder: Path) -> bool:
    command = [*pca, str(write_table(folder / "large.csv", 100_000, 50))]
    seconds, _, memory = cost_of(command)
    print(f"100,000 × 50, 5000 directions: {seconds:.1f} s, {memory:.0f} MiB")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        time.sleep(seconds / 2)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        _, message = process.communicate()
    print(f"Ctrl-C halfway: ended after {time.perf_counter() - start:.2f} s")
    return memory < MOST_MEMORY_MIB and "cancelled" in message


def main() -> int:
    parts = {"r": compare_with_r, "large": try_large_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backplate", default=str(ROOT / "target/release/backplate"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    pca = [options.backplate, "pca", "--quiet", "--scale=sd", f"--k={K}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "time.R").write_text(R_PROGRAM)
        chosen = [options.only] if options.only else parts
        results = [parts[part](pca, folder) for part in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
