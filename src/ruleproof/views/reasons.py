"""The part of a formula that settled each row, or else the nearest one."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ruleproof.model.rules import DecisionList, Dnf, nested
from ruleproof.model.rules.expressions import Expression, holds_on
from ruleproof.model.rules.formulas import group_text
from ruleproof.table.table import Table


def nearest_parts(parts: Sequence[Sequence[Expression]], table: Table, *, blocking: bool) -> list[tuple[int, str]]:
    """For each row, the first part with the fewest conditions whose value is `blocking`, and those conditions."""
    blocks = [
        np.array([holds_on(condition, table) == blocking for condition in part], bool).reshape(len(part), table.rows)
        for part in parts
    ]
    texts = [list(map(nested.text_of, part)) for part in parts]
    distances = np.array([part.sum(axis=0) for part in blocks])
    nearest = []
    for row, at in enumerate(distances.argmin(axis=0).tolist()):
        nearest.append((at, "; ".join(compress(texts[at], blocks[at][:, row]))))
    return nearest


def fired_or_nearest(texts: Sequence[str], nearest: Sequence[tuple[int, str]]) -> list[str]:
    return [
        f"nothing fired; nearest is {texts[at]}; failed: {failed}" if failed else texts[at] for at, failed in nearest
    ]


def term_reasons(rule: Dnf | DecisionList, table: Table, noun: str) -> list[str]:
    texts = [f"{noun} {at}: {group_text(part, 'and')}" for at, part in enumerate(rule.parts, 1)]
    return fired_or_nearest(texts, nearest_parts(rule.parts, table, blocking=False))
