"""The options of `load`, checked once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from os import PathLike
from typing import Any, Self

from analysis.errors import InputError, require_choice, require_count
from analysis.prose import listed

ROLES = ("model", "item", "score", "task", "group", "repeat", "confidence", "family")

_PATTERNS = ("task", "metric", "filter", "data_split", "run", "ignore")
# Each of these changes which scores are read, so one that no reader took up is an error.
_BINDING = (*_PATTERNS, "columns", "sheet", "group_by", "name_by", "ids_file", "item_count")


@dataclass(frozen=True)
class Options:
    """How to read; `analysis.load` describes each field."""

    rows: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    task: Sequence[str] = ()
    metric: Sequence[str] = ()
    filter: Sequence[str] = ()
    data_split: Sequence[str] = ()
    run: Sequence[str] = ()
    group_by: str | None = None
    name_by: str | None = None
    ids_file: str | PathLike[str] | None = None
    item_count: int | None = None
    ignore: Sequence[str] = ()
    trust_ids: bool = False
    lower_is_better: bool | None = None
    _used: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        known = [entry.name for entry in fields(cls) if not entry.name.startswith("_")]
        for name in given:
            require_choice("reading option", name, known)
        options = cls(**{k: _checked(k, value) for k, value in given.items() if value is not None})
        for role in options.columns:
            require_choice("column role", role, ROLES)
        return options

    def use(self, *names: str) -> None:
        """Record that a reader has taken up these options."""
        self._used.update(names)

    def require_all_used(self, source: str) -> None:
        for name in _BINDING:
            if getattr(self, name) and name not in self._used:
                raise InputError(f"{source}: {flag(name)} does not apply to this data.")


def flag(option: str) -> str:
    return "--column" if option == "columns" else f"--{option.replace('_', '-')}"


def choose(
    option: str, patterns: Sequence[str], offered: Iterable[str], where: str, what: str = ""
) -> list[str]:
    """The offered names that the patterns pick, in the patterns' order.

    A pattern is a name, a glob or several of them between commas. Each must pick something.
    """
    names = list(dict.fromkeys(offered))
    chosen = []
    for pattern in patterns:
        for part in [pattern] if _matches(pattern, names) else pattern.split(","):
            if not (found := _matches(part.strip(), names)):
                raise InputError(
                    f"{where}: {flag(option)} {part!r} matches no {what or option}. "
                    f"There is {listed(filter(None, names), 20) or 'none'}."
                )
            chosen += found
    return list(dict.fromkeys(chosen))


def _matches(pattern: str, names: list[str]) -> list[str]:
    return [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]


def _checked(name: str, value: Any) -> Any:
    if name in _PATTERNS:
        return tuple(map(str, value if isinstance(value, list | tuple) else [value]))
    if name == "rows":
        require_choice("kind of row", value, ("items", "models"))
    elif name == "name_by":
        require_choice("source of names", value, ("file", "folder"))
    elif name == "item_count":
        require_count("item_count", value, most=10**6)
    elif name == "columns":
        if not isinstance(value, Mapping):
            raise InputError(f"columns must map roles to names, like {{'score': 'f1'}}: {value!r}.")
        return {role: str(column) for role, column in value.items()}
    elif name in ("trust_ids", "lower_is_better"):
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}.")
    else:
        return str(value)
    return value
