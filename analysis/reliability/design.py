"""Which models are targets and sources in a trial, and which items a selector may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError, Unsupported, require_choice, require_count
from analysis.prose import counted, listed
from analysis.reliability.families import kinship
from analysis.scores import Scores
from analysis.seeds import stream

PROTOCOLS = {"whole": ("full",), "paper": ("seen", "unseen")}
SPLITS = ("random", "family", "frontier")
FEWEST_TO_SPLIT = 15
FEWEST_SOURCES = 5
MOST_TARGETS = 50
MOST_SOURCES = 300


class Draw(NamedTuple):
    """Positions in the scores. `unseen` is empty under the protocol `whole`."""

    targets: Ints
    sources: Ints
    seen: Ints
    unseen: Ints


@dataclass(frozen=True, eq=False)
class Design:
    """The trials of a study, over complete scores in which higher is better."""

    scores: Scores
    protocol: str
    split: str
    n_targets: int
    n_sources: int
    fixed_targets: tuple[int, ...]
    kinship: Ints
    seed: int

    @classmethod
    def plan(
        cls,
        scores: Scores,
        *,
        protocol: str = "whole",
        split: str = "random",
        sources: int | None = None,
        targets: int | Sequence[str] | None = None,
        seed: int = 0,
    ) -> Self:
        """From 15 models up, a third (at most 50) are targets and up to 300 others are sources."""
        require_choice("protocol", protocol, PROTOCOLS)
        require_choice("split", split, SPLITS)
        models = len(scores)
        if models < 2:
            raise Unsupported(f"{scores.origin.name}: a ranking needs at least two models.")
        fixed = _fixed_targets(scores, targets, split)
        n_targets = len(fixed) or _target_count(models, targets)
        if sources is not None:
            require_count("sources (the models that are not targets)", sources, least=0)
            if sources > models - n_targets:
                raise Unsupported(
                    f"{counted(sources, 'source')} were asked for, but {n_targets} of the "
                    f"{models} models are targets, which leaves {models - n_targets}."
                )
        n_sources = min(models - n_targets, MOST_SOURCES) if sources is None else sources
        kin = _kinship(scores) if split == "family" else np.arange(models)[None]
        return cls(scores, protocol, split, n_targets, n_sources, fixed, kin, seed)

    @property
    def key(self) -> tuple[object, ...]:
        counts = (self.n_targets, self.n_sources, self.fixed_targets)
        return self.scores.digest, self.protocol, self.split, counts, self.seed

    @property
    def truths(self) -> tuple[str, ...]:
        return PROTOCOLS[self.protocol]

    @property
    def pool(self) -> int:
        """How many items a selector chooses from."""
        return self.scores.shape[1] // len(self.truths)

    def draw(self, trial: int) -> Draw:
        """The same for every method and size, and the same targets for any number of sources."""
        seen, unseen = self._items(stream(self.seed, "items", trial))
        rng = stream(self.seed, "models", trial)
        order = rng.permutation(len(self.scores))
        if self.fixed_targets:
            targets: Ints = np.array(self.fixed_targets)
        elif self.split == "frontier":
            strength = self._means(order, unseen) if unseen.size else self.scores.means[order]
            targets = order[np.argsort(-strength, kind="stable")[: self.n_targets]]
        elif self.split == "family":
            targets = self._whole_families(order, rng)
        else:
            targets = order[: self.n_targets]
        sources = order[self._unrelated(targets)[order]][: self.n_sources]
        return Draw(np.sort(targets), np.sort(sources), seen, unseen)

    def true_scores(self, draw: Draw) -> list[Floats]:
        """The targets' raw scores under each of `truths`."""
        if self.protocol == "whole":
            return [self.scores.means[draw.targets]]
        return [self._means(draw.targets, draw.seen), self._means(draw.targets, draw.unseen)]

    def _means(self, models: Ints, items: Ints) -> Floats:
        means: Floats = self.scores.values[np.ix_(models, items)].mean(axis=1)
        return means

    def _items(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        groups = self.scores.group_codes
        if self.protocol == "whole":
            return np.arange(len(groups)), np.arange(0)
        # Dealing a list that is shuffled within subtasks halves each of them.
        order = np.lexsort((rng.random(len(groups)), rng.random(groups.max() + 1)[groups]))
        return np.sort(order[1::2]), np.sort(order[::2])

    def _unrelated(self, targets: Ints) -> Bools:
        related = [np.isin(codes, codes[targets]) for codes in self.kinship]
        return ~np.asarray(np.any(related, axis=0))

    def _whole_families(self, order: Ints, rng: np.random.Generator) -> Ints:
        """Targets from as few families as will do, so that enough unrelated models remain."""
        families, needed = self.kinship[0], min(self.n_sources, FEWEST_SOURCES)
        for _ in range(1000):
            turn = rng.permutation(families.max() + 1)[families[order]]
            targets = order[np.argsort(turn, kind="stable")[: self.n_targets]]
            if self._unrelated(targets).sum() >= needed:
                return targets
        raise Unsupported(
            f"No choice of {self.n_targets} targets leaves {needed} sources from other families."
        )


def _target_count(models: int, targets: object) -> int:
    if targets is None:
        return models if models < FEWEST_TO_SPLIT else min(models // 3, MOST_TARGETS)
    require_count("targets", targets, least=2, most=models)
    return int(targets) if isinstance(targets, Integral) else 0


def _fixed_targets(
    scores: Scores, targets: int | Sequence[str] | None, split: str
) -> tuple[int, ...]:
    if targets is None or np.isscalar(targets) or isinstance(targets, int):
        return ()
    if split == "frontier":
        raise InputError("The frontier split chooses the targets, so they cannot also be named.")
    positions = {model: position for position, model in enumerate(scores.models)}
    if unknown := [name for name in targets if name not in positions]:
        raise InputError(f"{scores.origin.name} has no complete scores for {listed(unknown)}.")
    if len(set(targets)) < 2:
        raise InputError("Name at least two targets.")
    return tuple(sorted({positions[name] for name in targets}))


def _kinship(scores: Scores) -> Ints:
    kin = kinship(scores)
    if (count := int(kin[0].max()) + 1) < 3:
        raise Unsupported(
            f"The family split needs at least three families, and {scores.origin.name} has "
            f"{count}. Add a family column, or use another split."
        )
    return kin
