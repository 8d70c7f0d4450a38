"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Iterable, Sequence

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table.labels import Label
from ruleproof.table.schema import Schema
from ruleproof.table.traits import Trait
from ruleproof.wording import percent

MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."
MAY_BE_CHANCE = "Labels drawn at random could give a rule this long as much precision. Expect less on new rows."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {own} from {other}: either fits." for own, other in pairs]
    return [*sentences, "'alternatives' lists every simplest rule."] if sentences else []


def on_precision(least: float, best_seen: float | None) -> str:
    seen = "" if best_seen is None else f" The best precision seen was {percent(best_seen)}."
    return f"No rule was found whose precision is at least {100 * least:g}%.{seen}"


def on_tendency(label: Label, rule: Rule, inside: float, outside: float) -> str:
    return (
        f"{label} is commoner where {rule} ({percent(inside)} against {percent(outside)}), but is the minority even "
        "there. --balanced or --miss-cost gives such rules."
    )


def on_time_zones(rules: Iterable[Rule], schema: Schema) -> list[str]:
    names = dict.fromkeys(own.column for rule in rules for own in rule.conditions if own.derived in CALENDAR)
    zoned = [name for name in names if Trait.ZONED in (schema.traits or {}).get(name, ())]
    return [f"column {name!r} has time zones, so its weekday, hour, month and day are those in UTC" for name in zoned]
