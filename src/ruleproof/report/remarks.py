"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Sequence

from ruleproof.model.rules.conditions import Condition
from ruleproof.wording import percent

MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {own} from {other}: either fits." for own, other in pairs]
    return [*sentences, "'alternatives' lists every simplest rule."] if sentences else []


def on_precision(least: float, best_seen: float | None) -> str:
    seen = "" if best_seen is None else f" The best precision seen was {percent(best_seen)}."
    return f"No rule was found whose precision is at least {100 * least:g}%.{seen}"
