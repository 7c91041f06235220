"""Loops of an activity that never wait, and that only something else can end. They must let time pass."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from statecert.frontend.behaviour.edges import Edge
from statecert.frontend.behaviour.outline import Draft
from statecert.frontend.behaviour.reactions import Reaction
from statecert.model.chart import Shape, Trigger
from statecert.model.expr import TRUE, Expr, atoms_of, variables_of
from statecert.model.statements import Assign, Havoc, statements_in

Graph = Mapping[Draft, list[Draft]]


def _reached(start: Draft, following: Graph) -> set[Draft]:
    found, pending = {start}, [start]
    for point in pending:
        pending += (fresh := [each for each in following[point] if each not in found])
        found.update(fresh)
    return found


def polling_steps(
    moves: Mapping[Edge, Reaction], is_input: Callable[[Expr], bool], is_fixed: Callable[[Expr], bool]
) -> Iterator[Edge]:
    """The steps that begin such a loop again. `moves` are in the order of the flow."""
    at_once = {
        edge: edge.target
        for edge, read in moves.items()
        if edge.target and read.trigger in (Trigger.STEP, Trigger.BRANCH) and edge.source.shape is not Shape.DONE
    }
    onward, backward = defaultdict[Draft, list[Draft]](list), defaultdict[Draft, list[Draft]](list)
    for edge, target in at_once.items():
        onward[edge.source].append(target)
        backward[target].append(edge.source)
    starts = [each.target for each in moves if each.target and each not in at_once]
    for edge in _closing(starts, at_once):
        loop = _reached(at_once[edge], onward) & _reached(edge.source, backward)
        inside = [each for each, target in at_once.items() if each.source in loop and target in loop]
        exits = {each.source for each in moves if each.source in loop and each.target not in loop}
        tests = [r.guard for e, r in moves.items() if e.source in exits or (e in inside and r.trigger is Trigger.STEP)]
        steps = list(statements_in(each for one in inside for each in moves[one].effect))
        set_here = {each.target for each in steps if isinstance(each, Assign | Havoc)}
        own = {each.target for each in steps if isinstance(each, Assign) and not is_input(each.target)}
        read = [each for each in variables_of(TRUE, *tests) if each in set_here or not is_fixed(each)]
        if not read or not own.issuperset(read) or atoms_of(*tests):
            yield edge


def _closing(starts: list[Draft], targets: Mapping[Edge, Draft]) -> list[Edge]:
    """The back edges of a depth-first search."""
    leaving: dict[Draft, list[Edge]] = defaultdict(list)
    for edge in targets:
        leaving[edge.source].append(edge)
    found, seen = list[Edge](), set[Draft]()
    for start in (each for each in starts if each not in seen):
        seen.add(start)
        path = {start: iter(leaving[start])}
        while path:
            if (step := next(path[next(reversed(path))], None)) is None:
                path.popitem()
            elif targets[step] in path:
                found.append(step)
            elif targets[step] not in seen:
                seen.add(targets[step])
                path[targets[step]] = iter(leaving[targets[step]])
    return found
