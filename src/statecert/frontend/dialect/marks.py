"""The directives that say of a state or a transition what standard SysML and Mermaid have no words for."""

from statecert.base.diagnostics import Code, error
from statecert.syntax import tree
from statecert.syntax.directives import TRANSITION_MARKS, Directive, items
from statecert.syntax.lexer import unquote
from statecert.syntax.tree import Element

WORDS = TRANSITION_MARKS | {"priority", "final"}
_FITTING = {"every": "with 'after'", "internal": "from a state to itself", "terminate": "to done"}


def mark(element: Element, directive: Directive) -> None:
    if directive.word == "final":
        directive.match("", "with nothing after it")
        element.modifiers |= {"final"}
    elif isinstance(element.detail, tree.Transition):
        element.detail = _marked(element.detail, directive)
    else:
        raise error(Code.E_DIRECTIVE, f"@fsm:{directive.word} must stand before a transition", directive.span)


def _marked(detail: tree.Transition, directive: Directive) -> tree.Transition:
    word, source, trigger, target = directive.word, detail.source, detail.trigger, detail.target
    if word == "history":
        (depth,) = directive.match(r"(?:\w+\s*=\s*|=\s*)?(deep|shallow)?", "deep, or @fsm:history shallow")
        return detail._replace(history=depth.text.lower() if depth else "shallow")
    if word == "priority":
        (number,) = directive.match(r"(?:priority)?\s*=?\s*(-?\d{1,9})", "N")
        rank = tree.Literal(directive.span, int(number.text if number else 0))
        if isinstance(detail.priority, tree.Literal) and detail.priority.value != rank.value:
            raise error(Code.E_TYPE, "this transition has two priorities", directive.span)
        return detail._replace(priority=detail.priority or rank)
    directive.match("", "with nothing after it")
    if word == "every" and trigger and trigger.kind == "after":
        return detail._replace(trigger=trigger._replace(kind="every"))
    if word == "internal" and source and target and source.span.text == target.span.text:
        return detail._replace(target=None)
    if word == "terminate" and target and tree.last_name(target) in ("done", tree.DONE):
        return detail._replace(target=tree.Name(target.span, (tree.TERMINATE,)))
    raise error(Code.E_DIRECTIVE, f"@fsm:{word} must stand before a transition {_FITTING[word]}", directive.span)


def deferral(directive: Directive) -> Element:
    if not (listed := items(directive.arguments)):
        raise directive.malformed("[Event, Event]")
    names = (tree.Name(each, (unquote(each.text) if each.text.startswith("'") else each.text,)) for each in listed)
    return Element("defer", directive.span, detail=tree.Names(tuple(names)))
