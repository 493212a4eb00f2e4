"""How each item's expected score rises with ability: the smooth part of the sources' answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.arrays import Floats, logistic
from analysis.scores import Scores

MOST_SOURCES = 600
# Precisions of the normal priors that pull each item towards the typical one.
INTERCEPT_PRIOR, SLOPE_PRIOR = 0.55, 0.3
_LEVELS = 8
_LEAST_DISPERSION = 0.01
_ABILITY_BINS = 16
_NEWTON_STEPS = 7


@dataclass(frozen=True, eq=False)
class ItemCurves:
    """Item j has the expected score logistic(intercepts[j] + slopes[j] × ability).

    `answers` holds the sources, weakest first, scaled from [`low`, `low` + `span`] into [0, 1]. A
    source's ability is the centred logit of its mean.
    """

    answers: Floats
    low: float
    span: float
    abilities: Floats
    intercepts: Floats
    slopes: Floats
    typical_slope: float

    @classmethod
    def fit(cls, sources: Scores, *, tilt: float = 0.0) -> Self:
        """The strongest source counts exp(`tilt`) times as much as the weakest."""
        ranks = np.linspace(0, len(sources) - 1, min(len(sources), MOST_SOURCES)).round()
        values = sources.values[np.argsort(sources.means, kind="stable")[ranks.astype(int)]]
        low, span = float(values.min()), float(np.ptp(values)) or 1.0
        values -= low
        answers = np.divide(values, span, out=np.empty(values.shape, np.float32))
        totals, items = answers.sum(axis=1), answers.shape[1]
        abilities = np.log((totals + 2) / (items - totals + 2))
        abilities -= abilities.mean()
        counts = np.exp(np.linspace(0, tilt, len(answers), dtype=np.float32))
        counts /= counts.mean() * _dispersion(answers)
        return cls(answers, low, span, abilities, *_regress(answers, abilities, counts))

    def logits(self, abilities: Floats) -> Floats:
        """Abilities × items."""
        return self.intercepts + abilities[:, None] * self.slopes

    @cached_property
    def residuals(self) -> Floats:
        """Sources × items: each answer less its expected score."""
        return self.answers - logistic(self.logits(self.abilities))

    @cached_property
    def scatter(self) -> Floats:
        """Each item's variance about its curve."""
        squares: Floats = np.einsum("ij,ij->j", self.residuals, self.residuals)
        return squares / len(self.answers)

    @cached_property
    def levels(self) -> Floats:
        """Levels × items: the expected scores at evenly spaced quantiles of ability."""
        places = (np.arange(_LEVELS) + 0.5) / _LEVELS * len(self.answers)
        return logistic(self.logits(self.abilities[places.astype(int)]))

    @cached_property
    def dispersion(self) -> float:
        """The scatter as a share of what 0/1 scores on the same curves would have."""
        most = float((self.levels * (1 - self.levels)).mean())
        return float(np.clip(self.scatter.mean() / most, _LEAST_DISPERSION, 1))


def _dispersion(answers: Floats) -> float:
    """The items' variance as a share of what 0/1 scores with the same means would have."""
    ease = answers.mean(axis=0)
    most = float(ease @ (1 - ease))
    variance = float(np.einsum("ij,ij->i", answers, answers).mean() - ease @ ease)
    return max(variance / most, _LEAST_DISPERSION) if most > 0 else 1.0


def _regress(answers: Floats, abilities: Floats, counts: Floats) -> tuple[Floats, Floats, float]:
    """Penalised logistic regression of every item at once, on sources pooled by ability."""
    models, bins = len(answers), min(len(answers), _ABILITY_BINS)
    pooling = np.zeros((bins, models), dtype=np.float32)
    pooling[np.arange(models) * bins // models, np.arange(models)] = counts
    sizes, hits = pooling.sum(axis=1), pooling @ answers
    levels = pooling @ abilities / sizes
    powers = np.stack([np.ones_like(levels), levels, levels**2])
    total = hits.sum(axis=0)
    intercepts = np.log((total + 0.5) / np.maximum(sizes.sum() - total + 0.5, 0.5))
    slopes, typical_intercept = np.ones_like(intercepts), intercepts.mean()
    for _ in range(_NEWTON_STEPS):
        chances = logistic(intercepts + levels[:, None] * slopes)
        pull, slope_pull = powers[:2] @ (hits - sizes[:, None] * chances)
        own, shared, slope_own = powers * sizes @ (chances * (1 - chances))
        own += INTERCEPT_PRIOR
        known = np.maximum(slope_own - shared**2 / own, 1e-9)
        typical_slope = float(np.average(slopes, weights=known / (known + SLOPE_PRIOR)))
        pull -= INTERCEPT_PRIOR * (intercepts - typical_intercept)
        slope_pull -= SLOPE_PRIOR * (slopes - typical_slope)
        slope_step = (slope_pull - shared * pull / own) / (known + SLOPE_PRIOR)
        intercepts += np.clip((pull - shared * slope_step) / own, -1.5, 1.5)
        slopes += np.clip(slope_step, -1.5, 1.5)
    return intercepts, slopes, typical_slope
