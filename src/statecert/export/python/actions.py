"""Guards and actions as Python functions, and the hooks that those call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import assert_never

from statecert.export.identifiers import UnicodeIdentifiers
from statecert.export.python.terms import Terms, literal
from statecert.model.chart import Machine
from statecert.model.expr import TRUE, Expr, Value
from statecert.model.statements import AnyOrder, Assign, Havoc, If, LoopLimit, Opaque, Send, Statement
from statecert.model.system import Role
from statecert.simulate.choices import sample_values
from statecert.simulate.naming import Names

_INDENT = "    "


@dataclass(frozen=True)
class Function:
    name: str
    parameters: str
    result: str
    body: Sequence[str]
    comment: str | None = None


class Actions:
    def __init__(self, names: Names, terms: Terms) -> None:
        self._names, self._terms, self._system = names, terms, names.system
        self._hook_names = terms.identifiers("inputs", "now", "sent")
        self._function_names = UnicodeIdentifiers(lambda _: False)
        self._temporaries = {each.term for each in self._system.with_role(Role.TEMPORARY)}
        self._hooks: dict[object, Function] = {}
        self.functions: list[Function] = []

    @property
    def hooks(self) -> list[Function]:
        return list(self._hooks.values())

    def function(self, kind: str, owner: str, body: Sequence[str], event: str = "", comment: str | None = None) -> str:
        name = f"_{self._function_names.claim(f'{kind} {owner}')}"
        parameters = f"step: _Step, event: {event}" if event else "step: _Step"
        self.functions.append(
            Function(name, parameters, "bool" if kind in ("guard", "when") else "None", body, comment)
        )
        return name

    def hook(self, wish: str, machine: Machine | None, comment: str, outputs: Sequence[tuple[Expr, Value]] = ()) -> str:
        """The call. Each output has the value that the hook gives until it is overridden."""
        key = wish, machine, tuple(outputs)
        if key not in self._hooks:
            owner = self._names.machines.name[machine] if machine and len(self._system.machines) > 1 else ""
            types = ", ".join(self._terms.type_of(term.sort) for term, _ in outputs)
            values = ", ".join(self._terms.value(value, term.sort) for term, value in outputs)
            self._hooks[key] = Function(
                self._hook_names.claim(f"{owner} {wish}"),
                "self",
                f"tuple[{types}]" if len(outputs) > 1 else types or "None",
                [f"return {values}"] if outputs else [],
                comment + f" Gives {', '.join(self._name_of(term) for term, _ in outputs)}." * bool(outputs),
            )
        return f"step.hooks.{self._hooks[key].name}()"

    def _name_of(self, term: Expr) -> str:
        return self._names.variables.name.get(term) or self._names.inputs.name.get(term) or self._terms.place(term)

    def lines(self, block: Sequence[Statement], machine: Machine) -> list[str]:
        found: list[str] = []
        for statement, copies in groupby(block):  # an unrolled loop repeats one statement
            own, count = list(self._statement(statement, machine)), len(list(copies))
            found += own if count == 1 else [f"for _ in range({count}):", *_indented(own)]
        return found

    def _statement(self, statement: Statement, machine: Machine) -> Iterator[str]:
        terms = self._terms
        match statement:
            case Assign():
                yield f"{terms.target(statement.target)} = {terms.code(statement.value, statement.target.sort)}"
            case Havoc():
                yield from self._havoc(statement, machine)
            case Opaque():
                havocs = [each for each in statement.when_true if isinstance(each, Havoc)]
                yield from self._outputs(statement.name, machine, f"The opaque action {statement.name}.", havocs)
                yield from self.lines([each for each in statement.when_true if each not in havocs], machine)
            case If():
                yield from self._if(statement, machine)
            case AnyOrder():
                yield from self.lines(statement.orders[0], machine)
            case Send():
                yield self._send(statement)
            case LoopLimit():
                yield 'raise StepError("a loop runs past the limit to which it was verified")'
            case _:
                assert_never(statement)

    def _havoc(self, havoc: Havoc, machine: Machine) -> Iterator[str]:
        terms, target = self._terms, havoc.target
        if target in self._temporaries:
            yield from (f"{terms.place(target)} = {terms.value(_some_value(havoc), target.sort)}", self._noted(havoc))
        else:
            wish = f"output {self._name_of(target)}"
            yield from self._outputs(wish, machine, "An output that the model leaves open.", [havoc])

    def _if(self, statement: If, machine: Machine) -> Iterator[str]:
        when_true = self.lines(statement.when_true, machine)
        if statement.condition is TRUE:
            yield from when_true
        elif statement.condition.args or statement.condition.value is not False or statement.when_false:
            yield from (f"if {self._terms.code(statement.condition)}:", *_indented(when_true))
            if when_false := self.lines(statement.when_false, machine):
                yield from ("else:", *_indented(when_false))

    def _outputs(self, wish: str, machine: Machine, comment: str, havocs: Sequence[Havoc]) -> Iterator[str]:
        call = self.hook(wish, machine, comment, [(each.target, _some_value(each)) for each in havocs])
        yield f"{', '.join(self._terms.target(each.target) for each in havocs)} = {call}" if havocs else call
        yield from map(self._noted, havocs)

    def _noted(self, havoc: Havoc) -> str:
        place, sort = self._terms.place(havoc.target), havoc.target.sort
        bounds = ((">=", havoc.low), ("<=", havoc.high))
        tests = [f"{place} {sign} {self._terms.value(end, sort)}" for sign, end in bounds if end is not None]
        arguments = literal(self._name_of(havoc.target)), place, " and ".join(tests)
        return f"step.output({', '.join(filter(None, arguments))})"

    def _send(self, send: Send) -> str:
        terms, system = self._terms, self._system
        fields = (f"{terms.attribute[field]}={terms.code(value, field.sort)}" for field, value in send.payload)
        event = f"{terms.event[system.event[send.event]]}({', '.join(fields)})"
        receivers = (
            f"({literal(self._names.machines.name[system.machine[path]])}, {literal(port) if port else None})"
            for path, port in send.receivers
        )
        return f"step.send({', '.join((event, *receivers))})"


def _some_value(havoc: Havoc) -> Value:
    return sample_values(havoc.target.sort, havoc.low, havoc.high)[0]


def _indented(lines: Sequence[str]) -> list[str]:
    return [_INDENT + each for each in lines or ["pass"]]
