"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Iterator, Sequence

from ruleproof import limits
from ruleproof.model.findings import Amount
from ruleproof.model.rules import Rule, Scorecard, Tree
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.words import name_text
from ruleproof.table.label_names import Label
from ruleproof.table.schema import Schema
from ruleproof.table.table import Kind
from ruleproof.wording import percent

_SHORT_CARD = 10
MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."
MAY_BE_CHANCE = "Labels drawn at random could give a rule this long as much precision. Expect less on new rows."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {own} from {other}: either fits." for own, other in pairs]
    return [*sentences, "'alternatives' lists the simplest rules."] if sentences else []


def on_precision(least: float, best_seen: float | None) -> str:
    seen = "" if best_seen is None else f" The best precision seen was {percent(best_seen)}."
    return f"No rule was found whose precision is at least {100 * least:g}%.{seen}"


def on_tendency(label: Label, rule: Rule, inside: float, outside: float) -> str:
    return (
        f"{label} is commoner where {rule} ({percent(inside)} against {percent(outside)}), but is the minority even "
        "there. --balanced or --miss-cost gives such rules."
    )


def _on_missing_cells(rule: Tree, schema: Schema) -> Iterator[str]:
    gapped = {column.name for column in schema.columns if column.has_missing and column.kind is not Kind.CATEGORICAL}
    asked = (own for own in rule.conditions if not own.or_missing and own.op is not Op.MISSING)
    if names := list(dict.fromkeys(name for own in asked for name in own.columns if name in gapped)):
        yield f"Where {' or '.join(map(name_text, names))} is missing, a question that does not say so is answered no."


def _on_points(rule: Scorecard, errors: Amount | None) -> Iterator[str]:
    if not rule.awards and errors:
        yield "No card was found that makes the rarer label the likelier. --balanced gives one that grades its risk."
    if len(rule.awards) > limits.SHORT_RULE or any(abs(award.points) > limits.POINTS for award in rule.awards):
        yield f"For a short card with small points and a table of risks, try --best-fit --max-conditions {_SHORT_CARD}."


def on_form(rule: Rule, errors: Amount | None, schema: Schema) -> tuple[str, ...]:
    if isinstance(rule, Tree):
        return tuple(_on_missing_cells(rule, schema))
    return tuple(_on_points(rule, errors)) if isinstance(rule, Scorecard) else ()
