"""Whether a condition holds of every configuration that the nesting of the states allows, whatever the transitions."""

from collections.abc import Mapping
from itertools import product

from statecert.model.build import substitute
from statecert.model.chart import Shape, State
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Fact, Op, walk
from statecert.model.system import System

_MOST_UNKNOWNS = 8


def holds_by_nesting(condition: Expr, system: System) -> bool:
    unknowns = [part for part in walk([condition]) if part.sort is BOOL and part.op is not Op.CONST]
    unknowns = [part for part in unknowns if not part.args or part.args[0].sort is not BOOL]
    states = {each: system.state[each.name] for each in unknowns if each.op is Op.ATOM and each.value[0] is Fact.ACTIVE}
    if not states or len(unknowns) > _MOST_UNKNOWNS:
        return False
    for truths in product((TRUE, FALSE), repeat=len(unknowns)):
        case = dict(zip(unknowns, truths, strict=True))
        wanted = {state: case[each] is TRUE for each, state in states.items()}
        if substitute(condition, case) is not TRUE and all(_can_be(True, each.top, wanted) for each in system.machines):
            return False
    return True


def _can_be(active: bool, state: State, wanted: Mapping[State, bool]) -> bool:
    if not active:
        return not any(wanted.get(each) for each in state.descendants())
    if not wanted.get(state, True) or state.shape is Shape.CHOICE:
        return False
    if state.shape is Shape.PARALLEL or not state.children:
        return all(_can_be(True, child, wanted) for child in state.children)
    needed = [child for child in state.children if not _can_be(False, child, wanted)]
    return len(needed) < 2 and any(_can_be(True, child, wanted) for child in needed or state.children)
