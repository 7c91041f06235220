"""Turns an action into statements."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import assert_never

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.behaviour.checks import Checks
from statecert.frontend.behaviour.ordering import Ordering, grouped, in_order
from statecert.frontend.behaviour.sending import Sending
from statecert.frontend.expressions.bounds import is_within, limits, limits_text
from statecert.frontend.expressions.calls import asserted_in, is_formal, text_of
from statecert.frontend.expressions.quantities import Typed, operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.effects import (
    OUTPUTS,
    changes_something,
    computed_by,
    first_value_of,
    is_exposed,
    mystery_in,
    sent_by,
    steps_in,
)
from statecert.frontend.instance.ledger import Gap, Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written, field_in, given_to
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.datatypes import UNTYPED
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import CONTROL_NODES, DATA, EDGES, Binding, Kind, Modifier
from statecert.model.chart import Assign, Block, Havoc, If, LoopLimit, Opaque, Statement, statements_in
from statecert.model.expr import BOOL, INT, TRUE, Expr, Op, const, walk
from statecert.model.system import Role

FEWEST_ROUNDS, MOST_ROUNDS = 16, 256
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


class Actions:
    def __init__(self, reach: Reach, expressions: Expressions, sending: Sending, checks: Checks) -> None:
        self._world, self._roles, self._ledger = reach.world, reach.roles, reach.world.ledger
        self._expressions, self._data, self._sending, self._checks = expressions, expressions.data, sending, checks
        self._ordering = Ordering(self._ledger, partial(self._data.auxiliary, "if", BOOL))
        self._machine, self._is_ordered = reach.world.root, False

    def of(self, actions: list[Instance], machine: Instance, is_ordered: bool) -> Block:
        """Actions of one body run as written. Those that come from different generals have no order."""
        self._machine, self._is_ordered = machine, is_ordered
        owners = [each.feature.own.owner for each in actions]
        earlier = [frozenset(m for m in range(n) if is_ordered or owners[m] is owners[n]) for n in range(len(actions))]
        blocks = [self._block(each) for each in actions]
        return self._ordering.resolved(grouped(actions[0].span, blocks, earlier)) if actions else ()

    def _block(self, action: Instance, is_ordered: bool = False) -> Block:
        self._note(action)
        is_ordered |= self._is_ordered or any(
            Modifier.SEQUENCE in each.modifiers for each in action.feature.classifiers
        )
        try:
            frame = self._data.begin(action)
            opening = (*self._shared_first_values(action), *self._checks_of(action, is_end=False))
            statements = self._statements(action, is_ordered)
            statements += self._checks_of(action, is_end=True)
        finally:
            del self._data.frames[action]
        bounded = (self._within_bounds(each) for each in frame.prologue if isinstance(each, Assign))
        return (*frame.prologue, *chain(*bounded), *opening, *statements)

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
            if action.of(step).is_recursive and changes_something(action):
                raise error(Code.E_LIMIT, f"{step.label} performs itself", step.span)

    def _statements(self, action: Instance, is_ordered: bool) -> Block:
        is_opaque = not changes_something(action)
        if is_opaque and not self._order_matters_in(action):
            havocs, name = self.outputs_of_opaque(action), opaque_name(action)
            return (Opaque(action.feature.own.extent, TRUE, havocs, name=name),) if name else havocs
        for node in (each for each in action.feature.usages if each.kind in CONTROL_NODES):
            raise UnreadError(f"a {node.kind} in an action that assigns or sends", node.own.extent)
        if (counted := action.feature.counted) and any(
            not _is_one(each) for each in counted.multiplicity or () if each
        ):
            raise UnreadError("an action with a multiplicity", counted.span, "write a 'for' loop or an 'if'")
        statements: Block = ()
        if action.feature.detailed:
            with self._ledger.reading():
                statements = self._statement(action, Scope(action, action.feature.detailed), is_ordered)
        steps, earlier = in_order(action)
        earlier = [frozenset(range(n)) for n in range(len(steps))] if is_ordered else earlier
        statements += grouped(action.feature.own.extent, [self._block(each) for each in steps], earlier)
        statements += self._results(action)
        written = {each.target for each in statements_in(statements) if isinstance(each, Assign | Havoc)}
        outputs = self._outputs(action, OUTPUTS if is_opaque else (Modifier.OUT,))
        return (*statements, *(havoc for havoc in outputs if havoc.target not in written))

    def _order_matters_in(self, opaque: Instance) -> bool:
        """If its outputs are computed or set under a condition, or a value of one of its steps is read afterwards."""
        steps = list(steps_in(opaque))
        values = [(step, each) for step in steps for each in step.fields]
        if any(step is not opaque and (is_exposed(each) or asserted_in(each)) for step, each in values):
            return True
        outputs = [each for _, each in values if each.feature.direction in OUTPUTS]
        is_conditional = any(each.kind in (Kind.IF, Kind.WHILE, Kind.FOR) for each in steps)
        return any(computed_by(each) or (is_conditional and self._is_seen_outside(each, opaque)) for each in outputs)

    def outputs_of_opaque(self, action: Instance) -> tuple[Havoc, ...]:
        found: list[Havoc] = []
        for step in steps_in(action):
            self._note(step)
            if step.kind is Kind.ACCEPT:
                hint = "wait in a state, and make it the trigger of a transition"
                self._ledger.unread("an action that waits with 'accept'", step.feature.own.extent, hint)
            for each in step.usages:
                if each.kind in EDGES | CONTROL_NODES and not (
                    each.having(Modifier.EFFECT) or each.having(Modifier.PAYLOAD)
                ):
                    self._ledger.take(each, Use.SETTLED)  # they order steps that do nothing
                elif each.feature.direction in OUTPUTS and computed_by(each):
                    self._ledger.unread("an output that is computed all the while", each.span)
            found += self._outputs(step, OUTPUTS)
        return tuple(found)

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
            yield from self._world.denoted(found)

    def _shared_first_values(self, action: Instance) -> Iterator[Statement]:
        """A value that is one with an attribute outside the action still starts afresh at each call."""
        for local in (each for each in action.fields if self._roles.is_shared(self._world.stored(each))):
            given, holder = first_value_of(local), self._roles.of(local).holder
            if given and given.binding is Binding.INITIAL and not holder.action and self._roles.is_written(holder):
                yield from self._assign(local, given[:2], given.giver.extent)

    def _results(self, action: Instance) -> Block:
        """An output that is bound to an expression has its value when the action ends."""
        outputs = ((each, computed_by(each)) for each in action.fields if each.feature.direction is Modifier.OUT)
        assignments = (
            self._assign(target, (giver.value, Scope(output, giver)), giver.extent)
            for output, giver in outputs
            if giver and giver.value
            for target in self._world.denoted(output)
        )
        return tuple(chain(*assignments))

    def _checks_of(self, action: Instance, is_end: bool) -> Block:
        """What is asserted of a value that the action is given, or that it computes."""
        found: list[Statement] = []
        for local in action.fields:
            is_computed = self._roles.is_written(local) and changes_something(action)
            is_given = local.facing is not Modifier.OUT and (given_to(local) or not self._world.is_itself(local))
            for constraint in filter(is_formal, asserted_in(local)) if (is_computed if is_end else is_given) else ():
                claim = constraint.name, text_of(constraint), constraint.feature.own.extent
                try:
                    found += self._checks.record(*claim, self._expressions.calls.holds(constraint))
                except UnreadError as failure:
                    self._checks.leave_open(*claim, str(failure))
        return tuple(found)

    def _within_bounds(self, assignment: Assign) -> Block:
        """The bounds of a variable are a property of configurations. Other values do not last until then."""
        term, data = assignment.target, self._data
        kind = data.types.get(term, UNTYPED)
        if (
            not limits(term, kind)
            or data.attributes[term].role is Role.VARIABLE
            or is_within(assignment.value, kind, data.interval)
        ):
            return ()
        holder = data.values[term].holder
        text = limits_text(holder.label, kind)
        return self._checks.record(f"{holder.label}.type", text, holder.span, operation(Op.AND, *limits(term, kind)))

    def _statement(self, action: Instance, scope: Scope, is_ordered: bool) -> Block:
        detail, span, hoisted = scope.declaration.detail, scope.declaration.extent, list[Statement]()
        with self._expressions.calls.within_a_step(object(), hoisted):
            match detail:
                case terms.Assignment():
                    found = self._assignment(detail, scope)
                case terms.Send():
                    found = self._sending.statements(*(sent_by(action) or (detail, scope)), self._machine)
                case terms.If():
                    holds = self._expressions.guard(detail.condition, scope)
                    branches = (self._branch(action, each, is_ordered) for each in detail[1:])
                    found = (If(span, holds, *branches),)
                case terms.While():
                    return self._while(detail, scope, is_ordered, hoisted)
                case terms.For():
                    found = self._for(detail, scope, is_ordered)
                case terms.Listed():
                    raise UnreadError("'terminate' inside an action", span, "make it the target: then terminate;")
                case terms.Accept():
                    hint = "wait in a state, and make it the trigger of a transition"
                    raise UnreadError("an action that waits with 'accept'", span, hint)
                case terms.Transition() | terms.Connector() | terms.Satisfy() | terms.Formula() | None:
                    raise UnreadError(f"a {scope.declaration.kind} as an action", span)
                case _:
                    assert_never(detail)
        return (*hoisted, *found)

    def _branch(self, action: Instance, body: Declaration | None, is_ordered: bool) -> Block:
        inner = action.child(body) if body else None
        return self._block(inner, is_ordered) if inner else ()

    def _assignment(self, detail: terms.Assignment, scope: Scope) -> Block:
        world, span = self._world, scope.declaration.extent
        for named in world.locate(detail.target, scope):
            is_pointer = not world.is_itself(named) and not named.feature.direction and named.kind is not Kind.ATTRIBUTE
            if (
                named.kind in (Kind.PART, Kind.OCCURRENCE)
                or is_pointer
                or (named.kind is Kind.PORT and not world.types.scalar(named.feature))
            ):
                raise UnreadError(f"making {named.label} refer to something else", span)
        target = world.require(detail.target, scope, "an attribute")
        if world.types.literal(target.feature.own) or target.feature.is_definition or target.kind not in DATA:
            raise error(
                Code.E_TYPE, f"{target.label} is not an attribute, so it cannot be assigned", detail.target.span
            )
        return self._assign(target, (detail.value, scope), span)

    def _assign(self, target: Instance, written: Written, span: Span) -> Block:
        if self._world.types.scalar(target.feature):
            return self._assign_one(target, written, span)
        # All the fields are read before any is written.
        reads: list[Statement] = []
        writes: list[Statement] = []
        for way in self._world.types.leaves(target.feature):
            value: Written | None = written
            leaf = target
            for step in way:
                value, leaf = value and field_in(value, leaf, leaf.of(step)), leaf.of(step)
            if (
                value is None
                and (giver := leaf.feature.valued)
                and giver.value
                and giver.owner
                and giver.owner.is_definition
            ):
                value = giver.value, Scope(leaf, giver)
            if value is None:
                raise error(Code.E_TYPE, f"this gives no value for {leaf.label}", written[0].span)
            first, *rest = self._assign_one(self._world.denoted(leaf)[0], value, span)
            if isinstance(first, Assign):
                held = self._data.temporary("field", first.target.sort, span)
                reads.append(Assign(span, held, first.value))
                first = Assign(span, first.target, held)
            writes += (first, *rest)
        return (*reads, *writes)

    def _assign_one(self, instance: Instance, written: Written, span: Span) -> Block:
        data, expressions = self._data, self._expressions
        is_typed = data.type_of(instance, span).sort is not None or instance.feature.valued is not None
        target = data.target(instance, span, None) if is_typed else None
        try:
            value = expressions.value(*written, target.expr.sort if target else None)
        except UnreadError as failure:  # it bears only on what reads the target
            term = (target or data.target(instance, span, None)).expr
            data.gaps.setdefault(term, []).append(Gap(failure, (instance,)))
            return (Havoc(span, term),)
        target = target or data.target(instance, span, value.expr.sort)
        assignment = Assign(span, target.expr, expressions.converted(value, target, written[0].span))
        return (assignment, *self._within_bounds(assignment))

    def _while(self, loop: terms.While, scope: Scope, is_ordered: bool, hoisted: list[Statement]) -> Block:
        span = scope.declaration.extent
        goes_on = self._expressions.guard(loop.condition, scope) if loop.condition else TRUE
        drawn, tests = tuple(hoisted), [goes_on]
        body, opening = self._branch(scope.instance, loop.body, is_ordered), drawn
        if loop.until:
            ended = self._data.temporary("until", BOOL, span)
            with self._expressions.calls.within_a_step(object(), later := list[Statement]()):
                tests.append(self._expressions.guard(loop.until, scope))
            opening, body = (Assign(span, ended, const(False)), *drawn), (*body, *later, Assign(span, ended, tests[-1]))
            goes_on = operation(Op.AND, operation(Op.NOT, ended), goes_on)
        numbers = [abs(part.value) for part in walk(tests) if part.op is Op.CONST and part.sort is INT]
        rounds = max([FEWEST_ROUNDS, *(number + 1 for number in numbers if number < MOST_ROUNDS)])
        self._spend(body, rounds, span)
        return (*opening, *[If(span, goes_on, (*body, *drawn))] * rounds, If(span, goes_on, (LoopLimit(span),)))

    def _for(self, loop: terms.For, scope: Scope, is_ordered: bool) -> Block:
        span, values = scope.declaration.extent, loop.values
        opening: list[Statement] = []
        ending: list[Statement] = []
        if isinstance(values, terms.Sequence):
            rounds = [(TRUE, self._expressions.value(each, scope).expr) for each in values.items]
        elif isinstance(values, terms.Binary) and values.operator == "..":
            rounds = self._counted(values, scope, opening, ending)
        else:
            raise UnreadError("a loop over anything but a range or a list", values.span)
        sorts = {value.sort for _, value in rounds} or {INT}
        if len(sorts) > 1 or (isinstance(values, terms.Sequence) and any(e.op is not Op.CONST for _, e in rounds)):
            raise UnreadError("a loop over a list that is not constants of one type", values.span)
        counter = self._data.temporary("for", sorts.pop(), span)
        self._data.arguments[scope.instance.child(loop.counter) or scope.instance] = Typed(counter)
        body = self._branch(scope.instance, loop.body, is_ordered)
        self._spend(body, len(rounds), span)
        return (*opening, *(If(span, runs, (Assign(span, counter, value), *body)) for runs, value in rounds), *ending)

    def _counted(
        self, values: terms.Binary, scope: Scope, opening: list[Statement], ending: list[Statement]
    ) -> list[tuple[Expr, Expr]]:
        """For each round, when it runs and the value of the counter."""
        span, ends = scope.declaration.extent, []
        for written in (values.left, values.right):
            end = self._expressions.value(written, scope, INT).expr
            if end.sort is not INT:
                raise error(Code.E_TYPE, f"expected an Integer, found a {end.sort.name}", written.span)
            if end.op is not Op.CONST:
                opening.append(Assign(span, held := self._data.temporary("end", INT, span), end))
                end = held
            ends.append(end)
        first, last = ends
        count = FEWEST_ROUNDS if opening else last.value - first.value + 1
        self._ledger.spend(span, max(count, 0))
        numbers = [operation(Op.ADD, first, const(offset)) for offset in range(max(count, 0) + 1)]
        ending.append(If(span, operation(Op.LE, numbers[-1], last), (LoopLimit(span),)))
        return [(operation(Op.LE, number, last), number) for number in numbers[:-1]]

    def _spend(self, body: Block, rounds: int, span: Span) -> None:
        self._ledger.spend(span, rounds * sum(1 for _ in statements_in(body)))


def _is_one(bound: terms.Term) -> bool:
    return isinstance(bound, terms.Literal) and bound.value == 1
