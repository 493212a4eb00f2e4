"""Items on which the original wording helps more models than it does on other items."""

import numpy as np
import pandas as pd

from analysis.resolution.significance import adjust, binomial_cdf
from analysis.scores import Scores


def item_drops(original: Scores, paraphrased: Scores, alpha: float) -> pd.DataFrame:
    """Each item's mean drop, and an exact sign test over the models, Holm-adjusted over items.

    Among the models whose score changes, the share that does worse on the paraphrase is tested
    against that share over all items, or against a half if that is larger.
    """
    drops = original.oriented().values - paraphrased.oriented().values
    worse, better = (drops > 0).sum(axis=0), (drops < 0).sum(axis=0)
    usual = max(0.5, worse.sum() / max(worse.sum() + better.sum(), 1))
    p = binomial_cdf(better.astype(np.float64), (worse + better).astype(np.float64), 1 - usual)
    table = pd.DataFrame(
        {
            "item": original.item_labels,
            "drop": drops.mean(axis=0) * original.units.factor,
            "models_worse": worse,
            "models_better": better,
            "p_value": p,
            "p_adjusted": adjust(p),
        }
    )
    table["flagged"] = table["p_adjusted"] <= alpha
    return table.sort_values(["p_value", "drop"], ascending=[True, False], ignore_index=True)
