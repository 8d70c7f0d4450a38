"""A model as one SQL expression, with what a database must be like for it to agree with `predict`."""

from typing import NamedTuple

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.sql.caveats import caveats
from ruleproof.export.sql.dialects import dialect_named
from ruleproof.export.sql.expression import Writer
from ruleproof.model.findings import Model, Outcome


class Sql(NamedTuple):
    text: str
    caveats: list[str]


def to_sql(model: Model, dialect_name: str | None) -> Sql:
    dialect, rules = dialect_named(dialect_name), rules_in_order(model)
    writer = Writer(model.schema, dialect)
    if isinstance(model, Outcome):
        text = writer.rule(rules[0][1])
    else:
        cases = "".join(f"\n  WHEN {writer.rule(rule)} THEN {writer.label(own.positive)}" for own, rule in rules)
        text = f"CASE{cases}\n  ELSE {writer.label(fallback(model))}\nEND"
    return Sql(text, list(dict.fromkeys(caveats(rules, model.schema, dialect))))
