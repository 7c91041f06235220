"""The runs of a system in which all that conflicts goes in the order of the text."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from statecert.analysis.bounds import with_bounds
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import and_, not_
from statecert.model.expr import FALSE, Fact, atom
from statecert.verify.workbench import Workbench


class RewrittenBench(Workbench):
    """Asks its questions of a transition system that has been changed after the lowering."""

    def __init__(self, plain: Workbench, rewrite: Callable[[TransitionSystem], TransitionSystem]) -> None:
        super().__init__(plain.system, plain.options, plain.announce)
        self.lowered = rewrite(plain.lowered)
        self._bounded = with_bounds(self.lowered, self.ranges)


@lru_cache(maxsize=1)
def in_text_order(bench: Workbench) -> Workbench:
    """Unlike the system under `--ordered`, this has no run that the whole lacks: what is due or fair stays the same."""

    def restricted(command: Command) -> Command:
        return replace(command, guard=and_(command.guard, not_(command.facts.get(atom(Fact.REORDERED), FALSE))))

    return RewrittenBench(
        bench,
        lambda whole: replace(whole, start=restricted(whole.start), commands=tuple(map(restricted, whole.commands))),
    )
