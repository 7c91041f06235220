"""Collects what the built-in checks find, each with its trace, and says so where one could not be decided."""

from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.engines.base import Answer, Deadline, Goal
from statecert.model.chart import State, Transition
from statecert.simulate.runs import Run
from statecert.verify.results import Finding
from statecert.verify.side_conditions import SideConditionChecks
from statecert.verify.workbench import Workbench

_MOST_NAMED = 4


def listed(names: list[str], joint: str = "and") -> str:
    shown = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED + 1 else names
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def guessed_start(run: Run) -> str | None:
    """If the run enters a state that has no initial one."""
    guesses = [each for step in (run.start, *run.steps) for each in step.fired if each.is_guess]
    starts = list(dict.fromkeys(f"{each.source.name} in {each.target.name}" for each in guesses if each.target))
    if not starts:
        return None
    return f"This run starts {listed(starts)}, which is a guess. Mark the initial state, or name it with --initial."


class Findings:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.found: list[Finding] = []
        self.side_checks = SideConditionChecks(bench)

    def add(
        self, diagnostic: Diagnostic, run: Run | None = None, about: State | Transition | str | None = None
    ) -> None:
        """It is about an element, or about the instance of a machine or an attribute that its message names."""
        trace = self._bench.narrator.trace(run) if run else None
        if guess := run and guessed_start(run):
            diagnostic = replace(diagnostic, notes=(*diagnostic.notes, guess))
        element, named = (about.path, None) if isinstance(about, State | Transition) else (None, about)
        self.found.append(Finding(diagnostic, trace, element, named))

    def run_of(self, answer: Answer, ends_dropped: bool = False) -> Run | None:
        return self._bench.replayed(answer.path, ends_dropped=ends_dropped) if answer.path else None

    def run_to(self, goal: Goal, deadline: Deadline, ends_dropped: bool = False) -> Run | None:
        return self.run_of(self._bench.engine().reach(goal, (), deadline), ends_dropped)

    def undecided(self, question: str, reason: str | None, span: Span | None = None) -> None:
        message = f"It is not decided whether {question}: {reason or 'no engine could tell'}."
        self.add(Diagnostic(Code.W_UNDECIDED, message, span or self._bench.system.span))

    def settled(self, answer: Answer, question: str, span: Span | None = None) -> bool:
        """Whether something that only an endless search can show was found. A limit of ours may be the cause."""
        if answer.exists is None:
            self.undecided(question, answer.reason, span)
        elif answer.exists and (limit := self.side_checks.own_limit):
            self.undecided(question, f"it does so within {limit}, which may be the cause", span)
            return False
        return bool(answer.exists)
