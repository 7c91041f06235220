"""The model as JSON, for other programs. docs/diagrams.md describes it."""

import json
from pathlib import PurePath
from typing import Any, assert_never

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.export.formats import Export, Request
from statecert.model.chart import Machine, Signal, State, Transition, Varying
from statecert.model.expr import BOOL, INT, Expr, Fact, Number, Op, Sort, fold, is_felt
from statecert.model.statements import AnyOrder, Assign, Block, Havoc, If, LoopLimit, Opaque, Send, Statement
from statecert.model.system import Assumption, System
from statecert.model.text import number_text

Json = dict[str, Any]
_MOST_NODES = 100_000


def export(request: Request) -> Export:
    system = request.system
    model = {
        "schema": 1,
        "name": system.name,
        "untimed": system.untimed,
        "start_order": system.start_order,
        "attributes": [
            {
                **_typed(each.term),
                "role": each.role.name.lower(),
                "initial": _term(each.initial) if each.initial else None,
                "ranges": list(map(_term, each.ranges)),
                "unit": each.unit,
                "unchosen": each.is_unchosen,
            }
            for each in system.attributes
        ],
        "events": [
            {
                "id": each.path,
                "name": each.name,
                "specializes": each.generals,
                "fields": list(map(_typed, each.fields)),
                "ranges": list(map(_term, each.ranges)),
            }
            for each in system.events
        ],
        "machines": [_machine(each) for each in system.machines],
        "rendezvous": [
            {"event": each.event, "machines": [m.path for m in each.machines], "frame": each.is_frame}
            for each in system.rendezvous
        ],
        "fairness": [_assumption(each, system) for each in system.fairness],
        "assumptions": [_assumption(each, system) for each in system.assumptions],
        "properties": [
            {
                "id": each.id,
                "logic": each.logic.value,
                "text": each.text,
                "formula": _term(each.formula, system),
                "requirements": each.requirements,
                "description": each.description,
                "undecided": each.undecidable,
                "unprovable": each.unprovable,
                **_place(each.span),
            }
            for each in system.properties
        ],
        "requirements": [{"id": r.id, "text": r.text, "parents": r.parents} for r in request.project.requirements],
        "links": [
            {"requirement": each.requirement, "element": each.element and each.element.path} for each in system.links
        ],
    }
    return Export(json.dumps(model, indent=2, ensure_ascii=False) + "\n")


def _place(span: Span) -> Json:
    return {"file": PurePath(span.source.name).name, "line": span.line}


def _number(value: Number | None) -> str | None:
    """As text, since JSON's numbers are not exact."""
    return None if value is None else number_text(value)


def _type(sort: Sort) -> Json:
    return {"type": sort.name} | ({"literals": sort.literals} if sort.literals else {})


def _typed(term: Expr) -> Json:
    return {"id": term.name, **_type(term.sort)}


def _term(root: Expr, system: System | None = None) -> Json:
    """Only a formula needs the system."""

    def combine(part: Expr, operands: list[Json]) -> Json:
        if part.op is Op.VAR:
            return {"variable": part.name}
        if system and part.op is Op.ATOM and part.value[0] is Fact.DELIVERED_TO:
            machine, event = system.delivered(part)
            return {"fact": "delivered_to", "of": event.path, "machine": machine.path}
        if part.op is Op.ATOM:
            return {"fact": part.value[0].name.lower(), "of": part.name}
        if part.op is Op.CONST:
            sort = part.sort
            value = (
                sort.literals[part.value]
                if sort.literals
                else part.value
                if sort in (BOOL, INT)
                else _number(part.value)
            )
            return {"type": sort.name, "value": value}
        if (window := part.value) is None or is_felt(part):
            return {"op": part.op.name.lower(), "args": operands}
        if part.op is Op.WITHIN and window.is_deadline:
            return {"op": f"within_{window.measure.value}", "args": operands, "bound": _number(window.high)}
        ends = {
            "from": _number(window.low),
            "below" if window.is_strict else "to": window.high and _number(window.high),
        }
        return {"op": part.op.name.lower(), "args": operands, "window": {"in": window.measure.value, **ends}}

    if fold(root, lambda _, sizes: 1 + sum(sizes), dict[Expr, int]()) > _MOST_NODES:
        raise error(Code.E_LIMIT, f"an expression has more than {_MOST_NODES:,} parts when it is written out")
    return fold(root, combine, {})


def _assumption(assumption: Assumption, system: System) -> Json:
    return {"text": assumption.text, "formula": _term(assumption.formula, system)}


def _block(block: Block) -> list[Json]:
    return list(map(_statement, block))


def _statement(statement: Statement) -> Json:
    match statement:
        case Assign(_, target, value):
            return {"do": "assign", "target": target.name, "value": _term(value)}
        case Havoc(_, target, low, high):
            return {"do": "choose", "target": target.name, "low": _number(low), "high": _number(high)}
        case Opaque(name=name, when_true=outputs):
            return {"do": "opaque", "name": name, "outputs": _block(outputs)}
        case If(_, condition, when_true, when_false):
            return {"do": "if", "condition": _term(condition), "then": _block(when_true), "else": _block(when_false)}
        case Send(_, event, payload, receivers):
            fields = {field.name: _term(value) for field, value in payload}
            to = [{"machine": machine, "port": port} for machine, port in receivers]
            return {"do": "send", "event": event, "payload": fields, "to": to}
        case AnyOrder(_, orders):
            return {"do": "any_order", "orders": list(map(_block, orders))}
        case LoopLimit():
            return {"do": "loop_limit"}
        case _:
            assert_never(statement)


def _signal(signal: Signal) -> Json:
    return {"event": signal.event, "port": signal.port}


def _machine(machine: Machine) -> Json:
    return {
        "id": machine.path,
        "name": machine.name,
        "ordered": machine.is_ordered,
        "queue": machine.capacity,
        "queue_declared": machine.declared_capacity is not None,
        "external": list(map(_signal, machine.external)),
        "states": [_state(machine, each) for each in machine.states],
        "transitions": [_transition(each) for each in machine.transitions],
    }


def _state(machine: Machine, state: State) -> Json:
    line = machine.lineage[state]
    return {
        "id": state.path,
        "name": state.name,
        "parent": line[-2].path if len(line) > 1 else None,
        "kind": state.shape.name.lower(),
        "final": state.is_final,
        "implicit": state.is_implicit,
        "action": state.is_action,
        "entry": _block(state.entry),
        "do": _block(state.ongoing),
        "exit": _block(state.exit),
        "activities": state.activities,
        "defers": state.defers,
        **_place(state.span),
    }


def _transition(transition: Transition) -> Json:
    return {
        "id": transition.path,
        "name": transition.name if transition.is_named else None,
        "source": transition.source.path,
        "target": transition.target.path if transition.target else None,
        "trigger": transition.trigger.name.lower(),
        "signal": _signal(transition.signal) if transition.signal else None,
        "condition": _term(transition.condition),
        "seconds": None if isinstance(transition.delay, Varying) else _number(transition.delay),
        **({"length": _term(transition.delay.seconds)} if isinstance(transition.delay, Varying) else {}),
        "repeats": transition.repeats,
        "guard": _term(transition.guard),
        "awaits_completion": transition.awaits_completion,
        "else": transition.is_else,
        "priority": _number(transition.priority),
        "joins": transition.joins,
        "history": transition.history.name.lower() if transition.history else None,
        "effect": _block(transition.effect),
        **_place(transition.span),
    }
