"""What is asserted of values. It is assumed of those that the environment supplies, and a property of the others."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from statecert.base.diagnostics import InputError
from statecert.frontend.expressions.calls import asserted_in, is_formal
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.expressions.samples import sample_of
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.roles import Supply
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import given_to
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.constraints import Constraints, never_assigned, states_something
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import DATA, Kind, Modifier
from statecert.model.build import all_of
from statecert.model.expr import FALSE, Expr, Op, node, variables_of
from statecert.model.system import Attribute, Role

_KINDS_OF_EVENT = DATA - {Kind.PORT}


def _is_only_at_start(constraint: Instance) -> bool:
    return any(isinstance(each, terms.Named) and each.name == "OnlyAtStart" for each in constraint.feature.own.tags)


class Ranges:
    def __init__(self, reach: Reach, expressions: Expressions, constraints: Constraints) -> None:
        self._world, self._roles, self._ledger = reach.world, reach.roles, reach.world.ledger
        self._data, self._collections, self._constraints = expressions.data, expressions.collections, constraints
        self._states = reach.survey.states
        self._done: set[Instance] = set()
        self._unread: list[tuple[Instance, InputError]] = []
        self._in_ports: list[Instance] = []

    def read_in(self, holder: Instance) -> None:
        """Those in its attributes, ports and items."""
        has_activity = self._world.anatomy.has_activity
        for value in (holder.of(each) for each in holder.feature.usages if each.kind in DATA and has_activity(each)):
            if Modifier.PAYLOAD in value.modifiers:
                continue
            if holder.kind is Kind.PORT and value.facing and self._stands_for_events(value):
                self._in_ports.append(value)
            elif not value.is_recursive and (
                Modifier.REF not in value.modifiers or self._world.types.scalar(value.feature)
            ):
                self._read_on(value)
                self.read_in(value)

    def _stands_for_events(self, item: Instance) -> bool:
        """It has fields, and the system gives none of them a value."""
        if self._world.types.scalar(item.feature):
            return False
        members = (each for leaf in self._own_leaves(item) for each in self._roles.class_of(leaf))
        givers = ((each, given.giver.owner) for each in members if (given := given_to(each)))
        is_given = any(
            not (e.port and owner and owner.is_definition and owner.kind in _KINDS_OF_EVENT) for e, owner in givers
        )
        return not is_given and not any(map(self._roles.is_written, self._roles.leaves(item)))

    def _read_on(self, owner: Instance) -> None:
        """What is asserted in a collection is asserted of each of its values."""
        constraints = asserted_in(owner)
        if constraints and self._world.is_collection(owner):
            places = self._collections.places(owner, owner.span)
            if not places or not all(each.position for each in places):
                raise UnreadError("a constraint in a collection whose size varies", constraints[0].span)
            for each in constraints:
                self._ledger.take(each, Use.SETTLED)
            constraints = [each for place in places for each in asserted_in(place)]
        for constraint in constraints:
            self.read(constraint)

    def read(self, constraint: Instance, is_claimed: bool = True) -> None:
        """`is_claimed` is false for one outside the system, which counts only as a range."""
        if constraint in self._done or (owner := constraint.parent) is None:
            return
        try:
            are_open = [self._is_open(each) for each in self._own_leaves(owner)]
        except InputError:  # it is met again where the property is read
            are_open = []
        is_range = any(are_open) and states_something(constraint) and self._assume(constraint, all(are_open))
        if is_range or is_claimed:
            self._done.add(constraint)
            self._ledger.take(constraint, Use.CONSTRAINT)
        if is_claimed and not is_range:
            if not _is_only_at_start(constraint):
                self._constraints.assertion(constraint, partial(self._on_value, constraint, owner))
            elif any(map(given_to, self._own_leaves(owner))):  # the system supplies that first value
                self._constraints.assertion(constraint, partial(self._at_start, constraint))
            self._assume_at_start(constraint, owner)

    def _at_start(self, constraint: Instance) -> Expr:
        return node(Op.UNTIL, FALSE, self._constraints.condition(constraint))

    def _range(self, constraint: Instance) -> Expr:
        """It speaks of the true values, and so cannot rule a fault out."""
        return self._data.faults.as_true(self._constraints.condition(constraint))

    def _own_leaves(self, owner: Instance) -> Iterator[Instance]:
        for way in [()] if self._world.types.scalar(owner.feature) else self._world.types.leaves(owner.feature):
            found = owner
            for step in way:
                found = found.of(step)
            yield found

    def _is_open(self, value: Instance) -> bool:
        return all(map(self._world.is_itself, value.lineage_in_holder())) and value in self._roles.of(value).open

    def _assume(self, constraint: Instance, is_all_open: bool) -> bool:
        """Whether it is a range."""
        attributes, values = self._data.attributes, self._data.values
        try:
            named = variables_of(holds := self._range(constraint)) if is_formal(constraint) else None
            if named is None:
                raise UnreadError("a range in another language", constraint.feature.own.extent)
        except InputError as failure:
            self._unread += [(constraint, failure)] if is_all_open else []
            return is_all_open
        supplied = [each for each in named if each not in values or values[each].open]
        if not supplied or (not is_all_open and supplied != named):
            return False
        if supplied != named or len({attributes[each].role for each in named if each in attributes}) > 1:
            what = "a range of an input that depends on a variable"
            self._unread.append((constraint, UnreadError(what, constraint.feature.own.extent)))
            return True
        own = [
            each
            for each in named
            if each in values and any(one.is_in(constraint.parent or one) for one in values[each].members)
        ]
        is_passing = any(self._states.get(each, each) is not each for each in constraint.lineage()) and own != named
        is_changing = any(attributes[each].role is Role.INPUT for each in named if each in attributes)
        if is_passing or (is_changing and _is_only_at_start(constraint)):
            what = "a range of an input that holds only for a time"
            self._unread.append((constraint, UnreadError(what, constraint.feature.own.extent)))
            return True
        for above in (each for each in constraint.lineage() if each in self._world.optional and own != named):
            self._world.choices.matters(above.names)
        self._data.assume((own or named)[-1], holds)
        return True

    def _on_value(self, constraint: Instance, owner: Instance) -> Expr:
        holds = self._constraints.condition(constraint)
        is_idle = owner.facing is Modifier.OUT and self._world.types.scalar(owner.feature) and not variables_of(holds)
        if is_idle and self._world.is_itself(owner) and self._roles.of(owner).supply is Supply.NAME:
            raise UnreadError(f"a constraint where {never_assigned(owner)}", constraint.span)
        return holds

    def _assume_at_start(self, constraint: Instance, owner: Instance) -> None:
        """The first value of a variable that is given none is the environment's."""
        data = self._data
        try:
            holds = self._range(constraint)
        except InputError as failure:
            self._unread += [(constraint, failure)] if _is_only_at_start(constraint) else []
            return
        for term in variables_of(holds):
            value, attribute = data.values.get(term), data.attributes.get(term)
            is_unset = attribute and attribute.role is Role.VARIABLE and attribute.initial is None
            if (
                value
                and is_unset
                and value.supply is Supply.VARIABLE
                and any(each.is_in(owner) for each in value.members)
            ):
                data.assume(term, holds)

    def finish(self) -> None:
        """Those around every value that has been read, wherever it is declared. Each can bring in further values."""
        data, seen = self._data, set[Instance]()
        while values := [
            e for e in (*data.values.values(), *(v for v, _ in data.names.values())) if e.holder not in seen
        ]:
            seen.update(each.holder for each in values)
            for member in (each for value in values for each in value.members if not each.action):
                if member.holder.kind not in (Kind.CALC, Kind.CONSTRAINT):
                    for owner in member.lineage_in_holder():
                        with self._ledger.reading():
                            self._read_on(owner.whole or owner)
        for item in self._in_ports:  # if nothing reads it, it stands for events, which have their own ranges
            self._ledger.taken[item] = Use.SETTLED
        for constraint, failure in self._unread:
            for term in self._terms_near(constraint):
                data.gaps.setdefault(term, []).append(Gap(failure, (constraint,)))

    def _terms_near(self, constraint: Instance) -> list[Expr]:
        """The open values that it stands on, or names."""
        bodies = (Scope(constraint, each) for each in constraint.feature.classifiers)
        named = [
            e
            for scope in bodies
            for term in terms.names_in(scope.declaration.result)
            for e in self._world.find(term, scope)
        ]
        near = [*named, constraint.parent or constraint]
        values = self._data.values.items()
        return [
            term
            for term, value in values
            if (value.open or not value.given) and any(m.is_in(e) for m in value.members for e in near)
        ]


def without_spare_inputs(attributes: Collection[Attribute], used: Iterable[Expr]) -> list[Attribute]:
    """One that nothing reads is kept only if its ranges narrow one that is read, or may allow no value at all."""
    bound_to: dict[Expr, list[Expr]] = defaultdict(list)
    by_term = {each.term: each for each in attributes}
    for attribute in attributes:
        others = variables_of(*attribute.ranges)
        bound_to[attribute.term] += (*others, *(variables_of(attribute.initial) if attribute.initial else ()))
        for other in others:
            bound_to[other].append(attribute.term)

    def group_of(starts: Iterable[Expr]) -> dict[Expr, None]:
        found = dict.fromkeys(starts)
        pending = list(found)
        for term in pending:
            pending += (fresh := [each for each in bound_to.get(term, ()) if each not in found])
            found |= dict.fromkeys(fresh)
        return found

    kept = group_of(used)
    tried = set(kept)
    for attribute in (each for each in attributes if each.ranges and each.term not in tried):
        tried.update(group := group_of([attribute.term]))
        if sample_of(all_of(bound for term in group if term in by_term for bound in by_term[term].ranges)) is None:
            kept |= group
    return [each for each in attributes if each.term in kept]
