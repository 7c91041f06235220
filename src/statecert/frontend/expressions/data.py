"""What each value is in the system: a variable, an input, a payload field, or a name for an expression."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Protocol

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend.expressions.bounds import Interval, interval_of, is_within, limits
from statecert.frontend.expressions.events import Events
from statecert.frontend.expressions.faults import FaultyValues
from statecert.frontend.expressions.quantities import Dimensions, Typed, operation
from statecert.frontend.expressions.strings import Strings
from statecert.frontend.expressions.units import Units
from statecert.frontend.instance.anatomy import steps_of
from statecert.frontend.instance.counts import scalar_of
from statecert.frontend.instance.effects import first_value_of, is_needed
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.roles import Supply, Value
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Given
from statecert.frontend.library import NONE, PERCENT, Entry, dimension_text
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.datatypes import UNTYPED, DataType, is_enumerated
from statecert.frontend.semantic.kinds import DATA, Binding, Kind, Modifier
from statecert.frontend.semantic.terms import Term
from statecert.model.expr import INT, REAL, Expr, Op, Sort, const, default_value, var, variables_of
from statecert.model.statements import Assign, Havoc, Statement
from statecert.model.system import Attribute, Role
from statecert.syntax.lexer import quoted

Items = list[tuple[Expr, Typed | Instance]]  # each with when it is there. A part or a structure stays an instance
_ROLES = {Supply.INPUT: Role.INPUT, Supply.PARAMETER: Role.VARIABLE, Supply.VARIABLE: Role.VARIABLE}


class Reader(Protocol):
    units: Units

    def value(self, term: Term, scope: Scope, wanted: Sort | None = None) -> Typed: ...
    def converted(self, value: Typed, target: Typed, span: Span) -> Expr: ...
    def places(self, value: Instance, span: Span) -> list[Instance]: ...


@dataclass(eq=False, repr=False)
class Frame:
    """An action that is being read, and the statements that give its own values their first values."""

    prologue: list[Statement] = field(default_factory=list)
    values: dict[Instance, Typed] = field(default_factory=dict)


class Data:
    def __init__(self, reach: Reach, events: Events, strings: Strings, reader: Reader) -> None:
        self._world, self._roles, self._ledger = reach.world, reach.roles, reach.world.ledger
        self._events, self._strings, self._reader = events, strings, reader
        self.dimensions = Dimensions()
        self.attributes: dict[Expr, Attribute] = {}
        self.values: dict[Expr, Value] = {}  # of the attributes that the model declares
        self.types: dict[Expr, DataType] = {}
        self.names: dict[Instance, tuple[Value, Expr]] = {}  # what stands for an expression
        self.arguments: dict[Instance, Typed] = {}  # of calculations that are being called, and loop counters
        self.sequences: dict[Instance, Items] = {}  # likewise, the arguments that are collections
        self.assignable: set[Expr] = set()  # the arguments that stand for the locals of a calculation
        self.calculating: set[Instance] = set()  # the calculations whose statements are being read
        self.frames: dict[Instance, Frame] = {}
        self.kept_payloads: dict[Instance, list[Assign]] = {}  # copies of the fields that are read after their step
        self.gaps: dict[Expr, list[Gap]] = {}  # what else could change each attribute
        self._guessed: dict[Expr, Span] = {}  # what has no type and can take any value, and was taken as an Integer
        self._known: dict[Instance, Typed] = {}
        self._reading: set[Instance] = set()
        self._uncounted = 0
        self.hidden: set[Expr] = set()  # the attributes that exist only for faults
        self.faults = FaultyValues(reach, self, reader)

    def read(self, instance: Instance, span: Span, wanted: Sort | None) -> Typed:
        return self.faults.felt(instance, self._held(instance, span, wanted))

    def _held(self, instance: Instance, span: Span, wanted: Sort | None) -> Typed:
        if found := self.arguments.get(instance) or self._known.get(instance):
            return found
        if instance in self._reading:
            raise error(Code.E_TYPE, f"the value of {instance.label} depends on itself", instance.span)
        self._ledger.spend(span)
        self._reading.add(instance)
        try:
            return self._meaning(instance, self.type_of(instance, span), span, wanted)
        finally:
            self._reading.remove(instance)

    def target(self, instance: Instance, span: Span, wanted: Sort | None) -> Typed:
        is_given = instance in self.arguments and self.arguments[instance].expr not in self.assignable
        if self._events.field_for(instance) or is_given or instance.whole in self.sequences:
            raise UnreadError(f"assigning to {instance.label}", span, "copy it to an attribute first")
        found = self._held(instance, span, wanted)
        if found.expr not in self.attributes:
            raise UnreadError(f"assigning to {instance.label} here", span)
        return found

    def type_of(self, instance: Instance, span: Span) -> DataType:
        feature, types = instance.feature, self._world.types
        declared = scalar_of(instance)
        if declared is None or feature.is_definition:
            if instance.kind in DATA | {Kind.PART, Kind.STATE, Kind.OCCURRENCE} and not feature.is_definition:
                raise UnreadError(f"using all of {instance.label} as one value", span, "name one of its attributes")
            what = f"{instance.kind} definition" if feature.is_definition else instance.kind
            raise error(Code.E_TYPE, f"expected a value, but {instance.label} is {with_article(what)}", span)
        self._world.reached(instance)
        for above in instance.lineage_in_holder():
            self._ledger.take(above.whole or above, Use.DATA)
            if self._world.is_collection(above):
                raise UnreadError(
                    f"using all of {above.label} as one value", span, f"name one, as in {above.label}#(1)"
                )
            if not above.feature.is_single and above.kind is not Kind.PORT and not above.whole:
                raise UnreadError(f"a collection of values with fields ({above.label})", span)
        if (owner := instance.parent) and is_enumerated(owner.feature) and not types.literal(owner.feature.own):
            raise UnreadError("an attribute of an enumerated value", span, "compare the value with its literals")
        if isinstance(declared.doubt, Entry):
            raise UnreadError(f"a value of the type {declared.doubt.path}", instance.span)
        if declared.doubt:
            raise self._world.model.mistakes.missing(declared.doubt, (Kind.ATTRIBUTE, Kind.ENUM, Kind.ITEM))
        if declared.sort is None:
            return declared
        types.check(declared.sort)
        return declared._replace(sort=self._strings.resolved(declared.sort))

    def typed(self, expr: Expr, declared: DataType, instance: Instance) -> Typed:
        """As a feature of that type holds it."""
        if declared.unit:
            giver = next(each for each in instance.feature.declarations if each.unit)
            return Typed(expr, NONE, self._reader.units.of(declared.unit, Scope(instance, giver)))
        return Typed(expr, declared.dimension)

    def _meaning(self, instance: Instance, declared: DataType, span: Span, wanted: Sort | None) -> Typed:
        if found := self._events.field_for(instance):
            payload, term = found
            value = self.typed(term, declared, instance)
            return value if payload is self._events.current else self._keep(instance, payload, value)
        shared = self._roles.of(instance)
        holder = shared.holder
        if len(shared.members) > 1:
            types = [self.type_of(each, span) for each in (holder, *shared.members)]
            declared = next((each for each in types if each.sort), declared)
        if (
            holder.action
            and not self._roles.is_drawn(holder)
            and (frame := self.frames.get(instance.action or instance))
        ):
            if instance not in frame.values:
                frame.values[instance] = self._local(instance, shared, declared, frame, wanted)
            return frame.values[instance]
        if holder.action and shared.supply is Supply.VARIABLE:
            return self._outlasting(shared, declared, wanted)
        if holder not in self._known:
            if holder is not instance and holder in self._reading:
                raise error(Code.E_TYPE, f"the value of {holder.label} depends on itself", holder.span)
            found_value = self._lasting(shared, declared, span, wanted)
            if (
                shared.supply is Supply.NAME
                and found_value.expr.op is not Op.CONST
                and found_value.expr not in self.values
            ):
                return found_value  # it may read a payload or an argument, and so mean something else next time
            self._known[holder] = found_value
        self._known[instance] = self._known[holder]
        return self._known[holder]

    def _first(self, given: Given | None, declared: DataType, wanted: Sort | None) -> Typed | None:
        return self._reader.value(given.term, given.scope, declared.sort or wanted) if given else None

    def _lasting(self, shared: Value, declared: DataType, span: Span, wanted: Sort | None) -> Typed:
        holder, given = shared.holder, shared.given
        first = self._first(given, declared, wanted)
        value = self._shaped(holder, declared, first, wanted)
        initial = self._reader.converted(first, value, holder.span) if first else None
        is_per_call = holder.holder.kind in (Kind.CALC, Kind.CONSTRAINT)
        if is_per_call and holder.holder not in self.calculating and steps_of(holder.holder.feature):
            raise UnreadError(f"a value of {holder.holder.label}, a calculation with statements,", span, "call it")
        is_kept = (
            given and initial and given.binding is Binding.INITIAL and initial.op is not Op.CONST and not is_per_call
        )
        if initial and shared.supply is Supply.NAME and not is_kept:
            self.names[holder] = shared, initial
            return value._replace(expr=initial)
        if given is None:
            self._check_is_in_reach(holder, span)
        self._declare(value, shared, _ROLES.get(shared.supply, Role.VARIABLE), declared, initial)
        if shared.supply is Supply.PARAMETER or shared.supply is Supply.INPUT:
            self._narrow_to_variants(holder, value)
        return value

    def _check_is_in_reach(self, instance: Instance, span: Span) -> None:
        around = set(self._world.root.lineage())
        for owner in instance.lineage():
            if owner.feature.is_definition and owner not in around:
                hint = f"name it through a usage of {owner.label}"
                raise UnreadError(
                    f"{instance.label} of the definition {owner.label}, where it has no value,", span, hint
                )

    def _shaped(self, holder: Instance, declared: DataType, first: Typed | None, wanted: Sort | None) -> Typed:
        sort = declared.sort or (first.expr.sort if first else wanted) or REAL
        if declared.unit:
            return self.typed(var(holder.path, sort), declared, holder)
        dimension = declared.dimension
        if first and not dimension and sort.is_numeric:
            dimension = self.dimensions.of(first) if self.dimensions.of(first) or sort is REAL else NONE
        sort = REAL if dimension else sort
        return Typed(var(holder.path, sort), dimension if sort is REAL else NONE)

    def _declare(self, value: Typed, shared: Value, role: Role, declared: DataType, initial: Expr | None) -> None:
        term = value.expr
        is_open = term.sort is INT and (initial is None or role is Role.INPUT)
        bounded = list(map(scalar_of, shared.open)) or [declared]
        ranges = tuple(dict.fromkeys(limit for each in bounded if each and is_open for limit in limits(term, each)))
        if declared.sort is None and (initial is None or role is Role.INPUT) and not shared.holder.action:
            self.note_guess(term, shared.holder.span)
        self.attributes[term] = Attribute(term, shared.holder.span, role, initial, ranges, self.unit_of(value))
        self.values[term], self.types[term] = shared, declared
        if shared.gaps:
            self.gaps[term] = [*shared.gaps]

    @staticmethod
    def unit_of(value: Typed) -> str | None:
        return dimension_text(value.dimension) if value.dimension and value.dimension != PERCENT else None

    def _narrow_to_variants(self, holder: Instance, value: Typed) -> None:
        options = []
        for variant in holder.feature.variants:
            if variant.value is None:
                raise UnreadError("a variant of an attribute with no value", variant.span)
            option = self._reader.value(variant.value, self._world.place(variant).scope(), value.expr.sort)
            options.append(operation(Op.EQ, value.expr, self._reader.converted(option, value, variant.span)))
        if options:
            self.assume(value.expr, operation(Op.OR, *options) if len(options) > 1 else options[0])

    def assume(self, term: Expr, holds: Expr) -> None:
        self.attributes[term] = replace(self.attributes[term], ranges=(*self.attributes[term].ranges, holds))

    # The values of actions

    def begin(self, action: Instance) -> Frame:
        """Its values that can be read afterwards are set now, whether or not it reads them itself."""
        self.frames[action] = frame = Frame()
        fields = [each for each in action.fields if each.kind is not Kind.PORT]
        structures = [each for each in fields if not self._world.types.scalar(each.feature) and each.feature.is_single]
        fields += (e for one in structures if self._world.is_itself(one) for e in self._roles.leaves(one))
        for local in (each for each in fields if is_needed(each) or self._is_given_within_bounds(each)):
            is_own = Modifier.PAYLOAD not in local.modifiers and not self._roles.is_drawn(self._world.stored(local))
            for place in self._reader.places(local, local.span) if is_own and scalar_of(local) else ():
                self.read(place, local.span, None)
        return frame

    def _is_given_within_bounds(self, local: Instance) -> bool:
        """Then its first value must be checked, whether or not anything reads it."""
        kind = self._world.types.scalar(local.feature) or UNTYPED
        return kind.is_bounded and self._world.is_itself(local) and first_value_of(local) is not None

    def _local(self, local: Instance, shared: Value, declared: DataType, frame: Frame, wanted: Sort | None) -> Typed:
        holder, is_held_here = shared.holder, shared.holder is self._world.stored(local)
        if not is_held_here and (holder.action not in self.frames or holder.action is local.action):
            return self._outlasting(shared, declared, wanted)
        if not is_held_here:
            return self._held(holder, local.span, wanted)
        first = self._first(first_value_of(local), declared, wanted)
        value = self._known.get(holder) or self._shaped(holder, declared, first, wanted)
        initial = self._reader.converted(first, value, local.span) if first else None
        is_constant = initial and initial.op is Op.CONST and shared.supply is not Supply.VARIABLE
        if initial and is_constant and (not limits(initial, declared) or is_within(initial, declared, self.interval)):
            return value._replace(expr=initial)
        if value.expr not in self.attributes:
            self.attributes[value.expr] = Attribute(value.expr, local.span, Role.TEMPORARY)
            self.values[value.expr], self.types[value.expr] = shared, declared
        span = local.feature.own.extent
        first_value = (
            Assign(span, value.expr, initial) if initial else Havoc(span, value.expr, declared.low, declared.high)
        )
        frame.prologue.append(first_value)
        return value

    def _outlasting(self, shared: Value, declared: DataType, wanted: Sort | None) -> Typed:
        """A value of an action, read when that is not running."""
        holder = shared.holder
        earlier = next((term for term, each in self.values.items() if each is shared), None)
        value = self._shaped(holder, declared, None, earlier.sort if earlier else wanted)
        if value.expr not in self.attributes or self.attributes[value.expr].role is Role.TEMPORARY:
            self._declare(value, shared, Role.VARIABLE, declared, None)
        return value

    def _keep(self, instance: Instance, payload: Instance, value: Typed) -> Typed:
        kept = value._replace(expr=var(instance.path, value.expr.sort))
        if kept.expr not in self.attributes:
            self.attributes[kept.expr] = Attribute(kept.expr, instance.span, Role.VARIABLE)
            self.kept_payloads.setdefault(payload, []).append(Assign(payload.span, kept.expr, value.expr))
        return kept

    # What the model does not declare

    def input(self, name: str, sort: Sort, span: Span, declared: DataType) -> Expr:
        term = var(name, sort)
        self.attributes.setdefault(term, Attribute(term, span, Role.INPUT, ranges=limits(term, declared)))
        self.types[term] = declared
        return term

    def temporary(self, purpose: str, sort: Sort, span: Span) -> Expr:
        """The number is in the digests of stored baselines, so `auxiliary` values do not count towards it."""
        term = var(f"{purpose}@{span.line}#{len(self.attributes) - self._uncounted}", sort)
        self.attributes[term] = Attribute(term, span, Role.TEMPORARY)
        return term

    def auxiliary(self, purpose: str, sort: Sort, span: Span) -> Expr:
        self._uncounted += 1
        term = var(f"{purpose}@{span.line}#{self._uncounted}", sort)
        self.attributes[term] = Attribute(term, span, Role.TEMPORARY)
        return term

    def internal(self, owner: str, name: str, sort: Sort, span: Span) -> Expr:
        """A variable that starts at false or zero."""
        names = (f"{owner}.{quoted(f'{name} ({number})' if number > 1 else name)}" for number in count(1))
        term = next(each for each in (var(name, sort) for name in names) if each not in self.attributes)
        self._uncounted += 1
        self.attributes[term] = Attribute(term, span, Role.TEMPORARY)
        self.make_last([term])
        return term

    def add_hidden(self, attribute: Attribute) -> None:
        self._uncounted += 1
        self.attributes[attribute.term] = attribute
        self.hidden.add(attribute.term)

    def make_last(self, terms: Iterable[Expr]) -> None:
        """The temporaries among them keep their values from one step to the next."""
        for term in terms:
            if term in self.attributes and self.attributes[term].role is Role.TEMPORARY:
                first = const(default_value(term.sort), term.sort)
                lasting = replace(self.attributes[term], role=Role.VARIABLE, initial=first)
                self.attributes[term] = replace(lasting, is_internal=term not in self.values)

    def forget(self, values: Iterable[Instance]) -> None:
        for each in values:
            self._known.pop(each, None)

    def is_input(self, term: Expr) -> bool:
        return term in self.attributes and self.attributes[term].role is Role.INPUT

    def is_parameter(self, term: Expr) -> bool:
        """Neither the environment nor an assignment of the model changes it."""
        value = self.values.get(term)
        return not (self.is_input(term) or term in self.hidden or (value and self._roles.is_written(value.holder)))

    def is_steady(self, term: Expr) -> bool:
        """Whether it keeps its value throughout a step."""
        if term in self.values:
            return not self.values[term].holder.action and not self._roles.is_written(self.values[term].holder)
        return term not in self.attributes or self.attributes[term].role is Role.INPUT

    def interval(self, term: Expr) -> Interval:
        return interval_of(self.types.get(term) or self._events.types.get(term) or UNTYPED)

    def note_guess(self, term: Expr, span: Span) -> None:
        if term.sort is INT:
            self._guessed[term] = span

    def check_guesses(self) -> None:
        """The values between the integers would be left out."""
        problems = self._ledger.problems
        for expr, use in self.dimensions.with_reals.items() if self._guessed else ():
            for term in variables_of(expr):
                if place := self._guessed.pop(term, None):
                    message = f"{term.name} has no type, and is used as an Integer and, in line {use.line}, as a Real"
                    problems.refuse(error(Code.E_TYPE, message, place, "declare its type"))
        for term, place in self._guessed.items():
            if term in self.attributes and self.attributes[term].role is Role.INPUT:
                message = f"{term.name} has no type, so it is taken as an Integer"
                problems.add(Diagnostic(Code.W_FREE_NAME, message, place, help="declare its type"))
