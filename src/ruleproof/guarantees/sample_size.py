"""How many rows make a fitting rule trustworthy, before any are seen."""

import math
from dataclasses import dataclass

from ruleproof.errors import OptionError
from ruleproof.model.classes import RuleClass

_MOST_ROWS = 1e30
_MOST_EXPONENT = 1000  # of two, in a float
_MOST_TERMS = 1e290  # whose factorial's logarithm is still a float


@dataclass(frozen=True)
class SampleSize:
    """With so many rows, any rule of the class that fits them all has the stated error, with the stated confidence."""

    rows: int
    method: str


def most_used(variables: int, literals: int | None) -> int:
    return variables if literals is None else min(variables, literals)


def term_count(rule_class: RuleClass, variables: int, width: int) -> int:
    signs = 1 if rule_class.monotone else 2
    if width >= variables:
        return int((signs + 1) ** variables)
    return sum(math.comb(variables, size) * signs**size for size in range(width + 1))


def log_formulas(rule_class: RuleClass, variables: int, literals: int | None, *, is_list: bool) -> float:
    """The least of the upper bounds that each limit of the class puts on the log of its size."""
    sizes = [math.inf]
    if rule_class.max_terms is not None:
        sizes.append(rule_class.max_terms * math.log(term_count(rule_class, variables, variables) + 1))
    elif rule_class.max_width is not None:
        count = term_count(rule_class, variables, rule_class.max_width)
        if count < _MOST_TERMS:
            # A term is in or out. In a list it has one of two answers, and the terms have an order.
            sizes.append(count * math.log(3) + math.lgamma(count + 1) if is_list else count * math.log(2))
    if literals is not None:
        # Each literal is followed by "and" or the end of its term, which in a list carries an answer.
        endings = 3 if is_list else 2
        sizes.append(literals * math.log(2 * variables * endings) + math.log(4))
    return min(sizes)


def _log_functions(variables: int) -> float:
    return math.log(2) * 2.0**variables if variables < _MOST_EXPONENT else math.inf


def _by_class_size(log_size: float, error: float, confidence: float) -> tuple[float, str]:
    """Occam's razor, of Blumer, Ehrenfeucht, Haussler and Warmuth (1987), over Boolean variables."""
    return (log_size - math.log1p(-confidence)) / error, f"class size, ln |H| <= {log_size:,.1f}"


def _by_dimension(dimension: int, choices: int, error: float, confidence: float) -> tuple[float, str]:
    """The same authors' bound of 1989. The chance of failure is shared among the `choices` of columns."""
    doubt = math.log2(2 / (1 - confidence)) + math.log2(choices)
    return max(4 / error * doubt, 8 * dimension / error * math.log2(13 / error)), f"VC dimension {dimension:,}"


def rows_needed(
    rule_class: RuleClass, variables: int, literals: int | None, error: float, confidence: float
) -> SampleSize:
    used = most_used(variables, literals)
    log_size, dimension = rule_class.family.capacity(rule_class, variables, literals)
    if dimension is None:
        rows, method = _by_class_size(min(log_size, _log_functions(variables)), error, confidence)
    else:
        rows, method = _by_dimension(dimension, math.comb(variables, used), error, confidence)
    if not rows < _MOST_ROWS:
        raise OptionError(
            f"{rule_class.name} over {variables:,} variables needs more than 1e30 rows; limit it with --literals"
        )
    return SampleSize(math.ceil(rows), method)
