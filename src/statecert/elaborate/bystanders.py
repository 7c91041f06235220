"""Assignments that no machine of a system runs. Left unsaid, they would make a variable look like a constant."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.elaborate.actions import changes_something, detail_of, parts_of
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import ACTION_ROLES, Node, last_name
from statecert.elaborate.parts import is_reference_to_a_part
from statecert.elaborate.problems import unsupported
from statecert.syntax import tree

_ACTIONS = frozenset({"action", "assign", "if", "while", "for"})
_HOSTS = frozenset({"part", "item", "attribute", "reference", "port", "occurrence", "connection", "interface", "state"})


def _is_action(node: Node) -> bool:
    return node.element.kind in _ACTIONS and not node.element.is_definition


def _is_host(node: Node) -> bool:
    return node.element.kind in _HOSTS and not node.element.is_definition


def runs_by_itself(action: Node) -> bool:
    return "perform" in action.modifiers or not action.name or not action.modifiers.isdisjoint(ACTION_ROLES)


def actions_of_parts(written: Iterable[Node], covered: Collection[tree.Element]) -> Iterator[Node]:
    """Those that may assign something, and that are not left to the machines of their part to run."""
    for action in filter(_is_action, written):
        owner = action.parent
        if owner is None or owner.element.kind != "part" or (owner.element in covered and not runs_by_itself(action)):
            continue
        try:
            outputs = (out for part in parts_of(action) for out in _outputs_of(part))
            may_assign = changes_something(action) or any(out.valued for out in outputs)
        except InputError:
            may_assign = True
        if may_assign and not is_reference_to_a_part(owner):
            yield action


def _outputs_of(action: Node) -> list[Node]:
    return [each for each in action.features if each.direction in ("out", "inout")]


def _actions_in(owner: Node) -> Iterator[Node]:
    for feature in owner.features:
        if _is_action(feature):
            yield feature
        elif isinstance(detail := feature.element.detail, tree.Transition) and detail.effect:
            yield feature.detached(detail.effect)


class Bystanders:
    def __init__(self, readers: Readers) -> None:
        self._context, self._data = readers.context, readers.expressions.data
        self._performed = readers.actions.performed
        self._acts: dict[tuple[tree.Element, ...], bool] = {}

    def check_own(self, holders: Iterable[Node]) -> None:
        """The actions of the system's parts and states, or of a case about it."""
        for action in (each for holder in holders for each in holder.features if _is_action(each)):
            if action.element in self._performed:
                continue
            try:
                target = next(
                    (each for each in self._targets(action) if each.path in self._data.taken_as_assigned), None
                )
            except InputError as failure:
                self._warn(f"what {action.label} assigns could not be read: {failure.diagnostics[0].message}", action)
                continue
            if target and runs_by_itself(action):
                hint = "make it an entry, do or exit action, or the effect of a transition"
                what = f"assigning {target.label} in an action that runs beside the machines"
                self._context.problems.refuse(unsupported(what, action.span, hint))
            elif target:
                self._warn(f"{action.label} assigns {target.label}, but no state or transition runs it", action)

    def check_others(self, holders: list[Node], of_parts: list[Node]) -> None:
        """Behaviour in what is no part of the system: an attribute, an unbound reference, a part elsewhere."""
        if not self._data.settled:
            return
        known = {*holders, *self._context.structure.copies}
        guests = [each for holder in holders for each in self._hosts_in(holder, known)]
        for guest in guests:
            for action in (each for host in self._within(guest) for each in _actions_in(host)):
                self._check_other(action, guest)
        own = {layer.element for holder in holders for layer in holder.layers} if of_parts else ()
        for action in of_parts:
            if action.parent and action.parent.element not in own:
                self._check_other(action, action.parent)

    def _check_other(self, action: Node, guest: Node) -> None:
        try:
            target = next((each for each in self._targets(action) if each in self._data.settled), None)
        except InputError as failure:  # most such actions have nothing to do with the system
            named = set(map(last_name, tree.references_in(*action.makeup)))
            if any(each.name in named for each in self._data.settled):
                self._context.problems.refuse(failure)
            return
        if target is None:
            return
        is_in_effect = action.parent is not None and isinstance(action.parent.element.detail, tree.Transition)
        message = f"{guest.label} assigns {target.label} from outside the system's machines"
        # What the system itself assigns in a part outside it, it is known to share with that part.
        is_shared = guest.kind == "part" and guest in target.lineage() and self._data.settled[target]
        if (is_in_effect or runs_by_itself(action)) and not is_shared:
            hint = "move the assignment into a machine of the system, or make the attribute an input"
            self._context.problems.add(Diagnostic(Code.E_UNSUPPORTED, message, action.span, help=hint))
        elif action.element not in self._performed:
            self._warn(f"{message}, which has no effect", action)

    def _within(self, guest: Node) -> list[Node]:
        """Each kind of thing once, as definitions that refer to each other have no end."""
        found, seen = [guest], set[tuple[tree.Element, ...]]()
        for host in found:
            for inner in self._hosts_in(host):
                if (key := inner.makeup) not in seen:
                    seen.add(key)
                    found.append(inner)
        return found

    def _hosts_in(self, owner: Node, known: Collection[Node] = ()) -> list[Node]:
        """Not those that are another name for something, which is looked at in its own place."""
        found = []
        for feature in owner.features:
            if _is_host(feature) and feature not in known and self._may_act(feature):
                with suppress(InputError):  # it is reported if the system uses the feature
                    found += [feature] if self._context.wiring.instances.denoted([feature]) == [feature] else []
        return found

    def _may_act(self, feature: Node) -> bool:
        """Whether there is an action anywhere in it. All uses of one declaration share the answer."""
        key = tuple(layer.element for layer in feature.declarations)
        if key not in self._acts:
            self._acts[key] = True  # for a thing that contains its own kind
            try:
                inner = filter(_is_host, feature.features)
                self._acts[key] = any(_actions_in(feature)) or any(map(self._may_act, inner))
            except InputError:
                self._acts[key] = False
        return self._acts[key]

    def _targets(self, action: Node) -> Iterator[Node]:
        for part in parts_of(action):
            detail, layer = detail_of(part) or (None, None)
            named = (
                self._context.find_all(detail.target, layer) if layer and isinstance(detail, tree.Assignment) else []
            )
            for feature in (*named, *_outputs_of(part)):
                if action not in (held := self._context.names.follow(self._data.holder(feature))).lineage():
                    yield held
                    yield from (way[-1] for way in self._context.types.leaves(held) if way)

    def _warn(self, message: str, action: Node) -> None:
        self._context.problems.add(Diagnostic(Code.W_ACTION_NEVER_RUNS, message, action.span))
