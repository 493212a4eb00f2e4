"""Where the next unit of evaluation budget should go: in a replay, or in a live campaign."""

from analysis.allocation.items import Campaign, ItemList
from analysis.allocation.live import Batch, next_ratings
from analysis.allocation.replays import Replay, replay

__all__ = ["Batch", "Campaign", "ItemList", "Replay", "next_ratings", "replay"]
