"""Reviewing a typed rule: the parts that change nothing, and the one edit that removes the most errors."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ruleproof.features.criteria import total
from ruleproof.features.cuts import CutSums, Literal
from ruleproof.features.encoding import Encoding
from ruleproof.features.space import FeatureSpace
from ruleproof.features.storage.histograms import Histograms
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.rules import Halfspace
from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf
from ruleproof.model.rules.halfspace import as_decimal, decimal_text
from ruleproof.model.rules.nested import FALSE, TRUE
from ruleproof.model.rules.quantities import is_plain_number
from ruleproof.model.rules.thresholds import as_value, roundest, short_decimal
from ruleproof.queries.editable_rules import EditableRule, Evaluator, Subformula, Test, is_formula, test_text
from ruleproof.runtime.budget import Budget
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.numbers import Array, Mask, exact, plain

_LETTERS_NAMED = 70
_RISING = (Op.GT, Op.GE)


class Change(NamedTuple):
    gain: float
    words: str
    steps: EditableRule
    new: Condition | None = None  # that it brings in


def _named(test: Test) -> str:
    text = test_text(test)
    text = text if len(text) <= _LETTERS_NAMED else text[:_LETTERS_NAMED] + "..."
    return text if isinstance(test, Condition) or (" and " not in text and " or " not in text) else f"({text})"


class _Removal(NamedTuple):
    name: str
    left: Test  # in the part's place


def _removals(part: Subformula) -> Iterator[_Removal]:
    test = part.test
    if isinstance(test, Rule):
        yield from map(_Removal._make, test.with_a_part_less())
    elif is_formula(test) and test not in (TRUE, FALSE):
        yield _Removal(_named(test), TRUE if part.parent is AllOf else FALSE)


def without_idle(steps: EditableRule, evaluator: Evaluator, budget: Budget) -> tuple[list[str], EditableRule]:
    """One at a time, since of two that say the same either can go, but not both."""

    def idle_removals() -> Iterator[tuple[Subformula, _Removal]]:
        for part in evaluator.parts(steps):
            for removal in _removals(part):
                if budget.over:
                    return
                if not (part.decides & (evaluator.holds(removal.left) != part.holds)).any():
                    yield part, removal

    idle: list[str] = []
    while (found := next(idle_removals(), None)) is not None:
        part, removal = found
        idle.insert(0, removal.name)
        steps = steps.with_part(part.path, removal.left)
    return idle, steps


def _instead(new: Condition, old: Condition) -> str:
    """`amount > 200 instead of 250`, where only the value differs."""
    only_value = replace(new, value=old.value) == old and not old.or_missing and not old.is_comparison
    has_value = old.op in (*COMPARISONS, Op.EQ, Op.NE)
    return f"{new} instead of {str(old).removeprefix(f'{old.quantity} {old.op} ') if only_value and has_value else old}"


def _written_round(space: FeatureSpace[Histograms], literal: Literal, rows: Rows, like: Condition | None) -> Condition:
    """With the roundest threshold, as in a policy, and as strict a comparison as `like` has."""
    condition, variables = space.condition(literal, rows), space.features.variables
    is_on_number = condition.is_basic and is_plain_number(variables.table.column(condition.column))
    if not is_on_number or condition.op not in COMPARISONS or not literal.cut:
        return condition
    values = variables.ranking.values[space.features.code_column[literal.feature]]
    by_rank = values[::-1] if condition.op in _RISING else values
    low, high = sorted(exact(plain(by_rank[rank - 1])) for rank in space.gap(literal, rows))
    with_high = like is not None and like.op in (Op.GE, Op.LT)
    if isinstance(value := as_value(roundest(low, high, with_high=with_high)), str):
        return condition
    lower, upper = (Op.GE, Op.LT) if with_high else (Op.GT, Op.LE)
    return replace(condition, op=lower if condition.op in _RISING else upper, value=value)


class Editor:
    """`labels` are in the steps' own numbers. An edit's *gain* is the weight of the errors that it removes, net."""

    def __init__(
        self, steps: EditableRule, evaluator: Evaluator, labels: Array, weights: Array, rich: DerivedConditions | None
    ) -> None:
        self.steps = steps
        self.evaluator = evaluator
        self.labels = labels
        self.weights = weights
        examples = Examples(evaluator.table, labels == 1, weights)
        self.space = FeatureSpace(Encoding(examples, replace(class_named("conjunction"), rich=rich)), Histograms)
        self.best = Change(0.0, "", steps)

    def _gains(self, part: Subformula) -> Array:
        """For each row, what it saves if the part holds."""
        if_holds = np.where(self.labels == part.if_holds, self.weights, 0)
        if_fails = np.where(self.labels == part.if_fails, self.weights, 0)
        return np.where(part.decides, if_holds - if_fails, 0).astype(float)

    def _offer(
        self, part: Subformula, gains: Array, new: Test, words: str, brought_in: Condition | None = None
    ) -> None:
        gain = float(gains[self.evaluator.holds(new)].sum() - gains[part.holds].sum())
        if gain > self.best.gain:
            self.best = Change(gain, words, self.steps.with_part(part.path, new), brought_in)

    def _better(
        self, rows: Mask, gains: Array, kept: float, like: Condition | None = None, features: Array | None = None
    ) -> Condition | None:
        """A condition that keeps more of these rows' gain than is `kept` now, by more than the best edit so far."""
        if gains[rows].clip(0).sum() - kept <= self.best.gain:
            return None
        counted = np.flatnonzero(rows & (gains != 0))
        best = self.space.best_cut(counted, gains[None], total, features)
        if best is None or best.score - kept <= self.best.gain:
            return None
        return _written_round(self.space, best.literal, counted, like)

    def _replace(self, part: Subformula, gains: Array, old: Condition, features: Array | None = None) -> None:
        if (new := self._better(part.decides, gains, gains[part.holds].sum(), old, features)) is not None:
            self._offer(part, gains, new, _instead(new, old), new)

    def _move_bound(self, part: Subformula, gains: Array, rule: Halfspace) -> None:
        sums, ranks = np.unique(rule.sums(self.evaluator.table), return_inverse=True)
        best = CutSums.along(np.bincount(ranks, -gains)[None]).best(total)  # the rows below the bound are rejected
        if best is not None and np.isfinite(sums).all():
            gap = best.literal.cut
            bound: Decimal = as_decimal(short_decimal(exact(float(sums[gap])), exact(float(sums[gap + 1]))))
            words = f"a bound of {decimal_text(bound)} instead of {decimal_text(rule.bound)}"
            self._offer(part, gains, replace(rule, bound=bound), words)

    def _change_value(self, part: Subformula, gains: Array) -> None:
        if isinstance(part.test, Halfspace):
            self._move_bound(part, gains, part.test)
        elif isinstance(part.test, Rule):
            for words, variant in part.test.variants():
                self._offer(part, gains, variant, words)
        elif isinstance(part.test, Condition):
            features = self.space.features
            on_its_variable = np.flatnonzero(features.variable == features.variables.tested_by(part.test))
            self._replace(part, gains, part.test, on_its_variable)

    def _remove(self, part: Subformula, gains: Array) -> None:
        for removal in _removals(part):
            self._offer(part, gains, removal.left, f"dropping {removal.name}")

    def _change_column(self, part: Subformula, gains: Array) -> None:
        if isinstance(part.test, Condition):
            self._replace(part, gains, part.test)

    def _add(self, part: Subformula, gains: Array) -> None:
        """To a part that is not already one of several so joined, since adding to their group is the same."""
        if not is_formula(test := part.test):
            return
        for kind, rows, kept in ((AllOf, part.holds, gains[part.holds].sum()), (AnyOf, ~part.holds, 0.0)):
            if part.parent is not kind and (new := self._better(rows, gains, kept)) is not None:
                words = f"adding '{kind(()).joiner} {new}' to {_named(test)}"
                self._offer(part, gains, kind((test, new)), words, new)

    def best_edit(self, budget: Budget, to_beat: float = 0.0) -> Change | None:
        """The smaller kinds of edit are tried first, and so win ties."""
        self.best = Change(to_beat, "", self.steps)
        for edit in (self._remove, self._change_value, self._change_column, self._add):
            for part in self.evaluator.parts(self.steps):
                if budget.over:
                    break
                edit(part, self._gains(part))
        return self.best if self.best.gain > to_beat else None
