"""Backplate splits video into background and foreground by robust PCA.

subtract      the masks of a recording
track         its objects' tracks, as columns for pandas
Subtractor    one mask at a time, from past frames only, in the manner of OpenCV
Background    a model of one scene, which splits any frame of it
decompose     any matrix, into a low-rank and a sparse part
ROBPCA        Hubert's robust principal components, as a scikit-learn estimator
"""

from typing import TYPE_CHECKING

from ._background import Background, Split
from ._core import VERSION as __version__
from ._decompose import Decomposition, decompose
from ._job import BackplateWarning
from ._recording import subtract, track
from ._subtractor import Subtractor

# Without ROBPCA, so that `from backplate import *` does not need scikit-learn.
__all__ = [
    "Background",
    "BackplateWarning",
    "Decomposition",
    "Split",
    "Subtractor",
    "__version__",
    "decompose",
    "subtract",
    "track",
]

# Pickles and tracebacks then hold the public names, which outlast the files' names.
for _public in (Background, BackplateWarning, Decomposition, Split, Subtractor):
    _public.__module__ = __name__

if TYPE_CHECKING:
    from ._robpca import ROBPCA as ROBPCA
else:

    def __getattr__(name: str) -> type:
        if name != "ROBPCA":
            raise AttributeError(f"module 'backplate' has no attribute {name!r}")
        from ._robpca import ROBPCA

        return ROBPCA
