"""Settling by plain search whether any rule of a class is within some limits on a sample."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ruleproof.checkers.branching import shows_heavier
from ruleproof.checkers.families import checker_for
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.checkers.sat import hitting_sets_weigh, lightest_hitting_set
from ruleproof.model.certificates import Branching, Positions
from ruleproof.runtime.budget import Budget


class Conflicts(NamedTuple):
    by_place: Mapping[int, Positions]  # in their certificate. They must be known to fit no rule
    branching: Branching | None = None


NO_CONFLICTS = Conflicts({})


def fits(sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
    checker = checker_for(sample.rule_class.family)
    if sample.positive.all():  # every class can accept a set of rows
        return True
    if sample.rule_class.max_literals is not None:
        return checker.has_small_rule(sample, Limits(errors=0), budget, hint)
    return checker.fits(sample, budget, hint)


def _conflict_among(sample: Sample, rows: list[int], budget: Budget) -> list[int] | None:
    """An irreducible set of these rows that no rule fits, or None if one fits them all."""
    if fits(sample.take(rows), budget):
        return None
    for row in list(rows):
        fewer = [other for other in rows if other != row]
        if not fits(sample.take(fewer), budget):
            rows = fewer
    return rows


def _can_hit_conflicts(sample: Sample, errors: int, conflicts: list[list[int]], budget: Budget) -> bool:
    """Implicit hitting sets. A rule errs on a row of each conflict, so give up the lightest rows that hit them all.

    If those are too heavy, every rule errs too much. If not, either a rule fits the rest or they hold a new conflict.
    """
    weights = sample.examples.weights.tolist()
    while not hitting_sets_weigh(errors + 1, conflicts, weights, budget):
        given_up = set(lightest_hitting_set(conflicts, weights))
        conflict = _conflict_among(sample, [row for row in range(len(sample)) if row not in given_up], budget)
        if conflict is None:
            return True
        conflicts.append(conflict)
    return False


def some_rule_within(
    sample: Sample, limits: Limits, budget: Budget, *, hint: Positions = (), conflicts: Conflicts = NO_CONFLICTS
) -> bool:
    """`hint` names positives that may be incompatible."""
    checker = checker_for(sample.rule_class.family)
    if limits.errors:
        sample, forced = sample.netted
        limits = replace(limits, errors=limits.errors - forced)
    if limits.errors < 0:
        return False
    weights = sample.examples.weights.tolist()
    by_place = {
        place: {sample.rows[at] for at in rows}
        for place, rows in conflicts.by_place.items()
        if all(at in sample.rows for at in rows)
    }
    branching, known = conflicts.branching, [sorted(rows) for rows in by_place.values()]
    if branching and shows_heavier(branching, limits.errors, by_place, sample.rows, weights, budget):
        return False
    if known and hitting_sets_weigh(limits.errors + 1, known, weights, budget):
        return False
    if limits.on_size:
        return checker.has_small_rule(sample, limits, budget, hint)
    if limits.errors == 0 or sample.rule_class.unrestricted:
        return fits(sample, budget, hint)
    if limits.errors >= sum(weights):
        return True
    if (answer := checker.errs_at_most(sample, limits.errors, budget)) is not None:
        return answer
    return _can_hit_conflicts(sample, limits.errors, known, budget)
