#!/usr/bin/env python3
"""Writes the masks of the simplest rival to robust PCA, the median picture, as PNG files.

Like Backplate, it sees 120 frames from the whole clip. It gets the clean-up of OpenCV's subtractors.
"""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from opencv_masks import cleaned, named_frames

SAMPLE = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a video, or a folder of images")
    parser.add_argument("masks", type=Path, help="a new folder")
    parser.add_argument("--threshold", type=int, default=30, help="in any of red, green and blue")
    arguments = parser.parse_args()

    frames = {name: frame for name, frame in named_frames(arguments.source) if frame is not None}
    sample = list(islice(frames.values(), 0, None, -(-len(frames) // SAMPLE)))
    median = np.median(np.stack(sample), axis=0).astype(np.uint8)
    arguments.masks.mkdir(parents=True)
    for name, frame in frames.items():
        differs = np.maximum.reduce(cv2.split(cv2.absdiff(frame, median))) > arguments.threshold
        path = arguments.masks / f"{name}.png"
        if not cv2.imwrite(str(path), cleaned(differs.astype(np.uint8) * 255)):
            raise SystemExit(f"{path} cannot be written")


if __name__ == "__main__":
    main()
