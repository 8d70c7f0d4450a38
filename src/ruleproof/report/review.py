"""What `check` says beyond how the rule fares."""

from collections.abc import Iterator

from ruleproof.model.findings import Edit, Finding, LabelsOutcome, Review
from ruleproof.views.blocks import Block, Heading, Line
from ruleproof.wording import counted, errors_text, figure, percent, rate

_IDLE_SHOWN = 10
_LONGEST_RULE_SHOWN = 600  # letters


def _rule_lines(text: str | None) -> Iterator[Block]:
    if text is not None and len(text) <= _LONGEST_RULE_SHOWN:
        yield from (Line(f"  {line}", "rule") for line in text.split("\n"))


def _aim(review: Review) -> str:
    aims = [f"a precision of at least {percent(review.min_precision)}"] if review.min_precision else []
    aims += [f"a share of at most {percent(review.max_share)}"] if review.max_share else []
    return " and ".join(aims)


def _gain(outcome: Finding | LabelsOutcome, edit: Edit, *, weighted: bool) -> str:
    mended = (outcome.errors or 0) - edit.errors
    return f"remove errors that weigh {figure(mended)}, net" if weighted else f"mend {counted(mended, 'row')}, net"


def _effect(finding: Finding, edit: Edit, *, has_aim: bool) -> Iterator[Block]:
    """Models of formats 1 and 2 have no such figures."""
    if edit.recall is None or finding.recall is None:
        return
    before, after = ("none" if share is None else rate(share) for share in (finding.precision, edit.precision))
    recall = f"recall from {rate(finding.recall)} to {rate(edit.recall)}"
    yield Line(f"Precision would go from {before} to {after}, and {recall}.")
    if edit.recall < finding.recall / 2 and not has_aim:
        advice = "If a miss is worse than a false alarm, give --miss-cost or --min-precision."
        yield Line(f"It gains by catching far less. {advice}", "warning", "Warning:")


def review_blocks(outcome: Finding | LabelsOutcome, *, weighted: bool) -> Iterator[Block]:
    if (review := outcome.review) is None:
        return
    is_thorough = not outcome.cut_short and outcome.sampled is None
    aim = _aim(review)
    if review.edit is not None:
        is_the_best = is_thorough and not review.untried and not aim
        yield Heading("The best single edit" + ("" if is_the_best else " that was found"))
        gain = f"catch the most at {aim}" if aim else _gain(outcome, review.edit, weighted=weighted)
        left = errors_text(review.edit.errors, weighted=weighted)
        yield Line(f"{review.edit.change} would {gain}, and leave {left}:")
        yield from _rule_lines(review.edit.text)
        yield from _effect(outcome, review.edit, has_aim=bool(aim)) if isinstance(outcome, Finding) else ()
    if review.untried:
        yield Line("Of the conditions that an edit could bring in, only the most promising were tried.", "dim")
    if review.idle:
        yield Heading("Conditions that change nothing on these rows")
        yield from (Line(f"  {text}") for text in review.idle[:_IDLE_SHOWN])
        if len(review.idle) > _IDLE_SHOWN:
            yield Line(f"  ... and {len(review.idle) - _IDLE_SHOWN:,} more; --json has them all", "dim")
    if is_thorough and outcome.errors and review.edit is None and not review.edit_withheld:
        helps = f"catches more at {aim}" if aim else "removes an error"
        yield from (Line(), Line(f"No single edit was found that {helps}."))
