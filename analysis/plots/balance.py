"""Benchmark weights, and the balanced ranking."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.balancing import Balance
from analysis.plots.style import BLUE, GREY, RED, Chart, legend_beside, literal, panels, styled

_MOST_BENCHMARKS, _MOST_MODELS = 50, 20


@styled
def plot_weights(ranking: Balance) -> Chart:
    """Each benchmark's weight; of many, the heaviest and the lightest."""
    table, half = ranking.benchmarks, _MOST_BENCHMARKS // 2
    shown = table if len(table) <= 2 * half else pd.concat([table.head(half), table.tail(half)])
    chart, (axes,) = panels(height=1.1 + 0.16 * len(shown))
    axes.barh(_name_rows(axes, shown["benchmark"]), shown["weight"], color=BLUE, height=0.7)
    axes.set_xlabel("Weight (1 for a benchmark that resembles no other)")
    axes.set_xlim(0, 1.02)
    axes.grid(axis="y", visible=False)
    if len(shown) < len(table):
        axes.set_title(f"The {half} heaviest and {half} lightest of {len(table):,}")
    return chart


@styled
def plot_ranking(ranking: Balance) -> Chart:
    """The leading models' scores among their equated scores, or beside their overall scores."""
    shown = ranking.table.head(_MOST_MODELS)
    chart, (axes,) = panels(height=1.4 + 0.22 * len(shown))
    rows = _name_rows(axes, shown["model"])
    if ranking.query:
        axes.hlines(rows, shown["overall_score"], shown["score"], GREY, linewidth=1)
        axes.plot(shown["overall_score"], rows, "o", color=BLUE, label="overall")
        axes.plot(shown["score"], rows, "D", color=RED, ms=6, label="for the task")
        axes.set_title(literal(ranking.query, 60))
    else:
        equated = ranking.equated.loc[shown["model"]].to_numpy()
        each = np.repeat(rows, equated.shape[1])
        axes.plot(equated.ravel(), each, "|", color=GREY, ms=6, label="one benchmark")
        errors = shown["score_se"].fillna(0)
        axes.errorbar(shown["score"], rows, xerr=errors, fmt="o", color=BLUE, label="overall ± SE")
    axes.set_xlabel("Equated score (standard deviations from the mean model)")
    legend_beside(chart)
    return chart


def _name_rows(axes: Axes, names: "pd.Series[str]") -> np.ndarray:
    rows = np.arange(len(names))
    axes.set_yticks(rows, [literal(name, 36) for name in names], size=8.5)
    axes.set_ylim(len(names) - 0.4, -0.6)
    return rows
