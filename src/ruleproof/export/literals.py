"""Names and values in SQL."""

from ruleproof.table.numbers import number_text


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_literal(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(
        value, int | float
    ):  # with an exponent DuckDB reads a double, and would otherwise round through DECIMAL
        text = number_text(value)
        return f"{text}e0" if "." in text and "e" not in text else text
    return "'" + str(value).replace("'", "''") + "'"
