"""The leaderboard under each wording, and the pairs of models that truly change places."""

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.errors import Unsupported
from analysis.irt import fit_irt
from analysis.resolution.paired import differences, rounding_noise, snapped
from analysis.resolution.significance import adjust, p_values
from analysis.scores import Scores


def leaderboard(scores: Scores, wording: str) -> dict[str, Floats]:
    """Score, Rasch ability and rank. Rasch ability rises with score, so one rank serves both."""
    means = pd.Series(scores.oriented().means.round(12))
    return {
        f"score_{wording}": scores.means * scores.units.factor,
        f"ability_{wording}": _rasch_abilities(scores),
        f"rank_{wording}": means.rank(method="min", ascending=False).to_numpy(dtype=np.int64),
    }


def _rasch_abilities(scores: Scores) -> Floats:
    try:
        fitted = fit_irt(scores, model="1pl").table
    except Unsupported:
        return np.full(len(scores), np.nan)
    return fitted.set_index("model")["ability"].reindex(list(scores.models)).to_numpy()


def reversals(original: Scores, paraphrased: Scores, alpha: float) -> pd.DataFrame:
    """The pairs in opposite order under the two wordings.

    A reversal is `resolved` if the lead is significant both ways: its p-value is the larger of two
    paired tests, Holm-adjusted over all pairs of models.
    """
    sides = [side.oriented().values for side in (original, paraphrased)]
    means = [side.mean(axis=1) for side in sides]
    before, after = (snapped(m[:, None] - m, rounding_noise(m)) for m in means)
    first, second = np.nonzero((before > 0) & (after < 0))
    p = np.maximum(*(p_values(differences(side, first, second)) for side in sides))
    in_order = np.ones(len(original) * (len(original) - 1) // 2 - len(p))
    adjusted = adjust(np.concatenate([p, in_order]))[: len(p)]
    models, factor = np.array(original.models, dtype=object), original.units.factor
    table = pd.DataFrame(
        {
            "model_a": models[first],
            "model_b": models[second],
            "lead_original": before[first, second] * factor,
            "lead_paraphrased": after[first, second] * factor,
            "p_value": p,
            "p_adjusted": adjusted,
            "resolved": adjusted <= alpha,
        }
    )
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's; NaN if either side has no order."""
    ranks = pd.DataFrame({"first": first, "second": second}).round(12).rank()
    return float(ranks.corr().to_numpy()[0, 1])
