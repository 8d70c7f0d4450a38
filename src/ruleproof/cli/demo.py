"""A short tour, on tables generated here."""

import csv
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from random import Random

import ruleproof
from ruleproof.cli.output import working

SQUARES = [f"{row}-{column}" for row in ("top", "middle", "bottom") for column in ("left", "centre", "right")]
_COUNTRIES = ("BR", "CA", "CH", "DE", "ES", "FR", "GB", "IT", "JP", "NO", "SE", "US")
_GOODS = ("BOO", "ELE", "FOO", "HAZ", "SPO", "TOY")
_ORDERS = 3000
_OVERRIDDEN_EVERY = 500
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


def _decision(debt: int, income: int, country: str, amount: int, days_late: int) -> str:
    if 5 * debt > 2 * income:
        return "reject"
    if country in ("CH", "JP", "NO") and amount > 200:
        return "review"
    return "discount" if days_late > 0 else "standard"


def orders() -> list[Sequence[object]]:
    """Decided by a policy, but for a few that were overridden."""
    draw = Random(1)
    rows: list[Sequence[object]] = [("debt", "income", "country", "amount", "sku", "promised", "shipped", "decision")]
    for at in range(_ORDERS):
        income, amount, country = draw.randrange(20, 120) * 1000, draw.randrange(10, 400), draw.choice(_COUNTRIES)
        debt, sku = draw.randrange(income // 2000) * 1000, f"{draw.choice(_GOODS)}-{draw.randrange(30):02}"
        promised, days_late = date(2024, 1, 1) + timedelta(draw.randrange(360)), draw.randrange(-5, 3)
        decision = _decision(debt, income, country, amount, days_late)
        if decision != "reject" and sku.startswith("HAZ-"):
            decision = "review"
        if at % _OVERRIDDEN_EVERY == 0:
            decision = "review" if decision == "standard" else "standard"
        rows.append((debt, income, country, amount, sku, promised, promised + timedelta(days_late), decision))
    return rows


def demo() -> int:
    """Take a short tour."""
    from ruleproof.report.learned import outcome_blocks
    from ruleproof.report.terminal import show
    from ruleproof.views.blocks import Grid, Line

    header, *rows = apples()
    show(
        [
            Line("Twelve apples, some of them tasty", "title"),
            Grid(("line", *header), [(str(at), *row) for at, row in enumerate(rows, 2)], "rllll"),
        ]
    )
    steps: list[tuple[str, str, Callable[[], Sequence[Sequence[object]]], str]] = [
        ("1. Can an AND of conditions pick out the tasty ones?", "apples.csv", apples, "conjunction"),
        ("2. Can an OR?", "apples.csv", apples, "disjunction"),
        ("3. From the 958 final boards of tic-tac-toe alone: when has x won?", "boards.csv", tic_tac_toe, "dnf"),
        ("4. What policy decided these 3,000 orders, and which were overridden?", "orders.csv", orders, "auto"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for question, name, table, rule_class in steps:
            with (path := Path(folder, name)).open("w", newline="") as file:
                csv.writer(file).writerows(table())
            command = f"$ ruleproof learn {name}" + ("" if rule_class == "auto" else f" --class {rule_class}")
            show([Line(), Line(question, "title"), Line(command, "rule")])
            with working({}) as options:
                result = ruleproof.learn(path, rule_class=rule_class, **options)
            show(outcome_blocks(result))
    show(
        [
            Line(),
            Line("Now try your own file, with the label in its last column:", "title"),
            Line("$ ruleproof learn your-file.csv", "rule"),
            Line("Or do it all on a page in your browser:", "title"),
            Line("$ ruleproof open", "rule"),
        ]
    )
    return 0
