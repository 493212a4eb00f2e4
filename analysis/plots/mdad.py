"""Agreement curves and the MDAD."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from analysis.plots.style import (
    BLUE,
    GREY,
    Chart,
    legend_beside,
    literal,
    method_style,
    panels,
    size_axis,
    styled,
)

if TYPE_CHECKING:
    from analysis.reliability.checking import Check
    from analysis.reliability.exact import Exact
    from analysis.reliability.study_result import Study
    from analysis.reliability.sweeps import Sweep

_AXES = {"sources": "Source models", "threshold": "Agreement threshold"}
# Curves stop where this share of the pairs has been passed; beyond it they are mostly noise.
_PAIRS_SHOWN = 0.99


@styled
def plot_agreement(
    study: "Study", exact: "Exact | None" = None, method: str | None = None
) -> Chart:
    """One method's agreement against the gap, a curve per size, with the exact ones dotted."""
    chart, (axes,) = panels()
    method = method or study.baseline
    curves = study.curves[
        (study.curves["method"] == method) & (study.curves["truth"] == study.truth)
    ]
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(study.sizes)))
    for size, colour in zip(study.sizes, colours, strict=True):
        _curve(axes, curves[curves["size"] == size], tuple(colour), f"{size:,} items")
    if exact is not None and method == "random" and study.truth == "full":
        for _, curve in exact.curves.groupby("size"):
            axes.plot(curve["gap"], curve["fitted"], ":", color="black", lw=1, label="exact")
    _agreement_axes(axes, curves, study.standard.threshold, study.units.name)
    legend_beside(chart, literal(method))
    return chart


@styled
def plot_check(check: "Check") -> Chart:
    """Agreement against the gap, with the MDAD and its interval."""
    chart, (axes,) = panels()
    _curve(axes, check.curve, BLUE, "isotonic fit")
    _agreement_axes(axes, check.curve, check.standard.threshold, check.units.name)
    mdad = check.measures.mdad
    if np.isfinite(mdad.value):
        axes.axvline(mdad.value, color="black", lw=1, label="MDAD")
        high = min(mdad.high, axes.get_xlim()[1])
        axes.axvspan(mdad.low, high, color=GREY, alpha=0.2, lw=0, label="its interval")
    legend_beside(chart)
    return chart


@styled
def plot_mdad(study: "Study") -> Chart:
    """MDAD against size for each method, a panel per truth."""
    truths = study.outcomes.design.truths
    chart, grid = panels(len(truths), height=4.2, sharey=True)
    for axes, truth in zip(grid, truths, strict=True):
        _mdad_lines(axes, study.table[study.table["truth"] == truth], "size")
        size_axis(axes, study.sizes)
        axes.set_title("" if truth == "full" else f"Judged on the {truth} half")
    _mdad_axis(grid[0], study.table, study.units.name, spread_out=True)
    legend_beside(chart)
    return chart


@styled
def plot_methods(studies: "dict[str, Study]") -> Chart:
    """Each method's MDAD and interval at the first study's typical size, a panel per study."""
    first = next(iter(studies.values()))
    order = list(first.rows().sort_values("mdad", kind="stable").index)
    chart, grid = panels(len(studies), height=1.3 + 0.27 * len(order), sharey=True, sharex=True)
    tables = [study.rows(first.typical_size).reindex(order) for study in studies.values()]
    for axes, title, table in zip(grid, studies, tables, strict=True):
        for place, row in enumerate(table.reset_index().to_dict("records")):
            _mdad_dots(axes, pd.DataFrame([row]), np.array([place]))
        axes.axvline(table["mdad"][first.baseline], color=GREY, lw=1, ls="--")
        axes.set(title=title, xlabel=f"MDAD at {first.typical_size:,} items ({first.units.name})")
    _name_rows(grid[0], order, pd.concat(tables))
    return chart


@styled
def plot_sweep(sweep: "Sweep") -> Chart:
    """MDAD against the first thing varied, at the sweep's first size and truth."""
    size, truth, varied = *sweep.table[["size", "truth"]].iloc[0], sweep.varied[0]
    table = sweep.table[(sweep.table["size"] == size) & (sweep.table["truth"] == truth)]
    levels = list(dict.fromkeys(table[varied]))
    if varied == "group":
        methods = list(dict.fromkeys(table["method"]))
        chart, (axes,) = panels(height=1.3 + (0.14 + 0.07 * len(methods)) * len(levels))
        for turn, method in enumerate(methods):
            own = table[table["method"] == method]
            offset = 0.7 * ((turn + 0.5) / len(methods) - 0.5)
            _mdad_dots(axes, own, own["group"].map(levels.index).to_numpy() + offset)
        _name_rows(axes, levels, table)
        axes.set_xlabel(f"MDAD at {size:,} items of the subtask ({sweep.units.name})")
    else:
        chart, (axes,) = panels(height=3.2)
        _mdad_lines(axes, table, varied)
        _mdad_axis(axes, table, sweep.units.name)
        if varied == "sources":
            size_axis(axes, levels)
        axes.set(xlabel=_AXES[varied], xticks=levels, title=f"Subsets of {size:,} items")
    legend_beside(chart)
    return chart


@styled
def plot_share_below(study: "Study") -> Chart:
    """The share of the targets' pairs that are closer than the MDAD."""
    chart, (axes,) = panels(height=3.2)
    table = study.table[study.table["truth"] == study.truth]
    for method, own in table.groupby("method", sort=False):
        axes.plot(own["size"], own["share_below_mdad"], clip_on=False, **method_style(str(method)))
    size_axis(axes, study.sizes)
    axes.set(ylim=(0, 1), ylabel="Pairs closer than the MDAD")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart


def _curve(axes: Axes, curve: pd.DataFrame, colour: str | tuple[float, ...], label: str) -> None:
    area = 3 + 22 * curve["pairs"] / curve["pairs"].max()
    axes.scatter(curve["gap"], curve["agreement"], s=area, color=colour, alpha=0.4, lw=0)
    axes.plot(curve["gap"], curve["fitted"], color=colour, label=label)


def _agreement_axes(axes: Axes, curves: pd.DataFrame, threshold: float, units: str) -> None:
    axes.axhline(threshold, color=GREY, lw=1, ls="--", label=f"{threshold:.0%} right")
    axes.set(xlabel=f"Gap on the full benchmark ({units})", ylabel="Pairs ordered correctly")
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(curves):
        gaps, pairs = curves["gap"].to_numpy(), curves["pairs"].to_numpy()
        widest = np.quantile(gaps, _PAIRS_SHOWN, weights=pairs, method="inverted_cdf")
        axes.set_xlim(0, 1.05 * widest)


def _ceiling(table: pd.DataFrame) -> float:
    """The end of an MDAD axis: past every finite MDAD, with room for some of the intervals."""
    finite = table[["mdad", "mdad_high"]].replace(np.inf, np.nan).max()
    top = np.fmin(1.08 * finite.max(), 1.6 * finite["mdad"])
    return float(top) if top > 0 else 1.0


def _mdad_lines(axes: Axes, table: pd.DataFrame, across: str) -> None:
    far = 100 * _ceiling(table)
    for method, own in table.groupby("method", sort=False):
        style, reached = method_style(str(method)), np.isfinite(own["mdad"])
        on_top = 3 if method == "random" else 2
        axes.plot(own[across], own["mdad"].where(reached), zorder=on_top, **style)
        low, high = own["mdad_low"].where(reached), own["mdad_high"].clip(upper=far).where(reached)
        axes.vlines(own[across], low, high, color=style["color"], alpha=0.45, lw=1)
        _not_reached(axes, own[across][np.isinf(own["mdad"])].to_numpy(), style["color"], "top")


def _mdad_axis(axes: Axes, table: pd.DataFrame, units: str, spread_out: bool = False) -> None:
    marks = "; ▲ not reached" if np.isinf(table["mdad"]).any() else ""
    axes.set(ylim=(0, _ceiling(table)), ylabel=f"MDAD ({units}{marks})")
    if spread_out and (least := table["mdad"].min()) < _ceiling(table) / 5:
        axes.set_ylim(0.8 * least, 1.15 * _ceiling(table))
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_locator(NullLocator())


def _mdad_dots(axes: Axes, rows: pd.DataFrame, places: np.ndarray) -> None:
    style = method_style(rows["method"].iloc[0])
    style["linestyle"] = ""
    reached = np.isfinite(rows["mdad"]).to_numpy()
    found = rows[reached]
    axes.plot(found["mdad"], places[reached], **style)
    high = found["mdad_high"].clip(upper=100 * _ceiling(rows))
    axes.hlines(places[reached], found["mdad_low"], high, color=style["color"], lw=1.2)
    _not_reached(axes, places[np.isinf(rows["mdad"])], style["color"], "right")


def _name_rows(axes: Axes, names: list[str], table: pd.DataFrame) -> None:
    axes.set_yticks(range(len(names)), [literal(name) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(0, _ceiling(table)))
    if np.isinf(table["mdad"]).any():
        axes.set_ylabel("▶ not reached")


def _not_reached(axes: Axes, places: np.ndarray, colour: str, edge: str) -> None:
    ends = np.full(len(places), 0.985)
    if edge == "top":
        axes.plot(places, ends, "^", color=colour, transform=axes.get_xaxis_transform())
    else:
        axes.plot(ends, places, ">", color=colour, transform=axes.get_yaxis_transform())
