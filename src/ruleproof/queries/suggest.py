"""The row to label next: the one on which fitting rules are most evenly split (query by committee)."""

from dataclasses import dataclass, replace

import numpy as np

from ruleproof.errors import NoRuleFits, OutOfTime
from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Verdict
from ruleproof.model.rules import Rule
from ruleproof.model.rules.formulas import Term
from ruleproof.model.tightest import tightest_term
from ruleproof.queries.composing import Composed, composed
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.aims import solver_for
from ruleproof.selection.question import Question
from ruleproof.selection.rich import for_new_rows
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.table.examples import Examples, with_new_rows
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Table

_SAMPLED_CONJUNCTIONS = 200
_GIBBS_SWEEPS = 12
_EXPECTED_LITERALS = 2
_NEAREST_ROWS = 20_000
_NEAREST_PATTERNS = 1000
_RANKED_ROWS = 25_000
_MOST_TESTS = 50_000_000  # of a condition on a row
_COMMITTEE = 24
_INVENTED_LABELS = 2  # that each member must also fit, which spreads the committee out
_ROWS_COMPARED = 200
_CELLS_COMPARED = 200_000_000
_SEEDS = 1 << 30


@dataclass(frozen=True)
class Query:
    """`row` is None if no row was found on which fitting rules differ; `determined` says that there is none."""

    row: Table | None = None
    determined: bool = False
    accepting: Rule | None = None
    rejecting: Rule | None = None


def _any_fit(examples: Examples, rule_class: RuleClass, seed: int, budget: Budget) -> Rule | None:
    best = Solver(Problem.on(examples, rule_class, seed)).decide(budget).best
    return best.rule if best else None


def _nearest_patterns(excludes: Mask) -> Array:
    """Of the literals that exclude each row, the smallest distinct sets, which are the ones that bind."""
    nearest = excludes[:, np.argsort(excludes.sum(axis=0), kind="stable")[:_NEAREST_ROWS]]
    patterns = np.unique(nearest, axis=1)
    return patterns[:, np.argsort(patterns.sum(axis=0), kind="stable")[:_NEAREST_PATTERNS]].astype(np.int32)


def _conjunction_votes(
    tightest: Term, others: Table, rows: Table, random: np.random.Generator, budget: Budget
) -> Array:
    """Gibbs sampling over the subsets of the tightest term that exclude `others`. The prior expects few literals."""
    if not tightest:
        return np.ones(rows.rows)
    excludes = _nearest_patterns(np.array([~condition.evaluate(others) for condition in tightest]))
    prior = min(0.5, _EXPECTED_LITERALS / len(others.columns))
    members = np.ones((_SAMPLED_CONJUNCTIONS, len(tightest)), bool)
    times_excluded = np.tile(excludes.sum(axis=0), (_SAMPLED_CONJUNCTIONS, 1))
    for at in np.concatenate([random.permutation(len(tightest)) for _ in range(_GIBBS_SWEEPS)]).tolist():
        if budget.over:
            break
        times_excluded -= members[:, at, None] * excludes[at]
        needed = (times_excluded == 0).any(axis=1)
        members[:, at] = needed | (random.random(_SAMPLED_CONJUNCTIONS) < prior)
        times_excluded += members[:, at, None] * excludes[at]
    fails = np.array([~condition.evaluate(rows) for condition in tightest], np.float32)
    return (members.astype(np.float32) @ fails == 0).mean(axis=0)


def _committee_votes(
    training: Examples, rule_class: RuleClass, rule: Rule, rows: Table, random: np.random.Generator, budget: Budget
) -> Array:
    committee = [rule]
    for _ in range(_COMMITTEE):
        if budget.over:
            break
        extra = rows.take(random.choice(rows.rows, min(_INVENTED_LABELS, rows.rows), replace=False))
        both = with_new_rows(training, extra, random.random(extra.rows) < 0.5)
        if member := _any_fit(both, rule_class, int(random.integers(_SEEDS)), budget):
            committee.append(member)
    return np.mean([member.evaluate(rows) for member in committee], axis=0)


def _likeness(training: Examples, rows: Table) -> Array:
    """How many cells each row shares with the latest labelled row most like it."""
    shared = np.zeros((rows.rows, min(len(training), _ROWS_COMPARED)), np.int32)
    columns = max(1, _CELLS_COMPARED // max(1, shared.size))
    for value, labelled in zip(rows.values[:columns], training.table.values[:columns], strict=True):
        shared += value[:, None] == labelled[-shared.shape[1] :]
    return shared.max(axis=1)


def _next_query(problem: Problem, rule: Rule, pool: Table | None, budget: Budget) -> Query:
    """`rule` fits the problem's table."""
    random, rule_class = np.random.default_rng((problem.seed, problem.source.rows)), problem.rule_class
    training = problem.source.distinct_examples(problem.task)
    covered = ~training.labels if rule_class.dual else training.labels  # by the terms of the rule, or of its negation
    is_conjunction = rule_class.family.name == "conjunction"
    if pool is None:
        one_term = is_conjunction and rule_class.rich is None
        rows, exhaustive = composed(training.table, covered, random, one_term=one_term)
    else:
        rows, exhaustive = Composed(pool, exhaustive=True)

    # Only so many are ranked. The rest of a large pool follows them, and is still searched for a row in doubt.
    order = np.arange(rows.rows) if rows.rows <= _RANKED_ROWS else random.permutation(rows.rows)
    ranked, voting = rows.take(order[:_RANKED_ROWS]), budget.child(POLICY.committee)
    tightest = tightest_term(training.table.take(covered), rule_class.primal.signs) if is_conjunction else None
    if not covered.any():  # until a row is covered, all that helps is to explore
        votes = np.zeros(ranked.rows)
    elif tightest is not None and len(tightest) * (len(training) + ranked.rows) <= _MOST_TESTS:
        votes = _conjunction_votes(tightest, training.table.take(~covered), ranked, random, voting)
    else:
        votes = _committee_votes(training, rule_class, rule, ranked, random, voting)
    order[:_RANKED_ROWS] = order[np.lexsort((_likeness(training, ranked), np.abs(votes - 0.5)))]
    rows = rows.take(order)

    labels = rule.evaluate(rows)
    asking = Solver(Problem(source=problem.source, task=problem.task, rule_class=rule_class))
    agreement = asking.agreement(Examples(rows, labels, np.ones(rows.rows, np.int64)), budget, until_first_doubt=True)
    if all(agreement):
        return Query(determined=exhaustive and len(agreement) == rows.rows)
    doubted = np.array([len(agreement) - 1])
    row = rows.take(doubted)
    rival = _any_fit(with_new_rows(training, row, ~labels[doubted]), rule_class, 0, budget)
    if rival is None:
        return Query()
    accepting, rejecting = (rule, rival) if labels[doubted[0]] else (rival, rule)
    return Query(row, accepting=accepting, rejecting=rejecting)


def suggest(question: Question, pool: Table | None, budget: Budget) -> tuple[Answer, Query]:
    """With the answer that holds a rule that fits."""
    with budget.child(POLICY.rule_to_suggest_from) as learning:
        answer = solver_for(question, learning).find_rule(learning)
    problem = answer.problem
    if answer.best is None:
        name, consequence = problem.rule_class.name, "so there is nothing to narrow down"
        if answer.verdict is Verdict.NONE:
            raise NoRuleFits(f"no {name} fits these rows, {consequence}; 'learn' shows why")
        raise OutOfTime(f"no {name} was found in time, {consequence}; raise --time-limit")
    if problem.rule_class.rich is not None:
        problem = replace(problem, rule_class=for_new_rows(problem.rule_class, problem.source, pool, budget))
    return answer, _next_query(problem, answer.rule, pool, budget)
