"""The states of one machine and where its transitions are written, before their ends are resolved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from statecert.base.source import Span
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import CONTROL_NODES, STATE_ACTIONS, STEPS, Kind, Modifier
from statecert.model.chart import History, Shape
from statecert.model.statements import Block, Havoc


@dataclass(eq=False, repr=False)
class Draft:
    """A state while it is being read."""

    path: str
    name: str
    span: Span
    parent: Draft | None
    shape: Shape = Shape.PLAIN
    instance: Instance | None = None  # none for a state that the model does not write
    children: list[Draft] = field(default_factory=list)
    entry: Block = ()
    exit: Block = ()
    ongoing: tuple[Havoc, ...] = ()
    activities: tuple[str, ...] = ()
    does_once: bool = False
    defers: list[str] = field(default_factory=list)
    is_action: bool = False
    outline: Block = ()
    is_final: bool = False

    def lineage(self) -> Iterator[Draft]:
        """Innermost first."""
        draft: Draft | None = self
        while draft:
            yield draft
            draft = draft.parent

    def contains(self, other: Draft) -> bool:
        return other is not self and self in other.lineage()

    def implicit_child(self, name: str, shape: Shape, span: Span) -> Draft:
        found = next((each for each in self.children if each.instance is None and each.name == name), None)
        if found is None:
            self.children.append(found := Draft(f"{self.path}.({name})", name, span, self, shape))
        return found


@dataclass(eq=False, repr=False)
class WrittenTransition:
    """A transition in its place."""

    instance: Instance | None  # none for the one in `then state b;`
    detail: terms.Transition
    scope: Scope
    span: Span
    owner: Draft
    previous: Instance | tuple[terms.Term, Scope] | None  # the state or entry action before it, or a lone `first`
    target: Instance | None = None  # of `then state b;`


class Outline:
    def __init__(self, root: Instance) -> None:
        self.instance, self._world, self._ledger = root, root.world, root.world.ledger
        self.top = Draft(f"{root.path}.(top)", root.label, root.span, None)
        self.drafts: dict[Instance, Draft] = {}
        self.histories: dict[Instance, tuple[Draft, History]] = {}
        self.transitions: list[WrittenTransition] = []
        if root.kind in STEPS:  # the machine is only there for an activity of a part
            self.root = Draft(f"{root.path}.(performed)", root.label, root.span, self.top, is_action=True)
            self.top.children, self.top.is_action = [self.root], True
        else:
            self.root = self._add(root, self.top)

    def _add(self, state: Instance, parent: Draft) -> Draft:
        feature = state.feature
        is_parallel = any(Modifier.PARALLEL in each.modifiers for each in feature.classifiers)
        shape = Shape.CHOICE if state.kind in CONTROL_NODES else Shape.PARALLEL if is_parallel else Shape.PLAIN
        draft = self.drafts[state] = Draft(state.path, state.label, state.span, parent, shape, state)
        draft.is_final = any(Modifier.FINAL in each.modifiers for each in feature.classifiers)
        parent.children.append(draft)
        self._ledger.take(self._world.reached(state), Use.STATE)
        for lost in feature.missing if state.kind is Kind.STATE else ():
            self._ledger.refuse(self._world.model.mistakes.missing(lost, [Kind.STATE]))
        for inner in feature.usages:
            is_node = inner.kind in CONTROL_NODES and (state.kind is Kind.STATE or inner.kind is Kind.DECIDE)
            if is_node or anatomy.is_state(inner):
                self._add_substate(state.of(inner), draft)
        if shape is Shape.CHOICE and (draft.children or any(each.modifiers & STATE_ACTIONS for each in feature.usages)):
            self._ledger.unread("a choice with substates or actions", state.span)
        if shape is Shape.PARALLEL and not draft.children:
            draft.shape = Shape.PLAIN
        self._add_transitions(state, draft)
        return draft

    def _add_substate(self, state: Instance, owner: Draft) -> None:
        if Modifier.HISTORY in state.modifiers:
            self._ledger.take(state, Use.STATE)
            self.histories[state] = owner, History.DEEP if Modifier.DEEP in state.modifiers else History.SHALLOW
        elif self._add(state, owner).shape is Shape.CHOICE and owner.shape is Shape.PARALLEL:
            self._ledger.refuse(UnreadError("a choice as a region", state.span))

    def _add_transitions(self, state: Instance, owner: Draft) -> None:
        for body in reversed(state.feature.classifiers):
            previous: Instance | tuple[terms.Term, Scope] | None = None
            for member in body.members:
                if member.is_definition or (feature := state.feature.by_declaration.get(member)) is None:
                    continue
                inner = state.of(feature)
                if isinstance(detail := member.detail, terms.Transition) and Modifier.VARIANT not in member.modifiers:
                    self._ledger.take(inner, Use.TRANSITION)
                    scope = Scope(inner, member)
                    if member.kind is Kind.SUCCESSION and detail.target is None and detail.source:
                        previous = detail.source, scope
                    elif feature.detailed is member and not self._orders_other_things(detail, scope, state):
                        self.transitions.append(WrittenTransition(inner, detail, scope, member.extent, owner, previous))
                    continue
                if member.kind is Kind.TERMINATE and member.modifiers.isdisjoint(STATE_ACTIONS):
                    self._ledger.taken[inner] = Use.SETTLED
                if (inner in self.drafts or member.kind is Kind.TERMINATE) and Modifier.THEN in member.modifiers:
                    scope, span = Scope(inner, member), member.extent
                    self.transitions.append(
                        WrittenTransition(None, terms.Transition(), scope, span, owner, previous, inner)
                    )
                is_start = Modifier.ENTRY in member.modifiers or (member.is_bare and member.name == "initial")
                previous = inner if is_start or inner in self.drafts else previous

    def _orders_other_things(self, detail: terms.Transition, scope: Scope, owner: Instance) -> bool:
        """In a part that holds its states directly, a succession may just order actions or messages."""
        if owner.kind is Kind.STATE or detail.trigger or detail.target is None:
            return False
        found = self._world.locate(detail.target, scope)
        return bool(found) and found[0].kind not in (Kind.STATE, Kind.DECIDE, Kind.TERMINATE)
