"""The true power of the default tests, and the items at which it reaches a target."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.arrays import Floats
from analysis.resolution.paired import FEW
from analysis.resolution.significance import binomial_cdf
from analysis.resolution.sizing import Standard

# Past this many discordant items, or items of graded scores, the normal curve is as good as exact.
_NORMAL_FROM = 100_000
# Counts of discordant items beyond this many standard deviations have no weight.
_REACH = 8


@dataclass(frozen=True)
class Effect:
    """A true gap and the variance of the per-item differences around it, in raw units."""

    gap: float
    variance: float
    binary: bool

    def with_gap(self, gap: float) -> "Effect":
        """The same noise around another gap, as far as 0/1 scores allow: two such models must
        differ on a share of the items between the gap and 1."""
        if not self.binary:
            return Effect(gap, self.variance, binary=False)
        gap = min(gap, 1 - 1e-9)
        return Effect(gap, min(max(self.variance, gap - gap**2), 1 - gap**2), binary=True)

    def wald_power(self, n: int, standard: Standard, handicap: float = 0) -> float:
        signal = abs(self.gap) * math.sqrt(n / self.variance)
        return float(special.ndtr(np.array([signal, -signal]) - standard.z_alpha - handicap).sum())

    def exact_power(self, n: int, standard: Standard) -> float:
        """The chance that the exact McNemar test, or for graded scores the t-test, rejects.

        For graded scores it takes the differences to be normal.
        """
        if n < standard.fewest_items:
            return 0.0
        if self.binary:
            return self._mcnemar_power(n, standard)
        if n > _NORMAL_FROM:
            return self.wald_power(n, standard)
        from scipy.stats import nct

        signal = abs(self.gap) * math.sqrt(n / self.variance)
        critical = -special.stdtrit(n - 1, standard.alpha / 2)
        return float(nct.sf(critical, n - 1, [signal, -signal]).sum())

    def exact_items(self, standard: Standard) -> float:
        """The items at which `exact_power` reaches the standard's; infinite for no gap.

        Graded scores get more than `FEW`, because the t-test applies only from there.
        """
        wald = float(standard.required(self.gap, self.variance))
        if wald > 1e15:
            return wald
        low, high = 1 if self.binary else FEW + 1, math.ceil(wald) + FEW + 1
        while self.exact_power(high, standard) < standard.power:
            low, high = high, 2 * high
        return low + bisect_left(
            range(low, high), True, key=lambda n: self.exact_power(n, standard) >= standard.power
        )

    def _mcnemar_power(self, n: int, standard: Standard) -> float:
        """Averages the sign test's power over the binomial count of discordant items."""
        rate = min(self.variance + self.gap**2, 1.0)
        if n * rate > _NORMAL_FROM:
            spread = math.sqrt(n * self.variance)
            threshold = (standard.z_alpha * math.sqrt(n * rate) + 1) / spread
            return self.wald_power(n, standard, handicap=threshold - standard.z_alpha)
        reach = _REACH * (math.sqrt(n * rate * (1 - rate)) + 1)
        discordant = np.arange(max(0, int(n * rate - reach)), min(n, int(n * rate + reach)) + 1.0)
        weights = binomial_cdf(discordant, 0 * discordant + n, rate)
        weights -= binomial_cdf(discordant - 1, 0 * discordant + n, rate)
        most = _most_losses(discordant, standard)
        loss = max(0.0, (1 - abs(self.gap) / rate) / 2)
        rejected = binomial_cdf(most, discordant, loss) + binomial_cdf(most, discordant, 1 - loss)
        return float(np.clip(weights @ rejected, 0, 1))


def _most_losses(discordant: Floats, standard: Standard) -> Floats:
    """The most losses that the exact test still finds significant; −1 if even none will not do."""
    most = np.maximum(np.floor((discordant - standard.z_alpha * np.sqrt(discordant) - 1) / 2), -1)
    while (too_many := 2 * binomial_cdf(most, discordant) > standard.alpha).any():
        most -= too_many
    while (room := 2 * binomial_cdf(most + 1, discordant) <= standard.alpha).any():
        most += room
    return most
