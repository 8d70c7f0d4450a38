"""A model as PLA or text."""

import re
from collections.abc import Sequence

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome, deciding, findings_in
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Op
from ruleproof.table.table import Column, Kind, Table

_MOST_ENUMERATED = 20


def rules_in_order(outcome: Outcome | LabelsOutcome) -> list[tuple[Finding, Rule]]:
    """The findings that have a rule, in the order in which they are asked."""
    findings = [outcome] if isinstance(outcome, Outcome) else [outcome.labels[at] for at in outcome.order]
    if isinstance(outcome, LabelsOutcome) and outcome.is_list and (last := findings[-1]).rule is not None:
        return deciding(findings) or [(last, last.rule)]
    if not (pairs := deciding(findings)):
        raise OptionError(
            f"this model has no rule (its verdict is {findings[0].verdict}); learn with --best-fit to get one"
        )
    return pairs


def fallback(outcome: Outcome | LabelsOutcome) -> bool | int | float | str:
    return outcome.negative if isinstance(outcome, Outcome) else outcome.labels[outcome.fallback].positive


def to_text(outcome: Outcome | LabelsOutcome) -> str:
    if isinstance(outcome, Outcome):
        return str(rules_in_order(outcome)[0][1])
    rules_in_order(outcome)
    return outcome.text


def _points(names: Sequence[str], columns: dict[str, Column]) -> Table:
    if len(names) > _MOST_ENUMERATED:
        raise OptionError(
            f"a rule that is not a DNF is written to PLA point by point, for at most {_MOST_ENUMERATED} columns"
        )
    points = np.arange(1 << len(names))
    values = [points >> at & 1 == 1 for at in range(len(names))]
    return Table(tuple(columns[name] for name in names), values, len(points))


def _cubes(rule: Rule, earlier: Sequence[Rule], outcome: Outcome | LabelsOutcome) -> list[dict[str, bool]]:
    """Where the rule fires and none of the earlier ones does."""
    columns = outcome.schema.columns_by_name()
    names = list(dict.fromkeys(name for part in (*earlier, rule) for name in part.columns))
    if others := [name for name in names if columns[name].kind is not Kind.BOOLEAN or columns[name].has_missing]:
        raise OptionError(
            f"PLA takes Boolean columns with no missing cells, and {others[0]!r} is not one; export to sql or python"
        )
    rule = rule.as_conditions(columns)
    if isinstance(rule, Dnf) and not earlier and all(test.op in (Op.TRUE, Op.FALSE) for test in rule.conditions):
        possible = [term for term in rule.terms if len({c.column for c in term}) == len(set(term))]
        return [{condition.column: condition.op is Op.TRUE for condition in term} for term in possible]
    points = _points(names, columns)
    fires = rule.evaluate(points)
    for before in earlier:
        fires &= ~before.evaluate(points)
    return [{name: bool(point >> at & 1) for at, name in enumerate(names)} for point in np.flatnonzero(fires).tolist()]


def _earlier_rules(finding: Finding, outcome: Outcome | LabelsOutcome) -> list[Rule]:
    if not isinstance(outcome, LabelsOutcome) or not outcome.is_list:
        return []
    in_order = [outcome.labels[at] for at in outcome.order]
    return [rule for _, rule in deciding(in_order[: in_order.index(finding)])]


def _pins(names: Sequence[object]) -> str:
    pins = [re.sub(r"[\s#\x00-\x1f\x7f]", "_", str(name)) or "_" for name in names]
    return " ".join(pins if len(set(pins)) == len(pins) else (f"{pin}_{at}" for at, pin in enumerate(pins, 1)))


def to_pla(outcome: Outcome | LabelsOutcome) -> str:
    """With several labels, each is one output: its own rule, or in a list the rows that it is given."""
    rules_in_order(outcome)
    findings = findings_in(outcome)
    inputs = [column.name for column in outcome.schema.columns if column.kind is Kind.BOOLEAN]
    lines = [
        "".join("01"[cube[name]] if name in cube else "-" for name in inputs)
        + " "
        + "".join("01"[other is finding] for other in findings)
        for finding in findings
        if finding.rule is not None
        for cube in _cubes(finding.rule, _earlier_rules(finding, outcome), outcome)
    ]
    outputs = [outcome.target] if isinstance(outcome, Outcome) else [finding.positive for finding in findings]
    heading = [f".i {len(inputs)}", f".o {len(outputs)}", f".ilb {_pins(inputs)}", f".ob {_pins(outputs)}"]
    return "\n".join([*heading, f".p {len(lines)}", *lines, ".e"])
