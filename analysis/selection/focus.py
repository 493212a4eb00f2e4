"""`focus`: the items that say most about the full score of a model like the sources."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.scores import Scores
from analysis.selection.conditioning import Conditioning, Population
from analysis.selection.item_curves import ItemCurves, logistic

# The sources' own covariance gets this share, times n / (n + PRIOR_SOURCES) for n distinct sources.
MOST_TRUST = 0.5
PRIOR_SOURCES = 30
# As shares of the mean item's variance: what every item is given besides its own, and what it is
# taken to have in common with the rest of its subtask.
NOISE_FLOOR = 0.06
SUBTASK_SHARE = 0.01
MOST_SUBTASKS = 128
_LEVELS = 8


@dataclass(frozen=True, eq=False)
class Moments:
    """A population of models on the [0, 1] scale of its item curves.

    `scatter` is each item's variance about its curve, and `noise` the part that no factor holds.
    `dispersion` is the scatter as a share of what 0/1 scores would have.
    """

    mean: Floats
    factors: list[Floats]
    scatter: Floats
    noise: Floats
    dispersion: float


def like_the_sources(curves: ItemCurves) -> Moments:
    """The sources' covariance, shrunk towards that of models which differ only in ability."""
    shares, expected = curves.shares, logistic(curves.logits(curves.abilities))
    trust = MOST_TRUST / (1 + PRIOR_SOURCES * float(shares @ shares))
    mean = shares @ curves.answers
    scatter = shares @ (curves.answers - expected) ** 2
    observed = (curves.answers - mean) * np.sqrt(trust * shares)[:, None]
    levels = np.quantile(curves.abilities, (np.arange(_LEVELS) + 0.5) / _LEVELS)
    smooth = logistic(curves.logits(levels.astype(np.float32)))
    smooth = (smooth - smooth.mean(axis=0)) * ((1 - trust) / _LEVELS) ** 0.5
    dispersion = float(scatter.sum() / (shares @ (expected * (1 - expected))).sum())
    return Moments(mean, [observed, smooth], scatter, (1 - trust) * scatter, dispersion)


def population(moments: Moments, curves: ItemCurves, subtasks: Ints) -> Population:
    """The moments, with the priors that make few sources give a stratified sample."""
    typical = float(moments.scatter.mean()) + 1e-9
    largest = np.argsort(-np.bincount(subtasks), kind="stable")[:MOST_SUBTASKS]
    strata = (subtasks == largest[:, None]) * moments.scatter * (SUBTASK_SHARE / typical) ** 0.5
    factors = [*moments.factors, strata] if len(largest) > 1 else moments.factors
    return Population(
        mean=curves.low + curves.span * moments.mean.astype(np.float64),
        factors=np.vstack(factors, dtype=np.float32),
        noise=moments.noise.astype(np.float64) + NOISE_FLOOR * typical,
    )


class Focus:
    """For new models that resemble the sources. On stronger ones it can do worse than `random`."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Conditioning:
        curves = ItemCurves.fit(sources)
        return Conditioning(population(like_the_sources(curves), curves, sources.group_codes), rng)


FOCUS = Focus()
