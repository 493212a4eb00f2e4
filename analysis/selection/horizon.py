"""`horizon`: `focus` for models that may be stronger than any source."""

import numpy as np

from analysis.scores import Scores
from analysis.selection.conditioning import Conditioning
from analysis.selection.focus import Moments, like_the_sources, population
from analysis.selection.item_curves import ItemCurves, logistic

TILT = 1.0
TOP_QUANTILE = 0.95
LEAD, SPREAD = 1.3, 1.2
SLOPE_KEPT = 0.5
DRIFT = 0.45
WEIGHT, NOISE_WEIGHT, GAP_WEIGHT = 1.2, 0.8, 0.2
LEAST = 0.15
# Four points that stand for a standard normal distribution.
_NODES = np.array([-1.5, -0.5, 0.5, 1.5], dtype=np.float32)
_MASSES = np.array([0.135, 0.365, 0.365, 0.135], dtype=np.float32)


def with_stronger_models(today: Moments, curves: ItemCurves) -> Moments:
    stride = float(np.hypot(curves.abilities.std(), LEAST))
    ahead = (LEAD + SPREAD * _NODES) * stride
    beyond = np.maximum(ahead, 0)[:, None]
    top = float(np.quantile(curves.abilities, TOP_QUANTILE))
    slopes = SLOPE_KEPT * curves.slopes + (1 - SLOPE_KEPT) * curves.typical_slope
    logits = curves.logits(top + np.minimum(ahead, 0)) + beyond * slopes
    expected = logistic(logits / np.sqrt(1 + DRIFT * beyond**2))
    mean = _MASSES @ expected
    scatter = NOISE_WEIGHT * today.dispersion * (_MASSES @ (expected * (1 - expected)))
    within = (expected - mean) * np.sqrt(WEIGHT * _MASSES)[:, None]
    between = (mean - today.mean)[None] * GAP_WEIGHT**0.5
    return Moments(
        mean=(today.mean + WEIGHT * mean) / (1 + WEIGHT),
        factors=[*today.factors, within, between],
        scatter=today.scatter + scatter,
        noise=today.noise + scatter,
        dispersion=today.dispersion,
    )


class Horizon:
    """For new models of any strength, at a small cost on those that resemble the sources."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Conditioning:
        curves = ItemCurves.fit(sources, tilt=TILT)
        moments = with_stronger_models(like_the_sources(curves), curves)
        return Conditioning(population(moments, curves, sources.group_codes), rng)


HORIZON = Horizon()
