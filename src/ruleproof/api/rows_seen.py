"""The tables that someone has looked at, which are no fair test of a rule that they settled on afterwards."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ruleproof.api.applying import count_by_label_and_rule
from ruleproof.api.evaluating import Evaluated
from ruleproof.model.findings import Digested, Fingerprint
from ruleproof.model.portrait import Sketch
from ruleproof.queries.monitoring.overlap import overlaps, sketch_of_rows
from ruleproof.queries.monitoring.portrait import with_portrait
from ruleproof.sources.base import RowSource

_SEEN_BEFORE = "these rows seem to have been looked at before this rule was settled on, so they are no fair test of it"


def _label_counts(source: RowSource) -> list[int]:
    counts = count_by_label_and_rule(source.narrowed(()), [], weighted=False)[:, 0].tolist()
    return sorted(filter(None, counts))


class _Sighting(NamedTuple):
    rule_text: str | None  # that was seen on them
    label_counts: list[int]
    sketches: tuple[Sketch, ...]

    def is_of(self, source: RowSource) -> bool:
        """As many rows of each label count as the same rows, however they were saved."""
        sketch = sketch_of_rows(self.sketches, source)
        return self.label_counts == _label_counts(source) or (sketch is not None and overlaps(sketch, source))


@dataclass
class RowsSeen:
    _sightings: list[_Sighting] = field(default_factory=list)

    def add(self, source: RowSource, rule_text: str | None) -> None:
        sketches = with_portrait(set(), set(), source, Fingerprint(source.rows, "", Digested.ALL)).sketches
        self._sightings.append(_Sighting(rule_text, _label_counts(source), sketches))

    def judged(self, evaluation: Evaluated, rule_text: str | None) -> Evaluated:
        """With no guarantee if its rows were first seen with another rule."""
        if evaluation.guarantee is None or (source := evaluation._source) is None:
            return evaluation
        first = next((sighting for sighting in self._sightings if sighting.is_of(source)), None)
        if first is None or first.rule_text == rule_text:
            return evaluation
        withheld = replace(evaluation, guarantee=None, withheld=_SEEN_BEFORE)
        withheld._keep(evaluation._files, source)
        return withheld
