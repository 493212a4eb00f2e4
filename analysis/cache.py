"""Finished trials on disk, keyed on data, parameters and code, so that none is ever stale."""

from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import numpy as np

from analysis.arrays import Floats
from analysis.locations import PACKAGE, cache_dir

_NUMERIC_LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy")


@cache
def code_digest() -> str:
    """SHA-256 of the package's source and the versions of the libraries that it computes with."""
    hashed = sha256(ascii([version(name) for name in _NUMERIC_LIBRARIES]).encode())
    for source in sorted(PACKAGE.rglob("*.py")):
        hashed.update(source.read_bytes())
    return hashed.hexdigest()


class TrialStore:
    """One array per trial. A store that cannot be read or written only costs time."""

    def __init__(self, key: object) -> None:
        self._folder = cache_dir() / sha256(ascii((code_digest(), key)).encode()).hexdigest()[:32]

    def get(self, trial: int) -> Floats | None:
        with suppress(OSError, ValueError, EOFError):
            outcome: Floats = np.load(self._path(trial), allow_pickle=False)
            return outcome
        return None

    def put(self, trial: int, outcome: Floats) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = self._folder / f"{uuid4().hex}.partial.npy"
            np.save(partial, outcome, allow_pickle=False)
            partial.replace(self._path(trial))

    def _path(self, trial: int) -> Path:
        return self._folder / f"{trial}.npy"
