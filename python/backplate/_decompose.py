"""Any matrix, as a low-rank and a sparse part."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._frames import Array, numeric
from ._job import Progress, running, whole_number
from ._settings import Path

# The library states its own, lower limits.
LARGEST = 2**31


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Y as `low_rank + sparse`, and what is left as noise. It can be pickled."""

    low_rank: NDArray[np.float64] = field(repr=False)
    """`left @ right.T`, plus `centre` if there is one. It fills in the missing entries."""
    sparse: NDArray[np.float64] = field(repr=False)
    """The outliers, and 0 elsewhere."""
    left: NDArray[np.float64] = field(repr=False)
    """(rows, rank)."""
    right: NDArray[np.float64] = field(repr=False)
    """(columns, rank)."""
    centre: NDArray[np.float64] | None = field(repr=False)
    """(rows, 1), from the solvers that centre the data."""
    singular_values: NDArray[np.float64] = field(repr=False)
    """Those of `left @ right.T`, largest first."""
    rank: int
    """It can be lower than the rank that was asked for."""
    converged: bool
    """Whether the solver met its tolerance, and the data bear the result out."""
    stop: str
    """Why the solver stopped, in words."""
    iterations: int
    """In all attempts together."""
    verdict: dict[str, Any] | None = field(repr=False)
    """The check against the data, as in the command line's report."""


def decompose(
    Y: ArrayLike,
    rank: int | Literal["auto"] | None = "auto",
    *,
    solver: str = "lrpca",
    schedule: Path = "general",
    iterations: int | None = None,
    tolerance: float | None = None,
    noise: float | None = None,
    param: Mapping[str, float] | None = None,
    progress: Progress = None,
    threads: int | None = None,
) -> Decomposition:
    """Split a matrix into a low-rank and a sparse part, as `backplate decompose` does.

    A result in doubt comes with a `BackplateWarning`, and `converged` is then false.

    Parameters
    ----------
    Y : array or DataFrame of shape (rows, columns)
        NaN and masked entries are missing. Floats in Fortran order are not copied: so is
        `frames.reshape(T, -1).T`.
    rank : int or "auto"
        The highest rank that the low-rank part may have.
    solver : "lrpca", "scaledgd", "altproj", "pcp", "robpca" or "pca"
    schedule : name or file
        LRPCA's learned thresholds and steps.
    iterations : int, optional
        The most iterations.
    tolerance : float, optional
        The relative residual at which to stop. The default is 1e-6.
    noise : float, optional
        The standard deviation of noise on every entry.
    param : dict, optional
        The solver's own parameters.
    progress, threads
        As for `subtract`.
    """
    is_auto = rank is None or isinstance(rank, str) and rank.lower() == "auto"
    options = {
        "rank": None if is_auto else whole_number("rank", rank, 1, LARGEST),  # type: ignore[arg-type]
        "solver": str(solver),
        "schedule": os.fspath(schedule),
        "iterations": None
        if iterations is None
        else whole_number("iterations", iterations, 0, LARGEST),
        "tolerance": None if tolerance is None else float(tolerance),
        "noise": None if noise is None else float(noise),
        "param": {str(key).lower(): float(value) for key, value in dict(param or {}).items()},
    }
    matrix = matrix_of(Y, keeps_integers=noise is None)
    with running(progress, threads) as job:
        parts = _core.decompose(matrix, options, job)
    (rows, columns), found = matrix.shape, len(parts["singular_values"])
    shapes = {
        "low_rank": matrix.shape,
        "sparse": matrix.shape,
        "left": (rows, found),
        "right": (columns, found),
        "centre": (rows, 1),
    }
    for name, shape in shapes.items():
        parts[name] = None if parts[name] is None else parts[name].reshape(shape, order="F")
    parts["verdict"] = json.loads(parts["verdict"])
    return Decomposition(rank=found, **parts)


def matrix_of(values: Any, keeps_integers: bool) -> Array:
    """In Fortran order, and in the type that the command line would compute in.

    The library takes integers with noise for footage, and does not check such a result.
    """
    if hasattr(values, "isna") and np.asarray(values).dtype == object:
        values = values.astype("Float64").to_numpy(np.float64, na_value=np.nan)
    matrix = numeric(values, "`Y`")
    if matrix.ndim != 2:
        raise ValueError(
            f"`Y` has shape {matrix.shape}: give a matrix of (rows, columns); "
            "for video, that is frames.reshape(len(frames), -1).T"
        )
    if keeps_integers and matrix.dtype in (np.uint8, np.uint16):
        return np.asfortranarray(matrix)
    return np.asfortranarray(matrix, np.float32 if np.can_cast(matrix.dtype, "f4") else np.float64)
