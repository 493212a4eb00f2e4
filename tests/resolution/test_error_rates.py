"""The promises, by seeded simulation. The lower bounds show that each test can still reject."""

import pytest
from resolution import simulations as simulate
from scipy import stats


def assert_rate(outcome, low, high):
    """The rate is within [low, high], up to binomial error."""
    events, runs = map(int, outcome)
    assert stats.binomtest(events, runs, high, alternative="greater").pvalue > 0.005, outcome
    assert stats.binomtest(events, runs, low, alternative="less").pvalue > 0.005, outcome


@pytest.mark.parametrize("kind", ["0/1", "ratings"])
def test_the_familywise_error_is_held(kind):
    assert_rate(simulate.familywise_errors(600, kind), 0.015, 0.05)


def test_letting_the_data_pick_the_top_does_not_inflate_it():
    assert_rate(simulate.familywise_errors(300, "ratings", top=10), 0, 0.05)


def test_without_the_correction_half_of_all_equal_boards_have_a_resolved_pair():
    assert_rate(simulate.familywise_errors(100, "0/1", verdict="resolved_unadjusted"), 0.4, 0.7)


@pytest.mark.parametrize("kind", ["0/1", "ratings", "penalties"])
@pytest.mark.parametrize("by_group", [False, True])
@pytest.mark.parametrize("group_sd", [0, 0.3, 1])
def test_the_clustered_test_holds_with_unequal_groups(kind, by_group, group_sd):
    outcome = simulate.grouped_errors(20, kind, group_sd, "p_clustered", by_group)
    assert_rate(outcome, 0.02 if group_sd else 0.005, 0.05)


def test_the_item_level_test_does_not_answer_for_new_groups():
    assert_rate(simulate.grouped_errors(10, "0/1", 0.3, "p_value"), 0.3, 0.6)


@pytest.mark.parametrize("kind", ["0/1", "ratings", "penalties"])
def test_averaging_groups_holds_even_with_a_group_of_one(kind):
    assert_rate(simulate.grouped_errors(30, kind, 0, "p_value", by_group=True), 0.02, 0.05)


def test_only_the_anytime_test_survives_a_look_after_every_item():
    assert_rate(simulate.errors_when_peeking(3000), 0.025, 0.05)
    assert_rate(simulate.errors_when_peeking(300, valid=False), 0.25, 0.5)
    assert_rate(simulate.graded_errors_when_peeking(), 0, 0.05)


def test_the_confidence_sequence_holds_at_every_look():
    assert_rate(simulate.sequence_misses(2000), 0.003, 0.05)


@pytest.mark.parametrize("kind", ["0/1", "ratings"])
@pytest.mark.parametrize("spread", [0.01, 1])
def test_rank_intervals_cover_jointly(kind, spread):
    assert_rate(simulate.rank_coverage(200, kind, spread), 0.95, 1)


@pytest.mark.parametrize(
    "rates", [(0.65, 0.6, 0.3), (0.6, 0.5, 0), (0.6, 0.5, 0.6), (0.95, 0.9, 0.5)]
)
def test_power_at_n_exact(rates):
    found, runs = simulate.power_at_n_exact(20_000, *rates)
    assert found / runs == pytest.approx(0.8, abs=0.015)
