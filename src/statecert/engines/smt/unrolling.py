"""Copies of a relation's variables, one frame for each step, in one solver."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import z3

from statecert.base.records import record
from statecert.engines.smt.relation import Merged, Relation, Values, after
from statecert.engines.smt.solver import Model, Session, Solver
from statecert.engines.smt.terms import Term, array_of
from statecert.lower.transition_system import Decision, Path, TransitionSystem
from statecert.model.build import and_
from statecert.model.expr import TRUE, Expr

BEFORE_START = -1


@record
class Trace:
    start: Values
    frames: tuple[Values, ...]  # each has a state, and the free variables as the step from that state reads them


def path_of(trace: Trace, merged: Merged, own: TransitionSystem) -> Path:
    """With values only for the inputs and choices of `own`."""
    inputs = [each.term for each in own.inputs]
    free = [*inputs, *(each.term for each in own.choices)]

    def decision(command: int | None, values: Values) -> Decision:
        return Decision(command, {term: values[term] for term in free})

    steps = (decision(int(values[merged.step.selector]), values) for values in trace.frames[:-1])
    return Path(decision(None, trace.start), tuple(steps), {term: trace.frames[-1][term] for term in inputs})


class Unrolling:
    def __init__(self, session: Session, relation: Relation, invariant: Expr = TRUE) -> None:
        """The invariant is assumed in every frame from 0 on. Nothing ties the frames together until it is added."""
        self.relation = relation
        self.encoding = encoding = session.encoding
        self.solver = Solver(session)
        self._invariant = invariant
        self._variables = (*relation.state, *relation.free)
        self._allowed = encoding.all_of([encoding.term(relation.assumed), encoding.well_sorted(self._variables)])
        self._originals = [
            symbol for term in (*self._variables, *map(after, relation.state)) for symbol in encoding.symbols(term)
        ]
        self._original_array = array_of(self._originals)
        self._frames: dict[int, dict[Expr, list[Term]]] = {}
        self._renamings: dict[int, Any] = {}
        self._terms: dict[tuple[Expr, int], Term] = {}

    @cached_property
    def start(self) -> Term:
        return self.at(self.relation.start, BEFORE_START)

    def step(self, frame: int) -> Term:
        return self.at(self.relation.step, frame)

    def move(self, frame: int) -> Term:
        """A step that changes the state. No shortest path has any other."""
        return self.at(and_(self.relation.step, self.relation.changes), frame)

    def moves(self, count: int) -> list[Term]:
        return [self.move(frame) for frame in range(count)]

    def at(self, condition: Expr, frame: int) -> Term:
        """`after` variables are those of the next frame."""
        self._open(frame)
        if (condition, frame) not in self._terms:
            self.relation.check_reads(condition)
            self._terms[condition, frame] = self._renamed(self.encoding.term(condition), frame)
        return self._terms[condition, frame]

    def agree(self, terms: Iterable[Expr], one: int, other: int) -> Term:
        self._open(one)
        self._open(other)
        pairs = (pair for term in terms for pair in zip(self._frame(one)[term], self._frame(other)[term], strict=True))
        return self.encoding.all_of([left == right for left, right in pairs])

    def number(self, term: Expr, frame: int) -> Term:
        return z3.ArithRef(self._frame(frame)[term][0].as_ast(), self.encoding.context)

    def state(self, model: Model, frame: int) -> Values:
        return {term: model.value(self._frame(frame)[term], term.sort) for term in self.relation.state}

    def values(self, model: Model, frame: int) -> Values:
        return {term: model.value(symbols, term.sort) for term, symbols in self._frame(frame).items()}

    def trace(self, model: Model, last: int) -> Trace:
        return Trace(self.values(model, BEFORE_START), tuple(self.values(model, frame) for frame in range(last + 1)))

    def _renamed(self, term: Term, frame: int) -> Term:
        context, count = self.encoding.context, len(self._originals)
        renamed = z3.Z3_substitute(context.ref(), term.as_ast(), count, self._original_array, self._renamings[frame])
        return z3.BoolRef(renamed, context)

    def _open(self, frame: int) -> None:
        if frame not in self._renamings:
            here, following = self._frame(frame), self._frame(frame + 1)
            copies = [symbol for term in self._variables for symbol in here[term]]
            copies += [symbol for term in self.relation.state for symbol in following[term]]
            self._renamings[frame] = array_of(copies)
            self.solver.add(self._renamed(self._allowed, frame))
            if frame != BEFORE_START:
                self.solver.add(self.at(self._invariant, frame))

    def _frame(self, frame: int) -> dict[Expr, list[Term]]:
        if frame not in self._frames:
            # A state variable that no step writes needs only one copy.
            rigid = {term for term in self.relation.state if term not in self.relation.updates and frame > 0}
            self._frames[frame] = {
                term: self._frame(0)[term] if term in rigid else self._copies(term, frame) for term in self._variables
            }
        return self._frames[frame]

    def _copies(self, term: Expr, frame: int) -> list[Term]:
        context = self.encoding.context
        raw = context.ref()
        copies = []
        for symbol in self.encoding.symbols(term):
            name = z3.Z3_mk_string_symbol(raw, f"{symbol.get_id()}@{frame}")
            copies.append(z3.ExprRef(z3.Z3_mk_const(raw, name, z3.Z3_get_sort(raw, symbol.as_ast())), context))
        return copies
