"""Exact meaning of stored numbers: a float stands for its shortest decimal, an integer for itself."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]  # one truth value a row
Number = int | float
EXACT_FLOAT = 2**53
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # those that a double holds exactly
_FLOAT32_DIGITS = (6, 7, 8, 9)  # a shorter decimal is one of six digits that ends in zeros
_FLOAT32_EXPONENTS = (-14, 14)  # within these, scaling to so many digits takes one of those powers
_WIDENED_AT_ONCE = 1 << 15


def exact(number: Number) -> Fraction:
    return Fraction(number) if isinstance(number, int) else Fraction(Decimal(repr(float(number))))


def plain(number: Any) -> Number:
    """A Python number of the same meaning. Two of them compare exactly, as large floats become integers."""
    if isinstance(number, int | np.integer | np.bool_):
        return int(number)
    number = float(number)
    return int(exact(number)) if number.is_integer() else number


def is_narrow_float(values: Array) -> bool:
    return values.dtype.kind == "f" and values.dtype.itemsize < np.dtype(np.float64).itemsize


def _widened_through_text(narrow: Array) -> Array:
    distinct, places = np.unique(narrow, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]


def _widened_float32(narrow: Array) -> Array:
    """Rounds to more and more digits until the float comes back, which is many times faster than text."""
    wide = narrow.astype(np.float64)
    waiting = np.flatnonzero(np.isfinite(wide) & (wide != 0))
    exponents = np.floor(np.log10(np.abs(wide[waiting]))).clip(*_FLOAT32_EXPONENTS).astype(np.int64)
    for digits in _FLOAT32_DIGITS:
        places = digits - 1 - exponents
        up, down = _POWERS_OF_TEN[np.maximum(places, 0)], _POWERS_OF_TEN[np.maximum(-places, 0)]
        rounded = np.rint(wide[waiting] * up / down) * down / up
        comes_back = (rounded.astype(np.float32) == narrow[waiting]) & (exponents < _FLOAT32_EXPONENTS[1])
        wide[waiting[comes_back]] = rounded[comes_back]
        waiting, exponents = waiting[~comes_back], exponents[~comes_back]
    wide[waiting] = _widened_through_text(narrow[waiting])
    return wide


def widened(values: Array) -> Array:
    """Narrow floats as the doubles of their shortest decimals, so that 1.9 stays 1.9. Other numbers as they are."""
    if not is_narrow_float(values):
        return values
    widen = _widened_float32 if values.dtype == np.float32 else _widened_through_text
    flat, wide = values.ravel(), np.empty(values.size)
    for start in range(0, len(flat), _WIDENED_AT_ONCE):
        wide[start : start + _WIDENED_AT_ONCE] = widen(flat[start : start + _WIDENED_AT_ONCE])
    return wide.reshape(values.shape)


def number_text(number: Number) -> str:
    number = plain(number)
    if isinstance(number, int) and 10**16 <= abs(number) < 10**308 and exact(float(number)) == number:
        return min(repr(float(number)), str(number), key=len)
    return repr(number)


def is_missing(values: Array) -> Array:
    return values != values if values.dtype.kind in "fO" else np.zeros(len(values), bool)


def below(values: Array, threshold: Number, inclusive: bool) -> Array:
    """Exactly `values <= threshold`, or `<`. False on missing cells."""
    if values.dtype.kind in "iub":
        bound = math.floor(threshold) if inclusive else math.ceil(threshold) - 1
        return (values.view(np.uint8) if values.dtype.kind == "b" else values) <= bound
    if values.dtype.kind == "O":
        with np.errstate(invalid="ignore"):
            return values <= plain(threshold) if inclusive else values < plain(threshold)
    nearest = np.float64(threshold)
    if isinstance(threshold, int) and abs(threshold) > EXACT_FLOAT and exact(float(nearest)) != threshold:
        inclusive = exact(float(nearest)) < threshold
    return values <= nearest if inclusive else values < nearest


def scaled_integers(values: Array) -> tuple[Array, int]:
    """Python integers and one denominator that give the values exactly. No cell may be missing."""
    if values.dtype.kind in "iub":
        return values.astype(np.uint8 if values.dtype.kind == "b" else values.dtype).astype(object), 1
    if values.dtype.kind == "f" and (places := decimal_places(values)) is not None:
        return np.rint(values.astype(np.float64) * 10**places).astype(np.int64).astype(object), 10**places
    distinct, inverse = np.unique(values, return_inverse=True)
    ratios = [Decimal(repr(value)).as_integer_ratio() for value in distinct.tolist()]
    denominator = math.lcm(*(below for _, below in ratios))
    integers = [above * (denominator // below) for above, below in ratios]
    return np.array(integers, object)[inverse], denominator


def decimal_places(values: Array) -> int | None:
    """The places after the point that these floats need, if 15 digits hold them all."""
    values = values.astype(np.float64, copy=False)
    largest = float(np.abs(values).max(initial=0))
    if len(values) and len(repr(float(values[0])).partition("e")[0].strip("-0.")) > 16:
        return None
    for places in range(16):
        if largest * 10**places >= 1e15:
            break
        if all(np.array_equal(np.rint(part * 10**places) / 10**places, part) for part in (values[:8], values)):
            return places
    return None
