import doctest
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page",
    [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if ">>>" in page.read_text()],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(page.read_text().replace("```", ""), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


def test_the_readme_opens_with_real_output(public, cli):
    shown = (ROOT / "README.md").read_text().split("$ ruleproof learn titanic.csv\n")[1].split("```")[0]
    printed = cli("learn", public / "tables" / "titanic.csv", "--time-limit", 60).out
    assert doctest.OutputChecker().check_output(
        f"... {shown} ...", printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
