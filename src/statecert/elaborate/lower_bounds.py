"""Makes a property of the type of each `Natural` or `Positive` that an assignment might take below its least value."""

from collections.abc import Iterator, Mapping

from statecert.elaborate.formulas import always
from statecert.model.chart import Assign, Havoc, Send
from statecert.model.expr import Expr, Op, const, node
from statecert.model.system import Logic, Property, Role, System


def bounds_to_prove(system: System, least: Mapping[Expr, int]) -> Iterator[Property]:
    """`least` has the bound that the type of a variable, an input or a payload field sets."""
    if not least:
        return
    least = _without_broken_fields(system, least)
    variables = {each.term: each for each in system.with_role(Role.VARIABLE) if each.term in least}
    given = [(term, each.initial) for term, each in variables.items() if each.initial]
    given += [(each.target, each.value) for each in system.statements() if isinstance(each, Assign)]
    doubtful = (term for term, value in given if term in variables and not _is_at_least(value, least[term], least))
    for term in dict.fromkeys(doubtful):
        name, holds = term.name.removeprefix(f"{system.name}."), node(Op.LE, const(least[term]), term)
        yield Property(
            f"{name}.type",
            Logic.LTL,
            always(holds, Logic.LTL),
            f"{name} >= {least[term]}",
            variables[term].span,
            remark="its type demands this, and an assignment might break it",
        )


def _without_broken_fields(system: System, least: Mapping[Expr, int]) -> Mapping[Expr, int]:
    """Nothing holds a `send` to the type of a payload field."""
    statements = list(system.statements())
    sent = [field for each in statements if isinstance(each, Send) for field in each.payload]
    assigned = {each.target for each in statements if isinstance(each, Assign)}
    open_fields = {each.term for each in system.with_role(Role.TEMPORARY)} - assigned
    drawn = (each for each in statements if isinstance(each, Havoc) and each.target in open_fields)
    known = {**{each.target: int(each.low) for each in drawn if each.low is not None}, **least}
    while broken := {term for term, value in sent if term in known and not _is_at_least(value, known[term], known)}:
        known = {term: bound for term, bound in known.items() if term not in broken}
    return {term: bound for term, bound in least.items() if term in known}


def _is_at_least(value: Expr, bound: int, least: Mapping[Expr, int]) -> bool:
    """Whether that is evident from its form alone."""
    if value.op is Op.CONST:
        return bool(value.value >= bound)
    if value.op is Op.VAR:
        return value in least and least[value] >= bound
    if value.op is Op.ITE:
        return all(_is_at_least(each, bound, least) for each in value.args[1:])
    if value.op is Op.MUL:
        return all(_is_at_least(each, bound, least) for each in value.args)
    if value.op is Op.MOD:
        return bound == 0 and _is_at_least(value.args[0], 0, least)
    if value.op is Op.ADD:
        are_natural = all(_is_at_least(each, 0, least) for each in value.args)
        return are_natural and (bound == 0 or any(_is_at_least(each, bound, least) for each in value.args))
    return False
