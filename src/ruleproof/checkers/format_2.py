"""The shares of the chance of failure that the release of format 2 gave each method."""

from ruleproof.guarantees.methods import HELD_OUT, OCCAM, TEST_SET

AUTO_SHARES = {OCCAM: 1 / 4, TEST_SET: 1 / 4, HELD_OUT: 1 / 2}
LIST_SHARE = 1 / 2
