"""The rows behind each figure of a model, or of a list of segments."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ruleproof.api.applying import answers
from ruleproof.errors import OptionError
from ruleproof.export.formats import rules_in_order
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.bands import Band, by_subject, places_in
from ruleproof.model.findings import LabelsOutcome, Model, Outcome, findings_in
from ruleproof.model.joint import LabelTree
from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import first_firing
from ruleproof.model.rules.trees import rows_by_leaf
from ruleproof.model.segments import SegmentList
from ruleproof.table.label_names import find_label
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Table


class Selection(NamedTuple):
    title: str
    holds: Callable[[Batch], Mask]


class Answering(NamedTuple):
    """A model's labels and answers, as places among `names`."""

    rules: Sequence[Rule]
    names: list[str]
    of_label: Array  # for each label of the table. Under one positive label, all others count as the negative
    of_firing: Array  # for each result of `first_firing`

    @classmethod
    def of(cls, model: Model, schema: Schema) -> "Answering":
        said, labels = list(map(str, answers(model))), list(map(str, schema.labels))
        if isinstance(model, Outcome):
            place = find_label(schema.labels, model.positive)
            labels = [str(model.positive if at == place else model.negative) for at in range(len(labels))]
        names = list(dict.fromkeys([*said, *labels]))
        of_label, of_firing = (np.array(list(map(names.index, each))) for each in (labels, said))
        return cls([rule for _, rule in rules_in_order(model)], names, of_label, of_firing)

    def given(self, batch: Batch) -> Array:
        return self.of_firing[first_firing(self.rules, batch.table)]

    def is_given(self, name: str, batch: Batch) -> Mask:
        return np.array([each == name for each in self.names])[self.given(batch)]

    def is_labelled(self, name: str, batch: Batch) -> Mask:
        return np.array([each == name for each in self.names])[self.of_label[batch.labels]]

    def is_wrong(self, batch: Batch) -> Mask:
        """A row of no weight is no error."""
        differs = self.given(batch) != self.of_label[batch.labels]
        return differs if batch.weights is None else differs & (batch.weights > 0)

    def texts(self, batch: Batch) -> list[str]:
        return [self.names[place] for place in self.given(batch).tolist()]


EVERY_ROW = Selection("All rows", lambda batch: np.ones(batch.table.rows, bool))


def _no_such_rows() -> OptionError:
    return OptionError("this rule has no such rows; it may have changed since the link was made")


def _place(key: str, count: int) -> int:
    if key not in map(str, range(count)):
        raise _no_such_rows()
    return int(key)


def _by_answer(said: Answering, rows: Rows) -> Selection:
    match rows:
        case Rows(Among.WRONG):
            return Selection("Rows that the rule gets wrong", said.is_wrong)
        case Rows(Among.LABELLED, (label,)):
            return Selection(f"Rows labelled {label}", partial(said.is_labelled, label))
        case Rows(Among.GIVEN, (answer,)):
            return Selection(f"Rows where the rule says {answer}", partial(said.is_given, answer))
        case Rows(Among.LABELLED_AND_GIVEN, (label, answer)):
            title = f"Rows labelled {label}, where the rule says {answer}"
            return Selection(title, lambda batch: said.is_labelled(label, batch) & said.is_given(answer, batch))
        case Rows(Among.MISSED, (label,)):
            title = f"Rows labelled {label} that the rule misses"
            return Selection(title, lambda batch: said.is_labelled(label, batch) & said.is_wrong(batch))
        case Rows(Among.WRONGLY_GIVEN, (answer,)):
            title = f"Rows where the rule wrongly says {answer}"
            return Selection(title, lambda batch: said.is_given(answer, batch) & said.is_wrong(batch))
    raise _no_such_rows()


def _of_part(rule: Rule, key: str) -> Selection:
    if (place := _place(key, len(rule.answers) + 1)) == len(rule.answers):
        title = "Rows where the last line applies" if rule.form == "list" else "Rows that the rule picks"
        return Selection(title, lambda batch: ~np.any(list(rule.decided(batch.table)), axis=0))
    title = f"Rows that part {place + 1} of the rule {'catches' if rule.answers[place] else 'rules out'}"
    return Selection(title, lambda batch: next(islice(rule.decided(batch.table), place, None)))


def _of_leaf(tree: LabelTree, place: int) -> Selection:
    title = f"Rows that reach leaf {place + 1} of the tree"
    return Selection(title, lambda batch: next(islice(rows_by_leaf(tree.nodes, batch.table), place, None)))


def _of_band(bands: Sequence[Band], key: str) -> Selection:
    band = bands[_place(key, len(bands))]
    siblings = next(of_subject for of_subject in by_subject(bands) if band in of_subject)
    title = f"Rows with {band.subject}: {band.name}"
    return Selection(title, lambda batch: places_in(siblings, batch.table) == siblings.index(band))


def _of_totals(totals_in: Callable[[Table], Array], keys: Sequence[str]) -> Selection:
    try:
        least, most = map(int, keys)
    except ValueError:
        raise _no_such_rows() from None

    def holds(batch: Batch) -> Mask:
        totals = totals_in(batch.table)
        return (totals >= least) & (totals <= most)

    return Selection(f"Rows with a total of {least}" + ("" if least == most else f" to {most}"), holds)


def rows_of_model(model: Model, schema: Schema, rows: Rows) -> Selection:
    """`schema` is that of the table that the rows are in."""
    rule, risks = model.rule if isinstance(model, Outcome) else None, model.risk_model
    match rows:
        case Rows(Among.ALL):
            return EVERY_ROW
        case Rows(Among.WITNESS, (label,)):
            witnesses = (each.witness for each in findings_in(model) if str(each.positive) == label)
            if (witness := next(witnesses, None)) is not None:
                return Selection("Rows that conflict", lambda batch: np.isin(batch.table.positions, witness.rows))
        case Rows(Among.PART, (key,)) if rule is not None:
            return _of_part(rule, key)
        case Rows(Among.LEAF, (key,)) if isinstance(model, LabelsOutcome) and isinstance(model.joint, LabelTree):
            return _of_leaf(model.joint, _place(key, len(model.bands)))
        case Rows(Among.BAND, (key,)):
            return _of_band(model.bands, key)
        case Rows(Among.TOTALS, keys) if isinstance(rule, Scorecard):
            return _of_totals(rule.totals, keys)
        case Rows(Among.RISK_BAND, (key,)) if risks is not None:
            return _of_band(risks.bands, key)
        case Rows(Among.RISK_TOTALS, keys) if risks is not None and risks.totals:
            return _of_totals(lambda table: risks.points.totals(table)[0], keys)
    return _by_answer(Answering.of(model, schema), rows)


def rows_of_segment(listed: SegmentList, rows: Rows) -> Selection:
    """Each has only the rows that the earlier ones leave."""
    rules = [segment.rule for segment in listed.segments]
    place = _place("".join(rows.keys), len(rules))
    title = f"Rows of segment {place + 1}: {listed.segments[place].text}"
    return Selection(title, lambda batch: first_firing(rules, batch.table) == place)
