"""tinyBenchmarks (Polo et al. 2024, arXiv:2402.14992): items clustered by their IRT parameters."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.irt.bank import ItemBank, calibrate
from analysis.scores import Scores
from analysis.seeds import root_seed, stream
from analysis.selection.information import ModelledChoice
from analysis.selection.kmeans import cluster
from analysis.selection.protocol import Choice, WeightedChoice

DIMENSIONS = 10
# The clusters need the parameters only roughly.
TOLERANCE, MOST_ITERATIONS = 0.05, 30
VALIDATION_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Blend:
    """gp-IRT: `share` of the anchors' weighted mean, and the rest from p-IRT."""

    anchors: WeightedChoice
    modelled: ModelledChoice
    share: float

    @property
    def items(self) -> Ints:
        return self.anchors.items

    def estimate(self, answers: Floats) -> Floats:
        observed, modelled = self.anchors.estimate(answers), self.modelled.estimate(answers)
        return self.share * observed + (1 - self.share) * modelled


@dataclass(frozen=True, eq=False)
class Calibrated:
    """For gp-IRT, `bias` is the IRT model's error and `variance` that of one answer."""

    bank: ItemBank
    seed: int
    estimator: str
    bias: float = 0.0
    variance: float = 0.0

    def subset(self, size: int) -> Choice:
        parameters = np.column_stack([self.bank.slopes, self.bank.intercepts])
        anchors = anchors_of(parameters, size, stream(self.seed, size))
        if self.estimator == "mean":
            return anchors
        modelled = ModelledChoice(anchors.items, self.bank)
        if self.estimator == "p-irt":
            return modelled
        # The authors take anchors to be four times as efficient as random items.
        errors = self.bias**2 + self.variance / (4 * size)
        return Blend(anchors, modelled, self.bias**2 / errors if errors else 1.0)


@dataclass(frozen=True)
class TinyBenchmarks:
    """k-means on a ten-dimensional 2PL fit. `estimator` is "mean", "p-irt" or "gp-irt"."""

    estimator: str = "mean"

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Calibrated:
        bank, seed = _bank(sources), root_seed(rng)
        if self.estimator != "gp-irt":
            return Calibrated(bank, seed, self.estimator)
        variance = float(sources.values.var(axis=1).mean())
        return Calibrated(bank, seed, self.estimator, _held_out_error(sources, rng), variance)


def anchors_of(points: Floats, size: int, rng: np.random.Generator) -> WeightedChoice:
    """The member nearest each centre, weighted by its cluster's size.

    Where identical points leave clusters empty, random items make up the number and share their
    cluster's weight.
    """
    shuffle = rng.permutation(len(points))
    labels, squares = cluster(points[shuffle], size, rng)
    # Both members of a pair are equally near its centre, and rounding must not pick between them.
    by_nearness = np.argsort(squares.round(5), kind="stable")
    nearest = np.zeros(len(points), dtype=bool)
    nearest[by_nearness[np.unique(labels[by_nearness], return_index=True)[1]]] = True
    chosen = np.argsort(~nearest, kind="stable")[:size]
    own = labels[chosen]
    weights = np.bincount(labels)[own] / np.bincount(own)[own] / len(points)
    return WeightedChoice(shuffle[chosen], weights)


def _bank(sources: Scores) -> ItemBank:
    dimensions = max(1, min(DIMENSIONS, min(sources.shape) - 1))
    stopping = {"tolerance": TOLERANCE, "most_iterations": MOST_ITERATIONS}
    return calibrate(sources, "2pl", dimensions, **stopping)[0]


def _held_out_error(sources: Scores, rng: np.random.Generator) -> float:
    """How far off a fit to other sources is on half of the items, given a model's other half."""
    models, items = rng.permutation(len(sources)), rng.permutation(sources.shape[1])
    held, kept = np.split(models, [max(1, int(VALIDATION_SHARE * len(models)))])
    bank, values = _bank(sources.take(kept)), sources.values[held]
    given, hidden = items[::2], items[1::2]
    abilities = bank.take(given).locate(values[:, given])
    expected = bank.scale.raw(bank.take(hidden).chances(abilities))
    return float(np.abs((expected - values[:, hidden]).mean(axis=1)).mean())


TINYBENCHMARKS = TinyBenchmarks()
P_IRT = TinyBenchmarks("p-irt")
GP_IRT = TinyBenchmarks("gp-irt")
