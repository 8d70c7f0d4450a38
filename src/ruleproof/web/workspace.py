"""All that the page remembers. It is kept here and not in the browser, so a reload loses nothing."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import TypeVar

from ruleproof import limits
from ruleproof.api import describing, questioning
from ruleproof.api.evaluating import Evaluated
from ruleproof.api.options import LearnOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.api.rows_seen import RowsSeen
from ruleproof.api.segments import Segments
from ruleproof.errors import RuleproofError
from ruleproof.model.answers import Cutoff
from ruleproof.model.findings import Tradeoff
from ruleproof.runtime.runner import Progress
from ruleproof.runtime.scratch import Scratch
from ruleproof.sources.base import RowSource
from ruleproof.web.choices import Choices
from ruleproof.web.files import File
from ruleproof.web.jobs import Job

T = TypeVar("T")
AnyResult = Result | MultiResult


@dataclass(frozen=True)
class Question:
    file: File
    choices: Choices = field(default_factory=Choices)

    @cached_property
    def reading(self) -> describing.TableReading:
        try:
            options = self.choices.options(LearnOptions)
        except RuleproofError as error:
            return Question(self.file, Choices(self.choices.column)).reading._replace(fault=str(error))
        return describing.reading_of(self.file.path, self.choices.target, options, limits.COLUMNS_ON_PAGE)

    @property
    def outcome_column(self) -> str | None:
        """The one that was chosen, or else the library's default."""
        schema, names = self.reading.schema, self.reading.names
        default = schema.target if schema is not None and schema.target in names else next(reversed(names), None)
        return self.choices.column or default

    @cached_property
    def mark(self) -> str:
        """A form names columns by their places, so it must say which columns it showed."""
        return str(hash((self.file.path, self.reading.names)))


class Version(StrEnum):
    """Of the rule."""

    FOUND = auto()
    SIZED = auto()
    EDITED = auto()


@dataclass
class Answer:
    question: Question
    found: AnyResult
    is_repeat: bool = False  # of a search for this outcome in this file, with other choices
    shown: Version = Version.FOUND
    sized: AnyResult | None = None
    size_at: int = 0  # among `sizes`
    text: str | None = None  # in the editor
    edited: AnyResult | None = None  # from the last text that was a rule
    mistake: RuleproofError | None = None  # in the text
    cutoff_at: int = 0  # among `cutoffs`
    made_up: dict[str, str] = field(default_factory=dict)  # cells, by column
    dialect: str = ""
    accepts_changes: bool = False  # in the SQL

    def __post_init__(self) -> None:
        self.cutoff_at = questioning.usual_cutoff(self.found, self.cutoffs)

    def version(self, version: Version) -> AnyResult:
        return {Version.SIZED: self.sized, Version.EDITED: self.edited}.get(version) or self.found

    @property
    def model(self) -> AnyResult:
        return self.version(self.shown)

    @property
    def source(self) -> RowSource:
        return questioning.source_of(self.found)

    @property
    def sizes(self) -> list[Tradeoff]:
        points = self.found.tradeoff if isinstance(self.found, Result) else ()
        return [point for point in points if point.rule is not None]

    @property
    def size_shown_at(self) -> int:
        if self.shown is Version.SIZED:
            return self.size_at
        return next(at for at, point in enumerate(self.sizes) if point.chosen)

    @cached_property
    def cutoffs(self) -> tuple[Cutoff, ...]:
        """From the lowest risk up."""
        return questioning.cutoffs_of(self.found)[::-1]

    @cached_property
    def values_at_hand(self) -> list[describing.ValuesAtHand]:
        return describing.values_at_hand(self.source, limits.COLUMNS_ON_PAGE)

    def _changed_to(self, text: str) -> AnyResult:
        return questioning.changed_to(text, self.found, self.question.choices.options(LearnOptions))

    def resize(self, at: int) -> None:
        point, self.size_at = self.sizes[at], at
        self.show_sized(None if point.chosen else str(point.rule))

    def show_sized(self, text: str | None) -> None:
        """None stands for the rule that was found."""
        self.sized = self.found if text is None else self._changed_to(text)
        self.shown = Version.FOUND if self.sized is self.found else Version.SIZED

    def edit(self, text: str) -> None:
        self.text, self.mistake = text, None
        try:
            self.edited = self._changed_to(text)
        except RuleproofError as error:
            self.mistake = error
        else:
            self.shown = Version.FOUND if self.edited is self.found else Version.EDITED


@dataclass(frozen=True)
class Trial:
    """A model against a new file."""

    saved: File | None = None
    uses_saved: bool = False  # and not the rule on the page
    file: File | None = None
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class Tested:
    model: AnyResult
    trial: Trial
    evaluation: Evaluated


class Workspace:
    """A request holds `lock` while it reads or changes any of this."""

    def __init__(self, file: File | None = None) -> None:
        self.lock = threading.RLock()
        self.token = secrets.token_urlsafe()
        self.private = Scratch()
        self.question = None if file is None else Question(file)
        self.answer: Answer | None = None
        self.segments: tuple[Question, Segments] | None = None
        self.segment_limit = 5
        self.trial = Trial()
        self.tested: Tested | None = None
        self.rows_seen = RowsSeen()
        self.rules_found: set[str | None] = set()  # as texts
        self.searches: dict[tuple[str, int], list[Choices]] = {}  # by the outcome and the number of rows
        self.edits: dict[str, str | None] = {}  # of earlier answers, by their outcome
        self.job: Job | None = None

    def keep_answer(self, asked: Question, found: AnyResult) -> None:
        """What was typed for this outcome is offered again in the editor."""
        if (earlier := self.answer) is not None:
            self.edits[earlier.found.target] = earlier.text
        searches = self.searches.setdefault((found.target, found.rows), [])
        is_repeat = any(choices != asked.choices for choices in searches)
        searches.append(asked.choices)
        self.answer = answer = Answer(asked, found, is_repeat=is_repeat)
        self.rules_found.add(found.text)
        self.rows_seen.add(answer.source, found.text)
        if (text := self.edits.get(found.target)) is not None:
            answer.edit(text)
            answer.shown = Version.FOUND

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        keep: Callable[[T], None],
        *,
        page: str,
        form: str,
        seconds: float | None = None,
    ) -> None:
        """Any job that is still running is stopped, and its result is dropped."""

        def work_and_keep(progress: Progress) -> None:
            result = work(progress)
            with self.lock:
                if self.job is job:
                    keep(result)

        if self.job is not None:
            self.job.stop.set()
        self.job = job = Job(title, work_and_keep, page=page, form=form, seconds=seconds)
        job.thread.start()
