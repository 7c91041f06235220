"""The text on an arrow: `Event [guard] / action`, or else an event named by its words."""

import re
from contextlib import suppress

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.drawing import refuse_directive
from statecert.syntax.diagrams.fragments import Fragment, shown
from statecert.syntax.diagrams.steps import action_of
from statecert.syntax.diagrams.vocabulary import Vocabulary
from statecert.syntax.diagrams.words import QUOTED, as_words, condition, duration, guard, name_in

_PHRASE = re.compile(r"""(?:[^\[\]{}()<>=≤≥≠&|/;,]|\([^\[\]{}()<>=≤≥≠&|/;]*\))+""")
_HIDDEN_CLAUSE = re.compile(r"^!|[\s(](?:if|unless|when|do|after\s+\d\w*)\b|\s'\s", re.IGNORECASE)
_LOOKS_FORMAL = re.compile(r"[\[<>=≤≥≠]|&&|\b(?:if|unless|when|after|every)\b", re.IGNORECASE)
_CONDITION_SIGN = re.compile(r"^!|^\(.*[<>=≤≥≠].*\)$|&&|\|\|")
_MAY_ASSIGN = re.compile(r"(?<![<>=!])=(?!=)")
_PRIORITY = re.compile(r"[(\[]\s*prio(?:rity)?\s*=\s*(-?\d{1,9})\s*[)\]]|^priority\s*=\s*(-?\d{1,9})\b")
_TIMING = re.compile(r"(after|every|when)(?:\s*(?=\()|\s+|_(?=\d))|(at)\s*(?=\()", re.IGNORECASE)
_ENDS_IN_A_UNIT = re.compile(r"(?:after|every)\s+[\d.]+\s*\[[\w:]+\]")
_SLASHED_WORD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) /\S+|\b(?:I/O|N/A|and/or)\b|\w://\S+|(?<!\S)/[\w-]+/\S*")
# What follows a comma or an `or` there says more of the trigger, and is no other one.
_QUALIFIED = re.compile(
    r",\s*(?:if|unless|while|provided|but|only)\s"
    r"|\b(?:after|every)\b.*(?:,|\sor)\s*(?:more|longer|later|less|sooner|earlier|so|roughly|at\s+\w+|\d[\d.]*\s*\w*)\b",
    re.IGNORECASE,
)
_STRAY_GUARD = re.compile(r"^\[|\s\[[^\[\]]*\]$")
_OTHERWISE = ("else", "otherwise", "default")


def transitions_of(label: Span | None, known: Vocabulary) -> list[tree.Transition]:
    """Without their ends. A label with several triggers gives one for each."""
    if label is None:
        return [tree.Transition()]
    refuse_directive(label, "as a comment")
    text = shown(label)
    return transitions_in(text.cut(0, -1) if text.text.endswith(";") else text, known)


def transitions_in(text: Fragment, known: Vocabulary) -> list[tree.Transition]:
    found = tree.Transition()
    if ranked := _PRIORITY.search(text.text):
        found = found._replace(priority=tree.Literal(text.cut(*ranked.span()).span, int(ranked[1] or ranked[2])))
        text = text._replace(text=text.text.replace(ranked[0], " " * len(ranked[0]), 1)).cut(0)
    (text, action), written = _before_and_after_slash(text), None
    if not _ENDS_IN_A_UNIT.fullmatch(text.text):
        text, written = without_guard(text)
    if action and not written and not _parses(action, known):  # Boost.MSM writes the guard last
        action, written = without_guard(action)
    if action and _STRAY_GUARD.search(action.text) and not _parses(action, known):
        hint = "a label is 'Event [guard] / action'; put the words in quotes if they are no guard"
        raise error(Code.E_SYNTAX, f"'{action.text}' has a guard where an action is expected", action.span, hint)
    if not written and (text.text.startswith("if ") or text.text == "else"):
        text, written = text.cut(0, 0), text.cut(0 if text.text == "else" else 3)
    if written and written.text in _OTHERWISE:
        found = found._replace(is_else=True)
    elif written:
        found = found._replace(guard=guard(written, known))
    elif alone := _bare_condition(text, known):
        found, text = found._replace(guard=alone), text.cut(0, 0)
    found = found._replace(effect=action_of(action, known) if action else None)
    return [found._replace(trigger=each) for each in _triggers(text, known)] or [found]


def _before_and_after_slash(text: Fragment) -> tuple[Fragment, Fragment | None]:
    plain = text._replace(text=_SLASHED_WORD.sub(lambda each: each[0].replace("/", "_"), text.text))
    slashes = plain.outermost("/")
    return (text.cut(0, slashes[0]), text.cut(slashes[0] + 1)) if slashes else (text, None)


def without_guard(text: Fragment) -> tuple[Fragment, Fragment | None]:
    brackets = text.outermost("[") if text.text.endswith("]") else []
    return (text.cut(0, brackets[-1]), text.cut(brackets[-1] + 1, -1)) if brackets else (text, None)


def _parses(action: Fragment, known: Vocabulary) -> bool:
    with suppress(InputError):
        return bool(action_of(action, known, takes_prose=False))
    return False


def _bare_condition(text: Fragment, known: Vocabulary) -> tree.Expression | None:
    """A label such as `n < 0`."""
    has_sign = text.outermost("<>=≤≥≠") or _CONDITION_SIGN.search(text.text)
    if not has_sign or QUOTED.fullmatch(text.text) or _TIMING.match(text.text) or _MAY_ASSIGN.search(text.text):
        return None
    if not text.outermost("<>=≤≥≠&!") and known.events.issuperset(each.text for each in text.split("|")):
        if known.may_be_prose(text.text) and "(" not in text.text:
            return None  # as in `Go || Stop`
    try:
        return condition(text, known)
    except InputError:
        if known.may_be_prose(text.text):
            return None
        raise


def _triggers(text: Fragment, known: Vocabulary) -> list[tree.Accept]:
    if _QUALIFIED.search(text.text):
        return [_trigger(text, known)]
    return [_trigger(each, known) for listed in text.split(",") for each in _alternatives(listed)]


def _alternatives(text: Fragment) -> list[Fragment]:
    """`Go or Stop`, `Go | Stop`. After `when`, they are part of the condition."""
    if (timing := _TIMING.match(text.text)) and timing[0].lower().startswith("when"):
        return [text]
    spaces = [each for each in text.outermost(" ") if text.text[each : each + 4].lower() == " or "]
    bounds = zip([0, *(each + 3 for each in spaces)], [*spaces, None], strict=True)
    return [each for start, end in bounds for each in text.cut(start, end).split("|")]


def event_in(text: Fragment) -> tree.Name:
    is_name = name_in(text) or _PHRASE.fullmatch(text.text)
    if not is_name or (not QUOTED.fullmatch(text.text) and _HIDDEN_CLAUSE.search(text.text)):
        hint = "a label is 'Event [guard] / action'; put a condition in [ ], or any other name in quotes"
        raise error(Code.E_SYNTAX, f"'{text.text}' is not the name of an event", text.span, hint)
    return as_words(text)


def _trigger(text: Fragment, known: Vocabulary) -> tree.Accept:
    try:
        return _formal_trigger(text, known)
    except InputError:
        if not known.may_be_prose(text.text):
            raise
    if _LOOKS_FORMAL.search(text.text):
        hint = "write 'Event [guard] / action' or 'after(500 ms)' to say more, or put the words in quotes"
        known.warn(text.span, "is read as the name of an event, which may come at any time", hint)
    return tree.Accept(text.span, "event", as_words(text))


def _formal_trigger(text: Fragment, known: Vocabulary) -> tree.Accept:
    if timing := _TIMING.match(text.text):
        kind, rest = (timing[1] or timing[2]).lower(), text.cut(timing.end())
        return tree.Accept(text.span, kind, argument=(condition if kind == "when" else duration)(rest, known))
    if (through := re.fullmatch(r"(\w+)\s+via\s+(\w+)", text.text)) and known.is_like_a_name(through[2]):
        event, port = (event_in(text.cut(*through.span(group))) for group in (1, 2))
        return tree.Accept(text.span, "event", event, via=port)
    return tree.Accept(text.span, "event", event_in(text))
