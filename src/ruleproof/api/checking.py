"""`verify` and `sample_size`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.options import ReadingOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.guarantees.sample_size import SampleSize, rows_needed
from ruleproof.model.classes import class_named
from ruleproof.runtime import runner

if TYPE_CHECKING:
    from ruleproof.checkers.claims import Verification


def verify(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    sample_weight: Any = None,
    group: Any = None,
    time_limit: float = 60,
    proofs: str | os.PathLike[str] | None = None,
    **options: Unpack[ReadingOptions],
) -> "Verification":
    """Re-check every claim of a result against its table.

    Pass `target`, `sample_weight` and `group` if they are not columns.
    `proofs` is a folder, in which each refutation that rests on SAT is written as DIMACS and DRAT.
    """
    from ruleproof.checkers.proof_files import ProofFolder
    from ruleproof.checkers.verification import verify_model

    given.seconds(time_limit)
    folder = None if proofs is None else ProofFolder(Path(proofs))
    source = result._reopen(data, target, sample_weight, options, group)
    budget = given.budget({"time_limit": time_limit})
    return runner.run(lambda: verify_model(result, source, budget, folder), budget, options.get("progress"))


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
