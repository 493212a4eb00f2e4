"""What selectors pick, and how their estimates scatter."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from analysis.errors import Unsupported
from analysis.plots.style import GREY, Chart, literal, method_style, panels, styled
from analysis.prose import rounded
from analysis.units import Units

if TYPE_CHECKING:
    from analysis.reliability.study_result import Study

MOST_GROUPS = 30
MOST_POINTS = 2_500


@styled
def plot_difficulty_of_picks(picks: pd.DataFrame, units: Units) -> Chart:
    """A dot per chosen item at its mean score, a row per method."""
    methods = list(dict.fromkeys(picks["method"]))
    chart, (axes,) = panels(height=1.1 + 0.33 * len(methods))
    jitter = np.random.default_rng(0)
    for place, method in enumerate(methods):
        ease = picks["mean_score"][picks["method"] == method]
        ease = ease.iloc[:: 1 + len(ease) // MOST_POINTS]
        colour = GREY if place == 0 else method_style(method)["color"]
        rows = place + jitter.uniform(-0.28, 0.28, len(ease))
        axes.scatter(ease, rows, s=10, color=colour, alpha=0.35 if place == 0 else 0.7, lw=0)
    axes.set_yticks(range(len(methods)), map(literal, methods))
    axes.set(ylim=(len(methods) - 0.5, -0.5))
    axes.set_xlabel(f"Item's mean score over all models ({units.name})")
    axes.grid(False, axis="y")
    return chart


@styled
def plot_groups_of_picks(picks: pd.DataFrame) -> Chart:
    """Each method's share of items from each of the largest groups."""
    if picks["group"].nunique() < 2:
        raise Unsupported("The items are not in groups.")
    shares = pd.crosstab(picks["group"], picks["method"], normalize="columns")
    methods = list(dict.fromkeys(picks["method"]))
    shares = shares[methods].nlargest(MOST_GROUPS, methods[0])
    chart, (axes,) = panels(height=1.6 + 0.26 * len(shares))
    image = axes.imshow(shares, cmap="Blues", vmin=0, aspect="auto")
    axes.set_xticks(range(len(methods)), map(literal, methods), rotation=35, ha="right")
    axes.set_yticks(range(len(shares)), map(literal, shares.index))
    axes.grid(False)
    chart.colorbar(image, label="Share of the items", format=PercentFormatter(1, decimals=0))
    return chart


@styled
def plot_scatter(study: "Study") -> Chart:
    """Estimated against full scores at the typical size, a panel per method."""
    points, errors = study.estimates(), study.rows()["estimation_error"]
    height = 2.1 if len(study.methods) > 3 else 3.4
    chart, grid = panels(len(study.methods), columns=4, height=height, sharex=True, sharey=True)
    for axes, method in zip(grid, study.methods, strict=True):
        own = points[points["method"] == method].iloc[:MOST_POINTS]
        colour = method_style(method)["color"]
        axes.scatter(own["full"], own["micro"], s=5, color=colour, alpha=0.3, lw=0, rasterized=True)
        axes.axline((own["full"].mean(),) * 2, slope=1, color=GREY, lw=0.8)
        axes.set_title(f"{literal(method, 22)}\nerror {rounded(errors[method])}", size=9)
    chart.supxlabel(f"Full score ({study.units.name})", size=10)
    chart.supylabel(f"Estimate from {study.typical_size:,} items", size=10)
    return chart
