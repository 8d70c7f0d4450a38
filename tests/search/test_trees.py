"""Trees on tables too large for brute force: against a plain recursion, the greedy tree and a planted one."""

import itertools

import numpy as np
import pytest
from naive import SEEDS, Case
from sklearn.tree import DecisionTreeClassifier
from tampering import edited, statuses

import ruleproof
from ruleproof.families.trees import shallow
from ruleproof.families.trees.growing import Grower
from ruleproof.families.trees.learner import TreeLearner
from ruleproof.features.criteria import gini
from ruleproof.features.splits import Axes
from ruleproof.model.classes import class_named
from ruleproof.runtime.budget import TimeUp
from ruleproof.runtime.clock import CLOCK
from ruleproof.sklearn import RuleClassifier
from ruleproof.table.examples import Examples
from ruleproof.table.table import Column, Kind, Table

AMPLE = 60
XOR = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}


def fewest_errors(sides, gains, depth, splits):
    """`sides` has a line for each split, true on its left. A gain is a row's weight, negated for a negative."""
    leaf = min(gains[gains > 0].sum(), -gains[gains < 0].sum())
    if not depth or not splits or not leaf:
        return leaf
    if depth == 1:
        lefts = sides @ gains
        return min(leaf, (np.abs(gains).sum() - (np.abs(lefts) + np.abs(gains.sum() - lefts)).max()) // 2)
    most = min(splits - 1, 2 ** (depth - 1) - 1)
    return min(
        fewest_errors(sides, gains * left, depth - 1, own)
        + fewest_errors(sides, gains * ~left, depth - 1, splits - 1 - own)
        for left in sides
        for own in range(splits - 1 - most, most + 1)
    )


def random_table(seed, rows, values, flags):
    """Numbers with ties and gaps, flags that are mostly true or mostly false, and every way to split them."""
    random = np.random.default_rng(seed)
    columns = {f"size{at}": random.integers(0, values, rows) ** (1 + at) / 2 for at in range(2)}
    columns["size0"][random.random(rows) < 0.1] = np.nan
    columns["size1"][random.random(rows) < 0.3] = 0
    columns |= {f"flag{at}": random.random(rows) < random.uniform(0.2, 0.8) for at in range(flags)}
    sides = [cells <= cut for cells in columns.values() for cut in np.unique(cells)]
    sides += [columns["size0"] > cut for cut in np.unique(columns["size0"])]
    labels = (columns["size1"] > values) ^ (columns["size0"] > values / 5) ^ (random.random(rows) < 0.25)
    return columns, labels, np.unique(sides, axis=0)


def check_fewest(table, weights, depth, splits):
    columns, labels, sides = table
    options = {"best_fit": True, "prefer": "any", "sample_weight": weights, "max_conditions": splits}
    result = ruleproof.learn(
        columns, labels, rule_class=f"depth-{depth}-tree", positive=True, time_limit=AMPLE, **options
    )
    fewest = fewest_errors(sides, np.where(labels, weights, -weights), depth, splits)
    assert result.errors == result.lower_bounds.errors == fewest == weights[result.predict(columns) != labels].sum()
    assert statuses(result, columns, labels, sample_weight=weights)["errors"] == "confirmed"


@pytest.mark.parametrize("heaviest", [1, 2_000, 10**9], ids=["16 bits", "32 bits", "64 bits"])
@pytest.mark.slow_beyond(1)
def test_depth_2_with_more_cuts_and_flags_than_lanes(heaviest):
    for seed in SEEDS[::3]:
        weights = np.random.default_rng(seed).integers(1, heaviest + 1, 150)
        check_fewest(random_table(seed, 150, values=90, flags=seed % 4 * 12), weights, 2, splits=2 + seed % 2)


def test_depth_3_under_each_limit_on_splits():
    for seed in SEEDS[::2]:
        weights = np.random.default_rng(seed).integers(1, 4, 60)
        check_fewest(random_table(seed, 60, values=7, flags=3), weights, 3, splits=3 + seed % 5)


def test_two_threads_give_the_tree_that_one_does(monkeypatch):
    monkeypatch.setattr(shallow, "_WORTH_TWO_THREADS", 0)
    table = random_table(0, 150, values=40, flags=40)
    check_fewest(table, np.ones(150, int), 2, splits=3)
    one, two = (ruleproof.learn(*table[:2], rule_class="depth-2-tree", best_fit=True, n_jobs=own) for own in (1, 2))
    assert one.rule == two.rule


@pytest.mark.parametrize("depth", [2, 4, 7])
def test_with_no_time_it_is_no_worse_than_the_greedy_tree(depth, monkeypatch):
    now = CLOCK.now
    monkeypatch.setattr(CLOCK, "now", lambda: now() / 100)  # so that a busy machine still has the overrun
    random = np.random.default_rng(depth)
    x = random.normal(size=(1500, 8)).round(3)
    labels = x[:, 0] * x[:, 1] + x[:, 2] + random.normal(size=1500) > 0
    greedy = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(x, labels)
    result = ruleproof.learn(x, labels, rule_class=f"depth-{depth}-tree", best_fit=True, time_limit=1e-6)
    assert result.lower_bounds.errors <= result.errors <= (greedy.predict(x) != labels).sum()


def test_alternatives_are_all_the_smallest_trees():
    """Each column can stand at the root of a parity, and each subtree chooses again."""
    cube = np.array(list(itertools.product([0, 1], repeat=3)))
    answer = ruleproof.alternatives(cube, labels := cube.sum(axis=1) % 2 == 1, rule_class="tree")
    case = Case({f"column{at + 1}": cube[:, at].tolist() for at in range(3)}, labels.tolist())
    assert (answer.count, answer.complete, len(set(answer.rules))) == (3 * 2 * 2, True, 12)
    assert {case.accepted_by(rule) for rule in answer.rules} == {case.positives}


def test_a_tree_that_is_too_deep_for_its_class_is_refuted():
    result = ruleproof.learn(XOR, rule_class="depth-2-tree")
    assert statuses(edited(result, {"class": "depth-1-tree"}), XOR)["verdict"] == "refuted"


@pytest.mark.parametrize("nodes", [[], [True, False]])
def test_nodes_that_form_no_tree_are_refused(nodes):
    with pytest.raises(ruleproof.ModelError, match="form a tree"):
        edited(ruleproof.learn(XOR, rule_class="tree"), {"rule.nodes": nodes})


@pytest.mark.slow
def test_a_tree_deeper_than_the_stack_is_learned_saved_and_exported():
    table = {"x": list(range(1200)), "y": [at % 2 for at in range(1200)]}
    result, scope = edited(ruleproof.learn(table, rule_class="tree", prefer="any"), {}), {}
    exec(result.export("python"), scope)
    assert result.literals == 1199 and [scope["predict"]({"x": x}) for x in table["x"]] == table["y"]
    assert ruleproof.check(result.text, table, time_limit=0.1).errors == 0


def test_each_leaf_has_a_probability_of_its_own():
    x = np.repeat([[0], [1], [2]], 98, axis=0)
    labels = np.concatenate([np.arange(98) < count for count in (9, 79, 29)])
    model = RuleClassifier("depth-2-tree").fit(x, labels)
    assert model.predict_proba([[0], [1], [2]])[:, 1] == pytest.approx([0.1, 0.8, 0.3], abs=0.04)


def test_a_greedy_tree_that_is_stopped_has_its_upper_levels_whole():
    random = np.random.default_rng(0)
    examples = Examples(
        Table((Column("x", Kind.NUMBER),), [np.arange(2000)], 2000),
        np.arange(2000) // 100 % 2 == (random.random(2000) < 0.1),
        np.ones(2000, np.int64),
    )
    grower, looks = Grower(Axes(examples, class_named("tree"))), itertools.count()
    assert grower.greedy(9, gini, lambda: next(looks) >= 2) == grower.greedy(2, gini, lambda: False)


def test_on_many_rows_the_greedy_tree_comes_before_the_verdict(monkeypatch):
    def use_up_the_time(self, budget):
        monkeypatch.setattr(CLOCK, "now", lambda: 1e12)
        raise TimeUp

    monkeypatch.setattr(TreeLearner, "decide", use_up_the_time)
    random = np.random.default_rng(0)
    x = random.normal(size=(6000, 3)).round(3)
    labels = x.sum(axis=1) + random.normal(size=6000) > 0
    result = ruleproof.learn(x, labels, rule_class="depth-5-tree", best_fit=True, time_limit=AMPLE)
    assert result.errors <= (DecisionTreeClassifier(max_depth=5).fit(x, labels).predict(x) != labels).sum()


def test_a_tree_says_where_missing_cells_go():
    result = ruleproof.learn({"age": [10, 12, 40, 50, None], "y": [1, 1, 0, 0, 0]}, rule_class="tree")
    assert result.text == "(if age <= 30 then true else false)" and "age is missing" in result.remarks[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_witness_that_was_grown_from_a_few_rows_is_one_and_needs_every_row(seed):
    columns, labels, sides = random_table(seed, rows=250, values=8, flags=3)
    columns["serial"] = np.random.default_rng(seed).random(250)  # so that no two rows contradict each other
    sides = np.vstack([sides, columns["serial"] <= columns["serial"][:, None]])
    witness = ruleproof.learn(columns, labels, rule_class="depth-2-tree", time_limit=AMPLE).witness

    def errors_on(rows):
        return fewest_errors(np.unique(sides[:, rows], axis=0), np.where(labels[rows], 1, -1), depth=2, splits=3)

    assert witness.irreducible and errors_on(list(witness.rows)) > 0
    assert all(errors_on([row for row in witness.rows if row != dropped]) == 0 for dropped in witness.rows)
