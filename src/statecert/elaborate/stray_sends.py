"""Sends that no machine of a system runs, though one of its machines waits for their event."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.elaborate.actions import detail_of
from statecert.elaborate.bystanders import runs_by_itself
from statecert.elaborate.data import ACTION_KINDS
from statecert.elaborate.environment import Environment
from statecert.elaborate.events import EventType
from statecert.elaborate.machines import Readers
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Layer, Node, last_name
from statecert.elaborate.parts import is_reference_to_a_part
from statecert.elaborate.ports import part_of
from statecert.elaborate.sending import send_in
from statecert.syntax import tree
from statecert.syntax.tree import Element

_BEHAVING = ACTION_KINDS | {"part", "state", "transition"}
_SCALARS: dict[type, str] = {bool: "Boolean", int: "Integer", str: "String"}


class Site(NamedTuple):
    """A send in its place."""

    send: tree.Send
    scope: Layer
    origin: Node  # the action, state or part in which it was found


def _sites_in(origin: Node, enters: Callable[[Node], bool]) -> Iterator[Site]:
    """Each kind of thing is entered once, as definitions that refer to each other have no end."""
    found, seen = [origin], set[tuple[Element, ...]]()
    for node in found:
        with suppress(InputError):  # what cannot be read is reported if a system depends on it
            if (key := node.makeup) in seen or not enters(node):
                continue
            seen.add(key)
            detail, layer = detail_of(node) or (None, None)
            if layer and isinstance(detail, tree.Send):
                yield Site(send_in(node, detail), layer, origin)
            found += [node.detached(each, layer) for each in detail or () if isinstance(each, Element)]
            found += filter(_may_behave, node.features)


def _may_behave(node: Node) -> bool:
    return node.element.kind in _BEHAVING or bool(node.element.body)


def _outermost(node: Node) -> Node:
    return [node, *(each for each in node.lineage() if each.element.kind != "package")][-1]


def sends_between(names: Names, written: Iterable[Node]) -> dict[Element, list[Site]]:
    """Those from one member of a package into another, by the member that they address."""
    found: dict[Element, list[Site]] = defaultdict(list)
    members = (each for each in written if each.parent and each.parent.element.kind == "package")
    for member in (each for each in members if each.element.kind in _BEHAVING) if names.ever_sends else ():
        for site in _sites_in(member, lambda node: names.follow(node) is node):
            to = site.send.to
            for each in to.items if isinstance(to, tree.Sequence) else filter(None, [to]):
                receiver = names.find_quietly(each.base if isinstance(each, tree.Index) else each, site.scope)
                with suppress(InputError):
                    if receiver and (owner := _outermost(names.follow(receiver))) is not member:
                        found[owner.element].append(site)
    return found


class StraySends:
    def __init__(self, readers: Readers, environment: Environment) -> None:
        self._context, self._events, self._routing = readers.context, readers.events, readers.routing
        self._performed, self._environment = readers.actions.performed, environment

    def check(self, holders: list[Node], from_outside: Mapping[Element, list[Site]]) -> None:
        if not self._context.names.ever_sends:
            return
        own = dict.fromkeys(layer.element for holder in holders for layer in holder.layers)
        sites = [site for each in own for site in from_outside.get(each, ()) if site.origin.element not in own]
        known, instances = {*holders, *self._context.structure.copies}, self._context.wiring.instances
        for feature in (each for holder in holders for each in holder.features):
            if feature not in known and feature.element.kind != "transition" and _may_behave(feature):
                sites += _sites_in(feature, lambda node: instances.denoted([node]) == [node])
        for site in sites:
            # Another system does its own sending, even if it shares a definition with this one.
            is_of_another = site.origin.kind == "part" and not site.origin.element.is_definition
            if (is_of_another and not is_reference_to_a_part(site.origin)) or site.scope.element not in self._performed:
                with suppress(InputError):
                    self._check(site)

    def _check(self, site: Site) -> None:
        if not (event := self._event(site)):
            return
        for machine, port in self._routing.reached(event, site.send, site.scope, part_of(site.scope.node)):
            is_external = self._environment.may_deliver(machine, event, port)
            if is_external is not None:
                self._report(site, event.names[-1], self._context.structure.owner(machine).label, is_external)

    def _event(self, site: Site) -> EventType | None:
        """Enough of it to tell who accepts it. It does not become an event of the system."""
        sent = site.send.payload
        sent = sent.callee if isinstance(sent, tree.Call) else sent
        if isinstance(sent, tree.Literal):
            return self._events.known.get(_SCALARS.get(type(sent.value), "Real"))
        if not isinstance(sent, tree.Reference):
            return None
        name, declared = last_name(sent), self._events.find(sent, site.scope)
        if declared is None:
            return EventType(name, (name,), site.origin, [name])
        kind = declared.parent if declared.parent and self._context.types.literal(declared) else declared
        missing = (last_name(reference) for reference, _ in kind.missing)
        return EventType(name, (name,), declared, [*(layer.element for layer in kind.layers), *missing])

    def _report(self, site: Site, event: str, receiver: str, is_external: bool) -> None:
        message, code = f"no machine of {self._context.structure.root.label} runs this send", Code.W_ACTION_NEVER_RUNS
        hint = "make it an action of a state or a transition, in one part with its receiver"
        if is_external:
            message += f", so {receiver} gets {event} from the environment, at any time or never"
        else:
            message += f", so {receiver} never gets this {event}"
            hint += f"; or write //@fsm:external {event}"
            code = Code.E_UNSUPPORTED if _does_run(site) else code
        self._context.problems.add(Diagnostic(code, message, site.scope.element.span, help=hint))


def _does_run(site: Site) -> bool:
    """As the model has it: a transition or a part sets it off, and it does not wait to be called."""
    way = [each for each in site.scope.node.lineage() if each.depth >= site.origin.depth]
    action = [each for each in way if each.element.kind in ACTION_KINDS][-1:]
    if not action or any(each.element.is_definition for each in way):
        return False
    owner = action[0].parent
    return runs_by_itself(action[0]) or (owner is not None and isinstance(owner.element.detail, tree.Transition))
