#!/usr/bin/env python3
"""Writes the masks of one of OpenCV's background subtractors, at its defaults, as PNG files.

Needs opencv-contrib-python-headless. Masks of a folder of images keep the images' names, so that
`backplate eval --masks` can score them.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2

METHODS: dict[str, Callable[[], cv2.BackgroundSubtractor]] = {
    "MOG2": cv2.createBackgroundSubtractorMOG2,
    "KNN": cv2.createBackgroundSubtractorKNN,
    "CNT": cv2.bgsegm.createBackgroundSubtractorCNT,
    "GSOC": cv2.bgsegm.createBackgroundSubtractorGSOC,
}
SHADOW_LEVEL = 127


def named_frames(source: Path) -> Iterator[tuple[str, cv2.typing.MatLike | None]]:
    if source.is_dir():
        yield from ((path.stem, cv2.imread(str(path))) for path in sorted(source.iterdir()))
        return
    video = cv2.VideoCapture(str(source))
    number = 0
    while video.grab():
        number += 1
        yield f"{number:06}", video.retrieve()[1]


def cleaned(mask: cv2.typing.MatLike) -> cv2.typing.MatLike:
    mask = cv2.threshold(mask, SHADOW_LEVEL, 255, cv2.THRESH_BINARY)[1]
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    return cv2.morphologyEx(cv2.medianBlur(mask, 5), cv2.MORPH_CLOSE, disc)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("source", type=Path, help="a video, or a folder of images")
    parser.add_argument("masks", type=Path, help="a new folder")
    parser.add_argument("--clean", action="store_true", help="drop shadows, 5×5 median, 7×7 closing")
    arguments = parser.parse_args()

    subtractor = METHODS[arguments.method]()
    arguments.masks.mkdir(parents=True)
    for name, frame in named_frames(arguments.source):
        if frame is None:
            raise SystemExit(f"frame {name} cannot be read")
        mask = subtractor.apply(frame)
        path = arguments.masks / f"{name}.png"
        if not cv2.imwrite(str(path), cleaned(mask) if arguments.clean else mask):
            raise SystemExit(f"{path} cannot be written")


if __name__ == "__main__":
    main()
