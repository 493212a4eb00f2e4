"""Kendall tau and estimation error, and what they hide."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.ticker import PercentFormatter

from analysis.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Chart,
    legend_beside,
    literal,
    method_style,
    panels,
    size_axis,
    styled,
)

if TYPE_CHECKING:
    from analysis.reliability.study_result import Study

_TIERS = {"top": (BLUE, "^"), "middle": (ORANGE, "o"), "bottom": (GREEN, "v")}


@styled
def plot_tau_and_error(study: "Study") -> Chart:
    chart, (tau, error) = panels(2)
    table = study.table[study.table["truth"] == study.truth]
    for axes, name in ((tau, "kendall_tau"), (error, "estimation_error")):
        for method, own in table.groupby("method", sort=False):
            style = method_style(str(method))
            axes.plot(own["size"], own[name], **style)
            low, high = own[f"{name}_low"], own[f"{name}_high"]
            axes.vlines(own["size"], low, high, color=style["color"], alpha=0.45, lw=1)
        size_axis(axes, study.sizes)
    tau.set(ylabel="Kendall tau", title="Order: higher is better")
    tau.set_ylim(top=1.02)
    error.set(ylabel=f"Estimation error ({study.units.name})", title="Error: lower is better")
    error.set_ylim(bottom=0)
    legend_beside(chart)
    return chart


@styled
def plot_close_calls(calls: pd.DataFrame) -> Chart:
    """Agreement among the closest pairs against tau: a point per method and size."""
    chart, (axes,) = panels()
    for method, own in calls.groupby("method", sort=False):
        axes.plot(own["kendall_tau"], own["close_agreement"], lw=0.8, **method_style(str(method)))
    axes.axhline(0.5, color=GREY, lw=1, ls="--", label="a coin")
    axes.set(xlabel="Kendall tau over all pairs", ylabel="Closest tenth of pairs ordered correctly")
    axes.set_ylim(top=1.02)
    axes.set_xlim(right=1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart


@styled
def plot_tiers(study: "Study") -> Chart:
    """Agreement within each third of the table, and the gaps and noise behind it."""
    chart, (agreement, why) = panels(2, height=3.5)
    tiers = study.tiers
    tiers = tiers[(tiers["method"] == study.baseline) & (tiers["truth"] == study.truth)]
    for tier, own in tiers.groupby("tier", sort=False):
        colour, marker = _TIERS[str(tier)]
        agreement.plot(own["size"], own["agreement"], color=colour, marker=marker, label=tier)
        why.plot(own["size"], own["noise"], color=colour, marker=marker)
        why.plot(own["size"], own["mean_gap"], color=colour, ls="--")
    for axes in (agreement, why):
        size_axis(axes, study.sizes)
    agreement.set(ylim=(0, 1.02), ylabel="Pairs ordered correctly")
    agreement.set_title(f"Within each third ({literal(study.baseline)})")
    agreement.yaxis.set_major_formatter(PercentFormatter(1))
    why.set(ylabel=study.units.name.capitalize(), title="Noise (solid), mean gap (dashed)")
    why.set_ylim(bottom=0)
    legend_beside(chart)
    return chart
