"""The paper's other experiments: a study repeated over sources, thresholds or subtasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.errors import Unsupported
from analysis.missing import complete
from analysis.prose import listed
from analysis.reliability.design import PROTOCOLS
from analysis.reliability.studies import DEFAULT_SIZES, study
from analysis.reliability.study_result import Study
from analysis.reliability.wording import readable_measures
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed
from analysis.units import Units


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result):
    """The tables of several studies, after a column for each thing in `varied`."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    varied: tuple[str, ...]
    units: Units

    @classmethod
    def of(cls, varied: Sequence[str], studies: Sequence[tuple[str, Study]], *notes: str) -> Self:
        """From each study and the name of the group that it covers."""
        tables = []
        for group, found in studies:
            sources, threshold = found.outcomes.design.n_sources, found.standard.threshold
            table = found.table.assign(group=group, sources=sources, threshold=threshold)
            tables.append(table[[*varied, *found.table.columns]])
        said = dict.fromkeys([*(note for _, found in studies for note in found.notes), *notes])
        table = pd.concat(tables, ignore_index=True)
        return cls(table, tuple(said), tuple(varied), studies[0][1].units)

    def readable(self) -> pd.DataFrame:
        return readable_measures(self.table)

    def summary(self) -> str:
        found = self.table["mdad"][np.isfinite(self.table["mdad"])]
        if found.empty:
            return "No row reaches an MDAD."
        return (
            f"Over {listed([*self.varied, 'method', 'size'])}, the MDAD runs from "
            f"{self.units.amount(found.min())} to {self.units.amount(found.max())}; "
            f"{len(found)} of {len(self.table)} rows reach one."
        )


def sweep(
    scores: Scores,
    *,
    sources: int | Sequence[int] | None = None,
    threshold: float | Sequence[float] = 0.8,
    each_group: bool = False,
    missing: str = "auto",
    rng: Seed = 0,
    **options: Any,
) -> Sweep:
    """`study` for each of a list of `sources`, each of a list of thresholds, or each subtask.

    Other options go to every study. All share one seed, and so the same targets in each trial.
    """
    scores, seed = complete(scores, missing), root_seed(rng)
    counts = sources if isinstance(sources, Sequence) else [sources]
    levels = threshold if isinstance(threshold, Sequence) else [threshold]
    if not (counts and levels):
        raise Unsupported("There is no number of sources or threshold to compare.")
    listing = {"group": each_group, "sources": counts is sources, "threshold": levels is threshold}
    studies, notes = [], list[str]()
    parts = _groups(scores, options, notes) if each_group else [("", scores, options)]
    for group, part, settings in parts:
        for count in counts:
            first = study(part, sources=count, threshold=levels[0], rng=seed, **settings)
            studies += [(group, found) for found in (first, *map(first.at_threshold, levels[1:]))]
    if not studies:
        raise Unsupported("No group has more items than the smallest subset.")
    return Sweep.of([name for name, varied in listing.items() if varied], studies, *notes)


def _groups(
    scores: Scores, options: dict[str, Any], notes: list[str]
) -> Iterator[tuple[str, Scores, dict[str, Any]]]:
    """Each subtask as a benchmark of its own, with the sizes that it can hold."""
    names = sorted(set(scores.groups or ()))
    if len(names) < 2:
        raise Unsupported("A study of each subtask needs items in at least two groups.")
    asked = np.atleast_1d(DEFAULT_SIZES if options.get("sizes") is None else options["sizes"])
    halves = len(PROTOCOLS.get(options.get("protocol", "whole"), "?"))
    too_small = []
    for code, name in enumerate(names):
        part = replace(scores.take(items=scores.group_codes == code), groups=None)
        if sizes := asked[asked < part.shape[1] // halves].tolist():
            yield name, part, options | {"sizes": sizes}
        else:
            too_small.append(name)
    if too_small:
        notes.append(f"Too small for any subset: {listed(too_small)}.")
