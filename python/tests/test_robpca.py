import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from backplate import ROBPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.utils.estimator_checks import check_estimator

random = np.random.default_rng(3)
AXES = np.linalg.qr(random.normal(size=(6, 6)))[0]
TABLE = random.normal(size=(200, 6)) * [5, 3, 0.1, 0.1, 0.1, 0.1] @ AXES + 10
TABLE[:20] += 30 * AXES[2]


# Some of its tables have fewer dimensions than components are asked for.
@pytest.mark.filterwarnings("ignore::backplate.BackplateWarning")
@pytest.mark.parametrize("estimator", [ROBPCA(), ROBPCA(n_components=2)])
def test_it_is_an_estimator(estimator):
    statuses = [check["status"] for check in check_estimator(estimator, on_skip=None)]
    assert statuses.count("passed") > 40


def test_outliers_do_not_pull_the_components_aside():
    fit = ROBPCA(2).fit(TABLE)
    assert np.abs(fit.components_ @ AXES[2]).max() < 0.02
    assert fit.outliers_[:20].all() and fit.outliers_[20:].mean() < 0.15
    np.testing.assert_allclose(fit.inverse_transform(fit.transform(TABLE))[20:], TABLE[20:], atol=1)


@pytest.mark.parametrize("components", [2, 6])
def test_new_rows_get_the_distances_of_fitted_ones(components):
    fit = pickle.loads(pickle.dumps(ROBPCA(components).fit(TABLE)))
    score, orthogonal = fit.distances(TABLE)
    np.testing.assert_allclose(score, fit.score_distances_)
    np.testing.assert_allclose(orthogonal, fit.orthogonal_distances_)
    np.testing.assert_array_equal(fit.is_outlier(TABLE), fit.outliers_)


def test_it_equals_the_command_line(command):
    command("pca", TABLE, "--k 2 --alpha 0.8 --directions 300 --seed 4 --scores scores.csv")
    fit = ROBPCA(2, alpha=0.8, directions=300, seed=4).fit(TABLE)
    written = pd.read_csv("scores.csv")
    np.testing.assert_allclose(fit.transform(TABLE), written[["PC1", "PC2"]], rtol=1e-5)
    np.testing.assert_allclose(fit.orthogonal_distances_, written.od, rtol=1e-5)


def test_it_works_in_a_pipeline():
    pipeline = make_pipeline(RobustScaler(), ROBPCA(2)).set_output(transform="pandas")
    scores = pipeline.fit_transform(pd.DataFrame(TABLE, columns=list("abcdef")))
    assert list(scores) == ["robpca0", "robpca1"] and pipeline[-1].outliers_[:20].all()


@pytest.mark.parametrize("name", ["n_components", "kmax", "alpha", "directions"])
def test_a_wrong_parameter_is_named(name):
    with pytest.raises(ValueError, match=name):
        ROBPCA(**{name: 0}).fit(TABLE)


def test_only_robpca_needs_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from backplate import *\n"
        "print(decompose([[1.0] * 9] * 9).rank)\n"
        "from backplate import ROBPCA"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )
    assert done.stdout == "1\n" and "ROBPCA needs scikit-learn" in done.stderr
