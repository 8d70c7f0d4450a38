"""What `check` says beyond how the rule fares."""

from collections.abc import Iterator

from ruleproof.model.findings import Finding, LabelsOutcome
from ruleproof.views.blocks import Block, Heading, Line
from ruleproof.wording import counted, figure

_IDLE_SHOWN = 10
_LONGEST_RULE_SHOWN = 600  # letters


def _rule_lines(text: str | None) -> Iterator[Block]:
    if text is not None and len(text) <= _LONGEST_RULE_SHOWN:
        yield from (Line(f"  {line}", "rule") for line in text.split("\n"))


def review_blocks(outcome: Finding | LabelsOutcome, *, weighted: bool) -> Iterator[Block]:
    if (review := outcome.review) is None:
        return
    is_thorough = not outcome.cut_short and outcome.sampled is None
    if review.edit is not None:
        mended = (outcome.errors or 0) - review.edit.errors
        gain = f"remove errors that weigh {figure(mended)}" if weighted else f"mend {counted(mended, 'row')}"
        yield Heading("The best single edit" + ("" if is_thorough and not review.untried else " that was found"))
        yield Line(f"{review.edit.change} would {gain}, net, and leave {counted(review.edit.errors, 'error')}:")
        yield from _rule_lines(review.edit.text)
    if review.untried:
        yield Line("Of the conditions that an edit could bring in, only the most promising were tried.", "dim")
    if review.idle:
        yield Heading("Conditions that change nothing on these rows")
        yield from (Line(f"  {text}") for text in review.idle[:_IDLE_SHOWN])
        if len(review.idle) > _IDLE_SHOWN:
            yield Line(f"  ... and {len(review.idle) - _IDLE_SHOWN:,} more; --json has them all", "dim")
    if is_thorough and outcome.errors and review.edit is None and not review.edit_withheld:
        yield from (Line(), Line("No single edit was found that removes an error."))
