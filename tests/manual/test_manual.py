"""The manual is true of the product."""

import re

import pytest

from statecert.base.diagnostics import Code
from support.charts import EXAMPLES
from support.running import check_page

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", EXAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(("page", "examples"), [("one-source.md", 15), ("command-line.md", 1), ("evidence.md", 3)])
def test_the_examples_of_a_page_work(page, examples, tmp_path, monkeypatch, capsys):
    assert check_page(page, tmp_path, monkeypatch, capsys) == examples


def test_every_diagnostic_is_listed():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    assert [code.name for code in Code if f"| {code.value} | `{code.name}` |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target
