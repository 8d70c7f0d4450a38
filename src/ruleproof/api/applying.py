"""Applying a model to rows."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ruleproof.checkers import format_1
from ruleproof.errors import ModelError, listing
from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.shares import answer_shares
from ruleproof.families.joint import rule_for
from ruleproof.guarantees.logistic import log_chances
from ruleproof.model.answers import RowRisks
from ruleproof.model.findings import LabelsOutcome, Model, Outcome, findings_in, rules_in
from ruleproof.model.risk import RiskFormula, points_text
from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import first_firing
from ruleproof.model.rules.conditions import uses_in
from ruleproof.sources.base import RowSource
from ruleproof.table.batches import Purpose
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Column, Kind, Table
from ruleproof.views.joint import joint_reasons
from ruleproof.views.points import main_reasons
from ruleproof.views.rules import reasons


def _rules_applied(model: Model, *, with_risks: bool) -> list[Rule]:
    rules_in_order(model)  # which refuses a model that has none
    return rules_in(model, with_risks=with_risks)


def used_columns(model: Model, *, with_risks: bool = False) -> tuple[Column, ...]:
    used = {name for rule in _rules_applied(model, with_risks=with_risks) for name in rule.columns}
    return tuple(column for column in model.schema.columns if column.name in used)


def check_is_whole(model: Model) -> None:
    """A saved model states each rule twice. If the two differ, it was damaged, and either may be the wrong one."""
    for finding in findings_in(model):
        text = None if finding.rule is None else str(finding.rule)
        if finding.text != text and not format_1.is_text_of(finding.rule, finding.text):
            raise ModelError("damaged model: its rule is not the one that its text states")
    if isinstance(model, LabelsOutcome) and (joint := model.joint) is not None:
        are_its_rules = all(finding.rule == rule_for(joint, at) for at, finding in enumerate(model.labels))
        if not are_its_rules or model.text != joint.text(model.target, model.schema.labels):
            raise ModelError("damaged model: its rules are not those that its text states")
    if (risks := model.risk_model) is not None and risks.text != points_text(risks.points, model.schema.labels):
        raise ModelError("damaged model: its risk model is not the one that its text states")


def on_new_rows(model: Model, *, accept_changes: bool, with_risks: bool = False) -> Purpose:
    check_is_whole(model)
    return purpose_of(_rules_applied(model, with_risks=with_risks), accept_changes=accept_changes)


def purpose_of(rules: Sequence[Rule], *, accept_changes: bool) -> Purpose:
    uses = uses_in(condition for rule in rules for condition in rule.conditions)
    return Purpose({name: uses[name] for rule in rules for name in rule.columns}, accept_changes)


def answers(model: Model) -> list[Label]:
    """The label for each result of `first_firing`."""
    return [*(finding.positive for finding, _ in rules_in_order(model)), fallback(model)]


def labels_for(model: Model, table: Table) -> Array:
    choices = answers(model)
    one_type = len(set(map(type, choices))) == 1 and not isinstance(choices[0], str)
    return np.array(choices, None if one_type else object)[
        first_firing([rule for _, rule in rules_in_order(model)], table)
    ]


def label_places(model: Model, table: Table) -> Array:
    """For each row, the place of its answer among the labels that have a chance: of one label, 1 if it is positive."""
    places = [1, 0] if isinstance(model, Outcome) else list(map(model.schema.labels.index, answers(model)))
    return np.array(places)[first_firing([rule for _, rule in rules_in_order(model)], table)]


def _chances_at(formula: RiskFormula, totals: Array) -> Array:
    return np.exp(log_chances(formula.scores(totals))).T


def chances_of(model: Model, table: Table) -> Array:
    """A line for each row, and an entry for each label: the negative and the positive, or those of the schema."""
    if (risks := model.risk_model) is None:
        return answer_shares(model)[first_firing([rule for _, rule in rules_in_order(model)], table)]
    return _chances_at(risks, risks.points.totals(table))


def risks_for(model: Model, table: Table, *, explain: bool) -> RowRisks:
    """With no risk model, the score is 1 where the rule gives the label whose risk it is."""
    rows, predicted = np.arange(table.rows), label_places(model, table)
    label, score = (1, 0) if isinstance(model, Outcome) else (predicted, predicted)
    if (risks := model.risk_model) is None:
        chances = chances_of(model, table)
        return RowRisks(chances, chances[rows, label], np.where(predicted == label, 1, 0))
    totals = risks.points.totals(table)
    chances = _chances_at(risks, totals)
    reasons = main_reasons(risks.bands, table, score) if explain else None
    return RowRisks(chances, chances[rows, label], totals[score, rows], reasons)


def _count_batch(rules: Sequence[Rule], labels: int, weighted: bool, batch: Batch) -> Array:
    counts = np.zeros((labels + 1, len(rules) + 1), np.int64)
    np.add.at(
        counts,
        (batch.labels, first_firing(rules, batch.table)),
        batch.weights if weighted and batch.weights is not None else 1,
    )
    return counts


def count_by_label_and_rule(source: RowSource, rules: Sequence[Rule], weighted: bool) -> Array:
    """Rows by their label (last: one not in the schema) and by the first rule that fires."""
    return np.sum(list(source.map(partial(_count_batch, rules, len(source.schema.labels), weighted))), axis=0)


def explanations(model: Model, table: Table) -> list[str]:
    if isinstance(model, LabelsOutcome) and model.joint is not None:
        return joint_reasons(model, model.joint, table)
    pairs = rules_in_order(model)
    texts = [reasons(rule, table) for _, rule in pairs]
    if isinstance(model, Outcome):
        return texts[0]
    every = [f"{finding.positive}: " for finding, _ in pairs]
    return [
        every[at] + texts[at][row]
        if at < len(pairs)
        else "no rule fired, so the fallback applies. "
        + " | ".join(start + text[row] for start, text in zip(every[:5], texts, strict=False))
        for row, at in enumerate(first_firing([rule for _, rule in pairs], table).tolist())
    ]


def novelty_notes(schema: Schema, table: Table) -> Iterator[str]:
    if (place := table.places.before_first_gap()) is not None:
        yield f"each record has one answer, but after {place} the file does not have one record a line"
    trained = {column.name: column for column in schema.columns}
    for column in table.columns:
        old = trained[column.name]
        unseen = ["missing" if value is None else value for value in column.categories[len(old.categories) :]]
        if unseen and old.layout is None:
            seen = "that were rare or not seen" if old.withheld else "not seen"
            yield f"column {column.name!r} has categories {seen} in training: {listing(unseen, 5)}"
        elif (
            (old.kind is not Kind.CATEGORICAL or old.layout is not None)
            and not old.has_missing
            and len(rows := np.flatnonzero(table.missing(column.name)))
        ):
            first = table.places.name(table.positions[rows[0]])
            effect = "conditions on them are false" if old.layout is None else "they contain nothing"
            yield (
                f"column {column.name!r} had no missing cells in training but has {len(rows):,}, the first at "
                f"{first}; {effect}"
            )
