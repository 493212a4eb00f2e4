"""Scores that depend on the exact wording of items, as they do after training on a test."""

from analysis.contamination.detection import detect_contamination
from analysis.contamination.result import Contamination
from analysis.contamination.simulation import simulate_wordings

__all__ = ["Contamination", "detect_contamination", "simulate_wordings"]
