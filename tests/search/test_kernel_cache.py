"""A cached kernel is used only if it is whole, and made from today's source."""

import os
import subprocess
import sys

import pytest

CALLEE = """
from ruleproof.runtime.jit import inner

@inner
def step(x):
    return x + {step}
"""
CALLER = """
from callee import step
from constants import FACTOR
from ruleproof.runtime.jit import kernel

@kernel
def total(x):
    return FACTOR * step(x)

print(total(0), sum(total.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's answer, and whether it came from the cache."""
    (tmp_path / "caller.py").write_text(CALLER)

    def run(step=1, factor=10):
        (tmp_path / "callee.py").write_text(CALLEE.format(step=step))
        (tmp_path / "constants.py").write_text(f"FACTOR = {factor}")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        output = subprocess.check_output([sys.executable, "-B", "caller.py"], cwd=tmp_path, env=environment)
        answer, hits = map(int, output.split())
        return answer, bool(hits)

    return run


@pytest.mark.slow
def test_a_change_to_a_callee_or_a_constant_is_seen(run):
    assert [run(), run(), run(step=2), run(step=2, factor=20)] == [(10, False), (10, True), (20, False), (40, False)]


@pytest.mark.parametrize(("ending", "share"), [("nbc", 0), ("nbc", 0.5), ("nbi", 0)])
@pytest.mark.slow
def test_a_damaged_file_is_replaced(ending, share, run, tmp_path):
    run()
    for file in tmp_path.rglob(f"*.{ending}"):
        os.truncate(file, int(file.stat().st_size * share))
    assert [run(), run()] == [(10, False), (10, True)]
