"""A kernel that is run as Python gives what it gives when compiled."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ruleproof
from ruleproof.families.dnfs.kernels import covering
from ruleproof.families.terms.kernels import growing
from ruleproof.features import bits
from ruleproof.features.storage import kernels
from ruleproof.runtime.interpreting import Interpreter

SAMPLES = Path(__file__).parents[1] / "samples"
LIGHT = {
    bits: ("count", "weigh", "list_rows", "restrict", "row_ranks", "extreme", "closure", "select", "make_prime"),
    growing: ("grow", "narrow_term", "separating_negatives"),
    kernels: ("sum_cuts", "best_by_gain"),
    covering: ("toggle",),
}


class Interpreted:
    def __init__(self, compiled):
        self.py_func, self.compiled, self.calls = compiled.py_func, compiled, 0

    def __call__(self, *arguments):
        self.calls += 1
        return Interpreter().run(self.compiled, *arguments)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow_beyond(2)
def test_the_default_answer_is_the_same(seed, monkeypatch):
    random = np.random.default_rng(seed)
    table = {
        "x": random.choice([*range(9), np.nan], 44),
        "kind": random.choice(list("abc"), 44),
        "y": random.random(44),
    }
    labels = (table["x"] > 4) & (table["kind"] != "a") | (table["y"] < 0.2) ^ (random.random(44) < 0.04 * seed)

    def findings():
        result = ruleproof.learn(table, labels, time_limit=60)
        return [(each.rule_class, each.verdict, each.text, each.witness) for each in result.classes]

    expected = findings()
    for module, names in LIGHT.items():
        for name in names:
            monkeypatch.setattr(module, name, Interpreted(getattr(module, name)))
    assert findings() == expected and growing.grow.calls and kernels.best_by_gain.calls


def test_one_large_call_ends_the_interpreting():
    interpreter = Interpreter()
    assert interpreter.takes([np.zeros(10), 3, (np.zeros(5), np.zeros(7))])
    assert not interpreter.takes([(np.zeros(5), np.zeros(10_000))])
    assert not interpreter.takes([np.zeros(10)])


def first_run(code, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)


@pytest.mark.slow
def test_a_first_run_on_a_tiny_table_compiles_nothing(tmp_path):
    ample = "from ruleproof.runtime.interpreting import INTERPRETER; INTERPRETER.seconds_left = 600"
    path = str(SAMPLES / "loans.csv")
    done = first_run(f"import ruleproof; {ample}; print(ruleproof.learn({path!r}, time_limit=60).text)", tmp_path)
    assert done.stdout.strip() == ruleproof.learn(path, time_limit=60).text
    assert not done.stderr and not list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_compiling_is_said_once_even_where_no_log_is_set_up(tmp_path):
    learn = "ruleproof.learn(x, x[:, 0] > 0.5, rule_class='conjunction')"
    done = first_run(f"import numpy, ruleproof; x = numpy.random.rand(9000, 4); {learn}; {learn}", tmp_path)
    assert done.stderr.count("compiling kernels") == 1
