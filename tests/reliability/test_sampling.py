import numpy as np
import pytest
from boards import rasch

from analysis.selection import selector_named
from analysis.selection.sampling import difficulty_strata

SOURCES = rasch(40, 100, groups=["a"] * 3 + ["b"] * 37 + ["c"] * 60)


def picks(method, size, draws):
    selector = selector_named(method)
    fits = (selector.fit(SOURCES, rng=np.random.default_rng(seed)) for seed in range(draws))
    return [fit.subset(size).items for fit in fits]


@pytest.mark.parametrize("method", ["random", "difficulty"])
def test_every_item_is_equally_likely_so_the_mean_is_unbiased(method):
    shares = np.bincount(np.concatenate(picks(method, 13, 2000))) / 2000
    assert np.abs(shares - 0.13).max() < 4 * np.sqrt(0.13 * 0.87 / 2000)


def test_difficulty_gives_each_stratum_its_share():
    strata = difficulty_strata(SOURCES.values.mean(axis=0))
    assert len(set(strata)) == 10
    for items in picks("difficulty", 37, 50):
        assert len(set(items)) == 37
        counts = np.bincount(strata[items], minlength=10)
        assert np.abs(counts - 0.37 * np.bincount(strata)).max() < 1


def test_subtask_shares_equally_and_passes_on_a_small_groups_shortfall():
    def counts(size):
        found = picks("subtask", size, 40)
        return {tuple(np.bincount(SOURCES.group_codes[items])) for items in found}

    assert counts(7) == {(3, 2, 2), (2, 3, 2), (2, 2, 3)}
    assert counts(30) == {(3, 13, 14), (3, 14, 13)}


def test_a_coin_breaks_ties_and_nothing_else():
    choice = selector_named("random-coin").fit(SOURCES, rng=np.random.default_rng(0)).subset(10)
    answers = SOURCES.values[:, choice.items]
    estimates = choice.estimate(answers)
    assert np.diff(np.sort(estimates)).min() > 1e-7
    assert estimates == pytest.approx(answers.mean(axis=1), abs=1e-4)
