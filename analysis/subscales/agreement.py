"""The array core: how far the rankings on parts of a benchmark agree with the whole."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from analysis.arrays import Floats, Ints

# Dividing by a reliability below this gives noise, not a correction.
LEAST_RELIABILITY = 0.2


@dataclass(frozen=True, eq=False)
class Parts:
    """Sets of items, each with its centred total per model, size, and sum of item variances."""

    totals: Floats
    sizes: Floats
    item_variance: Floats

    @classmethod
    def of_items(cls, values: Floats) -> Self:
        """One part for each column of a complete models × items matrix, scaled to at most 1."""
        centred = np.ascontiguousarray((values - values.mean(axis=0)).T)
        centred /= np.abs(centred).max() or 1
        return cls(centred, np.ones(len(centred)), (centred**2).mean(axis=1))

    def merged(self, labels: Ints) -> "Parts":
        """The unions of the parts that share a label 0, 1, …."""
        member = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        return Parts(member @ self.totals, member @ self.sizes, member @ self.item_variance)

    def rest(self) -> "Parts":
        """For each part, everything outside it."""
        return Parts(*(x.sum(axis=0) - x for x in (self.totals, self.sizes, self.item_variance)))

    def reliability(self) -> Floats:
        """Cronbach's alpha, which is the split-half reliability averaged over every split."""
        variance = (self.totals**2).mean(axis=1)
        variance = np.where((variance > 1e-18) & (self.sizes > 1), variance, np.nan)
        return self.sizes / np.maximum(self.sizes - 1, 1) * (1 - self.item_variance / variance)

    def directions(self, *, corrected: bool) -> Floats:
        """Rows whose inner products are correlations, `corrected` for reliability or not."""
        squares = (self.totals**2).sum(axis=1)
        if corrected:
            reliability = self.reliability()
            squares = squares * np.where(reliability >= LEAST_RELIABILITY, reliability, np.nan)
        return self.totals / np.sqrt(np.where(squares > 1e-18, squares, np.nan))[:, None]

    def correlations(self, *, corrected: bool) -> Floats:
        rows = self.directions(corrected=corrected)
        return rows @ rows.T

    def correlation_with_rest(self) -> Floats:
        """Corrected for the reliability of both sides."""
        both = self.directions(corrected=True) * self.rest().directions(corrected=True)
        return np.asarray(both.sum(axis=1))

    def displacement(self, top: int) -> Floats:
        """The share of the overall top that each part's own top lacks."""
        overall = top_membership(self.totals.sum(axis=0, keepdims=True), top)
        kept = np.minimum(overall, top_membership(self.totals, top)).sum(axis=1)
        return np.asarray(np.maximum(1 - kept / top, 0))


def top_membership(totals: Floats, top: int) -> Floats:
    """1 inside each row's top and 0 outside; models tied at the edge share the places left."""
    margin = totals - np.partition(totals, -top, axis=1)[:, [-top]]
    above, tied = margin > 1e-9, np.abs(margin) <= 1e-9
    left = top - above.sum(axis=1, keepdims=True)
    return np.asarray(above + tied * left / tied.sum(axis=1, keepdims=True))
