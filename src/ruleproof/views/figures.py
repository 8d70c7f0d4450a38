"""What every drawing shares."""

import warnings
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from ruleproof.errors import missing_extra
from ruleproof.model.rules.words import printable

POSITIVE, NEGATIVE, INK = "#d1495b", "#00798c", "#222222"


_POINTS_AN_INCH = 72
_MOST_LETTERS = 400  # that are ever measured
_CUT = "…"
_AXIS_INCHES = 2.8
_LEGEND_INCHES = 1.8
_TICK_INCHES = 1.4
_MOST_SLANTED = 12  # more stand upright
SMALL_TYPE = 8  # points


def _escaped(text: str) -> str:
    return text.replace("$", r"\$")  # matplotlib would read a pair of them as mathematics


@cache
def _ems(letter: str) -> float:
    """Its width in bold type. One that the font lacks is drawn as a wide box."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextToPath

    font, measure = FontProperties(weight="bold", size=1), TextToPath().get_text_width_height_descent
    with warnings.catch_warnings(action="ignore"):
        return float(measure(f"|{letter}|", font, ismath=False)[0] - measure("||", font, ismath=False)[0])


def _letters_within(text: str, ems: float) -> int:
    return max(1, bisect_right(list(accumulate(map(_ems, text))), ems))


def fitted(text: object, inches: float, points: float = 10, lines: int = 1) -> str:
    """A user's text, in so many lines of this width. A longer one keeps its end, as names often differ only there."""
    rest, ems, wrapped = printable(str(text)), inches * _POINTS_AN_INCH / points, list[str]()
    rest = rest if len(rest) <= 2 * _MOST_LETTERS else rest[:_MOST_LETTERS] + rest[-_MOST_LETTERS:]
    while (letters := _letters_within(rest, ems)) < len(rest) and len(wrapped) < lines - 1:
        gap = max(rest.rfind(mark, letters // 2, letters) for mark in " _-/")
        end = letters if gap < 0 else gap + 1
        wrapped.append(rest[:end].rstrip())
        rest = rest[end:]
    if letters < len(rest):
        half = (ems - _ems(_CUT)) / 2
        rest = rest[: _letters_within(rest, half)] + _CUT + rest[-_letters_within(rest[::-1], half) :]
    return _escaped("\n".join([*wrapped, rest]))


def axis_name(text: object) -> str:
    return fitted(text, _AXIS_INCHES, lines=2)


def legend_name(text: object) -> str:
    """matplotlib leaves out one that starts with an underscore."""
    return " " + fitted(text, _LEGEND_INCHES)


def name_ticks(axis: Any, names: Sequence[str], inches: float) -> None:
    """One at each whole number from 0, on an axis of about this length. Along the bottom they slant if they must."""
    ticks = [fitted(name, _TICK_INCHES, SMALL_TYPE) for name in names]
    widest = max((sum(map(_ems, tick)) for tick in ticks), default=0) * SMALL_TYPE / _POINTS_AN_INCH
    is_crowded = axis.axis_name == "x" and len(ticks) * widest > inches
    slant = {"rotation": 90 if len(ticks) > _MOST_SLANTED else 45, "ha": "right", "va": "center"} if is_crowded else {}
    axis.set_ticks(range(len(ticks)), ticks, fontsize=SMALL_TYPE, rotation_mode="anchor", **slant)


def new_figure(width: float, height: float) -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("a plot", "report") from None
    return Figure(figsize=(width, height), layout="constrained")
