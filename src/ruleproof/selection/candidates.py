"""Short rules of each size and form for some rows, and the choice among them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ruleproof.features.derivable import derived_in
from ruleproof.model.classes import Restrictions, Rich, RuleClass, class_named
from ruleproof.model.rules import Cnf, Dnf, Halfspace, Rule
from ruleproof.model.rules.conditions import SETS, Op
from ruleproof.model.rules.formulas import spelled_out
from ruleproof.runtime.budget import Budget
from ruleproof.selection.description import Coding
from ruleproof.solve import Answer, BestAtEachSize, Problem, solve
from ruleproof.sources.memory import source_of_examples
from ruleproof.table.examples import Examples

MOST_HALFSPACE_FEATURES = 1000
_MOST_HALFSPACE_CELLS = 1_000_000  # with more, a half-space is fitted to evenly spaced rows
_HALFSPACE_WORK = 0.3  # against a formula's
_PLAIN_RIVAL_WORK = 0.6  # of a formula without derived values, against one with
_FAR_BEHIND = 1.5  # times the errors of another form
_TOLL = 0.008  # a condition that a person must read has to remove at least this share of the errors


class Effort(NamedTuple):
    """For each form of rule."""

    patience: int  # steps that bring no progress
    work: float
    assured_work: float = 0.0


class Found(NamedTuple):
    by_form: Mapping[RuleClass, tuple[Rule, ...]]
    ended: bool  # every search did, of itself

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(rule for rules in self.by_form.values() for rule in rules))


NOTHING_FOUND = Found({}, ended=False)


def in_narrowest_class(rule: Rule) -> tuple[Rule, RuleClass]:
    """Clauses of one condition each are a conjunction, and such terms a disjunction. So are the constants."""
    if not rule.size.literals:
        return Dnf(((),) if str(rule) == "true" else ()), class_named("conjunction")
    if isinstance(rule, Halfspace):
        return rule, class_named("halfspace")
    if not isinstance(rule, Dnf | Cnf):
        raise TypeError(f"no search for short rules gives a {rule.form}")
    if all(len(part) == 1 for part in rule.parts):
        is_or = isinstance(rule, Dnf) and len(rule.parts) > 1
        if len(rule.conditions) == 1 and rule.conditions[0].op in SETS:
            is_or = rule.conditions[0].op is Op.IN
        rule = Cnf((spelled_out(rule.conditions, Op.IN),)) if is_or else Dnf((spelled_out(rule.conditions, Op.NOT_IN),))
    single, several = ("disjunction", "clause-cnf") if isinstance(rule, Cnf) else ("conjunction", "term-dnf")
    return rule, class_named(single if len(rule.parts) == 1 else f"{len(rule.parts)}-{several}")


def _demerit(coding: Coding | None, stride: int) -> Callable[[int, int], float]:
    """Of a rule's literals, and its cost on one row in `stride`."""
    if coding is None:
        return lambda literals, cost: cost
    a_literal = coding.cheap_condition
    return lambda literals, cost: a_literal * literals + coding.exceptions(cost * stride)


def _derives(form: RuleClass) -> bool:
    return form.rich is not None and bool(form.rich.derived)


def _is_far_behind(form: RuleClass, by_form: Mapping[RuleClass, tuple[Rule, ...]], examples: Examples) -> bool:
    """So that more time for it would change nothing. Each form's last rule errs least."""
    costs = {own: examples.cost(rules[-1].evaluate(examples.table)) for own, rules in by_form.items() if rules}
    return form in costs and costs[form] > _FAR_BEHIND * min(costs.values())


def uses_derived(rule: Rule) -> bool:
    return any(derived_in(condition) is not None for condition in rule.conditions)


@dataclass(frozen=True)
class Searcher:
    forms: tuple[RuleClass, ...]
    most_literals: int
    seed: int

    @classmethod
    def of_any_form(cls, examples: Examples, restrictions: Restrictions, most_literals: int, seed: int) -> "Searcher":
        directions = replace(restrictions, max_conditions=None)
        features = sum(len(column.categories) or 1 for column in examples.table.columns)
        forms = map(class_named, ("dnf", "cnf", "halfspace") if features <= MOST_HALFSPACE_FEATURES else ("dnf", "cnf"))
        return cls(tuple(form.under(directions) for form in forms if not form.refusal(directions)), most_literals, seed)

    def over(self, rich: Rich | None) -> "Searcher":
        """Every formula gets sets. Derived values get searches of their own, so that plain rules are there to beat."""
        if rich is None:
            return self
        plain = (replace(form, rich=Rich(untried=True)) if form.takes_rich else form for form in self.forms)
        derived = (replace(form, rich=rich) for form in self.forms if form.takes_rich and rich.derived)
        return replace(self, forms=(*derived, *plain))

    def with_derived(self, *, wanted: bool) -> "Searcher":
        """Only the formulas with derived values, or only those without."""
        forms = tuple(form for form in self.forms if form.traits.linear or _derives(form) == wanted)
        return replace(self, forms=forms) if any(not form.traits.linear for form in forms) else self

    def _share(self, form: RuleClass) -> float:
        if form.traits.linear:
            return _HALFSPACE_WORK
        return _PLAIN_RIVAL_WORK if not _derives(form) and any(map(_derives, self.forms)) else 1.0

    def without_halfspaces(self) -> "Searcher":
        return replace(self, forms=tuple(form for form in self.forms if not form.traits.linear))

    def search(
        self, examples: Examples, coding: Coding | None, effort: Effort, budget: Budget, starts: Found = NOTHING_FOUND
    ) -> Found:
        """Without a `coding`, every error is worth removing. The forms share the budget's time."""
        source, task = source_of_examples(examples)
        shares = list(map(self._share, self.forms))
        by_form, ended = dict(starts.by_form), True
        earlier: Answer | None = None
        for at, form in enumerate(self.forms):
            budget.report(f"weighing size against errors: {form.name}")
            part = budget.part(budget.seconds_left * shares[at] / sum(shares[at:]), effort.work * shares[at])
            if form.traits.linear and by_form and budget.over:
                ended = False
                continue
            stride, own_source = 1, source
            if form.traits.linear:
                stride = math.ceil(source.schema.one_hot_columns * len(examples) / _MOST_HALFSPACE_CELLS)
                own_source, earlier = source_of_examples(examples.take(np.arange(0, len(examples), stride)))[0], None
            else:
                part.assured_work = effort.assured_work * shares[at]
            question = BestAtEachSize(
                self.most_literals, effort.patience, _demerit(coding, stride), by_form.get(form, ())
            )
            problem = Problem(source=own_source, task=task, rule_class=form, seed=self.seed, question=question)
            answer = earlier = solve(replace(problem, earlier=earlier), part)
            by_form[form] = answer.by_size.rules
            ended &= answer.by_size.ended or (form.traits.linear and _is_far_behind(form, by_form, examples))
        return Found(by_form, ended)


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: Rule
    cost: int
    length: float  # of its description, exceptions included

    @property
    def literals(self) -> int:
        return self.rule.size.literals


def plainly_written(rules: Iterable[Rule]) -> list[Rule]:
    """One weight says no more than one condition, and reads worse."""
    readable = (rule for rule in rules if not isinstance(rule, Halfspace) or len(rule.weights) > 1)
    return list(dict.fromkeys(in_narrowest_class(rule)[0] for rule in readable))


def worthy(rules: Sequence[Rule], costs: Iterable[int], coding: Coding) -> list[Candidate]:
    """By size, those that err less than any shorter one and by enough to pay for the difference.

    Among equals an OR of few ANDs reads best.
    """
    every = [Candidate(rule, cost, coding.length(rule, cost)) for rule, cost in zip(rules, costs, strict=True)]
    kept: list[Candidate] = []
    for each in sorted(every, key=lambda own: (own.literals, own.length, own.cost, own.rule.form != "dnf")):
        if not kept or (
            each.literals > kept[-1].literals and each.length < kept[-1].length and each.cost < kept[-1].cost
        ):
            kept.append(each)
    return kept


def worth_reading(candidates: Sequence[Candidate]) -> Candidate:
    """On a large table a condition can pay for itself and still be too slight to read."""
    return min(candidates, key=lambda each: each.cost * (1 + _TOLL) ** each.literals)
