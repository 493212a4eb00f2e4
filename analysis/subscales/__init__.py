"""Audits of a benchmark's parts: subscales, biased items and sources of difficulty."""

from analysis.subscales.audit import SubscaleAudit, audit_subscales
from analysis.subscales.bias import ItemBias, find_biased_items
from analysis.subscales.difficulty import Difficulty, explain_difficulty

__all__ = [
    "Difficulty",
    "ItemBias",
    "SubscaleAudit",
    "audit_subscales",
    "explain_difficulty",
    "find_biased_items",
]
