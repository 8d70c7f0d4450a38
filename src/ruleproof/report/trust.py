"""How the rows belong together, and what is promised of new ones."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ruleproof.guarantees.methods import COMPRESSION, FIXED_RULE, HELD_OUT, OCCAM, TEST_SET
from ruleproof.model.findings import Finding, Guarantee, LabelsFinding
from ruleproof.model.rules.words import name_text
from ruleproof.table.relating import GROUPS_APART
from ruleproof.table.schema import Relations
from ruleproof.views.blocks import KeyFigure, Line
from ruleproof.wording import counted, percent, rate

_PER_MILLE = 1000  # to which a bound is rounded up


def relation_lines(group: str | None, time: str | None, *, has_copies: bool) -> Iterator[Line]:
    found = []
    if group is not None:
        found.append(f"Rows with the same {'group' if group == GROUPS_APART else name_text(group)} are one unit.")
    if has_copies:
        found.append("Many rows are copies of others, and equal rows are one unit.")
    if time is not None:
        found.append(f"The rows are ordered in time by {name_text(time)}.")
    if found:
        yield Line(" ".join([*found, "The figures allow for that; --independent turns it off."]), "dim")


class HeldOutError(NamedTuple):
    """The share of errors on rows that were kept from the search."""

    error: float
    is_own: bool  # or else that of a rule learned like it, as this one saw those rows


def unseen_of(outcome: Finding | LabelsFinding) -> HeldOutError | None:
    """A bound with a prior is of a list whose thresholds were set on all rows, the held-out ones too."""
    if not outcome.literals:
        return None
    if isinstance(outcome, Finding):
        is_plain_error = not outcome.balanced and outcome.miss_cost is None
        chosen = next((point for point in outcome.tradeoff if point.chosen), None)
        if is_plain_error and chosen is not None and chosen.held_out_error is not None:
            return HeldOutError(chosen.held_out_error, is_own=chosen.stand_in is None)
    if (bound := outcome.guarantee) is not None and bound.method == HELD_OUT and bound.prior is None:
        return HeldOutError(bound.errors / bound.rows, is_own=True)
    return None


def held_out_lines(outcome: Finding | LabelsFinding, relations: Relations) -> Iterator[Line]:
    if (unseen := unseen_of(outcome)) is None:
        return
    of_what = "the rows" if outcome.held_out is None or outcome.held_out.drawn == outcome.rows else "a sample"
    parts = ["some whole units"] if relations.has_units else []
    parts += [f"the latest quarter of {of_what}"] if relations.time is not None else []
    kept = " and ".join(parts) or f"a quarter of {of_what}"
    subject = "It was learned without" if unseen.is_own else "A rule learned like it, but without"
    yield Line(f"{subject} {kept}, {'and errs' if unseen.is_own else 'errs'} on {rate(unseen.error)} of those.")


def _new_rows(guarantee: Guarantee, relations: Relations) -> str:
    if guarantee.unit == "row" and relations.time is None:
        return "the error on new rows from the same source"
    of_units = "mean error on a new unit" if relations.has_units and guarantee.unit != "row" else "error"
    return f"the {of_units}" + ("" if relations.time is None else " in the next period, if it is like the last,")


def promised_figure(guarantee: Guarantee, relations: Relations) -> KeyFigure:
    """As the share that is right, to stand beside other such shares."""
    where = "on a new unit, on average" if relations.has_units and guarantee.unit != "row" else "on new rows"
    when = "from the same source" if relations.time is None else "in the next period, if it is like the last"
    least = math.floor((1 - guarantee.error_at_most) * _PER_MILLE) / _PER_MILLE
    return KeyFigure(rate(least), f"right or more {where} {when}, with {100 * guarantee.confidence:g}% confidence")


def _grounds(guarantee: Guarantee, relations: Relations, *, technical: bool) -> str:
    counts = counted(guarantee.units or guarantee.rows, "unit" if guarantee.unit == "group" else guarantee.unit)
    how = {
        OCCAM: "Occam bound" if technical else "as the rule is short for so many rows",
        COMPRESSION: "compression bound" if technical else "as the rule follows from a few of the rows",
        TEST_SET: f"learned again without {guarantee.rows:,} of the rows, which it also fits",
        FIXED_RULE: "only if the rule was made without these rows",
    }.get(guarantee.method, counts.replace(" ", " held-out "))
    if guarantee.unit != "row":
        over = "" if guarantee.method == HELD_OUT else f", over {counts}"
        return f"{how}{over}; assumes that those are independent"
    if relations.names:
        return f"{how}; assumes independent rows, as a test found no sign against that"
    return f"{how}; assumes independent rows from one distribution"


def bound_text(bound: float) -> str:
    """Rounded up."""
    return percent(math.ceil(bound * _PER_MILLE) / _PER_MILLE) if bound * _PER_MILLE >= 1 else f"{100 * bound:.4g}%"


def guarantee_line(
    guarantee: Guarantee | None, withheld: str | None, relations: Relations, *, weighted: bool, technical: bool = True
) -> Line:
    if guarantee is None:
        why = "the bounds need rows of equal weight" if weighted else "these rows give no useful bound for such a rule"
        return Line(f"No guarantee for new rows: {withheld or why}.")
    claim = f"{_new_rows(guarantee, relations)} is at most {bound_text(guarantee.error_at_most)}"
    grounds = _grounds(guarantee, relations, technical=technical)
    return Line(f"With {100 * guarantee.confidence:g}% confidence, {claim} ({grounds}).")


def rate_lines(guarantee: Guarantee | None) -> Iterator[Line]:
    bounds = {"recall": guarantee.recall_at_least, "precision": guarantee.precision_at_least} if guarantee else {}
    shown = {name: math.floor(bound * _PER_MILLE) / _PER_MILLE for name, bound in bounds.items() if bound}
    if phrases := [f"its {name} is at least {rate(bound)}" for name, bound in shown.items() if bound]:
        each = "each " if len(phrases) > 1 else ""
        yield Line(f"On such rows {' and '.join(phrases)}, {each}with the same confidence.")
