"""The risk model, as `learn` shows it."""

from collections.abc import Iterator

from ruleproof.families.scorecards.risks import own_risk_model
from ruleproof.guarantees.past import dated_in
from ruleproof.model.findings import LabelsOutcome, Model, Outcome
from ruleproof.model.risk import RiskModel
from ruleproof.model.row_sets import Among
from ruleproof.model.rules.words import name_text
from ruleproof.views.blocks import Block, Line
from ruleproof.views.points import bands_grid, label_bands_grid, risk_text, totals_grid
from ruleproof.views.rules import subject_of
from ruleproof.wording import counted, rate

_TOTALS_ON_SCREEN = 10
_HIGHEST_AUC_SHOWN = 0.99  # a higher one would be rounded to that of perfect ranks


def leads_with_risks(outcome: Model) -> bool:
    """Whether the rule is a constant, though the risk varies."""
    return not outcome.literals and outcome.risk_model is not None and bool(outcome.risk_model.literals)


def summary_of(outcome: Model, model: RiskModel) -> str:
    size = f"A risk model of {counted(model.literals, 'condition')}"
    if isinstance(outcome, LabelsOutcome):
        return f"{size} gives the chance of each label of {outcome.target}."
    lowest, highest = (risk_text(model.totals[at].risk) for at in (0, -1))
    return f"{size} puts the chance of {outcome.target} = {outcome.positive} at {lowest} to {highest}."


def _merit_lines(outcome: Model, model: RiskModel) -> Iterator[Block]:
    if model.auc is None:
        return
    auc = "over 0.99" if _HIGHEST_AUC_SHOWN < model.auc < 1 else f"{model.auc:.2f}"
    pair = (
        "a row with a label above one without" if isinstance(outcome, LabelsOutcome) else "a positive above a negative"
    )
    yield Line(
        f"Learned without the held-out rows, such points have an AUC of {auc} on those: they rank {pair} "
        f"{rate(model.auc)} of the time. The chances are calibrated on those rows."
    )


def _tables(outcome: Model, model: RiskModel, *, whole: bool) -> Iterator[Block]:
    unit = "rows" if outcome.schema.weight is None else "weight"
    if isinstance(outcome, LabelsOutcome):
        yield Line("The chance of each label, from its points", "title")
        yield label_bands_grid(model.bands, model.points.base, outcome.schema.labels, unit, Among.RISK_BAND)
        yield Line(f"Each point multiplies a label's odds against the others by {model.odds_a_point:.2f}.")
        return
    yield Line(f"The risk of {subject_of(outcome)}, from the sum of these points", "title")
    yield from (bands_grid(model.bands, outcome.positive, unit, Among.RISK_BAND), Line())
    yield from (
        totals_grid(model.totals, outcome.positive, unit, Among.RISK_TOTALS, None if whole else _TOTALS_ON_SCREEN),
        Line(),
    )


def risk_blocks(outcome: Model, *, whole: bool) -> Iterator[Block]:
    if (model := outcome.risk_model) is None:
        return
    if not model.literals or not model.step:
        yield Line("No pattern in the risk was found beyond chance, so every row is given the same.")
        return
    if not (isinstance(outcome, Outcome) and own_risk_model(outcome)):
        yield from () if leads_with_risks(outcome) else (Line(),)
        yield from _tables(outcome, model, whole=whole)
    yield from _merit_lines(outcome, model)
    if dated := dated_in([factor.rule for factor in model.points.factors], outcome.schema):
        yield Line(
            f"The points depend on {name_text(dated[0].column)}. Later rows all count as the latest here, "
            "so a cut-off may flag another share of them.",
            "warning",
            "Warning:",
        )
