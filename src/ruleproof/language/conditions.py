"""The conditions in a tree, and the formulas that join them."""

from dataclasses import replace
from itertools import pairwise
from typing import NoReturn

import numpy as np
from lark import Token, Tree

from ruleproof.language.syntax import Mistake, SyntaxNode, shown, unquoted
from ruleproof.language.vocabulary import Vocabulary, is_missing_word
from ruleproof.model.rules.conditions import FALSE_ON_MISSING, MIRRORED, Condition, Op, condition_kinds, set_test
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression
from ruleproof.model.rules.nested import FALSE, TRUE, complement, conditions_in, joined
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.model.rules.words import SIGNS_IN_WORDS, SIGNS_OF_DATES_IN_WORDS
from ruleproof.table import spellings
from ruleproof.table.table import Column, Kind, Table

_SYMBOLS = {"<=": Op.LE, "=<": Op.LE, "≤": Op.LE, "<": Op.LT, ">=": Op.GE, "=>": Op.GE, "≥": Op.GE, ">": Op.GT}
_SYMBOLS |= {words: Op(sign) for each in (SIGNS_IN_WORDS, SIGNS_OF_DATES_IN_WORDS) for sign, words in each.items()}
_DIGITS_A_GROUP = 3


def op_of(comparison: Token) -> Op:
    return _SYMBOLS[" ".join(comparison.lower().split())]


def nodes_in(tree: SyntaxNode) -> list[SyntaxNode]:
    return [child for child in tree.children if isinstance(child, Tree)]


def tokens_in(tree: SyntaxNode, *types: str) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token) and child.type in types]


def values_in(tree: SyntaxNode) -> list[Token]:
    return tokens_in(tree, "WORD", "MOMENT", "QUOTED")


def bare(tree: SyntaxNode) -> SyntaxNode:
    """Without the layers that add nothing to their one child."""
    while tree.data in ("any_of", "all_of", "negation") and len(tree.children) == 1:
        (tree,) = nodes_in(tree)
    return tree


def lone_value(tree: SyntaxNode) -> Token | None:
    """The one word that a formula or sum is made of, if it is."""
    inner: SyntaxNode | Token = tree
    while isinstance(inner, Tree) and len(inner.children) == 1:
        inner = inner.children[0]
    return inner if isinstance(inner, Token) else None


def _minus_infinity(total: SyntaxNode) -> Token | None:
    """The date before all others. At the start of a rule the same letters are a weight on a column."""
    word = lone_value(nodes_in(total)[0])
    is_date = len(total.children) == 2 and tokens_in(total, "NEGATIVE") and word == "infinity"
    return word.update(value="-infinity") if word is not None and is_date else None


def _on_flag(column: Column, op: Op, threshold: float) -> Expression:
    """A column of 0 and 1 is Boolean, but people compare it as a number."""
    both = Table((Column(column.name, Kind.NUMBER),), [np.arange(2)], 2)
    if_false, if_true = Condition(column.name, op, threshold).evaluate(both).tolist()
    if if_false == if_true:
        return Condition(column.name, Op.PRESENT) if if_true else FALSE
    return Condition(column.name, Op.TRUE if if_true else Op.FALSE)


class Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words = vocabulary

    # For the kinds of condition, which do not import the parser.
    unquoted = staticmethod(unquoted)

    def tokens(self, tree: SyntaxNode) -> list[Token]:
        return [child for child in tree.children if isinstance(child, Token)]

    def refuse(self, place: SyntaxNode | Token, message: str) -> NoReturn:
        raise Mistake(place, message)

    def _described(self, quantity: Quantity) -> Column:
        return quantity.described(self.words.columns.__getitem__)

    def _checked(self, quantity: Quantity, place: SyntaxNode | Token) -> Quantity:
        if quantity.suits(self.words.columns.__getitem__):
            return quantity
        columns = [self.words.columns[name] for name in quantity.columns]
        kinds = " and ".join(
            f"{column.name!r} is {'ordered categories' if column.levels else column.kind}" for column in columns
        )
        needs = {
            Derivation.DIFFERENCE: "two numbers or two dates",
            Derivation.RATIO: "two numbers",
            Derivation.BAND: "bands",
        }
        hint = "; --ordered keeps 0 and 1 numbers" if any(column.kind is Kind.BOOLEAN for column in columns) else ""
        raise Mistake(place, f"this takes {needs.get(quantity.derived or Derivation.DAY, 'a date')}, but {kinds}{hint}")

    def _factor(self, product: SyntaxNode) -> Quantity:
        factor = product.children[-1]
        if isinstance(factor, Token):
            return Quantity(self.words.column(factor).name)
        first, second = values_in(factor)
        if factor.data == "ratio":
            ratio = Quantity(self.words.column(first).name, Derivation.RATIO, self.words.column(second).name)
            return self._checked(ratio, factor)
        if first.lower() not in (*CALENDAR, Derivation.BAND):
            raise Mistake(first, f"there is no function {shown(first)}; there are {', '.join(CALENDAR)} and band")
        return self._checked(Quantity(self.words.column(second).name, Derivation(first.lower())), factor)

    def _quantity(self, total: SyntaxNode) -> Quantity:
        if is_weighted(total):
            raise Mistake(total, "a weighted sum must be the whole rule, as in 2*a + b >= 5; a ratio is a / b > 0.4")
        first, *others = map(self._factor, nodes_in(total))
        if not others:
            return first
        if first.derived or others[0].derived:
            raise Mistake(total, "only two columns can be subtracted")
        return self._checked(Quantity(first.column, Derivation.DIFFERENCE, others[0].column), total)

    def _names_column(self, quantity: Quantity, token: Token) -> bool:
        """After a comparison, a word is a value if it can be one."""
        column = self._described(quantity)
        if quantity.derived is not None or column.levels:
            return False
        word = unquoted(token)
        if token.type == "QUOTED" and self.words.column_or_none(token) is not None:
            return True
        readings = spellings.number(word), spellings.date(word), spellings.date(word, "mdy")
        return all(reading is None for reading in readings) and not word[:1].isdigit()

    def _comparison(self, left: SyntaxNode, op: Op, right: SyntaxNode) -> Expression:
        first, second = lone_value(left), lone_value(right) or _minus_infinity(right)
        starts_with_value = first is not None and first.type != "QUOTED" and not first[0].isalpha() and first[0] != "_"
        if starts_with_value and first is not None and self.words.column_or_none(first) is None:
            left, op, second = right, MIRRORED[op], first
        quantity = self._quantity(left)
        if self._described(quantity).bands:
            quantity = quantity._replace(derived=Derivation.BAND)
        column = self._described(quantity)
        if second is None:
            raise Mistake(
                right, "a value or one column should stand here; a ratio is a / b > 0.4, a difference a - b > 3"
            )
        if column.kind is Kind.CATEGORICAL:
            raise Mistake(
                left, f"column {column.name!r} holds categories, which have no order; test it with =, != or in"
            )
        if self._names_column(quantity, second):
            difference = Quantity(column.name, Derivation.DIFFERENCE, self.words.column(second).name)
            return Condition.on(self._checked(difference, left), op, 0)
        if column.kind is Kind.BOOLEAN:
            return _on_flag(column, op, self.words.number(second, quantity))
        return Condition.on(quantity, op, self.words.threshold(quantity, second))

    def _membership(self, quantity: Quantity, tokens: list[Token], *, wanted: bool) -> Expression:
        """Among ordered values `!=` is false on a missing cell, like any other test of those."""
        if quantity.derived is Derivation.BAND:
            quantity = Quantity(quantity.column)
        column = self._described(quantity)
        if column.kind is Kind.CATEGORICAL:
            test = set_test(quantity, (self.words.category(column, token) for token in tokens))
            return test if wanted else test.complement
        if (part := quantity.derived) in CALENDAR:
            members = (None if is_missing_word(token) else self.words.calendar_value(part, token) for token in tokens)
            test = set_test(quantity, members)
            return test if wanted else test.complement
        for one, other in pairwise(tokens):
            could_be_one = column.spelling == "," or (len(other) == _DIGITS_A_GROUP and other.isdigit())
            if could_be_one and column.kind is Kind.NUMBER and other.start_pos == (one.end_pos or 0) + 1:
                raise Mistake(
                    one,
                    f"'{one},{other}' could be one number or two; write 1000 or 1.5, or put a space after the comma",
                )
        tests = []
        for token in tokens:
            if is_missing_word(token):
                tests.append(Condition.on(quantity, Op.MISSING))
            elif column.kind is Kind.BOOLEAN:
                tests.append(Condition(column.name, Op.TRUE if self.words.truth(column, token) else Op.FALSE))
            elif self.words.column_or_none(token) is not None and self._names_column(quantity, token):
                raise Mistake(
                    token, f"what follows = is a value; two columns are compared as {quantity} same as {token}"
                )
            else:
                tests.append(Condition.on(quantity, Op.AT, self.words.threshold(quantity, token)))
        return joined(AnyOf, tests) if wanted else joined(AllOf, (test.negated(has_missing=False) for test in tests))

    def column_tested(self, total: SyntaxNode, what: str) -> Column:
        if (quantity := self._quantity(total)).derived is not None:
            raise Mistake(total, f"'{what}' takes a column")
        return self._described(quantity)

    def _flag(self, total: SyntaxNode) -> Condition:
        column = self._described(self._quantity(total))
        if column.kind is not Kind.BOOLEAN:
            example = "= ..." if column.kind is Kind.CATEGORICAL else "> ..."
            raise Mistake(
                total, f"{column.name} is not true or false, so it needs a test, such as {column.name} {example}"
            )
        return Condition(column.name, Op.TRUE)

    def _between(self, total: SyntaxNode, lowest: SyntaxNode, highest: SyntaxNode) -> Expression:
        """Hours from 22 to 6 go round through midnight."""
        ends = [self._comparison(total, Op.GE, lowest), self._comparison(total, Op.LE, highest)]
        column, (first, last) = self._described(self._quantity(total)), ends
        if not isinstance(first, Condition) or not isinstance(last, Condition) or first.quantity != last.quantity:
            return joined(AllOf, ends)
        low, high = column.cell_of(first.value), column.cell_of(last.value)
        if low is None or high is None or low <= high:
            return joined(AllOf, ends)
        if first.derived not in CALENDAR:
            raise Mistake(lowest, "the lower end of a range comes first")
        return joined(AnyOf, ends)

    def _predicate(self, total: SyntaxNode, predicate: SyntaxNode) -> Expression:
        sums, values = nodes_in(predicate), values_in(predicate)
        match predicate.data:
            case "compares":
                ops = [op_of(token) for token in tokens_in(predicate, "COMPARISON")]
                tests = joined(AllOf, map(self._comparison, [total, *sums], ops, sums))
                for days in tokens_in(predicate, "DAYS"):
                    if not all(
                        condition.quantity.is_pair and self.words.columns[condition.column].kind is Kind.DATE
                        for condition in conditions_in(tests)
                    ):
                        raise Mistake(days, "only a difference of two dates is in days")
                return tests
            case "between":
                test = self._between(total, *sums)
                return complement(test) if tokens_in(predicate, "NOT") else test
            case "equals" | "unequal":
                return self._membership(self._quantity(total), values, wanted=predicate.data == "equals")
            case "is_in" | "not_in":
                return self._membership(self._quantity(total), values_in(sums[0]), wanted=predicate.data == "is_in")
            case "is_missing" | "is_not_missing":
                return Condition.on(self._quantity(total), Op.MISSING if predicate.data == "is_missing" else Op.PRESENT)
            case _:
                kind = next(kind for kind in condition_kinds() if kind.name == predicate.data)
                return kind.read(self, total, predicate)

    def _or_missing(self, expression: Expression, test: SyntaxNode) -> Expression:
        if not tokens_in(test, "OR_MISSING"):
            return expression
        if isinstance(expression, Condition) and expression.op in FALSE_ON_MISSING:
            return replace(expression, or_missing=True)
        tested = dict.fromkeys(condition.quantity for condition in conditions_in(expression))
        quantities = tested or [self._quantity(nodes_in(test)[0])]
        return joined(AnyOf, [expression, *(Condition.on(quantity, Op.MISSING) for quantity in quantities)])

    def _negation(self, tree: SyntaxNode) -> Expression:
        """`not x` is the condition that a Boolean is false. Any other `not` is the plain complement."""
        nots, (primary,) = len(tokens_in(tree, "NOT")), nodes_in(tree)
        if nots and primary.data == "test" and len(nodes_in(primary)) == 1:
            is_false = self._flag(nodes_in(primary)[0]).negated(has_missing=False)
            expression, nots = self._or_missing(is_false, primary), nots - 1
        else:
            expression = self.formula(primary)
        return complement(expression) if nots % 2 else expression

    def one_condition(self, test: SyntaxNode, user: str) -> Condition:
        """A range, `not in` of several values and the like are read as several."""
        formula = self.formula(test)
        if not isinstance(formula, Condition):
            raise Mistake(test, f"{user} tests one condition at a time")
        return formula

    def formula(self, tree: SyntaxNode) -> Expression:
        parts = nodes_in(tree)
        match tree.data:
            case "any_of" | "all_of":
                return joined(AnyOf if tree.data == "any_of" else AllOf, [self.formula(part) for part in parts])
            case "negation":
                return self._negation(tree)
            case "true" | "false":
                return TRUE if tree.data == "true" else FALSE
            case "bracketed":
                return self.formula(parts[0])
            case "test":
                return self._or_missing(self._predicate(*parts) if len(parts) > 1 else self._flag(parts[0]), tree)
            case _:
                raise Mistake(tree, "a list, a tree or a scorecard must be a whole rule")


def is_weighted(total: SyntaxNode) -> bool:
    """Whether a sum is more than one quantity."""
    products = nodes_in(total)
    has_weights = any(len(product.children) > 1 for product in products)
    has_tests = any(factor.data == "indicator" for product in products for factor in nodes_in(product))
    return has_weights or has_tests or len(products) > 2 or bool(tokens_in(total, "NEGATIVE", "PLUS"))
