"""Hubert's ROBPCA as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._job import running, whole_number

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as cause:
    raise ImportError(
        "backplate.ROBPCA needs scikit-learn 1.6 or later: pip install -U scikit-learn"
    ) from cause

Floats = NDArray[np.float64]

LARGEST = 2**32 - 1
# Relative to a row's size. A distance under this is rounding, and counts as zero.
ROUNDING = 1e-12


class ROBPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components that outlying rows do not pull aside, as `backplate pca` finds them.

    It is the method of Hubert, Rousseeuw and Vanden Branden (Technometrics, 2005). Scale the
    columns first if their units differ: with `RobustScaler`, say.

    Parameters
    ----------
    n_components : int, optional
        By default, the fewest that hold 80% of the variance.
    kmax : int
        The most components that are chosen by default.
    alpha : float, optional
        The share of the rows that is trusted, from 0.5 to 1. The default is about 0.75.
    directions : "auto", "all" or int
        How many directions are searched for outliers.
    seed : int
        Starts the random choices. The same seed gives the same result.
    threads : int, optional
        The default is one for each core. It never changes the result.

    Attributes
    ----------
    n_components_ : int
    components_ : array of shape (n_components, n_features)
    centre_ : array of shape (n_features,)
    explained_variance_, explained_variance_ratio_ : arrays of shape (n_components,)
        The ratio is that among the trusted rows.
    score_distances_ : array of shape (n_samples,)
        Each fitted row's Mahalanobis distance from the centre, within the components' subspace.
    orthogonal_distances_ : array of shape (n_samples,)
        Its distance from that subspace.
    score_cutoff_, orthogonal_cutoff_ : float
        What about 97.5% of regular rows stay under.
    outliers_ : bool array of shape (n_samples,)
        Whether either distance of a fitted row is beyond its cut-off.
    """

    __module__ = "backplate"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kmax: int = 10,
        alpha: float | None = None,
        directions: int | str = "auto",
        seed: int = 10,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.kmax = kmax
        self.alpha = alpha
        self.directions = directions
        self.seed = seed
        self.threads = threads

    def fit(self, X: ArrayLike, y: object = None) -> "ROBPCA":
        """Find the components of at least three rows. `y` is ignored."""
        k = self.n_components
        options = {
            "k": None if k is None else whole_number("n_components", k, 1, LARGEST),
            "kmax": whole_number("kmax", self.kmax, 1, LARGEST),
            "alpha": None if self.alpha is None else float(self.alpha),
            "directions": str(self.directions),
            "seed": whole_number("seed", self.seed, 0, LARGEST),
        }
        table = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=3)
        with running(threads=self.threads) as job:
            fit = _core.robpca(np.require(table, requirements="A"), options, job)

        self.n_components_: int = len(fit["eigenvalues"])
        self.components_: Floats = fit["loadings"].reshape(-1, self.n_components_).T
        self.centre_: Floats = fit["centre"]
        self.explained_variance_: Floats = fit["eigenvalues"]
        self.explained_variance_ratio_: Floats = fit["variance_shares"][: self.n_components_]
        self.score_distances_: Floats = fit["score_distances"]
        self.orthogonal_distances_: Floats = fit["orthogonal_distances"]
        self.score_cutoff_: float = fit["score_cutoff"]
        self.orthogonal_cutoff_: float = fit["orthogonal_cutoff"]
        self.outliers_ = self._is_beyond(self.score_distances_, self.orthogonal_distances_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's scores: its coordinates on the components."""
        return self._centred(X) @ self.components_.T

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The rows that have these scores, and lie in the components' subspace."""
        check_is_fitted(self)
        return np.asarray(check_array(X, dtype=np.float64) @ self.components_ + self.centre_)

    def distances(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The score distance and the orthogonal distance of any rows."""
        centred = self._centred(X)
        scores = centred @ self.components_.T
        orthogonal = np.linalg.norm(centred - scores @ self.components_, axis=1)
        spread = np.sqrt(self.explained_variance_[0])
        size = np.linalg.norm(centred, axis=1) + np.linalg.norm(self.centre_) + spread
        orthogonal[orthogonal <= ROUNDING * size] = 0
        return np.sqrt((scores**2 / self.explained_variance_).sum(axis=1)), orthogonal

    def is_outlier(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Whether either distance of each row is beyond its cut-off."""
        return self._is_beyond(*self.distances(X))

    def _is_beyond(self, score: Floats, orthogonal: Floats) -> NDArray[np.bool_]:
        return (score > self.score_cutoff_) | (orthogonal > self.orthogonal_cutoff_)

    def _centred(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False) - self.centre_)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
