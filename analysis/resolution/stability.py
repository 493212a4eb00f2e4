"""How much the count of unresolved pairs owes to the groups that a benchmark happens to have."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from analysis.arrays import Ints
from analysis.errors import Unsupported, require_count
from analysis.progress import progress_bar
from analysis.prose import counted
from analysis.resolution.board import Board
from analysis.resolution.evidence import Evidence
from analysis.results import Result
from analysis.seeds import Seed, root_seed, stream

MOST_LEFT_OUT = 200
MOST_RESAMPLES = 100_000
_COUNTS = ["unresolved", "unresolved_clustered"]


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result):
    """Counts of unresolved pairs out of `pairs`: with all groups, with each left out, and at the
    low and high ends of the group bootstrap, whose every count is in `draws`."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    draws: pd.DataFrame
    pairs: int
    level: str

    def readable(self) -> pd.DataFrame:
        check = self.table["check"].where(self.table["group"].isna(), "without ")
        shown = self.table[_COUNTS].set_axis(["unresolved", "for new groups"], axis=1)
        shown.insert(0, "check", check + self.table["group"].fillna(""))
        return shown

    def summary(self) -> str:
        counts = self.table["unresolved"]
        whole, low, high = counts.iloc[:3]
        return (
            f"{whole:,} of {counted(self.pairs, 'pair')} {'is' if whole == 1 else 'are'} "
            f"unresolved: {_range(counts.iloc[3:].min(), counts.iloc[3:].max())} with one group "
            f"left out, and {_range(low, high)} in the middle {self.level} of resamples of groups."
        )


def vary_groups(board: Board, evidence: Evidence, n_resamples: int, rng: Seed) -> Stability:
    require_count("n_resamples", n_resamples, most=MOST_RESAMPLES)
    if not evidence.sample.clustered:
        raise Unsupported("Varying the groups needs two or more, and one with several items.")
    sizes, standard = evidence.sample.group_sizes, evidence.rules.standard
    everyone = np.arange(len(sizes))
    left_out = np.sort(np.argsort(-sizes, kind="stable")[:MOST_LEFT_OUT])
    draw = stream(root_seed(rng), "group bootstrap")

    with progress_bar("groups", 1 + len(left_out) + n_resamples, "resample") as bar:
        # Few groups allow few distinct resamples.
        count_once = cache(lambda chosen: _unresolved(evidence, chosen))

        def count(chosen: Ints) -> tuple[int, int | None]:
            bar.update()
            return count_once(tuple(np.sort(chosen).tolist()))

        whole, without = count(everyone), [count(np.delete(everyone, g)) for g in left_out]
        resampled = [count(draw.choice(everyone, len(everyone))) for _ in range(n_resamples)]

    draws = pd.DataFrame(resampled, columns=_COUNTS, dtype="Int64")
    low = draws.quantile(standard.alpha / 2, interpolation="lower")
    high = draws.quantile(1 - standard.alpha / 2, interpolation="higher")
    checks = ["all groups", "bootstrap low", "bootstrap high", *["left out"] * len(left_out)]
    groups = [None] * 3 + [board.group_names[group] for group in left_out.tolist()]
    counts = pd.DataFrame([whole, tuple(low), tuple(high), *without], columns=_COUNTS)
    table = pd.DataFrame({"check": checks, "group": groups}).join(counts.astype("Int64"))
    notes = board.notes
    if len(left_out) < len(sizes):
        notes += (f"Only the {MOST_LEFT_OUT} largest groups were left out in turn.",)
    return Stability(table, notes, draws, len(evidence.family.shown), standard.level)


def _unresolved(evidence: Evidence, groups: tuple[int, ...]) -> tuple[int, int | None]:
    varied = replace(evidence, sample=evidence.sample.of_groups(np.array(groups)))
    pairs = len(varied.family.shown)
    # Each verdict implies the one before, and the later ones cost more.
    resolved = int(varied.resolved().sum()) if (varied.q >= 1).any() else 0
    if not varied.sample.clustered:
        return pairs - resolved, None
    return pairs - resolved, pairs - (resolved and int(varied.resolved_clustered().sum()))


def _range(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
