"""Several labels: one list, tree or set of points under `auto`, and otherwise a rule for each against the rest."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Allowance, Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.aims import recommend
from ruleproof.selection.auto import best_description
from ruleproof.selection.certifying import substitutes
from ruleproof.selection.completeness import lists_every_combination
from ruleproof.selection.label_lines import ALWAYS, NEVER, classifier_of
from ruleproof.selection.leaks import leak_in_list
from ruleproof.selection.question import Leak, Question, Recommendation, SearchStatus
from ruleproof.selection.risk import seconds_before_risks
from ruleproof.selection.tested_list import LearnedLabels, list_from_all_rows, shortest_from_all_rows, shortest_tested
from ruleproof.selection.verdicts import Verdicts
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left


class LabelAnswers(NamedTuple):
    by_label: dict[int, Recommendation]  # by place in the schema; in a list, in its order; of a tree or points, none
    learned: LearnedLabels | None = None  # unless each label has a rule against the rest
    complete: bool = False  # the table lists every combination of its columns' values
    leak: Leak | None = None


def _has_contradiction(source: RowSource) -> bool:
    batch = source.all_rows()
    groups = source.task(source.schema.labels[0]).examples(replace(batch, weights=None)).groups
    return bool((batch.labels != batch.labels[groups]).any())


def _of_line(question: Question, rule: Rule, budget: Budget, *, is_noisy: bool) -> Recommendation:
    verdicts = Verdicts(question, budget, rule.size.literals if is_noisy else math.inf)
    solver = verdicts.for_rule(rule).adopted(rule)
    shown = substitutes(solver, question.request)
    return Recommendation(solver.answer, status=SearchStatus(), tried=verdicts.answers, substitutes=shown)


def _answers_for_lines(
    source: RowSource, learned: LearnedLabels, request: Request, budget: Budget, *, exactly: bool
) -> dict[int, Recommendation]:
    """Each line's rule as the answer for the rows that reach it. With `exactly`, an exact rule is sought instead."""
    lines = learned.lines
    left, waiting, answers = source, deque(lines), dict[int, Recommendation]()
    while waiting:
        line = waiting.popleft()
        label = source.schema.labels[line.label]
        question = Question.of(left, label, request)
        with budget.child(Allowance(f"the line for {label}", 1 / max(1, len(waiting)), plan=1 / len(lines))) as turn:
            if exactly and waiting:
                found = replace(best_description(question, turn, complete=True), tradeoff=(), draw=None, complete=False)
            else:
                found = _of_line(question, line.rule, turn, is_noisy=learned.is_noisy)
        best = found.answer.best
        takes_all = best is not None and not best.tally.rows[:, 0].sum()
        if takes_all and waiting:  # so it is the fallback, and the others have no rule
            waiting = deque([*(replace(later, rule=NEVER) for later in waiting), replace(line, rule=ALWAYS)])
            exactly = False
            continue
        answers[line.label] = found
        if best is not None and best.size.literals:
            left = rows_left(left, best.rule)
    return answers


def _as_one(source: RowSource, request: Request, budget: Budget) -> LabelAnswers:
    complete, is_small = lists_every_combination(source), source.rows < POLICY.fewest_rows_to_hold_out
    is_limited = request.restrictions.max_conditions is not None
    exactly = not is_limited and (is_small or complete) and not _has_contradiction(source)
    has_no_use_for_a_test = complete or source.schema.weight is not None
    learn = list_from_all_rows if exactly else shortest_from_all_rows if has_no_use_for_a_test else shortest_tested
    with budget.child(POLICY.label_list_of_a_truth_table if exactly else POLICY.label_list) as searching:
        learned = learn(source, request, searching)
    lines, status, test = learned.lines, learned.status, learned.test
    answers = {} if learned.joint else _answers_for_lines(source, learned, request, budget, exactly=exactly)
    leak = test and leak_in_list(classifier_of(lines), test.split.drawn, source.schema, request, budget)
    learned = learned._replace(status=replace(status, ended=status.ended or exactly))
    return LabelAnswers(answers, learned, complete, leak)


def recommend_for_labels(source: RowSource, request: Request, budget: Budget) -> LabelAnswers:
    if request.seeks_description:
        return _as_one(source, request, budget)
    labels, answers = source.schema.labels, {}
    budget = budget.child(seconds=seconds_before_risks(budget)) if request.best_fit else budget
    for at, label in enumerate(labels):
        with budget.child(Allowance(f"the rule for {label}", 1 / (len(labels) - at), plan=1 / len(labels))) as turn:
            answers[at] = recommend(Question.of(source, label, request), turn)
    return LabelAnswers(answers)
