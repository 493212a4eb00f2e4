"""The conclusions of the notebooks on subsets, MDAD and rank correlation, true for any study."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.prose import counted, listed, rounded
from analysis.reliability.contrasts import close_calls, error_against_order, error_inversions
from analysis.reliability.exact import Exact
from analysis.reliability.study_result import Study
from analysis.reliability.wording import spoken

_NO_PAIRS = "No two models differ on the full benchmark, so there is no ranking to get right."


def on_scatter(study: Study) -> str:
    errors = study.rows()["estimation_error"]
    amount, own = study.units.amount, errors[study.baseline]
    sentence = (
        f"From {counted(study.typical_size, 'item')}, {spoken(study.baseline)} misses a model's "
        f"full score by {amount(own)} on average."
    )
    if errors.min() >= own:
        return sentence + " No other selector comes closer." * (len(errors) > 1)
    return f"{sentence} The closest is {spoken(str(errors.idxmin()))}, at {amount(errors.min())}."


def on_items_needed(study: Study, gap: float, exact: Exact | None = None) -> str:
    needed = study.items_needed(gap).set_index("method")["items"]
    if exact is not None and "random" in needed:
        needed["random"] = exact.items_needed(gap)
    wanted, own = f"A gap of {study.units.amount(gap)}", needed[study.baseline]
    if needed.isna().all():
        return f"{wanted} is beyond every size studied, up to {counted(study.sizes[-1], 'item')}."

    def items(size: int) -> str:
        return f"{'at most' if size == study.sizes[0] else 'about'} {counted(size, 'item')}"

    takes = f"more than {counted(study.sizes[-1], 'item')}" if pd.isna(own) else items(own)
    sentence = f"{wanted} takes {takes} with {spoken(study.baseline)}"
    if pd.isna(own) or needed.min() < own:
        sentence += f", and {items(needed.min())} with {spoken(str(needed.idxmin()))}"
    return f"{sentence}."


def on_differences(study: Study) -> str:
    table = study.differences().query("measure == 'mdad'")
    table = table[(table["size"] == study.typical_size) & (table["truth"] == study.truth)]
    better, worse = table["method"][table["high"] < 0], table["method"][table["low"] > 0]
    parts = [
        f"{listed(names, most=12)} {'has' if len(names) == 1 else 'have'} a clearly {word} MDAD"
        for names, word in ((better, "smaller"), (worse, "larger"))
        if len(names)
    ]
    opening = f"At {counted(study.typical_size, 'item')} and against {spoken(study.baseline)},"
    return f"{opening} {'; '.join(parts) or 'no method clearly differs in MDAD'}."


def on_splits(studies: Mapping[str, Study]) -> str:
    """The best method under each split, and those that lose to the baseline there."""
    sentences = []
    for split, study in studies.items():
        mdads = study.rows()["mdad"]
        if not np.isfinite(mdads).any():
            sentences.append(f"Under the {split} split, no method shows an MDAD.")
            continue
        best = f"{spoken(str(mdads.idxmin()))} does best, with {study.units.amount(mdads.min())}"
        worse = mdads.index[mdads > mdads[study.baseline]]
        behind = f"; behind {spoken(study.baseline)}: {listed(worse, 12)}" if len(worse) else ""
        sentences.append(f"Under the {split} split, {best}{behind}.")
    return " ".join(sentences)


def on_similar_targets(study: Study) -> str:
    shares = study.rows()["share_below_mdad"].dropna()
    if study.baseline not in shares:
        return "These models make too few pairs to tell."
    return (
        f"At {counted(study.typical_size, 'item')}, {shares[study.baseline]:.0%} of the pairs "
        f"among these {study.outcomes.design.n_targets} models lie under the MDAD of "
        f"{spoken(study.baseline)}."
    )


def on_error(study: Study) -> str:
    real, shifted, guess = error_against_order(study).to_dict("records")
    if np.isnan(real["kendall_tau"]):
        return _NO_PAIRS
    amount, (inverted, comparisons) = study.units.amount, error_inversions(study)
    versus = "beats" if guess["estimation_error"] < real["estimation_error"] else "does not beat"
    return (
        f"Adding a constant takes the error from {rounded(real['estimation_error'])} to "
        f"{amount(shifted['estimation_error'])} and changes no ranking. Giving every model the "
        f"average ranks nothing, and its error of {amount(guess['estimation_error'])} {versus} the "
        f"subset's. In {inverted:,} of {counted(comparisons, 'comparison')} between rows of the "
        "study, the row with the lower error orders fewer pairs correctly."
    )


def on_close_calls(study: Study) -> str:
    calls = close_calls(study)
    if calls.empty:
        return _NO_PAIRS
    rows = calls[calls["size"] == study.typical_size].sort_values("kendall_tau")
    best = rows.to_dict("records")[-1]
    return (
        f"At {counted(best['size'], 'item')} the highest Kendall tau is {best['kendall_tau']:.2f} "
        f"(from {spoken(best['method'])}). That subset orders the closest pairs, about "
        f"{study.units.amount(best['close_gap'])} apart, correctly {best['close_agreement']:.0%} "
        "of the time."
    )


def on_tiers(study: Study) -> str:
    tiers = study.tiers[study.tiers["method"] == study.baseline]
    tiers = tiers[(tiers["size"] == study.typical_size) & (tiers["truth"] == study.truth)]
    if len(tiers) < 2:
        return "There are too few models to compare the top, middle and bottom of the table."
    hard, *_, easy = tiers.sort_values("agreement").to_dict("records")
    if f"{hard['agreement']:.0%}" == f"{easy['agreement']:.0%}":
        return f"No third of the table is harder to rank than another ({hard['agreement']:.0%})."
    reasons = [
        f"{words} ({rounded(hard[key])} against {study.units.amount(easy[key])})"
        for key, words, holds in (
            ("mean_gap", "its models are closer together", hard["mean_gap"] < easy["mean_gap"]),
            ("noise", "the subset is noisier there", hard["noise"] > 1.05 * easy["noise"]),
        )
        if holds
    ]
    why = f"because {listed(reasons)}" if reasons else "which gaps and noise do not explain"
    return (
        f"The {hard['tier']} third of the table is the hardest to rank: "
        f"{spoken(study.baseline)} gets "
        f"{hard['agreement']:.0%} of its pairs right, against {easy['agreement']:.0%} in the "
        f"{easy['tier']} third, {why}."
    )
