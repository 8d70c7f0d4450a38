"""The order of a list: the label that is cheapest to describe on the rows left comes next, and its rows are removed."""

import math
from dataclasses import replace

from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.runtime.budget import Budget, ample_share
from ruleproof.runtime.policy import POLICY, Effort
from ruleproof.selection.candidates import Candidate, worth_reading
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.label_lines import NEVER, LabelledRows, ListLine
from ruleproof.table.table import Table

_FEWEST_SEARCHED = 3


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


def _searches_a_round(labels_left: int, label_count: int) -> int:
    if labels_left == label_count:
        return labels_left
    return min(labels_left, max(_FEWEST_SEARCHED, round(POLICY.labels_searched_again * labels_left)))


def searches_to_order(label_count: int) -> int:
    return sum(_searches_a_round(labels_left, label_count) for labels_left in range(2, label_count + 1))


class Ordering:
    """The first round, in which each label is searched against all the rest, runs at once."""

    def __init__(self, table: LabelledRows, waiting: list[ListLine], effort: Effort, budget: Budget) -> None:
        """The effort is for all labels together. Only the first round has assured work."""
        self.table = table
        self.budget = budget
        self._lines: list[ListLine] = []
        self._waiting = waiting
        self._lengths: dict[int, float] = {}  # of each waiting label's description, when it was last searched
        self._searches_left = searches_to_order(table.label_count)
        self._effort = Effort(effort.patience, effort.work / self._searches_left)
        self.first_round = self._search_round(
            self._effort._replace(assured_work=effort.assured_work / table.label_count)
        )

    def _search_round(self, effort: Effort) -> dict[int, Candidate]:
        """The best rule on the rows left for each of the labels that are likeliest to be cheapest."""
        left = self.table.left_after(self._lines)
        rows, labels = self.table.rows.take(left), self.table.labels[left]
        mdl = DescriptionLength.of(rows, None if self.table.counts is None else self.table.counts[left])
        mdl = replace(mdl, surcharges=self.table.surcharges, discount=self.table.discount)
        chosen: dict[int, Candidate] = {}
        for line in sorted(self._waiting, key=lambda line: self._lengths.get(line.label, 0)):
            have_enough = len(chosen) >= _searches_a_round(len(self._waiting), self.table.label_count)
            if have_enough and any(each.literals for each in chosen.values()):
                break
            budget = self.budget.child(ample_share(self._searches_left))
            self._searches_left -= 1
            relabelled = rows.relabelled(labels == line.label)
            if effort.assured_work or not self.budget.over:
                options = self.table.options(line, relabelled, mdl, effort, budget)
                line.found, best = options.found, worth_reading(options.candidates)
            else:  # the rule of an earlier round will have to do
                rule = NEVER if line.rule.evaluate(relabelled.table).all() else line.rule
                rule = _without_idle_conditions(rule, relabelled.table)
                cost = relabelled.cost(rule.evaluate(relabelled.table))
                best = Candidate(rule, cost, mdl.length(rule, cost))
            line.rule, chosen[line.label] = best.rule, best
            self._lengths[line.label] = best.length if best.literals else math.inf
        return chosen

    def lines(self) -> list[ListLine]:
        """Every label once, with the fallback last."""
        chosen = self.first_round
        while len(self._waiting) > 1:
            useful = [line for line in self._waiting if line.label in chosen and chosen[line.label].literals]
            if not useful:
                break
            line = min(useful, key=lambda line: chosen[line.label].length)
            self._waiting.remove(line)
            self._lines.append(line)
            chosen = self._search_round(self._effort) if len(self._waiting) > 1 else {}
        return self.table.with_best_fallback([*self._lines, *(replace(line, rule=NEVER) for line in self._waiting)])
