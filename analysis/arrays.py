"""Array types, the logistic curve, and compilation of the loops that cannot be vectorised."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


def logistic(logits: Floats) -> Floats:
    """1 / (1 + exp(−logit)), through tanh, which numpy vectorises and which cannot overflow."""
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances


def compiled(*, fastmath: bool = False) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk, that keeps the function's signature for type checkers."""
    import numba

    jit = numba.njit(cache=True, nogil=True, fastmath=fastmath, error_model="numpy")
    return cast("Callable[[Function], Function]", jit)
