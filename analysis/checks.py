"""Faults in a table of scores that raise no error and would mislead quietly."""

from statistics import NormalDist

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.prose import counted, listed
from analysis.scores import Scores

# A shuffled model's best correlation passes the limit by chance this often.
_MISSED = 0.02
# Its peers must correlate this many times more strongly than the limit.
_CONTRAST = 2.0
_PEERS = 10
# Standard errors by which a competent model beats a guesser.
_ABOVE_GUESSING = 2.5
# A model with fewer failures or successes than this has too little pattern to correlate.
_LEAST_PATTERN = 15
_LEAST_ITEMS_FOR_COPY = 20
_BLOCK = 1024


def fault_notes(scores: Scores) -> tuple[str, ...]:
    """What every data check found."""
    notes = [*pairing_notes(scores), *scale_notes(scores)]
    if sets := repeated_models(scores):
        copies = [f"{copy} = {first}" for first, *rest in sets for copy in rest]
        verb = "repeats" if len(copies) == 1 else "repeat"
        notes.append(
            f"{counted(len(copies), 'model')} exactly {verb} another: {listed(copies, 3)}."
        )
    if zeros := zero_models(scores):
        notes.append(
            f"Every score is zero for {counted(len(zeros), 'model')}: {listed(zeros)}. "
            "A failed run or a wrong filter looks like this."
        )
    if idle := [m for m, mean in zip(scores.models, scores.means, strict=True) if np.isnan(mean)]:
        notes.append(f"There is no score for {counted(len(idle), 'model')}: {listed(idle)}.")
    return tuple(notes)


def pairing_notes(scores: Scores) -> tuple[str, ...]:
    """The warning that every paired result must carry if some model's items look out of order."""
    if not (names := shuffled_models(scores)):
        return ()
    return (
        f"Items look out of order for {listed(names, 20)}: competent, yet correlated with no other "
        "model. If so, the mean is right but every paired result is wrong. Check the item ids, or "
        "pass --ignore.",
    )


def repeated_models(scores: Scores) -> tuple[tuple[str, ...], ...]:
    """Sets of models with the same score on every item, unless that score is a constant."""
    enough = (~np.isnan(scores.values)).sum(axis=1) >= _LEAST_ITEMS_FOR_COPY
    varied = np.fmax.reduce(scores.values, axis=1) > np.fmin.reduce(scores.values, axis=1)
    sets: dict[bytes, list[str]] = {}
    for row in np.flatnonzero(enough & varied).tolist():
        content = np.nan_to_num(scores.values[row] + 0.0, nan=np.inf).tobytes()
        sets.setdefault(content, []).append(scores.models[row])
    return tuple(tuple(names) for names in sets.values() if len(names) > 1)


def zero_models(scores: Scores) -> tuple[str, ...]:
    """Models that score 0 on every item that they have."""
    return _named(scores, np.fmax.reduce(np.abs(scores.values), axis=1) == 0)


def scale_notes(scores: Scores) -> tuple[str, ...]:
    """Warns where some models, or some groups, lie in [0, 1] and others look like percentages."""
    if scores.units.points:
        return ()
    notes = _mixed_scales("models", list(scores.models), np.fmax.reduce(scores.values, axis=1))
    if scores.groups and not notes:
        tops = np.full(scores.group_codes.max() + 1, np.nan)
        np.fmax.at(tops, scores.group_codes, np.fmax.reduce(scores.values, axis=0))
        notes = _mixed_scales("groups", sorted(set(scores.groups)), tops)
    return notes


def _mixed_scales(what: str, names: list[str], tops: Floats) -> tuple[str, ...]:
    small, large = (tops > 0) & (tops <= 1), tops >= 5
    if not (small.any() and large.any()) or ((tops > 1) & ~large).any():
        return ()
    low, high = ([names[i] for i in np.flatnonzero(kind).tolist()] for kind in (small, large))
    return (
        f"The {what} seem to be on mixed scales: scores reach {tops[large].max():g} for "
        f"{listed(high, 3)} but stay within 1 for {listed(low, 3)}. Put them on one scale before "
        "you compare means.",
    )


def shuffled_models(scores: Scores) -> tuple[str, ...]:
    """Competent models that correlate with no other, as if their items were out of order.

    A model's evidence is its best correlation with another model, times the root of the number of
    items that they share, after each group's mean is taken out. For shuffled items that is the
    largest of so many standard normal draws. A model is named if its evidence is no more than
    that, while that of the models nearest to it in score is several times as much. A model that
    could be guessing is never named, since guesses correlate with nothing either.
    """
    if len(scores) < 3:
        return ()
    means = scores.oriented().means
    evidence = _best_evidence(scores)
    limit = NormalDist().inv_cdf(1 - _MISSED / (len(scores) - 1))
    suspects = (evidence < limit) & _competent(scores, means)
    comparable = np.flatnonzero(~np.isnan(evidence))
    for model in np.flatnonzero(suspects).tolist():
        others = comparable[comparable != model]
        peers = others[np.argsort(np.abs(means[others] - means[model]), kind="stable")[:_PEERS]]
        suspects[model] = peers.size > 1 and np.quantile(evidence[peers], 0.25) > _CONTRAST * limit
    return _named(scores, suspects)


def _best_evidence(scores: Scores) -> Floats:
    """Each model's largest correlation × √items with any other; NaN if it cannot be judged."""
    present = ~np.isnan(scores.values)
    residuals = _within_groups(scores, present)
    lengths = np.linalg.norm(residuals, axis=1)
    counts = present.sum(axis=1)
    # Unit variance over a model's own items makes each sum of products about √shared × z.
    residuals *= (np.sqrt(counts) / np.where(lengths > 0, lengths, 1))[:, None].astype(np.float32)
    weights = None if present.all() else present.astype(np.float32)
    best = np.empty(len(scores))
    for start in range(0, len(scores), _BLOCK):
        rows = slice(start, start + _BLOCK)
        shared = scores.shape[1] if weights is None else weights[rows] @ weights.T
        z = residuals[rows] @ residuals.T / np.sqrt(np.maximum(shared, 1), dtype=np.float32)
        np.fill_diagonal(z[:, start:], -np.inf)
        best[rows] = z.max(axis=1)
    overlap = (present & (present.sum(axis=0) > 2)).sum(axis=1) >= counts / 2
    return np.where((lengths > 0) & overlap, best, np.nan)


def _within_groups(scores: Scores, present: Bools) -> Floats:
    """Scores less the model's mean in each group, so that a shuffle within groups shows too."""
    filled = np.where(present, scores.values - scores.means[:, None], 0)
    residuals = (filled / max(np.abs(filled).max(), 1e-300)).astype(np.float32)
    codes = scores.group_codes
    if codes.max() == 0 or codes.max() > len(codes) / 10:
        return residuals
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], np.arange(codes.max() + 1))
    sums = np.add.reduceat(residuals[:, order], starts, axis=1)
    sizes = np.add.reduceat(present[:, order], starts, axis=1, dtype=np.float32)
    centred: Floats = (residuals - (sums / np.maximum(sizes, 1))[:, codes]) * present
    return centred


def _competent(scores: Scores, means: Floats) -> Bools:
    """Whether a model is clearly above guessing, and not so near the ceiling that it is constant.

    Guessing is taken to score no more than the lowest quarter of the models, nor more than a half.
    """
    values, present = scores.values, ~np.isnan(scores.values)
    counts = np.maximum(present.sum(axis=1), 1)
    spread = np.sqrt(np.square(values - scores.means[:, None]).sum(axis=1, where=present) / counts)
    floor = np.nanquantile(means, 0.25) if present.any() else 0.0
    floor = min(floor, 0.5) if scores.units.points else floor
    extremes = (np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1))
    usual = np.maximum(*((values == extreme[:, None]).sum(axis=1) for extreme in extremes))
    competent: Bools = means - floor > _ABOVE_GUESSING * spread / np.sqrt(counts)
    competent &= counts - usual >= _LEAST_PATTERN
    return competent


def _named(scores: Scores, marked: Bools) -> tuple[str, ...]:
    return tuple(scores.models[model] for model in np.flatnonzero(marked).tolist())
