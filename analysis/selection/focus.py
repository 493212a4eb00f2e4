"""`focus`: the items that say most about the full score of a model like the sources."""

import numpy as np

from analysis.arrays import Floats
from analysis.scores import Scores
from analysis.selection.protocol import WeightedChoice


class Greedy:
    def __init__(self, values: Floats, rng: np.random.Generator) -> None:
        self._mean = values.mean(axis=0)
        centred = (values - self._mean) / len(values) ** 0.5
        variance = (centred**2).sum(axis=0)
        self._factors = centred
        self._noise = 0.2 * variance + 0.1 * (variance.mean() or 1.0)
        self._cross = centred.T @ centred.sum(axis=1) + self._noise
        self._left = self._cross * (1 + 1e-9 * rng.random(len(variance)))
        self._variance = variance + self._noise
        self._posterior = np.eye(len(values))
        self._order: list[int] = []

    def subset(self, size: int) -> WeightedChoice:
        while len(self._order) < size:
            gain = self._left**2 / self._variance
            gain[self._order] = -1
            item = int(np.argmax(gain))
            self._order.append(item)
            direction = self._posterior @ self._factors[:, item] / self._variance[item] ** 0.5
            column = direction @ self._factors
            self._left -= column * self._left[item] / self._variance[item] ** 0.5
            self._variance -= column**2
            self._posterior -= np.outer(direction, direction)
        items = np.array(self._order[:size])
        seen = self._factors[:, items]
        weights = np.linalg.solve(seen.T @ seen + np.diag(self._noise[items]), self._cross[items])
        weights /= len(self._mean)
        return WeightedChoice(items, weights, self._mean.mean() - self._mean[items] @ weights)


class Focus:
    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Greedy:
        return Greedy(sources.values, rng)


FOCUS = Focus()
