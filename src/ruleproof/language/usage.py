"""The columns and labels that some rules imply, where there is no table to say."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto

from lark import Token

from ruleproof.language.conditions import bare, lone_value, nodes_in, tokens_in, values_in
from ruleproof.language.syntax import SyntaxNode, trees_of, unquoted
from ruleproof.language.vocabulary import is_missing_word
from ruleproof.model.rules.conditions import condition_kinds
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table import dates, spellings
from ruleproof.table.table import ANY_CELL, Column, Kind
from ruleproof.table.text import folded, normalised
from ruleproof.table.tokens import Layout

_PADDED = re.compile(r"0[0-9]+")
_BRANCHING = ("steps", "tree")


class _Use(IntEnum):
    """Of a column's uses, the last in this list decides its kind."""

    NONE = auto()
    EQUALS_TRUTH = auto()
    EQUALS_NUMBER = auto()
    EQUALS_DATE = auto()
    CATEGORY = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()
    LIST = auto()
    FLAG = auto()


_KINDS = {
    _Use.EQUALS_TRUTH: Kind.BOOLEAN,
    _Use.FLAG: Kind.BOOLEAN,
    _Use.EQUALS_NUMBER: Kind.NUMBER,
    _Use.NUMBER: Kind.NUMBER,
    _Use.EQUALS_DATE: Kind.DATE,
    _Use.DATE: Kind.DATE,
}


def _is_date(word: str) -> bool:
    return spellings.number(word) is None and any(spellings.date(word, order) is not None for order in ("dmy", "mdy"))


def _use_of_value(word: str) -> _Use:
    if word.lower() in ("true", "false"):
        return _Use.EQUALS_TRUTH
    if spellings.number(word) is not None and not _PADDED.fullmatch(word):
        return _Use.EQUALS_NUMBER
    return _Use.EQUALS_DATE if _is_date(word) else _Use.CATEGORY


class Usage:
    """A name in another letter case is the same column."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.target = ""
        self.labels: dict[str, None] = {}
        self._names: dict[str, str] = {}
        self._uses: dict[str, _Use] = {}
        self._values: dict[str, dict[str, None]] = {}
        self._gapped: set[str] = set()
        self._alike: list[Sequence[str]] = []  # columns that are compared, and so of one kind
        self.doubts: list[str] = []  # about the columns that only a table can explain
        for text in texts:
            for tree in trees_of(text):
                self._walk(tree)

    def _column(self, token: Token, use: _Use = _Use.NONE) -> str:
        key = folded(unquoted(token))
        self._names.setdefault(key, unquoted(token))
        self._uses[key] = max(use, self._uses.get(key, use))
        return key

    def value_in(self, predicate: SyntaxNode) -> str:
        return unquoted(values_in(predicate)[0])

    def category(self, name: Token) -> None:
        self._column(name, _Use.CATEGORY)

    def contents(self, name: Token, layout: Layout) -> None:
        self._column(name, _Use.TEXT if layout == "words" else _Use.LIST)

    def alike(self, name: Token, predicate: SyntaxNode) -> None:
        """The column is of one kind with that which the predicate names."""
        self._alike.append([self._column(name), self._column(values_in(predicate)[0])])

    def _equal(self, key: str, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if is_missing_word(token):
                self._gapped.add(key)
            else:
                self._uses[key] = max(self._uses[key], _use_of_value(unquoted(token)))
                self._values.setdefault(key, {})[normalised(unquoted(token).strip())] = None

    def _operands(self, sums: Sequence[SyntaxNode]) -> Iterator[Token]:
        """The words that stand alone in these sums. Any other factor is noted here."""
        for factor in (product.children[-1] for total in sums for product in nodes_in(total)):
            if isinstance(factor, Token):
                yield factor
            elif factor.data == "indicator":
                self._walk(nodes_in(factor)[0])
            elif factor.data == "ratio":
                yield from values_in(factor)
            else:
                function, name = values_in(factor)
                self._column(name, _Use.DATE if function.lower() in CALENDAR else _Use.CATEGORY)

    def _ordered(self, sums: Sequence[SyntaxNode], *, in_days: bool) -> list[str]:
        """Of an inequality, the words that are no values."""
        names, use = [], _Use.DATE if in_days else _Use.NUMBER
        is_on_part = any(node.data == "call" for total in sums for node in total.iter_subtrees())
        for token in self._operands(sums):
            word = unquoted(token)
            if _is_date(word):
                use = _Use.DATE
            elif spellings.number(word) is None and not is_on_part:
                names.append(token)
                if not word[:1].isalpha() and word[:1] != "_":
                    self.doubts.append(word)
        keys = [self._column(token, use) for token in names]
        self._alike.append(keys)
        return keys

    def _test(self, test: SyntaxNode) -> None:
        subject, *predicates = nodes_in(test)
        predicate, name = next(iter(predicates), None), lone_value(subject)
        if predicate is not None and predicate.data in ("compares", "between"):
            keys = self._ordered([subject, *nodes_in(predicate)], in_days=bool(tokens_in(predicate, "DAYS")))
            self._gapped.update(keys if tokens_in(test, "OR_MISSING") else ())
        elif name is None:
            self._ordered([subject], in_days=False)
        elif predicate is None:
            self._column(name, _Use.FLAG)
        elif predicate.data in ("equals", "unequal", "is_in", "not_in"):
            self._equal(self._column(name), values_in(next(iter(nodes_in(predicate)), predicate)))
        elif kind := next((kind for kind in condition_kinds() if kind.name == predicate.data), None):
            kind.imply(self, name, predicate)
        else:
            self._column(name)
        if tokens_in(test, "OR_MISSING") or (predicate and predicate.data in ("is_missing", "is_not_missing")):
            self._gapped.update(folded(unquoted(token)) for token in subject.scan_values(lambda _: True))

    def _answer(self, node: SyntaxNode) -> None:
        """`true`, a label, `column = label`, or more branches."""
        node = bare(node)
        if node.data != "test":
            self._walk(node)
        elif (label := lone_value(node)) is not None:
            self.labels[unquoted(label)] = None
        elif (name := lone_value(nodes_in(node)[0])) is not None and nodes_in(node)[-1].data == "equals":
            self.target = unquoted(name)
            self.labels[unquoted(values_in(nodes_in(node)[-1])[0])] = None

    def _walk(self, node: SyntaxNode) -> None:
        inner = nodes_in(node)
        if node.data == "test":
            self._test(node)
        elif node.data == "lookup":
            rows = [values_in(row) for row in inner if row.data == "row"]
            names = filter(None, (lone_value(part) for part in inner if part.data != "row"))
            for name, *cells in zip(names, *rows, strict=False):
                self._equal(self._column(name), cells)
        elif node.data in (*_BRANCHING, "labelled"):
            *lines, last = inner
            tests, answers = (lines[1::2], lines[::2]) if node.data == "labelled" else (lines[::2], lines[1::2])
            for test in tests:
                self._walk(test)
            for answer in (*answers, last):
                self._answer(answer)
        else:
            self.labels |= dict.fromkeys(map(unquoted, values_in(node)) if node.data == "tally" else ())
            for child in inner:
                self._walk(child)

    def _settled_uses(self) -> dict[str, _Use]:
        """A flag may be compared as a number, which makes no flag of the other column."""
        uses = dict(self._uses)
        for _ in self._alike:
            before = dict(uses)
            for keys in self._alike:
                are_ordered = all(self._uses[key] >= _Use.NUMBER for key in keys)
                shared = max((uses[key] for key in keys if uses[key] < _Use.FLAG or not are_ordered), default=_Use.NONE)
                uses |= {key: max(uses[key], shared) for key in keys}
            if uses == before:
                break
        return uses

    def may_be_missing(self, name: str) -> bool:
        return folded(name) in self._gapped

    def columns_beyond(self, known: Sequence[Column]) -> list[Column]:
        """Those that are not among the known ones."""
        taken, columns = {folded(column.name) for column in known}, []
        for key, use in self._settled_uses().items():
            if key in taken or self._names[key] in self.doubts:
                continue
            column = Column(self._names[key], _KINDS.get(use, Kind.CATEGORICAL))
            if use in (_Use.TEXT, _Use.LIST):
                column = column._replace(categories=(ANY_CELL,), layout="words" if use is _Use.TEXT else "array")
            elif column.kind is Kind.CATEGORICAL:
                column = column._replace(categories=tuple(self._values.get(key, ())))
            columns.append(column._replace(ticks_a_day=dates.MICROSECONDS) if column.kind is Kind.DATE else column)
        return columns
