"""The further questions that a problem can ask."""

from collections.abc import Hashable, Iterator
from contextlib import closing, suppress
from itertools import islice

import numpy as np

from ruleproof.errors import OptionError
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.search.bounds import Measure
from ruleproof.search.incumbent import BestBySize
from ruleproof.solve.answer import Answer, RivalRules, RulesBySize
from ruleproof.solve.core import Core
from ruleproof.solve.problem import Agreement, BestAtEachSize, Rivals, Substitutes
from ruleproof.solve.reductions import Netting
from ruleproof.table.examples import Examples, with_new_rows

_MOST_LITERALS_SUBSTITUTED = 30
_STALLED = 1 / 4  # of its patience; a search that was idle so long when it was stopped had little more to give
_NEW_ROWS_A_BATCH = 2000
_MOST_NEW_ROWS_A_BATCH = 50_000
_ROWS_A_REPORT = 50
_SMALL_CONFLICT = 100
_TELLING_ROWS_KEPT = 300


def best_at_each_size(core: Core, question: BestAtEachSize, budget: Budget) -> RulesBySize:
    """By the same search that supplies the rules for the fewest errors. Its first step is taken whatever the budget."""
    if core.learner_kind.merges_rows:
        netting = Netting(core.rows, core.rule_class)
        learner, forced = core.learner_after(netting), netting.forced
    else:
        learner, forced = core.learner_on(core.rows), 0
    sink = BestBySize(
        question.most_literals, question.starts, lambda literals, cost: question.objective(literals, cost + forced)
    )
    progress = idle = 0
    with closing(learner.approximate(sink, budget)) as steps:
        for work in steps:
            budget.charge(work)
            progress, idle = sink.progress, idle + 1 if sink.progress == progress else 0
            if idle >= question.patience:
                break
            if budget.over:
                return RulesBySize(tuple(sink.rules()), ended=idle >= _STALLED * question.patience)
    return RulesBySize(tuple(sink.rules()), ended=True)


def substitutes(answer: Answer, question: Substitutes) -> tuple[tuple[Condition, Condition], ...]:
    best, core = answer.best, answer.search.core
    if best is None or best.cost or best.size.literals > _MOST_LITERALS_SUBSTITUTED or not core.whole:
        return ()
    return tuple(islice(core.learner.substitutes(best.rule), question.limit))


def rivals(answer: Answer, question: Rivals, budget: Budget) -> RivalRules:
    """Rules count as one if they have the same shape and label the table alike."""
    best, core = answer.best, answer.search.core
    tolerated = answer.problem.tolerated(best.cost if best else 0)
    if tolerated and not (core.whole and core.learner_kind.lists_alternatives_that_err):
        raise OptionError(
            "alternatives that err are not listed for half-spaces, lookups or tables of millions of cells"
        )
    if best is None:
        return RivalRules()
    if best.size != (answer.at_least(Measure.TERMS), answer.at_least(Measure.LITERALS)):
        return RivalRules((best.rule,))

    def identity(rule: Rule) -> Hashable:
        return rule.shape, rule.evaluate(core.rows.table).tobytes() if tolerated else None

    def on_core() -> Iterator[Rule]:
        if not tolerated:
            return core.learner.alternatives(best.size, 0, budget)
        rows, forced = core.rows.netted(keep_ties=True)  # a tie costs nothing, but two rules can label it differently
        return core.learner_on(rows).alternatives(best.size, tolerated - forced, budget)

    found, complete = {identity(best.rule): best.rule}, False
    with suppress(TimeUp, TooLarge):
        while not complete:
            complete = True
            for rule in on_core():
                if (key := identity(rule)) in found:
                    continue
                if not core.passes_scan(rule, budget):  # the core has grown, so start again
                    complete = False
                    break
                if len(found) == question.limit:
                    return RivalRules(tuple(found.values()))
                found[key] = rule
                budget.report(f"{len(found)} simplest rules so far")
        return RivalRules(tuple(found.values()), complete=True)
    return RivalRules(tuple(found.values()))


def _agreed(core: Core, training: Examples, new: Examples, budget: Budget) -> Iterator[bool]:
    """All fitting rules give a row its label just if none fits the training rows and the opposite label for it."""
    known, telling = np.arange(len(training)), np.zeros(0, np.int64)
    step = max(_NEW_ROWS_A_BATCH, min(len(training), _MOST_NEW_ROWS_A_BATCH))  # each ranks the training rows again
    for start in range(0, len(new), step):
        budget.check()
        batch = new.take(slice(start, start + step))
        both = with_new_rows(training, batch.table, ~batch.labels)
        learner, settled = core.learner_on(both), dict[int, bool]()
        for row, first_equal in enumerate(both.groups[len(training) :].tolist(), len(training)):
            if first_equal < len(training) or core.rule_class.unrestricted:
                yield first_equal < len(training)
                continue
            if first_equal not in settled:
                budget.check()
                # The rows that settled earlier questions usually settle this one too, and are few.
                subset = learner.infeasible_among(np.append(telling, row), budget) if len(telling) else None
                if subset is None:
                    subset = learner.infeasible_among(np.append(known, row), budget)
                    if subset is not None and len(subset.rows) < _SMALL_CONFLICT:
                        telling = np.union1d(telling[-_TELLING_ROWS_KEPT:], subset.rows[subset.rows != row])
                settled[first_equal] = subset is not None
            yield settled[first_equal]


def agreement(core: Core, question: Agreement, budget: Budget) -> tuple[bool, ...]:
    answers: list[bool] = []
    with suppress(TimeUp):
        budget.check()
        for agreed in _agreed(core, core.source.distinct_examples(core.task), question.rows, budget):
            answers.append(agreed)
            if len(answers) % _ROWS_A_REPORT == 1:
                budget.report(f"settled {len(answers):,} of {len(question.rows):,} rows")
            if question.until_first_doubt and not agreed:
                break
    return tuple(answers)
