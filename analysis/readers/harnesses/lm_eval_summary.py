"""What lm-evaluation-harness says about a samples file: in its name, and in `results_*.json`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from analysis.readers.files import plain_name, read_typed
from analysis.readers.harnesses.runs import STAMP

_SAMPLES = re.compile(rf"samples_(?P<task>.+?)(?:_(?P<stamp>{STAMP}))?")
# The harness names a model after the first of these arguments.
_NAMING = ("peft", "delta", "pretrained", "model", "path", "engine")


class _Setup(Struct):
    model: Any = None
    model_args: dict[str, Any] | str | None = None
    gen_kwargs: dict[str, Any] | str | None = None


class _TaskConfig(Struct):
    metric_list: list[dict[str, Any]] | None = None
    filter_list: list[dict[str, Any]] | None = None


class Summary(Struct):
    results: dict[str, dict[str, Any]] = {}
    config: _Setup = field(default_factory=_Setup)
    configs: dict[str, _TaskConfig] = {}
    group_subtasks: dict[str, list[str]] = {}
    higher_is_better: dict[str, dict[str, Any] | None] = {}
    shots: dict[str, Any] = field(default_factory=dict, name="n-shot")
    model_name: str | None = None
    chat_template_sha: str | None = None
    system_instruction_sha: str | None = None
    fewshot_as_multiturn: bool | None = None

    def metrics(self, task: str) -> list[str]:
        listing = self.configs.get(task, _TaskConfig()).metric_list or []
        return [str(entry.get("metric")) for entry in listing]

    def filters(self, task: str) -> list[str]:
        listing = self.configs.get(task, _TaskConfig()).filter_list or []
        return [str(entry.get("name")) for entry in listing]

    def suites(self, task: str) -> set[str]:
        """The groups that hold the task, at any depth."""
        found = {task}
        while more := {g for g, held in self.group_subtasks.items() if found & set(held)} - found:
            found |= more
        return found

    def settings(self, task: str) -> dict[str, Any]:
        return {
            "shots": self.shots.get(task),
            "chat_template": self.chat_template_sha and self.chat_template_sha[:8],
            "system_instruction": self.system_instruction_sha and self.system_instruction_sha[:8],
            "fewshot_as_multiturn": self.fewshot_as_multiturn or None,
            **_arguments(self.config.gen_kwargs),
        }


@dataclass(frozen=True)
class Context:
    model: str
    task: str
    stamp: str
    identity: Mapping[str, Any]
    summary: Summary


def context_of(path: Path, summaries: dict[Path, Summary]) -> Context:
    """`summaries` keeps those already read, as dozens of tasks share one."""
    stem, folder = plain_name(path).stem, path.absolute().parent
    named = _SAMPLES.fullmatch(stem)
    stamp = (named and named["stamp"]) or ""
    summary = Summary()
    if source := _summary_file(folder, stamp):
        if source not in summaries:
            summaries[source] = read_typed(source, Summary)
        summary = summaries[source]
    # Version 0.4.2 names a file `<model arguments>_<task>`.
    endings = [task for task in summary.configs if stem.endswith(f"_{task}")]
    task = named["task"] if named else max(endings, key=len, default=stem)
    arguments = _arguments(summary.config.model_args)
    given = next((str(arguments[name]) for name in _NAMING if name in arguments), None)
    # Without a name among the arguments, the harness makes up a random one.
    fallback = summary.model_name or folder.name
    identity = {"backend": summary.config.model, **arguments}
    return Context(
        (given and summary.model_name) or given or fallback, task, stamp, identity, summary
    )


def _summary_file(folder: Path, stamp: str) -> Path | None:
    patterns = [f"*_{stamp}.json", f"*_{stamp}.json.gz"] if stamp else ["results.json"]
    found = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return next((path for path in found if not path.name.startswith(("samples_", "."))), None)


def _arguments(given: dict[str, Any] | str | None) -> dict[str, Any]:
    if isinstance(given, str):
        pairs = (part.partition("=") for part in given.split(","))
        return {name.strip(): value.strip() for name, _, value in pairs if value}
    return given or {}
