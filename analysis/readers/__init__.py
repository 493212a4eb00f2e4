"""From files, folders and tables to `Scores`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.locations import download_dir
from analysis.scores import Origin, Scores
from analysis.simulation import simulate


def catalogue_path(name: str) -> Path:
    """The local copy of a public set."""
    if name.startswith("constat/"):
        return download_dir() / f"{name.replace('-', '_')}.csv"
    return next((download_dir() / name).iterdir())


def load(source: Any = "simulated", **options: Any) -> Scores:
    """Scores from a catalogue name, a file, a DataFrame or an array."""
    if isinstance(source, list | tuple) and len(source) == 1:
        source = source[0]
    scores = _load(source)
    return replace(scores, lower_is_better=True) if options.get("lower_is_better") else scores


def _load(source: Any) -> Scores:
    if isinstance(source, Scores):
        return source
    if isinstance(source, pd.DataFrame):
        return _frame(source, Origin("DataFrame"))
    if not isinstance(source, str | Path):
        values = np.asarray(source, dtype=float)
        models, items = ([str(i) for i in range(n)] for n in values.shape)
        return Scores(values, models, items, origin=Origin("array", positional_ids=True))
    if source == "simulated":
        return simulate()
    path = Path(source) if Path(source).is_file() else catalogue_path(str(source))
    origin = Origin(Path(source).name, positional_ids=source == "gpqa")
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    elif path.suffix == ".jsonl":
        lines = map(json.loads, path.read_text().splitlines())
        frame = pd.DataFrame({line["subject_id"]: line["responses"] for line in lines})
        if source == "swebench-verified":
            frame["group"] = [item.rpartition("-")[0] for item in frame.index]
    elif path.suffix == ".tsv":
        frame = pd.read_csv(path, sep=r"\s+").set_axis(["model", "score", "item"], axis=1)
    elif str(source).startswith("constat/"):
        frame = pd.read_csv(path, index_col=0).T
    else:
        frame = pd.read_csv(path).drop(columns=["subtask_range", "subset"], errors="ignore")
    return _frame(frame, origin)


def _frame(frame: pd.DataFrame, origin: Origin) -> Scores:
    if {"model", "item", "score"} <= set(frame):
        long, frame = frame, frame.pivot(index="item", columns="model", values="score")
        if "group" in long:
            frame["group"] = long.groupby("item")["group"].first()
    elif "item" in frame:
        frame = frame.set_index("item")
    groups = list(frame["group"]) if "group" in frame else None
    frame = frame.drop(columns="group", errors="ignore")
    if frame.empty:
        raise InputError(f"{origin.name}: there are no scores.")
    values = frame.to_numpy(dtype=float).T
    return Scores(values, list(frame), list(frame.index), groups=groups, origin=origin)
