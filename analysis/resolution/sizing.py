"""Required items, detectable gap and resolution ratio of the paired Wald test (Kotawala 2026)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.arrays import Floats
from analysis.errors import require_between


@dataclass(frozen=True)
class Standard:
    """The evidence asked for: a two-sided test at level `alpha` that has this `power`."""

    alpha: float = 0.05
    power: float = 0.8

    def __post_init__(self) -> None:
        require_between("alpha", self.alpha, 0, 0.5)
        require_between("power", self.power, self.alpha, 1)

    @property
    def z_alpha(self) -> float:
        return float(-special.ndtri(self.alpha / 2))

    @property
    def z(self) -> float:
        """The standard errors that a detectable gap spans: 2.80 by default."""
        return self.z_alpha + float(special.ndtri(self.power))

    @property
    def fewest_items(self) -> int:
        """Below this, even winning every item is not significant."""
        return math.ceil(math.log2(2 / self.alpha))

    @property
    def level(self) -> str:
        """The confidence level, such as '95%'."""
        return f"{100 * (1 - self.alpha):.10g}%"

    def shared_by(self, comparisons: int) -> "Standard":
        """The stricter standard that Bonferroni's correction sets for each of many comparisons."""
        return Standard(self.alpha / comparisons, self.power)

    def required(self, gap: ArrayLike, variance: ArrayLike) -> Floats:
        """N* = Z² s² / δ², not yet rounded up; infinite for no gap.

        Differences that never vary would need no items by the formula, and get `fewest_items`.
        """
        gap, variance = np.asarray(gap), np.asarray(variance)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            wald = np.where(variance > 0, self.z**2 * variance / gap**2, self.fewest_items)
        return np.where(gap == 0, np.inf, wald)

    def detectable(self, variance: ArrayLike, n: ArrayLike) -> Floats:
        """The minimum detectable effect, Z √(s² / N); NaN where the differences never vary."""
        variance = np.asarray(variance)
        return np.where(variance > 0, self.z * np.sqrt(variance / np.asarray(n)), np.nan)
