"""Digests of what linked elements mean, so that a later run can tell which have changed.

Layout, comments and position in the file do not count; the value of a constant that an element reads does.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from typing import assert_never

from statecert.model.chart import Shape, State, Transition, Varying
from statecert.model.expr import Expr, Op, fold, is_felt
from statecert.model.statements import (
    AnyOrder,
    Assign,
    Havoc,
    If,
    LoopLimit,
    Opaque,
    Send,
    Statement,
    as_written,
    blocks_in,
)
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
    if is_felt(part):  # a fault is no change to the design
        return operands[2]
    if part.op is Op.ATOM:
        return _hashed(part.value[0].name, part.name)
    if part.op is Op.VAR:
        return _hashed(part.op.name, without_lines(part.name), operands)
    if part.op is Op.WITHIN and part.value.is_deadline:  # as stored baselines have it
        return _hashed(f"WITHIN_{part.value.measure.name}", str(part.value.high), operands)
    is_literal = part.op is Op.CONST and part.sort.literals
    return _hashed(part.op.name, part.sort.literals[part.value] if is_literal else str(part.value), operands)


@lru_cache(maxsize=4096, typed=True)
def _digest(thing: object) -> str:
    parts: tuple[object, ...]
    match thing:
        case Expr():
            return fold(thing, _node, {})
        case Varying():
            return _digest(thing.seconds)
        case Property() if thing.observer:
            parts = (thing.logic.name, thing.observer.gist)
        case Property():
            parts = (thing.logic.name, thing.formula)
        case State() | Transition() if thing.span.text.startswith("<"):  # SCXML, whose translation spreads it out
            parts = (" ".join(re.sub(r"(?s)<!--.*?-->", "", thing.span.text).split()),)
        case State() if thing.is_action:
            parts = (thing.name, as_written(thing.outline))
        case State() if any(each.is_action for each in thing.children):
            return _digest(_with_activities_at_entry(thing))
        case State():
            parts = (thing.name, thing.shape.name, *map(as_written, (thing.entry, thing.exit, thing.ongoing)))
            parts += (thing.children, thing.defers, thing.is_final, *thing.activities)
        case Transition():
            signal = thing.signal and (thing.signal.event, thing.signal.port)
            parts = (thing.source.path, thing.target and thing.target.path, thing.history and thing.history.name)
            parts += (thing.trigger.name, signal, thing.condition, thing.delay, thing.repeats, thing.guard)
            parts += (thing.is_else, thing.priority, as_written(thing.effect))
        case Assign() | Havoc() | If() | Send() | LoopLimit() | AnyOrder():
            return _statement(thing)
        case tuple():
            parts = thing
        case _:
            return str(thing)
    return _hashed(*map(_digest, parts))


def _with_activities_at_entry(state: State) -> State:
    """So a `do` action has one digest, whether or not it is assumed to end with the entry action."""
    steps = (step for each in state.children for step in each.outline)
    inner = tuple(each for each in state.children if not each.is_action)
    whole = inner[0] if inner and inner[0].is_scaffold else state if inner else replace(state, shape=Shape.PLAIN)
    children = inner if whole is state or not inner else whole.children
    return replace(state, shape=whole.shape, children=children, entry=(*state.entry, *steps))


def _statement(statement: Statement) -> str:
    match statement:
        case Assign():
            return _digest(("assign", statement.target, statement.value))
        case Havoc():
            return _digest(("any", statement.target, statement.low, statement.high))
        case Opaque():
            return _digest(("opaque", statement.name, as_written(statement.when_true)))
        case If():
            return _digest(("if", statement.condition, *map(as_written, blocks_in(statement))))
        case Send():
            return _digest(("send", statement.event, statement.payload, statement.receivers))
        case LoopLimit():
            return "loop limit"
        case AnyOrder():
            raise AssertionError("`as_written` leaves none")
        case _:
            assert_never(statement)
