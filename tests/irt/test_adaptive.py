from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from boards import rasch
from scipy import stats

import analysis
from analysis import InputError, Unsupported, fit_irt
from analysis.irt import ATLAS_GRID, AdaptiveSession, count_items, judge_adaptive, replay_adaptive
from analysis.irt.bank import calibrate

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

# The first steps of a test run by the code of ATLAS (Li et al., arXiv:2511.04689).
TRACE = pd.DataFrame(
    {
        "item": ["a", "b", "c"],
        "discrimination": [4.00069288411834, 4.67381273523733, 7.28653230523128],
        "intercept": [1.06351014122602, 5.30153153357848, 3.2687385960643],
        "guessing": [0.0812797270751666, 0.149776869282181, 0.238327001365423],
        "answer": [0, 1, 1],
        "ability": [-0.876128506463, -0.619028854928, -0.381631112460],
        "ability_se": [0.800657633551, 0.492468815253, 0.278217102830],
    }
)


@pytest.fixture(scope="module")
def scores():
    return analysis.simulate(120, 300)


@pytest.fixture(scope="module")
def fit(scores):
    return fit_irt(scores)


def run(session, scores, model):
    while (item := session.next_item()) is not None:
        session.record(item, scores.values[model, scores.items.index(item)])
    return session.estimate()


def test_the_published_trace_is_matched():
    session = AdaptiveSession(TRACE, grid=ATLAS_GRID)
    for step in TRACE.itertuples():
        estimate = session.record(step.item, step.answer)
        assert estimate.ability == pytest.approx(step.ability, abs=1e-9)
        assert estimate.ability_se == pytest.approx(step.ability_se, abs=1e-9)
    assert session.done
    assert estimate.score == pytest.approx(200 / 3)


def test_the_next_item_is_among_the_five_most_informative(fit):
    best = np.argsort(-fit.bank.information(np.zeros((1, 1)))[0])[:5]
    offered = {AdaptiveSession(fit, rng=seed).next_item() for seed in range(40)}
    assert offered == {fit.bank.labels[item] for item in best}


def test_a_session_stops_at_the_first_step_that_meets_the_rule(scores, fit):
    session = AdaptiveSession(fit, target_se=0.25, fewest=5)
    estimate = run(session, scores, 7)
    assert estimate.ability_se <= 0.25 < session.table["ability_se"].iloc[4:-1].min()
    assert estimate.ability == pytest.approx(fit.abilities[7, 0], abs=0.6)
    assert run(AdaptiveSession(fit, target_se=0.9), scores, 7).items == 30
    assert run(AdaptiveSession(fit, target_se=0.01, most=12), scores, 7).items == 12


def test_backwards_and_skipped_items_are_never_asked(scores, fit):
    session = AdaptiveSession(fit, target_se=0.001)
    skipped = session.next_item()
    assert session.next_item() == skipped
    session.skip(skipped)
    run(session, scores, 0)
    forward = fit.items.table.query("discrimination > 0")["item"]
    assert sorted(session.table["item"]) == sorted(set(forward) - {skipped})


def test_a_session_resumes_from_its_table_and_the_items_table(scores):
    penalties = replace(scores, values=4 * scores.confidences - 9, lower_is_better=True)
    fit = fit_irt(penalties)
    first, second = AdaptiveSession(fit), AdaptiveSession(fit.items.table)
    estimate = run(first, penalties, 3)
    for step in first.table.itertuples():
        second.record(step.item, step.answer)
    assert second.estimate() == pytest.approx(estimate)
    assert estimate.score == pytest.approx(penalties.means[3], abs=0.15)


def test_mistakes_are_refused_and_lose_nothing(fit):
    session = AdaptiveSession(fit)
    before = session.record("q0001", np.True_)
    for item, score, cause in [
        ("q0001", 1, "already"),
        ("nope", 1, "no item 'nope'"),
        ("q0002", 100, "from 0 to 1"),
        ("q0002", np.nan, "Skip"),
        ("q0002", "C", "must be a number"),
    ]:
        with pytest.raises(InputError, match=cause):
            session.record(item, score)
    assert session.estimate() == before
    with pytest.raises(InputError, match="intercept of item b"):
        AdaptiveSession(TRACE.assign(intercept=[1, None, 2]))
    with pytest.raises(Unsupported, match="one dimension"):
        AdaptiveSession(fit_irt(rasch(20, 20), dimensions=2))


def test_a_replay_beats_random_items_and_keeps_the_rule(scores):
    replay = replay_adaptive(scores, target_se=0.3, fewest=10, most=60)
    table = replay.table
    assert sorted(table["model"]) == sorted(scores.models)
    assert (table["reached"] | (table["items"] == 60)).all() and table["items"].min() >= 10
    adaptive, random = replay.comparison["estimation_error"]
    assert adaptive < 0.6 * random
    assert table.equals(replay_adaptive(scores, target_se=0.3, fewest=10, most=60).table)


def test_a_replay_never_calibrates_on_the_model_that_it_tests(scores, monkeypatch):
    calibrated = []

    def spy(sources, *args, **options):
        calibrated.extend(sources.models)
        return calibrate(sources, *args, **options)

    monkeypatch.setattr("analysis.irt.replaying.calibrate", spy)
    replay_adaptive(scores, most=5)
    assert Counter(calibrated) == dict.fromkeys(scores.models, 4)


def test_items_needed_lie_where_the_spearman_curve_crosses(scores):
    options = {"sizes": [5, 20, 80, 250], "trials": 6, "n_resamples": 100, "jobs": 1}
    study = analysis.study(scores, methods=["random", "adaptive"], **options)
    lengths = count_items(study, spearman=0.85)
    trials = study.estimates(20).query("method == 'random'").groupby("trial")
    expected = np.mean(
        [stats.spearmanr(t["full"].round(6), t["micro"].round(6))[0] for _, t in trials]
    )
    curve = lengths.curves.query("method == 'random'").set_index("size")["spearman"]
    assert curve[20] == pytest.approx(expected)
    random, adaptive = lengths.table["items"]
    assert curve[curve < 0.85].index.max() < random <= curve[curve >= 0.85].index.min()
    assert adaptive < random
    assert "No method reaches" in count_items(study, spearman=0.9999).summary()
    assert f"{study.rows()['mdad']['adaptive']:.3g} against" in judge_adaptive({"split": study})
