"""Every simplest rule, and what they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Rule
from ruleproof.model.stored import SAVED_AS_CLASS
from ruleproof.runtime.budget import Budget
from ruleproof.solve.alternatives import SimplestRules
from ruleproof.solve.solver import Solver

_RULES_COMPARED = 200


@dataclass(frozen=True)
class Alternatives:
    """`shared` holds the conditions in every rule. Each pair in `interchangeable` turns one rule into another."""

    verdict: Verdict
    rule_class: str = field(metadata=SAVED_AS_CLASS)
    count: int
    complete: bool
    rules: tuple[Rule, ...]
    shared: tuple[str, ...]
    interchangeable: tuple[tuple[str, str], ...]
    target: str = ""
    positive: bool | int | float | str = ""
    notes: tuple[str, ...] = ()


def _texts(rule: Rule) -> dict[str, str]:
    return {shape: text for part in rule.literal_shapes for shape, text in part.items()}


def _shared(rules: Sequence[Rule]) -> tuple[str, ...]:
    first, *others = map(_texts, rules)
    return tuple(text for shape, text in first.items() if all(shape in other for other in others))


def _interchangeable(rules: Sequence[Rule]) -> tuple[tuple[str, str], ...]:
    shapes = [Counter(shape for part in rule.literal_shapes for shape in part) for rule in rules]
    texts = list(map(_texts, rules))
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for one, other in combinations(range(len(rules)), 2):
        lost, gained = list(shapes[one] - shapes[other]), list(shapes[other] - shapes[one])
        if len(lost) == len(gained) == 1:
            pairs.setdefault(frozenset(lost + gained), (texts[one][lost[0]], texts[other][gained[0]]))
    return tuple(pairs.values())


def alternatives(solver: Solver, limit: int, budget: Budget) -> Alternatives:
    answer, name = solver.simplify(budget), solver.problem.rule_class.name
    has_none = answer.verdict is Verdict.NONE and not solver.problem.best_fit
    rules, complete = SimplestRules() if has_none else solver.alternatives(limit, budget)
    if not rules:
        return Alternatives(answer.verdict, name, 0, answer.verdict is Verdict.NONE, (), (), ())
    swaps = _interchangeable(rules[:_RULES_COMPARED])
    return Alternatives(answer.verdict, name, len(rules), complete, rules, _shared(rules), swaps)
