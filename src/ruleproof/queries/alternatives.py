"""Every simplest rule. Rules that differ only in where a threshold lies count once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.families.halfspaces.learner import HalfspaceLearner
from ruleproof.families.terms.incompatible import rows_apart
from ruleproof.families.terms.sat_model import TermModel
from ruleproof.families.terms.smallest import MOST_COUNTED, NOBODY, Attempt
from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.linear.separator import Cancellation
from ruleproof.model.classes import Family
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import DecisionList, Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.search.covers import hitting_set
from ruleproof.search.incumbent import drain
from ruleproof.solve.core import Search


@dataclass(frozen=True)
class Alternatives:
    """`shared` holds the conditions in every rule. Each pair in `interchangeable` turns one rule into another."""

    verdict: Verdict
    rule_class: str
    count: int
    complete: bool
    rules: tuple[Rule, ...]
    shared: tuple[str, ...]
    interchangeable: tuple[tuple[str, str], ...]
    target: str = ""
    positive: bool | int | float | str = ""
    notes: tuple[str, ...] = ()


def _shape(condition: Condition) -> str:
    if condition.op not in COMPARISONS:
        return repr(condition)
    return repr((condition.column, condition.op in (Op.LE, Op.LT), condition.or_missing))


def _parts(rule: Rule) -> list[dict[str, str]]:
    """For each part, its conditions' texts by their shapes."""
    if isinstance(rule, Halfspace):
        return [{str(item.feature): str(item.feature) for item in rule.weights}]
    return [] if isinstance(rule, Lookup) else [{_shape(c): str(c) for c in part} for part in rule.parts]


def signature(rule: Rule) -> object:
    parts = [tuple(sorted(part)) for part in _parts(rule)]
    if isinstance(rule, DecisionList):
        return tuple(parts), tuple(entry.positive for entry in rule.entries), rule.default
    return tuple(sorted(parts))


def _block(model: TermModel) -> None:
    """Rule out the present choice of features; in a DNF, in whichever slots they stand."""
    truth, sat = model.sat.model(), model.sat
    patterns = truth[model.used]
    says = [variable if truth[variable] else -variable for variable in range(model.says, model.says + model.slots + 1)]
    sat.add([*(-model.used[patterns]).tolist(), *([-literal for literal in says] if model.listed else [])])
    if not model.listed and len(np.unique(patterns, axis=0)) == len(patterns) > 1:
        first = sat.new(len(patterns))
        for at, pattern in enumerate(patterns):
            for used in model.used:
                sat.add([*np.where(pattern, -used, used).tolist(), first + at])
        sat.add([-first - at for at in range(len(patterns))])


def _formulas(search: Search, size: tuple[int, int], tolerated: int, budget: Budget) -> Iterator[Rule]:
    rows, forced = search.core.netted()
    encoding = Encoding(rows, search.rule_class, every=True)
    listed = search.rule_class.family is Family.LIST
    apart, random = NOBODY, np.random.default_rng(search.seed)
    if not listed and size[0] > 1 and tolerated == forced:
        apart = drain(
            rows_apart(encoding, random.permutation(len(encoding.pos))[:400], encoding.neg.all, random, 400), budget
        )
    attempt = Attempt(encoding, size[0], listed, tolerated - forced, apart, search.seed)
    if attempt.model.used.size * size[1] > MOST_COUNTED:
        raise TooLarge
    counter = attempt.model.sat.counter(attempt.model.used.ravel().tolist(), size[1])
    while solution := drain(attempt.solve([-literal for literal in counter[size[1] :]]), budget):
        _block(attempt.model)
        if listed:
            yield decoding.decision_list(encoding, solution.entries, solution.default)
        else:
            right = encoding.neg.all & ~encoding.union(encoding.neg, solution.terms)
            yield decoding.formula(encoding, [encoding.neg.prime(term, right) for term in solution.terms])


def _halfspaces(learner: HalfspaceLearner, weights: int, budget: Budget) -> Iterator[Rule]:
    """One for each set of features. Any other set of that size has a feature outside this one."""
    every, needs = np.arange(len(learner.vectors.features)), list[np.ndarray]()
    while (support := hitting_set(needs, np.ones(len(every), np.int64), budget, most_items=weights).items) is not None:
        budget.check()
        if isinstance(answer := learner.separate(budget, support=support), Cancellation):
            needs.append(learner.unbalanced(answer))
        else:
            yield learner.card(answer, budget)
            needs.append(np.setdiff1d(every, support))
    budget.check()


def _listed(search: Search, rule: Rule, tolerated: int, limit: int, budget: Budget) -> tuple[list[Rule], bool]:
    size, found = search.rule_class.size(rule), {signature(rule): rule}
    if size != (search.bounds["terms"], search.bounds["literals"]):
        return [rule], False
    if isinstance(rule, Lookup) or not size[1]:
        return [rule], True
    with suppress(TimeUp, TooLarge):
        while True:
            learner = search.learner
            for other in (
                _halfspaces(learner, size[1], budget)
                if isinstance(learner, HalfspaceLearner)
                else _formulas(search, size, tolerated, budget)
            ):
                if signature(other) not in found:
                    if not search.passes(other, budget):
                        break
                    if len(found) == limit:
                        return list(found.values()), False
                    found[signature(other)] = other
                    budget.report(f"{len(found)} simplest rules so far")
            else:
                return list(found.values()), True
    return list(found.values()), False


def alternatives(search: Search, allowed: int, limit: int, budget: Budget) -> Alternatives:
    tolerated = max(search.cost, allowed)
    if tolerated and (not search.whole or search.rule_class.family in (Family.HALFSPACE, Family.LOOKUP)):
        raise OptionError(
            "alternatives that err are not listed for half-spaces, lookups or tables of millions of cells"
        )
    if search.rule is None:
        return Alternatives(search.verdict, search.rule_class.name, 0, search.verdict is Verdict.NONE, (), (), ())
    rules, complete = _listed(search, search.rule, tolerated, limit, budget)
    texts = [{shape: text for part in _parts(rule) for shape, text in part.items()} for rule in rules]
    shapes = [Counter(shape for part in _parts(rule) for shape in part) for rule in rules]
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for one, other in combinations(range(min(len(rules), 200)), 2):
        if len(lost := shapes[one] - shapes[other]) == 1 == len(gained := shapes[other] - shapes[one]):
            pairs.setdefault(
                frozenset([*lost, *gained]), (texts[one][next(iter(lost))], texts[other][next(iter(gained))])
            )
    shared = tuple(text for shape, text in texts[0].items() if all(shape in other for other in texts))
    return Alternatives(
        search.verdict, search.rule_class.name, len(rules), complete, tuple(rules), shared, tuple(pairs.values())
    )
