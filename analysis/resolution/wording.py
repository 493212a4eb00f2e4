"""Numbers and comparisons as people should read them."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from analysis.prose import counted, rounded
from analysis.resolution.evidence import Rules
from analysis.resolution.significance import CORRECTIONS
from analysis.units import Units

Row = Mapping[Hashable, Any]


def decimals(amounts: Iterable[float]) -> int:
    """One number of decimal places for a column: the smallest amount keeps two digits."""
    smallest = min((size for size in amounts if 0 < size < math.inf), default=1.0)
    return max(1, 1 - math.floor(math.log10(smallest)))


def fixed(number: float, places: int) -> str:
    return f"{number + 0.0:,.{places}f}"


def interval_text(low: float, high: float, places: int) -> str:
    return "unbounded" if math.isinf(low) else f"{fixed(low, places)} to {fixed(high, places)}"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def q_text(q: float) -> str:
    """Rounded down, so that a q just short of 1 never reads as 1."""
    return rounded(q) if q >= 10 else f"{math.floor(100 * q) / 100:.2f}"


def items_text(items: float) -> str:
    return "no gap" if math.isinf(items) else f"{items:,.0f}"


def shortened(name: str, most: int | None) -> str:
    if most is None or len(name) <= most:
        return name
    return f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def sentence(row: Row, rules: Rules, units: Units, comparisons: int) -> str:
    """One comparison for a paper: the gap, its evidence and the verdict."""
    places = decimals([row["gap_high"] - row["gap_low"], 10 * abs(row["gap"])])
    a, b, gap = row["model_a"], row["model_b"], row["gap"]
    low, high = (row["gap_low"], row["gap_high"])
    if gap < 0:
        low, high = -high, -low
    lead = f"{'leads' if gap > 0 else 'trails'} {b} by {fixed(abs(gap), places)} {units.name}"
    evidence = [
        f"{rules.standard.level} CI {interval_text(low, high, places)}",
        f"{row['test']} test, {_p_phrase(row['p_value'])}",
    ]
    if comparisons > 1:
        adjusted = f"{CORRECTIONS[rules.correction]}-adjusted {_p_phrase(row['p_adjusted'])}"
        evidence.append(f"{adjusted} over {comparisons:,} comparisons")
    return (
        f"{a} {lead if gap else f'ties with {b}'} on {counted(row['n'], 'item')} "
        f"({'; '.join(evidence)}); {_verdict(row, rules, units)}."
    )


def _p_phrase(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_text(p)}"


def _verdict(row: Row, rules: Rules, units: Units) -> str:
    standard = rules.standard
    if row["resolved"]:
        if not math.isnan(row["design_effect"]) and not row["resolved_clustered"]:
            return "the order is resolved for these groups of items, but not for new groups"
        return "the order is resolved"
    if row["resolved_unadjusted"]:
        return "the order would be resolved on its own, but not after the correction"
    if row["q"] >= 1 or math.isnan(row["mde"]):
        return "too few items separate the two to resolve their order"
    reach = f"the {units.amount(row['mde'])} detectable with {100 * standard.power:g}% power"
    if row["p_adjusted"] <= standard.alpha:
        return f"the gap is significant but below {reach}, so the order is not resolved"
    return f"the gap is below {reach}, so the order is not resolved"
