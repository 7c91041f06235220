"""Turns a drawing into the elements of a state definition, and ties each directive to its element."""

import re
from collections import defaultdict
from functools import reduce

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.diagrams.drawing import (
    END_POINT,
    Arrow,
    Block,
    Declaration,
    Drawing,
    Inscription,
    Remark,
    split_history,
)
from statecert.syntax.diagrams.inscriptions import claims_in, members_of
from statecert.syntax.diagrams.labels import transitions_of
from statecert.syntax.diagrams.nesting import Nesting
from statecert.syntax.diagrams.prose import settle_prose
from statecert.syntax.diagrams.pseudostates import settle_histories, settle_pseudostates
from statecert.syntax.diagrams.vocabulary import Vocabulary, declarations_in
from statecert.syntax.directives import PROPERTY_WORDS, TRANSITION_MARKS, WORDS, Directive, parse_directive
from statecert.syntax.tree import Element, Placement

_OWN_WORDS = frozenset({"name", "fsm", "declare", "behaviour", "parallel", "machines", "trans", "local", "submachine"})
_BEFORE_ARROWS = TRANSITION_MARKS | {"priority", "trans"}


class Assembly:
    def __init__(self, drawing: Drawing, name: str) -> None:
        self._drawing = drawing
        heading = Span(drawing.span.source, drawing.span.start, drawing.span.start + 1)
        self.root = Element("state", drawing.span, is_definition=True, name=drawing.title or name, name_span=heading)
        settle_pseudostates(drawing)
        self._nesting = Nesting(drawing, self.root)
        self._remembering = settle_histories(drawing, self._nesting.home)
        self._members = self._nesting.members
        self._waiting: list[tuple[Directive, Block]] = []  # directives that speak of what follows them
        self._branches: dict[str, list[Element]] = defaultdict(list)  # of each choice
        self.placements: list[Placement] = []
        self._known = Vocabulary(drawing)
        self.warnings = self._known.warnings
        problems: list[Diagnostic] = []
        for statement in drawing.statements:
            try:
                if isinstance(statement, Arrow):
                    self._add_arrow(statement)
                elif isinstance(statement, Inscription):
                    self._read_inscription(statement)
                elif isinstance(statement, Remark):
                    self._add_directive(statement)
                elif isinstance(statement, Declaration) and statement.name in self._nesting.states:
                    self._attach(self._nesting.states[statement.name], statement.block)
            except InputError as failure:
                problems += failure.diagnostics
                self._waiting.clear()
        if problems:
            raise InputError(*problems)
        self._finish()
        if problems := list(settle_prose(self.root, self._known)):
            raise InputError(*sorted(problems, key=lambda each: each.span.start if each.span else 0))

    def _finish(self) -> None:
        for directive, block in self._waiting:
            owner = self._nesting.owner.get(block, self.root)
            if directive.word != "req":
                raise _misplaced(directive)
            self.placements.append(Placement(directive, self._nesting.above[owner], owner))
        for branches in self._branches.values():
            _leave_open(branches, self._known)
        self.placements.sort(key=lambda each: each.directive.span.start)
        if self.root.kind == "part":
            self._share_out_transitions()
        for owner, members in self._members.items():
            owner.body = tuple(members)

    def _share_out_transitions(self) -> None:
        """Under `@fsm:machines`, each belongs to the machine that it starts in."""
        for member in list(self._members[self.root]):
            if isinstance(member.detail, tree.Transition) and isinstance(source := member.detail.source, tree.Name):
                if source.parts[0] not in self._nesting.states:
                    raise error(Code.E_SYNTAX, "under @fsm:machines every machine starts by itself", member.span)
                self._members[self.root].remove(member)
                self._members[self._nesting.states[source.parts[0]]].append(member)

    def _state(self, name: str, place: Span) -> Element:
        if name not in self._nesting.states:
            hint = did_you_mean(name, self._nesting.states)
            raise error(Code.E_UNKNOWN_NAME, f"the diagram has no state {name}", place, hint)
        return self._nesting.states[name]

    def _owner(self, block: Block) -> Element:
        if block not in self._nesting.owner:
            raise error(Code.E_UNSUPPORTED, "a body for a pseudostate is not supported", block.span)
        return self._nesting.owner[block]

    def _attach(self, target: Element | Directive, block: Block, *others: Element) -> None:
        """Gives the target the directives that wait in its block."""
        kind = target.kind if isinstance(target, Element) else "property"
        takes = {"req", *{"state": ["final"], "transition": _BEFORE_ARROWS}.get(kind, ())}
        for directive, place in list(self._waiting):
            if place is block and directive.word in takes:
                self._waiting.remove((directive, place))
                around = self._nesting.above[self._owner(block)]
                for each in (target, *others):
                    if directive.word == "trans" and isinstance(each, Element):
                        _identify(each, directive)
                    else:
                        self.placements.append(Placement(directive, around, each))
            elif place is block and kind != "property":
                raise _misplaced(directive)

    def _add_arrow(self, arrow: Arrow) -> None:
        nesting, boxes = self._nesting, self._drawing.boxes
        (first, last), resumes, history = arrow.ends, split_history(arrow.source)[1], split_history(arrow.target)[1]
        start, end = (boxes[name].kind if name in boxes else "state" for name in (first, last))
        if resumes or start in ("shallow", "deep", "end") or end == "start":
            hint = "with no history, a state is entered at its initial substate; let both arrows lead to one state"
            hint = hint if "end" not in (start, end) and end != "start" else "nothing leads to a start or from an end"
            raise error(Code.E_UNSUPPORTED, "an arrow in this direction is not supported", arrow.span, hint)
        here = self._owner(arrow.block)
        ends_here = last == END_POINT or end == "end"
        owner = self._owner(nesting.home[last]) if end == "end" else here if ends_here else self.root
        if first == END_POINT or start == "start":
            owner = self._owner(nesting.home[first]) if start == "start" else here
            source = tree.Name(arrow.source, (tree.START,))
            if all(each.name != tree.START for each in self._members[owner]):
                self._members[owner].append(Element("reference", arrow.source, name=tree.START))
        else:
            source = nesting.reference(nesting.states[first], arrow.source)
        if ends_here:
            target = tree.Name(arrow.target, (tree.DONE,))
        else:
            resumed = self._owner(nesting.home[last]) if end in ("shallow", "deep") else here if not last else None
            if resumed is self.root:
                raise error(Code.E_UNSUPPORTED, "history outside every state is not supported", arrow.target)
            history = end if end in ("shallow", "deep") else history or self._remembering.get(last)
            target = nesting.reference(resumed or nesting.states[last], arrow.target)
        elements = []
        for detail in transitions_of(arrow.label, self._known):
            is_final = detail.effect is not None and detail.effect.kind == "terminate"
            detail = detail._replace(source=source, target=target, history=history)
            elements.append(Element("transition", arrow.span, detail=detail))
            if is_final and (first == END_POINT or not ends_here):
                raise error(Code.E_SYNTAX, "an arrow that terminates goes from a state to [*]", arrow.span)
            self._members[owner].append(elements[-1])
        if start in ("choice", "fork"):
            self._branches[first] += elements
        self._attach(elements[0], arrow.block, *elements[1:])

    def _read_inscription(self, inscription: Inscription) -> None:
        for text in claims_in(inscription.text) if inscription.is_title else [inscription.text]:
            self._inscribe(self._state(inscription.state, text), text, inscription.block)

    def _inscribe(self, state: Element, text: Span, block: Block) -> None:
        members = members_of(text, self._known)
        transitions = [each for each in members if isinstance(each.detail, tree.Transition)]
        for member in members:
            if isinstance(member.detail, tree.Transition):
                member.detail = member.detail._replace(source=self._nesting.reference(state, text))
            self._members[self.root if member in transitions else state].append(member)
        if linked := transitions or [each for each in members if each.kind == "constraint"]:
            self._attach(linked[0], block, *linked[1:])

    def _add_directive(self, remark: Remark) -> None:
        directive = parse_directive(remark.text, WORDS | _OWN_WORDS)
        word, rest = directive.word, directive.arguments
        owner = self._state(remark.state, remark.text) if remark.state else self._owner(remark.block)
        if word in ("parallel", "machines", "final"):
            directive.match("", "with nothing after it")
        if word in ("local", "submachine"):
            raise error(Code.E_UNSUPPORTED, f"@fsm:{word} is not supported", directive.span)
        if word in ("name", "fsm"):
            (name,) = directive.match(r'(?:name\s*=|=)?\s*"?([^"=]+)"?', "name=Pump")
            self.root.name = name.text if name else self.root.name
        elif word == "declare":
            declared = declarations_in(Span(rest.source, rest.start, directive.span.end))
            self._members[owner] += declared
            if declared and "assert" in declared[0].modifiers:
                self._attach(declared[0], remark.block)
        elif word == "behaviour":
            if not members_of(rest, self._known) or owner is self.root:
                raise directive.malformed("entry / action, in the body of a state")
            self._inscribe(owner, rest, remark.block)
        elif word == "parallel":
            owner.modifiers |= {"parallel"}
        elif word == "machines":
            self.root.kind = "part"
        elif word in ("req", "final") and remark.state:
            self.placements.append(Placement(directive, self._nesting.above[owner], owner))
        elif word in ("req", "final", *_BEFORE_ARROWS):
            self._waiting.append((directive, remark.block))
        else:
            named = re.search(r'\bname\s*=\s*"?([^\s";]+)', rest.text) if word == "state" else None
            owner = self._state(named[1], rest) if named else owner
            self.placements.append(Placement(directive, self._nesting.above[owner], None))
            if word in PROPERTY_WORDS:
                self._attach(directive, remark.block)


def _leave_open(branches: list[Element], known: Vocabulary) -> None:
    """Words such as `yes` on the branches of a choice decide nothing. Beside a condition, they are one more."""
    details = {each: each.detail for each in branches if isinstance(each.detail, tree.Transition)}
    is_decided = any(each.guard or each.is_else or each.priority for each in details.values())
    for branch, detail in details.items():
        if detail.trigger and (words := detail.trigger.event):
            if is_decided and not known.may_be_prose(words.span.text):
                hint = "write a condition in [ ] on every branch, or plain words on every branch"
                raise error(Code.E_SYNTAX, "a branch of a choice cannot wait for an event", detail.trigger.span, hint)
            is_condition = is_decided and not detail.guard and not detail.is_else
            branch.detail = detail._replace(trigger=None, guard=words if is_condition else detail.guard)
    _complete(branches, known)


def _complete(branches: list[Element], known: Vocabulary) -> None:
    """`[approved]` and `[rejected]` are meant to cover every case, so each branch may be taken if none holds."""
    details = {each: each.detail for each in branches if isinstance(each.detail, tree.Transition)}
    words = [each.guard for each in details.values() if isinstance(each.guard, tree.Name)]
    if 1 < len(words) == len(details) and not any(known.is_like_a_name(each.parts[0]) for each in words):
        some = reduce(lambda a, b: tree.Binary(b.span, "or", a, b), list[tree.Expression](words))
        for (branch, detail), own in zip(details.items(), words, strict=True):
            branch.detail = detail._replace(guard=tree.Binary(own.span, "or", own, tree.Unary(own.span, "not", some)))


def _misplaced(directive: Directive) -> InputError:
    expected = "a state's declaration" if directive.word == "final" else "a transition"
    return error(Code.E_DIRECTIVE, f"@fsm:{directive.word} must stand before {expected}", directive.span)


def _identify(transition: Element, directive: Directive) -> None:
    values = directive.pairs(directive.arguments, ("id", "priority", "prio"))
    if name := values.get("id"):
        transition.name, transition.name_span = name.text, name
    if (rank := values.get("priority") or values.get("prio")) and isinstance(transition.detail, tree.Transition):
        if not re.fullmatch(r"-?\d{1,9}", rank.text):
            raise directive.malformed("id=name priority=1")
        transition.detail = transition.detail._replace(priority=tree.Literal(rank, int(rank.text)))
