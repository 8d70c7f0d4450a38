"""The answer of a hunt in words."""

from collections.abc import Iterator, Sequence

from ruleproof.model.answers import Row
from ruleproof.model.hunted import Hunted
from ruleproof.model.rules.formulas import group_text
from ruleproof.views.blocks import Block, Heading, Line
from ruleproof.wording import counted, percent

_LISTED = 10
_OUTPUT_LINES = 15


def _causes(hunted: Hunted) -> Iterator[Block]:
    for at, term in enumerate(hunted.rule.terms):
        yield Line(f"  {'OR' if at else '  '}  {group_text(term, 'and')}", "rule")


def _verdict(hunted: Hunted) -> Iterator[Block]:
    gaps = ", but for those below" if hunted.excluded or hunted.only_skipped else ""
    combinations = f"every combination of {counted(hunted.strength, 'value')}"
    if hunted.status == "found":
        yield Line("A run fails when", "found", "FOUND")
        yield from _causes(hunted)
        yield Line()
        yield Line(
            f"Each condition was shown to matter, and {combinations} that this lets pass was seen to pass{gaps}."
        )
    elif hunted.status == "no-failure":
        yield Line("No run failed.", "found", "NO FAILURE")
        yield Line(f"{combinations.capitalize()} was seen to pass{gaps}. A cause of more values could still hide.")
    elif hunted.intermittent:
        yield Line("Some runs failed, but none does so reliably.", "unknown", "UNDECIDED")
        yield Line("That may be noise. To find a cause that shows only now and then, repeat the test within each run.")
    else:
        why = "Interrupted" if hunted.interrupted else "The runs were used up"
        guess = "The best guess, which is not confirmed, is" if hunted.rule.terms else "No failure is confirmed yet."
        yield Line(f"{why}. {guess}", "unknown", "UNDECIDED")
        yield from _causes(hunted)
        more = "" if hunted.interrupted else " Raise --max-runs, or lower --strength."
        yield Line(f"A hunt with the same --log goes on from its runs.{more}")
    skipped = f", {hunted.skipped:,} skipped" if hunted.skipped else ""
    yield Line(f"{counted(hunted.runs, 'run')}: {hunted.failed:,} failed{skipped}.")
    if hunted.flaky:
        yield Line(
            f"About {percent(hunted.flaky)} of the outcomes were wrong, so runs were repeated.", "warning", "Flaky:"
        )


def _listed(heading: str, texts: Sequence[str]) -> Iterator[Block]:
    if texts:
        yield Heading(heading)
        yield from (Line(f"  {text}") for text in texts[:_LISTED])
    if len(texts) > _LISTED:
        yield Line(f"  ... and {len(texts) - _LISTED:,} more; --json lists them all", "dim")


def _run_text(command: str | None, row: Row | None) -> list[str]:
    return [] if row is None else [command or ", ".join(f"{name}={value!r}" for name, value in row.items())]


def hunt_blocks(hunted: Hunted) -> list[Block]:
    blocks = list(_verdict(hunted))
    twins = [f"{twin.cause}  <->  {twin.other}" for twin in hunted.alternatives]
    blocks += _listed("No run that can be made tells these causes apart", twins)
    blocks += _listed("Not tested, as they are excluded", hunted.excluded)
    blocks += _listed("Not tested, as every run with them was skipped", hunted.only_skipped)
    blocks += _listed("The smallest failing run", _run_text(hunted.failing_command, hunted.failing))
    blocks += _listed("The nearest passing run", _run_text(hunted.passing_command, hunted.passing))
    if hunted.output:
        blocks.append(Heading("The output of a failing run"))
        blocks += (Line(f"  {line.expandtabs()}", "dim") for line in hunted.output.splitlines()[-_OUTPUT_LINES:])
    return blocks
