"""The verdict "settled" keeps its promise under constant checking, and can be reached."""

from itertools import permutations

import numpy as np
import pytest
from boards import board

import analysis
from analysis.allocation.settling import STAKES, Referee, evidence


def campaign(full, batch, **options):
    """Yields each result of a live campaign on these hidden scores, with the share rated."""
    ratings = np.full(full.shape, np.nan)
    while True:
        result = analysis.next_ratings(board(ratings), batch=batch, **options)
        yield result, np.mean(~np.isnan(ratings))
        if result.table.empty:
            return
        cells = tuple(result.table[key].str[1:].astype(int) for key in ("model", "item"))
        ratings[cells] = full[cells]


def test_evidence_by_hand():
    # After a first difference of 1, the other three of four items may average at most -1/3.
    capital = (1 + STAKES) * (1 + STAKES * (0.5 + 1 / 3) / (1 - 1 / 3))
    assert evidence(np.array([1, 0.5]), 4) == pytest.approx(np.log(capital.mean()))
    assert evidence(np.array([]), 4) == 0
    assert evidence(np.ones(4), 5) == np.inf


@pytest.mark.parametrize("alpha", [0.2, 0.5])
def test_over_every_order_of_a_tied_pair_false_alarms_stay_below_alpha(alpha):
    orders = set(permutations([1, 1, 1, 1, -1, -1, -1, -1]))
    alarms = np.mean([evidence(np.array(order), 8) >= -np.log(alpha) for order in orders])
    assert alpha / 20 < alarms <= alpha


@pytest.mark.parametrize(
    "differences",
    [np.repeat([1, -1, 0], [150, 150, 200]), np.repeat([0.02, -1.0], [500, 10])],
    ids=["binary", "rare disasters"],
)
def test_checking_a_tie_after_every_item_errs_within_the_level(differences):
    rng = np.random.default_rng(0)
    found = [evidence(rng.permutation(differences), len(differences)) for _ in range(2000)]
    assert 0.02 < np.mean(np.array(found) >= np.log(10)) <= 0.1


def test_a_live_campaign_between_tied_leaders_is_rarely_called_settled():
    wrong = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        full = np.array([rng.permutation(80) < wins for wins in (48, 48, 20)], dtype=float)
        looks = campaign(full, 30, top=1, confidence_level=0.5, rng=seed)
        wrong.append(any(result.settled for result, _ in looks))
    assert 0 < np.mean(wrong) <= 0.5


def test_clear_leaders_are_settled_well_before_the_end():
    chances = np.array([0.9, 0.72, 0.54, 0.36, 0.3, 0.3, 0.2, 0.1])[:, None]
    full = (np.random.default_rng(0).random((8, 1000)) < chances).astype(float)
    result, share = next(look for look in campaign(full, 200) if look[0].settled)
    assert share < 0.6
    assert "is settled, in order: m0, m1 and m2" in result.summary()


def test_members_can_be_known_before_their_order():
    ratings = np.array([[1.0] * 40, [1.0] * 40, [0.0] * 40])
    referee = Referee(ratings, np.ones((3, 40), dtype=bool), top=2, alpha=0.05)
    assert referee.open_pairs(np.arange(3)) == [(0, 1)]
    assert referee.separates(np.arange(3))
    assert not referee.separates(np.array([0, 2, 1]))


def test_ratings_on_items_of_the_users_choosing_count_only_when_vouched_for():
    ratings = np.full((2, 1000), np.nan)
    ratings[:, :50] = [[1], [0]]
    cautious = analysis.next_ratings(board(ratings), top=1)
    assert not cautious.settled
    assert any("--assume-random" in note for note in cautious.notes)
    assert analysis.next_ratings(board(ratings), top=1, assume_random=True).settled


def test_a_wider_stated_range_needs_more_evidence():
    ratings = np.full((2, 1000), np.nan)
    ratings[:, :50] = [[3], [2]]
    options = {"top": 1, "assume_random": True}
    assert "the range seen so far" in analysis.next_ratings(board(ratings), **options).summary()
    assert not analysis.next_ratings(board(ratings), score_range=(0, 100), **options).settled


def test_full_ratings_settle_any_gap_in_either_direction_but_no_tie():
    ratings = np.array([[5, 2, 9.01], [9, 5, 2], [2, 9, 5]])
    assert "settled: m0" in analysis.next_ratings(board(ratings), top=1).summary()
    flipped = analysis.next_ratings(board(ratings, lower_is_better=True), top=1)
    assert not flipped.settled
    assert "Tied" in flipped.summary()
