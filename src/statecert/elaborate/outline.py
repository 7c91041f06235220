"""The states of one machine and where its transitions are written, before any name in them is resolved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.marks import marked
from statecert.elaborate.nodes import ACTION_ROLES, Layer, Node, last_name
from statecert.elaborate.parts import is_state
from statecert.elaborate.problems import unsupported
from statecert.model.chart import Block, Havoc, History, Shape
from statecert.syntax import tree

MAX_STATES = 50_000
_CHOICES = ("Choice", "Junction")
_LIBRARY_STATES = ("StateAction", "stateActions", "substates", "exclusiveStates", "exhibitedStates", "ownedStates")
_STATEMENTS = frozenset({"fork", "join", "merge", "accept", "assign", "send", "if", "while", "for"})


@dataclass(eq=False, repr=False)
class Draft:
    """A state while it is being read."""

    path: str
    name: str
    span: Span
    parent: Draft | None
    shape: Shape = Shape.PLAIN
    node: Node | None = None  # none for a state that the model does not write
    children: list[Draft] = field(default_factory=list)
    entry: Block = ()
    exit: Block = ()
    ongoing: tuple[Havoc, ...] = ()
    activities: tuple[str, ...] = ()
    does_once: bool = False
    defers: list[str] = field(default_factory=list)

    def lineage(self) -> Iterator[Draft]:
        """Innermost first."""
        draft: Draft | None = self
        while draft:
            yield draft
            draft = draft.parent

    def contains(self, other: Draft) -> bool:
        return other is not self and self in other.lineage()

    def implicit_child(self, name: str, shape: Shape, span: Span) -> Draft:
        found = next((each for each in self.children if each.node is None and each.name == name), None)
        if found is None:
            self.children.append(found := Draft(f"{self.path}.({name})", name, span, self, shape))
        return found


@dataclass(eq=False, repr=False)
class WrittenTransition:
    """A transition in its place, before its ends are resolved."""

    node: Node
    detail: tree.Transition
    scope: Layer
    span: Span
    owner: Draft
    previous: Node | tree.Reference | None  # the state or entry action before it, or what a lone `first` names
    target: Node | None = None  # of `then state b;`


class Outline:
    def __init__(self, context: Context, root: Node) -> None:
        self._context, self.node = context, root
        self.top = Draft(f"{root.path}.(top)", root.label, root.span, None)
        self.drafts: dict[Node, Draft] = {}
        self.histories: dict[Node, tuple[Draft, History]] = {}
        self.transitions: list[WrittenTransition] = []
        self.root = self._add(root, self.top)

    def _add(self, node: Node, parent: Draft) -> Draft:
        if len(self.drafts) == MAX_STATES:
            raise error(Code.E_LIMIT, f"the machine has more than {MAX_STATES} states", self.node.span)
        if node.depth - self.node.depth > MAX_NESTING or node.is_recursive:
            raise error(
                Code.E_LIMIT, f"{node.label} contains itself, or is nested more than {MAX_NESTING} deep", node.span
            )
        draft = self.drafts[node] = Draft(node.path, node.label, node.span, parent, self._shape(node), node)
        parent.children.append(draft)
        for feature in node.features:
            with self._context.problems.collecting():
                self._add_feature(feature, draft)
        for name, namesakes in node.members.items():
            states = [each for each in namesakes if each in self.drafts]
            if len(states) > 1:
                raise error(Code.E_AMBIGUOUS_NAME, f"{node.label} has two states named {name}", states[1].span)
        if draft.shape is Shape.CHOICE and (draft.children or any(node.with_role(role) for role in ACTION_ROLES)):
            raise unsupported("a choice with substates or actions", node.span)
        if draft.shape is Shape.PARALLEL and not draft.children:
            draft.shape = Shape.PLAIN
        if node.valued and node.kind == "state":
            hint = "write ':>' to take over what another state has"
            self._context.problems.refuse(unsupported("a state with a value", node.span, hint))
        if any(each.kind == "state" for each in node.with_role("variant")):
            hint = "specialize the machine for each variant"
            self._context.problems.refuse(unsupported("a variation of a state", node.span, hint))
        self._add_transitions(node, draft)
        return draft

    def _shape(self, node: Node) -> Shape:
        is_parallel = any("parallel" in layer.element.modifiers for layer in node.layers)
        for reference, layer in node.missing if node.kind == "state" else ():
            if last_name(reference) not in (*_CHOICES, *_LIBRARY_STATES):
                raise self._context.names.unknown(reference, layer.around, "a state")
        generals = (
            each for layer in node.declarations for each in (*layer.element.specializes, *layer.element.typed_by)
        )
        is_marked = any(last_name(each) in _CHOICES for each in generals) and not node.features
        if is_marked or node.kind == "decide" or "choice" in node.modifiers:
            return Shape.CHOICE
        return Shape.PARALLEL if is_parallel else Shape.PLAIN

    def _add_feature(self, feature: Node, owner: Draft) -> None:
        element = feature.element
        if element.kind in _STATEMENTS and not feature.modifiers & ACTION_ROLES:
            hint = "make it an entry, do or exit action, or part of a transition"
            raise unsupported(f"'{element.kind}' on its own in the body of a state", element.span, hint)
        if element.kind != "decide" and not is_state(feature):
            return
        count = element.multiplicity[1] if element.multiplicity else None
        if count and not (isinstance(count, tree.Literal) and count.value == 1):
            raise unsupported("a state with a multiplicity", count.span)
        if "history" in feature.modifiers:
            self.histories[feature] = owner, History.DEEP if "deep" in feature.modifiers else History.SHALLOW
        elif self._add(feature, owner).shape is Shape.CHOICE and owner.shape is Shape.PARALLEL:
            raise unsupported("a choice as a region", feature.span)

    def _add_transitions(self, node: Node, owner: Draft) -> None:
        for layer in reversed(node.layers):
            previous: Node | tree.Reference | None = None
            for element in layer.element.body:
                feature, detail = node.feature_of.get(element), element.detail
                if feature is None:
                    continue
                if isinstance(detail, tree.Transition):
                    newest = next(
                        each for each in feature.declarations if isinstance(each.element.detail, tree.Transition)
                    )
                    if element.kind == "succession" and detail.target is None:
                        previous = detail.source
                    elif newest.element is element and not self._orders_other_things(detail, layer):
                        detail = marked(detail, feature, self._context.annotations)
                        self.transitions.append(
                            WrittenTransition(feature, detail, newest, element.span, owner, previous)
                        )
                    continue
                is_vertex = feature in self.drafts or element.kind == "terminate"
                if is_vertex and "then" in element.modifiers:
                    step = feature.detached(tree.Element("succession", element.span), layer)
                    self.transitions.append(
                        WrittenTransition(step, tree.Transition(), step.own, element.span, owner, previous, feature)
                    )
                is_start = "entry" in element.modifiers or (element.kind == "reference" and element.name == "initial")
                previous = feature if is_start or feature in self.drafts else previous

    def _orders_other_things(self, detail: tree.Transition, layer: Layer) -> bool:
        """In a part that holds its states directly, a succession may just order actions or messages."""
        if layer.node.kind == "state" or detail.trigger or detail.target is None:
            return False
        found = self._context.names.find(detail.target, layer)
        return found is not None and found.kind not in ("state", "decide", "terminate")
