"""From a problem to an answer, for any class. `solve` is the only way into the search."""

from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Agreement, BestAtEachSize, Problem, Request, Rivals, Substitutes
from ruleproof.solve.solving import solve, with_rule

__all__ = ["Agreement", "Answer", "BestAtEachSize", "Problem", "Request", "Rivals", "Substitutes", "solve", "with_rule"]
