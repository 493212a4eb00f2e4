import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import binomtest

from analysis import InputError, Scores, Unsupported
from analysis.subscales import explain_difficulty
from analysis.subscales.difficulty import ALL, DIFFER
from analysis.subscales.wild_bootstrap import ClusteredFit

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def clustered(seed, sizes=(60, 10, 10, 10, 10, 10, 10, 10)):
    """Two features and an unrelated outcome, each with a shock per cluster."""
    draw = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    columns = draw.normal(size=(len(clusters), 3)) + draw.normal(size=(len(sizes), 3))[clusters]
    return np.column_stack([np.ones(len(clusters)), columns[:, :2]]), columns[:, 2], clusters


def by_statsmodels(design, outcome, clusters):
    return sm.OLS(outcome, design).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )


def test_fit_equals_statsmodels():
    ours, theirs = ClusteredFit(*clustered(0)), by_statsmodels(*clustered(0))
    np.testing.assert_allclose(ours.coefficients, theirs.params)
    np.testing.assert_allclose(ours.covariance, theirs.cov_params())
    p = ours.test(np.array([1, 2]), 20, np.random.default_rng(0))[0]
    assert p == pytest.approx(theirs.f_test(np.eye(3)[1:]).pvalue)


@pytest.mark.parametrize("tested", [[2], [1, 2]])
def test_bootstrap_equals_refitting(tested):
    design, outcome, clusters = clustered(1)
    null = sm.OLS(outcome, np.delete(design, tested, axis=1)).fit()
    weights = np.random.default_rng(0).normal(size=(3, 8))
    refits = [
        by_statsmodels(design, null.fittedvalues + row[clusters] * null.resid, clusters)
        for row in weights
    ]
    expected = [len(tested) * refit.f_test(np.eye(3)[tested]).fvalue for refit in refits]
    fast = ClusteredFit(design, outcome, clusters).resampled(np.array(tested), weights)
    np.testing.assert_allclose(fast, expected)


def test_bootstrap_holds_its_level_where_clustered_errors_do_not():
    draw = np.random.default_rng(0)
    p = [ClusteredFit(*clustered(s)).test(np.array([1, 2]), 99, draw) for s in range(400)]
    by_f, by_bootstrap = (np.array(p) <= 0.05).sum(axis=0).tolist()
    assert by_f > 60
    assert binomtest(by_bootstrap, 400, 0.06).pvalue > 0.01


@pytest.fixture
def exam():
    """Length costs 10 points per SD in the first ten subjects, and nothing in the other ten."""
    draw = np.random.default_rng(0)
    subject = np.repeat(np.arange(20), 30)
    features = pd.DataFrame(draw.normal(size=(600, 2)), columns=["length", "noise"])
    ease = 0.5 - 0.1 * features["length"].to_numpy() * (subject < 10)
    return Scores(draw.random((50, 600)) < ease, range(50), range(600), groups=subject), features


def test_slopes_by_subscale(exam):
    scores, features = exam
    stem = {str(subject): "stem" for subject in range(10)}
    result = explain_difficulty(scores, features.iloc[::-1], subscales=stem)
    table = result.table.set_index(["subscale", "feature"])
    assert table.loc[("stem", "length"), "slope"] == pytest.approx(10, abs=1)
    assert table.loc[("(other)", "length"), "slope"] == pytest.approx(0, abs=1)
    assert table.loc[(ALL, DIFFER), "p_bootstrap"] < 0.01 < table.loc[(ALL, "noise"), "p_bootstrap"]
    assert "evidence that slopes differ" in result.summary()


def test_bad_features(exam):
    scores, features = exam
    assert "Set aside 5 items" in " ".join(explain_difficulty(scores, features[5:]).notes)
    for bad, error, message in [
        (features.assign(kind="x"), InputError, "unlike kind"),
        (features.assign(one=1), InputError, "same for every item: one"),
        (features.rename(index="q{}".format), InputError, "No item"),
        (features.assign(twice=2 * features["length"]), Unsupported, "repeat each other"),
    ]:
        with pytest.raises(error, match=message):
            explain_difficulty(scores, bad)
