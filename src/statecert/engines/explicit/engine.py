"""The explicit engine. A question that runs out of work is kept, and goes on where it was if it is put again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from statecert.engines.base import Answer, Deadline, Goal
from statecert.engines.explicit.encoding import UnfitError
from statecert.engines.explicit.exploration import UnboundedError
from statecert.engines.explicit.native.kernel import OutOfMemoryError, TooWideError
from statecert.engines.explicit.native.memory import HEAP
from statecert.engines.explicit.questions import NAME, Explored, Questions
from statecert.engines.explicit.space import Task
from statecert.lower.monitor import Monitor
from statecert.model.expr import Expr

T = TypeVar("T")


class ExplicitEngine:
    def __init__(self, questions: Questions, explored: Explored, has_guessed_bounds: bool) -> None:
        self.questions, self.explored, self._has_guessed_bounds = questions, explored, has_guessed_bounds
        self._question: object = None
        self._task: Task[Any] | None = None
        self._until = 0.0  # the work at which this turn ends
        self.work = 0
        self.is_paused = False  # more work may yet answer the last question

    def _drive(self, question: object, begin: Callable[[], Task[T]], deadline: Deadline) -> T | Answer:
        questions, meter = self.questions, self.explored.space.meter
        task = self._task if self._question == (question, questions.wants_paths) else None
        self._question, self._task, self.is_paused = (question, questions.wants_paths), None, False
        reason, before = deadline.reason, meter.work
        try:
            if task is None:
                questions.so_far = None
                task = begin()
            while deadline.left > 0:
                if meter.work >= self._until:
                    self._task, self.is_paused = task, True
                    return Answer(None, NAME, reason=reason)
                next(task)
        except StopIteration as end:
            result: T = end.value
            return result
        except UnfitError as refusal:
            reason = str(refusal)
        except UnboundedError:
            if not self._has_guessed_bounds:
                raise AssertionError("a variable leaves the range that the interval analysis gave it") from None
            reason = "the data has no bound that could be found"
        except RecursionError:
            reason = "a step is nested too deeply for the explicit engine"
        except TooWideError:
            reason = "one configuration has too many steps for the explicit engine"
        except OutOfMemoryError:
            reason = f"the limit of {HEAP.budget >> 20:,} MB for states was reached"
            self.explored.drop_what_is_broken()
        finally:
            self.work += meter.work - before
        so_far = questions.so_far or Answer(None, NAME)
        return so_far if so_far.path else replace(so_far, reason=reason)

    def _ask(self, deadline: Deadline, question: Callable[..., Task[Answer]], *arguments: object) -> Answer:
        self._until = self.explored.space.meter.work + deadline.work
        return self._drive((question, arguments), partial(question, *arguments), deadline)

    def survey(self, goals: Sequence[Goal], deadline: Deadline) -> list[Answer]:
        self._until, answers = self.explored.space.meter.work + deadline.work, list[Answer]()
        for goal in goals:
            answers.append(self._drive(goal, partial(self.questions.survey, goal), deadline))
            if self.is_paused:
                break
        return answers + answers[-1:] * (len(goals) - len(answers))

    def reach(self, goal: Goal, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, self.questions.reach, goal, watching)

    def fair_run(self, watching: Sequence[Monitor], deadline: Deadline) -> Answer:
        return self._ask(deadline, self.questions.fair_run, watching)

    def refute_ctl(self, formula: Expr, deadline: Deadline) -> Answer:
        return replace(self._ask(deadline, self.questions.refute_ctl, formula), allows_dead_ends=True)

    def trap(self, condition: Expr, escape: Expr, deadline: Deadline) -> Answer:
        return self._ask(deadline, self.questions.trap, condition, escape)

    def livelock(self, command: int, deadline: Deadline) -> Answer:
        return self._ask(deadline, self.questions.livelock, command)

    def dead_end(self, deadline: Deadline) -> Answer:
        return self._ask(deadline, self.questions.dead_end)

    def count(self, deadline: Deadline) -> int | None:
        self._until = self.explored.space.meter.work + deadline.work
        found = self._drive("count", self.questions.count, deadline)
        return None if isinstance(found, Answer) else found
