"""Any family's learner, under a limit on the number of literals.

The limited class lies inside the whole one. So rows that no rule of the whole class fits are a witness for it, and so
are rows that need more terms or literals than it allows. Every lower bound for the whole class holds for it too.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Self

import numpy as np

from ruleproof.model.certificates import Certificate, ConstantsErr, Exhaustion
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime import costs
from ruleproof.runtime.budget import METERED, Budget, TimeUp
from ruleproof.search.bounds import EXACT_RULES, Measure, Scope
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps, Strategy, drain, run_portfolio
from ruleproof.search.shrinking import shrink
from ruleproof.table.examples import Examples, Rows

_HEAD_START = 0.3  # of work for the direct search, as deciding the whole class cannot take turns


class FewLiteralsLearner(Learner):
    def __init__(self, kind: type[Learner], rule_class: RuleClass, examples: Examples, seed: int) -> None:
        super().__init__(rule_class, examples, seed)
        self.kind = kind
        self.most_literals = rule_class.max_literals or 0
        self.most_terms = 1 if rule_class.one_term else rule_class.most_terms or 0
        self.whole = kind(replace(rule_class, max_literals=None), examples, seed)
        self.limited = kind(rule_class, examples, seed)

    def restricted(self, rows: Rows) -> Self:
        return type(self)(self.kind, self.rule_class, self.examples.take(rows), self.seed)

    def _shorten(self, shortest: Incumbent, budget: Budget) -> Steps[InfeasibleSubset | None]:
        """Decide the whole class, and simplify its rule. Yields whenever `shortest` may have changed."""
        meter = budget.child(METERED)
        rule = self.whole.decide(meter)
        if isinstance(rule, InfeasibleSubset):
            return replace(rule, irreducible=False)  # fewer rows may already need too many literals
        shortest.offer(self.rule_class.size(rule), lambda: rule)
        shortest.bounds.prove_from_constants(self.rule_class, self.examples.label_weights, most_errors=0)
        yield meter.spent + costs.REFIT
        if not shortest.is_simplest:
            yield from self.whole.simplify(shortest, budget)
        yield costs.CALL
        return None

    def _settled_by(self, shortest: Incumbent) -> Rule | InfeasibleSubset | None:
        if shortest.build is not None and shortest.size.literals <= self.most_literals:
            return shortest.build()
        terms = shortest.bounds.best(Measure.TERMS, EXACT_RULES)
        literals = shortest.bounds.best(Measure.LITERALS, Scope(0, self.most_terms))
        for bound, most in ((terms, self.most_terms), (literals, self.most_literals)):
            if bound is not None and bound.at_least > most:
                rows = self.rows_of(bound.evidence)
                certificate = bound.evidence.certificate  # that the constants err is said of a table, not of a witness
                return InfeasibleSubset(rows, Exhaustion() if isinstance(certificate, ConstantsErr) else certificate)
        return None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        answers, shortest = list[Rule | InfeasibleSubset](), Incumbent()

        def directly() -> Steps[None]:
            if (answer := (yield from self.limited.decide_within_limit(budget))) is not None:
                answers.append(answer)

        def by_shortening() -> Steps[None]:
            if (subset := (yield from self._shorten(shortest, budget))) is not None:
                answers.append(subset)

        def settled() -> bool:
            if not answers and (answer := self._settled_by(shortest)) is not None:
                answers.append(answer)
            return bool(answers)

        if (pair := self.contradiction()) is not None:
            return replace(pair, irreducible=False)
        direct, spent = directly(), 0.0
        for work in direct:
            budget.charge(work)
            budget.check()
            if (spent := spent + work) > _HEAD_START:
                break
        with closing(by_shortening()) as shortening:
            drain(run_portfolio([Strategy(shortening), Strategy(direct)], settled), budget)
        if not settled():  # both gave up, so no more time would help
            raise TimeUp
        return answers[0]

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        if self.examples.labels[rows].all():  # every class can accept a set of rows
            return None
        return super().infeasible_among(rows, budget)

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        """The checker needs the certificate of the rows that are left, where its own search would be too slow."""
        certificates: dict[bytes, Certificate] = {np.sort(subset.rows).tobytes(): subset.certificate}

        def infeasible_rows(rows: Rows) -> Rows | None:
            if (smaller := self.infeasible_among(rows, budget)) is None:
                return None
            certificates[np.sort(smaller.rows).tobytes()] = smaller.certificate
            return smaller.rows

        rows, finished = shrink(subset.rows, infeasible_rows, budget)
        return InfeasibleSubset(rows, certificates.get(rows.tobytes(), Exhaustion()), irreducible=finished)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        shortest = Incumbent()
        with closing(self._shorten(shortest, budget)) as steps:
            for work in steps:
                incumbent.bounds.adopt(shortest.bounds)
                if shortest.build is not None and shortest.size.literals <= self.most_literals:
                    incumbent.offer(shortest.size, shortest.build)
                yield work
        # The simplest rule of the whole class may be too long, and then only the limited search can finish.
        if not incumbent.is_simplest:
            yield from self.limited.simplify_within(incumbent, budget)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        return self.limited.approximate(sink, budget)

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        return self.limited.minimise_errors(incumbent, budget)

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        return self.limited.simplify_within(incumbent, budget)

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        return self.whole.alternatives(size, errors, budget)

    def substitutes(self, rule: Rule) -> Iterator[tuple[Condition, Condition]]:
        return self.whole.substitutes(rule)
