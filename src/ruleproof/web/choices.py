"""What someone chose on the page, as the library's options and as a command."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from ruleproof import manual
from ruleproof.errors import OptionError, listing


class Setting(NamedTuple):
    """One control of a form. An empty one leaves its option to the library."""

    option: str
    label: str
    hint: str = ""
    choices: Mapping[str, str] | None = None  # by value, if it is not typed
    is_percent: bool = False

    @property
    def flag(self) -> str:
        return manual.flag_of(self.option)

    def value_of(self, text: str) -> Any:
        kind = manual.OPTIONS[self.option].kind
        if kind is bool:
            return text == "yes"
        if kind is manual.NAMES:
            return [word.strip() for word in text.split(",")]
        try:
            value = float(Decimal(text.removesuffix("%")) / 100) if self.is_percent else kind(text)
        except (ValueError, InvalidOperation):
            wanted = "a whole number" if kind is int else "a number, with a point for any decimals"
            raise OptionError(f"'{self.label}' takes {wanted}, not {text!r}") from None
        if self.is_percent and not 0 < value <= 1:
            raise OptionError(f"'{self.label}' takes a number above 0 and at most 100, not {text!r}")
        return value


ROLES = {
    "ignore": "Leave out",
    "categorical": "Categories",
    "ordered": "In order, or numbers",
    "text": "Free text",
    "lists": "Lists of items",
    "group": "The unit, such as a customer",
    "time": "The time",
    "sample_weight": "The weight of each row",
}
ROLES_OF_AN_OUTCOME = {"categorical": ROLES["categorical"]}
_KINDS_OF_RULE = {
    "": "The best short rule",
    "conjunction": "Exact: all of some conditions",
    "disjunction": "Exact: any of some conditions",
    "dnf": "Exact: any of several cases",
    "tree": "Exact: a tree of questions",
    "scorecard": "A scorecard of points",
}
AIMS = (
    Setting("rule_class", "Kind of rule", choices=_KINDS_OF_RULE),
    Setting("max_conditions", "Most conditions", "as many as pay"),
    Setting("miss_cost", "False alarms that one miss is worth", "1"),
    Setting("max_share", "Most rows to flag, in %", "any", is_percent=True),
    Setting("min_precision", "Least precision, in %", "any", is_percent=True),
    Setting("independent", "Units, time and copies", choices={"": "Look for them", "yes": "There are none"}),
    Setting("time_limit", "Seconds to search", "10"),
)
READING = (
    Setting("sheet", "Sheet", "the first"),
    Setting("header", "Column names", choices={"": "Guess", "yes": "In the first row", "no": "There are none"}),
    Setting("header_rows", "Rows in the header", "1"),
    Setting("separator", "Separator", "guess; or ; tab space"),
    Setting("encoding", "Encoding", "guess; or cp1252"),
    Setting("decimal", "Decimal mark", choices={"": "Guess", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    Setting("date_order", "Dates such as 01/02/2024", choices={"": "Guess", "dmy": "Day first", "mdy": "Month first"}),
    Setting("latest_year", "Latest year that two digits mean", "guess"),
    Setting("missing", "Words for a missing cell", "?, NA, N/A, NaN, NULL"),
)
_SETTINGS = {setting.option: setting for setting in (*AIMS, *READING)}


def controls_named_in(message: str) -> dict[str, str]:
    """For each flag in one of the library's messages, where the page has it."""
    controls = {
        "'ruleproof segments'": "the page Segments",
        "--target": "“The outcome”, or the condition beside it",
        "--positive": "“The value to describe”",
        **{manual.flag_of(role): f"“{label}”, beside the column" for role, label in ROLES.items()},
        **{each.flag: f"“{each.label}”" for each in _SETTINGS.values()},
    }
    return {flag: place for flag, place in controls.items() if re.search(rf"{flag}(?![\w-])", message)}


def settings_in(form: Mapping[str, str]) -> dict[str, str]:
    return {option: text for option in _SETTINGS if (text := form.get(option, "").strip())}


@dataclass(frozen=True)
class Choices:
    column: str | None = None  # of the outcome
    condition: str = ""  # that is the outcome instead
    positive: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # by column, a key of ROLES
    settings: Mapping[str, str] = field(default_factory=dict)  # by option, as typed

    @property
    def target(self) -> str | None:
        return self.condition or self.column

    def within(self, names: Collection[str]) -> "Choices":
        """Less what was said of columns that the table, as it is now read, does not have."""
        kept = replace(self, roles={name: role for name, role in self.roles.items() if name in names})
        return kept if self.column is None or self.column in names else replace(kept, column=None, positive=None)

    def options(self, allowed: Any) -> dict[str, Any]:
        """Those that `allowed`, one of the types in api/options.py, has."""
        options: dict[str, Any] = {} if self.positive is None else {"positive": self.positive}
        for role, label in ROLES.items():
            if names := [name for name, own_role in self.roles.items() if own_role == role]:
                takes_several = manual.OPTIONS[role].kind is manual.NAMES
                if len(names) > 1 and not takes_several:
                    raise OptionError(f"'{label}' is for one column, and is chosen for {listing(names)}")
                options[role] = names if takes_several else names[0]
        options |= {option: _SETTINGS[option].value_of(text) for option, text in self.settings.items()}
        return {name: value for name, value in options.items() if name in allowed.__annotations__}

    def _flags(self, allowed: Any) -> Iterator[str]:
        target = {} if self.target is None else {"target": self.target}
        for name, value in (target | self.options(allowed)).items():
            flag = manual.flag_of(name)
            if isinstance(value, bool):
                yield flag if value else flag.replace("--", "--no-")
                continue
            for each in value if isinstance(value, list) else [value]:
                text = str(each).removesuffix(".0") if isinstance(each, float) else str(each)
                yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]

    def command(self, start: list[str], arguments: list[str], allowed: Any) -> str:
        """For a POSIX shell."""
        flags = list(self._flags(allowed))
        looks_like_a_flag = any(argument.startswith("-") for argument in arguments)
        words = [*flags, "--", *arguments] if looks_like_a_flag else [*arguments, *flags]
        return shlex.join(["ruleproof", *start, *words])
