"""Selectors that sample: uniformly, by subtask and by difficulty (Yauney et al. 2025)."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import Unsupported
from analysis.scores import Scores
from analysis.selection.protocol import Choice, WeightedChoice, plain_mean, signal

STRATA = 10


@dataclass(frozen=True, eq=False)
class Ordered:
    """Nested subsets: the first items of one order, scored by their mean."""

    order: Ints

    def subset(self, size: int) -> WeightedChoice:
        return plain_mean(self.order[:size])


class Random:
    """Uniform without replacement."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Ordered:
        return Ordered(rng.permutation(sources.shape[1]))


@dataclass(frozen=True, eq=False)
class _CoinBroken:
    items: Ints
    seed: int

    def subset(self, size: int) -> Choice:
        return _CoinBroken(self.items[:size], self.seed)

    def estimate(self, answers: Floats) -> Floats:
        coins = np.random.default_rng([self.seed, len(self.items)]).permutation(len(answers))
        # Steps just above the tolerance for ties, and far below a gap between two means.
        estimates: Floats = answers.mean(axis=1) + 2e-7 * np.abs(answers).max(initial=1) * coins
        return estimates


class RandomCoin:
    """`random` with ties broken by a coin: what a method gains merely by never tying."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> _CoinBroken:
        return _CoinBroken(rng.permutation(sources.shape[1]), int(rng.integers(2**53)))


def turns_within(groups: Ints, keys: Floats | Ints) -> Ints:
    """Each item's place in its own group, from 0, in order of `keys`."""
    sizes = np.bincount(groups)
    turns: Ints = np.argsort(np.lexsort((keys, groups))) - (sizes.cumsum() - sizes)[groups]
    return turns


class Subtask:
    """Equally many items per subtask. The remainder, and a small subtask's shortfall, go to
    random others."""

    def require(self, sources: Scores) -> None:
        if len(set(sources.groups or ())) < 2:
            raise Unsupported("it needs items in at least two groups")

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Ordered:
        order = rng.permutation(sources.shape[1])
        turn = turns_within(sources.group_codes[order], np.arange(len(order)))
        return Ordered(order[np.lexsort((rng.random(len(order)), turn))])


@dataclass(frozen=True, eq=False)
class Stratified:
    """Proportional samples from items listed stratum by stratum, shuffled within each.

    Equal steps from a random start give each stratum its share, rounded up or down at random, and
    each item the same chance, so the Horvitz-Thompson estimate is the plain mean.
    """

    order: Ints
    start: float

    @classmethod
    def over(cls, strata: Ints, rng: np.random.Generator) -> "Stratified":
        order = np.lexsort((rng.random(len(strata)), strata))
        return cls(order, rng.random())

    def subset(self, size: int) -> WeightedChoice:
        steps = (self.start + np.arange(size)) * len(self.order) / size
        return plain_mean(self.order[steps.astype(np.intp)])


class Difficulty:
    """Ten k-means strata of mean source confidence, sampled in proportion to their size."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Stratified:
        return Stratified.over(difficulty_strata(signal(sources).mean(axis=0)), rng)


def difficulty_strata(ease: Floats) -> Ints:
    """One-dimensional k-means by Lloyd's steps from evenly spaced quantiles."""
    centres = np.unique(np.quantile(ease, (np.arange(STRATA) + 0.5) / STRATA))
    for _ in range(100):
        strata = np.searchsorted((centres[1:] + centres[:-1]) / 2, ease)
        counts = np.bincount(strata)
        moved = np.bincount(strata, ease)[counts > 0] / counts[counts > 0]
        if np.array_equal(moved, centres):
            break
        centres = moved
    return strata


RANDOM = Random()
RANDOM_COIN = RandomCoin()
SUBTASK = Subtask()
DIFFICULTY = Difficulty()
