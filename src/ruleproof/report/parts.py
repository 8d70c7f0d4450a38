"""The named parts of a rule, what was added to it, and the steps of an algorithm."""

from collections.abc import Iterator, Sequence

from ruleproof.model.parts import Added, Part, Step, Unseen
from ruleproof.table.label_names import Label
from ruleproof.views.blocks import Block, Grid, Heading, Line
from ruleproof.wording import counted, figure, rate

_LONGEST_RULE_SHOWN = 400  # letters


def _remark(part: Part) -> str:
    if part.never_fires:
        return "can never fire"
    if part.implies is not None:
        return f"can never fire without {part.implies}"
    overlaps = ", ".join(f"{overlap.name} ({figure(overlap.rows)})" for overlap in part.overlaps)
    return f"shares rows with {overlaps}" if overlaps else "" if part.rows else "fires on none of these rows"


def part_blocks(parts: Sequence[Part], positive: Label) -> Iterator[Block]:
    if not parts:
        return
    rows = [
        (
            part.name,
            *map(figure, (part.rows, part.positives)),
            "" if part.precision is None else rate(part.precision),
            *map(figure, (part.only_rows, part.only_positives)),
            _remark(part),
        )
        for part in parts
    ]
    yield Heading("What each part catches")
    yield Grid(("", "rows", str(positive), "precision", "rows alone", f"{positive} alone", ""), rows, "lrrrrrw")


def _unseen_text(unseen: Unseen, positive: Label) -> str:
    subject = "a rule learned like it, but without them," if unseen.by_stand_in else "it"
    precision = f", a precision of {rate(unseen.caught / unseen.accepted)}" if unseen.accepted else ""
    return (
        f"Of {figure(unseen.rows)} held-out rows, {subject} accepts {figure(unseen.accepted)}. That catches "
        f"{figure(unseen.caught)} of the {figure(unseen.positives)} labelled {positive}{precision}."
    )


def added_blocks(added: Added | None, positive: Label) -> Iterator[Block]:
    if added is None:
        return
    yield Heading("What to add")
    if not added.rows:
        yield Line("Nothing was found that is worth adding to the kept rule.")
        return
    yield Line(f"  {added.text}", "rule")
    yield Line(
        f"It accepts {counted(added.rows, 'more row')}, of which {figure(added.positives)} are labelled {positive}."
    )
    yield Line(
        "There are too few rows to hold any out." if added.unseen is None else _unseen_text(added.unseen, positive)
    )


def step_blocks(steps: Sequence[Step]) -> Iterator[Block]:
    for step in steps:
        yield Line(f"{step.place}: {step.says}.", "none" if step.fails else "plain")
        if step.text is not None:
            is_long = len(step.text) > _LONGEST_RULE_SHOWN
            yield Line(f"    {step.text[:_LONGEST_RULE_SHOWN]}{' ...' if is_long else ''}", "rule")
    yield from [Line()] if steps else ()
