"""`run.json`, and the settings files that `--config` takes."""

import json
import platform
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import yaml

from analysis.cache import code_digest
from analysis.errors import InputError
from analysis.readers import read_text
from analysis.report.plan import Request, Step, anchored
from analysis.scores import Scores

FILENAME = "run.json"
FORMAT = "mdad-run"
FORMAT_VERSION = 1
MOST_CONFIG_CHARACTERS = 5_000_000
_LIBRARIES = ("mdad", "numpy", "scipy", "pandas", "numba", "scikit-learn", "papermill")
# They say where trials ran, which changes no result and may not exist for the next person.
_NOT_REPRODUCED = ("jobs", "scheduler")


class DataRecord(msgspec.Struct):
    name: str
    sha256: str
    models: int
    items: int
    simulated: bool


class Record(msgspec.Struct):
    """`parameters` were given; `notebooks` holds every value used; `files` maps path to SHA-256."""

    format: str
    format_version: int
    created: str
    data: DataRecord | None
    seed: Any
    parameters: dict[str, Any]
    notebooks: dict[str, dict[str, Any]]
    versions: dict[str, str]
    files: dict[str, str]

    def as_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=1) + "\n"


def record_of(
    request: Request, steps: list[Step], scores: Scores | None, files: dict[str, str]
) -> Record:
    data = None
    if scores is not None:
        data = DataRecord(scores.origin.name, scores.digest, *scores.shape, scores.origin.simulated)
    versions = {name: version(name) for name in _LIBRARIES}
    return Record(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        data=data,
        seed=next((step.parameters["seed"] for step in steps if "seed" in step.parameters), 0),
        parameters=request.parameters,
        notebooks={step.name: step.parameters for step in steps},
        versions=versions | {"python": platform.python_version(), "code": code_digest()},
        files=files,
    )


def files_of_report(out: Path) -> dict[str, str]:
    """The files that an earlier report wrote to `out`, with their hashes then."""
    try:
        record = msgspec.json.decode((out / FILENAME).read_bytes(), type=Record)
    except (OSError, msgspec.MsgspecError):
        return {}
    return record.files if record.format == FORMAT else {}


def read_config(path: Path) -> Request:
    """A `run.json`, or YAML that maps parameter names (and `only`) to values."""
    settings = _parsed(path)
    if settings.get("format") == FORMAT:
        return _reproduction(settings, path)
    only = settings.pop("only", None) or []
    names = only if isinstance(only, list) else str(only).split(",")
    return Request([str(name).strip().zfill(2) for name in names], anchored(settings, path.parent))


def _parsed(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if len(text) > MOST_CONFIG_CHARACTERS:
        raise InputError(f"{path}: settings are limited to {MOST_CONFIG_CHARACTERS:,} characters.")
    try:
        if path.suffix.lower() == ".json":
            settings = json.loads(text)
        elif any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
            raise ValueError("aliases (*name) are not supported; write the value out")
        else:
            settings = msgspec.to_builtins(yaml.safe_load(text) or {}, str_keys=True)
    except (ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold one `name: value` per line.")
    return settings


def _reproduction(settings: dict[str, Any], path: Path) -> Request:
    if (found := settings.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {found}, and this release reads {FORMAT_VERSION}. "
            "Upgrade mdad."
        )
    try:
        record = msgspec.convert(settings, Record)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is damaged: {error}.") from error

    def portable(parameters: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in parameters.items() if name not in _NOT_REPRODUCED}

    recorded = {name: portable(values) for name, values in record.notebooks.items()}
    digest = record.data.sha256 if record.data else None
    return Request(list(recorded), portable(record.parameters), recorded, digest)
