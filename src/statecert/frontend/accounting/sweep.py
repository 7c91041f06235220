"""Goes over all that the readers took, and over what lies in it, so that nothing is passed over unseen."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.spelling import with_article
from statecert.frontend.accounting.clauses import UNREAD_ON
from statecert.frontend.expressions.calls import asserted_in, is_formal
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.effects import changes_something, steps_in
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.world import World, ends_of
from statecert.frontend.library import Entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature, Somewhere
from statecert.frontend.semantic.kinds import CONNECTORS, CONTROL_NODES, DATA, PORTIONS, STEPS, Binding, Kind, Modifier
from statecert.frontend.semantic.mistakes import not_inherited
from statecert.frontend.semantic.model import metadata_type

_BEHAVIOURS = (Use.STATE, Use.TRANSITION, Use.ACTION)
_CLAIMS = (Use.REQUIREMENT, Use.CONSTRAINT, Use.CALCULATION)
_LIBRARY_PARTS = {"entryAction": "entry", "doAction": "do", "exitAction": "exit", "accepter": "accept"}
_LIBRARY_PARTS |= {"trigger": "accept", "guard": "if", "effect": "do"}


class Sweep:
    def __init__(self, world: World, holders: Collection[Instance]) -> None:
        """`holders` are those whose directives have been read."""
        self._world, self._ledger, self._holders = world, world.ledger, set(holders)
        self._faults = cache(_faults_of)
        self.lost_claims: list[Instance] = []  # constraints in places where they are not checked
        self._is_whole = not self._ledger.is_broken
        for instance, use in list(self._ledger.taken.items()):
            if use is Use.IDLE:
                self.lost_claims += (each for step in steps_in(instance) for each in _claims_of_idle(step))
            elif use is not Use.SETTLED:
                self._check(instance, use)
        if twin := world.root.feature.own.twin:
            self._ledger.refuse(_duplicate(world.root.feature.own, twin))

    def _check(self, instance: Instance, use: Use) -> None:
        for fault in self._faults(instance.feature, use):
            self._ledger.refuse(fault)
        if (original := self._world.referent(instance)) and not original.feature.conforms <= instance.feature.conforms:
            self._ledger.unread(
                f"{instance.label}, which a binding makes more special than its declaration,", instance.span
            )
        self._check_abstract(instance)
        owner = instance.parent.feature if instance.parent else instance.feature
        for old in (each for each in instance.feature.declarations[1:] if each in owner.hidden):
            if self._world.anatomy.has_activity(self._world.model.features.of(old)) and use is not Use.DATA:
                self._world.note_hidden(old, owner.hidden[old])
        if (
            (later := owner.homonyms.get(instance.feature))
            and instance.parent
            and use not in (Use.CONSTRAINT, Use.TRANSITION)
        ):
            if all(Modifier.PRIVATE not in each.own.modifiers for each in (later, instance.feature)):
                self._world.note_hidden(instance.feature.own, later.own)
        if use is Use.DATA and any(Modifier.PAYLOAD in each.modifiers for each in instance.lineage_in_holder()):
            return  # what is asserted of it is the range of its event
        is_called = use in _CLAIMS or self._ledger.taken.get(instance.holder) in _CLAIMS
        if use in (Use.PART, Use.STATE, Use.TRANSITION) or self._world.is_inside(instance) or is_called:
            self._look_into(instance, use)

    def _check_abstract(self, instance: Instance) -> None:
        """What is abstract is read as it is written, though it must be one of the things that specialize it."""
        feature, owner = instance.feature, instance.parent
        if owner is None or owner.kind is Kind.PACKAGE or feature.is_definition:
            return
        if Modifier.ABSTRACT in feature.modifiers and feature.is_single and feature.kind not in DATA:
            for other in (e for e in owner.feature.usages if e is not feature and feature.identity in e.conforms):
                what = f"the abstract {feature.label} being {other.label}"
                self._ledger.doubt(what, feature.span, "make it a definition, or a variation")
        types = [each for each in owner.feature.classifiers if each.is_definition]
        is_open = owner.kind is Kind.PART and types and all(Modifier.ABSTRACT in each.modifiers for each in types)
        if is_open and not owner.feature.is_definition and self._world.model.is_overridden(feature, owner.feature):
            what = f"{feature.label}, which a kind of the abstract {types[0].label} redefines,"
            self._ledger.doubt(what, owner.span, f"give {owner.label} that kind as its type, or make it a variation")

    def _look_into(self, owner: Instance, use: Use) -> None:
        if owner not in self._holders and self._is_whole:
            directives = (each for one in owner.feature.classifiers for each in one.directives)
            for directive in (each for each in directives if each.word != "shall" or use is not Use.REQUIREMENT):
                message = "this is in a state with no behaviour, or in something else that is not verified"
                self._ledger.refuse(
                    error(Code.E_DIRECTIVE, message, directive.span, "move it into a machine or its part")
                )
        for feature in owner.feature.usages:
            is_stray_node = feature.kind in CONTROL_NODES and use in (Use.STATE, Use.TRANSITION)
            if (is_stray_node or self._world.anatomy.has_activity(feature)) and owner.of(
                feature
            ) not in self._ledger.taken:
                self._visit(owner.of(feature), use)

    def _visit(self, instance: Instance, around: Use) -> None:
        """Nothing has read it, though it does something."""
        feature, kind = instance.feature, instance.kind
        if kind is Kind.CONSTRAINT:
            self.lost_claims += [instance] if is_formal(instance) or feature.foreign_text else []
        elif kind is Kind.PROPERTY or kind is Kind.SATISFY or metadata_type(feature):
            self.lost_claims.append(instance)
        elif kind in DATA or kind in anatomy.CONTAINERS - {Kind.CONNECTION, Kind.INTERFACE} or kind is Kind.STATE:
            is_reference = kind not in DATA and not feature.modifiers.isdisjoint(anatomy.REFERRING)
            own = (each for each in asserted_in(instance) if each.feature.own.owner in feature.declarations)
            self.lost_claims += (e for e in own if is_reference and is_formal(e) and e not in self._ledger.taken)
            if not instance.is_recursive and not is_reference and Modifier.END not in feature.modifiers:
                if self._world.types.scalar(feature) or self._world.is_itself(instance):
                    self._look_into(instance, around)
                elif around in _CLAIMS and kind in DATA:  # a parameter whose type says more than its argument's
                    meant = self._world.denoted(instance)
                    more = (e for e in asserted_in(instance) if not any(one.like(e) for one in meant))
                    self.lost_claims += filter(is_formal, more)
        elif self._is_whole and not self._is_harmless(instance, around):
            self._ledger.unread(f"{with_article(kind)} in this place", feature.own.extent)

    def _is_harmless(self, instance: Instance, around: Use) -> bool:
        feature = instance.feature
        if instance.kind in STEPS and (feature.direction or Modifier.REF in feature.modifiers):
            return True  # it is only a name for an action
        if any(each.modifiers & PORTIONS for each in instance.lineage()) and self._only_recounts(instance):
            return True
        if around not in _CLAIMS:
            return False
        if instance.kind is Kind.BINDING:  # it is read if the feature that it binds is
            owner = instance.parent.feature if instance.parent else feature
            ends = (
                owner.by_declaration.get(declared(e) or feature.own)
                for e, _ in ends_of(instance)
                if isinstance(e, terms.Reference)
            )
            return any(each and (each.valued is None or each.valued.binding is Binding.DEFAULT) for each in ends)
        return not changes_something(instance)

    def _only_recounts(self, instance: Instance) -> bool:
        """In a time slice: an opaque action with no effect, or a connector that the system has anyway."""
        if instance.kind in CONNECTORS:
            taken = (each for each, use in self._ledger.taken.items() if use is Use.CONNECTOR)
            return any(each.feature.own is instance.feature.own for each in taken)
        return instance.kind is Kind.ACTION and not changes_something(instance) and not _reaches_out(instance.feature)


def _claims_of_idle(step: Instance) -> Iterator[Instance]:
    """Its constraints, and those of the values that it is given. A type with bounds counts as one."""
    world = step.world
    yield from filter(is_formal, asserted_in(step))
    for local in (each for each in step.fields if each.facing is not Modifier.OUT):
        if (giver := local.feature.valued) and giver.value:
            named = world.find(giver.value, Scope(local, giver))
            own = (each for each in asserted_in(local) if not any(one.like(each) for one in named))
            yield from filter(is_formal, own)
            kind = world.types.scalar(local.feature)
            is_kept = isinstance(giver.value, terms.Literal) or any(
                world.types.scalar(e.feature) == kind for e in named
            )
            yield from [local] if kind and kind.is_bounded and not is_kept else ()


def _reaches_out(action: Feature) -> bool:
    def does(each: Feature) -> bool:
        is_bound = each.kind is Kind.BINDING or (each.valued and each.direction not in (None, Modifier.IN))
        is_unknown = each.missing or each.foreign_text
        return bool(is_bound or is_unknown or anatomy.is_claim(each) or isinstance(each.detail, terms.Accept))

    return Somewhere(does, lambda each: each.usages)(action)


def _duplicate(second: Declaration, first: Declaration) -> InputError:
    owner = second.owner.label if second.owner and second.owner.owner else "the file"
    message = f"{owner} has two members named {second.label}"
    return InputError(Diagnostic(Code.E_AMBIGUOUS_NAME, message, second.span, (f"the first is at {first.span.place}",)))


def _clauses_of(feature: Feature) -> Iterator[tuple[str, str]]:
    """Each with the words for it."""
    yield from ((each, f"'{each}'") for each in feature.modifiers)
    bounds = feature.counted.multiplicity if feature.counted else None
    if bounds and not all(isinstance(each, terms.Literal) and each.value == 1 for each in bounds if each):
        yield "multiplicity", "a multiplicity"
    if feature.valued:
        yield "value", "a value"
    if feature.foreign_text:
        yield "language", "text in another language"


def _is_partly_conjugated(port: Feature) -> bool:
    """`Instance.facing` turns all that the port inherits, and so is right only if all comes from conjugated types."""
    conjugated = [each for each in port.classifiers if Modifier.CONJUGATED in each.modifiers]
    turned = {each for one in conjugated for each in one.binder.inheritance.classifiers_of(_types_of(one)[:1])}
    others = {each for each in port.classifiers if each.is_definition and each not in turned} if conjugated else ()
    is_directed = Somewhere(lambda each: bool(each.direction or each.missing), lambda each: each.usages)
    return any(is_directed(each) for each in port.usages if any(one.owner in others for one in each.declarations))


def _types_of(usage: Declaration) -> tuple[Declaration, ...]:
    return tuple(filter(None, map(declared, usage.ancestry.types)))


def _faults_of(feature: Feature, use: Use) -> list[InputError]:
    found: list[InputError] = [
        UnreadError(f"{with_article(feature.kind)} with {words}", feature.span)
        for symbol, words in _clauses_of(feature)
        if use in UNREAD_ON.get(symbol, ())
    ]
    if anatomy.sets_something(feature):
        found.append(UnreadError("a calculation that sets an attribute", feature.span, "give the attribute its value"))
    for end in (each for body in feature.classifiers for each in body.members if Modifier.END in each.modifiers):
        named = {*map(declared, end.ancestry.redefines)} - {None} if end.ancestry.implied else set()
        if any(named.isdisjoint(end.binder.inheritance.redefined(each)) for each in end.ancestry.implied if named):
            found.append(UnreadError("an end that redefines one in another position", end.span, "keep their order"))
    if feature.kind is Kind.PORT and _is_partly_conjugated(feature):
        found.append(UnreadError("a port with a conjugated type beside another", feature.span, "give it one type"))
    for one, other in combinations((each for each in feature.declarations if each.name), 2):
        redefined = one.binder.inheritance.redefined
        if one.owner is other.owner and other not in redefined(one) and {*redefined(one)} & {*redefined(other)}:
            found.append(
                UnreadError(f"both {one.name} and {other.name} redefining one feature", one.span, "write ':>'")
            )
    stating = [each for each in feature.declarations if each.detail] if use in (*_BEHAVIOURS, Use.CONNECTOR) else []
    for other in stating[1:]:
        if not any(other in each.binder.inheritance.redefined(each)[1:] for each in stating):
            what = f"inheriting {feature.label} both from here and from {stating[0].span.place}"
            found.append(UnreadError(what, other.span, "redefine it where both are inherited"))
    if isinstance(feature.detail, terms.Connector) and len(moved := anatomy.moved_ends(feature)) < len(
        feature.detail.ends
    ):
        found += (UnreadError("moving one end of a connector", e.span, "give all its ends") for e in moved)
    for member in (each for body in feature.classifiers for each in body.members) if use is not Use.METADATA else ():
        if twin := member.twin:
            found.append(_duplicate(member, twin))
        if use in _BEHAVIOURS:
            found += _slips_in(member, feature)
    for local in feature.usages if (use is Use.ACTION or use in _CLAIMS) and not feature.missing else ():
        written = (
            each for each, one in anatomy.foreign_redefinitions(local) if any(e.binding for e in one.descendants())
        )
        found += (not_inherited(each, feature) for each in written)
    return found


def _slips_in(member: Declaration, owner: Feature) -> Iterator[InputError]:
    """Valid declarations in a behaviour that would silently do nothing."""
    for written in member.ancestry.redefines:
        if isinstance(written, terms.Named) and isinstance(written.target, Entry) and written.name in _LIBRARY_PARTS:
            hint = f"write it with '{_LIBRARY_PARTS[written.name]}'"
            yield UnreadError(f"redefining the library's {written.name}", member.extent, hint)
    if member.binding and member.is_bare and not member.ancestry.hidden and not owner.missing:
        if (outer := member.namesake_outside) and outer.kind is Kind.ATTRIBUTE:
            hint = f"write 'assign {member.label} := ...' in an action, or 'attribute' before it to declare another"
            yield UnreadError(f"giving {member.label} a value in the body of this {owner.kind}", member.extent, hint)
