"""Which instances a name stands for in one system: through scopes, references, lists and multiplicities."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from statecert.base.diagnostics import Code, InputError, did_you_mean, error
from statecert.base.spelling import with_article
from statecert.frontend.dialect.names import PAYLOADS
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.anatomy import Anatomy
from statecert.frontend.instance.choices import Choices, Key
from statecert.frontend.instance.ledger import Ledger, Use
from statecert.frontend.instance.tree import Instance, Scope, counterpart
from statecert.frontend.library import Entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.kinds import CASES, CONDITIONS, DATA, PORTIONS, STEPS, Binding, Kind, Modifier
from statecert.frontend.semantic.mistakes import ambiguous
from statecert.frontend.semantic.model import SemanticModel
from statecert.frontend.semantic.terms import Term

_THINGS = frozenset({Kind.PART, Kind.PORT, Kind.ITEM, Kind.OCCURRENCE, Kind.STATE, Kind.CONNECTION, Kind.INTERFACE})
_WITH_OWN_BINDINGS = CONDITIONS | CASES | {Kind.CALC}
_RUN_AS_COPIES = STEPS | CONDITIONS | {Kind.STATE, Kind.CALC}


class World:
    tells_parts_apart = False  # a multiplicity gives each instance, even of a part that does nothing

    def __init__(self, model: SemanticModel, parts: Anatomy, way: Sequence[Declaration], choices: Choices) -> None:
        """`way` leads from a file down to the root of the system."""
        self.model, self.types, self.anatomy, self.choices = model, model.types, parts, choices
        self.ledger = Ledger()
        self.bound: dict[Instance, list[Instance]] = {}  # references, ends, subjects and parameters
        self.copies: dict[Instance, list[Instance]] = {}  # of the system's parts that have a multiplicity
        self.uses: dict[Declaration, list[Instance]] = defaultdict(list)  # the system's parts, by what they conform to
        self.configured: dict[Instance, tuple[Key, ...]] = {}  # with the picks that made each what it is
        self.deciding: dict[Instance, tuple[Key, ...]] = {}  # those whose variants differ in more than their values
        self.optional: set[Instance] = set()  # what does nothing, so that its absence matters only if it shares a value
        self._paths: dict[str, list[Declaration]] = defaultdict(list)
        self.dangling: dict[Instance, InputError] = {}  # references whose value names nothing
        self.free_actions: set[Instance] = set()  # that anything may start, with any arguments
        self.changing: dict[Instance, bool] = {}  # whether each action assigns or sends
        self.kept_apart: set[Instance] = set()  # values with a fault, which are never just names for others
        self.were_names: set[Instance] = set()  # those of them that would be
        self._placed: dict[Declaration, Instance] = {}
        self._originals: dict[Instance, list[Instance]] = {}
        self._denoted: dict[Instance, list[Instance]] = {}
        self.root = self.place(way[0])
        for step in way[1:]:
            self.root = self.root.child(step) or self.place(step)
        if self.root.feature.is_definition:
            self.root = self.root.configured()

    def place(self, declaration: Declaration) -> Instance:
        """Its instance where it is written."""
        if (found := self._placed.get(declaration)) is None:
            owner = self.place(declaration.owner) if declaration.owner else None
            feature = self.model.features.of(declaration)
            is_member = owner and owner.kind is not Kind.PACKAGE and owner.feature.by_declaration.get(declaration)
            found = owner.of(is_member or feature) if owner else Instance(self, feature, None)
            self._placed[declaration] = found
        return found

    def is_inside(self, instance: Instance) -> bool:
        return instance.is_in(self.root)

    def may_be_the_root(self, reference: Instance) -> bool:
        """Whether it is an unbound reference outside the system, of a type that the system has."""
        types = {each for each in reference.feature.classifiers if each.is_definition}
        is_open = not reference.modifiers.isdisjoint(anatomy.REFERRING) and not self.is_inside(reference)
        return is_open and bool(types) and types <= self.root.feature.conforms

    def distinct_path(self, path: str, member: Declaration) -> str:
        """Packages of one name, in different folders, may each have a member of one name."""
        if self.root.parent is None:
            return path
        if member not in (namesakes := self._paths[path]):
            namesakes.append(member)
        return path + "'" * (namesakes.index(member) + (path == self.root.path))

    def bind(self, reference: Instance, targets: list[Instance]) -> None:
        self.bound[reference] = targets
        self._denoted.pop(reference, None)

    def forget(self) -> None:
        """After the parts or their references have changed."""
        self._denoted.clear()
        self._originals.clear()

    def note_hidden(self, old: Declaration, new: Declaration) -> None:
        if new.kind is Kind.ACTION and any(each.modifiers & PORTIONS for each in new.lineage()):
            return  # the part itself keeps the first, and the second is unread if it does anything
        hint = f"write ':>> {old.label}' to redefine it, or give it another name"
        self.ledger.doubt(f"a second {old.label} beside the one inherited from {old.span.place}", new.span, hint)

    # Scopes

    def outer(self, scope: Scope) -> Scope:
        instance, declaration = scope
        owner, parent = declaration.owner or declaration, instance.parent or instance
        if owner.kind is Kind.PACKAGE:
            return Scope(self.place(owner), owner)
        if Modifier.VARIANT in declaration.modifiers and owner in instance.feature.conforms:
            return Scope(instance, owner)
        if declaration in instance.feature.declarations and owner in parent.feature.conforms:
            return Scope(parent, owner)
        for original in self.originals(instance):
            if declaration in original.feature.conforms and instance.feature.own not in original.feature.conforms:
                return self.outer(Scope(original, declaration))
        return Scope(self._nearest(owner, parent), owner)

    def originals(self, instance: Instance) -> list[Instance]:
        """What its types, and what it subsets or refers to, are from where it is."""
        if instance not in self._originals:
            self._originals[instance] = []
            named = ((each, one) for one in instance.feature.declarations for each in one.ancestry.generals)
            self._originals[instance] = [e for term, one in named for e in self.locate(term, Scope(instance, one))[:1]]
        return self._originals[instance]

    def _nearest(self, declaration: Declaration, start: Instance) -> Instance:
        """Inside a use of the definition `D`, `D::x` is that use's own `x`."""
        around = start.lineage() if declaration.kind not in (Kind.PACKAGE, Kind.ENUM) else ()
        return next((each for each in around if declaration in each.feature.conforms), None) or self.place(declaration)

    def _in_scope(self, scope: Scope, around: Declaration) -> Instance:
        while scope.declaration is not around and scope.declaration.owner:
            scope = self.outer(scope)
        return scope.instance if scope.declaration is around else self.place(around)

    def _reference(self, reference: terms.Reference, scope: Scope) -> Instance | None:
        path = [each for each in reference.path if isinstance(each, Declaration)]
        if len(path) < len(reference.names):
            return None
        first, space, found = path[0], reference.scope, None
        if (len(path) > 1 or not first.is_definition) and first.kind is not Kind.PACKAGE and first.members:
            is_around = first in reference.home.lineage()
            found = self._in_scope(scope, first) if is_around else None
            found = found or (
                self._nearest(first, scope.instance) if first.is_definition and first.outermost is first else None
            )
        if found is None and space and space.kind is not Kind.PACKAGE:
            found = self._in_scope(scope, space).child(first)
        found = found or self.imported(first, scope)
        for before, step in pairwise(path):
            meant = self.denoted(found) if before.kind is Kind.STATE or found in self.bound else []
            owner = self._nearest(before, scope.instance) if before.is_definition else meant[0] if meant else found
            owner = found if before.is_definition and owner is self._placed.get(before) else owner
            found = (owner.child(step) if before.kind is not Kind.PACKAGE else None) or self.imported(step, scope)
        if reference.lost_import and first.kind is not Kind.PACKAGE and self.is_inside(scope.instance):
            link = reference.lost_import
            what = f"'{link.extent.one_line}', which finds nothing and could hide {first.label},"
            self.ledger.doubt(what, link.span, "give its folder with -I")
        return found

    def imported(self, declaration: Declaration, scope: Scope) -> Instance:
        owner = declaration.owner
        found = (
            self._nearest(owner, scope.instance).child(declaration)
            if owner and owner.kind is not Kind.PACKAGE
            else None
        )
        return found or self.place(declaration)

    # Names

    def locate(self, term: Term, scope: Scope) -> list[Instance]:
        """The features that it names, though they may stand for others."""
        match term:
            case terms.Reference():
                found = self._reference(term, scope) or _accepted_around(term, scope.instance)
                return [found] if found else []
            case terms.Member() if not term.rivals:
                target = declared(term)
                members = ((target and e.child(target)) or e.named(term.name) for e in self.find(term.base, scope))
                return [each for each in members if each]
            case terms.Index(position=terms.Literal(value=int(position))) if position > 0:
                found_all = self.find(term.base, scope)
                return [] if any(map(self.is_collection, found_all)) else found_all[position - 1 : position]
            case terms.Context():
                return [self._context(term.word, scope)]
        return []

    def find(self, term: Term, scope: Scope) -> list[Instance]:
        """What it stands for in the end. Empty if it does not resolve."""
        return [each for one in self.locate(term, scope) for each in self.denoted(one)]

    def one(self, term: Term, scope: Scope) -> Instance | None:
        found = self.find(term, scope)
        if len(found) > 1:
            raise UnreadError("one value taken from several parts", term.span, "name one, as in wheels#(1)")
        return found[0] if found else None

    def require(self, term: Term, scope: Scope, what: str) -> Instance:
        if (found := self.one(term, scope)) is None:
            raise self.unknown(term, scope, what)
        return self.reached(found)

    def reached(self, instance: Instance) -> Instance:
        """Says that behaviour or a property depends on it."""
        for above in instance.lineage() if self.configured or self.dangling else ():
            if above in self.dangling:
                raise self.dangling[above]
            for key in self.configured.get(above, ()):
                self.choices.matters(key)
        return instance

    def unknown(self, term: Term, scope: Scope, what: str, also: Iterable[str] = ()) -> InputError:
        if self.is_absent(term, scope):
            return UnreadError(f"using {term.span.one_line}, which this configuration leaves out,", term.span)
        if isinstance(term, terms.Reference):
            return self.model.mistakes.unknown(term, what, also)
        if isinstance(term, terms.Index | terms.Uninterpreted | terms.Conditional | terms.Call):
            return UnreadError(f"{what} that is computed", term.span)
        if not isinstance(term, terms.Member):
            return error(Code.E_TYPE, f"expected the name of {what}", term.span)
        if term.rivals:
            return ambiguous(term)
        if not (owners := self.find(term.base, scope)):
            return self.unknown(term.base, scope, what)
        owner, hint = owners[0], did_you_mean(term.name, owners[0].feature.by_name)
        if owner in self.dangling:
            return self.dangling[owner]
        if isinstance(term.target, Entry):
            return UnreadError(f"the library's feature {term.name}", term.span)
        for lost in owner.feature.missing:
            return self.model.mistakes.missing(lost, [owner.kind])
        return error(
            Code.E_UNKNOWN_NAME, f"unknown name '{term.name}' in {owner.label}: expected {what}", term.span, hint
        )

    def is_absent(self, term: Term, scope: Scope) -> bool:
        """It names something optional, or something in that, and this configuration has none."""
        if located := self.locate(term, scope):
            return not any(map(self.denoted, located))
        return isinstance(term, terms.Member | terms.Index) and self.is_absent(term.base, scope)

    def _context(self, word: str, scope: Scope) -> Instance:
        """`this` is the part in a behaviour or a constraint. In the body of a value it is that value, as in fsmc."""
        around = list(scope.instance.lineage())
        owner = next((each for each in around if each.kind is Kind.PART or each.kind in DATA), None)
        if word == "this" and owner and owner.kind is Kind.PART:
            return owner
        while scope.declaration.kind in (Kind.CONSTRAINT, Kind.SATISFY) and scope.declaration.owner:
            scope = self.outer(scope)
        return scope.instance

    # What an instance stands for

    def denoted(self, instance: Instance) -> list[Instance]:
        if (found := self._denoted.get(instance)) is None:
            self._denoted[instance] = [instance]  # a cycle of names ends here
            found = self._stands_for(instance)
            self._denoted[instance] = found = self._members_of(instance) if found is None else found
        return found

    def is_itself(self, instance: Instance) -> bool:
        return self.denoted(instance) == [instance]

    def is_collection(self, instance: Instance) -> bool:
        """Whether it holds several single values. People leave the multiplicity out where they list them."""
        feature = instance.feature
        is_listed = feature.counted is None and isinstance(feature.valued and feature.valued.value, terms.Sequence)
        if (feature.is_single and not is_listed) or instance.whole or instance.kind is Kind.PORT:
            return False
        return self.types.scalar(feature) is not None

    def stands_for_several(self, instance: Instance) -> bool:
        return not instance.feature.is_single and self.copies.get(instance) == [instance]

    def _members_of(self, instance: Instance) -> list[Instance]:
        feature = instance.feature
        if instance.kind is not Kind.PART or feature.is_single or feature.is_definition:
            return self.copies.get(instance, [instance])
        uses = (each for each in self.uses.get(feature.identity, ()) if each.feature.identity is not feature.identity)
        subsets = [each for each in uses if instance.parent and each.is_in(instance.parent)]
        if instance in self.copies and self.copies[instance] != [instance]:
            return [*self.copies[instance], *subsets]
        if instance.modifiers & anatomy.REFERRING:
            return subsets or [instance]
        # One instance stands for all, but for those that can differ from it.
        differ = (e for e in subsets if any(one.has_body for one in e.feature.conforms - feature.conforms))
        return [instance, *differ] if instance in self.copies else [instance]

    def _stands_for(self, instance: Instance) -> list[Instance] | None:
        feature, parent = instance.feature, instance.parent
        if instance in self.bound:
            return self.bound[instance]
        if feature.is_definition or instance is self.root or parent is None:
            return None
        if parent.kind in _WITH_OWN_BINDINGS and (found := self._bound_in(parent, instance)):
            return found
        if instance.kind in DATA and (parent.kind is Kind.STATE or parent.kind in STEPS):
            for redefined, declaration in anatomy.foreign_redefinitions(feature):
                stated = feature.declarations[: feature.declarations.index(declaration) + 1]
                if not any(each.binding for each in stated):
                    return self.find(redefined, Scope(instance, declaration)) or None
            is_output = parent.kind in STEPS and feature.direction in (Modifier.OUT, Modifier.INOUT)
            for whole, declaration in anatomy.subsetted(feature) if is_output and not feature.valued else ():
                return self.find(whole, Scope(instance, declaration)) or None
        giver = feature.valued
        for declaration in feature.declarations if instance.kind not in _RUN_AS_COPIES else ():
            if giver and (declaration is giver or giver.binding is Binding.FIXED):
                break
            if (written := declaration.ancestry.references) and Modifier.VARIANT not in declaration.modifiers:
                return self._named(instance, [written], Scope(instance, declaration))
        if giver:
            return self._named_by_value(instance, giver)
        if instance.modifiers & anatomy.REFERRING and instance.kind is Kind.PART:
            for written, declaration in anatomy.subsetted(feature):
                if (wholes := self.locate(written, Scope(instance, declaration))) and wholes[0].feature.is_single:
                    if feature.may_be_empty:
                        self.ledger.doubt(f"{instance.label} referring to nothing", instance.span, "bind it with '='")
                    return self.denoted(wholes[0])
            subsets = (declared(each) for one in feature.declarations for each in one.ancestry.subsets)
            if self.root.feature.own in subsets and not self.root.feature.is_definition and self.root.feature.is_single:
                return [self.root]  # other parts of packages serve as types
        if Modifier.SUBJECT in instance.modifiers:
            outer = (each for above in parent.lineage() for each in above.having(Modifier.SUBJECT))
            return next((self.denoted(each) for each in outer if each is not instance), None)
        return None

    def _named_by_value(self, instance: Instance, giver: Declaration) -> list[Instance] | None:
        value, scope = giver.value, Scope(instance, giver)
        if value is None or instance.kind in STEPS or instance.kind is Kind.CALC or isinstance(value, terms.Call):
            return None
        is_scalar = self.types.scalar(instance.feature) is not None
        is_reference = instance.feature.direction is not None or not instance.modifiers.isdisjoint(anatomy.REFERRING)
        if isinstance(value, terms.Context) and instance.kind is not Kind.ATTRIBUTE:
            return [self._enclosing(instance)]
        is_from_outside = instance.facing in (Modifier.IN, Modifier.INOUT) and instance.holder.kind in _THINGS
        is_from_outside |= instance.facing is Modifier.OUT and instance.holder.kind is Kind.PART and is_scalar
        is_first_value = is_from_outside and giver.binding is not Binding.FIXED
        if is_first_value and instance.kind is Kind.PART and instance.parent is self.root:
            self.ledger.doubt(f"another part that is given for {instance.label}", instance.span, "bind it with '='")
        if instance.kind in _THINGS and not is_scalar:
            is_copy = is_first_value or (giver.binding is Binding.INITIAL and not is_reference)
            return (
                None if is_copy and instance.kind is Kind.ITEM else self._named(instance, terms.items_of(value), scope)
            )
        if not (is_reference or instance.kind is Kind.REFERENCE) or giver.binding is Binding.INITIAL:
            return None
        found = self.find(value, scope)
        if not found or any(each.feature.is_definition or self.types.literal(each.feature.own) for each in found):
            return None
        if found[0].kind in _THINGS and self.types.scalar(found[0].feature) is None:
            return None if is_first_value and found[0].kind is Kind.ITEM else found
        is_value = found[0].kind is Kind.ATTRIBUTE or self.types.scalar(found[0].feature)
        is_copied = instance.action and instance.facing is Modifier.IN and is_value
        is_name = is_reference and found[0].kind in DATA and not is_copied and not is_first_value
        if is_name and instance in self.kept_apart:
            self.were_names.add(instance)
        return found if is_name and instance not in self.kept_apart else None

    def _named(self, reference: Instance, written: Sequence[Term], scope: Scope) -> list[Instance] | None:
        found = [(each, self.find(each, scope)) for each in written]
        for term, targets in found:
            if not targets and not self.is_absent(term, scope):
                self.dangling[reference] = self.unknown(term, scope, with_article(reference.kind))
                return None
        return [each for _, targets in found for each in targets]

    def _enclosing(self, reference: Instance) -> Instance:
        """What `self`, `this` or `that` is as its value: the nearest thing around it that fits its type."""
        wanted = {each for each in reference.feature.classifiers if each.is_definition}
        around = list(reference.lineage())[1:]
        fitting = (each for each in around if wanted and wanted <= each.feature.conforms)
        return next(fitting, None) or reference.part

    def _bound_in(self, owner: Instance, feature: Instance) -> list[Instance]:
        """A binding in the body of a constraint, a calculation, a requirement or a case gives a feature its value."""
        if feature.feature.valued and feature.feature.valued.binding is not Binding.DEFAULT:
            return []
        for binding in (owner.of(each) for each in owner.feature.usages if each.kind is Kind.BINDING):
            ends = list(ends_of(binding))
            for (near, scope), (far, _) in (ends, ends[::-1]) if len(ends) == 2 else ():
                is_named = declared(near) in feature.feature.declarations and isinstance(near, terms.Reference)
                if is_named and (found := self.find(far, scope)) and found != [feature]:
                    self.ledger.take(binding, Use.CONNECTOR)
                    return found
        return []

    def referent(self, instance: Instance) -> Instance | None:
        """What `perform a`, `exhibit s` or `satisfy r` runs a copy of."""
        if instance.kind in _RUN_AS_COPIES:
            for declaration in instance.feature.declarations:
                if written := declaration.ancestry.references:
                    found = self.locate(written, Scope(instance, declaration))[:1]
                    is_other = (
                        found and instance.feature.own not in found[0].feature.conforms
                    )  # they may name each other
                    return found[0] if is_other and not found[0].feature.is_definition else None
        return None

    def stored(self, value: Instance) -> Instance:
        """A copy of an action or a requirement keeps a value where the original does, so that it can be named there."""
        if value.whole:
            return self.stored(value.whole).element(value.position)
        holder = value.holder
        if holder is value or (holder.kind not in STEPS and holder.kind not in CONDITIONS):
            return value
        if holder.kind in STEPS and self.model.mentions.exposed.isdisjoint(value.feature.declarations):
            return value
        for copy in holder.lineage():
            original = self.referent(copy) if copy.kind is not Kind.STATE else None
            if original and (twin := counterpart(value, copy, original)):
                is_named = holder.kind in STEPS and not self.model.mentions.exposed.isdisjoint(
                    twin.feature.declarations
                )
                if is_named or (
                    holder.kind in CONDITIONS
                    and twin.feature.valued is value.feature.valued
                    and not twin.feature.direction
                ):
                    return self.stored(twin)
            if copy.kind not in _RUN_AS_COPIES:
                break
        return value


def _accepted_around(name: terms.Reference, instance: Instance) -> Instance | None:
    """fsmc's `payload` is what the transition has accepted, also in an action that its effect only names."""
    if len(name.names) > 1 or name.name not in PAYLOADS or name.rivals:
        return None
    transition = next((each for each in instance.lineage() if each.kind is Kind.TRANSITION), None)
    return next(iter(transition.having(Modifier.PAYLOAD)), None) if transition else None


def ends_of(connector: Instance) -> Iterator[tuple[Term, Scope]]:
    feature = connector.feature
    if feature.detailed and isinstance(feature.detail, terms.Connector) and feature.detail.ends:
        if len(anatomy.moved_ends(feature)) < len(feature.detail.ends):
            yield from ((each, Scope(connector, feature.detailed)) for each in feature.detail.ends)
            return
    for end in connector.having(Modifier.END):
        for declaration in end.feature.declarations:
            if written := declaration.ancestry.references or declaration.value:
                yield written, Scope(end, declaration)
                break
