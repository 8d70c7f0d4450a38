"""Ranking the rules that never saw the held-out rows. The earlier a rule comes, the tighter is its bound."""

from collections.abc import Mapping, Sequence

from ruleproof.model.rules import Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Candidate, pareto_front, worth_reading
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.hold_out import HoldOut


def in_rank_order(costs: Mapping[Rule, int], mdl: DescriptionLength) -> list[Rule]:
    """The rule that these rows alone would give, and then the others by their description and its toll."""
    first = worth_reading(pareto_front(costs, mdl)).rule
    return sorted(
        costs, key=lambda rule: (rule != first, mdl.length(rule, costs[rule]) * POLICY.rank_toll**rule.size.literals)
    )


def ending_at_the_first(
    front: list[Candidate], first: Candidate, ranked: Sequence[Rule], hold_out: HoldOut, confidence: float
) -> list[Candidate]:
    """The rule of rank 1 gives way only to one that does so well on the held-out rows that its bound is as tight."""
    own, other = (hold_out.bound(each.rule, ranked, confidence) for each in (first, worth_reading(front)))
    is_tighter = own is not None and (other is None or own.error_at_most < other.error_at_most)
    ending = [*(each for each in front if each.literals < first.literals), first]
    return ending if is_tighter and first.literals and worth_reading(ending) is first else front
