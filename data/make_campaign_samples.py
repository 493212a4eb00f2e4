"""Writes a simulated rating campaign in progress. Run `python data/make_campaign_samples.py`."""

from pathlib import Path

import numpy as np
import pandas as pd

import analysis
from analysis.readers.campaign import load_campaign

FOLDER = Path(__file__).parent / "samples"
QUALITY = pd.Series([86, 74, 73, 66, 58, 47], index=[f"sim-{letter}" for letter in "abcdef"])
ITEMS, BATCHES, BATCH = 150, 6, 50

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    hardness = pd.Series(rng.normal(0, 9, ITEMS), index=[f"seg-{i + 1:03d}" for i in range(ITEMS)])
    items = pd.DataFrame({"item": hardness.index, "cost": rng.integers(1, 5, ITEMS)})
    items["difficulty"] = (hardness.to_numpy() / 9 + rng.normal(0, 0.7, ITEMS)).round(2)
    items["utility"] = rng.uniform(0.5, 2, ITEMS).round(2)
    ratings = None
    for _ in range(BATCHES):
        campaign = load_campaign(ratings, items, models=list(QUALITY.index))
        batch = analysis.next_ratings(campaign, batch=BATCH).table
        expected = QUALITY[batch["model"]].to_numpy() - hardness[batch["item"]].to_numpy()
        batch["score"] = rng.normal(expected, 8).clip(0, 100).astype(int)
        ratings = pd.concat([ratings, batch])
    for name, table in (("items", items), ("ratings", ratings)):
        labelled = table.assign(data="simulated")
        labelled.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
