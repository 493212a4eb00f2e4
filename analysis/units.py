"""The scale on which results are reported."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from analysis.arrays import Floats
from analysis.prose import rounded

Number = TypeVar("Number", float, Floats)


@dataclass(frozen=True)
class Units:
    """Scores that all lie in [0, 1] are reported in points (× 100); others keep their own units."""

    points: bool

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(points=not ((values < 0).any() or (values > 1).any()))

    @property
    def factor(self) -> float:
        """What a raw score is multiplied by for reporting."""
        return 100.0 if self.points else 1.0

    @property
    def name(self) -> str:
        return "points" if self.points else "score units"

    @property
    def note(self) -> str:
        if self.points:
            return "Scores and gaps are in points (score × 100)."
        return "Scores and gaps are in the data's own score units."

    def amount(self, reported: float) -> str:
        """'7.4 points', from a value that is already on the reported scale."""
        number = rounded(reported)
        return f"{number} {self.name.removesuffix('s') if number == '1' else self.name}"

    def flip(self, raw: Number) -> Number:
        """Raw scores in the opposite direction. Flipping twice gives them back."""
        return (1.0 if self.points else 0.0) - raw


def nearest_round(number: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    candidates = 10.0 ** np.floor(np.log10(number)) * np.array([1, 2, 5, 10])
    return float(f"{candidates[np.abs(np.log(candidates / number)).argmin()]:.1g}")


def default_gap(means: Floats, units: Units) -> float:
    """A gap to plan for when none is named: 2 points, or a round tenth of the means' spread."""
    return 2.0 if units.points else nearest_round((float(np.ptp(means)) or 1.0) / 10)


def is_binary(values: Floats) -> bool:
    """Whether every score that is present is 0 or 1."""
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
