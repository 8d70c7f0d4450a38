"""A short tour, on tables generated here."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import ruleproof
from ruleproof.cli.output import working

SQUARES = [f"{row}-{column}" for row in ("top", "middle", "bottom") for column in ("left", "centre", "right")]
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def apples() -> list[Sequence[str]]:
    every = product(("green", "red"), ("soft", "crunchy"), ("small", "medium", "large"))
    rows = [
        (color, firmness, size, "yes" if color == "red" or size != "small" else "no") for color, firmness, size in every
    ]
    return [("color", "firmness", "size", "tasty"), *rows]


def _wins(board: Sequence[str], player: str) -> bool:
    return any(all(board[square] == player for square in line) for line in _LINES)


def _final_boards() -> Iterator[tuple[str, ...]]:
    boards: set[tuple[str, ...]] = {("blank",) * 9}
    for player in "xoxoxoxox":
        boards = {
            (*board[:at], player, *board[at + 1 :]) for board in boards for at in range(9) if board[at] == "blank"
        }
        ended = {board for board in boards if _wins(board, player) or "blank" not in board}
        yield from sorted(ended)
        boards -= ended


def tic_tac_toe() -> list[Sequence[str]]:
    return [(*SQUARES, "x-wins"), *((*board, "yes" if _wins(board, "x") else "no") for board in _final_boards())]


def demo() -> int:
    """Take a short tour."""
    from ruleproof.report.blocks import Grid, Line
    from ruleproof.report.learned import outcome_blocks
    from ruleproof.report.terminal import show

    header, *rows = apples()
    show(
        [
            Line("Twelve apples, some of them tasty", "title"),
            Grid(("line", *header), [(str(at), *row) for at, row in enumerate(rows, 2)], "rllll"),
        ]
    )
    steps = [
        ("1. Can an AND of conditions pick out the tasty ones?", "apples.csv", apples, "conjunction"),
        ("2. Can an OR?", "apples.csv", apples, "disjunction"),
        ("3. From the 958 final boards of tic-tac-toe alone: when has x won?", "boards.csv", tic_tac_toe, "dnf"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for question, name, table, rule_class in steps:
            with (path := Path(folder, name)).open("w", newline="") as file:
                csv.writer(file).writerows(table())
            show([Line(), Line(question, "title"), Line(f"$ ruleproof learn {name} --class {rule_class}", "rule")])
            with working({}) as options:
                result = ruleproof.learn(path, rule_class=rule_class, **options)
            show(outcome_blocks(result))
    show(
        [
            Line(),
            Line("Now try your own file, with the label in its last column:", "title"),
            Line("$ ruleproof learn your-file.csv", "rule"),
        ]
    )
    return 0
