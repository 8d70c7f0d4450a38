"""What the user asked of one search, and the steps that answer it for a named class."""

import math
from dataclasses import dataclass
from fractions import Fraction

from ruleproof.model.classes import RuleClass
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Amount, Preference
from ruleproof.runtime.budget import Budget
from ruleproof.solve.core import Search
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask


@dataclass(frozen=True)
class Request:
    rule_class: RuleClass | None  # None for auto
    prefer: Preference = "simplest"
    best_fit: bool = False
    max_errors: Amount | None = None
    balanced: bool = False
    confidence: float = 0.95
    seed: int = 0

    def allowed(self, task: BinaryTask) -> int:
        return min(1 << 60, math.floor(Fraction(str(self.max_errors or 0)) / task.unit))


def search_class(
    source: RowSource, task: BinaryTask, rule_class: RuleClass, request: Request, budget: Budget
) -> Search:
    search = Search(source, task, rule_class, request.seed)
    simplest = request.prefer == "simplest"
    if allowed := request.allowed(task):
        from ruleproof.solve.inexact import decide_within

        decide_within(search, budget, allowed, simplest, request.best_fit)
        return search
    search.decide(budget.share(0.6) if request.best_fit else budget, request.prefer == "specific")
    if search.verdict is Verdict.FOUND:
        if simplest:
            search.simplify(budget)
        return search
    search.shrink(budget.share(0.2) if request.best_fit else budget)
    if request.best_fit:
        from ruleproof.solve.inexact import fit_best, too_many_errors

        fit_best(search, budget, simplest=simplest)
        if search.rule is not None and search.cost == 0:
            search.verdict = Verdict.FOUND
        elif search.verdict is Verdict.UNKNOWN and search.bounds["errors"] > 0:
            search.verdict, search.witness = Verdict.NONE, too_many_errors(search, 0, budget)
    return search
