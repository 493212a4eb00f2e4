"""Normal posteriors for many small vectors, and the damped Newton step that moves them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.arrays import Floats
from analysis.irt.algebra import inverses, products

_LONGEST_STEP = 1.0
_SLOWER, _FASTER, _SLOWEST = 0.7, 1.03, 0.25


@dataclass(frozen=True, eq=False)
class Normals:
    """Independent normal vectors, changed in place: `mean` is p × n and `covariance` p × p × n.

    Each takes the share `pace` of its Newton step. The pace falls when a step undoes the last one,
    since the estimates of extreme items would otherwise swing for ever.
    """

    mean: Floats
    covariance: Floats
    pace: Floats
    last_step: Floats

    @classmethod
    def at(cls, mean: Floats) -> Self:
        covariance = np.zeros((len(mean), *mean.shape), dtype=mean.dtype)
        return cls(mean, covariance, np.ones_like(mean[0]), np.zeros_like(mean))

    def part(self, block: slice) -> "Normals":
        """A view of some of the vectors."""
        return Normals(*(array[..., block] for array in vars(self).values()))

    def moments(self) -> Floats:
        """E[xx'] of each vector, flattened to p² × n."""
        return (self.covariance + self.mean[:, None] * self.mean).reshape(len(self.mean) ** 2, -1)

    def spread(self) -> Floats:
        """The covariance of one vector drawn at random from them all."""
        centred = self.mean - self.mean.mean(axis=1, keepdims=True, dtype=np.float64)
        total: Floats = centred @ centred.T / centred.shape[1] + self.covariance.mean(axis=2)
        return total

    def transform(self, matrix: Floats) -> None:
        matrix = matrix.astype(self.mean.dtype)
        self.mean[:] = matrix @ self.mean
        self.covariance[:] = matrix @ np.tensordot(matrix, self.covariance, 1)

    def approach(self, curvature: Floats, pull: Floats, free: slice) -> None:
        """Move the free coordinates towards the log density pull·x − x'·curvature·x/2."""
        covariance = inverses(curvature[free, free])
        step = products(covariance, (pull - products(curvature, self.mean))[free])
        step /= np.maximum(np.abs(step).max(axis=0) / _LONGEST_STEP, 1)
        last = self.last_step[free]
        swings = (step * last).sum(axis=0) < -0.5 * (last * last).sum(axis=0)
        self.pace[:] = np.clip(self.pace * np.where(swings, _SLOWER, _FASTER), _SLOWEST, 1)
        self.last_step[free] = step
        self.mean[free] += self.pace * step
        self.covariance[free, free] += self.pace * (covariance - self.covariance[free, free])
