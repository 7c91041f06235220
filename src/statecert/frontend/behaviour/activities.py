"""Turns an activity into regions of its state. A state there is an action that is due, and a transition one step."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import assert_never

from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend.behaviour.actions import Actions, opaque_name
from statecert.frontend.behaviour.decisions import branches_of
from statecert.frontend.behaviour.edges import Edge
from statecert.frontend.behaviour.loops import Loop
from statecert.frontend.behaviour.outline import Draft
from statecert.frontend.behaviour.polling import polling_steps
from statecert.frontend.behaviour.reactions import Reaction
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.activities import doubt_other_steps, may_not_end
from statecert.frontend.instance.effects import changes_something
from statecert.frontend.instance.flows import Arc, Flow, Node, flow_of, nodes_in
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import STEPS, Kind, Modifier
from statecert.model.build import all_of, not_
from statecert.model.chart import Shape, Trigger
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, variables_of
from statecert.model.statements import Assign, Block, Havoc, Statement, is_implied, read_by, statements_in
from statecert.syntax.lexer import quoted

_LONGEST_NAME = 40
ReadTrigger = Callable[[Edge, Reaction, Instance], None]  # of an action that accepts


def name_of(action: Instance) -> str:
    """A step with no name takes that of an action that is nothing else, or else its own first words."""
    parent, detail = action.parent, action.feature.detail
    if action.name or (parent and parent.kind is Kind.ACTION and parent.name and nodes_in(parent) == [action]):
        return action.name or (parent or action).label
    text = action.feature.own.extent.one_line.partition("{")[0].strip("; ").removeprefix("then ")
    text = f"assign {detail.target.span.one_line}" if isinstance(detail, terms.Assignment) else text
    words = text.split(" via ")[0].split(" to ")[0].replace("send new ", "send ").partition("(")[0]
    return (words[:_LONGEST_NAME].strip() if detail else opaque_name(action)) or "action"


class Activities:
    """Of one machine."""

    def __init__(self, actions: Actions, expressions: Expressions, read_trigger: ReadTrigger) -> None:
        self._actions, self._expressions, self._read_trigger = actions, expressions, read_trigger
        self._data, self._ledger = expressions.data, expressions.world.ledger
        self._paths = Counter[str]()
        self.moves: dict[Edge, Reaction] = {}
        self.regions: dict[Draft, list[Draft]] = defaultdict(list)  # those of each state
        self.points: dict[Instance, list[Draft]] = defaultdict(list)  # where each action is while it runs

    def add(self, state: Draft, first: Instance, flow: Flow, is_optional: bool = False) -> None:
        """Unless it is optional, the state is not complete before it has ended."""
        known = len(self.moves)
        region = self._point(
            Draft(state.path, "", first.span, None),
            first,
            "do" if name_of(first) == "action" else name_of(first),
            "activity",
        )
        region.parent, region.is_final = state, is_optional
        self.regions[state].append(region)
        begin, done = self._point(region, first, "start"), self._point(region, first, "done", shape=Shape.DONE)
        done.name, done.is_final = "not running" if is_optional else done.name, state.is_action
        self._move(region, done if is_optional else begin, first.span, trigger=Trigger.INITIAL)
        if is_optional:  # fairness cannot force what an input must allow
            wish = self._data.input(f"{first.path}.{quoted('may start')}", BOOL, first.span, UNTYPED)
            self._move(done, begin, first.span, trigger=Trigger.UNSCHEDULED, guard=wish)
        self._body(first, flow, begin, done)
        self._pause_polling(first, dict(list(self.moves.items())[known:]))
        self._contract(list(self.moves)[known:])
        self._keep_across_steps(list(self.moves.values())[known:])
        self._outline(region, list(self.moves)[known:])

    def _pause_polling(self, activity: Instance, moves: dict[Edge, Reaction]) -> None:
        """Nothing says how long a round of such a loop takes."""
        for edge in list(polling_steps(moves, self._data.is_input, self._data.is_parameter)):
            pause = self._point(edge.source.parent or edge.source, activity, "next round")
            self._move(pause, edge.target, edge.span, trigger=Trigger.UNSCHEDULED)
            edge.target = pause

    def _outline(self, region: Draft, edges: list[Edge]) -> None:
        steps: dict[Draft, Block] = defaultdict(tuple)
        for edge in edges:
            steps[edge.source] += (own := self.moves[edge].in_outline(edge.span))
            region.outline += own
        for points in (each for each in self.points.values() if each and each[0] in steps):
            points[0].outline = points[0].outline or tuple(step for each in points for step in steps[each])

    def _point(self, region: Draft, action: Instance, name: str, role: str = "", shape: Shape = Shape.PLAIN) -> Draft:
        self._paths[path := f"{action.path}.({role or name})"] += 1
        path += f"#{self._paths[path]}" if self._paths[path] > 1 else ""
        region.children.append(point := Draft(path, name, action.span, region, shape, is_action=True))
        for above in action.lineage() if shape is Shape.PLAIN and role != "activity" else ():
            if above.kind in STEPS:
                self.points[above].append(point)
        return point

    def _move(self, source: Draft, target: Draft | None, span: Span, **fields: object) -> Reaction:
        edge = Edge(source, target, span, is_initial=fields.get("trigger") is Trigger.INITIAL)
        self.moves[edge] = read = Reaction(edge)
        read.trigger, read.is_implied = Trigger.BRANCH if source.shape is Shape.CHOICE else Trigger.STEP, True
        vars(read).update(fields)
        return read

    def _run(self, action: Instance, at: Draft, then: Draft, end: Draft) -> None:
        """`end` is where the action around it ends."""
        detail, span = action.feature.detail, action.feature.own.extent
        if not (changes_something(action) or may_not_end(action)):
            effect = self._actions.of(action) + self._actions.checks_after(action)
            is_named = bool(opaque_name(action))  # then nothing says how long it takes
            self._move(at, then, span, effect=effect, trigger=Trigger.UNSCHEDULED if is_named else Trigger.STEP)
            at.ongoing = tuple(e for e in statements_in(effect) if isinstance(e, Havoc) and self._is_lasting(e))
            at.instance = action if is_named else None
        elif isinstance(detail, terms.Assignment | terms.Send) and not nodes_in(action):
            effect = self._actions.of(action) + self._actions.checks_after(action)
            self._move(at, then, span, effect=effect, is_implied=False)
            at.instance = action
        else:
            point = partial(self._point, at.parent or at, action, at.name)
            known, begin, middle, last = len(self.moves), point(), point(), point()
            with self._actions.calling(action) as call:
                self._statement(action, begin, middle, end)
                self._body(action, flow_of(action, self._actions.is_sequence(action)), middle, last)
                statements = tuple(each for read in list(self.moves.values())[known:] for each in read.effect)
                call.closing = self._actions.ending(action, statements)
            for running in self.points[action]:  # it may set them at any time before it ends, or is interrupted
                running.ongoing += tuple(e for e in call.closing if isinstance(e, Havoc) and self._is_lasting(e))
            self._move(at, begin, span, effect=call.opening)
            self._move(last, then, span, effect=call.closing + self._actions.checks_after(action))
            doubt_other_steps(action, set(nodes_in(action)))
            for late in (e for e in call.closing if isinstance(e, Assign) and self._is_lasting(e)):
                if may_not_end(action):
                    self._ledger.doubt("an output that is computed all the while", late.span, "assign it in a step")

    def _is_lasting(self, output: Assign | Havoc) -> bool:
        value = self._data.values.get(output.target)
        return not output.is_implied and value is not None and not value.holder.action

    def _statement(self, action: Instance, at: Draft, then: Draft, end: Draft) -> None:
        scope = action.scope(action.feature.detailed)
        detail, span = action.feature.detail, scope.declaration.extent
        point = partial(self._point, at.parent or at, action, at.name)

        def branch(body: Declaration | None, after: Draft) -> Draft:
            if (inner := action.child(body) if body else None) is None:
                return after
            self._run(inner, begin := self._point(at.parent or at, inner, name_of(inner)), after, end)
            return begin

        match detail:
            case None:
                self._move(at, then, span)
            case terms.Accept():
                read, at.instance = self._move(at, then, span, is_implied=False), action
                self._read_trigger(next(reversed(self.moves)), read, action)
            case terms.If():
                self._test(
                    action, detail.condition, at, branch(detail.when_true, then), branch(detail.when_false, then)
                )
            case terms.While():
                self._test(action, detail.condition, at, branch(detail.body, again := point()), then)
                self._test(action, detail.until, again, then if detail.until else at, at)
            case terms.For():
                loop, test, again = Loop(self._expressions, scope).iteration(detail), point(), point()
                self._move(at, test, span, effect=loop.opening)
                self._move(test, choice := point(shape=Shape.CHOICE), span)
                self._move(choice, branch(detail.body, again), span, guard=loop.goes_on, effect=loop.fetch)
                self._move(choice, then, span, is_else=True)
                self._move(again, test, span, effect=loop.advance)
            case terms.Listed() if not detail.items and _is_a_plain_action(action.parent):
                self._move(at, end, span, is_implied=False)
                at.instance = action
            case terms.Listed():
                raise UnreadError("'terminate' of anything but the action around it", span)
            case terms.Assignment() | terms.Send():
                raise UnreadError(f"{with_article(action.kind)} with steps in its body", span)
            case terms.Transition() | terms.Connector() | terms.Satisfy() | terms.Formula():
                raise UnreadError(f"{with_article(scope.declaration.kind)} as an action", span)
            case _:
                assert_never(detail)

    def _test(self, action: Instance, condition: terms.Term | None, at: Draft, yes: Draft, no: Draft) -> None:
        span, hoisted = action.feature.own.extent, list[Statement]()
        with self._expressions.calls.within_a_step(object(), hoisted):
            holds = self._expressions.guard(condition, action.scope(action.feature.detailed)) if condition else TRUE
        if holds is TRUE:
            self._move(at, yes, span)
            return
        choice = self._point(at.parent or at, action, at.name, shape=Shape.CHOICE)
        self._move(at, choice, span, effect=tuple(hoisted))
        self._move(choice, yes, span, guard=holds, guard_span=condition and condition.span, is_implied=False)
        self._move(choice, no, span, is_else=True)

    def _body(self, action: Instance, flow: Flow, at: Draft, then: Draft) -> None:
        """Threads that run side by side are the regions of a parallel state, and wake each other with flags."""
        thread, around, span = flow.threads(), at.parent or at, flow.start.span
        regions, idle, flags = dict.fromkeys(thread.values(), around), dict.fromkeys(thread.values(), then), {}
        if is_split := len(regions) > 1:
            whole = self._point(around, action, "the branches", shape=Shape.PARALLEL)
            regions = {
                n: self._point(whole, action, f"thread {n + 1}")
                for n in sorted({thread[each] for each in flow.nodes[1:]})
            }
            idle = {n: self._point(each, action, "done", shape=Shape.DONE) for n, each in regions.items()}
        points = {
            node: self._point(regions[thread[node]], node.instance or action, _node_name(node))
            for node in flow.nodes[1:]
            if not _is_opening_fork(node, flow.start)
        }

        def flag(arc: Arc, target: Node) -> Expr:
            key = arc if target.kind is Kind.JOIN else target
            if key not in flags:
                source = f" from {_node_name(arc.source)}" if key is arc else ""
                flags[key] = self._data.internal(action.path, f"{_node_name(target)} is due{source}", BOOL, span)
            return flags[key]

        def hand_on(arcs: Iterable[Arc], own: Iterable[int]) -> tuple[dict[int, Draft], Block]:
            """Where each of those threads goes, and what wakes the others."""
            goes, wakes = {each: idle[each] for each in own}, list[Statement]()
            for arc, target in ((each, each.target) for each in arcs if each.target):
                if thread[target] in goes and not (is_split and target.kind is Kind.JOIN):
                    goes[thread[target]] = points[target]
                else:
                    wakes.append(Assign(arc.span, flag(arc, target), TRUE, is_implied=True))
            return goes, tuple(wakes)

        def go(source: Draft, own: int, arcs: Sequence[Arc], span: Span, **fields: object) -> None:
            goes, wakes = hand_on(arcs, [own])
            self._move(source, goes[own], span, effect=wakes, **fields)

        for node in flow.nodes:
            self._ledger.take(node.instance or action, Use.ACTION)
        firsts, wakes = hand_on(_through_forks(flow.start), regions)
        for node, point in points.items():
            self._node(node, point, then, partial(go, own=thread[node]), action)
        if not is_split:
            self._move(at, firsts[0], span)
            return
        self._move(at, whole, span, effect=wakes)
        for number, region in regions.items():
            self._move(region, firsts[number], span, trigger=Trigger.INITIAL)
        for node, point in points.items():
            if due := [flags[each] for each in (node, *node.incoming) if each in flags]:
                is_whole = node.kind is not Kind.JOIN or len(due) == len(node.incoming)
                taken = tuple(Assign(node.span, each, FALSE, is_implied=True) for each in due)
                read = self._move(idle[thread[node]], point, node.span, guard=all_of(due) if is_whole else FALSE)
                read.effect, read.joins = taken, _node_name(node) if node.kind is Kind.JOIN else None
        whole.exit = tuple(Assign(span, each, FALSE, is_implied=True) for each in flags.values())
        self._move(whole, then, span, awaits_completion=True, guard=all_of(map(not_, flags.values())))

    def _node(self, node: Node, at: Draft, end: Draft, go: Callable[..., None], around: Instance) -> None:
        region, instance = at.parent or at, node.instance
        if node.kind is Kind.ACTION and instance:
            self._run(instance, at, after := self._point(region, instance, at.name), end)
            go(after, arcs=node.arcs, span=node.span)
            return
        if node.kind is not Kind.DECIDE or not node.arcs:
            go(at, arcs=node.arcs, span=node.span)
            return
        hoisted, branches = branches_of(self._expressions, node)
        choice = self._point(region, instance or around, at.name, shape=Shape.CHOICE)
        self._move(at, choice, node.span, effect=hoisted)
        for arc, guard in branches:
            guard_span, is_else = arc.guard[0].span if arc.guard else None, arc.is_else and instance is not None
            fields = {"guard": guard, "guard_span": guard_span, "is_else": is_else, "is_implied": not arc.guard}
            go(choice, arcs=[arc], span=arc.span, **fields)

    def _contract(self, edges: list[Edge]) -> None:
        """A step that only passes control on becomes the end of the steps that lead to it."""
        leaving, arriving = defaultdict(list), defaultdict(list)
        for edge in edges:
            leaving[edge.source].append(edge)
            arriving[edge.target].append(edge)
        gone = set()
        for edge in edges:
            read, point = self.moves[edge], edge.source
            is_silent = read.trigger is Trigger.STEP and read.is_implied and all(map(is_implied, read.effect))
            is_alone = point.shape is Shape.PLAIN and leaving[point] == [edge] and edge.target is not point
            if is_silent and is_alone and read.guard is TRUE and edge.target and edge.target.shape is not Shape.CHOICE:
                for earlier in arriving[point]:
                    earlier.target = edge.target
                    self.moves[earlier].effect += read.effect
                arriving[edge.target] = [e for e in (*arriving[edge.target], *arriving[point]) if e is not edge]
                gone.add(point)
                del self.moves[edge]
        for region in {each.parent for each in gone if each.parent}:
            region.children = [each for each in region.children if each not in gone]
        for points in self.points.values() if gone else ():
            points[:] = [each for each in points if each not in gone]

    def _keep_across_steps(self, moves: Iterable[Reaction]) -> None:
        users = Counter[Expr]()
        for read in moves:
            statements = list(statements_in(read.effect))
            written = (each.target for each in statements if isinstance(each, Assign | Havoc))
            users.update({*written, *variables_of(*(each for one in statements for each in read_by(one)))})
            self._data.make_last(variables_of(*read.conditions()))
        self._data.make_last(term for term, count in users.items() if count > 1)


def _is_a_plain_action(owner: Instance | None) -> bool:
    return owner is not None and owner.kind is Kind.ACTION and Modifier.BRANCH not in owner.modifiers


def _node_name(node: Node) -> str:
    if node.instance and node.kind is Kind.ACTION:
        return name_of(node.instance)
    return (node.instance and node.instance.name) or str(node.kind)


def _is_opening_fork(node: Node, start: Node) -> bool:
    """Its branches are entered with the body, so it is no step."""
    is_simple = node.kind is Kind.FORK and len(node.incoming) == 1
    return is_simple and (node.incoming[0].source is start or _is_opening_fork(node.incoming[0].source, start))


def _through_forks(node: Node) -> list[Arc]:
    found: list[Arc] = []
    for arc in node.arcs:
        target = arc.target
        found += _through_forks(target) if target and target.kind is Kind.FORK and len(target.incoming) == 1 else [arc]
    return found
