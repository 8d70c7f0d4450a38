"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Sequence

from ruleproof.model.rules.conditions import Condition

MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {own} from {other}: either fits." for own, other in pairs]
    return [*sentences, "'alternatives' lists every simplest rule."] if sentences else []
