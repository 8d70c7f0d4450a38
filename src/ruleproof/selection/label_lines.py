"""The lines of an if / else-if list, and the rows that they are learned from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.outcomes import Classifier
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import Effort
from ruleproof.selection.candidates import (
    NOTHING_FOUND,
    Candidate,
    RulesByForm,
    Searcher,
    pareto_front,
    plainly_written,
    uses_derived,
)
from ruleproof.selection.counting import costs_on
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.sampling import WeightedSample
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask

NEVER, ALWAYS = Dnf(()), Dnf(((),))


@dataclass
class ListLine:
    label: int
    rule: Rule = NEVER
    found: RulesByForm = NOTHING_FOUND


class Options(NamedTuple):
    candidates: list[Candidate]
    found: RulesByForm


@dataclass(frozen=True)
class LabelledRows:
    rows: Examples
    labels: Array
    label_count: int
    searcher: Searcher
    counts: Array | None  # in a table of counts, the rows that each line stands for
    surcharges: Mapping[str, float]
    sample: WeightedSample  # that the rows are from
    discount: float = 1.0

    def left_after(self, lines: Sequence[ListLine]) -> Mask:
        left = np.ones(len(self.rows), bool)
        for line in lines:
            left &= ~line.rule.evaluate(self.rows.table)
        return left

    def predicted(self, lines: Sequence[ListLine]) -> Array:
        predicted = np.zeros(len(self.rows), np.int64)
        for line in reversed(lines):
            predicted[line.rule.evaluate(self.rows.table)] = line.label
        return predicted

    def cost(self, lines: Sequence[ListLine]) -> int:
        return int(self.rows.weights[self.predicted(lines) != self.labels].sum())

    def with_best_fallback(self, lines: Sequence[ListLine]) -> list[ListLine]:
        """Of the labels that have no rule, the commonest on the rows left comes last and takes them."""
        ruled = [line for line in lines if line.rule.size.literals]
        left = self.left_after(ruled)
        weights = np.bincount(self.labels[left], self.rows.weights[left], self.label_count)
        *rare, commonest = sorted(
            (line for line in lines if not line.rule.size.literals), key=lambda line: weights[line.label]
        )
        return [*ruled, *(replace(line, rule=NEVER) for line in rare), replace(commonest, rule=ALWAYS)]

    def options(
        self, line: ListLine, rows: Examples, mdl: DescriptionLength, effort: Effort, budget: Budget, floor: int = 0
    ) -> Options:
        """`floor` is the cost of the rows that are wrong whatever this line says. No rule may take every row."""
        searcher = self.searcher.with_derived(wanted=True) if uses_derived(line.rule) else self.searcher
        found = searcher.search(rows, mdl, effort, budget, line.found)
        rules = [
            rule for rule in plainly_written([NEVER, line.rule, *found.rules]) if not rule.evaluate(rows.table).all()
        ]
        return Options(pareto_front({rule: floor + cost for rule, cost in costs_on(rules, rows).items()}, mdl), found)


def classifier_of(lines: Sequence[ListLine]) -> Classifier:
    """The last line is the fallback."""
    return Classifier(tuple((line.label, line.rule) for line in lines if line.rule.size.literals), lines[-1].label)
