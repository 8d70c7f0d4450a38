"""The claims of a finding, each with its check."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ruleproof import limits
from ruleproof.checkers import planes
from ruleproof.checkers.deciding import errs_at_least, fits
from ruleproof.checkers.membership import outside_class
from ruleproof.checkers.sample import Sample
from ruleproof.checkers.sizes import too_small
from ruleproof.guarantees import occam
from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.classes import Family, class_named
from ruleproof.model.evidence import Evidence, Verdict, Witness
from ruleproof.model.findings import Amount, Finding
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import Tally

Status = Literal["confirmed", "refuted", "not checked"]
Check = Callable[[Budget], str | None]  # gives the reason for refuting a claim, or None


@dataclass(frozen=True)
class Claim:
    """`name` is table, verdict, rule, irreducibility, terms, literals, errors, guarantee or labels."""

    name: str
    text: str
    status: Status
    reason: str = ""


@dataclass(frozen=True)
class Verification:
    claims: tuple[Claim, ...]

    @property
    def refuted(self) -> bool:
        return any(claim.status == "refuted" for claim in self.claims)

    @property
    def confirmed(self) -> bool:
        """The verdict is confirmed and nothing is refuted."""
        verdicts = {claim.status for claim in self.claims if claim.name == "verdict"}
        return not self.refuted and verdicts == {"confirmed"}

    def __bool__(self) -> bool:
        return self.confirmed


class _Refuted(Exception):
    pass


class _NotChecked(Exception):
    pass


def _no_verdict(budget: Budget) -> None:
    raise _NotChecked("the search reached no verdict")


def settle(name: str, text: str, check: Check, budget: Budget) -> Claim:
    budget.report(f"checking: {text}")
    try:
        reason = check(budget)
    except TimeUp:
        return Claim(name, text, "not checked", "time ran out" if budget.over else "too large for the plain checker")
    except _NotChecked as excuse:
        return Claim(name, text, "not checked", str(excuse))
    except _Refuted as refusal:
        reason = str(refusal)
    return Claim(name, text, "refuted" if reason else "confirmed", reason or "")


class Audit:
    def __init__(self, finding: Finding, source: RowSource) -> None:
        self.finding = finding
        self.source = source
        self.rule_class = class_named(finding.rule_class)
        self.task = source.task(finding.positive, finding.balanced)
        self.allowed = self._units(finding.max_errors or 0, math.floor)

    def _units(self, value: Amount, rounded: Callable[[Fraction], int] = round) -> int:
        return rounded(Fraction(str(value)) / self.task.unit)

    @cached_property
    def tally(self) -> Tally:
        if self.finding.rule is None:
            raise _Refuted("there is no rule")
        return self.source.tally(self.finding.rule, self.task)

    def _sample(self, positions: Sequence[int] | None) -> Sample:
        if positions is None:
            if self.source.rows * len(self.source.schema.columns) > limits.MEMORY_CELLS // 10:
                raise TimeUp
            positions = range(self.source.rows)
        elif len(set(positions)) < len(positions) or not all(0 <= at < self.source.rows for at in positions):
            raise _Refuted("it names a row twice, or one that the table lacks")
        return Sample(self.task.examples(self.source.fetch(np.array(positions, np.int64))), self.rule_class)

    def _found(self, budget: Budget) -> str | None:
        if self.tally.cost > self.allowed:
            return f"the rule gets {self.tally.mistakes:,} rows wrong, the first at position {self.tally.wrong[0]}"
        rule = self.finding.rule
        return None if rule is None else outside_class(rule, self.rule_class, self.source.schema.columns)

    def _conflicts(self, sample: Sample, evidence: Evidence, budget: Budget) -> bool:
        if self.allowed:
            return errs_at_least(sample, self.allowed + 1, evidence.conflicts, budget)
        return not fits(sample, budget, evidence.apart)

    def _none(self, budget: Budget) -> str | None:
        if (witness := self.finding.witness) is None:
            return "there is no witness"
        sample, evidence = self._sample(witness.rows), witness.evidence or Evidence()
        if self.rule_class.family is Family.HALFSPACE and not self.allowed:
            rows = sample.take([sample.rows[position] for position in witness.rows if position in sample.rows])
            return None if planes.leftover(rows, witness.multipliers) == set() else "the witness rows do not cancel"
        if evidence.weights and self.rule_class.max_terms is not None:
            proved = too_small(sample, self.rule_class.max_terms, None, self.allowed, evidence, budget)
        else:
            proved = self._conflicts(sample, evidence, budget)
        return None if proved else "a rule of the class fits the witness rows"

    def _irreducible(self, witness: Witness, budget: Budget) -> str | None:
        sample = self._sample(witness.rows)
        if self.rule_class.family is Family.HALFSPACE and not self.allowed:
            return None if len(sample) and planes.cancels_one_way(sample) else "fewer rows conflict, or these do not"
        for position, row in sample.rows.items():
            budget.check()
            if self._conflicts(
                sample.take([other for other in range(len(sample)) if other != row]),
                witness.evidence or Evidence(),
                budget,
            ):
                return f"the rest conflict without the row at position {position}"
        return None

    def _rule(self, rule: Rule, budget: Budget) -> str | None:
        finding, tally = self.finding, self.tally
        if reason := outside_class(rule, self.rule_class, self.source.schema.columns):
            return reason
        if (size := self.rule_class.size(rule)) != (finding.terms, finding.literals):
            return f"its size is {size[0]} and {size[1]}"
        if finding.errors is None or self._units(finding.errors) != tally.cost:
            return f"its errors come to {float(tally.cost * self.task.unit):g}"
        if [[part.rows, part.positives] for part in finding.coverage] != tally.coverage.tolist():
            return "its parts cover other numbers of rows"
        if (finding.exceptions.rows if finding.exceptions else ()) != tuple(tally.wrong.tolist()):
            return "its exceptions are other rows"
        return None if finding.text == str(rule) else "its text is not the rule"

    def _errors(self, budget: Budget) -> str | None:
        finding, least = self.finding, self._units(self.finding.lower_bounds.errors)
        if finding.rule is not None and least > self.tally.cost:
            return "the rule itself errs less"
        if (evidence := finding.evidence.get("errors")) is None and finding.witness is not None:
            rows = self._sample(finding.witness.rows).examples
            if len(rows) and least <= max(self.allowed + 1, rows.weights.min() * (not self.allowed)):
                return self._none(budget)
        evidence = evidence or Evidence()
        return (
            None
            if errs_at_least(self._sample(evidence.rows), least, evidence.conflicts, budget)
            else "its evidence allows fewer"
        )

    def _size(self, name: str, budget: Budget) -> str | None:
        finding = self.finding
        bounds = self.finding.lower_bounds
        family = self.rule_class.family
        terms, literals = bounds.terms or 0, bounds.literals or 0
        tolerated = self.tally.cost if finding.best_fit else max(self.allowed, self.tally.cost)
        sides = self.tally.weights.sum(axis=1)
        no_constant = bool(sides.min() > tolerated)
        if name == "terms":
            if terms > (finding.terms or 0):
                return "the rule itself is smaller"
            needs_term = no_constant or (family is not Family.LIST and sides[int(not self.rule_class.dual)] > tolerated)
            if terms == 1 and (needs_term or family in (Family.CONJUNCTION, Family.HALFSPACE)):
                return None
            size: tuple[int, int | None] = (terms - 1, None)
        else:
            if literals > (finding.literals or 0):
                return "the rule itself is smaller"
            if no_constant and literals <= max(1, terms):  # each term has a literal; the terms are checked on their own
                return None
            size = (finding.terms or 0, literals - 1)
        evidence = finding.evidence.get(name, Evidence())
        return (
            None
            if too_small(self._sample(evidence.rows), *size, tolerated, evidence, budget)
            else "its evidence allows fewer"
        )

    def _guarantee(self, rule: Rule, budget: Budget) -> str | None:
        if (
            (claimed := self.finding.guarantee) is None
            or not 0 < claimed.confidence < 1
            or not 0 <= claimed.errors < claimed.rows
        ):
            return "its figures make no sense"
        if claimed.method == occam.OCCAM:
            nats, pointers = occam.description(rule, len(self.source.schema.names), self.source.rows)
            sound = (
                claimed.nats >= nats - 1e-6
                and claimed.errors >= self.tally.mistakes
                and claimed.rows <= self.source.rows - pointers
            )
        elif claimed.error_at_most < self.tally.mistakes / self.source.rows:
            return "the rule errs more than that on this table"
        else:
            raise _NotChecked("the model does not say which rows were held out")
        bound = error_bound(claimed.errors, claimed.rows, claimed.confidence, claimed.nats) if sound else 1.0
        return None if claimed.error_at_most >= bound - 1e-9 else "the bound does not follow from the rule and the rows"

    def checks(self) -> Iterator[tuple[str, str, Check]]:
        finding, bounds = self.finding, self.finding.lower_bounds
        within = f" but for {finding.max_errors} errors" if finding.max_errors else ""
        if finding.verdict is Verdict.FOUND:
            yield "verdict", f"the {finding.rule_class} fits every row{within}", self._found
        elif finding.verdict is Verdict.NONE:
            yield "verdict", f"no {finding.rule_class} fits the witness rows{within}", self._none
        else:
            yield "verdict", f"whether some {finding.rule_class} fits{within}", _no_verdict
        if finding.rule is not None:
            yield "rule", "the rule is in its class, with the size and errors stated", partial(self._rule, finding.rule)
            if finding.guarantee is not None:
                yield "guarantee", "the guarantee follows from its figures", partial(self._guarantee, finding.rule)
        if finding.witness is not None and finding.witness.irreducible:
            yield "irreducibility", "the witness is irreducible", partial(self._irreducible, finding.witness)
        if bounds.errors > 0:
            yield "errors", f"errors: at least {bounds.errors:,}", self._errors
        for name, bound in (("terms", bounds.terms), ("literals", bounds.literals)):
            if bound is not None and bound > 0:
                yield name, f"{name}: at least {bound:,}", partial(self._size, name)


def verify_findings(findings: Sequence[Finding], source: RowSource, budget: Budget) -> list[Claim]:
    """The verdicts asked for come first, with all the time. The other claims share what is left."""
    checks = []
    for top in findings:
        for finding in (top, *(top.classes or ())):
            label = f"{top.positive}: " if len(findings) > 1 else ""
            for name, text, check in Audit(finding, source).checks():
                tried = finding is not top
                checks.append(
                    (
                        f"{finding.rule_class} {name}" if tried else name,
                        f"{label}{f'[{finding.rule_class}] ' * tried}{text}",
                        check,
                    )
                )
    claims = {at: settle(*item, budget) for at, item in enumerate(checks) if item[0] == "verdict"}
    for quick in (True, False):
        waiting = [
            at for at in range(len(checks)) if at not in claims or (not quick and claims[at].reason == "time ran out")
        ]
        for done, at in enumerate(waiting):
            claims[at] = settle(*checks[at], budget.share(1 / max(len(waiting) - done, 10 * quick)))
    return [claims[at] for at in range(len(checks))]
