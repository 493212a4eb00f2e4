from dataclasses import replace

import numpy as np
import pytest

from analysis import InputError, Scores, Unsupported
from analysis.balancing import BenchmarkTable, balance, embedding, equating, simulate_benchmarks
from analysis.balancing.validation import add_copies, hold_out, judge
from analysis.plots.balance import plot_ranking, plot_weights

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
NAN = np.nan
TOPICS = ["algebra puzzles", "poetry writing", "medical facts", "browser control"]


def ranked(values, descriptions=TOPICS, **options):
    models, benchmarks = np.shape(values)
    scores = Scores(values, "abcdefghij"[:models], "wxyz"[:benchmarks])
    return balance(BenchmarkTable(scores, descriptions[:benchmarks]), embedder="tfidf", **options)


def scores_of(ranking):
    return ranking.table.set_index("model")["score"].sort_index()


def test_weights_by_hand():
    likeness = np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]])
    values = np.array([[1, 1, 1], [1, NAN, 1]])
    weights = equating.density_weights(values, likeness, np.arange(3))
    np.testing.assert_allclose(weights, [[2 / 3, 2 / 3, 1], [1, 0, 1]])


def test_exact_copies_change_nothing():
    table = simulate_benchmarks()
    columns = [*range(27), 2, 2, 2]
    scores = Scores(table.scores.values[:, columns], table.scores.models, range(30))
    likeness = embedding.compare(table.descriptions, "tfidf")
    before = equating.fit(table.scores.values, likeness)
    after = equating.fit(scores.values, likeness[np.ix_(columns, columns)])
    np.testing.assert_allclose(after.ability, before.ability, atol=1e-7)


def test_noisy_copies_move_the_plain_mean_more():
    table = add_copies(balance(simulate_benchmarks())).table
    assert table["balanced"].min() > 0.98 > table["equal_weights"].median()


def test_taking_only_the_hard_benchmark_is_not_held_against_a_model():
    easy, hard = [50, 60, 70, 80, 90, NAN, NAN], [NAN, NAN, 5, 10, 15, 20, 25]
    ranking = ranked(np.transpose([easy, hard]))
    assert ranking.table["model"].tolist() == list("gfedcba")
    assert ranking.table["rank"].tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert ranking.table["equal_weight_rank"].tolist() == [1, 2, 2, 4, 5, 5, 7]


def test_ability_is_recovered_when_strong_models_take_hard_benchmarks():
    draw = np.random.default_rng(0)
    ability, difficulty = draw.normal(size=(150, 1)), np.linspace(-2, 2, 20)
    values = (ability - difficulty + draw.normal(0, 0.2, (150, 20))) * draw.uniform(1, 99, 20)
    values[np.abs(ability - difficulty) > 1] = NAN
    ours, plain = equating.fit(values, np.eye(20)).ability, equating.equal_weight_mean(values)
    assert np.corrcoef(ours, ability[:, 0])[0, 1] > 0.98 > np.corrcoef(plain, ability[:, 0])[0, 1]


def test_units_direction_and_order_do_not_matter():
    table = simulate_benchmarks()
    scale = np.where(np.arange(27) == 3, -0.01, np.linspace(0.5, 400, 27))
    changed = replace(table.scores, values=table.scores.values * scale + 1000)
    backwards = changed.take(np.arange(60)[::-1], np.arange(27)[::-1])
    other = BenchmarkTable(backwards, table.descriptions[::-1], frozenset([changed.items[3]]))
    np.testing.assert_allclose(scores_of(balance(other)), scores_of(balance(table)), atol=1e-6)
    notes = " ".join(balance(replace(other, lower_is_better=frozenset())).notes)
    assert f"do badly on {changed.items[3]}." in notes


def test_a_query_lifts_the_specialist_and_nonsense_lifts_nobody():
    values = [[90, 60, 70], [70, 90, 75], [50, 50, 50], [30, 35, 20]]
    assert ranked(values).table["model"][0] == "b"
    assert ranked(values, query="solve algebra").table["model"][0] == "a"
    nonsense = ranked(values, query="zzzz")
    np.testing.assert_allclose(scores_of(nonsense), scores_of(ranked(values)))
    assert nonsense.summary().startswith("No benchmark resembles")


def test_measures_by_hand():
    truth = np.array([1.0, 2, 3, 4, 5])
    assert judge(2 * truth, truth) == pytest.approx((1, 0, 1, 0))
    assert judge(-truth, truth) == pytest.approx((-1, 1.2 / 2**0.5, 0, 4 / 2**0.5))


def test_held_out_scores_do_not_reach_the_prediction():
    table = simulate_benchmarks(200, 9)
    values = table.scores.values.copy()
    values[:, 0] = np.random.default_rng(0).normal(size=200)
    held = hold_out(balance(replace(table, scores=replace(table.scores, values=values))))
    assert held.by_benchmark.query("benchmark == 'sim-maths-01'")["spearman"].abs().max() < 0.2


def test_a_query_predicts_held_out_benchmarks_best():
    means = hold_out(balance(simulate_benchmarks())).table.set_index("ranking")
    assert means["spearman"].idxmax() == means["error"].idxmin() == "balanced, with query"


def test_what_cannot_be_compared_is_set_aside_or_refused():
    ranking = ranked([[1, 5, NAN], [2, 5, NAN], [3, 5, NAN], [NAN, NAN, 9]])
    assert ranking.table["model"].tolist() == list("cba")
    assert "rest: d." in " ".join(ranking.notes)
    with pytest.raises(Unsupported, match="links c and d"):
        ranked([[1, NAN], [2, NAN], [NAN, 1], [NAN, 2]])
    with pytest.raises(Unsupported, match="nothing to rank"):
        ranked([[1, 2]])
    with pytest.raises(InputError, match="query"):
        ranked([[1], [2]], query=" ")


@pytest.mark.parametrize("values", [[[1], [2]], [[1, 2], [2, 1]]])
@pytest.mark.parametrize("query", [None, "$x^ the"])
def test_the_smallest_tables_rank_and_draw(values, query):
    ranking = ranked(values, ["a", "?"], query=query)
    assert np.isfinite(ranking.table["score"]).all()
    assert plot_ranking(ranking)._repr_png_() != plot_weights(ranking)._repr_png_()


def test_without_the_extra_tfidf_is_used_and_named(monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    table = BenchmarkTable(Scores([[1], [2]], "ab", "x"), ["algebra"])
    assert any("TF-IDF" in note and "embeddings extra" in note for note in balance(table).notes)
    with pytest.raises(InputError, match="not installed"):
        balance(table, embedder="minilm")


def test_the_simulated_table_needs_no_model(monkeypatch):
    monkeypatch.delattr(embedding, "_model")
    assert balance(simulate_benchmarks()).embedder == "tfidf"


def test_the_sentence_model_sees_meaning_without_shared_words(sentence_model):
    texts = ["Repair defects in software projects", "Compose rhyming verse", "word " * 2000]
    query = "fix bugs in source code"
    assert embedding.compare(texts, "tfidf", query)[-1, 0] == 0
    repair, verse, _ = embedding.compare(texts, sentence_model, query)[-1]
    assert repair > 0.1 > verse
