"""Names of models, items and groups."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Ints

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = dict.fromkeys(map(ord, "\x00\u200b\ufeff")) | {0xA0: " ", 0x202F: " "}


def tidy(label: str) -> str:
    """A name without the differences that nobody can see."""
    if label.isascii() and label.isprintable():
        return label.strip()
    visible = _COLOUR_CODE.sub("", label).translate(_INVISIBLE).encode(errors="replace").decode()
    return unicodedata.normalize("NFC", visible).strip()


def loosely(label: str) -> str:
    """A typed word without its letter case, letter width or full stop."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


@dataclass(frozen=True)
class Labels:
    """A column of names: row r is called `names[codes[r]]`, and a blank is ''.

    `names` are in order of first appearance.
    """

    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, labels: Iterable[str]) -> Self:
        seen: dict[str, int] = {}
        codes = [seen.setdefault(label, len(seen)) for label in labels]
        return cls(list(seen), np.array(codes, dtype=np.int32))

    def __getitem__(self, row: int) -> str:
        return self.names[int(self.codes[row])]

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]

    def renamed(self, names: list[str]) -> Self:
        """With one new name for each old one. Equal names become one."""
        if len(set(names)) == len(names):
            return type(self)(names, self.codes)
        merged = self.of(names)
        return type(self)(merged.names, merged.codes[self.codes])

    def unified(self, fold: Callable[[str], str]) -> tuple[Self, list[str]]:
        """With names that `fold` makes equal spelt in their commonest way, and what changed."""
        folded = list(map(fold, self.names))
        if len(set(folded)) == len(folded):
            return self, []
        usual: dict[str, str] = {}
        for code in np.argsort(-np.bincount(self.codes), kind="stable").tolist():
            usual.setdefault(folded[code], self.names[code])
        names = [usual[name] for name in folded]
        changes = [
            f"{old} as {new}" for old, new in zip(self.names, names, strict=True) if old != new
        ]
        return self.renamed(names), changes

    def take(self, rows: Ints | Bools) -> Self:
        codes, kept = pd.factorize(self.codes[rows])
        return type(self)([self.names[code] for code in kept.tolist()], codes)

    def among(self, names: Iterable[str]) -> Bools:
        """Which rows have one of these names."""
        wanted = set(names)
        marked = np.array([name in wanted for name in self.names], dtype=bool)
        return marked[self.codes] if marked.any() else np.zeros(len(self.codes), dtype=bool)

    def crossed(self, other: "Labels") -> Ints:
        """One number for each row's pair of names."""
        return self.codes.astype(np.int64) * len(other.names) + other.codes


def first_rows(codes: Ints, count: int) -> Ints:
    """The first row that has each code, where codes count up in order of first appearance."""
    highest = np.maximum.accumulate(codes)
    return np.searchsorted(highest, np.arange(count, dtype=codes.dtype))
