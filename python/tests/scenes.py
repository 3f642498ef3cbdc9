"""Generated footage, and what is in it."""

import numpy as np
import tifffile

HEIGHT, WIDTH, SIDE = 63, 97, 12


def corners(step):
    """Top and left of a bright square and a dark one, which go to and fro."""
    left = 4 + abs(2 * step % 140 - 70)
    return [(10, left), (40, WIDTH - SIDE - left)]


def truth(step):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    for top, left in corners(step):
        mask[top : top + SIDE, left : left + SIDE] = 255
    return mask


def wall():
    tiles = np.random.default_rng(0).integers(90, 160, (HEIGHT, WIDTH))
    return tiles.repeat(7, 0).repeat(7, 1)[:HEIGHT, :WIDTH]


def scene(count, dimming=0.0):
    frames = np.random.default_rng(1).normal(wall(), 1.5, (count, HEIGHT, WIDTH))
    for step, frame in enumerate(frames):
        for (top, left), level in zip(corners(step), [235, 15]):
            frame[top : top + SIDE, left : left + SIDE] = level
        frame *= 1 - dimming * step / count
    frames = frames.round().astype(np.uint8)
    frames.flags.writeable = False
    return frames


def overlap(mask, step):
    """Intersection over union with the truth."""
    return np.count_nonzero(mask & truth(step)) / np.count_nonzero(mask | truth(step))


def assert_written_masks_equal(masks):
    assert masks.dtype == np.uint8 and masks.any()
    np.testing.assert_array_equal(masks, tifffile.imread("masks.tif"))
