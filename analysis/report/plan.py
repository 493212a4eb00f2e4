"""What a report will run: notebooks and their parameters, checked before anything starts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from analysis.errors import InputError, require_choice
from analysis.readers import is_built_in
from analysis.report.notebooks import DEFAULT, Notebook, named

_PATH_PARAMETERS = ("data", "paraphrased", "fresh", "table")


@dataclass(frozen=True)
class Request:
    """`parameters` go to each notebook that declares them, over that notebook's `recorded` ones.

    `digest` is the hash that the data must have, when an earlier run is being reproduced.
    """

    only: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)
    recorded: dict[str, dict[str, Any]] = field(default_factory=dict)
    digest: str | None = None

    def then(self, later: "Request") -> "Request":
        """This request, overridden by a later one."""
        other_data = later.parameters.keys() & {"data", "reading"}
        merged = self.parameters | later.parameters
        if all(isinstance(r.parameters.get("reading"), dict) for r in (self, later)):
            merged["reading"] = self.parameters["reading"] | later.parameters["reading"]
        digest = None if other_data else self.digest
        return Request(later.only or self.only, merged, self.recorded, digest)


@dataclass(frozen=True, eq=False)
class Step:
    notebook: Notebook
    parameters: dict[str, Any]

    @property
    def name(self) -> str:
        return self.notebook.name

    @property
    def shares_trials(self) -> bool:
        """Whether it runs the main study, which later notebooks find in the cache."""
        return {"methods", "protocol"} <= self.parameters.keys()


def plan(request: Request, available: dict[str, Notebook]) -> list[Step]:
    """Every chosen notebook with the value of each of its parameters."""
    declared = sorted({name for notebook in available.values() for name in notebook.defaults})
    for name in request.parameters:
        require_choice("parameter", name, declared)
    steps = []
    for name in named(request.only or _unasked(request.parameters, available), available):
        notebook = available[name]
        given = request.recorded.get(name, {}) | request.parameters
        values = {key: given.get(key, default) for key, default in notebook.defaults.items()}
        steps.append(Step(notebook, values))
    return steps


def parse_assignments(texts: Iterable[str], available: dict[str, Notebook]) -> dict[str, Any]:
    """`NAME=VALUE` as typed. Commas make a list, except in a parameter that holds text."""
    textual = {
        name
        for notebook in available.values()
        for name, default in notebook.defaults.items()
        if isinstance(default, str) or _holds_path(name)
    }
    parameters = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"A parameter is given as NAME=VALUE, not {text!r}.")
        name = name.strip()
        parameters[name] = value if name in textual and value[:1] != "[" else _value(value)
    return parameters


def anchored(parameters: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With each path made absolute from `folder`, because kernels run somewhere else."""
    found = {
        name: _anchor(value, folder) for name, value in parameters.items() if _holds_path(name)
    }
    if isinstance(reading := parameters.get("reading"), dict):
        found["reading"] = anchored(reading, folder)
    return {**parameters, **found}


def _anchor(value: Any, folder: Path) -> Any:
    if isinstance(value, list | tuple):
        return [_anchor(part, folder) for part in value]
    if not value or not isinstance(value, str | Path) or is_built_in(value):
        return value
    path = folder / Path(value).expanduser()
    return str(path.resolve()) if path.exists() else str(value)


def _holds_path(name: str) -> bool:
    return name in _PATH_PARAMETERS or str(name).endswith("_file")


def _value(text: str) -> Any:
    if "," in text and text[0] not in "[{":
        return [_value(part.strip()) for part in text.split(",") if part.strip()]
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    try:
        value = None if text == "None" else yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read the value {text!r}: {error}") from error
    return value if isinstance(value, bool | list | dict | None) else text


def _unasked(parameters: Iterable[str], available: dict[str, Notebook]) -> list[str]:
    """The default notebooks, and any other that is given an input of its own."""
    usual = [name for name in DEFAULT if name in available] or list(available)
    own = set(parameters).difference(*(available[name].defaults for name in usual))
    return usual + [name for name, notebook in available.items() if own & notebook.defaults.keys()]
