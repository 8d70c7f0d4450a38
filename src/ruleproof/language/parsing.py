"""A whole rule from its text: one that is true or false of a row, or a list that gives labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruleproof.errors import OptionError
from ruleproof.language.conditions import Reader, bare, lone_value, nodes_in, values_in
from ruleproof.language.forms import as_part, as_rule, formula_of
from ruleproof.language.joint import is_label_tree, label_points, label_tree
from ruleproof.language.parts import parts_in
from ruleproof.language.syntax import Mistake, SyntaxNode, family_syntaxes, tree_of, unquoted
from ruleproof.language.vocabulary import Vocabulary
from ruleproof.model.joint import Joint
from ruleproof.model.rules import DecisionList, Rule
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.model.rules.formulas import Entry
from ruleproof.model.rules.nested import complement, joined
from ruleproof.table.label_names import Label
from ruleproof.table.schema import Schema

_MOST_REPEATED = 200  # lines of a list whose tests must be copied into one another


class LabelList(NamedTuple):
    """The first line whose rule holds gives its label. No label has two lines."""

    lines: tuple[tuple[Label, Rule], ...]
    fallback: Label


class ParsedRule(NamedTuple):
    rule: Rule | LabelList | Joint
    notes: tuple[str, ...]
    parts: dict[str, Rule]  # by name, if the rule is an OR of such


def _where_first(tests: Sequence[Expression], wanted: Sequence[int], rivals: Sequence[int]) -> Expression:
    """The rows on which one of the tests `wanted` holds, and none of the `rivals` before it."""
    terms = ([*(complement(tests[other]) for other in rivals if other < at), tests[at]] for at in wanted)
    return joined(AnyOf, (joined(AllOf, term) for term in terms))


def _list_as_formula(tests: Sequence[Expression], answers: Sequence[bool], *, default: bool) -> Expression:
    others = [at for at, answer in enumerate(answers) if answer != default]
    elsewhere = _where_first(tests, others, [at for at, answer in enumerate(answers) if answer == default])
    return complement(elsewhere) if default else elsewhere


def boolean_list(tests: Sequence[Expression], answers: Sequence[bool], *, default: bool) -> Rule:
    """A decision list if each test is a term, or an OR of terms."""
    entries = []
    for test, answer in zip(tests, answers, strict=True):
        for operand in test.operands if isinstance(test, AnyOf) else (test,):
            if (term := as_part(operand, AllOf)) is None:
                return as_rule(_list_as_formula(tests, answers, default=default))
            entries.append(Entry(term, answer))
    return DecisionList(tuple(entries), default)


def for_one_label(labels: LabelList, positive: Label) -> Rule:
    """The rule that holds where the list gives this label."""
    answers, default = [label == positive for label, _ in labels.lines], labels.fallback == positive
    if answers == [True] and not default:
        return labels.lines[0][1]
    tests = [formula for _, rule in labels.lines if (formula := formula_of(rule)) is not None]
    if len(tests) < len(answers):
        raise OptionError("a list with a weighted sum, a tree or a list in it cannot be checked for one label alone")
    return boolean_list(tests, answers, default=default)


class _Parser:
    def __init__(self, text: str, schema: Schema) -> None:
        self.text = text
        self.words = Vocabulary(schema)
        self.reader = Reader(self.words)

    def _label(self, tree: SyntaxNode) -> Label:
        """Written as `reject`, or as `decision = reject`."""
        token, test = lone_value(tree), bare(tree)
        if token is None and test.data == "test" and [node.data for node in nodes_in(test)] == ["sum", "equals"]:
            name, target = lone_value(nodes_in(test)[0]), self.words.schema.target
            if name is None or unquoted(name) != target:
                raise Mistake(test, f"the label column is {target!r}; --target names another")
            (token,) = values_in(nodes_in(test)[1])
        if token is None:
            raise Mistake(tree, "a label should stand here")
        if (label := self.words.label(token)) is None:
            raise self.words.no_label(token)
        return label

    def _label_list(self, tests: Sequence[SyntaxNode], labels: Sequence[Label], fallback: Label) -> LabelList:
        """A label's several lines become one, which keeps off the rows of the lines that it then overtakes."""
        order = list(dict.fromkeys(labels))
        if len(order) == len(labels):
            return LabelList(tuple(zip(labels, map(self.rule, tests), strict=True)), fallback)
        formulas, lines = self._formulas(tests), []
        order = [label for label in order if label != fallback]
        for done, label in enumerate(order, 1):
            wanted = [at for at, line_label in enumerate(labels) if line_label == label]
            rivals = [at for at, label in enumerate(labels) if label not in order[:done]]
            lines.append((label, as_rule(_where_first(formulas, wanted, rivals))))
        return LabelList(tuple(lines), fallback)

    def _formulas(self, tests: Sequence[SyntaxNode]) -> list[Expression]:
        if len(tests) > _MOST_REPEATED:
            raise Mistake(tests[_MOST_REPEATED], f"such a list can have at most {_MOST_REPEATED} lines")
        return [self.reader.formula(test) for test in tests]

    def _says_true_or_false(self, steps: SyntaxNode) -> bool:
        *lines, last = nodes_in(steps)
        return all(bare(answer).data in ("true", "false") for answer in (*lines[1::2], last))

    def _of_a_family(self, tree: SyntaxNode) -> Rule | None:
        return next(filter(None, (syntax.read(bare(tree), self.reader) for syntax in family_syntaxes())), None)

    def rule(self, tree: SyntaxNode) -> Rule:
        if (rule := self._of_a_family(tree)) is not None:
            return rule
        if tree.data == "steps":
            if not self._says_true_or_false(tree):
                raise Mistake(tree, "inside a list of labels, a list says true or false")
            *lines, last = nodes_in(tree)
            tests = [self.reader.formula(test) for test in lines[::2]]
            if not all(as_part(test, AllOf) is not None for test in tests):
                tests = self._formulas(lines[::2])
            answers = [bare(line).data == "true" for line in lines[1::2]]
            return boolean_list(tests, answers, default=bare(last).data == "true")
        return as_rule(self.reader.formula(bare(tree)), self.text)

    def whole(self, tree: SyntaxNode) -> Rule | LabelList | Joint:
        if tree.data == "highest":
            return label_points(tree, self.reader)
        if is_label_tree(tree):
            return label_tree(tree, self.reader, lambda leaf: self.words.schema.labels.index(self._label(leaf)))
        if tree.data == "labelled":
            *lines, last = nodes_in(tree)
            return self._label_list(lines[1::2], [self._label(line) for line in lines[::2]], self._label(last))
        if tree.data == "steps" and not self._says_true_or_false(tree) and self._of_a_family(tree) is None:
            *lines, last = nodes_in(tree)
            return self._label_list(lines[::2], [self._label(line) for line in lines[1::2]], self._label(last))
        if (name := self._assignment(tree)) is not None:
            return LabelList((), name)
        return self.rule(tree)

    def _assignment(self, tree: SyntaxNode) -> Label | None:
        """The label, if the whole text is `decision = reject`."""
        test = bare(tree)
        name = lone_value(nodes_in(test)[0]) if test.data == "test" and nodes_in(test)[-1].data == "equals" else None
        return self._label(test) if name is not None and unquoted(name) == self.words.schema.target else None


def parse(text: str, schema: Schema) -> ParsedRule:
    """Raises OptionError, with the place of the mistake."""
    parser, parts = _Parser(text, schema), dict[str, Rule]()
    for name, own_text in parts_in(text):
        try:
            if name is None:
                return ParsedRule(parser.whole(tree_of(own_text)), tuple(parser.words.notes), {})
            parts[name] = parser.rule(tree_of(own_text))
        except Mistake as mistake:
            raise mistake.error(own_text, name) from None
    return ParsedRule(either(parts, schema), tuple(parser.words.notes), parts)


def _formula(expression: Expression) -> Expression | None:
    if isinstance(expression, FirstOf):
        tests, answers = [test for test, _ in expression.cases], [answer for _, answer in expression.cases]
        return _list_as_formula(tests, answers, default=expression.otherwise)
    operands = expression.operands if isinstance(expression, AllOf | AnyOf) else (expression,)
    return None if any(isinstance(operand, SumAtLeast) for operand in operands) else expression


def either(rules: Mapping[str, Rule], schema: Schema) -> Rule:
    """The OR of some rules, by name."""
    if len(rules) == 1:
        return next(iter(rules.values()))
    formulas = []
    for name, rule in rules.items():
        if (formula := formula_of(rule) or _formula(rule.expression(schema.columns_by_name()))) is None:
            raise OptionError(
                f"{name!r} is a sum, which 'or' cannot join; give a scorecard as the text that simplify makes"
            )
        formulas.append(formula)
    return as_rule(joined(AnyOf, formulas))
