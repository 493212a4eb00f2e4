"""Narrow tables of pairs, with one verdict each."""

from typing import Any, NamedTuple

import pandas as pd

from analysis.errors import Unsupported
from analysis.resolution import wording


class _View(NamedTuple):
    suffix: str
    p: str
    unavailable: str = ""


VIEWS = {
    "pairs": _View("", "p_adjusted"),
    "clustered": _View(
        "_clustered",
        "p_clustered_adjusted",
        "The clustered test needs two or more groups of items, and one with several items.",
    ),
    "anytime": _View(
        "_anytime",
        "p_anytime_adjusted",
        "The anytime test needs equally weighted items: leave out --average groups.",
    ),
}
_GAP_HEADINGS = {"adjacent": "gap to next", "all": "gap", "baseline": "vs baseline"}


class Labels(NamedTuple):
    layout: str
    level: str
    adjusted: bool


def readable(table: pd.DataFrame, view: str, labels: Labels, width: int | None) -> pd.DataFrame:
    """Adjacent pairs read as a leaderboard, whose last model has no gap below it."""
    suffix, p, unavailable = VIEWS[view]
    if table[p].isna().any():
        raise Unsupported(unavailable)
    places = wording.decimals(table["gap_high"] - table["gap_low"])
    limits = zip(table[f"gap_low{suffix}"], table[f"gap_high{suffix}"], strict=True)
    found: dict[str, Any] = {
        _GAP_HEADINGS[labels.layout]: [wording.fixed(gap, places) for gap in table["gap"]],
        f"{labels.level} CI": [wording.interval_text(*pair, places) for pair in limits],
        "p adj." if labels.adjusted else "p": table[p].map(wording.p_text),
    }
    if view == "clustered":
        found["design effect"] = [wording.fixed(effect, 1) for effect in table["design_effect"]]
    if view == "anytime":
        found["e-value"] = [f"{e:.3g}" for e in table["e_value"]]
    else:
        found["q"] = table[f"q{suffix}"].map(wording.q_text)
        found["n needed"] = table[f"n_required{suffix}"].map(wording.items_text)
    who = _models(table, "a", places, width)
    if labels.layout == "all":
        rival = _models(table, "b", places, width)
        who = who[["#", "model"]].assign(**{"vs #": rival["#"], "vs model": rival["model"]})
    shown = who.assign(**found, resolved=table[f"resolved{suffix}"])
    if labels.layout != "adjacent":
        return shown
    return pd.concat([shown, _models(table.tail(1), "b", places, width)], ignore_index=True)


def _models(table: pd.DataFrame, side: str, places: int, width: int | None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "#": table[f"rank_{side}"],
            "model": [wording.shortened(name, width) for name in table[f"model_{side}"]],
            "score": [wording.fixed(score, places) for score in table[f"score_{side}"]],
        }
    )
