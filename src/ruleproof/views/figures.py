"""What every drawing shares."""

from typing import Any

from ruleproof.errors import missing_extra
from ruleproof.model.rules.words import printable

POSITIVE, NEGATIVE, INK = "#d1495b", "#00798c", "#222222"


def as_plain_text(text: object) -> str:
    return printable(str(text))[:48].replace("$", r"\$")  # matplotlib would read a pair of them as mathematics


def new_figure(width: float, height: float) -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise missing_extra("a plot", "report") from None
    return Figure(figsize=(width, height), layout="constrained")
