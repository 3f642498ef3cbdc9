import pickle
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from backplate import BackplateWarning, decompose

random = np.random.default_rng(2)
X = random.normal(size=(150, 3)) @ random.normal(size=(3, 90))
S = np.where(random.random(X.shape) < 0.05, random.uniform(5, 10, X.shape), 0)
Y = X + S
GAPS = random.random(X.shape) < 0.1


def test_the_parts_and_the_rank_are_found():
    parts = pickle.loads(pickle.dumps(decompose(Y)))
    assert parts.converged and parts.verdict["converged"] and parts.rank == 3
    np.testing.assert_allclose(parts.low_rank, X, atol=1e-3)
    np.testing.assert_allclose(parts.sparse, S, atol=1e-3)
    np.testing.assert_allclose(parts.left @ parts.right.T, parts.low_rank, atol=1e-12)
    np.testing.assert_allclose(parts.singular_values, np.linalg.svd(X)[1][:3], rtol=1e-4)


def test_a_centre_completes_the_factors():
    parts = decompose(X + 5, 3, solver="pca")
    np.testing.assert_allclose(parts.centre + parts.left @ parts.right.T, X + 5, atol=1e-6)


INTEGERS = np.outer(np.arange(150) % 11, np.arange(90) % 7 + 1) + (S > 0) * 100


@pytest.mark.parametrize(
    "matrix",
    [Y, np.asfortranarray(Y), Y.astype("f4"), Y.astype(">f8")[::-1, ::2]]
    + [INTEGERS.astype(kind) for kind in ["u1", "u2", "i2", "i8"]],
)
def test_parts_equal_the_command_lines(command, matrix):
    command("decompose", matrix, "--low-rank x.npy --sparse s.npy")
    parts = decompose(matrix)
    for ours, theirs in [(parts.low_rank, np.load("x.npy")), (parts.sparse, np.load("s.npy"))]:
        np.testing.assert_array_equal(ours.astype(theirs.dtype), theirs)


@pytest.mark.parametrize(
    "matrix",
    [
        np.where(GAPS, np.nan, Y),
        np.ma.array(np.where(GAPS, 99, Y), mask=GAPS),
        pd.DataFrame(Y, dtype="Float64").mask(GAPS),
    ],
)
def test_missing_entries_are_filled_in(matrix):
    parts = decompose(matrix, rank=3)
    np.testing.assert_allclose(parts.low_rank, X, atol=1e-3)
    assert not parts.sparse[GAPS].any()


def test_only_a_matrix_in_another_order_is_copied():
    def numpys_peak(matrix):
        tracemalloc.start()
        decompose(matrix, 3)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert numpys_peak(Y) > Y.nbytes
    assert numpys_peak(np.asfortranarray(Y)) < Y.nbytes / 2


def test_a_doubtful_result_warns():
    with pytest.warns(BackplateWarning) as caught:
        parts = decompose(Y, 3, iterations=1)
    assert not parts.converged and parts.iterations == 1
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("matrix", "keywords", "error", "words"),
    [
        (np.ones(5), {}, ValueError, "shape (5,)"),
        (np.ones((0, 5)), {}, ValueError, "empty"),
        ([["a"]], {}, TypeError, "integers or floats"),
        ([[1, 2], [3, np.inf]], {}, ValueError, "row 2, column 2 is inf"),
        (Y, {"rank": 91}, ValueError, "from 1 to 90"),
        (Y, {"rank": -1}, ValueError, "`rank` is -1"),
        (Y, {"rank": 2.5}, TypeError, "whole number"),
        (Y, {"solver": "svd"}, ValueError, "choose from lrpca"),
        (Y, {"param": {"nothing": 1}}, ValueError, "no parameter `nothing`"),
        (Y, {"schedule": "absent"}, ValueError, "cannot read the schedule"),
    ],
)
def test_wrong_arguments_are_refused_by_cause(matrix, keywords, error, words):
    with pytest.raises(error, match=re.escape(words)):
        decompose(matrix, **keywords)
