import numpy as np
import pytest
from resolution.simulations import answers, scores_of
from scipy import stats
from statsmodels.stats.power import TTestPower

import analysis
from analysis import InputError, Unsupported, power, resolve
from analysis.resolution import operating
from analysis.resolution.bridge import compare_with_mdad
from analysis.resolution.planning import tabulate_shortcut
from analysis.resolution.sizing import Standard

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def row(*pilot, **options):
    return power(*pilot, **options).table.iloc[0]


@pytest.mark.parametrize(
    ("p_a", "p_b", "rho", "required", "shortcut"),
    [(0.65, 0.6, 0.3, 1028, 515), (0.6, 0.5, 0, 385, 194), (0.6, 0.5, 0.6, 154, 78)],
)
def test_the_worked_sizes(p_a, p_b, rho, required, shortcut):
    found = row(p_a=p_a, p_b=p_b, rho=rho)
    assert (found["n_required"], found["n_shortcut"]) == (required, shortcut)
    assert found["n_exact"] == row(p_a=p_b, p_b=p_a, rho=rho)["n_exact"] > required
    assert row(p_a=p_a, gap=100 * (p_a - p_b), rho=rho)["n_required"] == required


def test_the_exact_test_falls_short_at_the_wald_size_and_just_reaches_at_its_own():
    plan = power(p_a=0.6, p_b=0.5, rho=0.6, n=154)
    found = plan.table.iloc[0]
    assert (found["power"], found["power_wald"]) == pytest.approx((0.74, 0.8), abs=0.005)
    assert found["mde"] == pytest.approx(10, abs=0.02)
    below, at = plan.curve([int(plan.n_exact) - 1, int(plan.n_exact)])["power"]
    assert below < 0.8 <= at


@pytest.mark.parametrize("alpha", [0.05, 1e-4])
def test_exact_power_is_the_sum_over_every_outcome(alpha):
    n, win, loss = 40, 0.7 * 0.6, 0.3 * 0.4
    expected = sum(
        stats.multinomial.pmf([b, c, n - b - c], n, [win, loss, 1 - win - loss])
        for b in range(n + 1)
        for c in range(n + 1 - b)
        if 2 * stats.binom.cdf(min(b, c), b + c, 0.5) <= alpha
    )
    assert row(p_a=0.7, p_b=0.4, rho=0, n=n, alpha=alpha)["power"] == pytest.approx(expected)


def test_the_normal_curve_takes_over_smoothly(monkeypatch):
    options = {"p_a": 0.6, "gap": 0.3, "rho": 0.3, "n": 320_000}
    approximate = row(**options)
    monkeypatch.setattr(operating, "_NORMAL_FROM", np.inf)
    assert approximate["power"] == pytest.approx(row(**options)["power"], abs=2e-4)


@pytest.mark.parametrize(("comparisons", "factor"), [(40, 2.109), (45, 2.144)])
def test_many_comparisons_multiply_the_size(comparisons, factor):
    one, many = (row(sd=1, gap=0.01, comparisons=m)["n_required"] for m in (1, comparisons))
    assert many / one == pytest.approx(factor, abs=5e-4)


def test_graded_plans_agree_with_statsmodels():
    found = row(sd=2, gap=0.5, n=60)
    assert found["power"] == pytest.approx(TTestPower().power(0.25, 60, 0.05))
    assert found["n_exact"] == np.ceil(TTestPower().solve_power(0.25, alpha=0.05, power=0.8))


def test_the_shortcut_halves_the_items_and_leaves_a_coin_flip():
    (found,) = tabulate_shortcut(0.65, 0.3, [1]).itertuples()
    assert found.n_shortcut / found.n_required == pytest.approx(0.5, abs=0.002)
    assert (found.power_required, found.power_shortcut) == pytest.approx((0.8, 0.5), abs=0.01)


@pytest.mark.parametrize("kind", ["0/1", "ratings"])
def test_a_pilot_at_its_own_gap_needs_what_resolve_says(kind):
    pilot = scores_of(answers(np.random.default_rng(0), np.array([[0.2], [0]]), 400, kind))
    seen = resolve(pilot).table.iloc[0]
    found = row(pilot, gap=seen["gap"], n=400)
    assert (found["n_required"], found["mde"]) == pytest.approx((seen["n_required"], seen["mde"]))
    assert found["rho"] == pytest.approx(np.corrcoef(pilot.values)[0, 1])
    halved = power(pilot, gap=seen["gap"]).for_gap(seen["gap"] / 2).table["n_required"][0]
    assert halved == pytest.approx(4 * seen["n_required"], abs=4)


def test_copies_in_a_pilot_do_not_make_the_plan_cheap():
    a, b = answers(np.random.default_rng(0), np.zeros((2, 1)), 300, "0/1")
    expected = power(scores_of([a, b]), gap=2).n_exact
    crowd = scores_of([a, a, a, a, a, b])
    assert power(crowd, gap=2).n_exact == expected
    assert power(crowd, gap=2, models=["m000", "m005"]).n_exact == expected
    with pytest.raises(Unsupported, match="says nothing about noise"):
        power(crowd, gap=2, models=["m000", "m001"])


def test_a_gap_wider_than_the_pilots_disagreement_gets_the_noise_that_it_must_have():
    plan = power(scores_of([[1] * 200, [0] + [1] * 199]), gap=10)
    assert plan.table["sd"][0] == pytest.approx(30)
    assert any("rough" in note for note in plan.notes)


def test_no_gap_and_a_vanishing_gap_have_answers():
    assert "No number of items" in power(p_a=0.6, p_b=0.6, rho=0.5, n=100).summary()
    assert row(p_a=0.6, gap=1e-4, rho=0)["n_exact"] == pytest.approx(
        Standard().z ** 2 * 0.48e12, rel=1e-4
    )
    assert row(sd=1, gap=1e-30)["n_exact"] == pytest.approx(Standard().z ** 2 * 1e60)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of three ways"),
        ({"p_a": 0.6, "p_b": 0.5}, "one of three ways"),
        ({"p_a": 0.6, "p_b": 0.5, "rho": 0, "gap": 3}, "one of three ways"),
        ({"p_a": 0.6, "rho": 0, "sd": 1, "gap": 3}, "one of three ways"),
        ({"p_a": 0.9, "p_b": 0.5, "rho": 0.5}, "between -0.333 and 0.333"),
        ({"p_a": 0.6, "p_b": 0.5, "rho": np.nan}, "cannot have a correlation"),
        ({"p_a": 0.6, "p_b": 0.6, "rho": 1}, "a single model"),
        ({"p_a": 65, "p_b": 60, "rho": 0}, "p_a must be"),
        ({"p_a": 0.1, "gap": 20, "rho": 0}, "between 0 and 10"),
        ({"sd": 1, "gap": 0}, "gap must be"),
        ({"sd": 1, "gap": 1, "n": 0}, "n must be"),
    ],
)
def test_bad_plans_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        power(**options)


def test_the_eased_formula_explains_the_mdad_where_scores_cannot_tie():
    draw = np.random.default_rng(0)
    scores = scores_of(draw.normal(np.linspace(0, 0.6, 60)[:, None], 1, (60, 400)))
    study = analysis.study(scores, methods=["random"], sizes=[50, 200], trials=100, jobs=1)
    table = compare_with_mdad(study).table
    assert table["mde"].to_numpy() == pytest.approx(2.8 * np.sqrt(2 / table["size"]), rel=0.02)
    assert table["mdad"].to_numpy() == pytest.approx(table["sign_only"], rel=0.1)
