"""Wide tables: items down and models across, or the other way round."""

import re
from dataclasses import replace

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers.labels import loosely
from analysis.readers.options import Options
from analysis.readers.tabular.long import without_totals
from analysis.readers.tabular.orientation import rows_are_models
from analysis.readers.tabular.roles import MARKERS, Roles
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import is_attribute, is_total, key, totals_among
from analysis.scores import Origin, Scores

_DESCRIPTIONS = ("task", "group", "family")
_UNNAMED = re.compile(r"|Unnamed: [0-9]+|index|level_0")
_DECIMAL = re.compile(r"-?[0-9]*[.,][0-9]+")


def read_wide(sheet: Sheet, roles: Roles, options: Options, origin: Origin) -> Scores:
    _require_header(sheet)
    label = _label_column(sheet, roles, options)
    if label is not None:
        sheet, _ = without_totals(sheet, {"row name": label})
    names = None if label is None else sheet.text(label)
    used = {label, *(roles.get(role) for role in _DESCRIPTIONS)}
    columns = [c for c in range(len(sheet.header)) if c not in used and sheet.is_numeric(c)]
    by_model = _rows_are_models(sheet, roles, options, label, names, columns)
    columns = _without_attributes(sheet, columns, by_model)
    if not (columns and len(sheet)):
        sheet.require("score", remedy="Nor does any other column hold a model's scores.")
        raise InputError(f"{sheet.name}: there are no scores, or no column of item ids.")
    values = np.array([sheet.numbers(column) for column in columns])
    kept = ~_is_no_score(values, by_model)
    kept[kept] = ~_is_summary(values[kept])
    columns, values = [c for c, keep in zip(columns, kept, strict=True) if keep], values[kept]
    if (totals := _is_summary(values.T)).any():
        place = f"{sheet.row_word} {sheet.lines[totals.argmax()]}"
        sheet = sheet.take(~totals).noting(f"Set aside {place}, the total or mean of the others.")
        values, names = values[:, ~totals], None if label is None else sheet.text(label)
    sheet = sheet.noting(*_unread_note(sheet, {*used, *columns}))
    header = [sheet.header[column] for column in columns]
    positions = [str(row) for row in range(len(sheet))]
    described = {}
    for role in (role for role in _DESCRIPTIONS if role in roles):
        labels, changes = sheet.labels(roles[role]).unified(loosely)
        described[role] = labels.tolist()
        sheet = sheet.noting(f"Read the {role} {listed(changes)}.") if changes else sheet
    if names:
        _require_distinct_rows(sheet, names, None if by_model else described)
    if by_model:
        families = described.get("family")
        models = names or positions
        return Scores(values.T, models, header, families=families, origin=origin, notes=sheet.notes)
    unnamed = label is None or (_UNNAMED.fullmatch(sheet.header[label]) and names == positions)
    items, groups = names or positions, described.get("group")
    return Scores(
        values,
        models=header,
        items=items,
        tasks=described.get("task") or (groups if len(set(items)) < len(items) else None),
        groups=groups,
        origin=replace(origin, positional_ids=bool(unnamed)),
        notes=sheet.notes,
    )


def _require_header(sheet: Sheet) -> None:
    names = [name for name in sheet.header[1:] if name]
    repeated_digits = len(set(names)) < len(names) and all(name.isdigit() for name in names)
    if repeated_digits or 2 * sum(bool(_DECIMAL.fullmatch(name)) for name in names) > len(names):
        raise InputError(f"{sheet.name}: the first row holds scores. Add a header that names them.")


def _require_distinct_rows(
    sheet: Sheet, names: list[str], described: dict[str, list[str]] | None
) -> None:
    tasks = described and (described.get("task") or described.get("group"))
    seen: dict[tuple[str, str], int] = {}
    for row, label in enumerate(zip(tasks or [""] * len(names), names, strict=True)):
        if (first := seen.setdefault(label, row)) != row:
            raise InputError(
                f"{sheet.place(row)}: a duplicate of {names[row]} on {sheet.row_word} "
                f"{sheet.lines[first]}. If the table has a row for each model and item, name its "
                "columns: --column model=NAME --column item=NAME --column score=NAME."
            )


def _label_column(sheet: Sheet, roles: Roles, options: Options) -> int | None:
    """The column that names the rows."""
    order = ("item", "model") if options.rows == "items" else ("model", "item")
    if named := [roles[role] for role in order if role in roles]:
        return named[0]
    free = [c for c in range(min(len(sheet.header), 3)) if c not in roles.values()]
    for column in (c for c in free if sheet.header[c] not in (*MARKERS, "subtask_range")):
        if not sheet.is_numeric(column) and len(sheet.labels(column).names) == len(sheet):
            return column
    return 0 if 0 in free and _UNNAMED.fullmatch(sheet.header[0]) else None


def _rows_are_models(
    sheet: Sheet,
    roles: Roles,
    options: Options,
    label: int | None,
    names: list[str] | None,
    columns: list[int],
) -> bool:
    if options.rows:
        return options.rows == "models"
    title = "" if label is None else sheet.header[label]
    only_id = key(title) == "id" and "item" not in options.columns
    if label is not None and label in (roles.get("model"), roles.get("item")) and not only_id:
        return label == roles.get("model")
    header = [sheet.header[c] for c in _without_attributes(sheet, columns, by_model=False)]
    if _UNNAMED.fullmatch(title) and all(name.isdigit() for name in names or ()):
        names = None
    return bool(header) and rows_are_models(sheet.name, header, names, only_id)


def _without_attributes(sheet: Sheet, columns: list[int], by_model: bool) -> list[int]:
    """The columns whose names do not say that they hold something else than scores."""
    names = [sheet.header[column] for column in columns]
    totals = set(totals_among(names))
    # Items may be called anything, so among them only the outermost columns are in doubt.
    doubtful = {*names[:4], *names[-4:]} if by_model else set(names)
    unwanted = {n for n in doubtful if is_attribute(n) or n in MARKERS or _UNNAMED.fullmatch(n)}
    unwanted |= totals | set(filter(is_total, names))
    return [column for column, name in zip(columns, names, strict=True) if name not in unwanted]


def _is_summary(rows: Floats) -> Bools:
    """Marks a first or last row that is the mean or sum of the others, to two decimals."""
    marked = np.zeros(len(rows), dtype=bool)
    if len(rows) < 3 or rows.shape[1] < 3:
        return marked
    present = ~np.isnan(rows)
    total, count = rows.sum(axis=0, where=present), present.sum(axis=0)
    for edge in (0, -1):
        row, rest = rows[edge], np.delete(rows, edge, axis=0)
        sums = total - row
        mean = sums / np.maximum(count - 1, 1)
        # In a small or uniform table a row can equal the mean or the sum by chance.
        novel = np.count_nonzero((np.abs(rest - row) > 0.02).all(axis=0)) >= 3
        marked[edge] = novel and any((np.abs(row - x) < 0.0051).all() for x in (mean, sums))
    return marked


def _is_no_score(columns: Floats, by_model: bool) -> Bools:
    """Marks columns that count the rows, or hold counts beside scores between 0 and 1."""
    # The last row may be one of totals.
    steps, long_enough = np.diff(columns[:, :-1], axis=1), columns.shape[1] > 6
    serial = (steps == 1).all(axis=1) & long_enough
    rising = (steps >= 1).all(axis=1) & long_enough
    large = (columns > (1 if by_model else 100)).sum(axis=1) > (2 if by_model else 1)
    fractions = ~((columns < 0) | (columns > 1)).any(axis=1)
    marked: Bools = serial | ((rising | large) & (fractions.mean() > 0.5))
    return marked if not marked.all() else ~marked


def _unread_note(sheet: Sheet, used: set[int | None]) -> list[str]:
    unread = [
        name or f"column {column + 1}"
        for column, name in enumerate(sheet.header)
        if column not in used and name not in MARKERS
    ]
    return [f"Set aside columns that hold no scores: {listed(unread, 12)}."] if unread else []
