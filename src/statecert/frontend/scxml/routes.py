"""Several targets, and history. A transition of the model has one target, so it leaves a note in each compound state
that must not start as usual: which child to enter. A history keeps such notes."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from statecert.base.source import Span
from statecert.frontend.scxml.data import Hidden, blank, implied
from statecert.frontend.scxml.document import Arrow, Gaps, Vertex
from statecert.model.build import ite
from statecert.model.expr import BOOL, TRUE, Expr, Fact, atom, const, enumeration
from statecert.model.statements import Block, If, Statement


class Routes:
    def __init__(self, paths: Mapping[Vertex, str], hidden: Hidden, gaps: Gaps) -> None:
        self._paths, self._hidden, self._gaps = paths, hidden, gaps
        self.notes: dict[Vertex, Expr] = {}
        self.defaulted: dict[Vertex, Expr] = {}  # of each history whose default has content: that this is to run
        self.used: set[Vertex] = set()  # the histories

    def _variable(self, state: Vertex, role: str) -> Expr:
        sort = enumeration(f"{self._paths[state]}#child", ("(none)", *(each.name for each in state.children)))
        return self._hidden.variable(f"{self._paths[state]}#{role}", sort, state.node.span)

    def _note(self, state: Vertex) -> Expr:
        return self.notes.setdefault(state, self._variable(state, "next"))

    def _flag(self, history: Vertex, role: str) -> Expr:
        name = f"{self._paths[history.place]}#history{history.place.histories.index(history) + 1}#{role}"
        return self._hidden.variable(name, BOOL, history.node.span)

    def _memory(self, history: Vertex) -> dict[Vertex, Expr]:
        owner = history.place
        role = f"history{len(owner.lineage)}_{owner.histories.index(history) + 1}"
        kept = owner.descendants() if history.is_deep else [owner]
        return {each: self._variable(each, role) for each in kept if each.is_compound}

    def recording(self, state: Vertex) -> Block:
        """When it is exited. States are read as the step found them."""
        block, span = [], state.node.span
        for history in (each for each in state.histories if each in self.used):
            block.append(implied(span, self._flag(history, "known"), TRUE))
            for owner, memory in self._memory(history).items():
                value = blank(memory.sort)
                for number, child in enumerate(owner.children, 1):
                    value = ite(atom(Fact.ACTIVE, self._paths[child]), const(number, memory.sort), value)
                block.append(implied(span, memory, value))
        return tuple(block)

    def of(self, arrow: Arrow, domain: Vertex) -> tuple[Vertex, Block]:
        """The target that the model is given, and the notes that lead to the rest."""

        def shared(target: Vertex) -> int:
            return sum(target.is_below(each) for each in arrow.source.lineage)

        main = min(arrow.targets, key=shared)  # so that its scope is the domain
        for history in (each for each in arrow.targets if each.place is not each and arrow in arrow.source.arrows):
            self._check_resumption(arrow, history)
        on_the_way = {*domain.lineage, *main.place.lineage[:-1]}
        return main, tuple(e for target in arrow.targets for e in self._towards(target, on_the_way, arrow.span))

    def _towards(self, target: Vertex, passed: set[Vertex], span: Span) -> Iterator[Statement]:
        line = target.place.lineage
        for state, child in pairwise(line):
            if state.is_compound and state not in passed:
                note = self._note(state)
                yield implied(span, note, const(state.children.index(child) + 1, note.sort))
        if target.place is not target and (default := target.initial):
            self.used.add(target)
            resumed = [implied(span, self._note(state), memory) for state, memory in self._memory(target).items()]
            fresh = [e for each in default.targets for e in self._towards(each, set(line[:-1]), span)]
            if default.content:
                fresh.append(implied(span, self.defaulted.setdefault(target, self._flag(target, "default")), TRUE))
            yield from [If(span, self._flag(target, "known"), tuple(resumed), tuple(fresh))] if resumed + fresh else []

    def _check_resumption(self, arrow: Arrow, history: Vertex) -> None:
        """From inside its state, the algorithm and the text of the standard part ways, and so do interpreters."""
        owner, default = history.place, history.initial
        assert default
        if arrow.domain is owner and default.content:
            self._gaps.add(
                f"a transition to {history.name}, whose default has content, from inside its state", arrow.span
            )
        if not arrow.source.is_below(owner):
            return
        can_be_domain = arrow.source.lineage[
            len(owner.lineage) : None if arrow.node and arrow.node.value("type") == "internal" else -1
        ]
        for inner in (each for each in can_be_domain if each.is_compound):
            is_forked = any(
                each.is_parallel and each.children[1:] for each in inner.lineage[len(owner.lineage) - 1 : -1]
            )
            if (history.is_deep and not is_forked) or all(each.is_below(inner) for each in default.targets):
                what = f"a transition to {history.name} that may stay inside {inner.name}"
                self._gaps.add(what, arrow.span, f"let it start at a child of {owner.name}")
