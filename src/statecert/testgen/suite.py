"""Finds a test for each target that no earlier test meets, and then drops the tests that add nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from statecert.base.diagnostics import InputError
from statecert.base.source import Source
from statecert.model.system import System
from statecert.runtime.tasks import INTERRUPTED, Executor, Failure, Task
from statecert.runtime.workers import OnProgress, Workers
from statecert.simulate.naming import Names
from statecert.simulate.playback import played
from statecert.testgen import search
from statecert.testgen.sightings import broken_assumptions, is_met
from statecert.testgen.targets import Target, targets_of
from statecert.verify.options import VerifyOptions
from statecert.verify.verifier import Verifier, subject_of

T = TypeVar("T")


@dataclass(frozen=True)
class Script:
    text: str
    covers: tuple[Target, ...]  # as seen in its replay
    breaks: tuple[str, ...]  # the assumptions that it does not keep


@dataclass
class Suite:
    """Each target is covered by a script, or infeasible, or undecided."""

    names: Names
    targets: list[Target]
    scripts: list[Script] = field(default_factory=list)
    infeasible: set[Target] = field(default_factory=set)
    undecided: dict[Target, str] = field(default_factory=dict)  # with the reason

    @property
    def covered(self) -> set[Target]:
        return {target for each in self.scripts for target in each.covers}


class _Asker:
    def __init__(self, system: System, options: VerifyOptions, executor: Executor) -> None:
        self._system, self._options, self._executor = system, options, executor
        self._subject = subject_of(system, options)

    def ask(self, work: Callable[[Verifier], T]) -> T | Failure:
        (outcome,) = self._executor.run([Task(self._subject, work)])
        if outcome is INTERRUPTED:
            raise KeyboardInterrupt
        if isinstance(outcome, Failure) and outcome.refusal:
            raise InputError(*outcome.refusal)
        if isinstance(outcome, Failure) and outcome.was_stopped and not self._options.avoids_bdd:
            self._options = replace(self._options, avoids_bdd=True)  # most likely one huge BDD operation
            self._subject = subject_of(self._system, self._options)
            return self.ask(work)
        return outcome


def suite_for(system: System, options: VerifyOptions, on_progress: OnProgress = lambda _: None) -> Suite:
    suite = Suite(Names(system), targets_of(system))
    with closing(Workers(1, on_progress)) as executor:
        asker = _Asker(system, options, executor)
        feasible = _surveyed(suite, asker.ask(search.survey))
        for keeps_assumptions in (True, False) if system.assumptions else (False,):
            done = suite.covered
            # Later transitions tend to lie deeper, and the runs to them pass the earlier ones.
            for number in reversed(feasible):
                if suite.targets[number] not in done:
                    found = asker.ask(partial(search.find, number=number, keeps_assumptions=keeps_assumptions))
                    script = _add(suite, suite.targets[number], found)
                    done.update(script.covers if script and not (keeps_assumptions and script.breaks) else ())
    covered = suite.covered
    for target in covered & suite.infeasible:  # then no claim that anything is infeasible can stand
        reason = f"statecert failed (a test of {target.transition.name} meets a goal that was found infeasible)"
        suite.undecided |= dict.fromkeys(suite.infeasible, reason)
        suite.infeasible = set()
    suite.undecided = {target: reason for target, reason in suite.undecided.items() if target not in covered}
    keeping = _needed([each for each in reversed(suite.scripts) if not each.breaks])
    suite.scripts = keeping + _needed([each for each in reversed(suite.scripts) if each.breaks], keeping)
    return suite


def _surveyed(suite: Suite, known: list[search.Feasibility] | Failure) -> list[int]:
    """Notes what is infeasible or undecided, and gives the positions of the other targets."""
    if isinstance(known, Failure):
        known = [search.Feasibility(None, known.reason)] * len(suite.targets)
    for target, feasible in zip(suite.targets, known, strict=True):
        if feasible.exists is False:
            suite.infeasible.add(target)
        elif feasible.exists is None:
            suite.undecided[target] = feasible.reason or ""
    return [number for number, each in enumerate(known) if each.exists]


def _add(suite: Suite, target: Target, found: search.Found | Failure) -> Script | None:
    if isinstance(found, Failure) or found.script is None:
        suite.undecided[target] = found.reason or ""
        return None
    playback, system = played(suite.names, Source("test", found.script)), suite.names.system
    covers = tuple(each for each in suite.targets if any(is_met(system, each, taken) for taken in playback.taken))
    if playback.failures or target not in covers:
        suite.undecided[target] = "statecert failed (the test that was found does not replay)"
        return None
    suite.scripts.append(Script(found.script, covers, broken_assumptions(system, playback.taken)))
    return suite.scripts[-1]


def _needed(scripts: list[Script], beside: Sequence[Script] = ()) -> list[Script]:
    times, needed = Counter(target for each in (*scripts, *beside) for target in each.covers), list(scripts)
    for script in sorted(scripts, key=lambda each: len(each.covers)):
        if all(times[target] > 1 for target in script.covers):
            times.subtract(script.covers)
            needed.remove(script)
    return needed
