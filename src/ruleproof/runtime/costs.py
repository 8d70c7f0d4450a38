"""What each step of a search is taken to cost, in seconds on an ordinary machine.

Strategies take turns by these estimates and never by the clock, so that a search that finishes gives the same answer
everywhere. They need only be right to a factor of a few. A change to one can change which of several equally good rules
is returned, and nothing else.
"""

CALL = 1e-5  # a little Python around a kernel
STEP = 1e-4  # a step of a strategy that does little
SLICE = 0.01  # a strategy with many small steps yields once it has spent so much

# Terms on bit planes
GROWTH = 3e-6
GROWTH_A_WORD = 2.5e-9  # for each plane
GROWTH_SPARE_WORDS = 20
GREEDY_TERM = 5e-5
TERM_CALL = 3e-5
NARROW_SEARCH_STEP = 5e-9
TIGHTEST_TERM = 2e-4
PAIR = 2e-8  # testing whether two positives are incompatible
PAIR_A_WORD = 1e-10
PAIR_SPARE_WORDS = 30
CLIQUE_STEP = 2e-5
HISTOGRAM = 2e-5
HISTOGRAM_CELL = 1e-9
HISTOGRAM_SPARE_CELLS = 6  # for each row
RANKING_A_ROW = 5e-9
VALUE_GAINS_A_ROW = 2e-8
ROW_SET_A_BYTE = 5e-9
LITERAL_LOOKUP = 5e-7  # of a literal's rows, and their AND with others,
LITERAL_LOOKUP_A_ROW = 3e-11
SCREENING_A_CELL = 6e-8  # a derived value on one row
FEATURE_COVER = 5e-6  # the negatives that one feature excludes
COVER_SETUP = 2e-3
BOX_NODE = 5e-6
BOX_NODE_A_WORD = 2.5e-11  # for each negative and plane
PRIME_SEARCH = 2e-4
PRIME_NODE = 3e-7
PRIME_NODE_A_WORD = 8e-10
PRIME_NODE_A_RANK = 4e-10
NODE_SPARE_WORDS = 4
TERM_COVER = 3e-6
COVER_BIT = 1e-9
SEGMENT_A_WORD = 5e-10
SEGMENT_CALL = 6e-5

# Trees and scorecards
GREEDY_SPLIT = 1.5e-4
GREEDY_SPLIT_A_CELL = 3e-8
TREE_SETUP = 4e-3
SHALLOW_TREE = 3e-5
SWEEP_AN_ENTRY = 2e-9
TREE_BOUND = 4e-6
TREE_BOUND_A_ROW = 1e-9
TREE_AXIS = 3e-5
SPLIT_SUMS_A_CELL = 6e-9
SHORTLIST = 4e-4
SHORTLIST_A_PREDICTOR = 4e-8  # for each statistic
PATTERN_A_ROW = 1e-7
NEED = 1e-7
RANKING_A_CELL = 1e-7
NEWTON = 2e-4
NEWTON_A_CELL = 3e-8
ROUNDING = 2e-3  # of a model's thresholds and points
ROUNDING_A_CELL = 6e-8
POLISHING_A_CELL = 2e-8

# Solvers
SAT_CALL = 1e-4
SAT_PROPAGATION = 3e-7
SAT_NEW_LITERAL = 2e-7
SAT_OLD_LITERAL = 5e-9
SAT_COUNTED = 2e-6  # a variable of a totalizer, times its count
SAT_ROWS_ADDED = 4e-4
SAT_RUNNING_TOTAL = 3e-6
LP_CALL = 3e-4
LP_NONZERO = 1e-7
LP_PIVOT = 2e-5
LP_PIVOT_A_NONZERO = 4e-9
EXACT_CELL = 1e-6  # of a matrix of whole numbers or fractions,
EXACT_CELL_A_PIVOT = 4e-9  # and its part in each step of an elimination
HITTING_NODE = 2e-4
HITTING_A_MEMBER = 2e-8
MASTER_ROUND = 5e-4

# Whole learners
LABEL_SEARCH = 0.015  # for one label's rule, in each form
LABEL_SEARCH_A_CELL = 1e-7
CONFLICT = 1e-3
REFIT = 2e-3
HALFSPACE_ATTEMPT = 3e-3
MARGIN_CELL = 1e-9
REGRESSION = 2e-3
REGRESSION_CELL = 2e-8

# After the search
WRITING_A_LITERAL = 2e-5
COUNTING_A_CELL = 3e-10
SCREENING_A_SPARSE_CELL = 3e-8
