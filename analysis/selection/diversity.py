"""Items spread out by a determinantal point process (Yauney et al. 2025; Bardenet et al. 2024)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.polynomial.legendre import legvander

from analysis.arrays import Floats, Ints
from analysis.errors import Unsupported
from analysis.irt.algebra import principal_components
from analysis.scores import Scores
from analysis.seeds import root_seed, stream
from analysis.selection.protocol import WeightedChoice, plain_mean, signal

COMPONENTS = 4
TRIMMED_SHARE = 0.01
MOST_CELLS = 150_000_000


@dataclass(frozen=True, eq=False)
class Embedded:
    """`points` are those of the first items in `order`; the other items were trimmed."""

    order: Ints
    points: Floats
    seed: int

    def subset(self, size: int) -> WeightedChoice:
        if size >= len(self.points):
            return plain_mean(self.order[:size])
        if size * len(self.points) > MOST_CELLS:
            raise Unsupported(
                f"Choosing {size:,} of {len(self.order):,} items by diversity needs too much "
                f"memory. Ask for at most {MOST_CELLS // len(self.points):,}, or use difficulty."
            )
        basis = polynomial_basis(self.points, size)
        return plain_mean(self.order[sample_projection(basis, stream(self.seed, size))])


class Diversity:
    """A projection DPP on polynomials of the items' first four principal components."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Embedded:
        points = principal_components(signal(sources).T, COMPONENTS, rng)
        low, high = np.quantile(points, [TRIMMED_SHARE, 1 - TRIMMED_SHARE], axis=0)
        trimmed = ((points < low) | (points > high)).any(axis=1)
        # Shuffled, so that among identical items none is favoured for its position.
        order = np.lexsort((rng.random(len(points)), trimmed))
        kept = points[order[: max(1, (~trimmed).sum())]]
        spans = np.ptp(kept, axis=0)
        scaled = 2 * (kept - kept.min(axis=0)) / np.where(spans > 0, spans, 1) - 1
        return Embedded(order, scaled, root_seed(rng))


def exponents(count: int, variables: int) -> Ints:
    """The first monomials by highest power, then in dictionary order, as in the authors' code."""
    powers = range(int(count ** (1 / variables)) + 1)
    return np.array(sorted(product(powers, repeat=variables), key=max)[:count])


def polynomial_basis(points: Floats, count: int) -> Floats:
    """Orthonormal columns that span the first `count` monomials at points in [−1, 1].

    Legendre products span the same space as the monomials, and are far better conditioned.
    """
    from scipy.linalg import qr

    powers = exponents(count, points.shape[1])
    columns = np.ones((count, len(points)))
    for axis, power in zip(points.T, powers.T, strict=True):
        columns *= legvander(axis, power.max()).T[power]
    basis: Floats = qr(columns.T, mode="economic", overwrite_a=True, check_finite=False)[0]
    return basis


def sample_projection(basis: Floats, rng: np.random.Generator) -> Ints:
    """As many rows as there are orthonormal columns, with probability their squared determinant.

    The chain rule is followed exactly, by rejection from the rows' present lengths (Barthelmé,
    Tremblay and Amblard 2023), so that all rows need updating only once in a round of many draws.
    """
    chosen = []
    while rank := basis.shape[1]:
        lengths = np.einsum("ij,ij->i", basis, basis)
        proposed = rng.choice(len(basis), 2 * rank, p=lengths / lengths.sum())
        accepted = proposed[_accepted(basis[proposed], rng.random(len(proposed)))]
        chosen.append(accepted)
        if len(accepted) == rank:
            break
        basis = basis @ np.linalg.qr(basis[accepted].T, mode="complete")[0][:, len(accepted) :]
    return np.concatenate(chosen)


def _accepted(rows: Floats, chances: Floats) -> list[int]:
    """Each row in turn is kept with the share of its length that those kept so far leave."""
    gram = rows @ rows.T
    left = gram.diagonal().copy()
    needed = left * np.maximum(chances, 1e-10)
    factor = np.empty((rows.shape[1], len(rows)))
    kept: list[int] = []
    for row in range(len(rows)):
        if left[row] > needed[row] and (count := len(kept)) < len(factor):
            overlap = gram[row, row:] - factor[:count, row] @ factor[:count, row:]
            factor[count, row:] = overlap / left[row] ** 0.5
            left[row:] -= factor[count, row:] ** 2
            kept.append(row)
    return kept


DIVERSITY = Diversity()
