"""Which runs are the same model, and which of a model's reruns counts."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar
from zlib import crc32

from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.files import plain_name, shown
from analysis.readers.harnesses.runs import Run
from analysis.readers.labels import tidy
from analysis.readers.options import Options

Key = TypeVar("Key", bound=Hashable)

# Settings that change where or how fast a model runs but not what it is. Secrets are among them,
# so that none reaches a model's name.
_OPERATIONAL = re.compile(
    r".*(batch_size|device.*|parallel.*|concurrent|connections|retries|timeout|cache.*|memory.*"
    r"|url|seed|trust_remote_code|max_num_seqs|api_?key|secret.*|password|credentials?|headers?)"
    r"|(.*[_.])?(token|key|auth.*)|gpus",
    re.IGNORECASE,
)
_LONGEST_VALUE = 32


def grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups: dict[Key, list[Run]] = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(groups)


def named(runs: list[Run], options: Options) -> tuple[list[Run], list[str]]:
    """Runs under their final names: where one name hides different settings, they join it."""
    runs = [replace(run, model=tidy(_base_name(run, options.name_by))) for run in runs]
    renamed, notes = [], []
    for model, namesakes in grouped(runs, lambda run: run.model).items():
        # A run without its summary has unknown settings, not different ones.
        keys = _differing([run.identity for run in namesakes if any(run.identity.values())])
        for same_task in grouped(namesakes, lambda run: run.task).values():
            keys |= _differing([run.settings for run in same_task])
        renamed += [replace(run, model=_with_settings(run, keys)) for run in namesakes]
        if keys:
            notes.append(f"Runs of {model} differ in {listed(sorted(keys))}, so they stay apart.")
    return renamed, notes


def _base_name(run: Run, name_by: str | None) -> str:
    if name_by == "file":
        return plain_name(run.path).stem
    return run.path.absolute().parent.name if name_by == "folder" else run.model


def _differing(settings: list[Mapping[str, Any]]) -> set[str]:
    keys = {key for one in settings for key in one if not _OPERATIONAL.fullmatch(key)}
    return {key for key in keys if len({_spelt(one.get(key)) for one in settings}) > 1}


def _spelt(value: Any) -> str:
    """A setting as short text. Nested values may hold secrets, so only their checksum shows."""
    if isinstance(value, dict | list):
        text = json.dumps(value, sort_keys=True, default=str) if value else ""
    elif len(text := "" if value is None else str(value)) <= _LONGEST_VALUE:
        return text
    return text and f"#{crc32(text.encode(errors='replace')):08x}"


def _with_settings(run: Run, keys: set[str]) -> str:
    settings = {**run.identity, **run.settings}
    pairs = [f"{key}={text}" for key in sorted(keys) if (text := _spelt(settings.get(key)))]
    return f"{run.model} [{', '.join(pairs)}]" if pairs else run.model


def latest(runs: list[Run], options: Options) -> tuple[list[Run], list[str]]:
    """One run for each model and task, or several that share no item, as shards do."""
    kept, notes = [], []
    for (model, task, _), reruns in grouped(runs, lambda r: (r.model, r.task, r.split)).items():
        items = [item for run in reruns for item in run.items] if len(reruns) > 1 else []
        if len(set(items)) == len(items) or options.run == ("mean",):
            kept += reruns
            continue
        if options.run == ("all",):
            ordered = sorted(reruns, key=lambda run: (_recency(run)[1], run.path))
            kept += [replace(r, model=f"{model} [run {n}]") for n, r in enumerate(ordered, 1)]
            continue
        *earlier, last = sorted(reruns, key=_recency)
        if _recency(last) == _recency(earlier[-1]) and not _same_scores(last, earlier[-1]):
            raise InputError(
                f"{model} has several runs of {task}, and nothing says which is the latest: "
                f"{listed(shown(run.path) for run in reruns)}. Pass --run with part of a path, "
                "--run all, --run mean or --name-by folder."
            )
        kept.append(last)
        notes.append(_rerun_note(last, earlier))
    if len(notes) > 5:
        notes[4:] = [f"Took the latest run in {len(notes) - 4:,} more cases."]
    return kept, notes


def _recency(run: Run) -> tuple[bool, float]:
    return run.finished, run.started.timestamp() if run.started else 0.0


def _same_scores(one: Run, other: Run) -> bool:
    def content(run: Run) -> Any:
        return list(run.items), {m: column.values.tobytes() for m, column in run.columns.items()}

    return bool(content(one) == content(other))


def _rerun_note(last: Run, earlier: list[Run]) -> str:
    most = max(len(run.items) for run in earlier)
    fewer = f" It has {counted(len(last.items), 'item')}; another has {most:,}."
    which = "latest" if all(run.finished for run in earlier) else "latest finished"
    return (
        f"{last.model} has {len(earlier) + 1} runs of {last.task}; took the {which}, "
        f"{last.path.name} (--run).{fewer if len(last.items) < most else ''}"
    )
