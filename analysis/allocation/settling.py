"""Whether the top of a ranking is settled, by a test that may be repeated after every batch.

For a pair of models, bet item by item against the claim that the first is no better over all N
items (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting", in its
form for sampling without replacement). If the claim is true, the chance that the capital ever
reaches 1/α is at most α. That holds at every length of the shared random order at once, so it does
not matter which policy decided how far each model got.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from analysis.arrays import Bools, Floats, Ints

# The capital is split evenly between bettors who risk these shares of it on each item.
STAKES = np.array([0.03, 0.08, 0.2, 0.4, 0.65, 0.9])


def evidence(differences: Floats, n_items: int) -> float:
    """The log of the highest capital reached against "the mean of all `n_items` is at most 0".

    `differences` lie in [−1, 1], and are the first of those items in a random order.
    """
    earlier = differences.cumsum() - differences
    # Under the claim, this is the most that the items not yet seen can average.
    ceiling = np.minimum(-earlier / (n_items - np.arange(len(differences))), 1)
    if (ceiling < -1 - 1e-9).any():
        return np.inf
    returns = (differences - ceiling) / np.maximum(1 + ceiling, 1e-9)
    capitals = np.log1p(STAKES[:, None] * returns).cumsum(axis=1)
    return float((np.logaddexp.reduce(capitals) - np.log(len(STAKES))).max(initial=0))


def links(ranking: Ints, top: int) -> tuple[Ints, Ints]:
    """The pairs that fix the top in order: its neighbours, and its last against all the rest."""
    return ranking[np.minimum(np.arange(len(ranking) - 1), top - 1)], ranking[1:]


@dataclass(frozen=True, eq=False)
class Referee:
    """Judges a ranking's first `top` places, and errs in at most a share `alpha` of campaigns.

    `ratings` is models × items in the shared order, scaled to [0, 1], with NaN where unrated.
    `sampled` marks the ratings that are a random sample of each model's items.

    A wrong verdict needs some model to have beaten a better one that is truly in the top. There are
    fewer than top × models such pairs, and they share `alpha` equally.
    """

    ratings: Floats
    sampled: Bools
    top: int
    alpha: float

    def beats(self, first: int, second: int) -> bool:
        n_models, n_items = self.ratings.shape
        ahead, behind = self.ratings[first], self.ratings[second]
        if np.nansum(ahead) - np.nan_to_num(behind, nan=1).sum() > 1e-11 * n_items:
            return True
        pairs = sum(n_models - place for place in range(1, self.top + 1))
        differences = (ahead - behind)[self.sampled[first] & self.sampled[second]]
        return bool(evidence(differences, n_items) >= np.log(pairs / self.alpha))

    def open_pairs(self, ranking: Ints) -> list[tuple[int, int]]:
        """What stands between this ranking and its top being settled in order."""
        pairs = zip(*(models.tolist() for models in links(ranking, self.top)), strict=True)
        return [pair for pair in pairs if not self.beats(*pair)]

    def separates(self, ranking: Ints) -> bool:
        """Whether each of the top beats each of the rest, whatever their own order."""
        pairs = product(ranking[: self.top][::-1].tolist(), ranking[self.top :].tolist())
        return all(self.beats(*pair) for pair in pairs)
