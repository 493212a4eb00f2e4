"""Figures for the notebook that teaches the MDAD."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from analysis.plots.style import BLUE, GREY, ORANGE, RED, Chart, legend_beside, panels, styled
from analysis.reliability.intervals import Estimate


@styled
def plot_two_models(curve: pd.DataFrame, chosen: Mapping[str, float]) -> Chart:
    """Agreement and power against the gap, with the chosen gap marked."""
    chart, (axes,) = panels(height=3.5)
    for name, colour, label in (
        ("agreement", BLUE, "right order\n(agreement)"),
        ("power", ORANGE, "significant test\n(power)"),
    ):
        axes.plot(curve["gap"], curve[name], color=colour, label=label)
        axes.plot(chosen["gap"], chosen[name], "o", color=colour, markersize=8, clip_on=False)
    axes.axhline(0.8, color=GREY, lw=1, ls="--")
    axes.set(xlabel="True gap (points)", ylabel="Chance", xlim=(0, None), ylim=(0, 1.02))
    axes.set_title(
        f"{chosen['size']:,} items, {chosen['gap']:g} points apart: right order "
        f"{chosen['agreement']:.0%}, significant {chosen['power']:.0%}"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart


@styled
def plot_draws(estimate: Estimate) -> Chart:
    """The bootstrap's MDADs, with the estimate and its interval."""
    chart, (axes,) = panels(height=2.6)
    axes.hist(estimate.draws[np.isfinite(estimate.draws)], bins=35, color=BLUE, alpha=0.7)
    axes.axvline(estimate.value, color="black", label="MDAD")
    limits = [limit for limit in (estimate.low, estimate.high) if np.isfinite(limit)]
    for limit in limits:
        axes.axvline(limit, color="black", lw=1, ls="--", label="its interval")
    axes.set(xlabel="MDAD in a resample (points)", ylabel="Resamples")
    legend_beside(chart)
    return chart


@styled
def plot_wrong_recipe(shares: pd.DataFrame) -> Chart:
    chart, (axes,) = panels(height=3)
    axes.plot(shares["gap"], shares["agreement"], color=BLUE, label="÷ pairs at that gap")
    axes.plot(shares["gap"], shares["share"], color=RED, label="÷ all pairs (wrong)")
    axes.axhline(0.5, color=GREY, lw=1, ls="--", label="the recipe's bar")
    axes.set(xlabel="Gap (points)", ylabel="Agreeing pairs, as a share", ylim=(-0.02, 1.04))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_beside(chart)
    return chart
