"""What a selector is. Users' own selectors need these methods and no base class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.scores import Scores


class Choice(Protocol):
    """Chosen items, and how to turn answers on them into full scores.

    If it has a true `uses_confidences`, `estimate` gets confidences in place of answers.
    """

    @property
    def items(self) -> Ints:
        """Distinct column positions in the sources."""

    def estimate(self, answers: Floats) -> Floats:
        """Models × chosen items, in the order of `items`, to one full score per model."""


@runtime_checkable
class AdaptiveChoice(Protocol):
    """A test that picks each model's next item from its answers so far."""

    def administer(self, ask: Callable[[Ints], Floats], models: int) -> Floats:
        """One full score per model. `ask` takes one item per model and returns their answers."""


class Fitted(Protocol):
    def subset(self, size: int, /) -> Choice | AdaptiveChoice:
        """The choice of this many items, whichever other sizes were asked for before."""


class Selector(Protocol):
    """Sees only the source models, on the items that it may choose from; higher is better.

    It may have a `name`, and a `require(scores)` that raises `Unsupported` at once for sources
    that it cannot work with.
    """

    def fit(self, sources: Scores, *, rng: np.random.Generator) -> Fitted:
        """Do the work that does not depend on the size."""


@dataclass(frozen=True, eq=False)
class WeightedChoice:
    """A choice whose estimate is `intercept + answers @ weights`."""

    items: Ints
    weights: Floats
    intercept: float = 0.0
    uses_confidences: bool = False

    def estimate(self, answers: Floats) -> Floats:
        return self.intercept + answers @ self.weights


def plain_mean(items: Ints) -> WeightedChoice:
    return WeightedChoice(items, np.full(len(items), 1 / len(items)))


def signal(sources: Scores) -> Floats:
    """Confidences where every cell has one, else scores."""
    if sources.confidences is not None and has_confidences(sources):
        return sources.confidences
    return sources.values


def has_confidences(scores: Scores) -> bool:
    return scores.confidences is not None and not np.isnan(scores.confidences).any()
