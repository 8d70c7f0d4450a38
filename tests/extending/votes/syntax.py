from ruleproof.language.conditions import values_in
from votes.rule import Vote

GRAMMAR = r"""
%extend primary: VOTES _values _RIGHT_BRACE COMPARISON WORD -> vote
VOTES.2: /votes\s*\{/
"""


def read(tree, reader):
    if tree.data != "vote":
        return None
    *names, needed = values_in(tree)
    return Vote(tuple(reader.words.column(name).name for name in names), int(needed))
