"""The logistic curve, and linear algebra on many small matrices or one large one."""

import numpy as np

from analysis.arrays import Floats

_SPARE_DIRECTIONS = 10
_POWER_STEPS = 7


def logistic(logits: Floats) -> Floats:
    """1 / (1 + exp(−logit)), through tanh, which numpy vectorises and which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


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
