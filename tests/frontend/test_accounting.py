"""Every clause of the grammar has a class, and the manual shows that table."""

import re
from pathlib import Path

from statecert.base.source import Source
from statecert.frontend.accounting.clauses import CLAUSES, manual_table
from statecert.frontend.project import load_project
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.syntax.parser import GRAMMAR
from statecert.syntax.tables import load_tables

CLASSED = [symbol for each in CLAUSES for symbol in each.symbols.split()]


def test_every_rule_and_word_of_the_grammar_has_a_class():
    tables = load_tables(GRAMMAR)
    rules = {name for symbol, label, *_ in tables.rules for name in (symbol, label) if re.match("[a-z]", name)}
    assert set(CLASSED) == rules | {word for word in tables.terminals if word.isalpha()}


def test_no_clause_has_two_classes():
    twice = {each for each in CLASSED if sum(each in clause.symbols.split() for clause in CLAUSES) > 1}
    assert twice == set()


def test_kinds_and_modifiers_come_from_the_grammar_or_the_dialect():
    words = {word for each in (*Kind, *Modifier) for word in each.split()}
    assert words - set(CLASSED) == {
        "conjugated",
        "definition",
        "reference",
        "defer",
        "property",
        "final",
        "deep",
        "shallow",
        "counter",
    }


def test_the_manual_has_the_table():
    manual = (Path(__file__).resolve().parents[2] / "docs" / "language.md").read_text(encoding="utf-8")
    assert manual_table() in manual, "paste the result of manual_table() into docs/language.md"


def test_a_kind_gets_its_article():
    text = 'state def M { entry; then A; state A { entry action a { language "C" /* x++; */ } } }'
    found = load_project([Source("model.sysml", text)]).diagnostics
    assert [each.message.partition(" is not")[0] for each in found] == ["an action in another language"]
