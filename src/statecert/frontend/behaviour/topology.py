"""Resolves the ends of a machine's transitions, and checks that every state can be entered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.frontend.behaviour.edges import Edge, entered_by_default
from statecert.frontend.behaviour.forks import Forks
from statecert.frontend.behaviour.outline import Draft, Outline, WrittenTransition
from statecert.frontend.dialect import names as dialect
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.annotations import directives_in
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import Entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.frontend.workspace.notations import notation_of
from statecert.model.build import and_, not_
from statecert.model.chart import History, Shape
from statecert.model.expr import Expr, Fact, atom
from statecert.model.system import Premise
from statecert.syntax.directives import state_settings
from statecert.syntax.formula import path_parts
from statecert.syntax.lexer import quoted


def leaves_a_region(branch: Edge) -> bool:
    """Of a transition out of a choice."""
    if branch.target is None or branch.source.shape is not Shape.CHOICE:
        return False
    scope = next(each for each in branch.source.lineage() if each.contains(branch.target) and each is not branch.source)
    return any(each.shape is Shape.PARALLEL and not each.contains(scope) for each in branch.source.lineage())


def is_termination(action: Declaration | None) -> bool:
    return action is not None and action.kind is Kind.TERMINATE


class Topology:
    def __init__(self, outline: Outline, initial_names: Collection[str]) -> None:
        self._outline, self._world, self._ledger = outline, outline.instance.world, outline.instance.world.ledger
        self.edges = [Edge(outline.top, outline.root, outline.root.span, is_initial=True)]
        self.used_initial_names: set[str] = set()
        self._by_name: dict[str, list[Draft]] = defaultdict(list)
        for draft in outline.drafts.values():
            self._by_name[draft.name].append(draft)
        self._is_whole = True
        for written in outline.transitions:
            was_whole, self._is_whole = self._is_whole, False
            with self._ledger.reading():
                self._add(written)
                self._is_whole = was_whole
        self._drop_inherited_initials()
        self._check_triggered_starts()
        self._check_subsets()
        self.flags: dict[Expr, Span] = {}
        self.premises: list[Premise] = []
        if self._is_whole:
            with self._ledger.reading():
                forks = Forks(outline, self.edges)
                self.flags, self.premises = forks.flags, forks.premises
                self._add_initials(initial_names)
                forks.steer_regions()
                self._check_choices()
        self._add_terminations()

    def _add(self, written: WrittenTransition) -> None:
        detail = written.detail
        target, history = self._target(written)
        source, is_initial = self._source(written, target)
        if detail.effect and is_termination(detail.effect):
            self._check_ends_its_own(detail.effect, written)
            target = self._terminated(written.owner, written.span)
        if is_initial and detail.trigger:
            start = source.implicit_child("start", Shape.PLAIN, written.span)
            if not any(edge.target is start for edge in self.edges):
                self.edges.append(Edge(source, start, written.span, is_initial=True))
            source, is_initial = start, False
        if is_initial and (target is None or not source.contains(target)):
            raise UnreadError(f"an initial transition that does not lead into {source.name}", written.span)
        is_join = source.instance is not None and source.instance.kind is Kind.JOIN
        if source.shape is Shape.CHOICE and ((detail.trigger and not is_join) or target is None):
            raise UnreadError("a branch of a choice with a trigger, or without a target,", written.span)
        if is_initial and source.shape is Shape.PARALLEL:
            if detail.guard or detail.effect or target not in source.children:
                raise UnreadError(
                    "an initial transition in a parallel state", written.span, "all its regions are entered"
                )
            return
        self.edges.append(Edge(source, target, written.span, written, is_initial, history))

    def _check_subsets(self) -> None:
        """A stay in a subset of a state is one in that state too, so its transitions could apply to both."""
        drafts, sources = self._outline.drafts, {each.source for each in self.edges if not each.is_initial}
        for state in drafts:
            for written, declaration in anatomy.subsetted(state.feature):
                for whole in self._world.locate(written, Scope(state, declaration)):
                    if whole is not state and drafts.get(whole) in sources:
                        what = f"a subset of the state {whole.label}, whose transitions may leave it too,"
                        self._ledger.unread(what, written.span, "give both one state definition")

    def _check_ends_its_own(self, terminate: Declaration, written: WrittenTransition) -> None:
        effect = written.scope.instance.child(terminate) or written.scope.instance
        self._ledger.take(effect, Use.SETTLED)
        for named in terminate.detail.items if isinstance(terminate.detail, terms.Listed) else ():
            if (
                not isinstance(named, terms.Context)
                and self._world.one(named, effect.scope()) is not written.owner.instance
            ):
                raise UnreadError(f"terminating anything but {written.owner.name} from here", named.span)

    def _located(self, end: terms.Term, scope: Scope, owner: Draft) -> Instance | None:
        """Every state inherits a `start` and a `done`, which hide those that the model declares further out."""
        found = next(iter(self._world.locate(end, scope)), None)
        if found and isinstance(end, terms.Reference) and end.names in (("start",), ("done",)):
            has_substates = any(each.instance for each in owner.children)
            return None if has_substates and found.parent is not owner.instance else found
        return found

    def _qualifier(self, end: terms.Named, scope: Scope) -> Draft | None:
        """The state in `S.done`, `S::start` or `S.H`."""
        if isinstance(end, terms.Reference) and len(end.names) == 1:
            return None
        base = (
            end.base
            if isinstance(end, terms.Member)
            else end._replace(names=end.names[:-1], path=end.path[: len(end.names) - 1])
        )
        if isinstance(base, terms.Named) and isinstance(base.target, Entry):
            return None  # as in `StateAction::start`
        found = next(iter(self._world.find(base, scope)), None)
        return self._outline.drafts.get(found or scope.instance) or self._by_simple_name(base, found, scope)

    def _source(self, written: WrittenTransition, target: Draft | None) -> tuple[Draft, bool]:
        """The state, and whether the transition is an initial one of it."""
        owner, trigger, drafts = written.owner, written.detail.trigger, self._outline.drafts
        named = (written.detail.source, written.scope) if written.detail.source else written.previous
        if written.detail.source is None and trigger and trigger.leaves_owner:
            return owner, False
        if isinstance(named, tuple):
            return self._named_source(*named, owner)
        if named in drafts:
            return drafts[named], False
        leads_in = target is not None and owner.contains(target) and target.shape is not Shape.DONE
        return owner, leads_in and not (trigger and named is None)

    def _named_source(self, end: terms.Term, scope: Scope, owner: Draft) -> tuple[Draft, bool]:
        drafts, found = self._outline.drafts, self._located(end, scope, owner)
        if found in drafts:
            return drafts[found], False
        if found and found.parent in drafts and (Modifier.ENTRY in found.modifiers or found.name in dialect.STARTS):
            return drafts[found.parent], True
        if isinstance(end, terms.Named) and end.name in dialect.STARTS and not end.rivals:
            return self._qualifier(end, scope) or owner, True
        return self._by_simple_name(end, found, scope), False

    def _target(self, written: WrittenTransition) -> tuple[Draft | None, History | None]:
        end, scope, drafts = written.detail.target, written.scope, self._outline.drafts
        history = History[written.detail.history.upper()] if written.detail.history else None
        found = written.target or (end and self._located(end, scope, written.owner))
        if found and found.kind is Kind.TERMINATE and found.parent in drafts:
            return self._terminated(drafts[found.parent], written.span), None
        if found in drafts:
            return drafts[found], history or self._declared_history(found)
        if found and Modifier.EXIT in found.modifiers and found.parent in drafts:
            return self._done(drafts[found.parent], written.owner, written.span), None
        if end is None:
            return None, None
        name = end.name if isinstance(end, terms.Named) and not end.rivals else None
        histories = self._outline.histories.items()
        resumed = [value for state, value in histories if state is found or (not found and state.name == name)]
        if len(resumed) == 1:
            return resumed[0]
        if isinstance(end, terms.Named) and name in dialect.DONES and not (found and found.kind is Kind.STATE):
            return self._done(self._qualifier(end, scope), written.owner, end.span), None
        if name in dialect.TERMINATIONS and not self._by_name.get(name):
            return self._terminated(written.owner, end.span), None
        if isinstance(end, terms.Member) and name in dialect.HISTORIES and not found:
            return self._qualifier(end, scope), History[dialect.HISTORIES[end.name].upper()]
        return self._by_simple_name(end, found, scope), history

    def _declared_history(self, state: Instance) -> History | None:
        for directive, _ in directives_in(state, "state"):
            if kind := state_settings(directive).get("history"):
                if kind.text.upper() not in History.__members__:
                    raise directive.malformed("history=shallow or history=deep")
                return History[kind.text.upper()]
        return None

    def _by_simple_name(self, end: terms.Term, found: Instance | None, scope: Scope) -> Draft:
        """In fsmc's dialect a nested state is named without its path."""
        is_simple = isinstance(end, terms.Reference) and len(end.names) == 1 and not end.rivals
        namesakes = self._by_name.get(end.name, []) if is_simple and isinstance(end, terms.Reference) else []
        if len(namesakes) > 1:
            paths = " and ".join(each.path for each in namesakes[:2])
            raise error(Code.E_AMBIGUOUS_NAME, f"'{end.span.one_line}' could be {paths}", end.span)
        if namesakes:
            return namesakes[0]
        if found and found.parent in self._outline.drafts and found.kind is Kind.ACTION:
            raise UnreadError(f"a transition to or from the {found.kind} {found.label}", end.span)
        if found:
            raise error(Code.E_TYPE, f"{found.label} is not a state of {self._outline.root.name}", end.span)
        for lost in (each for state in self._outline.drafts for each in state.feature.missing):
            raise UnreadError(f"'{end.span.one_line}', which {lost.name} may declare,", end.span)
        raise self._world.unknown(end, scope, "a state", self._by_name)

    def _done(self, named: Draft | None, owner: Draft, span: Span) -> Draft:
        is_leaf = not any(child.instance for child in owner.children) and owner is not self._outline.root
        owner = named or (owner.parent if is_leaf and owner.parent else owner)  # fsmc writes a transition in its source
        if owner.shape is Shape.PARALLEL:
            raise UnreadError("'done' in the body of a parallel state", span, "write the transition inside a region")
        return owner.implicit_child("done", Shape.DONE, span)

    def _terminated(self, state: Draft, span: Span) -> Draft:
        parent = state.parent or state
        if parent.shape is Shape.PARALLEL:
            region = Draft(f"{state.path}.(region)", state.name, state.span, parent, children=[state])
            parent.children[parent.children.index(state)] = state.parent = region
            self.edges.append(Edge(region, state, span, is_initial=True))
            parent = region
        return parent.implicit_child("terminated", Shape.TERMINATED, span)

    def _add_terminations(self) -> None:
        for end in dict.fromkeys(
            edge.target for edge in self.edges if edge.target and edge.target.shape is Shape.TERMINATED
        ):
            above = set(_up_to_region(end))
            for edge in (each for each in self.edges if each.source in above and not each.is_initial):
                edge.guard = and_(edge.guard, not_(atom(Fact.ACTIVE, end.path)))

    def _drop_inherited_initials(self) -> None:
        """The most specific declarations of a state that name an initial substate decide."""
        overridden: dict[Draft, set[Declaration]] = defaultdict(set)
        for edge in self.edges:
            if edge.is_initial and edge.written and edge.written.owner is edge.source:
                body = edge.written.scope.declaration.owner
                overridden[edge.source].update(self._world.model.features.of(body).classifiers[1:] if body else ())
        kept = []
        for edge in self.edges:
            written = edge.written if edge.is_initial and edge.written and edge.written.owner is edge.source else None
            if written is None or written.scope.declaration.owner not in overridden[edge.source]:
                kept.append(edge)
            elif written.instance:
                self._ledger.taken[written.instance] = Use.SETTLED
        self.edges = kept

    def _check_triggered_starts(self) -> None:
        """In `entry; then a; accept E then b;` the source of the last could be the entry, `a`, or the whole state."""
        started = {
            edge.source for edge in self.edges if edge.is_initial and edge.written and not edge.written.detail.guard
        }
        for edge in self.edges:
            if (
                edge.source.instance is None
                and edge.source.parent in started
                and edge.written
                and not edge.written.detail.source
            ):
                hint = "name its source, as in 'transition first A accept ...'"
                failure = UnreadError("a trigger straight after the initial transition", edge.span, hint)
                self._ledger.refuse(failure)

    def _check_choices(self) -> None:
        onward: dict[Draft, list[Draft]] = defaultdict(list)  # where a step goes on without stopping
        for edge in self.edges:
            if edge.target and (edge.is_initial or edge.source.shape is Shape.CHOICE):
                onward[edge.source] += entered_by_default(edge)
            if leaves_a_region(edge):
                raise UnreadError("a branch of a choice that leaves its region", edge.span)
        for choice in [each for each in onward if each.shape is Shape.CHOICE]:
            reached = list(dict.fromkeys(onward[choice]))
            for draft in reached:
                reached += [each for each in dict.fromkeys(onward.get(draft, ())) if each not in reached]
            if choice in reached:
                raise UnreadError("a choice that can lead back to itself within one step", choice.span)

    def _add_initials(self, initial_names: Collection[str]) -> None:
        has_initial = {edge.source for edge in self.edges if edge.is_initial}
        for edge in self.edges:  # it grows
            for draft in entered_by_default(edge):
                if draft.shape is not Shape.PLAIN or not draft.children or draft in has_initial:
                    continue
                has_initial.add(draft)
                if named := self._named_initial(draft, initial_names):
                    self.edges.append(Edge(draft, named, named.span, is_initial=True))
                else:
                    self._start_anywhere(draft)

    def _start_anywhere(self, state: Draft) -> None:
        written = [each for each in state.children if each.instance]
        starts = [each for each in written if each.shape is not Shape.CHOICE] or written
        starts = starts or [state.implicit_child("start", Shape.PLAIN, state.span)]
        self.edges += [Edge(state, each, each.span, is_initial=True, is_guess=len(starts) > 1) for each in starts]
        if written:
            is_drawn = notation_of(state.span.source) != "sysml2"
            advice = f"[*] --> {starts[0].name}" if is_drawn else f"entry; then {quoted(starts[0].name)};"
            where = "any of its substates" if starts[1:] else starts[0].name
            message = f"{state.name} has no initial state, so it starts in {where}"
            hint = f"write '{advice}' in it, or name one with --initial"
            self._ledger.problems.add(Diagnostic(Code.W_NO_INITIAL_STATE, message, state.span, help=hint))

    def _named_initial(self, parent: Draft, names: Collection[str]) -> Draft | None:
        """A name for one of its own substates comes before one for a state further in."""
        inside = {state: each for state, each in self._outline.drafts.items() if names and parent.contains(each)}
        for among in ({state: each for state, each in inside.items() if each.parent is parent}, inside):
            for name in names:
                parts = path_parts(name)
                found = [each for state, each in among.items() if state.names[-len(parts) :] == parts]
                if len(found) > 1:
                    message = f"--initial {name} could be {found[0].path} or {found[1].path}"
                    raise error(Code.E_AMBIGUOUS_NAME, message, parent.span)
                if found:
                    self.used_initial_names.add(name)
                    return found[0]
        return None


def _up_to_region(state: Draft) -> Iterator[Draft]:
    for above in state.lineage():
        if above.shape is Shape.PARALLEL:
            return
        yield above
