"""A subset to keep: chosen from known models, saved, run in a harness and used on new models."""

from analysis.subsets.building import select
from analysis.subsets.subset import Subset

__all__ = ["Subset", "select"]
