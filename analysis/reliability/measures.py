"""Every measure of one subset size and method, each with its bootstrap draws."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.reliability import mdad
from analysis.reliability.agreement import HIT, Rankings, Tally, tally
from analysis.reliability.bootstrap import Weights
from analysis.reliability.intervals import Estimate, Standard, estimate_mdad, estimate_mean


@dataclass(frozen=True, eq=False)
class Measures:
    """`curve` has a row per bucket of gaps: gap, pairs, agreement and its isotonic fit."""

    mdad: Estimate
    kendall_tau: Estimate
    estimation_error: Estimate
    mdad_paper: float
    agreement: float
    status: str
    tested_up_to: float
    share_below_mdad: float
    curve: pd.DataFrame

    def row(self) -> dict[str, float | str]:
        return {
            "mdad": self.mdad.value,
            "mdad_low": self.mdad.low,
            "mdad_high": self.mdad.high,
            "mdad_paper": self.mdad_paper,
            "agreement": self.agreement,
            "kendall_tau": self.kendall_tau.value,
            "estimation_error": self.estimation_error.value,
            "status": self.status,
            "tested_up_to": self.tested_up_to,
            "kendall_tau_low": self.kendall_tau.low,
            "kendall_tau_high": self.kendall_tau.high,
            "estimation_error_low": self.estimation_error.low,
            "estimation_error_high": self.estimation_error.high,
            "share_below_mdad": self.share_below_mdad,
            "pairs": int(self.curve["pairs"].sum()),
        }


def measure(rankings: Rankings, standard: Standard, weights: Weights) -> Measures:
    pairs = tally(rankings, standard.bucket_width)
    totals = pairs.counts.sum(axis=1)
    estimate, fitted = estimate_mdad(rankings, pairs, standard, weights)
    status = mdad.status_of(estimate.value)
    below = (totals[pairs.mean_gap < estimate.value].sum() + pairs.tied) / len(pairs.outcomes)
    return Measures(
        mdad=estimate,
        kendall_tau=_kendall_tau(rankings, pairs, standard, weights),
        estimation_error=_estimation_error(rankings, standard, weights),
        mdad_paper=mdad.paper_mdad(pairs, standard.bucket_width, standard.threshold),
        agreement=overall_agreement(pairs.counts),
        status=status,
        tested_up_to=mdad.widest_tested_gap(pairs.counts, pairs.mean_gap, mdad.FEWEST_PAIRS),
        share_below_mdad=np.nan if status == mdad.TOO_FEW_PAIRS else float(below),
        curve=curve_table(pairs.counts, pairs.mean_gap, fitted),
    )


def overall_agreement(counts: Floats) -> float:
    return float(counts[:, HIT].sum() / counts.sum()) if counts.any() else np.nan


def curve_table(counts: Floats, gaps: Floats, fitted: Floats) -> pd.DataFrame:
    totals = counts.sum(axis=1)
    used = totals > 0
    return pd.DataFrame(
        {
            "gap": gaps[used],
            "pairs": totals[used].round().astype(np.int64),
            "agreement": counts[used, HIT] / totals[used],
            "fitted": fitted[used],
        }
    )


def _kendall_tau(
    rankings: Rankings, pairs: Tally, standard: Standard, weights: Weights
) -> Estimate:
    """Mean tau-b over trials. A subset that ties every model scores 0."""
    untied = pairs.by_trial.sum(axis=(1, 2))
    if not untied.any():
        return Estimate.unknown(standard)
    scale = rankings.lengths / (2 * np.sqrt(np.maximum(untied * pairs.separated, 1)))
    own = pairs.concordance * scale[rankings.trial]
    # A model is in both places of a pair, so it moves tau twice as far as its own mean says.
    moves = 2 * own - rankings.within_trial_mean(own)
    shares = np.where(untied > 0, 1 / rankings.lengths, 0)[rankings.trial]
    return estimate_mean(rankings, moves, shares, (-1, 1), standard, weights)


def _estimation_error(rankings: Rankings, standard: Standard, weights: Weights) -> Estimate:
    errors = np.abs(rankings.estimate - rankings.truth)
    shares = 1 / rankings.lengths[rankings.trial]
    return estimate_mean(rankings, errors, shares, (0, np.inf), standard, weights)
