"""Checks the names in labels against what the whole diagram has."""

import re
from collections.abc import Iterator

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.vocabulary import Vocabulary
from statecert.syntax.tree import Element


def settle_prose(root: Element, known: Vocabulary) -> Iterator[Diagnostic]:
    """Gives what is misleading. An action that only shares its name with a state or an event becomes opaque."""
    parts = list(tree.everything_in(root))
    others = {each.name for each in parts if isinstance(each, Element) and each.kind in ("state", "part", "item")}
    for part in parts:
        if isinstance(part, tree.Transition) and part.effect and part.trigger:
            _check_slash(part.trigger, part.effect, known)
    for part in parts:
        if isinstance(part, tree.Accept) and isinstance(part.event, tree.Name) and _is_unquoted(part.event.span):
            words = part.event.parts[0]
            if re.sub(r"^(?:not|no) ", "", words) in known.is_input or (" " in words and known.changeable_in(words)):
                yield _problem(
                    part.span, "is read as an event, but names data", "put a condition in [ ], or an event in quotes"
                )
        elif isinstance(part, Element) and "perform" in part.modifiers and isinstance(part.references, tree.Name):
            name, written = part.references.parts[-1], part.references.span
            text = written.text if _is_unquoted(written) else ""
            if name in known.actions and re.search(r"\(.*\w.*\)$", text):
                yield _problem(written, "passes arguments to a declared action", "write its steps in the label instead")
            elif changed := known.changeable_in(text):
                hint = f"assign it, as in '{changed} = ...'; or put the words in quotes if they change nothing"
                yield _problem(written, f"names {changed}, but would not change it", hint)
            elif (raised := re.fullmatch(r"(?:raise|defer)\s+(\w+)", text)) and raised[1] in known.events:
                hint = f"write 'send {raised[1]} to self' or 'State : defer {raised[1]}', or put the words in quotes"
                yield _problem(written, f"would do nothing to the event {raised[1]}", hint)
            elif name in others - known.actions:
                part.name, part.name_span, part.references, part.modifiers = name, written, None, frozenset()


def _check_slash(trigger: tree.Accept, effect: Element, known: Vocabulary) -> None:
    """`Abort/Cancel` may mean either event."""
    for step in effect.body:
        name = step.span.text
        if "perform" in step.modifiers and name in known.events - known.actions and name != trigger.span.text:
            hint = f"write '{trigger.span.one_line}, {name}' for either event, or 'send {name} to self'"
            known.warn(step.span, "is an event elsewhere, but after a '/' it is an action that does nothing", hint)


def _is_unquoted(written: Span) -> bool:
    return not written.text.startswith(("'", '"'))


def _problem(place: Span, what: str, hint: str) -> Diagnostic:
    return Diagnostic(Code.E_SYNTAX, f"'{place.one_line}' {what}", place, help=hint)
