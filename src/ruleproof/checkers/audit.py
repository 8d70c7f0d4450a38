"""The claims of one finding, each with its check."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial

import numpy as np

from ruleproof import limits
from ruleproof.checkers import format_1, format_2
from ruleproof.checkers.certificates import CertificateChecker, checked_conflicts
from ruleproof.checkers.claims import GUARANTEE, VERDICT, Check, NotChecked, Refuted, require
from ruleproof.checkers.exhaustion import some_rule_within
from ruleproof.checkers.families import size_in_class
from ruleproof.checkers.families.halfspaces import cancels_one_way
from ruleproof.checkers.figures import (
    check_covered_weights,
    check_excerpt,
    check_rule_figures,
    confusion_of,
    states_rule_figures,
)
from ruleproof.checkers.format_1 import Tasks
from ruleproof.checkers.guarantee import check_guarantee, guarantee_text
from ruleproof.checkers.held_out import check_tradeoff
from ruleproof.checkers.recount import Recount, recount
from ruleproof.checkers.risks import check_card_bands
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.checkers.table import TableFacts, check_complete
from ruleproof.model.amounts import Amount, amount
from ruleproof.model.certificates import DualWeights, FarkasMultipliers, IncompatiblePositives, Positions, SatRefutation
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.findings import Finding, Guarantee, LowerBounds
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask, plain_task
from ruleproof.table.schema import Batch

_SAMPLES_KEPT = 2
_FLOAT_ERROR = 1e-15


def _label_weights(task: BinaryTask, batch: Batch) -> tuple[int, int]:
    examples = task.examples(batch)
    return int(examples.weights[~examples.labels].sum()), int(examples.weights[examples.labels].sum())


class Audit:
    def __init__(
        self, finding: Finding, source: RowSource, tasks: Tasks, facts: TableFacts, *, auto: bool, first_format: int
    ) -> None:
        self.finding = finding
        self.source = source
        self.task = task = tasks.for_errors
        self.confusion_task = tasks.for_confusion  # the table's own weights, whatever errors were made to cost
        self.facts = facts
        self.auto = auto
        most_zeros = source.rows // limits.ZERO_DENOMINATORS_ONE_IN if first_format > 2 else format_2.ZERO_DENOMINATORS
        denominators = frozenset(name for name in source.schema.names if facts.not_positive[name] <= most_zeros)
        self.rich = DerivedConditions(denominators=denominators)
        self.rule_class = replace(finding.asked_class, rich=self.rich if finding.conditions == "rich" else None)
        self.allowed = math.floor(Fraction(str(finding.max_errors or 0)) / task.unit)
        self._sample_at = lru_cache(_SAMPLES_KEPT)(self._sample)
        self._recount: Recount | None = None

    def _units(self, errors: Amount) -> int:
        """The fewest units that are as many errors, allowing for the float that they were written as."""
        units = Fraction(errors) / self.task.unit
        return round(units) if amount(round(units), self.task.unit) == errors else math.ceil(units)

    def _sample(self, positions: Positions | None) -> Sample:
        if positions is None:
            if self.source.rows * len(self.source.schema.columns) > limits.FETCHED_CELLS:
                raise TooLarge
            positions = tuple(self.source.positions(np.arange(self.source.rows)).tolist())
        require(len(set(positions)) == len(positions), "it names a row twice")
        require(self.source.has_rows_at(positions), "it names a row that the table lacks")
        return Sample.of(self.task.examples(self.source.fetch(np.array(positions, np.int64))), self.rule_class)

    @cached_property
    def _label_weights(self) -> dict[bool, int]:
        if self.task.factors != (1, 1):
            parts = list(self.source.map(partial(_label_weights, self.task)))
            return {False: sum(part[0] for part in parts), True: sum(part[1] for part in parts)}
        positive = self.facts.weights[self.task.label]
        return {False: self.facts.weights.total() - positive, True: positive}

    @cached_property
    def _judge(self) -> CertificateChecker:
        return CertificateChecker(self.rule_class, self._sample_at, self._label_weights)

    @property
    def _rule(self) -> Rule:
        if self.finding.rule is None:
            raise Refuted("there is no rule")
        return self.finding.rule

    @property
    def _size(self) -> Size:
        if not self.finding.has_class:
            return self._rule.size
        return size_in_class(self._rule, self.rule_class, self.source.schema.columns)

    def _counts(self, budget: Budget) -> Recount:
        if self._recount is None:
            self._recount = recount(self._rule, self.source, self.task, budget)
        return self._recount

    def _check_balance(self) -> None:
        """Any claim about weighted errors rests on this."""
        weights, miss_cost = self._label_weights, self.finding.miss_cost or 1
        lighter, heavier = sorted([weights[False], weights[True] / miss_cost])
        balanced = lighter == 0 or lighter >= heavier * (1 - format_1.IMBALANCE)
        require(balanced or not self.finding.balanced, "the model's weights do not balance the labels")

    def _found(self, budget: Budget) -> None:
        counts = self._counts(budget)
        if counts.cost > max(0, self.allowed - self.task.understated):
            first = counts.first_wrong[0]
            raise Refuted(f"the rule gets {counts.mistakes:,} rows wrong, the first at position {first}")
        size_in_class(self._rule, self.rule_class, self.source.schema.columns)
        require(self.finding.witness is None, "the model also holds a witness that no rule fits")
        if self.allowed:
            self._check_balance()

    def _beyond_allowance(self) -> Limits:
        """`none` must clear what the rounding of weights may have added."""
        return Limits(self.allowed + self.task.overstated if self.allowed else 0)

    def _none(self, budget: Budget) -> None:
        if (witness := self.finding.witness) is None:
            raise Refuted("there is no witness")
        if self.allowed:
            self._check_balance()
        if not self._judge.rules_out(self._beyond_allowance(), witness.proof, budget):
            cancelling = witness.multipliers and self._judge.accepts(witness.proof.certificate)
            why = "the witness rows do not cancel" if cancelling else "a rule of the class fits the witness rows"
            raise Refuted(why)
        check_excerpt(witness.excerpt, witness.rows, self.source)

    def _unknown(self, budget: Budget) -> None:
        require(self.finding.witness is None, "the model holds a witness that no rule fits")
        raise NotChecked("the search reached no verdict")

    def _irreducible(self, witness: Witness, budget: Budget) -> None:
        sample, certificate = self._sample_at(witness.rows), witness.proof.certificate
        require(self._judge.rules_out(Limits(self.allowed), witness.proof, budget), "these rows do not conflict")
        require(len(sample) == len(witness.rows), "a row of weight 0 can be dropped")
        if isinstance(certificate, FarkasMultipliers) and self._judge.accepts(certificate):
            require(cancels_one_way(sample), "fewer rows conflict")
            return
        conflicts = checked_conflicts(self._judge, certificate, budget)
        hint: Positions = ()
        match certificate:
            case SatRefutation(hint) | IncompatiblePositives(hint):
                pass
            case DualWeights(weights):
                hint = tuple(position for position, _ in weights)
        for position, row in sample.rows.items():
            budget.check()
            rest = sample.take([other for other in range(len(sample)) if other != row])
            fitted = some_rule_within(rest, Limits(self.allowed), budget, hint=hint, conflicts=conflicts)
            require(fitted, f"the rest conflict without the row at position {position}")

    def _counts_under(self, task: BinaryTask, budget: Budget) -> Recount:
        return self._counts(budget) if task == self.task else recount(self._rule, self.source, task, budget)

    def _precision(self, least: float, budget: Budget) -> None:
        precision = confusion_of(self._counts_under(self.confusion_task, budget), self.confusion_task.unit).precision
        require(precision is None or precision >= least, f"it is {precision}")

    def _share(self, most: float, budget: Budget) -> None:
        weights = self._counts_under(self.confusion_task, budget).weights
        flagged = weights[True, True] + weights[False, True]
        require(flagged <= most * weights.total() * (1 + _FLOAT_ERROR), f"it flags {flagged / max(1, weights.total())}")

    def _figures(self, budget: Budget) -> None:
        counts = self._counts(budget)
        self._check_balance()
        plain, plain_unit = self._counts_under(self.confusion_task, budget), self.confusion_task.unit
        check_rule_figures(self.finding, self._size, counts, self.task.unit, confusion_of(plain, plain_unit))
        check_covered_weights(self.finding.coverage, plain, plain_unit)
        if self.finding.bands:
            check_card_bands(self.finding, self.task.label, self.source, budget)
        if self.finding.exceptions is not None:
            check_excerpt(self.finding.exceptions.excerpt, counts.first_wrong, self.source)

    def _guarantee(self, stated: Guarantee, budget: Budget) -> None:
        task = plain_task(self.source.schema, self.task.label)
        counts = self._counts_under(task, budget)
        check_guarantee(stated, self._rule, self.finding, counts, self.source, task, budget, auto=self.auto)

    def _forced_errors(self, budget: Budget) -> None:
        """A large table's are counted on the rows that its evidence names. Format 1 did not always name them."""
        evidence = self.finding.evidence.get("forced_errors")
        _, forced = self._sample_at(evidence.rows if evidence else None).netted
        stated = self._units(self.finding.forced_errors)
        self._check_balance()
        agrees = stated == forced if evidence else 0 <= stated <= forced
        require(agrees, f"they force {amount(forced, self.task.unit):,}")

    def _errors(self, budget: Budget) -> None:
        least = self._units(self.finding.lower_bounds.errors)
        if self.finding.rule is not None:
            require(least <= self._counts(budget).cost, "the rule itself errs less")
        require(least <= sum(self._label_weights.values()), "the table has fewer rows than that")
        self._check_balance()
        self._judge.require(Limits(least - 1), self.finding.evidence.get("errors"), budget)

    def _tolerated(self, budget: Budget) -> int:
        """Bounds on size speak of rules that err no more than the rule itself, or than was allowed."""
        cost = self._counts(budget).cost
        tolerated = cost if self.finding.best_fit else max(self.allowed, cost)
        if tolerated:
            self._check_balance()
        return tolerated

    def _terms(self, least: int, budget: Budget) -> None:
        require(least <= self._size.terms, "the rule itself is smaller")
        within = Limits(self._tolerated(budget), terms=least - 1)
        self._judge.require(within, self.finding.evidence.get("terms"), budget)

    def _literals(self, least: int, budget: Budget) -> None:
        require(least <= self._size.literals, "the rule itself is smaller")
        within = Limits(self._tolerated(budget), terms=self._size.terms, literals=least - 1)
        self._judge.require(within, self.finding.evidence.get("literals"), budget)

    def _complete(self, budget: Budget) -> None:
        check_complete(self._sample_at(None).cells)
        require(self._counts(budget).cost == 0, "the rule is not exact")

    def _rounding(self, budget: Budget) -> None:
        most = amount(self.task.overstated, self.task.unit)
        require(self.finding.rounding == most, f"rounding moves them by up to {most:,}")

    def _typed(self, budget: Budget) -> None:
        finding = self.finding
        has_bounds = finding.lower_bounds != LowerBounds()
        claims_of_a_class = (finding.witness, finding.classes, finding.max_errors, has_bounds)
        require(not any(claims_of_a_class), "the rule has no class to claim anything of")
        fits = finding.rule is not None and self._counts(budget).cost == 0
        require(finding.verdict is (Verdict.FOUND if fits else Verdict.UNKNOWN), "the verdict says otherwise")

    def _verdict_check(self) -> Check:
        if not self.finding.has_class:
            fits = "fits" if self.finding.verdict is Verdict.FOUND else "does not fit"
            return Check(VERDICT, f"the {'typed ' if self.finding.is_typed else ''}rule {fits} every row", self._typed)
        name = self.rule_class.described
        within = f" but for {self.finding.max_errors} errors" if self.finding.max_errors else ""
        match self.finding.verdict:
            case Verdict.FOUND:
                return Check(VERDICT, f"the {name} fits every row{within}", self._found)
            case Verdict.NONE:
                return Check(VERDICT, f"no {name} fits the witness rows{within}", self._none)
            case Verdict.UNKNOWN:
                return Check(VERDICT, f"whether some {name} fits every row{within}", self._unknown)

    def checks(self) -> Iterator[Check]:
        finding, bounds = self.finding, self.finding.lower_bounds
        yield self._verdict_check()
        if finding.rule is not None or states_rule_figures(finding):
            subject = "the rule is in its class, with" if finding.has_class else "the rule has"
            yield Check("rule", f"{subject} the size, errors and counts stated", self._figures)
        if finding.rule is not None and finding.min_precision is not None:
            text = f"the rule's precision is at least {finding.min_precision}, or it accepts no row"
            yield Check("precision", text, partial(self._precision, finding.min_precision))
        if finding.rule is not None and finding.max_share is not None:
            text = f"the rule flags a share of at most {finding.max_share}"
            yield Check("share", text, partial(self._share, finding.max_share))
        if finding.guarantee is not None:
            yield Check(GUARANTEE, guarantee_text(finding.guarantee), partial(self._guarantee, finding.guarantee))
        if finding.witness is not None and finding.witness.irreducible:
            yield Check("irreducibility", "the witness is irreducible", partial(self._irreducible, finding.witness))
        if finding.forced_errors or "forced_errors" in finding.evidence:
            yield Check("forced errors", f"equal rows force errors: {finding.forced_errors:,}", self._forced_errors)
        if finding.rounding:
            yield Check("rounding", f"rounded weights move errors by at most {finding.rounding:,}", self._rounding)
        rounded = ", under the rounded weights" if self.task.overstated else ""
        if bounds.errors > 0:
            yield Check("errors", f"errors: at least {bounds.errors:,}{rounded}", self._errors)
        if bounds.terms is not None and bounds.terms > 0:
            yield Check("terms", f"terms: at least {bounds.terms:,}{rounded}", partial(self._terms, bounds.terms))
        if bounds.literals is not None and bounds.literals > 0:
            text = f"literals: at least {bounds.literals:,}{rounded}"
            yield Check("literals", text, partial(self._literals, bounds.literals))
        if finding.complete:
            yield Check("complete", "the table lists every combination of its columns' values", self._complete)
        if finding.tradeoff:
            text = "the rules of each size have the errors stated"
            yield Check("tradeoff", text, partial(check_tradeoff, finding, self.source, self.task, self.rich))
