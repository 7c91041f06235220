"""Reads SysML v2 text into a syntax tree."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.source import Source
from statecert.syntax.automaton import build
from statecert.syntax.elements import ElementBuilder
from statecert.syntax.lexer import Token, tokenize
from statecert.syntax.lookahead import annotate
from statecert.syntax.tables import load_tables
from statecert.syntax.tree import Element, SourceTree

GRAMMAR = "sysml.lark"
MAX_ERRORS = 20


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes many objects that all stay alive, so the collector would only slow it down."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@collector_paused()
def parse(source: Source) -> SourceTree:
    """Raises InputError with the first MAX_ERRORS errors, in the order of the text."""
    tokens, directives = tokenize(source, load_tables(GRAMMAR).terminals)
    elements, diagnostics = attempt(source, tokens, MAX_ERRORS)
    if diagnostics:
        raise InputError(*diagnostics[:MAX_ERRORS])
    return SourceTree(source, elements, tuple(directives))


def attempt(source: Source, tokens: list[Token], limit: int) -> tuple[tuple[Element, ...], list[Diagnostic]]:
    """The elements count only if there are no errors. The search for more of those stops at the limit."""
    tables = load_tables(GRAMMAR)
    tokens = annotate(source, tokens, tables.terminals)
    builder = ElementBuilder()
    start = build(tables, source, tokens, builder.builders())
    if start is None:
        from statecert.syntax.recovery import syntax_errors

        builder.diagnostics += syntax_errors(tables, source, tokens, limit)
    elements = () if start is None else builder.top_level(start)
    return elements, sorted(builder.diagnostics, key=lambda each: each.span.start if each.span else 0)
