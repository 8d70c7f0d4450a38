"""ruleproof as a scikit-learn classifier."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ruleproof.api.applying import chances_of, label_places, on_new_rows, used_columns
from ruleproof.api.learning import learn_with
from ruleproof.api.result import Result
from ruleproof.errors import RuleproofError
from ruleproof.model.findings import findings_in
from ruleproof.sources.opening import Resources
from ruleproof.sources.reopening import unlabelled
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


def _none_lost(weights: Array) -> Array:
    """Boosting leaves some rows a weight too small to show in the total. They get the least that does."""
    least = weights.sum() * 10.0 ** (1 - WEIGHT_DIGITS)
    return np.where((weights > 0) & (weights < least), least, weights)


def _with_likeliest(chances: Array, predicted: Array) -> Array:
    """The predicted class and those that are likelier share their chances evenly, which is the least change.

    It then leads by a hair, and each class keeps a trace of its own chance, so that the rows keep their order.
    """
    rows = np.arange(len(chances))
    own = chances[rows, predicted][:, None]
    rivals = -np.sort(-np.where(np.arange(chances.shape[1]) == predicted[:, None], 0, chances), axis=1)
    level = ((own + rivals.cumsum(axis=1)) / np.arange(2, chances.shape[1] + 2)).max(axis=1, keepdims=True)
    moved = np.minimum(chances, level) + _HAIR * chances
    moved[rows, predicted] = level[:, 0] + _HAIR * (1 + own[:, 0])
    return np.where(own > rivals[:, :1], chances, moved / moved.sum(axis=1, keepdims=True))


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
        max_share: float | None = None,
        text: Iterable[str] | None = None,
        lists: Iterable[str] | None = None,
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
        self.max_share = max_share
        self.text = text
        self.lists = lists

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _table(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind in "US"
            X = check_array(
                X, accept_sparse=True, dtype=object if mixed else None, ensure_all_finite=False, estimator=self
            )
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
        self.result_ = learn_with(X, target, options, as_estimator=True)
        findings = findings_in(self.result_)
        if any(finding.interrupted for finding in findings):
            raise KeyboardInterrupt
        if len(self.result_.schema.labels) < len(self.classes_):
            raise RuleproofError(
                "some labels differ only in letter case or spacing, which ruleproof ignores; merge them"
            )
        result = self.result_
        graded = [result.negative, result.positive] if isinstance(result, Result) else result.schema.labels
        self.places_ = np.array([0 if len(classes) == 1 else find_label(classes, label) for label in graded], np.intp)
        self.costs_ = self._costs(np.bincount(codes, weights))
        return self

    def _costs(self, totals: Array) -> Array:
        """Of an error on each class. As with `class_weight`, probabilities are for rows so weighted."""
        costs = totals.mean() / totals if self.balanced and totals.all() else np.ones(len(totals))
        return costs * np.append(np.ones(len(costs) - 1), self.miss_cost or 1)

    def _tables(self, X: Any, *, with_risks: bool) -> Iterator[Table]:
        check_is_fitted(self)
        result, rows = self.result_, self._table(X, reset=False)
        purpose = on_new_rows(result, accept_changes=self.accept_changes, with_risks=with_risks)
        return unlabelled(rows, result.schema, used_columns(result, with_risks=with_risks), Resources(), purpose).tables

    def _chances(self, table: Table) -> Array:
        chances = np.zeros((table.rows, len(self.classes_)))
        chances[:, self.places_] = chances_of(self.result_, table)
        if self.result_.risk_model is not None:
            chances *= self.costs_
        return _with_likeliest(chances / chances.sum(axis=1, keepdims=True), self._predicted(table))

    def _predicted(self, table: Table) -> Array:
        return self.places_[label_places(self.result_, table)]

    def predict_proba(self, X: Any) -> Array:
        """The chances of `result_`. A row whose predicted class is not the likeliest is moved until it just is.

        `balanced` and `miss_cost` first weigh the chances, as `class_weight` would.
        """
        return np.concatenate([self._chances(table) for table in self._tables(X, with_risks=True)])

    def decision_function(self, X: Any) -> Array:
        """The log-odds of `classes_[1]`; with more than two classes, the logarithm of each one's probability."""
        logarithms = np.log(self.predict_proba(X).clip(np.finfo(float).eps))
        return logarithms[:, 1] - logarithms[:, 0] if len(self.classes_) == 2 else logarithms

    def predict(self, X: Any) -> Array:
        places = [self._predicted(table) for table in self._tables(X, with_risks=False)]
        return self.classes_[np.concatenate(places)]
