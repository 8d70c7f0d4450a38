"""The smallest DNF or CNF that says the same as a rule.

Each condition is a flag, or *atom*. The exact learner finds the smallest DNF for some rows of atoms. The solver is its
scan: it gives rows on which that DNF is wrong, until there are none. A CNF is the negated DNF of the opposite rule.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import z3

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.model.classes import class_named
from ruleproof.model.compared import Form, Simplified
from ruleproof.model.rules import Cnf, Dnf, Size
from ruleproof.model.rules.conditions import FALSE_ON_MISSING, ON_THRESHOLD, SETS, Condition, Op
from ruleproof.model.rules.formulas import spelled_out
from ruleproof.model.rules.quantities import Derivation, is_plain_number
from ruleproof.queries.logic.policies import Policy
from ruleproof.queries.logic.rows import UnknownRow
from ruleproof.runtime.budget import Budget, TimeUp, even_share
from ruleproof.search.bounds import Measure
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.solvers.smt import Formula
from ruleproof.table.examples import Examples
from ruleproof.table.table import BlockColumns, Column, Kind, Table

Literal = tuple[int, bool]  # an atom, and whether it holds
Cube = tuple[Literal, ...]
_FEW_TERMS = 64
_MISSED_ROWS_A_ROUND = 8


def _size(cubes: Sequence[Cube]) -> Size:
    return Size(len(cubes), sum(map(len, cubes)))


def _variants(condition: Condition, others: Sequence[Condition], column: Column) -> Iterator[Condition]:
    """The other tests of the same values, where they could be of use."""
    yield from condition.by_member if condition.op in SETS else (condition,)
    if condition.op in FALSE_ON_MISSING:
        tests = [replace(condition, or_missing=False)]
        is_alone = is_plain_number(column) and not any(
            other.derived
            or other.other
            or (other.value == condition.value and other.op not in (condition.op, condition.complement.op))
            for other in others
        )
        if condition.op in ON_THRESHOLD and not (is_alone and condition.is_basic):
            ops = (Op.GT, Op.GE) if condition.derived is Derivation.BAND else (Op.GT, Op.GE, Op.AT)
            tests += [replace(tests[0], op=op) for op in ops]
        yield from (*tests, *(test.negated(has_missing=False) for test in tests))
        yield Condition.on(condition.quantity, Op.MISSING)


class _Atoms:
    def __init__(self, policy: Policy, budget: Budget, *, with_sets: bool) -> None:
        self.row, columns = UnknownRow([policy]), policy.schema.columns_by_name()
        self.smt, self.accepts = self.row.smt, self.row.smt.named(self.row.gets(policy, bool))
        flags = [Condition(column.name, Op.TRUE) for column in policy.columns if column.kind is Kind.BOOLEAN]
        own = list(dict.fromkeys([*policy.conditions, *flags]))
        tests = [condition for condition in own if with_sets or condition.op not in SETS]
        for condition in own:
            related = [other for other in own if condition.column in other.columns]
            tests += _variants(condition, related, columns[condition.column])
        self.written: list[dict[bool, Condition]] = []
        self.formulas: list[dict[bool, Formula]] = []
        seen: set[Condition] = set()
        for test in map(self._plainly, tests):
            is_constant = test.op in (Op.MISSING, Op.PRESENT) and not self._has_gaps(test)
            if test not in seen and not is_constant:
                budget.check()
                opposite, flag = self._plainly(test.complement), self.smt.named(self.row.meets(policy, test))
                seen |= {test, opposite}
                self.written.append({True: test, False: opposite})
                self.formulas.append({True: flag, False: z3.Not(flag)})

    def _has_gaps(self, test: Condition) -> bool:
        may_lack = test.derived in (Derivation.RATIO, Derivation.BAND)
        return may_lack or any(self.row.cells[name].column.has_missing for name in test.columns)

    def _plainly(self, test: Condition) -> Condition:
        return test if self._has_gaps(test) else replace(test, or_missing=False)

    def of(self, cube: Cube) -> list[Formula]:
        return [self.formulas[atom][holds] for atom, holds in cube]

    def in_model(self) -> Cube:
        model = self.smt.model()
        return tuple(
            (atom, z3.is_true(model.eval(formulas[True], model_completion=True)))
            for atom, formulas in enumerate(self.formulas)
        )


class TooManyTerms(Exception):
    """Never leaves the library."""


class _Side:
    """The rows that the rule accepts, for a DNF, or those that it rejects, for a CNF."""

    def __init__(self, atoms: _Atoms, form: Form) -> None:
        self.atoms, self.smt, self.form = atoms, atoms.smt, form
        sides = atoms.accepts, z3.Not(atoms.accepts)
        self.inside, self.outside = sides if form == "dnf" else sides[::-1]
        self.cubes: list[Cube] = []  # that together are just the inside
        self.least = Size(0, 0)  # proved of any that are
        self._rows: dict[Cube, bool] = {}

    def _core(self, cube: Cube, budget: Budget) -> Cube | None:
        """Some of its literals, which already keep to the inside. None if all of them do not."""
        if self.smt.can_hold([self.outside, *self.atoms.of(cube)], budget):
            return None
        core = self.smt.core()
        return tuple(
            literal for literal, formula in zip(cube, self.atoms.of(cube), strict=True) if formula.get_id() in core
        )

    def _none_of(self, cubes: Sequence[Cube]) -> Formula:
        return self.smt.named(z3.Not(self.smt.any_of([self.smt.all_of(self.atoms.of(cube)) for cube in cubes])))

    def _prime(self, cube: Cube, budget: Budget) -> Cube:
        for literal in reversed(cube):
            if (
                literal in cube
                and (rest := self._core(tuple(each for each in cube if each != literal), budget)) is not None
            ):
                cube = rest
        return cube

    def cover(self, most_terms: int, budget: Budget) -> "_Side":
        """A first answer, by taking a term around each row that is still left out."""
        cubes, is_left = list[Cube](), self.smt.flag()
        while self.smt.can_hold([self.inside, is_left], budget):
            if len(cubes) == most_terms:
                raise TooManyTerms
            if (cube := self._core(self.atoms.in_model(), budget)) is None:
                raise OptionError("a weighted sum of numbers cannot be written with and and or")
            cubes.append(self._prime(cube, budget) if len(cubes) < _FEW_TERMS else cube)
            self.smt.add(z3.Implies(is_left, z3.Not(self.smt.all_of(self.atoms.of(cubes[-1])))))
        self.cubes = cubes
        return self

    def _seed(self, budget: Budget) -> None:
        """Drop the terms that have no row of their own. Those rows, and their neighbours outside, start the search."""
        self.cubes = list(dict.fromkeys(self._prime(cube, budget) for cube in self.cubes))
        fails = {cube: self._none_of([cube]) for cube in self.cubes}
        for cube in sorted(self.cubes, key=len, reverse=True):
            if not self.smt.can_hold(
                [*self.atoms.of(cube), *(fails[each] for each in self.cubes if each != cube)], budget
            ):
                self.cubes.remove(cube)
                continue
            self._rows[own := self.atoms.in_model()] = True
            for atom, holds in cube:
                neighbour = (*own[:atom], (atom, not holds), *own[atom + 1 :])
                near = (neighbour, tuple(each for each in cube if each[0] != atom))
                if neighbour not in self._rows and any(
                    self.smt.can_hold([self.outside, *self.atoms.of(each)], budget) for each in near
                ):
                    self._rows[self.atoms.in_model()] = False

    def _learned(self, budget: Budget) -> list[Cube]:
        cells = np.array([[holds for _, holds in row] for row in self._rows], bool)
        columns = tuple(Column(str(atom), Kind.BOOLEAN) for atom in range(cells.shape[1]))
        labels = np.array(list(self._rows.values()))
        examples = Examples(Table(columns, BlockColumns(cells), len(cells)), labels, np.ones(len(cells), np.int64))
        answer = Solver(Problem.on(examples, class_named("dnf"), seed=0)).solve(budget)
        if answer.best is None or not isinstance(answer.rule, Dnf):
            raise TimeUp
        terms = answer.at_least(Measure.TERMS)
        self.least = max(
            self.least, Size(terms, answer.at_least(Measure.LITERALS) if terms == answer.rule.size.terms else 0)
        )
        return [tuple((int(test.column), test.op is Op.TRUE) for test in term) for term in answer.rule.terms]

    def _mistakes(self, cubes: Sequence[Cube], budget: Budget) -> Iterator[tuple[Cube, bool]]:
        for cube in cubes:
            if self.smt.can_hold([self.outside, *self.atoms.of(cube)], budget):
                yield self.atoms.in_model(), False
        left_out = [self.inside, self._none_of(cubes)]
        for _ in range(_MISSED_ROWS_A_ROUND):
            if not self.smt.can_hold(left_out, budget):
                return
            yield (row := self.atoms.in_model()), True
            left_out.append(self._none_of([self._prime(row, budget)]))

    def shrink(self, budget: Budget) -> None:
        with suppress(TimeUp):
            self._seed(budget)
            if not any(self.cubes):  # a constant
                self.least = _size(self.cubes)
            while self.least < _size(self.cubes):
                cubes = self._learned(budget)
                if self.least >= _size(self.cubes):
                    return
                mistakes = dict(self._mistakes(cubes, budget))
                self._rows |= mistakes
                if not mistakes:
                    self.cubes = min(self.cubes, cubes, key=_size)
                    return

    @property
    def rule(self) -> Dnf | Cnf:
        is_dnf = self.form == "dnf"
        parts = (
            tuple(self.atoms.written[atom][holds == is_dnf] for atom, holds in sorted(cube))
            for cube in sorted(map(sorted, self.cubes))
        )
        spelled = tuple(spelled_out(part, Op.NOT_IN if is_dnf else Op.IN) for part in parts)
        return Dnf(spelled) if is_dnf else Cnf(spelled)


def _covers(atoms: _Atoms, forms: Sequence[Form], budget: Budget) -> list[_Side]:
    """If one form is short, little is spent on the other."""
    for most_terms in (_FEW_TERMS, limits.SIMPLIFIED_TERMS):
        sides = []
        for form in forms:
            with suppress(TooManyTerms):
                sides.append(_Side(atoms, form).cover(most_terms, budget))
        if sides:
            return sides
    names = " or ".join(map(str.upper, forms))
    raise OptionError(f"as a {names} it is too large: multiplying it out takes over {limits.SIMPLIFIED_TERMS:,} terms")


def _in_best_form(policy: Policy, forms: Sequence[Form], budget: Budget) -> Simplified:
    """The learner counts a set as one literal. A search with the rule's sets and one without bound the true size."""
    sets = [condition.literals for condition in policy.conditions if condition.op in SETS]
    try:
        sides = _covers(_Atoms(policy, budget, with_sets=bool(sets)), forms, budget)
    except TimeUp:
        raise OptionError("it is too large to multiply out in the time; raise --time-limit") from None
    answers = []
    for done, side in enumerate(sides):
        turn = budget.child(even_share(len(sides) - done))
        side.shrink(turn.child(even_share(2 if sets else 1)))
        rule, least = side.rule, side.least
        if sets and rule.size > least:
            least_plain = Size(least.terms, least.literals)
            with suppress(TimeUp, TooManyTerms):
                plain = _Side(_Atoms(policy, turn, with_sets=False), side.form).cover(_FEW_TERMS, turn)
                plain.shrink(turn)
                rule, least_plain = min(rule, plain.rule, key=lambda each: each.size), max(least, plain.least)
            least = min(least_plain, Size(least.terms, least.literals + min(sets) - 1))
        answers.append(Simplified(side.form, str(rule), rule, *rule.size, smallest=rule.size <= least))
    return min(answers, key=lambda answer: answer.literals)


def simplified(policy: Policy, forms: Sequence[Form], budget: Budget) -> Simplified:
    """`or missing` on a pair says that either cell may be. An answer that says so must also be right where they are."""
    found = _in_best_form(policy, forms, budget)
    said = {name for test in found.rule.conditions if test.speaks_of_missing for name in test.columns}
    if said <= {column.name for column in policy.columns if column.has_missing or None in column.categories}:
        return found
    return simplified(policy.with_gaps_in(said), forms, budget)
