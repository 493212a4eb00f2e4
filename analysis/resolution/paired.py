"""Per-item differences between many pairs of models at once, from matrix products."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.units import Units, is_binary

# With at most this many non-zero differences, every pattern of their signs is enumerated.
FEW = 12
_ROUNDING = 1e-13
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class Differences:
    """What the tests need to know of D = first − second, with one entry per pair, in raw units.

    `gap` is the mean of D over `n` items and `variance` its variance with divisor n, so that the
    squared standard error is `variance / n`. With unequal weights, `variance` is scaled to keep
    that true, and `n_effective` (Kish's) falls below `n`. `span` is the width of the scale.

    Equally weighted 0/1 scores have `wins` and `losses`, the items that only the first or only the
    second model gets right. Other scores have `sign_flip_p` and `largest` (the largest |D|), which
    are NaN except where few differences are non-zero or all are equal.
    """

    n: int
    n_effective: float
    span: float
    bounded: bool
    gap: Floats
    variance: Floats
    wins: Floats | None = None
    losses: Floats | None = None
    sign_flip_p: Floats | None = None
    largest: Floats | None = None

    def take(self, pairs: Ints) -> Self:
        cut: dict[str, Any] = {
            name: column[pairs]
            for name, column in vars(self).items()
            if isinstance(column, np.ndarray)
        }
        return replace(self, **cut)

    def clipped(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """An interval without the gaps that scores in [0, 1] cannot have."""
        return (np.maximum(low, -1), np.minimum(high, 1)) if self.bounded else (low, high)


def differences(
    values: Floats, first: Ints, second: Ints, weights: Floats | None = None
) -> Differences:
    """Rows `first` minus rows `second` of a complete models × items matrix.

    `weights` are the items' shares of the mean, and sum to 1.
    """
    if weights is None and is_binary(values):
        return _of_binary(values, first, second)
    n = values.shape[1]
    shares = np.full(n, 1 / n) if weights is None else weights
    noise = rounding_noise(values)
    means = values @ shares
    gap = snapped(means[first] - means[second], noise)
    residuals = values - means[:, None]
    # A heavy item pulls the mean towards itself, which hides part of its residual (HC2).
    residuals *= n**-0.5 if weights is None else shares * np.sqrt((n - 1) / (1 - shares))
    variance = snapped(squared_distances(residuals, first, second), noise**2)
    sign_flip_p = np.where(variance == 0, 0.5 ** (n - 1), np.nan)
    largest = np.where(variance == 0, np.abs(gap), np.nan)
    sparse = _sparse_pairs(values, first, second, noise)
    for block in blocks(sparse, max(n, 2**FEW)):
        deltas = snapped(values[first[block]] - values[second[block]], noise) * (shares * n)
        sign_flip_p[block], largest[block] = _sign_flip_p(deltas), np.abs(deltas).max(axis=1)
    bounded = Units.of(values).points
    return Differences(
        n=n,
        n_effective=n if weights is None else float(1 / (shares @ shares)),
        span=1.0 if bounded else float(np.ptp(values)) or 1.0,
        bounded=bounded,
        gap=gap,
        variance=variance,
        sign_flip_p=sign_flip_p,
        largest=largest,
    )


def from_counts(wins: Floats, losses: Floats, n: int) -> Differences:
    """The differences of 0/1 scores, from the counts of discordant items among `n`."""
    variance = (n * (wins + losses) - (wins - losses) ** 2) / n**2
    return Differences(n, n, 1.0, True, (wins - losses) / n, variance, wins, losses)


def squared_distances(rows: Floats, first: Ints, second: Ints) -> Floats:
    """Σ (rows[first] − rows[second])² for each pair."""
    products = rows @ rows.T
    lengths = products.diagonal()[first] + products.diagonal()[second]
    distances: Floats = lengths - 2 * products[first, second]
    # Between near-copies the subtraction above cancels to rounding noise.
    for block in blocks(np.flatnonzero(distances < 1e-6 * lengths), rows.shape[1]):
        distances[block] = np.square(rows[first[block]] - rows[second[block]]).sum(axis=1)
    return distances


def rounding_noise(values: Floats) -> float:
    """The size below which a difference between these scores, or their means, is a tie."""
    return _ROUNDING * float(max(values.max(), -values.min()))


def snapped(numbers: Floats, noise: float) -> Floats:
    return np.where(np.abs(numbers) <= noise, 0.0, numbers)


def blocks(pairs: Ints, cells_per_pair: int) -> Iterator[Ints]:
    """The pairs, in runs short enough to hold `cells_per_pair` numbers for each."""
    step = max(1, _BLOCK_CELLS // cells_per_pair)
    return (pairs[start : start + step] for start in range(0, len(pairs), step))


def _of_binary(values: Floats, first: Ints, second: Ints) -> Differences:
    n = values.shape[1]
    # Single precision counts exactly up to 2²⁴, at twice the speed.
    right: Floats = values.astype(np.float32 if n < 2**24 else np.float64)
    both = (right @ right.T).astype(np.float64)
    shared = both[first, second]
    return from_counts(both.diagonal()[first] - shared, both.diagonal()[second] - shared, n)


def _sparse_pairs(values: Floats, first: Ints, second: Ints, noise: float) -> Ints:
    """The pairs that differ on at most `FEW` items. Most others are ruled out by a few columns."""
    pairs, differing = np.arange(len(first)), np.zeros(len(first), dtype=np.intp)
    start, width = 0, 4 * FEW
    while start < values.shape[1] and pairs.size:
        columns = values[:, start : start + width]
        for block in blocks(pairs, width):
            deltas = columns[first[block]] - columns[second[block]]
            differing[block] += (np.abs(deltas) > noise).sum(axis=1)
        pairs = pairs[differing[pairs] <= FEW]
        start, width = start + width, 2 * width
    return pairs


def _sign_flip_p(deltas: Floats) -> Floats:
    """The share of sign patterns whose sum lies as far from 0 as each row's own."""
    sizes = np.sort(np.abs(deltas), axis=1)[:, -FEW:]
    count = sizes.shape[1]
    # A pattern and its mirror image are equally far out, so the last sign stays fixed.
    signs = 1.0 - 2 * (np.arange(2 ** (count - 1)) >> np.arange(count)[:, None] & 1)
    observed = np.abs(deltas.sum(axis=1)) - 1e-9 * sizes.sum(axis=1)
    share: Floats = (np.abs(sizes @ signs) >= observed[:, None]).mean(axis=1)
    return share
