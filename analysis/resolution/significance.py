"""Two-sided tests and confidence intervals for paired gaps, and corrections for making many."""

from collections.abc import Callable

import numpy as np
from scipy import special

from analysis.arrays import Bools, Floats
from analysis.resolution.paired import Differences

TESTS = {"exact": "exact McNemar", "mid-p": "mid-p McNemar", "chi2": "χ² McNemar"}
CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "bh": "Benjamini-Hochberg"}
_BISECTIONS = 44


def p_values(paired: Differences, test: str = "exact") -> Floats:
    """McNemar's test for 0/1 scores. Otherwise the paired t-test, or the exact sign-flip test
    where few differences are non-zero or all are equal."""
    if paired.wins is not None and paired.losses is not None:
        return mcnemar(paired.wins, paired.losses, test)
    assert paired.sign_flip_p is not None
    freedom = paired.n_effective - 1
    by_t = t_test(paired.gap, _standard_error(paired.variance, paired), freedom)
    return np.where(np.isnan(paired.sign_flip_p), by_t, paired.sign_flip_p)


def names_of_tests(paired: Differences, test: str = "exact") -> list[str]:
    """The test that `p_values` applies to each pair."""
    if paired.sign_flip_p is None:
        return [TESTS[test]] * len(paired.gap)
    return ["paired t" if by_t else "sign-flip" for by_t in np.isnan(paired.sign_flip_p).tolist()]


def mcnemar(wins: Floats, losses: Floats, test: str = "exact") -> Floats:
    """p-values from discordant counts. `chi2` has no continuity correction."""
    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    if test == "chi2":
        doubled = 2 * special.ndtr((fewer - more) / np.sqrt(np.maximum(fewer + more, 1)))
    elif test == "mid-p":
        doubled = binomial_cdf(fewer, fewer + more) + binomial_cdf(fewer - 1, fewer + more)
    else:
        doubled = 2 * binomial_cdf(fewer, fewer + more)
    return np.where(fewer == more, 1.0, np.minimum(doubled, 1.0))


def binomial_cdf(count: Floats, trials: Floats, chance: float = 0.5) -> Floats:
    inside = special.betainc(np.maximum(trials - count, 1), np.maximum(count + 1, 1), 1 - chance)
    return np.where(count < 0, 0.0, np.where(count >= trials, 1.0, inside))


def t_test(gap: Floats, error: Floats, freedom: float) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(gap == 0, 1.0, 2 * special.stdtr(freedom, -np.abs(gap) / error))


def t_interval(gap: Floats, error: Floats, freedom: float, alpha: float) -> tuple[Floats, Floats]:
    radius = -special.stdtrit(freedom, alpha / 2) * error if freedom > 0 else np.inf
    return gap - radius, gap + radius


def intervals(paired: Differences, alpha: float = 0.05) -> tuple[Floats, Floats]:
    """1 − α intervals for the gaps: Tango's score interval for 0/1 scores, otherwise Student's.

    Where the sign-flip test applies, the variance gains two imagined differences, one each way, as
    large as the largest seen (for identical models, as the scale). So no interval has zero width.
    """
    if paired.wins is not None and paired.losses is not None:
        wins, losses, n, z = paired.wins, paired.losses, paired.n, -special.ndtri(alpha / 2)
        return 0.0 - _tango_limit(losses, wins, n, z), _tango_limit(wins, losses, n, z)
    assert paired.largest is not None
    imagined = np.nan_to_num(np.where(paired.largest == 0, paired.span, paired.largest))
    error = _standard_error(paired.variance + 2 * imagined**2 / paired.n, paired)
    return paired.clipped(*t_interval(paired.gap, error, paired.n_effective - 1, alpha))


def adjust(p: Floats, correction: str = "holm") -> Floats:
    """p-values adjusted for the whole family `p`.

    `holm` and `bonferroni` bound the chance of any false claim, and `bh` the expected share of
    claims that are false.
    """
    if correction == "bonferroni":
        return np.minimum(p * len(p), 1.0)
    order, place = np.argsort(p), np.arange(len(p))
    adjusted = np.empty(len(p))
    if correction == "holm":
        adjusted[order] = np.maximum.accumulate(p[order] * (len(p) - place))
    else:
        adjusted[order] = np.minimum.accumulate((p[order] * len(p) / (place + 1))[::-1])[::-1]
    return np.minimum(adjusted, 1.0)


def bisect(beyond: Callable[[Floats], Bools], low: Floats, high: Floats) -> Floats:
    """For each entry, the point between `low` and `high` at which `beyond` turns true."""
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        past = beyond(middle)
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    return high


def _standard_error(variance: Floats, paired: Differences) -> Floats:
    return np.sqrt(variance / max(paired.n - 1, 1))


def _tango_limit(wins: Floats, losses: Floats, n: int, z: float) -> Floats:
    """The largest gap that the score test accepts (Tango 1998), solved once per distinct count."""
    _, kept, repeats = np.unique(wins * (n + 1) + losses, return_index=True, return_inverse=True)
    won, lost = wins[kept] / n, losses[kept] / n

    def rejected(gap: Floats) -> Bools:
        slope, spread = won + lost - (2 - won + lost) * gap, gap * (1 - gap)
        likeliest_loss = (slope + np.sqrt(np.maximum(slope**2 + 8 * lost * spread, 0))) / 4
        outside: Bools = n * (gap - won + lost) ** 2 > z**2 * (2 * likeliest_loss + spread)
        return outside

    return bisect(rejected, won - lost, np.ones_like(won))[repeats]
