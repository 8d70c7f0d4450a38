"""Refusing a model whose values have the right types but make no sense. Each fault is a ValueError."""

import base64
import math
import re
from collections.abc import Sequence

from ruleproof import limits
from ruleproof.model.bands import Band
from ruleproof.model.classes import check_directed_columns, class_named
from ruleproof.model.findings import FORMAT_VERSION, Finding, Fingerprint, LabelsOutcome, Model, findings_in
from ruleproof.model.joint import Highest, LabelPoints
from ruleproof.model.points import Points
from ruleproof.model.risk import RiskModel
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.trees import is_a_tree
from ruleproof.table import dates
from ruleproof.table.editions import LATEST_EDITION
from ruleproof.table.stems import STEM_PARTS
from ruleproof.table.table import Column, Kind

_DATE_TICKS = (dates.FLOAT_DAYS, dates.MICROSECONDS, dates.NANOSECONDS)
_ZONE = re.compile(r"[A-Za-z0-9_/:+-]+")  # it is written into SQL
_MOST_WEIGHT_PLACES = 330
_MOST_POINTS = 1000
_MOST_FACTORS = 100
_LARGEST_LOG_ODDS = 500
_RANGES = {
    "missing_share": (0, 1),
    "rare_share": (0, 1),
    "stem_parts": (0, max(STEM_PARTS)),
    "latest_year": limits.LATEST_YEARS,
    "header_rows": (1, math.inf),
    "edition": (1, LATEST_EDITION),
    "first_format": (1, FORMAT_VERSION),
    "weight_places": (-_MOST_WEIGHT_PLACES, _MOST_WEIGHT_PLACES),
    "untried_columns": (0, limits.SPARSE_COLUMNS),
    "seed": (0, math.inf),
    "count": (1, math.inf),
    "max_errors": (0, math.inf),
    "max_conditions": (0, math.inf),
    "miss_cost": (1 / limits.MISS_COST, limits.MISS_COST),
    "min_precision": (math.ulp(0), 1),
    "max_share": (math.ulp(0), 1),
    "error_at_most": (0, 1),
    "rank": (1, math.inf),
    "period": (math.ulp(0), math.inf),
}


def _check_ranges(*records: object) -> None:
    for record in records:
        for key, (lowest, highest) in _RANGES.items():
            value = getattr(record, key, None)
            if isinstance(value, int | float) and not lowest <= value <= highest:
                raise ValueError(f"{key} is out of range")


def _check_rule(rule: Rule | None, columns: dict[str, Column]) -> None:
    if rule is None:
        return
    if absent := [name for name in rule.columns if name not in columns]:
        raise ValueError(f"the rule uses column {absent[0]!r}, which the model does not have")
    if any(columns[name].level_order for name in rule.columns):
        raise ValueError("the rule uses a column whose levels the model withholds")
    if isinstance(rule, Highest):
        _check_points(rule.points, len(rule.points.base), columns)
    if fault := rule.fault(columns):
        raise ValueError(fault)


def _check_bands(bands: Sequence[Band], scores: int, columns: dict[str, Column]) -> None:
    for band in bands:
        _check_rule(band.rule, columns)
        if len(band.points) != scores or len(band.counts) != max(2, scores) or min(band.counts) < 0:
            raise ValueError("a band does not match its labels")


def _check_points(points: Points, scores: int, columns: dict[str, Column]) -> None:
    for factor in points.factors:
        _check_rule(factor.rule, columns)
    for line in (points.base, *(factor.points for factor in points.factors)):
        if len(line) != scores or max(map(abs, line)) > _MOST_POINTS or len(points.factors) > _MOST_FACTORS:
            raise ValueError("its points do not match its labels, or are out of range")


def _check_risk_model(model: RiskModel | None, scores: int, columns: dict[str, Column]) -> None:
    if model is None:
        return
    for formula in filter(None, (model, model.stand_in)):
        _check_points(formula.points, scores, columns)
        if len(formula.offsets) != scores or max(map(abs, (formula.step, *formula.offsets))) > _LARGEST_LOG_ODDS:
            raise ValueError("its risk model does not match its labels, or is out of range")
    _check_ranges(model.held_out)
    _check_bands(model.bands, scores, columns)
    if scores == 1 and not model.totals:
        raise ValueError("its risk model has no totals")


def _check_joint(model: LabelsOutcome, columns: dict[str, Column]) -> None:
    joint, count = model.joint, len(model.labels)
    _check_bands(model.bands, count, columns)
    if joint is None:
        return
    _check_rule(Dnf((joint.conditions,)), columns)
    if isinstance(joint, LabelPoints):
        _check_points(joint.points, count, columns)
    elif (
        not is_a_tree(joint.nodes)
        or not set(joint.leaves) <= set(range(count))
        or len(model.bands) != len(joint.leaves)
    ):
        raise ValueError("its nodes do not form a tree of its labels")


def _check_finding(finding: Finding, columns: dict[str, Column]) -> None:
    _check_ranges(finding, finding.held_out, finding.guarantee, finding.guarantee and finding.guarantee.blocks)
    check_directed_columns(finding.asked_class.increasing + finding.asked_class.decreasing, list(columns.values()))
    if finding.conditions == "rich" and not finding.asked_class.takes_rich:
        raise ValueError(f"a {finding.rule_class} has no rich conditions")
    _check_rule(finding.rule, columns)
    _check_bands(finding.bands, 1, columns)
    _check_risk_model(finding.risk_model, 1, columns)
    for point in finding.tradeoff:
        class_named(point.rule_class)
        _check_rule(point.rule, columns)
        _check_rule(point.stand_in, columns)
    for tried in finding.classes or ():
        _check_finding(tried, columns)


def _check_portrait(fingerprint: Fingerprint) -> None:
    for sketch in fingerprint.sketches:
        if not base64.b64decode(sketch.bits, validate=True):
            raise ValueError("a sketch of its rows is empty")
    for baseline in fingerprint.baselines:
        if len(baseline.shares) != len(baseline.edges) + len(baseline.categories) + 2:
            raise ValueError(f"the shares of column {baseline.column!r} do not match its bins")


def check_model(model: Model) -> None:
    """What the types of the keys do not ensure, and applying the model needs."""
    schema = model.schema
    columns = schema.columns_by_name()
    _check_ranges(model, model.guarantee, model.guarantee and model.guarantee.blocks)
    _check_ranges(schema, schema.reading, schema.relations, *schema.columns)
    if not columns or len(schema.labels) != len(schema.counts) or len(columns) != len(schema.columns):
        raise ValueError("its schema is incomplete")
    time = schema.relations.time
    for column in schema.columns if time is None else (*schema.columns, time):
        if column.spelling not in ((None, "dmy", "mdy") if column.kind is Kind.DATE else (None, ".", ",")):
            raise ValueError(f"column {column.name!r} has an unknown spelling")
        if column.ticks_a_day not in (_DATE_TICKS if column.kind is Kind.DATE else (dates.FLOAT_DAYS,)):
            raise ValueError(f"column {column.name!r} has an unknown unit of time")
        if column.zone is not None and not _ZONE.fullmatch(column.zone):
            raise ValueError(f"column {column.name!r} has an unknown time zone")
        if column.levels and (column.kind is not Kind.NUMBER or len(set(column.levels)) < len(column.levels)):
            raise ValueError(f"the levels of column {column.name!r} do not suit its kind")
        if (column.layout or column.bands) and (column.kind is not Kind.CATEGORICAL or column.stem_parts):
            raise ValueError(f"the layout or bands of column {column.name!r} do not suit its kind")
        if len(set(column.bands)) < len(column.bands):
            raise ValueError(f"column {column.name!r} has a band twice")
        categories = column.categories
        are_all_withheld = column.withheld and not categories
        lists_as_it_should = bool(categories) == (column.kind is Kind.CATEGORICAL) or are_all_withheld
        if sorted(column.level_order) != list(range(len(column.level_order))):
            raise ValueError(f"the order of the levels of column {column.name!r} is none")
        if not lists_as_it_should or len(set(categories)) < len(categories):
            raise ValueError(f"the categories of column {column.name!r} do not suit its kind")
    _check_portrait(model.fingerprint)
    for finding in findings_in(model):
        _check_finding(finding, columns)
    if isinstance(model, LabelsOutcome):
        _check_risk_model(model.risk_model, len(model.labels), columns)
        _check_joint(model, columns)
        every = list(range(len(model.labels)))
        if sorted(model.order) != every or model.fallback not in every or len(every) != len(schema.labels):
            raise ValueError("its order of labels does not match its rules")
        if model.label_weights and (len(model.label_weights) != len(every) or sum(model.label_weights) <= 0):
            raise ValueError("its labels' weights do not match its labels")
