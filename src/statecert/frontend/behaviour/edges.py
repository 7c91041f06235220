"""Transitions with their ends resolved, and what taking one enters."""

from dataclasses import dataclass
from itertools import pairwise

from statecert.base.source import Span
from statecert.frontend.behaviour.outline import Draft, WrittenTransition
from statecert.model.chart import History, Shape
from statecert.model.expr import TRUE, Expr
from statecert.model.statements import Block


@dataclass(eq=False, repr=False)
class Edge:
    source: Draft
    target: Draft | None
    span: Span
    written: WrittenTransition | None = None  # none for one that the model does not write
    is_initial: bool = False
    history: History | None = None
    is_guess: bool = False
    guard: Expr = TRUE  # beside the one that is written
    effect: Block = ()  # likewise
    other_targets: tuple[Draft, ...] = ()  # of a fork
    forked_by: str | None = None
    joins: str | None = None  # then its guard says when the regions of its source are ready


def entered_by_default(edge: Edge) -> list[Draft]:
    """The states that the transition enters without naming a substate of theirs."""
    targets = [edge.target, *edge.other_targets] if edge.target else []
    found = list(targets)
    for inner, above in (pair for target in targets for pair in _way_in(edge, target)):
        if above.shape is Shape.PARALLEL:
            found += [each for each in above.children if each is not inner and not any(map(each.contains, targets))]
    if edge.target and edge.history is History.SHALLOW:
        found += edge.target.children
    for draft in found:
        found += draft.children if draft.shape is Shape.PARALLEL else []
    return found


def _way_in(edge: Edge, target: Draft) -> list[tuple[Draft, Draft]]:
    """Each state that it enters on the way there, with the one around that, from the inside out."""
    found = []
    for inner, above in pairwise(target.lineage()):
        is_outside = above is edge.source if edge.is_initial else above.contains(edge.source)
        if is_outside and above.shape is not Shape.PARALLEL:
            break
        found.append((inner, above))
    return found
