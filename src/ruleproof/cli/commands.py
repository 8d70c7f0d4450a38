"""The commands. Each returns its exit status."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import ruleproof
from ruleproof.cli import status
from ruleproof.cli.flags import AIMS, CLUSTER, LEARNING, READING, RELATED, SEARCHING, TABLE, Json, with_flags
from ruleproof.cli.output import note, print_code, print_json, working, write_exactly
from ruleproof.errors import OptionError, RuleproofError, missing_extra

File = Annotated[str, Argument(metavar="FILE", help="A table, a folder or glob of them, or - for standard input.")]
ModelFile = Annotated[str, Argument(metavar="MODEL", help="A file written by --save.")]
Save = Annotated[str | None, Option(metavar="MODEL.json", help="Save the result.")]
Report = Annotated[str | None, Option(metavar="OUT.html", help="Write a page to share.")]
ShowRows = Annotated[bool, Option("--show-rows", help="Put the cells of single rows on that page.")]
ExceptionsFile = Annotated[str | None, Option(metavar="OUT.csv", help="Write the rows that the rule gets wrong.")]
Verbose = Annotated[bool, Option("--verbose", help="Show every class tried, the methods, and where the time went.")]
_STANDARD_INPUT = 0
_MOST_NOTES = 20


def _status(*, unsettled: bool) -> int:
    return status.UNSETTLED if unsettled else status.ANSWERED


def _answer(record: Any, as_json: bool, view: str, **more: Any) -> None:
    from ruleproof.report import answers, terminal

    note(getattr(record, "notes", ()))
    if as_json:
        from ruleproof.modelfile.records import dump

        print_json(dump(record) | more)
    else:
        terminal.show(getattr(answers, f"{view}_blocks")(record))


def _check_outputs(files: Sequence[str], *outputs: str | None) -> None:
    from ruleproof.runtime.files import check_is_no_input, check_writable
    from ruleproof.sources.listing import input_files

    if not (paths := [path for path in outputs if path is not None]):
        return
    taken: list[str | int] = [*input_files(*files), *([_STANDARD_INPUT] if "-" in files else [])]
    for path in paths:
        check_writable(path)
        check_is_no_input(path, taken)
        taken.append(path)


def _files_of(rule: str | None) -> list[str]:
    """That a rule is read from, which no output may replace."""
    return [path] if rule is not None and os.path.isfile(path := rule.removeprefix("@")) else []


def _check_can_draw(report: str | None) -> None:
    if report is not None and find_spec("matplotlib") is None:
        raise missing_extra("--report", "report")


def _deliver(
    get_result: Callable[..., Any],
    inputs: Sequence[str],
    *,
    save: Save = None,
    report: Report = None,
    show_rows: ShowRows = False,
    exceptions: ExceptionsFile = None,
    as_json: Json = False,
    verbose: Verbose = False,
    **flags: Any,
) -> int:
    """The output of `learn` and `check`."""
    from ruleproof.report.learned import outcome_blocks
    from ruleproof.report.terminal import show

    paths = save, report, exceptions
    _check_outputs(inputs, *paths)
    if show_rows and report is None:
        raise OptionError("--show-rows puts cells on the page of --report; give that too")
    _check_can_draw(report)
    with working(flags | {"verbose": verbose}) as options:
        result = get_result(**options)
        failures = []
        writers = result.save, partial(result.report, show_rows=show_rows), result.write_exceptions
        for write, path in zip(writers, paths, strict=True):
            try:
                if path is not None:
                    write(path)
            except RuleproofError as error:  # the answer is still worth printing
                failures.append(error)
    note(result.notes)
    if as_json:
        print_json(result.to_dict())
    else:
        show(outcome_blocks(result, verbose=verbose))
    if failures:
        raise failures[0]
    return _status(unsettled=result.offers_nothing)


@with_flags(*TABLE, *RELATED, *LEARNING, *READING, *CLUSTER, passed_to=_deliver)
def learn(file: File, **flags: Any) -> int:
    """Find the simplest rule that fits, or show that none does."""
    return _deliver(partial(ruleproof.learn, file), [file, *_files_of(flags["keep"])], **flags)


@with_flags(*TABLE, *RELATED, "conditions", *AIMS, "confidence", *READING, *CLUSTER, passed_to=_deliver)
def check(
    rule: Annotated[str, Argument(metavar="RULE", help="Such as 'age >= 65 or income < 30', @FILE or a model.")],
    file: File,
    **flags: Any,
) -> int:
    """See how a rule that you wrote fares, and how to mend it."""
    return _deliver(partial(ruleproof.check, rule, file), [file, *_files_of(rule)], **flags)


@with_flags(*TABLE, *RELATED, "conditions", "confidence", *READING, *CLUSTER)
def segments(
    file: File,
    limit: Annotated[int, Option(metavar="N", help="The most segments to list.")] = 5,
    max_conditions: Annotated[int, Option(metavar="N", help="The most conditions in one segment.")] = 4,
    save: Annotated[
        str | None, Option(metavar="RULES.txt", help="Write the segments as a rule of named parts.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Show where a label concentrates or a number is high, and whether that is more than chance."""
    from ruleproof.report.terminal import show

    _check_outputs([file], report, save)
    _check_can_draw(report)
    with working(flags) as options:
        listed = ruleproof.segments(file, limit=limit, max_conditions=max_conditions, **options)
    note(listed.notes)
    if as_json:
        print_json(listed.to_dict())
    else:
        show(listed._page.segments_blocks(listed))
    if report is not None:
        listed.report(report)
    if save is not None:
        listed.save(save)
    return _status(unsettled=not listed.segments and not listed.nothing_else)


@with_flags("time_limit", *READING, *CLUSTER)
def predict(
    model: ModelFile,
    file: File,
    explain: Annotated[bool, Option("--explain", help="Add the term that fired, or the nearest one.")] = False,
    risk: Annotated[
        bool, Option("--risk", help="Add each row's risk and score, and to --explain its reasons.")
    ] = False,
    abstain: Annotated[bool, Option("--abstain", help="Say 'uncertain' where fitting rules disagree.")] = False,
    training: Annotated[str | None, Option(metavar="FILE", help="The table learned from, for --abstain.")] = None,
    accept_changes: Annotated[
        bool, Option("--accept-changes", help="Go on where a column is plainly not what it was.")
    ] = False,
    **flags: Any,
) -> int:
    """Label new rows, as CSV."""
    from ruleproof.export.predicted import predicted_csv

    result, notes, on_terminal = ruleproof.load(model), list[str](), sys.stdout.isatty()
    write_exactly()
    with working(flags) as options:
        parts = result.predictions(
            file,
            explain=explain,
            risk=risk,
            abstain=abstain,
            training=training,
            accept_changes=accept_changes,
            **options,
        )
        for at, part in enumerate(parts):
            sys.stdout.write(predicted_csv(part, result.schema, with_header=at == 0, on_terminal=on_terminal))
            notes += part.notes[: _MOST_NOTES - len(notes)]
    note(dict.fromkeys(notes))
    return status.ANSWERED


@with_flags("time_limit", *READING, *CLUSTER)
def verify(
    model: ModelFile,
    file: File,
    proofs: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write DIMACS and DRAT for what rests on SAT.")
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Re-check every claim in a model against its table."""
    with working(flags) as options:
        verification = ruleproof.verify(ruleproof.load(model), file, proofs=proofs, **options)
    if proofs is not None and not any(claim.proofs for claim in verification.claims):
        note(["no proof file was written: the claims confirmed rest on other arguments than SAT"])
    _answer(verification, as_json, "verification", confirmed=verification.confirmed, refuted=verification.refuted)
    return status.REFUTED if verification.refuted else _status(unsettled=not verification.confirmed)


@with_flags("confidence", "sample_weight", *RELATED, *READING, *CLUSTER)
def evaluate(
    model: ModelFile,
    file: File,
    by: Annotated[str | None, Option(metavar="COL", help="Give the figures for each value, or month, too.")] = None,
    report: Report = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Count a model's errors on later rows, and see how they have drifted."""
    from ruleproof.modelfile.records import dump
    from ruleproof.report.evaluation import evaluation_blocks
    from ruleproof.report.terminal import show

    _check_outputs([file, model], report)
    _check_can_draw(report)
    with working(flags) as options:
        evaluation = ruleproof.evaluate(ruleproof.load(model), file, by=by, **options)
    note(evaluation.notes)
    if as_json:
        print_json(dump(evaluation))
    else:
        show(evaluation_blocks(evaluation))
    if report is not None:
        evaluation.report(report)
    return status.ANSWERED


def export(
    model: ModelFile,
    to: Annotated[str, Option(metavar="sql|python|pla|text", help="The format.")],
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="duckdb, sqlite, postgresql, mysql, sqlserver, bigquery or snowflake."),
    ] = None,
    risk: Annotated[bool, Option("--risk", help="Give the risk instead of the label.")] = False,
    accept_changes: Annotated[
        bool, Option("--accept-changes", help="Export even if the code could select other rows than predict.")
    ] = False,
) -> int:
    """Print a model's rule as code."""
    result = ruleproof.load(model)
    with warnings.catch_warnings(record=True, action="always") as caught:
        print_code(result.export(to, dialect=dialect, risk=risk, accept_changes=accept_changes))
    note(str(warning.message) for warning in caught if warning.category is UserWarning)
    return status.ANSWERED


@with_flags(*TABLE, *READING)
def separation(
    file: File,
    intercept: Annotated[
        bool | None, Option("--intercept/--no-intercept", help="[default: add one if absent]", show_default=False)
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Check for separation before logistic regression."""
    with working(flags) as options:
        answer = ruleproof.separation(file, intercept=intercept, **options)
    _answer(answer, as_json, "separation")
    return _status(unsettled=answer.separation == "unknown")


@with_flags(*TABLE, *RELATED, *SEARCHING, *READING, *CLUSTER)
def alternatives(
    file: File, limit: Annotated[int, Option(help="The most rules to list.")] = 20, as_json: Json = False, **flags: Any
) -> int:
    """List all the simplest rules."""
    from ruleproof.modelfile.records import dump

    with working(flags) as options:
        answer = ruleproof.alternatives(file, limit=limit, **options)
    _answer(
        answer,
        as_json,
        "alternatives",
        rules=[{"text": str(rule), "rule": dump(rule)} for rule in answer.rules] if as_json else None,
    )
    return _status(unsettled=answer.verdict == "unknown" and not answer.rules)


@with_flags(*TABLE, *RELATED, *SEARCHING, *READING)
def suggest(
    file: File,
    pool: Annotated[str | None, Option(metavar="FILE", help="Unlabelled rows to choose from.")] = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Pick the most informative row to label next."""
    with working(flags) as options:
        answer = ruleproof.suggest(file, pool=pool, **options)
    _answer(answer, as_json, "suggestion")
    return _status(unsettled=answer.row is None and not answer.determined)


def sample_size(
    rule_class: Annotated[str, Option("--class", metavar="NAME", help="The rule class.")],
    variables: Annotated[int, Option(help="Boolean variables, or dimensions of a box or half-space.")],
    error: Annotated[float, Option(help="The error to stay under, such as 0.05.")],
    confidence: Annotated[float, Option(help="How surely.")] = 0.95,
    literals: Annotated[int | None, Option(help="The most literals that the rule may have.")] = None,
    as_json: Json = False,
) -> int:
    """Say how many rows make a fitting rule trustworthy."""
    size = ruleproof.sample_size(rule_class, variables, error=error, confidence=confidence, literals=literals)
    if as_json:
        print_json({"rows": size.rows, "method": size.method})
    else:
        print(
            f"{size.rows} rows suffice ({size.method}): with {100 * confidence:g}% confidence, any "
            f"{rule_class.lower()} that fits them errs on at most {100 * error:g}% of new rows."
        )
        print("That covers every such rule. `learn` bounds only the one that it finds, so its figure will differ.")
    return status.ANSWERED


COMMANDS = (learn, check, segments, predict, verify, evaluate, export, separation, alternatives, suggest, sample_size)
