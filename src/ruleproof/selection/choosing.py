"""Choosing between the best short rule with its exceptions and the classes' exact rules, by description length."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ruleproof import limits
from ruleproof.guarantees.memorising import memorises
from ruleproof.model.classes import Derived, class_named
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Rule
from ruleproof.model.rules.halfspace import Halfspace
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Candidate, worth_reading
from ruleproof.selection.counting import counts_on_table
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.frontier import Frontier
from ruleproof.selection.question import Question
from ruleproof.selection.rich import around
from ruleproof.selection.thresholds import with_best_thresholds
from ruleproof.selection.verdicts import Verdicts
from ruleproof.solve.solver import Solver


@dataclass(frozen=True, eq=False)
class Choice:
    solver: Solver  # whose best rule is the one chosen
    verdicts: Verdicts
    frontier: Frontier
    is_from_frontier: bool  # or else it is the exact rule of a class


def _with_best_thresholds(question: Question, frontier: Frontier, candidate: Candidate, budget: Budget) -> Candidate:
    """A nearly exact rule errs mostly by its thresholds, if a sample or a card's log loss has set them."""
    source, task = question.source, question.task
    was_sampled = frontier.hold_out.drawn.table.rows < source.rows
    is_rough = was_sampled or candidate.rule.form == "scorecard"
    if is_rough and candidate.cost <= POLICY.nearly_exact * frontier.candidates[0].cost:
        with suppress(TimeUp):
            moved = with_best_thresholds(candidate.rule, source, task, budget)
            before, after = counts_on_table([candidate.rule, moved], source, task, budget).costs
            if after < before or (was_sampled and after == before):
                return Candidate(moved, after, frontier.mdl.length(moved, after))
    return candidate


def _best_short_rule(frontier: Frontier, most_conditions: int | None) -> Candidate:
    if most_conditions is None:
        return worth_reading(frontier.candidates)
    return [candidate for candidate in frontier.candidates if candidate.literals <= most_conditions][-1]


def _longest_wanted(question: Question, frontier: Frontier, short: Candidate, *, complete: bool) -> float:
    """Of an exact rule, in literals."""
    is_sample = not complete and question.source.rows >= POLICY.fewest_rows_to_hold_out
    if not is_sample or short.cost <= POLICY.all_but_exact * frontier.candidates[0].cost:
        return math.inf
    return POLICY.exact_rule_share * short.length / frontier.mdl.cheap_condition


def _better_exact_rule(
    verdicts: Verdicts, short: Candidate, mdl: DescriptionLength, *, complete: bool
) -> Solver | None:
    question = verdicts.question
    source, is_limited = question.source, question.request.restrictions.max_conditions is not None
    verdicts.climb()
    if short.cost == 0 and verdicts.speak_of(short.rule):
        verdicts.adopted(short.rule)
        verdicts.simplify_contenders()
        return verdicts.shortest_exact()
    if complete and short.cost and verdicts.shortest_exact() is None and not is_limited:
        verdicts.decided(class_named("dnf"), POLICY.deciding_truth_table_work)

    # A handful of rows is an exercise and no sample, and its exact rule is wanted unless that only lists them.
    wants_exact = short.cost > 0 and (complete or source.rows < POLICY.fewest_rows_to_hold_out)

    def is_within(factor: float) -> bool:
        shortest = verdicts.shortest_exact()
        return shortest is not None and mdl.rule(shortest.answer.rule) <= factor * short.length

    if not wants_exact and is_within(POLICY.hopeless) and not is_within(POLICY.within_reach):
        verdicts.simplify_contenders(POLICY.trial_share)
    if wants_exact or is_within(POLICY.within_reach):
        verdicts.simplify_contenders()
    exact = verdicts.shortest_exact()
    if wants_exact and complete:
        return exact
    if wants_exact and exact and not memorises(exact.answer.rule, source.rows, source.rows_of(question.task)):
        return exact

    def is_better(rule: Rule) -> bool:
        """`b - a > 500` reads better than the half-space that says the same."""
        reads_worse = isinstance(rule, Halfspace) and not short.cost and rule.size.literals > short.literals
        return mdl.rule(rule) < short.length and not reads_worse

    return verdicts.shortest_exact(is_better)


def adopted(verdicts: Verdicts, rule: Rule, mdl: DescriptionLength) -> Solver:
    """Among so many derived conditions, a smaller exact rule may be chance. It must be a shorter description too."""
    solver = verdicts.for_rule(rule).adopted(rule)
    if rule.is_basic or solver.answer.verdict is not Verdict.FOUND:
        return solver
    before = solver.answer
    simplest = verdicts.as_preferred(solver, verdicts.budget_for(POLICY.simplifying_promising_work))
    if mdl.rule(simplest.answer.rule) <= mdl.rule(rule):
        return simplest
    solver.exchange(before.rule)
    return solver


def _has_outgrown(simplest: Rule, short: Candidate, mdl: DescriptionLength) -> bool:
    """A class's simplest rule has the fewest terms, which may take far more conditions than a short exact rule."""
    return not short.cost and simplest.size.literals > short.literals and mdl.rule(simplest) > mdl.rule(short.rule)


def _for_verdicts(question: Question, short: Candidate, derived: Sequence[Derived], budget: Budget) -> Question:
    """Over rich conditions where an exact rule may lie in text or lists, as basic ones are blind to those."""
    source = question.source
    if not source.schema.has_contents or (short.rule.is_basic and not short.cost):
        return question
    rich = around(short.rule, question, budget, derived)
    tries_all = rich.request.rich is not None and not rich.request.rich.untried
    return rich if tries_all or not short.rule.is_basic or source.rows < POLICY.fewest_rows_to_hold_out else question


def choose(
    question: Question, frontier: Frontier, derived: Sequence[Derived], budget: Budget, *, complete: bool
) -> Choice:
    """`derived` promise most. `complete` says that the table lists every combination, so only an exact rule will do."""
    rough = _best_short_rule(frontier, question.request.restrictions.max_conditions)
    short = _with_best_thresholds(question, frontier, rough, budget)
    frontier = replace(frontier, candidates=[short if each is rough else each for each in frontier.candidates])
    question = _for_verdicts(question, short, derived, budget)
    verdicts = Verdicts(question, budget, _longest_wanted(question, frontier, short, complete=complete))
    exact = _better_exact_rule(verdicts, short, frontier.mdl, complete=complete)
    if exact is not None:
        patience = math.inf
        if exact.answer.rule.size.literals > limits.SHORT_RULE and not complete:
            budget, patience = budget.child(POLICY.simplifying_long_rule), POLICY.long_rule_patience * budget.plan
        exact = verdicts.as_preferred(exact, budget, patience=patience)
        if question.request.prefer != "simplest" or not _has_outgrown(exact.answer.rule, short, frontier.mdl):
            return Choice(exact, verdicts, frontier, is_from_frontier=False)
    return Choice(adopted(verdicts, short.rule, frontier.mdl), verdicts, frontier, is_from_frontier=True)
