"""`compare` and `simplify`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack, get_args

from ruleproof.api import options as given
from ruleproof.api.options import CompareOptions
from ruleproof.api.policies import Given, as_true_or_false, is_plain, label_meant, policies_of, text_or_model
from ruleproof.manual import with_options_listed
from ruleproof.model.compared import Compared, Form, Simplified
from ruleproof.modelfile.records import dump_as
from ruleproof.queries.logic.comparing import compared, with_rows_of
from ruleproof.queries.logic.policies import Policy, is_same_label
from ruleproof.queries.logic.simplifying import simplified
from ruleproof.report.compared import comparison_blocks, simplification_blocks
from ruleproof.report.terminal import plain
from ruleproof.runtime import runner
from ruleproof.table.label_names import Label


class Comparison(Compared):
    """How two rules differ. The keys of `compare --json` are its attributes."""

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return dump_as(Compared, self)

    def __str__(self) -> str:
        return plain(comparison_blocks(self))


class Simplification(Simplified):
    """A rule in its smallest form. The keys of `simplify --json` are its attributes."""

    def to_dict(self) -> dict[str, Any]:
        """What `simplify --json` prints."""
        return dump_as(Simplified, self)

    def __str__(self) -> str:
        return plain(simplification_blocks(self))


def _labels_of(policies: Sequence[Policy]) -> list[Label]:
    labels: list[Label] = []
    for answer in (answer for policy in policies for answer in policy.answers):
        labels += [] if any(is_same_label(label, answer) for label in labels) else [answer]
    return labels


def _positive_of_both(policies: Sequence[Policy], rules: Sequence[Given]) -> Label | None:
    """Two that have two labels between them speak of the same one. Any others are compared label by label."""
    if len(_labels_of(policies)) != 2 or any(len(_labels_of([policy])) < 2 for policy in policies):
        return None
    meant = (label for label in map(label_meant, policies, rules) if label is not None)
    return next(meant, policies[0].answers[0])


@with_options_listed(CompareOptions.__annotations__)
def compare(first: Any, second: Any, data: Any = None, **options: Unpack[CompareOptions]) -> Comparison:
    """Prove that two rules give the same answer on every possible row, or show a row on which they do not.

    Each is text, a result, or the `pathlib.Path` of a rule or a saved model. `data` is a table, which needs no labels.
    It gives the kinds of the columns, and its rows that get another answer are counted.
    """
    given.check_names(options, CompareOptions)
    rules, budget = [text_or_model(first), text_or_model(second)], given.budget(options)
    policies, notes = policies_of(rules, data, options)
    positive, have_labels = options.get("positive"), not any(map(is_plain, policies, rules))
    positive = _positive_of_both(policies, rules) if positive is None and have_labels else positive
    if not (by_label := positive is None and have_labels):
        for at, rule in enumerate(rules):
            policies[at], own_notes = as_true_or_false(policies[at], rule, positive)
            notes += own_notes
    one, other = policies
    found = runner.run(partial(compared, one, other, budget, by_label=by_label), budget, options.get("progress"))
    found = found if data is None else with_rows_of(data, found, one, other)
    return Comparison(**vars(replace(found, notes=tuple(dict.fromkeys(notes)))))


def simplify(
    rule: Any, to: str | None = None, *, positive: object = None, time_limit: float = given.DEFAULT_SECONDS
) -> Simplification:
    """The equivalent `"dnf"` or `"cnf"` with the fewest terms, and then the fewest literals. By default the shorter.

    `rule` is as for `compare`. Of several labels, `positive` chooses one.
    """
    forms = get_args(Form) if to is None else (given.one_of("form", to, get_args(Form)),)
    rule, budget = text_or_model(rule), given.budget({"time_limit": time_limit})
    (policy,), _ = policies_of([rule], None, {})
    policy, notes = as_true_or_false(policy, rule, positive)
    found = runner.run(partial(simplified, policy, forms, budget), budget)
    return Simplification(**vars(replace(found, notes=tuple(notes))))
