"""Power curves, the shortcut's error, and the MDAD beside the detectable gap."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from analysis.plots.resolution import item_scale
from analysis.plots.style import (
    BLACK,
    BLUE,
    GREY,
    RED,
    Chart,
    legend_beside,
    method_style,
    panels,
    size_axis,
    styled,
)
from analysis.prose import listed

if TYPE_CHECKING:
    from analysis.resolution import Plan
    from analysis.resolution.bridge import TwoGaps

_DASHES = ("-", "--", "-.", ":")


@styled
def plot_power(plans: Sequence["Plan"], items: int) -> Chart:
    """Power against items for each plan's gap, with a line at the `items` in hand."""
    needs = [items, *(plan.n_exact for plan in plans)]
    ends = np.clip([min(needs) / 10, max(needs) * 4], 1, 1e12)
    sizes = np.unique(np.geomspace(ends[0], ends[1], 50).astype(np.int64)).tolist()
    chart, (axes,) = panels(height=3.4)
    for position, plan in enumerate(plans):
        label = f"{plan.units.amount(plan.gap)}: {plan.n_exact:,.0f} items"
        dashes = _DASHES[position % len(_DASHES)]
        axes.plot(sizes, plan.curve(sizes)["power"], dashes, label=label)
    axes.axhline(plans[0].standard.power, color=GREY, linewidth=0.8)
    axes.axvline(items, color=BLACK, linewidth=1, label=f"this benchmark: {items:,}")
    item_scale(axes, "x", "Items")
    axes.set(ylim=(0, 1.02), ylabel="Chance of finding the gap")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart, "True gap: items to plan on")
    return chart


@styled
def plot_shortcut(table: pd.DataFrame) -> Chart:
    """The two sizes of `tabulate_shortcut`, and the power that each really has."""
    chart, (sizes, powers) = panels(2, height=3.0)
    for kind, colour, look, label in (
        ("required", BLUE, "o-", "paired formula"),
        ("shortcut", RED, "s--", "shortcut"),
    ):
        sizes.plot(table["gap"], table[f"n_{kind}"], look, color=colour, label=label)
        powers.plot(table["gap"], table[f"power_{kind}"], look, color=colour)
    item_scale(sizes, "y", "Items advised")
    sizes.set_xlabel("True gap (points)")
    sizes.legend()
    powers.set(ylim=(0, 1), xlabel="True gap (points)", ylabel="Exact test's power at that size")
    powers.yaxis.set_major_formatter(PercentFormatter(1))
    return chart


@styled
def plot_two_gaps(gaps: "TwoGaps") -> Chart:
    """The MDAD and the paired test's detectable gap by subset size, and the formula between."""
    table = gaps.table.replace([np.inf, 0], np.nan)
    chart, (axes,) = panels(height=4.2)
    size = table["size"]
    tested = "Paired test: significant, and about new items"
    axes.plot(size, table["mde"], "s-", color=BLUE, label=tested)
    eased = "The same formula, asked only for the right sign on this benchmark"
    axes.plot(size, table["sign_only"], "x:", color=BLUE, label=eased)
    if table["mdad"].notna().any():
        measured = "MDAD: right sign on this benchmark, measured (a tie is a miss)"
        (line,) = axes.plot(size, table["mdad"], **method_style("random"))
        line.set_label(measured)
        axes.fill_between(size, table["mdad_low"], table["mdad_high"], color=BLACK, alpha=0.1, lw=0)
    size_axis(axes, size, "Random items")
    axes.set(yscale="log", ylabel=f"Smallest reliable gap ({gaps.units.name})")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda gap, _: f"{gap:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    missed = size[table["mdad"].isna()]
    title = f"No MDAD to show at {listed(missed, 8)} items" if len(missed) else None
    chart.legend(loc="outside lower center", title=title, title_fontsize=9)
    return chart
