"""Ties each declared fault to the machines and events that it is about."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.frontend.behaviour.environment import Environment
from statecert.frontend.behaviour.mishaps import Mishaps, items_struck_by
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.faults import Declared, owner_in, subject_of
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic import terms
from statecert.model.chart import Signal
from statecert.model.faults import ON_MESSAGES, Delivery, Fault, Hypothesis, Mode
from statecert.model.system import Attribute, Role


class FaultReader:
    def __init__(
        self,
        reach: Reach,
        expressions: Expressions,
        environment: Environment,
        external: dict[Instance, tuple[Signal, ...]],
        mishaps: Mishaps,
    ) -> None:
        self._reach, self._data, self._environment = reach, expressions.data, environment
        self._external, self._mishaps, self._events = external, mishaps, expressions.events
        self._taken: dict[Delivery, str] = {}
        self._found: dict[str, Fault] = {}
        for name, declared in reach.faults.declared.items():
            with reach.world.ledger.reading():
                self._found[name] = replace(self._tied(declared), causes=tuple(self._causes(declared)))
        with reach.world.ledger.reading():
            self._check_causes()

    def _tied(self, declared: Declared) -> Fault:
        fault, survey, on = declared.fault, self._reach.survey, declared.on
        if fault.mode is Mode.SILENT:
            machines = survey.machines_in(declared.target or declared.holder)
            if not machines and fault.name not in self._mishaps.struck:
                hint = "name a part that holds a machine, or put a fault on its outputs"
                raise error(Code.E_DIRECTIVE, f"{fault.target} takes no steps of its own", on.span, hint)
            return replace(fault, machines=tuple(each.path for each in machines))
        if fault.mode not in (Mode.EVENT, *ON_MESSAGES):
            return fault
        assert isinstance(on, terms.Reference)
        machines = survey.machines_at(declared.holder)
        if fault.mode is Mode.EVENT:
            return self._on_deliveries(declared, on, machines)
        if fault.mode is Mode.SPURIOUS:
            return replace(fault, deliveries=self._spurious(declared, on, machines))
        if not (struck := self._mishaps.struck.get(fault.name)):
            self._environment.event(on, declared.scope, survey.machines)
            hint = f"if the environment's sending it is a fault, write @fsm:fault {on.name}"
            raise error(Code.E_DIRECTIVE, f"no machine sends {fault.target} from or to here", on.span, hint)
        if fault.mode is Mode.CORRUPT and not any(each.fields for each in struck):
            raise error(Code.E_DIRECTIVE, f"mode=corrupt does not fit {fault.target}, which has no payload", on.span)
        return fault

    def _on_deliveries(self, declared: Declared, on: terms.Reference, machines: list[Instance]) -> Fault:
        fault, environment = declared.fault, self._environment
        known = [each.names[-1] for each in self._events.known.values()]
        if declared.causes and not on.target and on.name not in known:
            if hint := did_you_mean(on.name, known, 0.8):
                message = f"{on.name} is no event, so it is taken as a common cause and nothing else"
                self._reach.world.ledger.problems.add(Diagnostic(Code.W_FREE_NAME, message, on.span, help=hint))
            self._data.add_hidden(Attribute(fault.present, fault.span, Role.INPUT))
            return replace(fault, mode=Mode.COMMON_CAUSE, target="")
        event = environment.event(on, declared.scope, machines)
        kinds = {each.path for each in self._events.known.values() if each.is_a(event)}
        found = [(one.path, each) for one in machines for each in self._external[one] if each.event in kinds]
        met = (each for each in environment.meetings if each.event.path in kinds and {*each.machines} & {*machines})
        found += [(each.machines[0].path, Signal(each.event.path)) for each in met]
        if not found:
            hint = f"to let the message fail, write @fsm:fault Name on={on.name} mode=lost"
            raise error(Code.E_DIRECTIVE, f"{fault.target} is not an external event here", on.span, hint)
        if fault.is_transient:
            raise error(Code.E_DIRECTIVE, "an event lasts no time, so it cannot be transient", fault.span)
        for each in found:
            if (other := self._taken.setdefault(each, fault.name)) != fault.name:
                raise error(Code.E_DUPLICATE_ID, f"delivering {fault.target} is already the fault {other}", on.span)
        return replace(fault, deliveries=tuple(found))

    def _spurious(self, declared: Declared, on: terms.Reference, machines: list[Instance]) -> tuple[Delivery, ...]:
        event = self._environment.event(on, declared.scope, self._reach.survey.machines)
        named = [each.port for each in items_struck_by(declared) if each.port]
        ports = named or self._reach.ports.wired_in(declared.holder)
        ways = self._environment.ways_in(
            event, [] if named else machines, ports, self._mishaps.ends[declared.fault.name]
        )
        for machine, signal in ways:  # the environment gives its events only to an idle machine
            if signal in self._external[machine] and self._environment.has_a_queue(machine):
                what = f"a spurious {on.name} between the queued events of {machine.path}, to which it is external,"
                self._reach.world.ledger.doubt(what, on.span, "declare the fault in the parts that it can reach")
        found = [(machine.path, signal) for machine, signal in ways if signal not in self._external[machine]]
        if not found:
            why = "the environment can send it at any time anyway" if ways else "no machine gets it from or in here"
            raise error(Code.E_DIRECTIVE, f"mode=spurious does not fit {declared.fault.target}: {why}", on.span)
        return tuple(found)

    def _causes(self, declared: Declared) -> Iterator[str]:
        """A name means the nearest fault whose path ends with it."""
        faults, owners = self._reach.faults, declared.names[:-1]
        for text in declared.causes:
            written = subject_of(text, declared.scope)
            names = written.names if isinstance(written, terms.Reference) else tuple(text.text.split("."))
            owner = owner_in(written) if isinstance(written, terms.Reference) and names[1:] else None
            if owner and self._reach.world.is_absent(owner, declared.scope):
                continue
            fitting = [each for each in faults.declared.values() if each.names[-len(names) :] == names]
            exact = ([e for e in fitting if e.names == (*owners[:n], *names)] for n in range(len(owners), -1, -1))
            found = next(filter(None, exact), fitting)
            if not found and names[-1] not in faults.absent:
                hint = did_you_mean(text.text, faults.declared)
                raise error(Code.E_UNKNOWN_NAME, f"there is no fault named {text.one_line}", text, hint)
            if found[1:]:
                hint = f"write {found[0].fault.name}, {found[1].fault.name}"
                raise error(Code.E_AMBIGUOUS_NAME, f"'{text.one_line}' is ambiguous", text, hint)
            yield from (each.fault.name for each in found)

    def _check_causes(self) -> None:
        for fault in (each for each in self._found.values() if each.causes):
            reached = list(fault.causes)
            for name in reached:
                reached += (e for e in (self._found[name].causes if name in self._found else ()) if e not in reached)
            if fault.name in reached:
                raise error(Code.E_DIRECTIVE, f"{fault.name} causes itself", fault.span)

    def faults(self) -> tuple[Fault, ...]:
        """Once every value of the system has been read."""
        read = self._data.faults.completed
        return tuple(replace(read[name], causes=e.causes) if name in read else e for name, e in self._found.items())

    def hypotheses(self) -> Iterator[Hypothesis]:
        faults, root = self._reach.faults, self._reach.survey.root
        for most, holder, span in faults.limits.values():
            part = next(each for each in holder.lineage() if each not in self._reach.survey.states or each is root)
            if among := tuple(name for name, each in faults.declared.items() if each.holder.is_in(part)):
                yield Hypothesis(most, among, span, "" if part is root else faults.below(part.path))
            elif not faults.absent:
                problem = Diagnostic(Code.W_NO_EFFECT, f"{part.label} declares no fault for this to limit", span)
                root.world.ledger.problems.add(problem)
