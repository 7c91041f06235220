"""What the readers of an attribute get while a fault on it is present."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from statecert.base.diagnostics import Code, error
from statecert.frontend.expressions.bounds import interval_of, limits
from statecert.frontend.expressions.quantities import Typed
from statecert.frontend.instance.faults import Declared
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.roles import Supply
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.kinds import Modifier
from statecert.model.build import substitute
from statecert.model.expr import (
    BOOL,
    FALSE,
    Expr,
    Op,
    atoms_of,
    const,
    default_value,
    felt_as,
    fold,
    is_felt,
    node,
    var,
    variables_of,
    walk,
)
from statecert.model.faults import ON_ATTRIBUTES, Fault, Mode
from statecert.model.statements import Assign
from statecert.model.system import Attribute, Role

if TYPE_CHECKING:
    from statecert.frontend.expressions.data import Data, Reader


class FaultyValues:
    def __init__(self, reach: Reach, data: "Data", reader: "Reader") -> None:
        self._reach, self._data, self._reader = reach, data, reader
        self._on: dict[Instance, list[Declared]] = defaultdict(list)
        self._felt_by: dict[Instance, list[Instance]] = defaultdict(list)  # the targets upstream of each, in order
        self._values: dict[str, Expr] = {}
        self._healthy: dict[Instance, Expr] = {}
        self.completed: dict[str, Fault] = {}
        for each in reach.faults.declared.values():  # to the reader it is an input, of which nothing is known
            if each.fault.is_injected:
                data.add_hidden(Attribute(each.fault.present, each.fault.span, Role.INPUT))
        for each in reach.faults.having(*ON_ATTRIBUTES):
            with reach.world.ledger.reading():
                self._on[self._member(each)].append(each)
        downstream = {member: self._downstream(member) for member in self._on}
        for member in sorted(downstream, key=lambda each: -len(downstream[each])):
            for reader_ in downstream[member]:
                self._felt_by[reader_].append(member)

    def _member(self, declared: Declared) -> Instance:
        world, target = self._reach.world, declared.target
        assert target is not None
        value = self._reach.roles.of(member := world.denoted(target)[0])
        if target in world.were_names and (value.supply is not Supply.NAME or value.holder is not member):
            what = f"a fault on {target.label}, which is another name for a value that is set through it,"
            raise UnreadError(what, declared.fault.span, "put the fault on that value")
        return member

    def _downstream(self, member: Instance) -> list[Instance]:
        """Of those that have one value, the ones that get it only through this one."""
        roles = self._reach.roles
        value = roles.of(member)
        sources = [each for each in value.members if each in roles.writers or each in value.open] or [value.holder]
        spared = [] if member in sources else sources
        for each in spared:
            spared += (other for other in roles.joined_to(each) if other is not member and other not in spared)
        return [each for each in value.members if each not in spared]

    def as_assumed(self, formula: Expr) -> Expr:
        """It must not rule a fault out, so it speaks of the true value of an input, and of either value of the rest."""
        return self._heeding(formula, lambda member: FALSE if self._is_supplied(member) else self._either(member))

    def as_true(self, formula: Expr) -> Expr:
        return self._heeding(formula, lambda _: FALSE)

    def _either(self, member: Instance) -> Expr:
        fault = (declared := self._on[member][0]).fault
        self._add(declared, Attribute(heeded := var(f"{fault.path}.heeded", BOOL), fault.span, Role.INPUT))
        return heeded

    def _is_supplied(self, member: Instance) -> bool:
        """By the environment, perhaps under another name."""
        value = self._data.values.get(self.as_true(self._healthy.get(member, FALSE)))
        supplied = value.open if value else ()
        return member in supplied or (bool(supplied) and member.facing is not Modifier.OUT)

    def _heeding(self, formula: Expr, when: Callable[[Instance], Expr]) -> Expr:
        """It gets the faulty value of each member only while that holds."""
        members = {each.fault.present: member for member, faults in self._on.items() for each in faults}
        hidden = self._data.hidden

        def changed(part: Expr, operands: list[Expr]) -> Expr:
            is_past = part.op is Op.ITE and any(each.op is Op.PREVIOUS for each in walk(operands[:1]))
            asked = variables_of(operands[0]) if is_felt(part) or is_past else []
            if hidden.issuperset(asked) and (member := next(filter(None, map(members.get, asked)), None)):
                # Under `prev` it cannot be told from the user's own conditional, so both readings stay.
                if (heeded := self._either(member) if is_past else when(member)) is FALSE:
                    return operands[2]
                operands = [node(Op.AND, operands[0], heeded), *operands[1:]]
            return node(part.op, *operands, value=part.value) if operands else part

        return fold(formula, changed, {}) if members else formula

    def on_supplies(self, terms: frozenset[Expr]) -> list[Expr]:
        """Whether each fault on those attributes is present."""
        members = (each for term in terms for each in self._data.values[term].members)
        return [each.fault.present for member in members for each in self._on.get(member, ())]

    def felt(self, instance: Instance, value: Typed) -> Typed:
        for member in self._felt_by.get(self._reach.world.stored(instance), ()) if self._on else ():
            value = value._replace(expr=self._with_faults(member, value))
        return value

    def _with_faults(self, member: Instance, healthy: Typed) -> Expr:
        """Of several faults that are present, any may prevail."""
        found, earlier, is_new = healthy.expr, list[Expr](), member not in self._healthy
        self._healthy[member] = healthy.expr
        for each in self._on[member]:
            fault = each.fault
            if fault.name not in self._values:
                self._values[fault.name] = healthy.expr  # for a value that names the attribute itself
                self._values[fault.name] = self._faulty(each, member, healthy)
            prevails = fault.present
            if earlier:
                self._add(each, Attribute(wins := var(f"{fault.path}.prevails", BOOL), fault.span, Role.INPUT))
                prevails = node(Op.AND, prevails, node(Op.OR, wins, node(Op.NOT, node(Op.OR, *earlier, wins))))
            faulty = node(Op.NOT, healthy.expr) if fault.mode is Mode.INVERTED else self._values[fault.name]
            found = felt_as(self._reach.faults.below(member.path), prevails, faulty, found)
            earlier.append(fault.present)
        for stuck in (e.fault for e in self._on[member] if is_new and e.fault.mode is Mode.STUCK and not e.value):
            onset = Assign(stuck.span, self._values[stuck.name], found, True)  # as it reads with the other faults
            self.completed[stuck.name] = replace(self.completed[stuck.name], onset=(onset,))
        return found

    def _add(self, declared: Declared, attribute: Attribute) -> None:
        if attribute.term not in self._data.attributes:
            fault = self.completed.get(declared.fault.name, declared.fault)
            self.completed[fault.name] = replace(fault, variables=(*fault.variables, attribute.term))
            self._data.add_hidden(attribute)

    def _faulty(self, declared: Declared, member: Instance, healthy: Typed) -> Expr:
        fault, data, kind = declared.fault, self._data, self._data.type_of(member, declared.on.span)
        sort, span = kind.sort or healthy.expr.sort, fault.span
        own = var(f"{fault.path}.value", sort)
        if fault.mode is Mode.INVERTED:
            if sort is not BOOL:
                message = f"mode=inverted does not fit {member.label}, which is not a Boolean"
                raise error(Code.E_DIRECTIVE, message, declared.on.span, "its modes are stuck and any")
            return healthy.expr
        if text := declared.value:
            given = self._reader.value(declared.scope.declaration.formula(text), declared.scope, sort)
            value, (low, high) = self._reader.converted(given, healthy._replace(expr=own), text), interval_of(kind)
            if value.op is not Op.CONST or not low <= value.value <= high:
                raise error(Code.E_TYPE, f"expected a constant that {member.label} can hold", text)
            return value
        data.types[own], unit = kind, data.unit_of(healthy)
        if fault.mode is Mode.ANY:
            self._add(declared, Attribute(own, span, Role.INPUT, ranges=limits(own, kind), unit=unit))
            return own
        blank = const(next((each for each in (kind.low, kind.high) if each is not None), default_value(sort)), sort)
        at_start = substitute(healthy.expr, dict.fromkeys(atoms_of(healthy.expr), FALSE))  # no state is active yet
        first = node(Op.ITE, fault.present, at_start, blank)
        self._add(declared, Attribute(own, span, Role.VARIABLE, first, unit=unit))
        self.completed[fault.name] = replace(self.completed[fault.name], recovery=(Assign(span, own, blank, True),))
        return own

    def finish(self) -> None:
        """A fault on something that nothing reads is checked all the same."""
        for member, faults in self._on.items():
            with self._reach.world.ledger.reading():
                self._data.read(member, faults[0].on.span, None)
