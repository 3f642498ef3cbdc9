"""Reads a COCO file with pycocotools, and writes each image's mask as raw bytes, 0 or 255."""

import sys

import numpy as np
from pycocotools import mask as rle
from pycocotools.coco import COCO


def main(coco_path: str, raw_path: str) -> None:
    coco = COCO(coco_path)
    with open(raw_path, "wb") as out:
        for image in coco.loadImgs(sorted(coco.getImgIds())):
            mask = np.zeros((image["height"], image["width"]), np.uint8)
            for annotation in coco.imgToAnns[image["id"]]:
                assert rle.area(annotation["segmentation"]) == annotation["area"]
                assert list(rle.toBbox(annotation["segmentation"])) == annotation["bbox"]
                mask += 255 * coco.annToMask(annotation)
            out.write(mask.tobytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
