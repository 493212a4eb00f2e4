"""From scores with holes to the full matrix that most analyses need."""

from dataclasses import replace

import numpy as np

from analysis.arrays import Bools
from analysis.errors import Unsupported, require_choice
from analysis.prose import counted, listed
from analysis.scores import Scores

POLICIES = ("auto", "common", "drop-models", "worst")
MODEL_TOLERANCE = 0.05
LOSS_LIMIT = 0.2


def complete(scores: Scores, missing: str = "auto") -> Scores:
    """Scores with no missing cell, and notes on what that cost.

    Items that most models lack always go first. Then `auto` sets aside models that lack over 5% of
    the rest and items that any remaining model lacks, and refuses if that costs over a fifth of
    either. `common` keeps every model, `drop-models` keeps every item, and `worst` keeps both by
    filling in the worst score on the scale.
    """
    if not isinstance(scores, Scores):
        raise TypeError(f"Expected Scores, not {type(scores).__name__}: call analysis.load first.")
    require_choice("missing-score policy", missing, POLICIES)
    if not np.isnan(scores.values).any():
        return scores
    scores = _without_rare_items(scores)
    if missing == "worst":
        return _filled_with_worst(scores)
    absent = np.isnan(scores.values)
    tolerance = {"auto": MODEL_TOLERANCE, "common": 1.0, "drop-models": 0.0}[missing]
    models = absent.mean(axis=1) <= tolerance
    items = ~absent[models].any(axis=0)
    too_costly = missing == "auto" and max((~models).mean(), (~items).mean()) > LOSS_LIMIT
    if too_costly or not (models.any() and items.any()):
        raise Unsupported(_choices(scores, absent))
    return _keeping(scores, models, items, "that some model lacks")


def _without_rare_items(scores: Scores) -> Scores:
    usual = np.isnan(scores.values).mean(axis=0) <= 0.5
    if not usual.any():
        raise Unsupported(
            f"{scores.origin.name}: most models lack every item, so they cannot be compared. "
            "Check that the models ran the same task and that their item ids match."
        )
    return _keeping(scores, np.ones(len(scores), dtype=bool), usual, "that most models lack")


def _keeping(scores: Scores, models: Bools, items: Bools, why: str) -> Scores:
    notes = []
    if (gone := np.flatnonzero(~models)).size:
        names = listed((scores.models[model] for model in gone.tolist()), most=20)
        notes.append(f"Set aside {counted(gone.size, 'model')} with missing scores: {names}.")
    if (gone := np.flatnonzero(~items)).size:
        names = listed(scores.item_labels[item] for item in gone.tolist())
        notes.append(f"Set aside {counted(gone.size, 'item')} {why}: {names}.")
    return scores.take(models, items).noting(*notes) if notes else scores


def _filled_with_worst(scores: Scores) -> Scores:
    absent = np.isnan(scores.values)
    if not absent.any():
        return scores
    bounds = (0, 1) if scores.units.points else (np.nanmin(scores.values), np.nanmax(scores.values))
    worst = bounds[scores.lower_is_better]
    confidences = None if scores.confidences is None else np.where(absent, 0, scores.confidences)
    filled = replace(scores, values=np.where(absent, worst, scores.values), confidences=confidences)
    return filled.noting(f"Counted {counted(int(absent.sum()), 'missing score')} as {worst:g}.")


def _choices(scores: Scores, absent: Bools) -> str:
    models, items = scores.shape
    return (
        f"{scores.origin.name}: too many scores are missing to set them aside unasked. Choose "
        f"--missing common (keeps {(~absent.any(axis=0)).sum():,} of {items:,} items), "
        f"--missing drop-models (keeps {(~absent.any(axis=1)).sum():,} of {models:,} models) or "
        "--missing worst (counts a missing score as the worst possible)."
    )
