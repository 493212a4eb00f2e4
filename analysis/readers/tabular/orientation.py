"""Whether a wide table's rows are items or models, from how its labels look."""

import re
from collections.abc import Sequence

from analysis.errors import InputError
from analysis.readers.tabular.vocabulary import key

_NUMBERED = re.compile(r"(.*\D|)[0-9]+", re.DOTALL)
_HASH = re.compile(r".*[0-9a-f]{12}", re.DOTALL)
_ITEM_STEMS = re.compile(
    r"|[qi]|item|question|problem|example|ex|sample|doc|id|seg|segment|task|prompt|instance|case"
)
_MODEL_NAME = re.compile(
    r"^(m|sys|system|llm|agent|ckpt|checkpoint|step|run)[\W_]*[0-9]|^sys(tem)?[\W_]|[0-9]b\b"
    r"|model|gpt|llama|claude|gemini|gemma|qwen|mi[sx]tral|deepseek|pythia|olmo|bert|baseline",
    re.IGNORECASE,
)
_SAMPLE = 200


def rows_are_models(
    name: str, header: Sequence[str], rows: Sequence[str] | None, ids: bool
) -> bool:
    """`rows` are the row labels, if any, and `ids` says that their column is called `id`."""
    across = _item_likeness(header)
    if rows is None:
        # Bare numbers over unlabelled rows could number the models as well as the items.
        if across < 2 or not all(label.isdigit() for label in header):
            return across == 2
    elif across != (down := _item_likeness(rows) + 0.5 * ids):
        return across > down
    raise InputError(
        f"{name}: cannot tell whether the rows are items or models. Pass --rows items or "
        "--rows models, or call the first column item or model."
    )


def _item_likeness(labels: Sequence[str]) -> int:
    """2 for q1, q2, …; 1 for other serial ids; -1 for names of models; else 0."""
    sample = [label[-80:] for label in labels[:_SAMPLE]]
    numbered = [_NUMBERED.fullmatch(label) for label in sample]
    stems = {key(match[1]) for match in numbered if match}
    if all(numbered) and all(_ITEM_STEMS.fullmatch(stem) for stem in stems):
        return 2
    if 3 * sum(bool(_MODEL_NAME.search(label)) for label in sample) > len(sample):
        return -1
    serial = all(numbered) and len(sample) >= max(10, 5 * len(stems))
    return int(serial or all(_HASH.fullmatch(label) for label in sample))
