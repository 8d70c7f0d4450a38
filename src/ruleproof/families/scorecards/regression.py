"""A sparse logistic model over every split: grown by the score test, and pruned by Wald's.

The search minimises the log loss plus the price of the predictors. It follows FasterRisk (Liu, Zhong, Li, Seltzer and
Rudin, 2022), with prices that make each column's points a few wide bands that go one way.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.predictors import NONE, Predictors, within_bands
from ruleproof.families.scorecards.pricing import Prices, Standards
from ruleproof.features.criteria import newton_score
from ruleproof.features.cuts import CutSums, Literal
from ruleproof.guarantees.logistic import LogisticFit, best_offsets, newton_fit, scored
from ruleproof.runtime import costs
from ruleproof.search.portfolio import CountsWork
from ruleproof.table.numbers import Array

_SHORTLIST = 8  # of the predictors that promise most, whose gains are worked out with the other weights free
_REFITTED = 2  # of those, before the model is taken to be complete
_ENOUGH_GAIN = 0.05  # nats, at which a fit ends
_ENOUGH_GAIN_A_ROW = 1e-4  # with several scores, whose fit closes in slowly
_MOST_STEPS = 8
_NEARLY_AS_GOOD = 0.6  # of the last predictor's merit, for another on its shortlist to be taken with no new search
_RIDGE_ON_A_RULE = 0.2  # which may well be worth far more than a single condition
_TINY = 1e-9


class Shortlist(NamedTuple):
    """Predictors on different axes."""

    places: Array
    prices: Array
    least_merit: float = -math.inf  # that one must have to be taken


class LogisticModel(NamedTuple):
    """The design's first line is the offset, and the chosen predictors follow."""

    chosen: tuple[int, ...]
    design: Array
    fit: LogisticFit
    price: float
    runners_up: "Shortlist | None" = None  # to its last predictor

    @property
    def objective(self) -> float:
        return self.fit.loss + self.price


class Regression(CountsWork):
    def __init__(
        self, predictors: Predictors, counts: Array, standards: Standards, surcharges: Mapping[str, float] | None = None
    ) -> None:
        """`counts` has a line for each label, with the number of independent rows that each example is worth."""
        self.predictors, self.counts, self.standards = predictors, counts, standards
        self.rows, self.hits = counts.sum(axis=0), scored(counts)
        self.prices = Prices(predictors, standards, len(self.hits), surcharges or {})
        self.row_sums = predictors.sums(self.rows[None])
        is_offered = ~predictors.is_falling if standards.keeps_missing_apart else np.ones(len(predictors), bool)
        if standards.settled is not None:
            is_offered &= ~predictors.thresholds_on(standards.settled)
        self._places = np.flatnonzero(is_offered)
        # Each label's score is free, but only their differences matter.
        self._freedom = 1 if len(self.hits) == 1 else 1 - 1 / len(self.hits)
        self._enough_gain = _ENOUGH_GAIN if len(self.hits) == 1 else _ENOUGH_GAIN_A_ROW * float(self.rows.sum())

    def missing_share(self, at: int) -> float:
        """A missing cell earns this share of a threshold's weight, so that it starts out like an average row."""
        if not self.standards.keeps_missing_apart or (presence := self.predictors.presence[at]) == NONE:
            return 0.0
        return float(self.row_sums.inside[0, at] / self.row_sums.inside[0, presence])

    def _line(self, at: int, cut: int | None = None) -> Array:
        """A threshold may be moved to another cut."""
        predictors = self.predictors
        holds = predictors.holds(at) if cut is None else predictors.axes.holds(Literal(int(predictors.axis[at]), cut))
        if share := self.missing_share(at):
            return np.where(predictors.holds(predictors.presence[at]), holds, share)
        return holds.astype(float)

    def literals(self, chosen: Sequence[int]) -> int:
        return int(self.predictors.literals[list(chosen)].sum())

    def _fitted(self, chosen: tuple[int, ...], design: Array, start: Array) -> LogisticModel:
        ridges = (self.standards.ridge if self.predictors.rule_at(at) is None else _RIDGE_ON_A_RULE for at in chosen)
        penalty = np.array([_TINY, *ridges])
        fit = newton_fit(design, self.counts, penalty, start, enough_gain=self._enough_gain, most_steps=_MOST_STEPS)
        self.work += costs.NEWTON + costs.NEWTON_A_CELL * math.sqrt(len(self.hits)) * design.size
        return LogisticModel(chosen, design, fit, self.prices.of_model(chosen, fit.weights[:, 1:]))

    def on(self, chosen: tuple[int, ...], start: Array) -> LogisticModel:
        return self._fitted(chosen, np.array([np.ones(len(self.rows)), *map(self._line, chosen)]), start)

    def moved(self, model: LogisticModel, cuts: Mapping[int, int]) -> LogisticModel:
        """With these of its thresholds at these cuts, though the predictors may have none there."""
        design = np.array([model.design[0], *(self._line(at, cuts.get(at)) for at in model.chosen)])
        return self._fitted(model.chosen, design, model.fit.weights)

    def constant(self) -> LogisticModel:
        by_label = self.counts.sum(axis=1, keepdims=True)
        return self.on((), best_offsets(np.zeros((len(self.hits), 1)), by_label).weights)

    def _with_missing_band(self, at: int, chosen: tuple[int, ...]) -> tuple[int, ...]:
        """What is added to the model with this predictor."""
        presence = int(self.predictors.presence[at])
        is_needed = self.standards.keeps_missing_apart and presence != NONE and presence not in chosen
        return (at, presence) if is_needed else (at,)

    def _shortlist(self, model: LogisticModel, slopes: Array, curvatures: Array, room: int) -> Shortlist:
        """By the score test within each predictor's band, with the other weights held."""
        predictors, neighbours = self.predictors, self.predictors.neighbours(model.chosen)
        (inside,), (band,) = within_bands(self.row_sums, neighbours, self._places)
        places = self._places[self.prices.are_thick(self._places, inside, band, float(self.rows.sum()))]
        is_new = np.ones(len(predictors), bool)
        is_new[list(model.chosen)] = False
        sizes, presences = predictors.literals[places], predictors.presence[places]
        if self.standards.keeps_missing_apart:
            sizes = sizes + ((presences != NONE) & is_new[presences])
        places = places[(sizes <= room) & is_new[places]]

        sums = predictors.sums(np.vstack([slopes, curvatures]))
        a_statistic = costs.HISTOGRAM_CELL * predictors.splits.cells + costs.SHORTLIST_A_PREDICTOR * len(predictors)
        self.work += costs.SHORTLIST + a_statistic * len(sums.whole)
        inside, band = within_bands(sums, neighbours, places)
        gains = self._freedom * newton_score(self.standards.ridge)(inside, band) / 2
        scores = len(slopes)
        directions = inside[:scores] - band[:scores] * inside[scores:] / (band[scores:] + _TINY)
        prices = self.prices.of_one_more(model.chosen, model.fit.weights, places, directions)
        merits = np.where(
            directions[0] * predictors.signs[places] < 0, -math.inf, (gains - prices) / predictors.literals[places]
        )
        offered = CutSums(sums.feature[places], places, inside, sums.whole)
        best = [at for at in offered.leading(merits, _SHORTLIST) if merits[at] > -math.inf]
        return Shortlist(places[best], prices[best])

    def _gains(self, model: LogisticModel, lines: Array, slopes: Array, curvatures: Array) -> Array:
        """Of adding each line to the design, by one Newton step in all the weights."""
        gains = np.zeros(len(lines))
        for slope, curvature, of_model in zip(slopes, curvatures, model.fit.curvature, strict=True):
            weighted = lines * curvature
            shared = model.design @ weighted.T
            unexplained = (weighted * lines).sum(axis=1) - (shared * np.linalg.solve(of_model, shared)).sum(axis=0)
            gains += (lines @ slope) ** 2 / (unexplained.clip(0) + self.standards.ridge) / 2
        return self._freedom * gains

    def _with_one_of(
        self, model: LogisticModel, shortlist: Shortlist, slopes: Array, curvatures: Array, most_literals: int
    ) -> LogisticModel | None:
        places, prices, least_merit = shortlist
        if not len(places):
            return None
        gains = self._gains(model, np.array(list(map(self._line, places))), slopes, curvatures)
        merits = (gains - prices) / self.predictors.literals[places]
        for best in np.argsort(-merits, kind="stable")[:_REFITTED]:
            added = self._with_missing_band(int(places[best]), model.chosen)
            if merits[best] < least_merit or self.literals((*model.chosen, *added)) > most_literals:
                return None
            design = np.vstack([model.design, *map(self._line, added)])
            start = np.pad(model.fit.weights, ((0, 0), (0, len(added))))
            if (trial := self._fitted((*model.chosen, *added), design, start)).objective < model.objective:
                least_merit = max(least_merit, 0.0, _NEARLY_AS_GOOD * float(merits[best]))
                return trial._replace(
                    runners_up=Shortlist(np.delete(places, best), np.delete(prices, best), least_merit)
                )
        return None

    def longer(self, model: LogisticModel, most_literals: int) -> LogisticModel | None:
        """With the predictor that gains most beyond its price, for each of its literals. None if none does."""
        chances, room = model.fit.chances, most_literals - self.literals(model.chosen)
        if room <= 0 or not len(self.predictors):
            return None
        slopes, curvatures = self.hits - self.rows * chances, self.rows * chances * (1 - chances)
        if model.runners_up is not None and len(self.hits) > 1:  # each score makes a search dearer
            longer = self._with_one_of(model, model.runners_up, slopes, curvatures, most_literals)
            if longer is not None:
                return longer
        return self._with_one_of(
            model, self._shortlist(model, slopes, curvatures, room), slopes, curvatures, most_literals
        )

    def _removable(self, model: LogisticModel) -> list[int]:
        """Places in the model. The band of missing cells stays for as long as its column has a threshold."""
        needed = {self.predictors.presence[at] for at in model.chosen} if self.standards.keeps_missing_apart else set()
        return [place for place, at in enumerate(model.chosen) if at not in needed]

    def without(self, model: LogisticModel, place: int) -> LogisticModel:
        chosen = model.chosen[:place] + model.chosen[place + 1 :]
        return self._fitted(chosen, np.delete(model.design, place + 1, 0), np.delete(model.fit.weights, place + 1, 1))

    def shorter(self, model: LogisticModel) -> LogisticModel:
        """Without the predictor that gains least beyond its price, for each of its literals."""
        weights = model.fit.weights[:, 1:]
        variances = np.linalg.inv(model.fit.curvature).diagonal(axis1=1, axis2=2)[:, 1:]
        losses = self._freedom * (weights**2 / variances).sum(axis=0) / 2

        def loss_a_literal(place: int) -> float:
            others = model.chosen[:place] + model.chosen[place + 1 :]
            price = self.prices.of_model(others, np.delete(weights, place, 1))
            saving = 0.0 if price == model.price else model.price - price  # both may be infinite
            return float((losses[place] - saving) / self.predictors.literals[model.chosen[place]])

        return self.without(model, min(self._removable(model), key=loss_a_literal))

    def grown(self, model: LogisticModel, most_literals: int) -> Iterator[LogisticModel]:
        """Each better than the last. A predictor that later ones have made idle is dropped to make room."""
        while True:
            while (longer := self.longer(model, most_literals)) is not None:
                yield (model := longer)
            if not model.chosen or (shorter := self.shorter(model)).objective >= model.objective:
                return
            yield (model := shorter)

    def pruned(self, model: LogisticModel, most_literals: int) -> LogisticModel:
        while self.literals(model.chosen) > most_literals or model.price == math.inf:
            model = self.shorter(model)
        return model

    def exchanged(self, model: LogisticModel, most_literals: int) -> Iterator[LogisticModel]:
        """The best so far, after each try to put another predictor in the place of one."""
        for at in model.chosen:
            if at in model.chosen and (place := model.chosen.index(at)) in self._removable(model):
                trial = self.longer(self.without(model, place), most_literals)
                if trial is not None and trial.objective < model.objective - _ENOUGH_GAIN:
                    model = trial
            yield model
