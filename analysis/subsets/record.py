"""The contents of `subset.json`, as docs/subset-format.md describes them.

Files of version 1 must open in every later release: add fields only with defaults.
"""

import json
import math
from pathlib import Path
from typing import Annotated, Literal
from uuid import uuid4

import msgspec
from msgspec import Meta, Struct

from analysis.errors import InputError

FORMAT, VERSION = "mdad-subset", 1
MOST_BYTES = 200_000_000

Number = Annotated[float, Meta(ge=-1e100, le=1e100)]
Amount = Annotated[float, Meta(ge=0, le=1e100)]
Positive = Annotated[float, Meta(ge=1e-100, le=1e100)]
Count = Annotated[int, Meta(ge=1, le=10**12)]


class Item(Struct, frozen=True, omit_defaults=True):
    """`mean` is the sources' mean oriented answer; `weight` is its effect on the estimate."""

    id: str
    weight: Number
    mean: Number
    task: str | None = None
    group: str | None = None


class Benchmark(Struct, frozen=True):
    """What the subset was chosen from.

    `lowest` and `highest` bound its oriented answers, and `best` is its best oriented full score.
    """

    name: str
    format: str
    digest: str
    models: Count
    items: Count
    tasks: Count
    metrics: dict[str, str]
    points: bool
    lower_is_better: bool
    lowest: Number
    highest: Number
    best: Number
    positional_ids: bool
    simulated: bool


class Linear(Struct, frozen=True, tag="linear", tag_field="kind"):
    intercept: Number
    uses_confidences: bool = False


class Kernel(Struct, frozen=True, tag="kernel", tag_field="kind"):
    intercept: Number
    coefficients: list[Number]
    support: list[list[Number]]


class Mixture(Struct, frozen=True, tag="mixture", tag_field="kind"):
    weights: list[Number]
    offsets: list[Number]
    biases: list[Number]
    slopes: list[list[Number]]


Estimator = Linear | Kernel | Mixture


class Calibration(Struct, frozen=True):
    """How estimates erred on held-out models, on the raw oriented scale; see calibration.py."""

    offset: Number
    slope: Positive
    error: Positive
    knee: Number
    growth: Amount
    degrees_of_freedom: Count
    order_similar: Amount
    order_stronger: Amount
    order_power: Annotated[float, Meta(gt=0, le=1)]


class Expectation(Struct, frozen=True):
    """One MDAD measured on held-out models, in reported units. None stands for no finite value."""

    targets: Literal["similar", "stronger"]
    method: str
    status: Literal["ok", "not reached", "too few pairs"]
    mdad: float | None
    mdad_low: float | None
    mdad_high: float | None
    tested_up_to: float | None
    estimation_error: float | None


class Record(Struct, frozen=True, kw_only=True):
    format: str
    version: int
    method: str
    seed: int
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    benchmark: Benchmark
    expected: list[Expectation]
    notes: list[str]
    calibration: Calibration
    items: Annotated[list[Item], Meta(min_length=1)]
    estimator: Estimator

    def __post_init__(self) -> None:
        size = len(self.items)
        if len({(item.task, item.id) for item in self.items}) < size:
            raise ValueError("an item is listed twice")
        if size > self.benchmark.items:
            raise ValueError("it lists more items than its benchmark has")
        if not _fits(self.estimator, size):
            raise ValueError("its estimator does not match its list of items")


def _fits(estimator: Estimator, size: int) -> bool:
    if isinstance(estimator, Linear):
        return True
    if isinstance(estimator, Kernel):
        rows, per_row, per_item = estimator.support, [estimator.coefficients], []
    else:
        rows, per_item = estimator.slopes, [estimator.weights]
        per_row = [estimator.offsets, estimator.biases]
    widths = {len(row) for row in (*rows, *per_item)}
    return bool(rows) and widths == {size} and {len(column) for column in per_row} == {len(rows)}


def finite_or_none(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def read_record(path: Path) -> Record:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path}: a subset file holds at most {MOST_BYTES:,} bytes.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    advice = "Give the file that `mdad select` wrote."
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}). {advice}") from error
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(f"{path} is not a subset file. {advice}")
    if isinstance(version := fields.get("version"), int) and version != VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads {VERSION}. Upgrade mdad."
        )
    try:
        return msgspec.convert(fields, Record)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is a damaged subset file: {error}.") from error


def write_record(record: Record, path: Path) -> None:
    """The estimator, which is long and not for reading, takes one line at the end."""
    entries = (
        f'"{name}": {json.dumps(value, indent=None if name == "estimator" else 1, allow_nan=False)}'
        for name, value in msgspec.to_builtins(record).items()
    )
    write_whole(path, "{\n" + ",\n".join(entries) + "\n}\n")


def write_whole(path: Path, text: str) -> None:
    """Either all of the text is at `path` afterwards, or what was there before."""
    partial = path.parent / f".{uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8", newline="")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
