"""The classes that `auto` tries, from simple to rich, and what one verdict says about the others."""

from collections.abc import Mapping

from ruleproof.model.evidence import Verdict

LADDER = (
    "conjunction", "disjunction", "halfspace", "1-decision-list", "2-dnf", "2-cnf", "2-term-dnf", "2-clause-cnf",
    "2-decision-list", "3-dnf", "3-cnf", "dnf", "cnf",
)  # fmt: skip
_NEXT_RICHER = {
    "conjunction": ("1-decision-list", "2-term-dnf"),
    "disjunction": ("1-decision-list", "2-clause-cnf"),
    "halfspace": ("dnf",),
    "1-decision-list": ("2-decision-list",),
    "2-term-dnf": ("2-cnf",),
    "2-clause-cnf": ("2-dnf",),
    "2-dnf": ("2-decision-list", "3-dnf"),
    "2-cnf": ("2-decision-list", "3-cnf"),
    "2-decision-list": ("dnf",),
    "3-dnf": ("dnf",),
    "3-cnf": ("dnf",),
    "dnf": ("cnf",),
}


def _within(name: str, richer: str) -> bool:
    """Whether `richer` fits every table that `name` does."""
    return (name, richer) == ("cnf", "dnf") or any(
        step == richer or (step != "cnf" and _within(step, richer)) for step in _NEXT_RICHER.get(name, ())
    )


def implied(name: str, verdicts: Mapping[str, Verdict]) -> tuple[Verdict, str] | None:
    """The verdict that follows for a class from those known, and the class that it follows from."""
    for other, verdict in reversed(list(verdicts.items())):
        if (verdict is Verdict.FOUND and _within(other, name)) or (verdict is Verdict.NONE and _within(name, other)):
            return verdict, other
    return None
