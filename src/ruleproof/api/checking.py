"""`verify`, `evaluate` and `sample_size`."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.applying import answers, count_by_label_and_rule, on_new_rows, used_columns
from ruleproof.api.options import ReadingOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.errors import DataError
from ruleproof.export.formats import rules_in_order
from ruleproof.guarantees.occam import test_bound
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.sample_size import SampleSize, rows_needed
from ruleproof.model.answers import Evaluation
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Confusion, amount
from ruleproof.runtime import runner
from ruleproof.sources.base import RowSource
from ruleproof.sources.fingerprint import probes_in
from ruleproof.sources.opening import reopen_source
from ruleproof.table.batches import Purpose
from ruleproof.table.label_names import find_label

if TYPE_CHECKING:
    from ruleproof.checkers.claims import Verification


def verify(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    sample_weight: Any = None,
    time_limit: float = 60,
    proofs: str | os.PathLike[str] | None = None,
    **options: Unpack[ReadingOptions],
) -> "Verification":
    """Re-check every claim of a result against its table. Pass `target` and `sample_weight` if they are not columns.

    `proofs` is a folder, in which each refutation that rests on SAT is written as DIMACS and DRAT.
    """
    from ruleproof.checkers.proof_files import ProofFolder
    from ruleproof.checkers.verification import verify_model

    given.seconds(time_limit)
    folder = None if proofs is None else ProofFolder(Path(proofs))
    source = result._reopen(data, target, sample_weight, options)
    budget = given.budget({"time_limit": time_limit})
    return runner.run(lambda: verify_model(result, source, budget, folder), budget, options.get("progress"))


def _test_rows(result: Result | MultiResult, data: Any, target: Any, weight: Any, options: ReadingOptions) -> RowSource:
    """Only the columns that the rules use. A model of one label knows the other from its answers."""
    schema = result._schema(options)
    unseen = [label for label in answers(result) if len(schema.labels) == 1 and label not in schema.labels]
    schema = replace(schema, columns=used_columns(result), labels=(*schema.labels, *unseen))
    purpose = replace(on_new_rows(result, accept_changes=True), has_known_labels=True)
    return reopen_source(data, schema, given.labelled_roles(schema, target, weight), given.resources(options), purpose)


def _is_training_table(
    result: Result | MultiResult, source: RowSource, data: Any, target: Any, options: ReadingOptions
) -> bool:
    """A table with as many rows of each label counts as the training table, unless its cells show otherwise."""
    counts = count_by_label_and_rule(source, [], weighted=False)[: len(result.schema.counts), 0]
    if source.rows != result.rows or tuple(counts.tolist()) != result.schema.counts:
        return False
    fingerprint, schema = result.fingerprint, result._schema(options)
    try:
        if not fingerprint.probes:
            return result._reopen(data, target, None, options).has_fingerprint(fingerprint)
        roles = given.labelled_roles(schema, target, None)
        whole = reopen_source(data, schema, roles, given.resources(options), Purpose())
        return set().union(*whole.map(partial(probes_in, fingerprint))) == set(fingerprint.probes)
    except DataError:  # it lacks the weights, or a column that the rule does not use
        return True


def _confusion_in_units(result: Result | MultiResult, source: RowSource) -> dict[str, dict[str, int]]:
    """By label, then by answer."""
    predicted, actual = [str(label) for label in answers(result)], [str(label) for label in source.schema.labels]
    if isinstance(result, Result):
        place = find_label(source.schema.labels, result.positive)
        actual = [str(result.positive if at == place else result.negative) for at in range(len(actual))]
    confusion = {label: dict.fromkeys([*predicted, *actual], 0) for label in dict.fromkeys([*predicted, *actual])}
    counts = count_by_label_and_rule(source, [rule for _, rule in rules_in_order(result)], weighted=True)
    for label, by_answer in zip(actual, counts.tolist(), strict=False):
        for answer, units in zip(predicted, by_answer, strict=True):
            confusion[label][answer] += units
    return confusion


def evaluate(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    sample_weight: Any = None,
    confidence: float = 0.95,
    **options: Unpack[ReadingOptions],
) -> Evaluation:
    """Count the errors on labelled test rows, and bound the error on further ones.

    Rows weigh as in `sample_weight`, or else as in the model's weight column if the table has it.
    """
    confidence = given.share("confidence", confidence)
    source = _test_rows(result, data, target, sample_weight, options)
    confusion, unit = _confusion_in_units(result, source), source.schema.weight_unit
    total = sum(sum(row.values()) for row in confusion.values())
    errors = total - sum(confusion[label][label] for label in confusion)
    is_weighted = source.schema.weight is not None
    has_bound = not is_weighted and not _is_training_table(result, source, data, target, options)
    evaluation = Evaluation(
        rows=source.rows,
        errors=amount(errors, unit),
        accuracy=1 - errors / total,
        confusion={
            label: {answer: amount(units, unit) for answer, units in row.items()} for label, row in confusion.items()
        },
        guarantee=test_bound(errors, source.rows, confidence) if has_bound else None,
        weight=source.schema.weight,
        notes=tuple(source.notes),
    )
    if isinstance(result, MultiResult):
        return evaluation
    positive = str(result.positive)
    hits, positives = confusion[positive][positive], sum(confusion[positive].values())
    fired = sum(row[positive] for row in confusion.values())
    counts = Confusion(hits, fired - hits, positives - hits, total - fired - positives + hits)
    guarantee = evaluation.guarantee and with_rates(evaluation.guarantee, counts)
    return replace(evaluation, precision=counts.precision, recall=counts.recall, guarantee=guarantee)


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
