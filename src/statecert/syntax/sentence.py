"""Reads a sentence in FRETish. Its conditions go through the grammar of formulas, with no temporal operator."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NoReturn

from statecert.base.diagnostics import MAX_NESTING, Code, did_you_mean, error
from statecert.base.sentences import Scope, Sentence, Timing
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.automaton import advance, build
from statecert.syntax.formula import BUILDERS, FUNCTIONS, OPERATORS, OVER_INSTANCES
from statecert.syntax.lexer import Token
from statecert.syntax.predicates import Predicates
from statecert.syntax.tables import END, load_tables

_TOKEN = re.compile(
    r"""[\s\u00ad\u200b]*+(?:
      (?P<OCCURRENCE>(?i:at\s+the\s+(?:previous|next)\s+occurrence\s+of)\b)
    | (?P<NAME>[^\W\d][\w\u0300-\u036f]*(?:\[\d+\])?|'(?:[^'\\]|\\.)*+')
    | (?P<NUMBER>(?:[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]+)?)
    | (?P<STRING>"(?:[^"\\]|\\.)*+")
    | (?P<symbol><[-=]>|[-=]>|[<>=!]=|&&|\|\||::|\S)
    )""",
    re.VERBOSE,
)
_SIGNS = {spelling: each for spelling, each in OPERATORS.items() if not each[1] or not each[1].isupper()}
_SIGNS |= {"~": ("PREFIX", "not"), "xor": ("OR", "xor"), "mod": ("TIMES", "%"), "^": ("POWER", "**")}
_SIGNS |= {"if": ("IF", None), "then": ("THEN", None), "\u2212": ("SIGN", "-")}
_SIGNS |= {"\u2264": ("COMPARE", "<="), "\u2265": ("COMPARE", ">="), "\u2260": ("COMPARE", "!=")}
_QUALIFIERS = ("upon", "when", "whenever", "where", "if", "unless")
_OPENERS = ("only", "except", "in", "during", "while", "after", "before", *_QUALIFIERS, "the")
_TIMINGS = {each.value: each for each in Timing if each is not Timing.NEXT} | {"initially": Timing.IMMEDIATELY}
_TIMEPOINTS = {"first": Timing.IMMEDIATELY, "same": Timing.IMMEDIATELY, "next": Timing.NEXT, "last": Timing.FINALLY}
_UNITS = {
    f"{word}{plural}": unit
    for unit, words in (
        ("us", "microsec microsecond"),
        ("ms", "millisec millisecond"),
        ("s", "sec second"),
        ("min", "minute"),
        ("h", "hour"),
    )
    for word in words.split()
    for plural in ("", "s")
}
_FORM = "a sentence is: [scope] [condition] the COMPONENT shall [timing] satisfy RESPONSE"


def _tokens(span: Span) -> Iterator[Token]:
    position, previous, depth, source = span.start, "", 0, span.source.text
    end = span.start + len(span.text.rstrip().removesuffix("."))
    while match := _TOKEN.match(source, position, end):
        kind = match.lastgroup or ""
        (start, position), text = match.span(kind), match[kind]
        is_called = source[position:end].lstrip().startswith("(")
        if text.lower() in _SIGNS and previous not in (".", "::"):
            kind, text = _SIGNS[text.lower()][0], _SIGNS[text.lower()][1] or text
        elif is_called and (text in FUNCTIONS or text in OVER_INSTANCES):
            kind = "FUNCTION" if text in FUNCTIONS else "OVER"
        previous = text if kind == "symbol" else kind
        if (depth := depth + (previous == "(") - (previous == ")")) > MAX_NESTING:
            raise error(Code.E_LIMIT, f"the sentence is nested more than {MAX_NESTING} deep", span)
        yield Token(previous, text, start, position)
    yield Token(END, "", end, end)


@lru_cache(maxsize=4096)
def parse_sentence(span: Span) -> Sentence[tree.Expression]:
    return _Parser(span).sentence()


class _Parser:
    def __init__(self, span: Span) -> None:
        self._span, self._tokens, self._at = span, list(_tokens(span)), 0
        self._predicates = Predicates(Scope.GLOBAL, None)

    def sentence(self) -> Sentence[tree.Expression]:
        scope, mode = self._scope()
        self._predicates = Predicates(scope, mode)
        self._take(",")
        condition, is_holding = self._condition()
        component = self._component()
        self._take(",")
        if self._word() == "with":
            raise error(Code.E_UNSUPPORTED, "a sentence with a probability cannot be verified", self._place())
        timing, duration, stop = self._timing()
        self._take(",")
        self._expect("satisfy")
        response = self._expression()
        if self._tokens[self._at].kind != END:
            self._fail(hint="an operator is missing before it, or the sentence should end here")
        return Sentence(scope, mode, condition, is_holding, timing, stop, response, duration, component)

    def _scope(self) -> tuple[Scope, tree.Expression | None]:
        if self._take("only"):
            word = self._where("after", "before")
            return Scope(f"only {word}"), self._mode()
        if self._take("except"):
            self._where()
            return Scope.NOT_IN, self._mode()
        if self._take("unless", "in") or self._take("when", "not", "in") or self._take("if", "not", "in"):
            return Scope.NOT_IN, self._mode()
        is_in = self._word() in ("when", "if") and self._word(1) == "in"
        if is_in or self._word() in ("in", "during", "while", "after", "before"):
            return Scope(self._where("after", "before")), self._mode()
        return Scope.GLOBAL, None

    def _where(self, *others: str) -> str:
        if self._take("when", "in") or self._take("if", "in"):
            return "in"
        word = self._expect("in", "during", "while", *others)
        return word if word in others else "in"

    def _mode(self) -> tree.Expression:
        is_named_next = self._word() == "mode" and self._tokens[self._at + 1].kind == "NAME"
        if is_named_next and self._word(1) not in (*_QUALIFIERS, "the", "shall", "mode"):
            self._at += 1
            return self._expression()
        mode = self._expression()
        self._take("mode")
        return mode

    def _condition(self) -> tuple[tree.Expression | None, bool]:
        """Several are joined from left to right. As in FRET, the whole is holding only if each is."""
        whole, is_holding, start = None, True, self._at
        while self._word(is_joined := self._word() in ("and", "or")) in _QUALIFIERS:
            junction = self._expect("and", *["or"] * (whole is not None)) if is_joined else "and"
            qualifier = self._expect(*_QUALIFIERS)
            part = self._expression()
            is_denied = self._take("is") and self._expect("true", "false") == "false"
            span = Span(self._span.source, self._tokens[start].start, self._tokens[self._at - 1].end)
            if is_denied != (qualifier == "unless"):
                part = tree.Unary(span, "not", part)
            whole = part if whole is None else tree.Binary(span, junction, whole, part)
            is_holding &= qualifier == "whenever"
            self._take(",")
        return whole, is_holding and whole is not None

    def _component(self) -> Span:
        is_inverted, has_article, start = self._take("shall"), self._take("the"), self._at
        while self._tokens[self._at].kind == "NAME" and self._word() != "shall":
            self._at += 1
            if self._take(".") or self._take("::"):
                continue
            name = Span(self._span.source, self._tokens[start].start, self._tokens[self._at - 1].end)
            if is_inverted or self._take("shall"):
                return name
            if not has_article and (hint := did_you_mean(name.text, _OPENERS)):
                self._at = start
                self._fail(hint=hint)
            self._fail("shall", hint="expected 'shall'; a name of several words goes in single quotes")
        return self._fail(hint=_FORM)

    def _timing(self) -> tuple[Timing, tree.Expression | None, tree.Expression | None]:
        if self._word() == "satisfy":
            return Timing.EVENTUALLY, None, None
        if (word := self._expect(*_TIMINGS, "at", "satisfy")) == "at":
            self._expect("the")
            timing = _TIMEPOINTS[self._expect(*_TIMEPOINTS)]
            self._expect("timepoint")
            return timing, None, None
        timing = _TIMINGS[word]
        if timing in (Timing.WITHIN, Timing.FOR, Timing.AFTER):
            return timing, self._duration(), None
        return timing, None, self._expression() if timing in (Timing.UNTIL, Timing.BEFORE) else None

    def _duration(self) -> tree.Expression:
        amount = self._expression()
        if self._tokens[self._at].kind != "NAME" or self._word() == "satisfy":
            return amount
        unit, self._at = self._place(), self._at + 1
        name = tree.Name(unit, (_UNITS.get(unit.text.lower(), unit.text),))
        return tree.Quantity(amount.span._replace(end=unit.end), amount, name)

    def _expression(self) -> tree.Expression:
        """The longest that can be read from here."""
        tables, start = load_tables("formula.lark"), self._at
        states = [tables.start]
        while not self._is_at_a_keyword(start) and advance(tables, states, self._tokens[self._at]):
            self._at += 1
        taken, last = self._tokens[start : self._at], self._tokens[self._at]
        self._refuse_mixed_arrows(taken)
        builders = {**BUILDERS, **self._predicates.builders}
        found = build(tables, self._span.source, [*taken, Token(END, "", last.start, last.start)], builders)
        if found is None:
            is_open = sum((each.kind == "(") - (each.kind == ")") for each in taken) > 0
            is_complete = taken and taken[-1].kind in ("NAME", "NUMBER", "TRUTH", "STRING", ")", "]")
            self._fail(hint="expected a name or a value" if not is_complete else "expected ')'" if is_open else None)
        expression: tree.Expression = found.parts[0]
        return expression

    def _is_at_a_keyword(self, start: int) -> bool:
        """Of those that could otherwise be read as part of an expression."""
        is_joined = self._at > start and self._word() in ("and", "or") and self._word(1) in _QUALIFIERS
        is_article = self._word() == "the" and self._word(2) == "shall"
        return is_joined or is_article or self._word() in ("", "shall", "satisfy")

    def _refuse_mixed_arrows(self, tokens: list[Token]) -> None:
        """FRET's grammar, and the tools that it writes formulas for, group them in different ways."""
        arrows: list[str | None] = [None]
        for token in tokens:
            if token.kind == "(":
                arrows.append(None)
            elif token.kind == ")":
                arrows.pop()
            elif token.kind in ("IFF", "IMPLIES", "THEN"):
                if arrows[-1] and (arrows[-1] == "IFF") != (token.kind == "IFF"):
                    message = "an implication beside an equivalence can be read in two ways"
                    place = Span(self._span.source, token.start, token.end)
                    raise error(Code.E_DIRECTIVE, message, place, "put one of them in parentheses")
                arrows[-1] = token.kind

    def _place(self, ahead: int = 0) -> Span:
        token = self._tokens[min(self._at + ahead, len(self._tokens) - 1)]
        return Span(self._span.source, token.start, token.end)

    def _word(self, ahead: int = 0) -> str:
        return self._place(ahead).text.lower()

    def _take(self, *words: str) -> bool:
        is_there = all(self._word(ahead) == word for ahead, word in enumerate(words))
        self._at += len(words) * is_there
        return is_there

    def _expect(self, *words: str) -> str:
        if (word := self._word()) not in words:
            self._fail(*words)
        self._at += 1
        return word

    def _fail(self, *expected: str, hint: str | None = None) -> NoReturn:
        place = self._place()
        hint = hint or (f"expected {', '.join(map(repr, expected))}" if expected else None)
        if place.text:
            hint = did_you_mean(place.text, expected) or hint
            raise error(Code.E_DIRECTIVE, f"'{place.text}' cannot stand here in a sentence", place, hint)
        if self._at:
            raise error(Code.E_DIRECTIVE, "the sentence ends too early", self._place(-1), hint)
        raise error(Code.E_DIRECTIVE, "the sentence is missing", self._span, _FORM)
