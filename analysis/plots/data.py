"""What a table of scores looks like."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.plots.style import BLUE, GREY, ORANGE, Chart, literal, panels, styled
from analysis.prose import counted

if TYPE_CHECKING:
    from analysis.readers import Summary

_BINS = 30


@styled
def plot_leaderboard(summary: "Summary", top: int = 20) -> Chart:
    """The leading models by name, as dots so that the axis need not start at zero."""
    ranked = summary.table.dropna(subset="score")
    shown = ranked.head(top)
    chart, (axes,) = panels(height=1.1 + 0.22 * len(shown))
    axes.plot(shown["score"], range(len(shown)), "o", color=BLUE, markersize=6)
    _name_rows(axes, shown["model"])
    axes.set_xlabel(f"Mean score ({summary.scores.units.name})")
    models = counted(len(ranked), "model")
    axes.set_title(f"The best {len(shown)} of {models}" if len(ranked) > top else models)
    return chart


@styled
def plot_distributions(summary: "Summary") -> Chart:
    """Models by their mean score, and items by their mean over models."""
    chart, (models, items) = panels(2, height=3.1)
    units = summary.scores.units.name
    _histogram(models, summary.table["score"], BLUE)
    models.set(title="How the models spread", xlabel=f"Model's mean ({units})", ylabel="Models")
    _histogram(items, summary.by_item["score"], ORANGE)
    items.set(title="How hard the items are", xlabel=f"Item's mean ({units})", ylabel="Items")
    return chart


@styled
def plot_groups(summary: "Summary", top: int = 25) -> Chart:
    """The largest groups' sizes and mean scores."""
    shown = summary.by_group.head(top)
    chart, (sizes, means) = panels(2, height=1.1 + 0.22 * len(shown), sharey=True)
    sizes.barh(range(len(shown)), shown["items"], color=GREY, height=0.6)
    sizes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    sizes.set_xlabel("Items")
    means.plot(shown["score"], range(len(shown)), "o", color=ORANGE, markersize=6)
    means.set_xlabel(f"Mean score ({summary.scores.units.name})")
    _name_rows(sizes, shown["group"])
    if len(summary.by_group) > top:
        sizes.set_title(f"The largest {top} of {len(summary.by_group):,} groups")
    return chart


def _name_rows(axes: Axes, names: "pd.Series[Any]") -> None:
    axes.set_yticks(range(len(names)), [literal(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)


def _histogram(axes: Axes, values: "pd.Series[Any]", colour: str) -> None:
    known = values.dropna().to_numpy()
    levels, counts = np.unique(known.round(9), return_counts=True)
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if len(levels) <= _BINS / 2:
        axes.vlines(levels, 0, counts, color=colour, linewidth=6)
        axes.set_ylim(bottom=0)
        return
    # Means of 0/1 scores lie on a grid, and bins that ignore it would show false ripples.
    step = np.diff(levels).min()
    width = step * np.ceil(np.ptp(levels) / min(_BINS, len(known) / 2) / step)
    edges = np.arange(levels[0] - step / 2, levels[-1] + width, width)
    axes.hist(known, bins=edges.tolist(), color=colour, edgecolor="white", linewidth=0.5)
