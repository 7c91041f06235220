"""Z3 under a deadline, in turns of growing length."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import z3

from statecert.engines.base import Deadline
from statecert.engines.smt.method import Method
from statecert.engines.smt.tasks import GaveUpError, OutOfTimeError, Task
from statecert.engines.smt.terms import Encoding, Term, array_of
from statecert.model.expr import BOOL, INT, Sort, Value

_FIRST_TURN = 300_000
_GROWTH = 3
_WORK_OF_A_CALL = 1_000  # on our side
_LEAST_WORK_A_SECOND = 100_000  # Z3 hardly counts some kinds of work, so a turn also ends on the clock
_LONGEST_TIMEOUT = 2**31
_LONGEST_NUMERAL = 3_000
_LONGEST_REASON = 100
_LARGEST_MINIMIZED = 300
_RAN_OUT = ("canceled", "timeout", "resource limit")


class Session:
    """What the solvers of one engine share."""

    def __init__(self, method: Method, bound: int | None) -> None:
        self.method, self.bound = method, bound
        self.encoding = Encoding()
        self.deadline = Deadline(0)
        self._meter = z3.SimpleSolver(ctx=self.encoding.context)  # idle, but reports the work of the whole context
        self._work = self._spent = 0

    def start(self, deadline: Deadline) -> None:
        self.deadline, self._spent = deadline, 0

    def check_time(self) -> None:
        if self.deadline.left <= 0 or self._spent > self.deadline.work:
            raise OutOfTimeError

    def in_turns(self, solver_for_turn: Callable[[], Any], assumptions: list[Term]) -> Task[Any]:
        """A model, or None if there is none."""
        context, turn, prepaid = self.encoding.context, _FIRST_TURN, 0
        while True:
            self.check_time()
            solver = solver_for_turn()
            seconds = min(self.deadline.left, turn / _LEAST_WORK_A_SECOND)
            z3.Z3_update_param_value(context.ref(), "timeout", milliseconds(seconds))
            z3.Z3_update_param_value(context.ref(), "rlimit", str(min(turn, _LONGEST_TIMEOUT)))
            try:
                found = z3.Z3_solver_check_assumptions(
                    context.ref(), solver.solver, len(assumptions), array_of(assumptions)
                )
                reason = solver.reason_unknown() if found == z3.Z3_L_UNDEF else ""
            except z3.Z3Exception as failure:
                found, reason = z3.Z3_L_UNDEF, str(failure)
            if "keyboard" in reason:
                raise KeyboardInterrupt
            model = solver.model() if found == z3.Z3_L_TRUE else None
            work = self._work_since_last()
            self._spent += work
            if found != z3.Z3_L_UNDEF:
                yield work - prepaid
                return model
            if work < turn and not any(words in reason for words in _RAN_OUT):
                self.check_time()
                raise GaveUpError(f"Z3 gave up: {' '.join(reason.split())[:_LONGEST_REASON].strip('()')}")
            # A long turn is paid for in advance, so that rivals have had as much before it starts.
            yield max(work, turn) - prepaid + turn * _GROWTH
            turn = prepaid = turn * _GROWTH

    def _work_since_last(self) -> int:
        statistics, before = self._meter.statistics(), self._work
        if "rlimit count" in statistics.keys():  # noqa: SIM118 (not a dictionary)
            self._work = int(statistics.get_key_value("rlimit count"))
        return max(0, self._work - before) + _WORK_OF_A_CALL


def milliseconds(seconds: float) -> str:
    """As Z3 takes a timeout, in which zero would mean none."""
    return str(int(min(max(seconds, 0) * 1000 + 1, _LONGEST_TIMEOUT)))


class Model:
    def __init__(self, model: Any) -> None:
        self._model, self._context = model, model.ctx.ref()

    def holds(self, term: Term) -> bool:
        return self._truth(self._evaluated(term))

    def value(self, symbols: list[Term], sort: Sort) -> Value:
        if sort is BOOL:
            return self.holds(symbols[0])
        if sort.literals:
            return next(position for position, symbol in enumerate(symbols) if self.holds(symbol))
        number = self._evaluated(symbols[0])
        if not z3.Z3_is_numeral_ast(self._context, number):
            raise GaveUpError("the run that Z3 found needs irrational numbers")
        text = z3.Z3_get_numeral_string(self._context, number)
        if len(text) > _LONGEST_NUMERAL:
            raise GaveUpError(f"the run that Z3 found needs numbers of over {_LONGEST_NUMERAL} digits")
        return int(text) if sort is INT else Fraction(text)

    def _evaluated(self, term: Term) -> Any:
        """Valid only until the next call into Z3 that makes a term."""
        result = (z3.Ast * 1)()
        if not z3.Z3_model_eval(self._context, self._model.model, term.as_ast(), True, result):
            raise GaveUpError("Z3 could not evaluate its own model")
        return result[0]

    def _truth(self, evaluated: Any) -> bool:
        truth = z3.Z3_get_bool_value(self._context, evaluated)
        if truth == z3.Z3_L_UNDEF:
            raise GaveUpError("Z3 could not evaluate its own model")
        return bool(truth == z3.Z3_L_TRUE)


class Solver:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._solver = z3.SimpleSolver(ctx=session.encoding.context)
        self._switches: dict[int, tuple[Term, Term]] = {}

    def add(self, *terms: Term) -> None:
        for term in terms:
            z3.Z3_solver_assert(self._solver.ctx.ref(), self._solver.solver, term.as_ast())

    def solve(self, *assumptions: Term) -> Task[Model | None]:
        model = yield from self._session.in_turns(lambda: self._solver, list(map(self.switch, assumptions)))
        return None if model is None else Model(model)

    def conflict(self, assumptions: list[Term]) -> Task[list[int] | None]:
        """The positions of some that contradict each other, none of which can be left out. None if all can hold."""
        switches = list(map(self.switch, assumptions))
        if (yield from self.solve(*switches)):
            return None
        kept, untried = list[int](), self._in_core(switches, range(len(switches)))
        while untried and len(untried) <= _LARGEST_MINIMIZED:
            tried = untried.pop(0)
            if (yield from self.solve(*(switches[each] for each in (*kept, *untried)))):
                kept.append(tried)
            else:
                untried = self._in_core(switches, untried)
        return kept + untried

    def _in_core(self, switches: list[Term], positions: Iterable[int]) -> list[int]:
        core = {each.get_id() for each in self._solver.unsat_core()}
        return [each for each in positions if switches[each].get_id() in core]

    def switch(self, term: Term) -> Term:
        """A Boolean that implies the term. Z3 would make a new one for each call."""
        key = term.get_id()
        if key not in self._switches:
            encoding = self._session.encoding
            switch = z3.Bool(f"switch{len(self._switches)}", encoding.context)
            self.add(encoding.any_of([encoding.not_(switch), term]))
            self._switches[key] = switch, term  # Z3 reuses the number of a term that nothing holds
            self._switches[switch.get_id()] = switch, switch
        return self._switches[key][0]
