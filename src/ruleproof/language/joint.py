"""A tree or points for several labels, as people type them."""

import re
from collections.abc import Callable, Iterator

from ruleproof.language.conditions import Reader, bare, nodes_in, values_in
from ruleproof.language.syntax import Mistake, SyntaxNode
from ruleproof.model.joint import LabelPoints, LabelTree
from ruleproof.model.points import Factor, Points
from ruleproof.model.rules.conditions import Condition

_BRANCHING = ("tree", "steps")


def _ends(branch: SyntaxNode) -> Iterator[SyntaxNode]:
    branch = bare(branch)
    if branch.data not in _BRANCHING:
        yield branch
        return
    *lines, last = nodes_in(branch)
    for answer in (*lines[1::2], last):
        yield from _ends(answer)


def is_label_tree(root: SyntaxNode) -> bool:
    """Whether it has brackets that a list would not, and its leaves are not true and false."""
    root = bare(root)
    branches = root.data == "tree" or (
        root.data == "steps" and any(bare(each).data == "tree" for each in nodes_in(root))
    )
    return branches and not any(end.data in ("true", "false") for end in _ends(root))


def label_tree(root: SyntaxNode, reader: Reader, place_of: Callable[[SyntaxNode], int]) -> LabelTree:
    def nodes(branch: SyntaxNode) -> Iterator[Condition | int]:
        if bare(branch).data not in _BRANCHING:
            yield place_of(branch)
            return
        *lines, last = nodes_in(bare(branch))
        for test, answer in zip(lines[::2], lines[1::2], strict=True):
            yield reader.one_condition(test, "a tree")
            yield from nodes(answer)
        yield from nodes(last)

    return LabelTree(tuple(nodes(root)))


def label_points(root: SyntaxNode, reader: Reader) -> LabelPoints:
    labels = reader.words.schema.labels
    points: dict[Condition | None, list[int]] = {None: [0] * len(labels)}
    named = []
    for tally in nodes_in(root):
        (name,) = values_in(tally)
        if (label := reader.words.label(name)) is None:
            raise reader.words.no_label(name)
        named.append(label)
        for earning in nodes_in(tally):
            (number,), tests = values_in(earning), nodes_in(earning)
            if re.fullmatch(r"[-+]?[0-9]{1,3}", text := number.replace("−", "-")) is None:
                raise Mistake(number, "a label's points are whole numbers of up to three digits")
            condition = reader.one_condition(tests[0], "a label's points") if tests else None
            points.setdefault(condition, [0] * len(labels))[labels.index(label)] += int(text)
    if len(labels) <= 2 or sorted(map(labels.index, named)) != list(range(len(labels))):
        raise Mistake(root, "'highest' takes points for each of three or more labels, once each")
    factors = (Factor.on(condition, tuple(each)) for condition, each in points.items() if condition is not None)
    return LabelPoints(Points(tuple(factors), tuple(points[None])))
