"""The race among the engines, for one slice of a system."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from math import inf
from typing import TYPE_CHECKING

from statecert.analysis.finite import GUESSES, Finite
from statecert.engines.base import WORK_BETWEEN_PAUSES, Answer, Deadline, Engine, Goal
from statecert.engines.entrant import Entrant, Problem, Request, Turn
from statecert.engines.entrants import Bdds, Solver
from statecert.engines.registry import chosen, variants_of
from statecert.lower.monitor import Monitor
from statecert.model.expr import Expr

if TYPE_CHECKING:
    from statecert.engines.bdd.engine import BddEngine

_SHARE_OF_THE_TURNS = 0.75  # of the time that is left, when nobody has the floor and somebody may yet take it

Attempt = Callable[[Entrant, Engine, Deadline], bool]  # puts the question, and says whether it is now decided


class _OvertakenError(Exception):
    """A turn has decided the question."""


class Portfolio:
    """An Engine that races the registered ones, or those of one name."""

    def __init__(
        self, problem: Problem, engine: str, like: Portfolio | None = None, without: frozenset[str] = frozenset()
    ) -> None:
        """`like` is the portfolio of a system that differs a little. `without` names entrants to leave out."""
        self.problem, self.system = problem, problem.system
        lenders = like._entrants if like else {}
        rows = (each for each in chosen(engine) if each.name not in without)
        self._entrants: dict[str, Entrant] = {row.name: row.load()(problem, lenders.get(row.name)) for row in rows}
        self._leaders: set[str] = set(like._leaders) if like else set()
        self._overtakers: set[str] = set(like._overtakers) if like else set()
        self._surveyed: dict[Goal, Answer] = {}
        self._wants_paths = True

    def follow(self, other: Portfolio) -> None:
        """Takes over who leads on another slice of the same system."""
        apt = {name for name, each in self._entrants.items() if each.leads_other_slices}
        self._leaders |= other._leaders & apt
        self._overtakers |= other._overtakers & apt
        for name, each in self._entrants.items() if len(self.system.state) > len(other.system.state) else ():
            each.follow(other._entrants, name)

    @property
    def is_refused(self) -> bool:
        """Whether some entrant cannot take this slice, and might take a smaller one."""
        return any(each.refusal() for each in self._entrants.values())

    @property
    def knows_all_states(self) -> bool:
        return any(each.knows_all_states for each in self._entrants.values())

    @property
    def was_overtaken(self) -> bool:
        """Whether a question was hard enough for a turn to decide it."""
        return bool(self._overtakers)

    @cached_property
    def stored_classes(self) -> int:
        """The combinations of values that the state can hold in place of numbers that are only compared."""
        finite = self.problem.finite(GUESSES[0])
        return finite.stored_classes if isinstance(finite, Finite) else 1

    @property
    def bdd(self) -> BddEngine | None:
        return next((each.engine for each in self._entrants.values() if isinstance(each, Bdds)), None)

    @cached_property
    def solver(self) -> Engine:
        solvers = (each for each in self._entrants.values() if isinstance(each, Solver))
        return (next(solvers, None) or Solver(self.problem, None)).engine

    @contextmanager
    def without_paths(self) -> Iterator[None]:
        """For questions of which only the answer is wanted."""
        before, self._wants_paths = self._wants_paths, False
        try:
            yield
        finally:
            self._wants_paths = before

    def _request(self, is_search: bool, pause: Callable[[], None]) -> Request:
        return Request(self._wants_paths, is_search, len(self._entrants) == 1, lambda: self.knows_all_states, pause)

    def _race(self, attempt: Attempt, deadline: Deadline, is_search: bool = False) -> None:
        race = _Race(self._entrants, self._leaders, attempt, deadline)
        race.run(self._request(is_search, race.pause))
        if race.overtaker:
            self._leaders |= variants_of(race.overtaker)
            self._overtakers.add(race.overtaker)
        elif race.is_decided:
            self._leaders.clear()

    def _unanswered(self) -> Answer:
        refusals = (each.refusal() for each in self._entrants.values())
        return next(filter(None, refusals), Answer(None, next(iter(self._entrants))))

    def _ask(
        self, deadline: Deadline, question: Callable[[Engine, Deadline], Answer], is_search: bool = False
    ) -> Answer:
        answers = [self._unanswered()]

        def attempt(entrant: Entrant, engine: Engine, share: Deadline) -> bool:
            answers.append(entrant.stated(question(engine, share)))
            return _is_decided(answers[-1])

        self._race(attempt, deadline, is_search)
        return answers[-1]

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        answers = {goal: self._unanswered() for goal in goals if goal not in self._surveyed}

        def attempt(entrant: Entrant, engine: Engine, share: Deadline) -> bool:
            asked = [goal for goal, answer in answers.items() if not _is_decided(answer)]
            for goal, answer in zip(asked, engine.survey(asked, share), strict=True):
                answers[goal] = answers[goal] if _is_decided(answers[goal]) else entrant.stated(answer)
            return all(map(_is_decided, answers.values()))

        if answers:
            self._race(attempt, deadline)
        self._surveyed |= answers
        return [self._surveyed[goal] for goal in goals]

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.reach(goal, watching, share), is_search=True)

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.fair_run(watching, share))

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.refute_ctl(formula, share))

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.trap(condition, escape, share))

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.livelock(command, share))

    def dead_end(self, deadline: Deadline) -> Answer:
        return self._ask(deadline, lambda engine, share: engine.dead_end(share))

    def count(self, deadline: Deadline) -> int | None:
        pauses, overtakers = count(1), [each for name, each in self._entrants.items() if name in self._overtakers]

        def pause() -> None:
            if next(pauses) * WORK_BETWEEN_PAUSES > min(
                (each.patience_for_a_count for each in overtakers), default=inf
            ):
                raise _OvertakenError

        for each in sorted(self._entrants.values(), key=lambda each: not each.knows_all_states):
            with suppress(_OvertakenError):
                if (found := each.count(self._request(False, pause), deadline, bool(overtakers))) is not None:
                    return found
        return None


class _Race:
    """For one question. The entrants get the floor in order, and turns are taken in the order in which they are due."""

    def __init__(self, entrants: dict[str, Entrant], leaders: set[str], attempt: Attempt, deadline: Deadline) -> None:
        self._entrants, self._leaders, self._attempt, self._deadline = entrants, leaders, attempt, deadline
        self._agenda: dict[str, tuple[Turn, Iterator[Turn]]] = {}
        self._work = 0
        self.is_decided = False
        self.overtaker: str | None = None

    def run(self, request: Request) -> None:
        self._request = request
        for name, entrant in self._entrants.items():
            self._schedule(name, entrant.turns(request))
        try:
            for name, entrant in self._entrants.items():
                if self._gives_the_floor(name, entrant):
                    self.is_decided = True
                    return
        except _OvertakenError:
            self.is_decided = True

    def _gives_the_floor(self, name: str, entrant: Entrant) -> bool:
        """Whether that decides the question. One that never takes the floor uses up its turns instead."""
        if entrant.takes_the_floor:
            self._agenda.pop(name, None)
            self._take_due_turns()
            attempts = entrant.floor(self._request, self._deadline)
            return any(self._attempt(entrant, engine, share) for engine, share in attempts)
        later = list(self._entrants.values())[list(self._entrants).index(name) + 1 :]
        share = _SHARE_OF_THE_TURNS if any(each.takes_the_floor for each in later) else 1
        deadline = self._deadline.first(self._deadline.left * share)
        while name in self._agenda:
            self._take_turn(deadline)
        return False

    def pause(self) -> None:
        self._work += WORK_BETWEEN_PAUSES
        self._take_due_turns()

    def _schedule(self, name: str, turns: Iterator[Turn]) -> None:
        if turn := next(turns, None):
            self._agenda[name] = turn, turns
        else:
            self._agenda.pop(name, None)

    def _due(self, name: str) -> float:
        return self._agenda[name][0].due - self._entrants[name].head_start * (name in self._leaders)

    def _take_due_turns(self) -> None:
        while min(map(self._due, self._agenda), default=inf) <= self._work:
            self._take_turn(self._deadline)

    def _take_turn(self, deadline: Deadline) -> None:
        name = min(self._agenda, key=self._due)
        entrant, (turn, turns) = self._entrants[name], self._agenda[name]
        share = deadline.first(min(turn.seconds, deadline.left), turn.work)
        if entrant.is_worth_a_turn(self._request) and self._attempt(entrant, turn.engine(), share):
            self.overtaker = name
            raise _OvertakenError
        self._schedule(name, turns if deadline.left > 0 else iter(()))


def _is_decided(answer: Answer) -> bool:
    return answer.exists is not None
