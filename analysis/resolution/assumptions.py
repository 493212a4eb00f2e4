"""Where a plan gets the noise of per-item differences: two accuracies, a pilot run or the user."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from analysis.arrays import Ints
from analysis.errors import InputError, Unsupported, require_between
from analysis.prose import counted
from analysis.resolution.board import Board
from analysis.resolution.operating import Effect
from analysis.scores import Scores
from analysis.units import Units

PILOT_TOP = 10
# A variance from fewer differing items than this is commonly off by a fifth or more.
ROUGH_BELOW = 30
_POINTS = Units(points=True)


class Assumption(NamedTuple):
    effect: Effect
    units: Units
    notes: tuple[str, ...]
    rho: float = math.nan
    rates: tuple[float, float] | None = None


def from_rates(p_a: float, p_b: float | None, gap: float | None, rho: float) -> Assumption:
    """s² = pA(1 − pA) + pB(1 − pB) − 2ρ √(pA(1 − pA) pB(1 − pB))."""
    require_between("p_a", p_a)
    if gap is not None:
        require_between("With this p_a, the gap in points", gap, 0, 100 * p_a)
        p_b = p_a - gap / 100
    require_between("p_b", p_b)
    assert p_b is not None
    spreads = math.sqrt(p_a * (1 - p_a) * p_b * (1 - p_b))
    least = (max(0.0, p_a + p_b - 1) - p_a * p_b) / spreads
    most = (min(p_a, p_b) - p_a * p_b) / spreads
    if not (isinstance(rho, Real) and least - 1e-12 <= float(rho) <= most + 1e-12):
        raise InputError(
            f"Accuracies of {p_a:g} and {p_b:g} cannot have a correlation of {rho!r}: rho must lie "
            f"between {math.ceil(least * 1e3) / 1e3:g} and {math.floor(most * 1e3) / 1e3:g}."
        )
    variance = p_a * (1 - p_a) + p_b * (1 - p_b) - 2 * float(rho) * spreads
    if variance < 1e-15:
        raise InputError("Equal accuracies with a correlation of 1 describe a single model.")
    effect = Effect(p_a - p_b, variance, binary=True)
    return Assumption(effect, _POINTS, (_POINTS.note,), float(rho), (p_a, p_b))


def from_spread(sd: float, gap: float) -> Assumption:
    require_between("sd", sd, 1e-100, 1e100)
    require_between("gap", gap, 0, 1e100)
    return Assumption(Effect(gap, sd**2, binary=False), Units(points=False), ())


def from_pilot(pilot: Scores, gap: float, models: Sequence[str] | None, missing: str) -> Assumption:
    """The variance of the pilot's median pair, leaving out pairs whose differences never vary."""
    board = Board.of(pilot, missing)
    sample, rows = board.sample, _pilot_rows(board, models)
    require_between("gap", gap, 0, 100 if sample.units.points else 1e100)
    first, second = (rows[side] for side in np.triu_indices(len(rows), 1))
    paired = sample.compare(first, second)
    varying = np.flatnonzero(paired.variance > 0)
    if not varying.size:
        raise Unsupported(
            f"{pilot.origin.name}: the models differ by the same amount on every item, so the "
            "pilot says nothing about noise."
        )
    middle = varying[np.argsort(paired.variance[varying], kind="stable")[len(varying) // 2]]
    a, b = sample.values[first[middle]], sample.values[second[middle]]
    source = f"{board.models[first[middle]]} and {board.models[second[middle]]}"
    if len(rows) > 2:
        source += f", the median pair of {'the top ' * (models is None)}{len(rows):,} models"
    notes = [*board.notes, f"The noise is that between {source}, on {counted(paired.n, 'item')}."]
    if (differing := int((a != b).sum())) < ROUGH_BELOW:
        notes.append(f"They differ on only {counted(differing, 'item')}, so this plan is rough.")
    seen = Effect(paired.gap[middle], float(paired.variance[middle]), paired.wins is not None)
    rho = float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else math.nan
    return Assumption(seen.with_gap(gap / sample.units.factor), sample.units, tuple(notes), rho)


def _pilot_rows(board: Board, models: Sequence[str] | None) -> Ints:
    if models is None:
        return np.arange(board.leading(PILOT_TOP))
    names = [models] if isinstance(models, str) else models
    rows = np.array(sorted({board.position(model) for model in names}), dtype=np.intp)
    if len(rows) < 2:
        raise InputError("Name at least two different models of the pilot.")
    return rows
