"""`study`: how reliably each selector ranks held-out models at each subset size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.checks import pairing_notes
from analysis.errors import InputError, Unsupported, require_count
from analysis.missing import complete
from analysis.parallel import MOST_TRIALS, Runner
from analysis.prose import counted, listed
from analysis.reliability.agreement import default_bucket_width, require_few_enough_pairs
from analysis.reliability.design import Design
from analysis.reliability.intervals import Standard
from analysis.reliability.outcomes import Outcomes
from analysis.reliability.study_result import Study
from analysis.reliability.trials import Methods, enlist
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed
from analysis.selection import METHODS
from analysis.selection.protocol import has_confidences

DEFAULT_SIZES = (10, 25, 50, 100, 250, 500, 1000)


def study(
    scores: Scores,
    *,
    methods: Methods | None = None,
    sizes: int | Sequence[int] | None = None,
    trials: int = 50,
    protocol: str = "whole",
    split: str = "random",
    sources: int | None = None,
    targets: int | Sequence[str] | None = None,
    threshold: float = 0.8,
    bucket_width: float | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 1000,
    missing: str = "auto",
    rng: Seed = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Study:
    """The MDAD, Kendall tau and estimation error of each method at each size, with intervals.

    In each trial a selector learns from the source models and is judged on other, target, models.
    The MDAD is the gap on the full benchmark from which the subset orders a pair of targets
    correctly at least `threshold` of the time (Yauney et al. 2025, arXiv:2510.08730).

    `methods` holds names or selectors, or is "all" for every one that the data supports.
    `protocol` "whole" selects from all items and judges against them; "paper" selects from half of
    each subtask and judges against each half. `split` "family" keeps relatives of the targets out
    of the sources, and "frontier" makes the strongest models the targets. `targets` is a count or
    a list of names. Intervals are for models like these, so they resample models and trials.
    """
    runner = Runner(jobs, scheduler, cache and rng is not None)
    require_count("trials", trials, most=MOST_TRIALS)
    scores = complete(scores, missing)
    usable = scores if has_confidences(scores) else replace(scores, confidences=None)
    design = Design.plan(
        usable.oriented(),
        protocol=protocol,
        split=split,
        sources=sources,
        targets=targets,
        seed=root_seed(rng),
    )
    require_few_enough_pairs(trials * design.n_targets * (design.n_targets - 1) // 2)
    if bucket_width is None:
        bucket_width = default_bucket_width(scores.means, scores.units)
    standard = Standard(threshold, bucket_width, confidence_level, n_resamples)
    chosen_sizes = subset_sizes(sizes, design.pool)
    entrants, left_out = enlist(methods, design)

    estimates = runner.run([entrant.work(design, chosen_sizes) for entrant in entrants], trials)
    outcomes = Outcomes(
        design,
        tuple(entrants),
        chosen_sizes,
        np.array(estimates),
        flipped=scores.lower_is_better,
    )
    notes = [*scores.caveats, *pairing_notes(scores), _design_note(design, trials), *left_out]
    wanting = [e.name for e in entrants if e.built_in and METHODS[e.name].likes_confidences]
    if wanting and usable.confidences is None:
        notes.append(f"Without a confidence for every answer, {listed(wanting)} used scores.")
    return Study.of(outcomes, standard, tuple(notes))


def subset_sizes(sizes: int | Sequence[int] | None, pool: int) -> tuple[int, ...]:
    """The default sizes that the pool exceeds, or those asked for, which it must exceed."""
    if sizes is None:
        if pool <= DEFAULT_SIZES[0]:
            raise Unsupported(
                f"With {counted(pool, 'item')} to choose from, even the smallest default subset "
                f"of {DEFAULT_SIZES[0]} is no subset. Name smaller sizes."
            )
        return tuple(size for size in DEFAULT_SIZES if size < pool)
    if isinstance(sizes, str):  # as papermill passes `-p sizes 10,25`
        asked: list[Any] = [int(s) if s.strip().isdecimal() else s for s in sizes.split(",")]
    else:
        asked = np.atleast_1d(np.array(sizes, dtype=object)).tolist()
    if not asked:
        raise InputError("Give at least one size.")
    for size in asked:
        require_count("A size", size)
        if size >= pool:
            raise InputError(
                f"A subset of size {size:,} must be smaller than the {pool:,} items that it is "
                "chosen from (the protocol paper chooses from half of the benchmark)."
            )
    return tuple(sorted({int(size) for size in asked}))


def _design_note(design: Design, trials: int) -> str:
    targets = "fixed target" if design.fixed_targets else "target"
    sources = f"{'up to ' * (design.split == 'family')}{counted(design.n_sources, 'source')}"
    return (
        f"{counted(trials, 'trial')} with {counted(design.n_targets, targets)} and {sources}; "
        f"protocol {design.protocol}, split {design.split}, seed {design.seed}."
    )
