import json

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, balance, load_benchmarks
from analysis.balancing.validation import MEASURES, add_copies, hold_out

LONG = """Model,Benchmark,Score,Description
a,sums,80%,Algebra problems
b,sums,60%,
c,sums,40%,
a,arena,1100,Chat preference
c,arena,1250,Chat preference
"""
LAYOUTS = {
    "long.csv": LONG,
    "by-model.csv": "model,org,sums,arena,Average\na,x,80,1100,1\nb,y,60,,2\nc,y,40,1250,3\n",
    "unnamed.tsv": "\tsums\tarena\na\t0.8\t1100\nb\t0.6\t-\nc\t0.4\t1250\nMean\t0.6\t1175\n",
    "by-task.csv": "benchmark;about;a;b;c\nsums;Algebra;80,0%;60%;40%\narena;Chat;1100;;1250\n",
    "matrix.json": json.dumps(
        {
            "benchmarks": [{"id": "sums", "category": "Math"}],
            "scores": [
                {"model_id": model, "benchmark_id": benchmark, "score": score}
                for benchmark, scores in (("sums", (80, 60, 40)), ("arena", (1100, None, 1250)))
                for model, score in zip("abc", scores, strict=True)
            ],
        }
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_table(saved, name):
    scores = load_benchmarks(saved(LAYOUTS[name], name)).scores
    assert (scores.models, scores.items) == (("a", "b", "c"), ("sums", "arena"))
    np.testing.assert_allclose(scores.values[:, 0] / scores.values[0, 0], [1, 0.75, 0.5])
    np.testing.assert_array_equal(scores.values[:, 1], [1100, np.nan, 1250])


def test_descriptions_come_from_the_table_a_file_or_the_name(saved):
    assert load_benchmarks(saved(LONG)).texts() == ["Algebra problems", "Chat preference"]
    about = saved("benchmark,description\nArena,Votes\nother,Unused\n", "about.csv")
    table = load_benchmarks(saved(LAYOUTS["matrix.json"], "m.json"), descriptions=about)
    assert table.texts() == ["sums Math", "Votes"]
    assert "only the name could be compared: sums." in " ".join(table.caveats)
    with pytest.raises(InputError, match="descriptions are of other"):
        load_benchmarks(saved(LONG), descriptions={"other": "Unused"})


def test_direction_comes_from_a_column_or_an_option():
    frame = pd.DataFrame({"benchmark": ["x", "y"], "a": [1, 9], "b": [2, 3]})
    marked = load_benchmarks(frame.assign(higher_is_better=[True, False]))
    assert marked.lower_is_better == load_benchmarks(frame, lower_is_better="y").lower_is_better
    np.testing.assert_array_equal(marked.oriented(), [[1, -9], [2, -3]])
    with pytest.raises(InputError, match="Unknown benchmark 'z'"):
        load_benchmarks(frame, lower_is_better=["z"])


def test_repeated_reports_are_averaged_with_a_note(saved):
    table = load_benchmarks(saved(LONG + "a,arena,1200,\n"))
    assert table.scores.values[0, 1] == 1150
    assert "a on arena" in " ".join(table.caveats)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "b,arena,12o0,\n", "line 7, b on arena: '12o0' is not a number"),
        (LONG + "b,arena,1200,Other\n", "line 7: arena has a second description"),
        (LONG + ",arena,1200,\n", "line 7: the model is blank"),
        ("model,benchmark,metric,score\na,x,acc,1\nb,x,f1,2\n", "x has a second metric"),
        ("model,item,score\na,1,1\n", "no benchmark column"),
        ("model,x,x\na,1,2\nb,2,3\n", "more than one column is called x"),
        ("model,benchmark,score\n", "no scores"),
    ],
)
def test_bad_tables_get_one_message(mdad, saved, text, message):
    result = mdad("balance", saved(text), "--embedder", "tfidf")
    assert result.exit_code == 2
    assert message in result.stderr


def test_command(mdad_table):
    overall = mdad_table("balance", "simulated")
    assert list(overall)[:2] == ["model", "score"]
    np.testing.assert_allclose(overall["score"], balance(load_benchmarks()).table["score"])
    assert not overall["model"].equals(
        mdad_table("balance", "simulated", "--query", "code")["model"]
    )
    assert len(mdad_table("balance", "simulated", "--show", "benchmarks")) == 27
    assert list(mdad_table("balance", "simulated", "--show", "held-out"))[1:] == list(MEASURES)


def test_benchmark_matrix(reference_data, sentence_model):
    table = load_benchmarks("benchmark-matrix")
    assert table.scores.shape == (83, 49)
    assert all(table.descriptions)
    ranking = balance(table)
    assert ranking.embedder == sentence_model
    assert "model-labelled" in " ".join(ranking.notes)
    taus = add_copies(ranking).table
    assert taus["balanced"].min() >= 0.99 > taus["equal_weights"].mean()
    means = hold_out(ranking).table.set_index("ranking")
    gains = means.loc["balanced, with query"] - means.loc["equal weights"]
    assert (gains * pd.Series(MEASURES) > 0).all()
