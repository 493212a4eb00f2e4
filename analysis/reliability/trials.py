"""One trial of one selector. Only here do selectors meet data, and they never meet the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import InputError, Unsupported
from analysis.parallel import Work
from analysis.reliability.design import FEWEST_SOURCES, FEWEST_TO_SPLIT, Design, Draw
from analysis.scores import Scores
from analysis.seeds import stream
from analysis.selection import METHODS, selector_named
from analysis.selection.protocol import AdaptiveChoice, Choice, Fitted, Selector

Methods = str | Selector | Sequence[str | Selector] | Mapping[str, Selector]
DEFAULT_METHODS = ("random", "subtask", "difficulty", "horizon")
# Past this many scores, side studies run fewer trials, down to the least.
_AFFORDABLE_SCORES, _LEAST_TRIALS = 600_000, 8


def affordable_trials(scores: Scores, wanted: int = 50) -> int:
    """The trials wanted, or as many fewer as the data is larger than usual."""
    return min(wanted, max(wanted * _AFFORDABLE_SCORES // scores.values.size, _LEAST_TRIALS))


@dataclass(frozen=True, eq=False)
class Entrant:
    """A selector under the name that its rows carry."""

    name: str
    selector: Selector
    needs_sources: bool
    built_in: bool

    @classmethod
    def of(cls, method: str | Selector, name: str | None = None) -> "Entrant":
        if isinstance(method, str):
            selector = selector_named(method)
            return cls(name or method, selector, METHODS[method].needs_sources, name is None)
        if not callable(getattr(method, "fit", None)):
            raise InputError(f"A method is a name or has fit(sources, rng=…); got {method!r}.")
        name = name or str(getattr(method, "name", type(method).__name__))
        return cls(name, method, getattr(method, "needs_sources", True), built_in=False)

    def obstacle(self, sources: Scores) -> str | None:
        """Why this selector cannot work from such sources, if it cannot."""
        if self.needs_sources and len(sources) < FEWEST_SOURCES:
            remedy = "" if self.built_in else " (if it needs none, set needs_sources = False)"
            return (
                f"it needs {FEWEST_SOURCES} source models besides the targets, which takes "
                f"{FEWEST_TO_SPLIT} models by default{remedy}"
            )
        try:
            getattr(self.selector, "require", lambda _: None)(sources)
        except Unsupported as reason:
            return str(reason).rstrip(".")
        return None

    def fit(self, design: Design, trial: int, draw: Draw) -> Fitted:
        models = draw.sources if self.needs_sources else draw.sources[:0]
        sources = replace(design.scores.take(models, draw.seen), notes=())
        # Breaking ties by a coin must be the only difference between these two.
        rng = stream(design.seed, "selector", self.name.removesuffix("-coin"), trial)
        return self.selector.fit(sources, rng=rng)

    def work(self, design: Design, sizes: Sequence[int]) -> Work:
        # Nothing can tell when a user's selector has changed, so its trials are never kept.
        key = ("study", design.key, self.name, tuple(sizes)) if self.built_in else None
        return Work(partial(_estimates, self, design, sizes), key)


def enlist(methods: Methods | None, design: Design) -> tuple[list[Entrant], list[str]]:
    """The entrants, and notes on those left out. A method that was named is never left out."""
    draw = design.draw(0)
    sources = design.scores.take(draw.sources, draw.seen)
    entrants, left_out = [], dict[str, list[str]]()
    for entrant in _candidates(methods):
        if not (obstacle := entrant.obstacle(sources)):
            entrants.append(entrant)
        elif methods is None or methods in ("all", ["all"]):
            left_out.setdefault(obstacle, []).append(entrant.name)
        else:
            raise Unsupported(f"The method {entrant.name} is unavailable: {obstacle}.")
    return entrants, [f"Left out {', '.join(names)}: {why}." for why, names in left_out.items()]


def _candidates(methods: Methods | None) -> list[Entrant]:
    if methods is None:
        methods = DEFAULT_METHODS
    elif methods in ("all", ["all"]):
        methods = [name for name, method in METHODS.items() if not method.variant]
    if isinstance(methods, Mapping):
        entrants = [Entrant.of(method, name) for name, method in methods.items()]
    elif isinstance(methods, str):
        entrants = [Entrant.of(name.strip()) for name in methods.split(",")]
    else:
        entrants = [
            Entrant.of(m) for m in (methods if isinstance(methods, Sequence) else [methods])
        ]
    names = [entrant.name for entrant in entrants]
    if not names or len(set(names)) < len(names):
        raise InputError(f"Give at least one method, and each name once; got {names}.")
    return entrants


def _estimates(entrant: Entrant, design: Design, sizes: Sequence[int], trial: int) -> Floats:
    """Sizes × targets, on the raw scale."""
    draw = design.draw(trial)
    fitted = entrant.fit(design, trial, draw)
    rows = []
    for size in sizes:
        choice = fitted.subset(size)
        if isinstance(choice, AdaptiveChoice):
            row = _administer(choice, design.scores, draw, size)
        else:
            items = chosen_items(choice, design.scores, draw, size, entrant.name)
            confident = getattr(choice, "uses_confidences", False)
            matrix = design.scores.confidences if confident else None
            answers = design.scores.values if matrix is None else matrix
            row = choice.estimate(answers[np.ix_(draw.targets, items)])
        rows.append(np.asarray(row, dtype=np.float64))
        if rows[-1].shape != draw.targets.shape or not np.isfinite(rows[-1]).all():
            raise InputError(f"{entrant.name} must estimate one finite score per model.")
    return np.array(rows)


def chosen_items(choice: Choice, scores: Scores, draw: Draw, size: int, name: str) -> Ints:
    """A choice's items as positions in the whole of `scores`."""
    items = np.asarray(choice.items)
    if items.dtype.kind in "UO":
        seen = {scores.item_labels[item]: place for place, item in enumerate(draw.seen.tolist())}
        items = np.array([seen.get(label, -1) for label in items.tolist()])
    valid = items.dtype.kind in "iu" and ((items >= 0) & (items < len(draw.seen))).all()
    if not valid or items.shape != (size,) or len(np.unique(items)) < size:
        raise InputError(f"{name} must choose {size} distinct items of the sources for that size.")
    return draw.seen[items]


def _administer(test: AdaptiveChoice, scores: Scores, draw: Draw, size: int) -> Floats:
    allowance = iter(range(size))

    def ask(items: Ints) -> Floats:
        if next(allowance, None) is None:
            raise InputError(f"An adaptive test of {size} items asked for more.")
        return scores.values[draw.targets, draw.seen[items]]

    return test.administer(ask, len(draw.targets))
