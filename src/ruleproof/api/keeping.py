"""Rules that someone already has: their named parts, and what to add to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ruleproof.api.findings import given_finding
from ruleproof.api.policies import policy_of, text_or_model
from ruleproof.errors import OptionError
from ruleproof.export.formats import to_text
from ruleproof.language.parsing import either, parse
from ruleproof.model.classes import KEPT
from ruleproof.model.findings import Finding, Outcome
from ruleproof.model.parts import Part
from ruleproof.model.rules import Rule
from ruleproof.model.rules.expressions import SumAtLeast
from ruleproof.queries.logic.policies import Policy
from ruleproof.queries.parts import parts_of
from ruleproof.runtime.budget import Allowance, Budget
from ruleproof.selection.adding import addition_to
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.opening import Resources
from ruleproof.sources.task import plain_task
from ruleproof.table.label_names import Label
from ruleproof.table.schema import Schema

_SECONDS_FOR_PROOFS = 3
_WRITING_OUT = Allowance(time=0.25, is_optional=True)
_UNPROMISED = "the kept rule may have been made from these rows"
_ONE_LABEL = "--keep takes a rule that is true or false, and not a list of labels"


def _on_any_row(rules: Sequence[Rule], schema: Schema) -> Policy:
    """So that what is proved holds wherever cells are missing."""
    return policy_of([(True, rule) for rule in rules], False, schema, Resources()).with_gaps_in(
        schema.columns_by_name()
    )


def _joinable(kept: Rule, schema: Schema, budget: Budget) -> Rule:
    """A sum cannot be joined to anything by `or`, so it is written as the DNF or CNF that says the same."""
    if not isinstance(kept.expression(schema.columns_by_name()), SumAtLeast):
        return kept
    from ruleproof.queries.logic.simplifying import simplified

    try:
        return simplified(_on_any_row([kept], schema), ("dnf", "cnf"), budget.child(_WRITING_OUT)).rule
    except OptionError as error:
        raise OptionError(f"the kept rule is a sum, which must be written out to be added to; {error}") from None


def named_parts(rules: Mapping[str, Rule], source: RowSource, positive: Label) -> tuple[Part, ...]:
    if not rules:
        return ()
    policy = _on_any_row(list(rules.values()), source.schema)
    task = plain_task(source.schema, source.task(positive).label)
    return parts_of(rules, policy, source, task, Budget(_SECONDS_FOR_PROOFS))


def kept_text(keep: Any) -> tuple[str, Label | None]:
    """And the label that a model's rule speaks of."""
    if isinstance(rule := text_or_model(keep), str):
        return rule, None
    if not isinstance(rule, Outcome):
        raise OptionError(_ONE_LABEL)
    return to_text(rule), rule.positive


def extended(
    text: str, source: RowSource, positive: Label, request: Request, budget: Budget
) -> tuple[Finding, tuple[str, ...]]:
    """And the notes on the text."""
    kept, notes, parts = parse(text, source.schema)
    if not isinstance(kept, Rule):
        raise OptionError(_ONE_LABEL)
    parts = {name: _joinable(rule, source.schema, budget) for name, rule in (parts or {"kept": kept}).items()}
    name = "added"
    while name in parts:
        name += "'"
    added, figures = addition_to(kept, source, positive, request, budget)
    parts = parts | {name: added} if figures.rows else parts
    finding = given_finding(either(parts, source.schema), positive, source, request, KEPT)
    if finding.precision is not None and finding.precision < (request.min_precision or 0):
        short = "The kept rule holds the whole below --min-precision, which only what is added must meet."
        finding = replace(finding, remarks=(*finding.remarks, short))
    return replace(
        finding,
        conditions=finding.conditions if kept.is_basic else "rich",
        parts=named_parts(parts, source, positive),
        added=figures,
        withheld=_UNPROMISED,
        interrupted=budget.interrupted,
        cut_short=budget.clock_ran_out,
    ), notes
