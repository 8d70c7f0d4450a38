"""`verify`, `evaluate` and `sample_size`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.applying import answers, count_by_label_and_rule, used_columns
from ruleproof.api.options import ReadingOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.errors import DataError
from ruleproof.export.formats import rules_in_order
from ruleproof.guarantees.occam import test_bound
from ruleproof.guarantees.sample_size import SampleSize, rows_needed
from ruleproof.model.answers import Evaluation
from ruleproof.model.classes import class_named
from ruleproof.model.findings import amount
from ruleproof.modelfile.storage import findings_in
from ruleproof.sources.base import RowSource
from ruleproof.table.labels import label_key

if TYPE_CHECKING:
    from ruleproof.checkers.claims import Verification


def _table_fault(result: Result | MultiResult, source: RowSource) -> str | None:
    if source.rows != result.rows or source.rows != result.fingerprint.rows:
        return f"it has {source.rows:,} rows, not {result.rows:,}"
    if result.schema.weight is None and (result.schema.weight_places or result.schema.weights_rounded):
        return "it has no weights to scale or round"
    if source.fingerprint() != result.fingerprint:
        return "its cells or their order differ"
    counts = count_by_label_and_rule(source, [], weighted=False)[:, 0].tolist()
    by_key = dict(zip(map(label_key, result.schema.labels), counts, strict=False))
    stated = all(by_key.get(label_key(finding.positive), 0) == finding.positives for finding in findings_in(result))
    return None if stated and counts == [*result.schema.counts, 0] else "its labels differ in number"


def _joint_fault(result: MultiResult, source: RowSource) -> str | None:
    asked = {at: rule for at in result.order if (rule := result.labels[at].rule) is not None}
    counts = count_by_label_and_rule(source, list(asked.values()), weighted=True)
    wrong = int(counts.sum()) - sum(int(counts[label, at]) for at, label in enumerate([*asked, result.fallback]))
    return None if (errors := amount(wrong, result.schema.weight_unit)) == result.errors else f"they make {errors}"


def verify(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    sample_weight: Any = None,
    time_limit: float = 60,
    **options: Unpack[ReadingOptions],
) -> "Verification":
    """Re-check every claim of a result against its table. Pass `target` and `sample_weight` if they are not columns."""
    from ruleproof.checkers.claims import Verification, settle, verify_findings

    given.seconds(time_limit)
    source = result._reopen(data, target, sample_weight, options)
    budget = given.budget({"time_limit": time_limit})

    def check() -> Verification:
        claims = [
            settle(
                "table",
                "this is the table that the model was learned from",
                lambda _: _table_fault(result, source),
                budget,
            )
        ]
        if claims[0].status == "confirmed":
            claims += verify_findings(findings_in(result), source, budget)
            if isinstance(result, MultiResult):
                claims.append(
                    settle(
                        "labels",
                        f"together the rules make {result.errors} errors",
                        lambda _: _joint_fault(result, source),
                        budget,
                    )
                )
        return Verification(tuple(claims))

    return budget.run(check, options.get("progress"))


def _is_training_table(
    result: Result | MultiResult, source: RowSource, data: Any, target: Any, options: ReadingOptions
) -> bool:
    """A table with the same labels counts as the training table unless its cells show otherwise."""
    counts = count_by_label_and_rule(source, [], weighted=False)[: len(result.schema.counts), 0]
    if source.rows != result.rows or tuple(counts.tolist()) != result.schema.counts:
        return False
    try:
        return result._reopen(data, target, None, options).fingerprint() == result.fingerprint
    except DataError:  # it lacks the weights, or a column that the rule does not use
        return True


def evaluate(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    confidence: float = 0.95,
    **options: Unpack[ReadingOptions],
) -> Evaluation:
    """Count the errors on labelled test rows, and bound the error on further ones. Every row counts once."""
    confidence = given.share("confidence", confidence)
    predicted = [str(label) for label in answers(result)]
    source = result._reopen(data, target, None, options, only=used_columns(result))
    names = [str(label) for label in source.schema.labels]
    if isinstance(result, Result):
        names = [
            str(result.positive if label_key(name) == label_key(result.positive) else result.negative) for name in names
        ]
    confusion = {actual: dict.fromkeys([*predicted, *names], 0) for actual in dict.fromkeys([*predicted, *names])}
    for actual, counts in zip(
        names,
        count_by_label_and_rule(source, [rule for _, rule in rules_in_order(result)], weighted=False).tolist(),
        strict=False,
    ):
        for answer, count in zip(predicted, counts, strict=True):
            confusion[actual][answer] += count
    errors = source.rows - sum(confusion[name][name] for name in confusion)
    seen = _is_training_table(result, source, data, target, options)
    evaluation = Evaluation(
        source.rows,
        errors,
        1 - errors / source.rows,
        confusion,
        None,
        None,
        None if seen else test_bound(errors, source.rows, confidence),
        tuple(source.notes),
    )
    if isinstance(result, MultiResult):
        return evaluation
    hits = confusion[predicted[0]][predicted[0]]
    fired = sum(row[predicted[0]] for row in confusion.values())
    positives = sum(confusion[predicted[0]].values())
    return replace(
        evaluation, precision=hits / fired if fired else None, recall=hits / positives if positives else None
    )


def sample_size(
    rule_class: str, variables: int, *, error: float, confidence: float = 0.95, literals: int | None = None
) -> SampleSize:
    """How many rows ensure that a fitting rule of the class (of at most `literals` literals) has at most this error."""
    return rows_needed(
        class_named(rule_class),
        given.whole("the number of variables", variables, 1, 1_000_000),
        None if literals is None else given.whole("the number of literals", literals, 1, 10_000),
        given.share("error", error),
        given.share("confidence", confidence),
    )
