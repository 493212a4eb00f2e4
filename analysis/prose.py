"""Small pieces of English for notes and findings."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 model', '1,200 items'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` names."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rounded(number: float) -> str:
    """Three significant digits, or all those before the decimal point."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number + 0.0:.3g}"
