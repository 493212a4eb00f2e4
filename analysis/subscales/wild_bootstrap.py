"""Least squares with clustered errors, and tests by the wild cluster bootstrap."""

import numpy as np
from scipy import special

from analysis.arrays import Floats, Ints

# Webb's six weights, which unlike two still give many distinct draws with few clusters.
_WEIGHTS = np.sqrt([0.5, 1, 1.5]) * np.array([[-1], [1]])
_BLOCK_CELLS = 1 << 21


class ClusteredFit:
    """The regression of `outcome` on a full-rank `design`, with errors clustered by 0, 1, …."""

    def __init__(self, design: Floats, outcome: Floats, clusters: Ints) -> None:
        self._design, self._outcome, self._clusters = design, outcome, clusters
        self.n_clusters = int(clusters.max()) + 1
        self._bread = np.linalg.inv(design.T @ design)
        self.coefficients: Floats = self._bread @ design.T @ outcome
        rows, columns = design.shape
        self._inflation = self.n_clusters / (self.n_clusters - 1) * (rows - 1) / (rows - columns)
        pulls = self._pulls(outcome - design @ self.coefficients)
        self.covariance: Floats = self._inflation * pulls.T @ pulls

    def test(
        self, tested: Ints, n_resamples: int, draw: np.random.Generator
    ) -> tuple[float, float]:
        """p-values for "these coefficients are all 0": by the F distribution, and by bootstrap.

        The bootstrap refits under the null, with each cluster's residuals scaled by a random weight
        (Cameron, Gelbach and Miller 2008). Both are NaN with too few clusters for the test.
        """
        covariance = self.covariance[np.ix_(tested, tested)]
        if len(tested) >= self.n_clusters or not np.trace(covariance) > 0:
            return np.nan, np.nan
        observed = float(_wald(self.coefficients[tested], covariance))
        by_f = special.fdtrc(len(tested), self.n_clusters - 1, observed / len(tested))
        weights = draw.choice(_WEIGHTS.ravel(), (n_resamples, self.n_clusters))
        reached = (self.resampled(tested, weights) >= observed * (1 - 1e-9)).sum()
        return float(by_f), float((1 + reached) / (1 + n_resamples))

    def resampled(self, tested: Ints, weights: Floats) -> Floats:
        """The Wald statistic for each row of cluster weights, from sums over clusters alone."""
        null = np.delete(self._design, tested, axis=1)
        pulls = self._pulls(self._outcome - null @ np.linalg.lstsq(null, self._outcome)[0])
        leverage = np.stack([self._pulls(column)[:, tested].ravel() for column in self._design.T])
        statistics = []
        for block in np.array_split(weights, 1 + weights.size * len(tested) // _BLOCK_CELLS):
            shifts = block @ pulls
            refitted = block[:, :, None] * pulls[:, tested]
            refitted -= (shifts @ leverage).reshape(refitted.shape)
            covariances = self._inflation * refitted.transpose(0, 2, 1) @ refitted
            statistics.append(_wald(shifts[:, tested], covariances))
        return np.concatenate(statistics)

    def _pulls(self, residuals: Floats) -> Floats:
        """How far each cluster's residuals move each coefficient."""
        sums = [np.bincount(self._clusters, column * residuals) for column in self._design.T]
        return np.column_stack(sums) @ self._bread


def _wald(estimates: Floats, covariances: Floats) -> Floats:
    precisions = np.linalg.pinv(covariances, hermitian=True)
    return np.asarray(np.einsum("...i,...ij,...j->...", estimates, precisions, estimates))
