"""A tree drawn from its root on the left to its leaves on the right."""

from typing import Any

from ruleproof.families.trees.rule import Path, Tree
from ruleproof.model.findings import Finding
from ruleproof.model.rules.trees import walk
from ruleproof.views.figures import INK, NEGATIVE, POSITIVE, SMALL_TYPE, fitted, new_figure
from ruleproof.views.shares import is_weighted, shares_of
from ruleproof.wording import counted, figure, rate

_MOST_LEAVES = 32
_MOST_DEPTH = 7
_BOX_INCHES = 1.4
_INCHES_A_LEVEL = 1.75
_INCHES_A_LEAF = 0.55


def tree_figure(finding: Finding, rule: Tree) -> Any:
    """None unless it fits a page."""
    if not 1 < rule.size.terms <= _MOST_LEAVES:
        return None
    if (depth := max(map(len, rule.paths))) > _MOST_DEPTH:
        return None
    picture = new_figure(_INCHES_A_LEVEL * (depth + 1), _INCHES_A_LEAF * (rule.size.terms + 1))
    axes, leaves = picture.add_subplot(), rule.paths

    def place(path: Path) -> tuple[int, float]:
        below = [at for at, leaf in enumerate(leaves) if leaf[: len(path)] == path]
        return len(path), (below[0] + below[-1]) / 2

    for path, node in walk(rule.nodes):
        x, y = place(path)
        if path:
            parent_x, parent_y = place(path[:-1])
            axes.plot([parent_x, parent_x, x], [parent_y, y, y], color=INK, linewidth=0.8, zorder=0)
            axes.text(parent_x + 0.04, y - 0.06, "yes" if path[-1].holds else "no", fontsize=7, color=INK)
        if isinstance(node, bool):
            rows, positives = shares_of(finding)[int(y)]
            label, colour = (finding.positive, POSITIVE) if node else (finding.negative, NEGATIVE)
            text = fitted(label, _BOX_INCHES, SMALL_TYPE)
            if rows:
                right = positives if node else rows - positives
                size = f"weight {figure(rows)}" if is_weighted(finding) else counted(rows, "row")
                text += f"\n{size}, {rate(right / rows)} right"
        else:
            text, colour = fitted(f"{node}?", _BOX_INCHES, SMALL_TYPE, lines=3), INK
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour}
        axes.text(x, y, text, ha="center", va="center", fontsize=SMALL_TYPE, bbox=box)
    axes.set(xlim=(-0.5, depth + 0.5), ylim=(len(leaves) - 0.4, -0.6))
    axes.set_axis_off()
    return picture
