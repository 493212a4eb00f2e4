"""How long a test must be to order held-out models as the full benchmark does."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.errors import require_between
from analysis.irt.algebra import rank_correlation
from analysis.prose import counted, listed, rounded
from analysis.results import Result

if TYPE_CHECKING:
    from analysis.reliability.study_result import Study


@dataclass(frozen=True, eq=False, repr=False)
class Lengths(Result):
    """A row per method; `items` is empty where no size studied is enough.

    `curves` holds each method's mean Spearman correlation over the trials at each size.
    """

    table: pd.DataFrame
    notes: tuple[str, ...]
    curves: pd.DataFrame
    spearman: float

    def summary(self) -> str:
        goal = f"a Spearman correlation of {self.spearman:g} with the full ranking"
        if self.table["items"].isna().all():
            return f"No method reaches {goal} within {self.curves['size'].max():,} items."
        smallest, largest = self.curves["size"].agg(["min", "max"])
        needs = [
            f"{method} over {largest:,}"
            if pd.isna(items)
            else f"{method} {'at most ' if items == smallest else ''}{items:,}"
            for method, items in zip(self.table["method"], self.table["items"], strict=True)
        ]
        return f"Items needed for {goal}: {', '.join(needs)}."


def count_items(study: "Study", *, spearman: float = 0.9) -> Lengths:
    """The size from which each method's mean Spearman correlation stays at `spearman` or above.

    It is interpolated between the sizes studied, on a logarithmic scale. A trial in which all
    targets tie counts as 0. `saving` is the share of the items that need not be run.
    """
    require_between("spearman", spearman)
    outcomes, rows = study.outcomes, []
    for cell in outcomes.cells():
        if cell.truth == study.truth:
            rankings, shape = outcomes.rankings(cell), outcomes.targets.shape
            found = rank_correlation(
                rankings.estimate.reshape(shape), rankings.truth.reshape(shape)
            )
            rows.append((cell.method, cell.size, np.nan_to_num(found).mean()))
    curves = pd.DataFrame(rows, columns=["method", "size", "spearman"])
    needs = [
        (method, _crossing(own["size"].to_numpy(), own["spearman"].to_numpy(), spearman))
        for method, own in curves.groupby("method", sort=False)
    ]
    table = pd.DataFrame(needs, columns=["method", "items"])
    table["saving"] = 1 - table["items"] / outcomes.design.pool
    return Lengths(table.astype({"items": "Int64"}), study.notes[:-1], curves, spearman)


def judge_adaptive(studies: "Mapping[str, Study]") -> str:
    """One sentence on the MDAD of `adaptive` against that of `random`, in each named study."""
    first = next(iter(studies.values()))
    if not {"adaptive", "random"} <= set(first.methods):
        return first.summary()
    size = first.typical_size
    found = {name: s.rows(size)["mdad"][["adaptive", "random"]] for name, s in studies.items()}
    clauses = [
        f"{_mdad(ours)} against {_mdad(random)} under the {name}"
        for name, (ours, random) in found.items()
        if np.isfinite([ours, random]).any()
    ]
    if not clauses:
        return f"At {counted(size, 'item')}, neither adaptive nor random items give an MDAD."
    return (
        f"At {counted(size, 'item')}, the MDAD in {first.units.name} of adaptive against random "
        f"items is {listed(clauses)}."
    )


def _mdad(value: float) -> str:
    return rounded(value) if np.isfinite(value) else "none"


def _crossing(sizes: Floats, found: Floats, goal: float) -> float:
    short = np.flatnonzero(found < goal)
    if not short.size:
        return float(sizes[0])
    if short[-1] == len(sizes) - 1:
        return np.nan
    pair = slice(short[-1], short[-1] + 2)
    return float(np.ceil(np.exp(np.interp(goal, found[pair], np.log(sizes[pair]))) - 1e-9))
