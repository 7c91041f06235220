"""Walks the reach of a system once, and sorts what it finds there by who must read it."""

from dataclasses import dataclass, field
from functools import cache

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.records import lazy
from statecert.base.spelling import with_article
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.activities import Activity
from statecert.frontend.instance.counts import MAX_INSTANCES, copies_of, too_many
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.tree import Instance, Scope, counterpart
from statecert.frontend.instance.world import World, ends_of
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import CONNECTORS, DATA, EDGES, PORTIONS, STATE_ACTIONS, STEPS, Kind, Modifier
from statecert.frontend.semantic.mistakes import not_inherited

MAX_STATES = 50_000
_HOSTS = anatomy.CONTAINERS | DATA | {Kind.STATE}


@dataclass(eq=False, repr=False)
class Survey:
    """Each list is in the order of the text."""

    root: Instance
    parts: list[Instance] = field(default_factory=list)  # with their ports, items and connections
    machines: list[Instance] = field(default_factory=list)
    states: dict[Instance, Instance] = field(default_factory=dict)  # each with its machine
    actions: list[tuple[Instance, Instance]] = field(default_factory=list)  # that a machine runs, each with that
    idle_actions: list[Instance] = field(default_factory=list)  # that nothing may turn out to refer to
    outside_actions: list[Instance] = field(default_factory=list)
    activities: dict[Instance, list[Activity]] = field(default_factory=dict)  # by machine, without the do actions
    connectors: list[Instance] = field(default_factory=list)
    subsets: list[Instance] = field(default_factory=list)  # that may be another feature
    outside_claims: list[Instance] = field(default_factory=list)
    neighbours: list[Declaration] = field(default_factory=list)  # the members of packages that bear on it

    @lazy
    def holders(self) -> list[Instance]:
        return list(dict.fromkeys((*self.parts, *self.states)))

    @lazy
    def position(self) -> dict[Instance, int]:
        return {machine: number for number, machine in enumerate(self.machines)}

    @lazy
    def _below(self) -> dict[Instance, list[Instance]]:
        found: dict[Instance, list[Instance]] = {}
        for machine in self.machines:
            for above in machine.lineage():
                found.setdefault(above, []).append(machine)
        return found

    def machines_in(self, holder: Instance) -> list[Instance]:
        return self._below.get(holder, [])

    def machines_at(self, holder: Instance) -> list[Instance]:
        """Those that a part holds, or the one that a state belongs to."""
        return self.machines_in(holder) or [each for each in holder.lineage() if each in self.position]

    def owner(self, machine: Instance) -> Instance:
        is_whole_part = machine is self.root or (machine.kind is not Kind.STATE and machine.kind not in STEPS)
        return machine if is_whole_part or not machine.parent else machine.parent

    def has_behaviour(self, part: Instance) -> bool:
        """An action that need never run is none."""
        return any(e.kind not in STEPS or not self.activities[e][0].is_optional for e in self.machines_in(part))

    def runs(self, machine: Instance, action: Instance) -> bool:
        return any(action.is_in(each) for activity in self.activities.get(machine, ()) for each in activity.actions)

    def add(self, activity: Activity) -> Instance:
        """Returns its machine. That of a part's activity is named by its first action."""
        if (machine := self.states.get(activity.owner)) is None or activity.owner.kind is not Kind.STATE:
            self.machines.append(machine := activity.actions[0])
        self.activities.setdefault(machine, []).append(activity)
        self.actions += [(each, machine) for each in activity.actions]
        return machine


def survey_of(world: World) -> Survey:
    return _Surveyor(world).run()


class _Surveyor:
    def __init__(self, world: World) -> None:
        self._world, self._ledger, self._anatomy = world, world.ledger, world.anatomy
        self._found = Survey(world.root)
        self._references: list[tuple[Instance, bool]] = []  # not yet known to be unbound, and whether in the system
        self._exhibits: list[tuple[Instance, Instance]] = []
        self._least_size = cache(self._size)
        self._counting: set[Feature] = set()
        self._bound = 0

    def run(self) -> Survey:
        world, found, root = self._world, self._found, self._world.root
        if root.kind is Kind.STATE:
            found.machines.append(root)
        elif self._least_size(root.feature) > MAX_INSTANCES:
            raise too_many(root.span)
        else:
            self._add_part(root)
        self._merge_exhibited()
        for machine in found.machines:
            self._add_state(machine, machine)
        for part in found.parts:
            for each in part.feature.classifiers:
                world.uses[each].append(part)
        for holder in found.holders:
            self._look_into(holder, True)
        self._look_around()
        while self._references or self._bound < len(found.connectors):
            self._bind_references()
            pending, self._references = self._references, []
            for reference, is_own in pending:
                if world.is_itself(reference):
                    self._ledger.take(reference, Use.SETTLED)
                    if not anatomy.is_lifeline(reference.feature):  # which only speaks of a part that is elsewhere
                        self._look_into(reference, False)
                elif is_own or any(world.is_inside(e) or root.is_in(e) for e in world.denoted(reference)):
                    self._look_at_claims_in(reference)
        for instance, keys in list(world.deciding.items()):
            if instance in self._ledger.taken or (instance.parent in self._ledger.taken and instance.kind not in DATA):
                for key in keys:
                    world.choices.matters(key)
        return found

    def _size(self, part: Feature) -> int:
        """Counted by definition, so that parts which double at every level are refused before they are made."""
        if part in self._counting:
            return 0
        self._counting.add(part)
        return 1 + sum(self._least_size(e) for e in part.usages if anatomy.is_composite(e) and not e.counted)

    def _add_part(self, part: Instance) -> None:
        found = self._found
        found.parts.append(part)
        self._ledger.take(
            part, Use.CONNECTOR if part.kind in CONNECTORS else Use.DATA if part.kind in DATA else Use.PART
        )
        if len(found.parts) > MAX_INSTANCES:
            raise too_many(found.root.span)
        is_machine = anatomy.has_loose_transitions(part.feature)
        found.machines += [part] if is_machine else []
        for stray in anatomy.exhibited_apart(part.feature) if is_machine else ():
            hint = "put the other states and their transitions into a state of their own"
            self._ledger.unread("a machine beside the states that its part holds directly", stray.span, hint)
        for feature in part.feature.usages:
            if not is_machine and anatomy.is_machine(feature):
                self._add_machine(part.of(feature))
            elif anatomy.is_composite(feature):
                self._add_copies(part.of(feature))

    def _add_copies(self, part: Instance) -> None:
        if part.is_recursive:
            if self._anatomy.holds_machines(part.feature):
                raise error(Code.E_LIMIT, f"{part.label} contains itself, so the system has no end", part.span)
            self._ledger.take(part, Use.SETTLED)
            return
        with self._ledger.reading():
            copies = copies_of(part)
            if part.feature.counted:
                self._world.copies[part] = copies
            if copies != [part]:
                self._ledger.take(part, Use.SETTLED)
            for each in copies:
                self._add_part(each)

    def _add_machine(self, machine: Instance) -> None:
        self._found.machines.append(machine)
        if original := self._world.referent(machine):
            self._exhibits.append((machine, original))

    def _merge_exhibited(self) -> None:
        """`exhibit s` and the `s` that it names are one machine."""
        world, gone, machines = self._world, set[Instance](), set(self._found.machines)
        for machine, original in self._exhibits:
            if original in machines and original.parent is not machine.parent:
                if machine.feature.own.members:
                    self._ledger.unread("adding to a state that another part exhibits", machine.span)
                machine, original = original, machine
            gone.add(original)
            self._ledger.take(original, Use.SETTLED)
            world.bind(original, [*world.bound.get(original, ()), machine])
        self._found.machines[:] = [each for each in self._found.machines if each not in gone]

    def _add_state(self, state: Instance, machine: Instance) -> None:
        states = self._found.states
        if len(states) == MAX_STATES * len(self._found.machines):
            raise error(Code.E_LIMIT, f"the machine has more than {MAX_STATES} states", machine.span)
        if state.depth - machine.depth > MAX_NESTING or (len(state.feature.classifiers) > 1 and state.is_recursive):
            message = f"{state.label} contains itself, or is nested more than {MAX_NESTING} deep"
            raise error(Code.E_LIMIT, message, state.span)
        states[state] = machine
        self._ledger.take(state, Use.STATE)
        for feature in state.feature.usages:
            if anatomy.is_state(feature) and Modifier.HISTORY not in feature.modifiers:
                self._add_state(state.of(feature), machine)
            elif state.kind is Kind.STATE and anatomy.is_composite(feature):
                if self._anatomy.holds_machines(feature):
                    hint = "move it to the enclosing part"
                    self._ledger.unread("a part with a machine inside a state", feature.span, hint)
                else:
                    self._add_copies(state.of(feature))

    def _look_around(self) -> None:
        world, root = self._world, self._world.root
        covered = self._anatomy.covered(root.feature)
        top = next(each for each in root.lineage() if each.parent and each.parent.kind is Kind.PACKAGE)
        self._found.neighbours = world.model.mentions.around(top.feature.own, covered)
        for declaration in self._found.neighbours:
            is_used_here = declaration.is_definition and declaration in covered and declaration is not top.feature.own
            if not is_used_here and (not declaration.is_definition or declaration.kind in (Kind.PART, Kind.STATE)):
                if (neighbour := world.place(declaration)).feature.own is not root.feature.own:
                    self._look_at(neighbour, False)

    def _look_into(self, owner: Instance, is_own: bool) -> None:
        if owner.feature.missing and owner.kind not in DATA and owner.kind is not Kind.STATE:
            self._note_missing(owner, is_own)
        for feature in owner.feature.usages:
            is_of_interest = feature.kind in EDGES or self._anatomy.has_activity(feature)

            if is_of_interest and (inner := owner.of(feature)) is not self._world.root:
                self._look_at(inner, is_own)

    def _look_at(self, instance: Instance, is_own: bool) -> None:
        found, kind, owner = self._found, instance.kind, instance.parent
        is_taken = instance in self._ledger.taken
        if (is_own or kind in DATA) and (
            any(anatomy.subsetted(instance.feature)) or any(anatomy.foreign_redefinitions(instance.feature))
        ):
            found.subsets.append(instance)
        if kind in CONNECTORS and (not is_taken or self._ledger.taken[instance] is Use.CONNECTOR):
            with self._ledger.reading():
                found.connectors += copies_of(instance) if is_own and not is_taken else [instance]
                self._ledger.take(instance, Use.CONNECTOR if instance in found.connectors[-1:] else Use.SETTLED)
        if is_taken:
            self._note_foreign_value(instance)
            return
        if kind in STEPS or kind in EDGES:
            self._add_action(instance, is_own)
        elif anatomy.is_claim(instance.feature) and not is_own:
            found.outside_claims.append(instance)
        elif instance.modifiers & PORTIONS and owner:
            self._note_portion(instance, owner)
        elif kind in _HOSTS and not instance.is_recursive:
            self._note_foreign_value(instance)
            if kind is Kind.STATE or (kind in DATA and Modifier.REF not in instance.modifiers):
                self._look_into(instance, is_own)
            elif anatomy.is_composite(instance.feature) or instance.feature.is_definition:
                self._look_into(instance, False)
            elif is_own or instance.feature.own.has_body or (owner and instance.feature.own.owner is owner.feature.own):
                # References that are only inherited lead on without end.
                self._references.append((instance, is_own))

    def _add_action(self, instance: Instance, is_own: bool) -> None:
        found, machine = self._found, self._found.states.get(instance.parent or instance)
        is_edge = instance.kind in EDGES
        actions = instance.having(Modifier.EFFECT) if is_edge else [instance]
        names = terms.names_in(instance.feature.detail) if is_edge and not machine else ()
        if any(found.states.get(e, e) is not e for name in names for e in self._world.locate(name, instance.scope())):
            self._ledger.unread(
                f"{with_article(instance.kind)} outside the machine of its states", instance.span, "move it there"
            )
        if machine and (is_edge or not instance.modifiers.isdisjoint(STATE_ACTIONS)):
            found.actions += [(each, machine) for each in actions]
        elif not instance.feature.direction and Modifier.REF not in instance.modifiers:
            (found.idle_actions if is_own else found.outside_actions).extend(actions)
        else:
            self._ledger.take(instance, Use.SETTLED)  # it is only a name for an action

    def _look_at_claims_in(self, reference: Instance) -> None:
        """A reference that stands for a part can say more of it."""
        self._ledger.take(reference, Use.SETTLED)
        targets = self._world.denoted(reference)
        for feature in reference.feature.usages:
            is_added = not any(feature.own.owner in each.feature.conforms for each in targets)
            touched = [e for one in targets if is_added and (e := one.like(reference.of(feature)))]
            kind = self._world.types.scalar(feature)
            narrows = kind and kind.is_bounded and any(self._world.types.scalar(e.feature) != kind for e in touched)
            if is_added and (self._anatomy.has_activity(feature) or feature.valued or narrows):
                what = f"adding {feature.label} to {reference.label}, which is a name for something else,"
                is_value = feature.kind in DATA and not self._anatomy.has_activity(feature) and not narrows
                self._ledger.refuse(
                    UnreadError(what, feature.span, "declare it in the part"), touched if is_value else None
                )

    def _note_missing(self, part: Instance, is_own: bool) -> None:
        """A type that is not found could hold machines, which could change anything that the part has."""
        for lost in part.feature.missing:
            failure = self._world.model.mistakes.missing(lost, [part.kind])
            if not is_own:
                self._ledger.add(Gap(failure, (part,)))
            elif not isinstance(failure, UnreadError):
                self._ledger.refuse(failure)
            else:
                touched = (part, *(e for one in part.usages for e in self._world.denoted(one) if e.kind in _HOSTS))
                self._ledger.add(Gap(failure, touched, may_hold_claims=part.kind is Kind.PART))

    def _note_portion(self, portion: Instance, owner: Instance) -> None:
        """A time slice or a snapshot says that its owner's values change, and nothing says when."""
        pending = [portion]
        for instance in pending:
            self._note_foreign_value(instance)
            if instance.feature.valued and portion.feature.own in instance.feature.valued.lineage():
                what = f"giving {instance.label} another value in a time slice or a snapshot"
                touched = filter(None, [counterpart(instance, portion, owner)])
                self._ledger.refuse(UnreadError(what, instance.span, "assign it, or make it an input"), touched)
            pending += [e for e in instance.usages if e.feature.own.owner is instance.feature.own]

    def _note_foreign_value(self, instance: Instance) -> None:
        """A value for something that its owner does not inherit."""
        world, owner = self._world, instance.parent
        for written, declaration in anatomy.foreign_redefinitions(instance.feature):
            if owner is None or not any(each.binding for each in declaration.descendants()):
                continue
            touched = world.locate(written, Scope(instance, declaration))
            if not touched and not owner.feature.missing:
                touched = [each for each in owner.usages if each.feature.own.owner is not declaration.owner]
            self._ledger.refuse(not_inherited(written, owner.feature), touched)

    def _bind_references(self) -> None:
        """The end of one binding may lead through a reference that a later one binds, so this goes on until none is."""
        world, pending = self._world, self._found.connectors[self._bound :]
        self._bound = len(self._found.connectors)
        world.forget()
        while bound := {each for each in pending if self._binds(each)}:
            pending = [each for each in pending if each not in bound]
            world.forget()

    def _binds(self, connector: Instance) -> bool:
        world, written = self._world, list(ends_of(connector))
        if connector.kind is not Kind.BINDING and not connector.feature.having(Modifier.END):
            return False
        ends = [world.find(*each) for each in written]
        if not all(ends) or not ends:
            return False
        if connector.kind is not Kind.BINDING:
            for end, targets in zip(connector.having(Modifier.END), ends, strict=False):
                world.bind(end, targets)
            return True
        for references, targets in (ends, ends[::-1]) if len(ends) == 2 else ():
            if all(map(_is_unbound_reference, references)) and references != targets:
                for each in references:
                    world.bind(each, targets)
                return True
        return False


def _is_unbound_reference(instance: Instance) -> bool:
    is_thing = instance.kind in (Kind.PART, Kind.OCCURRENCE) or (
        instance.kind is Kind.REFERENCE and not instance.feature.valued and Modifier.REF in instance.modifiers
    )
    is_pointer = instance.kind in (Kind.PORT, Kind.ITEM) and Modifier.REF in instance.modifiers
    return is_pointer or (is_thing and not instance.modifiers.isdisjoint(anatomy.REFERRING))
