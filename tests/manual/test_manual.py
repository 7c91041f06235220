"""The manual is true of the product."""

import re
from argparse import SUPPRESS

import pytest

from manual.pages import is_skipped, run_page
from statecert.base.diagnostics import Code
from statecert.cli.arguments import _parser
from support.running import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda text: run_page(text, capsys)


@each_page
def test_the_commands_of_a_page_work(page, run):
    text = page.read_text(encoding="utf-8")
    calls = re.findall(r"^[ $-]*(statecert (?:-|\S+[./]\w).*)", text, re.MULTILINE)
    assert run(text) >= len([each for each in calls if not is_skipped(each)])


@pytest.mark.parametrize(
    "block",
    [
        "sh\nstatecert lost.sysml",
        "sh\nstatecert model.sysml  # exits 1",
        "sh\nstatcert model.sysml",
        "yaml\n  - statecert lost.sysml",
        "console\n$ statecert model.sysml\nFAILED",
        "console\n$ statecert model.sysml\nPASSED\n  proved",
    ],
)
def test_a_wrong_page_is_noticed(block, run):
    with pytest.raises(AssertionError):
        run(f"```{block}\n```\n")


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [each.name for each in ROOT.glob("docs/*.md") if f"(docs/{each.name})" not in readme] == []


def test_every_flag_of_the_help_is_listed():
    listed = set(re.findall(r"`(-[\w-]+)", (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")))
    flags = [each.option_strings for each in _parser()._actions if each.help != SUPPRESS]
    assert [each for each in flags if listed.isdisjoint(each)] == []


def test_every_diagnostic_is_listed():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    assert [code.name for code in Code if f"| {code.value} | `{code.name}` |" not in page] == []


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target
