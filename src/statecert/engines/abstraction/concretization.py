"""Values for the hidden numbers that make an abstract path a real one."""

from collections.abc import Iterable, Sequence

from statecert.engines.abstraction.abstraction import Abstraction
from statecert.engines.abstraction.frames import Frame, Framer
from statecert.engines.smt.relation import bounds_of
from statecert.engines.smt.solver import Model, Session, Solver
from statecert.engines.smt.tasks import finish
from statecert.engines.smt.terms import Term
from statecert.lower.transition_system import Decision, Path
from statecert.model.build import all_of, eq, substitute
from statecert.model.expr import Expr, Value, var, variables_of

_LONGEST_SCAN = 12  # frames


class PathFormula:
    """In static single assignment form. From the frame `steady_from` on, the inputs stay the same."""

    def __init__(
        self, abstraction: Abstraction, framer: Framer, session: Session, frames: Sequence[Frame], steady_from: float
    ) -> None:
        self._abstraction, self._framer, self._frames = abstraction, framer, frames
        self._skeleton, self._encoding, self._solver = abstraction.skeleton, session.encoding, Solver(session)
        system, hidden = self._skeleton.system, self._skeleton.hidden
        self._state = [each.term for each in system.state if each.term in hidden]
        self._inputs = [each.term for each in system.inputs if each.term in hidden]
        self._names: list[dict[Expr, Expr]] = []  # the copy of each hidden number that a frame reads
        self._definitions: list[Term] = []
        self._demands: list[list[Term]] = []
        self._values: dict[Expr, Value] = {}
        names: dict[Expr, Expr] = {}
        for number, frame in enumerate(frames):
            names = names | self._fresh(number, frame, names, number > steady_from)
            self._names.append(names)
            self._demands.append([self._term(each, number) for each in frame.demands])
            written = {term: var(f"{term.name}@{number + 1}", term.sort) for term in frame.updates}
            defined = (eq(written[term], substitute(value, names)) for term, value in frame.updates.items())
            self._definitions.append(self._encoding.term(all_of(defined)))
            names = names | written

    def _fresh(self, number: int, frame: Frame, names: dict[Expr, Expr], is_steady: bool) -> dict[Expr, Expr]:
        """Copies of the inputs and choices that the frame reads. The other inputs keep their values."""
        skeleton, state = self._skeleton, set(self._state)
        read = [term for term in variables_of(*frame.demands, *frame.updates.values()) if term not in state]
        read += [t for t in self._inputs if not number or not skeleton.hidden.issuperset(skeleton.tied.of(t))]
        terms = dict.fromkeys(other for term in read for other in skeleton.tied.of(term) if other in skeleton.hidden)
        terms = {term: None for term in terms if not (is_steady and term in self._inputs)}
        fresh = {term: var(f"{term.name}@{number}", term.sort) for term in terms}
        limits = [bound for term in terms for bound in bounds_of(skeleton.system.variable[term])]
        limits += [self._framer.evaluated(each, frame.values) for each in skeleton.ranges_of(terms)]
        if limits:
            self._solver.add(self._encoding.term(substitute(all_of(limits), fresh)))
        return fresh

    def _term(self, condition: Expr, number: int) -> Term:
        return self._encoding.term(substitute(condition, self._names[number]))

    def _stretch(self, first: int, last: int) -> list[Term]:
        numbers = range(first, last + 1)
        return [self._encoding.all_of([self._definitions[each], *self._demands[each]]) for each in numbers]

    def path(self, loop_start: int | None = None) -> Path | None:
        """If there is one; with a loop, one that comes back to where it was before that step."""
        pairs = (
            () if loop_start is None else ((self._names[loop_start + 1][t], self._names[-1][t]) for t in self._state)
        )
        closes = self._encoding.term(all_of(eq(*pair) for pair in pairs))
        model = finish(self._solver.solve(self._encoding.all_of(self._stretch(0, len(self._frames) - 1)), closes))
        if model is None:
            return None
        self._values, system = {}, self._skeleton.system
        start, *steps, last = (
            Decision(frame.command, {each.term: self._value(model, number, each.term) for each in free})
            for number, frame in enumerate(self._frames)
            for free in [(*system.inputs, *system.choices)]
        )
        end = last if loop_start is None else steps[loop_start]
        return Path(start, tuple(steps), {each.term: end.values[each.term] for each in system.inputs}, loop_start)

    def _value(self, model: Model, number: int, term: Expr) -> Value:
        if term not in self._skeleton.hidden:
            return self._frames[number].values[term]
        if (name := self._names[number].get(term)) is None:
            return self._skeleton.system.variable[term].any_value
        if name not in self._values:
            self._values[name] = model.value(self._encoding.symbols(name), term.sort)
        return self._values[name]

    def conflict(self) -> tuple[int, dict[int, list[Expr]]]:
        """For a path that is not real: a frame from whose abstract state on it is not, and the demands to blame.

        The stretch is kept short, so that what is learned from it does not hang on how the path began.
        """
        whole = finish(self._solver.conflict(self._stretch(0, len(self._frames) - 1)))
        last = max(whole or [0])
        for first in _earlier(last):
            frame, forms = self._frames[first], self._abstraction.tracked if first else ()
            state = [part for form in forms for part in self._abstraction.region_of(form, frame.values)]
            given = self._encoding.all_of(
                [*(self._term(each, first) for each in state), *self._definitions[first:last]]
            )
            places = [(number, each) for number in range(first, last + 1) for each in range(len(self._demands[number]))]
            core = finish(self._solver.conflict([*(self._demands[number][each] for number, each in places), given]))
            if core is not None:
                blamed: dict[int, list[Expr]] = {}
                for number, each in (places[position] for position in core if position < len(places)):
                    blamed.setdefault(number, []).append(self._frames[number].demands[each])
                return first, blamed
        raise AssertionError("a path that is not real has no conflict")


def _earlier(last: int) -> Iterable[int]:
    first = last
    while first > 0:
        yield first
        first -= 1 if last - first < _LONGEST_SCAN else (last - first) // 2
    yield 0
