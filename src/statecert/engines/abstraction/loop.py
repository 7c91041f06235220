"""The loop of abstraction and refinement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from statecert.analysis.hiding import hidden_numbers
from statecert.analysis.valuations import Stepper
from statecert.base.records import record
from statecert.engines.abstraction.abstraction import Skeleton
from statecert.engines.abstraction.branching import TOO_COARSE, Lead
from statecert.engines.abstraction.concretization import PathFormula
from statecert.engines.abstraction.frames import Candidate, Frame
from statecert.engines.abstraction.level import Level
from statecert.engines.abstraction.precision import Precision
from statecert.engines.abstraction.refinement import Refiner
from statecert.engines.abstraction.stretching import Stretcher
from statecert.engines.base import WORK_BETWEEN_PAUSES, Answer, Deadline
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.exploration import OutOfBoundsError
from statecert.engines.smt.method import Method
from statecert.engines.smt.recheck import FailedCheckError
from statecert.engines.smt.solver import Session
from statecert.engines.smt.tasks import GaveUpError, OutOfTimeError
from statecert.lower.monitor import Monitor, rewritten
from statecert.lower.transition_system import Path, TransitionSystem
from statecert.model.expr import Expr, Op

NAME = "abstraction"
Search = Callable[[Level, Checker], Lead | Answer | None]  # none if there is nothing to find

_MOST_REFINEMENTS = 60
_MOST_PREDICATES = 600
_SIZE_FOR_A_PAUSE = 100  # predicates and lemmas of a new abstraction, which take as long as `WORK_BETWEEN_PAUSES`
_LEAST_LAPS, _LONGEST_UNROLLING = 4, 400
_WORK_FOR_A_SHORTER_PATH = 1_000_000  # nodes


@record
class Question:
    key: object  # the same for the same question
    search: Search
    conditions: Sequence[Expr] = ()  # all that the search and the monitors read
    monitors: Sequence[Monitor] = ()
    holds_inputs: bool = False  # in the loop of its path
    wants_shortest: bool = False
    may_refine: bool = True


@dataclass
class _Progress:
    question: Question
    level: Level
    stretcher: Stretcher
    refinements: int = 0
    shown: Answer | None = None  # by a path that may not be a shortest one
    shown_at: int = 0


class Loop:
    """What a proof has needed is kept for the next question. What another question has taught is kept for itself."""

    def __init__(self, system: TransitionSystem, observed: Sequence[Expr], takes_shortcuts: bool) -> None:
        self.system, self._observed, self._takes_shortcuts = system, observed, takes_shortcuts
        self.stepper, self._session = Stepper(system), Session(Method.AUTO, None)
        self.rival: Callable[[], None] | None = None
        self._hides_all_data = False
        self._skeleton: Skeleton | None = None
        self._settled: Level | None = None
        self._refusal: Answer | None = None  # if not even the first abstraction can be made
        self._read: tuple[Level, Sequence[Expr]] | None = None  # conditions that the level is known to have
        self._open: _Progress | None = None
        self._deadline, self._work = Deadline(0), 0

    def start(self, deadline: Deadline) -> None:
        self._deadline, self._work = deadline, 0
        self._session.start(replace(deadline, work=inf))

    def _pause(self) -> None:
        self._work += WORK_BETWEEN_PAUSES
        self._check_limits()
        if self.rival and not (self._open and self._open.shown):
            self.rival()

    def _check_limits(self) -> None:
        progress = self._open
        is_content = progress and progress.shown and self._work > progress.shown_at + _WORK_FOR_A_SHORTER_PATH
        if is_content or self._work > self._deadline.work or self._deadline.left <= 0:
            raise OutOfTimeError

    def _new_skeleton(self) -> Skeleton:
        hidden = hidden_numbers(self.system, self._observed, self._hides_all_data)
        if self.system.commands[0].ticks in hidden:
            raise GaveUpError("a timer depends on a number that cannot be made finite")
        return Skeleton(self.system, hidden, self._pause)

    def _level(self, conditions: Sequence[Expr]) -> Level:
        if self._settled is None:
            skeleton = self._skeleton = self._skeleton or self._new_skeleton()
            precision = skeleton.first_precision()
        elif self._read == (self._settled, conditions):
            return self._settled
        else:
            skeleton, precision = self._settled.abstraction.skeleton, self._settled.precision
        predicates = skeleton.predicates
        wider = precision.reading(predicates.within(*map(predicates.rewritten, conditions)), predicates)
        if self._settled and wider != precision:
            return Level(skeleton, wider, self._takes_shortcuts)
        self._settled = self._settled or Level(skeleton, wider, self._takes_shortcuts)
        self._read = self._settled, conditions
        return self._settled

    def decide(self, question: Question) -> Answer:
        if not (self._open and self._open.question.key == question.key and not self._open.shown):
            self._open = None
        try:
            answer = self._refusal or self._decided(question)
        except OutOfBoundsError:  # on a run that is not real, as the interval analysis knows more than the abstraction
            if self._hides_all_data:
                raise
            self._hides_all_data, self._skeleton, self._settled, self._open = True, None, None, None
            return self.decide(question)
        except OutOfTimeError:
            answer = Answer(None, NAME, reason=self._deadline.reason)
        except (GaveUpError, FailedCheckError) as limit:
            answer = Answer(None, NAME, reason=str(limit))
            self._refusal = None if self._settled else answer
        return self._open.shown if answer.exists is None and self._open and self._open.shown else answer

    def _decided(self, question: Question) -> Answer:
        self._check_limits()
        if self._open is None:
            stretcher = Stretcher(self._session, self.system, question.monitors)
            self._open = _Progress(question, self._level(question.conditions), stretcher)
        progress = self._open
        while isinstance(outcome := self._round(progress), Precision):
            progress.refinements += 1
            if progress.refinements > _MOST_REFINEMENTS or len(outcome.tracked) > _MOST_PREDICATES:
                raise GaveUpError("refining the abstraction of the numbers does not come to an end")
            progress.level = level = Level(progress.level.abstraction.skeleton, outcome, self._takes_shortcuts)
            for _ in range(1 + (len(outcome.tracked) + len(level.abstraction.lemmas)) // _SIZE_FOR_A_PAUSE):
                self._pause()
        self._settled = progress.level if outcome.exists is False else self._settled
        return outcome

    def _round(self, progress: _Progress) -> Answer | Precision:
        level, question = progress.level, progress.question
        level.engine.rival = self._pause
        lead = level.engine.attempt(self._deadline, partial(question.search, level))
        if lead is None or isinstance(lead, Answer):
            if lead is None or lead.exists is not None:
                level.recheck(self._deadline)
            return replace(lead or Answer(False, NAME), engine=NAME)
        abstraction, candidate, shown = level.abstraction, lead.candidate, progress.shown
        if shown and shown.path and len(shown.path.steps) <= len(candidate.path.steps):
            return replace(shown, is_shortest=candidate.is_shortest)
        over_predicates = rewritten(question.monitors, abstraction.predicates.rewritten)
        frames = level.framer.frames(candidate, over_predicates, rewritten(question.monitors, abstraction.encoded))
        loop_start = candidate.path.loop_start
        steady_from = loop_start + 1 if question.holds_inputs and loop_start is not None else inf
        for unrolled, last_lap in _unrollings(frames, loop_start):
            formula = PathFormula(abstraction, level.framer, self._session, unrolled, steady_from)
            refiner = Refiner(abstraction, level.framer, unrolled)
            if path := formula.path(last_lap):
                if lead.teaches_from is not None:
                    return self._taught(level, refiner, lead.teaches_from, path)
                if candidate.pins:
                    level.recheck(self._deadline)
                return Answer(True, NAME, path, is_shortest=candidate.is_shortest)
            if last_lap is None or not formula.path():
                return self._refined(progress, candidate, refiner, formula)
        raise GaveUpError("a loop of the abstraction can be taken many times, and the numbers do not repeat")

    def _refined(
        self, progress: _Progress, candidate: Candidate, refiner: Refiner, formula: PathFormula
    ) -> Answer | Precision:
        level, question = progress.level, progress.question
        if not question.may_refine:
            raise GaveUpError("the abstraction was not refined")
        precision, predicates = level.precision, level.abstraction.predicates
        if lemmas := [each for each in refiner.lemmas(self._session) if each not in precision.lemmas]:
            return precision.knowing(lemmas)
        may_stretch = self._takes_shortcuts and not (progress.shown or candidate.pins or question.holds_inputs)
        if may_stretch and (path := progress.stretcher.path(candidate)):
            progress.shown, progress.shown_at = Answer(True, NAME, path, is_shortest=False), self._work
            if not question.wants_shortest:
                return progress.shown
        conflict = formula.conflict()
        found = (refiner.interpolants(*conflict, with_branches) for with_branches in (False, True))
        return _first_finer(level, (precision.tracking(each, predicates) for each in found))

    def _taught(self, level: Level, refiner: Refiner, first: int, path: Path) -> Precision:
        precision, predicates, values = level.precision, level.abstraction.predicates, list(self.stepper.along(path))
        lessons = (refiner.strategy(first, values, with_branches) for with_branches in (False, True))
        return _first_finer(
            level, (precision.tracking(wanted, predicates).knowing((), found) for wanted, found in lessons)
        )


def _first_finer(level: Level, proposals: Iterable[Precision]) -> Precision:
    """Bounds on single variables cost less than new sums, so those that extremes suggest are tried first."""
    precision, predicates = level.precision, level.abstraction.predicates
    finer = next((each for each in proposals if each != precision), None)
    if finer is None:
        raise GaveUpError(TOO_COARSE)
    if not precision.has_extremes and any(
        each.form.op is not Op.VAR for each in finer.tracked[len(precision.tracked) :]
    ):
        extreme = precision.with_extremes(predicates)
        return extreme if extreme.tracked != precision.tracked else finer
    return finer


def _unrollings(frames: list[Frame], loop_start: int | None) -> Iterator[tuple[list[Frame], int | None]]:
    """With more and more laps of the loop, if there is one, and the step at which the last lap begins."""
    if loop_start is None:
        yield frames, None
        return
    stem, lap, laps = frames[: loop_start + 1], frames[loop_start + 1 : -1], 1
    while laps <= _LEAST_LAPS or laps * len(lap) <= _LONGEST_UNROLLING:
        yield [*stem, *lap * laps, frames[-1]], loop_start + (laps - 1) * len(lap)
        laps *= 2
