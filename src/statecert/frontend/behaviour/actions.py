"""Turns an action into statements."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import assert_never

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.spelling import with_article
from statecert.frontend.behaviour.assignments import Assignments
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.behaviour.decisions import Control
from statecert.frontend.behaviour.loops import Loop
from statecert.frontend.behaviour.ordering import Ordering, grouped, in_text_order
from statecert.frontend.behaviour.passing import Passing
from statecert.frontend.behaviour.sending import Sending
from statecert.frontend.expressions.calls import asserted_in, is_formal, text_of
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.activities import loops_in, waits
from statecert.frontend.instance.effects import (
    OUTPUTS,
    changes_something,
    computed_by,
    effects_of,
    first_value_of,
    is_exposed,
    is_needed,
    mystery_in,
    sent_by,
    steps_in,
)
from statecert.frontend.instance.flows import flow_of
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import given_to
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import CONTROL_NODES, DATA, EDGES, Binding, Kind, Modifier
from statecert.model.expr import BOOL, TRUE
from statecert.model.statements import Assign, Block, Havoc, If, Opaque, Statement, statements_in

_WAITING = "an entry action, an exit action or an effect that waits with 'accept'"
_WAIT_ELSEWHERE = "make it a do action, or the trigger of a transition"
_NOT_ACTIONS = frozenset({Kind.STATE, Kind.PART, Kind.ATTRIBUTE, Kind.ITEM, Kind.PORT, Kind.CONSTRAINT})


def is_placeholder(action: Instance) -> bool:
    """It stands for behaviour that the model does not spell out."""
    feature = action.feature
    return not (feature.detail or anatomy.steps_of(feature) or feature.own.kind is Kind.REFERENCE)


def opaque_name(action: Instance) -> str | None:
    """Its own, or its type's, or else those of the actions inside it."""
    ancestries = [each.ancestry for each in action.feature.declarations]
    named = (*(each for one in ancestries for each in one.types), *(each.references for each in ancestries))
    inner = (opaque_name(each) for each in islice(steps_in(action), 1, None) if each.parent is action)
    own = action.name or next((each.name for each in named if isinstance(each, terms.Named)), None)
    return own or " and ".join(dict.fromkeys(filter(None, inner))) or None


@dataclass(eq=False, repr=False)
class Call:
    """What goes before the steps of an action and after them. It is known once they have been read."""

    opening: Block = ()
    closing: Block = ()


class Actions:
    def __init__(self, reach: Reach, expressions: Expressions, sending: Sending, checks: Checks) -> None:
        self._world, self._roles, self._ledger = reach.world, reach.roles, reach.world.ledger
        self._expressions, self._data, self._sending, self._checks = expressions, expressions.data, sending, checks
        is_watched = bool(reach.world.model.has_messages or reach.world.model.protocols)
        self.ordering = Ordering(self._ledger, partial(self._data.auxiliary, "if", BOOL), is_watched)
        self.passing = Passing(reach, expressions.events)
        self._assignments = Assignments(expressions, checks)
        self._control = Control(expressions, checks, self._block)
        self._machine, self._is_ordered = reach.world.root, False

    @contextmanager
    def in_machine(self, machine: Instance, is_ordered: bool) -> Iterator[None]:
        self._machine, self._is_ordered = machine, is_ordered
        try:
            yield
        finally:
            self._machine, self._is_ordered = self._world.root, False

    def of(self, *actions: Instance) -> Block:
        """Actions of one body run as written. Those that come from different generals have no order."""
        owners = [each.feature.own.owner for each in actions]
        earlier = [frozenset(m for m in range(n) if owners[m] is owners[n]) for n in range(len(actions))]
        blocks = [self._block(each) for each in actions]
        steps = grouped(actions[0].span, blocks, earlier) if actions else ()
        return in_text_order(steps) if self._is_ordered else self.ordering.resolved(steps)

    def body(self, calculation: Instance) -> Block:
        return self.ordering.resolved(self._steps(calculation))

    def is_sequence(self, action: Instance) -> bool:
        """Whether the steps in its body run as written."""
        is_inherited = Modifier.BRANCH in action.modifiers and action.parent and self.is_sequence(action.parent)
        is_stated = any(Modifier.SEQUENCE in each.modifiers for each in action.feature.classifiers)
        return bool(self._is_ordered or is_stated or is_inherited)

    @contextmanager
    def calling(self, action: Instance) -> Iterator[Call]:
        """In its `with` block, the action's own values can be read."""
        self._note(action)
        try:
            frame = self._data.begin(action)
            opening = (*self._shared_first_values(action), *self._checks_of(action, is_end=False))
            yield (call := Call())
            call.closing += self._checks_of(action, is_end=True)
        finally:
            del self._data.frames[action]
        bounded = (self._assignments.within_bounds(each) for each in frame.prologue if isinstance(each, Assign))
        call.opening = (*frame.prologue, *chain(*bounded), *opening)

    def _block(self, action: Instance) -> Block:
        with self.calling(action) as call:
            statements = self._statements(action)
        return (*call.opening, *statements, *call.closing)

    def _note(self, action: Instance) -> None:
        """Records that it runs, and checks that it is an action that is spelt out or opaque."""
        self._ledger.spend(action.span)
        self._ledger.take(self._world.reached(action), Use.ACTION)
        feature = action.feature
        for other in (each for each in feature.classifiers if each.kind in _NOT_ACTIONS):
            hint = f"to give it a value, write 'assign {action.label} := ...'" if feature.valued else None
            raise error(
                Code.E_TYPE, f"expected an action, found the {other.kind} {other.label}", feature.own.extent, hint
            )
        for each in feature.classifiers:
            if each.kind is Kind.ACTION and each.value and not (each.ancestry.references or each.ancestry.variant):
                raise UnreadError("an action with this value", each.value.span, "write 'action : Name { in x = ...; }'")
        if mystery := mystery_in(action):
            self._ledger.refuse(mystery)
        for step in anatomy.steps_of(feature):
            if action.of(step).is_recursive and (changes_something(action) or waits(action)):
                raise error(Code.E_LIMIT, f"{step.label} performs itself", step.span)

    def _statements(self, action: Instance) -> Block:
        if not changes_something(action) and not self._order_matters_in(action):
            for loop in loops_in(action):
                self._ledger.doubt("a loop that may never end", loop.feature.own.extent, "move it to a do action")
            havocs, name = self.outputs_of_opaque(action), opaque_name(action)
            return (Opaque(action.feature.own.extent, TRUE, havocs, name=name),) if name else havocs
        statements: Block = ()
        if action.feature.detailed:
            with self._ledger.reading():
                statements = self._statement(action, Scope(action, action.feature.detailed))
        statements += self._steps(action)
        return statements + self.ending(action, statements)

    def _steps(self, action: Instance) -> Block:
        return self._control.statements(flow_of(action, self.is_sequence(action))) if action.feature.usages else ()

    def ending(self, action: Instance, statements: Block) -> Block:
        """What gives the outputs of an action that is spelt out their values, after those statements."""
        if (counted := action.feature.counted) and not all(map(_is_one, filter(None, counted.multiplicity or ()))):
            raise UnreadError("an action with a multiplicity", counted.span, "write a 'for' loop or an 'if'")
        if Modifier.ABSTRACT in action.feature.own.modifiers:
            self._ledger.doubt(f"that the abstract {action.label} may never run", action.span, "remove 'abstract'")
        results = self._results(action)
        written = {each.target for each in statements_in((*statements, *results)) if isinstance(each, Assign | Havoc)}
        outputs = self._outputs(action, (Modifier.OUT,) if changes_something(action) else OUTPUTS)
        return (*results, *(havoc for havoc in outputs if havoc.target not in written))

    def _order_matters_in(self, opaque: Instance) -> bool:
        """If its outputs are computed or set under a condition, or a value of one of its steps is read afterwards."""
        steps = list(steps_in(opaque))
        values = [(step, each) for step in steps for each in step.fields]
        if any(step is not opaque and (is_needed(each) or asserted_in(each)) for step, each in values):
            return True
        outputs = [each for _, each in values if each.feature.direction in OUTPUTS]
        is_conditional = any(each.kind in (Kind.IF, Kind.WHILE, Kind.FOR) for each in steps)
        return any(computed_by(each) or (is_conditional and self._is_seen_outside(each, opaque)) for each in outputs)

    def outputs_of_opaque(self, action: Instance) -> tuple[Havoc, ...]:
        found: list[Havoc] = []
        for step in steps_in(action):
            self._note(step)
            if step.kind is Kind.ACCEPT:
                self._ledger.unread(_WAITING, step.feature.own.extent, _WAIT_ELSEWHERE)
            for each in step.usages:
                if each.kind in EDGES | CONTROL_NODES and not (
                    each.having(Modifier.EFFECT) or each.having(Modifier.PAYLOAD)
                ):
                    self._ledger.take(each, Use.SETTLED)  # they order steps that do nothing
                elif (giver := computed_by(each)) and not self._passes_on(each, giver):
                    self._ledger.unread("an output that is computed all the while", each.span)
            found += self._outputs(step, OUTPUTS)
        return tuple(found)

    def _passes_on(self, output: Instance, giver: Declaration) -> bool:
        """What only hands on the output of an opaque step is as arbitrary as that."""
        named = self._world.locate(giver.value, Scope(output, giver)) if giver.value else []
        return bool(named) and all(e.feature.direction is Modifier.OUT and e.parent is not output.parent for e in named)

    def _is_seen_outside(self, output: Instance, action: Instance) -> bool:
        world = self._world
        return any(
            not e.is_in(action) or is_exposed(e) or self._roles.is_shared(world.stored(e))
            for e in world.denoted(output)
        )

    def _outputs(self, action: Instance, directions: tuple[Modifier, ...]) -> Iterator[Havoc]:
        for output in (each for each in action.usages if each.feature.direction in directions):
            self._world.reached(output)
            if (output.kind in DATA or output.kind is Kind.PART) and self._is_seen_outside(output, action):
                for leaf in (each for whole in self._world.denoted(output) for each in self._leaves(whole)):
                    kind, span = self._data.type_of(leaf, output.span), output.feature.own.extent
                    term = self._data.target(leaf, span, None).expr
                    kind = self._data.types.get(term, kind)
                    if kind.sort is None:
                        self._data.note_guess(term, leaf.span)
                    yield Havoc(span, term, kind.low, kind.high, self._roles.is_drawn(self._world.stored(leaf)))

    def _leaves(self, whole: Instance) -> Iterator[Instance]:
        for way in [()] if self._world.types.scalar(whole.feature) else self._world.types.leaves(whole.feature):
            found = whole
            for step in way:
                found = found.of(step)
            for one in self._world.denoted(found):
                yield from self._expressions.places(one, one.span) if self._assignments.is_held(one) else ()

    def _shared_first_values(self, action: Instance) -> Iterator[Statement]:
        """A value that is one with an attribute outside the action still starts afresh at each call."""
        for local in (each for each in action.fields if self._roles.is_shared(self._world.stored(each))):
            given, holder = first_value_of(local), self._roles.of(local).holder
            if given and given.binding is Binding.INITIAL and not holder.action and self._roles.is_written(holder):
                yield from self._assignments.of(local, given[:2], given.giver.extent)

    def _results(self, action: Instance) -> Block:
        """An output that is bound to an expression has its value when the action ends."""
        outputs = ((each, computed_by(each)) for each in action.fields if each.feature.direction is Modifier.OUT)
        return tuple(chain(*(self._result(output, giver, action) for output, giver in outputs if giver)))

    def _result(self, output: Instance, giver: Declaration, action: Instance) -> Block:
        """A type error in an output that nothing sees costs no verdict."""
        assert giver.value
        written, targets = (giver.value, Scope(output, giver)), self._world.denoted(output)
        try:
            return tuple(chain(*(self._assignments.of(each, written, giver.extent) for each in targets)))
        except InputError as failure:
            fault = failure.diagnostics[0]
            if fault.code is not Code.E_TYPE or self._is_seen_outside(output, action) or asserted_in(output):
                raise
            message = f"{fault.message}, but nothing reads {output.label}"
            self._ledger.problems.add(Diagnostic(Code.W_NO_EFFECT, message, fault.span))
            return ()

    def _checks_of(self, action: Instance, is_end: bool) -> Block:
        """What is asserted of a value that the action is given, or that it computes."""
        found: Block = ()
        for local in action.fields:
            is_computed = self._roles.is_written(local) and changes_something(action)
            is_given = local.facing is not Modifier.OUT and (given_to(local) or not self._world.is_itself(local))
            found += tuple(self._checks_on(local)) if (is_computed if is_end else is_given) else ()
        return found

    def checks_after(self, step: Instance) -> Block:
        """What a step of an activity gives to values of the actions around it lasts, and so is checked at once."""
        around = [each for action in self._data.frames for each in action.fields if asserted_in(each)]
        writes = [each for one in effects_of(step).writes for each in self._roles.class_of(one)] if around else []
        written = [each for each in around if any(e.is_in(one) for one in self._world.denoted(each) for e in writes)]
        return tuple(chain(*map(self._checks_on, written)))

    def _checks_on(self, local: Instance) -> Iterator[Statement]:
        for constraint in filter(is_formal, asserted_in(local)):
            claim = constraint.name, text_of(constraint), constraint.feature.own.extent
            try:
                yield from self._checks.record(*claim, self._expressions.calls.holds(constraint))
            except UnreadError as failure:
                self._checks.leave_open(*claim, str(failure))

    def _statement(self, action: Instance, scope: Scope) -> Block:
        detail, span, hoisted = scope.declaration.detail, scope.declaration.extent, list[Statement]()
        with self._expressions.calls.within_a_step(object(), hoisted):
            match detail:
                case terms.Assignment():
                    found = self._assignments.written(detail, scope)
                case terms.Send():
                    send, home = sent_by(action) or (detail, scope)
                    found = self._sending.statements(send, home, self._machine)
                    self.passing.note(send.payload, found, self._machine)
                case terms.If():
                    holds = self._expressions.guard(detail.condition, scope)
                    found = (If(span, holds, *(self._branch(action, each) for each in detail[1:])),)
                case terms.While():
                    found = Loop(self._expressions, scope).repeated(detail, partial(self._branch, action, detail.body))
                case terms.For():
                    found = Loop(self._expressions, scope).unrolled(detail, partial(self._branch, action, detail.body))
                case terms.Listed():
                    raise UnreadError("'terminate' inside an action", span, "make it the target: then terminate;")
                case terms.Accept():
                    raise UnreadError(_WAITING, span, _WAIT_ELSEWHERE)
                case terms.Transition() | terms.Connector() | terms.Satisfy() | terms.Formula() | None:
                    raise UnreadError(f"{with_article(scope.declaration.kind)} as an action", span)
                case _:
                    assert_never(detail)
        return (*hoisted, *found)

    def _branch(self, action: Instance, body: Declaration | None) -> Block:
        inner = action.child(body) if body else None
        return self._block(inner) if inner else ()


def _is_one(bound: terms.Term) -> bool:
    return isinstance(bound, terms.Literal) and bound.value == 1
