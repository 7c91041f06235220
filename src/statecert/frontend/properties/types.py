"""Makes a property of each bound that a type sets on a value of the system, unless it is evidently kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce

from statecert.base.diagnostics import Code, InputError
from statecert.frontend.expressions.bounds import is_within, limits, limits_text
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.anatomy import is_composite
from statecert.frontend.instance.counts import scalar_of
from statecert.frontend.instance.effects import changes_something
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, counterpart
from statecert.frontend.instance.values import given_to
from statecert.frontend.instance.world import World
from statecert.frontend.properties.catalogue import Catalogue, undecidable
from statecert.frontend.properties.formulas import always
from statecert.frontend.semantic.datatypes import UNTYPED, DataType
from statecert.frontend.semantic.kinds import DATA, Kind, Modifier
from statecert.model.expr import Expr, Number, Op, node
from statecert.model.statements import Assign, Havoc, Statement
from statecert.model.system import Logic, Property, Role

_REMARK = "its type demands this, and nothing assumes it"


def read_bounded_names(reach: Reach, expressions: Expressions, catalogue: Catalogue) -> list[tuple[Instance, Expr]]:
    """Reads the bounded values that the system supplies, though nothing else may. Returns the names for others."""
    world, found = expressions.world, []
    for value, kind in (each for holder in reach.survey.holders for each in _bounded_in(holder)):
        try:
            if world.is_collection(value):
                if world.is_itself(value) and (given_to(value) or reach.roles.is_shared(value)):
                    expressions.collections.held_by(value, value.span, kind.sort)
            elif not world.is_itself(value):
                found += [(value, expressions.of_instance(e, value.span, kind.sort).expr) for e in world.denoted(value)]
            elif reach.roles.is_shared(value) or _may_leave(value):
                expressions.of_instance(value, value.span, kind.sort)
        except InputError as failure:
            if failure.diagnostics[0].code is Code.E_LIMIT:
                raise
            name = value.path.removeprefix(f"{world.root.path}.")
            reason = failure.diagnostics[0].message
            catalogue.add(undecidable(f"{name}.type", limits_text(name, kind), value.span, reason), f"{name}.type")
    return found


def _bounded_in(holder: Instance) -> Iterator[tuple[Instance, DataType]]:
    """Its values, and the fields of its structures. Ports and items are holders of their own."""
    types = holder.world.types
    for feature in holder.feature.usages:
        is_held_here = feature.kind in DATA and not is_composite(feature)
        is_held_here &= feature.is_single or types.scalar(feature) is not None
        for way in ([()] if types.scalar(feature) else types.leaves(feature)) if is_held_here else ():
            kind = types.scalar(way[-1] if way else feature)
            if kind and kind.is_bounded:
                yield reduce(Instance.of, way, holder.of(feature)), kind


def _bounded_aliases(world: World) -> Iterator[tuple[Instance, DataType, Instance]]:
    """The values of actions and calls that are not kept under their own names, each with what it stands for."""
    for holder, use in list(world.ledger.taken.items()):
        for local, kind in _bounded_in(holder) if use in (Use.ACTION, Use.CALCULATION, Use.CONSTRAINT) else ():
            whole = list(local.lineage_in_holder())[-1]
            if Modifier.COUNTER in local.modifiers:
                yield local, kind, local
            elif local.facing is not Modifier.OUT or changes_something(holder):  # else the environment supplies it
                meant = (counterpart(local, whole, each) for each in world.denoted(whole) if each is not whole)
                yield from ((local, kind, each) for each in meant if each)


def _is_no_wider(low: Number | None, high: Number | None, kind: DataType) -> bool:
    ends = (low, kind.low, 1), (high, kind.high, -1)
    return all(end is None or (own is not None and (own - end) * sign >= 0) for own, end, sign in ends)


def _may_leave(value: Instance) -> bool:
    given = given_to(value)
    is_of_a_whole = given is not None and given.giver is not value.feature.valued
    return is_of_a_whole or value.world.types.may_leave_bounds(value.feature)


def bounds_to_prove(
    expressions: Expressions, statements: Iterable[Statement], names: list[tuple[Instance, Expr]]
) -> Iterator[Property]:
    data, root = expressions.data, expressions.world.root
    given: dict[Expr, list[Expr | Havoc]] = defaultdict(list)
    for each in statements:
        if isinstance(each, Assign | Havoc):
            given[each.target].append(each.value if isinstance(each, Assign) else each)

    def is_kept(value: Expr | Havoc, kind: DataType) -> bool:
        if isinstance(value, Expr):
            return is_within(value, kind, data.interval)
        return _is_no_wider(value.low, value.high, kind)

    held: list[tuple[Instance, Expr, list[Expr | Havoc]]] = [(name, expr, [expr]) for name, expr in names]
    for value, expr in data.names.values():
        held += [(member, expr, [expr]) for member in value.members]
    for term, value in data.values.items():
        attribute = data.attributes[term]
        first = [attribute.initial] if attribute.initial else []
        if attribute.role is Role.VARIABLE and not value.open:
            held += [
                (member, term, [*first, *given[term], *([] if first or member is value.holder else [term])])
                for member in value.members
            ]
        elif attribute.role is not Role.TEMPORARY:
            held += [(member, term, [term]) for member in value.members if member not in value.open and value.open]
    for member, expr, values in held:
        kind = scalar_of(member) or UNTYPED
        if limits(expr, kind) and not member.action and not all(is_kept(each, kind) for each in values):
            if member.holder.kind in (Kind.CALC, Kind.CONSTRAINT):
                expressions.calls.unchecked.setdefault(member.feature.own, member.name or "result")
                continue
            name, holds = member.path.removeprefix(f"{root.path}."), limits(expr, kind)
            formula = always(holds[0] if len(holds) == 1 else node(Op.AND, *holds), Logic.LTL)
            yield Property(f"{name}.type", Logic.LTL, formula, limits_text(name, kind), member.span, remark=_REMARK)
    terms = {member: term for term, value in data.values.items() if not value.open for member in value.members}
    terms |= {counter: value.expr for counter, value in data.arguments.items()}
    for local, kind, meant in _bounded_aliases(expressions.world):
        own = expressions.world.types.scalar(meant.feature) or UNTYPED
        is_only_set = meant in terms and (meant is local or local.facing is Modifier.OUT)
        is_evident = is_only_set and all(is_kept(each, kind) for each in given[terms[meant]])
        if not is_evident and (meant is local or not _is_no_wider(own.low, own.high, kind)):
            expressions.calls.unchecked.setdefault(local.feature.own, local.label)
    for declaration, name in expressions.calls.unchecked.items():
        yield undecidable(
            f"{name}.type",
            f"{name} keeps the bounds of its type",
            declaration.span,
            "a bound inside a calculation, or on a loop's counter or a shared parameter, is not checked",
        )
