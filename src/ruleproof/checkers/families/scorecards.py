"""Scorecards, in whole numbers.

A condition's opposite is a condition too, unless a direction forbids it. So points can be taken to be positive.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import and_

import numpy as np
from flint import fmpz

from ruleproof.checkers.claims import NotChecked, Refuted
from ruleproof.checkers.conditions import holds
from ruleproof.checkers.evaluation import WHOLE_FLOATS, PartCounter, Predicted, highest_totals
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.halfspaces import cancelling_multipliers
from ruleproof.checkers.families.terms import size_of_parts
from ruleproof.checkers.sample import Limits, Sample, most_literals
from ruleproof.families.scorecards.rule import MOST_TOTALS, Scorecard
from ruleproof.model.certificates import Evidence, FarkasMultipliers, PartialCancellations, Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.joint import Highest
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table

_DEEPEST = 100
_ONE_WORD = 1 << 63
_Places = frozenset[int]  # of some rows, or of some conditions


def _refutation(conditions: Mask, positive: Mask, budget: Budget) -> dict[int, Fraction] | None:
    """Multipliers of rows under which the labels weigh the same, and no condition leans to the positives.

    By Farkas' lemma there are some just if no positive points on these conditions fit.
    """
    first: dict[tuple[bytes, bool], int] = {}
    for row, label in enumerate(positive.tolist()):
        key = conditions[:, row].tobytes()
        if (key, not label) in first:
            return {first[key, not label]: Fraction(1), row: Fraction(1)}
        first.setdefault((key, label), row)
    rows = list(first.values())
    signs = np.where(positive[rows], 1, -1)
    lines = np.vstack([conditions[:, rows] * signs, signs])
    slacks = np.eye(len(lines), len(conditions), dtype=np.int64)
    equations = [list(map(Fraction, line)) for line in np.hstack([lines, slacks]).tolist()]
    counted = [*(~positive[rows]).tolist(), *[False] * len(conditions)]
    multipliers = cancelling_multipliers(equations, counted, budget)
    if multipliers is None:
        return None
    return {row: multiplier for row, multiplier in zip(rows, multipliers, strict=False) if multiplier}


def _leaning(conditions: Mask, positive: Mask, refutation: dict[int, Fraction]) -> _Places:
    """The conditions that lean to its positives. A card that fits its rows has one of them."""
    signed = np.array([multiplier if positive[row] else -multiplier for row, multiplier in refutation.items()], object)
    if len(refutation) == 2:  # they weigh the same
        signed = np.sign(signed).astype(np.int64)
    return frozenset(np.flatnonzero(conditions[:, list(refutation)] @ signed > 0).tolist())


class _ScorecardSearch:
    """Each refutation of the conditions chosen so far asks for one more, or for one of its rows to be given up."""

    def __init__(self, sample: Sample, budget: Budget) -> None:
        self.sample, self.budget = sample, budget
        self.refutations: list[tuple[_Places, _Places]] = []  # each one's rows, and leaning conditions

    def _unanswered(self, chosen: _Places, given_up: _Places) -> list[tuple[_Places, _Places]]:
        known = [(rows, leaning) for rows, leaning in self.refutations if not rows & given_up and not leaning & chosen]
        if known:
            return known
        conditions, positive = self.sample.conditions, self.sample.positive
        kept = np.setdiff1d(np.arange(len(positive)), list(given_up))
        if (found := _refutation(conditions[sorted(chosen)][:, kept], positive[kept], self.budget)) is None:
            return []
        refutation = {int(kept[row]): multiplier for row, multiplier in found.items()}
        self.refutations.append((frozenset(refutation), _leaning(conditions, positive, refutation)))
        return self.refutations[-1:]

    def finds(self, chosen: _Places, barred: _Places, given_up: _Places, left: Limits) -> bool:
        self.budget.check()
        if len(chosen) + len(given_up) > _DEEPEST:
            raise TooLarge
        if not (unanswered := self._unanswered(chosen, given_up)):
            return True
        rows, leaning = min(unanswered, key=lambda candidate: len(candidate[1] - barred))
        if left.literals == 1 and not left.errors:
            leaning = leaning.intersection(*(positions for _, positions in unanswered))
        for condition in sorted(leaning - barred) if left.literals else ():
            if self.finds(chosen | {condition}, barred, given_up, replace(left, literals=(left.literals or 0) - 1)):
                return True
            barred |= {condition}
        for row in sorted(rows):
            errors = left.errors - int(self.sample.examples.weights[row])
            if errors >= 0 and self.finds(chosen, barred, given_up | {row}, replace(left, errors=errors)):
                return True
        return False


def _need_of(sample: Sample, cancellation: Evidence) -> int | None:
    """A bit for each condition that leans to the positives of these rows. None unless both labels weigh the same."""
    if not isinstance(cancellation.certificate, FarkasMultipliers) or not cancellation.rows:
        return None
    texts, rows = cancellation.certificate.multipliers, [sample.rows.get(at, -1) for at in cancellation.rows]
    if len(texts) != len(rows) or -1 in rows or not all(text.isascii() and text.isdigit() for text in texts):
        return None
    signed = [int(fmpz(text)) * (1 if sample.positive[row] else -1) for row, text in zip(rows, texts, strict=True)]
    if sum(signed) != 0 or not any(signed):
        return None
    leans = sample.conditions[:, rows] @ np.array(signed, np.int64 if sum(map(abs, signed)) < _ONE_WORD else object) > 0
    return int.from_bytes(np.packbits(leans).tobytes())


def _can_meet(needs: list[int], most: int, budget: Budget) -> bool:
    """Whether so many conditions include one of each need."""
    budget.check()
    if not needs or not most:
        return not needs
    if most == 1:
        return reduce(and_, needs) != 0
    options = min(needs, key=int.bit_count)
    while options:
        condition = options & -options
        if _can_meet([need for need in needs if not need & condition], most - 1, budget):
            return True
        options, needs = options ^ condition, [need & ~condition for need in needs]  # later branches leave it out
    return False


def needs_more_conditions(sample: Sample, cancellations: Sequence[Evidence], most: int, budget: Budget) -> bool:
    """Whether the cancellations show that no card of so many conditions fits."""
    needs = {_need_of(sample, each) for each in cancellations}
    return not _can_meet(sorted(need for need in needs if need is not None), most, budget)


class ScorecardChecker(FamilyChecker):
    arguments = (FarkasMultipliers, PartialCancellations)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        if not isinstance(rule, Scorecard):
            raise Refuted(f"it has the form {rule.form}")
        against = replace(rule_class, increasing=rule_class.decreasing, decreasing=rule_class.increasing)
        earning = size_of_parts([[award.condition for award in rule.awards if award.points >= 0]], rule_class, columns)
        losing = size_of_parts([[award.condition for award in rule.awards if award.points < 0]], against, columns)
        return Size(1, earning.literals + losing.literals)

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        """The conditions that lean are taken in one at a time, until the rows are fitted or none leans."""
        chosen: list[int] = []
        while (refutation := _refutation(sample.conditions[chosen], sample.positive, budget)) is not None:
            if not (leaning := _leaning(sample.conditions, sample.positive, refutation)):
                return False
            chosen.append(min(leaning))
        return True

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        if limits.terms == 0:
            return False
        if (most := most_literals(sample, limits)) is None:
            raise NotChecked("only the conditions of a scorecard are counted")
        if not limits.errors and not self.fits(sample, budget):
            return False
        nothing: _Places = frozenset()
        return _ScorecardSearch(sample, budget).finds(nothing, nothing, nothing, Limits(limits.errors, literals=most))

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool | None:
        return None if sample.rule_class.max_literals is None else self.has_small_rule(sample, Limits(errors), budget)

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        if isinstance(rule, Highest):
            accepted = highest_totals(rule.points, table) == rule.label
            return Predicted(accepted, [count(accepted)])
        assert isinstance(rule, Scorecard)
        points = [award.points for award in rule.awards]
        lowest, highest = sum(point for point in points if point < 0), sum(point for point in points if point > 0)
        totals = np.zeros(table.rows, np.int64 if abs(rule.needed) + highest - lowest < WHOLE_FLOATS else object)
        for award in rule.awards:
            totals[holds(award.condition, table)] += award.points
        accepted = totals >= rule.needed
        if highest - lowest >= MOST_TOTALS:
            return Predicted(accepted, [count(accepted)])
        return Predicted(accepted, [count(totals == total) for total in range(lowest, highest + 1)])
