"""One checker for each kind of certificate.

Every claim that a certificate backs has one form: no rule of the class is within these limits.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ruleproof.checkers.claims import NotChecked, Refuted
from ruleproof.checkers.exhaustion import NO_CONFLICTS, Conflicts, some_rule_within
from ruleproof.checkers.families import checker_for
from ruleproof.checkers.families.dnfs import incompatible_positives, rows_hinted
from ruleproof.checkers.families.halfspaces import uncancelled_features
from ruleproof.checkers.families.scorecards import needs_more_conditions
from ruleproof.checkers.families.terms import most_terms
from ruleproof.checkers.sample import Limits, Sample, most_literals
from ruleproof.checkers.sat import hitting_sets_weigh
from ruleproof.model.certificates import (
    Certificate,
    ConflictSets,
    ConstantsErr,
    Contradictions,
    DualWeights,
    Evidence,
    Exhaustion,
    FarkasMultipliers,
    IncompatiblePositives,
    LiteralPerTerm,
    PartialCancellations,
    Positions,
    SatRefutation,
)
from ruleproof.model.classes import RuleClass
from ruleproof.runtime.budget import Budget

_NO_ERRORS = Limits(errors=0)


class CertificateChecker:
    """Checks evidence about one class on one table, and remembers what it has settled."""

    def __init__(
        self, rule_class: RuleClass, sample_at: Callable[[Positions | None], Sample], label_weights: dict[bool, int]
    ) -> None:
        self.rule_class = rule_class
        self.sample_at = sample_at
        self.label_weights = label_weights
        self._settled: dict[tuple[Limits, Evidence], bool] = {}

    def accepts(self, certificate: Certificate) -> bool:
        return type(certificate) in (*_FOR_ANY_FAMILY, *checker_for(self.rule_class.family).arguments)

    def rules_out(self, limits: Limits, evidence: Evidence, budget: Budget) -> bool:
        """Whether the evidence shows that no rule is within the limits.

        A certificate that is unknown, or is no argument for this family, is ignored: the checker searches for itself.
        """
        if (limits, evidence) not in self._settled:
            if not self.accepts(evidence.certificate):
                evidence = replace(evidence, certificate=Exhaustion())
            check = _CHECKS[type(evidence.certificate)]
            self._settled[limits, evidence] = check(self, limits, evidence, evidence.certificate, budget)
        return self._settled[limits, evidence]

    def require(self, limits: Limits, evidence: Evidence | None, budget: Budget) -> None:
        if evidence is None or not self.accepts(evidence.certificate):
            evidence = Evidence(Exhaustion())
        if not self.rules_out(limits, evidence, budget):
            raise Refuted("its evidence allows fewer")

    def to_fit_exactly(self, limits: Limits, evidence: Evidence) -> Sample:
        """Rows on which a rule within the limits makes no error at all."""
        sample = self.sample_at(evidence.rows)
        if limits.errors == 0:
            return sample
        net, forced = sample.netted
        if limits.errors > forced:
            raise Refuted("its evidence speaks only of rules that make no avoidable error")
        return net


def _exhaustion(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: Exhaustion, budget: Budget
) -> bool:
    if _constants_err(judge, limits, evidence, ConstantsErr(), budget):
        return True
    return not some_rule_within(judge.sample_at(evidence.rows), limits, budget)


def _constants_err(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: ConstantsErr, budget: Budget
) -> bool:
    if limits.terms == 0:
        constants = [answer != judge.rule_class.dual for answer in judge.rule_class.family.termless]
    elif limits.literals == 0:
        constants = [False, True]
    else:
        return False
    return all(judge.label_weights[not answer] > limits.errors for answer in constants)


def _literal_per_term(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: LiteralPerTerm, budget: Budget
) -> bool:
    """A rule with at most L literals, where L is 1 or more, says the same as one with at most L terms."""
    if not limits.literals:
        return False
    return judge.rules_out(Limits(limits.errors, terms=limits.literals), certificate.terms, budget)


def _contradictions(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: Contradictions, budget: Budget
) -> bool:
    _, forced = judge.sample_at(evidence.rows).netted
    return forced > limits.errors


def _farkas(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: FarkasMultipliers, budget: Budget
) -> bool:
    rows = judge.sample_at(evidence.rows).at(evidence.rows)
    return limits.errors == 0 and rows is not None and uncancelled_features(rows, certificate.multipliers) == []


def _incompatible_positives(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: IncompatiblePositives, budget: Budget
) -> bool:
    sample = judge.to_fit_exactly(limits, evidence)
    incompatible = incompatible_positives(sample, rows_hinted(sample, certificate.positives), budget)
    return len(incompatible) > most_terms(sample, limits)


def _dual_weights(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: DualWeights, budget: Budget
) -> bool:
    from ruleproof.checkers import dual_weights

    sample = judge.to_fit_exactly(limits, evidence)
    counts_literals = most_literals(sample, limits) is not None or sample.rule_class.max_width is not None
    if sample.exclusions and counts_literals:  # its listing of terms knows no sets
        return _exhaustion(judge, limits, evidence, Exhaustion(), budget)
    if (terms := most_terms(sample, limits)) == 0:
        return bool(sample.positive.any())
    return not dual_weights.dnf_exists(sample, terms, most_literals(sample, limits), certificate, budget)


def _sat_refutation(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: SatRefutation, budget: Budget
) -> bool:
    return not some_rule_within(judge.sample_at(evidence.rows), limits, budget, hint=certificate.incompatible)


def checked_conflicts(judge: CertificateChecker, certificate: Certificate, budget: Budget) -> Conflicts:
    """Those of a certificate's conflicts, if it has any, that no rule fits indeed."""
    if not isinstance(certificate, ConflictSets):
        return NO_CONFLICTS
    by_place = {
        place: each.rows
        for place, each in enumerate(certificate.conflicts)
        if each.rows and judge.rules_out(_NO_ERRORS, each, budget)
    }
    return Conflicts(by_place, certificate.branching)


def _conflict_sets(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: ConflictSets, budget: Budget
) -> bool:
    conflicts = checked_conflicts(judge, certificate, budget)
    return not some_rule_within(judge.sample_at(evidence.rows), limits, budget, conflicts=conflicts)


def _partial_cancellations(
    judge: CertificateChecker, limits: Limits, evidence: Evidence, certificate: PartialCancellations, budget: Budget
) -> bool:
    sample, needs = judge.to_fit_exactly(limits, evidence), []
    if (weights := most_literals(sample, limits)) is None:
        raise NotChecked("cancellations bound only the number of weights")
    if judge.rule_class.family.name == "scorecard":
        is_shown = needs_more_conditions(sample, certificate.cancellations, weights, budget)
        return is_shown or _exhaustion(judge, limits, evidence, Exhaustion(), budget)
    for each in certificate.cancellations:
        budget.check()
        rows = sample.at(each.rows)
        if rows is not None and isinstance(each.certificate, FarkasMultipliers):
            features = uncancelled_features(rows, each.certificate.multipliers)
            if features is not None:
                needs.append(features)
    if [] in needs:
        return True
    features_named = 1 + max((max(features) for features in needs), default=0)
    return bool(needs) and hitting_sets_weigh(weights + 1, needs, [1] * features_named, budget)


# These rest only on the family's checker. That names any other argument that is valid for it.
_FOR_ANY_FAMILY = (Exhaustion, ConstantsErr, Contradictions, ConflictSets)
_CHECKS: dict[type, Callable[[CertificateChecker, Limits, Evidence, Any, Budget], bool]] = {
    Exhaustion: _exhaustion,
    ConstantsErr: _constants_err,
    Contradictions: _contradictions,
    ConflictSets: _conflict_sets,
    LiteralPerTerm: _literal_per_term,
    SatRefutation: _sat_refutation,
    IncompatiblePositives: _incompatible_positives,
    DualWeights: _dual_weights,
    FarkasMultipliers: _farkas,
    PartialCancellations: _partial_cancellations,
}
