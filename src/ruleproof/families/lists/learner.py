"""Decision lists, by Rivest's algorithm (1987): taking any term that is pure on the rows left never spoils a fit."""

import math
from contextlib import suppress

from ruleproof.families.lists.tidying import ByLabel, tidied
from ruleproof.families.terms.growing import grown_term, growth_work, narrow_term, random_state
from ruleproof.families.terms.incompatible import NO_ROWS
from ruleproof.families.terms.learner import TermLearner
from ruleproof.families.terms.sat_model import ListModel
from ruleproof.families.terms.smallest import SizeQuestion
from ruleproof.families.terms.solution import Solution
from ruleproof.features import bits, decoding
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.features.packing import Bits, holds_row
from ruleproof.model.rules import DecisionList, Dnf, Rule, formulas
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.search.outlook import Outlook, TooLong
from ruleproof.search.portfolio import Steps, Strategy, drain, never, run_portfolio
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

EncodedEntry = tuple[CutVector, bool]
Queue = list[tuple[bool, int]]  # rows, by label and place on that label's side

_FIRST_CHOICES = 8  # the pure terms among which each entry is chosen,
_LATER_CHOICES = (8, 32, 128)
_ROWS_A_CHOICE = 16  # and the rows tried for each before settling for fewer
_FIRST_SAMPLE = 64
_SAMPLE_GROWTH = 4
_LONG_LIST = 30
_SAT_SHARE_FOR_LONG = 0.2
_SAT_SHARE_FOR_SHORT = 2.0
_SEEDS = 1 << 30


class ListLearner(TermLearner):
    model_kind = ListModel
    solution: Solution  # once `decide` has found one

    def rule(self, solution: Solution, encoding: Encoding | None = None) -> Rule:
        return decoding.decision_list(encoding or self.encoding, solution.entries, default=solution.default)

    def tidy(self, solution: Solution) -> Solution:
        return tidied(self.encoding, solution)

    def _pure_terms(
        self, left: ByLabel, queue: Queue, wanted: int, state: Array, budget: Budget
    ) -> Steps[list[EncodedEntry]]:
        """Around the next rows in the queue, which goes round once at most. So if none is found, there is none."""
        encoding, sides, width = self.encoding, self.encoding.sides, self.rule_class.max_width or 0
        found: list[EncodedEntry] = []
        tried: Queue = []
        work = 0.0
        while queue and len(found) < wanted and not (found and len(tried) > _ROWS_A_CHOICE * wanted):
            label, member = queue.pop()
            if not holds_row(left[label], member):
                continue
            tried.append((label, member))
            side, other = sides[label], sides[not label]
            term, spent = narrow_term(side, other, member, left[not label], width, budget)
            work += spent
            if term is not None:
                found.append((term, label))
            if term is not None and wanted > 1:
                grown = grown_term(side, other, side.tightest(member), left[label], left[not label], state)
                work += growth_work(encoding)
                if grown is not None and encoding.width(grown) <= width:
                    found.append((grown, label))
            if work > costs.SLICE:
                yield work
                work = 0.0
        queue[:0] = tried[::-1]
        yield work + costs.GREEDY_TERM * len(found)
        return found

    def _peel(
        self, positives: Bits, negatives: Bits, choices: int, budget: Budget, longest_wanted: float = math.inf
    ) -> Steps[Solution | InfeasibleSubset]:
        sides = self.encoding.sides
        left = {True: positives, False: negatives}
        rows = [(label, member) for label, side in sides.items() for member in side.members(left[label]).tolist()]
        queue = [rows[at] for at in self.random.permutation(len(rows)).tolist()]
        outlook, rows_left = Outlook(longest_wanted), len(rows)
        state = random_state(int(self.random.integers(_SEEDS)))
        entries: list[EncodedEntry] = []
        pool: list[EncodedEntry] = []  # a term that was pure stays so as rows are taken

        def rows_taken(entry: EncodedEntry) -> int:
            term, label = entry
            return int(bits.count(sides[label].covered(term, left[label])))

        while left[True].any() and left[False].any():
            fresh = yield from self._pure_terms(left, queue, choices, state, budget)
            if not fresh:
                return InfeasibleSubset(self.encoding.join(left[True], left[False]))
            pool = sorted(fresh + pool[: 2 * choices], key=rows_taken, reverse=True)
            term, label = pool.pop(0)
            term = sides[not label].prime(term, left[not label])
            entries.append((term, label))
            taken = rows_taken(entries[-1])
            left[label], rows_left = left[label] & ~sides[label].covered(term), rows_left - taken
            outlook.add_term(
                self.encoding.width(term), rows_taken=taken, rows_left=rows_left if left[label].any() else 0
            )
        return Solution(entries, default=bool(left[True].any()))

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        answer = drain(self._peel(*self.encoding.split(rows), choices=1, budget=budget), budget)
        return answer if isinstance(answer, InfeasibleSubset) else None

    def _small_conflict(self, budget: Budget) -> InfeasibleSubset | None:
        """Among ever larger samples of the rows. It is quicker to find than a large one, and to shrink."""
        order, size = self.random.permutation(len(self.examples)), _FIRST_SAMPLE
        with suppress(TimeUp):
            while _SAMPLE_GROWTH * size < len(order):
                if subset := self.infeasible_among(order[:size], budget):
                    return subset
                size *= _SAMPLE_GROWTH
        return None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.contradiction():
            return pair
        haste = POLICY.hasty_single_conditions if self.rule_class.max_width == 1 else POLICY.hasty
        if subset := self._small_conflict(budget.child(haste) if self.longest_wanted < math.inf else budget):
            return subset
        budget.check()
        pos, neg = self.encoding.pos, self.encoding.neg
        try:
            answer = drain(self._peel(pos.all, neg.all, _FIRST_CHOICES, budget, self.longest_wanted), budget)
        except TooLong:  # only the verdict is of use, and for that any pure terms will do
            hasty = budget.child(haste)
            answer = drain(self._peel(pos.all, neg.all, choices=1, budget=hasty), hasty)
        if isinstance(answer, InfeasibleSubset):
            return answer
        self.solution = self.tidy(answer)
        return self.rule(self.solution)

    def _peel_again(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        while True:
            choices = int(self.random.choice(_LATER_CHOICES))
            answer = yield from self._peel(self.encoding.pos.all, self.encoding.neg.all, choices, budget)
            if isinstance(answer, Solution):
                self.offer(incumbent, answer)
                yield costs.STEP * len(answer.entries)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        def sat_share() -> float:
            return _SAT_SHARE_FOR_LONG if incumbent.size.terms > _LONG_LIST else _SAT_SHARE_FOR_SHORT

        self.offer(incumbent, self.solution)
        by_peeling = Strategy(self._peel_again(incumbent, budget), waits_for=self.head_start_of_sat)
        by_sat = Strategy(self.simplify_within(incumbent, budget), sat_share)
        yield from run_portfolio([by_peeling, by_sat], lambda: incumbent.is_simplest)

    def from_dnf(self, dnf: Dnf, *, label: bool) -> Rule:
        if () in dnf.terms:
            return DecisionList((), default=label)
        return DecisionList(tuple(formulas.Entry(term, label) for term in dnf.terms), default=not label)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        """A DNF of either label is a list."""
        encodings = {True: self.encoding, False: Encoding(self.examples.complement(), self.rule_class)}
        searches = [self.local_search(encoding, sink, label=label) for label, encoding in encodings.items()]
        return run_portfolio([Strategy(steps) for steps in searches], never)

    def size_question(self, encoding: Encoding, terms: int, errors: int, budget: Budget) -> SizeQuestion:
        return SizeQuestion(ListModel, encoding, terms, errors, NO_ROWS, self.seed)


LEARNER = ListLearner
