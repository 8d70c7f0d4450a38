"""A tree, as nested if and else."""

from collections.abc import Iterator

from ruleproof.families.trees.rule import Tree
from ruleproof.language.conditions import Reader, bare, nodes_in
from ruleproof.language.syntax import Mistake, SyntaxNode
from ruleproof.model.rules.conditions import Condition

GRAMMAR = "%extend primary: LEFT _steps _RIGHT -> tree"


def _tree_nodes(branch: SyntaxNode, reader: Reader) -> Iterator[Condition | bool]:
    branch = bare(branch)
    if branch.data in ("true", "false"):
        yield branch.data == "true"
    elif branch.data in ("tree", "steps"):
        *lines, last = nodes_in(branch)
        for test, answer in zip(lines[::2], lines[1::2], strict=True):
            yield reader.one_condition(test, "a tree")
            yield from _tree_nodes(answer, reader)
        yield from _tree_nodes(last, reader)
    else:
        raise Mistake(branch, "a branch of a tree is true, false, or another if in brackets")


def _is_tree(node: SyntaxNode) -> bool:
    """People leave out the outer brackets."""
    node = bare(node)
    return node.data == "tree" or (node.data == "steps" and any(map(_is_tree, nodes_in(node))))


def read(root: SyntaxNode, reader: Reader) -> Tree | None:
    return Tree(tuple(_tree_nodes(root, reader))) if _is_tree(root) else None
