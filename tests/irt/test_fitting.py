from dataclasses import replace

import numpy as np
import pytest
from boards import board, rasch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, stats
from scipy.special import expit, logsumexp
from sklearn.linear_model import LogisticRegression

import analysis
from analysis import InputError, Unsupported, fit_irt
from analysis.irt.algebra import inverses, principal_components, rank_correlation

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
FORMS = [("1pl", 1), ("2pl", 1), ("3pl", 1), ("2pl", 3)]


def simulated(models, items, seed=0, floor=0.0):
    """Scores, and the abilities, slopes and intercepts behind them."""
    rng = np.random.default_rng(seed)
    ability = stats.zscore(rng.normal(size=models))
    slope = rng.lognormal(0.3, 0.35, items)
    intercept = -slope * rng.normal(0, 1, items)
    chance = floor + (1 - floor) * expit(np.outer(ability, slope) + intercept)
    return board(rng.random(chance.shape) < chance), ability, slope, intercept


def with_values(scores, change):
    values = scores.values.copy()
    change(values)
    return replace(scores, values=values)


def rms(error):
    return np.sqrt(np.mean(np.square(error)))


def test_2pl_parameters_are_recovered():
    scores, ability, slope, intercept = simulated(1000, 300)
    fit = fit_irt(scores)
    items = fit.items.table
    assert fit.converged
    assert rms(fit.abilities[:, 0] - ability) < 0.13
    # What a logistic regression achieves when it is told the true abilities.
    oracle = [LogisticRegression(C=1e9).fit(ability[:, None], item) for item in scores.values.T]
    best_slope, best_intercept = np.array([(o.coef_.item(), o.intercept_[0]) for o in oracle]).T
    assert rms(items["discrimination"] - slope) < 1.15 * rms(best_slope - slope)
    assert rms(items["intercept"] - intercept) < 1.15 * rms(best_intercept - intercept)
    assert np.mean(items["discrimination"] / slope) == pytest.approx(1, abs=0.02)
    assert np.median(np.abs(items["difficulty"] + intercept / slope)) < 0.06


def test_3pl_recovers_the_guessing_floor():
    floor = np.tile([0.05, 0.3], 60)
    scores, ability, slope, _ = simulated(2000, 120, floor=floor)
    fit = fit_irt(scores, model="3pl")
    assert fit.converged
    assert np.corrcoef(fit.abilities[:, 0], ability)[0, 1] > 0.97
    assert np.corrcoef(fit.bank.slopes[:, 0], slope)[0, 1] > 0.9
    assert fit.bank.guessing.reshape(-1, 2).mean(axis=0) == pytest.approx([0.05, 0.3], abs=0.05)


def test_several_dimensions_recover_the_logits_and_the_first_follows_the_score():
    rng = np.random.default_rng(1)
    logits = rng.normal(size=(500, 3)) @ rng.normal([[1], [0.5], [0]], 0.6, (3, 300))
    scores = board(rng.random(logits.shape) < expit(logits))
    one, three = fit_irt(scores), fit_irt(scores, dimensions=3)
    # Sampling error alone: sqrt(mean p(1 − p) × parameters per cell) is about 0.057.
    assert rms(three.expected() - expit(logits)) < 0.06 < rms(one.expected() - expit(logits)) / 2
    assert three.converged
    assert three.agreement > 0.99
    assert {"ability_3", "ability_se_3"} <= set(three.table)


def test_a_short_test_matches_marginal_maximum_likelihood():
    scores, *_ = simulated(3000, 15, seed=2)
    nodes, weights = np.polynomial.hermite_e.hermegauss(31)

    def loss(flat):
        logits = np.outer(flat[:15], nodes) + flat[15:, None]
        joint = scores.values @ logits - np.logaddexp(0, logits).sum(axis=0) + np.log(weights)
        total = logsumexp(joint, axis=1, keepdims=True)
        posterior = np.exp(joint - total)
        surprise = scores.values.T @ posterior - expit(logits) * posterior.sum(axis=0)
        return -total.sum(), -np.r_[surprise @ nodes, surprise.sum(axis=1)]

    best = optimize.minimize(loss, np.r_[np.ones(15), np.zeros(15)], jac=True).x
    bank = fit_irt(scores).bank
    assert bank.slopes[:, 0] == pytest.approx(best[:15], rel=0.08)
    assert bank.intercepts == pytest.approx(best[15:], abs=0.1)


@pytest.mark.parametrize("holes", [0, 0.6])
def test_intervals_cover_true_abilities(holes):
    scores, ability, *_ = simulated(1500, 150, seed=3)
    absent = np.random.default_rng(0).random(scores.shape) < holes
    fit = fit_irt(replace(scores, values=np.where(absent, np.nan, scores.values)))
    table = fit.table.set_index("model").loc[list(scores.models)]
    assert 0.93 < np.mean(abs(table["ability"] - ability) < 1.96 * table["ability_se"]) < 0.97


def test_rasch_abilities_follow_totals_ties_included():
    scores = rasch(200, 60, spread=1.5)
    fit = fit_irt(scores, model="1pl")
    assert np.array_equal(stats.rankdata(fit.abilities[:, 0]), stats.rankdata(scores.means))
    assert fit.bank.slopes == pytest.approx(1.5, abs=0.15)
    assert np.ptp(fit.bank.slopes) < 1e-5


def test_missing_is_not_wrong():
    scores, ability, _, intercept = simulated(200, 400)
    model = np.abs(ability - 1).argmin()
    hard_only = with_values(scores, lambda v: v[model].__setitem__(intercept > -0.5, np.nan))
    fit = fit_irt(hard_only)
    assert hard_only.means[model] < scores.means[model] - 0.1
    assert fit.abilities[model, 0] == pytest.approx(ability[model], abs=0.3)
    assert any("missing score" in note for note in fit.notes)
    assert fit_irt(hard_only, missing="worst").abilities[model, 0] < 0


@pytest.mark.parametrize(("model", "dimensions"), FORMS)
def test_perfect_models_and_constant_items_keep_their_places(model, dimensions):
    values = analysis.simulate(60, 150).values.copy()
    values[:, :5], values[:, 5:10], values[0, 10:], values[1, 10:] = 1, 0, 1, 0
    fit = fit_irt(board(values), model=model, dimensions=dimensions)
    assert fit.table["model"].iloc[[0, -1]].tolist() == ["m0", "m1"]
    assert np.isfinite(fit.table[["ability", "ability_se"]]).all(axis=None)
    assert np.isfinite(fit.bank.intercepts).all()


@pytest.mark.parametrize(("model", "dimensions"), FORMS)
@pytest.mark.parametrize("models", [4, 40])
def test_answers_without_noise_do_not_send_slopes_to_infinity(model, dimensions, models):
    staircase = np.arange(models)[:, None] / models > np.arange(200) / 200
    fit = fit_irt(board(staircase), model=model, dimensions=dimensions, most_iterations=300)
    assert fit.agreement > 0.99
    assert np.abs(fit.bank.slopes).max() < 10


@settings(max_examples=40)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 9), st.integers(1, 9)),
        elements=st.sampled_from([0, 1, 1, 0.5, np.nan]),
    ),
    st.sampled_from(FORMS),
)
def test_any_small_table_is_fitted_or_refused(values, form):
    try:
        fit = fit_irt(board(values), model=form[0], dimensions=form[1], most_iterations=100)
    except InputError:
        return
    assert np.isfinite(fit.table[["ability", "ability_se"]]).all(axis=None)
    assert np.isfinite(fit.items.table["discrimination"]).all()
    assert repr(fit) and repr(fit.items) and repr(fit.backwards)


def test_direction_and_units_do_not_change_abilities():
    scores, *_ = simulated(80, 100)
    errors = replace(scores, values=7 - 5 * scores.values, lower_is_better=True)
    assert fit_irt(errors).abilities == pytest.approx(fit_irt(scores).abilities, abs=1e-3)
    assert fit_irt(errors).expected() == pytest.approx(7 - 5 * fit_irt(scores).expected(), abs=1e-3)


@pytest.mark.parametrize("unit", [1, 0.1])
def test_precise_graded_scores_give_precise_abilities(unit):
    rng = np.random.default_rng(0)
    ability = stats.zscore(rng.normal(size=40))
    ratings = 3 + 0.1 * ability[:, None] + rng.normal(0, 0.3, (40, 300)) + rng.normal(0, 0.5, 300)
    fit = fit_irt(board(unit * ratings))
    error = rms(fit.abilities[:, 0] - ability)
    assert error < 0.25
    assert fit.table["ability_se"].median() == pytest.approx(error, rel=0.35)


def test_an_unfinished_fit_says_so():
    fit = fit_irt(simulated(50, 50)[0], most_iterations=2)
    assert not fit.converged and not fit.table["converged"].any()
    assert "did not converge in 2 iterations" in fit.summary()


def test_reversed_items_are_found_and_have_no_say():
    scores, *_ = simulated(300, 200)
    keyed = with_values(scores, lambda v: np.subtract(1, v[:, :8], out=v[:, :8]))
    fit = fit_irt(keyed)
    assert set(fit.backwards.table["item"]) == {f"q{item}" for item in range(8)}
    assert (fit.backwards.table["discrimination"] < 0).all()
    rest = keyed.values[:, 1:].sum(axis=1)
    expected = stats.pearsonr(keyed.values[:, 0], rest).statistic
    assert fit.items.table["rest_correlation"][0] == pytest.approx(expected)
    tests = [
        stats.pearsonr(y, keyed.values.sum(axis=1) - y, alternative="less") for y in keyed.values.T
    ]
    adjusted = stats.false_discovery_control([test.pvalue for test in tests])
    assert fit.items.table["p_adjusted"].to_numpy() == pytest.approx(adjusted, rel=1e-4, abs=0)
    without = fit_irt(scores.take(items=range(8, 200)))
    assert fit.abilities == pytest.approx(without.abilities, abs=0.02, rel=0.025)


def test_noise_is_rarely_called_backwards():
    from analysis.irt.backwards import backwards_table

    rng = np.random.default_rng(0)
    tables = (backwards_table(1.0 * (rng.random((60, 40)) < 0.5)) for _ in range(400))
    assert 0.02 < np.mean([table["backwards"].any() for table in tables]) < 0.08


def test_information_is_the_squared_slope_over_the_variance():
    bank = fit_irt(simulated(100, 30, floor=0.2)[0], model="3pl").bank
    below, at, above = bank.chances(np.array([[0.5 - 1e-5], [0.5], [0.5 + 1e-5]]))
    expected = ((above - below) / 2e-5) ** 2 / (at * (1 - at))
    assert bank.information(np.array([[0.5]]))[0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("model", "dimensions"), FORMS)
def test_locate_finds_the_posterior_mode(model, dimensions):
    scores, *_ = simulated(100, 40)
    bank, answers = fit_irt(scores, model=model, dimensions=dimensions).bank, scores.values[:1]

    def loss(ability):
        chances = bank.chances(ability[None])
        return ability @ ability / 2 - stats.bernoulli.logpmf(answers, chances).sum()

    best = optimize.minimize(loss, np.zeros(dimensions)).x
    assert bank.locate(answers)[0] == pytest.approx(best, abs=1e-4)


def test_refusals_name_the_cause():
    scores = rasch(10, 20)
    with pytest.raises(InputError, match="Did you mean '2pl'"):
        fit_irt(scores, model="2p")
    with pytest.raises(InputError, match="Only the 2pl"):
        fit_irt(scores, model="3pl", dimensions=2)
    with pytest.raises(Unsupported, match="at least 11 models"):
        fit_irt(scores, dimensions=10)
    apart = np.where(np.equal.outer(np.arange(10) < 5, np.arange(20) < 9), scores.values, np.nan)
    with pytest.raises(Unsupported, match="no chain of shared items links m0 to m5"):
        fit_irt(board(apart))


def test_array_helpers_agree_with_the_libraries():
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(7, 4, 6))
    stack = roots @ roots.transpose(0, 2, 1)
    assert pytest.approx(np.linalg.inv(stack)) == inverses(stack.T).T
    rows = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 50)) + rng.normal(0, 0.3, (80, 50))
    left, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0))
    expected = np.abs(left[:, :3] * sizes[:3])
    assert np.abs(principal_components(rows, 3, rng)) == pytest.approx(expected, abs=1e-3)
    first, second = rng.integers(5, size=(2, 30)).astype(float)
    assert rank_correlation(first, second) == pytest.approx(stats.spearmanr(first, second)[0])
