"""Long tables: one row for each model and item."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Ints
from analysis.errors import InputError
from analysis.prose import counted, listed
from analysis.readers.labels import Labels, first_rows, loosely
from analysis.readers.loaded import blank_matrix, usable_confidences
from analysis.readers.options import Options, choose, flag
from analysis.readers.tabular.roles import Roles, score_column
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import is_total, totals_among
from analysis.scores import Origin, Scores


def read_long(sheet: Sheet, roles: Roles, options: Options, origin: Origin, model: str) -> Scores:
    """`model` names the one model of a table that has no model column."""
    score, notes = score_column(sheet, roles, options)
    sheet = _one_measure(sheet.noting(*notes), roles, options)
    sheet, labels = without_totals(sheet, {r: roles[r] for r in ("model", "item") if r in roles})
    if not len(sheet):
        raise InputError(f"{sheet.name}: there are no scores below the header.")
    labels.setdefault("model", Labels([model], np.zeros(len(sheet), dtype=np.int32)))
    labels |= {r: sheet.labels(roles[r]) for r in ("task", "group", "family") if r in roles}
    sheet = sheet.noting(*_unify_letter_case(labels))
    tasks = _tasks(labels)
    columns, first = _item_columns(labels["item"], tasks)
    shape = len(labels["model"].names), len(first)
    blank = blank_matrix(*shape, sheet.name)
    # The limit on cells keeps these numbers within 32 bits.
    cells = labels["model"].codes * shape[1]
    cells += columns
    scores = sheet.numbers(score)
    rows, notes = _distinct_rows(sheet, roles, labels, cells, scores)
    confidences = None
    values = _cell_means(blank, cells, scores, rows)
    if "confidence" in roles:
        given = _cell_means(np.full(shape, np.nan), cells, sheet.numbers(roles["confidence"]), rows)
        confidences, doubts = usable_confidences(values, given)
        notes += doubts
    return Scores(
        values,
        models=labels["model"].names,
        items=labels["item"].take(first).tolist(),
        tasks=None if tasks is None else tasks.take(first).tolist(),
        groups=_attribute(sheet, labels, "group", "item", columns),
        families=_attribute(sheet, labels, "family", "model", labels["model"].codes),
        confidences=confidences,
        origin=origin,
        notes=(*sheet.notes, *notes),
    )


def without_totals(sheet: Sheet, keys: Mapping[str, int]) -> tuple[Sheet, dict[str, Labels]]:
    """The sheet without its rows of totals, and its `keys` columns, which must have no blank."""
    labels = {role: sheet.labels(column) for role, column in keys.items()}
    totals, names = np.zeros(len(sheet), dtype=bool), []
    for column in labels.values():
        names += (found := totals_among(column.names))
        totals |= column.among(found)
    for role, column in labels.items():
        for row in np.flatnonzero(column.among([""]) & ~totals).tolist():
            cells = [str(cells[row].as_py()).strip() for cells in sheet.cells[:20]]
            if not (found := list(filter(is_total, cells))):
                raise InputError(f"{sheet.place(row)}: the {role} is blank.")
            totals[row], names = True, names + found
    if not totals.any():
        return sheet, labels
    count = counted(int(totals.sum()), "row")
    note = f"Set aside {count} of totals: {listed(dict.fromkeys(names))}."
    return sheet.take(~totals).noting(note), {r: c.take(~totals) for r, c in labels.items()}


def _one_measure(sheet: Sheet, roles: Roles, options: Options) -> Sheet:
    """Only the rows of the chosen metric, filter, split and run."""
    for option in ("metric", "filter", "data_split", "run"):
        if option not in roles:
            continue
        options.use(option)
        column, patterns = sheet.labels(roles[option]), getattr(options, option)
        # A run column may only label each model's one run; repeats in it are caught as duplicates.
        if not patterns and (len(set(column.names) - {""}) < 2 or option == "run"):
            continue
        what = sheet.header[roles[option]]
        chosen = choose(option, patterns, column.names, sheet.name, what)
        if not chosen or (len(chosen) > 1 and option in ("metric", "filter")):
            raise InputError(
                f"{sheet.name}: the {what} column holds {listed(column.names, 12)}. "
                f"Choose one with {flag(option)}."
            )
        if others := [name for name in column.names if name not in chosen]:
            note = f"Took the {what} {listed(chosen)}, not {listed(others)}."
            sheet = sheet.take(column.among(chosen)).noting(note)
    return sheet


def _unify_letter_case(labels: dict[str, Labels]) -> list[str]:
    """Merge names that differ only in letter case, unless both have a score for the same cell."""
    notes = []
    for role, column in labels.items():
        merged, changes = column.unified(str.casefold if role in ("model", "item") else loosely)
        if changes and _count_cells(labels | {role: merged}) == _count_cells(labels):
            labels[role] = merged
            notes.append(f"Read the {role} {listed(changes)}.")
    return notes


def _count_cells(labels: dict[str, Labels]) -> int:
    return len(pd.DataFrame({role: c.codes for role, c in labels.items()}).drop_duplicates())


def _tasks(labels: dict[str, Labels]) -> Labels | None:
    """The task column; failing that, the groups if ids start again in each."""
    if "task" in labels or "group" not in labels:
        return labels.get("task")
    item, group = labels["item"], labels["group"]
    if (group.codes[first_rows(item.codes, len(item.names))][item.codes] == group.codes).all():
        return None
    cells = labels["model"].crossed(item)
    restart = len(pd.unique(cells * len(group.names) + group.codes)) > len(pd.unique(cells))
    return group if restart else None


def _item_columns(items: Labels, tasks: Labels | None) -> tuple[Ints, Ints]:
    """Each row's column of the matrix, and each column's first row."""
    columns = items.codes if tasks is None else pd.factorize(tasks.crossed(items))[0]
    return columns, first_rows(columns, int(columns.max()) + 1)


def _attribute(
    sheet: Sheet, labels: dict[str, Labels], role: str, owner: str, owners: Ints
) -> list[str] | None:
    """Each item's group or each model's family, which need be given on only one of its rows."""
    if (column := labels.get(role)) is None or not any(column.names):
        return None
    rows = np.flatnonzero(~column.among([""])) if "" in column.names else slice(None)
    codes = np.full(int(owners.max()) + 1, -1, dtype=column.codes.dtype)
    codes[owners[rows]] = column.codes[rows]
    if (clash := codes[owners[rows]] != column.codes[rows]).any():
        row = int(np.arange(len(owners))[rows][clash.argmax()])
        raise InputError(
            f"{sheet.place(row)}: {owner} {labels[owner][row]} is in {role} {column[row]!r} here, "
            f"but in {column.names[codes[owners[row]]]!r} on another row."
        )
    return [column.names[code] if code >= 0 else "" for code in codes.tolist()]


def _distinct_rows(
    sheet: Sheet, roles: Roles, labels: dict[str, Labels], cells: Ints, scores: Floats
) -> tuple[Ints | None, list[str]]:
    """The rows that count, each once; None if every cell has at most one row anyway."""
    seen = np.zeros(int(cells.max()) + 1, dtype=bool)
    seen[cells] = True
    if np.count_nonzero(seen) == len(cells):
        return None, []
    keys, scored = cells, np.flatnonzero(~np.isnan(scores))
    if "repeat" in roles:
        repeats = sheet.labels(roles["repeat"])
        keys = cells.astype(np.int64) * len(repeats.names) + repeats.codes
    codes, distinct = pd.factorize(keys[scored])
    rows = scored[first_rows(codes, len(distinct))]
    if (clash := scores[rows][codes] != scores[scored]).any():
        row, earlier = int(scored[clash.argmax()]), int(rows[codes[clash.argmax()]])
        raise InputError(
            f"{sheet.place(row)}: a duplicate row gives {labels['model'][row]} the conflicting "
            f"score {scores[row]:g} on item {labels['item'][row]}; {sheet.row_word} "
            f"{sheet.lines[earlier]} gives {scores[earlier]:g}. {_remedy(sheet, roles)}"
        )
    notes = []
    if copies := len(scored) - len(rows):
        if "model" not in roles:
            raise InputError(f"{sheet.name}: items have duplicate rows. {_remedy(sheet, roles)}")
        notes.append(f"Counted {counted(copies, 'duplicate row')} only once.")
    if (most := int(np.bincount(cells[rows], minlength=1).max())) > 1:
        notes.append(f"Averaged up to {most} repeats ({sheet.header[roles['repeat']]}) per item.")
    return rows, notes


def _remedy(sheet: Sheet, roles: Roles) -> str:
    if "model" not in roles:
        return "There is no model column: name it with --column model=NAME."
    if "run" in roles:
        name = sheet.header[roles["run"]]
        return f"Choose a run with --run, or average the runs with --column repeat={name}."
    return (
        "Remove one, or name the column that tells them apart: --column repeat=NAME or task=NAME."
    )


def _cell_means(blank: Floats, cells: Ints, numbers: Floats, rows: Ints | None) -> Floats:
    if rows is None:
        blank.reshape(-1)[cells] = numbers
    else:
        totals = np.bincount(cells[rows], numbers[rows], minlength=blank.size)
        counts = np.bincount(cells[rows], minlength=blank.size)
        np.divide(totals, counts, out=blank.reshape(-1), where=counts > 0)
    blank.flags.writeable = False
    return blank
