from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from analysis import InputError, Scores, Unsupported
from analysis.plots.subscales import plot_correlations, plot_displacement
from analysis.subscales import audit_subscales
from analysis.subscales.agreement import Parts, top_membership

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def board(seed, *, models=40, groups=4, size=40, own=0.0, apart=1):
    """The first `apart` groups share an ability of their own, which has `own` of the variance."""
    draw = np.random.default_rng(seed)
    general, special = draw.normal(0, 1.3, (2, models, 1))
    group = np.repeat(np.arange(groups), size)
    ability = np.where(group < apart, (1 - own) ** 0.5 * general + own**0.5 * special, general)
    right = draw.random(ability.shape) < expit(ability - draw.normal(size=len(group)))
    return Scores(right, range(models), range(len(group)), groups=[f"g{g:02d}" for g in group])


def test_displacement_by_hand():
    values = [[9, 9, 9], [8, 8, 1], [1, 1, 8], [0, 0, 0]]
    scores = Scores(values, "abcd", "xyz", groups=["big", "big", "small"])
    assert audit_subscales(scores, top=2).table["displacement"].tolist() == [0, 0.5]


def test_tied_models_share_the_last_places():
    membership = top_membership(np.array([[5.0, 3, 3, 3, 1]]), 3)
    np.testing.assert_allclose(membership, [[1, 2 / 3, 2 / 3, 2 / 3, 0]])


def test_reliability_is_the_mean_over_all_split_halves():
    values = board(0).values[:, :4]
    total = values.sum(axis=1)
    halves = [values[:, [0, other]].sum(axis=1) for other in (1, 2, 3)]
    rulon = [1 - np.var(2 * half - total) / np.var(total) for half in halves]
    parts = Parts.of_items(values).merged(np.zeros(4, dtype=int))
    assert parts.reliability()[0] == pytest.approx(np.mean(rulon))


def test_correction_recovers_the_correlation_of_true_scores():
    scores = board(1, models=1500, groups=2, size=20, own=0.64)
    pair = audit_subscales(scores, n_resamples=20).correlations.iloc[0]
    totals = scores.values.reshape(1500, 2, 20).sum(axis=2)
    assert pair["correlation"] == pytest.approx(np.corrcoef(totals.T)[0, 1])
    assert pair["correlation"] < 0.53
    assert pair["corrected"] == pytest.approx(0.6, abs=0.05)
    assert pair["corrected_chance"] == pytest.approx(1, abs=0.02)


def test_a_second_ability_is_found():
    table = audit_subscales(board(2, groups=8, own=0.9), n_resamples=200).table
    assert table["displaced"].tolist() == [True] + [False] * 7
    assert table["distinct"][0]
    assert table["correlation"][0] < 0.6 < 0.9 < table["correlation"][1:].min()


def test_one_ability_raises_an_alarm_one_time_in_twenty():
    tables = [audit_subscales(board(s, size=15), n_resamples=39, rng=s).table for s in range(100)]
    for verdict in ("displaced", "distinct"):
        alarms = sum(table[verdict].any() for table in tables)
        assert alarms > 0
        assert binomtest(alarms, len(tables), 0.05).pvalue > 0.01


def test_subjects_that_belong_together_beat_random_subjects():
    scores = board(3, groups=16, size=20, own=0.9, apart=4)
    together = {f"g{g:02d}": "stem" for g in range(4)}
    scattered = {f"g{g:02d}": "stem" for g in range(0, 16, 4)}
    found, missed = (
        audit_subscales(scores, subscales=grouping, n_resamples=200).table.set_index("subscale")
        for grouping in (together, scattered)
    )
    assert found.loc["stem", ["subjects", "items", "distinct"]].tolist() == [4, 80, True]
    assert missed.loc["stem", "subject_correlation_p_value"] > 0.2


def test_direction_and_seed():
    scores = board(4)
    errors = replace(scores, values=1 - scores.values, lower_is_better=True)
    first, second = (audit_subscales(s, n_resamples=50).table for s in (scores, errors))
    assert first.equals(second)
    assert not first.equals(audit_subscales(scores, n_resamples=50, rng=1).table)


@pytest.mark.parametrize("values", [np.ones((5, 4)), np.eye(5, 4), 1e6 * np.eye(5, 4)])
def test_data_without_signal_gives_no_verdict_and_still_draws(values):
    audit = audit_subscales(Scores(values, "abcde", "wxyz", groups=["$a^", "_b", "c", "c"]))
    assert not audit.table[["displaced", "distinct"]].any(axis=None)
    assert "nan" not in audit.summary()
    for plot in (plot_displacement, plot_correlations):
        assert plot(audit)._repr_png_()


def test_refusals():
    scores = board(5)
    with pytest.raises(Unsupported, match="two groups"):
        audit_subscales(replace(scores, groups=None))
    with pytest.raises(Unsupported, match="4 models"):
        audit_subscales(scores.take([0, 1]))
    with pytest.raises(InputError, match="no group named law"):
        audit_subscales(scores, subscales={"law": "humanities"})
    with pytest.raises(InputError, match="top must be"):
        audit_subscales(scores, top=40)
