"""`Subset`: chosen items with all that is needed to use them."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import pandas as pd

from analysis.prose import counted
from analysis.reliability.wording import interval_text, mdad_text
from analysis.results import Result
from analysis.scores import Scores
from analysis.subsets.export import export
from analysis.subsets.matching import labels
from analysis.subsets.prediction import Prediction, predict
from analysis.subsets.record import Expectation, Record, read_record, write_record, write_whole
from analysis.units import Units


@dataclass(frozen=True, eq=False, repr=False)
class Subset(Result):
    """A row per item, in order of choice: item, group, weight, and the item's own task and id."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    record: Record

    @classmethod
    def of(cls, record: Record) -> Self:
        table = pd.DataFrame(map(msgspec.structs.asdict, record.items)).assign(item=labels(record))
        return cls(table[["item", "group", "weight", "task", "id"]], tuple(record.notes), record)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.of(read_record(Path(path).expanduser()))

    def save(self, path: str | PathLike[str]) -> None:
        """Write plain JSON. If that fails, a file that was already there stays as it was."""
        write_record(self.record, Path(path).expanduser())

    def predict(self, scores: Scores, *, confidence_level: float = 0.9) -> Prediction:
        """Each new model's full score with an interval; `.pairs` has the chance of each order.

        `scores` needs the subset's items under the same ids and metric, and may hold others.
        """
        return predict(self.record, scores, confidence_level)

    def export(self, harness: str, path: str | PathLike[str]) -> str:
        """Write the id file for "lm-eval" or "inspect", and return the command that runs it."""
        file = Path(path).expanduser()
        text, command = export(harness, self.record.benchmark, self.record.items, file)
        write_whole(file, text)
        return command

    @property
    def size(self) -> int:
        return len(self.record.items)

    @property
    def units(self) -> Units:
        return Units(self.record.benchmark.points)

    @property
    def expected(self) -> pd.DataFrame:
        """The MDAD on held-out similar and stronger models, for this method and for `random`."""
        columns = Expectation.__struct_fields__
        table = pd.DataFrame(map(msgspec.structs.astuple, self.record.expected), columns=columns)
        table = table.astype(dict.fromkeys(columns[3:], float))
        judged = table["status"] != "too few pairs"
        for name in ("mdad", "mdad_high"):
            table[name] = table[name].mask(judged & table[name].isna(), np.inf)
        return table

    def readable_expected(self) -> pd.DataFrame:
        table = self.expected
        rows = table.to_dict("records")
        return table[["targets", "method"]].assign(
            mdad=[mdad_text(row) for row in rows],
            interval=[interval_text(row["mdad_low"], row["mdad_high"]) for row in rows],
            estimation_error=table["estimation_error"],
        )

    def readable(self) -> pd.DataFrame:
        return self.table[["item", "group", "weight"]].dropna(axis="columns", how="all")

    def summary(self) -> str:
        record = self.record
        return (
            f"{record.method} chose {self.size:,} of {counted(record.benchmark.items, 'item')}. "
            f"The gap that it needs to rank two models correctly {record.threshold:.0%} of the "
            f"time is {self._mdad('similar')} for models like these, and "
            f"{self._mdad('stronger')} for stronger ones."
        )

    def _mdad(self, targets: str) -> str:
        rows = [row for row in self.record.expected if row.targets == targets]
        own = next((self._amount(r) for r in rows if r.method == self.record.method), "unknown")
        others = [
            f" ({r.method}: {self._amount(r)})" for r in rows if r.method != self.record.method
        ]
        return own + "".join(others)

    def _amount(self, row: Expectation) -> str:
        if row.mdad is not None:
            return self.units.amount(row.mdad)
        if row.status == "not reached" and row.tested_up_to is not None:
            return f"above {self.units.amount(row.tested_up_to)}"
        return "unknown"
