"""Blocks as HTML that loads nothing from outside."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any, assert_never

from ruleproof.model.row_sets import Rows
from ruleproof.model.rules.words import printable
from ruleproof.views.blocks import Block, Grid, Heading, KeyFigure, KeyFigures, Line, Picture

_ALTERNATIVE_TEXTS = {
    "risk": "How well the risks come true, and how well they rank the rows",
    "columns": "The share of each label along each column that the rule uses",
    "overview": "The rule drawn over the rows, and size against errors",
    "tree": "The tree, with the rows of each leaf",
    "segments": "The rate or mean of each segment against its size",
    "drift": "How far each column has moved",
    "by": "The errors for each value of a column",
}
_DOTS_AN_INCH = 130
_PIXELS_AN_INCH = 82
_DENSITY = _DOTS_AN_INCH / _PIXELS_AN_INCH


def _text(text: str) -> str:
    return escape(printable(text))


def png_of(figure: Any) -> bytes:
    with io.BytesIO() as buffer, warnings.catch_warnings(action="ignore"):  # a font may lack a glyph of the user's
        figure.savefig(buffer, format="png", dpi=_DOTS_AN_INCH, metadata={"Software": None})
        return buffer.getvalue()


def _image(figure: Any, name: str) -> str:
    """`figure` is one of matplotlib, or the address of its picture."""
    if isinstance(figure, str):
        return f'<img alt="{_ALTERNATIVE_TEXTS[name]}" loading="lazy" srcset="{escape(figure)} {_DENSITY:.2f}x">'
    return (
        f'<img alt="{_ALTERNATIVE_TEXTS[name]}" width="{round(figure.get_figwidth() * _PIXELS_AN_INCH)}" '
        f'src="data:image/png;base64,{base64.b64encode(png_of(figure)).decode()}">'
    )


@cache
def style() -> str:
    return files(__package__).joinpath("style.css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Markup:
    """`address_of` gives that of the page that lists some rows, where there is one."""

    figures: Mapping[str, Any] = field(default_factory=dict)
    address_of: Callable[[Rows], str | None] = lambda rows: None

    def _linked(self, text: str, rows: Rows | None, otherwise: str) -> str:
        address = None if rows is None else self.address_of(rows)
        return otherwise if address is None else f'<a href="{escape(address)}">{text}</a>'

    def _line(self, line: Line) -> str:
        text = f"{_text(line.text)} {self._linked('See the rows', line.rows, '')}".rstrip()
        if line.lead:
            return f'<p><span class="{line.tone}">{_text(line.lead)}</span> {text}</p>'
        return f'<p class="{line.tone}">{text}</p>' if line.text else '<div class="gap"></div>'

    def _row(self, grid: Grid, at: int) -> str:
        cells = []
        for column, (cell, align) in enumerate(zip(grid.rows[at], grid.align, strict=True)):
            tone = grid.tones[at] if grid.tones and grid.toned_column in (None, column) else ""
            text = self._linked(_text(cell), grid.links.get((at, column)), _text(cell))
            cells.append(f'<td class="{align} {tone}">{text}</td>')
        starts_a_part = "rule" in grid.tones and at and grid.rows[at][0]
        return ('<tr class="part">' if starts_a_part else "<tr>") + "".join(cells) + "</tr>"

    def _grid(self, grid: Grid) -> str:
        names = (f'<th class="{align}">{_text(name)}</th>' for name, align in zip(grid.header, grid.align, strict=True))
        head = f"<thead><tr>{''.join(names)}</tr></thead>" if any(grid.header) else ""
        body = "\n".join(self._row(grid, at) for at in range(len(grid.rows)))
        kind = "parts" if "rule" in grid.tones else "striped"
        return f'<div class="scroll"><table class="{kind}">{head}<tbody>{body}</tbody></table></div>'

    def _key_figure(self, figure: KeyFigure) -> str:
        link = self._linked("See its errors", figure.rows, "")
        return f"<li><strong>{_text(figure.value)}</strong> {_text(figure.caption)} {link}</li>"

    def _block(self, block: Block) -> str:
        match block:
            case Line():
                return self._line(block)
            case Grid():
                return self._grid(block)
            case Heading(starts_appendix=True):
                return f'<h1 class="appendix">{_text(block.text)}</h1>'
            case Heading():
                return f"<h2>{_text(block.text)}</h2>"
            case KeyFigures():
                return f'<ul class="key-figures">{"".join(map(self._key_figure, block.figures))}</ul>'
            case Picture():
                figure = self.figures.get(block.name)
                return f'<div class="scroll">{_image(figure, block.name)}</div>' if figure else ""
            case _:
                assert_never(block)

    def of(self, blocks: Sequence[Block]) -> str:
        return "\n".join(map(self._block, blocks))


def fragment(blocks: Sequence[Block], figures: Mapping[str, Any]) -> str:
    return f'<style>{style()}</style>\n<div class="ruleproof">\n{Markup(figures).of(blocks)}\n</div>'


def page(blocks: Sequence[Block], figures: Mapping[str, Any], heading: str) -> str:
    return (
        '<!doctype html>\n<html lang="en" class="ruleproof"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>ruleproof: {_text(heading)}</title><style>{style()}</style></head>\n"
        f"<body><main><h1>{_text(heading)}</h1>\n{Markup(figures).of(blocks)}\n</main></body></html>\n"
    )
