"""Selectors: ways to choose a few items and estimate full scores from them."""

from importlib import import_module
from typing import NamedTuple

from analysis.errors import require_choice
from analysis.selection.protocol import Selector


class Method(NamedTuple):
    """Where a built-in selector lives, so that only those in use are imported."""

    module: str
    attribute: str
    needs_sources: bool = True
    likes_confidences: bool = False
    # Variants are run when named, and left out of "every selector".
    variant: bool = False


METHODS = {
    "random": Method("sampling", "RANDOM", needs_sources=False),
    "random-coin": Method("sampling", "RANDOM_COIN", needs_sources=False, variant=True),
    "subtask": Method("sampling", "SUBTASK", needs_sources=False),
    "difficulty": Method("sampling", "DIFFICULTY", likes_confidences=True),
    "diversity": Method("diversity", "DIVERSITY", likes_confidences=True),
    "anchor-points": Method("anchor_points", "ANCHOR_POINTS", likes_confidences=True),
    "tinybenchmarks": Method("tinybenchmarks", "TINYBENCHMARKS"),
    "tinybenchmarks-pirt": Method("tinybenchmarks", "P_IRT", variant=True),
    "tinybenchmarks-gpirt": Method("tinybenchmarks", "GP_IRT", variant=True),
    "ridge": Method("regression", "RIDGE"),
    "aipw": Method("regression", "AIPW"),
    "mrmr": Method("mrmr", "MRMR"),
    "focus": Method("focus", "FOCUS"),
    "horizon": Method("horizon", "HORIZON"),
    "fisher": Method("information", "FISHER"),
    "adaptive": Method("information", "ADAPTIVE"),
}


def selector_named(name: str) -> Selector:
    require_choice("method", name, METHODS)
    module = import_module(f"{__name__}.{METHODS[name].module}")
    selector: Selector = getattr(module, METHODS[name].attribute)
    return selector
