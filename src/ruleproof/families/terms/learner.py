"""What the learners on bit planes share."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ruleproof.families.terms.solution import Solution
from ruleproof.features import decoding
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.features.packing import Bits
from ruleproof.features.set_writings import with_sets_as_long
from ruleproof.model.certificates import Evidence, SatRefutation
from ruleproof.model.rules import Dnf, Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.formulas import all_hold
from ruleproof.runtime.budget import METERED, Budget
from ruleproof.search.bounds import EVERY_RULE, Measure
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps, drain
from ruleproof.table.schema import Schema

if TYPE_CHECKING:
    from ruleproof.families.terms.sat_model import TermModel
    from ruleproof.families.terms.smallest import SizeQuestion

_INCOMPATIBLE_CANDIDATES = 400
_TINY_TABLE = 64  # rows
_HEAD_START = 0.25  # of work
_BITS_A_CELL = 64
_CLIQUE_STEPS = 400
_SUBSTITUTES_TRIED = 2000


class TermLearner(Learner):
    """For rules that are DNFs, unless a subclass says otherwise. Solvers and kernels are imported when first needed."""

    lists_alternatives_that_err = True

    @classmethod
    def cells_a_row(cls, schema: Schema) -> int:
        """Each category takes two bit planes, so a column of thousands makes the core smaller."""
        return len(schema.columns) + 2 * (schema.one_hot_columns - len(schema.columns)) // _BITS_A_CELL

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.examples, self.rule_class)

    @property
    def head_start_of_sat(self) -> float:
        """It settles a tiny table alone, and the kernels of the other strategies then need not be compiled."""
        return _HEAD_START if len(self.examples) <= _TINY_TABLE else 0.0

    def rule(self, solution: Solution, encoding: Encoding | None = None) -> Rule:
        return decoding.dnf(encoding or self.encoding, solution.terms)

    def _shortened(self, term: CutVector, rejected: Bits) -> CutVector:
        """Loosening a set makes it longer, so it is tightened again around the positives that it had."""
        encoding = self.encoding
        prime = encoding.neg.prime(term, rejected)
        if not encoding.has_sets:
            return prime
        return min(encoding.with_sets(prime, encoding.pos.covered(term)), term, key=encoding.width)

    def tidy(self, solution: Solution) -> Solution:
        """The solution with nothing left to drop, and no new mistake."""
        encoding = self.encoding
        rejected = encoding.neg.missed(solution.terms)
        terms = [self._shortened(term, rejected) for term in solution.terms]
        needed = encoding.irredundant(terms)
        return Solution.of_terms(needed if needed or encoding.has_empty_rule else terms)

    def offer(self, sink: SolutionSink, solution: Solution) -> None:
        solution = self.tidy(solution)
        size = self.encoding.size(solution.terms)
        if self.rule_class.one_term:
            size = Size(1, size.literals)
        sink.offer(size, partial(self.rule, solution), solution.cost(self.encoding))

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        return self.local_search(self.encoding, sink, label=True)

    def local_search(self, encoding: Encoding, sink: SolutionSink, *, label: bool) -> Steps[None]:
        """For DNFs of the rows of one label, which are the encoding's positives."""
        from ruleproof.families.terms import writing
        from ruleproof.families.terms.frontier import ParetoFront
        from ruleproof.families.terms.moves import DnfMoves, PartialDnf, length

        moves = DnfMoves(encoding, self.seed)

        def written(dnf: PartialDnf) -> Rule:
            return self.from_dnf(writing.as_rule(encoding, moves, dnf), label=label)

        def found(dnf: PartialDnf, cost: int) -> None:
            if sink.most_literals is not None:  # tidying loosens thresholds, and short rules are for predicting
                size = Size(1 if self.rule_class.one_term else len(dnf), length(dnf))
                sink.offer(size, partial(written, dnf), cost)
            elif cost <= sink.tolerated:
                terms = writing.as_cuts(encoding, dnf)
                self.offer(sink, Solution([(term, label) for term in terms], default=not label))

        starts = writing.as_partial_dnfs(encoding, moves, [rule for rule in sink.starts if isinstance(rule, Dnf)])
        yield from ParetoFront(encoding, moves, sink, found).steps(starts)

    def from_dnf(self, dnf: Dnf, *, label: bool) -> Rule:
        return dnf

    def size_question(self, encoding: Encoding, terms: int, errors: int, budget: Budget) -> "SizeQuestion":
        from ruleproof.families.terms.incompatible import NO_ROWS, incompatible_positives
        from ruleproof.families.terms.smallest import SizeQuestion

        incompatible = NO_ROWS
        if terms > 1 and errors == 0 and self.examples.weights.all():
            random = np.random.default_rng(self.seed)
            candidates = random.permutation(len(encoding.pos))[:_INCOMPATIBLE_CANDIDATES]
            steps = incompatible_positives(encoding, candidates, encoding.neg.all, random, _CLIQUE_STEPS)
            incompatible = drain(steps, budget)
        return SizeQuestion(self.model_kind, encoding, terms, errors, incompatible, self.seed)

    def _slots_to_model(self) -> int | None:
        """If the class limits the terms, and a SAT model of so many is not too large."""
        from ruleproof.families.terms.smallest import can_model

        slots = self.rule_class.most_terms
        return slots if slots is not None and can_model(self.encoding, slots) else None

    @property
    def model_kind(self) -> "type[TermModel]":
        from ruleproof.families.terms.sat_model import DnfModel

        return DnfModel

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        from ruleproof.families.terms.smallest import smallest

        return smallest(self.model_kind, self.encoding, incumbent, partial(self.offer, incumbent), self.seed)

    def decide_within_limit(self, budget: Budget) -> Steps[Rule | InfeasibleSubset | None]:
        if (slots := self._slots_to_model()) is None:
            return None
        meter = budget.child(METERED)
        question = self.size_question(self.encoding, slots, 0, meter)
        yield meter.spent
        solution = yield from question.solve()
        if solution is None:
            return InfeasibleSubset(question.rows, question.certificate)
        return self.rule(self.tidy(solution))

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        from ruleproof.families.terms import maxsat

        def seen(solution: Solution) -> None:
            if solution.cost(self.encoding) <= incumbent.tolerated:
                self.offer(incumbent, solution)

        def proved(errors: int) -> None:
            incumbent.bounds.prove(Measure.ERRORS, errors, EVERY_RULE, lambda: Evidence(SatRefutation()))

        if (slots := self._slots_to_model()) is None:
            return None
        return maxsat.fewest_errors(self.model_kind(self.encoding, slots, soft=True, seed=self.seed), seen, proved)

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        from ruleproof.families.terms.alternatives import alternative_solutions

        encoding = Encoding(self.examples, self.rule_class, every=True)
        question = self.size_question(encoding, size.terms, errors, budget)
        for solution in alternative_solutions(question, size.literals, budget):
            rule = self.rule(solution, encoding)
            yield from with_sets_as_long(rule, encoding.features.variables)

    def substitutes(self, rule: Rule) -> Iterator[tuple[Condition, Condition]]:
        """A substitute must pass the positives that only its term covers, and no negative that the rest lets in."""
        if not isinstance(rule, Dnf):
            return
        encoding, table = self.encoding, self.examples.table
        covered = list(rule.decided(table))
        covered_once = np.sum(covered, axis=0) == 1
        for term, rows in zip(rule.terms, covered, strict=True):
            floor = encoding.pos.closure(encoding.pos.among(rows & covered_once))
            for condition in term:
                let_in = encoding.neg.among(all_hold(tuple(other for other in term if other != condition), table))
                elsewhere = encoding.features.variable != encoding.features.variables.tested_by(condition)
                for feature in np.flatnonzero((floor < encoding.top) & elsewhere)[:_SUBSTITUTES_TRIED].tolist():
                    if let_in.any() and not encoding.neg.passing(feature, floor[feature], let_in).any():
                        substitute = encoding.top.copy()
                        substitute[feature] = floor[feature]
                        yield condition, decoding.conditions(encoding, substitute)[0]
                        break
