"""Names, conditions and durations within a label."""

import re
from fractions import Fraction

from statecert.base.diagnostics import Code, InputError, error
from statecert.syntax import tree
from statecert.syntax.diagrams.fragments import Fragment, parse_within
from statecert.syntax.diagrams.vocabulary import Vocabulary
from statecert.syntax.lexer import unquote

WORD = r"\w[\w\u0300-\u036f]*+(?:[-.]\w++)*+"
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)+'|"(?:[^"\\]|\\.)+\"""")
_WORDS = re.compile(rf"({WORD}(?:\s++{WORD})*+)(?:\(\))?")
_OPERATOR_WORD = re.compile(r"\b(?:and|or|not|xor|implies|if|istype|hastype|as)\b|[-.]", re.IGNORECASE)
_IN_STATE = re.compile(r"(?<![\w'])(?:in|IN|isIn|is_in)(?=(?:\s+|\s*\(\s*)(\w+))")
_DURATION = re.compile(r"\(?\s*(\d{1,30}(?:\.\d{1,30})?)\s*\[?([^\W\d]+)\]?\s*\)?")
_SPELT_OUT = {"ns": "nanosecond", "us": "microsecond", "ms": "msec millisecond", "s": "sec second"}
_SPELT_OUT |= {"min": "min minute", "h": "hr hour", "d": "day"}
_UNITS = {
    spelling: unit
    for unit, words in _SPELT_OUT.items()
    for word in words.split()
    for spelling in (unit, word, f"{word}s")
} | dict.fromkeys(("µs", "μs"), "us")


def name_in(text: Fragment) -> tree.Name | None:
    """One word or several, or anything in quotes."""
    if words := _WORDS.fullmatch(text.text):
        return tree.Name(text.span, (" ".join(words[1].split()),))
    return tree.Name(text.span, (unquote(text.text),)) if QUOTED.fullmatch(text.text) else None


def as_words(text: Fragment) -> tree.Name:
    return name_in(text) or tree.Name(text.span, (" ".join(text.text.split()),))


def condition(text: Fragment, known: Vocabulary) -> tree.Expression:
    """Several plain words, as in `[door closed]`, are one name."""
    text = text._replace(text=_IN_STATE.sub(lambda e: " " * len(e[0]) if e[1] in known.states else e[0], text.text))
    words = text.text.split()
    is_plain = _WORDS.fullmatch(text.text) and not _OPERATOR_WORD.search(text.text)
    if words[1:] and is_plain and not known.changeable_in(text.text):
        return tree.Name(text.span, (" ".join(words),))
    return _expression(text, "a condition", "[ready && level > 3]")


def guard(text: Fragment, known: Vocabulary) -> tree.Expression:
    """Prose in brackets is one name too."""
    try:
        return condition(text, known)
    except InputError:
        if not known.may_be_prose(text.text):
            raise
        return as_words(text)


def duration(text: Fragment, known: Vocabulary) -> tree.Expression:
    found = _DURATION.fullmatch(text.text)
    if found and (found[2] in _UNITS or found[2] in known.names or "[" in text.text):
        unit = tree.Name(text.cut(*found.span(2)).span, (_UNITS.get(found[2], found[2]),))
        return tree.Quantity(text.span, tree.Literal(text.span, Fraction(found[1])), unit)
    if "[" not in text.text and "::" not in text.text and known.names.isdisjoint(re.findall(r"\w+", text.text)):
        raise error(Code.E_SYNTAX, f"'{text.text}' is not a duration", text.span, "write it like after(500 ms)")
    return _expression(text, "a duration", "after(500 ms)")


def _expression(text: Fragment, what: str, example: str) -> tree.Expression:
    elements = parse_within("attribute a = (", text, ");", what, example, {"=": "=="})
    if len(elements) > 1 or elements[0].value is None or isinstance(elements[0].value, tree.Sequence):
        raise error(Code.E_SYNTAX, f"'{text.text}' is not {what}", text.span, f"write it like {example}")
    return elements[0].value
