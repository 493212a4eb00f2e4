"""Joining the original, paraphrased and fresh scores by model name and item id."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.errors import InputError, Unsupported
from analysis.missing import complete
from analysis.prose import counted, listed
from analysis.scores import Scores

_FEWEST_TO_CHECK = 100


def paired(original: Scores, paraphrased: Scores, missing: str) -> tuple[Scores, Scores]:
    """Both wordings, complete, with the same models and items in the same order.

    The first carries every note. A score counts as missing if either wording lacks it.
    """
    require_alike(original, paraphrased)
    positional = original.origin.positional_ids or paraphrased.origin.positional_ids
    if positional and original.shape[1] != paraphrased.shape[1]:
        raise InputError(
            f"{original.origin.name} has {original.shape[1]:,} items and {paraphrased.origin.name} "
            f"{paraphrased.shape[1]:,}, and without ids they cannot be paired."
        )
    first, second = _shared(original, paraphrased)
    holes = np.isnan(first.values) | np.isnan(second.values)
    if missing == "worst":
        first, second = _shared(complete(first, missing), complete(second, missing))
    elif holes.any():
        first = complete(replace(first, values=np.where(holes, np.nan, first.values)), missing)
        second = _shared(first, second)[1]
    if len(first) < 2:
        raise Unsupported(
            "A paraphrase can be harder for everyone, so a gap needs another model to compare with."
        )
    theirs = [f"Paraphrased: {note}" for note in second.notes if note not in first.notes]
    by_row = ["Items have no ids, so the two wordings were paired by row."] if positional else []
    return first.noting(*theirs, *by_row, *_mismatch(first, second)), second


def _mismatch(original: Scores, paraphrased: Scores) -> list[str]:
    """A note if items clearly differ in difficulty, yet their paraphrases do not follow them."""
    if original.shape[1] < _FEWEST_TO_CHECK:
        return []
    first, second = original.values[::2], original.values[1::2]
    means = [part.mean(axis=0) for part in (first, second, paraphrased.values[1::2])]
    _, same_wording, across = pd.DataFrame(np.transpose(means)).corr().to_numpy()[0]
    if not same_wording > 0.5 or across > same_wording / 4:
        return []
    return [
        "Hard items are not hard in paraphrase. Check that equal ids mean the same item; "
        "give a new set of items as --fresh."
    ]


def require_alike(original: Scores, other: Scores) -> None:
    for scores in (original, other):
        if not isinstance(scores, Scores):
            kind = type(scores).__name__
            raise TypeError(f"Expected Scores, not {kind}: call analysis.load first.")
    both = f"{original.origin.name} and {other.origin.name}"
    if original.origin.simulated != other.origin.simulated:
        raise InputError(f"{both}: simulated scores cannot be compared with real ones.")
    if original.lower_is_better != other.lower_is_better:
        raise InputError(f"{both}: lower scores are better in only one of them.")
    if original.units != other.units:
        raise InputError(f"{both}: only one has all scores between 0 and 1. Use one scale.")


def fresh_values(original: Scores, fresh: Scores) -> Floats:
    """Oriented fresh scores in the original's row order, with NaN rows for absent models."""
    require_alike(original, fresh)
    rows = {model: row for row, model in enumerate(fresh.models)}
    padded = np.vstack([fresh.oriented().values, np.full(fresh.shape[1], np.nan)])
    return padded[[rows.get(model, -1) for model in original.models]]


def base_rows(scores: Scores, bases: Mapping[str, str]) -> Ints:
    """Each model's base as a row, or -1. Entries for models that are not here are ignored."""
    rows = {model: row for row, model in enumerate(scores.models)}
    named = {model: base for model, base in bases.items() if model in rows and model != base}
    if bases and not any(model in rows for model in bases):
        raise InputError(f"None of the models with a base has scores: {listed(bases)}.")
    if absent := sorted({base for base in named.values() if base not in rows}):
        raise InputError(f"These base models have no scores on both wordings: {listed(absent)}.")
    if len(named) == len(rows):
        raise InputError("Every model has a base, so none is known to be clean.")
    return np.array([rows[named[model]] if model in named else -1 for model in scores.models])


def _shared(original: Scores, paraphrased: Scores) -> tuple[Scores, Scores]:
    """The models and items that both have. One task on each side may go by different names."""
    one_task = all(len(set(side.tasks or ())) < 2 for side in (original, paraphrased))
    labels: dict[str, list[Sequence[Hashable]]] = {
        "model": [original.models, paraphrased.models],
        "item": [side.items if one_task else side.item_keys for side in (original, paraphrased)],
    }
    positions, notes = [], []
    for noun, (ours, theirs) in labels.items():
        place = {label: position for position, label in enumerate(theirs)}
        pairs = [(i, place[label]) for i, label in enumerate(ours) if label in place]
        if not pairs:
            raise InputError(
                f"{original.origin.name} and {paraphrased.origin.name} share no {noun}: one has "
                f"{listed(ours, 3)}, and the other {listed(theirs, 3)}."
            )
        positions.append(np.array(pairs))
        if lone := sorted(set(ours) ^ set(theirs), key=str):
            count = counted(len(lone), noun)
            notes.append(f"Set aside {count} with only one wording: {listed(lone)}.")
    models, items = positions
    first = original.take(models[:, 0], items[:, 0]).noting(*notes)
    return first, paraphrased.take(models[:, 1], items[:, 1])
