"""The core-and-scan loop for rules that must fit: learn on the core, scan all rows, add the mistakes, and learn again.

The simplest rule for the core is the simplest of all once it passes the scan.
"""

from collections.abc import Callable
from contextlib import closing, suppress

from ruleproof.model.certificates import ConflictSets, Evidence
from ruleproof.model.evidence import Witness
from ruleproof.model.rules import Rule
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Allowance, Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.search.bounds import EVERY_RULE, Bound, Bounds, Measure
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.solve.search import Search

IsPointless = Callable[[Incumbent], bool]  # whether to stop simplifying, before the proof is done
_WORK_BEFORE_FIRST_SCAN = 0.3  # and twice as much before each next one


def refute(search: Search, learner: Learner, subset: InfeasibleSubset) -> None:
    """Every rule errs on a row of the subset, and so at least by the weight of its lightest."""
    evidence, core = learner.evidence_for(subset), search.core.rows
    positions = evidence.rows or ()
    search.decided_by, search.infeasible = learner, subset
    search.witness = Witness.of(positions, evidence.certificate, irreducible=subset.irreducible)
    lightest = int(core.weights_at(positions).min())  # the learner's rows may carry their repeats' weight as well
    search.bounds.restate(Bound(Measure.ERRORS, lightest, EVERY_RULE, Evidence(ConflictSets((evidence,)), positions)))


def _specific(search: Search, rule: Rule, budget: Budget) -> Rule:
    specific = None
    with suppress(TimeUp):
        specific = search.core.learner.specific(rule, budget.child(POLICY.specific_rule))
    search.missed_specific = specific is None
    return specific or rule


def decide(search: Search, budget: Budget, *, specific: bool = False) -> None:
    """Until there is a rule that fits, or a witness."""
    if search.fits_exactly or search.witness is not None:
        return
    budget.report(f"{search.rule_class.name}: looking for a rule")
    with suppress(TimeUp), budget.child(Allowance(f"decide {search.rule_class.name}")) as budget:
        while not search.fits_exactly and search.witness is None:
            budget.check()
            learner = search.core.learner
            answer = learner.decide(budget)
            if isinstance(answer, InfeasibleSubset):
                refute(search, learner, answer)
                return
            search.decided_by = learner
            rule = _specific(search, answer, budget) if specific else answer
            if search.core.passes_scan(rule, budget):
                search.keep_exact(rule)


def shrink_witness(search: Search, budget: Budget) -> None:
    learner, subset = search.decided_by, search.infeasible
    if learner is not None and subset is not None and not subset.irreducible:
        budget.report(f"{search.rule_class.name}: no rule fits; shrinking the witness")
        with budget.child(Allowance("shrink the witness")) as shrinking:
            refute(search, learner, learner.irreducible(subset, shrinking))


def _hand_over(search: Search, incumbent: Incumbent, budget: Budget | None) -> bool:
    """Keep the incumbent's bounds, and its new rule if that passes the scan. False if the core had to grow."""
    search.adopt(incumbent.bounds)
    if incumbent.build is None:
        return True
    rule, incumbent.build = incumbent.build(), None
    passes = search.core.passes_scan(rule, budget)
    if passes:
        search.keep_exact(rule)
    return passes


def _simplify_on_core(search: Search, incumbent: Incumbent, budget: Budget, is_pointless: IsPointless) -> bool:
    """False if a smaller rule failed its scan, so that the core has grown."""
    core, work, next_scan = search.core, 0.0, _WORK_BEFORE_FIRST_SCAN
    with suppress(TimeUp), closing(core.learner.simplify(incumbent, budget)) as steps:
        while not incumbent.is_simplest and not is_pointless(incumbent) and not budget.over:
            if (step := next(steps, None)) is None:
                break
            budget.charge(step)
            budget.report(search.status(incumbent))
            work += step
            if work > next_scan and not core.whole:
                next_scan *= 2
                if not _hand_over(search, incumbent, budget):
                    return False
    if budget.over and not core.source.in_memory:  # there is no time for another pass
        search.adopt(incumbent.bounds)
        return True
    return _hand_over(search, incumbent, None)


def simplify(search: Search, budget: Budget, is_pointless: IsPointless | None = None) -> None:
    """Given a rule that fits."""
    if search.best is None:
        return
    core = search.core
    to_write_and_count = search.best.size.literals * (costs.WRITING_A_LITERAL + costs.COUNTING_A_CELL * len(core.rows))
    stage, finished = Allowance(f"simplify {search.rule_class.name}"), False
    with suppress(TimeUp), budget.child(stage, seconds=budget.seconds_left - to_write_and_count) as budget:
        while not finished:
            if search.decided_by is not core.learner:  # the core has grown since
                budget.check()
                core.learner.decide(budget)
                search.decided_by = core.learner
            search.bounds.prove_from_constants(search.rule_class, core.rows.label_weights, most_errors=0)
            incumbent = Incumbent(Bounds(search.bounds), cost=0, size=search.best.size)
            finished = _simplify_on_core(search, incumbent, budget, is_pointless or (lambda incumbent: False))
