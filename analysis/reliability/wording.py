"""An MDAD as people read it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.prose import rounded
from analysis.reliability.intervals import Standard
from analysis.reliability.mdad import NOT_REACHED, OK
from analysis.units import Units

Row = Mapping[Any, Any]


def mdad_text(row: Row) -> str:
    """'7.4', 'not reached: above 21' or 'too few pairs'."""
    if row["status"] == NOT_REACHED:
        return f"{NOT_REACHED}: above {rounded(row['tested_up_to'])}"
    return rounded(row["mdad"]) if row["status"] == OK else str(row["status"])


def interval_text(low: float, high: float) -> str:
    if not (np.isfinite(low) or np.isfinite(high)):
        return ""
    if np.isfinite(low) and np.isfinite(high):
        return f"{rounded(low)} to {rounded(high)}"
    return f"{rounded(low)} or more" if np.isfinite(low) else f"{rounded(high)} or less"


def readable_measures(table: pd.DataFrame) -> pd.DataFrame:
    """The columns before `mdad`, then the main measures with the MDAD in words."""
    rows = table.to_dict("records")
    return table.loc[:, :"mdad"].assign(
        mdad=[mdad_text(row) for row in rows],
        interval=[interval_text(row["mdad_low"], row["mdad_high"]) for row in rows],
        mdad_paper=[NOT_REACHED if np.isinf(gap) else gap for gap in table["mdad_paper"]],
        agreement=table["agreement"],
        kendall_tau=table["kendall_tau"],
        estimation_error=table["estimation_error"],
    )


def verdict(subject: str, row: Row, standard: Standard, units: Units) -> str:
    """One sentence on what `subject`, a singular noun phrase, can tell apart."""
    often = f"{standard.threshold:.0%} of the time"
    if row["status"] == OK:
        interval = interval_text(row["mdad_low"], row["mdad_high"])
        return (
            f"{subject} ranks two models correctly at least {often} once they are "
            f"{units.amount(row['mdad'])} apart ({standard.confidence_level:.0%} interval: "
            f"{interval or 'unbounded'})."
        )
    if row["status"] == NOT_REACHED:
        return (
            f"{subject} cannot be shown to rank two models correctly {often} at any gap up to "
            f"{units.amount(row['tested_up_to'])}, the widest with enough pairs to tell."
        )
    return f"{subject} cannot be judged: too few pairs of models differ on the full benchmark."


def spoken(method: str) -> str:
    """A method's name inside a sentence."""
    return "random sampling" if method == "random" else f"the {method} selector"


def standard_note(standard: Standard, units: Units) -> str:
    return (
        f"MDAD at {standard.threshold:.0%} agreement, in buckets of "
        f"{standard.bucket_width:g} {units.name}, with {standard.confidence_level:.0%} intervals."
    )
