"""Splits `@fsm:` comments into their word and arguments."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from unicodedata import category, normalize

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.source import Span

PROPERTY_WORDS = frozenset({"ltl", "ctl", "property", "waypoint", "complete", "shall"})
TRANSITION_MARKS = frozenset({"history", "internal", "every", "terminate"})  # what standard SysML has no words for
WORDS = TRANSITION_MARKS | frozenset(
    """assume complete contract ctl defer delay external fair fault faults final frame ltl ordered port priority
    property queue req shall signal state sync unscheduled var waypoint""".split()
)
# The one property of a diagram that needs no directive, however it is spelt.
SIGN_OF_A_STAY = re.compile(r"(?i:(?:\b|(?<=\\n))stays?(?:\s+duration)?\s*(?:=?<|≤|[#&]l[te];|at most \d))")
_STATE_KEYS = ("name", "satisfies", "history", "kind", "invariant", "time_invariant", "do_activity", "submachine")
_SYNONYMS = {"variable": "var"}
_HEAD = re.compile(r"@\s*fsm\s*:\s*(\w+)(?=[\s=\[;]|$)|@\s*fsm\s*:\s*(\w+):", re.IGNORECASE)
# Two words at the start of a comment, after any signs but those that switch it off or quote it.
_OPENING = re.compile(r"""[/!]?[^\w/`'"@]*+(@\W*+)?(\w{2,9})\b([^\w,]*)(\w*)""")
_SECOND = re.compile(r"//\s*(@fsm:\w+)", re.IGNORECASE)
_CONTINUED = re.compile(r"[ \t]*\n[ \t]*//[ \t]*(&&|\|\|)")
_PAIR = re.compile(r"""\s*(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|\[[^\]]*\]|[^\s";]+)[\s;,]*""")


@dataclass(eq=False, repr=False)
class Directive:
    """One `@fsm:` comment."""

    word: str
    span: Span
    arguments: Span  # without a closing `;`

    def malformed(self, expected: str) -> Exception:
        return error(
            Code.E_DIRECTIVE, f"@fsm:{self.word} is malformed", self.span, f"write @fsm:{self.word} {expected}"
        )

    def match(self, pattern: str, expected: str) -> list[Span | None]:
        """The groups of a pattern that the arguments must fit."""
        source, start, end = self.arguments
        found = re.compile(pattern, re.IGNORECASE).fullmatch(source.text, start, end)
        if found is None:
            raise self.malformed(expected)
        return [Span(source, *found.span(i)) if found[i] is not None else None for i in range(1, found.re.groups + 1)]

    def pairs(self, text: Span, keys: Collection[str]) -> dict[str, Span]:
        """`key=value key="a value"`, without the quotes."""
        found: dict[str, Span] = {}
        position = text.start
        while position < text.end:
            pair = _PAIR.match(text.source.text, position, text.end)
            if pair is None:
                raise self.malformed('key=value key="a value" ...')
            key, place = pair[1].lower(), Span(text.source, *pair.span(1))
            if key not in keys or key in found:
                problem = "is given twice" if key in found else f"is not a key of @fsm:{self.word}"
                raise error(Code.E_DIRECTIVE, f"'{pair[1]}' {problem}", place, did_you_mean(key, keys))
            found[key] = unquoted(Span(text.source, *pair.span(2)))
            position = pair.end()
        return found


def state_settings(directive: Directive) -> dict[str, Span]:
    """Of an `@fsm:state`."""
    return directive.pairs(directive.arguments, _STATE_KEYS)


def names_with_faults(text: str) -> set[str]:
    """The names that an `on=` anywhere in a file takes one instance of, as in `on=wheels[1].speed`."""
    paths = re.findall(r"""\bon\s*=\s*"?([^\s";]+)""", text) if "ault" in text else ()
    return {name for path in paths for name in re.findall(r"(\w+)(?:\[|#\()", path)}


def trimmed(span: Span, trailing: str = "") -> Span:
    text = span.text
    start = span.start + len(text) - len(text.lstrip())
    return Span(span.source, start, max(start, span.start + len(text.rstrip().rstrip(f"{trailing} \t"))))


def unquoted(span: Span) -> Span:
    is_quoted = re.fullmatch(r'"(?:[^"\\]|\\.)*"', span.text, re.DOTALL)
    return Span(span.source, span.start + 1, span.end - 1) if is_quoted else span


def before_comment(span: Span) -> Span:
    """Without a trailing `// remark`."""
    kept = re.match(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^/]|/(?!/))*+""", span.text)
    return trimmed(Span(span.source, span.start, span.start + (kept.end() if kept else 0)), ";")


def items(span: Span) -> list[Span]:
    """The entries of `a, b` or `["a", "b"]`."""
    entries = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s,\[\]]|\[\d+\])+""").finditer(
        span.source.text, span.start, span.end
    )
    return [unquoted(Span(span.source, *entry.span())) for entry in entries]


def directive_in(comment: Span) -> Span | None:
    """The directive in the text of a comment. A near miss counts too, so that it is refused and not lost."""
    text = comment.text
    shown = text if text.isascii() else "".join(each for each in normalize("NFKC", text) if category(each) != "Cf")
    if (found := _OPENING.match(shown)) is None:
        return None
    has_sign, mark, gap, word = found[1], found[2].lower(), found[3], found[4].lower()
    is_like = mark in ("fsm", "statecert") or (has_sign and (len(mark) < 5 and len(set(mark) & set("fsm")) > 1))
    is_run_together = mark.startswith("fsm") and mark[3:].lstrip("_") in WORDS
    if has_sign and (mark == "fsm" or is_run_together or (mark in PROPERTY_WORDS - {"complete", "property"})):
        return _from_first_visible(comment)
    is_directive = is_like and word in WORDS and (has_sign or gap == ":")
    return _from_first_visible(comment) if is_directive else None


def _from_first_visible(comment: Span) -> Span:
    text = comment.text
    start = int(text[0] in "/!")
    while text[start].isspace() or category(text[start]) == "Cf":
        start += 1
    return Span(comment.source, comment.start + start, comment.end)


def parse_directive(span: Span, words: frozenset[str] = WORDS) -> Directive:
    span = trimmed(span)
    head = _HEAD.match(span.source.text, span.start, span.end)
    if head is None:
        raise error(Code.E_DIRECTIVE, "a directive is written '@fsm:' and then its word", span)
    written = (head[1] or head[2]).lower()
    word = _SYNONYMS.get(written, written)
    if word not in words:
        hint = did_you_mean(word, words) or f"the directives are {', '.join(sorted(words))}"
        raise error(
            Code.E_DIRECTIVE, f"unknown directive @fsm:{written}", Span(span.source, span.start, head.end()), hint
        )
    rest = Span(span.source, head.end(), span.end)
    if second := _SECOND.search(span.source.text, rest.start, rest.end):
        raise error(Code.E_DIRECTIVE, "each directive needs a line of its own", Span(span.source, *second.span(1)))
    if more := _CONTINUED.match(span.source.text, span.end):
        raise error(Code.E_DIRECTIVE, "a directive cannot go on in the next line", Span(span.source, *more.span(1)))
    return Directive(word, span, trimmed(rest, ";") if word == "req" else before_comment(rest))
