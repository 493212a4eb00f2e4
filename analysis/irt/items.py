"""What a fit says about the items: their parameters, their information, and the backwards ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.errors import Unsupported
from analysis.irt.backwards import FALSE_DISCOVERY_RATE, backwards_table
from analysis.irt.bank import ItemBank, Scale
from analysis.prose import counted, rounded
from analysis.results import Result
from analysis.scores import Scores


@dataclass(frozen=True, eq=False, repr=False)
class ItemView(Result):
    """A table about the items. People are shown the columns in `shown` that are not empty."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    sentence: str
    shown: tuple[str, ...]

    def readable(self) -> pd.DataFrame:
        table = self.table[list(self.shown)]
        return table.dropna(axis=1, how="all") if len(table) else table

    def summary(self) -> str:
        return self.sentence


def parameters(bank: ItemBank, scores: Scores, notes: tuple[str, ...]) -> ItemView:
    slope = bank.slopes[:, 0]
    table = pd.DataFrame({"item": bank.labels, "group": scores.groups})
    table["score"] = scores.units.factor * np.nanmean(scores.values, axis=0)
    table["difficulty"] = -bank.intercepts / np.where(slope > 0, slope, np.nan)
    table = table.assign(**numbered("discrimination", bank.slopes))
    shown = (*table.columns, *["guessing"] * bool(bank.guessing.any()), "backwards")
    table = table.assign(intercept=bank.intercepts, guessing=bank.guessing)
    if bank.scale != Scale():
        table = table.assign(**vars(bank.scale))
    table = table.join(backwards_table(bank.scale.answers(scores.values)))
    sentence = (
        f"The median discrimination is {rounded(float(np.median(slope)))}, and it is positive for "
        f"{(slope > 0).sum():,} of {counted(len(bank), 'item')}."
    )
    return ItemView(table, notes, sentence, shown)


def backwards(items: pd.DataFrame, notes: tuple[str, ...]) -> ItemView:
    shown = ("item", "group", "score", "discrimination", "rest_correlation", "p_adjusted")
    flagged = items[items["backwards"]].sort_values("rest_correlation", ignore_index=True)
    sentence = "No item can be shown to work backwards."
    if len(flagged):
        sentence = (
            f"Better models do worse on {len(flagged):,} of {counted(len(items), 'item')}, "
            "so read those for a wrong key or a trap."
        )
    note = (
        "An item works backwards if it correlates negatively with the other items' total, at a "
        f"false discovery rate of {FALSE_DISCOVERY_RATE:.0%}. Near-copies among the models make "
        "this test too eager."
    )
    return ItemView(flagged[list(shown)], (*notes, note), sentence, shown)


def information(bank: ItemBank, abilities: Floats, notes: tuple[str, ...]) -> ItemView:
    if bank.dimensions > 1:
        raise Unsupported("An information curve needs a fit with one dimension.")
    reach = max(3, int(np.ceil(np.abs(abilities).max())))
    grid = np.arange(-10 * reach, 10 * reach + 1) / 10
    total = bank.information(grid[:, None]).sum(axis=1)
    table = pd.DataFrame({"ability": grid, "information": total, "ability_se": (1 + total) ** -0.5})
    at_top = np.interp(abilities.max(), grid, table["ability_se"])
    sentence = (
        f"Between abilities −{reach} and {reach}, the benchmark measures best at "
        f"{grid[total.argmax()]:g}, with a standard error of {rounded(table['ability_se'].min())}; "
        f"at the ablest model it is {rounded(at_top)}."
    )
    return ItemView(table, notes, sentence, tuple(table.columns))


def numbered(name: str, columns: Floats) -> dict[str, Floats]:
    """One table column per dimension: name, name_2, name_3."""
    return {f"{name}_{n}" if n > 1 else name: column for n, column in enumerate(columns.T, 1)}
