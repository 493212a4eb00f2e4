"""The two ways in which a request is refused, and the checks that every analysis shares."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option is wrong. The message names the place, the cause and the remedy."""


class Unsupported(InputError):
    """The data is sound but cannot support this analysis: too few models, no groups."""


def require_choice(what: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not among the choices, and suggest the nearest one."""
    known = list(choices)
    if value not in known:
        nearest = get_close_matches(str(value), known, n=1)
        hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
        raise InputError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(known)}.")


def require_count(what: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number within the limits."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and isinstance(value, Integral) and least <= int(value) <= (most or int(value))):
        limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{what} must be a whole number {limits}, not {value!r}.")


def require_between(what: str, value: object, low: float = 0, high: float = 1) -> None:
    """Refuse anything but a number strictly between the limits."""
    if not (isinstance(value, Real) and low < float(value) < high):
        limits = f"above {low:g}" if high == float("inf") else f"between {low:g} and {high:g}"
        raise InputError(f"{what} must be a number {limits}, not {value!r}.")
