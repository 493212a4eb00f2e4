"""How each item's expected score rises with ability: the smooth part of the sources' answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.arrays import Floats
from analysis.scores import Scores

MOST_SOURCES = 600
# Precisions of the normal priors that pull each item towards the typical one.
INTERCEPT_PRIOR, SLOPE_PRIOR = 0.25, 0.33
_ABILITY_BINS = 16
_NEWTON_STEPS = 7


def logistic(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances


@dataclass(frozen=True, eq=False)
class ItemCurves:
    """Item j has the expected score logistic(intercepts[j] + slopes[j] × ability).

    `answers` holds the sources, weakest first, scaled from [`low`, `low` + `span`] into [0, 1]. A
    source's ability is the centred logit of its mean. `shares` weight the sources and sum to 1.
    """

    answers: Floats
    low: float
    span: float
    abilities: Floats
    shares: Floats
    intercepts: Floats
    slopes: Floats
    typical_slope: float

    @classmethod
    def fit(cls, sources: Scores, *, tilt: float = 0.0, merge_copies: bool = False) -> Self:
        """The strongest source counts exp(`tilt`) times as much as the weakest.

        With `merge_copies`, m near-copies of one model count as √m models.
        """
        ranks = np.linspace(0, len(sources) - 1, min(len(sources), MOST_SOURCES)).round()
        answers = sources.values.astype(np.float32)[np.argsort(sources.means)[ranks.astype(int)]]
        low, span = float(answers.min()), float(np.ptp(answers)) or 1.0
        answers -= low
        answers /= span
        totals, items = answers.sum(axis=1), answers.shape[1]
        abilities = np.log((totals + 2) / (items - totals + 2))
        abilities -= abilities.mean()
        shares = _originality(answers) if merge_copies else np.ones_like(abilities)
        shares /= shares.sum()
        counts = shares * np.exp(np.linspace(0, tilt, len(shares), dtype=np.float32))
        counts *= len(counts) / counts.sum() / _dispersion(answers)
        return cls(answers, low, span, abilities, shares, *_regress(answers, abilities, counts))

    def logits(self, abilities: Floats) -> Floats:
        """Abilities × items."""
        return self.intercepts + abilities[:, None] * self.slopes


def _originality(answers: Floats) -> Floats:
    centred = answers - answers.mean(axis=0)
    products = centred @ centred.T + np.float32(1e-6)
    lengths = np.sqrt(np.diag(products))
    likeness = np.maximum(products / lengths / lengths[:, None], 0)
    originality: Floats = np.square(likeness * likeness).sum(axis=1) ** -0.5
    return originality


def _dispersion(answers: Floats) -> float:
    """The items' variance as a share of what 0/1 scores with the same means would have."""
    ease = answers.mean(axis=0)
    most = float(ease @ (1 - ease))
    variance = float(np.einsum("ij,ij->i", answers, answers).mean() - ease @ ease)
    return max(variance / most, 0.01) if most > 0 else 1.0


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
