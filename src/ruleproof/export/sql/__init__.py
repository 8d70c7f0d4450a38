"""A model as one SQL expression, which gives each row what `predict` does."""

from collections.abc import Sequence

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.obstacles import Export
from ruleproof.export.shares import answer_shares
from ruleproof.export.sql.dialects import dialect_named
from ruleproof.export.sql.expression import Writer
from ruleproof.export.sql.obstacles import obstacles
from ruleproof.export.sql.risks import chances_by_label, risk_by_total
from ruleproof.model.findings import Model, Outcome
from ruleproof.model.rules import Halfspace
from ruleproof.table.label_names import Label


def _of_the_rules(code: str, model: Model, writer: Writer) -> Export:
    pairs = rules_in_order(model)
    close_rows = max(0 if isinstance(rule, Halfspace) else finding.close_rows for finding, rule in pairs)
    return Export(code, list(obstacles([rule for _, rule in pairs], close_rows, model.schema, writer.dialect)))


def _by_first_rule(model: Model, values: Sequence[Label], writer: Writer) -> str:
    """The values are for each rule in order, and then for the fallback."""
    pairs = zip(rules_in_order(model), values, strict=False)
    cases = "".join(f"\n  WHEN {writer.rule(rule)} THEN {writer.label(value)}" for (_, rule), value in pairs)
    return f"CASE{cases}\n  ELSE {writer.label(values[-1])}\nEND"


def to_sql(model: Model, dialect_name: str | None) -> Export:
    writer, rules = Writer(model.schema, dialect_named(dialect_name)), rules_in_order(model)
    if isinstance(model, Outcome):
        return _of_the_rules(writer.rule(rules[0][1]), model, writer)
    labels = [*(finding.positive for finding, _ in rules), fallback(model)]
    return _of_the_rules(_by_first_rule(model, labels, writer), model, writer)


def _listed(chances: Sequence[str], model: Model, writer: Writer) -> str:
    """With several labels it is a list for SELECT, with a named column for each."""
    if isinstance(model, Outcome):
        return chances[-1]
    named = zip(chances, model.schema.labels, strict=True)
    return ",\n".join(f"{chance} AS {writer.name(f'risk of {label}')}" for chance, label in named)


def risk_to_sql(model: Model, dialect_name: str | None) -> Export:
    writer, risks = Writer(model.schema, dialect_named(dialect_name)), model.risk_model
    if risks is None:
        chances = [_by_first_rule(model, shares, writer) for shares in answer_shares(model).T.tolist()]
        return _of_the_rules(_listed(chances, model, writer), model, writer)
    chances = [risk_by_total(risks, writer)] if isinstance(model, Outcome) else chances_by_label(risks, writer)
    rules = [factor.rule for factor in risks.points.factors]
    return Export(
        _listed(chances, model, writer), list(obstacles(rules, risks.close_rows, model.schema, writer.dialect))
    )
