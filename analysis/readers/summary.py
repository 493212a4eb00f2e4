"""What was loaded: each model's score, what it lacks, and what looks wrong."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import numpy as np
import pandas as pd

from analysis.checks import fault_notes, repeated_models
from analysis.errors import InputError, require_choice
from analysis.prose import listed, rounded
from analysis.readers.files import PathText
from analysis.readers.labels import Labels
from analysis.readers.loaded import Loaded
from analysis.readers.loading import SIMULATED, read
from analysis.readers.options import Options
from analysis.results import Result
from analysis.scores import Scores
from analysis.tables import as_csv

_HARNESSES = ("lm-eval", "inspect")


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Result):
    """`table` has a row for each model, best first, and `by_task` one for each model and task.

    `score` is the mean over the `items` that a model has. `missing` counts the others. `errored`
    counts items on which the harness failed, and `not_run` the missing ones that did not error.
    `harness_score` is the harness's own mean, weighted by items across tasks. `same_as` names a
    model that this one exactly repeats. `faults` are the findings of the data checks, which `notes`
    repeats; each starts with a headline and a colon.
    """

    table: pd.DataFrame
    by_task: pd.DataFrame
    scores: Scores
    faults: tuple[str, ...]
    notes: tuple[str, ...]

    def summary(self) -> str:
        scores = self.scores
        means = pd.Series(scores.means * scores.units.factor, index=list(scores.models))
        scored = means.dropna().sort_values(ascending=scores.lower_is_better, kind="stable")
        best, top = scores.units.amount(scored.iloc[0]), scored.index[scored == scored.iloc[0]]
        if len(scored) == 1:
            return f"{scores!r}. {top[0]} scores {best}."
        span = f"Means run from {rounded(scored.iloc[-1])} to {best}"
        span += ", each over its own items" * self._uneven()
        return f"{scores!r}. {span}, led by {listed(top, 2)}."

    def _uneven(self) -> bool:
        absent = np.isnan(self.scores.values)
        return bool((absent != absent[0]).any())

    def readable(self) -> pd.DataFrame:
        idle = [] if self.table["errored"].any() else ["wrong", "errored", "not_run"]
        idle += ["same_as"] if "same_as" in self.table else []
        return self.table.drop(columns=idle).dropna(axis="columns", how="all")

    @cached_property
    def by_item(self) -> pd.DataFrame:
        """Each item's group, how many `models` have it, and their mean `score`."""
        scores = self.scores
        models = (~np.isnan(scores.values)).sum(axis=0)
        means = np.nansum(scores.values, axis=0) / np.where(models, models, np.nan)
        table = {"item": scores.item_labels, "group": scores.groups or "all", "models": models}
        return pd.DataFrame(table).assign(score=means * scores.units.factor)

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """Each group's number of `items` and their mean `score`, largest group first."""
        table = self.by_item.groupby("group").agg(items=("score", "size"), score=("score", "mean"))
        return table.sort_values("items", ascending=False, kind="stable").reset_index()

    def verdict(self) -> str:
        """What the data checks found, in a sentence."""
        if not self.faults:
            return "The data checks found no fault."
        headlines = (f[0].lower() + f[1:].partition(": ")[0] for f in self.faults)
        return f"The data checks warn: {'; '.join(headlines)}."

    def for_each_task(self) -> Self:
        """This summary with `by_task` as its table."""
        return replace(self, table=self.by_task)

    def save(self, path: PathText) -> None:
        """Write the scores as a long CSV or Parquet table that `load` reads back equal."""
        path = Path(path).expanduser()
        require_choice("kind of file to save", path.suffix.lower(), (".csv", ".parquet"))
        partial = path.with_name(f".{uuid4().hex}.part")
        try:
            if path.suffix.lower() == ".csv":
                partial.write_text(as_csv(long_table(self.scores)), encoding="utf-8", newline="")
            else:
                long_table(self.scores).to_parquet(partial, index=False)
            partial.replace(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from None
        finally:
            if partial.exists():
                partial.unlink()


def summarise(source: Any = SIMULATED, **options: Any) -> Summary:
    """Each model's score and the data checks. Takes whatever `load` takes.

    Only logs know about errors and the harness's own means, so pass their path, not loaded scores.
    """
    loaded = read(source, Options.of(options))
    scores, by_task = loaded.scores, _by_task(loaded)
    faults = fault_notes(scores)
    notes = tuple(dict.fromkeys((*scores.caveats, *faults)))
    return Summary(_by_model(by_task, scores), by_task, scores, faults, notes)


def _by_task(loaded: Loaded) -> pd.DataFrame:
    """Groups stand in for tasks where the data names none."""
    scores, factor = loaded.scores, loaded.scores.units.factor
    tasks = Labels.of(scores.tasks or scores.groups or [""] * scores.shape[1])
    order = np.argsort(tasks.codes, kind="stable")
    starts = np.searchsorted(tasks.codes[order], np.arange(len(tasks.names)))
    values = scores.values[:, order]

    def totals(matrix: Any) -> Any:
        return np.add.reduceat(matrix, starts, axis=1, dtype=np.result_type(matrix, int)).ravel()

    items, missing = totals(~np.isnan(values)), totals(np.isnan(values))
    table = pd.MultiIndex.from_product([scores.models, tasks.names], names=["model", "task"])
    return (
        table.to_frame(index=False)
        .assign(
            items=items,
            score=factor * totals(np.nan_to_num(values)) / np.where(items, items, np.nan),
            missing=missing,
            wrong=totals(values == 0) if scores.binary and not scores.lower_is_better else np.nan,
        )
        .pipe(_with_tallies, loaded)
    )


def _with_tallies(table: pd.DataFrame, loaded: Loaded) -> pd.DataFrame:
    scores, records = loaded.scores, []
    rows = {model: row for row, model in enumerate(scores.models)}
    columns = {key: column for column, key in enumerate(scores.item_keys)} if loaded.tallies else {}
    for tally in (tally for tally in loaded.tallies if tally.model in rows):
        failed = scores.values[rows[tally.model], [columns[tally.task, i] for i in tally.errored]]
        counts = len(failed), np.isnan(failed).sum()
        mean = tally.harness_mean * scores.units.factor
        records.append((tally.model, tally.task, tally.metric, mean, *counts))
    names = ["model", "task", "metric", "harness_score", "errored", "unscored"]
    logged = pd.DataFrame(records, columns=names).set_index(["model", "task"])
    logged = logged.reindex(pd.MultiIndex.from_frame(table[["model", "task"]]))
    errored, unscored = (logged[n].astype(float).fillna(0).to_numpy(int) for n in names[-2:])
    return table.assign(
        wrong=(table["wrong"] - (errored - unscored)).clip(lower=0).astype("Int64"),
        errored=errored,
        not_run=table["missing"] - unscored,
        harness_score=logged["harness_score"].to_numpy(float),
        metric=logged["metric"].to_numpy(object),
    )


def _by_model(by_task: pd.DataFrame, scores: Scores) -> pd.DataFrame:
    weighted = (by_task["harness_score"] * by_task["items"]).where(by_task["items"] > 0, 0)
    counts = ["items", "missing", "wrong", "errored", "not_run"]
    table = by_task.groupby("model", sort=False)[counts].sum(min_count=1).reset_index()
    table.insert(2, "score", scores.means * scores.units.factor)
    totals = weighted.to_numpy().reshape(len(scores), -1).sum(axis=1)
    table["harness_score"] = totals / table["items"].where(table["items"] > 0)
    originals = {copy: first for first, *copies in repeated_models(scores) for copy in copies}
    table["same_as"] = table["model"].map(originals)
    return table.sort_values(
        "score", ascending=scores.lower_is_better, kind="stable", ignore_index=True
    )


def long_table(scores: Scores) -> pd.DataFrame:
    """A row for every model and item, and further columns for what `Origin` knows."""
    (models, items), origin = scores.shape, scores.origin

    def spread(labels: Any, across: Any, times: int) -> Any:
        return None if labels is None else across(np.array(labels, dtype=object), times)

    metrics = dict(origin.metrics)
    scored_by = [metrics.get(task, "") for task, _ in scores.item_keys] if metrics else None
    columns = {
        "model": spread(scores.models, np.repeat, items),
        "task": spread(scores.tasks, np.tile, models),
        "item": spread(scores.items, np.tile, models),
        "score": scores.values.ravel(),
        "group": spread(scores.groups, np.tile, models),
        "family": spread(scores.families, np.repeat, items),
        "confidence": None if scores.confidences is None else scores.confidences.ravel(),
        "data": "simulated" if origin.simulated else None,
        "lower_is_better": scores.lower_is_better or None,
        "item_ids": "positions" if origin.positional_ids else None,
        "harness": origin.format if origin.format in _HARNESSES else None,
        "scored_by": spread(scored_by, np.tile, models),
    }
    return pd.DataFrame({name: column for name, column in columns.items() if column is not None})
