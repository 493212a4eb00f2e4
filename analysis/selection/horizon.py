"""`horizon`: `focus` for models that may be stronger than any source.

A subset fitted to today's models holds items that every stronger model solves. So the item curves
are carried on past the best sources, and the models there join the population that `focus` sees.
The constants were set on gpqa, ifeval, swebench-verified, cruxeval and mmlu-pro; see
docs/subsets.md.
"""

import numpy as np

from analysis.arrays import Floats
from analysis.scores import Scores
from analysis.selection.conditioning import Conditioning
from analysis.selection.focus import Moments, like_the_sources, population
from analysis.selection.item_curves import ItemCurves, logistic

TILT = 1.0
TOP_QUANTILE = 0.98
# Stronger models lie LEAD ± SPREAD strides past the top. A stride is the standard deviation of the
# sources' abilities, which is not allowed to fall below LEAST_STRIDE logits.
LEAD, SPREAD, LEAST_STRIDE = 1.5, 1.2, 0.18
# How quickly the curves flatten past the top, where less is known of each item.
DRIFT = 0.25
# What the stronger models' spread, their scatter and their distance from the sources each count
# for, where the sources' own covariance counts for 1.
WEIGHT, NOISE_WEIGHT, GAP_WEIGHT = 1.1, 0.8, 0.4
# Four points that stand for a standard normal distribution.
_NODES = np.array([-1.5, -0.5, 0.5, 1.5], dtype=np.float32)
_MASSES = np.array([0.135, 0.365, 0.365, 0.135], dtype=np.float32)


def stronger_answers(curves: ItemCurves) -> Floats:
    """Nodes × items: expected scores around and past the top.

    Past the top every item rises at the typical slope. An item's own slope among weaker models
    turned out to say little about its slope there.
    """
    ahead = (LEAD + SPREAD * _NODES) * float(np.hypot(curves.abilities.std(), LEAST_STRIDE))
    beyond = np.maximum(ahead, 0)[:, None]
    top = float(np.quantile(curves.abilities, TOP_QUANTILE))
    logits = curves.logits(top + np.minimum(ahead, 0)) + beyond * curves.typical_slope
    return logistic(logits / np.sqrt(1 + DRIFT * beyond**2))


def with_stronger_models(today: Moments, expected: Floats) -> Moments:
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
    """For new models of any strength, at some cost on those that resemble the sources."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Conditioning:
        curves = ItemCurves.fit(sources, tilt=TILT, merge_copies=True)
        moments = with_stronger_models(like_the_sources(curves), stronger_answers(curves))
        return Conditioning(population(moments, curves, sources.group_codes), rng)


HORIZON = Horizon()
