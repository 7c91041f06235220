"""What an abstract path teaches. Predicates are only guesses. Lemmas are valid, and are checked again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from statecert.analysis.valuations import Values
from statecert.engines.abstraction.abstraction import Abstraction
from statecert.engines.abstraction.frames import Frame, Framer
from statecert.engines.abstraction.precision import Witness
from statecert.engines.abstraction.predicates import Predicate, Predicates
from statecert.engines.smt.linear import Linear, number
from statecert.engines.smt.preimage import Reasons, witness_for
from statecert.engines.smt.relation import bounds_of
from statecert.engines.smt.solver import Session, Solver
from statecert.engines.smt.tasks import finish
from statecert.model.build import Substitution, all_of, any_of, evaluator, not_
from statecert.model.expr import INT, TRUE, Expr, Op, variables_of

Literal = tuple[Predicate, bool]

_MOST_LEMMAS_OF_A_STEP = 6
_MOST_LITERALS = 150


class Refiner:
    def __init__(self, abstraction: Abstraction, framer: Framer, frames: Sequence[Frame]) -> None:
        self._abstraction, self._framer, self._frames = abstraction, framer, frames
        self._skeleton, self._predicates = abstraction.skeleton, abstraction.predicates

    def lemmas(self, session: Session) -> list[Expr]:
        """Against the steps in which the predicates contradict each other."""
        skeleton, encoding, solver = self._skeleton, session.encoding, Solver(session)
        free = (each for each in (*skeleton.system.inputs, *skeleton.system.choices) if each.term in skeleton.hidden)
        solver.add(encoding.term(all_of(bound for each in free for bound in bounds_of(each))))
        found: dict[Expr, None] = {}
        for literals in map(list, dict.fromkeys(map(self._truths, range(len(self._frames))))):
            for _ in range(_MOST_LEMMAS_OF_A_STEP):
                if not (core := finish(solver.conflict(list(map(encoding.term, literals))))):
                    break
                found[any_of(not_(literals[each]) for each in sorted(core))] = None
                del literals[min(core)]
        return list(found)

    def _truths(self, position: int) -> tuple[Expr, ...]:
        abstraction, predicates, frame = self._abstraction, self._predicates, self._frames[position]
        read = predicates.within(*frame.demands, *frame.regions, *self._skeleton.ranges)
        truths = [_written(predicates, (each, abstraction.holds(each, frame.values))) for each in read]
        forms = abstraction.tracked if position and truths else ()
        return tuple(
            dict.fromkeys((*truths, *(part for f in forms for part in abstraction.region_of(f, frame.values))))
        )

    def interpolants(self, first: int, blamed: Mapping[int, Sequence[Expr]], with_branches: bool) -> list[Predicate]:
        """The predicates of the weakest preconditions of what is blamed, back to the frame after `first`."""
        live: list[Literal] = []
        found: dict[Predicate, None] = {}
        for position in range(max(blamed, default=0), first, -1):
            live = [each for literal in live for each in self._before(literal, self._frames[position], with_branches)]
            live += (each for demand in blamed.get(position, ()) for each in _literals(self._predicates, demand, True))
            live = self._projected(list(dict.fromkeys(live))[:_MOST_LITERALS], self._frames[position])
            found |= dict.fromkeys(predicate for predicate, _ in live)
        return list(found)

    def _before(self, literal: Literal, frame: Frame, with_branches: bool) -> Iterator[Literal]:
        ((form, cut), holds), predicates = literal, self._predicates
        if predicates.variables(form).isdisjoint(frame.updates):
            yield literal
            return
        for value, when in predicates.after(form, frame.updates):
            yield from _literals(predicates, predicates.below(value, cut), holds)
            yield from _literals(predicates, when, True) if with_branches else ()

    def _free(self, forms: Iterable[Expr]) -> list[Expr]:
        return [term for term in variables_of(*forms) if not self._predicates.is_on_state(term)]

    def _limits(self, terms: Sequence[Expr], frame: Frame) -> Expr:
        """The ranges of those inputs and choices, and of those that are tied to them."""
        skeleton = self._skeleton
        ranges = [self._framer.evaluated(each, frame.values) for each in skeleton.ranges_of(terms)]
        bounds = (
            bound for term in variables_of(*terms, *ranges) for bound in bounds_of(skeleton.system.variable[term])
        )
        return self._predicates.rewritten(all_of((*ranges, *bounds)))

    def _projected(self, live: list[Literal], frame: Frame) -> list[Literal]:
        """Without the inputs and choices, by Fourier and Motzkin's elimination."""
        predicates = self._predicates
        live += _literals(predicates, self._limits(self._free(each.form for each, _ in live), frame), True)
        for term in self._free(each.form for each, _ in live):
            sums = [_negative(predicates, each) for each in live if term in predicates.sums[each[0].form].factors]
            live = [each for each in live if term not in predicates.variables(each[0].form)]
            for (upper, may_touch), (lower, may_too) in product(sums, sums):
                if upper.factors[term] > 0 > lower.factors[term]:
                    total = upper.scaled(-lower.factors[term]).plus(lower, upper.factors[term])
                    live += _literals(predicates, predicates.is_negative(total, may_touch and may_too), True)
            live = list(dict.fromkeys(live))[:_MOST_LITERALS]
        return [each for each in live if predicates.is_on_state(each[0].form)]

    def strategy(
        self, first: int, concrete: Sequence[Values], with_branches: bool
    ) -> tuple[list[Predicate], list[Witness]]:
        """For a real path: what shows that the rest of it can be taken from all states like that of frame `first`."""
        predicates, cube = self._predicates, list[Expr]()
        found, witnesses = dict[Predicate, None](), list[Witness]()
        for frame, values in reversed(list(zip(self._frames, concrete, strict=True))[first:]):
            if not (frame.demands or frame.updates):
                continue
            value = evaluator(values)
            needed = [*frame.demands]
            for predicate, holds in (each for part in cube for each in _literals(predicates, part, True)):
                total, when = next(e for e in predicates.after(predicate.form, frame.updates) if value(e[1]) is TRUE)
                below = predicates.below(total, predicate.cut)
                needed += [below if holds else not_(below), when if with_branches else TRUE]
            cube = Reasons(values).cube(all_of((*needed, self._limits(self._free(needed), frame))))
            cube, terms = self._with_witnesses(cube, values)
            found |= dict.fromkeys(predicates.within(*cube))
            witnesses += [Witness(frame.command, tuple(terms.items()))] if terms and frame.command is not None else []
        return list(found), witnesses

    def _with_witnesses(self, cube: list[Expr], values: Values) -> tuple[list[Expr], dict[Expr, Expr]]:
        """An input or a choice that is only compared with constants needs none."""
        predicates, terms = self._predicates, dict[Expr, Expr]()
        for term in self._free(each.form for each in predicates.within(*cube) if each.form.op is not Op.VAR):
            put = Substitution({term: witness_for(term, cube, values, prefers_constants=True)})
            terms = {other: put(each) for other, each in {**terms, term: term}.items()}
            cube = list(map(put, cube))
        cube = Reasons(values).cube(predicates.rewritten(all_of(cube)))
        return [each for each in cube if not self._free([each])], terms


def _written(predicates: Predicates, literal: Literal) -> Expr:
    return predicates.atom(literal[0]) if literal[1] else not_(predicates.atom(literal[0]))


def _negative(predicates: Predicates, literal: Literal) -> tuple[Linear, bool]:
    """The sum that the literal says is negative, and whether it may be zero."""
    (form, cut), holds = literal
    total = predicates.sums[form].plus(Linear.of(number(cut.bound + (not holds and form.sort is INT))), -1)
    return (total, cut.is_inclusive) if holds else (total.scaled(-1), not cut.is_inclusive or form.sort is INT)


def _literals(predicates: Predicates, condition: Expr, holds: bool) -> list[Literal]:
    """Each predicate, with each truth value that helps the condition to have that one."""
    found, seen = list[Literal](), {(condition, holds)}
    pending = [*seen]
    while pending:
        part, truth = pending.pop()
        if part in predicates.of:
            found.append((predicates.of[part], truth))
            continue
        truths = (not truth,) if part.op is Op.NOT else (truth,) if part.op in (Op.AND, Op.OR) else (True, False)
        fresh = [each for each in product(part.args, truths) if each not in seen]
        seen.update(fresh)
        pending += fresh
    return found
