"""`detect_contamination`: which models owe part of their score to the exact wording of items?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.arrays import Ints
from analysis.checks import pairing_notes
from analysis.contamination import alignment
from analysis.contamination.gaps import paired_gaps, unpaired_gaps
from analysis.contamination.items import item_drops
from analysis.contamination.leaderboards import leaderboard, rank_correlation, reversals
from analysis.contamination.result import Contamination
from analysis.errors import InputError, Unsupported, require_between, require_choice
from analysis.prose import listed
from analysis.resolution.significance import adjust, t_interval
from analysis.resolution.sizing import Standard
from analysis.scores import Scores

RULES = {
    "adjusted": "Flags allow for the number of models (Holm) and for differences in ability.",
    "paper": "Flags follow Xiao and Cheng: a corrected gap above one common mde, and an item's "
    "drop 2 SD above the mean. This rule does not allow for the number of models or items.",
}
_LIMITS = (
    "A flag shows sensitivity to wording, which is evidence of contamination and no proof. "
    "Training on paraphrases, or a leak that most models share, escapes this test."
)


def detect_contamination(
    original: Scores,
    paraphrased: Scores,
    *,
    fresh: Scores | None = None,
    bases: Mapping[str, str] | None = None,
    rule: str = "adjusted",
    mde_model: str | None = None,
    missing: str = "auto",
    confidence_level: float = 0.95,
) -> Contamination:
    """Compare scores on the original items with scores on their paraphrases.

    A model's `gap` is its mean loss on the paraphrases. `corrected_gap` subtracts the gap of its
    clean base, if `bases` names one, or else the median gap of the models without a base. `mde` is
    2.8 SD/√n of the model's item differences. A flag is `corroborated` if the model also loses more
    than its reference on the `fresh` items. After Xiao and Cheng (arXiv:2609.02899).

    The `adjusted` rule flags any clean model with probability at most 1 − `confidence_level`. The
    `paper` rule flags a corrected gap above the mde of `mde_model`, by default the median mde.
    """
    require_choice("rule", rule, RULES)
    require_between("confidence_level", confidence_level, 0.5, 1)
    alpha = 1 - confidence_level
    original, paraphrased = alignment.paired(original, paraphrased, missing)
    base_rows = alignment.base_rows(original, bases or {})
    table = _gaps(original, paraphrased, base_rows, alpha)
    notes = [*original.caveats, *pairing_notes(original), *pairing_notes(paraphrased)]
    items = item_drops(original, paraphrased, alpha)
    if rule == "paper":
        items["flagged"] = items["drop"] > items["drop"].mean() + 2 * items["drop"].std()
        table["mde"] = _common_mde(table, mde_model)
        table["flagged"] = table["corrected_gap"] > table["mde"]
    elif mde_model is not None:
        raise InputError("mde_model applies only to the paper's rule (--rule paper).")
    if fresh is not None:
        table = table.join(_fresh_gaps(original, fresh, base_rows))
        beyond = table["fresh_corrected_gap"] > table["mde"]
        agrees = beyond if rule == "paper" else table["fresh_p_value"] <= alpha
        table["corroborated"] = table["flagged"] & agrees
        notes += [f"Fresh: {note}" for note in fresh.notes if note not in notes]
        if len(untested := table["model"][table["fresh_gap"].isna()]):
            notes.append(f"No fresh scores for {listed(untested)}, or for a base.")
    table = table.assign(**leaderboard(original, "original"))
    table = table.assign(**leaderboard(paraphrased, "paraphrased"))
    flips = reversals(original, paraphrased, alpha)
    moved = flips.loc[flips["resolved"], ["model_a", "model_b"]].to_numpy().ravel()
    table["rank_moved"] = table["model"].isin(moved)
    return Contamination(
        table=table.sort_values("corrected_gap", ascending=False, kind="stable", ignore_index=True),
        items=items,
        reversals=flips,
        rank_correlation=rank_correlation(original.means, paraphrased.means),
        units=original.units,
        confidence_level=confidence_level,
        notes=tuple(dict.fromkeys([*notes, RULES[rule], _LIMITS])),
    )


def _gaps(original: Scores, paraphrased: Scores, bases: Ints, alpha: float) -> pd.DataFrame:
    before, after = original.oriented().values, paraphrased.oriented().values
    gaps, factor = paired_gaps(before, after, bases), original.units.factor
    low, high = t_interval(gaps.corrected, gaps.error, gaps.freedom, alpha)
    mde = Standard(alpha).detectable((before - after).var(axis=1), before.shape[1])
    adjusted = adjust(gaps.p_value)
    return pd.DataFrame(
        {
            "model": original.models,
            "gap": gaps.gap * factor,
            "corrected_gap": gaps.corrected * factor,
            "mde": mde * factor,
            "flagged": adjusted <= alpha,
            "corrected_gap_low": low * factor,
            "corrected_gap_high": high * factor,
            "p_value": gaps.p_value,
            "p_adjusted": adjusted,
            "reference": [original.models[row] if row >= 0 else "median" for row in bases.tolist()],
        }
    )


def _common_mde(table: pd.DataFrame, model: str | None) -> float:
    if model is None:
        return float(table["mde"].median()) if table["mde"].notna().any() else np.nan
    require_choice("model", model, table["model"])
    return float(table["mde"][table["model"] == model].iloc[0])


def _fresh_gaps(original: Scores, fresh: Scores, bases: Ints) -> pd.DataFrame:
    """Rows for the models that have fresh scores, and whose base has them too."""
    values = alignment.fresh_values(original, fresh)
    scored = np.isfinite(values).sum(axis=1) > 0
    usable = scored & ((bases < 0) | scored[bases])
    rows = np.flatnonzero(usable)
    if len(rows) < 2 or (bases[rows] >= 0).all():
        raise Unsupported(f"{fresh.origin.name} has fewer than two of the original's models.")
    renumbered = np.where(
        (bases[rows] >= 0) & usable[bases[rows]], rows.searchsorted(bases[rows]), -1
    )
    gaps = unpaired_gaps(original.oriented().values[rows], values[rows], renumbered)
    factor = original.units.factor
    columns = {
        "fresh_gap": gaps.gap * factor,
        "fresh_corrected_gap": gaps.corrected * factor,
        "fresh_corrected_gap_se": gaps.error * factor,
        "fresh_p_value": gaps.p_value,
    }
    return pd.DataFrame(columns, index=rows)
