"""The IRT fitter's array core: variational Bayes by reweighted least squares.

Each model's abilities and each item's parameters get a normal posterior. An iteration replaces the
likelihood by a quadratic around the present logits, solves for every item and then every model,
standardises the abilities, and re-estimates the items' prior from the items.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from analysis.arrays import Bools, Floats, logistic
from analysis.irt.algebra import principal_components
from analysis.irt.normals import Normals

TOLERANCE = 1e-3
MOST_ITERATIONS = 1000
# The items' prior starts at these values, which then count as this many items.
PRIOR_ITEMS = 4.0
SLOPE_MEAN, SLOPE_SD, INTERCEPT_SD = 1.0, 0.7, 2.0
# Where abilities could explain every answer, slopes and their prior would grow without end.
STEEPEST_RMS, WIDEST_SD = 5.0, 5.0
# The prior of a guessing floor counts as this many answers with this mean.
GUESS_ANSWERS, GUESS_MEAN = 10.0, 0.15

# Blocks this small stay in cache, and the allocator reuses their memory.
_BLOCK_CELLS, _FEWEST_IN_BLOCK = 30_000, 100
_SINGLE = np.float32


class Posterior(NamedTuple):
    """An item is (slopes, intercept) and a model (abilities, 1), so a logit is their product."""

    items: Normals
    models: Normals
    guessing: Floats
    iterations: int
    converged: bool


class _Quadratic(NamedTuple):
    """The log-likelihood of each cell near its present logit z, as target·z − weight·z²/2."""

    weight: Floats
    target: Floats


def fit_posterior(
    answers: Floats,
    model: str = "2pl",
    dimensions: int = 1,
    *,
    dispersion: float = 1.0,
    tolerance: float = TOLERANCE,
    most_iterations: int = MOST_ITERATIONS,
    tick: Callable[[], object] = lambda: None,
) -> Posterior:
    """Fit models × items answers in [0, 1], NaN where missing, whose variance is dispersion·p(1−p).

    It has converged when an iteration moves the logits by under `tolerance` (root mean square),
    or proportionally less for answers with less noise.
    """
    fit = _Fit(answers, model, dimensions, dispersion)
    iterations, change = 0, np.inf
    while change >= tolerance and iterations < most_iterations:
        change = fit.iterate() / dispersion**0.5
        iterations += 1
        tick()
    fit.orient()
    return Posterior(fit.items, fit.models, fit.guessing, iterations, change < tolerance)


class _Fit:
    def __init__(self, answers: Floats, model: str, dimensions: int, dispersion: float) -> None:
        self.model, self.dimensions = model, dimensions
        self.answers = np.array(answers.T, dtype=_SINGLE, order="C")
        absent = np.isnan(self.answers)
        self.answers[absent] = 0
        self.present = ~absent if absent.any() else None
        self.precision = _SINGLE(1 / dispersion)
        self.items, self.models = _starting_point(self.answers, ~absent, dimensions)
        self.guessing = np.full(len(self.answers), GUESS_MEAN * (model == "3pl"), dtype=_SINGLE)
        self.first_mean = np.r_[SLOPE_MEAN, np.zeros(dimensions)]
        self.first_spread = np.diag([SLOPE_SD**2 / dimensions] * dimensions + [INTERCEPT_SD**2])
        self._set_prior(self.first_mean, self.first_spread)

    def iterate(self) -> float:
        """Update everything once, and return how far the logits moved."""
        items_before, models_before = self.items.mean.copy(), self.models.mean.copy()
        moments = self.models.moments()
        curvature, pull = np.zeros_like(moments), np.zeros_like(self.models.mean)
        for block in self._blocks():
            quadratic = self._update_items(block, moments)
            items = self.items.part(block)
            say = self._say_in_abilities(items)
            curvature += (items.moments() * say) @ quadratic.weight
            pull += (items.mean * say) @ quadratic.target
        self._update_models(curvature, pull)
        self._standardise()
        self._limit_slopes()
        self._update_prior()
        return _logit_change(items_before, models_before, self.items.mean, self.models.mean)

    def _blocks(self) -> Iterator[slice]:
        items, models = self.answers.shape
        step = max(_FEWEST_IN_BLOCK, _BLOCK_CELLS // models)
        return (slice(start, start + step) for start in range(0, items, step))

    def _update_items(self, block: slice, moments: Floats) -> _Quadratic:
        items = self.items.part(block)
        logits = items.mean.T @ self.models.mean
        variances = items.moments().T @ moments - logits * logits
        known, steepness = _averaged_curve(logits, variances)
        trust = self.precision if self.present is None else self.precision * self.present[block]
        answers: Floats = self.answers[block]
        if self.model == "3pl":
            shifted = logits - np.log(self.guessing[block, None])
            not_luck, hidden = _averaged_curve(shifted, variances)
            steepness = np.maximum(steepness - answers * hidden, 0)
            answers = answers * not_luck
            self._update_guessing(block, answers)
        weight = trust * steepness
        quadratic = _Quadratic(weight, trust * (answers - known) + weight * logits)
        curvature = (moments @ weight.T).reshape(items.covariance.shape) + self.prior_curvature
        pull = self.models.mean @ quadratic.target.T + self.prior_pull
        items.approach(curvature, pull, free=slice(1 if self.model == "1pl" else 0, None))
        return quadratic

    def _update_guessing(self, block: slice, known: Floats) -> None:
        """A floor is the share of right answers among those that were not known."""
        answers = self.answers[block]
        asked = answers.shape[1] if self.present is None else self.present[block].sum(axis=1)
        lucky, unknown = (answers - known).sum(axis=1), asked - known.sum(axis=1)
        self.guessing[block] = (lucky + GUESS_MEAN * GUESS_ANSWERS) / (unknown + GUESS_ANSWERS)

    def _say_in_abilities(self, items: Normals) -> Floats | float:
        """Items that work backwards have none, so that a right answer never lowers an ability."""
        if self.dimensions > 1 or self.model == "1pl":
            return 1.0
        # A steep ramp and not a step, over which the iteration could cycle.
        ramp: Floats = np.clip(4 * items.mean[0] / np.sqrt(items.covariance[0, 0]), 0, 1)
        return ramp

    def _update_models(self, curvature: Floats, pull: Floats) -> None:
        prior = np.eye(len(pull), dtype=_SINGLE)[:, :, None]
        curvature = curvature.reshape(len(pull), len(pull), -1) + prior
        self.models.approach(curvature, pull, free=slice(self.dimensions))

    def _standardise(self) -> None:
        """Give abilities mean 0 and covariance I; the items make up for it, so no logit moves."""
        variances, axes = np.linalg.eigh(self.models.spread()[:-1, :-1])
        whitening = axes / np.sqrt(variances) @ axes.T
        self._transform(whitening, -whitening @ self.models.mean[:-1].mean(axis=1))

    def _limit_slopes(self) -> None:
        steepness = np.linalg.norm(self.items.mean[:-1]) / np.sqrt(len(self.answers))
        if steepness > STEEPEST_RMS:
            self.items.transform(np.eye(self.dimensions + 1) * STEEPEST_RMS / steepness)

    def _transform(self, matrix: Floats, shift: Floats) -> None:
        affine = np.eye(self.dimensions + 1)
        affine[:-1] = np.c_[matrix, shift]
        self.models.transform(affine)
        self.models.mean[-1] = 1
        self.items.transform(np.linalg.inv(affine).T)

    def _update_prior(self) -> None:
        share = len(self.answers) / (len(self.answers) + PRIOR_ITEMS)
        self._set_prior(
            share * self.items.mean.mean(axis=1) + (1 - share) * self.first_mean,
            share * self.items.spread() + (1 - share) * self.first_spread,
        )

    def _set_prior(self, mean: Floats, spread: Floats) -> None:
        variances, axes = np.linalg.eigh(spread)
        precision = axes / np.minimum(variances, WIDEST_SD**2) @ axes.T
        self.prior_curvature = precision[:, :, None].astype(_SINGLE)
        self.prior_pull = (precision @ mean)[:, None].astype(_SINGLE)

    def orient(self) -> None:
        """Turn the first axis to where scores rise, and order the others by the slopes' size."""
        if self.dimensions == 1:
            return
        slopes = self.items.mean[:-1].astype(np.float64)
        ease = logistic(self.items.mean[-1])
        rise = slopes @ (ease * (1 - ease))
        others = np.linalg.qr(rise[:, None], mode="complete")[0][:, 1:]
        others = others @ np.linalg.eigh(others.T @ slopes @ slopes.T @ others)[1][:, ::-1]
        others *= np.where(((others.T @ slopes) ** 3).sum(axis=1) < 0, -1, 1)
        if rise.any():
            self._transform(np.c_[rise / np.linalg.norm(rise), others].T, np.zeros_like(rise))


def _averaged_curve(logits: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """The logistic curve and its slope, averaged over normal logits by three-point quadrature."""
    half, reach = 0.5 * logits, np.sqrt(0.75 * np.maximum(variances, 1e-3))
    above, below = np.tanh(half + reach), np.tanh(half - reach)
    return 0.5 + np.tanh(half) / 3 + (above + below) / 12, 0.125 * (above - below) / reach


def _logit_change(items: Floats, models: Floats, new_items: Floats, new_models: Floats) -> float:
    """The root mean square change over all cells, from the factors alone."""
    left = np.vstack([new_items, -items], dtype=np.float64)
    right = np.vstack([new_models, models], dtype=np.float64)
    total = ((left @ left.T) * (right @ right.T)).sum()
    return float(np.sqrt(abs(total) / (items.shape[1] * models.shape[1])))


def _starting_point(answers: Floats, present: Bools, dimensions: int) -> tuple[Normals, Normals]:
    """The first ability from each model's lead over the items' means; others from what is left."""
    ease = ((answers.sum(axis=1) + 0.5) / (present.sum(axis=1) + 1)).astype(_SINGLE)
    residuals = (answers - ease[:, None]) * present
    lead = residuals.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    abilities = np.zeros((dimensions + 1, len(lead)), dtype=_SINGLE)
    abilities[0] = lead - lead.mean()
    slope = abilities[0].std() / (ease * (1 - ease)).mean()
    if dimensions > 1:
        unit = abilities[0] / (np.linalg.norm(abilities[0]) + _SINGLE(1e-12))
        residuals -= np.outer(residuals @ unit, unit)
        rest = principal_components(residuals.T, dimensions - 1, np.random.default_rng(0))
        abilities[1 : 1 + rest.shape[1]] = rest.T
    abilities /= abilities.std(axis=1, keepdims=True) + 1e-6
    abilities[-1] = 1
    parameters = np.zeros((dimensions + 1, len(ease)), dtype=_SINGLE)
    parameters[0], parameters[-1] = min(slope, SLOPE_MEAN), np.log(ease / (1 - ease))
    return Normals.at(parameters), Normals.at(abilities)
