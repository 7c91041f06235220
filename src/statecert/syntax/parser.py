"""Reads SysML v2 text into a syntax tree."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from statecert.base.diagnostics import InputError
from statecert.base.source import Source
from statecert.syntax.automaton import build
from statecert.syntax.elements import ElementBuilder
from statecert.syntax.lexer import tokenize
from statecert.syntax.lookahead import annotate
from statecert.syntax.tables import load_tables
from statecert.syntax.tree import SourceTree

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
    tables = load_tables(GRAMMAR)
    tokens, directives = tokenize(source, tables.terminals)
    tokens = annotate(source, tokens, tables.terminals)
    builder = ElementBuilder()
    start = build(tables, source, tokens, builder.builders())
    if start is None:
        from statecert.syntax.recovery import syntax_errors

        diagnostics = builder.diagnostics + syntax_errors(tables, source, tokens, MAX_ERRORS)
    else:
        elements = builder.top_level(start)
        if not builder.diagnostics:
            return SourceTree(source, elements, tuple(directives))
        diagnostics = builder.diagnostics
    diagnostics.sort(key=lambda diagnostic: diagnostic.span.start if diagnostic.span else 0)
    raise InputError(*diagnostics[:MAX_ERRORS])
