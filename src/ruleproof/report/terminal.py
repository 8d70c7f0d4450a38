"""Blocks as lines of text: coloured and fitted to a terminal, or plain."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from ruleproof.model.rules.words import printable
from ruleproof.views.blocks import Block, Grid, Heading, Line

_STYLES = {
    "title": "bold",
    "dim": "dim",
    "found": "bold green",
    "none": "bold red",
    "unknown": "bold yellow",
    "warning": "yellow",
    "rule": "cyan",
}
_WIDEST_CELL = 22
_WIDEST_PIPED = 160  # a longer cell is not wrapped, but no longer lines up


def _wrapped(text: Text, width: int) -> list[Text]:
    lines = list(text.wrap(Console(width=width), width))
    for line in lines:
        line.rstrip()
    return lines


def _grid(grid: Grid, width: int | None) -> Iterator[Text]:
    rows = [[printable(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    shown = len(widths)
    if width is not None and grid.fixed is not None:
        widths = [size if at < grid.fixed else min(size, _WIDEST_CELL) for at, size in enumerate(widths)]
        while shown > grid.fixed + 1 and sum(widths[:shown]) + 2 * shown > width:
            shown -= 1
    if "w" in grid.align:
        at = grid.align.index("w")
        room = max(20, (width or _WIDEST_PIPED) - sum(widths) + widths[at] - 2 * len(widths))
        widths[at] = min(widths[at], room)
    for number, row in enumerate(rows):
        if not number and not any(row):
            continue
        style = _STYLES.get(grid.tones[number - 1], "") if number and grid.tones else "" if number else "dim"
        line, overflow = Text(), list[Text]()
        for at, (cell, size, align) in enumerate(zip(row[:shown], widths, grid.align, strict=False)):
            cell_style = style if grid.toned_column in (None, at) or not number else ""
            if align == "w" and width is not None:
                first, *rest = _wrapped(Text(cell), size)
                cell = first.plain
                overflow = [Text(" " * (line.cell_len + 2) + part.plain, cell_style) for part in rest]
            elif align != "w" and cell_len(cell) > size:
                cell = set_cell_size(cell, size - 1) + "…"
            padding = " " * (size - cell_len(cell))
            line.append("  ").append(padding + cell if align == "r" else cell + padding, cell_style)
        line.rstrip()
        yield from (line, *overflow)
    if shown < len(widths):
        yield Text(f"  ({len(widths) - shown} more columns; pipe the output, or use --report with --show-rows)", "dim")


def lines(blocks: Sequence[Block], width: int | None = None) -> Iterator[Text]:
    """With no `width`, nothing is wrapped, cut or left out."""
    for block in blocks:
        if isinstance(block, Line):
            style, text = _STYLES.get(block.tone, ""), printable(block.text)
            line = Text.assemble((printable(block.lead), style), " ", text) if block.lead else Text(text, style)
            yield from [line] if width is None else _wrapped(line, width)
        elif isinstance(block, Heading):
            yield from lines([Line(), Line(block.text, "title")], width)
        elif isinstance(block, Grid):
            yield from _grid(block, width)


def plain(blocks: Sequence[Block]) -> str:
    return "\n".join(line.plain for line in lines(blocks))


def show(blocks: Sequence[Block]) -> None:
    console = Console(highlight=False)
    if console.is_terminal:
        console.print(Text("\n").join(lines(blocks, min(console.width, 120))), soft_wrap=True)
    else:
        print(plain(blocks))
