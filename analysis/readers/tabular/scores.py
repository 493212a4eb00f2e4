"""From a `Sheet` to `Scores`."""

from dataclasses import replace

from analysis.errors import InputError
from analysis.readers.labels import first_rows
from analysis.readers.options import Options
from analysis.readers.tabular.long import read_long
from analysis.readers.tabular.roles import MARKERS, Roles, find_roles
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import is_attribute
from analysis.readers.tabular.wide import read_wide
from analysis.scores import Origin, Scores


def scores_of(sheet: Sheet, options: Options, name: str, model: str) -> Scores:
    """A long or wide table's scores. `model` is the name to use if the table has only one."""
    if not len(sheet):
        raise InputError(f"{sheet.name}: there are no scores below the header.")
    roles = find_roles(sheet, options)
    marks = {m: sheet.labels(sheet.header.index(m)).names for m in MARKERS if m in sheet.header}
    origin = Origin(
        sheet.name,
        format=marks.get("harness", [""])[0] or "table",
        simulated="simulated" in marks.get("data", ()),
        positional_ids="positions" in marks.get("item_ids", ()),
        metrics=_saved_metrics(sheet, roles),
    )
    if _is_long(sheet, roles, options):
        scores = read_long(sheet, roles, options, origin, model)
    else:
        scores = read_wide(sheet, roles, options, origin)
    groups = scores.groups or scores.tasks or ()
    return replace(
        scores,
        groups=[group or "ungrouped" for group in groups] if len(set(groups)) > 1 else None,
        families=scores.families
        and [family or own for family, own in zip(scores.families, scores.models, strict=True)],
        lower_is_better=marks.get("lower_is_better", [""])[0].lower() in ("true", "1"),
        origin=replace(scores.origin, name=name),
    )


def _saved_metrics(sheet: Sheet, roles: Roles) -> tuple[tuple[str, str], ...]:
    if "scored_by" not in sheet.header or "task" not in roles:
        return ()
    tasks, metrics = sheet.labels(roles["task"]), sheet.labels(sheet.header.index("scored_by"))
    rows = first_rows(tasks.codes, len(tasks.names)).tolist()
    return tuple((tasks[row], metrics[row]) for row in rows if metrics[row])


def _is_long(sheet: Sheet, roles: Roles, options: Options) -> bool:
    if "model" not in roles:
        return "item" in roles and "score" in roles and _has_one_model(sheet, roles, options)
    repeats = len(sheet.labels(roles["model"]).names) < len(sheet) - 1
    if "item" in roles:
        return "score" in roles or repeats or len(sheet.header) <= 3
    if "score" in roles and (repeats or len(_unexplained(sheet, roles)) < 2):
        remedy = "Name it with --column item=NAME. For one score per model, use `mdad check`."
        sheet.require("item", remedy=remedy)
    return False


def _has_one_model(sheet: Sheet, roles: Roles, options: Options) -> bool:
    """Whether a column called `score` or the like is the scores, not a total beside models."""
    repeats = len(sheet.labels(roles["item"]).names) < len(sheet)
    told = "score" in options.columns or bool(options.metric)
    return told or repeats or len(_unexplained(sheet, roles)) < 2


def _unexplained(sheet: Sheet, roles: Roles) -> list[int]:
    """Numeric columns that could each be a model or an item."""
    named = [c for c, name in enumerate(sheet.header) if name and not is_attribute(name)]
    return [c for c in named[:50] if c not in roles.values() and sheet.is_numeric(c)]
