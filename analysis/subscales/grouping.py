"""Subjects are the data's own groups of items; subscales are sets of subjects."""

from collections.abc import Mapping

import numpy as np

from analysis.arrays import Ints
from analysis.errors import InputError
from analysis.prose import listed
from analysis.scores import Scores

OTHER = "(other)"


def subject_subscales(
    scores: Scores, subscales: Mapping[str, str] | None
) -> tuple[list[str], Ints]:
    """The subscales' names, and the subscale of each subject in `Scores.group_codes` order.

    Without a mapping every subject is a subscale. Subjects that a mapping omits form one more.
    """
    subjects = sorted(set(scores.groups or [OTHER]))
    if subscales is None:
        return subjects, np.arange(len(subjects))
    if unknown := [group for group in subscales if group not in subjects]:
        known = f"Its groups are {listed(subjects)}." if scores.groups else "It has no groups."
        raise InputError(f"{scores.origin.name} has no group named {listed(unknown)}. {known}")
    labels = np.array([str(subscales.get(subject, OTHER)) for subject in subjects], dtype=object)
    names, codes = np.unique(labels, return_inverse=True)
    return names.tolist(), codes
