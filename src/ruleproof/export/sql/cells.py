"""What a cell is in SQL: missing, true, one of some words, or a word with some prefix."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from sqlglot import exp

from ruleproof.export.sql.columns import Columns
from ruleproof.export.sql.nodes import Node, among, constant, equal, is_null, joined, negation, number_node
from ruleproof.table import dates, spellings
from ruleproof.table.aliases import aliases_of, has_zone, nulls_of
from ruleproof.table.casting import missing_marks
from ruleproof.table.stems import prefix_of
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_TRUTH_WORDS = {True: ("1", "+1", "01", "true", "yes"), False: ("0", "-0", "00", "false", "no")}


def _loosely(word: str) -> str:
    """As a collation that ignores letter case and accents sees it."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


class SqlCells(Columns):
    def _with_accents_apart(self, words: Iterable[str]) -> list[str]:
        """A database holds an accent as it came, in its letter or after it."""
        if self.schema.reading.reads.normalise:
            words = (unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD"))
        return list(dict.fromkeys(words))

    def _is_not_null(self, column: Column, *tests: Node) -> Node:
        """And passes the tests."""
        return joined(exp.And, [exp.Not(this=is_null(self._of(column))), *tests])

    def _is_spelled(self, column: Column, words: Sequence[str]) -> Node:
        """Exactly so. With no dialect there is no collation to ask for, but REPLACE heeds none."""
        words, others = self._with_accents_apart(words), aliases_of(column.words).possible.keys() - set(words)
        is_alike = not set(map(_loosely, words)).isdisjoint(map(_loosely, others))
        if self.dialect.name or not is_alike:
            return among(self._text(column), [self._word(word) for word in words])
        tests = []
        for word in words:
            rest = exp.Length(this=self._replaced(self._text(column), word, ""))
            lengths = [(rest, 0), (exp.Length(this=self._text(column)), len(word))]
            tests.append(joined(exp.And, [equal(length, number_node(size)) for length, size in lengths]))
        return joined(exp.Or, tests)

    def _is_one_of_numbers(self, column: Column, categories: Sequence[str]) -> Node:
        numbers = [number for category in categories if (number := spellings.number(category)) is not None]
        if self._has(column, Trait.FLOAT32):
            numbers += [float(np.float32(number)) for number in numbers]
        return among(self._of(column), [number_node(number) for number in dict.fromkeys(numbers)])

    def _zoned_time(self, moment: int) -> Node:
        text = dates.date_text(moment)
        if dates.is_finite(moment):
            text = f"{text}+00:00" if " " in text else f"{text} 00:00:00+00:00"
        return self._filled(f"CAST(x AS {self.dialect.zoned_type})", exp.Literal.string(text))

    def _is_one_of(self, column: Column, categories: Sequence[str]) -> Node:
        """Or an alias of one. NULL where the cell is."""
        aliases = aliases_of(column.words)
        categories = [category for category in categories if aliases.respelled(category) == category]
        if self._has(column, Trait.NUMBER):
            return self._is_one_of_numbers(column, categories)
        if column.stem_parts:
            return joined(exp.Or, [self._starts(column, prefix) for prefix in map(prefix_of, categories) if prefix])
        if self.dialect.zoned_type and categories and all(map(has_zone, (*categories, *aliases.possible))):
            times = [self._zoned_time(spellings.date(category) or 0) for category in categories]
            return among(self._of(column, f"CAST(x AS {self.dialect.zoned_type})"), times)
        blank = {word.casefold() for word in self._options(column).missing if word not in aliases.possible}
        spelled = (alias for word in categories for alias in aliases.of(word) if alias not in blank)
        folded = self._with_accents_apart(spelled)
        exact = [category for category in categories if category.casefold() not in folded]
        tests = [among(self._folded(column, [*categories, *folded]), list(map(self._word, folded)))] if folded else []
        return joined(exp.Or, [*tests, self._is_spelled(column, exact)] if exact else tests)

    def _starts(self, column: Column, prefix: str) -> Node:
        """Not by LIKE, which some databases match in either letter case and others do not."""
        case_matters, tests = aliases_of(column.words).has_other_case(prefix), []
        for word in self._with_accents_apart([prefix if case_matters else prefix.casefold()]):
            text = self._text(column) if case_matters else self._folded(column, [prefix])
            length = number_node(len(word))
            test = equal(exp.Substring(this=text, start=number_node(1), length=length), self._word(word))
            if word.endswith(" "):  # which some databases ignore in comparing
                test = joined(exp.And, [test, exp.GT(this=exp.Length(this=text.copy()), expression=length.copy())])
            tests.append(test)
        return joined(exp.And, [*self._has_value(column), joined(exp.Or, tests)])

    def _has_truth(self, column: Column, *, truth: bool) -> Node:
        """In any type that may hold a flag: 1, 1.00, TRUE, 'yes' or a bit."""
        missing = self._options(column).missing
        if int(truth) in missing_marks(missing):
            return constant(truth=False)
        words = [word for word in _TRUTH_WORDS[truth] if word not in map(str.lower, missing)]
        tests = [among(self._folded(column, words), list(map(self._word, words)))]
        tests.append(exp.Like(this=self._text(column), expression=self._word(f"{int(truth)}{column.spelling or '.'}%")))
        if self.dialect.has_bits:
            tests.append(equal(self._of(column, "HEX(x)"), self._word(str(int(truth)))))
        return joined(exp.Or, tests)

    def _has_value(self, column: Column) -> list[Node]:
        """Tests that a cell which is not NULL passes unless it is missing."""
        missing = self._options(column).missing
        marks = missing_marks(missing)
        if column.kind is Kind.BOOLEAN:
            return [joined(exp.Or, [self._has_truth(column, truth=True), self._has_truth(column, truth=False)])]
        if column.has_words and not self._has(column, Trait.NUMBER):
            words = ["", *missing, *(f"{mark}.0" for mark in marks if isinstance(mark, int))]
            words += nulls_of(column.categories).words
            known = aliases_of(column.words).possible
            return [negation(self._is_spelled(column, [word for word in words if word not in known]))]
        tests: list[Node] = []
        if self.dialect.is_loosely_typed:
            tests.append(exp.NEQ(this=self._of(column), expression=self._word("")))
        if self.dialect.has_nan and self._has(column, Trait.FLOAT):  # NaN is above every number, or compares with none
            tests.append(exp.LTE(this=self._of(column), expression=exp.Literal.number(repr(sys.float_info.max))))
        if column.kind is not Kind.DATE and marks:
            narrow = [float(np.float32(mark)) for mark in marks] if self._has(column, Trait.FLOAT32) else []
            numbers = [number_node(mark) for mark in dict.fromkeys([*marks, *narrow])]
            tests.append(negation(among(self._number(column), numbers)))
        return tests

    def _is_present(self, column: Column, *tests: Node) -> Node:
        """And passes the tests."""
        return self._is_not_null(column, *self._has_value(column), *tests)

    def _is_missing(self, column: Column) -> Node:
        return joined(exp.Or, [is_null(self._of(column)), *map(negation, self._has_value(column))])
