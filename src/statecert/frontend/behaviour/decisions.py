"""The guards of a decision, and control nodes within one step."""

from collections.abc import Callable
from dataclasses import replace

from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.behaviour.loops import rounds_for
from statecert.frontend.behaviour.ordering import grouped
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.flows import Arc, Flow, Node
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.kinds import Kind
from statecert.model.build import all_of, and_, any_of, eq, ite, le, not_, or_
from statecert.model.expr import BOOL, FALSE, INT, TRUE, ZERO, Expr, const
from statecert.model.statements import Assign, Block, Havoc, If, LoopLimit, Statement, read_by, statements_in


def branches_of(expressions: Expressions, decision: Node) -> tuple[Block, list[tuple[Arc, Expr]]]:
    """What must run first, and when each arc may be taken.

    Guards after any other node end its flow if none holds. Two that hold would fork, so neither is taken then.
    """
    with expressions.calls.within_a_step(object(), hoisted := list[Statement]()):
        guards = {each: expressions.guard(*each.guard) if each.guard else TRUE for each in decision.arcs}
    if decision.instance:
        return tuple(hoisted), list(guards.items())
    stated = {arc: guard for arc, guard in guards.items() if not arc.is_else}
    ends = [each for each in guards if each.is_else] or [Arc(decision, None, decision.span, is_else=True)]
    alone = (
        (arc, and_(guards.get(arc, TRUE), *(not_(guard) for other, guard in stated.items() if other is not arc)))
        for arc in (*stated, *ends)
    )
    return tuple(hoisted), list(alone)


class Control:
    """A body as statements: each node runs under the condition that control reaches it."""

    def __init__(self, expressions: Expressions, checks: Checks, block: Callable[[Instance], Block]) -> None:
        self._expressions, self._data, self._checks, self._block = expressions, expressions.data, checks, block

    def statements(self, flow: Flow) -> Block:
        span, ledger = flow.start.span, self._expressions.world.ledger
        is_sequential = not flow.is_plain and len(set(flow.threads().values())) == 1
        if flow.loops and not is_sequential:
            hint = "make it a do action, or write the loop with 'while'"
            raise UnreadError("a cycle of successions beside a fork, within one step,", span, hint)
        heads = {node: const(n) for n, node in enumerate(dict.fromkeys((flow.start, *(e.target for e in flow.loops))))}
        at = self._data.auxiliary("resume", INT, span) if flow.loops else ZERO
        taken: dict[Arc, Expr] = {}
        blocks: list[Block] = []
        for node in flow.nodes:
            arriving = [taken[each] for each in flow.forward(node)]
            reached = (all_of if node.kind is Kind.JOIN else any_of)(arriving) if not flow.is_plain else TRUE
            reached = or_(reached, eq(at, heads[node])) if node in heads else reached
            taken |= dict.fromkeys(node.arcs, reached)
            if node.instance:
                ledger.take(node.instance, Use.ACTION)
            own = self._block(node.instance) if node.instance and node.kind is Kind.ACTION else ()
            own = own if reached is TRUE or not own else (If(node.span, reached, own),)
            blocks.append(self._decision(node, reached, taken) if node.kind is Kind.DECIDE and node.arcs else own)
        position, before = {node: n for n, node in enumerate(flow.nodes)}, flow.predecessors()
        earlier = [
            frozenset(range(n) if is_sequential else map(position.__getitem__, before[e])) for e, n in position.items()
        ]
        body = grouped(span, blocks, earlier)
        if not flow.loops:
            return body
        following = const(-1)
        for arc in flow.loops:
            following = ite(taken[arc], heads[arc.target], following)
        rounds = rounds_for(each for one in statements_in(body) for each in read_by(one))
        ledger.spend(span, rounds * sum(1 for _ in statements_in(body)))
        again = If(span, le(ZERO, at), (*body, Assign(span, at, following)))
        return (Assign(span, at, ZERO), *[again] * rounds, replace(again, when_true=(LoopLimit(span),)))

    def _decision(self, node: Node, reached: Expr, taken: dict[Arc, Expr]) -> Block:
        """Where several guards hold, any of their branches is taken. That none holds breaks a property."""
        hoisted, branches = branches_of(self._expressions, node)
        found, is_open = list(hoisted), reached
        branches.sort(key=lambda each: each[0].is_else)
        for later, (arc, guard) in enumerate(branches, 1):
            rivals = [other for each, other in branches[later:] if each.is_else is arc.is_else]
            if node.instance and and_(guard, rival := any_of(rivals)) is not FALSE:
                found.append(
                    Havoc(node.span, prefer := self._data.auxiliary("prefer", BOOL, arc.span), is_implied=True)
                )
                guard = and_(guard, or_(prefer, not_(rival)))
            taken[arc] = flag = self._data.auxiliary("branch", BOOL, arc.span)
            found.append(Assign(arc.span, flag, and_(is_open, guard)))
            is_open = and_(is_open, not_(flag))
        if node.instance and any(guard is TRUE for _, guard in branches):
            return tuple(found)
        name = f"{node.instance.name}.branch" if node.instance and node.instance.name else None
        text = "a guard of this decision holds" if node.instance else "at most one of these guards holds"
        is_evident = node.instance is None and len(branches) < 3
        return (*found, *(() if is_evident else self._checks.record(name, text, node.span, not_(is_open))))
