"""`--export python`: a module that executes the system."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from statecert.base.diagnostics import Code, error
from statecert.export.formats import Export, Request
from statecert.export.identifiers import UnicodeIdentifiers
from statecert.export.python.actions import Actions, Function
from statecert.export.python.terms import Terms, literal, tuple_of
from statecert.export.templates import render
from statecert.model.chart import Machine, Shape, State, Transition, Trigger, Varying
from statecert.model.expr import REAL, TRUE, Expr, Op, Value, default_value
from statecert.model.system import Role, System
from statecert.simulate.naming import Directory, Names
from statecert.simulate.playback import first_values
from statecert.simulate.values import some_values


@dataclass(frozen=True)
class Record:
    """A dataclass of the module."""

    name: str
    comment: str
    fields: Sequence[str]
    logged: Mapping[str, str]  # what a log calls each field
    ranges: Sequence[str] = ()


def export(request: Request) -> Export:
    text = _Module(request.system).text()
    try:
        compile(text, "export", "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as failure:
        message = f"Python cannot compile the module, as an action or an expression is nested too deep: {failure}"
        raise error(Code.E_LIMIT, message, request.system.span) from None
    return Export(text)


def _prose(text: str) -> str:
    """For a comment or a docstring."""
    return text.encode("unicode_escape").decode().replace('"', "'")


class _Module:
    def __init__(self, system: System) -> None:
        self._system, self._names = system, Names(system)
        self._terms = Terms(self._names)
        self._actions = Actions(self._names, self._terms)
        self._units = {each.term: each.unit for each in system.attributes}
        self._method_names = UnicodeIdentifiers(lambda _: False)

    def text(self) -> str:
        system, names, terms = self._system, self._names, self._terms
        inputs = system.with_role(Role.INPUT)
        ranges = [limit for each in inputs for limit in each.ranges]
        held = some_values(names.inputs.name, ranges, {})
        blank = {term: default_value(term.sort) for term in names.variables.name}
        self._actions.function("first", "values", list(self._first_values(held)) or ["pass"])
        states = [self._state(machine, each) for machine in system.machines for each in machine.states[1:]]
        transitions = [
            self._transition(machine, each)
            for each, machine in names.machine_of.items()
            if each.source is not machine.top
        ]
        return render(
            "python.j2",
            prose=_prose,
            literal=literal,
            system=system,
            members=[(terms.state[each], name) for each, name in names.states.name.items()],
            enumerations=[
                (name, list(zip(terms.members[sort], sort.literals, strict=True)))
                for sort, name in terms.enumeration.items()
            ],
            events=[
                self._record(name, f"The event {each.name}.", names.fields(each), None, each.ranges)
                for each, name in terms.event.items()
            ],
            inputs=self._record("Inputs", "What the environment sets.", names.inputs, held, ranges),
            variables=self._record("Variables", "What the actions assign.", names.variables, blank, ()),
            hooks=self._actions.hooks,
            functions=self._actions.functions,
            machines=[(names.machines.name[each], self._named(each.states[1]), each) for each in system.starters],
            states=states,
            transitions=transitions,
            steps=render("python_steps.j2"),
            running=render("python_system.j2"),
            methods=list(self._methods()),
        )

    def _record(
        self, name: str, comment: str, own: Directory[Expr], values: Mapping[Expr, Value] | None, ranges: Sequence[Expr]
    ) -> Record:
        terms, fields = self._terms, []
        for term in own.name:
            first = f" = {terms.value(values[term], term.sort)}" if values else ""
            unit = f"  # in {_prose(unit)}" if (unit := self._units.get(term)) else ""
            fields.append(f"{terms.attribute[term]}: {terms.type_of(term.sort)}{first}{unit}")
        logged = {terms.attribute[term]: spelling for term, spelling in own.name.items()}
        return Record(name, comment, fields, logged, [terms.code(each, holder="self") for each in ranges])

    def _first_values(self, inputs: Mapping[Expr, Value]) -> Iterator[str]:
        terms, variables = self._terms, self._system.with_role(Role.VARIABLE)
        open_ones = first_values(self._system, inputs)
        for each in self._system.initialised:
            if each.initial:
                yield f"{terms.target(each.term)} = {terms.code(each.initial, each.term.sort)}"
            else:
                place, name = terms.place(each.term), self._names.variables.name[each.term]
                comment, output = "The model gives this no first value.", (each.term, open_ones[each.term])
                yield f"{place} = {self._actions.hook(f'first {name}', None, comment, [output])}"
        for each in variables:
            if each.ranges or not each.initial:
                tests = [" and ".join(f"({terms.code(limit)})" for limit in each.ranges)] if each.ranges else []
                name = literal(self._names.variables.name[each.term])
                yield f"step.output({', '.join((name, terms.place(each.term), *tests))})"

    def _named(self, state: State) -> str:
        """The state that wraps a machine is not in the module."""
        return f"State.{self._terms.state[state]}" if state in self._terms.state else "None"

    def _state(self, machine: Machine, state: State) -> tuple[str, list[str]]:
        actions, name = self._actions, self._names.states.name[state]
        parts = [self._named(machine.lineage[state][-2])]
        parts += [f'kind="{state.shape.name.lower()}"'] if state.shape is not Shape.PLAIN else []
        parts += ["remembers=True"] if state in machine.remembered else []
        begun, ended = (
            [
                actions.hook(f"{verb} {each}", machine, f"{verb.title()}s the do action {each}.")
                for each in state.activities
            ]
            for verb in ("start", "stop")
        )
        for role, body in (
            ("entry", [*actions.lines(state.entry, machine), *begun]),
            ("exit", [*ended, *actions.lines(state.exit, machine)]),
            ("ongoing", actions.lines(state.ongoing, machine)),
        ):
            parts += [f"{role}={actions.function(role, name, body)}"] if body else []
        deferred = [name for each, name in self._terms.event.items() if any(map(each.is_a, state.defers))]
        parts += [f"defers={tuple_of(deferred)}"] if deferred else []
        return self._named(state), parts

    def _transition(self, machine: Machine, transition: Transition) -> list[str]:
        terms, actions, name = self._terms, self._actions, self._names.transitions.name[transition]
        accepted = [terms.event[each] for each in terms.accepted(transition)]
        event, source = " | ".join(accepted) or "None", self._named(transition.source)
        parts = [literal(name), f'"{transition.trigger.name.lower()}"', source]
        parts += [self._named(transition.target)] if transition.target else []
        parts += [f"scope={self._named(machine.scope(transition))}"]
        parts += [f"accepts={tuple_of(accepted)}"] if accepted else []
        parts += [f"port={literal(transition.signal.port)}"] if transition.signal and transition.signal.port else []
        if isinstance(transition.delay, Varying):
            parts.append(f"delay=lambda step: max({terms.code(transition.delay.seconds, REAL)}, Fraction(0))")
        elif transition.delay is not None:
            parts.append(f"delay={terms.seconds(transition.delay)}")
        parts += [f"{flag}=True" for flag in ("repeats", "awaits_completion") if getattr(transition, flag)]
        parts += [f'history="{transition.history.name.lower()}"'] if transition.history else []
        peers = (machine.decisions if transition.is_decision else machine.leaving)[transition.source]
        if rank := sorted({each.rank for each in peers}).index(transition.rank):
            parts.append(f"rank={rank}")
        for role, test in (("when", transition.condition), ("guard", transition.guard)):
            if test is not TRUE:
                parts.append(f"{role}={actions.function(role, name, _returning(test, terms), event)}")
        if body := actions.lines(transition.effect, machine):
            parts.append(f"effect={actions.function('effect', name, body, event)}")
        return parts

    def _methods(self) -> Iterator[Function]:
        names, terms = self._names, self._terms
        for stimulus, name in names.arrivals.name.items():
            assert stimulus.signal is not None
            event, port = self._system.event[stimulus.signal.event], stimulus.signal.port
            fields = [terms.attribute[each] for each in event.fields]
            typed = (f"{own}: {terms.type_of(each.sort)}" for own, each in zip(fields, event.fields, strict=True))
            receivers = [names.machines.name[each] for each in stimulus.machines]
            arguments = [literal(name), f"{terms.event[event]}({', '.join(fields)})", tuple_of(map(literal, receivers))]
            yield Function(
                self._method_names.claim(f"send {name}"),
                ", ".join(("self", *typed)),
                "bool",
                [f"return self._deliver({', '.join([*arguments, *([literal(port)] if port else [])])})"],
                f"Delivers {name} to {' and '.join(receivers)}. Returns whether that fired a transition.",
            )
        for transition, name in names.transitions.name.items():
            if transition.trigger is Trigger.UNSCHEDULED:
                comment = f"The model does not say when {name} fires: call this. Returns whether it was enabled."
                body = [f"return self._fire_unscheduled({literal(name)})"]
                yield Function(self._method_names.claim(f"fire {name}"), "self", "bool", body, comment)


def _returning(test: Expr, terms: Terms) -> list[str]:
    whole = f"return {terms.code(test)}"
    if len(whole) <= 116 or test.op not in (Op.AND, Op.OR):
        return [whole]
    parts = [
        f"({terms.code(each)})" if each.op in (Op.AND, Op.OR, Op.IMPLIES, Op.ITE) else terms.code(each)
        for each in test.args
    ]
    return ["return (", f"    {parts[0]}", *(f"    {test.op.name.lower()} {each}" for each in parts[1:]), ")"]
