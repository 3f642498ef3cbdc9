"""Masks of frames as they come."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._frames import Array, Intake, Range
from ._job import warn
from ._settings import Value, lists_settings, parse


@lists_settings
class Subtractor:
    """Makes each frame's mask from past frames only, as `backplate live` does.

    `Subtractor(bgr=True)` stands in for `cv2.createBackgroundSubtractorMOG2()`.

    Parameters
    ----------
    bgr : bool
        Whether colours are in OpenCV's order. The default is RGB.
    value_range : (least, greatest), optional
        The values to keep. By default uint8 and uint16 are taken as they are, and the range of
        other types is measured on the first frame.
    **settings
        The command line's flags, with underscores for hyphens. Times follow from `fps`.
    """

    def __init__(
        self, *, bgr: bool = False, value_range: Range | None = None, **settings: Value
    ) -> None:
        for keyword in ("start", "end", "every"):
            if settings.get(keyword) is not None:
                raise TypeError(f"`apply` gives every frame a mask, so leave out `{keyword}`")
        self._settings = parse(settings)
        self._intake = Intake(bgr, self._settings.channel, value_range)
        self._subtractor = _core.Subtractor(self._settings)

    def apply(
        self, frame: ArrayLike, fgmask: Array | None = None, learningRate: float = -1
    ) -> NDArray[np.uint8]:
        """Take the next frame, of (H, W) or (H, W, 3), and give its mask of 0 and 255.

        As in OpenCV, the mask is written to `fgmask` if that has its shape and type. There is no
        rate of learning: `absorb_after` says when a still object becomes background.
        """
        if learningRate >= 0:
            warn("`learningRate` is ignored: give Subtractor `absorb_after` or a `model` instead")
        mask = self._subtractor.apply(self._intake.take(frame))
        if fgmask is None or (fgmask.shape, fgmask.dtype) != (mask.shape, mask.dtype):
            return mask
        fgmask[...] = mask
        return fgmask

    def getBackgroundImage(self) -> Array | None:
        """The latest frame without its objects, or None before the first."""
        picture = self._subtractor.background()
        return None if picture is None else self._intake.restore(picture)

    def __getstate__(self) -> dict[str, Any]:
        if self._intake.kind is not None:
            raise TypeError("a Subtractor can be pickled only before its first frame")
        return {"_settings": self._settings, "_intake": self._intake}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _subtractor=_core.Subtractor(state["_settings"]))
