"""The frozen record of one search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from ruleproof.model.amounts import Amount, amount
from ruleproof.model.bands import Band
from ruleproof.model.certificates import Evidence
from ruleproof.model.classes import CAPPED, JOINT, KEPT, TYPED, DerivedConditions, Restrictions, RuleClass, class_named
from ruleproof.model.evidence import Excerpt, Verdict, Witness
from ruleproof.model.held_out import HeldOut
from ruleproof.model.joint import StoredJoint
from ruleproof.model.parts import Added, Part, Step
from ruleproof.model.portrait import Baseline, Sketch
from ruleproof.model.risk import RiskModel
from ruleproof.model.rules import Rule
from ruleproof.model.rules.stored import StoredRule
from ruleproof.model.rules.words import name_text, word_text
from ruleproof.model.stored import SAVED_AS_CLASS
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Schema

Preference = Literal["simplest", "specific", "any"]
Conditions = Literal["basic", "rich"]
Unit = Literal["row", "group", "period"]
FORMAT_VERSION = 3  # of the model file
LISTED_EXCEPTIONS = 1000


@dataclass(frozen=True)
class LowerBounds:
    """What every rule of the class needs. The sizes are for rules that err no more than allowed."""

    terms: int | None = None
    literals: int | None = None
    errors: Amount = 0


@dataclass(frozen=True)
class Blocks:
    """The rows were dealt into so many blocks, and the rule follows from some of those alone."""

    seed: int
    count: int
    learned_from: tuple[int, ...]
    support: tuple[tuple[int, str], ...] = ()  # for the widest margin, each nearest row's position and multiplier


@dataclass(frozen=True)
class Guarantee:
    """With this confidence, the share of errors on new rows from the same source is at most so much.

    Where rows belong together, the bound is widened from that over `rows`, and speaks of a new `unit`.
    """

    error_at_most: float
    confidence: float
    method: str
    rows: int  # the bound is the exact binomial one for these rows and errors,
    errors: int
    nats: float  # at a chance of failure smaller by this logarithm
    prior: int | None = None  # for an Occam bound, the version of the prior
    candidates: int | None = None  # for a held-out bound of format 1 or 2, the rules that were tried on those rows
    blocks: Blocks | None = None  # for a test-set or compression bound
    share: float | None = None  # of the chance of failure, where other methods have the rest; it is within `nats`
    precision_at_least: float | None = None  # each with the same confidence, on its own
    recall_at_least: float | None = None
    rank: int | None = None  # of a held-out rule among the candidates, by the rows that they were learned from
    unit: Unit = "row"
    units: int | None = None  # that the bound counts; None if the model is older than the tests for related rows


@dataclass(frozen=True)
class Confusion:
    true_positives: Amount
    false_positives: Amount
    false_negatives: Amount
    true_negatives: Amount

    @classmethod
    def of(cls, labels: Mask, accepted: Mask) -> "Confusion":
        """In rows."""
        cells = (labels & accepted, ~labels & accepted, labels & ~accepted, ~labels & ~accepted)
        return cls(*(int(rows.sum()) for rows in cells))

    @classmethod
    def of_counts(cls, counts: Array, unit: Fraction = Fraction(1)) -> "Confusion":
        """They are indexed by label, then by prediction."""
        (true_negatives, false_positives), (false_negatives, true_positives) = counts.tolist()
        return cls(
            *(amount(units, unit) for units in (true_positives, false_positives, false_negatives, true_negatives))
        )

    @property
    def precision(self) -> float | None:
        accepted = self.true_positives + self.false_positives
        return self.true_positives / accepted if accepted else None

    @property
    def flagged_share(self) -> float:
        accepted = self.true_positives + self.false_positives
        return accepted / (accepted + self.false_negatives + self.true_negatives) if accepted else 0.0

    @property
    def recall(self) -> float | None:
        positives = self.true_positives + self.false_negatives
        return self.true_positives / positives if positives else None


@dataclass(frozen=True)
class Coverage:
    """The rows whose label one term, clause or entry settles, and how many of them are positive."""

    rows: int
    positives: int
    weight: Amount | None = None  # of those rows, if the table has weights,
    positive_weight: Amount | None = None  # and of the positive ones


@dataclass(frozen=True)
class Exceptions:
    """The rows that the rule gets wrong; `rows` lists the first thousand."""

    count: int
    rows: tuple[int, ...]
    excerpt: Excerpt | None = None


@dataclass(frozen=True)
class Tradeoff:
    """One row of the table of size against errors.

    The shares of errors, on the rows learned from and on those held out, are the rule's own if it never saw the latter.
    Otherwise they are those of its `stand_in`, which was learned like it without them.
    """

    rule_class: str = field(metadata=SAVED_AS_CLASS)
    terms: int
    literals: int
    training_error: float
    held_out_error: float | None  # None in a table of counts, whose lines are no sample
    chosen: bool = False
    exact: bool = False
    rule: StoredRule | None = None
    errors: Amount | None = None  # on all rows, if there was time to count them
    stand_in: StoredRule | None = None


@dataclass(frozen=True)
class Edit:
    """One change to a typed rule."""

    change: str  # in words
    text: str  # of the rule so changed
    errors: Amount  # that it then makes
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True)
class Review:
    """What could be better in a typed rule."""

    idle: tuple[str, ...] = ()  # parts that change no row's label, and can all go together
    without_idle: str | None = None  # the text of the rule without them
    edit: Edit | None = None  # that does most for the aim, if any helps
    untried: bool = False  # whether some rich conditions were, as edits
    edit_withheld: bool = False  # from a saved model or a page, as it names a rare category
    min_precision: float | None = None  # the aim, if it is not the fewest errors
    max_share: float | None = None


class Digested(StrEnum):
    ALL = "all cells"
    HEAD = "first million cells"


@dataclass(frozen=True)
class Fingerprint:
    """Tells a table from others, whatever its file format or the order of its columns."""

    rows: int
    digest: str
    covers: Digested
    probes: tuple[str, ...] = ()  # digests of a few single rows, which tell the table even once it is shuffled
    sketches: tuple[Sketch, ...] = field(default=(), compare=False)
    baselines: tuple[Baseline, ...] = field(default=(), compare=False)  # of the columns that the rules use


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The answer for one class and one positive label."""

    verdict: Verdict
    rule_class: str = field(metadata=SAVED_AS_CLASS)
    target: str
    positive: Label
    negative: Label
    rows: int
    positives: int
    rule: StoredRule | None = None
    text: str | None = None
    terms: int | None = None
    literals: int | None = None
    errors: Amount | None = None
    lower_bounds: LowerBounds = LowerBounds()
    witness: Witness | None = None
    guarantee: Guarantee | None = None
    withheld: str | None = None  # why there is no guarantee, if the rows show a reason
    precision: float | None = None
    recall: float | None = None
    confusion: Confusion | None = None
    coverage: tuple[Coverage, ...] = ()
    bands: tuple[Band, ...] = ()  # of a scorecard
    exceptions: Exceptions | None = None
    rounding: Amount = 0  # the most by which rounded weights move a rule's errors
    forced_errors: Amount = 0
    close_rows: int = 0  # so near a half-space's plane that float arithmetic could put them on the other side
    evidence: dict[str, Evidence] = field(default_factory=dict)
    conditions: Conditions = "basic"  # of the rules that the verdict and the bounds speak of
    untried: bool = False  # some rich conditions were, so that little could be proved
    prefer: Preference = "simplest"
    max_errors: Amount | None = None
    best_fit: bool = False
    balanced: bool = False
    max_conditions: int | None = None
    miss_cost: Amount | None = None
    min_precision: float | None = None
    max_share: float | None = None
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    interrupted: bool = False
    cut_short: bool = False  # by the time limit, so that more time might give a better answer
    remarks: tuple[str, ...] = ()
    classes: "tuple[Finding, ...] | None" = None
    tradeoff: tuple[Tradeoff, ...] = ()
    held_out: HeldOut | None = None
    sampled: int | None = None  # the rows searched, if they were not all
    no_pattern: bool = False  # the rule is a constant, as the search ended and no other rule paid for its length
    complete: bool = False  # the rule is exact, and the table lists every combination of its columns' values
    review: Review | None = None
    risk_model: RiskModel | None = None
    rows_left: int | None = None  # in an if / else-if list, those that reach this label; the figures speak of them
    parts: tuple[Part, ...] = ()  # if they have names
    added: Added | None = None  # to a rule that was kept
    steps: tuple[Step, ...] = ()  # of the textbook algorithm, if they were asked for

    @property
    def offers_nothing(self) -> bool:
        """Time ran out with no rule, or under `auto` with only the constant that any search starts from."""
        if self.risk_model is not None and self.risk_model.literals:
            return False
        if self.rule is None:
            return self.verdict is Verdict.UNKNOWN
        was_chosen = self.classes is not None and self.rows_left is None and not (self.min_precision or self.max_share)
        is_placeholder = not self.literals and bool(self.errors) and not self.max_errors and not self.no_pattern
        return was_chosen and is_placeholder and (self.cut_short or self.interrupted)

    @property
    def is_typed(self) -> bool:
        """Whether the rule was given and not sought, so that nothing is claimed of any class."""
        return self.rule_class == TYPED

    @property
    def has_class(self) -> bool:
        return self.rule_class not in (TYPED, KEPT, JOINT, CAPPED)

    @property
    def restrictions(self) -> Restrictions:
        return Restrictions(self.max_conditions, self.increasing, self.decreasing)

    @property
    def asked_class(self) -> RuleClass:
        """The rules that the verdict and the bounds speak of. Which rich conditions exist is for the table to say."""
        if not self.has_class:
            return replace(class_named("dnf"), name=self.rule_class)
        rule_class = class_named(self.rule_class).under(self.restrictions)
        return replace(rule_class, rich=DerivedConditions()) if self.conditions == "rich" else rule_class


@dataclass(frozen=True, kw_only=True)
class LabelsFinding:
    """One rule a label. The first label in `order` whose rule fires wins; `fallback` wins where none does."""

    target: str
    rows: int
    errors: Amount
    labels: tuple[Finding, ...]
    order: tuple[int, ...]
    fallback: int
    literals: int  # of all the rules, or of the tree or points that they come from
    text: str
    conditions: Conditions = "basic"  # rich if any label's are
    joint: StoredJoint | None = None  # the tree or points that the labels' rules all come from
    bands: tuple[Band, ...] = ()  # of those points, or one for each leaf of that tree
    label_weights: tuple[Amount, ...] = ()  # with weights, the total of each label's
    exceptions: Exceptions | None = None
    guarantee: Guarantee | None = None  # for an if / else-if list
    withheld: str | None = None
    held_out: HeldOut | None = None
    remarks: tuple[str, ...] = ()
    cut_short: bool = False
    sampled: int | None = None
    complete: bool = False
    review: Review | None = None
    risk_model: RiskModel | None = None

    @property
    def offers_nothing(self) -> bool:
        if self.risk_model is not None and self.risk_model.literals:
            return False
        if not self.is_list or self.is_typed:
            return any(finding.offers_nothing for finding in self.labels)
        was_stopped = self.cut_short or any(finding.interrupted for finding in self.labels)
        return not self.literals and was_stopped and self.labels[0].max_conditions != 0

    @property
    def is_typed(self) -> bool:
        return any(finding.is_typed for finding in self.labels)

    @property
    def is_one_classifier(self) -> bool:
        """Whether the rules were made together, and not each against the rest."""
        return self.is_list or self.joint is not None

    @property
    def is_list(self) -> bool:
        """Whether each label's figures speak of the rows that the earlier ones leave."""
        return any(finding.rows_left is not None for finding in self.labels)


@dataclass(frozen=True, kw_only=True)
class Context:
    """What it takes to apply a finding, and to check it."""

    schema: Schema
    fingerprint: Fingerprint
    notes: tuple[str, ...] = ()
    first_format: int = FORMAT_VERSION  # the one that it was learned under, whose definitions its figures follow

    @property
    def group(self) -> str | None:
        """The column whose values are the units, if any."""
        return self.schema.relations.group

    @property
    def time(self) -> str | None:
        """The column that orders the rows in time, if any."""
        return self.schema.relations.time_name


@dataclass(frozen=True, kw_only=True)
class Outcome(Context, Finding):
    """A model for one positive label."""


@dataclass(frozen=True, kw_only=True)
class LabelsOutcome(Context, LabelsFinding):
    """A model for several labels."""


Model = Outcome | LabelsOutcome


def findings_in(outcome: Finding | LabelsFinding) -> list[Finding]:
    """One for each label that has a rule of its own."""
    return list(outcome.labels) if isinstance(outcome, LabelsFinding) else [outcome]


def has_rule(outcome: Finding | LabelsFinding) -> bool:
    return any(finding.rule is not None for finding in findings_in(outcome))


def rules_in(outcome: Finding | LabelsFinding, *, with_risks: bool = False) -> list[Rule]:
    """Those that give the labels, and with `with_risks` those that earn the risk model's points."""
    factors = outcome.risk_model.points.factors if with_risks and outcome.risk_model else ()
    of_labels = (finding.rule for finding in findings_in(outcome) if finding.rule is not None)
    return [*of_labels, *(factor.rule for factor in factors)]


def deciding(in_order: Sequence[Finding]) -> list[tuple[Finding, Rule]]:
    """The labels that have a rule. In a list, the constants say no more than the fallback does."""
    pairs = [(finding, finding.rule) for finding in in_order if finding.rule is not None]
    return [(finding, rule) for finding, rule in pairs if finding.rows_left is None or rule.size.literals]


def if_else_text(target: str, lines: Sequence[tuple[Label, object]], fallback: Label) -> str:
    """Each line is a label and its rule."""
    texts = [f"{name_text(target)} = {word_text(str(label))} if {rule}" for label, rule in lines]
    return "\nelse ".join([*texts, f"{name_text(target)} = {word_text(str(fallback))}"])


def list_text(target: str, in_order: Sequence[Finding], fallback: Label) -> str:
    return if_else_text(target, [(finding.positive, rule) for finding, rule in deciding(in_order)], fallback)
