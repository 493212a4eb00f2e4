"""The probability that a model gave the right choice, from lm-eval's log-likelihoods."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from analysis.arrays import Floats, Ints

_MOST_CHOICES = 1000


def confidences(lines: Sequence[Any], accuracy: Floats | None) -> Floats | None:
    """The softmax of the choices' log-likelihoods, at the right choice.

    The log does not say plainly which choice is right: `target` may be its index or its text. A
    reading is accepted only if it reproduces the logged `accuracy` (`acc`) on every item.
    """
    counts = np.array([len(line.filtered_resps) for line in lines])
    if counts.min() < 2 or counts.max() > _MOST_CHOICES:
        return None
    logs = np.full((len(lines), counts.max()), -np.inf)
    pairs = chain.from_iterable(line.filtered_resps for line in lines)
    try:
        logs[np.arange(counts.max()) < counts[:, None]] = [float(pair[0]) for pair in pairs]
    except (ValueError, TypeError, LookupError, OverflowError):
        return None
    if not np.isfinite(best := logs.max(axis=1, keepdims=True)).all():
        return None
    weights, picked = np.exp(logs - best), logs.argmax(axis=1)
    for right in _readings(lines, picked, accuracy, counts):
        valid = ((right >= 0) & (right < counts)).all()
        if valid and (accuracy is None or ((picked == right) == accuracy).all()):
            probabilities: Floats = weights[np.arange(len(lines)), right] / weights.sum(axis=1)
            return probabilities
    return None


def _readings(
    lines: Sequence[Any], picked: Ints, accuracy: Floats | None, counts: Ints
) -> Iterator[Ints]:
    targets = [str(line.target).strip() for line in lines]
    by_index = np.array([int(t) if t.isdecimal() and len(t) < 4 else -1 for t in targets])
    if accuracy is not None:
        yield by_index
    yield np.array(list(map(_position, targets, lines)))
    if accuracy is None:
        yield by_index
    elif counts.max() == 2:
        # In Winogrande the choices differ in their context and share the target.
        yield np.where(accuracy == 1, picked, 1 - picked)


def _position(target: str, line: Any) -> int:
    requests = (getattr(line, "arguments", None) or {}).values()
    choices = [str(request.arg_1).strip() for request in requests]
    return choices.index(target) if choices.count(target) == 1 else -1
