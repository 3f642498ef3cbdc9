"""A model of one scene's background."""

import os
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._frames import Array, Frames, Intake, Range, recording_of
from ._job import Progress, running
from ._settings import MASK_GROUPS, Path, Value, lists_settings, parse


class Split:
    """A frame's mask and background, from `Background.split`."""

    def __init__(self, split: _core.Split, intake: Intake) -> None:
        self._split, self._intake = split, intake
        self.mask: NDArray[np.uint8] = split.mask()
        """(H, W): 255 on objects, and 0 elsewhere."""

    @cached_property
    def background(self) -> Array:
        """The frame without its objects, in its light, units and order of colours."""
        return self._intake.restore(self._split.background())

    def __getstate__(self) -> dict[str, Array]:
        return {"mask": self.mask, "background": self.background}


class Background:
    """A model of one scene, in the lights that its frames had.

    Make one with `Background.fit` or `Background.load`. It can be pickled, and can split frames in
    any order and on several threads at once.
    """

    _model: _core.Background
    _settings: _core.Settings
    _intake: Intake

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a Background with Background.fit(frames) or Background.load(path)")

    @classmethod
    def _of(cls, model: _core.Background, settings: _core.Settings, intake: Intake) -> "Background":
        background = cls.__new__(cls)
        background._model, background._settings, background._intake = model, settings, intake
        return background

    @classmethod
    @lists_settings
    def fit(
        cls,
        frames: Frames,
        *,
        bgr: bool = False,
        value_range: Range | None = None,
        progress: Progress = None,
        threads: int | None = None,
        **settings: Value,
    ) -> "Background":
        """Fit one model to a sample of the frames.

        It takes frames and settings as `subtract` does, and keeps those of masks for `split`.
        `fit_start` and `fit_end` choose a stretch to fit.
        """
        parsed = parse(settings)
        intake = Intake(bgr, parsed.channel, value_range)
        with running(progress, threads) as job:
            return cls._of(recording_of(frames, intake).background(parsed, job), parsed, intake)

    @classmethod
    def load(
        cls, path: Path, *, bgr: bool = False, value_range: Range | None = None, **settings: Value
    ) -> "Background":
        """Read a file from `save` or from `--save-model`.

        The file holds only the model. So give `size`, `channel` and the settings of masks again,
        and for frames of floats the `value_range` that the fitted model had.
        """
        parsed = parse(settings, only=[*MASK_GROUPS, "size", "channel", "grey"])
        # Opened here first, for Python's own exceptions.
        with open(path, "rb"):
            model = _core.Background.load(path)
        intake = Intake(bgr, parsed.channel, value_range)
        intake.kind = model.plate().dtype.name
        return cls._of(model, parsed, intake)

    def save(self, path: Path) -> None:
        """Write the file that `--model` reads. An old one is replaced once the new one is whole."""
        self._model.save(os.fspath(path))

    def split(self, frame: ArrayLike, **settings: Value) -> Split:
        """Find the mask and the background of a frame, of (H, W) or (H, W, 3).

        The keywords are settings of masks, such as `threshold`, for this call only.
        """
        parsed = parse(settings, self._settings, MASK_GROUPS) if settings else self._settings
        return Split(self._model.split(self._intake.take(frame), parsed), self._intake)

    @property
    def plate(self) -> Array:
        """The empty scene in its usual light."""
        return self._intake.restore(self._model.plate())

    @property
    def rank(self) -> int:
        """The rank of the model."""
        return self._model.rank

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of its masks."""
        width, height = self._model.size
        return height, width

    @property
    def value_range(self) -> Range | None:
        """The values that it can tell apart, or None if frames are taken as they are."""
        return None if self._intake.scale is None else self._intake.scale.ends

    def __repr__(self) -> str:
        return f"<backplate.Background of shape {self.shape} and rank {self.rank}>"
