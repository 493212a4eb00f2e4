"""`select`: choose a subset from all the known models, and measure what to expect of it."""

from dataclasses import replace

import numpy as np

from analysis.checks import pairing_notes
from analysis.errors import InputError, Unsupported, require_between, require_count
from analysis.missing import complete
from analysis.prose import counted
from analysis.reliability.trials import Entrant, affordable_trials
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream
from analysis.selection.protocol import Selector, has_confidences
from analysis.subsets.calibration import calibrate
from analysis.subsets.estimators import storable, stored_estimator, stored_items
from analysis.subsets.held_out import FEWEST_MODELS, Rehearsal, expectations, held_out
from analysis.subsets.record import FORMAT, VERSION, Benchmark, Record
from analysis.subsets.subset import Subset


def select(
    scores: Scores,
    *,
    size: int | None = None,
    gap: float | None = None,
    method: str | Selector = "horizon",
    trials: int | None = None,
    threshold: float = 0.8,
    missing: str = "auto",
    rng: Seed = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Subset:
    """A subset of `size` items, or the smallest whose MDAD is within `gap` (in reported units).

    The items are chosen from all the models. What to expect comes from `trials` repeats of the
    whole procedure without some of them: random ones, which stand for similar new models, and the
    strongest, which stand for stronger ones. The default is 50 trials, and fewer for large data.
    """
    scores = complete(scores, missing)
    _require_one_goal(scores, size, gap)
    entrant, seed = Entrant.of(method), root_seed(rng)
    sources = (scores if has_confidences(scores) else replace(scores, confidences=None)).oriented()
    if obstacle := entrant.obstacle(sources):
        raise Unsupported(f"The method {entrant.name} is unavailable: {obstacle}.")
    fitted = entrant.selector.fit(sources, rng=stream(seed, "subset", entrant.name))
    # A method that cannot be stored is refused before its trials are paid for.
    choice = storable(fitted.subset(size or 1), entrant.name)
    trials = affordable_trials(scores) if trials is None else trials
    options = {"trials": trials, "threshold": threshold, "rng": seed, "jobs": jobs}
    rehearsal = Rehearsal(scores, method, options | {"scheduler": scheduler, "cache": cache})
    notes = [*scores.caveats, *pairing_notes(scores)]
    if size is None:
        size, search_notes = rehearsal.size_for(gap or 0)
        choice, notes = storable(fitted.subset(size), entrant.name), notes + search_notes
    studies = rehearsal.at(size)
    similar, stronger = map(held_out, studies.values())
    notes.append(
        f"The MDAD is at {threshold:.0%} agreement with the whole benchmark, over "
        f"{counted(trials, 'trial')} that each hold out "
        f"{studies['similar'].outcomes.design.n_targets} of the {len(scores):,} models."
    )
    return Subset.of(
        Record(
            format=FORMAT,
            version=VERSION,
            method=entrant.name,
            seed=seed,
            threshold=float(threshold),
            benchmark=_benchmark(scores, sources),
            expected=expectations(studies),
            notes=notes,
            calibration=calibrate(similar, stronger, sources.means),
            items=stored_items(choice, sources),
            estimator=stored_estimator(choice),
        )
    )


def _require_one_goal(scores: Scores, size: int | None, gap: float | None) -> None:
    models, items = scores.shape
    if (size is None) == (gap is None):
        raise InputError("Give either a size or a gap to detect, and not both.")
    if size is None:
        require_between("gap", gap, 0, np.inf)
    else:
        require_count("size", size)
    if (size or 1) >= items:
        raise (Unsupported if size is None else InputError)(
            f"A subset must be smaller than the {counted(items, 'item')} of {scores.origin.name}."
        )
    if models < FEWEST_MODELS:
        raise Unsupported(
            f"Choosing a subset and checking it on held-out models takes {FEWEST_MODELS} models, "
            f"and {scores.origin.name} has {models}."
        )


def _benchmark(scores: Scores, oriented: Scores) -> Benchmark:
    points, values = scores.units.points, oriented.values
    return Benchmark(
        name=scores.origin.name,
        format=scores.origin.format,
        digest=scores.digest,
        models=len(scores),
        items=scores.shape[1],
        tasks=len(set(scores.tasks or [""])),
        metrics=dict(scores.origin.metrics),
        points=points,
        lower_is_better=bool(scores.lower_is_better),
        lowest=0.0 if points else float(values.min()),
        highest=1.0 if points else float(values.max()),
        best=float(oriented.means.max()),
        positional_ids=scores.origin.positional_ids,
        simulated=scores.origin.simulated,
    )
