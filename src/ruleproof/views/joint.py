"""A tree or points for several labels, laid out."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from ruleproof.model.findings import LabelsOutcome
from ruleproof.model.joint import Joint, LabelTree
from ruleproof.model.row_sets import Among, Rows
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.words import target_text
from ruleproof.table.table import Table
from ruleproof.views.blocks import Block, Grid, Line
from ruleproof.views.points import label_bands_grid, main_reasons
from ruleproof.views.rules import rows_and_rate
from ruleproof.views.shares import Share
from ruleproof.views.trees import branches, ways_to_leaves


def _tree_grid(outcome: LabelsOutcome, tree: LabelTree, unit: str, most_leaves: int | None) -> Grid:
    rows, links, leaves = list[tuple[str, ...]](), {}, deque(outcome.bands)
    for branch, node in branches(tree.nodes):
        if len(outcome.bands) - len(leaves) == most_leaves:
            rows.append((f"... and {len(leaves):,} more leaves; --report or --json has them all", "", ""))
            break
        if isinstance(node, Condition):
            rows.append((f"{branch}{node}?", "", ""))
        else:
            links[len(rows), 1] = Rows.of(Among.LEAF, len(outcome.bands) - len(leaves))
            counts = leaves.popleft().counts
            rows.append((f"{branch}{outcome.schema.labels[node]}", *rows_and_rate(Share(sum(counts), counts[node]))))
    return Grid(("", unit, "right"), rows, "wrr", ["rule"] * len(rows), toned_column=0, links=links)


def joint_blocks(outcome: LabelsOutcome, joint: Joint, most_leaves: int | None) -> Iterator[Block]:
    target, unit = target_text(outcome.target), "weight" if outcome.label_weights else "rows"
    if isinstance(joint, LabelTree):
        yield from (Line(f"{target} is decided by this tree", "title"), _tree_grid(outcome, joint, unit, most_leaves))
    else:
        yield Line(f"{target} is the label with the most points; of several, the first", "title")
        yield label_bands_grid(outcome.bands, joint.points.base, outcome.schema.labels, unit, Among.BAND)


def joint_reasons(outcome: LabelsOutcome, joint: Joint, table: Table) -> list[str]:
    names, given = np.array(list(map(str, outcome.schema.labels)), object), joint.labels_of(table)
    if isinstance(joint, LabelTree):
        return [f"{name}: {way}" for name, way in zip(names[given], ways_to_leaves(joint.nodes, table), strict=True)]
    second, highest = np.sort(joint.points.totals(table), axis=0)[-2:].tolist()
    reasons = zip(names[given], highest, second, main_reasons(outcome.bands, table, given), strict=True)
    return [f"{name}: total {total}, and the next {next_total}: {why}" for name, total, next_total, why in reasons]
