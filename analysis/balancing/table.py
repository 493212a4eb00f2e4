"""`BenchmarkTable`: one reported score per model and benchmark, with holes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.scores import SIMULATED, Scores

MOST_BENCHMARKS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class BenchmarkTable:
    """Scores whose items are whole benchmarks, each with its own scale and a description.

    A description may be blank. The scores' `groups` are categories, and `lower_is_better` names
    the benchmarks on which a low score is good.
    """

    scores: Scores
    descriptions: Sequence[str]
    lower_is_better: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        where, count = self.scores.origin.name, len(self.scores.items)
        if len(self.descriptions) != count:
            raise InputError(f"{where}: {len(self.descriptions)} descriptions, not {count}.")
        if count > MOST_BENCHMARKS:
            raise InputError(
                f"{where}: {count:,} benchmarks is over the limit of {MOST_BENCHMARKS:,}. "
                "Give one score per benchmark, not one per item."
            )

    @property
    def caveats(self) -> tuple[str, ...]:
        simulated = [SIMULATED] if self.scores.origin.simulated else []
        bare = [n for n, text in zip(self.scores.items, self.descriptions, strict=True) if not text]
        lists = {
            "Lower scores are better on {}.": sorted(self.lower_is_better),
            "Without a description, only the name could be compared: {}.": bare,
        }
        found = [note.format(listed(names)) for note, names in lists.items() if names]
        return (*simulated, *self.scores.notes, *found)

    def texts(self) -> list[str]:
        """Each benchmark's description, or else its name and category."""
        categories = self.scores.groups or [""] * len(self.descriptions)
        rows = zip(self.descriptions, self.scores.items, categories, strict=True)
        return [text or f"{name} {category}".replace("_", " ") for text, name, category in rows]

    def oriented(self) -> Floats:
        """The values, with higher meaning better on every benchmark."""
        signs = [-1.0 if name in self.lower_is_better else 1.0 for name in self.scores.items]
        return np.asarray(self.scores.values * signs)

    def __repr__(self) -> str:
        models, benchmarks = self.scores.shape
        filled = np.isfinite(self.scores.values).mean()
        return (
            f"{self.scores.origin.name}: {counted(models, 'model')} × "
            f"{counted(benchmarks, 'benchmark')}, {filled:.0%} filled"
        )
