"""Minimum redundancy, maximum relevance, then kernel ridge regression (arXiv:2605.25773)."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.scores import Scores
from analysis.selection.regression import leave_one_out_ridge

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class KernelChoice:
    """A choice whose estimate is `intercept + (answers @ support.T / k + 1)² @ coefficients`."""

    items: Ints
    support: Floats
    coefficients: Floats
    intercept: float

    def estimate(self, answers: Floats) -> Floats:
        return self.intercept + _quadratic(answers, self.support) @ self.coefficients

    def effects(self, answers: Floats) -> Floats:
        """How fast the estimate rises with each answer, on average over these models."""
        inner = self.support @ answers.mean(axis=0) / len(self.items) + 1
        effects: Floats = 2 / len(self.items) * (self.coefficients * inner) @ self.support
        return effects


def _quadratic(answers: Floats, support: Floats) -> Floats:
    kernel: Floats = (answers @ support.T / support.shape[1] + 1) ** 2
    return kernel


def kernel_choice(values: Floats, items: Ints) -> KernelChoice:
    full, answers = values.mean(axis=1), values[:, items]
    # Dividing the support by the squared range makes the kernel that of answers within ±1.
    support = answers / (np.abs(values).max() or 1.0) ** 2
    kernel = _quadratic(answers, support)
    means = kernel.mean(axis=0)
    spectrum, basis = np.linalg.eigh(kernel - means - means[:, None] + means.mean())
    dual = leave_one_out_ridge(basis, np.where(spectrum > 1e-10, spectrum, 0), full)
    return KernelChoice(items, support, dual, float(full.mean() - means @ dual))


def relevance(passed: Bools, full: Floats) -> Floats:
    """Mutual information, in nats, of each 0/1 column with distinct full scores.

    The nearest-neighbour estimate of Ross (2014). A source alone in its class is left out.
    """
    by_score = np.argsort(full)
    ranked, passed = full[by_score], passed[by_score].T
    models = len(ranked)
    passes = passed.sum(axis=1, keepdims=True)
    # Each row lists the sources that fail an item, then those that pass, each in order of score.
    order = np.argsort(passed, axis=1, kind="stable")
    passing = np.arange(models) >= models - passes
    peers = np.where(passing, passes, models - passes)
    neighbours = np.clip(peers - 1, 1, NEIGHBOURS)
    radius = _distance_to_neighbour(ranked[order] + passing * 4 * np.ptp(ranked), neighbours)
    radius *= 1 - 1e-11
    within = np.searchsorted(ranked, ranked[order] + radius, "right")
    within -= np.searchsorted(ranked, ranked[order] - radius)
    # The digamma function at whole numbers, up to a constant that cancels.
    digamma = np.cumsum(np.r_[0, 0, 1 / np.arange(1, models + 1)])
    counted = peers > 1
    terms = (digamma[neighbours] - digamma[peers] - digamma[within]).sum(axis=1, where=counted)
    count = counted.sum(axis=1)
    information: Floats = np.maximum(digamma[count] + terms / np.maximum(count, 1), 0)
    return information


def _distance_to_neighbour(rows: Floats, neighbours: Ints) -> Floats:
    """How far each entry of these sorted rows is from its `neighbours`-th nearest."""
    width = rows.shape[1]
    padded = np.pad(rows, ((0, 0), (NEIGHBOURS, NEIGHBOURS)), constant_values=(-np.inf, np.inf))
    distance = np.full(rows.shape, np.inf)
    for count in range(1, NEIGHBOURS + 1):
        wanted = neighbours == count
        among = np.flatnonzero(wanted.any(axis=1))
        part, centre = padded[among], rows[among]
        nearest = np.full(centre.shape, np.inf)
        for first in range(NEIGHBOURS - count, NEIGHBOURS + 1):
            low, high = part[:, first:][:, :width], part[:, first + count :][:, :width]
            np.minimum(nearest, np.maximum(centre - low, high - centre), out=nearest)
        distance[among] = np.where(wanted[among], nearest, distance[among])
    return distance


class _Greedy:
    """The order of choice, extended on demand."""

    def __init__(self, values: Floats, rng: np.random.Generator) -> None:
        self._values = values
        full = values.mean(axis=1)
        passed = values > values.mean(axis=0)
        jitter = 1e-4 * (full.std() or 1.0) * rng.standard_normal(len(full))
        # The small random part orders items that are otherwise equal.
        self._relevance = relevance(passed, full - full.mean() + jitter)
        self._relevance += 1e-15 * rng.random(values.shape[1])
        self._passed = np.ascontiguousarray(passed.T, dtype=np.float32)
        self._passes = passed.sum(axis=0)
        self._redundancy = np.full(values.shape[1], 1e-9)
        counts = np.arange(len(values) + 1) / len(values)
        self._entropy = -counts * np.log(np.maximum(counts, 1e-300))
        self._own_entropy = self._entropy[self._passes] + self._entropy[len(values) - self._passes]
        self._order: list[int] = []

    def subset(self, size: int) -> KernelChoice:
        while len(self._order) < size:
            item = int(np.argmax(self._relevance / self._redundancy))
            self._order.append(item)
            self._relevance[item] = -1
            self._redundancy += self._shared_information(item)
        return kernel_choice(self._values, np.array(self._order[:size]))

    def _shared_information(self, item: int) -> Floats:
        both = (self._passed @ self._passed[item]).astype(np.intp)
        only_this, only_other = self._passes[item] - both, self._passes - both
        neither = len(self._values) - self._passes - only_this
        joint = sum(self._entropy[cell] for cell in (both, only_this, only_other, neither))
        shared: Floats = np.maximum(self._own_entropy + self._own_entropy[item] - joint, 0)
        return shared


class Mrmr:
    """Adds the item with the highest ratio of relevance to mean redundancy with those chosen.

    For both measures, a graded score counts as a pass when it is above its item's mean.
    """

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> _Greedy:
        return _Greedy(sources.values, rng)


MRMR = Mrmr()
