"""Monitors without the variables that can never change."""

from collections.abc import Iterable
from dataclasses import replace

from statecert.lower.monitor import Monitor
from statecert.model.build import Substitution
from statecert.model.expr import FALSE, TRUE, Expr, variables_of


def without_constants(monitors: Iterable[Monitor], goal: Expr = TRUE) -> list[Monitor]:
    """The obligation `G p` is open from the start and stays so, which leaves just `p` as a condition on each step."""
    kept = set(variables_of(goal))
    return [_simplified(each) if kept.isdisjoint(each.initial) else each for each in monitors]


def _simplified(monitor: Monitor) -> Monitor:
    for term in (term for term, first in monitor.initial.items() if first is TRUE):
        later = monitor.following[term]
        if Substitution({term: TRUE, later: FALSE})(monitor.constraint) is FALSE:
            known = Substitution({term: TRUE, later: TRUE})
            return replace(
                monitor,
                state=tuple(each for each in monitor.state if each.term is not term),
                initial={each: first for each, first in monitor.initial.items() if each is not term},
                following={each: choice for each, choice in monitor.following.items() if each is not term},
                constraint=known(monitor.constraint),
                fairness=tuple(map(known, monitor.fairness)),
                settled=known(monitor.settled),
                lasting=known(monitor.lasting),
            )
    return monitor
