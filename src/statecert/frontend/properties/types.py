"""Makes a property of each bound that a type sets on a value of the system, unless it is evidently kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from statecert.frontend.expressions.bounds import is_within, limits, limits_text
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance
from statecert.frontend.properties.catalogue import undecidable
from statecert.frontend.properties.formulas import always
from statecert.frontend.semantic.datatypes import UNTYPED, DataType
from statecert.frontend.semantic.kinds import DATA, Kind
from statecert.model.chart import Assign, Havoc, Statement
from statecert.model.expr import Expr, Op, node
from statecert.model.system import Logic, Property, Role

_REMARK = "its type demands this, and nothing assumes it"


def read_bounded_names(survey: Survey, expressions: Expressions) -> list[tuple[Instance, Expr]]:
    """The values that only stand for others, and whose types say more of them."""
    world, found = expressions.world, []
    for holder in survey.holders:
        for feature in holder.feature.usages:
            kind = world.types.scalar(feature) if feature.kind in DATA and feature.valued else None
            if kind and (kind.low, kind.high) != (None, None) and not world.is_itself(name := holder.of(feature)):
                with world.ledger.reading():
                    found += [
                        (name, expressions.of_instance(each, name.span, kind.sort).expr) for each in world.denoted(name)
                    ]
    return found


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
        return all(
            end is None or (own is not None and (own - end) * sign >= 0)
            for own, end, sign in ((value.low, kind.low, 1), (value.high, kind.high, -1))
        )

    held: list[tuple[Instance, Expr, list[Expr | Havoc]]] = [(name, expr, [expr]) for name, expr in names]
    for value, expr in data.names.values():
        held += [
            (member, expr, [expr]) for member in value.members if member.holder.kind not in (Kind.CALC, Kind.CONSTRAINT)
        ]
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
        kind = expressions.world.types.scalar(member.feature) or UNTYPED
        if limits(expr, kind) and not member.action and not all(is_kept(each, kind) for each in values):
            name, holds = member.path.removeprefix(f"{root.path}."), limits(expr, kind)
            formula = always(holds[0] if len(holds) == 1 else node(Op.AND, *holds), Logic.LTL)
            yield Property(f"{name}.type", Logic.LTL, formula, limits_text(name, kind), member.span, remark=_REMARK)
    for declaration, name in expressions.calls.unchecked.items():
        yield undecidable(
            f"{name}.type",
            f"{name} keeps the bounds of its type",
            declaration.span,
            "a bound inside a calculation is not checked",
        )
