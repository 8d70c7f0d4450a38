"""The bound on new rows that an answer is quoted with."""

from ruleproof.guarantees import occam
from ruleproof.guarantees.rates import with_rates
from ruleproof.model.findings import Confusion, Guarantee
from ruleproof.model.rules import Rule
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource


def occam_bound(rule: Rule, mistakes: int, source: RowSource, request: Request) -> Guarantee | None:
    columns, auto = len(source.schema.names), request.rule_class is None
    return occam.occam(rule, mistakes, source.rows, columns, request.confidence, auto=auto)


def best_bound(answer: Answer, request: Request, tested: Guarantee | None = None) -> Guarantee | None:
    """By a rare chance a bound from test rows lies below the error on the table, and is dropped."""
    source, best = answer.problem.source, answer.best
    if best is None or source.schema.weight is not None:
        return None
    by_length = occam_bound(best.rule, best.tally.mistakes, source, request)
    by_length = by_length and with_rates(by_length, Confusion.of_counts(best.tally.rows))
    error = best.tally.mistakes / source.rows
    credible = [bound for bound in (tested, by_length) if bound and bound.error_at_most >= error]
    return min(credible, key=lambda bound: bound.error_at_most, default=None)
