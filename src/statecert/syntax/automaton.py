"""Runs LALR tables over tokens."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from statecert.base.source import Source, Span
from statecert.syntax.lexer import MARK, Token
from statecert.syntax.tables import END, Tables

# What a rule holds: tokens, clauses and finished nodes, in an order that the grammar fixes.
Parts = list[Any]
Builder = Callable[[Span, Parts], object]


class Clause(NamedTuple):
    """A rule that has no builder, left for the builder of the rule around it."""

    label: str
    span: Span
    parts: Parts


def terminal_of(tables: Tables, states: list[int], token: Token) -> str:
    if token.proposal is not None and accepts(tables, states, token.proposal):
        return token.proposal
    return tables.terminals.get(token.kind, token.kind)


def accepts(tables: Tables, states: list[int], terminal: str) -> bool:
    return _outcome(tables, states, terminal) is not None


def advance(tables: Tables, states: list[int], token: Token) -> bool:
    """Moves the states past a token, building nothing. If the token does not fit, they stay as they were."""
    outcome = _outcome(tables, states, terminal_of(tables, states, token))
    if outcome is None:
        return token.kind == MARK
    kept, pushed = outcome
    states[kept:] = pushed
    return True


def _outcome(tables: Tables, states: list[int], terminal: str) -> tuple[int, list[int]] | None:
    """How many of the states would outlast reading a terminal, and which would follow them."""
    rows = tables.rows
    kept = len(states)
    pushed: list[int] = []
    state = states[-1]
    while (action := rows[state].get(terminal)) is not None:
        if action >= 0:
            return kept, [*pushed, action]
        symbol, _, length, _ = tables.rules[~action]
        kept -= max(0, length - len(pushed))
        del pushed[max(0, len(pushed) - length) :]
        state = rows[pushed[-1] if pushed else states[kept - 1]][symbol]
        pushed.append(state)
        if state == tables.end and terminal == END:
            return kept, pushed
    return None


def build(tables: Tables, source: Source, tokens: list[Token], builders: Mapping[str, Builder]) -> Clause | None:
    """The clause of the start rule, or None at the first token that does not fit."""
    rows, terminals, final_state = tables.rows, tables.terminals, tables.end
    rules = [
        (symbol, label, length, kept, label[0] == "_", builders.get(label))
        for symbol, label, length, kept in tables.rules
    ]
    new: Callable[..., Any] = tuple.__new__  # twice as fast as calling a NamedTuple
    states = [tables.start]
    values: Parts = [None]
    starts = [0]
    state = tables.start
    end = 0
    for token in tokens:
        terminal = terminals.get(token.kind, token.kind)
        if token.proposal is not None:
            terminal = terminal_of(tables, states, token)
            if terminal == MARK:
                continue
        while (action := rows[state].get(terminal)) is not None and action < 0:
            symbol, label, length, kept, is_spliced, builder = rules[~action]
            if is_spliced and length == 1 and kept:
                states[-1] = state = rows[states[-2]][symbol]
                continue
            if is_spliced and not length:
                states.append(state := rows[state][symbol])
                values.append([])
                starts.append(token.start)
                continue
            base = len(states) - length
            parts: Parts = []
            for position in kept:
                part = values[base + position]
                if type(part) is not list:
                    parts.append(part)
                elif parts:
                    parts += part
                else:
                    parts = part
            start = starts[base] if length else token.start
            value: object = parts
            if not is_spliced:
                span = new(Span, (source, start, end if end > start else start))
                value = builder(span, parts) if builder else new(Clause, (label, span, parts))
            state = rows[states[base - 1]][symbol]
            if state == final_state and isinstance(value, Clause):
                return value
            if length == 1:
                states[-1], values[-1] = state, value
                continue
            del states[base:], values[base:], starts[base:]
            states.append(state)
            values.append(value)
            starts.append(start)
        if action is None:
            return None
        state = action
        states.append(state)
        values.append(token)
        starts.append(token.start)
        end = token.end
    return None
