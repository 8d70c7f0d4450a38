"""What is asked about one label of a table, and the answer that is recommended."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ruleproof.guarantees.promising import Promise
from ruleproof.guarantees.splitting import Split
from ruleproof.model.classes import Derived, DerivedConditions, RuleClass
from ruleproof.model.findings import Tradeoff
from ruleproof.model.held_out import HeldOut
from ruleproof.model.risk import RiskModel
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.selection.tendencies import Tendency
from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Problem, Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.label_names import Label

SplitAndDraw = tuple[Split, HeldOut | None]


@dataclass(frozen=True, eq=False)
class Question:
    source: RowSource
    task: BinaryTask
    request: Request

    @classmethod
    def of(cls, source: RowSource, positive: Label, request: Request) -> "Question":
        return cls(source, request.task(source, positive), request)

    def problem(self, rule_class: RuleClass) -> Problem:
        return self.request.problem(self.source, self.task, rule_class)

    def over(self, rich: DerivedConditions | None) -> "Question":
        return replace(self, request=replace(self.request, rich=rich))


@dataclass(frozen=True)
class SearchStatus:
    """How a search for short rules went."""

    ended: bool = True  # of itself
    searched_rows: int | None = None


class Leak(NamedTuple):
    """Columns that each nearly decide the label, and the best that can be said without them."""

    columns: tuple[str, ...]
    text: str | None  # of the rule or list; None for a constant
    accuracy: float


@dataclass(frozen=True, eq=False)
class Recommendation:
    answer: Answer
    promise: Promise = field(default_factory=Promise)
    status: SearchStatus | None = None  # None if a named class was solved, and no rule was chosen among others
    tried: tuple[Answer, ...] = ()  # under `auto`, for each class; the answer may be among them
    tradeoff: tuple[Tradeoff, ...] = ()
    draw: HeldOut | None = None
    substitutes: tuple[tuple[Condition, Condition], ...] = ()
    complete: bool = False  # the rule is exact, and the table lists every combination
    tendency: Tendency | None = None
    best_precision: float | None = None  # that was seen, where one was asked for
    may_be_chance: bool = False  # the rows are too few to be sure that the rule has that precision
    leak: Leak | None = None
    split: SplitAndDraw | None = None  # of the rows, if the search held some out
    derived: tuple[Derived, ...] = ()  # that promised most on the other rows
    risk_model: RiskModel | None = None
    capped: Rule | None = None  # to give instead of the answer's rule, which flags more than the share allowed
