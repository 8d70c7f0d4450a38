"""`auto`: recommend the rule that best explains the table, whatever its class.

Short rules are sought first, so that there is a good answer at every moment. The classes' verdicts follow, and an exact
rule among them wins if it is a shorter description than the best short rule with its exceptions.
"""

from dataclasses import replace

from ruleproof.model.classes import Restrictions
from ruleproof.runtime.budget import Allowance, Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.certifying import certify
from ruleproof.selection.choosing import choose
from ruleproof.selection.frontier import screen, search_frontier
from ruleproof.selection.hold_out import HoldOut
from ruleproof.selection.leaks import leak_in
from ruleproof.selection.question import Question, Recommendation
from ruleproof.selection.risk import seconds_before_risks


def best_description(question: Question, budget: Budget, *, complete: bool) -> Recommendation:
    """`complete` says that the table lists every combination of its columns' values, so an exact rule is wanted."""
    hold_out = HoldOut.of(question)
    is_unrestricted = question.request.restrictions == Restrictions()
    has_exact_rule = complete and is_unrestricted and hold_out.rows.contradiction() is None
    with budget.child(POLICY.frontier_of_a_truth_table if has_exact_rule else POLICY.frontier) as searching:
        screened = screen(question, hold_out, searching)
        frontier = search_frontier(question, hold_out, screened, searching)
    will_need_risks = frontier.candidates[-1].cost > POLICY.nearly_exact * frontier.candidates[0].cost and not complete
    seconds = seconds_before_risks(budget) if will_need_risks else budget.seconds_left
    with budget.child(Allowance("choose"), seconds=seconds) as choosing:
        choice = choose(question, frontier, screened.searcher.derived, choosing, complete=complete)
    with budget.child(Allowance("certify")) as certifying:
        found = certify(question, choice, certifying, complete=complete)
    found = replace(found, split=(hold_out.split, hold_out.draw), derived=screened.searcher.derived)
    if complete:
        return found
    rules = [found.answer.rule, *(candidate.rule for candidate in frontier.candidates)]
    return replace(found, leak=leak_in(question, rules, hold_out, budget))
