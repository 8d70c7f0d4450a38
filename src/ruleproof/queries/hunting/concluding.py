"""The answer of a hunt, from its evidence."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ruleproof.errors import AlwaysFails, DataError
from ruleproof.model.hunted import Hunted, Twin
from ruleproof.queries.hunting.causes import rule_of
from ruleproof.queries.hunting.coverage import least_unseen
from ruleproof.queries.hunting.declaring import Declared
from ruleproof.queries.hunting.regions import Clash, Region
from ruleproof.queries.hunting.session import Session
from ruleproof.queries.hunting.space import Box
from ruleproof.wording import counted


def _text(session: Session, box: Box) -> str:
    return str(rule_of(session.hunter.space, [box]))


def _with_gaps(hunted: Hunted, session: Session) -> Hunted:
    """With the combinations that were never seen, but for those that only a cause can have."""
    ground, evidence, space = session.hunter.ground, session.evidence, session.hunter.space
    if not ground.excluded and not evidence.skipped:
        return hunted
    allowed, passable = (
        Region(space, space.everything, ground.excluded),
        session.hunter.refutation.region(space.everything),
    )
    excluded, skipped = [], []
    for values in least_unseen(space, evidence.completed, ground.passes.strength):
        box = space.around(values)
        if isinstance(allowed.run_with(values), Clash):
            excluded.append(_text(session, box))
        elif space.holds([box], evidence.skipped).any() and not isinstance(passable.run_with(values), Clash):
            skipped.append(_text(session, box))
    return replace(hunted, excluded=tuple(excluded), only_skipped=tuple(skipped))


def _twins(session: Session) -> Iterator[Twin]:
    for at, cause in enumerate(session.hunter.causes):
        for rival in session.hunter.refutation.rivals(at, session.evidence):
            yield Twin(_text(session, cause), _text(session, rival))


def _on_the_log(session: Session) -> Iterator[str]:
    if session.log is not None and session.from_log:
        new = len(session.evidence.outcomes) - session.from_log
        old = f"{counted(session.from_log, 'run')} came from {session.log.path}"
        yield f"{old}, and {new:,} were made now; delete that file if the test has changed"


def _notes(session: Session) -> Iterator[str]:
    yield from _on_the_log(session)
    known, failures = session.hunter.known_failure, [run for run, failed in session.evidence.outcomes if failed]
    if known is not None and session.is_finished and not session.hunter.space.holds([known], failures).any():
        yield "the run that was given as failing did not fail"


def _status(session: Session) -> Literal["found", "no-failure", "undecided"]:
    """A failure that never came again may still have a cause, which shows only now and then."""
    if session.is_finished and session.hunter.causes:
        return "found"
    has_failed = any(failed for _, failed in session.evidence.outcomes)
    return "no-failure" if session.is_finished and not has_failed else "undecided"


def concluded(session: Session, declared: Declared) -> Hunted:
    hunter, evidence, runs = session.hunter, session.evidence, len(session.evidence.outcomes)
    every, log = f"every one of {counted(runs, 'run')}", "".join(f" ({text})" for text in _on_the_log(session))
    if session.is_finished and not evidence.completed:
        raise DataError(f"{every} was skipped, so there is nothing to learn from{log}")
    if session.is_finished and not evidence.passing:
        raise AlwaysFails(f"{every} failed, so no combination is to blame{log}")
    rule, outcomes = rule_of(hunter.space, hunter.causes), [outcome for _, outcome in evidence.outcomes]
    failing = hunter.smallest_failure(evidence)
    passing = None if failing is None else hunter.nearest_pass(evidence)
    hunted = Hunted(
        status=_status(session),
        intermittent=session.is_finished and _status(session) == "undecided",
        text=str(rule),
        rule=rule,
        literals=rule.size.literals,
        runs=runs,
        failed=outcomes.count(True),
        skipped=outcomes.count(None),
        flaky=evidence.wrong_share,
        strength=hunter.ground.passes.strength,
        failing=None if failing is None else declared.row(failing),
        passing=None if passing is None else declared.row(passing),
        interrupted=session.is_interrupted,
        notes=tuple(_notes(session)),
    )
    return replace(_with_gaps(hunted, session), alternatives=tuple(_twins(session))) if session.is_finished else hunted
