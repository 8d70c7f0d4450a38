"""The sentences that a finding keeps under `remarks`."""

from collections.abc import Sequence

from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.words import name_text
from ruleproof.selection.question import Leak
from ruleproof.table.label_names import Label
from ruleproof.wording import counted, percent, rate

PAST = "Past only:"
MISSED_SPECIFIC = "This rule fits, but the most specific one was not reached."
MAY_BE_CHANCE = "These rows are too few to be sure of that precision. It may be lower on new rows."


def on_substitutes(pairs: Sequence[tuple[Condition, Condition]]) -> list[str]:
    sentences = [f"These rows cannot tell {used} from {other}: either fits." for used, other in pairs]
    return [*sentences, "'alternatives' lists the simplest rules."] if sentences else []


def on_precision(least: float, best_seen: float | None) -> str:
    if best_seen is not None and best_seen >= least:
        return (
            f"No rule was found whose precision can be expected to be {100 * least:g}% on new rows. "
            "Some reach it on these rows, but no more than chance could give."
        )
    seen = "" if best_seen is None else f" The best precision seen was {percent(best_seen)}."
    return f"No rule was found whose precision is at least {100 * least:g}%.{seen}"


def on_a_long_exact_rule(rule: Rule) -> str:
    size = counted(rule.size.literals, "condition")
    return f"A rule of {size} fits every row, but does not pay for its length. --max-errors 0 seeks the shortest."


def on_a_rule_that_flags_more(rule: Rule, *, exact: bool) -> str:
    merit = "fits every row" if exact else "errs less"
    return f"A rule of {counted(rule.size.literals, 'condition')} {merit}, but flags more than this share of the rows."


def on_tendency(label: Label, rule: Rule, inside: float, outside: float) -> str:
    return (
        f"{label} is commoner where {rule} ({percent(inside)} against {percent(outside)}), but is the minority even "
        "there. --balanced or --miss-cost gives such rules."
    )


def on_the_past(rule: Rule, ended: Sequence[Condition]) -> list[str]:
    if isinstance(rule, Dnf):
        parts = [str(Dnf((term,))) for term in rule.terms if not set(term).isdisjoint(ended)]
    else:
        parts = list(map(str, ended))
    return [f"{PAST} {part} can never hold again, and promises nothing for new rows." for part in parts]


def on_leak(leak: Leak | None) -> list[str]:
    if leak is None:
        return []
    name, right = " and ".join(map(name_text, leak.columns)), rate(leak.accuracy)
    subject, which = (name, "it") if len(leak.columns) == 1 else (f"each of {name}", "one")
    warning = (
        f"Possible leak: {subject} alone nearly decides the label, and the other columns predict it poorly. "
        f"If {which} is known only after the outcome, leave it out with --ignore."
    )
    if leak.text is None:
        return [warning, f"Without {name}, no rule was found that beats a constant, which is right on {right}."]
    return [warning, f"Without {name}, the best rule found is right on {right}: {leak.text}"]
