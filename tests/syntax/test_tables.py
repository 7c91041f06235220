"""The parser's tables and their cache."""

import logging
import os
import subprocess
import sys

import lark
import pytest

from statecert.syntax import tables
from statecert.syntax.parser import GRAMMAR


def test_grammar_has_only_reviewed_conflicts(caplog):
    """Both are settled by shifting: a `to` after `send` is its receiver, and `then [1]` is one prefix."""
    with caplog.at_level(logging.DEBUG, lark.logger.name):
        parser = lark.Lark(tables.grammar_text(GRAMMAR), parser="lalr", lexer="basic")
    logged = [record.args[0] for record in caplog.records if record.msg.startswith(("Shift/Reduce", " * "))]
    conflicts = {(terminal, rule.origin.name) for terminal, rule in zip(logged[::2], logged[1::2], strict=True)}
    assert conflicts == {("TO", "send"), ("LSQB", "_prefix")}
    assert not any(rule.options.priority for rule in parser.rules)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(tables, "grammar_text", lambda _: 'start: WORD+\nWORD: "a" | "||"')
    return tmp_path / "cache"


def load_tiny():
    assert tables.load_tables.__wrapped__("tiny.lark").terminals == {"a": "WORD", "||": "WORD"}


def test_cache_is_reused_and_mended(cache):
    load_tiny()
    written = {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    load_tiny()
    assert len(written) == 1
    assert written == {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    for path in written:
        path.write_bytes(path.read_bytes()[:100])
    load_tiny()


def test_cache_that_cannot_be_written(cache):
    cache.write_text("a file in the way")
    load_tiny()


def test_processes_share_a_new_cache_and_then_need_no_lark(tmp_path):
    script = "import sys, statecert.syntax.parser as p; p.parse(p.Source('', 'state A;')); print('lark' in sys.modules)"
    command = [sys.executable, "-c", script]
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    racers = [subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [racer.wait() for racer in racers] == [0, 0]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "False"
