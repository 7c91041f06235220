"""Turns an action into statements."""

from collections.abc import Iterator
from itertools import chain, islice

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Span
from statecert.elaborate.context import Context
from statecert.elaborate.expressions import Expressions
from statecert.elaborate.fields import Written, field_in
from statecert.elaborate.nodes import Layer, Node, last_name, name_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed, operation
from statecert.elaborate.references import given_behaviour
from statecert.elaborate.sending import Sending
from statecert.elaborate.sequencing import in_sequence, steps_of
from statecert.elaborate.slips import check_body
from statecert.model.chart import Assign, Block, Havoc, If, LoopLimit, Opaque, Statement, statements_in
from statecert.model.expr import BOOL, INT, TRUE, Expr, Op, const, walk
from statecert.syntax import tree
from statecert.syntax.tree import Element

FEWEST_ROUNDS, MOST_ROUNDS = 16, 256
_DEEPEST_ACTION = 64
_LIBRARY_STEPS = {"SendAction": "send", "AssignmentAction": "assign", "TerminateAction": "terminate"}


def detail_of(action: Node) -> tuple[tree.Detail, Layer] | None:
    return next(((layer.element.detail, layer) for layer in action.layers if layer.element.detail), None)


def parts_of(action: Node) -> Iterator[Node]:
    """The action and every action inside it."""
    yield action
    if action.is_recursive or action.depth > 4 * _DEEPEST_ACTION:
        raise error(Code.E_LIMIT, f"{action.label} performs itself", action.span)
    detail, layer = detail_of(action) or (None, None)
    branches = [action.detached(each, layer) for each in detail or () if isinstance(each, Element)]
    for inner in (*branches, *steps_of(action)):
        yield from parts_of(inner)


def changes_something(action: Node) -> bool:
    return any(
        layer.element.kind in ("assign", "send", "terminate") for part in parts_of(action) for layer in part.layers
    )


def is_placeholder(action: Node) -> bool:
    """It stands for behaviour that the model does not spell out."""
    return not (detail_of(action) or steps_of(action) or action.element.kind == "reference")


def opaque_name(action: Node) -> str | None:
    """Its own, or its type's, or else those of the actions inside it."""
    typed = (last_name(each) for layer in action.declarations for each in layer.element.typed_by)
    referred = (last_name(each.element.references) for each in action.declarations if each.element.references)
    inner = (opaque_name(each) for each in islice(parts_of(action), 1, None) if each.parent is action)
    return action.name or next(chain(typed, referred), None) or " and ".join(dict.fromkeys(filter(None, inner))) or None


def _check_runs_once_through(action: Node) -> None:
    """Of an action that assigns or sends."""
    if waiting := next((part for part in parts_of(action) if part.element.kind == "accept"), None):
        hint = "wait in a state, and make it the trigger of a transition"
        raise unsupported("'accept' in an action that assigns or sends", waiting.element.span, hint)
    if variant := next(iter(action.with_role("variant")), None):
        raise unsupported("a variation of an action", variant.span, "redefine the action for each variant")
    for bound in filter(None, action.element.multiplicity or ()):
        if not (isinstance(bound, tree.Literal) and bound.value == 1):
            raise unsupported("an action with a multiplicity", bound.span, "write a 'for' loop or an 'if'")


class Actions:
    def __init__(self, context: Context, expressions: Expressions, sending: Sending) -> None:
        self._context, self._expressions, self._sending = context, expressions, sending
        self._data = expressions.data
        self.performed: dict[Element, None] = {}

    def block(self, action: Node) -> Block:
        self._context.spend(action.span)
        self._note(action)
        depth = len(self._data.frames)
        try:
            frame = self._data.begin(action)
            statements = self._statements(action)
        finally:
            del self._data.frames[depth:]
        return (*frame.prologue, *statements)

    def _statements(self, action: Node) -> Block:
        is_opaque = not changes_something(action)
        if is_opaque:
            havocs = self.outputs_of_opaque(action)
            if not self._order_matters_in(action, havocs):
                name = opaque_name(action)
                return (Opaque(action.element.span, TRUE, havocs, name=name),) if name else havocs
        else:
            _check_runs_once_through(action)
        statements: list[Statement] = []
        if found := detail_of(action):
            with self._context.problems.collecting():
                statements += self._statement(action, *found)
        for step in in_sequence(self._context, action):
            statements += self.block(step)
        written = {each.target for each in statements_in(statements) if isinstance(each, Assign | Havoc)}
        outputs = self._outputs(action, ("out", "inout") if is_opaque else ("out",))
        return (*statements, *(havoc for havoc in outputs if havoc.target not in written))

    def _order_matters_in(self, opaque: Node, havocs: tuple[Havoc, ...]) -> bool:
        """If its outputs are set under a condition, or a feature of one of its steps is read afterwards."""
        if havocs and any(part.element.kind in ("if", "while", "for") for part in parts_of(opaque)):
            return True
        outlasting = self._context.foresight.outlasting
        steps = islice(parts_of(opaque), 1, None) if outlasting else ()
        return any(feature.path in outlasting for step in steps for feature in step.features)

    def outputs_of_opaque(self, action: Node) -> tuple[Havoc, ...]:
        return tuple(havoc for part in parts_of(action) for havoc in self._opaque(part))

    def _note(self, action: Node) -> None:
        """Records that it runs, and checks that it is an action."""
        for layer in action.layers:
            self.performed[layer.element] = None
            if layer.element.kind in ("state", "part", "attribute", "item", "port", "constraint"):
                hint = f"to give it a value, write 'assign {action.label} := ...'" if action.valued else None
                message = f"expected an action, found the {layer.element.kind} {name_of(layer.element)}"
                raise error(Code.E_TYPE, message, action.element.span, hint)
        for layer in action.layers:
            if (value := layer.element.value) and layer.element.kind == "action" and not given_behaviour(layer):
                raise unsupported("an action with this value", value.span, "write 'action : Name { in x = ...; }'")
        check_body(self._context, action)
        for reference, layer in action.missing:
            if keyword := _LIBRARY_STEPS.get(last_name(reference)):
                raise unsupported(f"an action of the type {last_name(reference)}", reference.span, f"write '{keyword}'")
            scope = layer.around
            name = self._context.undeclared(reference, scope, "an action")
            if hint := self._context.near_miss(name, scope, "action"):
                message = f"the action {name} is not declared, so it changes nothing"
                self._context.problems.add(Diagnostic(Code.W_FREE_NAME, message, reference.span, help=hint))

    def _opaque(self, action: Node) -> Iterator[Havoc]:
        self._note(action)
        if action.element.kind == "accept":
            message = "an 'accept' in an action is opaque: the machine does not wait for it"
            hint = "wait in a state, and make it the trigger of a transition"
            self._context.problems.add(Diagnostic(Code.W_NO_EFFECT, message, action.element.span, help=hint))
        for feature in action.features:
            detail = feature.element.detail
            for end in detail.ends if isinstance(detail, tree.Connector) else ():
                found = self._context.find(end, feature.own.around)
                is_written = feature.element.kind == "binding" or end is detail.ends[-1]  # type: ignore[union-attr]
                if found and is_written and found.kind == "attribute" and action not in found.lineage():
                    yield from self._arbitrary(found, feature.element.span)
        yield from self._outputs(action, ("out", "inout"))

    def _outputs(self, action: Node, directions: tuple[str, ...]) -> Iterator[Havoc]:
        for parameter in action.features:
            if parameter.direction not in directions:
                continue
            bound = self._data.holder(parameter)
            bound = self._context.names.follow(bound)
            if action not in bound.lineage():
                yield from self._arbitrary(bound, parameter.element.span)

    def _arbitrary(self, feature: Node, span: Span) -> Iterator[Havoc]:
        types = self._context.types
        for way in [()] if types.scalar(feature) else types.leaves(feature):
            leaf = way[-1] if way else feature
            declared, term = types.scalar(leaf), self._data.target(leaf, span, None).expr
            if declared and declared.sort is None:
                self._data.note_guess(term, leaf.span)
            yield Havoc(span, term, declared.least if declared else None)

    def _statement(self, action: Node, detail: tree.Detail, layer: Layer) -> Block:
        span = layer.element.span
        match detail:
            case tree.Assignment(target, value):
                return self._assign(target, (value, layer), span)
            case tree.Send():
                return self._sending.statements(detail, action, layer)
            case tree.If(condition, when_true, when_false):
                holds = self._expressions.guard(condition, layer)
                first = self.block(action.detached(when_true, layer))
                return (If(span, holds, first, self.block(action.detached(when_false, layer)) if when_false else ()),)
            case tree.While():
                return self._while(action, detail, layer)
            case tree.For():
                return self._for(action, detail, layer)
            case tree.Names():
                raise unsupported("'terminate' inside an action", span, "make it the target: then terminate;")
        raise unsupported(f"'{layer.element.kind}' in an action that assigns or sends", span)

    def _assign(self, target: tree.Expression, written: Written, span: Span) -> Block:
        scope, types = written[1], self._context.types
        feature = self._context.require(target, scope, "an attribute")
        if (
            types.literal(feature)
            or feature.element.is_definition
            or feature.kind in ("state", "action", "part", "calc")
        ):
            raise error(Code.E_TYPE, f"{feature.label} is not an attribute, so it cannot be assigned", target.span)
        if types.scalar(feature):
            return (Assign(span, *self._assignment(feature, written, span)),)
        # All the fields are read before any is written.
        reads: list[Statement] = []
        writes: list[Statement] = []
        for way in types.leaves(feature):
            value: Written | None = written
            for whole, part in zip((feature, *way), way, strict=False):
                value = value and field_in(self._context, value, whole, part)
            if value is None:
                raise error(Code.E_TYPE, f"this gives no value for {way[-1].label}", written[0].span)
            term, new = self._assignment(way[-1], value, span)
            held = self._data.temporary("field", term.sort, span)
            reads.append(Assign(span, held, new))
            writes.append(Assign(span, term, held))
        return (*reads, *writes)

    def _assignment(self, feature: Node, written: Written, span: Span) -> tuple[Expr, Expr]:
        declared = self._context.types.scalar(feature)
        if declared and declared.sort is None and not feature.valued:
            value = self._expressions.value(*written)
            target = self._data.target(feature, span, value.expr.sort)
        else:
            target = self._data.target(feature, span, None)
            value = self._expressions.value(*written, target.expr.sort)
        return target.expr, self._expressions.converted(value, target, written[0].span)

    def _while(self, action: Node, loop: tree.While, layer: Layer) -> Block:
        span = layer.element.span
        goes_on = self._expressions.guard(loop.condition, layer) if loop.condition else TRUE
        body, opening = self.block(action.detached(loop.body, layer)), Block()
        tests = [goes_on]
        if loop.until:
            ended = self._data.temporary("until", BOOL, span)
            tests.append(self._expressions.guard(loop.until, layer))
            opening, body = (Assign(span, ended, const(False)),), (*body, Assign(span, ended, tests[-1]))
            goes_on = operation(Op.AND, operation(Op.NOT, ended), goes_on)
        numbers = [abs(part.value) for part in walk(tests) if part.op is Op.CONST and part.sort is INT]
        rounds = max([FEWEST_ROUNDS, *(number + 1 for number in numbers if number < MOST_ROUNDS)])
        self._spend(body, rounds, span)
        return (*opening, *[If(span, goes_on, body)] * rounds, If(span, goes_on, (LoopLimit(span),)))

    def _for(self, action: Node, loop: tree.For, layer: Layer) -> Block:
        span, values = layer.element.span, loop.values
        opening: list[Statement] = []
        ending: list[Statement] = []
        if isinstance(values, tree.Sequence):
            rounds = [(TRUE, self._expressions.value(each, layer).expr) for each in values.items]
        elif isinstance(values, tree.Binary) and values.operator == "..":
            rounds = self._counted(values, layer, opening, ending)
        else:
            raise unsupported("a loop over anything but a range or a list", values.span)
        if not rounds:
            return ()
        sorts = {value.sort for _, value in rounds}
        if len(sorts) > 1 or (
            isinstance(values, tree.Sequence) and any(value.op is not Op.CONST for _, value in rounds)
        ):
            raise unsupported("a loop over a list that is not constants of one type", values.span)
        variable, counter = action.detached(loop.variable, layer), self._data.temporary("for", sorts.pop(), span)
        action.locals[variable.label], self._data.arguments[variable] = variable, Typed(counter)
        body = self.block(action.detached(loop.body, layer))
        del action.locals[variable.label]
        self._spend(body, len(rounds), span)
        return (*opening, *(If(span, runs, (Assign(span, counter, value), *body)) for runs, value in rounds), *ending)

    def _counted(
        self, values: tree.Binary, layer: Layer, opening: list[Statement], ending: list[Statement]
    ) -> list[tuple[Expr, Expr]]:
        """For each round, when it runs and the loop variable's value."""
        span, ends = layer.element.span, []
        for written in (values.left, values.right):
            end = self._expressions.value(written, layer, INT).expr
            if end.sort is not INT:
                raise error(Code.E_TYPE, f"expected an Integer, found a {end.sort.name}", written.span)
            if end.op is not Op.CONST:
                opening.append(Assign(span, held := self._data.temporary("end", INT, span), end))
                end = held
            ends.append(end)
        first, last = ends
        count = FEWEST_ROUNDS if opening else last.value - first.value + 1
        self._context.spend(span, max(count, 0))
        numbers = [operation(Op.ADD, first, const(offset)) for offset in range(max(count, 0) + 1)]
        ending.append(If(span, operation(Op.LE, numbers[-1], last), (LoopLimit(span),)))
        return [(operation(Op.LE, number, last), number) for number in numbers[:-1]]

    def _spend(self, body: Block, rounds: int, span: Span) -> None:
        self._context.spend(span, rounds * sum(1 for _ in statements_in(body)))
