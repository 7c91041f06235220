"""What a diagram declares, which decides how its words are read. Words must not pass for what they do not do."""

import re
from collections.abc import Iterator
from contextlib import suppress

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.base.source import Span
from statecert.base.spelling import is_near_miss
from statecert.syntax import tree
from statecert.syntax.diagrams.drawing import Arrow, Drawing, Remark
from statecert.syntax.diagrams.fragments import Fragment, parse_within, shown
from statecert.syntax.directives import trimmed
from statecert.syntax.tree import Element

_DECLARATION = re.compile(r"@\s*fsm\s*:\s*(?:(declare)\b|(var|port)\s+(?:(\w++)(?!\s*=))?)", re.IGNORECASE)
_IN_QUOTES = re.compile(r'"[^"]*"')
_STAYS_INSIDE = re.compile(r"\bsend\s.*\bto\s+(?:self|this)\b|^(?:raise|defer)$")


def declarations_in(arguments: Span) -> tuple[Element, ...]:
    """Of `@fsm:declare`."""
    text = trimmed(arguments, ";")
    written, closing = Fragment(text.source, text.start, text.text), "" if text.text.endswith("}") else ";"
    return parse_within("", written, closing, "a SysML declaration", "attribute n : Integer := 0")


class Vocabulary:
    def __init__(self, drawing: Drawing) -> None:
        self.states = {*drawing.boxes, *drawing.labels.values()}
        self.is_input: dict[str, bool] = {}  # of each declared variable
        self.actions: set[str] = set()
        self.names: set[str] = set()  # of all that is declared
        self.events: set[str] = set()  # as the arrows spell them
        self.warnings: list[Diagnostic] = []
        for statement in drawing.statements:
            if isinstance(statement, Remark):
                with suppress(InputError):  # reading it in its turn reports that
                    self._add(statement.text)
            elif isinstance(statement, Arrow) and statement.label:
                triggers = re.split(r"[/\[]", shown(statement.label).text)[0]
                self.events.update(" ".join(each.split()) for each in re.split(r"[,|]| or ", triggers) if each.strip())
        self.names.update(self.is_input)

    def _add(self, directive: Span) -> None:
        if not (found := _DECLARATION.match(directive.text)):
            return
        if found[1]:
            declared = declarations_in(Span(directive.source, directive.start + found.end(), directive.end))
            for each in (inner for outer in declared for inner in tree.elements_in(outer)):
                self.names.add(each.name or "")
                if each.name and each.kind == "attribute" and not each.is_definition:
                    self.is_input[each.name] = "in" in each.modifiers
                elif each.name and each.kind == "action":
                    self.actions.add(each.name)
        elif name := found[3] or "".join(re.findall(r'\bname\s*=\s*"?(\w+)', directive.text)[:1]):
            is_output = re.search(r'\bdir\w*\s*=\s*"?(?:in)?out', directive.text)
            self.is_input[name] = found[2].lower() == "port" and not is_output

    def is_like_a_name(self, word: str) -> bool:
        return word in self.names or any(is_near_miss(word, each) for each in self.names)

    def variables_in(self, text: str) -> Iterator[str]:
        return (each for each in re.findall(r"\w+", _IN_QUOTES.sub("", text)) if each in self.is_input)

    def changeable_in(self, text: str) -> str | None:
        return next((each for each in self.variables_in(text) if not self.is_input[each]), None)

    def may_be_prose(self, text: str) -> bool:
        """Of text that does not parse. If it names what the diagram declares, it was meant to."""
        is_call = not self.actions.isdisjoint(re.findall(r"(\w+)\(", text))
        return not (is_call or _STAYS_INSIDE.search(text) or any(self.variables_in(text)))

    def warn(self, place: Span, what: str, hint: str) -> None:
        self.warnings.append(Diagnostic(Code.W_FREE_NAME, f"'{place.one_line}' {what}", place, help=hint))
