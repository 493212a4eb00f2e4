"""Random streams named by what they are for, so that no result depends on its neighbours."""

from hashlib import sha256

import numpy as np

from analysis.errors import require_count

Seed = int | np.integer | np.random.Generator | None


def root_seed(rng: Seed) -> int:
    """One integer that stands for a seed, a generator or (with None) fresh entropy."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**53))
    require_count("The seed", rng, least=0)
    return int(rng)


def stream(seed: int, *names: str | int) -> np.random.Generator:
    """The generator for one purpose, such as `stream(seed, "targets", trial)`."""
    label = "\0".join(map(str, (seed, *names)))
    return np.random.default_rng(int.from_bytes(sha256(label.encode()).digest()[:16]))
