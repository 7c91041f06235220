"""The text on an arrow, `Event [guard] / action`, and the lines in a state."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.drawing import refuse_directive
from statecert.syntax.diagrams.fragments import Fragment, parse_within, shown
from statecert.syntax.lexer import unquote
from statecert.syntax.tree import Element

_WORD = r"\w[\w\u0300-\u036f]*+(?:[-.]\w++)*+"
_WORDS = re.compile(rf"({_WORD}(?:\s++{_WORD})*+)(?:\(\))?")
_CALL = re.compile(rf"({_WORD})\(.+\)")
_PHRASE = re.compile(r"""(?:[^\[\]{}()<>=≤≥≠&|/;,]|\([^\[\]{}()<>=≤≥≠&|/;]*\))+""")
_HIDDEN_CLAUSE = re.compile(r"^!|[\s(](?:if|unless|when|do|after\s+\d\w*)\b|\s'\s", re.IGNORECASE)
_OPERATOR_WORD = re.compile(r"\b(?:and|or|not|xor|implies|if|istype|hastype|as)\b|[-.]", re.IGNORECASE)
_MAY_ASSIGN = re.compile(r"(?<![<>=!])=(?!=)")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)+'|"(?:[^"\\]|\\.)+\"""")
_PRIORITY = re.compile(r"[(\[]\s*prio(?:rity)?\s*=\s*(-?\d{1,9})\s*[)\]]|^priority\s*=\s*(-?\d{1,9})\b")
_TIMING = re.compile(r"(after|every|when)(?:\s*(?=\()|\s+|_(?=\d))|(at)\s*(?=\()", re.IGNORECASE)
_DURATION = re.compile(r"\(?\s*(\d{1,30}(?:\.\d{1,30})?)\s*\[?([^\W\d]+)\]?\s*\)?")
_UNITS = {
    spelling: unit
    for unit, words in {"ms": "msec millisecond", "s": "sec second", "min": "min minute", "h": "hr hour"}.items()
    for word in words.split()
    for spelling in (word, f"{word}s")
}
_STATEMENT_WORDS = frozenset("send assign if while for loop perform accept terminate raise defer".split())
_ROLE = re.compile(r"(?:on\s*)?(entry|exit|do)\s*[/:]", re.IGNORECASE)
_STAY = re.compile(r"(?:invariant\s+)?stay(?:\s+duration)?\s*<=")
_INTERNAL = re.compile(r"""(?:on )?\w+\s*[/\[(,]|\w+ via |[/\['"(]|(?:after|every|when) """)
_ENDS_IN_A_UNIT = re.compile(r"(?:after|every)\s+[\d.]+\s*\[[\w:]+\]")
_DEFERRAL = re.compile(r"defer\s+(.+)|(.+?)\s*/\s*defer")


def transitions_of(label: Span | None) -> list[tree.Transition]:
    """Without their ends. A label with several triggers gives one for each."""
    if label is None:
        return [tree.Transition()]
    refuse_directive(label, "as a comment")
    return _transitions(_without_semicolon(shown(label)))


def _without_semicolon(text: Fragment) -> Fragment:
    return text.cut(0, -1) if text.text.endswith(";") else text


def _transitions(text: Fragment) -> list[tree.Transition]:
    found = tree.Transition()
    if ranked := _PRIORITY.search(text.text):
        found = found._replace(priority=tree.Literal(text.cut(*ranked.span()).span, int(ranked[1] or ranked[2])))
        text = text._replace(text=text.text.replace(ranked[0], " " * len(ranked[0]), 1)).cut(0)
    if slashes := text.outermost("/"):
        found, text = found._replace(effect=action_of(text.cut(slashes[0] + 1))), text.cut(0, slashes[0])
    guard: Fragment | None = None
    if text.text.startswith("if ") or text.text == "else":
        guard, text = text.cut(0 if text.text == "else" else 3), text.cut(0, 0)
    elif text.text.endswith("]") and (brackets := text.outermost("[")) and not _ENDS_IN_A_UNIT.fullmatch(text.text):
        guard, text = text.cut(brackets[-1] + 1, -1), text.cut(0, brackets[-1])
    elif text.outermost("<>=≤≥≠") and not (_TIMING.match(text.text) or _MAY_ASSIGN.search(text.text)):
        guard, text = text, text.cut(0, 0)
    if guard and guard.text in ("else", "otherwise", "default"):
        found = found._replace(is_else=True)
    elif guard:
        found = found._replace(guard=_condition(guard, "[ready && level > 3]"))
    triggers = [each for listed in text.split(",") for each in _alternatives(listed)]
    return [found._replace(trigger=_trigger(each)) for each in triggers] or [found]


def _alternatives(text: Fragment) -> list[Fragment]:
    """`Go or Stop`, `Go | Stop`. After `when`, they are part of the condition."""
    if (timing := _TIMING.match(text.text)) and timing[0].lower().startswith("when"):
        return [text]
    spaces = [each for each in text.outermost(" ") if text.text[each : each + 4].lower() == " or "]
    bounds = zip([0, *(each + 3 for each in spaces)], [*spaces, None], strict=True)
    return [each for start, end in bounds for each in text.cut(start, end).split("|")]


def _condition(text: Fragment, example: str) -> tree.Expression:
    """Several plain words, as in `[door closed]`, are one name."""
    words = text.text.split()
    if words[1:] and _WORDS.fullmatch(text.text) and not _OPERATOR_WORD.search(text.text):
        return tree.Name(text.span, (" ".join(words),))
    return _expression(text, "a condition", example)


def _expression(text: Fragment, what: str, example: str) -> tree.Expression:
    elements = parse_within("attribute a = (", text, ");", what, example, {"=": "=="})
    if len(elements) > 1 or elements[0].value is None:
        raise error(Code.E_SYNTAX, f"'{text.text}' is not {what}", text.span, f"write it like {example}")
    return elements[0].value


def _name(text: Fragment) -> tree.Name | None:
    """One word or several, or anything in quotes."""
    if words := _WORDS.fullmatch(text.text):
        return tree.Name(text.span, (" ".join(words[1].split()),))
    return tree.Name(text.span, (unquote(text.text),)) if _QUOTED.fullmatch(text.text) else None


def _event(text: Fragment) -> tree.Name:
    name = _name(text)
    if name is None and _PHRASE.fullmatch(text.text):
        name = tree.Name(text.span, (" ".join(text.text.split()),))
    if name is None or (not _QUOTED.fullmatch(text.text) and _HIDDEN_CLAUSE.search(text.text)):
        hint = "a label is 'Event [guard] / action'; put a condition in [ ], or any other name in quotes"
        raise error(Code.E_SYNTAX, f"'{text.text}' is not the name of an event", text.span, hint)
    return name


def _trigger(text: Fragment) -> tree.Accept:
    if timing := _TIMING.match(text.text):
        kind, rest = (timing[1] or timing[2]).lower(), text.cut(timing.end())
        argument = _condition(rest, "when(level > 3)") if kind == "when" else _duration(rest)
        return tree.Accept(text.span, kind, argument=argument)
    if through := re.fullmatch(r"(\w+)\s+via\s+(\w+)", text.text):
        event, port = (_event(text.cut(*through.span(group))) for group in (1, 2))
        return tree.Accept(text.span, "event", event, via=port)
    return tree.Accept(text.span, "event", _event(text))


def _duration(text: Fragment) -> tree.Expression:
    if found := _DURATION.fullmatch(text.text):
        unit = tree.Name(text.cut(*found.span(2)).span, (_UNITS.get(found[2], found[2]),))
        return tree.Quantity(text.span, tree.Literal(text.span, Fraction(found[1])), unit)
    return _expression(text, "a duration", "after(500 ms)")


def action_of(text: Fragment) -> Element:
    if text.text.startswith("{") and text.text.endswith("}"):
        text = text.cut(1, -1)
    steps = [step for each in text.split(",;") for step in _steps(each)]
    if len(steps) == 1 and steps[0].kind == "terminate":
        return steps[0]
    return Element("action", text.span, modifiers=frozenset({"sequence"}), body=tuple(steps))


def _steps(text: Fragment) -> tuple[Element, ...]:
    if text.text.split()[0] not in _STATEMENT_WORDS and (name := _name(text)):
        if name.parts[0] != unquote(text.text) and (gap := re.search(r"\s\s+", text.text)):  # once a line break
            return (*_steps(text.cut(0, gap.start())), *_steps(text.cut(gap.end())))
        return (Element("action", text.span, modifiers=frozenset({"perform"}), references=name),)
    if (call := _CALL.fullmatch(text.text)) and call[1] not in _STATEMENT_WORDS and len(text.outermost("(")) == 1:
        name = tree.Name(text.span, (call[1],))
        return (Element("action", text.span, modifiers=frozenset({"perform"}), references=name),)
    if text.text in ("defer", "raise"):
        raise error(
            Code.E_SYNTAX, f"'{text.text}' is not an action", text.span, "to defer, write 'State : defer Event'"
        )
    closing = "}" if text.text.endswith("}") else ";}"
    elements = parse_within("entry action {", text, closing, "an action", "Beep, n = n + 1, send Done to self")
    steps = elements[0].body
    if len(elements) > 1 or any(
        each.kind not in _STATEMENT_WORDS | {"action"} or each.kind == "defer" for each in steps
    ):
        raise error(Code.E_SYNTAX, f"'{text.text}' is not an action", text.span, "name one, assign or send")
    return steps


def members_of(line: Span) -> list[Element]:
    """What a line in a state adds to it. Words alone describe the state, and add nothing."""
    cuts = [0, *(found.start() for found in re.finditer(r"\\[nlr]|<br\s*/?>", line.text)), len(line.text)]
    parts = (shown(Span(line.source, line.start + a, line.start + b)) for a, b in pairwise(cuts))
    members: list[Element] = []
    for part in parts:
        found = _members(part)
        if members and part.text and not found:
            hint = "write all of an action on one line, and descriptions on lines of their own"
            raise error(Code.E_SYNTAX, "this may describe the state or go on with its action", part.span, hint)
        members += found
    return members


def _members(text: Fragment) -> list[Element]:
    if role := _ROLE.match(text.text):
        return [replace(action_of(text.cut(role.end())), span=text.span, modifiers=frozenset({role[1].lower()}))]
    if stay := _STAY.match(text.text):
        span = text.span
        spent = tree.Call(span, tree.Name(span, ("DurationOf",)), (tree.Argument(None, tree.Name(span, ("that",))),))
        bound = tree.Binary(span, "<=", spent, _duration(text.cut(stay.end())))
        return [Element("constraint", span, modifiers=frozenset({"assert"}), result=bound)]
    if deferral := _DEFERRAL.fullmatch(text.text):
        events = text.cut(*deferral.span(1 if deferral[1] else 2)).split(",")
        return [Element("defer", text.span, detail=tree.Names(tuple(map(_event, events))))]
    if not re.search(r"[/\[=]|\+\+|\w--$|^stay\s*<|^(?:entry|exit|do)\s+\w+$", text.text):
        return []
    if not _INTERNAL.match(text.text):
        hint = "write 'entry / action' or 'Event [guard] / action', or move a description to a note"
        raise error(Code.E_SYNTAX, "this line is neither plain words nor behaviour", text.span, hint)
    is_on = re.match(r"on \w", text.text) is not None
    return [Element("transition", text.span, detail=each) for each in _transitions(text.cut(3 * is_on))]
