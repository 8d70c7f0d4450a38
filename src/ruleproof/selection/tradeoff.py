"""Rules of every size, learned from three quarters of the rows and judged on the rest."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ruleproof.guarantees.splitting import split_rows
from ruleproof.model.classes import RuleClass, class_named
from ruleproof.model.findings import HeldOut, Tradeoff
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.solve import Answer, BestAtEachSize, Problem, solve
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import source_of_examples
from ruleproof.sources.task import BinaryTask, balanced_task
from ruleproof.table.examples import Examples

MOST_LITERALS = 24
FEWEST_ROWS = 40
_FEWEST_DRAWN = 1000
_MOST_DRAWN = 60_000
_DRAWN_CELLS = 1_000_000
_MOST_HALFSPACE_CELLS = 20_000_000
_HALFSPACE_SHARE = 0.25
# The estimate of a rule's error on new rows
_OPTIMISM_A_WEIGHT = 2  # the training errors that choosing one hides, in units of the root of the error rate
_OPTIMISM_A_CONDITION = 5
_MOST_OPTIMISTIC_ERROR = 0.25
_TOLL_A_LITERAL = 0.004  # a share of the error
_MOST_TOLLED_ERROR = 0.2


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: Rule
    rule_class: RuleClass
    training_error: float
    held_out_error: float
    held_out_mistakes: int
    exact: bool = False  # stands for the exact rule of its class, and was learned like it but without the held-out rows

    @property
    def literals(self) -> int:
        return self.rule.size.literals


def _in_narrowest_class(rule: Rule, searched: RuleClass) -> tuple[Rule, RuleClass]:
    """Clauses of one condition each are a conjunction, and such terms a disjunction."""
    if not isinstance(rule, Dnf | Cnf):
        return rule, searched
    if len(rule.parts) > 1 and all(len(part) == 1 for part in rule.parts):
        rule = Dnf((rule.conditions,)) if isinstance(rule, Cnf) else Cnf((rule.conditions,))
    single, several = ("disjunction", "clause-cnf") if isinstance(rule, Cnf) else ("conjunction", "term-dnf")
    return rule, class_named(single if len(rule.parts) <= 1 else f"{len(rule.parts)}-{several}")


def _error_share(rule: Rule, rows: Examples) -> float:
    return rows.cost(rule.evaluate(rows.table)) / int(rows.weights.sum())


class Split:
    """Candidates are learned from `training` alone, so that the held-out rows can vouch for them.

    With few rows none are held out, and `draw` is None.
    """

    def __init__(self, source: RowSource, task: BinaryTask, seed: int, *, balanced: bool) -> None:
        drawn = min(source.rows, max(_FEWEST_DRAWN, min(_MOST_DRAWN, _DRAWN_CELLS // len(source.schema.columns))))
        ranks = split_rows(source.rows, drawn, seed)
        batch = source.fetch(source.positions(np.concatenate(ranks)))
        rows = task.examples(batch)
        is_held_out = np.isin(rows.table.positions, source.positions(ranks.held_out))
        self.draw: HeldOut | None = None
        self.training = self.held_out = rows
        if len(rows) >= FEWEST_ROWS and is_held_out.any() and not is_held_out.all():
            self.draw = HeldOut(seed, drawn, ranks.checksum)
            self.training, self.held_out = rows.take(~is_held_out), rows.take(is_held_out)
            batch = batch.take(np.isin(batch.table.positions, source.positions(ranks.training)))
        # The task's balance was struck over all rows, the held-out ones too.
        own_source, own_task = source_of_examples(BinaryTask(task.label).examples(batch))
        if balanced:
            weights = own_task.examples(own_source.batch).label_weights
            if all(weights.values()):
                own_task = balanced_task(own_source.schema, own_task.label, weights[True], weights[False])
        self._problem = Problem(source=own_source, task=own_task, rule_class=class_named("dnf"), seed=seed)

    def _judged(self, rule: Rule, rule_class: RuleClass) -> Candidate:
        mistakes = int(np.count_nonzero(rule.evaluate(self.held_out.table) != self.held_out.labels))
        return Candidate(
            rule, rule_class, _error_share(rule, self.training), _error_share(rule, self.held_out), mistakes
        )

    def stand_in(self, rule_class: RuleClass, budget: Budget) -> Candidate | None:
        """An exact rule has seen every row, so judge one that was learned the same way without the held-out ones."""
        best = solve(replace(self._problem, rule_class=rule_class, shrink_witness=False), budget).best
        return None if best is None else replace(self._judged(best.rule, rule_class), exact=True)

    def candidates(self, budget: Budget, work: float, *, with_halfspaces: bool) -> list[Candidate]:
        """Each class searched gets at most so much work."""
        shares = {"dnf": 0.5, "cnf": 1.0}  # of the time then left
        cells = self._problem.source.schema.one_hot_columns * len(self.training)
        if with_halfspaces and cells <= _MOST_HALFSPACE_CELLS and not budget.over:
            shares = {"halfspace": _HALFSPACE_SHARE} | shares
        candidates = []
        answer: Answer | None = None
        for name, share in shares.items():
            budget.report(f"weighing size against errors: {name}")
            searched, question = class_named(name), BestAtEachSize(MOST_LITERALS, 300)
            problem = replace(self._problem, rule_class=searched, question=question, earlier=answer)
            answer = solve(problem, budget.part(budget.seconds_left * share, work))
            for rule in answer.by_size.rules:
                if rule.size.literals > 1 or not searched.traits.linear:  # one weight says no more than one condition
                    candidates.append(self._judged(*_in_narrowest_class(rule, searched)))
        return candidates

    def score(self, candidate: Candidate) -> float:
        """The error to expect on new rows, and a toll on length that shrinks as the evidence grows.

        The held-out error is unbiased but noisy; the training error is steadier, once each literal's optimism is added.
        """
        error = max(candidate.held_out_error, 0.5 / len(self.held_out))
        a_literal = _OPTIMISM_A_WEIGHT if candidate.rule_class.traits.linear else _OPTIMISM_A_CONDITION
        optimism = candidate.literals * a_literal * math.sqrt(min(error, _MOST_OPTIMISTIC_ERROR)) / len(self.training)
        estimate = (candidate.held_out_error + candidate.training_error + optimism) / 2
        return estimate + candidate.literals * _TOLL_A_LITERAL * min(error, _MOST_TOLLED_ERROR)


def table_of(candidates: list[Candidate], chosen: Candidate) -> tuple[Tradeoff, ...]:
    """The rule that errs least in training at each length, where it beats all shorter ones; the chosen; the exact."""
    rows, least_error = [], math.inf
    for each in sorted(candidates, key=lambda c: (c.literals, c is not chosen, c.training_error, c.rule.size.terms)):
        if each.training_error < least_error or each is chosen or each.exact:
            terms, literals = each.rule_class.size(each.rule)
            errors = each.training_error, each.held_out_error
            rows.append(Tradeoff(each.rule_class.name, terms, literals, *errors, each is chosen, each.exact, each.rule))
            least_error = min(least_error, each.training_error)
    return tuple(rows)
