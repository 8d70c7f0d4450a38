"""The commands on rules alone."""

from typing import Annotated, Any

from typer import Argument, Option

import ruleproof
from ruleproof import manual
from ruleproof.cli import status
from ruleproof.cli.flags import READING, Json, with_flags
from ruleproof.cli.output import note, print_json, working
from ruleproof.errors import OptionError

AnyRule = Annotated[str, Argument(metavar="RULE", help="Such as 'age >= 65 or income < 30', @FILE or a saved model.")]
_STATUSES = {"equivalent": status.ANSWERED, "unknown": status.UNSETTLED}


@with_flags("positive", *(name for name in manual.COLUMN_OPTIONS if name != "ignore"), "time_limit", *READING)
def compare(
    first: AnyRule,
    second: AnyRule,
    file: Annotated[str | None, Argument(metavar="FILE", help="A table, whose rows that change are counted.")] = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Prove that two rules say the same, or show a row on which they differ."""
    from ruleproof.report.compared import comparison_blocks
    from ruleproof.report.terminal import show

    if file == "-":
        raise OptionError("compare reads its table more than once, so it cannot take standard input")
    with working(flags) as options:
        found = ruleproof.compare(first, second, file, **options)
    note(found.notes)
    if as_json:
        print_json(found.to_dict())
    else:
        show(comparison_blocks(found))
    return _STATUSES.get(found.relation, status.REFUTED)


@with_flags("positive", "time_limit")
def simplify(
    rule: AnyRule,
    to: Annotated[str | None, Option(metavar="dnf|cnf", help="The form. [default: the shorter]")] = None,
    as_json: Json = False,
    **flags: Any,
) -> int:
    """Write a rule as the smallest DNF or CNF that says the same."""
    from ruleproof.report.compared import simplification_blocks
    from ruleproof.report.terminal import show

    with working(flags) as options:
        options.pop("progress", None)
        found = ruleproof.simplify(rule, to, **options)
    note(found.notes)
    if as_json:
        print_json(found.to_dict())
    else:
        show(simplification_blocks(found))
    return status.ANSWERED
