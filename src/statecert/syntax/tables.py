"""LALR tables for the grammars, cached on disk because building them takes far longer than using them."""

from __future__ import annotations

import marshal
import os
import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

END = "$END"

# Raise this when the layout of Tables changes.
_LAYOUT = 1


class Tables(NamedTuple):
    """An LALR automaton as plain data, which loads in a few milliseconds and without importing lark."""

    rows: list[dict[str, int]]  # for each state and symbol, the next state or the complement of a rule's number
    rules: list[tuple[str, str, int, tuple[int, ...]]]  # symbol, label, length, positions of the parts kept
    terminals: dict[str, str]  # the terminal of each reserved word and symbol
    start: int
    end: int


def grammar_text(grammar_file_name: str) -> str:
    package = import_module("statecert_grammars")
    return Path(package.__path__[0], grammar_file_name).read_text(encoding="utf-8")


@cache
def load_tables(grammar_file_name: str) -> Tables:
    """The tables of a grammar whose terminals are all declared, or are lists of fixed words."""
    grammar = grammar_text(grammar_file_name)
    try:
        path = _cache_path(grammar_file_name, f"{grammar}{_LAYOUT}", "tables")
    except RuntimeError:  # the user has no home, as in some containers
        return _build_tables(grammar)
    with suppress(OSError, ValueError, EOFError, TypeError):
        stored = path.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            cached_grammar, fields = marshal.loads(stored[4:])
            if cached_grammar == grammar:
                return Tables(*fields)
    tables = _build_tables(grammar)
    content = marshal.dumps((grammar, tuple(tables)))
    _publish(path, _checksum(content) + content)
    return tables


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _cache_path(grammar_file_name: str, key: str, extension: str) -> Path:
    from platformdirs import user_cache_path

    name = f"{Path(grammar_file_name).stem}-{_checksum(key.encode()).hex()}.{sys.implementation.cache_tag}.{extension}"
    return user_cache_path("statecert", appauthor=False) / name


def _new_file_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f"{path.name}.{os.urandom(8).hex()}")
    new.touch(exist_ok=False)
    return new


def _publish(path: Path, content: bytes) -> None:
    """Writes and then renames, so that another process never reads half a file. Failure only costs time."""
    with suppress(OSError):
        draft = _new_file_beside(path)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _build_tables(grammar: str) -> Tables:
    from lark import Lark

    parser = Lark(grammar, parser="lalr", lexer="basic", maybe_placeholders=False)
    automaton = parser.parse_interactive("").parser_state.parse_conf
    numbers = {rule: number for number, rule in enumerate(parser.rules)}

    def plain(symbol: str) -> str:
        return sys.intern(str(symbol))

    rows = [
        {plain(symbol): to if isinstance(to, int) else ~numbers[to] for symbol, (_, to) in row.items()}
        for _, row in sorted(automaton.states.items())
    ]
    rules = []
    for rule in parser.rules:
        dropped = [getattr(part, "filter_out", False) and not rule.options.keep_all_tokens for part in rule.expansion]
        kept = tuple(position for position, is_dropped in enumerate(dropped) if not is_dropped)
        rules.append((plain(rule.origin.name), plain(rule.alias or rule.origin.name), len(rule.expansion), kept))
    terminals = {}
    for terminal in parser.terminals:
        words = [terminal.pattern.value] if terminal.pattern.type == "str" else _alternatives(terminal.pattern.value)
        terminals.update({plain(word): plain(terminal.name) for word in words})
    return Tables(rows, rules, terminals, automaton.start_state, automaton.end_state)


def _alternatives(pattern: str) -> list[str]:
    """The words of `"a" | "b"`, which lark has made into `(?:a|b)`."""
    return [re.sub(r"\\(.)", r"\1", word) for word in re.findall(r"(?:\\.|[^|])+", pattern[3:-1])]
