"""The notebooks that a report can run, and the parameters that each declares."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import nbformat
from nbformat import NotebookNode

from analysis.errors import InputError, require_choice

DEFAULT = ("01-data", "02-subsets", "03-mdad", "04-rank-correlation", "05-resolution")


@dataclass(frozen=True)
class Notebook:
    name: str
    content: NotebookNode

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(path.stem, nbformat.read(path, as_version=4))
        except (ValueError, nbformat.ValidationError) as error:
            raise InputError(f"{path} is not a notebook: {error}") from error

    @cached_property
    def parameters_source(self) -> str:
        cells = [c for c in self.content.cells if "parameters" in c.metadata.get("tags", ())]
        return str(cells[0].source) if cells else ""

    @cached_property
    def defaults(self) -> dict[str, Any]:
        try:
            return {
                ast.unparse(line.targets[0]): ast.literal_eval(line.value)
                for line in ast.parse(self.parameters_source).body
                if isinstance(line, ast.Assign)
            }
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{self.name}: parameters must be plain values: {error}") from error


def notebooks_in(folder: Path) -> dict[str, Notebook]:
    found = {path.stem: Notebook.read(path) for path in sorted(folder.glob("*.ipynb"))}
    if not found:
        raise InputError(f"{folder} holds no notebooks.")
    return found


def named(names: list[str], available: dict[str, Notebook]) -> list[str]:
    """Full names, in order, from names, their numbers (`03`) or `all`."""
    by_number = {name.partition("-")[0]: name for name in available}
    chosen = set(available if "all" in names else (by_number.get(name, name) for name in names))
    for name in chosen:
        require_choice("notebook", name, available)
    return sorted(chosen)
