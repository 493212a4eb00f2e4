"""Gaps as evidence about new groups (subjects, repositories), not new items of the same groups."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.resolution.board import Sample
from analysis.resolution.paired import rounding_noise, snapped, squared_distances


def design_effects(sample: Sample, first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """1 + (m − 1) ICC for each pair, and that ICC.

    The ICC is the one-way ANOVA estimate for the differences by group, floored at 0. m is Σn²/N
    over the group sizes n, and in general Σ(group's weight)² / Σ(item's weight)².
    """
    sizes, items = sample.group_sizes, len(sample.groups)
    means, noise = _group_means(sample), rounding_noise(sample.values) ** 2
    between = (means - sample.values.mean(axis=1, keepdims=True)) * np.sqrt(sizes)
    within = sample.values - means[:, sample.groups]
    ms_between = snapped(
        squared_distances(between, first, second) / (len(sizes) - 1), noise * items
    )
    ms_within = squared_distances(within, first, second) / (items - len(sizes))
    typical_size = (items - sizes @ sizes / items) / (len(sizes) - 1)
    excess = np.maximum(ms_between - ms_within, 0)
    icc = excess / np.where(excess > 0, excess + typical_size * ms_within, 1)
    shares = _shares(sample)
    return 1 + (shares @ shares / (shares**2 / sizes).sum() - 1) * icc, icc


def jackknife_errors(sample: Sample, first: Ints, second: Ints) -> Floats:
    """Standard errors of the gaps, from how far each moves when one group is left out."""
    means, shares = _group_means(sample), _shares(sample)
    moves = (means - (means @ shares)[:, None]) * shares / (1 - shares)
    variances: Floats = squared_distances(moves, first, second) * (1 - 1 / len(shares))
    return np.sqrt(variances)


def degrees_of_freedom(sample: Sample) -> float:
    """Bell and McCaffrey's (2002), for a mean: G − 1 for G equal groups, and fewer otherwise."""
    shares = _shares(sample)
    off_diagonal = shares**2 / (1 - shares)
    return float(1 / (shares @ shares + off_diagonal.sum() ** 2 - off_diagonal @ off_diagonal))


def _shares(sample: Sample) -> Floats:
    """Each group's weight in a mean."""
    sizes = np.ones(len(sample.group_sizes)) if sample.by_group else sample.group_sizes
    shares: Floats = sizes / sizes.sum()
    return shares


def _group_means(sample: Sample) -> Floats:
    return np.array([np.bincount(sample.groups, row) for row in sample.values]) / sample.group_sizes
