"""Whether a rule's precision can be expected on new rows.

A search can reach any precision on the table by fitting noise. So each rule is judged as if it had more false alarms
than it has, in step with its length, and with a margin for the luck of the sample.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.findings import Confusion
from ruleproof.model.rules import Rule
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.tendencies import evidence_for
from ruleproof.table.examples import Examples

_ALARMS_A_NAT = 0.45  # that a part of a rule hides if it only fits noise, for each nat of its length
SURENESS = 0.975  # that the precision on new rows is as high as asked
_ENOUGH_IF_PURE = 0.9  # of the charged precision, as no rows can show a precision of 1


def is_precise(confusion: Confusion, least: float) -> bool:
    return confusion.precision is None or confusion.precision >= least


@dataclass(frozen=True)
class PrecisionJudge:
    """Whether a rule's precision can be expected on new rows."""

    least: float
    mdl: DescriptionLength
    total: float  # the weight of the table, as a confusion counts it
    rows: float  # that it is as much evidence as

    def hidden_alarms(self, rule: Rule) -> float:
        return _ALARMS_A_NAT * self.mdl.rule(rule) * self.total / self.rows

    def expects(self, rule: Rule, counts: Confusion) -> bool:
        """At half the charge, as a rule that is not stretched for recall fits less noise."""
        accepted = counts.true_positives + counts.false_positives
        return counts.true_positives - self.hidden_alarms(rule) / 2 >= self.least * accepted

    def lower_limit(self, rule: Rule, counts: Confusion) -> float:
        in_rows = self.rows / self.total
        alarms = math.ceil((counts.false_positives + self.hidden_alarms(rule)) * in_rows)
        accepted = math.floor((counts.true_positives + counts.false_positives) * in_rows)
        return 1 - error_bound(alarms, accepted, SURENESS)

    def is_sure(self, rule: Rule, counts: Confusion) -> bool:
        return counts.precision is None or (self.expects(rule, counts) and self.lower_limit(rule, counts) >= self.least)


def trusted_rules(seen: Mapping[Rule, Confusion], judge: PrecisionJudge, rows: Examples) -> list[Rule]:
    """The rules that are surely precise enough, and the best founded one with no false alarm.

    Few rows make no rule sure. Then the one with the highest limit will do, if it is expected to be precise enough,
    and so will the single condition with the highest.
    """

    def saving(rule: Rule) -> float:
        return evidence_for(rule, rows, judge.mdl) - judge.mdl.rule(rule)

    precise = {rule: counts for rule, counts in seen.items() if is_precise(counts, judge.least)}
    trusted = [rule for rule, counts in precise.items() if judge.is_sure(rule, counts)]
    if not any(seen[rule].true_positives for rule in trusted):
        expected = [rule for rule, counts in precise.items() if judge.expects(rule, counts) and saving(rule) > 0]
        expected.sort(key=lambda rule: judge.lower_limit(rule, seen[rule]))
        singles = [rule for rule in expected if rule.size.literals == 1]
        trusted += expected[-1:] + singles[-1:]
    lenient = replace(judge, least=min(judge.least, _ENOUGH_IF_PURE))
    pure = [rule for rule, counts in precise.items() if not counts.false_positives and saving(rule) > 0]
    pure = [rule for rule in pure if not seen[rule].false_negatives or lenient.expects(rule, seen[rule])]
    return trusted + sorted(pure, key=saving)[-1:]
