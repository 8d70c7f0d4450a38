"""The page of `evaluate`."""

from collections.abc import Iterator
from typing import Any

from ruleproof.model.answers import Drift, Evaluation
from ruleproof.model.rules.words import name_text
from ruleproof.report.merits import confusion_links
from ruleproof.report.risk_evaluation import risk_blocks, risk_figure
from ruleproof.report.trust import bound_text, guarantee_line, rate_lines, relation_lines
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.views.figures import INK, NEGATIVE, POSITIVE, fitted, new_figure
from ruleproof.wording import counted, figure, rate

# The usual readings of a population stability index
_SOME_SHIFT = 0.1
_LARGE_SHIFT = 0.25
_FEWEST_ROWS_TO_JUDGE = 200  # with fewer, chance alone often gives an index of 0.1
_VALUES_ON_SCREEN = 40
_MOST_BARS = 40
_FIGURE_WIDTH = 7.5
_INCHES_A_BAR = 0.26
_NAME_INCHES = 3.5


def _share(share: float | None) -> str:
    return "" if share is None else rate(share)


def _promise_lines(evaluation: Evaluation) -> Iterator[Block]:
    if (promised := evaluation.promised) is None:
        return
    parts = [f"an error of at most {bound_text(promised.error_at_most)}"]
    if evaluation.promise_kept:
        yield Line(f"The model promised {parts[0]}. These rows do not refute that.")
        return
    rates = {"recall": promised.recall_at_least, "precision": promised.precision_at_least}
    parts += [f"a {name} of at least {rate(least)}" for name, least in rates.items() if least]
    yield Line(
        f"The model promised {', '.join(parts)}. These rows fall short by more than chance.", "none", "PROMISE BROKEN"
    )


def _results(evaluation: Evaluation, *, whole: bool) -> Iterator[Block]:
    if evaluation.confusion is None or evaluation.errors is None:
        yield Line(f"{counted(evaluation.rows, 'row')} with no labels.", "summary" if whole else "title")
        return
    relations = evaluation.relations
    rows = [(label, *map(figure, counts.values())) for label, counts in evaluation.confusion.items()]
    shares = {"accuracy": evaluation.accuracy, "precision": evaluation.precision, "recall": evaluation.recall}
    figures = ", ".join(f"{name} {rate(share)}" for name, share in shares.items() if share is not None)
    weighed = "" if evaluation.weight is None else f", weighed by {name_text(evaluation.weight)}"
    headline = f"{counted(evaluation.errors, 'error')} on {counted(evaluation.rows, 'row')}{weighed}: {figures}."
    yield Line(headline, "summary" if whole else "title")
    yield from relation_lines(relations.group, relations.time_name, has_copies=relations.has_copies)
    yield Grid(
        ("actual \\ predicted", *evaluation.confusion),
        rows,
        "l" + "r" * len(rows),
        links=confusion_links(list(evaluation.confusion)),
    )
    yield from _promise_lines(evaluation)
    yield guarantee_line(evaluation.guarantee, evaluation.withheld, relations, weighted=evaluation.weight is not None)
    yield from rate_lines(evaluation.guarantee)


def _reading(drift: Drift, evaluation: Evaluation) -> str:
    if drift.psi is None or drift.psi < _SOME_SHIFT:
        return ""
    if drift.is_date:
        return "other dates"
    if evaluation.rows < _FEWEST_ROWS_TO_JUDGE:
        return "may be chance, on so few rows"
    return "large shift" if drift.psi >= _LARGE_SHIFT else "some shift"


def _drift_blocks(evaluation: Evaluation) -> Iterator[Block]:
    if not evaluation.drift:
        return
    rows = [
        (
            name_text(drift.column),
            "" if drift.psi is None else f"{drift.psi:.2f}",
            rate(drift.missing),
            _share(drift.missing_before),
            rate(drift.unseen),
            _reading(drift, evaluation),
        )
        for drift in evaluation.drift
    ]
    yield Heading("Drift in the columns that the model uses")
    yield Grid(("column", "PSI", "missing", "before", "unseen", ""), rows, "lrrrrl")
    if any(drift.psi is None for drift in evaluation.drift):
        yield Line("This model has no record of its columns to compare with. Learn it again to get a PSI.", "dim")
    else:
        yield Line(f"PSI is the population stability index. Under {_SOME_SHIFT}, a column has hardly moved.", "dim")
    yield Picture("drift")


def _subtotal_blocks(evaluation: Evaluation, *, whole: bool) -> Iterator[Block]:
    if evaluation.by is None or evaluation.by_column is None:
        return
    header = (name_text(evaluation.by_column), "rows", "errors", "accuracy", "precision", "recall")
    shown = len(header) if any(part.precision is not None or part.recall is not None for part in evaluation.by) else 4
    rows = [
        (
            part.value or "missing",
            figure(part.rows),
            figure(part.errors),
            *map(_share, (part.accuracy, part.precision, part.recall)),
        )[:shown]
        for part in evaluation.by[: None if whole else _VALUES_ON_SCREEN]
    ]
    yield from (Heading(f"By {header[0]}"), Picture("by"), Grid(header[:shown], rows, "lrrrrr"[:shown]))
    if more := len(evaluation.by) - len(rows):
        yield Line(f"and {more:,} more; --json and --report have them all", "dim")


def evaluation_blocks(evaluation: Evaluation, *, whole: bool = False) -> list[Block]:
    """`whole` lays out a page."""
    return [
        *_results(evaluation, whole=whole),
        *risk_blocks(evaluation),
        *_subtotal_blocks(evaluation, whole=whole),
        *_drift_blocks(evaluation),
    ]


def _bars(bars: dict[str, float], marks: dict[str, float], measure: str, limit: float) -> Any:
    """Those past the limit stand out."""
    picture = new_figure(_FIGURE_WIDTH, 1.2 + _INCHES_A_BAR * len(bars))
    axes = picture.add_subplot()
    axes.barh(
        range(len(bars)), bars.values(), color=[POSITIVE if length > limit else NEGATIVE for length in bars.values()]
    )
    axes.set_yticks(range(len(bars)), [fitted(name, _NAME_INCHES) for name in bars])
    for (text, place), style in zip(marks.items(), ("--", ":"), strict=False):
        axes.axvline(place, color=INK, linestyle=style, linewidth=1, label=text)
    axes.set(xlabel=measure, xlim=(0, None), ylim=(len(bars) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    picture.legend(fontsize=8, loc="outside upper right", ncols=len(marks), frameon=False)
    return picture


def _indexes(evaluation: Evaluation) -> dict[str, float]:
    undated = [drift for drift in evaluation.drift if not drift.is_date]
    return {drift.column: drift.psi for drift in undated[:_MOST_BARS] if drift.psi is not None}


def pictures_of(evaluation: Evaluation) -> list[str]:
    """The names of those that `evaluation_figures` draws."""
    can_be_drawn = {"risk": evaluation.calibration, "drift": _indexes(evaluation), "by": evaluation.by}
    return [name for name, figures in can_be_drawn.items() if figures]


def evaluation_figures(evaluation: Evaluation) -> dict[str, Any]:
    figures = {"risk": risk_figure(evaluation)}
    if indexes := _indexes(evaluation):
        marks = {"large shift": _LARGE_SHIFT, "some shift": _SOME_SHIFT}
        figures["drift"] = _bars(indexes, marks, "population stability index", _LARGE_SHIFT)
    if evaluation.by and evaluation.accuracy is not None:
        parts = evaluation.by[-_MOST_BARS:]
        errors = {part.value or "missing": 100 * (1 - part.accuracy) for part in parts if part.accuracy is not None}
        promised = {} if evaluation.promised is None else {"promised at most": 100 * evaluation.promised.error_at_most}
        marks = promised | {"all rows": 100 * (1 - evaluation.accuracy)}
        figures["by"] = _bars(errors, marks, "errors (%)", min(promised.values(), default=100))
    return figures
