"""Audits of subscales and item bias: each observed figure beside its range under chance."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.plots.style import BLUE, RED, Chart, legend_beside, literal, panels, styled
from analysis.subscales import ItemBias, SubscaleAudit

_MOST_ROWS = 30


@styled
def plot_displacement(audit: SubscaleAudit) -> Chart:
    """The share of the overall top that each subscale's top lacks."""
    table = audit.table.sort_values(["displaced", "displacement"], ascending=False)
    chart, axes = _beside_chance(table, "subscale", "displacement", "displaced", "displacement_")
    axes.set_xlabel(f"Share of the overall top {audit.top} missing from the subscale's own")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_xlim(-0.03, 1.03)
    return chart


@styled
def plot_correlations(audit: SubscaleAudit) -> Chart:
    """Each subscale's correlation with all other items, corrected for reliability."""
    table = audit.table.sort_values(["distinct", "correlation"], ascending=[False, True])
    chart, axes = _beside_chance(table, "subscale", "correlation", "distinct", "correlation_")
    axes.set_xlabel("Correlation with the other items, corrected for reliability")
    if table["correlation"].isna().all():
        axes.set_title("No subscale is reliable enough to correct")
    return chart


@styled
def plot_item_bias(bias: ItemBias) -> Chart:
    """The number of items with a large bias for or against each family."""
    chart, axes = _beside_chance(bias.table, "family", "large", "beyond_chance", "")
    axes.set_xlabel("Items with a large bias (ETS class C)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return chart


def _beside_chance(
    table: pd.DataFrame, name: str, figure: str, verdict: str, prefix: str
) -> tuple[Chart, Axes]:
    shown = table.head(_MOST_ROWS)
    chart, (axes,) = panels(height=1.4 + 0.22 * len(shown))
    rows = np.arange(len(shown))
    controls = (("subject_", "#F3D9A4", 11, "random subjects"), ("", "#C8C8C8", 6, "chance"))
    for control, colour, width, label in controls:
        if f"{control}{prefix}chance" in shown:
            low, high = (shown[f"{control}{prefix}chance_{end}"] for end in ("low", "high"))
            axes.hlines(rows, low, high, colour, linewidth=width, label=f"range for {label}")
    axes.plot(shown[f"{prefix}chance"], rows, "|", color="#555555", ms=8, label="mean for chance")
    beyond = shown[verdict].to_numpy()
    for chosen, colour, marker, label in (
        (~beyond, BLUE, "o", "observed"),
        (beyond, RED, "D", "beyond chance"),
    ):
        if chosen.any():
            axes.plot(shown[figure][chosen], rows[chosen], marker, color=colour, ms=6, label=label)
    axes.set_yticks(rows, [literal(label, 32) for label in shown[name]])
    axes.set_ylim(len(shown) - 0.4, -0.6)
    if len(shown) < len(table):
        axes.set_title(f"The {len(shown)} most extreme of {len(table):,}")
    legend_beside(chart)
    return chart, axes
