"""The caller's frames, checked and brought to the 8 or 16 bits that the library takes."""

import os
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._job import warn

Array: TypeAlias = NDArray[Any]
Range: TypeAlias = tuple[float, float]

WHITE = 65535
# As on the command line, a last axis up to this long holds channels.
MOST_CHANNELS = 4
# The share of a frame's values. More than a few bright objects would account for.
MOST_CLIPPED = 0.25


class Frames(Protocol):
    """An array, a memory map, a list, or anything else with a length and an index."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


def numeric(values: ArrayLike, name: str) -> Array:
    """An array of real numbers that compiled code can read, with masked entries as NaN."""
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        found = f"holds {array.dtype}" if array.ndim else f"is of type {type(values).__name__}"
        raise TypeError(f"{name} {found}: give an array of integers or floats")
    if isinstance(values, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(values), np.float32("nan"), array)
    if not (array.dtype.isnative and array.flags.aligned):
        array = array.astype(array.dtype.newbyteorder("="))
    return array


def kind_of(frame: Array) -> str:
    """Frames of one kind have values that mean the same."""
    return frame.dtype.name if frame.dtype in (np.uint8, np.uint16, np.bool_) else "float"


class Intake:
    """Takes frames of one kind, and gives pictures back in that kind."""

    def __init__(self, bgr: bool, channel: int | None, value_range: Range | None) -> None:
        self.bgr, self.channel = bgr, channel
        self.scale = None if value_range is None else scale_for(value_range)
        self.has_given_range = value_range is not None
        self.kind: str | None = None

    def select(self, frame: ArrayLike, name: str = "the frame") -> Array:
        """A view of height × width × one or three channels, in RGB order."""
        array = numeric(frame, name)
        shape = array.shape
        array = array[..., None] if array.ndim == 2 else array
        if array.ndim != 3 or array.size == 0:
            raise ValueError(f"{name} has shape {shape}: give (H, W), or (H, W, 3) for colour")
        channels = array.shape[2]
        if self.bgr and channels == 3:
            array = array[..., ::-1]
        if self.channel is not None:
            if self.channel > channels:
                raise ValueError(
                    f"{name} has shape {shape}, so there is no channel {self.channel}: "
                    "`channel` counts from 1 along the last axis"
                )
            return array[..., self.channel - 1 : self.channel]
        if channels not in (1, 3):
            advice = "drop alpha with [..., :3]" if channels == 4 else "put the colours last"
            raise ValueError(
                f"{name} has shape {shape}: give (H, W) or (H, W, 3); {advice}, "
                "or choose a `channel`"
            )
        return array

    def levels(self, frame: Array, name: str = "the frame") -> Array:
        """A selected frame in 8 or 16 bits. The first sets the kind and, if need be, the scale."""
        kind = kind_of(frame)
        self.kind = self.kind or kind
        if kind != self.kind and not self.has_given_range:
            raise TypeError(
                f"{name} holds {frame.dtype}, where {self.kind} is expected: convert it"
                + (", or give `value_range`" if (kind, self.kind) == ("float", "uint16") else "")
            )
        if self.scale is None and kind == "float":
            self.scale = _core.Scale.measure(1, lambda _: flat_floats(frame))
        if self.scale is not None:
            return self.scale.apply(flat_floats(frame)).reshape(frame.shape)
        return frame * np.uint8(255) if kind == "bool" else frame

    def take(self, frame: ArrayLike) -> Array:
        """A frame that comes on its own, and so may lie outside the scale of those before."""
        selected = self.select(frame)
        levels = self.levels(selected)
        if self.scale is not None:
            black, white = self.scale.ends
            some, their_levels = selected[::4, ::4], levels[::4, ::4]
            clipped = (some > white) & (their_levels == WHITE) | (some < black) & (
                their_levels == 0
            )
            if clipped.mean() > MOST_CLIPPED:
                warn(
                    f"many values lie outside {black:g} to {white:g}, and are clipped: "
                    "give `value_range` with the least and the greatest"
                )
        return levels

    def restore(self, picture: Array) -> Array:
        """A picture from the library, in the frames' units and order of colours."""
        if self.bgr and picture.ndim == 3:
            picture = np.ascontiguousarray(picture[..., ::-1])
        if self.scale is None:
            return picture
        black, white = self.scale.ends
        return picture.astype(np.float32) * np.float32((white - black) / WHITE) + np.float32(black)


def scale_for(value_range: Range) -> _core.Scale:
    ends = numeric(value_range, "`value_range`").astype(np.float64)
    if ends.shape != (2,) or not -1e30 < np.float32(ends[0]) < np.float32(ends[1]) < 1e30:
        raise ValueError(f"`value_range` is {value_range!r}: give (least, greatest)")
    return _core.Scale.spanning(*ends)


def flat_floats(frame: Array) -> NDArray[np.float32]:
    # What overflows becomes infinite, which counts as missing.
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(frame, np.float32).reshape(-1)


def recording_of(frames: Frames, intake: Intake) -> _core.Recording:
    """Frames that are read one at a time, when the library asks for them."""
    count = count_frames(frames)
    first = intake.select(frames[0], "frames[0]")
    intake.kind = kind_of(first)

    def select(index: int) -> Array:
        frame = intake.select(frames[index], f"frames[{index}]")
        if frame.shape != first.shape:
            raise ValueError(
                f"frames[{index}] has height, width and channels {frame.shape}, and frames[0] "
                f"{first.shape}: give frames of one shape"
            )
        return frame

    if intake.scale is None and intake.kind == "float":
        intake.scale = _core.Scale.measure(count, lambda index: flat_floats(select(index)))
    size = first.shape[1], first.shape[0]
    return _core.Recording(count, size, lambda at: intake.levels(select(at), f"frames[{at}]"))


def count_frames(frames: Frames) -> int:
    wanted = "give an array of (T, H, W) or (T, H, W, 3), or a list of frames"
    if isinstance(frames, str | bytes | os.PathLike):
        raise TypeError(f"`frames` is a file's name: read it with PyAV or OpenCV, and {wanted}")
    if isinstance(frames, Mapping) or not hasattr(frames, "__getitem__"):
        raise TypeError(
            f"`frames` is of type {type(frames).__name__}, which has no index: {wanted}. "
            "Subtractor takes frames one at a time"
        )
    if isinstance(frames, np.ndarray):
        is_one_frame = frames.ndim == 3 and frames.shape[2] <= MOST_CHANNELS
        if frames.ndim not in (3, 4) and frames.dtype != object or is_one_frame:
            raise ValueError(f"`frames` has shape {frames.shape}: {wanted}")
    if len(frames) == 0:
        raise ValueError(f"`frames` is empty: {wanted}")
    return len(frames)
