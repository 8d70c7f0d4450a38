"""How many rows make a fitting rule trustworthy, before any are seen."""

import math
from dataclasses import dataclass

from ruleproof.errors import OptionError
from ruleproof.model.classes import Family, RuleClass


@dataclass(frozen=True)
class SampleSize:
    """With so many rows, any rule of the class that fits them all has the stated error, with the stated confidence."""

    rows: int
    method: str


def _log_size(rule_class: RuleClass, variables: int, literals: int | None) -> float:
    """An upper bound on the log of the number of rules over Boolean variables."""
    signs = 1 if rule_class.monotone else 2
    every_function = math.log(2) * 2.0**variables if variables < 1000 else math.inf

    def terms(width: int) -> int:
        if width >= variables:
            return (signs + 1) ** variables
        return sum(math.comb(variables, size) * signs**size for size in range(width + 1))

    if rule_class.family is Family.CONJUNCTION:
        return math.log(terms(variables if literals is None else literals) + 1)
    sizes = [every_function]
    if rule_class.max_terms is not None:
        sizes.append(rule_class.max_terms * math.log(terms(variables) + 1))
    elif rule_class.max_width is not None and (count := terms(rule_class.max_width)) < 1e290:
        sizes.append(
            count * math.log(2) if rule_class.family is Family.DNF else count * math.log(3) + math.lgamma(count + 1)
        )
    if literals is not None and rule_class.family is not Family.LOOKUP:
        # Each literal is followed by "and" or the end of its term, which in a list carries an answer.
        endings = 3 if rule_class.family is Family.LIST else 2
        sizes.append(literals * math.log(2 * variables * endings) + math.log(4))
    return min(sizes)


def rows_needed(
    rule_class: RuleClass, variables: int, literals: int | None, error: float, confidence: float
) -> SampleSize:
    if rule_class.family is Family.HALFSPACE or rule_class.ordered_only:
        used = variables if literals is None else min(variables, literals)
        choices = math.comb(variables, used)  # of columns, over which the chance of failure is shared
        dimension = 2 * used if rule_class.ordered_only else used + (not rule_class.homogeneous)
        doubt = math.log2(2 / (1 - confidence)) + math.log2(choices)
        rows = max(4 / error * doubt, 8 * dimension / error * math.log2(13 / error))
        method = f"VC dimension {dimension:,}"
    else:
        size = _log_size(rule_class, variables, literals)
        rows = (size - math.log1p(-confidence)) / error
        method = f"class size, ln |H| <= {size:,.1f}"
    if not rows < 1e30:
        raise OptionError(
            f"{rule_class.name} over {variables:,} variables needs more than 1e30 rows; limit it with --literals"
        )
    return SampleSize(math.ceil(rows), method)
