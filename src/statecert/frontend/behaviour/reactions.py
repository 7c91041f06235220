"""When a transition fires and what it does, while that is being read."""

from collections.abc import Iterator
from fractions import Fraction

from statecert.base.source import Span
from statecert.frontend.behaviour.edges import Edge
from statecert.model.chart import Shape, Signal, Trigger, Varying
from statecert.model.expr import TRUE, Expr, Number
from statecert.model.statements import Block, If, Opaque


class Reaction:
    """The fields are those of `Transition`."""

    signal: Signal | None = None
    condition: Expr = TRUE
    delay: Fraction | Varying | None = None
    guard_span: Span | None = None
    repeats = awaits_completion = is_else = is_implied = False
    priority: Number | None = None

    def __init__(self, edge: Edge) -> None:
        is_branch, self.is_guess = edge.source.shape is Shape.CHOICE, edge.is_guess
        self.trigger = Trigger.INITIAL if edge.is_initial else Trigger.BRANCH if is_branch else Trigger.URGENT
        self.joins, self.forked_by = edge.joins, edge.forked_by
        self.guard: Expr = edge.guard
        self.effect: Block = edge.effect

    def in_outline(self, span: Span) -> Block:
        """Its effect, under words for whatever else decides when that happens."""
        if self.trigger is Trigger.STEP and self.guard is TRUE:
            return self.effect
        signal, delay = self.signal and (self.signal.event, self.signal.port), self.delay
        words = f"{self.trigger.name} {signal} {delay.text if isinstance(delay, Varying) else delay} {self.joins}"
        is_written = not self.is_implied or self.joins
        return (If(span, self.guard, (Opaque(span, TRUE, self.effect, name=words),)),) if is_written else self.effect

    def conditions(self) -> Iterator[Expr]:
        """All that it reads outside its effect."""
        yield from (self.guard, self.condition)
        if isinstance(self.delay, Varying):
            yield self.delay.seconds
