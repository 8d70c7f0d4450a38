"""A DNF that is being worked on, and the ways to change one."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import islice
from operator import or_

import numpy as np

from ruleproof.families.terms.literals import Literals
from ruleproof.features.cuts import Literal
from ruleproof.features.encoding import Encoding
from ruleproof.features.packing import RowSet
from ruleproof.runtime import costs
from ruleproof.table.numbers import Mask

PartialTerm = tuple[Literal, ...]
PartialDnf = tuple[PartialTerm, ...]

_UNLIMITED = 1 << 30
_POLISHING_ROUNDS = 3
_MOST_ADDED_TO_OLD_TERM = 2
_MOST_ADDED_TO_NEW_TERM = 5
_VARIABLE_SHARES = (0.3, 0.7, 1.0)  # of which a term's extension may use one, drawn at random
_BOOST_POWERS = (0.3, 1.1)  # positives are overweighted by the odds against them to a power in this range,
_BOOST_NOISE = (0.7, 1.4)  # times a factor in this one
_KEEP_OLD_LITERAL = 0.5
_WIDTHS_KEPT = 4096  # the search asks for those of the same few terms again and again


@lru_cache(_WIDTHS_KEPT)
def width(term: PartialTerm) -> int:
    return sum(literal.length for literal in term)


def length(dnf: PartialDnf) -> int:
    return sum(map(width, dnf))


def without(items: tuple, at: int) -> tuple:
    return items[:at] + items[at + 1 :]


def with_term(dnf: PartialDnf, at: int, term: PartialTerm) -> PartialDnf:
    return (*dnf[:at], term, *dnf[at + 1 :])


def canonical(dnf: PartialDnf) -> PartialDnf:
    """The same function, in one order, with one literal a feature."""
    tightest = ({literal.feature: literal for literal in sorted(term, reverse=True)} for term in dnf)
    terms = {tuple(sorted(by_feature.values())) for by_feature in tightest}
    return ((),) if () in terms else tuple(sorted(terms))


class DnfMoves:
    """Every draft that it makes is of the encoding's class, but for its number of literals."""

    def __init__(self, encoding: Encoding, seed: int) -> None:
        self.literals = Literals(encoding)
        self.random = np.random.default_rng(seed)
        self.most_terms = encoding.rule_class.max_terms or _UNLIMITED
        self.most_width = encoding.rule_class.max_width or _UNLIMITED
        self._lookup = costs.LITERAL_LOOKUP + costs.LITERAL_LOOKUP_A_ROW * len(encoding.examples)
        self._positive_weight = encoding.examples.label_weights[True]
        # Most steps change one term of a rule that was seen before.
        remembered = lru_cache(self.literals.sets_kept)
        self.covered = remembered(self._covered)
        self.uncovered = remembered(self._uncovered)
        self.cost = remembered(self._cost)
        self.settled = remembered(self._settled)
        self._polished_term = remembered(self._polish_term)

    def _covered(self, term: PartialTerm) -> RowSet:
        self.literals.work += self._lookup * (1 + len(term))
        rows = self.literals.everyone
        for literal in term:
            rows &= self.literals.passing(literal)
        return rows

    def _uncovered(self, dnf: PartialDnf) -> RowSet:
        self.literals.work += self._lookup * (1 + len(dnf))
        return self.literals.everyone ^ reduce(or_, map(self.covered, dnf), 0)

    def _cost(self, dnf: PartialDnf) -> int:
        return self._positive_weight - int(self.literals.gain(self.literals.everyone ^ self.uncovered(dnf)))

    def _polish_term(self, term: PartialTerm, uncovered: RowSet) -> PartialTerm:
        for literal in term:
            others = without(term, term.index(literal))
            better = self.literals.best_in_place_of(literal, self.covered(others) & uncovered)
            if better != literal:
                term = others if better is None else (*others, better)
        return term

    def polished(self, dnf: PartialDnf, terms: Iterable[int]) -> PartialDnf:
        """Replace each literal of these terms by the best for the rows that it alone decides."""
        for at in terms:
            dnf = with_term(dnf, at, self._polished_term(dnf[at], self.uncovered(without(dnf, at))))
        return dnf

    def pruned(self, dnf: PartialDnf) -> PartialDnf:
        """Less the terms that gain nothing."""
        for at in reversed(range(len(dnf))):
            if self.literals.gain(self.covered(dnf[at]) & self.uncovered(without(dnf, at))) <= 0:
                dnf = without(dnf, at)
        return canonical(dnf)

    def _settled(self, dnf: PartialDnf) -> PartialDnf:
        """Coordinate descent, one literal at a time."""
        for _ in range(_POLISHING_ROUNDS):
            before, dnf = dnf, self.pruned(self.polished(dnf, range(len(dnf))))
            if dnf == before:
                break
        return dnf

    def _odds_against(self, rows: RowSet) -> float | None:
        """None if the rows are all of one label."""
        good = self.literals.gain(rows & self.literals.positives)
        bad = good - self.literals.gain(rows)
        return bad / good if good and bad else None

    def _extensions(
        self, term: PartialTerm, uncovered: RowSet, allowed: Mask, *, at_random: bool
    ) -> Iterable[PartialTerm]:
        """Longer and longer terms. Overweighting the rarer label reaches past literals that gain nothing alone."""
        while width(term) < self.most_width and (odds := self._odds_against(rows := self.covered(term) & uncovered)):
            boost = odds
            if at_random:
                boost = odds ** self.random.uniform(*_BOOST_POWERS) * self.random.uniform(*_BOOST_NOISE)
            if (literal := self.literals.best_among(rows, allowed, boost).literal) is None:
                return
            term = (*term, literal)
            yield term

    def _extended(self, term: PartialTerm, uncovered: RowSet, most: int) -> PartialTerm:
        share = _VARIABLE_SHARES[self.random.integers(len(_VARIABLE_SHARES))]
        allowed = self.random.random(len(self.literals.every_variable)) < share
        extensions = self._extensions(term, uncovered, allowed, at_random=True)
        return [term, *islice(extensions, int(self.random.integers(1, most + 1)))][-1]

    def _with_larger_sets(self, term: PartialTerm, uncovered: RowSet) -> Iterable[PartialTerm]:
        """Each of its sets with the best further value, and with all that gain."""
        literals = self.literals
        for place, literal in enumerate(term):
            if codes := literals.codes_in(literal):
                variable, others = literals.variable_of(literal), without(term, place)
                gainful = literals.gainful_values(variable, self.covered(others) & uncovered, 1.0)
                further = [code for code in gainful if code not in codes][: self.most_width - width(term)]
                for count in {1, len(further)} if further else ():
                    yield (*others, literals.set_of(variable, [*codes, *further[:count]]))

    def longer(self, dnf: PartialDnf) -> Iterable[PartialDnf]:
        """The greedy steps up: the best further literal for each term, and new terms of each width."""
        for at, term in enumerate(dnf):
            uncovered = self.uncovered(without(dnf, at))
            yield from (with_term(dnf, at, larger) for larger in self._with_larger_sets(term, uncovered))
            literal = self.literals.best(self.covered(term) & uncovered).literal
            if literal is not None and width(term) < self.most_width:
                yield with_term(dnf, at, (*term, literal))
        if len(dnf) < self.most_terms:
            uncovered = self.uncovered(dnf)
            if (literal := self.literals.best(uncovered).literal) is not None:
                yield (*dnf, (literal,))
            extensions = self._extensions((), uncovered, self.literals.every_variable, at_random=False)
            for term in islice(extensions, 1, _MOST_ADDED_TO_NEW_TERM):
                yield (*dnf, self._polished_term(term, uncovered))

    def shorter(self, dnf: PartialDnf) -> Iterable[PartialDnf]:
        """Without each term, without each literal, and without each value of a set."""
        for at, term in enumerate(dnf):
            yield without(dnf, at)
            for place, literal in enumerate(term):
                yield with_term(dnf, at, without(term, place))
                codes = self.literals.codes_in(literal) if literal.others else ()
                for dropped in range(len(codes)):
                    smaller = self.literals.set_of(self.literals.variable_of(literal), without(codes, dropped))
                    yield with_term(dnf, at, (*without(term, place), smaller))

    def _with_new_term(self, dnf: PartialDnf, stem: PartialTerm) -> PartialDnf:
        if len(dnf) >= self.most_terms:
            dnf = without(dnf, int(self.random.integers(len(dnf))))
        term = self._extended(stem, self.uncovered(dnf), _MOST_ADDED_TO_NEW_TERM)
        return self.polished((*dnf, term), [len(dnf)])

    def _add_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        return self._with_new_term(dnf, ())

    def _add_sibling(self, dnf: PartialDnf, at: int) -> PartialDnf:
        stem = tuple(literal for literal in dnf[at] if self.random.random() < _KEEP_OLD_LITERAL)
        return self._with_new_term(dnf, stem)

    def _add_blind_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        """From a literal drawn at random, as in `a xor b` neither half shows anything alone."""
        features = self.literals.features
        slot = features.code_column[self.random.integers(len(features))]
        feature = int(self.random.choice(np.flatnonzero(features.code_column == slot)))
        if not features.top[feature]:
            return dnf
        return self._with_new_term(dnf, (Literal(feature, int(self.random.integers(features.top[feature]))),))

    def _add_set_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        """From the values of one variable that are richest in the positives left."""
        literals, uncovered = self.literals, self.uncovered(dnf)
        variable = int(self.random.choice(list(literals.equalities)))
        gainful = literals.gainful_values(variable, uncovered, self._odds_against(uncovered) or 1.0)[: self.most_width]
        if not gainful:
            return dnf
        return self._with_new_term(dnf, (literals.set_of(variable, gainful[: self.random.integers(len(gainful)) + 1]),))

    def _replace_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        return self._with_new_term(without(dnf, at), ())

    def _extend_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        term = self._extended(dnf[at], self.uncovered(without(dnf, at)), _MOST_ADDED_TO_OLD_TERM)
        return self.polished(with_term(dnf, at, term), [at])

    def _regrow_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        return self._extend_term(with_term(dnf, at, without(dnf[at], int(self.random.integers(len(dnf[at]))))), at)

    def _split_term(self, dnf: PartialDnf, at: int) -> PartialDnf:
        """T becomes (T and a) or (T and b), which carves out an exception that takes two conditions to name."""
        narrowed = with_term(dnf, at, self._extended(dnf[at], self.uncovered(without(dnf, at)), 1))
        if len(dnf) >= self.most_terms:
            return narrowed
        sibling = self._extended(dnf[at], self.uncovered(narrowed), 1)
        return self.polished((*narrowed, sibling), [len(dnf), at])

    def mutated(self, parent: PartialDnf) -> PartialDnf:
        dnf = tuple(term for term in parent if term)
        moves = [self._add_term, self._add_term, self._add_blind_term]
        if self.literals.equalities:
            moves.append(self._add_set_term)
        if dnf:
            moves += [self._add_sibling, self._replace_term, self._extend_term, self._regrow_term, self._split_term]
        move = moves[self.random.integers(len(moves))]
        return self.pruned(move(dnf, int(self.random.integers(max(1, len(dnf))))))
