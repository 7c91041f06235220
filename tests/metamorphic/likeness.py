"""Whether two systems are the same but for their names, so that they must have the same verdicts."""

from dataclasses import fields, is_dataclass

from statecert.base.source import Span
from statecert.model.chart import Machine, State, Transition
from statecert.model.expr import Expr, Fact, Op, Sort
from statecert.model.statements import Send
from statecert.model.system import System

# These only go into messages. Every other field counts, also one that is added later.
_WORDING = {"id", "name", "span", "guard_span", "text", "description", "remark", "premises", "is_named", "activities"}


def key_of(claim):
    """The same in each spelling. Formulas are numbered through the whole project, but never respelt."""
    return f"{claim.logic.value} {claim.text}" if claim.id.startswith(("LTL-", "CTL-", "COMPLETE-")) else claim.id


def shape_of(system):
    """Plain data, in which each path is replaced by a number, one to one."""
    return _Shape(system).of(system)


class _Shape:
    def __init__(self, system):
        ports = [each.signal.port for each in system.transition.values() if each.signal]
        ports += [port for each in system.statements() if isinstance(each, Send) for _, port in each.receivers]
        ports += [each.port for machine in system.machines for each in machine.external]
        self._paths = {*system.state, *system.transition, *system.machine, *system.event, *filter(None, ports)}
        self._numbers, self._known = {}, {}

    def _number(self, *key):
        return key[0], self._numbers.setdefault(key, len(self._numbers))

    def of(self, value):
        match value:
            case str():
                return self._number("path", value) if value in self._paths else value
            case Span():
                return None
            case Expr():
                return self._known.get(value) or self._known.setdefault(value, self._expression(value))
            case Sort():
                return value.literals or value.name
            case State() | Transition() | Machine() if value in self._known:
                return self.of(value.path)
            case tuple():
                return tuple(map(self.of, value))
            case _ if is_dataclass(value):
                self._known[value] = None
                names = (each.name for each in fields(value) if each.name not in _WORDING)
                return type(value), {name: self.of(self._in_order(value, name)) for name in names}
        return value

    def _expression(self, term):
        if term.op is Op.VAR:
            return self._number("variable", term.name), self.of(term.sort)
        if term.op is Op.ATOM and term.value[0] is Fact.DELIVERED_TO:
            return term.value[0], self.of(tuple(term.name.split("#")))
        return term.op, self.of(term.sort), self.of(term.value), self.of(term.args)

    def _in_order(self, owner, name):
        """Sorts what has no order that matters."""
        value, last = getattr(owner, name), len(self._numbers)
        match owner, name:
            case Machine(), "transitions":
                return tuple(sorted(value, key=lambda each: each.name if each.is_named else ""))
            case Machine(), "external":
                return tuple(sorted(value, key=lambda each: self._numbers.get(("path", each.event), last)))
            case System(), "attributes":
                return tuple(sorted(value, key=lambda each: self._numbers.get(("variable", each.term.name), last)))
            case System(), "events":
                return tuple(sorted(value, key=lambda each: self._numbers.get(("path", each.path), last)))
            case System(), "properties":
                return tuple(sorted(value, key=key_of))
        return value
