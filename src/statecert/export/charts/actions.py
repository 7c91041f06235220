"""The statements of an action, as SysML and as a diagram's label."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import assert_never

from statecert.export.charts.naming import Naming
from statecert.export.charts.terms import Terms
from statecert.frontend.behaviour.loops import FEWEST_ROUNDS, MOST_ROUNDS
from statecert.model.chart import Machine, Signal
from statecert.model.expr import FALSE, INT, Expr, Op, const, default_value, variables_of, walk
from statecert.model.statements import (
    AnyOrder,
    Assign,
    Block,
    Havoc,
    If,
    LoopLimit,
    Opaque,
    Send,
    Statement,
    as_written,
    read_by,
    statements_in,
)
from statecert.model.system import Role, System


def indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def braced(head: str, lines: Sequence[str]) -> list[str]:
    return [f"{head} {{", *indented(lines), "}"] if lines else [f"{head} {{ }}"]


def on_one_line(lines: Sequence[str]) -> str:
    return " ".join(line.strip() for line in lines)


def _is_limit(statement: object) -> bool:
    return isinstance(statement, If) and any(isinstance(each, LoopLimit) for each in statement.when_true)


def _rounds_of(condition: Expr) -> int:
    numbers = [abs(part.value) for part in walk([condition]) if part.op is Op.CONST and part.sort is INT]
    return int(max([FEWEST_ROUNDS, *(number + 1 for number in numbers if number < MOST_ROUNDS)]))


class ActionWriter:
    def __init__(self, system: System, names: Naming, terms: Terms) -> None:
        self._system, self._names, self._terms = system, names, terms
        self._temporaries = {each.term for each in system.with_role(Role.TEMPORARY)}
        havocs = (each for each in system.statements() if isinstance(each, Havoc))
        self._lows = {each.target: int(each.low) for each in havocs if each.low is not None}
        self.opaque: dict[str, None] = {}
        self.routes: dict[
            str, str
        ] = {}  # for each port that is closed to the environment, the port that is connected to it
        self.declared: list[str] = []  # the actions that are too much for a label

    def port(self, machine: Machine, path: str) -> str:
        return self._names.once((machine, path), path.rpartition(".")[2].strip("'"))

    def route(self, inlet: str) -> str:
        return self.routes.setdefault(inlet, self._names.once(("route", inlet), f"to_{inlet.strip(chr(39))}"))

    def _opaque_names(self, action: Opaque) -> list[str]:
        given = [self._names.once(("action", name), name) for name in action.name.split(" and ") if name]
        self.opaque |= dict.fromkeys(given)
        return given

    def body(self, block: Block) -> list[str]:
        """The lines between the braces of a SysML action."""
        touched = (
            term
            for each in statements_in(block)
            for term in variables_of(*read_by(each), *([each.target] if isinstance(each, Assign | Havoc) else []))
        )
        lines = [
            f"attribute {self._names.variable(term)} : {self.type_of(term)} := {self._any_value(term)};"
            for term in dict.fromkeys(touched)
            if term in self._temporaries
        ]
        return lines + self._sequence(block)

    def _any_value(self, term: Expr) -> str:
        return self._terms.expression(const(self.least(term) or default_value(term.sort), term.sort))

    def least(self, term: Expr) -> int | None:
        """SysML bounds an arbitrary value only by the type of what holds it."""
        return self._lows.get(term)

    def type_of(self, term: Expr) -> str:
        least = self.least(term) if term.sort is INT else None
        return self._terms.type_name(term.sort) if least is None else "Positive" if least else "Natural"

    def _sequence(self, block: Block) -> list[str]:
        steps = self._steps(block)
        return [f"then {line}" if n and not i else line for n, step in enumerate(steps) for i, line in enumerate(step)]

    def _steps(self, block: Block) -> Iterator[list[str]]:
        text = self._terms.expression
        runs = [(statement, len(list(copies))) for statement, copies in groupby(block)]
        while runs:
            statement, count = runs.pop(0)
            match statement:
                case Opaque():
                    yield from ([f"action : {each};"] for each in self._opaque_names(statement))
                    yield from self._steps(statement.when_true)
                case If():
                    yield from self._conditional(statement, count, runs)
                case Assign():
                    yield [f"assign {text(statement.target)} := {text(statement.value)};"]
                case Havoc():
                    yield [f"action {{ out {self._names.once('output', 'anyValue')} = {text(statement.target)}; }}"]
                case Send():
                    yield from ([f"{line};"] for line in self._sends(statement, "send new {}({})"))
                case AnyOrder():  # only in a picture: the other notations have made a choice of it
                    yield from self._steps(statement.orders[0] * count)
                case LoopLimit():  # the loop around it says it all
                    pass
                case _:
                    assert_never(statement)

    def _conditional(self, statement: If, count: int, runs: list[tuple[Statement, int]]) -> Iterator[list[str]]:
        """Takes the limit of an unrolled loop from the runs that follow."""
        condition, head = statement.condition, "while" if _is_limit(statement) else "if"
        if condition is FALSE or (condition.op is Op.CONST and not _is_limit(statement)):
            yield from self._steps((statement.when_true if condition.value else statement.when_false) * count)
            return
        if runs and _is_limit(runs[0][0]) and count == _rounds_of(condition):
            head, count = "while", runs.pop(0)[1]
        lines = braced(f"{head} {self._terms.expression(condition)}", self._sequence(statement.when_true))
        if statement.when_false:
            lines += braced(f"{lines.pop()} else", self._sequence(statement.when_false))
        yield from [lines] * count

    def _sends(self, send: Send, form: str) -> Iterator[str]:
        names, system = self._names, self._system
        fields = ", ".join(f"{names.variable(term)} = {self._terms.expression(value)}" for term, value in send.payload)
        sent = form.format(names[system.event[send.event]], fields)
        for path, port in send.receivers:
            machine, signal = system.machine[path], Signal(send.event, port)
            heard = (each for each in machine.transitions if each.signal and each.signal.port == port)
            if port and any(system.accepts(each, signal) for each in heard):
                yield f"{sent} via {self.route(self.port(machine, port))}"
            else:
                yield f"{sent} to {'self' if len(system.machines) == 1 else names[machine.top.children[0]]}"
        yield from [] if send.receivers else [sent]

    def label(self, block: Block, owner: str) -> str:
        """Plain steps with commas between them. Anything more is declared as an action, and named here."""
        steps: list[str] = []
        block = block if self._names.plain else as_written(block)  # a picture is not read back
        assigned = {each.target for each in block if isinstance(each, Assign)}
        are_plain = (
            isinstance(each, Assign | Send) or (isinstance(each, Opaque) and not each.when_true) for each in block
        )
        if not all(are_plain) or assigned & self._temporaries:
            written = on_one_line(braced("action", self.body(block)))
            if not self._names.plain:
                return written.removeprefix("action ")
            name = self._names.claim(owner)
            self.declared.append(written.replace("action", f"action {name}", 1))
            return name
        for each in block:
            if isinstance(each, Assign):
                steps.append(f"{self._terms.expression(each.target)} = {self._terms.expression(each.value)}")
            elif isinstance(each, Opaque):
                steps += self._opaque_names(each)
            elif isinstance(each, Send):
                steps += self._sends(each, "send {}({})" if each.payload else "send {}")
        return ", ".join(steps)
