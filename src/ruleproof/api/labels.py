"""Several labels: one if / else-if list under `auto`, and otherwise a rule for each against the rest."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ruleproof import limits
from ruleproof.api.applying import count_by_label_and_rule, fires_on, first_firing
from ruleproof.api.findings import find, recommended
from ruleproof.errors import OptionError, listing
from ruleproof.guarantees import occam
from ruleproof.model.findings import LISTED_EXCEPTIONS, Exceptions, Finding, amount, list_text
from ruleproof.model.rules import Rule
from ruleproof.report import witness as explain
from ruleproof.runtime.budget import Allowance, Budget, even_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.completeness import lists_every_combination
from ruleproof.solve import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_left
from ruleproof.table.labels import too_many_labels
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

if TYPE_CHECKING:
    from ruleproof.selection.label_list import ListSearch

_EXACT_RULES_TIME = 0.6
_NEAR_MISSES = 5  # rows; if a quick search errs on more, no short exact rule is expected


def _smoothed_precision(finding: Finding) -> float:
    counts = finding.confusion
    return (counts.true_positives + 1) / (counts.true_positives + counts.false_positives + 2) if counts else 0


def _each_against_the_rest(source: RowSource, request: Request, budget: Budget) -> list[Finding]:
    count = len(source.schema.labels)
    return [
        find(source, label, request, budget.child(Allowance(time=1 / (count - at), plan=1 / count)))
        for at, label in enumerate(source.schema.labels)
    ]


def _order_by_precision(source: RowSource, findings: Sequence[Finding]) -> tuple[list[int], int]:
    """And the fallback: the commonest label where no rule fires."""
    count = len(findings)
    order = sorted(range(count), key=lambda at: -_smoothed_precision(findings[at]))
    rules = [rule for at in order if (rule := findings[at].rule) is not None]
    counts = count_by_label_and_rule(source, rules, weighted=True)[:count]
    return order, max(range(count), key=lambda at: (counts[at, -1], counts[at].sum()))


def _findings_of_list(
    source: RowSource, found: "ListSearch", request: Request, budget: Budget, *, exactly: bool
) -> dict[int, Finding]:
    """By label and in order, each line's rule as the answer for the rows that reach it.

    With `exactly`, an exact rule is sought in its place.
    """
    from ruleproof.selection.auto import Auto, Recommendation
    from ruleproof.selection.label_lines import ALWAYS, NEVER
    from ruleproof.selection.verdicts import Verdicts

    left, waiting, findings = source, deque(found.lines), dict[int, Finding]()
    while waiting:
        line = waiting.popleft()
        label = source.schema.labels[line.label]
        task, share = (
            request.task(left, label),
            budget.child(even_share(len(waiting))._replace(plan=1 / len(found.lines))),
        )
        if exactly and waiting:
            choice = Auto(left, task, request, share).recommend(complete=True)
        else:
            verdicts = Verdicts(left, task, request, share)
            choice = Recommendation(verdicts.for_rule(line.rule).adopted(line.rule), tuple(verdicts.answers.values()))
        takes_all = choice.answer.best is not None and not choice.answer.best.tally.rows[:, 0].sum()
        if takes_all and waiting:  # so it is the fallback, and the others have no rule
            waiting = deque([*(replace(own, rule=NEVER) for own in waiting), replace(line, rule=ALWAYS)])
            exactly = False
            continue
        finding = recommended(replace(choice, tradeoff=(), draw=None), label, request, share)
        whole: dict[str, Any] = {
            "rows": source.rows,
            "positives": source.schema.counts[line.label],
            "rows_left": left.rows,
        }
        whole |= {"guarantee": None, "no_pattern": False}
        classes = tuple(replace(tried, **whole) for tried in finding.classes or ())
        findings[line.label] = replace(finding, classes=classes, **whole)
        if finding.rule is not None and finding.literals:
            left = rows_left(left, partial(fires_on, finding.rule), finding.rule.columns)
    return findings


def _short_exact_rules(
    source: RowSource, found: "ListSearch", request: Request, budget: Budget
) -> list[Finding] | None:
    """Each label's against all the rest, if every label has one. The label least likely to is tried first."""
    findings, count = dict[int, Finding](), len(source.schema.labels)
    costs = [each.cost for each in found.against_the_rest]
    for done, at in enumerate(sorted(range(count), key=lambda label: -costs[label])):
        finding = find(
            source, source.schema.labels[at], request, budget.child(Allowance(time=1 / (count - done), plan=1 / count))
        )
        if finding.errors != 0 or (finding.literals or 0) > limits.SHORT_RULE:
            return None
        findings[at] = finding
    most = request.restrictions.max_conditions
    if most is not None and sum(finding.literals or 0 for finding in findings.values()) > most:
        return None
    return [findings[at] for at in range(count)]


def _recommend(source: RowSource, request: Request, budget: Budget) -> dict[str, Any]:
    from ruleproof.selection.label_list import ListSearch

    is_small, is_limited = source.rows < POLICY.fewest_rows_to_hold_out, request.restrictions.max_conditions is not None
    complete = lists_every_combination(source)
    exactly = not is_limited and (is_small or complete) and not _has_contradiction(source)
    found = ListSearch(
        source, request, budget.child(POLICY.label_list_of_a_truth_table if exactly else POLICY.label_list)
    )
    near_misses = _NEAR_MISSES * found.table.rows.weights.mean()
    if is_small or all(each.cost <= near_misses for each in found.against_the_rest):
        findings = _short_exact_rules(source, found, request, budget.child(Allowance(time=_EXACT_RULES_TIME)))
        if findings is not None:
            order, fallback = _order_by_precision(source, findings)
            return {"labels": findings, "order": order, "fallback": fallback}
    found.complete()
    by_label = _findings_of_list(source, found, request, budget, exactly=exactly)
    order = list(by_label)
    return {
        "labels": [by_label[label] for label in sorted(by_label)],
        "order": order,
        "fallback": order[-1],
        "complete": complete and not any(finding.errors for finding in by_label.values()),
        "cut_short": not (found.ended or exactly),
        "sampled": found.searched_rows if found.searched_rows < source.rows else None,
    }


def _has_contradiction(source: RowSource) -> bool:
    batch = source.all_rows()
    groups = source.task(source.schema.labels[0]).examples(replace(batch, weights=None)).groups
    return bool((batch.labels != batch.labels[groups]).any())


def _mistakes(rules: Sequence[Rule], answers: Sequence[int], batch: Batch) -> tuple[int, int, Array]:
    """Their weight and number, and the positions of the first."""
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    wrong = np.flatnonzero((np.array(answers)[first_firing(rules, batch.table)] != batch.labels) & (weights > 0))
    return int(weights[wrong].sum()), len(wrong), batch.table.positions_of(wrong[:LISTED_EXCEPTIONS])


def together(source: RowSource, learned: dict[str, Any], request: Request) -> dict[str, Any]:
    """How the rules fare as one classifier."""
    findings, schema = learned["labels"], source.schema
    asked = {at: rule for at in learned["order"] if (rule := findings[at].rule) is not None}
    rules, columns = list(asked.values()), [name for rule in asked.values() for name in rule.columns]
    parts = list(source.narrowed(columns).map(partial(_mistakes, rules, [*asked, learned["fallback"]])))
    cost, mistakes = sum(part[0] for part in parts), sum(part[1] for part in parts)
    exceptions = guarantee = None
    if mistakes:
        wrong = np.concatenate([part[2] for part in parts])[:LISTED_EXCEPTIONS]
        shown = explain.excerpt(source.fetch(wrong[: explain.SHOWN_ROWS]), schema, list(dict.fromkeys(columns)))
        exceptions = Exceptions(mistakes, tuple(wrong.tolist()), shown)
    if schema.weight is None and findings[0].is_typed:
        guarantee = occam.test_bound(mistakes, source.rows, request.confidence)
    elif schema.weight is None and findings[0].rows_left is not None:
        guarantee = occam.occam_of_list(
            rules, mistakes, source.rows, len(schema.names), request.confidence, request.prior
        )
    weights = [] if schema.weight is None else source.label_weights()
    return {
        "label_weights": tuple(amount(units, schema.weight_unit) for units in weights),
        "errors": amount(cost, schema.weight_unit),
        "conditions": "rich" if any(finding.conditions == "rich" for finding in findings) else "basic",
        "literals": sum(finding.literals or 0 for finding in findings),
        "text": list_text(schema.target, [findings[at] for at in learned["order"]], schema.labels[learned["fallback"]]),
        "exceptions": exceptions,
        "guarantee": guarantee,
    }


def several_labels(source: RowSource, request: Request, budget: Budget) -> dict[str, Any]:
    """The fields of a result."""
    schema = source.schema
    if (count := len(schema.labels)) > limits.LABELS:
        raise too_many_labels(schema.target, count)
    if request.miss_cost is not None or request.min_precision is not None or request.restrictions.directed:
        raise OptionError(
            "--miss-cost, --min-precision, --increasing and --decreasing speak of one label; "
            f"choose it with --positive from {listing(schema.labels)}"
        )
    if request.seeks_description:
        learned = _recommend(source, request, budget)
    else:
        findings = _each_against_the_rest(source, request, budget)
        order, fallback = _order_by_precision(source, findings)
        learned = {"labels": findings, "order": order, "fallback": fallback}
    cut_short = learned.get("cut_short") or budget.clock_ran_out or any(own.cut_short for own in learned["labels"])
    return (
        learned
        | together(source, learned, request)
        | {
            "target": schema.target,
            "rows": source.rows,
            "labels": tuple(replace(finding, interrupted=budget.interrupted) for finding in learned["labels"]),
            "order": tuple(learned["order"]),
            "cut_short": cut_short,
        }
    )
