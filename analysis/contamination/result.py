"""What `detect_contamination` returns."""

from dataclasses import dataclass

import pandas as pd

from analysis.prose import counted, listed
from analysis.results import Result
from analysis.units import Units


@dataclass(frozen=True, eq=False, repr=False)
class Contamination(Result):
    """`table` has a row per model, `items` a row per item, and `reversals` a row per pair of models
    that changes order. `rank_correlation` is Spearman's, between the two leaderboards."""

    table: pd.DataFrame
    items: pd.DataFrame
    reversals: pd.DataFrame
    rank_correlation: float
    units: Units
    confidence_level: float
    notes: tuple[str, ...]

    def readable(self) -> pd.DataFrame:
        shown = ["model", "gap", "corrected_gap", "mde", "flagged", "fresh_corrected_gap"]
        return self.table.filter([*shown, "corroborated"]).round(4)

    def leaderboards(self) -> pd.DataFrame:
        """The two leaderboards side by side, in the original's order."""
        columns = self.table.filter(regex="^model$|_original$|_paraphrased$|^rank_moved$")
        ordered = columns.sort_values("rank_original", kind="stable", ignore_index=True)
        return ordered.dropna(axis="columns", how="all")

    def summary(self) -> str:
        return f"{self._about_models()} {self._about_ranks()}"

    def _about_models(self) -> str:
        table = self.table
        flagged = table["model"][table["flagged"]]
        if flagged.empty:
            mde = table["mde"].dropna()
            limit = self.units.amount(mde.median()) if len(mde) else "any size"
            return (
                f"None of {len(table):,} models is flagged for losing more on paraphrases than "
                f"others do; an advantage {'under' if len(mde) else 'of'} {limit} is easily missed."
            )
        fresh = ""
        if "corroborated" in table:
            fresh = f"; fresh items corroborate {table['corroborated'].sum():,}"
        return (
            f"Flagged for losing more on paraphrases than others do: {len(flagged):,} of "
            f"{len(table):,} models ({listed(flagged, 3)}){fresh}."
        )

    def _about_ranks(self) -> str:
        if self.reversals.empty:
            return "No two models change places between the wordings."
        resolved = int(self.reversals["resolved"].sum())
        return (
            f"Between the wordings (rank correlation {self.rank_correlation:.3f}) the order flips "
            f"for {counted(len(self.reversals), 'pair')} of models, {resolved or 'none'} of them "
            "beyond chance."
        )
