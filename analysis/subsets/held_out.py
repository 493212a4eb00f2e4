"""What a method achieves on models that it did not learn from, and the size that a gap needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from analysis.errors import Unsupported
from analysis.prose import counted
from analysis.reliability import study
from analysis.reliability.design import FEWEST_SOURCES, MOST_TARGETS
from analysis.reliability.study_result import Study
from analysis.reliability.wording import mdad_text
from analysis.scores import Scores
from analysis.selection.protocol import Selector
from analysis.subsets.calibration import HeldOut
from analysis.subsets.record import Expectation, finite_or_none

Targets = Literal["similar", "stronger"]
SPLITS: dict[Targets, str] = {"similar": "random", "stronger": "frontier"}
FEWEST_TARGETS = 3
FEWEST_MODELS = FEWEST_TARGETS + FEWEST_SOURCES
LARGEST_SEARCHED = 5_000
_GROWTH = 1.15
# A search goes on to larger sizes only when those up to one of these are not enough.
_STAGES = (200, 1_000, LARGEST_SEARCHED)
_RESAMPLES = 300


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Studies of one method against the whole benchmark. `options` go to `study`."""

    scores: Scores
    method: str | Selector
    options: Mapping[str, Any]

    def at(self, size: int) -> dict[Targets, Study]:
        """The method, and random sampling after it, on both kinds of target."""
        methods = [self.method] if self.method == "random" else [self.method, "random"]
        return {kind: self._study(kind, methods, [size], _RESAMPLES) for kind in SPLITS}

    def size_for(self, gap: float) -> tuple[int, list[str]]:
        """The smallest size tried that detects the gap, as do all larger ones tried; and notes."""
        ladder = _ladder(min(self.scores.shape[1] - 1, LARGEST_SEARCHED))
        rows: dict[Targets, list[dict[Any, Any]]] = {kind: [] for kind in SPLITS}
        for stage in _STAGES:
            if sizes := [size for size in ladder[len(rows["similar"]) :] if size <= stage]:
                for kind, found in rows.items():
                    found += self._study(kind, [self.method], sizes, 1).table.to_dict("records")
            # The strongest models have a say only if enough of them lie this far apart.
            judges = [k for k in SPLITS if k == "similar" or rows[k][0]["tested_up_to"] >= gap]
            enough = np.all([[row["mdad"] <= gap for row in rows[k]] for k in judges], axis=0)
            if enough[-2:].all() or (enough[-1] and len(enough) == len(ladder)):
                first = int(np.flatnonzero(~enough).max(initial=-1)) + 1
                return ladder[first], self._search_notes(gap, len(judges) > 1)
        reached = " and ".join(f"{mdad_text(rows[k][-1])} for {k} models" for k in judges)
        raise Unsupported(
            f"No subset of up to {counted(ladder[-1], 'item')} can be shown to detect a gap of "
            f"{self.scores.units.amount(gap)}: the MDAD at that size is {reached}. Run the whole "
            "benchmark, or accept a wider gap."
        )

    def _search_notes(self, gap: float, stronger_too: bool) -> list[str]:
        found = f"This is the smallest size tried that detects {self.scores.units.amount(gap)}"
        if stronger_too:
            return [f"{found}, between similar models and between stronger ones."]
        return [f"{found} between similar models. Too few of the strongest lie that far apart."]

    def _study(
        self, kind: Targets, methods: Sequence[str | Selector], sizes: list[int], resamples: int
    ) -> Study:
        return study(
            self.scores,
            methods=methods,
            sizes=sizes,
            split=SPLITS[kind],
            targets=int(np.clip(len(self.scores) // 3, FEWEST_TARGETS, MOST_TARGETS)),
            n_resamples=resamples,
            **self.options,
        )


def _ladder(largest: int) -> list[int]:
    """Sizes that grow by about a seventh, up to `largest`."""
    steps = np.round(_GROWTH ** np.arange(np.log(largest) / np.log(_GROWTH)))
    return sorted({*steps.astype(int).tolist(), largest})


def held_out(found: Study) -> HeldOut:
    """The first method's estimates at the first size, beside the truth."""
    outcomes = found.outcomes
    return HeldOut(outcomes.design.scores.means[outcomes.targets], outcomes.estimates[0, :, 0])


def expectations(studies: Mapping[Targets, Study]) -> list[Expectation]:
    numbers = ("mdad", "mdad_low", "mdad_high", "tested_up_to", "estimation_error")
    return [
        Expectation(kind, row["method"], row["status"], *(finite_or_none(row[n]) for n in numbers))
        for kind, found in studies.items()
        for row in found.table.to_dict("records")
    ]
