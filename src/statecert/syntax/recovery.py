"""Finds and explains the syntax errors in tokens that did not parse."""

import unicodedata
from dataclasses import replace
from difflib import get_close_matches

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean
from statecert.base.source import Source, Span
from statecert.syntax.automaton import accepts, advance
from statecert.syntax.lexer import INVALID, MARK, Token
from statecert.syntax.lookahead import annotate, words
from statecert.syntax.tables import END, Tables

MISSING_SEMICOLON = "missing ';'"
_BOUNDARIES = words("; { }") | {END}
_CLAUSE_WORDS = words("accept if do then first else after")
_LIKELIEST_FIRST = (")", "]", "then", "to", ";", "{", "first", "accept", "if", "do", "=", ":=", ":", "?", "else", ",")
_DESCRIPTIONS = {"NAME": "a name", "STRING": "a string", "COMMENT": "a /* comment */", "FORMULA": "a formula"}
_DIALECT_WORDS = words("defer every priority history property")
_CURLY_QUOTES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
_MAX_EXPECTED = 4
_MAX_SHOWN = 30


def syntax_errors(tables: Tables, source: Source, tokens: list[Token], limit: int) -> list[Diagnostic]:
    return _Recovery(tables, source, tokens).run(limit)


class _Recovery:
    """Reads on after an error from the next statement. Every body takes the same statements, so any will do."""

    def __init__(self, tables: Tables, source: Source, tokens: list[Token]) -> None:
        self._tables = tables
        self._source = source
        self._tokens = tokens
        self._states = [tables.start]
        self._statement = 0  # the position where the current statement starts
        self._open: list[tuple[int, int]] = []  # each unclosed brace, with the start of its statement
        self._resumed: set[int] = set()  # braces of statements that had an error
        self._spare_closers = sum((token.kind == "}") - (token.kind == "{") for token in tokens)

    def run(self, limit: int) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        position = 0
        quiet_at = -1
        while position < len(self._tokens) and len(found) < limit:
            token = self._tokens[position]
            if advance(self._tables, self._states, token):
                if token.kind == "{":
                    self._open.append((position, self._statement))
                elif token.kind == "}":
                    opener, self._statement = self._open.pop()
                    if opener in self._resumed:
                        quiet_at = position
                position += 1
                if token.kind in (";", "{", "COMMENT") or (token.kind == "}" and self._is_between_statements()):
                    self._statement = position
                continue
            # What follows the body of a broken statement may be the rest of that statement.
            is_quiet = quiet_at >= 0 and self._before(position) == quiet_at and token.kind not in ("}", END)
            diagnostic, position = self._recover(position)
            if not is_quiet:
                found.append(diagnostic)
        return found

    def _recover(self, position: int) -> tuple[Diagnostic, int]:
        """The error at a token, and the position to go on from."""
        token = self._tokens[position]
        if token.kind == "}" and (self._spare_closers > 0 or not self._open):
            self._spare_closers -= 1
            is_last = self._tokens[position + 1].kind == END and not self._is_between_statements()
            return self._error("this '}' closes nothing", token), position + (2 if is_last else 1)
        if token.kind == END and self._open and self._is_between_statements():
            return self._error("this '{' is never closed", self._tokens[self._open[-1][0]]), position + 1
        diagnostic = self._bad_text(position) or self._misspelling(position)
        if diagnostic is None and self._lacks_semicolon(position):
            end = self._tokens[self._before(position)].end
            self._restart(position)
            return Diagnostic(
                Code.E_SYNTAX, MISSING_SEMICOLON, Span(self._source, end - 1, end)
            ), self._after_missing_semicolon(position)
        diagnostic = diagnostic or self._unexpected(position)
        return diagnostic, self._skip_statement(position)

    def _skip_statement(self, position: int) -> int:
        tokens = self._tokens
        while tokens[position].kind not in _BOUNDARIES:
            position += 1
            # An unclosed name has swallowed the rest of its line, and the `;` with it.
            if tokens[position - 1].kind == INVALID and tokens[position - 1].text.startswith("'"):
                break
        if tokens[position].kind == END:
            return len(tokens)
        self._resumed.add(position)
        self._restart(position)
        return position

    def _restart(self, position: int) -> None:
        """Drops the unfinished statement."""
        self._statement = position
        self._states = [self._tables.start]
        for opener, _ in self._open:
            advance(self._tables, self._states, self._tokens[opener])
            self._resumed.add(opener)

    def _after_missing_semicolon(self, position: int) -> int:
        """Where to go on from. An expression is marked only after a `;`, so whatever may be one is skipped."""
        kind = self._tokens[position].kind
        is_declaration = kind in self._tables.terminals and kind not in ("not", "(")
        return position if is_declaration or kind == END else self._skip_statement(position)

    def _accepts(self, word: str) -> bool:
        return accepts(self._tables, self._states, self._tables.terminals.get(word, word))

    def _is_between_statements(self) -> bool:
        return self._accepts("package")

    def _before(self, position: int) -> int:
        position -= 1
        while position > 0 and self._tokens[position].kind == MARK:
            position -= 1
        return max(position, 0)

    def _lacks_semicolon(self, position: int) -> bool:
        token, previous = self._tokens[position], self._tokens[self._before(position)]
        if not self._accepts(";") or position == self._statement or self._is_between_statements():
            return False
        if token.kind in ("}", END):
            return True
        starts_line = "\n" in self._source.text[previous.end : token.start]
        is_keyword = self._is_keyword(token)
        stands_alone = previous.kind == "entry" or (is_keyword and token.kind not in _CLAUSE_WORDS)
        if not starts_line and (not stands_alone or self._tokens[position + 1].kind in (";", ":", "=", "{")):
            return False
        return self._parses(self._tokens[position : self._statement_end(position) + 1]) or (
            starts_line
            and is_keyword
            and accepts(self._tables, [self._tables.start], self._tables.terminals[token.kind])
        )

    def _statement_end(self, position: int) -> int:
        while self._tokens[position].kind not in _BOUNDARIES:
            position += 1
        return position

    def _parses(self, tokens: list[Token]) -> bool:
        """Whether the tokens are the start of a body."""
        plain = [replace(token, proposal=None) for token in tokens if token.kind not in (MARK, END)]
        annotated = annotate(self._source, [Token("{", "{", 0, 0), *plain, self._tokens[-1]], self._tables.terminals)
        states = [self._tables.start]
        return all(advance(self._tables, states, token) for token in annotated[:-1])

    def _parses_with(self, suspect: int, kind: str, text: str, error_position: int) -> bool:
        """Whether changing one token mends the statement."""
        statement = self._tokens[self._statement : self._statement_end(error_position) + 1]
        statement[suspect - self._statement] = replace(self._tokens[suspect], kind=kind, text=text)
        return self._parses(statement)

    def _is_keyword(self, token: Token) -> bool:
        return token.kind.isalpha() and token.kind in self._tables.terminals

    def _misspelling(self, position: int) -> Diagnostic | None:
        """A name at or shortly before the error that, changed to a keyword like it, mends the statement."""
        keywords = [word for word in self._tables.terminals if word.isalpha()] + sorted(_DIALECT_WORDS)
        for suspect in range(position, max(self._statement, position - 4) - 1, -1):
            token = self._tokens[suspect]
            if token.kind != "NAME" or not 1 < len(token.text) < _MAX_SHOWN or token.text.startswith("'"):
                continue
            for keyword in _similar(token.text.lower(), keywords):
                if self._parses_with(suspect, "NAME" if keyword in _DIALECT_WORDS else keyword, keyword, position):
                    hint = did_you_mean(token.text, [keyword]) or f"did you mean '{keyword}'?"
                    return self._error(f"expected a keyword, found '{token.text}'", token, hint)
        return None

    def _bad_text(self, position: int) -> Diagnostic | None:
        token, previous = self._tokens[position], self._tokens[self._before(position)]
        if previous.kind == "STRING" and "\n" in previous.text and previous.end == token.start:
            token = previous
        elif token.kind != INVALID:
            return None
        first = token.text[0]
        if first in _CURLY_QUOTES:
            return self._error("curly quotes are not SysML", token, f"write a straight {_CURLY_QUOTES[first]}")
        if first == "/":
            return self._error("this comment is never closed", replace(token, end=token.start + 2), "end it with '*/'")
        if first in "'\"":
            return self._error(
                f"this {'name' if first == chr(39) else 'string'} is never closed", token, f"end it with {first}"
            )
        shown = (
            f"'{first}'"
            if first.isascii() and first.isprintable()
            else f"U+{ord(first):04X} {unicodedata.name(first, '')}"
        )
        return self._error(f"unexpected character {shown.strip()}", token)

    def _unexpected(self, position: int) -> Diagnostic:
        token = self._tokens[position]
        if token.kind == END:
            return self._error(
                f"expected {self._expected()}, found the end of the file", self._tokens[self._before(position)]
            )
        text = token.text.partition("\n")[0]
        shown = text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
        hint = None
        if self._is_keyword(token) and self._parses_with(position, "NAME", "name", position):
            hint = f"{token.text} is a keyword; to use it as a name, write it in single quotes"
        found = shown if token.text[0] in "'\"" else f"'{shown}'"
        return self._error(f"expected {self._expected()}, found {found}", token, hint)

    def _expected(self) -> str:
        if self._is_between_statements():
            return "a declaration"
        if self._accepts("NUMBER"):
            return "an expression"
        options = [description for terminal, description in _DESCRIPTIONS.items() if self._accepts(terminal)]
        options += [f"'{word}'" for word in _LIKELIEST_FIRST if self._accepts(word)]
        if self._accepts("and"):
            options = [*options[: _MAX_EXPECTED - 1], "an operator"]
        options = options or [f"'{word}'" for word in sorted(self._tables.terminals) if self._accepts(word)]
        *others, last = options[:_MAX_EXPECTED] or ["something else"]
        return f"{', '.join(others)} or {last}" if others else last

    def _error(self, message: str, token: Token, hint: str | None = None) -> Diagnostic:
        line_end = self._source.text.find("\n", token.start, token.end)
        span = Span(self._source, token.start, token.end if line_end < 0 else line_end)
        return Diagnostic(Code.E_SYNTAX, message, span, help=hint)


def _similar(word: str, keywords: list[str]) -> list[str]:
    rearranged = [keyword for keyword in keywords if sorted(keyword) == sorted(word)]
    return rearranged + get_close_matches(word, keywords, n=3, cutoff=0.7)
