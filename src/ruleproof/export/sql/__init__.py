"""A model as one SQL expression, which selects the rows that `predict` does."""

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.obstacles import Export
from ruleproof.export.sql.dialects import dialect_named
from ruleproof.export.sql.expression import Writer
from ruleproof.export.sql.obstacles import obstacles
from ruleproof.model.findings import Model, Outcome


def to_sql(model: Model, dialect_name: str | None) -> Export:
    dialect, rules = dialect_named(dialect_name), rules_in_order(model)
    writer = Writer(model.schema, dialect)
    if isinstance(model, Outcome):
        text = writer.rule(rules[0][1])
    else:
        cases = "".join(
            f"\n  WHEN {writer.rule(rule)} THEN {writer.label(finding.positive)}" for finding, rule in rules
        )
        text = f"CASE{cases}\n  ELSE {writer.label(fallback(model))}\nEND"
    return Export(text, list(obstacles(rules, model.schema, dialect)))
