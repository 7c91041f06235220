"""The formula of a sentence.

The scope picks intervals of a run. A *trigger* is the first point of one or, with a condition, a point in one at which
that becomes true, or is true. The timing says what must follow each trigger, up to the last point of its interval.
"""

from typing import assert_never

from statecert.base.sentences import Scope, Sentence, Timing
from statecert.model.expr import FALSE, TRUE, Expr, Op, node
from statecert.model.operators import Window

# What an `only` asks outside its scope: this timing, and whether of the response itself or of its negation.
OPPOSITES = {
    Timing.IMMEDIATELY: (Timing.IMMEDIATELY, False),
    Timing.NEXT: (Timing.NEXT, False),
    Timing.FINALLY: (Timing.FINALLY, False),
    Timing.EVENTUALLY: (Timing.NEVER, True),
    Timing.ALWAYS: (Timing.EVENTUALLY, False),
    Timing.NEVER: (Timing.EVENTUALLY, True),
    Timing.WITHIN: (Timing.FOR, False),
    Timing.FOR: (Timing.WITHIN, False),
    Timing.UNTIL: (Timing.BEFORE, False),
    Timing.BEFORE: (Timing.UNTIL, False),
}


def has_an_end(scope: Scope) -> bool:
    """Whether its intervals can have a last point."""
    return scope not in (Scope.GLOBAL, Scope.AFTER, Scope.ONLY_BEFORE)


def formula_of(sentence: Sentence[Expr], window: Window | None = None, longer: Window | None = None) -> Expr:
    """`window` is its duration, and `longer` one unit more, which `after` needs."""
    inside, first, last = _interval(sentence.scope, sentence.mode or TRUE)
    timing, response, condition = sentence.timing, sentence.response, sentence.condition
    follows = _Responses(last, sentence.stop or FALSE)
    if timing is Timing.AFTER and sentence.scope.is_only:
        demand = _or(
            follows.demand(Timing.WITHIN, response, window), follows.demand(Timing.FOR, _not(response), longer)
        )
    elif timing is Timing.AFTER:
        demand = _and(
            follows.demand(Timing.FOR, _not(response), window), follows.demand(Timing.WITHIN, response, longer)
        )
    else:
        timing, is_plain = OPPOSITES[timing] if sentence.scope.is_only else (timing, True)
        response = response if is_plain else _not(response)
        demand = follows.demand(timing, response, window)
    if timing is Timing.FINALLY and last is FALSE:
        return _whenever(FALSE, response)
    if condition is None and timing in (Timing.ALWAYS, Timing.NEVER):
        return _whenever(inside, response if timing is Timing.ALWAYS else _not(response))
    if condition is None and sentence.scope is Scope.GLOBAL:
        return demand if demand.is_temporal else node(Op.UNTIL, FALSE, demand)  # alone it would mean "always"
    if condition is None:
        return _whenever(first, demand)
    holds = _and(inside, condition)
    return _whenever(holds if sentence.is_holding else _becomes(holds), demand)


def _interval(scope: Scope, mode: Expr) -> tuple[Expr, Expr, Expr]:
    """That a point is in one; that it is the first; and, of a point in one, that it is the last."""
    has_ended = _and(node(Op.YESTERDAY, mode), _not(mode))
    match scope:
        case Scope.GLOBAL:
            inside, last = TRUE, FALSE
        case Scope.IN:
            inside, last = mode, node(Op.NEXT, _not(mode))
        case Scope.NOT_IN | Scope.ONLY_IN:
            inside, last = _not(mode), node(Op.NEXT, mode)
        case Scope.BEFORE:
            inside, last = node(Op.HISTORICALLY, _not(mode)), node(Op.NEXT, mode)
        case Scope.AFTER:
            inside, last = node(Op.ONCE, has_ended), FALSE
        case Scope.ONLY_BEFORE:
            inside, last = node(Op.ONCE, mode), FALSE
        case Scope.ONLY_AFTER:
            inside, last = _not(node(Op.ONCE, has_ended)), _and(mode, node(Op.NEXT, _not(mode)))
        case _:
            assert_never(scope)
    return inside, _becomes(inside), last


class _Responses:
    def __init__(self, last: Expr, stop: Expr) -> None:
        self._last, self._stop = last, stop

    def demand(self, timing: Timing, response: Expr, window: Window | None) -> Expr:
        last, stop, is_endless = self._last, self._stop, self._last is FALSE
        match timing:
            case Timing.IMMEDIATELY:
                return response
            case Timing.NEXT:
                return _or(last, node(Op.NEXT, response))
            case Timing.FINALLY:
                return node(Op.RELEASE, last, node(Op.IMPLIES, last, response))
            case Timing.EVENTUALLY:
                return node(Op.FINALLY, response) if is_endless else node(Op.UNTIL, _not(last), response)
            case Timing.ALWAYS:
                return node(Op.GLOBALLY, response) if is_endless else node(Op.RELEASE, last, response)
            case Timing.NEVER:
                return self.demand(Timing.ALWAYS, _not(response), None)
            case Timing.WITHIN:
                assert window
                is_cut_short = FALSE if is_endless else node(Op.WITHIN, last, value=window._replace(is_strict=True))
                return _or(node(Op.WITHIN, response, value=window), is_cut_short)
            case Timing.FOR:
                is_cut_short = FALSE if is_endless else node(Op.RELEASE, last, response)
                return _or(node(Op.THROUGHOUT, response, value=window), is_cut_short)
            case Timing.UNTIL:
                return node(Op.WEAK_UNTIL, response, _or(stop, _and(response, last)))
            case Timing.BEFORE:
                return node(Op.RELEASE, _or(response, last), _not(stop))
            case Timing.AFTER:
                raise AssertionError("it is made of two others")
        assert_never(timing)


def _whenever(trigger: Expr, demand: Expr) -> Expr:
    """With one implication, so that the sentence is vacuous if it is never triggered."""
    return node(Op.GLOBALLY, demand if trigger is TRUE else node(Op.IMPLIES, trigger, demand))


def _becomes(condition: Expr) -> Expr:
    return _and(condition, _not(node(Op.YESTERDAY, condition)))


def _not(formula: Expr) -> Expr:
    return formula.args[0] if formula.op is Op.NOT else node(Op.NOT, formula)


def _and(one: Expr, other: Expr) -> Expr:
    return other if one is TRUE else FALSE if other is FALSE else node(Op.AND, one, other)


def _or(one: Expr, other: Expr) -> Expr:
    return other if one is FALSE else one if other is FALSE else node(Op.OR, one, other)
