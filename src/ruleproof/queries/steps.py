"""The textbook algorithms, a row at a time. A dual class runs that of its primal, on the other label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.families.dnfs.textbook import every_pure_term, one_term_a_positive
from ruleproof.model.classes import RuleClass
from ruleproof.model.parts import Step
from ruleproof.model.rules import DecisionList, Dnf, Rule
from ruleproof.model.rules.formulas import Entry, Term, all_hold, group_text
from ruleproof.model.tightest import tightest_term
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.solve.problem import Problem
from ruleproof.solve.reductions import Duality
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.wording import counted

_FAMILIES = ("conjunction", "dnf", "list")
_NAMED = 6  # of the conditions or clauses that one row rules out


def check_has_steps(rule_class: RuleClass | None) -> None:
    is_limited = rule_class is not None and rule_class.family.name == "dnf" and rule_class.max_terms is not None
    if rule_class is None or rule_class.family.name not in _FAMILIES or is_limited:
        raise OptionError(
            "--steps needs --class conjunction, disjunction, box, K-cnf, K-dnf, dnf, cnf or K-decision-list"
        )


def _some(texts: Sequence[str]) -> str:
    return "; ".join(texts[:_NAMED]) + (f"; and {len(texts) - _NAMED:,} more" if len(texts) > _NAMED else "")


class _Run:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.duality, self.budget = Duality(problem.rule_class, problem.source.schema.columns), budget
        self.rule_class, self.is_dual = problem.rule_class.primal, problem.rule_class.dual
        self.examples: Examples = self.duality.examples(problem.task.examples(problem.source.all_rows()))
        self.table, self.labels = self.examples.table, self.examples.labels

    def _step(self, rows: Iterable[int], says: str, rule: Rule | None = None, *, fails: bool = False) -> Step:
        positions = tuple(self.table.positions_of(np.array(list(rows), np.int64)).tolist())
        place = ", ".join(map(self.table.places.name, positions))
        return Step(positions, place, says, None if rule is None else str(self.duality.rule(rule)), fails)

    def _side(self, label: bool) -> str:
        return "positive" if label != self.is_dual else "negative"

    def _terms(self, terms: Iterable[Term]) -> list[str]:
        return [str(self.duality.rule(Dnf((term,)))) for term in terms]

    def _checks(self, rule: Rule, label: bool) -> Iterator[Step]:
        """The rule was made from the other label's rows alone, and nothing that suits those does better on these."""
        answers, side = rule.evaluate(self.table), self._side(label)
        for row in np.flatnonzero(self.labels == label).tolist():
            if answers[row] != label:
                says = (
                    f"is {side}, and the rule says otherwise. So does any that suits the {self._side(not label)} rows"
                )
                yield self._step([row], f"{says}, and none fits", fails=True)
                return
            yield self._step([row], f"is {side}, and the rule agrees")

    def tightening(self) -> Iterator[Step]:
        """Keep the conditions that every positive row meets."""
        rows, side = np.flatnonzero(self.labels), self._side(True)
        term = tightest_term(self.table.take(rows[:0]), self.rule_class.signs, self.table)
        for done, row in enumerate(rows.tolist(), 1):
            old, term = term, tightest_term(self.table.take(rows[:done]), self.rule_class.signs, self.table)
            lost = self._terms((test,) for test in old if not test.evaluate(self.table)[row])
            if done == 1:
                yield self._step([row], f"is {side}, and only the conditions that suit it are left", Dnf((term,)))
            elif term != old:
                yield self._step([row], f"is {side}, and rules out {_some(lost)}", Dnf((term,)))
            else:
                yield self._step([row], f"is {side}, and rules out nothing")
        yield from self._checks(Dnf((term,)) if len(rows) or self.rule_class.monotone else Dnf(()), label=False)

    def _pure_terms(self, opposed: Mask) -> Dnf:
        """All that hold on none of these rows."""
        if (rule := every_pure_term(replace(self.examples, labels=~opposed), self.rule_class, self.budget)) is None:
            raise TimeUp
        return rule

    def striking(self) -> Iterator[Step]:
        """Start from every term, and strike those that a negative row meets. Only the shortest are shown."""
        seen, side, rule = np.zeros(len(self.labels), bool), self._side(False), Dnf(((),))
        for row in np.flatnonzero(~self.labels).tolist():
            seen[row] = True
            lost = [term for term in rule.terms if all_hold(term, self.table)[row]]
            rule = self._pure_terms(seen) if lost else rule
            if lost == [()]:
                yield self._step([row], f"is {side}, and only the {self.rule_class.part}s that suit it are left", rule)
            else:
                says = f"is {side}, and rules out {_some(self._terms(lost)) or 'nothing'}"
                yield self._step([row], says, rule if lost else None)
        yield from self._checks(rule, label=True)

    def listing_rows(self) -> Iterator[Step]:
        """Take a term for each positive row."""
        rows, side, rule = np.flatnonzero(self.labels), self._side(True), Dnf(())
        for done, row in enumerate(rows.tolist(), 1):
            old, rule = rule, one_term_a_positive(self.examples.take(rows[:done]), self.rule_class, self.budget)
            rule = Dnf(tuple(dict.fromkeys(rule.terms)))
            says = f"gets a {self.rule_class.part} of its own" if rule != old else "is like an earlier row"
            yield self._step([row], f"is {side}, and {says}", rule if rule != old else None)
        yield from self._checks(rule, label=False)

    def _entries(self, left: Mask, preferred: Sequence[Entry]) -> Iterator[tuple[Entry, Array]]:
        """Those that take some of the rows left, all of one label, with those rows."""
        pure = (
            Entry(term, label)
            for label in (True, False)
            for term in self._pure_terms(left & (self.labels != label)).terms
        )
        for entry in preferred or pure:
            rows = np.flatnonzero(left & all_hold(entry.term, self.table))
            if len(rows) and (self.labels[rows] == entry.positive).all():
                yield entry, rows

    def peeling(self, found: Rule | None) -> Iterator[Step]:
        """Rivest's algorithm. Any pure term will do, so it takes those of the rule that was `found` first."""
        left, entries = np.ones(len(self.labels), bool), list[Entry]()
        preferred = list(found.entries) if isinstance(found, DecisionList) else []
        while len(set(self.labels[left].tolist())) > 1:
            options = list(self._entries(left, preferred))[:1] if preferred else []
            if not (options := options or list(self._entries(left, ()))):
                says = (
                    f"are left, and no term of up to {counted(self.rule_class.max_width or 0, 'condition')} picks out"
                )
                yield self._step(
                    np.flatnonzero(left), f"{says} rows of one label among them, so no list fits", fails=True
                )
                return
            entry, rows = max(options, key=lambda option: len(option[1]))
            entries.append(entry)
            left[rows] = False
            says = f"left where {group_text(entry.term, 'and')}, all {self._side(entry.positive)}: set aside"
            yield self._step(rows, says)
        default = bool(self.labels[left].any())
        yield self._step(
            np.flatnonzero(left), f"left, all {self._side(default)}: the default", DecisionList(tuple(entries), default)
        )


def steps_of(problem: Problem, found: Rule | None, budget: Budget) -> tuple[Step, ...]:
    run, family = _Run(problem, budget), problem.rule_class.family.name
    try:
        if family == "list":
            return tuple(run.peeling(found))
        if family == "conjunction":
            return tuple(run.tightening())
        return tuple(run.listing_rows() if problem.rule_class.max_width is None else run.striking())
    except TimeUp:
        raise OptionError("time ran out for --steps; take fewer columns, or a smaller K") from None
