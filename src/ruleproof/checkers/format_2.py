"""What the release of format 2 defined otherwise: each method's share of the chance of failure, and the ratios."""

from ruleproof.guarantees.methods import HELD_OUT, OCCAM, TEST_SET

AUTO_SHARES = {OCCAM: 1 / 4, TEST_SET: 1 / 4, HELD_OUT: 1 / 2}
LIST_SHARE = 1 / 2
ZERO_DENOMINATORS = 0  # the rows on which a column that ratios divide by could be 0 or below
