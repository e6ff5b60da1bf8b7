"""Checks on users' arguments, made before any compiled code sees them."""

import math
from collections.abc import Sequence
from numbers import Real
from types import UnionType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Seed: TypeAlias = int | np.random.Generator | None

MAX_COUNT = 10**9


def show(value: object) -> str:
    """Return a value as a user would type it, for an error message."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def refusal(name: str, value: object, wanted: str) -> ValueError:
    """Return the error that names a bad value, and says what would be accepted."""
    return ValueError(f"{name} is {show(value)}; it must be {wanted}.")


def _as_float(value: object) -> float:
    """Return a real number as a float, and anything else as NaN."""
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            return float(value)
        except OverflowError:
            pass
    return math.nan


def number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf
) -> float:
    """Return a finite number between `low` and `high`, both included."""
    result = _as_float(value)
    if not (math.isfinite(result) and low <= result <= high):
        limits = f" from {low:g} to {high:g}" if min(-low, high) < math.inf else ""
        raise refusal(name, value, f"a finite number{limits}")
    return result


def numbers(
    name: str, values: object, low: float = -math.inf, high: float = math.inf
) -> Floats:
    """Return an array of finite numbers between `low` and `high`, both included."""
    array = np.asarray(values)
    suspects = array
    if array.dtype.kind in "iuf":
        suspects = array[~(np.isfinite(array) & (low <= array) & (array <= high))]
    for value in suspects.flat:
        number(name, value, low, high)
    return array.astype(np.float64)


def positive(name: str, value: object) -> float:
    """Return a finite number above zero."""
    if not 0 < _as_float(value) < math.inf:
        raise refusal(name, value, "a finite number above 0")
    return _as_float(value)


def probability(name: str, value: object) -> float:
    """Return a number strictly between 0 and 1."""
    if not 0 < _as_float(value) < 1:
        raise refusal(name, value, "above 0 and below 1 (0.95 for 95%)")
    return _as_float(value)


def whole(name: str, value: object, low: int = 0, high: int = MAX_COUNT) -> int:
    """Return a whole number between `low` and `high`, both included."""
    result = _as_float(value)
    if not (result.is_integer() and low <= result <= high):
        wanted = f"a whole number from {low} to {high:,}"
        if isinstance(value, float) and math.isnan(value):
            raise ValueError(f"{name} is missing; it must be {wanted}.")
        raise refusal(name, value, wanted)
    return int(result)


def choice(name: str, value: Any, options: Sequence[Any]) -> None:
    """Refuse a value that is not one of `options`."""
    if value not in options:
        raise refusal(name, value, "one of " + ", ".join(map(repr, options)))


def instance(name: str, value: object, kind: type | UnionType, wanted: str) -> None:
    """Refuse a value that is not of this `kind`. `wanted` says how to get one."""
    if not isinstance(value, kind):
        found = type(value).__name__
        raise ValueError(f"{name} is of type {found}; it must be {wanted}.")


def generator(rng: Seed) -> np.random.Generator:
    """Return the random number generator that `rng=` stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        wanted = "a whole number from 0 up, a numpy Generator or None"
        raise refusal("rng", rng, wanted) from None


def tails(level: float) -> tuple[float, float]:
    """Return the two cumulative probabilities that bound a central interval."""
    outside = (1 - probability("level", level)) / 2
    return outside, 1 - outside


def fits_in_memory(what: str, size: int, advice: str) -> None:
    """Refuse a request for `size` bytes if it is over half of the free memory."""
    if size < 2**27:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size > free / 2:
        raise ValueError(
            f"{what} would take {size / 1e9:,.1f} GB, which is more than half of "
            f"the {free / 1e9:,.1f} GB of free memory. {advice}"
        )
