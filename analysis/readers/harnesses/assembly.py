"""From runs to one table of scores."""

import math
from importlib import import_module

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import InputError
from analysis.progress import progress_bar
from analysis.prose import counted, listed
from analysis.readers.discovery import Found
from analysis.readers.files import shown
from analysis.readers.harnesses.choosing import measures, wanted_runs
from analysis.readers.harnesses.naming import grouped, latest, named
from analysis.readers.harnesses.runs import Column, Run
from analysis.readers.labels import tidy
from analysis.readers.loaded import Loaded, Tally, blank_matrix, usable_confidences
from analysis.readers.options import Options
from analysis.scores import Origin, Scores

# Harnesses round their own means, some to four digits.
_TOLERANCE = 5e-4


def read_logs(files: list[Found], options: Options, name: str) -> Loaded:
    """The scores in harness logs, which may come from several harnesses and folders."""
    options.use("task", "metric", "filter", "data_split", "run", "name_by")
    runs, notes = wanted_runs(_runs(files, options), options, name)
    for step in (named, latest):
        runs, more = step(runs, options)
        notes += more
    chosen, more = measures(runs, options, name)
    runs = sorted((run for run in runs if run.task in chosen), key=lambda r: (r.task, r.model))
    columns = [run.columns[chosen[run.task]] for run in runs]
    keys: dict[tuple[str, str], int] = {}
    places = [
        np.array([keys.setdefault((run.task, item), len(keys)) for item in run.items])
        for run in runs
    ]
    models = {model: row for row, model in enumerate(sorted({run.model for run in runs}))}
    cells = [(models[run.model], place) for run, place in zip(runs, places, strict=True)]
    values = _means(cells, [column.values for column in columns], len(models), len(keys), name)
    given = _means(cells, [run.confidences for run in runs], len(models), len(keys), name)
    confidences, doubts = usable_confidences(values, given)
    metrics = {task: str(measure) for task, measure in sorted(chosen.items())}
    tallies = _tallies(runs, columns, metrics)
    notes += [*more, *(note for run in runs for note in run.notes), *doubts]
    notes += _content_notes(runs, places, len(keys), options)
    notes += _run_notes(runs, columns, tallies, options)
    scores = Scores(
        values,
        models=list(models),
        items=[tidy(item) for _, item in keys],
        tasks=[tidy(task) for task, _ in keys],
        groups=_groups(runs, places, [task for task, _ in keys]),
        confidences=confidences,
        lower_is_better=_direction(runs, columns, name),
        origin=_origin(runs, metrics, name),
        notes=tuple(dict.fromkeys(notes)),
    )
    return Loaded(scores, tallies)


def _origin(runs: list[Run], metrics: dict[str, str], name: str) -> Origin:
    formats = {run.format.partition("/")[0] for run in runs}
    # These are the stand-ins for a model that lm-eval and Inspect come with.
    mocks = (r.identity.get("backend") == "dummy" or r.model.startswith("mockllm/") for r in runs)
    return Origin(
        name,
        format=formats.pop() if len(formats) == 1 else "mixed",
        simulated=all(mocks),
        metrics=tuple((tidy(task), metric) for task, metric in metrics.items()),
    )


def _runs(files: list[Found], options: Options) -> list[Run]:
    runs: list[Run] = []
    with progress_bar("Reading logs", len(files), unit="file") as bar:
        for kind in dict.fromkeys(found.kind for found in files):
            reader = import_module(f"{__package__}.{kind}")
            for run in reader.read([found for found in files if found.kind == kind], options):
                bar.update(not runs or run.path != runs[-1].path)
                runs.append(run)
    return runs


def _means(
    cells: list[tuple[int, Ints]], numbers: list[Floats | None], models: int, items: int, name: str
) -> Floats:
    """A cell has several numbers only where reruns are averaged."""
    totals = blank_matrix(models, items, name)
    counts = np.zeros(totals.shape, dtype=np.uint16)
    for (row, place), given in zip(cells, numbers, strict=True):
        if given is not None:
            known = place[~np.isnan(given)]
            totals[row, known] = np.nan_to_num(totals[row, known]) + given[~np.isnan(given)]
            counts[row, known] += 1
    return np.divide(totals, counts, out=totals, where=counts > 0)


def _groups(runs: list[Run], places: list[Ints], tasks: list[str]) -> list[str] | None:
    groups = list(tasks)
    for run, place in zip(runs, places, strict=True):
        for position, group in zip(place.tolist(), run.groups or (), strict=False):
            if group != "ungrouped" or groups[position] == run.task:
                groups[position] = group
    return list(map(tidy, groups)) if len(set(groups)) > 1 else None


def _direction(runs: list[Run], columns: list[Column], name: str) -> bool:
    lower = {run.task for run, column in zip(runs, columns, strict=True) if column.lower_is_better}
    if lower and (higher := {run.task for run in runs} - lower):
        raise InputError(
            f"{name}: lower is better in {listed(sorted(lower))} and higher in "
            f"{listed(sorted(higher))}, so they cannot be pooled. Choose with --task."
        )
    return bool(lower)


def _tallies(runs: list[Run], columns: list[Column], metrics: dict[str, str]) -> tuple[Tally, ...]:
    reported = {id(run): column.reported for run, column in zip(runs, columns, strict=True)}
    return tuple(
        Tally(
            model,
            tidy(task),
            metrics[task],
            harness_mean=reported[id(parts[0])] if len(parts) == 1 else math.nan,
            errored=frozenset(tidy(item) for run in parts for item in run.errored),
        )
        for (model, task), parts in grouped(runs, lambda run: (run.model, run.task)).items()
    )


def _run_notes(
    runs: list[Run], columns: list[Column], tallies: tuple[Tally, ...], options: Options
) -> list[str]:
    notes = []
    if errored := [f"{t.model} on {t.task} ({len(t.errored):,})" for t in tallies if t.errored]:
        notes.append(f"Some items errored: {listed(errored)}.")
    if len(tallies) < len(runs):
        how = "Averaged" if options.run == ("mean",) else "Joined"
        notes.append(f"{how} the runs that a model has of one task.")
    apart = [
        f"{run.model} on {run.task}"
        for run, column in zip(runs, columns, strict=True)
        if len(scored := column.values[~np.isnan(column.values)])
        and abs(scored.mean() - column.reported) > _TOLERANCE * max(1, abs(column.reported))
    ]
    if apart:
        notes.append(
            f"Our mean differs from the harness's own for {listed(apart, 3)}. A log may have been "
            "cut; `mdad summary --by-task` shows both."
        )
    return notes


def _content_notes(runs: list[Run], places: list[Ints], items: int, options: Options) -> list[str]:
    """Stop if an id names different questions. Different prompts only earn a note."""
    notes = []
    if clash := _first_clash(runs, places, items, [run.questions for run in runs]):
        run, other, ids = clash
        fault = (
            f"{counted(len(ids), 'id')} of {run.task} ({listed(ids)}) "
            f"{'names' if len(ids) == 1 else 'name'} different questions in "
            f"{shown(other.path)} and {shown(run.path)}"
        )
        if not options.trust_ids:
            raise InputError(
                f"{fault}: the content hashes differ, so pairing by id would be wrong. An unsorted "
                "--samples list or a shuffled data set can cause this. If the questions are the "
                "same, as when only their choices are shuffled, pass --trust-ids."
            )
        notes.append(f"{fault}; they are paired by id all the same.")
    elif clash := _first_clash(runs, places, items, [run.prompts for run in runs]):
        run, other, _ = clash
        notes.append(
            f"Models saw different prompts, such as {other.model} and {run.model} on {run.task}: "
            "chat templates or few-shot examples differ."
        )
    return notes


def _first_clash(
    runs: list[Run], places: list[Ints], items: int, fingerprints: list[Ints | None]
) -> tuple[Run, Run, list[str]] | None:
    """A run, an earlier one of the same format, and the ids whose fingerprints differ."""
    seen = {kind: np.zeros((2, items), dtype=np.int64) for kind in {run.format for run in runs}}
    for number, (run, place, own) in enumerate(zip(runs, places, fingerprints, strict=True)):
        if own is None:
            continue
        contents, owners = seen[run.format]
        differs = np.flatnonzero((own != contents[place]) & (own != 0) & (contents[place] != 0))
        if differs.size:
            return run, runs[owners[place[differs[0]]]], [run.items[i] for i in differs.tolist()]
        contents[place[own != 0]], owners[place[own != 0]] = own[own != 0], number
    return None
