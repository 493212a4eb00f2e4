"""A selector's estimate as plain numbers, and back."""

import numpy as np

from analysis.arrays import Floats
from analysis.errors import Unsupported
from analysis.scores import Scores
from analysis.selection.lookalikes import MixtureChoice
from analysis.selection.mrmr import KernelChoice
from analysis.selection.protocol import WeightedChoice, signal
from analysis.subsets.record import Estimator, Item, Kernel, Linear, Mixture, Record

Storable = WeightedChoice | KernelChoice | MixtureChoice


def storable(choice: object, method: str) -> Storable:
    if isinstance(choice, Storable):
        return choice
    raise Unsupported(
        f"The method {method} cannot be kept as a subset: a subset file holds one list of items, "
        "with a weighted, kernel or mixture estimate. It can still be compared in a study."
    )


def stored_estimator(choice: Storable) -> Estimator:
    if isinstance(choice, WeightedChoice):
        return Linear(float(choice.intercept), bool(choice.uses_confidences))
    if isinstance(choice, KernelChoice):
        return Kernel(choice.intercept, choice.coefficients.tolist(), choice.support.tolist())
    # The slopes are nearly all of the file, and digits past the sixth change no estimate.
    digits = 6 - int(np.ceil(np.log10(np.abs(choice.slopes).max() or 1)))
    return Mixture(
        weights=choice.weights.tolist(),
        offsets=choice.offsets.tolist(),
        biases=choice.biases.tolist(),
        slopes=choice.slopes.round(digits).tolist(),
    )


def stored_items(choice: Storable, sources: Scores) -> list[Item]:
    """Under an estimate that is not linear, a weight is the item's mean effect on the sources."""
    confident = getattr(choice, "uses_confidences", False)
    answers = (signal(sources) if confident else sources.values)[:, choice.items]
    weights: Floats = (
        choice.weights if isinstance(choice, WeightedChoice) else choice.effects(answers)
    )
    rows = zip(choice.items.tolist(), weights.tolist(), answers.mean(axis=0).tolist(), strict=True)
    return [
        Item(
            id=sources.items[place],
            weight=weight,
            mean=mean,
            task=sources.tasks[place] if sources.tasks else None,
            group=sources.groups[place] if sources.groups else None,
        )
        for place, weight, mean in rows
    ]


def restored(record: Record) -> Storable:
    """The choice whose `estimate` takes answers in the order of the record's items."""
    places, kept = np.arange(len(record.items)), record.estimator
    if isinstance(kept, Kernel):
        support, coefficients = np.array(kept.support), np.array(kept.coefficients)
        return KernelChoice(places, support, coefficients, kept.intercept)
    if isinstance(kept, Mixture):
        parts = (kept.weights, kept.biases, kept.slopes, kept.offsets)
        return MixtureChoice(places, *map(np.array, parts))
    weights = np.array([item.weight for item in record.items])
    return WeightedChoice(places, weights, kept.intercept, kept.uses_confidences)
