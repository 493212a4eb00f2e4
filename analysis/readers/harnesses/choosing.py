"""Which tasks, split and measure to take from the runs that were found."""

from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.files import shown
from analysis.readers.harnesses.naming import grouped
from analysis.readers.harnesses.runs import Measure, Run
from analysis.readers.options import Options, choose


def wanted_runs(runs: list[Run], options: Options, where: str) -> tuple[list[Run], list[str]]:
    """The runs that have scores, and the task, path and split that were asked for."""
    if options.task:
        names = (name for run in runs for name in (run.task, *sorted(run.suites)))
        tasks = set(choose("task", options.task, names, where))
        runs = [run for run in runs if run.task in tasks or tasks.intersection(run.suites)]
    if options.run and options.run not in [("all",), ("mean",), ("latest",)]:
        patterns = [f"*{part}*" for pattern in options.run for part in pattern.split(",")]
        paths = set(choose("run", patterns, (shown(run.path) for run in runs), where, "file"))
        runs = [run for run in runs if shown(run.path) in paths]
    unscored = [shown(run.path) for run in runs if not run.columns]
    if len(unscored) == len(runs):
        raise InputError(f"{listed(unscored)}: the log is unscored; it holds no per-item scores.")
    notes = [f"Skipped {counted(len(unscored), 'unscored log')}: {listed(unscored)}."]
    runs, split_notes = _one_split([run for run in runs if run.columns], options, where)
    return runs, [*(notes if unscored else []), *split_notes]


def _one_split(runs: list[Run], options: Options, where: str) -> tuple[list[Run], list[str]]:
    asked = choose("data_split", options.data_split, (run.split for run in runs), where, "split")
    kept, notes = [], []
    for task, same_task in grouped(runs, lambda run: run.task).items():
        offered = list(dict.fromkeys(run.split for run in same_task))
        chosen = [split for split in asked or ["test"] if split in offered]
        if not chosen and len(offered) > 1:
            raise InputError(f"{where}: {task} has {listed(offered)}. Choose with --data-split.")
        chosen = chosen or offered
        kept += [run for run in same_task if run.split in chosen]
        if others := [split for split in offered if split not in chosen]:
            notes.append(f"Took the {listed(chosen)} split, not {listed(others)} (--data-split).")
        elif offered != [""] and chosen != (asked or ["test"]):
            notes.append(f"{task} has only the {offered[0]} split.")
    return kept, notes


def measures(runs: list[Run], options: Options, where: str) -> tuple[dict[str, Measure], list[str]]:
    """The one measure to take for each task, from every model. A task with none is left out."""
    columns = [pair for run in runs for pair in run.columns.items()]
    names = (name for measure, column in columns for name in (measure.metric, *column.aliases))
    metrics = choose("metric", options.metric, names, where)
    filters = choose("filter", options.filter, (m.filter or "none" for m, _ in columns), where)
    chosen: dict[str, Measure] = {}
    tasks_by_note: dict[tuple[Measure, str], list[str]] = {}
    refusals = []
    for task, same_task in grouped(runs, lambda run: run.task).items():
        measure = _measure(same_task, metrics, filters, where)
        refused = next((run for run in same_task if run.columns[measure].refusal), None)
        if refused:
            column = refused.columns[measure]
            refusals.append(f"{shown(refused.path)}: {measure} {column.refusal}.")
            if measure.metric in metrics or not column.corpus:
                raise InputError(refusals[-1])
            continue
        chosen[task] = measure
        others = dict.fromkeys(m for run in same_task for m in run.columns if m != measure)
        tasks_by_note.setdefault((measure, listed(others, 8)), []).append(task)
    if not chosen:
        raise InputError(refusals[0])
    notes = [
        f"Took {measure} for {listed(tasks, 3)}" + (f"; also there: {others}." if others else ".")
        for (measure, others), tasks in tasks_by_note.items()
    ]
    return chosen, [*notes, *(f"Skipped {refusal}" for refusal in refusals)]


def _measure(runs: list[Run], metrics: list[str], filters: list[str], where: str) -> Measure:
    first, task = runs[0], runs[0].task
    shared = [measure for measure in first.columns if all(measure in r.columns for r in runs)]
    if not shared:
        offers = dict.fromkeys(f"{run.model} has {listed(run.columns)}" for run in runs)
        raise InputError(f"{where}: the runs of {task} share no metric: {'; '.join(offers)}.")
    by_metric = {
        name: [m for m in shared if m.metric == name]
        or [m for m in shared if name in first.columns[m].aliases]
        for name in metrics
    }
    by_filter = {name: [m for m in shared if (m.filter or "none") == name] for name in filters}
    candidates = shared
    for part, matches in enumerate((by_metric, by_filter)):
        offered = {
            m[part] for run in runs for m, column in run.columns.items() if not column.corpus
        }
        if found := next(filter(None, matches.values()), None):
            candidates = [measure for measure in candidates if measure in found] or found
        # A task that offers no choice keeps what it has.
        elif matches and len(offered) > 1:
            raise InputError(
                f"{where}: not every run of {task} has {listed(matches)}; all have "
                f"{listed(shared, 12)}. Add one to --{Measure._fields[part]}, or use --task."
            )
    return _primary(runs, candidates, where)


def _primary(runs: list[Run], candidates: list[Measure], where: str) -> Measure:
    """The candidate that is most like the measure which the harness puts first."""
    usable = [measure for measure in candidates if not runs[0].columns[measure].corpus]
    candidates = usable or candidates[:1]
    if len(primaries := {run.primary for run in runs}) == 1 and (primary := primaries.pop()):
        for part in range(len(primary)):
            candidates = [m for m in candidates if m[part] == primary[part]] or candidates
    if len(candidates) > 1:
        option = "--metric" if len({measure.metric for measure in candidates}) > 1 else "--filter"
        raise InputError(
            f"{where}: {runs[0].task} offers {listed(candidates, 20)}, and none is primary. "
            f"Choose with {option}."
        )
    return candidates[0]
