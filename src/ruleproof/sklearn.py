"""ruleproof as a scikit-learn classifier."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ruleproof.api.applying import answers, first_firing, on_new_rows, used_columns
from ruleproof.api.learning import learn_with
from ruleproof.errors import RuleproofError
from ruleproof.export.formats import rules_in_order
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.families.trees.rule import Tree
from ruleproof.guarantees.logistic import RiskCurve, chance
from ruleproof.model.findings import findings_in
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.sources.opening import Resources, unlabelled
from ruleproof.table.label_names import find_label
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.readers.arrow import declared
from ruleproof.table.readers.values import array_column
from ruleproof.table.schema import WEIGHT_DIGITS
from ruleproof.table.table import Table

__all__ = ["RuleClassifier"]
_NOT_FOR_LEARN = ("random_state", "accept_changes")
_HAIR = 1e-6
_LARGEST_SCORE = 1e150


class _Readings(NamedTuple):
    outcomes: Array  # for each row, the place of its answer
    grades: Array  # what its probabilities depend on: a sum, a leaf or the outcome


def _none_lost(weights: Array) -> Array:
    """Boosting leaves some rows a weight too small to show in the total. They get the least that does."""
    least = weights.sum() * 10.0 ** (1 - WEIGHT_DIGITS)
    return np.where((weights > 0) & (weights < least), least, weights)


def _as_rows(weights: Array) -> Array:
    """Whole weights count rows. Others have no scale of their own, so the rows get a mean weight of 1."""
    return weights if (weights % 1 == 0).all() else weights / weights[weights > 0].mean()


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """The simplest rule that fits, or failing that the one with the fewest errors. Takes raw, mixed data frames.

    The parameters are those of `ruleproof.learn`. After `fit`, `result_` holds its result, whose verdict tells
    whether the rule is exact.
    """

    def __init__(
        self,
        rule_class: str = "auto",
        *,
        time_limit: float = 10.0,
        prefer: str = "simplest",
        max_errors: float | None = None,
        balanced: bool = False,
        ignore: Iterable[str] | None = None,
        categorical: Iterable[str] | None = None,
        ordered: Iterable[str] | None = None,
        confidence: float = 0.95,
        random_state: Any = 0,
        n_jobs: int | None = None,
        max_conditions: int | None = None,
        miss_cost: float | None = None,
        min_precision: float | None = None,
        increasing: Iterable[str] | None = None,
        decreasing: Iterable[str] | None = None,
        conditions: str | None = None,
        accept_changes: bool = False,
        group: str | None = None,
        time: str | None = None,
        independent: bool = False,
    ) -> None:
        self.rule_class = rule_class
        self.time_limit = time_limit
        self.prefer = prefer
        self.max_errors = max_errors
        self.balanced = balanced
        self.ignore = ignore
        self.categorical = categorical
        self.ordered = ordered
        self.confidence = confidence
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.max_conditions = max_conditions
        self.miss_cost = miss_cost
        self.min_precision = min_precision
        self.increasing = increasing
        self.decreasing = decreasing
        self.conditions = conditions
        self.accept_changes = accept_changes
        self.group = group
        self.time = time
        self.independent = independent

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind in "US"
            X = check_array(X, dtype=object if mixed else None, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "RuleClassifier":
        """Rows with one value in `groups` are one unit, as if it were the column named by `group`."""
        X = self._table(X, reset=True) if y is not None else validate_data(self, X, y)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        if y.dtype == object and None in y:
            raise ValueError("Input y contains None")
        check_classification_targets(y)
        if isinstance(sample_weight, Real):
            sample_weight = np.full(len(y), sample_weight)
        check_consistent_length(X, y, sample_weight, groups)
        weights = np.ones(len(y)) if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=float)
        if weights.ndim != 1:
            raise ValueError("sample_weight must have one value a row")
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = y.astype(str) if y.dtype.kind in "Mm" else y  # dates and durations go by their text
        classes = (self.classes_.astype(str) if y.dtype.kind in "Mm" else self.classes_).tolist()
        options: Any = {
            name: value for name, value in self.get_params().items() if name not in _NOT_FOR_LEARN and value is not None
        }
        seed = self.random_state.randint(1 << 30) if hasattr(self.random_state, "randint") else self.random_state or 0
        options |= {
            "positive": classes[-1] if len(classes) <= 2 else None,
            "best_fit": True,
            "seed": seed,
            "sample_weight": None if sample_weight is None else _none_lost(weights),
        }
        if groups is not None:
            options["group"] = column_or_1d(groups)
        target = (
            declared(array_column(labels, ReadOptions())) if labels.dtype.kind in "OSU" else labels
        )  # NA is a class
        self.result_ = learn_with(X, target, options, leave_out_counters=False)
        findings = findings_in(self.result_)
        if any(finding.interrupted for finding in findings):
            raise KeyboardInterrupt
        if len(self.result_.schema.labels) < len(self.classes_):
            raise RuleproofError(
                "some labels differ only in letter case or spacing, which ruleproof ignores; merge them"
            )
        places = [0 if len(classes) == 1 else find_label(classes, answer) for answer in answers(self.result_)]
        self.answers_ = np.array(places, np.intp)
        self._calibrate(self._readings(X), codes, _as_rows(weights))
        return self

    @property
    def _graded(self) -> Rule | None:
        """The rule, if it is one for two classes."""
        return getattr(self.result_, "rule", None) if len(self.classes_) == 2 else None

    def _read(self, table: Table) -> _Readings:
        rule, outcomes = self._graded, first_firing([rule for _, rule in rules_in_order(self.result_)], table)
        if isinstance(rule, Tree):
            return _Readings(outcomes, rule.leaves(table))
        if isinstance(rule, Scorecard | Halfspace):
            scores = rule.totals(table) if isinstance(rule, Scorecard) else rule.sums(table)
            return _Readings(outcomes, np.nan_to_num(scores.astype(float)).clip(-_LARGEST_SCORE, _LARGEST_SCORE))
        return _Readings(outcomes, outcomes)

    def _readings(self, X: Any) -> _Readings:
        purpose = on_new_rows(self.result_, accept_changes=self.accept_changes)
        tables = unlabelled(X, self.result_.schema, used_columns(self.result_), Resources(), purpose).tables
        return _Readings(*map(np.concatenate, zip(*map(self._read, tables), strict=True)))

    def _costs(self, codes: Array, weights: Array) -> Array:
        """Of an error on each row. As with `class_weight`, probabilities are for rows so weighted."""
        totals = np.bincount(codes, weights, minlength=2)
        costs = totals.mean() / totals if self.balanced and totals.all() else np.ones(2)
        return (costs * [1, self.miss_cost or 1])[codes]

    def _calibrate(self, readings: _Readings, codes: Array, weights: Array) -> None:
        """A logistic curve on a sum, or else Laplace-smoothed shares of each class in each leaf or outcome."""
        rule = self._graded
        self.curve_: RiskCurve | None = None
        if isinstance(rule, Scorecard | Halfspace | Tree):
            weights = weights * self._costs(codes, weights)
        if isinstance(rule, Scorecard | Halfspace):
            self.curve_ = RiskCurve.of(readings.grades, weights * (codes == 0), weights * (codes == 1))
            return
        counts = np.ones((rule.size.terms if isinstance(rule, Tree) else len(self.answers_), len(self.classes_)))
        np.add.at(counts, (readings.grades, codes), weights)
        self.shares_ = counts / counts.sum(axis=1, keepdims=True)

    def predict_proba(self, X: Any) -> Array:
        """Where the predicted class would not be the likeliest, it is made so by a hair that keeps the rows' order."""
        check_is_fitted(self)
        outcomes, grades = self._readings(self._table(X, reset=False))
        if self.curve_ is None:
            shares = self.shares_[grades]
        else:
            shares = np.column_stack([chance(-self.curve_.log_odds(grades)), self.curve_.risks(grades)])
        predicted = np.arange(len(shares)), self.answers_[outcomes]
        row_shares = shares[predicted]
        shares[predicted] = 0
        shares[predicted] = np.maximum(row_shares, shares.max(axis=1) * (1 + _HAIR * (1 + row_shares)))
        return shares / shares.sum(axis=1, keepdims=True)

    def decision_function(self, X: Any) -> Array:
        """The log-odds of `classes_[1]`; with more than two classes, the logarithm of each one's probability."""
        logarithms = np.log(self.predict_proba(X).clip(np.finfo(float).eps))
        return logarithms[:, 1] - logarithms[:, 0] if len(self.classes_) == 2 else logarithms

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.classes_[self.answers_[self._readings(self._table(X, reset=False)).outcomes]]
