"""Blocks as HTML that loads nothing from outside."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, assert_never

from ruleproof.model.rules.words import printable
from ruleproof.views.blocks import Block, Grid, Heading, KeyFigures, Line, Picture

_STYLE = """
.ruleproof { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff }
.ruleproof { max-width: 62em; margin: auto; padding: 1em }
.ruleproof h1 { font-size: 1.7em; margin: .4em 0; overflow-wrap: anywhere }
.ruleproof h2 { font-size: 1.15em; margin: 1.6em 0 .4em; padding-bottom: .2em; border-bottom: 1px solid #ddd }
.ruleproof p { margin: .35em 0; overflow-wrap: anywhere }
.ruleproof .summary { font-size: 1.15em; padding: .7em 1em; background: #eef6f7; border-left: 4px solid #00798c }
.ruleproof .gap { height: .7em }
.ruleproof img { max-width: 100% }
.ruleproof .scroll { overflow-x: auto }
.ruleproof table { border-collapse: collapse; margin: .3em 0 }
.ruleproof td, .ruleproof th { padding: .15em .7em; text-align: left; white-space: pre; vertical-align: top }
.ruleproof th { color: #666; font-weight: 500; border-bottom: 1px solid #ccc }
.ruleproof tbody tr:nth-child(even) { background: #f6f7f8 }
.ruleproof .r { text-align: right; font-variant-numeric: tabular-nums }
.ruleproof .w { white-space: pre-wrap }
.ruleproof .title { font-weight: 600 }
.ruleproof .dim { color: #666 }
.ruleproof .found { color: #16713a; font-weight: 700 }
.ruleproof .none { color: #b3261e; font-weight: 700 }
.ruleproof .unknown, .ruleproof .warning { color: #8a5a00; font-weight: 700 }
.ruleproof .rule { font-family: ui-monospace, monospace; color: #005f6e }
"""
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


def _text(text: str) -> str:
    return escape(printable(text))


def _line(line: Line) -> str:
    if line.lead:
        return f'<p><span class="{line.tone}">{_text(line.lead)}</span> {_text(line.text)}</p>'
    return f'<p class="{line.tone}">{_text(line.text)}</p>' if line.text else '<div class="gap"></div>'


def _grid(grid: Grid) -> str:
    def row(cells: Sequence[str], tag: str, tone: str) -> str:
        tones = [tone if grid.toned_column in (None, at) else "" for at in range(len(cells))]
        columns = zip(cells, grid.align, tones, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} class="{align} {tone}">{_text(cell)}</{tag}>' for cell, align, tone in columns)
            + "</tr>"
        )

    head = f"<thead>{row(grid.header, 'th', '')}</thead>" * any(grid.header)
    body = "\n".join(row(cells, "td", grid.tones[at] if grid.tones else "") for at, cells in enumerate(grid.rows))
    return f'<div class="scroll"><table>{head}<tbody>{body}</tbody></table></div>'


def _image(figure: Any, name: str) -> str:
    with io.BytesIO() as buffer, warnings.catch_warnings(action="ignore"):  # a font may lack a glyph of the user's
        figure.savefig(buffer, format="png", dpi=_DOTS_AN_INCH, metadata={"Software": None})
        return (
            f'<img alt="{_ALTERNATIVE_TEXTS[name]}" width="{round(figure.get_figwidth() * _PIXELS_AN_INCH)}" '
            f'src="data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}">'
        )


def _block(block: Block, figures: Mapping[str, Any]) -> str:
    match block:
        case Line():
            return _line(block)
        case Grid():
            return _grid(block)
        case KeyFigures():
            return ""
        case Heading():
            return f"<h2>{_text(block.text)}</h2>"
        case Picture():
            return _image(figures[block.name], block.name) if figures.get(block.name) else ""
        case _:
            assert_never(block)


def fragment(blocks: Sequence[Block], figures: Mapping[str, Any], heading: str = "") -> str:
    parts = [f"<h1>{_text(heading)}</h1>"] if heading else []
    parts += [_block(block, figures) for block in blocks]
    return f'<style>{_STYLE}</style>\n<div class="ruleproof">\n' + "\n".join(parts) + "\n</div>"


def page(blocks: Sequence[Block], figures: Mapping[str, Any], heading: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="viewport" '
        'content="width=device-width">\n'
        f"<title>ruleproof: {_text(heading)}</title></head><body>\n"
        f"{fragment(blocks, figures, heading)}\n</body></html>\n"
    )
