"""The SysML declarations and the directives that go with a chart: data, events, properties and requirements."""

import re
from collections import defaultdict
from collections.abc import Iterator

from statecert.export.charts.chart import Chart
from statecert.export.charts.naming import escaped, sorts_of
from statecert.model.chart import Event, Machine, State, Transition
from statecert.model.expr import durations_in
from statecert.model.system import Attribute, Property, Role
from statecert.model.text import duration_text


def _body(head: str, members: list[str]) -> str:
    return f"{head} {{ {' '.join(members)} }}" if members else f"{head};"


def _prose(text: str) -> str:
    """It must end neither its line nor a `/* */`, nor start a directive of Mermaid's."""
    return " ".join(text.split()).replace("*/", "* /").replace("%%{", "%% {")


class Declarations:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._system, self._names, self._terms = chart, chart.system, chart.names, chart.terms
        self.bounds_a_start, machines = False, chart.system.machines
        is_one_run = tuple(each.path for each in machines) in chart.system.start_order
        self._is_all_ordered = len(machines) > 1 and is_one_run and all(each.is_ordered for each in machines)
        self._linked: dict[State | Transition | None, list[str]] = defaultdict(list)
        for link in chart.system.links:
            self._linked[link.element].append(link.requirement)

    def types(self) -> list[str]:
        names, lines = self._names, []
        for sort in sorts_of(self._system):
            literals = [f"enum {names.literal(sort, position)};" for position in range(len(sort.literals))]
            lines.append(_body(f"enum def {names[sort]}", literals))
            if sort.name == "String":
                self._chart.note("String becomes an enumeration of the values that the model can tell apart")
        return lines + [self._event(each) for each in self._system.events]

    def _event(self, event: Event) -> str:
        system, names = self._system, self._names
        generals = [system.event[path] for path in event.generals]
        nearest = [each for each in generals if not any(each.path in other.generals for other in generals)]
        members = [
            f"attribute {names.variable(field)} : {self._terms.type_name(field.sort)};"
            for field in event.fields
            if not any(field in each.fields for each in generals)
        ]
        members += [
            f"assert constraint {{ {self._terms.expression(bound, in_event=True)} }}"
            for bound in dict.fromkeys(event.ranges)
            if not any(bound in each.ranges for each in generals)
        ]
        offered = {signal.event for machine in system.machines for signal in machine.external}
        offered |= {meeting.event for meeting in system.rendezvous}
        is_abstract = event.path not in offered and any(event.path in system.event[each].generals for each in offered)
        specializes = f" :> {', '.join(names[each] for each in nearest)}" if nearest else ""
        return _body(f"{'abstract ' * is_abstract}item def {names[event]}{specializes}", members)

    def attributes(self) -> list[str]:
        kept = [each for each in self._system.attributes if each.role is not Role.TEMPORARY]
        for each in kept:
            if each.unit:
                self._chart.note("quantities become Reals in coherent SI units", each.span)
        return [self._attribute(each) for each in kept]

    def _attribute(self, attribute: Attribute) -> str:
        term, is_input, text = attribute.term, attribute.role is Role.INPUT, self._terms.expression
        prefix = (
            "constant " if attribute in self._system.parameters else "in " * (is_input and not attribute.is_unchosen)
        )
        head = f"{prefix}attribute {self._names.variable(term)} : {self._chart.actions.type_of(term)}"
        head += f" := {text(attribute.initial)}" if attribute.initial else ""
        self.bounds_a_start |= bool(attribute.ranges) and not is_input
        members = [f"doc /* In {_prose(attribute.unit)}. */"] if attribute.unit else []
        tag = "" if is_input else "#OnlyAtStart "
        return _body(head, members + [f"{tag}assert constraint {{ {text(each)} }}" for each in attribute.ranges])

    def ports(self) -> list[str]:
        """Only complete once every action has been written."""
        actions, heard = self._chart.actions, []
        for machine in self._system.machines:
            for each in machine.transitions:
                if each.signal and each.signal.port:
                    heard.append(actions.port(machine, each.signal.port))
                    if not any(self._system.accepts(each, signal) for signal in machine.external):
                        actions.route(heard[-1])
        lines = [f"private port {name};" for name in dict.fromkeys((*heard, *actions.routes.values()))]
        return lines + [f"connect {outlet} to {inlet};" for inlet, outlet in actions.routes.items()]

    def requirements(self) -> list[str]:
        lines = []
        for each in self._chart.project.requirements:
            name = "" if self._is_simple(each.id) else f" {self._requirement_name(each.id)}"
            text = [f"doc /* {_prose(each.text)} */"] if each.text else []
            # A declaration would make a mistyped link look like a requirement.
            is_stated = each.is_declared or each.listed_at or each.text or not self._is_simple(each.id)
            if is_stated and self._is_free(each.id):
                lines.append(_body(f"requirement <'{escaped(each.id)}'>{name}", text))
            if each.parents or each.level or each.denied:
                self._chart.note("requirements keep only their IDs, texts and links", each.span)
        return lines

    def _is_free(self, requirement: str) -> bool:
        """A short name would hide whatever else has that name, so such a requirement is only linked."""
        return not self._is_simple(requirement) or not self._names.is_given(requirement)

    @staticmethod
    def _is_simple(requirement: str) -> bool:
        return re.fullmatch(r"[^\"'\\]+", requirement) is not None and requirement.isprintable()

    def _requirement_name(self, requirement: str) -> str:
        return self._names.once(("requirement", requirement), "linked_requirement")

    def _link(self, requirement: str) -> str:
        if not self._is_simple(requirement):
            return f"@fsm:req {self._requirement_name(requirement)}"
        texts = (each.text for each in self._chart.project.requirements if each.id == requirement and each.text)
        text = "" if self._is_free(requirement) else next(texts, "")
        return f'@fsm:req "{requirement}"' + (f": {_prose(text)}" if text else "")

    def links(self, element: State | Transition | None) -> list[str]:
        return [self._link(each) for each in self._linked.get(element, ())]

    def directives(self) -> Iterator[str]:
        system, formula = self._system, self._terms.formula
        if self._is_all_ordered:
            yield "@fsm:ordered"
        elif any(len(each) > 1 for each in system.start_order):
            self._chart.note("the order that is assumed among some of the machines is lost")
        for meeting in system.rendezvous:
            members = ", ".join(self._names[self._chart.root_of(each)] for each in meeting.machines)
            word = "frame" if meeting.is_frame else "sync"
            yield f"@fsm:{word} {self._names[system.event[meeting.event]]} between {members}"
        yield from (f"@fsm:fair {formula(each.formula)}" for each in system.fairness)
        yield from (f"@fsm:assume {formula(each.formula)}" for each in system.assumptions)
        for each in system.properties:
            yield from map(self._link, each.requirements)
            yield self._property(each)

    def _property(self, found: Property) -> str:
        formula, reason = self._terms.formula(found.formula), found.undecidable or found.unprovable
        if any("/" in duration_text(each) for each in durations_in(found.formula)):
            formula, reason = "true", "its time bound is not a decimal number"
            self._chart.note(f"{found.id} is left undecided, as {reason}", found.span)
        values = {"name": found.id, "desc": found.description, "undecided": reason}
        name, *rest = (f'{key}="{escaped(text)}"'.replace("%%{", "%% {") for key, text in values.items() if text)
        return " ".join(("@fsm:property", name, f'formula="{formula}"', *rest))

    def of_machine(self, machine: Machine) -> Iterator[str]:
        system = self._system
        if machine.is_ordered and not self._is_all_ordered:
            yield "@fsm:ordered"
        if machine.declared_capacity:
            yield f"@fsm:queue {machine.declared_capacity}"
        # Whatever the system sends too, or that shares a port with what is not external.
        inside = [
            each
            for each in machine.transitions
            if any(system.accepts(each, sent) for sent in system.queued[machine])
            or not any(system.accepts(each, signal) for signal in machine.external)
        ]
        closed = {each.signal.port for each in inside if each.signal} - {None}
        forced = (
            signal.event
            for signal in machine.external
            if signal.port in closed or any(system.accepts(each, signal) for each in inside)
        )
        yield from (f"@fsm:external {self._names[system.event[path]]}" for path in dict.fromkeys(forced))
