"""Labels in plain words, once it is known what the diagram declares. Words must not pass for what they do not do."""

import re
from collections.abc import Iterable, Iterator

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.directives import Directive
from statecert.syntax.tree import Element


def settle_prose(root: Element, directives: Iterable[Directive]) -> Iterator[Diagnostic]:
    """Gives what is misleading. An action that only shares its name with a state or an event becomes opaque."""
    parts = list(tree.everything_in(root))
    named = [each for each in parts if isinstance(each, Element) and each.name]
    is_input = {each.name: "in" in each.modifiers for each in named if each.kind == "attribute"}
    for directive in directives:
        text = directive.arguments.text
        if directive.word in ("var", "port") and (found := re.search(r'\bname\s*=\s*"?(\w+)', text)):
            is_input[found[1]] = directive.word == "port" and not re.search(r'\bdir\w*\s*=\s*"?(?:in)?out', text)
    actions = {each.name for each in named if each.kind == "action"}
    others = {each.name for each in named if each.kind in ("state", "part", "item")} - actions
    for part in parts:
        if isinstance(part, tree.Accept) and isinstance(part.event, tree.Name) and _is_unquoted(part.event.span):
            if re.sub(r"^(?:not|no) ", "", part.event.parts[0]) in is_input:
                yield _problem(part.span, "is read as an event, but names data", "put a condition in [ ]")
        elif isinstance(part, Element) and "perform" in part.modifiers and isinstance(part.references, tree.Name):
            name, written = part.references.parts[-1], part.references.span
            words = re.findall(r"\w+", re.sub(r'"[^"]*"', "", written.text)) if _is_unquoted(written) else []
            if name in actions and words[1:] and written.text.endswith(")"):
                yield _problem(written, "passes arguments to a declared action", "write its steps in the label instead")
            elif changed := next((each for each in words if is_input.get(each) is False), None):
                hint = f"assign it, as in '{changed} = ...'; or put the words in quotes if they change nothing"
                yield _problem(written, f"names {changed}, but would not change it", hint)
            elif name in others:
                part.name, part.name_span, part.references, part.modifiers = name, written, None, frozenset()


def _is_unquoted(written: Span) -> bool:
    return not written.text.startswith(("'", '"'))


def _problem(place: Span, what: str, hint: str) -> Diagnostic:
    return Diagnostic(Code.E_SYNTAX, f"'{place.one_line}' {what}", place, help=hint)
