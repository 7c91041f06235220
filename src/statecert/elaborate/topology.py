"""Resolves the ends of a machine's transitions, and checks that every state can be entered."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.nodes import Layer, Node, last_name, path_parts
from statecert.elaborate.notations import notation_of
from statecert.elaborate.outline import Draft, Outline, WrittenTransition
from statecert.elaborate.problems import unsupported
from statecert.elaborate.references import is_context_word
from statecert.model.chart import History, Shape
from statecert.syntax import tree
from statecert.syntax.directives import state_settings

_STARTS = ("initial", "start", tree.START)
_HISTORY_NAMES = {"H": History.SHALLOW, "history": History.SHALLOW, "deep_history": History.DEEP}


@dataclass(eq=False, repr=False)
class Edge:
    """A transition with its ends resolved."""

    source: Draft
    target: Draft | None
    span: Span
    written: WrittenTransition | None = None  # none for one that the model does not write
    is_initial: bool = False
    history: History | None = None
    stopped_by: list[Draft] = field(default_factory=list)  # it cannot fire once one of these is reached


def is_termination(element: tree.Element | None) -> bool:
    return element is not None and element.kind == "terminate"


class Topology:
    def __init__(self, context: Context, outline: Outline, initial_names: Collection[str]) -> None:
        self._context, self._outline = context, outline
        self.edges = [Edge(outline.top, outline.root, outline.root.span, is_initial=True)]
        self.used_initial_names: set[str] = set()
        self._by_name: dict[str, list[Draft]] = defaultdict(list)
        for draft in outline.drafts.values():
            self._by_name[draft.name].append(draft)
        for written in outline.transitions:
            with context.problems.collecting():
                self._add(written)
        self._drop_inherited_initials()
        self._check_triggered_starts()
        self._add_terminations()
        if all(each.code is Code.E_NO_INITIAL_STATE for each in context.problems.errors):
            self._check_choices()
            self._check_initials(initial_names)

    def _add(self, written: WrittenTransition) -> None:
        detail = written.detail
        target, history = self._target(written)
        source, is_initial = self._source(written, target)
        if detail.effect and is_termination(detail.effect):
            self._check_ends_its_own(detail.effect, written)
            target = self._terminated(written.owner, written.span)
        if is_initial and detail.trigger:
            start = source.implicit_child("start", Shape.PLAIN, written.span)
            if not any(edge.target is start for edge in self.edges):
                self.edges.append(Edge(source, start, written.span, is_initial=True))
            source, is_initial = start, False
        if is_initial and (target is None or not source.contains(target)):
            raise unsupported(f"an initial transition that does not lead into {source.name}", written.span)
        if source.shape is Shape.CHOICE and (detail.trigger or target is None):
            raise unsupported("a branch of a choice with a trigger, or without a target,", written.span)
        if is_initial and source.shape is Shape.PARALLEL:
            if detail.guard or detail.effect or target not in source.children:
                raise unsupported(
                    "an initial transition in a parallel state", written.span, "all its regions are entered"
                )
            return
        self.edges.append(Edge(source, target, written.span, written, is_initial, history))

    def _check_ends_its_own(self, terminate: tree.Element, written: WrittenTransition) -> None:
        for named in terminate.detail.items if isinstance(terminate.detail, tree.Names) else ():
            if not is_context_word(named) and self._context.find(named, written.scope) is not written.owner.node:
                raise unsupported(f"terminating anything but {written.owner.name} from here", named.span)

    def _source(self, written: WrittenTransition, target: Draft | None) -> tuple[Draft, bool]:
        """The state, and whether the transition is an initial one of it."""
        owner, trigger, drafts = written.owner, written.detail.trigger, self._outline.drafts
        named = written.detail.source or written.previous
        if written.detail.source is None and trigger and trigger.span.text.startswith("on"):
            return owner, False
        if isinstance(named, tree.Reference):
            return self._named_source(named, written)
        if named in drafts:
            return drafts[named], False
        leads_in = target is not None and owner.contains(target) and target.shape is not Shape.DONE
        return owner, leads_in and not (trigger and named is None)

    def _named_source(self, reference: tree.Reference, written: WrittenTransition) -> tuple[Draft, bool]:
        drafts, scope = self._outline.drafts, written.scope.around
        found = self._context.names.find(reference, scope, skip=written.node.element)
        if found in drafts:
            return drafts[found], False
        if found and found.parent in drafts and ("entry" in found.modifiers or found.name in _STARTS):
            return drafts[found.parent], True
        if last_name(reference) in ("start", "initial"):
            base = self._context.names.find(reference.base, scope) if isinstance(reference, tree.Member) else None
            return drafts.get(base, written.owner) if base else written.owner, True
        return self._by_simple_name(reference, found, scope), False

    def _target(self, written: WrittenTransition) -> tuple[Draft | None, History | None]:
        reference, scope = written.detail.target, written.scope.around
        history = History[written.detail.history.upper()] if written.detail.history else None
        found = written.target or (reference and self._context.names.find(reference, scope, skip=written.node.element))
        if found and found.element.kind == "terminate" and found.parent in self._outline.drafts:
            return self._terminated(self._outline.drafts[found.parent], written.span), None
        if found in self._outline.drafts:
            return self._outline.drafts[found], history or self._declared_history(found)
        if reference is None:
            return None, None
        name = last_name(reference)
        resumed = [
            value
            for node, value in self._outline.histories.items()
            if node is found or (not found and node.name == name)
        ]
        if len(resumed) == 1:
            return resumed[0]
        if name in ("done", "terminate", tree.DONE, tree.TERMINATE) and not self._by_name.get(name):
            return (self._done if "done" in name else self._terminated)(written.owner, reference.span), None
        if name in _HISTORY_NAMES and isinstance(reference, tree.Member) and isinstance(reference.base, tree.Reference):
            base = self._context.names.find(reference.base, scope)
            draft = (
                self._outline.drafts[base]
                if base in self._outline.drafts
                else self._by_simple_name(reference.base, base, scope)
            )
            return draft, _HISTORY_NAMES[name]
        if name == "done" and found is None:
            return self._done(written.owner, reference.span), None
        return self._by_simple_name(reference, found, scope), history

    def _declared_history(self, state: Node) -> History | None:
        for directive in self._context.annotations.within(state, "state"):
            if kind := state_settings(directive).get("history"):
                if kind.text.upper() not in History.__members__:
                    raise directive.malformed("history=shallow or history=deep")
                return History[kind.text.upper()]
        return None

    def _by_simple_name(self, reference: tree.Reference, found: Node | None, scope: Layer) -> Draft:
        """In fsmc's dialect a nested state is named without its path."""
        is_simple = isinstance(reference, tree.Name) and len(reference.parts) == 1
        namesakes = self._by_name.get(last_name(reference), []) if is_simple else []
        if len(namesakes) > 1:
            paths = " and ".join(each.path for each in namesakes[:2])
            raise error(Code.E_AMBIGUOUS_NAME, f"'{reference.span.one_line}' could be {paths}", reference.span)
        if namesakes:
            return namesakes[0]
        if found:
            raise error(Code.E_TYPE, f"{found.label} is not a state of {self._outline.root.name}", reference.span)
        raise self._context.names.unknown(reference, scope, "a state", self._by_name)

    def _done(self, owner: Draft, span: Span) -> Draft:
        if not any(child.node for child in owner.children) and owner is not self._outline.root and owner.parent:
            owner = owner.parent  # fsmc writes a transition in the body of its source
        if owner.shape is Shape.PARALLEL:
            raise unsupported("'done' in the body of a parallel state", span, "write the transition inside a region")
        return owner.implicit_child("done", Shape.DONE, span)

    def _terminated(self, state: Draft, span: Span) -> Draft:
        parent = state.parent or state
        if parent.shape is Shape.PARALLEL:
            region = Draft(f"{state.path}.(region)", state.name, state.span, parent, children=[state])
            parent.children[parent.children.index(state)] = state.parent = region
            self.edges.append(Edge(region, state, span, is_initial=True))
            parent = region
        return parent.implicit_child("terminated", Shape.TERMINATED, span)

    def _add_terminations(self) -> None:
        for node, draft in self._outline.drafts.items():
            for role in ("entry", "do", "exit"):
                for action in node.with_role(role):
                    if is_termination(action.element):
                        hint = "make it the target of a transition: then terminate;"
                        self._context.problems.refuse(unsupported(f"'{role} terminate'", draft.span, hint))
        for end in dict.fromkeys(
            edge.target for edge in self.edges if edge.target and edge.target.shape is Shape.TERMINATED
        ):
            above = set(_up_to_region(end))
            for edge in self.edges:
                edge.stopped_by += [end] if edge.source in above and not edge.is_initial else []

    def _drop_inherited_initials(self) -> None:
        """The most specific declaration of a state that names an initial substate decides."""
        newest: dict[Draft, Layer | None] = {}
        for edge in self.edges:
            if edge.is_initial and edge.written and edge.written.owner is edge.source:
                newest[edge.source] = edge.written.scope.outer
        self.edges = [
            edge
            for edge in self.edges
            if not (edge.is_initial and edge.written and edge.written.owner is edge.source)
            or newest[edge.source] is edge.written.scope.outer
        ]

    def _check_triggered_starts(self) -> None:
        """In `entry; then a; accept E then b;` the source of the last could be the entry, `a`, or the whole state."""
        started = {
            edge.source for edge in self.edges if edge.is_initial and edge.written and not edge.written.detail.guard
        }
        for edge in self.edges:
            if (
                edge.source.node is None
                and edge.source.parent in started
                and edge.written
                and not edge.written.detail.source
            ):
                hint = "name its source, as in 'transition first A accept ...'"
                failure = unsupported("a trigger straight after the initial transition", edge.span, hint)
                self._context.problems.refuse(failure)

    def _check_choices(self) -> None:
        onward: dict[Draft, list[Draft]] = defaultdict(list)  # where a step goes on without stopping
        for edge in self.edges:
            if edge.target and (edge.is_initial or edge.source.shape is Shape.CHOICE):
                onward[edge.source] += _entered_by_default(edge)
            if edge.target and edge.source.shape is Shape.CHOICE:
                scope = next(
                    each for each in edge.source.lineage() if each.contains(edge.target) and each is not edge.source
                )
                if any(each.shape is Shape.PARALLEL and not each.contains(scope) for each in edge.source.lineage()):
                    raise unsupported("a branch of a choice that leaves its region", edge.span)
        for choice in [each for each in onward if each.shape is Shape.CHOICE]:
            reached = list(dict.fromkeys(onward[choice]))
            for draft in reached:
                reached += [each for each in dict.fromkeys(onward.get(draft, ())) if each not in reached]
            if choice in reached:
                raise unsupported("a choice that can lead back to itself within one step", choice.span)

    def _check_initials(self, initial_names: Collection[str]) -> None:
        has_initial = {edge.source for edge in self.edges if edge.is_initial}
        for edge in self.edges:  # it grows as --initial adds to it
            for draft in _entered_by_default(edge):
                if draft.shape is not Shape.PLAIN or not draft.children or draft in has_initial:
                    continue
                has_initial.add(draft)
                if named := self._named_initial(draft, initial_names):
                    self.edges.append(Edge(draft, named, named.span, is_initial=True))
                    continue
                first = next((each.name for each in draft.children if each.node), "State")
                is_drawn = notation_of(draft.span.source) != "sysml2"
                advice = f"[*] --> {first}" if is_drawn else f"entry; then {first};"
                hint = f"write '{advice}' in it, or name one with --initial"
                message = f"{draft.name} has substates, and none is marked as the initial one"
                self._context.problems.add(Diagnostic(Code.E_NO_INITIAL_STATE, message, draft.span, help=hint))

    def _named_initial(self, parent: Draft, names: Collection[str]) -> Draft | None:
        """A name for one of its own substates comes before one for a state further in."""
        inside = {node: each for node, each in self._outline.drafts.items() if names and parent.contains(each)}
        for among in ({node: each for node, each in inside.items() if each.parent is parent}, inside):
            for name in names:
                parts = path_parts(name)
                found = [each for node, each in among.items() if node.names[-len(parts) :] == parts]
                if len(found) > 1:
                    message = f"--initial {name} could be {found[0].path} or {found[1].path}"
                    raise error(Code.E_AMBIGUOUS_NAME, message, parent.span)
                if found:
                    self.used_initial_names.add(name)
                    return found[0]
        return None


def _up_to_region(state: Draft) -> Iterator[Draft]:
    for above in state.lineage():
        if above.shape is Shape.PARALLEL:
            return
        yield above


def _entered_by_default(edge: Edge) -> list[Draft]:
    """The states that the transition enters without naming a substate of theirs."""
    if edge.target is None:
        return []
    found, way = [edge.target], list(edge.target.lineage())
    for inner, above in itertools.pairwise(way):
        is_outside = above is edge.source if edge.is_initial else above.contains(edge.source)
        if above.shape is Shape.PARALLEL:
            found += [region for region in above.children if region is not inner]
        elif is_outside:
            break
    if edge.history is History.SHALLOW:
        found += edge.target.children
    for draft in found:
        found += draft.children if draft.shape is Shape.PARALLEL else []
    return found
