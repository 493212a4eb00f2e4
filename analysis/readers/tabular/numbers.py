"""Numbers as people write them: `0,85`, `85%`, `1 234,5`, `TRUE`."""

import math
import re
import unicodedata
from collections.abc import Sequence

_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "-", "--", "–", "—"})
_WORDS = dict.fromkeys(("true", "yes", "correct", "pass", "passed", "wahr", "vrai"), 1.0)
_WORDS |= dict.fromkeys(
    ("false", "no", "incorrect", "wrong", "fail", "failed", "falsch", "faux"), 0.0
)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands} '’][0-9]{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)(e[+-]?[0-9]+)?")


_POINT, _COMMA = _pattern(".", ","), _pattern(",", ".")


class BadCell(Exception):
    """Says which of the given texts is no number, and why."""

    def __init__(self, position: int, cause: str) -> None:
        self.position, self.cause = position, cause


def is_number(text: str) -> bool | None:
    """None for a blank."""
    spelt = _plain(text)
    return None if spelt in _MISSING else _readings(spelt) != (None, None)


def parse_numbers(texts: Sequence[str], *, decimal_comma: bool = False) -> list[float]:
    """The values of one column's cells, with NaN for blanks.

    `1,234` is read as the column's other cells suggest; failing that, as `decimal_comma` does.
    """
    spelt = [_plain(text) for text in texts]
    readings = [_readings(text) for text in spelt]
    points = any(comma is None and point is not None for point, comma in readings)
    commas = any(point is None and comma is not None for point, comma in readings)
    if not (points or commas):
        commas = decimal_comma and any("," in text for text in spelt)
        points = not any("," in text for text in spelt)
    values = []
    for position, (point, comma) in enumerate(readings):
        if point is None and comma is None:
            raise BadCell(position, "is not a number")
        if point is not None and comma is not None and abs(point - comma) > 0:
            if points == commas:
                cause = f"could be {point:g} or {comma:g}; write numbers with a decimal point only"
                raise BadCell(position, cause)
            values.append(point if points else comma)
        else:
            values.append(next(value for value in (point, comma) if value is not None))
    _require_one_scale(spelt, values)
    return values


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").strip().lower()


def _readings(text: str) -> tuple[float | None, float | None]:
    """The value if the decimal mark is a point, and if it is a comma."""
    if text in _MISSING or text in _WORDS:
        return (_WORDS.get(text, math.nan),) * 2
    digits = text.removesuffix("%").rstrip()

    def value(pattern: re.Pattern[str], decimal: str) -> float | None:
        if not pattern.fullmatch(digits):
            return None
        number = float(re.sub(rf"[^0-9e+\-{decimal}]", "", digits).replace(",", "."))
        # Division alone would make 7.3% differ from 0.073 in the last bit.
        number = number if digits == text else float(f"{number / 100:.15g}")
        return number if math.isfinite(number) else None

    return value(_POINT, "."), value(_COMMA, ",")


def _require_one_scale(spelt: list[str], values: list[float]) -> None:
    if any(text.endswith("%") for text in spelt):
        for position, (text, value) in enumerate(zip(spelt, values, strict=True)):
            if abs(value) > 1 and not text.endswith("%"):
                raise BadCell(position, "has no % sign, though others in its column do")
