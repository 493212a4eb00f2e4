"""Tests and intervals that hold however often one looks, if items arrive in random order."""

import numpy as np
from scipy import special

from analysis.arrays import Floats
from analysis.resolution.paired import Differences
from analysis.resolution.significance import bisect

# Boundaries are solved on a grid of log(1 + V) this fine, rounding up.
_GRID = 1000


def log_e_values(paired: Differences) -> Floats:
    """The log of the evidence against equal means; with no true gap, e ever reaches 1/α with a
    chance of at most α.

    e is the wealth of a gambler who stakes a share λ on each difference D / span, averaged over λ
    in (−1, 1). For 0/1 scores that is 2^(b+c) Beta(b + 1, c + 1). For others it is the lower bound
    that needs only ΣD and ΣD² (the gamma-exponential mixture of Howard et al. 2021).
    """
    if paired.wins is None or paired.losses is None:
        return _log_wealth(paired.n * np.abs(paired.gap) / paired.span, _squares(paired))
    wins, losses = paired.wins, paired.losses
    exact: Floats = (wins + losses) * np.log(2) + special.betaln(wins + 1, losses + 1)
    return exact


def confidence_sequences(paired: Differences, alpha: float) -> tuple[Floats, Floats]:
    """Intervals that contain the true gap at every look at once, with a chance of 1 − α or more."""
    steps, repeats = np.unique(np.ceil(np.log1p(_squares(paired)) * _GRID), return_inverse=True)
    squares, goal = np.expm1(steps / _GRID), -np.log(alpha)
    ample = 4 * (goal + 10) * (1 + np.sqrt(squares))
    boundary = bisect(lambda total: _log_wealth(total, squares) >= goal, 0 * ample, ample)
    radius = boundary[repeats] * paired.span / paired.n
    return paired.clipped(paired.gap - radius, paired.gap + radius)


def _squares(paired: Differences) -> Floats:
    squares: Floats = paired.n * (paired.variance + paired.gap**2) / paired.span**2
    return squares


def _log_wealth(total: Floats, squares: Floats) -> Floats:
    """log ½∫₀¹ exp(λS + (λ + log(1 − λ)) V) dλ, for S = `total` ≥ 0 and V = `squares`.

    It rests on log(1 + λx) ≥ λx + (λ + log(1 − λ)) x² for x ≥ −1.
    """
    shape, reach = squares + 1, np.maximum(total + squares, 1e-12)
    log_gamma = special.gammaln(shape) + np.log(special.gammainc(shape, reach))
    wealth: Floats = reach - shape * np.log(reach) + log_gamma - np.log(2)
    return wealth
