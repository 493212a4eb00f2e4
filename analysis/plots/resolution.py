"""Gaps, ranks and required items on a leaderboard."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from analysis.arrays import Ints
from analysis.plots.style import BLACK, BLUE, GREY, ORANGE, Chart, literal, panels, styled

if TYPE_CHECKING:
    from analysis.resolution import Ranking, Resolution

_MOST_NAMED = 40
_MOST_PAIRS = 20
_VERDICTS = ((True, BLUE, "o", "resolved"), (False, ORANGE, "D", "not resolved"))


@styled
def plot_ranks(ranking: "Ranking", *, rows: int | None = None) -> Chart:
    """The first `rows` models' ranks and intervals, in bands by tier; unnamed past 40 models."""
    table = ranking.table.iloc[:rows]
    named, at = len(table) <= _MOST_NAMED, np.arange(1, len(table) + 1)
    chart, (axes,) = panels(height=1.2 + 0.21 * max(len(table), 3) if named else 5.5)
    low, high = table["rank_low"] - 0.4, table["rank_high"] + 0.4
    axes.barh(at, high - low, 0.5 if named else 1, low, color=BLUE, alpha=0.35, linewidth=0)
    axes.plot(table["rank"], at, "o", color=BLUE, markersize=4.5 if named else 1.2, clip_on=False)
    _tier_bands(axes, table["tier"].to_numpy())
    axes.set(xlim=(0.4, high.max() + 0.2), ylim=(len(table) + 0.5, 0.5))
    axes.set_xlabel(
        f"Rank among {ranking.n_models:,} models, with {ranking.level} simultaneous interval"
    )
    round_ranks = MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(1, high.max())
    axes.set_xticks([1, *(rank for rank in round_ranks if 1 < rank < high.max())])
    axes.grid(False, axis="y")
    if named:
        shown = ranking.readable(rows)
        labels = zip(table["model"], shown["score"], strict=True)
        axes.set_yticks(at, [f"{literal(name)}   {score}" for name, score in labels], size=8.5)
        axes.tick_params(axis="y", length=0)
        heading = f"Model, score in {ranking.units.name}"
        heading += " (lower is better)" * ranking.lower_is_better
        axes.text(-0.01, 1.01, heading, transform=axes.transAxes, ha="right", size=8.5, color=GREY)
    else:
        axes.set_ylabel("Models, best first")
    return chart


def _tier_bands(axes: Axes, tiers: Ints) -> None:
    numbers, starts, counts = np.unique(tiers, return_index=True, return_counts=True)
    for start, count in zip(starts[1::2], counts[1::2], strict=True):
        axes.axhspan(start + 0.5, start + count + 0.5, color=GREY, alpha=0.14, lw=0, zorder=0)
    roomy = counts >= len(tiers) / _MOST_NAMED
    side = axes.secondary_yaxis("right")
    middles = (starts + (counts + 1) / 2)[roomy]
    side.set_ticks(middles, [f"tier {number}" for number in numbers[roomy]], size=8.5)
    side.tick_params(length=0)


@styled
def plot_gaps(resolution: "Resolution") -> Chart:
    """The first 20 pairs: each gap with its interval, beside its resolution ratio."""
    table = resolution.table.head(_MOST_PAIRS)
    rows = np.arange(len(table))
    chart, (gaps, ratios) = panels(2, height=1.5 + 0.34 * max(len(table), 2), sharey=True)
    if table["gap_low_clustered"].notna().all():
        limits = table["gap_low_clustered"], table["gap_high_clustered"]
        gaps.hlines(rows, *limits, color=GREY, linewidth=0.8, label="interval for new groups")
    for verdict, colour, marker, label in _VERDICTS:
        part, at = table[table["resolved"] == verdict], rows[table["resolved"] == verdict]
        if len(part):
            gaps.hlines(at, part["gap_low"], part["gap_high"], color=colour, linewidth=2.4)
            gaps.plot(part["gap"], at, marker, color=colour, label=label)
            ratios.plot(part["q"].clip(0.001, 100), at, marker, color=colour)
    names = zip(table["model_a"], table["model_b"], strict=True)
    gaps.set_yticks(rows, [f"{literal(a, 36)}\nvs {literal(b, 33)}" for a, b in names], size=7.5)
    gaps.set_ylim(len(table) - 0.5, -0.5)
    gaps.axvline(0, color=BLACK, linewidth=0.8)
    units, level = resolution.sample.units.name, resolution.rules.standard.level
    gaps.set_xlabel(f"Gap ({units}), {level} interval")
    ratios.axvline(1, color=BLACK, linewidth=0.8)
    ratios.set(xscale="log", xlim=(0.0006, 170), xlabel="q = items held / items needed")
    ratios.set_xticks(np.logspace(-3, 2, 6), ["≤0.001", "0.01", "0.1", "1", "10", "≥100"], size=9)
    ratios.minorticks_off()
    ratios.tick_params(axis="y", length=0)
    hidden = len(table) < len(resolution.table)
    title = f"First {len(table)} of {len(resolution.table):,} pairs" if hidden else None
    chart.legend(loc="outside lower center", ncols=3, title=title)
    return chart


@styled
def plot_required(resolution: "Resolution") -> Chart:
    """The items that each pair needs against its gap. Tied pairs need endless items and are left
    out."""
    table = resolution.table[resolution.table["gap"] != 0]
    chart, (axes,) = panels()
    for verdict, colour, marker, label in _VERDICTS:
        if len(part := table[table["resolved"] == verdict]):
            points, size = (part["gap"].abs(), part["n_required"]), 3.5 if len(table) > 50 else 6
            axes.plot(*points, marker, color=colour, ms=size, mew=0, alpha=0.7, label=label)
    items = len(resolution.sample.groups)
    axes.axhline(items, color=BLACK, linewidth=1, label=f"items in the benchmark ({items:,})")
    axes.set_xlim(left=0)
    axes.set_xlabel(f"Gap between two models ({resolution.sample.units.name})")
    item_scale(axes, "y", "Items needed")
    axes.legend()
    return chart


def item_scale(axes: Axes, which: str, label: str) -> None:
    """A logarithmic axis of item counts, with plain numbers."""
    axes.set(**{f"{which}scale": "log", f"{which}label": label})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda items, _: f"{items:,.10g}"))
    axis.set_minor_formatter(NullFormatter())
