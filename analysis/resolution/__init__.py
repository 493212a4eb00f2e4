"""Which gaps between models a benchmark resolves, and how many items the rest would need."""

from analysis.resolution.leaderboard import Resolution, resolve
from analysis.resolution.planning import Plan, power
from analysis.resolution.ranks import Ranking, rank

__all__ = ["Plan", "Ranking", "Resolution", "power", "rank", "resolve"]
