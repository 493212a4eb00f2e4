"""A new model's full score, from the known models whose answers look like its own."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.selection.conditioning import Conditioning
from analysis.selection.item_curves import ItemCurves

# A source's profile is this much its own answers, and otherwise its curve and its neighbours'.
OWN_SHARE = 0.4
# Neighbours count by exp(NEARNESS × the correlation of residuals), against a few strangers at 0.4.
NEARNESS, STRANGERS, STRANGER_LIKENESS = 8.0, 3.0, 0.4
LEAST_CHANCE = 0.03
# Answers are not independent, so k of them count as FULL_EVIDENCE^p × k^(1 − p).
FULL_EVIDENCE, TEMPERING = 10, 0.7
# How much of the linear prediction for the other items is kept beside the lookalikes'.
LINEAR_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class MixtureChoice:
    """The estimate is `answers @ weights + softmax(biases + answers @ slopes.T) @ offsets`."""

    items: Ints
    weights: Floats
    biases: Floats
    slopes: Floats
    offsets: Floats

    def estimate(self, answers: Floats) -> Floats:
        return answers @ self.weights + self._shares(answers) @ self.offsets

    def effects(self, answers: Floats) -> Floats:
        """How fast the estimate rises with each answer, on average over these models."""
        shares = self._shares(answers)
        pulls = shares * (self.offsets - (shares @ self.offsets)[:, None])
        effects: Floats = self.weights + pulls.mean(axis=0) @ self.slopes
        return effects

    def _shares(self, answers: Floats) -> Floats:
        logits = self.biases + answers @ self.slopes.T
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares


@dataclass(frozen=True, eq=False)
class Imagined:
    """Models × items of expected scores in [0, 1], with prior odds against all the sources."""

    answers: Floats
    odds: Floats


class Lookalikes:
    """Subsets whose estimate is a posterior mean over the sources and any imagined models.

    Each lookalike proposes its own full score, corrected by the weighted differences between the
    new model's answers and its own. With every item in, all propose the true score.
    """

    def __init__(
        self, chooser: Conditioning, curves: ItemCurves, imagined: Imagined | None = None
    ) -> None:
        self._chooser, self._curves = chooser, curves
        self._imagined = imagined or Imagined(curves.answers[:0], np.ones(0))
        known = (curves.answers, self._imagined.answers)
        self._full = np.concatenate([part.mean(axis=1, dtype=np.float64) for part in known])
        odds = np.r_[np.ones(len(curves.answers)), len(curves.answers) * self._imagined.odds]
        self._log_prior = np.log(odds)
        self._neighbours = _neighbours(curves.residuals)

    def subset(self, size: int) -> MixtureChoice:
        curves = self._curves
        items, linear = self._chooser.choose(size)
        weights = (1 + LINEAR_SHARE * (linear - 1)) / curves.answers.shape[1]
        answers = np.vstack([curves.answers[:, items], self._imagined.answers[:, items]])
        offsets = curves.low * (1 - weights.sum()) + curves.span * (self._full - answers @ weights)
        chances = self._profiles(items, answers)
        evidence = (FULL_EVIDENCE / max(size, FULL_EVIDENCE)) ** TEMPERING / curves.dispersion
        failing = np.log1p(-chances)
        slopes = evidence / curves.span * (np.log(chances) - failing).astype(np.float64)
        biases = self._log_prior + evidence * failing.sum(axis=1) - curves.low * slopes.sum(axis=1)
        return MixtureChoice(items, weights, biases, slopes, offsets)

    def _profiles(self, items: Ints, answers: Floats) -> Floats:
        """What a model that resembles each lookalike is expected to score on these items."""
        residuals, profiles = self._curves.residuals[:, items], answers.copy()
        profiles[: len(residuals)] += (1 - OWN_SHARE) * (self._neighbours @ residuals - residuals)
        least = LEAST_CHANCE * self._curves.dispersion
        return np.clip(profiles, least, 1 - least)


def _neighbours(residuals: Floats) -> Floats:
    """Sources × sources: how much each borrows from the others' residuals."""
    products = residuals @ residuals.T
    lengths = np.sqrt(np.diag(products)) + np.float32(1e-9)
    closeness = np.exp(NEARNESS * (products / lengths / lengths[:, None] - STRANGER_LIKENESS))
    np.fill_diagonal(closeness, 0)
    shares: Floats = closeness / (closeness.sum(axis=1, keepdims=True) + STRANGERS)
    return shares
