"""Corrected gaps, and scores under the two wordings."""

import numpy as np
from matplotlib.ticker import FixedLocator

from analysis.contamination import Contamination
from analysis.plots.style import BLUE, GREY, RED, Chart, legend_beside, literal, panels, styled

_MOST_ROWS = 25
_LOOKS = ((False, BLUE, "o", "not flagged"), (True, RED, "D", "flagged"))


@styled
def plot_gaps(result: Contamination) -> Chart:
    """The largest corrected gaps with their intervals, and any on fresh items."""
    shown = result.table.head(_MOST_ROWS)
    chart, (axes,) = panels(height=1.5 + 0.2 * len(shown))
    rows = np.arange(len(shown))
    axes.axvline(0, color=GREY, linewidth=1)
    for flagged, colour, marker, label in _LOOKS:
        if (chosen := (shown["flagged"] == flagged).to_numpy()).any():
            part = shown[chosen]
            axes.hlines(rows[chosen], part["corrected_gap_low"], part["corrected_gap_high"], colour)
            axes.plot(part["corrected_gap"], rows[chosen], marker, color=colour, label=label)
    if "fresh_corrected_gap" in shown:
        axes.plot(shown["fresh_corrected_gap"], rows, "x", color="#555555", label="on fresh items")
    axes.set_yticks(rows, [literal(model, 36) for model in shown["model"]], size=8.5)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.set_xlabel(
        f"Corrected gap ({result.units.name}), with its {result.confidence_level:.0%} interval"
    )
    if len(shown) < len(result.table):
        axes.set_title(f"The {len(shown)} largest of {len(result.table):,}")
    legend_beside(chart)
    return chart


@styled
def plot_wordings(result: Contamination) -> Chart:
    """Each model's score, and its rank, on the paraphrases against the originals."""
    chart, both = panels(2, height=3.5)
    for axes, measure, unit in zip(
        both, ("score", "rank"), (result.units.name, "1 is best"), strict=True
    ):
        x, y = (result.table[f"{measure}_{wording}"] for wording in ("original", "paraphrased"))
        axes.axline((x.iloc[0], x.iloc[0]), slope=1, color=GREY, linewidth=1)
        for flagged, colour, marker, label in _LOOKS:
            if (chosen := result.table["flagged"] == flagged).any():
                axes.plot(x[chosen], y[chosen], marker, color=colour, alpha=0.8, label=label)
        axes.set_xlabel(f"Original {measure} ({unit})")
        axes.set_ylabel(f"Paraphrased {measure}")
    for axis in (both[1].xaxis, both[1].yaxis):
        axis.set_inverted(True)
        axis.set_major_locator(
            FixedLocator(np.unique(np.linspace(1, len(result.table), 5).round()).tolist())
        )
    legend_beside(chart)
    return chart
