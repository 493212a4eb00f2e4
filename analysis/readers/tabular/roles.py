"""Which column of a table is which."""

from analysis.errors import InputError
from analysis.prose import listed
from analysis.readers.options import Options
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.vocabulary import SYNONYMS, is_attribute, key

Roles = dict[str, int]

# Columns in which `Summary.save` keeps what a table of scores cannot say otherwise.
MARKERS = ("data", "lower_is_better", "item_ids", "harness", "scored_by")


def find_roles(sheet: Sheet, options: Options) -> Roles:
    """The column that plays each role: the one named in the options, else one with a usual name."""
    named = dict(options.columns) | ({"group": options.group_by} if options.group_by else {})
    options.use("columns", "group_by")
    roles = {role: sheet.require(name) for role, name in named.items()}
    taken = {key(sheet.header[column]) for column in roles.values()}
    for role, synonyms in SYNONYMS.items():
        free = [name for name in synonyms if key(name) not in taken]
        if role not in roles and (column := sheet.find(*free)) is not None:
            roles[role] = column
    if "item" not in roles and "task" in roles and _task_names_items(sheet, roles):
        roles["item"] = roles.pop("task")
    elif "item" not in named and _id_numbers_rows(sheet, roles):
        question = sheet.find(*SYNONYMS["item"][SYNONYMS["item"].index("id") + 1 :])
        roles["item"] = roles["item"] if question is None else question
    return roles


def _id_numbers_rows(sheet: Sheet, roles: Roles) -> bool:
    """A database export has an `id` for each row, beside the column that names the item."""
    if not {"model", "item"} <= set(roles) or key(sheet.header[roles["item"]]) != "id":
        return False
    return len(sheet.labels(roles["item"]).names) == len(sheet)


def _task_names_items(sheet: Sheet, roles: Roles) -> bool:
    """Agent benchmarks call their items tasks."""
    if "model" in roles:
        return "score" in roles
    return len(sheet.labels(roles["task"]).names) == len(sheet)


def score_column(sheet: Sheet, roles: Roles, options: Options) -> tuple[int, list[str]]:
    """A long table's column of scores, and a note on the others that could have been."""
    if "score" in options.columns:
        return roles["score"], []
    if options.metric and "metric" not in roles and "scored_by" not in sheet.header:
        options.use("metric")
        return sheet.require(*options.metric), []
    usual = set(map(key, SYNONYMS["score"]))
    others = {column for role, column in roles.items() if role != "score"}
    free = [(c, name) for c, name in enumerate(sheet.header) if c not in others and name]
    found = [column for column, name in free if key(name) in usual]
    if len(found) != 1:
        found = [column for column in found if sheet.is_numeric(column)] or [
            column
            for column, name in free
            if not is_attribute(name) and name not in MARKERS and sheet.is_numeric(column)
        ]
    if not found:
        return sheet.require("score", remedy="Name it with --column score=NAME."), []
    names = [sheet.header[column] for column in found]
    primary = sheet.find("score") if len(found) > 1 else found[0]
    if primary is None:
        raise InputError(
            f"{sheet.name}: {listed(names, 12)} could each be the score. Choose with --metric."
        )
    rest = [name for name in names if name != sheet.header[primary]]
    note = f"Scores are the column {sheet.header[primary]}"
    if rest:
        return primary, [f"{note}, not {listed(rest)} (--metric)."]
    return primary, [] if key(names[0]) in usual else [f"{note}."]
