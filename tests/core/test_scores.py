import io
import json

import numpy as np
import pandas as pd
import pytest
from boards import HOSTILE_NAMES, board
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis import InputError, tables
from analysis.plots.style import legend_beside, literal, method_style, panels


def test_scores_are_immutable_and_own_their_matrix():
    values = np.ones((2, 3))
    scores = board(values)
    values[0, 0] = 0
    assert scores.values[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        scores.values[0, 0] = 0


def test_a_part_keeps_the_units_of_the_whole():
    part = board([[0, 1, 5], [1, 0, 3]]).take(items=[0, 1])
    assert (part.units.factor, board(part.values).units.factor) == (1, 100)


def test_an_item_is_its_task_and_id():
    assert board([[0, 1]], items=["0", "0"], tasks=["a", "b"]).item_labels == ("a/0", "b/0")
    with pytest.raises(InputError, match="more than once"):
        board([[0, 1]], items=["0", "0"])


def with_holes(*holes):
    values = np.ones((10, 100))
    for hole in holes:
        values[hole] = np.nan
    return board(values)


def test_missing_scores_by_default():
    scores = analysis.complete(with_holes(np.s_[:6, 60:], np.s_[0, :4], np.s_[1, 10:13]))
    assert scores.shape == (9, 57)
    assert [note.partition(":")[0] for note in scores.notes] == [
        "Set aside 40 items that most models lack",
        "Set aside 1 model with missing scores",
        "Set aside 3 items that some model lacks",
    ]


def test_costly_holes_need_a_choice():
    scores = with_holes(np.s_[:3, :10])
    with pytest.raises(InputError, match=r"--missing common .* drop-models .* worst"):
        analysis.complete(scores)
    assert analysis.complete(scores, "common").shape == (10, 90)
    assert analysis.complete(scores, "drop-models").shape == (7, 100)
    assert analysis.complete(scores, "worst").means.tolist() == [0.9] * 3 + [1] * 7


def test_worst_follows_the_direction():
    scores = board([[2, 7, np.nan], [3, 4, 5]], lower_is_better=True)
    assert analysis.complete(scores, "worst").values[0, 2] == 7


def test_the_simulated_board_looks_real():
    scores = analysis.simulate()
    assert scores.digest == analysis.simulate().digest != analysis.simulate(rng=1).digest
    assert 0.2 < (scores.means < 0.29).mean() < 0.5
    assert scores.means.max() > 0.6
    kin = np.equal.outer(np.array(scores.families), np.array(scores.families))
    correlation = np.corrcoef(scores.values)
    assert correlation[kin & ~np.eye(len(kin), dtype=bool)].mean() > correlation[~kin].mean() + 0.1
    assert "simulated" in scores.caveats[0]


@given(st.text("'=+-@a \t", max_size=4))
def test_guarded_cells_come_back_whole(text):
    guarded = tables.guard_cell(text)
    assert not guarded.startswith(("=", "+", "-", "@", "\t"))
    assert tables.unguard_cell(guarded) == text


def test_names_stay_text_in_tables():
    table = pd.DataFrame({"=model": [*HOSTILE_NAMES, "\x1b[2J"], "gap": -1.5})
    cells = pd.read_csv(io.StringIO(tables.as_csv(table)))
    assert cells["'=model"][3] == "'=1+1"
    assert set(cells["gap"]) == {-1.5}
    assert "<script" not in tables.as_html(table)
    assert "\x1b" not in tables.as_text(table)
    assert [row["=model"] for row in json.loads(tables.as_json(table))] == list(table["=model"])


def test_names_stay_text_in_plots():
    chart, (axes,) = panels()
    for name in HOSTILE_NAMES:
        axes.plot([0, 1], **method_style(name))
    axes.set_title(literal(HOSTILE_NAMES[4]))
    legend_beside(chart)
    assert chart._repr_png_().startswith(b"\x89PNG")
    assert len(chart.legends[0].texts) == len(HOSTILE_NAMES)
