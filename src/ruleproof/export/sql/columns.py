"""A column in SQL: its name, and its cell as text, as a number or as a date, however a loader has stored it."""

import re

import sqlglot
from sqlglot import exp

from ruleproof.export.sql.dialects import Dialect, Names
from ruleproof.export.sql.nodes import Node, among, case, equal, is_null, joined
from ruleproof.table.aliases import nulls_of
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import FieldPath
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.table.units import spellings_of

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_WHITE_SPACE = "".join(letter for letter in map(chr, range(0x3001)) if letter.isspace())
_SPACES_BESIDE_UNITS = " \xa0\u202f"


def name_in_database(name: str, schema: Schema, dialect: Dialect) -> str:
    stored = schema.stored_names.get(name, name)
    if stored.strip() != name or (dialect.names is Names.TRIMMED_FROM_TEXT and schema.is_from_text):
        return name
    return stored.upper() if dialect.names is Names.UPPER_CASE and _PLAIN_NAME.fullmatch(stored) else stored


def struct_path(column: Column, schema: Schema, dialect: Dialect) -> FieldPath | None:
    """If it is a field of nested records that the database can reach."""
    path = schema.paths.get(column.name)
    return path if path is not None and dialect.has_structs and None not in path else None


class Columns:
    def __init__(self, schema: Schema, dialect: Dialect) -> None:
        self.schema = schema
        self.columns = schema.columns_by_name()
        self.dialect = dialect
        self._templates: dict[str, Node] = {}

    def _has(self, column: Column, trait: Trait) -> bool:
        return trait in self.schema.traits_of(column.name)

    def _options(self, column: Column) -> ReadOptions:
        return self.schema.reading.for_column(column.name)

    def _sql(self, node: Node) -> str:
        return str(node.sql(self.dialect.name))

    def _word(self, word: str) -> Node:
        return exp.Literal.string(word) if self.dialect.has_unicode_literals else exp.National(this=word)

    def _filled(self, template: str, cell: Node) -> Node:
        """With the cell in place of each x."""
        if template not in self._templates:
            self._templates[template] = sqlglot.parse_one(f"SELECT {template}", read=self.dialect.name).expressions[0]
        holder = exp.Paren(this=self._templates[template].copy())
        for x in [node for node in holder.find_all(exp.Column) if node.name == "x"]:
            x.replace(cell.copy())
        return holder.this.pop()

    def _named(self, column: Column) -> Node:
        name = name_in_database(column.name, self.schema, self.dialect)
        if (path := struct_path(column, self.schema, self.dialect)) is not None:
            return exp.Var(this=".".join(self._sql(exp.to_identifier(step, quoted=True)) for step in path))
        if self.dialect.is_loosely_typed:  # SQLite would take an unknown name in double quotes for a string
            return exp.Var(this="`" + name.replace("`", "``") + "`")
        return exp.column(name, quoted=True)

    def _stored(self, column: Column) -> Node:
        """With the category that a missing cell stands for, if there is one."""
        if (category := nulls_of(column.categories).category) is None:
            return self._named(column)
        text = self._as_text(self._named(column))
        words = [self._word(word) for word in ("", *self._options(column).missing) if word not in column.categories]
        is_word = among(self._filled(self.dialect.collation, exp.Trim(this=text.copy())), words)
        is_missing = joined(exp.Or, [is_null(self._named(column)), is_word])
        return case([(is_missing, self._word(category))], text)

    def _as_text(self, value: Node) -> Node:
        return self._filled(f"CAST(x AS {self.dialect.text_type})", value)

    def _as_float(self, value: Node) -> Node:
        """Written out, as sqlglot would shorten the type to one that PostgreSQL lacks."""
        return exp.Var(this=f"CAST({self._sql(value)} AS {self.dialect.float_type})")

    def _trimmed(self, column: Column) -> Node:
        text = self._as_text(self._stored(column))
        is_padded = self._has(column, Trait.PADDED) and self.dialect.trims_any
        return exp.Trim(this=text, expression=self._word(_WHITE_SPACE)) if is_padded else exp.Trim(this=text)

    def _replaced(self, text: Node, old: str, new: str) -> Node:
        return exp.Anonymous(this="REPLACE", expressions=[text, self._word(old), self._word(new)])

    def _text(self, column: Column) -> Node:
        """Trimmed, and to be compared exactly."""
        return self._filled(self.dialect.collation, self._trimmed(column))

    def _folded(self, column: Column, words: list[str]) -> Node:
        """In folded letter case, as far as these words need. LOWER may know only the letters of ASCII."""
        text = exp.Lower(this=self._trimmed(column))
        letters = {letter for word in words for letter in (*word.upper(), *word.lower()) if not letter.isascii()}
        for letter in sorted(letter for letter in letters if letter != letter.casefold()):
            text = self._replaced(text, letter, letter.casefold())
        return self._filled(self.dialect.collation, text)

    def _may_be_text(self, column: Column) -> bool:
        """Whether a loader may have left these numbers or dates as text that needs tidying."""
        is_text = self._has(column, Trait.TEXT) and (column.kind is Kind.NUMBER or column.has_missing)
        return is_text or self._has(column, Trait.DRESSED) or self._has(column, Trait.PADDED)

    def _is_missing_word(self, column: Column) -> Node:
        words = list(dict.fromkeys(word.casefold() for word in self._options(column).missing))
        return among(self._folded(column, words), [self._word(word) for word in words])

    def _undressed(self, column: Column) -> Node | None:
        """The text of a number with no unit and no commas, if it may have had any."""
        dress = [*spellings_of(column.unit), *_SPACES_BESIDE_UNITS] if column.unit else []
        dress += [","] if self._has(column, Trait.GROUPED) else []
        if not dress and not self._has(column, Trait.PADDED):
            return None
        text = exp.Upper(this=self._trimmed(column))
        for form in dict.fromkeys(form for word in dress for form in (word.upper(), _upper_in_ascii(word))):
            text = self._replaced(text, form, "")
        return text

    def _number_text(self, column: Column) -> Node:
        """Of a number that is not missing: something that casts to its digits."""
        return self._undressed(column) or self._stored(column)

    def _cell(self, column: Column) -> Node:
        """Of a number or date. NULL where it is a word for missing."""
        if column.kind not in (Kind.NUMBER, Kind.DATE) or column.levels or not self._may_be_text(column):
            return self._stored(column)
        missing = [(self._is_missing_word(column), exp.Null())]
        if column.kind is Kind.DATE:
            return case(missing, self._trimmed(column) if self._has(column, Trait.PADDED) else self._stored(column))
        stored = self._stored(column)
        if (digits := self._undressed(column)) is None:
            return case(missing, self._as_float(stored))
        is_bare = equal(digits, exp.Upper(this=self._as_text(stored)))  # its text may be rounded
        return case([*missing, (is_bare, self._as_float(stored))], self._as_float(digits))

    def _of(self, column: Column, template: str = "x") -> Node:
        return self._filled(template, self._cell(column))

    def _number(self, column: Column) -> Node:
        return self._of(column, self.dialect.number)


def _upper_in_ascii(word: str) -> str:
    return "".join(letter.upper() if letter.isascii() else letter for letter in word)
