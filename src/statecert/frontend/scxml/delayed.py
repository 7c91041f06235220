"""A `<send>` with a delay, and how many of its events can be waiting at once."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from statecert.base.source import Span
from statecert.frontend.problems import UnreadError
from statecert.frontend.scxml.document import Vertex
from statecert.syntax.scxml.markup import Node

_SECONDS: dict[str, Fraction | int] = {"ms": Fraction(1, 1000), "s": 1, "m": 60, "h": 3600, "d": 86400}
_DELAY = re.compile(r"([0-9]{1,15}|[0-9]{0,15}\.[0-9]{1,15})(ms|[smhd])")


class Delayed(NamedTuple):
    span: Span
    event: str
    seconds: Fraction
    id: str
    follows_a_cancel: bool  # of its id
    at_entry_of: Vertex | None
    is_cancelled_at_exit: bool
    is_awaited: bool  # nothing but its event leaves that state


def delayed(send: Node, event: str, delay: str, earlier: Sequence[Node], state: Vertex) -> Delayed:
    if not (found := _DELAY.fullmatch(delay.strip())):
        raise UnreadError(f"the delay '{delay}'", send.span, "write it like 500ms or 1.5s")
    name = (send.value("id") or "").strip()
    is_at_entry = any(send in each.descendants() for each in state.parts("onentry"))
    at_exit = (node for each in state.parts("onexit") for node in each.children)
    near = (each for each in state.lineage[0].descendants() if each.is_in_line_with(state) or each.is_beside(state))
    ways_out = (arrow for each in near for arrow in each.arrows if arrow.domain and state.is_below(arrow.domain))
    return Delayed(
        send.span,
        event,
        Fraction(found[1]) * _SECONDS[found[2]],
        name,
        bool(name) and any(each.value("sendid") == name for each in earlier),
        state if is_at_entry else None,
        bool(name) and any(each.value("sendid") == name for each in at_exit),
        is_at_entry and all(each.descriptors == [event] for each in ways_out),
    )


def needs_one_timer(sends: Sequence[Delayed], may_guess: bool) -> bool:
    """Timers are dear to the engines. A wrong guess meets the queue bound, and so proves nothing."""
    if all(each.follows_a_cancel for each in sends):
        return True
    if not all(each.at_entry_of for each in sends):
        return False
    states = filter(None, {each.span: each.at_entry_of for each in sends}.values())
    is_over_at_exit = all(e.is_cancelled_at_exit for e in sends) or (may_guess and all(e.is_awaited for e in sends))
    return is_over_at_exit and not any(a.is_in_line_with(b) or a.is_beside(b) for a, b in combinations(states, 2))
