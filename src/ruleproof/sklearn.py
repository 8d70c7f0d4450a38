"""ruleproof as a scikit-learn classifier."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ruleproof.api.applying import answers, first_firing, used_columns
from ruleproof.api.learning import learn
from ruleproof.errors import RuleproofError
from ruleproof.export.formats import rules_in_order
from ruleproof.model.findings import findings_in
from ruleproof.sources.opening import Resources, unlabelled
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.readers.arrow import declared
from ruleproof.table.readers.values import array_column

__all__ = ["RuleClassifier"]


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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _table(self, X: Any, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind in "US"
            X = check_array(X, dtype=object if mixed else None, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "RuleClassifier":
        X = self._table(X, reset=True) if y is not None else validate_data(self, X, y)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        if y.dtype == object and None in y:
            raise ValueError("Input y contains None")
        check_classification_targets(y)
        if isinstance(sample_weight, Real):
            sample_weight = np.full(len(y), sample_weight)
        check_consistent_length(X, y, sample_weight)
        weights = np.ones(len(y)) if sample_weight is None else check_array(sample_weight, ensure_2d=False, dtype=float)
        if weights.ndim != 1:
            raise ValueError("sample_weight must have one value a row")
        self.classes_, codes = np.unique(y, return_inverse=True)
        options = {
            name: value for name, value in self.get_params().items() if name != "random_state" and value is not None
        }
        seed = self.random_state.randint(1 << 30) if hasattr(self.random_state, "randint") else self.random_state or 0
        self.result_ = learn(
            X,
            declared(array_column(y, ReadOptions())) if y.dtype.kind in "OSU" else y,  # so that no label is missing
            positive=self.classes_.tolist()[-1] if len(self.classes_) <= 2 else None,
            best_fit=True,
            seed=seed,
            sample_weight=None if sample_weight is None else weights,
            **options,
        )
        findings = findings_in(self.result_)
        if any(finding.interrupted for finding in findings):
            raise KeyboardInterrupt
        if len(self.result_.schema.labels) < len(self.classes_):
            raise RuleproofError(
                "some labels differ only in letter case or spacing, which ruleproof ignores; merge them"
            )
        self._count(self._outcomes(X), codes, weights)
        return self

    def _outcomes(self, X: Any) -> Array:
        rules = [rule for _, rule in rules_in_order(self.result_)]
        tables = unlabelled(X, self.result_.schema, used_columns(self.result_), Resources()).tables
        return np.concatenate([first_firing(rules, table) for table in tables])

    def _count(self, outcomes: Array, codes: Array, weights: Array) -> None:
        """Laplace-smoothed shares of each class under each outcome, with the predicted class never below another."""
        names = [str(label).strip() for label in self.classes_.tolist()]
        self.answers_ = np.array([names.index(str(a)) if str(a) in names else 0 for a in answers(self.result_)])
        counts = np.ones((len(self.answers_), len(self.classes_)))
        np.add.at(counts, (outcomes, codes), weights)
        chosen = (np.arange(len(counts)), self.answers_)
        counts[chosen] = counts.max(axis=1) * (1 + 1e-9)
        self.shares_ = counts / counts.sum(axis=1, keepdims=True)

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.shares_[self._outcomes(self._table(X, reset=False))]

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.classes_[self.answers_[self._outcomes(self._table(X, reset=False))]]
