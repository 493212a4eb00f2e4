"""Abilities, items and adaptive tests."""

from typing import TYPE_CHECKING

import pandas as pd

from analysis.plots.style import (
    BLACK,
    BLUE,
    GREY,
    RED,
    Chart,
    legend_beside,
    literal,
    method_style,
    panels,
    size_axis,
    styled,
)

if TYPE_CHECKING:
    from analysis.irt.fitting import IrtFit
    from analysis.irt.lengths import Lengths
    from analysis.irt.replaying import AdaptiveReplay

_ABILITY = "Ability (standard deviations)"
# Past this many points, a PDF holds them as a picture.
_MANY_POINTS = 3000


@styled
def plot_item_curves(fit: "IrtFit") -> Chart:
    """The expected score and the information of a few items, against ability."""
    chart, (left, right) = panels(2, height=3.0)
    for item, curve in fit.item_curves().groupby("item", sort=False):
        left.plot(curve["ability"], curve["score"], label=literal(item, 20))
        right.plot(curve["ability"], curve["information"])
    left.set(xlabel=_ABILITY, ylabel=f"Expected score ({fit.scores.units.name})")
    right.set(xlabel=_ABILITY, ylabel="Information")
    legend_beside(chart, "Item")
    return chart


@styled
def plot_abilities(fit: "IrtFit") -> Chart:
    """Each model's score against its ability, and the benchmark's information at each ability."""
    chart, (left, right) = panels(2, height=3.4, sharex=True)
    models, curve = fit.table, fit.information.table
    left.errorbar(
        models["ability"],
        models["score"],
        xerr=models["ability_se"],
        fmt="o",
        ms=2.5,
        lw=0.6,
        alpha=0.7,
    )
    left.set(xlabel=_ABILITY, ylabel=f"Score ({fit.scores.units.name})")
    right.plot(curve["ability"], curve["information"], color=BLUE)
    rug = right.get_xaxis_transform()
    right.vlines(models["ability"], 0, 0.05, transform=rug, color=BLACK, lw=0.6, alpha=0.5)
    right.set(xlabel=_ABILITY, ylabel="Information of all items")
    right.set_ylim(bottom=0)
    return chart


@styled
def plot_items(fit: "IrtFit") -> Chart:
    """Each item's discrimination against its mean score, with the backwards ones marked."""
    chart, (axes,) = panels(height=3.4)
    items = fit.items.table
    for flagged, colour, marker, label in [
        (False, GREY, "o", "other"),
        (True, RED, "v", "backwards"),
    ]:
        own = items[items["backwards"] == flagged]
        axes.scatter(
            own["score"],
            own["discrimination"],
            s=16 if flagged else 9,
            color=colour,
            marker=marker,
            alpha=0.7,
            lw=0,
            label=f"{label} ({len(own):,})",
            rasterized=len(own) > _MANY_POINTS,
        )
    axes.axhline(0, color=BLACK, lw=0.8)
    axes.set(xlabel=f"The item's mean score ({fit.scores.units.name})", ylabel="Discrimination")
    legend_beside(chart, "Items")
    return chart


@styled
def plot_session(steps: pd.DataFrame) -> Chart:
    """The estimated ability and its standard error after each answer in a session's table."""
    chart, (axes,) = panels(height=2.8)
    ability, error = steps["ability"], steps["ability_se"]
    axes.fill_between(steps["items"], ability - error, ability + error, alpha=0.2, lw=0)
    axes.plot(steps["items"], ability, "o-", ms=2.5)
    axes.set(xlabel="Items asked", ylabel=_ABILITY)
    return chart


@styled
def plot_replay(replay: "AdaptiveReplay") -> Chart:
    """How long each model's test took, and its estimate beside that from random items."""
    chart, (left, right) = panels(2, height=3.5)
    table, units = replay.table, replay.units.name
    left.scatter(table["ability"], table["items"], s=9, color=BLUE, alpha=0.7, lw=0)
    left.set(xlabel=_ABILITY, ylabel="Items asked")
    left.set_ylim(bottom=0)
    for method, column in [("random", "random_estimate"), ("adaptive", "estimate")]:
        look = method_style(method)
        look |= {"linestyle": "", "ms": 3.5, "alpha": 0.7}
        look |= {"mfc": "none", "color": GREY} if method == "random" else {}
        right.plot(table["score"], table[column], **look)
    ends = table["score"].agg(["min", "max"])
    right.plot(ends, ends, color=BLACK, lw=0.8)
    right.set(xlabel=f"Full score ({units})", ylabel=f"Estimated score ({units})")
    legend_beside(chart)
    return chart


@styled
def plot_lengths(lengths: "Lengths") -> Chart:
    """Each method's Spearman correlation with the full ranking, against the number of items."""
    chart, (axes,) = panels(height=3.4)
    for method, curve in lengths.curves.groupby("method", sort=False):
        axes.plot(curve["size"], curve["spearman"], **method_style(str(method)))
    axes.axhline(lengths.spearman, color=GREY, lw=1, ls="--")
    size_axis(axes, lengths.curves["size"], "Items asked")
    axes.set_ylabel("Spearman with the full ranking")
    legend_beside(chart)
    return chart
