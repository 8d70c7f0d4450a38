"""An answer for someone who has no terminal. `--report` and `ruleproof open` both show these sections."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ruleproof.guarantees.methods import FIXED_RULE, HELD_OUT, TEST_SET
from ruleproof.model.evidence import Verdict
from ruleproof.model.findings import Finding, LabelsOutcome, Model, Outcome, has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report import evidence, merits, risks, sections, trust
from ruleproof.report.parts import step_blocks
from ruleproof.report.plain_words import dates_in, for_any_reader
from ruleproof.report.review import review_blocks
from ruleproof.report.sections import Layout
from ruleproof.views.blocks import Block, Heading, KeyFigure, KeyFigures, Line, Picture
from ruleproof.wording import counted, rate

_JOINT_NAMES = {"tree": "tree", "points": "scorecard"}
_TESTING = (HELD_OUT, TEST_SET)
_UNLABELLED = re.compile(r"left out [0-9,]+ rows? with no label")
_NO_UNSEEN_ROWS = Line("There is no count of its errors on rows that it did not see. A later table would give one.")


class SharedPage(NamedTuple):
    """Only the appendix names flags, classes and methods."""

    summary: list[Block]
    rule: list[Block]
    trust: list[Block]
    fit: list[Block]
    risk: list[Block]
    appendix: list[Block]

    @property
    def blocks(self) -> list[Block]:
        *body, appendix = self
        return [*(block for section in body for block in section), Heading("Appendix", starts_appendix=True), *appendix]


def _summary_text(model: Model, layout: Layout) -> str | None:
    if model.risk_model is not None and layout.leads_with_risks:
        return risks.summary_of(model, model.risk_model)
    if not model.literals:
        return None
    if isinstance(model, LabelsOutcome):
        form = "list" if model.joint is None else _JOINT_NAMES[model.joint.form]
        subject = f"A {form if model.is_one_classifier else 'set of rules'} of {counted(model.literals, 'condition')}"
        return f"{subject} predicts {model.target}, which has {len(model.labels)} labels."
    return f"A rule of {counted(model.literals, 'condition')} predicts {model.target} = {model.positive}."


def key_figures(model: Model) -> Iterator[KeyFigure]:
    if (unseen := trust.unseen_of(model)) is not None:
        whose = "it" if unseen.is_own else "a rule learned like it"
        yield KeyFigure(rate(1 - unseen.error), f"right on rows that {whose} did not see")
    if (bound := model.guarantee) is not None and bound.method != FIXED_RULE and not model.complete:
        yield trust.promised_figure(bound, model.schema.relations)
    if (fit := merits.fit_of(model)) is not None:
        by_weight = "" if model.schema.weight is None else ", by weight"
        caption = f"right on the table's {counted(model.rows, 'row')}{by_weight}"
        yield KeyFigure(rate(fit.right), caption, Rows(Among.WRONG) if fit.wrong else None)
        yield KeyFigure(rate(fit.commonest_share), f"right by always saying {fit.commonest}")


def _summary(model: Model, layout: Layout) -> Iterator[Block]:
    if (text := _summary_text(model, layout)) is not None:
        yield Line(text, "summary")
    if model.literals:
        yield KeyFigures(list(key_figures(model)))
    if len(model.schema.labels) == 1:
        yield Line(f"Every row has the label {model.schema.labels[0]}, so there is nothing to tell apart.", "title")
    yield from (Line(f"It {note}.", "warning", "Note:") for note in model.notes if _UNLABELLED.match(note))


def _one_rule(finding: Finding, layout: Layout) -> Iterator[Block]:
    if finding.rule is None and finding.is_typed:
        yield sections.NO_LINE
    elif finding.rule is None:
        yield evidence.headline(finding, technical=False)
    else:
        yield from sections.rule_or_its_absence(finding, finding.rule, layout)
        yield from [evidence.headline(finding, technical=False)] if finding.verdict is Verdict.FOUND else ()
    if finding.rule is None and (witness := finding.witness) is not None and witness.excerpt is not None:
        rows = evidence.witness_rows(finding)
        yield Line(f"The proof needs only {counted(len(witness.rows), 'row')}.", rows=rows)
        yield from evidence.excerpt_blocks(
            witness.excerpt, finding.target, len(witness.rows), layout.witness_rows, "--json lists them", rows
        )
    yield from map(Line, finding.remarks)


def _rule(model: Model, layout: Layout) -> Iterator[Block]:
    if isinstance(model, Outcome):
        yield from _one_rule(model, layout)
    elif model.is_one_classifier:
        yield from (*sections.list_or_its_absence(model, layout), *map(Line, sections.joint_remarks(model)))
    else:
        yield from [sections.order_line(model)] if has_rule(model) else ()
        for finding in model.labels:
            yield from (sections.heading_for(finding), *_one_rule(finding, replace(layout, alone=False)))
    yield from (*sections.search_lines(model), Picture("tree"))


def _trust(model: Model, layout: Layout) -> Iterator[Block]:
    if not has_rule(model) or model.offers_nothing:
        return
    yield Heading("On rows that it did not see")
    was_tested = trust.unseen_of(model) is not None or (model.guarantee and model.guarantee.method in _TESTING)
    if model.literals and not (model.complete or model.is_typed or was_tested):
        yield _NO_UNSEEN_ROWS
    if isinstance(model, Outcome):
        yield from merits.trust_lines(model, layout.relations, weighted=layout.weighted, technical=False)
    elif model.is_one_classifier or model.is_typed:
        yield from (*trust.held_out_lines(model, layout.relations), sections.joint_trust_line(model, layout))
    relations = layout.relations
    yield from trust.relation_lines(relations.group, relations.time_name, has_copies=relations.has_copies)


def _fit(model: Model, layout: Layout) -> Iterator[Block]:
    if not has_rule(model):
        return
    yield Heading("On the rows of this table")
    accuracy = merits.accuracy_text(model, weighted=layout.weighted)
    yield Line(f"It is {accuracy}", rows=Rows(Among.WRONG) if model.errors else None)
    if isinstance(model, Outcome) and model.confusion is not None:
        yield from merits.precision_lines(model, weighted=layout.weighted)
        yield merits.confusion_grid(model, model.confusion)
    elif isinstance(model, LabelsOutcome) and model.is_one_classifier:
        yield merits.labels_grid(model)
    yield Picture("columns")


def _risk(model: Model, layout: Layout) -> Iterator[Block]:
    is_shown_first = layout.leads_with_risks and (isinstance(model, Outcome) or model.is_one_classifier)
    if layout.risks and not is_shown_first:
        yield from (Heading("The risk of each row"), *layout.risks)


def _evidence(finding: Finding, layout: Layout) -> Iterator[Block]:
    if finding.rule is None:
        yield from () if finding.is_typed else sections.without_rule(finding, layout)
        return
    if not finding.offers_nothing and (layout.alone or not finding.is_typed):
        yield from merits.trust_lines(finding, layout.relations, weighted=layout.weighted, technical=True)
    yield from (*map(Line, finding.remarks), *sections.proofs(finding, layout))


def _appendix(model: Model, layout: Layout) -> Iterator[Block]:
    yield from sections.first_lines(model)
    yield from (Line(f"Note: {note}.", "dim") for note in model.notes)
    if isinstance(model, Outcome):
        yield from (*step_blocks(model.steps), *_evidence(model, layout))
        yield from () if model.rule is None else sections.details(model, layout)
        return
    if model.is_one_classifier:
        yield from (sections.joint_trust_line(model, layout), *map(Line, model.remarks))
    for finding in () if model.is_one_classifier else model.labels:
        yield from (sections.heading_for(finding), *_evidence(finding, replace(layout, alone=False)))
    yield from review_blocks(model, weighted=layout.weighted)
    yield from (*evidence.exception_blocks(model, layout.exception_rows, whole=True), Picture("overview"))


def shared_page(model: Model) -> SharedPage:
    layout = Layout.of(model, whole=True, technical=False)
    summary, rule, unseen, fit, risk = (
        for_any_reader(section(model, layout), dates_in(model.schema))
        for section in (_summary, _rule, _trust, _fit, _risk)
    )
    return SharedPage(summary, rule, unseen, fit, risk, list(_appendix(model, replace(layout, technical=True))))
