"""Parses a text that has errors by leaving out its bad statements, and records what each of those could have said."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from statecert.base.diagnostics import Diagnostic, InputError
from statecert.base.source import Source, Span
from statecert.syntax.lexer import INVALID, Token, tokenize, unquote
from statecert.syntax.lookahead import words
from statecert.syntax.parser import GRAMMAR, attempt, collector_paused
from statecert.syntax.recovery import MISSING_SEMICOLON
from statecert.syntax.tables import load_tables
from statecert.syntax.tree import Skipped, SourceTree

_MOST_ERRORS = 400  # in one round. Past this, or past the rounds, the whole file is left out
_MOST_ROUNDS = 6
_BOUNDARIES = words("; { } COMMENT")
_BEFORE_USES = words(": :> :>> ::> :: . ~ by specializes subsets redefines references")
_PREFIXES = words("public private protected abstract")
_INERT = words("analysis use calc view viewpoint rendering expose filter allocate allocation dependency doc comment")
_CLOSED = _INERT | words("part item attribute port action state requirement constraint connection interface enum")


@collector_paused()
def without_errors(source: Source) -> tuple[SourceTree, list[Diagnostic]]:
    """With the errors that only came to light once others were left out."""
    tables = load_tables(GRAMMAR)
    tokens, directives = tokenize(source, tables.terminals)
    cuts, late = _unbalanced(tokens), list[Diagnostic]()
    for number in range(_MOST_ROUNDS):
        gone = {position for cut in cuts for position in cut}
        kept = [Token(e.kind, e.text, e.start, e.end) for position, e in enumerate(tokens) if position not in gone]
        try:
            elements, diagnostics = attempt(source, kept, _MOST_ERRORS)
        except InputError:
            break
        if not diagnostics:
            skipped = tuple(_skipped(source, tokens, each) for each in _merged(cuts))
            outside = (e for e in directives if not any(s.span.start <= e.start < s.span.end for s in skipped))
            return SourceTree(source, elements, tuple(outside), skipped=skipped), late
        for each in diagnostics:
            cuts.append(cut := _statement_of(each, tokens))
            if number and gone.isdisjoint(range(cut.start - 1, cut.stop + 1)):  # else a cut may be the cause
                late.append(each)
    return nothing_of(source), late


def nothing_of(source: Source) -> SourceTree:
    tokens = tokenize(source, load_tables(GRAMMAR).terminals)[0]
    chains = tuple(_chains(tokens))
    whole = Skipped(Span(source, 0, len(source.text)), chains, frozenset(name for e in chains for name in e), True)
    return SourceTree(source, (), (), skipped=(whole,))


def names_written(span: Span) -> frozenset[str]:
    tokens = tokenize(Source("", span.text), load_tables(GRAMMAR).terminals)
    in_directives = (name for each in tokens[1] for name in re.findall(r"\w+", each.text))
    return frozenset((*(name for each in tokens[0] for name in _names_in(each)), *in_directives))


def _unbalanced(tokens: list[Token]) -> list[range]:
    """Nothing tells what holds what before a spare `}`, or after a `{` that is never closed."""
    unclosed, spare = list[int](), -1
    for position, token in enumerate(tokens):
        if token.kind == "{":
            unclosed.append(position)
        elif token.kind == "}" and unclosed:
            unclosed.pop()
        elif token.kind == "}":
            spare = position
    found = (range(spare + 1), range(_start_of(unclosed[0], tokens), len(tokens) - 1) if unclosed else range(0))
    return [each for each in found if each]


def _start_of(position: int, tokens: list[Token]) -> int:
    while position and tokens[position - 1].kind not in _BOUNDARIES:
        position -= 1
    return position


def _statement_of(diagnostic: Diagnostic, tokens: list[Token]) -> range:
    last = len(tokens) - 1
    offset = diagnostic.span.start if diagnostic.span else 0
    position = min(max(bisect_right(tokens, offset, key=lambda each: each.start) - 1, 0), last - 1)
    if tokens[position].kind == "}" and tokens[position - 1].kind in _BOUNDARIES:  # it ends a body of the statement
        depth = 1
        while depth and position:
            position -= 1
            depth += (tokens[position].kind == "}") - (tokens[position].kind == "{")
    start, depth = _start_of(position, tokens), 0
    if diagnostic.message == MISSING_SEMICOLON and tokens[position].kind not in _BOUNDARIES:
        return range(start, position + 1)
    for end in range(position, last):
        depth += (tokens[end].kind == "{") - (tokens[end].kind == "}")
        if depth < 0 or (depth == 0 and tokens[end].kind in _BOUNDARIES):
            return range(start, end + (depth == 0))
    return range(start, last)


def _merged(cuts: list[range]) -> list[range]:
    found: list[range] = []
    for cut in sorted(filter(None, cuts), key=lambda each: each.start):
        if found and cut.start < found[-1].stop:
            found[-1] = range(found[-1].start, max(found[-1].stop, cut.stop))
        else:
            found.append(cut)
    return found


def _skipped(source: Source, every: list[Token], cut: range) -> Skipped:
    tokens = every[cut.start : cut.stop]
    first, span = tokens[0], Span(source, tokens[0].start, tokens[-1].end)
    word = next((each.kind for each in tokens if each.kind not in _PREFIXES), "")
    heading = tokens[: next((n for n, each in enumerate(tokens) if each.kind in _BOUNDARIES), len(tokens))]
    # A heading on several lines may be several statements, and so is what unbalanced braces hold.
    depths = [0]
    for each in tokens:
        depths.append(depths[-1] + (each.kind == "{") - (each.kind == "}"))
    is_one = all(depths[len(heading) + 1 : -1]) and not depths[-1] and all(each.kind != INVALID for each in tokens)
    is_one = is_one and "\n" not in source.text[span.start : heading[-1].end if heading else 0]
    own = heading if is_one and word in _CLOSED else tokens
    declares = {
        name
        for before, each in zip((first, *own), own, strict=False)
        if before is each or before.kind not in _BEFORE_USES
        for name in _names_in(each)
    }
    # After a stray `;`, a statement goes on.
    previous = every[cut.start - 1] if cut.start else first
    is_rest = not first.text[0].isalpha() or "\n" not in source.text[previous.end : first.start]
    if is_rest and previous.kind in (";", "}") and word not in _CLOSED:
        span = Span(source, previous.start, span.end)
    chains = () if is_one and word in _INERT else tuple(_chains(tokens))
    imports = any(each.kind in ("import", "**") or (each.kind == "*" and word not in _CLOSED) for each in own)
    return Skipped(span, chains, frozenset(declares), imports)


def _names_in(token: Token) -> list[str]:
    """A string or a comment that is not closed where it should be holds statements."""
    if token.kind == INVALID or (token.kind == "STRING" and "\n" in token.text):
        return [*re.findall(r"\w+", token.text), *re.findall(r"(?=['\u2018]([^'\u2019\n]+)['\u2019])", token.text)]
    return [unquote(token.text)] if token.kind == "NAME" else []


def _chains(tokens: list[Token]) -> Iterator[tuple[str, ...]]:
    chain: list[str] = []
    for before, token in zip((tokens[0], *tokens), tokens, strict=False):
        if token.kind == "NAME":
            chain = [*chain, unquote(token.text)] if before.kind == "::" else [unquote(token.text)]
            yield tuple(chain)
        else:
            yield from ((each,) for each in _names_in(token))
