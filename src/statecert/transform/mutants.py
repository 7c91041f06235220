"""The small changes that mutation makes to a system, one place in the text at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any, assert_never

from statecert.base.records import record
from statecert.base.source import Span
from statecert.model.chart import Machine, Shape, State, Transition, Trigger, Varying
from statecert.model.expr import TRUE, Expr, Number, Op, const, node
from statecert.model.statements import (
    AnyOrder,
    Assign,
    Havoc,
    If,
    LoopLimit,
    Send,
    Statement,
    is_implied,
    statements_in,
)
from statecert.model.system import Role, System
from statecert.model.text import delay_text, formula_text, number_text
from statecert.transform.rewriting import Rewriting

Edit = Callable[[Expr], Expr]
NameOf = Callable[[Expr], str]

_MOST_PLACES = 100  # in one expression
_MOST_TARGETS = 8  # the nearest siblings


@record
class Mutation:
    element: str
    span: Span
    change: str
    owners: tuple[str, ...]  # the paths of the states and transitions that the place belongs to
    rewriting: Rewriting


def mutations_of(system: System, name_of: NameOf) -> list[Mutation]:
    """A definition that is used several times is changed in all its uses."""
    transitions: dict[Span, list[tuple[Transition, Machine]]] = defaultdict(list)
    statements: dict[tuple[Span, type], list[tuple[Statement, str]]] = defaultdict(list)
    temporaries = {each.term for each in system.with_role(Role.TEMPORARY)}
    for machine in system.written_machines:
        blocks = [(state.path, state.entry + state.exit) for state in machine.states]
        for transition in machine.transitions:
            blocks.append((transition.path, transition.effect))
            is_written = transition.trigger is not Trigger.INITIAL or transition.guard_span
            if is_written and not transition.is_implied and not (machine.written and _is_spread(transition, machine)):
                transitions[transition.span].append((transition, machine))
        for owner, block in blocks:
            for each in statements_in(block):
                is_added = is_implied(each) or (machine.written and _only_keeps_the_rules(each, system))
                if not (is_added or (isinstance(each, Assign) and each.target in temporaries)):
                    statements[each.span, type(each)].append((each, owner))
    found = []
    for span, uses in transitions.items():
        owners = tuple(each.path for each, _ in uses)
        for change, edit in _of_transition(*uses[0], name_of):
            found.append(Mutation(owners[0], span, change, owners, Rewriting(transition=partial(_at, span, edit))))
    for (span, kind), places in statements.items():
        owners = tuple(dict.fromkeys(owner for _, owner in places))
        for change, edit in _of_statement(places[0][0], name_of):
            found.append(
                Mutation(owners[0], span, change, owners, Rewriting(statement=partial(_at, span, edit, kind=kind)))
            )
    return sorted(found, key=lambda each: (each.span.source.name, each.span.line))


def _is_spread(transition: Transition, machine: Machine) -> bool:
    """Of SCXML: whether other parts of the translation repeat its guard or its target, and would not be changed."""
    has_last_region = any(e.source.is_hidden and e.is_implied and e.target is None for e in machine.transitions)
    is_routed = any(isinstance(e, Assign) and e.target.name.endswith("#next") for e in statements_in(transition.effect))
    return has_last_region or is_routed or transition.condition is not TRUE


def _only_keeps_the_rules(statement: Statement, system: System) -> bool:
    if isinstance(statement, Send):
        return any(system.machine[path].is_stand_in for path, _ in statement.receivers)
    return isinstance(statement, If) and not statement.span.text.startswith(("<if", "<elseif"))


def _at(
    span: Span, edit: Callable[..., Any], part: Transition | Statement, *more: Machine, kind: type = Transition
) -> Any:
    is_there = part.span == span and isinstance(part, kind)
    return edit(part, *more) if is_there and (isinstance(part, Transition) or not is_implied(part)) else part


def _field(name: str, edit: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda part, *_: replace(part, **{name: edit(getattr(part, name))})


def _deleted(*_: object) -> None:
    return None


def _of_transition(
    transition: Transition, machine: Machine, name_of: NameOf
) -> Iterator[tuple[str, Callable[..., Any]]]:
    for name, noun in (("guard", "guard"), ("condition", "trigger")):
        condition = getattr(transition, name)
        if condition is not TRUE and transition.guard_span:
            yield from ((change, _field(name, edit)) for change, edit in _of_condition(condition, noun, name_of))
    for factor in (2, Fraction(1, 2)) if transition.delay else ():
        old, new = (delay_text(each or Fraction(0)) for each in (transition.delay, _scaled(factor, transition.delay)))
        yield f"change the timer from {old} to {new}", _field("delay", partial(_scaled, factor))
    if transition.trigger is Trigger.INITIAL:
        return
    for sibling in _other_targets(transition, machine):
        yield f"retarget to {sibling.name}", partial(_retargeted, sibling.name)
    yield "delete the transition", _deleted


def _scaled(factor: Number, delay: Fraction | Varying | None) -> Fraction | Varying | None:
    if isinstance(delay, Varying):
        return Varying(node(Op.MUL, delay.seconds, const(factor)), f"{number_text(factor)} * ({delay.text})")
    return delay and delay * factor


def _other_targets(transition: Transition, machine: Machine) -> list[State]:
    target = transition.target
    parent = machine.lineage[target][-2] if target else None
    if target is None or parent is None or parent.shape is Shape.PARALLEL:
        return []
    enterable = [
        each for each in parent.children if each.shape is Shape.PLAIN and (machine.decisions[each] or not each.children)
    ]
    enterable += [each for each in parent.children if each.shape is Shape.PARALLEL]
    others = [each for each in enterable if each is not target and not each.is_implicit]
    return sorted(others, key=lambda each: abs(parent.children.index(each) - parent.children.index(target)))[
        :_MOST_TARGETS
    ]


def _retargeted(name: str, transition: Transition, machine: Machine) -> Transition:
    siblings = machine.lineage[transition.target][-2].children if transition.target else ()
    return replace(
        transition, target=next((each for each in siblings if each.name == name), transition.target), history=None
    )


def _of_statement(statement: Statement, name_of: NameOf) -> Iterator[tuple[str, Callable[..., Any]]]:
    match statement:
        case Assign():
            yield f"drop the assignment to {name_of(statement.target)}", _deleted
            yield from ((change, _field("value", edit)) for change, edit in _of_expression(statement.value, name_of))
        case Send():
            yield f"drop the send of {statement.event.rpartition('::')[2]}", _deleted
        case If():
            edits = (
                () if statement.condition.op is Op.CONST else _of_condition(statement.condition, "condition", name_of)
            )
            yield from ((change, _field("condition", edit)) for change, edit in edits)
        case Havoc() | LoopLimit() | AnyOrder():
            pass
        case _:
            assert_never(statement)


def _of_condition(condition: Expr, noun: str, name_of: NameOf) -> Iterator[tuple[str, Edit]]:
    yield f"drop the {noun}", lambda _: TRUE
    yield f"negate the {noun}", partial(node, Op.NOT)
    for position, conjunct in enumerate(condition.args if condition.op is Op.AND else ()):
        yield (
            f"drop {formula_text(conjunct, name_of)} from the {noun}",
            partial(_edited, (position,), conjunct.op, lambda _: TRUE),
        )
    yield from _of_expression(condition, name_of)


def _of_expression(expression: Expr, name_of: NameOf) -> Iterator[tuple[str, Edit]]:
    for path, part, around in islice(_places(expression, (), expression), _MOST_PLACES):
        edits: list[Edit] = []
        if part.op in (Op.LT, Op.LE):
            edits, around = [lambda found: node(Op.LE if found.op is Op.LT else Op.LT, *found.args)], part
        elif part.op is Op.CONST and part.sort.is_numeric:
            edits = [partial(_shifted, step) for step in (1, -1)]
        for edit in edits:
            changed = edit(part) if around is part else _edited(path[-1:], part.op, edit, around)
            change = f"change {formula_text(around, name_of)} to {formula_text(changed, name_of)}"
            yield change, partial(_edited, path, part.op, edit)


def _shifted(step: int, number: Expr) -> Expr:
    return const(number.value + step, number.sort) if number.sort.is_numeric else number


def _places(part: Expr, path: tuple[int, ...], parent: Expr) -> Iterator[tuple[tuple[int, ...], Expr, Expr]]:
    yield path, part, parent
    for position, arg in enumerate(part.args):
        yield from _places(arg, (*path, position), part)


def _edited(path: tuple[int, ...], op: Op, edit: Edit, expression: Expr) -> Expr:
    """Another use of the definition may have folded its constants differently, and is then left as it is."""
    if not path:
        return edit(expression) if expression.op is op else expression
    args = [
        _edited(path[1:], op, edit, arg) if position == path[0] else arg for position, arg in enumerate(expression.args)
    ]
    return node(expression.op, *args, value=expression.value) if args else expression
