"""The commands, the markup and the figures."""

import io
import json
import re
from html import escape, unescape

import mistune
import numpy as np
import pandas as pd
import pytest
from resolution.simulations import answers, scores_of

import analysis
from analysis import markup
from analysis.plots.resolution import plot_gaps, plot_ranks, plot_required
from analysis.plots.resolution_planning import plot_power, plot_shortcut, plot_two_gaps
from analysis.resolution import rank
from analysis.resolution.bridge import compare_with_mdad
from analysis.resolution.planning import tabulate_shortcut

AWKWARD = [
    "<script>",
    "$x_1$",
    "_a_",
    "=1+1",
    "a|b",
    r"\input{x} 50%&#",
    "[l](u) *b* `c`",
    r"$\bad$",
]
VIEWS = ["pairs", "clustered", "anytime", "sentences", "ranks", "stability"]


@pytest.fixture(scope="module")
def scores():
    ability = np.linspace(2, 0, len(AWKWARD))[:, None]
    values = answers(np.random.default_rng(0), ability, 120, "0/1")
    return scores_of(values, models=AWKWARD, groups=np.arange(120) % 4)


@pytest.fixture
def file(scores, tmp_path):
    models, items = np.indices(scores.shape).reshape(2, -1)
    table = {"model": np.array(AWKWARD)[models], "item": items, "group": items % 4}
    pd.DataFrame(table | {"score": scores.values.ravel()}).to_csv(tmp_path / "s.csv", index=False)
    return tmp_path / "s.csv"


def test_resolve_prints_the_promised_columns(mdad_table, file, scores):
    table = mdad_table("resolve", file, "--pairs", "all")
    assert ", ".join(table.columns[:15]) == (
        "model_a, model_b, n, gap, gap_low, gap_high, p_value, p_adjusted, n_required, q, mde, "
        "design_effect, q_clustered, resolved, resolved_unadjusted"
    )
    assert table["q"].to_numpy() == pytest.approx(analysis.resolve(scores, pairs="all").table["q"])
    assert "'=1+1" in set(table["model_a"])


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_in_every_format(mdad, file, view):
    printed = {}
    for form in ("table", "csv", "json", "markdown", "latex"):
        result = mdad("resolve", file, "--show", view, "--format", form, "--resamples", 20)
        assert result.exit_code == 0, result.stderr
        assert "Scores and gaps are in points" in result.stderr
        printed[form] = result.stdout
    assert len(json.loads(printed["json"])) == len(pd.read_csv(io.StringIO(printed["csv"]))) >= 7
    assert "<script>" not in printed["markdown"]
    assert r"\input" not in printed["latex"]


def test_a_long_board_fits_a_screen_but_is_whole_as_csv(mdad, mdad_table):
    result = mdad("resolve", "simulated")
    assert len(result.stdout.splitlines()) == 32
    assert max(map(len, result.stdout.splitlines())) <= 100
    assert "209 more" in result.stderr
    assert "simulated" in result.stderr
    assert len(mdad_table("resolve", "simulated")) == 239


def test_power_prints_its_columns(mdad_table, file):
    rates = ("power", "--p-a", 0.65, "--p-b", 0.6, "--rho", 0.3)
    assert mdad_table(*rates)["n_required"][0] == 1028
    assert "power" not in mdad_table(*rates)
    assert mdad_table(*rates, "--n", 1028)["mde"][0] == pytest.approx(5, abs=0.01)
    assert mdad_table("power", "--pilot", file, "--gap", 2)["n_exact"][0] > 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["power", "--gap", 2], "one of three ways"),
        (["power", "--p-a", 0.9, "--p-b", 0.5, "--rho", 0.9], "cannot have a correlation"),
        (["resolve", "simulated", "--figure", "scores.csv"], "must end in .pdf"),
        (["resolve", "simulated", "--show", "ranks", "--correction", "bh"], "correction for ranks"),
        (["resolve", "simulated", "--show", "anytime", "--average", "groups"], "equally weighted"),
    ],
)
def test_refusals_exit_2_with_one_message(mdad, arguments, message):
    result = mdad(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_markdown_renders_every_name_as_itself(scores):
    to_html = mistune.create_markdown(escape=False, plugins=["table", "math", "strikethrough"])
    ranking = rank(scores)
    html = to_html(markup.as_markdown(ranking.readable()))
    cells = re.findall(r'<td style="text-align:left">([^<]*)</td>', html)
    assert list(map(unescape, cells)) == ranking.table["model"].tolist()
    for text in ("1. model", "- model", "# model", "~~model~~", "> model"):
        assert to_html(markup.markdown_text(text)).strip() == f"<p>{escape(text)}</p>"


def test_latex_spells_out_every_special_sign():
    assert markup.latex_text(r"[a]--\b_{1}^~ 5%&#$ -2") == (
        r"{[}a{]}-{}-\textbackslash{}b\_\{1\}\textasciicircum{}\textasciitilde{} 5\%\&\#\$ $-$2"
    )


@pytest.mark.parametrize(
    ("view", "name", "magic"), [("ranks", "r.pdf", b"%PDF"), ("pairs", "g.svg", b"<?xml")]
)
def test_figures_are_saved_whatever_the_names(mdad, file, tmp_path, view, name, magic):
    assert mdad("resolve", file, "--show", view, "--figure", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(magic)


def test_the_rank_figure_draws_each_interval(scores):
    ranking = rank(scores)
    bars = plot_ranks(ranking).axes[0].containers[0]
    assert [round(bar.get_x()) for bar in bars] == ranking.table["rank_low"].tolist()
    ends = [round(bar.get_x() + bar.get_width()) for bar in bars]
    assert ends == ranking.table["rank_high"].tolist()


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("values", [[[1], [0]], [[4.5], [2]], [[2, 3]] * 60])
def test_degenerate_boards_still_draw(values):
    found = analysis.resolve(scores_of(values))
    for chart in (plot_gaps(found), plot_required(found), plot_ranks(rank(scores_of(values)))):
        assert chart._repr_png_().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_the_planning_figures_draw_what_was_computed(scores):
    plan = analysis.power(scores, gap=5)
    sizes, powers = plot_power([plan], 120).axes[0].lines[0].get_data()
    assert np.interp(plan.n_exact, sizes, powers) == pytest.approx(0.8, abs=0.01)
    shortcut = plot_shortcut(tabulate_shortcut(0.65, 0.3, [5]))
    assert [line.get_ydata()[0] for line in shortcut.axes[0].lines] == [1028, 515]
    both = compare_with_mdad(analysis.study(scores, methods=["random"], trials=10, jobs=1))
    assert list(plot_two_gaps(both).axes[0].lines[0].get_ydata()) == both.table["mde"].tolist()
