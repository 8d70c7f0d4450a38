"""The pages of the commands other than `learn`."""

from typing import TYPE_CHECKING

from ruleproof.errors import listing
from ruleproof.model.evidence import Verdict
from ruleproof.views.blocks import Block, Grid, Line, Tone
from ruleproof.wording import counted, figure

if TYPE_CHECKING:
    from ruleproof.checkers.claims import Claim, Verification
    from ruleproof.model.answers import Suggestion
    from ruleproof.queries.alternatives import Alternatives
    from ruleproof.queries.separation import Separation

_STATUS_TONES: dict[str, Tone] = {"confirmed": "found", "refuted": "none", "not checked": "unknown"}
_SEPARATION_UNKNOWN = (
    "Separation could not be settled within the time limit. Raise it, or --ignore any column of very many categories."
)
_SIGNS = {"+": "+infinity", "-": "-infinity", "?": "not estimable; the data leave its sign open"}


def _claim_text(claim: "Claim") -> str:
    text = f"{claim.text}: {claim.reason}" if claim.reason else claim.text
    return f"{text} (proof files: {listing(claim.proofs)})" if claim.proofs else text


def verification_blocks(verification: "Verification") -> list[Block]:
    rows = [(claim.status, _claim_text(claim)) for claim in verification.claims]
    return [Grid(("", ""), rows, "lw", [_STATUS_TONES[claim.status] for claim in verification.claims], toned_column=0)]


def separation_blocks(answer: "Separation") -> list[Block]:
    blocks: list[Block] = [
        Line(f"Target {answer.target}: positive label {answer.positive}; {counted(answer.rows, 'row')}.", "dim"),
        Line(),
    ]
    if answer.separation == "unknown":
        return [*blocks, Line(_SEPARATION_UNKNOWN, "unknown", "UNKNOWN")]
    if answer.separation == "none":
        blocks.append(
            Line(
                "Every coefficient is finite: the labels overlap in all directions, as "
                f"{counted(len(answer.overlap), 'row')} already show.",
                "found",
                "NO SEPARATION",
            )
        )
    else:
        more = f" and {answer.separated_rows - len(answer.places):,} more" * (
            answer.separated_rows > len(answer.places)
        )
        blocks += [
            Line(
                f"{figure(answer.separated_rows)} of {counted(answer.rows, 'row')} can be predicted "
                "perfectly, so logistic regression has no finite optimum.",
                "none",
                f"{answer.separation.upper()} SEPARATION",
            ),
            Line(),
            Line(f"Columns responsible: {', '.join(answer.columns) or 'none; there is one label'}"),
            *[Line(f"Separated rows: {', '.join(answer.places)}{more}")] * (answer.separation != "complete"),
            Line(),
            Grid(
                ("coefficient", "estimate"),
                [
                    *((n, _SIGNS[sign]) for n, sign in (answer.infinite or {}).items()),
                    *((n, "finite") for n in answer.finite),
                ],
                "lw",
            ),
        ]
    return blocks + [
        Line(f"Collinear with earlier columns, and left out: {', '.join(answer.collinear)}", "warning")
    ] * bool(answer.collinear)


def alternatives_blocks(answer: "Alternatives") -> list[Block]:
    if not answer.rules:
        return [
            Line(
                f"No {answer.rule_class} fits; 'learn' shows why."
                if answer.verdict is Verdict.NONE
                else f"No {answer.rule_class} was found, and it is not settled whether one fits."
            )
        ]
    blocks: list[Block] = [
        Line(f"Target {answer.target}: positive label {answer.positive}.", "dim"),
        Line(
            f"{counted(answer.count, answer.rule_class + ' rule')}: "
            + (
                "these are all the simplest, but for where a threshold or weight lies."
                if answer.complete
                else "the list may be incomplete; raise --limit or --time-limit."
            ),
            "title",
        ),
        Grid(
            ("", ""),
            [(f"{at}.", str(rule)) for at, rule in enumerate(answer.rules, 1)],
            "rw",
            ["rule"] * answer.count,
            toned_column=1,
        ),
    ]
    if answer.count > 1:
        blocks += [
            Line(),
            Line(f"In every rule{'' if answer.complete else ' listed'}: {'; '.join(answer.shared) or 'no condition'}"),
        ]
        blocks += [
            Line(f"Interchangeable on these rows: {one}  <->  {other}") for one, other in answer.interchangeable[:20]
        ]
    return blocks


def suggestion_blocks(answer: "Suggestion") -> list[Block]:
    if answer.row is None:
        if answer.determined:
            return [
                Line(
                    "Candidates are the pool, or rows of values already seen; a threshold stays open within its gap.",
                    "dim",
                ),
                Line(
                    f"Every fitting {answer.rule_class} labels all candidate rows as this one does: {answer.rule}",
                    "found",
                    "DETERMINED",
                ),
            ]
        return [
            Line(
                f"No row was found on which fitting rules differ, but there may be one. The rule is: {answer.rule}",
                "unknown",
                "UNKNOWN",
            )
        ]
    return [
        Line(f"Label this row next{f' ({answer.place} of the pool)' * bool(answer.place)}:", "title"),
        Grid(("", ""), [(name, "missing" if cell is None else str(cell)) for name, cell in answer.row.items()], "lw"),
        Line(),
        Line(f"If it is {answer.positive}, that rules out: {answer.rejecting}"),
        Line(f"If it is {answer.negative}, that rules out: {answer.accepting}"),
    ]
