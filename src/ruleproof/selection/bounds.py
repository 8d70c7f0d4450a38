"""The promise on new rows that an answer is quoted with."""

from ruleproof.guarantees import occam
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.promising import Behaviour, Promise
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.splitting import Split
from ruleproof.model.findings import Confusion, Guarantee
from ruleproof.model.rules import Rule
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource


def occam_bound(rule: Rule, mistakes: int, source: RowSource, request: Request) -> Guarantee | None:
    columns, auto = source.schema.width, request.rule_class is None
    return occam.occam(rule, mistakes, source.rows, columns, request.confidence, auto=auto)


def promise_for(
    answer: Answer, request: Request, tested: Guarantee | None = None, split: Split | None = None
) -> Promise:
    source, best = answer.problem.source, answer.best
    if best is None or source.schema.weight is not None:
        return Promise()
    by_length = occam_bound(best.rule, best.tally.mistakes, source, request)
    by_length = by_length and with_rates(by_length, Confusion.of_counts(best.tally.rows))
    behaviour = Behaviour(Classifier.of(best.rule, answer.problem.task.label), source)
    return behaviour.promise([tested, by_length], best.tally.mistakes, split)
