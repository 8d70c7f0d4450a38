"""What `evaluate` shows of the risk."""

from collections.abc import Iterator, Sequence
from typing import Any

from ruleproof.model.answers import Calibration, Cutoff, Evaluation
from ruleproof.views.blocks import Block, Grid, Heading, Line, Picture
from ruleproof.views.figures import INK, NEGATIVE, POSITIVE, new_figure
from ruleproof.wording import figure, rate

_SHARES_SHOWN = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75)
_PANEL_INCHES = 3.1


def _nearest(cutoffs: Sequence[Cutoff]) -> list[Cutoff]:
    return list(dict.fromkeys(min(cutoffs, key=lambda each: abs(each.share - share)) for share in _SHARES_SHOWN))


def risk_blocks(evaluation: Evaluation) -> Iterator[Block]:
    if evaluation.calibration is None:
        return
    figures = {"AUC": evaluation.auc, "KS": evaluation.ks, "log loss": evaluation.log_loss}
    listed = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if value is not None)
    yield Heading("The risk")
    yield Line(f"{listed}{'' if evaluation.cutoffs else ', for each label against the rest'}.")
    yield from (Picture("risk"), Line())
    counted = "rows" if evaluation.cutoffs else "rows x labels"
    groups = [(rate(each.risk), rate(each.rate), figure(each.rows)) for each in evaluation.calibration]
    yield Grid(("mean risk", "came true", counted), groups, "rrr")
    if evaluation.cutoffs:
        lines = [
            (rate(each.risk), rate(each.share), rate(each.precision), "" if each.recall is None else rate(each.recall))
            for each in _nearest(evaluation.cutoffs)
        ]
        yield from (Line(), Grid(("flag from a risk of", "share flagged", "precision", "recall"), lines, "rrrr"))


def _draw_calibration(axes: Any, groups: Sequence[Calibration]) -> None:
    risks, rates = [each.risk for each in groups], [each.rate for each in groups]
    highest = min(1.0, 1.1 * max(*risks, *rates))
    axes.plot([0, highest], [0, highest], color=INK, linestyle="--", linewidth=1)
    axes.plot(risks, rates, "o-", color=POSITIVE)
    axes.set(title="Calibration", xlabel="mean risk", ylabel="came true")


def _draw_cutoffs(axes: Any, cutoffs: Sequence[Cutoff]) -> None:
    shares = [each.share for each in cutoffs]
    axes.plot([0, *shares], [0, *(each.recall or 0 for each in cutoffs)], color=POSITIVE, label="recall")
    axes.plot(shares, [each.precision for each in cutoffs], color=NEGATIVE, label="precision")
    axes.set(title="Cut-offs", xlabel="share flagged", ylim=(0, 1.02))
    axes.legend(fontsize=8, frameon=False)


def _draw_roc(axes: Any, cutoffs: Sequence[Cutoff]) -> None:
    false_alarms = [each.share * (1 - each.precision) for each in cutoffs]
    axes.plot([0, 1], [0, 1], color=INK, linestyle="--", linewidth=1)
    shares = [0, *(each / false_alarms[-1] for each in false_alarms)]
    axes.plot(shares, [0, *(each.recall for each in cutoffs)], color=POSITIVE)
    axes.set(title="ROC curve", xlabel="negatives flagged", ylabel="positives flagged")


def risk_figure(evaluation: Evaluation) -> Any:
    """None if the risk was not judged."""
    if evaluation.calibration is None:
        return None
    cutoffs = evaluation.cutoffs if evaluation.auc is not None else None
    count = 3 if cutoffs else 1
    picture = new_figure(_PANEL_INCHES * count, _PANEL_INCHES)
    from matplotlib.ticker import PercentFormatter

    panels = picture.subplots(1, count, squeeze=False)[0]
    _draw_calibration(panels[0], evaluation.calibration)
    if cutoffs:
        _draw_roc(panels[1], cutoffs)
        _draw_cutoffs(panels[2], cutoffs)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(nbins=5)
    return picture
