"""Two selectors done step by step as the MDAD paper's authors do them, with their libraries.

On the same input as ours, they tell a difference of method from a difference of data.
"""

from itertools import product

import numpy as np

from analysis.selection.protocol import WeightedChoice, plain_mean


class PlainDiversity:
    """scikit-learn's PCA, raw monomials and DPPy's sampler."""

    name = "diversity, authors' steps"

    def fit(self, sources, *, rng):
        from sklearn.decomposition import PCA

        self.state = np.random.RandomState(rng.integers(2**31))
        analyser = PCA(4, svd_solver="randomized", random_state=self.state)
        points = analyser.fit_transform(sources.values.T)
        low, high = np.quantile(points, [0.01, 0.99], axis=0)
        self.kept = np.flatnonzero(((low <= points) & (points <= high)).all(axis=1))
        points = points[self.kept]
        self.points = 0.99 * (2 * (points - points.min(axis=0)) / np.ptp(points, axis=0) - 1)
        return self

    def subset(self, size):
        from dppy.finite_dpps import FiniteDPP

        powers = np.array(sorted(product(range(6), repeat=4), key=max)[:size])
        basis = np.linalg.qr((self.points[:, None] ** powers).prod(axis=2))[0]
        process = FiniteDPP("correlation", projection=True, K_eig_dec=(np.ones(size), basis))
        return plain_mean(self.kept[process.sample_exact(mode="GS", random_state=self.state)])


class RoundedDifficulty:
    """Each stratum's share is rounded, so its items get a weight of their own.

    The authors keep any excess over the size; a study takes exactly the size, so it is dropped.
    """

    name = "difficulty, authors' steps"

    def fit(self, sources, *, rng):
        from sklearn.cluster import KMeans

        ease = sources.values.mean(axis=0)[:, None]
        self.strata, self.rng = KMeans(10, n_init=1, random_state=42).fit_predict(ease), rng
        return self

    def subset(self, size):
        counts = np.bincount(self.strata)
        shares = np.round(size * counts / counts.sum()).astype(int)
        order = self.rng.permutation(len(self.strata))
        drawn = np.concatenate([order[self.strata[order] == s][:n] for s, n in enumerate(shares)])
        spare = self.rng.permutation(np.setdiff1d(order, drawn))
        items = np.concatenate([self.rng.permutation(drawn), spare])[:size]
        chances = np.where(shares > 0, shares / counts, size / counts.sum())[self.strata[items]]
        return WeightedChoice(items, 1 / chances / counts.sum())
