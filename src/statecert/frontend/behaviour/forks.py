"""Forks and joins between regions, as choices and ordinary transitions."""

from dataclasses import replace
from itertools import combinations, pairwise

from statecert.base.source import Span
from statecert.frontend.behaviour.edges import Edge
from statecert.frontend.behaviour.outline import Draft, Outline
from statecert.frontend.instance import anatomy
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.frontend.workspace.notations import notation_of
from statecert.model.build import all_of, and_, not_
from statecert.model.chart import Shape
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Fact, atom, var
from statecert.model.statements import Assign
from statecert.model.system import Premise
from statecert.syntax.lexer import quoted


def _around(states: list[Draft]) -> Draft:
    """The innermost state that strictly contains them all."""
    return next(each for each in states[0].lineage() if all(map(each.contains, states)))


def are_orthogonal(one: Draft, other: Draft) -> bool:
    is_nested = one is other or one.contains(other) or other.contains(one)
    return not is_nested and _around([one, other]).shape is Shape.PARALLEL


def _is_bare(edge: Edge) -> bool:
    detail = edge.written.detail if edge.written else None
    return not (detail and (detail.trigger or detail.guard or detail.effect or detail.is_else)) and not edge.history


def _is_complete_at_once(state: Draft) -> bool:
    usages = state.instance.feature.usages if state.instance else ()
    return state.shape is Shape.PLAIN and not any(anatomy.is_state(e) or Modifier.DO in e.modifiers for e in usages)


class Forks:
    """It rewrites `edges` in place."""

    def __init__(self, outline: Outline, edges: list[Edge]) -> None:
        self._edges = edges
        self.flags: dict[Expr, Span] = {}  # each is false between steps
        self.premises: list[Premise] = []
        for state, draft in outline.drafts.items():
            if state.kind is Kind.FORK:
                self._fork(draft)
        for state, draft in outline.drafts.items():
            if state.kind is Kind.JOIN:
                self._join(draft)

    def _is_concurrent(self, node: Draft, ends: list[Draft], word: str) -> bool:
        """Else it is drawn where a choice, or the end of one, is meant."""
        together = {are_orthogonal(*pair) for pair in combinations(ends, 2)}
        if False in together and (True in together or notation_of(node.span.source) == "sysml2"):
            hint = "put each of them in a region of one parallel state"
            raise UnreadError(f"a {word} between states that cannot be active together", node.span, hint)
        if False in together:
            text = f"only one branch of the {word} {node.name} is taken at a time, as they lie in no regions"
            self.premises.append(Premise(text, node.span))
        return True in together

    def _fork(self, fork: Draft) -> None:
        branches = [each for each in self._edges if each.source is fork]
        targets = [each.target for each in branches if each.target]
        if not self._is_concurrent(fork, targets, "fork"):
            return
        for branch in (each for each in branches if not _is_bare(each)):
            raise UnreadError("a branch of a fork with a trigger, a guard or an effect", branch.span)
        for branch in branches[1:]:
            self._edges.remove(branch)
        branches[0].other_targets = tuple(targets[1:])

    def _join(self, join: Draft) -> None:
        arriving = [each for each in self._edges if each.target is join]
        sources = list(dict.fromkeys(each.source for each in arriving))
        leaving = [each for each in self._edges if each.source is join]
        if not self._is_concurrent(join, sources, "join"):
            waits = any(each.written and each.written.detail.trigger for each in leaving)
            join.shape = Shape.PLAIN if waits or not leaving else join.shape
            return
        if any(each.is_initial or each.source.shape is Shape.CHOICE for each in arriving):
            raise UnreadError("a join straight after a choice, a fork or the start", join.span)
        whole = _around(sources)
        ready = all_of(atom(Fact.ACTIVE, self._place_before(join, each, arriving).path) for each in sources)
        for edge in leaving:
            self._edges[self._edges.index(edge)] = replace(edge, source=whole, guard=ready, joins=join.name)
        if join.parent:
            join.parent.children.remove(join)
            join.parent = None

    def _place_before(self, join: Draft, source: Draft, arriving: list[Edge]) -> Draft:
        """Where a region is while it waits for the others."""
        own = [each for each in arriving if each.source is source]
        if _is_complete_at_once(source) and any(map(_is_bare, own)):
            for edge in own:
                self._edges.remove(edge)
            return source
        if source.parent is None or source.parent.shape is Shape.PARALLEL:
            raise UnreadError("a join from a whole region", own[0].span, "let it start at a state in the region")
        waiting = source.parent.implicit_child(f"before {join.name}", Shape.PLAIN, join.span)
        for edge in own:
            edge.target = waiting
        return waiting

    def steer_regions(self) -> None:
        """A fork leads to its first target, and raises flags that steer the other regions as they are entered."""
        for edge in [each for each in self._edges if each.other_targets and each.target]:
            known = set((edge.target or edge.source).lineage())
            for inner, above in (pair for target in edge.other_targets for pair in pairwise(target.lineage())):
                if above not in known and above.shape is Shape.PLAIN:
                    self._steer(edge, above, inner)
                    known.add(above)

    def _steer(self, fork: Edge, state: Draft, start: Draft) -> None:
        flag = var(f"{state.path}.{quoted(f'entered through {fork.source.name}')}", BOOL)
        self.flags[flag] = span = fork.source.span
        for other in (each for each in self._edges if each.is_initial and each.source is state):
            other.guard = and_(other.guard, not_(flag))
        fork.effect += (Assign(span, flag, TRUE, is_implied=True),)
        lowered = (Assign(span, flag, FALSE, is_implied=True),)
        self._edges.append(
            Edge(state, start, span, is_initial=True, guard=flag, effect=lowered, forked_by=fork.source.name)
        )
