"""`rank`: the ranks that each model could hold, and tiers that the data cannot split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Ints
from analysis.errors import require_choice
from analysis.prose import counted
from analysis.resolution import significance, wording
from analysis.resolution.board import Board
from analysis.resolution.sizing import Standard
from analysis.results import Result
from analysis.scores import Scores
from analysis.units import Units


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """A row per model, best first. The counts are for the whole leaderboard, whatever is shown."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    n_models: int
    n_tiers: int
    could_be_best: int
    level: str
    units: Units
    lower_is_better: bool

    def summary(self) -> str:
        best = f"{self.could_be_best:,} of them cannot be ruled out as the best"
        if self.could_be_best == 1:
            best = f"{self.table['model'].iloc[0]} is the best"
        return (
            f"The {self.n_models:,} models form {counted(self.n_tiers, 'tier')}, and {best} "
            f"({self.level} confidence, for all ranks at once)."
        )

    def readable(self, rows: int | None = None) -> pd.DataFrame:
        table = self.table.iloc[:rows]
        places = 1 if self.units.points else wording.decimals([np.ptp(table["score"]) / 2])
        limits = zip(table["rank_low"], table["rank_high"], strict=True)
        return pd.DataFrame(
            {
                "#": table["rank"],
                "model": table["model"],
                "score": [wording.fixed(score, places) for score in table["score"]],
                "could rank": [f"{a}" if a == b else f"{a} to {b}" for a, b in limits],
                "tier": table["tier"],
            }
        )


def rank(
    scores: Scores,
    *,
    top: int | None = None,
    correction: str = "holm",
    test: str = "exact",
    alpha: float = 0.05,
    average: str = "items",
    missing: str = "auto",
) -> Ranking:
    """Intervals that hold every model's true rank at once, with a chance of 1 − `alpha`.

    A model ranks below all that beat it significantly and above all that it beats, after the
    `correction` ("holm" or "bonferroni") over all pairs. A tier runs down the table until the next
    model differs significantly from one of its members. `top` only shortens the table: a model
    further down could still be the better one, so all take part.
    """
    standard = Standard(alpha)
    require_choice("test", test, significance.TESTS)
    require_choice("correction for ranks", correction, ("holm", "bonferroni"))
    board = Board.of(scores, missing, average)
    models, shown = len(board.models), board.leading(top, least=1)
    first, second = np.triu_indices(models, 1)
    p = significance.p_values(board.sample.compare(first, second), test)
    beats = np.zeros((models, models), dtype=bool)
    beats[first, second] = significance.adjust(p, correction) <= alpha
    best, tiers = 1 + beats.sum(axis=0), _tiers(beats, board.ranks)
    table = pd.DataFrame(
        {
            "model": board.models,
            "score": board.means,
            "rank": board.ranks,
            "rank_low": best,
            "rank_high": models - beats.sum(axis=1),
            "tier": tiers,
        }
    )
    note = (
        "No two models in one tier differ significantly. Neighbours on either side of a tier's "
        "edge may not differ either."
    )
    return Ranking(
        table=table.iloc[:shown],
        notes=(*board.notes, note),
        n_models=models,
        n_tiers=int(tiers[-1]),
        could_be_best=int((best == 1).sum()),
        level=standard.level,
        units=board.sample.units,
        lower_is_better=board.lower_is_better,
    )


def _tiers(beats: Bools, ranks: Ints) -> Ints:
    """Tied models enter a tier together, so that their names do not decide it."""
    tiers, opened = np.ones(len(ranks), dtype=np.intp), 0
    starts = (np.flatnonzero(np.diff(ranks)) + 1).tolist()
    for start, stop in zip(starts, [*starts[1:], len(ranks)], strict=False):
        if beats[opened:start, start:stop].any():
            tiers[start:] += 1
            opened = start
    return tiers
