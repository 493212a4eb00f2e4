"""Agreement of random subsets of 0/1 scores, exactly and with no simulation."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import lgamma

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints, compiled
from analysis.checks import pairing_notes
from analysis.errors import Unsupported, require_between, require_count
from analysis.missing import complete
from analysis.prose import counted
from analysis.reliability import mdad
from analysis.reliability.agreement import default_bucket_width, tolerance
from analysis.reliability.measures import curve_table, overall_agreement
from analysis.reliability.studies import subset_sizes
from analysis.reliability.wording import mdad_text
from analysis.results import Result
from analysis.scores import Scores

# Hypergeometric weights beyond this many standard deviations are below rounding error.
_REACH = 9


def exact_agreement(b: Ints | int, c: Ints | int, items: int, size: int) -> Floats:
    """The chance that `size` random items of `items` put the better model strictly ahead.

    Only the better model gets `b` items right, and only the other `c`. The subset holds m of these
    b + c, m being hypergeometric, and agrees when more than m / 2 come from the b.
    """
    wins, losses = (np.array(x, dtype=np.int64, ndmin=1) for x in np.broadcast_arrays(b, c))
    require_count("size", size, most=items)
    log_factorial = np.array([lgamma(n + 1) for n in range(items + 1)])
    return _agreement(wins, losses, size, log_factorial)


@dataclass(frozen=True, eq=False)
class _Board:
    """The untied pairs of a leaderboard, as distinct (b, c) and how many pairs have each."""

    b: Ints
    c: Ints
    pairs: Ints
    items: int
    bucket_width: float
    threshold: float
    _mdads: dict[int, float] = field(default_factory=dict)

    def mdad_at(self, size: int) -> float:
        if size not in self._mdads:
            self._mdads[size] = float(self.judge(size)[0]["mdad"])
        return self._mdads[size]

    def judge(self, size: int) -> tuple[dict[str, float | str], pd.DataFrame]:
        gaps = 100 * (self.b - self.c) / self.items
        bucket = ((gaps + tolerance(gaps)) / self.bucket_width).astype(np.intp)
        totals = np.bincount(bucket, self.pairs)
        hits = np.bincount(bucket, self.pairs * exact_agreement(self.b, self.c, self.items, size))
        mean_gap = np.bincount(bucket, self.pairs * gaps) / np.maximum(totals, 1)
        counts = np.column_stack([totals - hits, hits])
        (found,), _, (fit,) = mdad.crossings(counts[None], mean_gap, gaps.min(), self.threshold, 1)
        row: dict[str, float | str] = {
            "size": size,
            "mdad": found,
            "agreement": overall_agreement(counts),
            "status": mdad.status_of(found),
            "tested_up_to": float(mean_gap[-1]),
        }
        return row, curve_table(counts, mean_gap, fit).assign(size=size)


@dataclass(frozen=True, eq=False, repr=False)
class Exact(Result):
    """A row per size. `curves` is agreement against gap at each size."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    curves: pd.DataFrame
    board: _Board

    def items_needed(self, gap: float) -> int:
        """How many random items bring the MDAD within `gap` points; at most all of them."""
        require_between("gap", gap, 0, np.inf)
        # A size costs in proportion to it, so the search starts from below.
        enough, items = 1, self.board.items
        while enough < items and self.board.mdad_at(enough) > gap:
            enough *= 4
        start, stop = enough // 4 + 1, min(enough, items)
        return bisect_left(range(stop), True, start, key=lambda k: self.board.mdad_at(k) <= gap)

    def readable(self) -> pd.DataFrame:
        words = [mdad_text(row) for row in self.table.to_dict("records")]
        return self.table[["size", "mdad", "agreement"]].assign(mdad=words)

    def summary(self) -> str:
        last = self.table.to_dict("records")[-1]
        return f"The MDAD in points of {counted(last['size'], 'random item')} is {mdad_text(last)}."


def compute_exact(
    scores: Scores,
    *,
    sizes: int | Sequence[int] | None = None,
    threshold: float = 0.8,
    most_models: int | None = 500,
    missing: str = "auto",
) -> Exact:
    """What a `study` of `random` under the protocol `whole` gives with endless trials.

    Past `most_models` it uses that many, evenly spaced in rank, as the cost grows with the pairs.
    """
    require_between("threshold", threshold)
    scores = complete(scores, missing)
    if not scores.binary:
        raise Unsupported("The exact curve needs scores that are all 0 or 1.")
    notes = [*scores.caveats, *pairing_notes(scores)]
    if most_models is not None and len(scores) > most_models:
        spaced = np.linspace(0, len(scores) - 1, most_models).round().astype(np.intp)
        scores = scores.take(np.argsort(scores.means, kind="stable")[spaced])
        notes.append(f"The exact curve uses {most_models} models, evenly spaced in rank.")
    items = scores.shape[1]
    only = (scores.values @ (1 - scores.values).T).astype(np.int64)
    better = only > only.T
    if not better.any():
        raise Unsupported("No two models differ on the full benchmark.")
    codes, pairs = np.unique(only[better] * (items + 1) + only.T[better], return_counts=True)
    width = default_bucket_width(scores.means, scores.units)
    board = _Board(codes // (items + 1), codes % (items + 1), pairs, items, width, threshold)
    rows, curves = zip(*map(board.judge, subset_sizes(sizes, items)), strict=True)
    return Exact(pd.DataFrame(rows), tuple(notes), pd.concat(curves, ignore_index=True), board)


@compiled()
def _agreement(wins: Ints, losses: Ints, size: int, log_factorial: Floats) -> Floats:
    items = len(log_factorial) - 1
    found = np.zeros(len(wins))
    for pair in range(len(wins)):
        b, c = wins[pair], losses[pair]
        discordant = b + c
        middle = size * discordant / items
        reach = _REACH * (np.sqrt(middle * (1 - size / items)) + 2)
        least = max(size - (items - discordant), middle - reach)
        # Drawing discordant items one by one, only a level score can change who leads.
        ahead, level = 0.0, 1.0
        for m in range(int(min(size, discordant, middle + reach)) + 1):
            if m >= least:
                ways = _log_choose(discordant, m, log_factorial)
                ways += _log_choose(items - discordant, size - m, log_factorial)
                found[pair] += ahead * np.exp(ways - _log_choose(items, size, log_factorial))
            half, left = m // 2, max(discordant - m, 1)
            if m % 2 == 0:
                ahead += level * (b - half) / left
                level *= (b - half) / left * (m + 1) / (half + 1)
            else:
                ahead -= level * (c - half) / left
                level *= 2 * (c - half) / left
            level = level if level > 1e-200 else 0.0
        found[pair] = min(max(found[pair], 0.0), 1.0)
    return found


@compiled()
def _log_choose(n: int, k: int, log_factorial: Floats) -> float:
    ways: float = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
    return ways
