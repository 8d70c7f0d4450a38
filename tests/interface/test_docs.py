import doctest
import re
from pathlib import Path

import pytest
import refresh

import ruleproof
from ruleproof.api.options import LearnOptions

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


@pytest.mark.slow
@pytest.mark.parametrize("page", refresh.COMMAND_PAGES, ids=lambda page: page.name)
def test_commands_show_their_real_output(page):
    assert refresh.with_real_output(page) == page.read_text(), "run make docs"


def test_the_api_reference_is_that_of_the_docstrings():
    assert refresh.api_reference() == refresh.API_PAGE.read_text(), "run make docs"


def test_the_help_of_learn_lists_every_option(cli):
    assert set(re.findall(r"^    (\w+): ", ruleproof.learn.__doc__, re.M)) == set(LearnOptions.__annotations__)
    groups = re.findall(r"^(\w[\w ]*):\n  (--[\w-]+)", cli("learn", "--help").out, re.M)
    assert ("Reading the file", "--header") in groups and len(groups) == 7


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page, path, anchor)
