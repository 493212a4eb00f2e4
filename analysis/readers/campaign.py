"""A rating campaign's files: the ratings so far, the item list and the model list."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.allocation.items import Campaign, ItemList
from analysis.allocation.policies import require_size
from analysis.arrays import Bools, Floats, Ints
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.files import PathText, read_text, shown
from analysis.readers.labels import tidy
from analysis.readers.options import Options
from analysis.readers.tabular.auxiliary import is_blank, read_names
from analysis.readers.tabular.long import read_long
from analysis.readers.tabular.roles import Roles, find_roles
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.sources import read_sheet
from analysis.readers.tabular.vocabulary import SYNONYMS, is_total, key
from analysis.scores import Origin, Scores

Table = PathText | pd.DataFrame
_NUMBERS = ("cost", "difficulty", "utility")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".xlsx", ".parquet")


def load_items(source: Table | Sequence[str] | ItemList) -> ItemList:
    """An item list: ids, a file with one on each line, or a table.

    A table has an `item` column and optionally `task`, `cost`, `difficulty` and `utility`. Tasks
    are kept only where ids recur across them.
    """
    if isinstance(source, ItemList):
        return source
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        return _distinct(pd.DataFrame({"item": [tidy(str(item)) for item in source]}), "items")
    if (plain := _plain_list(source, "item")) is not None:
        return _distinct(pd.DataFrame({"item": plain}), shown(Path(str(source))))
    sheet = read_sheet(source, names=_NUMBERS)
    column = sheet.require(*SYNONYMS["item"], *SYNONYMS["task"])
    table = pd.DataFrame({"item": sheet.text(column)})
    if (task := sheet.find(*SYNONYMS["task"])) not in (None, column):
        table["task"] = sheet.text(task or 0)
    for name in _NUMBERS:
        if (found := sheet.find(name)) is not None:
            table[name] = sheet.numbers(found)
    if (blank := np.flatnonzero(table["item"] == "")).size:
        raise InputError(f"{sheet.place(int(blank[0]))}: the item is blank.")
    totals = len(table) > 1 and len(sheet.header) > 1 and is_total(table["item"].iloc[-1])
    return _distinct(table[:-1] if totals else table, sheet.name)


def _plain_list(source: Table, role: str) -> list[str] | None:
    """The names in a file that is a bare list, with or without a heading; None for a table."""
    if isinstance(source, pd.DataFrame):
        return None
    suffix = Path(source).suffix.lower()
    if suffix in (".txt", "") or (suffix == ".json" and "{" not in read_text(source)):
        first, *rest = read_names(source)
    elif (sheet := _one_column(source)) is not None:
        first, rest = sheet.header[0], list(filter(None, sheet.text(0)))
    else:
        return None
    headings = set(map(key, SYNONYMS[role]))
    if key(first) in headings:
        return rest
    if headings & {key(cell.strip('"')) for cell in re.split("[,;\t]", first)}:
        return None
    numbered = [bool(re.search(r"\d", name)) for name in (first, *rest)]
    if role == "item" and len(rest) > 4 and all(numbered[1:]) and not numbered[0]:
        raise InputError(
            f"{shown(Path(source))}: {first!r} may be a heading or an id. Start the list with a "
            "line that says item, and follow it with ids alone."
        )
    return [first, *rest]


def _one_column(path: PathText) -> Sheet | None:
    sheet = read_sheet(path)
    return sheet if len(sheet.header) == 1 else None


def _distinct(table: pd.DataFrame, name: str) -> ItemList:
    table = table.drop_duplicates()
    if table.empty:
        raise InputError(f"{name}: there are no items.")
    keys = ["item", "task"] if "task" in table and table["item"].duplicated().any() else ["item"]
    if (repeated := table.loc[table.duplicated(keys), "item"]).size:
        raise InputError(f"{name}: rows disagree about the item {listed(repeated.unique())}.")
    cost, difficulty, utility = (table[c].to_numpy() if c in table else None for c in _NUMBERS)
    tasks = table["task"].tolist() if "task" in keys else None
    return ItemList(table["item"].tolist(), tasks, cost, difficulty, utility, name)


def _model_names(models: PathText | Sequence[str] | None) -> list[str]:
    """From a list, from `a,b,c`, or from a file of names."""
    if isinstance(models, os.PathLike) or (isinstance(models, str) and _names_a_file(models)):
        if (names := _plain_list(models, "model")) is None:
            sheet = read_sheet(models)
            names = sheet.text(sheet.require(*SYNONYMS["model"]))
    else:
        names = models.split(",") if isinstance(models, str) else list(map(str, models or ()))
    return list(dict.fromkeys(filter(None, map(tidy, names))))


def _names_a_file(text: str) -> bool:
    # Unlike Path.is_file, this is simply false for a list too long to be a file's name.
    return text.lower().endswith(_LIST_SUFFIXES) or os.path.isfile(text)  # noqa: PTH113


def load_campaign(
    ratings: Table | None,
    items: Table | Sequence[str] | ItemList,
    *,
    models: PathText | Sequence[str] | None = None,
    retry_skipped: bool = False,
    **reading: Any,
) -> Campaign:
    """A campaign from its ratings so far: a long table, which may be empty, or None.

    `models` adds those that have no rating yet. A row with a blank score marks a skipped cell,
    which is not offered again unless `retry_skipped`. `reading` is as for `load`.
    """
    options, known = Options.of(reading), load_items(items)
    sheet = read_sheet(
        pd.DataFrame() if ratings is None or is_blank(ratings) else ratings, sheet=options.sheet
    )
    name = shown(Path(ratings)) if isinstance(ratings, str | os.PathLike) else "ratings"
    origin = Origin(name, simulated="data" in sheet.header and _is_simulated(sheet))
    roles = _roles(sheet, options, known) if sheet.header else {}
    rated = read_long(sheet, roles, options, origin, "") if len(sheet) else None
    if rated:
        options.use("sheet")
        options.require_all_used(name)
    names = _with_newcomers(list(rated.models) if rated else [], _model_names(models))
    if not names:
        raise InputError(f"{name} has no ratings yet. Name the models with --models a,b,c.")
    require_size(name, len(names), len(known.ids))
    values = np.full((len(names), len(known.ids)), np.nan)
    skipped = np.zeros(values.shape, dtype=bool)
    if rated:
        values[: len(rated), _columns(rated, known)] = rated.values
        if not retry_skipped:
            skipped = _skipped(sheet, roles, names, known, values)
    scores = Scores(values, names, known.ids, known.tasks, origin=origin)
    scores = replace(scores, lower_is_better=bool(options.lower_is_better))
    notes = [*(rated.notes if rated else ()), *_skip_note(int(skipped.sum()))]
    return Campaign(scores.noting(*notes), known, skipped)


def _is_simulated(sheet: Sheet) -> bool:
    return "simulated" in sheet.labels(sheet.header.index("data")).names


def _roles(sheet: Sheet, options: Options, items: ItemList) -> Roles:
    """The item list alone says what an item is, so columns that could split one are set aside."""
    roles = find_roles(sheet, options)
    keys = ["model", "item", *["task"] * bool(items.tasks)]
    for role in keys:
        if role not in roles:
            sheet.require(role, remedy=f"The header should be {','.join(keys)},score.")
    if len(sheet) and len(sheet.header) == len(keys):
        raise InputError(f"{sheet.name}: there is no score column. Add one beside each item.")
    unwanted = {"task", "group", "family", "confidence"}.difference(keys)
    return {role: column for role, column in roles.items() if role not in unwanted}


def _with_newcomers(rated: list[str], named: list[str]) -> list[str]:
    return rated + [name for name, at in zip(named, _find(named, rated), strict=True) if at < 0]


def _find(names: Sequence[str], among: Sequence[str]) -> Ints:
    """Each name's position, or -1. Letter case may differ where no name matches exactly."""
    positions = {name.casefold(): position for position, name in enumerate(among)}
    exact = {name: position for position, name in enumerate(among)}
    found = [exact.get(name, positions.get(name.casefold(), -1)) for name in names]
    return np.array(found, dtype=np.intp)


def _keys(ids: Sequence[str], tasks: Sequence[str] | None) -> Sequence[str]:
    return [f"{task}/{item}" for task, item in zip(tasks, ids, strict=True)] if tasks else ids


def _columns(rated: Scores, items: ItemList) -> Ints:
    keys = _keys(rated.items, rated.tasks)
    columns = _find(keys, _keys(items.ids, items.tasks))
    if unknown := [keys[position] for position in np.flatnonzero(columns < 0).tolist()]:
        raise InputError(
            f"{rated.origin.name} rates {counted(len(unknown), 'item')} that {items.name} does not "
            f"list: {listed(unknown)}. A spreadsheet may have changed an id, such as 007 to 7."
        )
    return columns


def _skipped(
    sheet: Sheet, roles: Roles, models: list[str], items: ItemList, values: Floats
) -> Bools:
    """The cells that have a row but no score."""
    model, item = sheet.labels(roles["model"]), sheet.labels(roles["item"])
    rows = _find(model.names, models)[model.codes]
    if items.tasks:
        keys = _keys(item.tolist(), sheet.text(roles["task"]))
        columns = _find(keys, _keys(items.ids, items.tasks))
    else:
        columns = _find(item.names, items.ids)[item.codes]
    asked, found = np.zeros(values.shape, dtype=bool), (rows >= 0) & (columns >= 0)
    asked[rows[found], columns[found]] = True
    skipped: Bools = asked & np.isnan(values)
    return skipped


def _skip_note(count: int) -> list[str]:
    note = (
        f"Skipped {counted(count, 'cell')} with a blank score; --retry-skipped offers them again."
    )
    return [note] if count else []
