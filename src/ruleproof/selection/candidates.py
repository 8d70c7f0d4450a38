"""Short rules of each size and form for some rows, and the choice among them."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ruleproof.features.derivable import derived_in
from ruleproof.model.classes import (
    Derived,
    DerivedConditions,
    RuleClass,
    class_named,
    class_with,
    family_of,
)
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.model.rules.conditions import SETS, Op
from ruleproof.model.rules.formulas import spelled_out
from ruleproof.runtime.budget import GRACE, Allowance, Budget
from ruleproof.runtime.cores import side_by_side, workers_for
from ruleproof.runtime.policy import POLICY, Effort
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.wide_tables import most_telling_columns
from ruleproof.solve.frontier import Goal, RulesBySize, best_at_each_size
from ruleproof.solve.problem import Request
from ruleproof.table.examples import Examples
from ruleproof.table.table import Table

FORMULAS_AND_HALFSPACES = ("dnf", "cnf", "halfspace")
EVERY_FORM = ("dnf", "cnf", "scorecard", "tree", "halfspace")
MOST_HALFSPACE_FEATURES = 1000
_MOST_HALFSPACE_CELLS = 1_000_000  # with more, a half-space is fitted to evenly spaced rows
# Families other than formulas get this much of a formula's work.
_LESSER_WORK = {"scorecard": 0.3, "tree": 0.15, "halfspace": 0.3}
_FEWEST_CONDITIONS = {"halfspace": 2, "scorecard": 3, "tree": 3}  # with fewer, a formula says the same and reads better


class RulesByForm(NamedTuple):
    by_form: Mapping[RuleClass, tuple[Rule, ...]]
    ended: bool  # every search did, of itself

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(rule for rules in self.by_form.values() for rule in rules))


NOTHING_FOUND = RulesByForm({}, ended=False)


def in_narrowest_class(rule: Rule) -> tuple[Rule, RuleClass]:
    """Clauses of one condition each are a conjunction, and such terms a disjunction. So are the constants."""
    if not rule.size.literals:
        return Dnf(((),) if str(rule) == "true" else ()), class_named("conjunction")
    if not isinstance(rule, Dnf | Cnf):
        return rule, family_of(rule).narrowest_class(rule)
    if all(len(part) == 1 for part in rule.parts):
        is_or = isinstance(rule, Dnf) and len(rule.parts) > 1
        if len(rule.conditions) == 1 and rule.conditions[0].op in SETS:
            is_or = rule.conditions[0].op is Op.IN
        rule = Cnf((spelled_out(rule.conditions, Op.IN),)) if is_or else Dnf((spelled_out(rule.conditions, Op.NOT_IN),))
    single, several = ("disjunction", "K-clause-cnf") if isinstance(rule, Cnf) else ("conjunction", "K-term-dnf")
    return rule, class_named(single) if len(rule.parts) == 1 else class_with(several, len(rule.parts))


def _objective(mdl: DescriptionLength | None, stride: int) -> Callable[[int, int], float]:
    """Of a rule's literals, and its cost on one row in `stride`."""
    if mdl is None:
        return lambda literals, cost: cost
    a_literal = mdl.cheap_condition
    return lambda literals, cost: a_literal * literals + mdl.exceptions(cost * stride)


def _one_hot_columns(table: Table) -> int:
    return sum(len(column.categories) or 1 for column in table.columns)


def _is_formula(form: RuleClass) -> bool:
    return form.family.name not in _LESSER_WORK


def _share(form: RuleClass) -> float:
    return _LESSER_WORK.get(form.family.name, 1.0)


def _derives(form: RuleClass) -> bool:
    return form.rich is not None and bool(form.rich.derived)


def _is_far_behind(form: RuleClass, by_form: Mapping[RuleClass, tuple[Rule, ...]], examples: Examples) -> bool:
    """So that more time for it would change nothing. Each form's last rule errs least."""
    costs = {
        rule_class: examples.cost(rules[-1].evaluate(examples.table)) for rule_class, rules in by_form.items() if rules
    }
    return form in costs and costs[form] > POLICY.far_behind * min(costs.values())


def uses_derived(rule: Rule) -> bool:
    return any(derived_in(condition) is not None for condition in rule.conditions)


def _names_to_rival(turns: Mapping[RuleClass, RulesBySize | None]) -> set[str]:
    """Of the forms that come near the best by using derived values."""
    taken = {form: turn for form, turn in turns.items() if turn is not None}
    near = POLICY.rivalled_excess * min((turn.least_objective for turn in taken.values()), default=0)
    return {
        form.name for form, turn in taken.items() if turn.least_objective <= near and any(map(uses_derived, turn.rules))
    }


@dataclass(frozen=True)
class Searcher:
    forms: tuple[RuleClass, ...]
    most_literals: int
    seed: int
    toll: float = 0.0  # as a goal has it
    # These go ahead of the formulas, which on a large table would leave them no time.
    leading: frozenset[str] = frozenset({"halfspace"})
    columns: frozenset[str] | None = None  # that are searched, if not all

    @classmethod
    def of(
        cls, names: Sequence[str], rows: Labelled, request: Request, most_literals: int, budget: Budget
    ) -> "Searcher":
        """For those of the classes that suit the table and can honour the directions."""
        directions, table, columns = replace(request.restrictions, max_conditions=None), rows.table, None
        if len(table.columns) > POLICY.wide_table:
            columns = frozenset([*most_telling_columns(rows, POLICY.columns_searched, budget), *directions.directed])
        is_wide = _one_hot_columns(table if columns is None else table.only(columns)) > MOST_HALFSPACE_FEATURES
        suitable = (form for form in map(class_named, names) if not (form.family.linear and is_wide))
        suitable = (form for form in suitable if not (form.is_a_sum and request.without_sums))
        forms = tuple(form.under(directions) for form in suitable if not form.refusal(directions))
        toll = POLICY.searching_toll if request.seeks_description and request.restrictions.max_conditions is None else 0
        return cls(forms, most_literals, request.seed, toll, columns=columns)

    def narrowed(self, examples: Examples) -> Examples:
        """With the columns that it searches."""
        return examples if self.columns is None else examples.only(self.columns)

    def over(self, rich: DerivedConditions | None) -> "Searcher":
        """Every formula gets sets. Derived values get searches of their own, so that plain rules are there to beat."""
        if rich is None:
            return self
        plain = (
            replace(form, rich=DerivedConditions(untried=True)) if form.takes_rich else form for form in self.forms
        )
        derived = (replace(form, rich=rich) for form in self.forms if form.takes_rich and rich.derived)
        return replace(self, forms=tuple(sorted((*derived, *plain), key=_is_formula, reverse=True)))

    @property
    def derived(self) -> tuple[Derived, ...]:
        return tuple(dict.fromkeys(each for form in self.forms if form.rich for each in form.rich.derived))

    def with_derived(self, *, wanted: bool) -> "Searcher":
        """Only the formulas with derived values, or only those without."""
        forms = tuple(form for form in self.forms if form.family.linear or _derives(form) == wanted)
        return replace(self, forms=forms) if any(not form.family.linear for form in forms) else self

    def only(self, names: Collection[str]) -> "Searcher":
        """For the classes of these names, if it has any."""
        forms = tuple(form for form in self.forms if form.name in names)
        return replace(self, forms=forms) if forms else self

    def with_formulas_and(self, families: Collection[str]) -> "Searcher":
        forms = tuple(form for form in self.forms if _is_formula(form) or form.family.name in families)
        return replace(self, forms=forms, leading=frozenset(families).intersection(_LESSER_WORK))

    def _time_share(self, form: RuleClass) -> float:
        return _share(form) * (POLICY.leading_time if form.family.name in self.leading else 1)

    def _is_owed(self, form: RuleClass, searched: Collection[RuleClass], budget: Budget) -> bool:
        """A turn even when the time is over: each formula's first, or only one's once the limit is long past."""
        if not _is_formula(form):
            return not searched and not any(map(_is_formula, self.forms))
        if any(map(_is_formula, searched)) and budget.root.seconds_late >= GRACE:
            return False
        return form not in searched

    def _turns(
        self,
        forms: Sequence[RuleClass],
        examples: Examples,
        mdl: DescriptionLength | None,
        effort: Effort,
        budget: Budget,
        starts: RulesByForm,
    ) -> dict[RuleClass, RulesBySize | None]:
        """None for a form that there was no time for. The forms share the budget's time."""
        in_turn = sorted(forms, key=lambda form: form.family.name not in self.leading)
        times, searched = list(map(self._time_share, in_turn)), set(starts.by_form)
        workers = workers_for(len(examples) * (len(examples.table.columns) + len(self.derived)), budget)

        def take_turn(at: int) -> RulesBySize | None:
            form = in_turn[at]
            budget.report(f"weighing size against errors: {form.name}")
            is_owed = self._is_owed(form, set(searched), budget)
            if not is_owed and budget.over:
                return None
            searched.add(form)
            stride, assured_work = 1, effort.assured_work * _share(form) if is_owed else 0
            if form.family.linear:
                stride = math.ceil(_one_hot_columns(examples.table) * len(examples) / _MOST_HALFSPACE_CELLS)
                assured_work = 0
            rows = examples if stride == 1 else examples.take(np.arange(0, len(examples), stride))
            objective = _objective(mdl, stride)
            goal = Goal(self.most_literals, effort.patience, objective, starts.by_form.get(form, ()), self.toll)
            name = f"{form.name} with derived values" if _derives(form) else form.name
            time = min(1, max(workers, POLICY.ample_turn) * times[at] / sum(times[at:]))
            with budget.child(Allowance(name, time, effort.work * _share(form)), assured_work=assured_work) as turn:
                return best_at_each_size(rows, form, goal, self.seed, turn)

        return dict(zip(in_turn, side_by_side(take_turn, range(len(in_turn)), workers), strict=True))

    def search(
        self,
        examples: Examples,
        mdl: DescriptionLength | None,
        effort: Effort,
        budget: Budget,
        starts: RulesByForm = NOTHING_FOUND,
    ) -> RulesByForm:
        """Without a `mdl`, every error is worth removing.

        A form with derived values goes first. Its plain rival follows only if there is something to beat.
        """
        examples = self.narrowed(examples)
        deriving = {form.name for form in self.forms if _derives(form)}
        rivals = [form for form in self.forms if form.name in deriving and not _derives(form)]
        first = budget.child(POLICY.before_plain_rivals) if rivals else budget
        turns = self._turns([form for form in self.forms if form not in rivals], examples, mdl, effort, first, starts)
        rivalled = _names_to_rival(turns)
        turns |= self._turns([form for form in rivals if form.name in rivalled], examples, mdl, effort, budget, starts)
        by_form = {**starts.by_form, **{form: turn.rules for form, turn in turns.items() if turn is not None}}
        ended = all(
            turn is not None and (turn.ended or (not _is_formula(form) and _is_far_behind(form, by_form, examples)))
            for form, turn in turns.items()
        )
        return RulesByForm(by_form, ended)


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: Rule
    cost: int
    length: float  # of its description, exceptions included

    @property
    def literals(self) -> int:
        return self.rule.size.literals


def plainly_written(rules: Iterable[Rule]) -> list[Rule]:
    readable = (rule for rule in rules if rule.size.literals >= _FEWEST_CONDITIONS.get(rule.form, 0))
    return list(dict.fromkeys(in_narrowest_class(rule)[0] for rule in readable))


def pareto_front(costs: Mapping[Rule, int], mdl: DescriptionLength) -> list[Candidate]:
    """By size, those that err less than any shorter one and by enough to pay for the difference.

    Among equals an OR of few ANDs reads best.
    """
    every = [Candidate(rule, cost, mdl.length(rule, cost)) for rule, cost in costs.items()]
    kept: list[Candidate] = []
    for each in sorted(
        every,
        key=lambda candidate: (candidate.literals, candidate.length, candidate.cost, candidate.rule.form != "dnf"),
    ):
        if not kept or (
            each.literals > kept[-1].literals and each.length < kept[-1].length and each.cost < kept[-1].cost
        ):
            kept.append(each)
    return kept


def worth_reading(candidates: Sequence[Candidate]) -> Candidate:
    """On a large table a condition can pay for itself and still be too slight to read."""
    return min(candidates, key=lambda each: each.cost * (1 + POLICY.toll) ** each.literals)
