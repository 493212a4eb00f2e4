"""Agreement among neighbours: the top, middle and bottom thirds of the leaderboard."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.reliability.agreement import Rankings, tally
from analysis.reliability.measures import overall_agreement

TIERS = ("top", "middle", "bottom")


def tier_codes(strength: Floats) -> Ints:
    """Each model's place in `TIERS`."""
    rank = np.argsort(np.argsort(-strength, kind="stable"))
    return rank * len(TIERS) // len(strength)


def tier_rows(rankings: Rankings, tiers: Ints, width: float) -> list[dict[str, object]]:
    """For pairs within each tier: agreement, and the two things that decide it.

    `mean_gap` is how far apart such models are, and `noise` is the root mean square error of the
    subset's estimate of that gap.
    """
    rows = []
    for code, name in enumerate(TIERS):
        own = tiers[rankings.model] == code
        part = rankings.only(own)
        pairs = tally(part, width) if own.any() else None
        if pairs is None or not pairs.counts.any():
            continue
        totals, error = pairs.counts.sum(axis=1), part.estimate - part.truth
        squares = part.lengths[part.trial] @ (error - part.within_trial_mean(error)) ** 2
        row: dict[str, object] = {
            "tier": name,
            "pairs": int(totals.sum()),
            "agreement": overall_agreement(pairs.counts),
            "mean_gap": float(np.average(pairs.mean_gap, weights=totals)),
            "noise": float(np.sqrt(squares / len(pairs.outcomes))),
        }
        rows.append(row)
    return rows
