"""A system with only some of its runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from statecert.analysis.bounds import with_bounds
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import and_, any_of, not_
from statecert.model.expr import Fact
from statecert.verify.workbench import Workbench


class RewrittenBench(Workbench):
    """Asks its questions of a transition system that has been changed after the lowering."""

    def __init__(self, plain: Workbench, rewrite: Callable[[TransitionSystem], TransitionSystem]) -> None:
        super().__init__(plain.system, plain.options, plain.announce)
        self.lowered = rewrite(plain.lowered)
        self._bounded = with_bounds(self.lowered, self.ranges)


def without(kind: Fact, whole: TransitionSystem) -> TransitionSystem:
    """It has no run that the whole lacks: what is due or fair stays the same."""

    def restricted(command: Command) -> Command:
        unwanted = any_of(when for fact, when in command.facts.items() if fact.value[0] is kind)
        return replace(command, guard=and_(command.guard, not_(unwanted)))

    return replace(whole, start=restricted(whole.start), commands=tuple(map(restricted, whole.commands)))


@lru_cache(maxsize=1)
def in_text_order(bench: Workbench) -> Workbench:
    return RewrittenBench(bench, partial(without, Fact.REORDERED))


@lru_cache(maxsize=2)
def with_true_lengths(bench: Workbench) -> Workbench:
    return RewrittenBench(bench, partial(without, Fact.ROUNDED))
