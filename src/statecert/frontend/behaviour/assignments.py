"""Assignments to single values, structures and collections."""

from collections.abc import Iterator
from functools import reduce

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.expressions.bounds import is_within, limits, limits_text
from statecert.frontend.expressions.collections import padded, size_of
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.effects import changes_something
from statecert.frontend.instance.ledger import Gap
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written, field_in
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED
from statecert.frontend.semantic.kinds import DATA, Kind
from statecert.model.build import and_, eq, le
from statecert.model.expr import INT, ONE, Expr, Op, const
from statecert.model.statements import Assign, Block, Havoc, If, Statement
from statecert.model.system import Role


class Assignments:
    def __init__(self, expressions: Expressions, checks: Checks) -> None:
        self._world, self._expressions, self._data = expressions.world, expressions, expressions.data
        self._checks = checks

    def written(self, detail: terms.Assignment, scope: Scope) -> Block:
        world, span = self._world, scope.declaration.extent
        if isinstance(detail.target, terms.Index) and (
            whole := world.one(detail.target.base, scope) if not world.find(detail.target, scope) else None
        ):
            if world.is_collection(whole):
                return self._element(world.reached(whole), detail.target.position, (detail.value, scope), span)
        for named in world.locate(detail.target, scope):
            is_pointer = not world.is_itself(named) and not named.feature.direction and named.kind is not Kind.ATTRIBUTE
            if (
                named.kind in (Kind.PART, Kind.OCCURRENCE)
                or is_pointer
                or (named.kind is Kind.PORT and not world.types.scalar(named.feature))
            ):
                raise UnreadError(f"making {named.label} refer to something else", span)
        target = world.require(detail.target, scope, "an attribute")
        if target.kind is Kind.ACTION and not target.feature.is_definition and not changes_something(target):
            self._expressions.value(detail.value, scope)  # it is data, and so no other action
            message, hint = f"{target.label} is an action, so this sets nothing", "assign an attribute, or perform it"
            world.ledger.problems.add(Diagnostic(Code.W_NO_EFFECT, message, span, help=hint))
            return ()
        if world.types.literal(target.feature.own) or target.feature.is_definition or target.kind not in DATA:
            raise error(
                Code.E_TYPE, f"{target.label} is not an attribute, so it cannot be assigned", detail.target.span
            )
        return self.of(target, (detail.value, scope), span)

    def of(self, target: Instance, written: Written, span: Span) -> Block:
        if self._world.is_collection(target):
            return sum(self._collection(target, written, span), ())
        if self._world.types.scalar(target.feature):
            return self._assign_one(target, written, span)
        # All the fields are read before any is written.
        reads: list[Statement] = []
        writes: list[Statement] = []
        for way in self._world.types.leaves(target.feature):
            if not self.is_held(field := reduce(Instance.of, way, target)):
                if (kind := self._world.types.scalar(field.feature) or UNTYPED).is_bounded:
                    text, reason = limits_text(field.label, kind), "the values of this collection are not read"
                    self._checks.leave_open(f"{field.label}.type", text, span, reason)
                continue
            value: Written | None = written
            leaf = target
            for step in way:
                value, leaf = value and field_in(value, leaf, leaf.of(step)), leaf.of(step)
            if (
                value is None
                and (giver := leaf.feature.valued)
                and giver.value
                and giver.owner
                and giver.owner.is_definition
            ):
                value = giver.value, Scope(leaf, giver)
            if value is None and self._world.is_collection(leaf):
                writes += self._arbitrary(self._world.denoted(leaf)[0], span)
                continue
            if value is None:
                raise error(Code.E_TYPE, f"this gives no value for {leaf.label}", written[0].span)
            if self._world.is_collection(leaf):
                read, write = self._collection(self._world.denoted(leaf)[0], value, span)
                reads, writes = [*reads, *read], [*writes, *write]
                continue
            first, *rest = self._assign_one(self._world.denoted(leaf)[0], value, span)
            if isinstance(first, Assign):
                held = self._data.temporary("field", first.target.sort, span)
                reads.append(Assign(span, held, first.value))
                first = Assign(span, first.target, held)
            writes += (first, *rest)
        return (*reads, *writes)

    def _arbitrary(self, collection: Instance, span: Span) -> Iterator[Havoc]:
        for place in self._expressions.places(collection, span):
            kind = self._data.type_of(place, span)
            yield Havoc(span, self._data.target(place, span, None).expr, kind.low, kind.high)

    def is_held(self, value: Instance) -> bool:
        """A collection that has no places is unread wherever it is read, so nothing need set it."""
        try:
            return bool(self._expressions.places(self._world.denoted(value)[0], value.span))
        except UnreadError:
            return False

    def _assign_one(self, instance: Instance, written: Written, span: Span) -> Block:
        data, expressions = self._data, self._expressions
        is_typed = data.type_of(instance, span).sort is not None or instance.feature.valued is not None
        target = data.target(instance, span, None) if is_typed else None
        try:
            value = expressions.value(*written, target.expr.sort if target else None)
        except UnreadError as failure:  # it bears only on what reads the target
            term = (target or data.target(instance, span, None)).expr
            data.gaps.setdefault(term, []).append(Gap(failure, (instance,)))
            return (Havoc(span, term),)
        target = target or data.target(instance, span, value.expr.sort)
        assignment = Assign(span, target.expr, expressions.converted(value, target, written[0].span))
        return (assignment, *self.within_bounds(assignment))

    def _held(self, value: Expr, span: Span, reads: list[Statement]) -> Expr:
        """Whatever is written after `reads`."""
        if value.op is not Op.CONST:
            reads.append(Assign(span, held := self._data.auxiliary("held", value.sort, span), value))
            return held
        return value

    def _collection(self, whole: Instance, written: Written, span: Span) -> tuple[Block, Block]:
        """What reads the values, and what writes them."""
        data, collections, reads = self._data, self._expressions.collections, list[Statement]()
        targets = {each.position: data.target(each, span, None) for each in collections.places(whole, span)}
        last = targets[max(targets)] if targets else Typed(ONE)
        values = collections.values(*written, last.expr.sort)
        if 0 not in targets:  # else the bounds of its size say so
            fits = collections.fits(values, (len(targets), len(targets)), written[0].span)
            reads += self._checks.record(f"{whole.label}.size", f"it is given {len(targets)} values", span, fits)
        writes = []
        for position, target in targets.items():
            value = padded(values, position, target.expr.sort) if position else Typed(size_of(values))
            given = self._expressions.converted(value, target, written[0].span)
            writes.append(Assign(span, target.expr, self._held(given, span, reads)))
        return tuple(reads), (*writes, *(each for write in writes for each in self.within_bounds(write)))

    def _element(self, whole: Instance, index: terms.Term, written: Written, span: Span) -> Block:
        """That there is a value at the position is a property. If there is none, nothing changes."""
        expressions, found = self._expressions, list[Statement]()
        position = expressions.value(index, written[1], INT).expr
        if position.sort is not INT:
            raise error(Code.E_TYPE, f"expected an Integer as the position, found a {position.sort.name}", index.span)
        is_inside = and_(le(ONE, position), le(position, size_of(expressions.collections.held_by(whole, span, None))))
        found += self._checks.record(f"{whole.label}.position", f"{whole.label} has a value there", span, is_inside)
        position, value = self._held(position, span, found), None
        for element in (each for each in expressions.places(whole, span) if each.position):
            target = self._data.target(element, span, None)
            if value is None:
                given = expressions.converted(expressions.value(*written, target.expr.sort), target, written[0].span)
                value = self._held(given, span, found)
            write = Assign(span, target.expr, value)
            if (is_meant := eq(position, const(element.position))).op is not Op.CONST:
                found.append(If(span, is_meant, (write, *self.within_bounds(write))))
            elif is_meant.value:
                found += (write, *self.within_bounds(write))
        return tuple(found)

    def within_bounds(self, assignment: Assign) -> Block:
        """The bounds of a variable are a property of configurations. Other values do not last until then."""
        term, data = assignment.target, self._data
        kind = data.types.get(term, UNTYPED)
        if (
            not limits(term, kind)
            or data.attributes[term].role is Role.VARIABLE
            or is_within(assignment.value, kind, data.interval)
        ):
            return ()
        holder = data.values[term].holder if term in data.values else None
        name, span = (holder.label, holder.span) if holder else (term.name.partition("@")[0], assignment.span)
        return self._checks.record(
            f"{name}.type", limits_text(name, kind), span, operation(Op.AND, *limits(term, kind))
        )
