"""The Mantel-Haenszel comparison of a group of models with all others, on every item at once."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.arrays import Bools, Floats, Ints

STRATA, _MODELS_PER_STRATUM = 10, 4
# The ETS delta scale: units per logit, and the sizes at which classes B and C begin.
DELTA, MODERATE, LARGE = 2.35, 1.0, 1.5
_ONE_SIDED_Z = 1.645


def ability_strata(totals: Floats) -> Ints:
    """Ten bands of total score, or fewer for under 40 models. Equal totals share a band."""
    count = min(STRATA, max(1, len(totals) // _MODELS_PER_STRATUM))
    bands = np.searchsorted(np.sort(totals), totals) * count // len(totals)
    return np.unique(bands, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Tables:
    """A 2 × 2 table for each stratum and item.

    `hits` and `all_hits` (strata × items) count right answers in the group and among all models;
    `members` and `models` (strata × 1) count those who answered.
    """

    hits: Floats
    all_hits: Floats
    members: Floats
    models: Floats

    def effect(self) -> tuple[Floats, Floats]:
        """The common odds ratio as an ETS delta, positive where the group does better, and its
        standard error (Robins, Breslow and Greenland 1986).

        Where the ratio would be zero or infinite, one more table with a half in each cell is added.
        """
        others_right = self.all_hits - self.hits
        others_wrong = (self.models - self.members) - others_right
        favour = self.hits * others_wrong / self.models
        against = (self.members - self.hits) * others_right / self.models
        agreeing = (self.hits + others_wrong) / self.models
        r, s = favour.sum(axis=0), against.sum(axis=0)
        extra = ((r == 0) | (s == 0)) / 8
        r, s = r + extra, s + extra
        pr, ps = (np.einsum("si,si->i", agreeing, x) + extra / 2 for x in (favour, against))
        variance = (pr / r**2 + (ps + r - pr) / (r * s) + (s - ps) / s**2) / 2
        return DELTA * np.log(r / s), DELTA * np.sqrt(variance)

    def p_values(self) -> Floats:
        """The Mantel-Haenszel χ² test, with its continuity correction."""
        ease = self.all_hits / self.models
        excess = np.abs((self.hits - self.members * ease).sum(axis=0))
        pairs = self.members * (self.models - self.members) / np.maximum(self.models - 1, 1)
        variance = (pairs * ease * (1 - ease)).sum(axis=0)
        statistic = np.maximum(excess - 0.5, 0) ** 2 / np.where(variance > 0, variance, np.inf)
        return np.asarray(special.chdtrc(1, statistic))


def is_large(delta: Floats, error: Floats) -> Bools:
    """ETS class C: at least 1.5, and significantly above 1."""
    return (np.abs(delta) >= LARGE) & (np.abs(delta) - MODERATE > _ONE_SIDED_Z * error)


def ets_classes(delta: Floats, error: Floats, p_values: Floats) -> np.ndarray:
    """A (negligible: below 1, or not significant at 5%), C (large) or B (the rest)."""
    moderate = (np.abs(delta) >= MODERATE) & (p_values < 0.05)
    return np.select([is_large(delta, error), moderate], ["C", "B"], "A")
