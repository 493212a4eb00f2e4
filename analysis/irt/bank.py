"""Calibrated items, and what they say about a model that answers some of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats, Ints, logistic
from analysis.errors import InputError, Unsupported
from analysis.irt.algebra import inverses, products
from analysis.irt.variational import Posterior, fit_posterior
from analysis.prose import listed
from analysis.scores import Scores
from analysis.units import Units

# Enough for choosing items, at half the iterations.
ROUGH_TOLERANCE = 0.01
_LEAST_DISPERSION = 1e-3
_LEAST_CHANCE = 1e-12
_NEWTON_STEPS = 60


@dataclass(frozen=True)
class Scale:
    """How raw scores map onto answers from 0 (`worst`) to 1 (`best`).

    An answer with mean p has variance `dispersion`·p(1 − p): 1 for right or wrong, less if graded.
    """

    worst: float = 0.0
    best: float = 1.0
    dispersion: float = 1.0

    @classmethod
    def of(cls, scores: Scores) -> Self:
        values = scores.values
        ends = [0.0, 1.0]
        if not scores.units.points:
            ends = [float(np.nanmin(values)), float(np.nanmax(values))]
            ends[1] += ends[0] == ends[1]
        scale = cls(*(ends[::-1] if scores.lower_is_better else ends))
        if scores.binary:
            return scale
        # The spread within items includes that of abilities, so this errs towards caution.
        ease = scale.answers(np.nanmean(values, axis=0))
        within = np.nanvar(values, axis=0).sum() / (ends[1] - ends[0]) ** 2
        share = within / (ease * (1 - ease)).sum() if within else 1.0
        return replace(scale, dispersion=float(np.clip(share, _LEAST_DISPERSION, 1)))

    @property
    def units(self) -> Units:
        return Units(points={self.worst, self.best} == {0, 1})

    def answers(self, raw: Floats) -> Floats:
        if (self.worst, self.best) == (0, 1):
            return raw
        return np.clip((raw - self.worst) / (self.best - self.worst), 0, 1)

    def raw(self, answers: Floats) -> Floats:
        return self.worst + (self.best - self.worst) * answers


@dataclass(frozen=True, eq=False)
class ItemBank:
    """Items with P(right) = guessing + (1 − guessing)·σ(slopes·ability + intercept).

    `slopes` is items × dimensions, and abilities are models × dimensions, standard normal over the
    models that the bank was calibrated on. In one dimension, an item with a negative slope says
    nothing about ability, so a right answer never lowers an estimate.
    """

    labels: Sequence[str]
    slopes: Floats
    intercepts: Floats
    guessing: Floats
    scale: Scale = Scale()

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """From the columns item, discrimination, intercept and optionally guessing.

        `IrtFit.items.table` is one. For graded scores it also has worst, best and dispersion.
        """
        if lacking := [c for c in ("item", "discrimination", "intercept") if c not in table]:
            raise InputError(f"The table of items has no column {listed(lacking)}.")
        if "discrimination_2" in table:
            raise Unsupported("Only a table of items with one dimension can be read back.")
        labels = tuple(table["item"].astype(str))
        if not labels or len(set(labels)) < len(labels):
            raise InputError("The table of items must name at least one item, and each once.")
        guessing = _numbers(table, "guessing") if "guessing" in table else np.zeros(len(table))
        if ((guessing < 0) | (guessing >= 1)).any():
            raise InputError("In the table of items, guessing must be at least 0 and under 1.")
        scale = Scale(**{c: float(_numbers(table, c)[0]) for c in vars(Scale()) if c in table})
        slopes = _numbers(table, "discrimination")[:, None]
        return cls(labels, slopes, _numbers(table, "intercept"), guessing, scale)

    def __len__(self) -> int:
        return len(self.intercepts)

    @property
    def dimensions(self) -> int:
        return int(self.slopes.shape[1])

    @cached_property
    def informative(self) -> Bools:
        return self.slopes[:, 0] > 0 if self.dimensions == 1 else np.ones(len(self), dtype=bool)

    def take(self, items: Ints) -> "ItemBank":
        labels = [self.labels[item] for item in items.tolist()]
        parameters = (self.slopes[items], self.intercepts[items], self.guessing[items])
        return ItemBank(labels, *parameters, self.scale)

    def chances(self, abilities: Floats) -> Floats:
        """Models × items: the expected answer, strictly between 0 and 1."""
        return self._curves(abilities)[1]

    def information(self, abilities: Floats) -> Floats:
        """Models × items: Fisher information, along each item's own direction."""
        return fisher_weight(*self._curves(abilities)) * self.strengths

    @cached_property
    def strengths(self) -> Floats:
        """What `fisher_weight` is multiplied by to give each item's information."""
        squares: Floats = (self.slopes**2).sum(axis=1)
        return squares * self.informative / self.scale.dispersion

    def locate(self, raw: Floats) -> Floats:
        """The likeliest abilities of models with these scores on every item, by Fisher scoring."""
        answers, count = self.scale.answers(raw), self.dimensions
        slopes = self.slopes * self.informative[:, None]
        pairs = (slopes[:, :, None] * slopes[:, None]).reshape(len(self), -1)
        abilities = np.zeros((count, len(raw)))
        for turn in range(_NEWTON_STEPS):
            known, right = self._curves(abilities.T)
            surprise = (answers - right) * known / right / self.scale.dispersion
            curvature = pairs.T @ fisher_weight(known, right).T / self.scale.dispersion
            curvature = curvature.reshape(count, count, -1) + np.eye(count)[:, :, None]
            step = products(inverses(curvature), slopes.T @ surprise.T - abilities)
            # The longest step shrinks, so that no model can swing between two points.
            abilities += step / np.maximum(np.abs(step).max(axis=0) / 0.9**turn, 1)
            if np.abs(step).max() < 1e-6:
                break
        return abilities.T

    def full_scores(self, abilities: Floats, items: Ints, raw: Floats) -> Floats:
        """Each model's mean over the bank: its scores on `items`, and expected ones on the rest.

        `items` is one list for all models, or one per model. This is the p-IRT estimate of Polo et
        al. 2024.
        """
        filled = self.scale.raw(self.chances(abilities))
        filled[np.arange(len(filled))[:, None], items] = raw
        means: Floats = filled.mean(axis=1)
        return means

    def _curves(self, abilities: Floats) -> tuple[Floats, Floats]:
        return curves(abilities @ self.slopes.T + self.intercepts, self.guessing)


def curves(logits: Floats, guessing: Floats) -> tuple[Floats, Floats]:
    """The chance of knowing the answer, and of giving it."""
    known = np.clip(logistic(logits), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return known, guessing + (1 - guessing) * known


def fisher_weight(known: Floats, right: Floats) -> Floats:
    """The information that one answer holds about its logit."""
    return known * known * (1 - right) / right


def calibrate(
    scores: Scores, model: str = "2pl", dimensions: int = 1, **stopping: Any
) -> tuple[ItemBank, Posterior]:
    """The fitter without checks or tables. `stopping` goes to `fit_posterior`."""
    scale = Scale.of(scores)
    posterior = fit_posterior(
        scale.answers(scores.values), model, dimensions, dispersion=scale.dispersion, **stopping
    )
    parameters = posterior.items.mean.astype(np.float64)
    guessing = posterior.guessing.astype(np.float64)
    bank = ItemBank(scores.item_labels, parameters[:-1].T, parameters[-1], guessing, scale)
    return bank, posterior


def _numbers(table: pd.DataFrame, column: str) -> Floats:
    numbers = pd.to_numeric(table[column], errors="coerce").to_numpy(dtype=np.float64)
    if (bad := np.flatnonzero(~np.isfinite(numbers))).size:
        raise InputError(f"The {column} of item {table['item'].iloc[bad[0]]} is not a number.")
    return numbers
