"""Sizes past which input is refused. docs/reference/files.md lists them for users."""

COLUMNS = 1_000_000
CATEGORIES = 10_000
SUBTOTALS = 1000  # values of the column of `evaluate --by`
LABELS = 100
HEADER_ROWS = 100
TERMS = 1_000  # K in K-term-dnf and K-clause-cnf
WIDTH = 20  # K in K-dnf, K-cnf, K-decision-list and depth-K-tree
SHORT_RULE = 24  # conditions of a rule that may err, under auto or --min-precision, unless the user allows more
POINTS = 5  # for a condition of a scorecard that errs, either way
MISS_COST = 1_000_000  # and no less than its inverse
DERIVED = 2_000  # values that a search over rich conditions takes all of; more are screened
RULE_LETTERS = 1_000_000  # of a typed rule
RULE_NESTING = 50
SEGMENT_CONDITIONS = 12
HALFSPACE_FEATURES = 20_000
PLA_ROWS = 1 << 22
MEMORY_CELLS = 200_000_000  # cells of a file, or of a core, held in memory at once
SHEET_CELLS = 50_000_000
FETCHED_CELLS = 20_000_000  # cells of a streamed table brought into memory whole, and of any that `verify` searches
CORE_ROWS = 2_000_000  # rows of a streamed table that one search may hold
ROW_BYTES = 64 << 20  # of one row of a text file
FILE_BYTES = 2 << 30  # of a file that does not stream, once unzipped
MODEL_BYTES = 256 << 20
SPECIFIC_CLAUSES = 200_000
LATEST_YEARS = (1000, 9999)  # the least and the most that --latest-year takes
