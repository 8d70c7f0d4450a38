"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Sequence

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.label_names import Label
from ruleproof.wording import percent

MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."
MAY_BE_CHANCE = "Labels drawn at random could give a rule this long as much precision. Expect less on new rows."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {used} from {other}: either fits." for used, other in pairs]
    return [*sentences, "'alternatives' lists the simplest rules."] if sentences else []


def on_precision(least: float, best_seen: float | None) -> str:
    seen = "" if best_seen is None else f" The best precision seen was {percent(best_seen)}."
    return f"No rule was found whose precision is at least {100 * least:g}%.{seen}"


def on_tendency(label: Label, rule: Rule, inside: float, outside: float) -> str:
    return (
        f"{label} is commoner where {rule} ({percent(inside)} against {percent(outside)}), but is the minority even "
        "there. --balanced or --miss-cost gives such rules."
    )
