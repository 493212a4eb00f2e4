"""The array core: density weights, one latent scale, and the pull of a query.

Every `values` is models × benchmarks, higher is better, NaN where a model has no score, and every
`likeness` is from `embedding.compare`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from analysis.arrays import Floats, Ints

# Copies agree this well, on this share of their models, and their descriptions have a likeness.
COPY_CORRELATION, COPY_OVERLAP, COPY_LIKENESS = 0.95, 0.8, 0.03
# What a benchmark measures besides ability, as a share of the variance of ability. Without it,
# models that only meet each other would be squeezed into a tie.
_OWN_VARIANCE = 0.1
# A query's pull is shrunk as if this much weight had shown no special strength.
_PRIOR_WEIGHT = 0.5
# A query whose best match is less alike than this pulls less.
_GOOD_MATCH = 0.25
_TOLERANCE, _MOST_ROUNDS = 1e-9, 20_000


@dataclass(frozen=True, eq=False)
class Equating:
    """`ability` has mean 0 and SD 1, and is the mean of `equated` under `weights` (0 at holes)."""

    ability: Floats
    equated: Floats
    weights: Floats

    @property
    def residuals(self) -> Floats:
        return np.nan_to_num(self.equated - self.ability[:, None])

    def for_task(self, likeness: Floats) -> Floats:
        """Ability plus the mean residual on benchmarks like the task, shrunk towards zero."""
        near = self.weights * likeness / max(likeness.max(), _GOOD_MATCH)
        pull: Floats = (near * self.residuals).sum(axis=1) / (near.sum(axis=1) + _PRIOR_WEIGHT)
        return self.ability + pull

    def standard_errors(self) -> Floats:
        """The pooled residual SD over the root of each model's total weight."""
        total = self.weights.sum(axis=1)
        freedom = (total - (self.weights**2).sum(axis=1) / total).sum()
        squares = (self.weights * self.residuals**2).sum()
        errors: Floats = np.sqrt((squares / freedom if freedom > 1e-9 else np.nan) / total)
        return errors

    def correlations_with_rest(self) -> Floats:
        """Each benchmark's correlation with its models' weighted means over the other ones."""
        others = self.weights.sum(axis=1, keepdims=True) - self.weights
        known = (self.weights > 0) & (others > 1e-9)
        with np.errstate(invalid="ignore", divide="ignore"):
            rest = self.ability[:, None] - self.weights * self.residuals / others
            x, y = (
                np.where(known, side - side.sum(axis=0, where=known) / known.sum(axis=0), 0)
                for side in (self.equated, rest)
            )
            return np.asarray((x * y).sum(0) / np.sqrt((x**2).sum(0) * (y**2).sum(0)))


def standardise(values: Floats) -> Floats:
    """Each column with mean 0 and SD 1 over the models that have it."""
    standard: Floats = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
    return standard


def equal_weight_mean(values: Floats) -> Floats:
    """The baseline: each model's plain mean of its standardised scores."""
    mean: Floats = np.nanmean(standardise(values), axis=1)
    return mean


def find_copies(values: Floats, likeness: Floats) -> Ints:
    """A label per benchmark, shared by those that repeat each other in words, models and scores."""
    present = np.isfinite(values).astype(np.float64)
    standard = np.nan_to_num(standardise(values))
    shared, sums = present.T @ present, standard.T @ present
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = (standard**2).T @ present - sums**2 / shared
        correlation = (standard.T @ standard - sums * sums.T / shared) / np.sqrt(spread * spread.T)
    counts = np.diag(shared)
    copies = (
        (correlation >= COPY_CORRELATION)
        & (shared >= COPY_OVERLAP * np.maximum.outer(counts, counts))
        & (likeness >= COPY_LIKENESS)
    )
    labels: Ints = connected_components(copies, directed=False)[1]
    return labels


def density_weights(values: Floats, likeness: Floats, copies: Ints) -> Floats:
    """One over the summed likeness of the benchmarks that the same model has; 0 at holes.

    A set of copies counts as one benchmark, both in its own weight and in its neighbours' density.
    """
    present = np.isfinite(values).astype(np.float64)
    same = copies[:, None] == copies
    share = present / np.maximum(present @ same, 1)
    weights: Floats = share / np.maximum(share @ np.where(same, 1, likeness), 1)
    return weights


def equate(values: Floats, weights: Floats) -> Equating:
    """Linear equating against ability, repeated until the two agree.

    A benchmark's scores get the mean and spread of the abilities of the models that took it, so one
    that only strong models took does not count against them. Ability is the weighted mean of
    equated scores. A benchmark with few models is trusted less, by (n − 1)/(n + 1).
    """
    standard, present = standardise(values), np.isfinite(values)
    counts = present.sum(axis=0)
    weights = weights * (counts - 1) / (counts + 1)
    shares, takers = weights / weights.sum(axis=1, keepdims=True), present / counts
    weighted = shares * np.nan_to_num(standard)
    ability = np.zeros(len(values))
    for _ in range(_MOST_ROUNDS):
        centre = ability @ takers
        spread = np.sqrt(ability**2 @ takers - centre**2 + _OWN_VARIANCE)
        mean = shares @ centre + weighted @ spread
        scale = float(mean.std()) if mean.std() > _TOLERANCE else 1.0
        previous, ability = ability, (mean - mean.mean()) / scale
        if np.abs(ability - previous).max() < _TOLERANCE:
            break
    return Equating(ability, (centre + spread * standard - mean.mean()) / scale, weights)


def fit(values: Floats, likeness: Floats) -> Equating:
    """All the steps of the overall ranking."""
    return equate(values, density_weights(values, likeness, find_copies(values, likeness)))
