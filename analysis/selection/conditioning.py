"""Items chosen, and weighted, to leave the least variance in a model's full score."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints

# Between two updates of every item's gain, choices come from this many of the most promising.
SHORTLIST = 768
LONGEST_ROUND = 48


@dataclass(frozen=True, eq=False)
class Population:
    """Models whose answers have the covariance `factors.T @ factors + diag(noise)`.

    `factors` is factors × items. The covariance may be on any scale: only its shape matters.
    """

    factors: Floats
    noise: Floats


class Conditioning:
    """Nested subsets. Each next item is the one that most lowers the variance of the full score
    given the answers so far, after each item's gain is scaled by its `favour`.

    The work is done on the factors, so no items × items matrix is ever formed.
    """

    def __init__(self, population: Population, favour: Floats) -> None:
        self._noise = population.noise
        self._loadings = np.ascontiguousarray(population.factors.T, dtype=np.float32)
        self._total_loadings = population.factors.sum(axis=1, dtype=np.float64)
        # Given the items chosen so far: each item's covariance with the total score, each item's
        # variance, and the covariance of the factors.
        self._cross = self._loadings @ self._total_loadings.astype(np.float32) + self._noise
        self._variance = np.einsum("ij,ij->i", self._loadings, self._loadings) + self._noise
        self._posterior = np.eye(len(population.factors), dtype=np.float32)
        # Negative once an item is chosen.
        self._favour = favour.copy()
        self._order: list[int] = []

    def choose(self, size: int) -> tuple[Ints, Floats]:
        """The first items, and their weights in the best linear predictor of the total score."""
        while len(self._order) < min(size, len(self._noise)):
            self._choose_a_round()
        items = np.array(self._order[:size])
        return items, self._weights(items)

    def _choose_a_round(self) -> None:
        """Rounds start short, as each of the first items changes every other's gain the most."""
        chosen, left = len(self._order), len(self._noise) - len(self._order)
        gains = _gains(self._cross, self._variance, self._favour)
        count = min(SHORTLIST, left)
        shortlist = np.argpartition(-gains, count - 1)[:count]
        steps = min(1 + chosen // 3, LONGEST_ROUND, left)
        items, directions, revealed = self._choose_among(shortlist, steps)
        explained = self._loadings @ directions.T
        self._cross -= explained @ revealed
        self._variance -= np.einsum("ij,ij->i", explained, explained)
        np.maximum(self._variance, self._noise, out=self._variance)
        self._posterior -= directions.T @ directions
        self._favour[items] = -1
        self._order += items.tolist()

    def _choose_among(self, shortlist: Ints, steps: int) -> tuple[Ints, Floats, Floats]:
        """The items, and the covariance of each one's standardised surprise with the factors and
        with the total score."""
        loadings, noise = self._loadings[shortlist], self._noise[shortlist]
        cross, variance = self._cross[shortlist], self._variance[shortlist]
        favour, places = self._favour[shortlist], []
        directions = np.zeros((steps, len(self._posterior)), dtype=np.float32)
        revealed = np.zeros(steps, dtype=np.float32)
        for step in range(steps):
            place = int(_gains(cross, variance, favour).argmax())
            own, earlier, spread = loadings[place], directions[:step], variance[place] ** 0.5
            directions[step] = (self._posterior @ own - (earlier @ own) @ earlier) / spread
            revealed[step] = cross[place] / spread
            explained = loadings @ directions[step]
            cross -= explained * revealed[step]
            variance = np.maximum(variance - explained**2, noise)
            favour[place] = -1
            places.append(place)
        return shortlist[places], directions, revealed

    def _weights(self, items: Ints) -> Floats:
        """1 for the item itself, plus what it says about those not chosen."""
        loadings, noise = self._loadings[items].astype(np.float64), self._noise[items]
        rest = self._total_loadings - loadings.sum(axis=0)
        if len(items) <= len(rest):
            return 1 + np.linalg.solve(loadings @ loadings.T + np.diag(noise), loadings @ rest)
        scaled = loadings / noise[:, None]
        weights: Floats = scaled @ np.linalg.solve(loadings.T @ scaled + np.eye(len(rest)), rest)
        return 1 + weights


def _gains(cross: Floats, variance: Floats, favour: Floats) -> Floats:
    """The variance of the total score that each item would remove; negative for those chosen."""
    return favour * (cross * cross / variance + 1e-30)
