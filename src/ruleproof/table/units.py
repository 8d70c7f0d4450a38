"""Units beside numbers: 72 kg, 72.50 EUR, $5 and 18%."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pyarrow.compute as pc

from ruleproof.table import arrays
from ruleproof.table.text import Text

PERCENT = "%"
SIGNS = ("$", "€", "£", "¥", PERCENT)  # which a number may have in any spelling
NO_UNIT = ""
FRACTION = "a fraction"  # such as 0.18 among percentages
_CURRENCY_OF_SIGN = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY"}
_CURRENCIES = (
    *_CURRENCY_OF_SIGN.values(), "CHF", "CAD", "AUD", "NZD", "CNY", "HKD", "SGD", "SEK", "NOK", "DKK", "PLN", "CZK",
    "HUF", "BRL", "MXN", "ZAR", "AED", "ILS", "R$", "Rs", "kr", "zł", "₹", "₩", "₽", "₺",
)  # fmt: skip
# These may touch the number. Any other word needs a space, as 12A or 3rd is no measurement.
_MEASURES = (
    "kg", "g", "mg", "lb", "lbs", "oz", "km", "m", "cm", "mm", "mi", "ft", "in", "m2", "m²", "m3", "m³", "sqft", "l",
    "ml", "cc", "s", "ms", "sec", "min", "h", "hr", "hrs", "d", "yr", "yrs", "kb", "mb", "gb", "tb", "hz", "mhz", "ghz",
    "mbps", "w", "kw", "kwh", "mah", "hp", "mph", "km/h", "rpm", "bpm", "px", "mmhg", "psi", "kcal", "°", "°c", "°f",
)  # fmt: skip
_MEASURES_IN_CAPITALS = "L|W"  # the other single letters are codes when they are capitals, as in 3D and 5G
_BITS = ("Kb", "Mb", "Gb", "Tb")
_SHORTEST_PLURAL = 4


def _any_of(words: Iterable[str]) -> str:
    return "|".join(word.replace("$", r"\$") for word in words)


_TOUCHING = "|".join(
    [
        f"(?i:{_any_of(unit for unit in (*_MEASURES, *_CURRENCIES) if len(unit) > 1)})",
        _any_of(unit for unit in (*_MEASURES, *_CURRENCIES) if len(unit) == 1),
        _MEASURES_IN_CAPITALS,
    ]
)
_SPACE = "[ \u00a0\u202f]"
_NUMBER = "[-+−(]?[0-9.,' \u00a0\u202f]*[0-9][)]?"
_WORD = "[A-Za-zµμÀ-ÿ°][A-Za-zµμÀ-ÿ/²³]{0,15}[.]?"
_MEASURED = (  # for Python and Arrow alike
    f"^(?P<before>{_any_of(_CURRENCIES)})?{_SPACE}*(?P<number>{_NUMBER})(?P<after>{_TOUCHING}|{_SPACE}+(?:{_TOUCHING}|{_WORD}))?$"
)
_KNOWN = {unit.casefold() for unit in (*_MEASURES, *_CURRENCIES, *SIGNS)}


def canonical(unit: str) -> str:
    """Equal for the spellings of one unit: kg and KG, year and years, € and EUR. But mW is not MW, nor Mb MB."""
    unit = _CURRENCY_OF_SIGN.get(unit, unit).rstrip(".")
    if unit[:1] in ("m", "M") and unit[1:] in ("W", "Wh", "V", "Pa", "J"):
        return unit
    if unit in _BITS:
        return unit
    is_plural = unit[-1:] in ("s", "S") and (
        len(unit) >= _SHORTEST_PLURAL or unit.casefold() in _KNOWN - {"ms", "s", "rs"}
    )
    return (unit[:-1] if is_plural else unit).casefold()


def spellings_of(unit: str) -> list[str]:
    """Those that a cell may have, the longest first."""
    key = canonical(unit)
    signs = [sign for sign, currency in _CURRENCY_OF_SIGN.items() if currency.casefold() == key]
    plurals = [f"{key}s"] if key.isalpha() and canonical(f"{key}s") == key and not signs else []
    return sorted({unit, key, *signs, *plurals}, key=lambda word: (-len(word), word))


def is_known(unit: str) -> bool:
    return unit.casefold() in _KNOWN


def distinct_units(units: Iterable[str]) -> list[str]:
    """One spelling of each."""
    return sorted({canonical(unit): unit for unit in sorted(units, reverse=True) if unit != NO_UNIT}.values())


def split_unit(word: str) -> tuple[str, str]:
    """The number's text, and its unit."""
    match = re.match(_MEASURED, word)
    return (match["number"], match["before"] or (match["after"] or "").strip()) if match else (word, NO_UNIT)


def without_units(text: Text) -> tuple[Text, frozenset[str]]:
    """The same cells with no named unit, and those units."""
    text = text.coded
    if "units" not in text.parsed:
        parts = pc.extract_regex(text.words, _MEASURED)
        before, number, after = (pc.struct_field(parts, name) for name in ("before", "number", "after"))
        between = arrays.scalar(" ", before.type)
        beside = pc.unique(pc.binary_join_element_wise(before, after, between)).drop_null().to_pylist()
        units = frozenset(unit for both in beside for unit in both.split() or [NO_UNIT])
        text.parsed["units"] = replace(text, words=pc.coalesce(number, text.words), parsed={}), units
    split: tuple[Text, frozenset[str]] = text.parsed["units"]
    return split
