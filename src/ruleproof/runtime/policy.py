"""How the search shares out its time, and how `auto` weighs rules against one another.

These were chosen by measurement, on the tables of the benchmarks. They change which good rule is returned, and how
soon. No verdict, bound or guarantee rests on them.
"""

from typing import NamedTuple

from ruleproof.runtime.budget import Allowance


class Effort(NamedTuple):
    """What the search for short rules spends on each form of rule."""

    patience: int  # steps that bring no progress
    work: float  # as a share of the plan
    assured_work: float = 0.0  # in seconds

    def shared(self, among: int) -> "Effort":
        return Effort(self.patience, self.work / among, self.assured_work / among)


class Policy(NamedTuple):
    # One class
    deciding_before_best_fit: Allowance = Allowance(time=0.6)
    witness_before_best_fit: Allowance = Allowance(time=0.1, work=0.05, is_optional=True)
    slow_witness_before_best_fit: Allowance = Allowance(time=0.1, work=0.002, is_optional=True)
    refuting_a_tree: Allowance = Allowance(time=0.2, work=0.008, is_optional=True)  # on samples, before all rows
    specific_rule: Allowance = Allowance(time=0.5)  # a long rule takes as long again to count and print
    round_on_a_sample: Allowance = Allowance(time=0.5)

    # Screening columns and derived conditions
    wide_table: int = 600  # columns, beyond which short rules are sought
    columns_searched: int = 300  # only among so many
    screening: Allowance = Allowance("screen", time=0.45, work=0.06)
    first_look: Allowance = Allowance(time=0.8)  # what it finds is lost without a second look
    derived_kept_for_auto: int = 10
    derived_kept_for_a_class: int = 40
    sparse_screening: Allowance = Allowance("screen words, items or sparse columns", time=0.4, work=0.2)
    needles_kept: int = 60
    pair_margin: float = 0.25  # by which a difference or `same as` must beat a scorecard over its two columns
    ratio_margin: float = 0.05  # less, as a ratio of unlike columns still means something
    pair_saving: float = 6  # in nats, that each must save at least
    most_spread_ratio: float = 30  # of two columns that may be subtracted

    # The frontier of short rules
    fewest_rows_to_hold_out: int = 40
    frontier: Allowance = Allowance("frontier", time=0.8)
    frontier_of_a_truth_table: Allowance = Allowance("frontier", time=0.8, plan=0.1)  # it is only a fallback there
    frontier_within_errors: Allowance = Allowance("frontier", time=0.3, plan=0.3)
    first_search: Allowance = Allowance("search without the held-out rows", time=0.6)
    first_effort: Effort = Effort(patience=20, work=0.2, assured_work=0.08)
    second_search: Allowance = Allowance("search on all rows", time=0.8)
    second_effort: Effort = Effort(patience=10, work=0.12)
    enough_of_a_label: int = 2000  # rows in a sample, for a noisy table not to be sampled again
    tendency_effort: Effort = Effort(patience=20, work=0.02, assured_work=0.005)
    ample_turn: float = 1.5  # times a form's share of the time, as most end of themselves
    leading_time: float = 3  # times its share, for a form that goes ahead of the formulas
    before_plain_rivals: Allowance = Allowance(time=0.75)
    rivalled_excess: float = 1.1  # a rule with derived values gets a plain rival unless it is so far from the best
    far_behind: float = 1.5  # a form is, if it errs so many times as much as another
    competing_excess: float = 1.1  # a family is refitted unless its description is so many times the shortest

    # Choosing among short rules
    toll: float = 0.008  # a condition that a person must read has to remove at least this share of the errors
    searching_toll: float = 0.006  # less, as the search may yet improve a rule
    rank_toll: float = 1.004  # the same toll on a description, which grows about half as fast as its errors
    weak: float = 3 / 4  # a rule is, if it makes more than this share of a constant's errors
    noisy: float = 1 / 5  # a table is, if its best short rule makes more than this share
    nearly_exact: float = 1 / 8  # a rule is, if it makes at most this share
    much_better: float = 2 / 3  # than another, if it makes at most this share of that one's errors
    as_sure: float = 0.3  # as another, if its bound is higher by at most this share of that one's margin
    all_but_exact: float = 1 / 16  # of a constant's errors; such a rule is worth more than a tight bound
    clear_saving: float = 20  # in nats, for which a rule that errs much less gives up the bound of the held-out rows
    hopeless: float = 2.5  # an exact rule is not simplified if its description is so many times the best short rule's

    # The verdicts of the classes. The clock steps in only at some times the work, on a slow machine or a huge table.
    clock_factor_in_memory: float = 4
    clock_factor_streamed: float = 8
    deciding_work: float = 0.025
    deciding_main_class_work: float = 0.15  # the conjunction, disjunction, half-space and DNF
    deciding_contradiction_work: float = 0.1
    deciding_candidate_work: float = 0.05
    deciding_truth_table_work: float = 0.6
    # On a noisy table the verdicts are an aside, and an exact rule is of use only if it is a short description.
    deciding_aside_work: float = 0.015  # for the chosen rule's class
    shrinking_aside_work: float = 0.0004
    exact_rule_share: float = 0.5  # of the short rule's description, at a cheap condition for each literal,
    least_exact_literals: int = 80  # though so many are always allowed,
    least_dnf_literals: int = 300  # and so many in a DNF, which shows that some rule fits
    greedy_excess: float = 3  # a DNF or CNF may be so many times as long before it is simplified
    hasty: Allowance = Allowance(work=0.004)  # for the bare verdict of a class whose rule would be longer,
    hasty_single_conditions: Allowance = Allowance(work=0.012)  # and of a list of single conditions, which peels slowly
    trial_share: float = 0.05  # of the work for simplifying, after which an exact rule must be within reach
    within_reach: float = 1.25  # it is, if its description is at most so many times the best short rule's
    refuting_few_terms_work: float = 0.006
    shrinking: Allowance = Allowance(time=0.1, is_optional=True)
    shrinking_share: float = 0.5  # of the work for deciding
    simplifying_work: float = 0.02
    simplifying_promising_work: float = 0.1  # a short DNF, or a rule over derived conditions
    stand_in_work: float = 0.06
    simplifying_long_rule: Allowance = Allowance(time=0.8)
    long_rule_patience: float = 0.2  # work that brings neither a smaller rule nor a higher bound

    # Learning an exact rule again, for a test-set bound
    tight_enough: float = 0.001  # a bound that is not worth it
    retesting: Allowance = Allowance("learn again for a test set", work=0.3, is_optional=True)
    retesting_effort: float = 2.0  # times the work of the first search,
    retesting_least_work: float = 0.2  # and so many seconds more

    # A least precision, or a share of the rows
    writing_in_a_class: Allowance = Allowance("write a condition in the class", time=0.2, work=0.05, is_optional=True)
    precision_search: Allowance = Allowance("seek the precision", time=0.8)
    precision_rounds: int = 8
    precision_effort: Effort = Effort(patience=60, work=0.035, assured_work=0.05)  # assured in the first round alone
    deciding_for_precision: Allowance = Allowance(work=0.15)

    # A list for several labels. Efforts are for all labels together.
    label_list: Allowance = Allowance("learn the list", time=0.8)  # the rest is for the labels' verdicts
    label_list_of_a_truth_table: Allowance = Allowance("learn the list", time=0.8, plan=0.15)  # only its order is kept
    list_without_held_out_rows: Allowance = Allowance("search without the held-out rows", time=0.7)
    list_on_all_rows: Allowance = Allowance("search on all rows", plan=0.6)
    list_discount: float = 0.75  # without the held-out rows, so that the list is as long as all rows would make it
    convincing: float = 1 / 3  # a bound by length under which an exact list is taken for the truth,
    convincing_saving: float = 3  # if it is so many nats shorter than the tested one
    nearly_as_sure: float = 0.02  # as another list, if its bound is at most so much higher
    ordering: Allowance = Allowance("order the labels", time=0.55)
    ordering_effort: Effort = Effort(patience=15, work=0.3, assured_work=0.1)
    reordering_effort: Effort = Effort(patience=15, work=0.15)
    labels_searched_again: float = 0.3  # of those left, in each round
    first_refit: Allowance = Allowance("refit the lines", time=0.6)
    refitting_effort: Effort = Effort(patience=40, work=0.3)
    patience_with_noisy_labels: int = 10
    longest_noisy_list: int = 45  # in conditions; where a tree or points want more, no list is sought
    affordable_ordering: float = 0.4  # of the plan, beyond which a tree or points take the place of a list,
    few_labels: int = 8  # unless there are only so many labels
    very_noisy_labels: float = 0.4  # of a constant's errors; if a tree or points make more,
    hopeless_noisy_list: float = 1.01  # a list is not refitted if its description is so many times theirs
    hopeless_list: float = 1.2  # a list is not worked on once its description is so many times a rival's
    label_tree: Allowance = Allowance("grow a tree", time=0.5, work=0.2)
    assured_label_tree_work: float = 0.1
    label_points: Allowance = Allowance("fit points for each label", time=0.3, work=0.2)
    label_toll: float = 0.002  # as `toll`, for a condition of a tree or of points
    nearly_exact_list: float = 1 / 4  # of the errors of a constant

    # The risk model
    kept_for_risks: float = 0.1  # of the time limit, by a search that would take it all,
    least_before_risks: float = 1 / 4  # though that search gets this share of the time that is left
    risk_model: Allowance = Allowance("fit the risk model", time=0.6, work=0.2)
    risk_stand_in: Allowance = Allowance("fit it without the held-out rows", work=0.2)
    risk_assured_work: float = 0.2
    risk_cells: int = 30_000  # rows that it is fitted to, times the root of its scores
    stand_in_effort: Effort = Effort(patience=40, work=0.03, assured_work=0.02)
    surely_enough_rows: float = 100  # of each label, for what they do not show to be slight
    risk_toll: float = 0.0005  # a column in it has to remove at least this share of a constant's log loss

    # `--class scorecard`
    deciding_a_card_work: float = 0.1
    deciding_a_noisy_card_work: float = 0.004  # of a stated size, where the card of risks is far from exact
    doubtful_card: float = 1 / 4  # an exact one is, if it is longer than this share of a list of the labels
    near_an_exact_card: float = 1 / 3  # a card of risks is, if it makes at most this share of a constant's errors

    # Leaks. Errors are shares of those of a constant.
    nearly_decides: float = 0.15  # a column does, if a rule on it alone makes no more errors
    predict_poorly: float = 0.6  # the others do, if their best rule makes no fewer
    without_a_leak: Allowance = Allowance("learn without a column that may leak", time=0.7, plan=0.3, is_optional=True)

    # Segments
    quick_segment_proof: Allowance = Allowance(work=0.02)
    last_look_for_segments: Allowance = Allowance(work=0.05)
    first_segment_proof: Allowance = Allowance("prove the segment the best", time=0.4, work=0.4)
    later_segment_proof: Allowance = Allowance("prove the segment the best", time=0.4, work=0.03)
    segment_proof_first_work: float = 0.005

    # Other questions
    idle_conditions: Allowance = Allowance("seek idle conditions", time=0.4)
    rule_to_suggest_from: Allowance = Allowance("learn a first rule", time=0.5, work=0.05, plan=0.5)
    committee: Allowance = Allowance("vote", time=0.5)


POLICY = Policy()
