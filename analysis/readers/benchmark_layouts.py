"""The layouts of a table of reported scores, each reduced to one row per score."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers.tabular.long import without_totals
from analysis.readers.tabular.numbers import BadCell, is_number, parse_numbers
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import SYNONYMS, is_attribute, key

BENCHMARK = ("benchmark", "benchmark_name", "benchmarks", "eval", *SYNONYMS["task"])
# What a row may say about its benchmark.
DETAILS = {
    "description": ("description", "benchmark_description", "desc", "summary", "about"),
    "category": ("category", "domain", "skill"),
    "metric": SYNONYMS["metric"],
    "lower_is_better": ("lower_is_better",),
    "higher_is_better": ("higher_is_better",),
}
_ABOUT_MODELS = frozenset(
    map(key, ("release_date", "released", "params_b", "model_size", "context", "price", "open"))
)


def reported_scores(sheet: Sheet) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Columns model, benchmark, score and any of `DETAILS`, and notes on what was left out."""
    model, benchmark = sheet.find(*SYNONYMS["model"]), sheet.find(*BENCHMARK)
    if model is not None and (benchmark is not None or sheet.find(*SYNONYMS["item"]) is not None):
        keys = {"model": model, "benchmark": sheet.require(*BENCHMARK)}
        sheet, _ = without_totals(sheet, keys)
        columns = keys | _details(sheet) | {"text": sheet.require(*SYNONYMS["score"])}
        cells = _texts(sheet, columns)
    elif benchmark is not None:
        sheet, cells = _melted(sheet, {"benchmark": benchmark} | _details(sheet), "model")
    else:
        sheet, cells = _melted(sheet, {"model": _names_column(sheet, model)}, "benchmark")
    cells = cells[[is_number(text) is not None for text in cells["text"]]]
    if cells.empty:
        raise InputError(f"{sheet.name}: there are no scores.")
    return cells.assign(score=_numbers(sheet, cells)).drop(columns="text"), sheet.notes


def _details(sheet: Sheet) -> dict[str, int]:
    found = {role: sheet.find(*names) for role, names in DETAILS.items()}
    return {role: column for role, column in found.items() if column is not None}


def _names_column(sheet: Sheet, model: int | None) -> int:
    words = (column for column in range(len(sheet.header)) if not sheet.is_numeric(column))
    if (column := next(words, None) if model is None else model) is None:
        return sheet.require("model")
    if model is None and sheet.find(*DETAILS["description"]) is not None:
        return sheet.require("model", remedy="Call the column of names model or benchmark.")
    return column


def _texts(sheet: Sheet, columns: dict[str, int]) -> pd.DataFrame:
    texts = {role: np.array(sheet.text(column), dtype=object) for role, column in columns.items()}
    return pd.DataFrame(texts | {"row": np.arange(len(sheet))})


def _melted(sheet: Sheet, labels: dict[str, int], across: str) -> tuple[Sheet, pd.DataFrame]:
    """A wide sheet whose rows are named by the first of `labels`, and its columns by `across`."""
    role, names = next(iter(labels.items()))
    sheet, _ = without_totals(sheet, {role: names})
    others = [column for column in range(len(sheet.header)) if column not in labels.values()]
    scored = [column for column in others if _holds_scores(sheet, column)]
    if left := [sheet.header[column] or "(no name)" for column in others if column not in scored]:
        sheet = sheet.noting(f"Left out columns that hold no scores: {listed(left, 20)}.")
    if not scored:
        raise InputError(f"{sheet.name}: no column holds a {across}'s scores.")
    _require_distinct(sheet, (sheet.header[column] for column in scored))
    rows = _texts(sheet, labels)
    cells = rows.iloc[np.tile(np.arange(len(rows)), len(scored))].reset_index(drop=True)
    cells[across] = np.repeat([sheet.header[column] for column in scored], len(rows))
    cells["text"] = [text for column in scored for text in sheet.text(column)]
    return sheet, cells


def _holds_scores(sheet: Sheet, column: int) -> bool:
    name = sheet.header[column]
    # Names such as "error rate" describe an item elsewhere, but are benchmarks here.
    measure = key(name).endswith("rate") or key(name) in map(key, SYNONYMS["score"])
    describes = key(name) in _ABOUT_MODELS or (is_attribute(name) and not measure)
    unnamed = not name or name.startswith("Unnamed: ")
    return not (unnamed or describes) and sheet.is_numeric(column)


def _require_distinct(sheet: Sheet, names: Iterable[str]) -> None:
    index = pd.Index(list(names))
    if index.has_duplicates:
        repeated = listed(index[index.duplicated()])
        raise InputError(f"{sheet.name}: more than one column is called {repeated}.")


def _numbers(sheet: Sheet, cells: pd.DataFrame) -> np.ndarray:
    """Each benchmark is parsed alone, since "85%" in one may stand beside "1250" in another."""
    scores, texts = np.empty(len(cells)), cells["text"].to_numpy()
    for positions in cells.groupby("benchmark").indices.values():
        try:
            scores[positions] = parse_numbers(
                list(texts[positions]), decimal_comma=sheet.decimal_comma
            )
        except BadCell as bad:
            cell = cells.iloc[positions[bad.position]]
            raise InputError(
                f"{sheet.place(cell['row'])}, {cell['model']} on {cell['benchmark']}: "
                f"{cell['text'][:60]!r} {bad.cause}."
            ) from None
    return scores
