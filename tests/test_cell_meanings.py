"""Cells that may mean different things stay apart, and each means what its writer saw."""

import numpy as np
import pyarrow as pa
import pytest

import ruleproof
from ruleproof.table.numbers import widened


def test_a_narrow_float_is_widened_to_its_shortest_decimal():
    random = np.random.default_rng(0)
    any_bits = random.integers(0, 2**32, 100_000, np.uint32).view(np.float32)
    powers = [2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-45, 39)]
    narrow = np.concatenate([any_bits[np.isfinite(any_bits)], *powers, random.normal(size=9999).round(2)], dtype="f4")
    assert widened(narrow).tolist() == [float(str(cell)) for cell in narrow]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    "table",
    [lambda x: {"column1": x}, lambda x: x[:, None], lambda x: pa.table({"column1": x}), lambda x: [[c] for c in x]],
)
def test_a_narrow_float_equals_the_decimal_that_was_typed(table, dtype):
    cells = table(np.array([1.8, 1.9, 2.1], dtype))
    assert ruleproof.check("column1 = 1.9", cells, [0, 1, 0]).errors == 0
    assert ruleproof.learn(cells, [0, 1, 0], categorical=["column1"]).text == "column1 = 1.9"
