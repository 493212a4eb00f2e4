"""Array helpers: stacks of small matrices, components and ranks."""

import numpy as np
import pandas as pd

from analysis.arrays import Floats

_SPARE_DIRECTIONS = 10
_POWER_STEPS = 7


def inverses(matrices: Floats) -> Floats:
    """The inverse of each positive-definite matrix in a p × p × n stack, by Gauss-Jordan sweeps.

    With the stack as the last axis this is several times faster than LAPACK on each matrix.
    """
    swept = matrices.copy()
    for pivot in range(len(swept)):
        reciprocal = 1 / swept[pivot, pivot]
        column = swept[pivot].copy()
        row = column * reciprocal
        swept -= column[:, None] * row
        swept[pivot] = swept[:, pivot] = row
        swept[pivot, pivot] = -reciprocal
    return -swept


def products(matrices: Floats, vectors: Floats) -> Floats:
    """Each matrix of a p × p × n stack times its column of a p × n array."""
    result: Floats = np.einsum("pqn,qn->pn", matrices, vectors)
    return result


def principal_components(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Each row's scores on the leading principal components, by randomised subspace iteration.

    Returns rows × at most `count` (Halko, Martinsson and Tropp 2011).
    """
    centred = np.subtract(rows, rows.mean(axis=0), dtype=np.float32)
    width = min(count + _SPARE_DIRECTIONS, *centred.shape)
    basis = rng.standard_normal((len(centred), width), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    left, sizes, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    components: Floats = (basis @ left * sizes)[:, :count].astype(np.float64)
    return components


def rank_correlation(first: Floats, second: Floats) -> Floats:
    """Spearman's correlation along the last axis; NaN where either side is all ties."""
    one, other = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((one * one).sum(axis=-1) * (other * other).sum(axis=-1))
    correlation: Floats = (one * other).sum(axis=-1) / np.where(spread > 0, spread, np.nan)
    return correlation


def _centred_ranks(values: Floats) -> Floats:
    # Rounded, so that sums taken in different orders still tie.
    rounded = (values / (np.abs(values).max() or 1)).round(10)
    ranks = pd.DataFrame(np.atleast_2d(rounded)).rank(axis=1).to_numpy().reshape(values.shape)
    centred: Floats = ranks - (values.shape[-1] + 1) / 2
    return centred
