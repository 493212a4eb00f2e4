from dataclasses import replace

import pytest
from boards import HOSTILE_NAMES, rasch

import analysis
from analysis.irt import AdaptiveSession, replay_adaptive
from analysis.plots import irt as plots


def test_abilities_are_those_of_the_function(mdad_table):
    table = mdad_table("irt", "simulated", "--model", "1pl")
    expected = analysis.fit_irt(analysis.load("simulated"), model="1pl").table
    assert list(table)[:3] == ["model", "ability", "ability_se"]
    assert table["ability"].to_numpy() == pytest.approx(expected["ability"])


@pytest.mark.parametrize(
    ("view", "column"),
    [
        ("items", "difficulty"),
        ("backwards", "rest_correlation"),
        ("information", "information"),
        ("adaptive", "random_estimate"),
    ],
)
def test_each_view_prints_its_table(mdad, mdad_table, view, column):
    assert mdad_table("irt", "simulated", "--show", view)[column].notna().any()
    assert column in mdad("irt", "simulated", "--show", view).stdout


def test_the_printed_items_make_the_same_session(mdad_table):
    printed = AdaptiveSession(mdad_table("irt", "simulated", "--show", "items"))
    direct = AdaptiveSession(analysis.fit_irt(analysis.load("simulated")))
    assert printed.record("q0007", 1) == pytest.approx(direct.record("q0007", 1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target-se 0.3", "only with --show adaptive"),
        ("--show adaptive --dimensions 2", "do not apply"),
        ("--show adaptive --target-se 0", "target_se must be"),
        ("--show information --dimensions 2", "one dimension"),
        ("--dimensions 0", "from 1 to 20"),
    ],
)
def test_bad_options_exit_2(mdad, options, cause):
    result = mdad("irt", "simulated", *options.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_plots_draw_hostile_names():
    scores = replace(rasch(12, 6), items=HOSTILE_NAMES)
    fit = analysis.fit_irt(scores)
    charts = [
        draw(fit) for draw in (plots.plot_item_curves, plots.plot_abilities, plots.plot_items)
    ]
    for chart in [*charts, plots.plot_replay(replay_adaptive(scores))]:
        assert chart._repr_png_().startswith(b"\x89PNG")
    assert len(charts[0].legends[0].get_texts()) == 3
