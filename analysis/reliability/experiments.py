"""The follow-up studies of the MDAD notebook, with settings that suit the data at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.errors import Unsupported
from analysis.reliability.design import FEWEST_SOURCES, FEWEST_TO_SPLIT
from analysis.reliability.studies import study
from analysis.reliability.study_result import Study
from analysis.reliability.sweeps import Sweep, sweep
from analysis.reliability.trials import affordable_trials
from analysis.scores import Scores

MOST_SIMILAR = 20


@dataclass(frozen=True)
class Experiments:
    """Variations on `main`, the study of `scores` with `options`, for a few of its `methods`."""

    scores: Scores
    options: Mapping[str, Any]
    main: Study
    methods: Sequence[str]

    def under(self, protocol: str) -> Study:
        """The main study, or its few methods under the other protocol at the sizes that fit."""
        if protocol == self.main.outcomes.design.protocol:
            return self.main
        pool = self.main.outcomes.design.scores.shape[1] // (2 if protocol == "paper" else 1)
        if not (sizes := [size for size in self.main.sizes if size < pool]):
            raise Unsupported("Half of the benchmark is no larger than the smallest subset.")
        return study(self.scores, **self._options(protocol=protocol, sizes=sizes))

    def on_stronger_models(self) -> Study:
        """Every method of the main study, judged on the strongest models, at one size."""
        self._require_sources()
        changes = {"split": "frontier", "targets": None, "sources": None}
        return study(self.scores, **self._options(methods=self.main.methods, **changes))

    def by_sources(self, counts: int | Sequence[int]) -> Sweep:
        self._require_sources()
        most = self.main.outcomes.design.n_sources
        fewer = sorted(
            {count for count in np.atleast_1d(counts).tolist() if FEWEST_SOURCES <= count < most}
        )
        studies = [study(self.scores, **self._options(sources=count)) for count in fewer]
        return Sweep.of(["sources"], [("", found) for found in (*studies, self._close_up())])

    def by_threshold(self, thresholds: float | Sequence[float]) -> Sweep:
        close_up, levels = self._close_up(), np.atleast_1d(thresholds).tolist()
        return Sweep.of(["threshold"], [("", close_up.at_threshold(t)) for t in levels])

    def by_subtask(self) -> Sweep:
        """At the largest size studied that is at most half of the median subtask."""
        design = self.main.outcomes.design
        median = np.median(np.bincount(design.scores.group_codes)) / len(design.truths)
        size = max((s for s in self.main.sizes if s <= median / 2), default=self.main.sizes[0])
        methods = [method for method in self._few_methods() if method != "subtask"]
        options = self._options(sizes=[min(size, self.main.typical_size)], methods=methods or None)
        return sweep(self.scores, each_group=True, **options)

    def on_similar_targets(self, names: Sequence[str] | None) -> Study:
        """The same targets in every trial: those named, or else the strongest."""
        if names is None:
            self._require_sources()
            ranked = self.main.outcomes.design.scores
            strongest = np.argsort(-ranked.means, kind="stable")
            count = min(MOST_SIMILAR, len(ranked) // 3)
            names = [ranked.models[model] for model in strongest[:count].tolist()]
        changes = {"targets": names, "split": "random", "sources": None, "sizes": self.main.sizes}
        return study(self.scores, **self._options(**changes))

    def _close_up(self) -> Study:
        return self.main.at_size(methods=self._few_methods())

    def _options(self, **changes: Any) -> dict[str, Any]:
        few = {"methods": self._few_methods(), "sizes": [self.main.typical_size]}
        trials = affordable_trials(self.scores, self.main.outcomes.estimates.shape[1])
        return {**self.options, **few, "trials": trials, **changes}

    def _few_methods(self) -> list[str]:
        return [name for name in self.main.methods if name in self.methods] or [self.main.baseline]

    def _require_sources(self) -> None:
        if self.main.outcomes.design.n_sources < FEWEST_SOURCES:
            raise Unsupported(f"This needs source models, and so {FEWEST_TO_SPLIT} models in all.")
