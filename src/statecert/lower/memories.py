"""`prev(x)` as a state variable that every step sets."""

from collections.abc import Sequence
from dataclasses import replace

from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.build import ite, substitute
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Op, speaks_of_step, var, walk

_STARTED = var("#started", BOOL)


def with_memories(system: TransitionSystem, formulas: Sequence[Expr]) -> TransitionSystem:
    """Each has the bounds of what it remembers, and is sliced away unless a formula reads it."""
    wanted = [part for part in walk(formulas) if part.op is Op.PREVIOUS]
    if not wanted:
        return system
    inputs, meanings = {each.term for each in system.inputs}, dict[Expr, Expr]()
    state = [Variable(_STARTED, "a step has been taken", carries=_STARTED)]
    first, following = {_STARTED: FALSE}, {_STARTED: TRUE}

    def meaning(part: Expr) -> Expr:
        if part.op is not Op.PREVIOUS:
            return system.define(part)
        if part not in meanings:
            *_, source = walk([part])
            now, like = meaning(part.args[0]), system.variable.get(source)
            term = var(f"#prev{len(state)} {source.name}", part.sort)
            low, high = (like.low, like.high) if like else (None, None)
            state.append(Variable(term, f"an earlier value of {source.name}", low, high, part))
            following[term] = now
            first[term] = FALSE if speaks_of_step(source) else substitute(system.define(source), system.start.updates)
            meanings[part] = ite(_STARTED, term, source) if source in inputs else term  # the start reads other inputs
        return meanings[part]

    for part in wanted:
        meaning(part)
    commands = (
        replace(each, updates={**each.updates, **{term: each.instantiate(now) for term, now in following.items()}})
        for each in system.commands
    )
    start = replace(system.start, updates={**system.start.updates, **first})
    return replace(system, state=(*system.state, *state), start=start, commands=tuple(commands), memories=meanings)
