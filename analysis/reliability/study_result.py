"""A study's table, and the further tables that its trials can give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.errors import require_between, require_choice
from analysis.progress import progress_bar
from analysis.prose import counted
from analysis.reliability.bootstrap import Weights, percentiles
from analysis.reliability.intervals import Standard
from analysis.reliability.measures import Measures, measure
from analysis.reliability.outcomes import Cell, Outcomes
from analysis.reliability.tiers import tier_codes, tier_rows
from analysis.reliability.wording import (
    mdad_text,
    readable_measures,
    spoken,
    standard_note,
    verdict,
)
from analysis.results import Result
from analysis.units import Units, default_gap

COMPARED = ("mdad", "kendall_tau", "estimation_error")
_TYPICAL_SIZE = 100


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """A row per method, size and truth. `measures` keeps each row's bootstrap draws."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    outcomes: Outcomes
    standard: Standard
    measures: Mapping[Cell, Measures]

    @classmethod
    def of(cls, outcomes: Outcomes, standard: Standard, notes: tuple[str, ...]) -> Self:
        cells, measures = list(outcomes.cells()), {}
        first = outcomes.rankings(cells[0])
        weights = Weights.draw(first, standard.n_resamples, outcomes.design.seed)
        with progress_bar("intervals", len(cells), "row") as bar:
            for cell in cells:
                measures[cell] = measure(outcomes.rankings(cell), standard, weights)
                bar.update()
        table = pd.DataFrame([cell._asdict() | found.row() for cell, found in measures.items()])
        units = outcomes.design.scores.units
        table = table.assign(bucket_width=standard.bucket_width, units=units.name)
        return cls(table, (*notes, standard_note(standard, units)), outcomes, standard, measures)

    @property
    def units(self) -> Units:
        return self.outcomes.design.scores.units

    @property
    def methods(self) -> tuple[str, ...]:
        return self.outcomes.methods

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.outcomes.sizes

    @property
    def truth(self) -> str:
        """The truth that subsets were chosen from: `full`, or `seen`."""
        return self.outcomes.design.truths[0]

    @property
    def baseline(self) -> str:
        return "random" if "random" in self.methods else self.methods[0]

    @property
    def typical_size(self) -> int:
        """The size that sentences and close-ups use: nearest 100, or a fifth of a small pool."""
        wanted = min(_TYPICAL_SIZE, self.outcomes.design.pool / 5)
        return min(self.sizes, key=lambda size: abs(np.log(size / wanted)))

    @property
    def typical_gap(self) -> float:
        """A round gap to plan for when the user names none."""
        return default_gap(self.outcomes.design.scores.means, self.units)

    def rows(self, size: int | None = None) -> pd.DataFrame:
        """The table for `truth` at one size, by method."""
        chosen = (self.table["size"] == self._size(size)) & (self.table["truth"] == self.truth)
        return self.table[chosen].set_index("method")

    def at_size(self, size: int | None = None, methods: Sequence[str] | None = None) -> Self:
        """This study at one size (by default the typical one), for all or some of its methods."""
        outcomes = self.outcomes.part(methods or self.methods, self._size(size))
        measures = {cell: self.measures[cell] for cell in outcomes.cells()}
        table = self.table[[cell in measures for cell in self.measures]].reset_index(drop=True)
        return replace(self, table=table, outcomes=outcomes, measures=measures)

    def at_threshold(self, threshold: float) -> Self:
        """The same trials, judged at another level of agreement."""
        return self.of(self.outcomes, replace(self.standard, threshold=threshold), self.notes[:-1])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Agreement against gap: method, size, truth, gap, pairs, agreement, fitted."""
        curves = {cell: found.curve for cell, found in self.measures.items()}
        stacked = pd.concat(curves, names=list(Cell._fields))
        return stacked.reset_index(list(Cell._fields)).reset_index(drop=True)

    @cached_property
    def tiers(self) -> pd.DataFrame:
        """Agreement within each third of the models that were targets, by their full scores."""
        tiers = tier_codes(self.outcomes.design.scores.means[np.unique(self.outcomes.targets)])
        rows = [
            cell._asdict() | row
            for cell in self.measures
            for row in tier_rows(self.outcomes.rankings(cell), tiers, self.standard.bucket_width)
        ]
        columns = [*Cell._fields, "tier", "pairs", "agreement", "mean_gap", "noise"]
        return pd.DataFrame(rows, columns=columns)

    def estimates(self, size: int | None = None) -> pd.DataFrame:
        """Each method's estimates at one size: method, size, truth, trial, model, full, micro."""
        cells = [Cell(method, self._size(size), self.truth) for method in self.methods]
        return pd.concat(map(self.outcomes.points, cells), ignore_index=True)

    def picks(self, size: int | None = None) -> pd.DataFrame:
        """What each method chose in the first trial, after all the items that it chose from."""
        return self.outcomes.picks(self._size(size))

    def differences(self, baseline: str | None = None) -> pd.DataFrame:
        """Each method minus the baseline, with intervals paired over trials and models."""
        baseline = baseline or self.baseline
        require_choice("baseline", baseline, self.methods)
        rows = []
        for cell, found in self.measures.items():
            reference = self.measures[cell._replace(method=baseline)]
            for name in COMPARED if cell.method != baseline else ():
                ours, theirs = getattr(found, name), getattr(reference, name)
                with np.errstate(invalid="ignore"):
                    bounds = percentiles(ours.draws - theirs.draws, self.standard.confidence_level)
                rows.append((*cell, baseline, name, ours.value - theirs.value, *bounds))
        columns = [*Cell._fields, "baseline", "measure", "difference", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def items_needed(self, gap: float) -> pd.DataFrame:
        """The size from which each method's MDAD stays within `gap`, between the sizes studied.

        `items` is empty where no size studied is enough. Under the protocol `paper` it would
        flatter large subsets, so that is refused.
        """
        require_between("gap", gap, 0, np.inf)
        require_choice("protocol for a count of items", self.outcomes.design.protocol, ["whole"])
        rows = [
            (method, gap, *_size_reaching(gap, self.sizes, own["mdad"].to_numpy()))
            for method, own in self.table.groupby("method", sort=False)
        ]
        table = pd.DataFrame(rows, columns=["method", "gap", "items", "basis"])
        return table.astype({"items": "Int64"})

    def overview(self) -> pd.DataFrame:
        """The MDAD as text, with a row per method and a column per size."""
        table = self.table[self.table["truth"] == self.truth]
        words = [mdad_text(row) for row in table.to_dict("records")]
        columns = [counted(size, "item") for size in self.sizes]
        grid = pd.DataFrame(np.reshape(words, (len(self.methods), -1)), columns=columns)
        return grid.assign(method=self.methods)[["method", *columns]]

    def readable(self) -> pd.DataFrame:
        return readable_measures(self.table)

    def summary(self) -> str:
        rows, items = self.rows(), counted(self.typical_size, "item")
        subject = f"A random subset of {items}"
        if self.baseline != "random":
            subject = f"A subset of {items} from {spoken(self.baseline)}"
        if self.truth == "seen":
            subject += ", judged on the half that it came from,"
        own = rows.loc[self.baseline].to_dict()
        sentence = verdict(subject, own, self.standard, self.units)
        better = rows["mdad"][rows["mdad"] < own["mdad"]]
        if better.empty:
            return sentence
        return (
            f"{sentence} On models like these, {spoken(str(better.idxmin()))} does best at that "
            f"size, with {self.units.amount(better.min())}."
        )

    def _size(self, size: int | None) -> int:
        if size is None:
            return self.typical_size
        require_choice("size", str(size), map(str, self.sizes))
        return size


def _size_reaching(gap: float, sizes: tuple[int, ...], mdads: Floats) -> tuple[float, str]:
    too_coarse = np.flatnonzero(~(mdads <= gap))
    if not too_coarse.size:
        return sizes[0], "the smallest size studied is enough"
    last = int(too_coarse[-1])
    if last == len(sizes) - 1:
        return np.nan, f"more than {sizes[-1]:,}"
    if not np.isfinite(mdads[last]):
        return sizes[last + 1], "the first size studied that is enough"
    share = np.log(mdads[last] / gap) / np.log(mdads[last] / mdads[last + 1])
    size = sizes[last] * (sizes[last + 1] / sizes[last]) ** share
    return float(np.ceil(size - 1e-9)), f"between {sizes[last]:,} and {sizes[last + 1]:,}"
