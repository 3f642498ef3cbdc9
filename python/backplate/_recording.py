"""The job of `backplate subtract`, on a whole recording."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ._frames import Array, Frames, Intake, Range, recording_of
from ._job import Progress, running
from ._settings import Path, Value, lists_settings, parse


@lists_settings
def subtract(
    frames: Frames,
    *,
    bgr: bool = False,
    value_range: Range | None = None,
    outputs: Mapping[str, Path] | None = None,
    overwrite: bool = False,
    progress: Progress = None,
    threads: int | None = None,
    **settings: Value,
) -> NDArray[np.uint8]:
    """Make a mask of each frame, as `backplate subtract` does.

    Parameters
    ----------
    frames : array of shape (T, H, W) or (T, H, W, 3), or any sequence of frames
        In order of time, and in any memory order. Frames are read when they are needed, and on
        another thread, so a memory map or a lazy reader may be of any length.
    bgr : bool
        Whether colours are in OpenCV's order. The default is RGB.
    value_range : (least, greatest), optional
        The values to keep. By default uint8 and uint16 are taken as they are, and the range of
        other types is measured. NaN is a missing pixel.
    outputs : dict, optional
        Files to write as well, by the names of their flags: `{"summary": "summary.csv"}`.
    overwrite : bool
        Whether those may replace files that exist.
    progress : tqdm, a tqdm bar, or a function of (stage, done, total), optional
        It is called on the calling thread. `total` is None where it is unknown.
    threads : int, optional
        The default is one for each core. It never changes the result.
    **settings
        The command line's flags, with underscores for hyphens. `start` and `end` count from 1.

    Returns
    -------
    uint8 array of shape (T, H, W)
        255 on objects, and 0 elsewhere.
    """
    parsed = parse(settings)
    with running(progress, threads) as job:
        recording = recording_of(frames, Intake(bgr, parsed.channel, value_range))
        recording.add_outputs(dict(outputs or {}), overwrite)
        return recording.masks(parsed, job)


@lists_settings
def track(
    frames: Frames,
    *,
    bgr: bool = False,
    value_range: Range | None = None,
    outputs: Mapping[str, Path] | None = None,
    overwrite: bool = False,
    progress: Progress = None,
    threads: int | None = None,
    **settings: Value,
) -> dict[str, Array]:
    """Follow each object through the frames, as `backplate subtract --tracks` does.

    It takes what `subtract` takes. Give `fps` for true times and speeds, and `individuals` if the
    same number is in view throughout.

    Returns
    -------
    dict of arrays
        The columns of `--tracks FILE.csv`, for `pandas.DataFrame`: a row for each track in each
        frame. `frame` counts from 1, and `x` and `y` are the body's centre in the frames' pixels.
    """
    parsed = parse(settings)
    with running(progress, threads) as job:
        recording = recording_of(frames, Intake(bgr, parsed.channel, value_range))
        recording.add_outputs(dict(outputs or {}), overwrite)
        return recording.tracks(parsed, job)
