"""`verify`, `evaluate` and `sample_size`."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.applying import answers, count_by_label_and_rule, used_columns
from ruleproof.api.options import ReadingOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.errors import DataError
from ruleproof.export.formats import rules_in_order
from ruleproof.guarantees.occam import test_bound
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.sample_size import SampleSize, rows_needed
from ruleproof.model.answers import Evaluation
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Confusion
from ruleproof.sources.base import RowSource
from ruleproof.sources.fingerprint import probes_in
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
    return budget.run(lambda: verify_model(result, source, budget, folder), options.get("progress"))


def _is_training_table(
    result: Result | MultiResult, source: RowSource, data: Any, target: Any, options: ReadingOptions
) -> bool:
    """A table with as many rows of each label counts as the training table, unless its cells show otherwise."""
    counts = count_by_label_and_rule(source, [], weighted=False)[: len(result.schema.counts), 0]
    if source.rows != result.rows or tuple(counts.tolist()) != result.schema.counts:
        return False
    fingerprint = result.fingerprint
    try:
        if not fingerprint.probes:
            return result._reopen(data, target, None, options).has_fingerprint(fingerprint)
        whole = result._reopen(data, target, None, options, only=result.schema.columns)
        return set().union(*whole.map(partial(probes_in, fingerprint))) == set(fingerprint.probes)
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
        place = find_label(source.schema.labels, result.positive)
        names = [str(result.positive if at == place else result.negative) for at in range(len(names))]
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
    counts = Confusion(hits, fired - hits, positives - hits, source.rows - fired - positives + hits)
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
