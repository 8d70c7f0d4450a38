"""Reductions. Each turns a problem into one that learners can take, and turns what they find back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ruleproof.model.certificates import ConstantsErr, Contradictions, Evidence, Exhaustion
from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Witness
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.formulas import negation
from ruleproof.search.bounds import EVERY_RULE, Bound, Bounds, Measure
from ruleproof.search.learner import Learner
from ruleproof.solve.answer import Answer, CountedRule
from ruleproof.solve.core import new_learner
from ruleproof.solve.problem import Problem
from ruleproof.table.examples import Examples
from ruleproof.table.table import Column


class Duality:
    """A CNF is the negation of a DNF of the same size, which errs on the same rows once the labels are swapped.

    So bounds and witnesses carry over as they are, and only rules and labels need turning. Turning twice changes
    nothing, and for a class that is no dual, neither does turning once.
    """

    def __init__(self, rule_class: RuleClass, columns: Sequence[Column]) -> None:
        self.is_dual = rule_class.dual
        self.columns = columns
        self.with_zeros = rule_class.rich.with_zeros if rule_class.rich else frozenset()

    def problem(self, problem: Problem) -> Problem:
        if not self.is_dual:
            return problem
        return replace(problem, task=problem.task.complement(), rule_class=problem.rule_class.primal)

    def examples(self, examples: Examples) -> Examples:
        return examples.complement() if self.is_dual else examples

    def rule(self, rule: Rule) -> Rule:
        if not self.is_dual:
            return rule
        if not isinstance(rule, Dnf | Cnf):
            raise TypeError(f"a {rule.form} has no dual")
        return negation(rule, self.columns, self.with_zeros)

    def condition(self, condition: Condition) -> Condition:
        return self.rule(Dnf(((condition,),))).conditions[0]

    def counted(self, best: CountedRule) -> CountedRule:
        return CountedRule(self.rule(best.rule), best.size, best.tally.complement()) if self.is_dual else best


class Netting:
    """Every rule gives equal rows one label, so its cost is `forced` plus its cost on the netted `rows`."""

    def __init__(self, examples: Examples, rule_class: RuleClass) -> None:
        self.before = examples
        self.rule_class = rule_class
        self.rows, self.forced = examples.netted()
        if not len(self.rows):
            # Every row cancels another, so all rules tie. Leave one, of no weight, that the smallest rule fits.
            label = np.array([rule_class.one_term])
            self.rows = replace(examples.take(slice(0, 1)), labels=label, weights=np.zeros(1, np.int64))

    def learner(self, seed: int) -> Learner:
        learner = new_learner(self.rule_class, self.rows, seed)
        learner.before_netting = self.before
        return learner

    @property
    def forced_bound(self) -> Bound:
        return Bound(Measure.ERRORS, self.forced, EVERY_RULE, Evidence(Contradictions()))

    def apply(self, bounds: Bounds) -> Iterator[Bound]:
        """Its bounds on size, in terms of the netted rows."""
        for bound in bounds:
            if (most_errors := bound.scope.most_errors) is not None and most_errors >= self.forced:
                yield replace(bound, scope=bound.scope._replace(most_errors=most_errors - self.forced))

    def invert(self, bounds: Bounds) -> Iterator[Bound]:
        """A netted row stands for several, so evidence that depends on weights must take in all the examples."""
        yield self.forced_bound
        for bound in bounds:
            on_all_rows = replace(bound.evidence, rows=None)
            if bound.scope.most_errors is None:
                at_least = bound.at_least + self.forced if bound.measure is Measure.ERRORS else bound.at_least
                yield replace(bound, at_least=at_least, evidence=on_all_rows)
            else:
                scope = bound.scope._replace(most_errors=bound.scope.most_errors + self.forced)
                yield replace(bound, scope=scope, evidence=on_all_rows if scope.most_errors else bound.evidence)


def for_untried_conditions(answer: Answer, rows: Examples) -> Answer:
    """Of what was proved with some conditions, that which holds whatever others there are.

    That is what the constants show, and that two equal rows differ in label, unless some columns were not read.
    """
    bounds = Bounds(bound for bound in answer.bounds if isinstance(bound.evidence.certificate, ConstantsErr))
    witness = None
    if answer.problem.source.schema.untried_columns:
        return replace(answer, bounds=bounds, witness=None, forced=None)
    if rows.table.contents:  # the search took rows for equal that another needle would part
        answer = replace(answer, forced=None)
    if not answer.problem.allowed and (pair := rows.whole_contradiction) is not None:
        positions = tuple(sorted(rows.positions(pair)))
        witness = Witness.of(positions, Exhaustion(), irreducible=True)
        errors = int(rows.weights_at(positions).min())
        lightest = Bound(Measure.ERRORS, errors, EVERY_RULE, Evidence(Contradictions(), positions))
        bounds.adopt([lightest] if answer.forced is None else [answer.forced, lightest])
    return replace(answer, bounds=bounds, witness=witness)
