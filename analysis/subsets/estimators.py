"""A selector's estimate as plain numbers, and back."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import Unsupported
from analysis.scores import Scores
from analysis.selection.mrmr import KernelChoice
from analysis.selection.protocol import WeightedChoice, signal
from analysis.subsets.record import Item, Kernel, Linear, Record


def stored(choice: object, sources: Scores, method: str) -> tuple[Linear | Kernel, list[Item]]:
    """The estimator and its items. Under a kernel, a weight is the effect for an average source."""
    if isinstance(choice, WeightedChoice):
        answers = signal(sources) if choice.uses_confidences else sources.values
        means = answers[:, choice.items].mean(axis=0)
        linear = Linear(float(choice.intercept), bool(choice.uses_confidences))
        return linear, _items(sources, choice.items, choice.weights, means)
    if isinstance(choice, KernelChoice):
        means = sources.values[:, choice.items].mean(axis=0)
        kernel = Kernel(choice.intercept, choice.coefficients.tolist(), choice.support.tolist())
        return kernel, _items(sources, choice.items, choice.effects(means), means)
    raise Unsupported(
        f"The method {method} cannot be kept as a subset, because it does not give one list of "
        "items with a weighted or kernel estimate. It can still be compared in a study."
    )


def _items(sources: Scores, places: Ints, weights: Floats, means: Floats) -> list[Item]:
    return [
        Item(
            id=sources.items[place],
            weight=weight,
            mean=mean,
            task=sources.tasks[place] if sources.tasks else None,
            group=sources.groups[place] if sources.groups else None,
        )
        for place, weight, mean in zip(
            places.tolist(), weights.tolist(), means.tolist(), strict=True
        )
    ]


def restored(record: Record) -> WeightedChoice | KernelChoice:
    """The choice whose `estimate` takes answers in the order of the record's items."""
    places, estimator = np.arange(len(record.items)), record.estimator
    if isinstance(estimator, Kernel):
        support, coefficients = np.array(estimator.support), np.array(estimator.coefficients)
        return KernelChoice(places, support, coefficients, estimator.intercept)
    weights = np.array([item.weight for item in record.items])
    return WeightedChoice(places, weights, estimator.intercept, estimator.uses_confidences)
