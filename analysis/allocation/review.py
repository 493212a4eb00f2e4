"""The published method's claims, put to one replay and answered in sentences."""

import numpy as np

from analysis.allocation.replays import Replay, percent
from analysis.allocation.tabulation import mean_interval
from analysis.errors import Unsupported, require_choice, require_count
from analysis.missing import complete
from analysis.prose import listed, rounded
from analysis.scores import Scores
from analysis.seeds import Seed, root_seed, stream


def shortlist(
    scores: Scores, *, models: int, items: int, missing: str = "auto", rng: Seed = 0
) -> Scores:
    """At most this many of the best models, on at most this many random items, with a note."""
    require_count("The number of models", models, least=2)
    require_count("The number of items", items)
    scores = complete(scores, missing)
    n_models, n_items = scores.shape
    best = np.sort(np.argsort(-scores.oriented().means, kind="stable")[:models])
    drawn = np.sort(stream(root_seed(rng), "shortlist").permutation(n_items)[:items])
    cuts = [f"the best {models:,} of {n_models:,} models"] * (models < n_models)
    cuts += [f"a random {items:,} of {n_items:,} items"] * (items < n_items)
    return scores.take(best, drawn).noting(f"The replay uses {listed(cuts)}.") if cuts else scores


def compare(replay: Replay, policy: str, baseline: str, *, weighted: bool = True) -> str:
    """Two policies' mean losses, and whether a paired 95% interval over trials tells them apart."""
    measure = "loss" if weighted else "kendall_loss"
    by_trial = replay.losses.pivot_table(measure, index="trial", columns="policy")
    for name in (policy, baseline):
        require_choice("replayed policy", name, by_trial.columns)
    ours, theirs = by_trial[policy].to_numpy(), by_trial[baseline].to_numpy()
    low, high = mean_interval(ours - theirs, 0.95)
    verdict = (
        "better than"
        if high < 0
        else "worse than"
        if low > 0
        else "neither clearly better nor worse than"
    )
    return (
        f"Under {'weighted' if weighted else 'unweighted'} tau, {policy} does {verdict} "
        f"{baseline}, with a loss of {ours.mean():.3f} against {theirs.mean():.3f}."
    )


def describe_spread(scores: Scores) -> str:
    """How the models' standard deviations over items differ, and whether the better vary less."""
    spreads = scores.values.std(axis=1) * scores.units.factor
    means = scores.oriented().means
    if len(scores) < 3 or np.allclose(spreads, spreads[0]) or np.allclose(means, means[0]):
        raise Unsupported("Relating spread to quality needs 3 models that differ in both.")
    link = np.corrcoef(spreads, means)[0, 1]
    trend = "vary less" if link < -0.3 else "vary more" if link > 0.3 else "vary much like the rest"
    return (
        f"Standard deviations over items run from {rounded(spreads.min())} to "
        f"{scores.units.amount(spreads.max())}. Their correlation with quality is "
        f"{link:.2f}, so better models {trend}."
    )


def conclude(replay: Replay, policy: str, baseline: str) -> str:
    """`compare`, and the budget that each of the two needs to find the top."""
    needs = replay.policies.groupby("policy")["needed_budget"].max()
    return (
        f"Among {replay.ratings['model'].nunique():,} models, finding {replay.goal} takes "
        f"{percent(needs[policy])} of the full rating budget with {policy} and "
        f"{percent(needs[baseline])} with {baseline}. {compare(replay, policy, baseline)}"
    )
