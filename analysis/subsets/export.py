"""The id file and the command that make a harness run exactly a subset's items."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.errors import Unsupported, require_choice
from analysis.prose import listed
from analysis.subsets.record import Benchmark, Item

HARNESSES = ("lm-eval", "inspect")
SUFFIXES = {"lm-eval": ".lm-eval.json", "inspect": ".inspect.txt"}
_PLAIN_FORMATS = ("", "table")
# Linux passes no longer single argument to a program.
_LONGEST_ARGUMENT = 131_071
_DOC_ID = re.compile(r"0|[1-9][0-9]{0,17}")
_GLOB = re.compile(r"([*?\[])")


class Export(NamedTuple):
    """The id file's text, and a POSIX shell command that needs `$MODEL`, and maybe `$TASK_FILE`."""

    text: str
    command: str


def require_exportable(harness: str, name: str, source_format: str, positional: bool) -> None:
    """Refuse ids that would make the harness run other questions than those chosen."""
    require_choice("harness", harness, HARNESSES)
    advice = f"Build the subset from logs of {harness}, or from a table with its tasks and ids."
    if positional:
        raise Unsupported(f"The item ids of {name} are only row positions. {advice}")
    if source_format not in (harness, *_PLAIN_FORMATS):
        raise Unsupported(f"The item ids of {name} come from {source_format} logs. {advice}")


def export(harness: str, benchmark: Benchmark, items: Sequence[Item], path: Path) -> Export:
    require_exportable(harness, benchmark.name, benchmark.format, benchmark.positional_ids)
    tasks = sorted({item.task for item in items if item.task})
    if odd := [task for task in tasks if task.startswith("-") or re.search(r"[,:*?\[]", task)]:
        raise Unsupported(f"{harness} would misread the task name {listed(map(repr, odd))}.")
    # An absolute path is taken neither for an option nor, by lm-eval, for inline JSON.
    file = shlex.quote(str(path.absolute()))
    if harness == "lm-eval":
        return _for_lm_eval(items, tasks, file)
    return _for_inspect(items, tasks, file)


def _for_lm_eval(items: Sequence[Item], tasks: list[str], file: str) -> Export:
    """Unsorted ids are logged against the wrong questions, and a task without ids runs whole."""
    if not all(item.task for item in items):
        raise Unsupported("lm-eval needs each item's task. Add a task column with its leaf tasks.")
    if odd := [item.id for item in items if not _DOC_ID.fullmatch(item.id)]:
        raise Unsupported(f"lm-eval's ids are whole numbers, unlike {listed(map(repr, odd), 3)}.")
    ids = {task: sorted(int(item.id) for item in items if item.task == task) for task in tasks}
    command = (
        'lm_eval run --model hf --model_args "pretrained=${MODEL:?}" '
        f"--tasks {shlex.quote(','.join(tasks))} --samples {file} --log_samples --output_path out"
    )
    return Export(json.dumps(ids) + "\n", command)


def _for_inspect(items: Sequence[Item], tasks: list[str], file: str) -> Export:
    """Inspect splits ids at commas, strips them, and reads each as a glob pattern."""
    if odd := [i.id for i in items if "," in i.id or i.id != i.id.strip() or "\0" in i.id]:
        raise Unsupported(
            f"Inspect's command line cannot pass the id {listed(map(repr, odd), 3)}. Give the "
            "subset's items to eval(task, sample_id=[...]) in Python."
        )
    text = ",".join(
        (f"{item.task}:" if item.task else "") + _GLOB.sub(r"[\1]", item.id) for item in items
    )
    if len(text.encode()) > _LONGEST_ARGUMENT:
        raise Unsupported(
            "These ids are too long for one command line. Give the subset's items to "
            "eval(task, sample_id=[...]) in Python."
        )
    # Only a task from an installed package, such as inspect_evals/gsm8k, is found by its name.
    installed = tasks and all("/" in task for task in tasks)
    named = shlex.join(tasks) if installed else '"${TASK_FILE:?}"'
    command = f'inspect eval {named} --model "${{MODEL:?}}" --sample-id "$(cat {file})"'
    return Export(text + "\n", command)
