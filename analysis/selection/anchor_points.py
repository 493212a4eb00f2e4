"""Anchor Points (Vivek et al. 2024): each chosen item stands for those that it correlates with."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.errors import Unsupported
from analysis.scores import Scores
from analysis.seeds import root_seed, stream
from analysis.selection.medoids import find_medoids
from analysis.selection.protocol import WeightedChoice, has_confidences, signal

MOST_ITEMS = 30_000
_TIE = 1e-5
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Correlated:
    distances: Floats
    seed: int
    uses_confidences: bool

    def subset(self, size: int) -> WeightedChoice:
        start = stream(self.seed, size).permutation(len(self.distances))[:size]
        anchors = find_medoids(self.distances, start)
        weights = np.zeros(size)
        for first in range(0, len(self.distances), _BLOCK):
            distances = self.distances[anchors, first : first + _BLOCK]
            # With 0/1 scores ties are common, and the tied anchors share the item.
            anchor, item = np.nonzero(distances <= distances.min(axis=0) + _TIE)
            weights += np.bincount(anchor, 1 / np.bincount(item)[item], size)
        return WeightedChoice(
            anchors, weights / len(self.distances), uses_confidences=self.uses_confidences
        )


class AnchorPoints:
    """k-medoids on one minus the correlation between items, weighted by the clusters' sizes."""

    def require(self, sources: Scores) -> None:
        if (items := sources.shape[1]) > MOST_ITEMS:
            raise Unsupported(
                f"it keeps a distance for every pair of items, {4 * items**2 / 1e9:.0f} GB for "
                f"these {items:,}, and its limit is {MOST_ITEMS:,} items; study one subtask at a "
                "time, or use tinybenchmarks, which also clusters items"
            )

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Correlated:
        self.require(sources)
        distances = correlation_distances(signal(sources))
        return Correlated(distances, root_seed(rng), has_confidences(sources))


def correlation_distances(values: Floats) -> Floats:
    """One minus the correlation between each two columns, in single precision.

    A constant column has no correlation. It is put at 0 from the other constant columns on its side
    of the overall mean, and at 1 from everything else.
    """
    means, constant = values.mean(axis=0), np.ptp(values, axis=0) == 0
    high = means > means.mean()
    centred = (values - means) * ~constant
    centred /= np.where(constant, 1, np.linalg.norm(centred, axis=0))
    units = np.vstack([centred, constant & high, constant & ~high], dtype=np.float32)
    distances: Floats = units.T @ -units
    distances += 1
    np.fill_diagonal(distances, 0)
    return distances


ANCHOR_POINTS = AnchorPoints()
