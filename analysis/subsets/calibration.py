"""From the errors on held-out models to intervals and to the chance that an order holds."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, stdtrit

from analysis.arrays import Floats
from analysis.subsets.record import Calibration

# Above this quantile of the known models' scores, an estimate starts to be an extrapolation.
KNEE_QUANTILE = 0.75
GROWTH, GROWTH_POWER = 0.45, 0.75
# The strongest known models lie closer together than tomorrow's will, and one subset orders them in
# all trials. So their own figure is held within these shares of the other models', and counts in
# part.
STRONGER_LIMITS, STRONGER_SHARE = (0.25, 1.0), 0.55
# Errors have heavy tails, so the log-odds of an order grow a little more slowly than the lead.
ORDER_POWER = 0.82
# The logistic curve with this slope is nearest to the normal distribution function.
_PROBIT = 1.7
_LEAST_SLOPE = 0.05
_MOST_PAIRS = 200_000
_TIE = 1e-9


class HeldOut(NamedTuple):
    """Trials × targets, on the raw oriented scale."""

    full: Floats
    estimate: Floats


def calibrate(similar: HeldOut, stronger: HeldOut, full_scores: Floats) -> Calibration:
    """Regress the estimate on the full score, so that intervals hold at every level of score.

    The reverse regression gives narrower intervals, but they lean towards the known models and
    would miss most stronger ones.
    """
    full, estimate = similar.full.ravel(), similar.estimate.ravel()
    tiny = _TIE * (float(np.abs(full_scores).max()) or 1.0)
    slope = 1.0
    if full.std() > tiny:
        slope = max(float(np.cov(full, estimate, bias=True)[0, 1] / full.var()), _LEAST_SLOPE)
    offset = float(estimate.mean() - slope * full.mean())
    error = max(float((estimate - slope * full).std()) / slope, tiny)
    usual = _order_slope(similar, tiny)
    weaker = float(np.clip(_order_slope(stronger, tiny) / (usual or 1), *STRONGER_LIMITS))
    return Calibration(
        offset=offset,
        slope=slope,
        error=error,
        knee=float(np.quantile(full_scores, KNEE_QUANTILE)),
        growth=GROWTH * (error / max(float(full_scores.std()), error / 4)) ** GROWTH_POWER,
        degrees_of_freedom=len(full_scores) - 2,
        order_similar=usual,
        order_stronger=usual * weaker**STRONGER_SHARE,
        order_power=ORDER_POWER,
    )


def _order_slope(held_out: HeldOut, tiny: float) -> float:
    """Logistic regression, through the origin, of "the order held" on a power of the lead."""
    first, second = np.triu_indices(held_out.full.shape[1], 1)
    trials = max(1, _MOST_PAIRS // len(first))
    gap, lead = ((part[:trials, first] - part[:trials, second]).ravel() for part in held_out)
    apart = (np.abs(gap) > tiny) & (np.abs(lead) > tiny)
    if not apart.any():
        return 0.0
    held, lead = (gap * lead > 0)[apart], np.abs(lead[apart]) ** ORDER_POWER
    lead /= (unit := float(lead.mean()))
    # A weak prior keeps the slope finite when every order held.
    slope, prior = 0.0, 0.05
    for _ in range(25):
        chance = expit(slope * lead)
        pull = lead @ (held - chance) - prior * slope
        slope += pull / (lead**2 @ (chance * (1 - chance)) + prior)
    return max(float(slope), 0.0) / unit


def implied_score(calibration: Calibration, estimate: Floats) -> Floats:
    """The full score of the models that get this estimate on average."""
    return (estimate - calibration.offset) / calibration.slope


def limits(calibration: Calibration, estimate: Floats, level: float) -> tuple[Floats, Floats]:
    """An interval for the full score, which always holds the estimate itself."""
    centre = implied_score(calibration, estimate)
    beyond = np.maximum(centre - calibration.knee, 0)
    spread = np.hypot(calibration.error, calibration.growth * beyond)
    reach = stdtrit(calibration.degrees_of_freedom, (1 + level) / 2) * spread
    return np.minimum(centre - reach, estimate), np.maximum(centre + reach, estimate)


def order_probability(
    calibration: Calibration, ahead: Floats, behind: Floats, doubt: Floats
) -> Floats:
    """The chance that the model with the estimate `ahead` also leads on the full benchmark.

    `doubt` is the standard deviation that missing answers add to the lead.
    """
    level = implied_score(calibration, (ahead + behind) / 2)
    strong = expit(_PROBIT * (level - calibration.knee) / calibration.error)
    slope = calibration.order_similar * (1 - strong) + calibration.order_stronger * strong
    lead = (ahead - behind) / np.hypot(1, doubt / (calibration.slope * calibration.error))
    chance: Floats = expit(slope * lead**calibration.order_power)
    return chance
