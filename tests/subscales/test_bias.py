from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from statsmodels.stats.contingency_tables import StratifiedTable

from analysis import Scores, Unsupported
from analysis.plots.subscales import plot_item_bias
from analysis.subscales import find_biased_items
from analysis.subscales.mantel_haenszel import Tables, ability_strata, ets_classes

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def families(seed, *, size=20, items=120, boost=0.0, stronger=0.0):
    """Four families; the first has a `boost` on ten items and is `stronger` on all."""
    draw = np.random.default_rng(seed)
    logits = draw.normal(size=(4 * size, 1)) - draw.normal(size=items)
    logits[:size] += stronger
    logits[:size, :10] += boost
    names = [f"lab{row // size}/model-{row}" for row in range(4 * size)]
    return Scores(draw.random(logits.shape) < expit(logits), names, range(items))


def test_statistics_equal_statsmodels():
    cells = np.random.default_rng(0).integers(1, 20, (2, 2, 6))
    counts = cells[0, 0], cells[:, 0].sum(axis=0), cells[0].sum(axis=0), cells.sum(axis=(0, 1))
    ours, theirs = Tables(*(c[:, None].astype(float) for c in counts)), StratifiedTable(cells)
    delta, error = ours.effect()
    assert delta[0] == pytest.approx(2.35 * theirs.logodds_pooled)
    assert error[0] == pytest.approx(2.35 * theirs.logodds_pooled_se)
    assert ours.p_values()[0] == pytest.approx(theirs.test_null_odds(correction=True).pvalue)


def test_ets_classes():
    delta, error = np.array([0.9, 1.2, 1.2, -1.6, -2.0]), np.array([0.1, 0.9, 0.1, 0.5, 0.5])
    assert "".join(ets_classes(delta, error, np.array([0, 0.2, 0, 0, 0]))) == "AABBC"


def test_ten_strata_keep_equal_totals_together():
    assert np.bincount(ability_strata(np.arange(100.0))).tolist() == [10] * 10
    assert len(set(ability_strata(np.repeat([1.0, 2.0], 50)))) == 2


def test_planted_items_are_found():
    bias = find_biased_items(families(1, size=40, boost=3))
    assert bias.table.loc[0, ["family", "beyond_chance"]].tolist() == ["lab0", True]
    large = bias.items.query("family == 'lab0' and ets_class == 'C' and delta > 0")
    assert len(set(large["item"]) & set(map(str, range(10)))) >= 9
    assert plot_item_bias(bias)._repr_png_()


def test_a_family_that_is_only_stronger_raises_few_alarms():
    tables = [
        find_biased_items(families(s, stronger=1), n_resamples=39, rng=s).table for s in range(120)
    ]
    alarms = sum(table["beyond_chance"].any() for table in tables)
    assert binomtest(alarms, len(tables), 0.05).pvalue > 0.01
    large, chance = (sum(table[name].sum() for table in tables) for name in ("large", "chance"))
    assert large == pytest.approx(chance, rel=0.15)


def test_direction():
    scores = families(2, boost=3)
    errors = replace(scores, values=1 - scores.values, lower_is_better=True)
    assert find_biased_items(scores).table.equals(find_biased_items(errors).table)


def test_refusals():
    with pytest.raises(Unsupported, match="family of 5"):
        find_biased_items(families(0, size=4))
    scores = families(0)
    with pytest.raises(Unsupported, match="0 or 1"):
        find_biased_items(replace(scores, values=scores.values / 2))
