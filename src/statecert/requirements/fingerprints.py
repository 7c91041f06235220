"""Digests of what linked elements mean, so that a later run can tell which have changed.

Layout, comments and position in the file do not count; the value of a constant that an element reads does.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

from statecert.model.chart import Assign, Havoc, If, LoopLimit, Opaque, Send, State, Transition
from statecert.model.expr import Expr, Op, fold
from statecert.model.system import Property

_DIGITS = 16


def fingerprints(linked: Iterable[State | Transition | Property]) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in linked:
        name = f"property {each.id}" if isinstance(each, Property) else f"{type(each).__name__.lower()} {each.path}"
        found[name] = _hashed(found[name], _digest(each)) if name in found else _digest(each)  # one ID, two systems
    return found


def without_lines(path: str) -> str:
    """What the model does not name is named after its place."""
    return re.sub(r"@\d+(:\d+)?", "", path)


def _hashed(*parts: object) -> str:
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:_DIGITS]


def _node(part: Expr, operands: list[str]) -> str:
    if part.op is Op.ATOM:
        return _hashed(part.value[0].name, part.name)
    if part.op is Op.VAR:
        return _hashed(part.op.name, without_lines(part.name), operands)
    is_literal = part.op is Op.CONST and part.sort.literals
    return _hashed(part.op.name, part.sort.literals[part.value] if is_literal else str(part.value), operands)


@lru_cache(maxsize=4096, typed=True)
def _digest(thing: object) -> str:
    parts: tuple[object, ...]
    match thing:
        case Expr():
            return fold(thing, _node, {})
        case Property():
            parts = (thing.logic.name, thing.formula)
        case State():
            parts = (thing.name, thing.shape.name, thing.entry, thing.exit, thing.ongoing, thing.children)
            parts += (thing.defers, thing.is_final, *thing.activities)
        case Transition():
            signal = thing.signal and (thing.signal.event, thing.signal.port)
            parts = (thing.source.path, thing.target and thing.target.path, thing.history and thing.history.name)
            parts += (thing.trigger.name, signal, thing.condition, thing.delay, thing.repeats, thing.guard)
            parts += (thing.is_else, thing.priority, thing.effect)
        case Assign():
            parts = ("assign", thing.target, thing.value)
        case Havoc():
            parts = ("any", thing.target, thing.low, thing.high)
        case Opaque():
            parts = ("opaque", thing.name, thing.when_true)
        case If():
            parts = ("if", thing.condition, thing.when_true, thing.when_false)
        case Send():
            parts = ("send", thing.event, thing.payload, thing.receivers)
        case tuple():
            parts = thing
        case LoopLimit():
            return "loop limit"
        case _:
            return str(thing)
    return _hashed(*map(_digest, parts))
