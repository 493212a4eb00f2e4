"""What people call their columns, and their rows of totals."""

import re
import unicodedata
from collections.abc import Sequence

# The most specific name comes first, and wins where a table has several.
SYNONYMS = {
    role: tuple(names.split())
    for role, names in {
        "model": "model model_name model_id models system system_name system_id sys llm agent "
        "submission checkpoint subject_id method",
        "item": "item item_id items question_id example_id instance_id sample_id doc_id seg_id "
        "segment_id problem_id prompt_id query_id case_id test_id task_id qid id question example "
        "instance segment problem sample prompt",
        "score": "score correct is_correct acc accuracy exact_match em passed pass resolved "
        "success rating grade result value reward outcome mqm_avg_score mqm_score acc_norm f1",
        "task": "task task_name benchmark benchmark_id dataset scenario",
        "group": "group subtask scores_subset subset subject category topic domain cluster",
        "repeat": "repeat repeat_id repeat_idx repetition rep epoch trial attempt rollout "
        "sample_idx seed rater annotator",
        "confidence": "confidence p_correct prob_correct",
        "family": "family model_family",
        "metric": "metric metric_name scorer",
        "filter": "filter",
        "data_split": "split",
        "run": "run run_id",
    }.items()
}

_TOTALS = "total totals subtotal grand_total overall average averages avg mean gesamt mittelwert"
# These are totals at the end of a table, but elsewhere may name an item, such as a coding task.
_LATE_TOTALS = "sum summe all median std stdev stddev stderr variance count"
# These are totals only beside another.
_SHORT_TOTALS = "sd se var min max n"
_ATTRIBUTES = (
    "index idx row number no num rank position year date length len tokens words chars difficulty "
    "discrimination weight level size params parameters cost latency time answer gold label target "
    "version subtask_range"
)
_TOTAL_WORD = re.compile(
    r"(total|mean|average|avg|overall|sum|num|n) (of )?"
    r"(scores?|acc|accuracy|correct|models|items|tokens|solved|all)"
    r"|(item|row|model|score) (total|mean|average|avg|sum)"
)
_ATTRIBUTE_WORD = re.compile(r".* (id|idx|index|length|len|tokens|count|difficulty|rate|number)")


def key(name: str) -> str:
    """A column name without its letter case, spacing and punctuation between words."""
    return re.sub(r"[\s_.\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split()))


KNOWN = _keys(" ".join(name for names in SYNONYMS.values() for name in names))
_TOTAL_KEYS, _SHORT_KEYS, _ATTRIBUTE_KEYS = map(_keys, (_TOTALS, _SHORT_TOTALS, _ATTRIBUTES))
_LATE_KEYS = _keys(_LATE_TOTALS) | _SHORT_KEYS
_FIRST_LETTERS = frozenset("tsgoamnir")


def is_total(name: str) -> bool:
    if name[:1].lower() not in _FIRST_LETTERS or name[-1].isdigit():
        return False
    name = name.partition("(")[0].rstrip(": ")
    return key(name) in _TOTAL_KEYS or bool(_TOTAL_WORD.fullmatch(_words(name)))


def totals_among(names: Sequence[str]) -> list[str]:
    """Those of a table's model or item names that stand for totals."""
    end = len(names)
    while end and (is_total(names[end - 1]) or key(names[end - 1]) in _LATE_KEYS):
        end -= 1
    end = len(names) if _SHORT_KEYS.issuperset(map(key, names[end:])) else end
    return [*filter(is_total, names[:end]), *names[end:]]


def is_attribute(name: str) -> bool:
    """Whether a wide table's column describes its rows, as `length` or `rank` does."""
    spelt = key(name)
    listed = spelt in KNOWN or spelt in _ATTRIBUTE_KEYS or spelt in _LATE_KEYS or name == "#"
    return listed or is_total(name) or bool(_ATTRIBUTE_WORD.fullmatch(_words(name)))


def _words(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name.casefold()).strip(" :")
