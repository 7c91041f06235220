"""The lines in a state: its actions, internal transitions, deferrals and stays, or else a description."""

import re
from collections.abc import Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.fragments import Fragment, shown
from statecert.syntax.diagrams.labels import event_in, transitions_in
from statecert.syntax.diagrams.steps import action_of, only_if
from statecert.syntax.diagrams.vocabulary import Vocabulary
from statecert.syntax.diagrams.words import QUOTED, WORD, duration, guard
from statecert.syntax.directives import SIGN_OF_A_STAY
from statecert.syntax.tree import Element

_ROLES = {"entry": "entry", "enter": "entry", "entering": "entry", "exit": "exit", "leaving": "exit", "do": "do"}
_ROLE = re.compile(rf"(?:on[\s_]*)?({'|'.join(_ROLES)})\s*(?:\[(.*?)\]\s*)?[/:]", re.IGNORECASE)
_STAY = re.compile(r"(?:invariant\s+)?stays?(?:\s+duration)?\s*(?:<=|≤)", re.IGNORECASE)
_DEFERRAL = re.compile(r"defer\s+(.+)|(.+?)\s*/\s*defer")
_MARK = re.compile(r"(?i:internal)\s*:|(?:on|event) (?=\w.*[/\[])")
_REMARK = re.compile(r"(?:comment|note|description)\s*[/:]", re.IGNORECASE)
_TRIGGER = rf"(?:(?:after|every|when) [^/,\[]++|(?:{QUOTED.pattern}|{WORD})(?:\s*\(.*?\)| via \w+)?)"
_AFTER_TRIGGER = rf"\[.*\]\s*/.*|(?<=.)\[[^\]]*\]|(?:(?<=\s)|^)/.*|/(?:\s.*|\{{.*|{WORD}(?:\(.*\))?;?|)"
_INTERNAL = re.compile(rf"(?:{_TRIGGER}(?:\s*,\s*{_TRIGGER})*+\s*)?(?:\(prio.*?\)\s*)?(?:{_AFTER_TRIGGER})")
_BREAK = re.compile(r"\\[nlr]|<br\s*/?>")


def members_of(line: Span, known: Vocabulary) -> list[Element]:
    """What a line in a state adds to it. A description adds nothing."""
    return [member for part in _parts(line) if part.text for member in _members(part, known)]


def claims_in(title: Span) -> list[Span]:
    """Its rows that state a stay or, below the first, an action. They are drawn like any line in the state."""
    rows = enumerate(_parts(title))
    return [row.span for number, row in rows if SIGN_OF_A_STAY.search(row.text) or (number and _ROLE.match(row.text))]


def _parts(line: Span) -> Iterator[Fragment]:
    """A line break ends a part, unless that is plainly unfinished."""
    start, end, depth, quotes = line.start, line.start, 0, 0
    for found in _BREAK.finditer(line.source.text, line.start, line.end):
        row, end = shown(Span(line.source, end, found.start())).text, found.start()
        depth, quotes = depth + sum(map(row.count, "{(")) - sum(map(row.count, "})")), quotes + row.count('"')
        if depth <= 0 and quotes % 2 == 0 and not row.endswith(("/", ",")):
            yield shown(Span(line.source, start, end))
            start, depth = end, 0
    yield shown(Span(line.source, start, line.end))


def _members(text: Fragment, known: Vocabulary) -> list[Element]:
    if SIGN_OF_A_STAY.search(text.text) and not (_is_marked_as_prose(text) or _STAY.match(text.text)):
        hint = "give it a line of its own, as in 'stay <= 50 ms', or put a description in quotes"
        raise error(Code.E_SYNTAX, "this line may bound the stay in its state", text.span, hint)
    role = _ROLE.match(text.text)
    if role and role[1] not in known.events - {"entry", "exit", "do", "Entry", "Exit", "Do"}:
        action = action_of(text.cut(role.end()), known)
        action = only_if(guard(text.cut(*role.span(2)), known), action) if role[2] else action
        return [replace(action, span=text.span, modifiers=action.modifiers | {_ROLES[role[1].lower()]})]
    if stay := _STAY.match(text.text):
        span = text.span
        spent = tree.Call(span, tree.Name(span, ("DurationOf",)), (tree.Argument(None, tree.Name(span, ("that",))),))
        bound = tree.Binary(span, "<=", spent, duration(text.cut(stay.end()), known))
        return [Element("constraint", span, modifiers=frozenset({"assert"}), result=bound)]
    if deferral := _DEFERRAL.fullmatch(text.text):
        events = text.cut(*deferral.span(1 if deferral[1] else 2)).split(",")
        return [Element("defer", text.span, detail=tree.Names(tuple(map(event_in, events))))]
    mark = _MARK.match(text.text)
    rest = text.cut(mark.end()) if mark else text
    if rest.outermost("/[") and not _REMARK.match(text.text) and (mark or _is_internal(text, known)):
        return [Element("transition", text.span, detail=each) for each in transitions_in(rest, known)]
    _check_is_a_description(text, known)
    return []


def _is_internal(text: Fragment, known: Vocabulary) -> bool:
    trigger = " ".join(text.cut(0, text.outermost("/[")[0]).text.split())
    is_formal = re.fullmatch(r"\w+", trigger) and not known.may_be_prose(text.text)
    return bool(trigger in known.events or is_formal or _INTERNAL.fullmatch(text.text))


def _is_marked_as_prose(text: Fragment) -> bool:
    return bool(QUOTED.fullmatch(text.text) or _REMARK.match(text.text))


def _check_is_a_description(text: Fragment, known: Vocabulary) -> None:
    if _is_marked_as_prose(text):
        return
    words = text.text.removesuffix(";").split()
    is_action = known.actions.intersection(words[-1:]) and all(each.lower() in _ROLES for each in words[:-1])
    is_formal = re.search(r"[/\[=(]|\+\+|--|\bsend\b", text.text) and not known.may_be_prose(text.text)
    if is_action or is_formal or known.changeable_in(text.text):
        hint = "write 'entry / action' or 'Event [guard] / action', or put a description in quotes"
        raise error(Code.E_SYNTAX, "this line may describe the state, or say what it does", text.span, hint)
