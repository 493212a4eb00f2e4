"""`horizon`: `focus` for models that may be stronger than any source.

A subset fitted to today's models holds items that every stronger model solves. So the item curves
are carried on past the best source, and the models imagined there join the sources, both in
choosing items and as lookalikes. docs/subsets.md says on which data the constants were set.
"""

import numpy as np

from analysis.arrays import Floats, logistic
from analysis.scores import Scores
from analysis.selection.conditioning import Conditioning, Population
from analysis.selection.focus import like_the_sources, luck, stratified
from analysis.selection.item_curves import ItemCurves
from analysis.selection.lookalikes import Imagined, Lookalikes

TILT = 2.5
# Items are chosen for models LEAD ± SPREAD strides past the best source.
LEAD, SPREAD = 1.25, 0.95
# A stride is about the standard deviation of the sources' abilities, and less where that is small.
USUAL_STRIDE, STRIDE_POWER = 0.6, 1.18
# How quickly the curves flatten past the best source, where less is known of each item.
DRIFT = 0.22
# Beside the sources' own covariance: the weights of their spread in ability and of their scatter,
# then of the stronger models' spread, scatter and distance from the sources.
ABILITY_WEIGHT, TODAY_WEIGHT = 4.0, 0.32
SPREAD_WEIGHT, SCATTER_WEIGHT, DISTANCE_WEIGHT = 1.65, 1.3, 0.45
# Imagined lookalikes lie at these strides, then these further logits, with these odds in all.
NEAR, NEAR_ODDS = np.linspace(-0.5, 4, 12), 0.35
FAR, FAR_ODDS = np.array([0.2, 0.45, 0.8, 1.3, 2, 3, 5]), 0.02
# Four points that stand for a standard normal distribution.
_NODES = np.array([-1.5, -0.5, 0.5, 1.5])
_MASSES = np.array([0.135, 0.365, 0.365, 0.135], dtype=np.float32)


def answers_ahead(curves: ItemCurves, leads: Floats) -> Floats:
    """Leads × items: the expected scores of models this many logits above the best source.

    Past it, every item rises at the typical slope: an item's own slope among weaker models turned
    out to say little about its slope there.
    """
    leads = leads.astype(np.float32)
    beyond = np.maximum(leads, 0)[:, None]
    logits = curves.logits(curves.abilities[-1] + np.minimum(leads, 0))
    return logistic((logits + beyond * curves.typical_slope) / np.sqrt(1 + DRIFT * beyond**2))


def with_stronger_models(curves: ItemCurves, stride: float) -> Population:
    today = like_the_sources(curves, ABILITY_WEIGHT)
    expected = answers_ahead(curves, (LEAD + SPREAD * _NODES) * stride)
    mean = _MASSES @ expected
    spread = (expected - mean) * np.sqrt(SPREAD_WEIGHT * _MASSES)[:, None]
    distance = (mean - curves.answers.mean(axis=0)) * DISTANCE_WEIGHT**0.5
    scatter = SCATTER_WEIGHT * curves.dispersion * (_MASSES @ (expected * (1 - expected)))
    factors = np.vstack([today.factors, spread, distance])
    return Population(factors, TODAY_WEIGHT * today.noise + scatter)


def imagined(curves: ItemCurves, stride: float) -> Imagined:
    leads = np.r_[NEAR * stride, NEAR[-1] * stride + FAR]
    odds = np.r_[np.full(len(NEAR), NEAR_ODDS / len(NEAR)), np.full(len(FAR), FAR_ODDS / len(FAR))]
    return Imagined(answers_ahead(curves, leads), odds)


class Horizon:
    """For new models of any strength, at some cost on those that resemble the sources."""

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Lookalikes:
        curves = ItemCurves.fit(sources, tilt=TILT)
        stride = USUAL_STRIDE * (float(curves.abilities.std()) / USUAL_STRIDE) ** STRIDE_POWER
        population = stratified(with_stronger_models(curves, stride), sources.group_codes)
        chooser = Conditioning(population, luck(sources, rng))
        return Lookalikes(chooser, curves, imagined(curves, stride))


HORIZON = Horizon()
