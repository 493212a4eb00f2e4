"""Each model's mean over all items, estimated from the ratings so far."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.allocation.state import State
from analysis.arrays import Floats

# Priors, as the number of a model's own ratings that the pool of all models is worth.
VARIANCE_PRIOR = 100
LOADING_PRIOR = 50
FACTOR_SWEEPS = 3
# Far below any real variance, in units of the pooled one. It keeps divisions finite.
TINY = 1e-12


class Estimate(NamedTuple):
    """Per model: the estimated mean, and the variance of its error.

    `variances` leaves out error that all models share, so it suits comparisons; `own_variances`
    keeps it. Both are 0 for a model rated on every item.
    """

    means: Floats
    variances: Floats
    own_variances: Floats


class Sample(NamedTuple):
    """The ratings about each model's own mean, in units of the pooled standard deviation."""

    rated: Floats
    centred: Floats
    counts: Floats
    means: Floats
    squares: Floats
    unit: float
    n_items: int

    @classmethod
    def of(cls, state: State) -> "Sample":
        """A model with no rating counts as having one, at the mean of all ratings."""
        rated, values = state.rated[:, : state.reach], state.values[:, : state.reach]
        counts, sums = rated.sum(axis=1), values.sum(axis=1)
        means = np.where(counts, sums / np.maximum(counts, 1), sums.sum() / max(counts.sum(), 1))
        centred = (values - means[:, None]) * rated
        squares = np.einsum("ij,ij->i", centred, centred)
        counts = np.maximum(counts, 1)
        pooled = squares.sum() / max((counts - 1).sum(), 1)
        unit = float(np.sqrt(pooled or means.var() or 1))
        centred /= unit
        return cls(rated, centred, counts, means / unit, squares / unit**2, unit, state.n_items)

    def moderated(self, squares: Floats) -> Floats:
        """Each model's variance, from its sum of squares, shrunk to the pool's."""
        freedom = self.counts - 1
        pool = squares.sum() / freedom.sum() if self.squares.any() else 1.0
        variances: Floats = (squares + VARIANCE_PRIOR * pool) / (freedom + VARIANCE_PRIOR)
        return np.maximum(variances, TINY)

    def estimate(self, means: Floats, noise: Floats) -> Estimate:
        """In the scores' own units, from the variance of one rating."""
        unseen = (1 / self.counts - 1 / self.n_items) * self.unit**2
        return Estimate(means * self.unit, noise * unseen, self.moderated(self.squares) * unseen)


def running_mean(state: State) -> Estimate:
    """The mean of each model's own ratings."""
    sample = Sample.of(state)
    return sample.estimate(sample.means, sample.moderated(sample.squares))


def additive_fit(state: State) -> Estimate:
    """Least squares for score = quality(model) + difficulty(item), at the mean rated item.

    Difficulties are eliminated, which leaves one linear equation per model. Models that share no
    item, even through others, are compared by their running means.
    """
    sample = Sample.of(state)
    rated, raters = sample.rated, sample.rated.sum(axis=0)
    shares = 1 / np.maximum(raters, 1)
    item_means = sample.centred.sum(axis=0) * shares
    # The equations fix only differences; a trace on the diagonal picks the smallest solution.
    system = np.diag(rated.sum(axis=1) + TINY * sample.counts) - (rated * shares) @ rated.T
    shifts = np.linalg.solve(system, -rated @ item_means)
    difficulties = item_means - shifts @ rated * shares
    residuals = sample.centred - (shifts[:, None] + difficulties) * rated
    rated_items = max(np.count_nonzero(raters), 1)
    freedom = (sample.counts - 1).sum()
    # Each item's difficulty uses up one degree of freedom.
    squares = (residuals**2).sum(axis=1) * freedom / max(freedom - rated_items + 1, 1)
    means = sample.means + shifts + difficulties.sum() / rated_items
    return sample.estimate(means, sample.moderated(squares))


def shrunk_fit(state: State) -> Estimate:
    """A one-factor fit, score = quality + loading × difficulty + noise, shrunk at every level.

    Difficulties are random effects, so an item with few raters moves little. Loadings and noise
    variances shrink to those of the pool: equal loadings give the additive fit. Each model's mean
    is corrected for how hard its own items were, then shrunk towards the other models' by its
    uncertainty. A model rated on every item keeps its exact mean.
    """
    sample = Sample.of(state)
    loadings, noise, difficulties = _one_factor(sample)
    luck = sample.rated @ difficulties / sample.counts - difficulties.sum() / sample.n_items
    return _towards_the_field(sample.estimate(sample.means - loadings * luck, noise))


def _one_factor(sample: Sample) -> tuple[Floats, Floats, Floats]:
    """Loadings, noise variances and standardised difficulties, by a few sweeps of EM."""
    rated, centred, counts = sample.rated, sample.centred, sample.counts
    loadings, noise = np.full(len(counts), 0.5**0.5), np.full(len(counts), 0.5)
    shifts = np.zeros(len(counts))

    def item_posterior() -> tuple[Floats, Floats]:
        pull = loadings / noise
        doubt = 1 / (1 + (pull * loadings) @ rated)
        return doubt * (pull @ centred - (pull * shifts) @ rated), doubt

    for _ in range(FACTOR_SWEEPS if sample.squares.any() else 0):
        difficulties, doubt = item_posterior()
        met = rated @ difficulties / counts
        spread = rated @ (difficulties**2 + doubt) - counts * met**2
        products = centred @ difficulties
        common = products.sum() / spread.sum()
        loadings = (products + LOADING_PRIOR * common) / (spread + LOADING_PRIOR)
        noise = sample.moderated(sample.squares - 2 * loadings * products + loadings**2 * spread)
        shifts = loadings * (difficulties.mean() - met)
    return loadings, noise, item_posterior()[0]


def _towards_the_field(estimate: Estimate) -> Estimate:
    """Empirical Bayes under a normal prior on the models' means."""
    means, variances, own_variances = estimate
    # Early on the models can look no more varied than noise; they are still not all equal.
    least = variances.mean() / 4
    if not least or len(means) < 2:
        return estimate
    between = max(means.var(ddof=1) - variances.mean(), least)
    for _ in range(2):
        weights = between / (between + variances)
        centre = weights @ means / weights.sum()
        excess = (means - centre) ** 2 * len(means) / (len(means) - 1) - variances
        between = max(weights**2 @ excess / (weights @ weights), least)
    pull = variances / (between + variances)
    return Estimate(means + pull * (centre - means), variances * (1 - pull), own_variances)


ESTIMATORS: dict[str, Callable[[State], Estimate]] = {
    "mean": running_mean,
    "additive": additive_fit,
    "shrunk": shrunk_fit,
}
