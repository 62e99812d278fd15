"""The one exception that bad input raises, and the checks that many callers share."""

from collections.abc import Collection
from numbers import Integral


class KrongraphError(ValueError):
    """The input or the request cannot be served. The message names the cause."""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise KrongraphError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_integer(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an int, or refuse it unless it is a whole number in [low, high]."""
    if isinstance(value, Integral) and low <= int(value) and (high is None or int(value) <= high):
        return int(value)
    wanted = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise KrongraphError(f"{name} must be a whole number {wanted}, not {value!r}")


def require_positive(name: str, value: float) -> None:
    """Refuse a number that is not finite and above zero."""
    if not 0 < value < float("inf"):
        raise KrongraphError(f"{name} must be a positive number, not {value!r}")
