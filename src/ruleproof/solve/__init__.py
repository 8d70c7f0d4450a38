"""From a problem to an answer, for any class. A `Solver` and `best_at_each_size` are the ways into the learners."""

from ruleproof.solve.answer import Answer
from ruleproof.solve.problem import Problem, Request
from ruleproof.solve.solver import Solver

__all__ = ["Answer", "Problem", "Request", "Solver"]
