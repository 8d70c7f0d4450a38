from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

import numpy as np

from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.expressions import SumAtLeast
from ruleproof.model.rules.words import name_text


@dataclass(frozen=True)
class Vote(Rule):
    columns: tuple[str, ...] = field()
    needed: int
    form: Literal["vote"] = "vote"

    @property
    def size(self):
        return Size(1, len(self.columns))

    @property
    def conditions(self):
        return tuple(Condition(name, Op.TRUE) for name in self.columns)

    @property
    def answers(self):
        return (True,)

    def votes(self, table):
        return sum((condition.evaluate(table) for condition in self.conditions), np.zeros(table.rows, int))

    def decided(self, table):
        yield self.votes(table) >= self.needed

    def expression(self, columns):
        return SumAtLeast(tuple((Decimal(1), condition) for condition in self.conditions), Decimal(self.needed))

    def __str__(self):
        if not self.columns:
            return "false" if self.needed else "true"
        return f"votes {{{', '.join(map(name_text, self.columns))}}} >= {self.needed}"
