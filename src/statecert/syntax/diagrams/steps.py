"""The action of a label, or of a line in a state."""

import re

from statecert.base.diagnostics import Code, InputError, error
from statecert.syntax import tree
from statecert.syntax.diagrams.fragments import Fragment, parse_within
from statecert.syntax.diagrams.vocabulary import Vocabulary
from statecert.syntax.diagrams.words import WORD, as_words, name_in
from statecert.syntax.lexer import unquote
from statecert.syntax.tree import Element

_CALL = re.compile(rf"({WORD})\(.+\)")
_STATEMENT_WORDS = frozenset("send assign if while for loop perform terminate".split())
_STEP_KINDS = _STATEMENT_WORDS | {"action"}
_SEQUENCE = frozenset({"sequence"})


def action_of(text: Fragment, known: Vocabulary, takes_prose: bool = True) -> Element:
    if text.text.startswith("{") and text.text.endswith("}"):
        text = text.cut(1, -1)
    steps: list[Element] = []
    for each in text.split(",;"):
        try:
            steps += _steps(each, known)
        except InputError:
            if not (takes_prose and known.may_be_prose(each.text)):
                raise
            steps.append(_performed(each, as_words(each)))
    if len(steps) == 1 and steps[0].kind == "terminate":
        return steps[0]
    return Element("action", text.span, modifiers=_SEQUENCE, body=tuple(steps))


def only_if(condition: tree.Expression, action: Element) -> Element:
    step = Element("if", action.span, detail=tree.If(condition, action, None))
    return Element("action", action.span, modifiers=_SEQUENCE, body=(step,))


def _performed(text: Fragment, name: tree.Name) -> Element:
    return Element("action", text.span, modifiers=frozenset({"perform"}), references=name)


def _steps(text: Fragment, known: Vocabulary) -> tuple[Element, ...]:
    first, *others = text.text.split()
    if first in ("defer", "raise") and not others:
        hint = "to defer, write 'State : defer Event'"
        raise error(Code.E_SYNTAX, f"'{text.text}' is not an action", text.span, hint)
    is_statement = first in _STATEMENT_WORDS and not (first == "terminate" and others)
    if not is_statement and (name := name_in(text)):
        if name.parts[0] != unquote(text.text) and (gap := re.search(r"\s\s+", text.text)):  # once a line break
            return (*_steps(text.cut(0, gap.start()), known), *_steps(text.cut(gap.end()), known))
        return (_performed(text, name),)
    if (call := _CALL.fullmatch(text.text)) and call[1] not in _STATEMENT_WORDS and len(text.outermost("(")) == 1:
        return (_performed(text, tree.Name(text.span, (call[1],))),)
    closing = "}" if text.text.endswith("}") else ";}"
    elements = parse_within("entry action {", text, closing, "an action", "Beep, n = n + 1, send Done to self")
    steps = elements[0].body
    if len(elements) > 1 or any(each.kind not in _STEP_KINDS or each.value for each in steps):
        raise error(Code.E_SYNTAX, f"'{text.text}' is not an action", text.span, "name one, assign or send")
    return steps
