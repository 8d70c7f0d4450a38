"""A model as PLA or text."""

import re
from collections.abc import Sequence

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.model.findings import Finding, LabelsOutcome, Outcome, findings_in
from ruleproof.model.rules import Dnf, Lookup, Rule
from ruleproof.model.rules.conditions import Op, name_text, word_text
from ruleproof.table.table import Kind, Table

_MOST_ENUMERATED = 20


def rules_in_order(outcome: Outcome | LabelsOutcome) -> list[tuple[Finding, Rule]]:
    """The findings that have a rule, in the order in which they are asked."""
    findings = [outcome] if isinstance(outcome, Outcome) else [outcome.labels[at] for at in outcome.order]
    if not (pairs := [(finding, finding.rule) for finding in findings if finding.rule is not None]):
        raise OptionError(
            f"this model has no rule (its verdict is {findings[0].verdict}); learn with --best-fit to get one"
        )
    return pairs


def fallback(outcome: Outcome | LabelsOutcome) -> bool | int | float | str:
    return outcome.negative if isinstance(outcome, Outcome) else outcome.labels[outcome.fallback].positive


def to_text(outcome: Outcome | LabelsOutcome) -> str:
    if isinstance(outcome, Outcome):
        return str(rules_in_order(outcome)[0][1])
    lines = [
        f"{name_text(outcome.target)} = {word_text(str(finding.positive))} if {rule}"
        for finding, rule in rules_in_order(outcome)
    ]
    return "\nelse ".join([*lines, f"{name_text(outcome.target)} = {word_text(str(fallback(outcome)))}"])


def _cubes(rule: Rule, outcome: Outcome | LabelsOutcome) -> list[dict[str, bool]]:
    columns = {column.name: column for column in outcome.schema.columns}
    if others := [name for name in rule.columns if columns[name].kind is not Kind.BOOLEAN or columns[name].has_missing]:
        raise OptionError(
            f"PLA takes Boolean columns with no missing cells, and {others[0]!r} is not one; export to sql or python"
        )
    if isinstance(rule, Lookup):
        rule = rule.as_dnf(columns)
    if isinstance(rule, Dnf):
        possible = [term for term in rule.terms if len({c.column for c in term}) == len(set(term))]
        return [{condition.column: condition.op is Op.TRUE for condition in term} for term in possible]
    if len(rule.columns) > _MOST_ENUMERATED:
        raise OptionError(
            f"a rule that is not a DNF is written to PLA point by point, for at most {_MOST_ENUMERATED} columns"
        )
    points = np.arange(1 << len(rule.columns))
    table = Table(
        tuple(map(columns.__getitem__, rule.columns)),
        [points >> at & 1 == 1 for at in range(len(rule.columns))],
        len(points),
    )
    return [
        {name: bool(point >> at & 1) for at, name in enumerate(rule.columns)}
        for point in points[rule.evaluate(table)].tolist()
    ]


def _pins(names: Sequence[object]) -> str:
    pins = [re.sub(r"[\s#\x00-\x1f\x7f]", "_", str(name)) or "_" for name in names]
    return " ".join(pins if len(set(pins)) == len(pins) else (f"{pin}_{at}" for at, pin in enumerate(pins, 1)))


def to_pla(outcome: Outcome | LabelsOutcome) -> str:
    """With several labels, each label's own rule is one output."""
    rules_in_order(outcome)
    findings = findings_in(outcome)
    inputs = [column.name for column in outcome.schema.columns if column.kind is Kind.BOOLEAN]
    lines = [
        "".join("01"[cube[name]] if name in cube else "-" for name in inputs)
        + " "
        + "".join("01"[other is finding] for other in findings)
        for finding in findings
        if finding.rule is not None
        for cube in _cubes(finding.rule, outcome)
    ]
    outputs = [outcome.target] if isinstance(outcome, Outcome) else [finding.positive for finding in findings]
    return "\n".join(
        [
            f".i {len(inputs)}",
            f".o {len(outputs)}",
            f".ilb {_pins(inputs)}",
            f".ob {_pins(outputs)}",
            f".p {len(lines)}",
            *lines,
            ".e",
        ]
    )
