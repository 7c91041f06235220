"""The decisions that need more than the parser's one token of lookahead.

Most are proposals: the parser reads a token as its proposed terminal only where the grammar allows that, which is how
the words of fsmc's dialect stay usable as names. A MARK is an empty token that is skipped where it does not fit.
"""

from collections.abc import Container, Mapping
from functools import cached_property
from itertools import pairwise

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.source import Source, Span
from statecert.syntax.lexer import MARK, Token
from statecert.syntax.tables import END


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_BRACKETS = words("( ) [ ] { } ;")
_BOUNDARIES = words("; { }")
_STOPS = _BOUNDARIES | {END}
_BEFORE_STATEMENT = _BOUNDARIES | words("COMMENT public private protected")
_NAME_STARTS = words("NAME $")
_SPECIALIZATIONS = words(": :> :>> ::> => defined specializes subsets redefines references crosses ordered nonunique")
_AFTER_DECLARED = _SPECIALIZATIONS | words("= := default { parallel")
_EXPRESSION_STARTS = words("NUMBER STRING true false null all ( + - ~ ! * istype hastype as")
_AFTER_CROSSING = words("# ref action connection interface allocation flow message requirement case use event")
_AFTER_TRIGGER = words("if do then to")
_AFTER_INTERNAL_TRANSITION = words("} transition state entry exit")
_DIALECT = words(
    "on every priority defer new typed property history deep shallow var choice signal struct datatype readonly"
)
_TELLING = words("do then else end in out after at interface flow message dependency succession") | _DIALECT


def annotate(source: Source, tokens: list[Token], terminals: Mapping[str, str]) -> list[Token]:
    """The tokens with their proposals and marks, and with the text of each formula as one token."""
    return _Lookahead(source, tokens, terminals).annotated()


def _match_brackets(source: Source, tokens: list[Token]) -> dict[int, int]:
    closers: dict[int, int] = {}
    unclosed: list[int] = []
    for position, token in enumerate(tokens):
        kind = token.kind
        if kind not in _BRACKETS:
            continue
        if kind in "([{":
            unclosed.append(position)
            if len(unclosed) > MAX_NESTING:
                message = f"brackets are nested more than {MAX_NESTING} deep"
                raise error(Code.E_LIMIT, message, Span(source, token.start, token.end))
            continue
        while kind in ";}" and unclosed and tokens[unclosed[-1]].kind != "{":
            unclosed.pop()
        if unclosed and tokens[unclosed[-1]].kind == _OPENER_OF.get(kind):
            closers[unclosed.pop()] = position
    return closers


class _Lookahead:
    def __init__(self, source: Source, tokens: list[Token], terminals: Mapping[str, str]) -> None:
        self._source = source
        self._terminals = terminals
        # The padding lets every rule look a few tokens past either end.
        self._tokens = [*tokens, *[tokens[-1]] * 4, Token(";", ";", 0, 0)]
        self._count = len(tokens)
        self._closers = _match_brackets(source, tokens)
        self._marks: dict[int, str] = {}
        self._formula_ends: dict[int, int] = {}

    def annotated(self) -> list[Token]:
        tokens, marks = self._tokens, self._marks
        annotated = []
        previous = ";"
        position = 0
        while position < self._count:
            token = tokens[position]
            if position in self._formula_ends:
                position = self._formula_ends[position]
                end = tokens[position - 1].end
                annotated.append(Token("FORMULA", self._source.text[token.start : end], token.start, end))
                previous = "FORMULA"
                continue
            if token.text in _TELLING:
                self._decide(position)
            if previous in _BEFORE_STATEMENT and self._starts_expression(position):
                marks[position] = "_EXPRESSION_AHEAD"
            if position in marks:
                annotated.append(Token(MARK, "", token.start, token.start, marks[position]))
            annotated.append(token)
            previous = token.kind
            position += 1
        return annotated

    def _kind(self, position: int) -> str:
        return self._tokens[position].kind

    def _decide(self, position: int) -> None:
        token, following = self._tokens[position], self._kind(position + 1)
        match token.text:
            case "then" if self._terminals.get(self._kind(self._past_multiplicity(position + 1))) not in (
                None,
                "DOLLAR",
            ):
                token.proposal = "LEADING_THEN"
            case "else" if following in _NAME_STARTS or following == "[":
                token.proposal = "_ELSE_TARGET"
            case "in" | "out" if following == ".":
                token.kind = "NAME"
            case "do" if following == "{" and self._kind(self._past(position + 1)) in _AFTER_INTERNAL_TRANSITION:
                self._marks[self._past(position + 1)] = "_EFFECT_ENDS"
            case "end":
                self._mark_crossing(position + 1)
            case "interface" | "flow" | "message" | "dependency" | "succession":
                link = "then" if token.kind == "succession" else "to"
                if (
                    following == "("
                    or self._next_of(position + 1, (link, "connect", "from", "first", "of", "flow")) == link
                ):
                    self._marks[position + 1] = "_ENDS_AHEAD"
            case "property":
                self._find_formula(position)
            case word if word in _DIALECT and token.proposal is None:
                token.proposal = self._dialect_reading(position)
        if token.text in ("after", "at", "every"):
            number = position + 2 if following == "(" else position + 1
            if self._kind(number) == "NUMBER" and self._is_plain_name(number + 1):
                self._tokens[number + 1].proposal = "UNIT"

    def _dialect_reading(self, position: int) -> str | None:
        following = self._tokens[position + 1]
        before_name = self._is_plain_name(position + 1)
        match self._tokens[position].text:
            case "priority" if self._is_priority(position):
                return "_PRIORITY"
            case "on" if self._is_trigger_word(position):
                return "_ON"
            case "every" if self._is_period(position):
                return "EVERY"
            case "defer" if before_name:
                return "_DEFER"
            case "new" if before_name or following.kind == "$":
                return "_NEW"
            case "typed" if following.kind == "by":
                return "_TYPED"
            case "deep" | "shallow" if following.text == "history":
                return "MODIFIER"
            case "history" if following.kind == "state":
                return "MODIFIER"
            case "var" | "choice" if before_name:
                return "MODIFIER"
            case "signal" | "struct" | "datatype" if following.kind == "def":
                return "MODIFIER"
            case "readonly" if before_name or self._terminals.get(following.kind) in ("KIND", "MODIFIER", "ACTION"):
                return "MODIFIER"
        return None

    def _is_priority(self, position: int) -> bool:
        return self._tokens[position].text == "priority" and self._kind(position + 1) in ("=", "NUMBER")

    def _is_plain_name(self, position: int) -> bool:
        return self._kind(position) == "NAME" and not self._is_priority(position)

    def _is_period(self, position: int) -> bool:
        if self._tokens[position].text != "every":
            return False
        if self._kind(position + 1) == "(" and self._kind(position - 1) in _BEFORE_STATEMENT:
            return self._kind(self._past(position + 1)) in _AFTER_TRIGGER
        return self._kind(position + 1) in ("NUMBER", "(") or self._is_plain_name(position + 1)

    def _is_trigger_word(self, position: int) -> bool:
        """`transition on after 5 then b` leaves the state `on` if there is one, as does `transition on on E then b`."""
        if self._kind(position + 1) == "after" or self._is_period(position + 1):
            return not (self._kind(position - 1) == "transition" and self._declares_state_on)
        is_source = self._tokens[position + 1].text == "on" and self._is_plain_name(position + 2)
        return self._is_plain_name(position + 1) and not is_source

    @cached_property
    def _declares_state_on(self) -> bool:
        return any(word.kind == "state" and name.text in ("on", "'on'") for word, name in pairwise(self._tokens))

    def _find_formula(self, position: int) -> None:
        is_first = self._kind(position - 1) in _BEFORE_STATEMENT or self._kind(position - 1) == "assert"
        if is_first and self._kind(position + 1) == "NAME" and self._kind(position + 2) == ":":
            self._tokens[position].proposal = "PROPERTY"
            start = end = position + 3
            while self._kind(end) not in _STOPS:
                end += 1
            if end > start:
                self._formula_ends[start] = end

    def _mark_crossing(self, start: int) -> None:
        """In `end a [1] part b`, the words between `end` and `part` declare the feature that the end crosses."""
        if self._kind(start) == "[" and self._kind(self._past(start)) == "NAME":
            self._marks[self._past(start)] = "_CROSSING_ENDS"
            return
        while self._terminals.get(self._kind(start)) == "MODIFIER" and self._kind(start) != "end":
            start += 1
        position = start
        while self._kind(position) in _SPECIALIZATIONS or self._kind(position) in (
            "NAME",
            "[",
            "<",
            ">",
            "::",
            ".",
            ",",
        ):
            position = self._past(position)
        kind = self._kind(position)
        if position > start and (kind in _AFTER_CROSSING or self._terminals.get(kind) == "KIND"):
            self._marks[position] = "_CROSSING_ENDS"

    def _starts_expression(self, position: int) -> bool:
        token = self._tokens[position]
        if token.kind in _NAME_STARTS:
            if token.proposal is not None and token.proposal not in ("_NEW", "_PRIORITY", "_TYPED"):
                return False
            end = self._past_reference(position)
            following = self._kind(self._past_multiplicity(end))
            is_simple = end == position + 1
            return not (following in _AFTER_DECLARED or (following == ";" and is_simple))
        if token.kind == "if":
            return self._next_of(position + 1, ("?", "if", "then", "else", "do"), past_bodies=True) == "?"
        if token.kind == "not":
            return self._kind(position + 1) != "satisfy"
        if token.kind == "@":
            following = self._kind(self._past_reference(position + 1))
            return following == "}" or self._terminals.get(following) == "OPERATOR"
        return token.kind in _EXPRESSION_STARTS

    def _past(self, position: int) -> int:
        """The position after a token, or after the brackets it opens."""
        return self._closers.get(position, position) + 1

    def _past_multiplicity(self, position: int) -> int:
        return self._past(position) if self._kind(position) == "[" else position

    def _past_reference(self, position: int) -> int:
        position += 1
        while self._kind(position) in ("::", ".") and self._kind(position + 1) == "NAME":
            position += 2
        return position

    def _next_of(self, position: int, kinds: Container[str], past_bodies: bool = False) -> str | None:
        """The first of the kinds in the rest of the statement, outside brackets."""
        # Stopping at the next word like the one that asks keeps a run of them from taking quadratic time.
        asking = self._kind(position - 1)
        while (kind := self._kind(position)) not in kinds:
            if kind == asking or (kind in _STOPS and not (past_bodies and kind == "{")):
                return None
            position = self._past(position)
        return kind
