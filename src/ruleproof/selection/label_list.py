"""One if / else-if list for several labels.

The label that is cheapest to describe on the rows left comes next, and the rows that its rule takes are removed. Each
rule is then learned again in its place, knowing which rows the later ones get right.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.selection import sampling
from ruleproof.selection.candidates import (
    NOTHING_FOUND,
    Candidate,
    Effort,
    Found,
    Searcher,
    plainly_written,
    worth_reading,
    worthy,
)
from ruleproof.selection.counting import counts_on
from ruleproof.selection.description import Coding
from ruleproof.solve import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Table

NEVER, ALWAYS = Dnf(()), Dnf(((),))

_ORDERING_PATIENCE = 30
_REFITTING_PATIENCE = 120
_REFITS = 2
# Shares of the time limit as work, for each form of rule and all labels together
_ORDERING_WORK = 0.15
_REFITTING_WORK = 0.2
_ASSURED_WORK = 0.1  # in the first round
_ORDERING_TIME = 0.55
_FIRST_REFIT_TIME = 0.8
_STALE_SHARE = 0.3  # of the labels left, whose rules were cheapest in the last round, are searched again
_FEWEST_SEARCHED = 3
_BALANCED_UNITS = 2**36  # that each label weighs


@dataclass
class Line:
    label: int
    rule: Rule = NEVER
    found: Found = NOTHING_FOUND


class _Options(NamedTuple):
    candidates: list[Candidate]
    found: Found


def _balanced(labels: Array, weights: Array) -> Array:
    totals = np.bincount(labels, weights)
    return np.ceil(weights * (_BALANCED_UNITS / totals[labels])).astype(np.int64)


def _without_idle_conditions(rule: Rule, table: Table) -> Rule:
    """A rule of an earlier round may still keep off rows that an earlier line has since taken."""
    if not isinstance(rule, Dnf | Cnf):
        return rule
    accepted, parts = rule.evaluate(table), list(rule.parts)
    for at, part in enumerate(rule.parts):
        for condition in part:
            shorter = tuple(other for other in parts[at] if other != condition)
            if (type(rule)((*parts[:at], shorter, *parts[at + 1 :])).evaluate(table) == accepted).all():
                parts[at] = shorter
    return type(rule)(tuple(parts)) if all(parts) else rule


class LabelList:
    """Once `complete` has run, `lines` holds every label once. The last is the fallback."""

    def __init__(self, source: RowSource, request: Request, budget: Budget, seconds: float) -> None:
        """Work is cut from `seconds`, the time limit as given."""
        self.budget = budget
        self.seconds = seconds
        self.most_literals = request.restrictions.max_conditions
        sample = sampling.sample_by_label(source, request.seed, budget)
        self.searched_rows = sample.batch.table.rows
        batch = sample.weighted
        weights = sample.repeats if batch.weights is None else batch.weights
        counted = weights > 0
        self.labels = batch.labels[counted].astype(np.int64)
        weights = _balanced(self.labels, weights[counted]) if request.balanced else weights[counted]
        self.rows = Examples(batch.table.take(counted), self.labels == 0, weights)
        self.label_count = len(source.schema.labels)
        self.coding = replace(Coding.of(self.rows), wrong_labels=self.label_count - 1)
        self.searcher = Searcher.of_any_form(self.rows, request.restrictions, limits.SHORT_RULE, request.seed)
        self.lines: list[Line] = []
        self.ended = True
        self._waiting = [Line(label) for label in range(self.label_count)]
        self._lengths: dict[int, float] = {}  # of each waiting label's description, when it was last searched
        searches = sum(map(self._searches_a_round, range(2, self.label_count + 1)))
        self._ordering = Effort(_ORDERING_PATIENCE, _ORDERING_WORK * seconds / searches)
        self._ordering_budget = budget.share(_ORDERING_TIME)
        self._searches_left = searches
        self._round = self._search_round()

    def _searches_a_round(self, labels_left: int) -> int:
        if labels_left == self.label_count:
            return labels_left
        return min(labels_left, max(_FEWEST_SEARCHED, round(_STALE_SHARE * labels_left)))

    def _left_after(self, lines: Sequence[Line]) -> Mask:
        left = np.ones(len(self.rows), bool)
        for line in lines:
            left &= ~line.rule.evaluate(self.rows.table)
        return left

    def _options(
        self, line: Line, rows: Examples, coding: Coding, effort: Effort, budget: Budget, floor: int = 0
    ) -> _Options:
        """`floor` is the cost of the rows that are wrong whatever this line says. No rule may take every row."""
        found = self.searcher.search(rows, coding, effort, budget, line.found)
        rules = [
            rule for rule in plainly_written([NEVER, line.rule, *found.rules]) if not rule.evaluate(rows.table).all()
        ]
        return _Options(worthy(rules, (floor + cost for cost in counts_on(rules, rows).costs), coding), found)

    def _search_round(self) -> dict[int, Candidate]:
        """The best rule on the rows left for each of the labels that are likeliest to be cheapest."""
        left = self._left_after(self.lines)
        rows, labels = self.rows.take(left), self.labels[left]
        coding, is_first = Coding.of(rows), not self._lengths
        effort = self._ordering._replace(assured_work=_ASSURED_WORK / self.label_count if is_first else 0.0)
        chosen: dict[int, Candidate] = {}
        for line in sorted(self._waiting, key=lambda own: self._lengths.get(own.label, 0)):
            have_enough = len(chosen) >= self._searches_a_round(len(self._waiting))
            if have_enough and any(each.literals for each in chosen.values()):
                break
            budget = self._ordering_budget.share(1 / max(1, self._searches_left))
            self._searches_left -= 1
            own = rows.relabelled(labels == line.label)
            if is_first or not self.budget.over:
                options = self._options(line, own, coding, effort, budget)
                line.found, best = options.found, worth_reading(options.candidates)
            else:  # the rule of an earlier round will have to do
                rule = NEVER if line.rule.evaluate(own.table).all() else line.rule
                rule = _without_idle_conditions(rule, own.table)
                cost = own.cost(rule.evaluate(own.table))
                best = Candidate(rule, cost, coding.length(rule, cost))
            line.rule, chosen[line.label] = best.rule, best
            self._lengths[line.label] = best.length if best.literals else math.inf
        return chosen

    @property
    def against_the_rest(self) -> list[Candidate]:
        """The best short rule found for each label on all rows."""
        return list(self._round.values())

    def _order(self) -> None:
        chosen = self._round
        while len(self._waiting) > 1:
            useful = [line for line in self._waiting if line.label in chosen and chosen[line.label].literals]
            if not useful:
                break
            line = min(useful, key=lambda own: chosen[own.label].length)
            self._waiting.remove(line)
            self.lines.append(line)
            chosen = self._search_round() if len(self._waiting) > 1 else {}
        left = self._left_after(self.lines)
        weights = np.bincount(self.labels[left], self.rows.weights[left], self.label_count)
        *rare, commonest = sorted(self._waiting, key=lambda own: weights[own.label])
        self.lines += [*(replace(line, rule=NEVER) for line in rare), Line(commonest.label, ALWAYS)]

    def _predicted(self, lines: Sequence[Line]) -> Array:
        predicted = np.zeros(len(self.rows), np.int64)
        for line in reversed(lines):
            predicted[line.rule.evaluate(self.rows.table)] = line.label
        return predicted

    def _options_in_place(self, at: int, effort: Effort, budget: Budget) -> _Options | None:
        """A line should take the rows of its label, and leave those that the later lines get right."""
        line, reaching = self.lines[at], self._left_after(self.lines[:at])
        own = self.labels == line.label
        matters = reaching & (own | (self._predicted(self.lines[at + 1 :]) == self.labels))
        if not (matters & own).any() or not (matters & ~own).any():
            return None
        floor = int(self.rows.weights[~matters & (self._predicted(self.lines) != self.labels)].sum())
        return self._options(line, self.rows.relabelled(own).take(matters), self.coding, effort, budget, floor)

    def _refit(self, budget: Budget) -> bool:
        """Says whether any rule changed its size."""
        count, changed = len(self.lines) - 1, False
        effort = Effort(_REFITTING_PATIENCE, _REFITTING_WORK * self.seconds / count)
        self.ended = True
        for at, line in enumerate(self.lines[:-1]):
            if budget.over:
                self.ended = False
                break
            if (options := self._options_in_place(at, effort, budget.share(1 / (count - at)))) is not None:
                before = line.rule.size
                line.found, line.rule = options.found, worth_reading(options.candidates).rule
                self.ended &= options.found.ended
                changed |= line.rule.size != before
        return changed

    def _cost(self, lines: Sequence[Line]) -> int:
        return int(self.rows.weights[self._predicted(lines) != self.labels].sum())

    def _with_best_fallback(self, lines: list[Line]) -> list[Line]:
        """Among the labels that have no rule."""
        left = self._left_after(lines[:-1])
        weights = np.bincount(self.labels[left], self.rows.weights[left], self.label_count)
        ruled = [line for line in lines if line.rule.size.literals]
        *rare, commonest = sorted(
            (line for line in lines if not line.rule.size.literals), key=lambda own: weights[own.label]
        )
        return [*ruled, *(replace(line, rule=NEVER) for line in rare), replace(commonest, rule=ALWAYS)]

    def _length(self, lines: Sequence[Line]) -> float:
        return sum(self.coding.rule(line.rule) for line in lines) + self.coding.exceptions(self._cost(lines))

    def _with_cheapest_fallback(self) -> list[Line]:
        """A label may do better with no rule and all the rows left, as when only a very rare one comes after it."""
        trials = [self._with_best_fallback(self.lines)]
        for line in self.lines:
            if line.rule.size.literals:
                others = [replace(own, rule=NEVER) if own is line else own for own in self.lines]
                trials.append(self._with_best_fallback(others))
        return min(trials, key=self._length)

    def _fit_within(self, most_literals: int) -> None:
        """Again and again, shorten the line that loses least for each condition that it gives up."""
        while (excess := sum(line.rule.size.literals for line in self.lines) - most_literals) > 0:
            cost, trials = self._cost(self.lines), []
            for at, line in enumerate(self.lines):
                for rule in plainly_written([NEVER, *line.found.rules]):
                    if (saved := line.rule.size.literals - rule.size.literals) > 0 and rule != ALWAYS:
                        lines = self._with_best_fallback(
                            [*self.lines[:at], replace(line, rule=rule), *self.lines[at + 1 :]]
                        )
                        trials.append(((self._cost(lines) - cost) / min(saved, excess), saved, lines))
            self.lines = min(trials, key=lambda trial: trial[:2])[2]

    def complete(self) -> None:
        self._order()
        for done in range(_REFITS):
            self.lines = self._with_cheapest_fallback()
            if not self._refit(self.budget.share(1.0 if done else _FIRST_REFIT_TIME)):
                break
        self.lines = self._with_cheapest_fallback()
        if self.most_literals is not None:
            self._fit_within(self.most_literals)
