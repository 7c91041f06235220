"""From one state that can do something, a whole set of states that can do the same.

A set is a cube: comparisons and tests of single variables that all hold. A cube may leave states out, but it
takes none in wrongly: it implies the condition, once each free variable has been replaced by a term.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from fractions import Fraction

from statecert.engines.smt.linear import Linear, number
from statecert.engines.smt.relation import Relation, Values
from statecert.model.build import Substitution, add, all_of, and_, evaluator, mul, not_, rebuild, sub, substitute
from statecert.model.expr import BOOL, COMPARISONS, FALSE, INT, ONE, TRUE, Expr, Op, const, variables_of


def projected(relation: Relation, condition: Expr, values: Values) -> Expr:
    """States in which some values of the free variables meet the condition, as the given values do."""
    return for_some(relation.free, and_(relation.assumed, condition), values)


def for_some(free: Sequence[Expr], condition: Expr, values: Values) -> Expr:
    literals = Reasons(values).cube(condition)
    mentioned = set(variables_of(*literals))
    fixed = {term: const(values[term], term.sort) for term in mentioned if not term.sort.is_numeric}
    literals = list(map(Substitution({term: fixed[term] for term in free if term in fixed}), literals))
    for term in free:
        if term in mentioned and term.sort.is_numeric:
            literals = _without(term, literals, values)
    return all_of(map(_tidied, literals))


def before(relation: Relation, cube: Expr, values: Values) -> Expr:
    """States with a step into the cube, like the step that the values take."""
    return projected(relation, and_(relation.guard, substitute(cube, relation.updates)), values)


def along(relation: Relation, frames: Sequence[Values], target: Expr) -> list[Expr]:
    """For each frame of a path that ends in the target, states from which the rest of the path leads there."""
    cubes = [projected(relation, target, frames[-1])]
    for values in reversed(frames[:-1]):
        cubes.append(before(relation, cubes[-1], values))
    return cubes[::-1]


def compared(literal: Expr) -> Expr | None:
    """The comparison of numbers that the literal affirms or denies."""
    test = literal.args[0] if literal.op is Op.NOT else literal
    return test if test.op in COMPARISONS and test.args[0].sort.is_numeric else None


class Reasons:
    """Evaluates only the operands that matter, and notes the tests that decided."""

    def __init__(self, values: Values) -> None:
        self._values = values
        self._known: dict[Expr, tuple[Expr, Expr]] = {}  # the value, and the expression along the branches taken
        self._because: dict[Expr, Sequence[Expr]] = {}

    def cube(self, condition: Expr) -> list[Expr]:
        self._evaluate(condition)
        if self._known[condition][0] is not TRUE:
            raise AssertionError("the solver's values do not meet the condition that it solved")
        literals, pending, seen = [], [condition], {condition}
        while pending:
            part = pending.pop()
            value, plain = self._known[part]
            if part.sort is BOOL and (part.op is Op.VAR or (part.args and part.args[0].sort is not BOOL)):
                literals.append(plain if value is TRUE else not_(plain))
            fresh = [arg for arg in dict.fromkeys(self._because[part]) if arg not in seen]
            seen.update(fresh)
            pending += fresh
        return literals

    def _evaluate(self, root: Expr) -> None:
        stack = [self._visit(root)]
        while stack:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            elif needed not in self._known:
                stack.append(self._visit(needed))

    def _visit(self, part: Expr) -> Generator[Expr, None, None]:
        known, op, args = self._known, part.op, part.args
        self._because[part] = args
        if op is Op.VAR:
            known[part] = const(self._values[part], part.sort), part
        elif op is Op.ITE:
            yield args[0]
            branch = args[1] if known[args[0]][0] is TRUE else args[2]
            yield branch
            known[part], self._because[part] = known[branch], (args[0], branch)
        elif op in (Op.AND, Op.OR):
            decisive = FALSE if op is Op.AND else TRUE
            for arg in args:
                yield arg
                if known[arg][0] is decisive:
                    known[part], self._because[part] = (decisive, part), (arg,)
                    return
            known[part] = not_(decisive), part
        else:
            yield from args
            value = rebuild(part, [known[arg][0] for arg in args])
            known[part] = value, rebuild(part, [known[arg][1] for arg in args])


def _without(term: Expr, literals: list[Expr], values: Values) -> list[Expr]:
    involved = [literal for literal in literals if term in variables_of(literal)]
    others = [literal for literal in literals if literal not in involved]
    return others + list(map(Substitution({term: witness_for(term, involved, values)}), involved))


def witness_for(term: Expr, literals: Sequence[Expr], values: Values, prefers_constants: bool = False) -> Expr:
    """A term in place of the number that keeps the literals true here. One that follows the state is more general."""
    value = evaluator(values)
    found = _witnesses(term, literals, value)
    for witness in sorted(found, key=lambda each: prefers_constants and each.op is not Op.CONST):
        if (witness.sort is INT or term.sort is not INT) and term not in variables_of(witness):
            put = Substitution({term: witness})
            if all(value(put(literal)) is TRUE for literal in literals):
                return witness
    return value(term)


def _witnesses(term: Expr, literals: Iterable[Expr], value: Substitution) -> Iterator[Expr]:
    sums = (Linear.difference(test) for test in map(compared, literals) if test)
    edges = [each.root_in(term).expression() for each in sums if term in each.factors]
    here = value(term).value
    below = max((edge for edge in edges if value(edge).value <= here), key=lambda e: value(e).value, default=None)
    above = min((edge for edge in edges if value(edge).value >= here), key=lambda e: value(e).value, default=None)
    yield from sorted(edges, key=lambda edge: edge.op is Op.CONST)
    if below:
        yield add(below, ONE)
    if above:
        yield sub(above, ONE)
    if below and above:
        yield mul(add(below, above), const(Fraction(1, 2)))


def _tidied(literal: Expr) -> Expr:
    test = compared(literal)
    if test is None:
        return literal
    difference = Linear.difference(test)
    tidy = rebuild(test, [difference.without(ONE).expression(), number(-difference.constant)])
    return tidy if test is literal else not_(tidy)
