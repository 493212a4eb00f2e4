"""`resolve`: which gaps on a leaderboard the benchmark can tell from chance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, require_between, require_choice
from analysis.prose import counted
from analysis.resolution import views, wording
from analysis.resolution.board import PAIRS, Board, Family, Sample
from analysis.resolution.evidence import Evidence, Rules
from analysis.resolution.significance import CORRECTIONS
from analysis.resolution.sizing import Standard
from analysis.resolution.stability import Stability, vary_groups
from analysis.results import Result
from analysis.scores import Scores
from analysis.seeds import Seed

_LEADING_COLUMNS = (
    *("model_a", "model_b", "n", "gap", "gap_low", "gap_high", "p_value", "p_adjusted"),
    *("n_required", "q", "mde", "design_effect", "q_clustered", "resolved", "resolved_unadjusted"),
)
_KINDS = {"adjacent": "adjacent pair", "all": "pair", "baseline": "comparison"}
_OTHER_VERDICTS = {
    "resolved_unadjusted": "without the correction",
    "resolved_clustered": "for new groups",
    "resolved_anytime": "under repeated looks",
}


def resolve(
    scores: Scores,
    *,
    top: int | None = None,
    pairs: str = "adjacent",
    baseline: str | None = None,
    correction: str = "holm",
    test: str = "exact",
    alpha: float = 0.05,
    power: float = 0.8,
    average: str = "items",
    span: float | None = None,
    missing: str = "auto",
) -> "Resolution":
    """Paired tests and resolution ratios for the `top` models (Kotawala 2026, arXiv:2605.30315).

    q is the items that a pair has, over the items that a test at level `alpha` needs to find their
    gap with this `power`. A pair is resolved if q ≥ 1 and its p-value is within `alpha` after the
    `correction` ("holm", "bonferroni" or "bh") over all pairs of the top models.

    `pairs` is "adjacent" or "all". With a `baseline`, the others are each compared with it instead,
    and corrected over those comparisons. `test` is McNemar's "exact", "mid-p" or "chi2", for 0/1
    scores. `average` "groups" weighs groups equally. `span` is the widest difference that one item
    allows, which the anytime columns rely on: 1 for scores in [0, 1], else the range seen.
    """
    rules = Rules(Standard(alpha, power), test, correction)
    require_choice("choice of pairs", pairs, PAIRS)
    board = Board.of(scores, missing, average)
    sample = board.sample if span is None else _with_span(board.sample, span)
    leading = board.leading(top)
    if baseline is None:
        family = Family.among(leading, pairs)
        sample = sample.of_models(np.arange(leading)) if leading < len(board.models) else sample
    elif pairs == "all":
        raise InputError("Choose either all pairs or a baseline, not both.")
    else:
        family = Family.against(board.position(baseline), len(board.models), leading)
    evidence = Evidence(sample, family, rules)
    table = _table(board, evidence)
    notes = (*board.notes, *_notes(table, sample, family, rules))
    layout = pairs if baseline is None else "baseline"
    return Resolution(
        table, notes, board, sample, family, rules, layout, evidence.resolved_in_family()
    )


@dataclass(frozen=True, eq=False, repr=False)
class Resolution(Result):
    """A row per pair. `gap` is how much better `model_a` is, so only a baseline can make it
    negative. docs/resolution.md defines every column."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    board: Board
    sample: Sample
    family: Family
    rules: Rules
    layout: str
    resolved_in_family: int

    def summary(self) -> str:
        table, comparisons = self.table, len(self.family.first)
        others = [
            f"{table[column].sum():,} {meaning}"
            for column, meaning in _OTHER_VERDICTS.items()
            if table[column].notna().all() and (comparisons > 1 or column != "resolved_unadjusted")
        ]
        resolved, rows = int(table["resolved"].sum()), len(table)
        text = (
            f"{resolved:,} of {counted(rows, _KINDS[self.layout])} {self.scope} "
            f"{'is' if 1 in (resolved, rows) else 'are'} resolved on "
            f"{counted(len(self.sample.groups), 'item')}"
            f"{' (' + ', '.join(others) + ')' if others else ''}."
        )
        if self.layout == "adjacent" and comparisons > 1:
            text += f" Counting non-neighbours too: {self.resolved_in_family:,} of {comparisons:,}."
        return text

    @property
    def scope(self) -> str:
        """Which models were compared, such as 'among the top 10 of 134 models'."""
        if self.layout == "baseline":
            return f"with {self.table['model_b'].iloc[0]}"
        compared, everyone = len(self.sample.values), len(self.board.models)
        return f"among {f'the top {compared:,} of ' * (compared < everyone)}{everyone:,} models"

    def sentences(self, rows: int | None = None) -> list[str]:
        """One sentence for each of the first `rows` pairs, to paste into a paper."""
        units, comparisons = self.sample.units, len(self.family.first)
        records = self.table.iloc[:rows].to_dict("records")
        return [wording.sentence(row, self.rules, units, comparisons) for row in records]

    def vary_groups(self, *, n_resamples: int = 1000, rng: Seed = 0) -> Stability:
        """How the count of unresolved pairs moves with each group left out, and with groups drawn
        at random with replacement. The pairs stay as they are."""
        evidence = Evidence(self.sample, self.family, self.rules)
        return vary_groups(self.board, evidence, n_resamples, rng)

    def readable(
        self, rows: int | None = None, name_width: int | None = None, view: str = "pairs"
    ) -> pd.DataFrame:
        """The first `rows` pairs as text. `view` "clustered" or "anytime" shows that verdict."""
        require_choice("view", view, views.VIEWS)
        labels = views.Labels(self.layout, self.rules.standard.level, len(self.family.first) > 1)
        return views.readable(self.table.iloc[:rows], view, labels, name_width)


def _with_span(sample: Sample, span: float) -> Sample:
    require_between("span", span, 0, np.inf)
    widest = float(np.ptp(sample.values, axis=0).max())
    if span < widest * (1 - 1e-9):
        raise InputError(f"span is {span:g}, but two scores on one item differ by {widest:g}.")
    return replace(sample, span=float(span))


def _table(board: Board, evidence: Evidence) -> pd.DataFrame:
    first, second, shown = evidence.family
    names = pd.Series(board.models).array
    columns: dict[str, Any] = {}
    for side, rows in (("a", first[shown]), ("b", second[shown])):
        columns[f"model_{side}"] = names.take(rows)
        columns[f"score_{side}"], columns[f"rank_{side}"] = board.means[rows], board.ranks[rows]
    columns |= evidence.for_items() | evidence.for_groups() | evidence.for_any_time()
    return pd.DataFrame({name: columns[name] for name in _LEADING_COLUMNS} | columns)


def _notes(table: pd.DataFrame, sample: Sample, family: Family, rules: Rules) -> list[str]:
    standard, comparisons = rules.standard, len(family.first)
    corrected = f" after the {CORRECTIONS[rules.correction]} correction for {comparisons:,} pairs"
    notes = [
        f"Resolved means q ≥ 1 (enough items to find the gap {100 * standard.power:g}% of the "
        f"time) and p ≤ {standard.alpha:g}{corrected * (comparisons > 1)}. "
        "Unresolved does not mean equal."
    ]
    if sample.clustered:
        notes.append(
            f"The clustered columns ask about new groups like these {len(sample.group_sizes):,}; "
            "the others ask about new items from the same groups."
        )
    if table["resolved_anytime"].any():
        notes.append("The verdict under repeated looks needs items that are run in random order.")
    return notes
