"""What the verdicts speak of, and everything that they take for granted."""

from collections.abc import Iterator

from statecert.export.svg.text import clipped
from statecert.model.chart import Event
from statecert.model.expr import Expr, Fact, atom, atoms_of
from statecert.model.statements import Opaque, statements_in
from statecert.model.system import Role, System
from statecert.model.text import counted, duration_text, formula_text
from statecert.report.concerns import sentence
from statecert.report.document import (
    Badge,
    Block,
    Bullets,
    Heading,
    Paragraph,
    Prose,
    Table,
    Text,
    code,
    joined,
)
from statecert.report.reliance import is_about_system
from statecert.report.rules import rules_relied_on
from statecert.report.subject import Subject
from statecert.simulate.traces import Narrator
from statecert.verify.results import SystemResult, Verdict

_SCOPE = """\
This report is evidence about **the model**. It says nothing of source code, object code or hardware, nor of whether
the model and its properties say what was intended: those need a review.

*Proved* means that a property holds on every fair run of the model, of any length; of a scenario, that some fair run
has it. The environment owes only what
the assumptions below say. Within them it is free to choose each external event and its moment, and sets every input
afresh after each step. A run is fair if no machine is kept from its pending work for ever, if time does not stand
still while a timer runs, if an unscheduled transition that stays enabled does not wait for ever, and if all that the
model declares fair keeps happening.
"""


def scope(subject: Subject) -> Iterator[Block]:
    yield Prose(_SCOPE)
    if subject.left_out:
        yield Paragraph(f"Systems in these files that this run did not verify: {', '.join(subject.left_out)}.")
    for system, result in subject.systems():
        opaque = list(dict.fromkeys(_opaque_uses(subject, system)))
        yield Heading(3, f"System {system.name}")
        yield from _environment(system)
        yield from _unread(subject, system)
        yield from _opaque_actions(opaque)
        yield Heading(4, "Assumptions and bounds")
        yield Bullets([*_assumptions(system, result)] or ["None beyond the rules below."])
        yield Heading(4, "Rules relied on")
        notation = "SCXML" if any(each.written for each in system.machines) else "SysML v2"
        yield Paragraph(
            f"{notation} leaves these open, or other tools read them differently. The code must follow them."
        )
        yield Table(("Rule", "As read here"), list(rules_relied_on(system, bool(opaque))))
        if result.alternatives:
            rows = [
                (each.reading, joined([name, " ", Badge(v.value)] for name, v in each.verdicts.items()) or "none")
                for each in result.alternatives
            ]
            yield Table(("If instead", "Verdicts that change"), rows)


def _environment(system: System) -> Iterator[Block]:
    narrator = Narrator(system)

    def assumed(ranges: tuple[Expr, ...]) -> Text:
        return joined((code(formula_text(each, narrator.name_of)) for each in ranges), " and ")

    rows: list[tuple[Text, ...]] = []
    for each in system.attributes:
        if not each.is_internal and (each.role is Role.INPUT or (each.role is Role.VARIABLE and each.initial is None)):
            kind = "parameter" if each in system.parameters else "first value"
            kind = "not chosen yet" if each.is_unchosen else "input" if each.role is Role.INPUT else kind
            sort = f"{each.term.sort.name} [{each.unit}]" if each.unit else each.term.sort.name
            rows.append((narrator.short(each.term.name), f"{kind}: {sort}", assumed(each.ranges) or "any value"))
    receivers: dict[str, dict[str, None]] = {}
    for machine in system.written_machines:
        for signal in machine.external:
            receivers.setdefault(signal.event, {})[machine.name] = None
    plain: dict[tuple[str, str], list[str]] = {}
    for path, names in receivers.items():
        event, kind, when = system.event[path], f"to {', '.join(names)}", _when(system, system.event[path])
        if event.fields:
            name = f"{event.name}({', '.join(map(narrator.name_of, event.fields))})"
            rows.append((name, f"event {kind}", [assumed(event.ranges) or "any payload", f"; {when}"]))
        else:
            plain.setdefault((kind, when), []).append(event.name)
    rows += [(", ".join(names), f"event{'s' * (len(names) > 1)} {kind}", when) for (kind, when), names in plain.items()]
    yield Heading(4, "What the environment controls")
    yield Table(("Name", "Kind", "Assumed"), rows) if rows else Paragraph("Nothing: the system is closed.")


def _when(system: System, event: Event) -> str:
    """An assumption that names only states or other events can still force this one to come."""
    if any(each.formula is atom(Fact.DELIVERED, event.path) for each in system.fairness):
        return "again and again, for ever: it is fair"
    stated = [each.formula for each in (*system.fairness, *system.assumptions)]
    named = (
        each.name if each.value[0] is Fact.DELIVERED else system.delivered(each)[1].path
        for each in atoms_of(*stated)
        if each.value[0] in (Fact.DELIVERED, Fact.DELIVERED_TO)
    )
    if any(map(event.is_a, named)) or any(is_about_system(each, system) for each in stated):
        return "whenever the assumptions below allow, and as often as they demand"
    return "at any time, or never"


def _unread(subject: Subject, system: System) -> Iterator[Block]:
    if system.unread:
        yield Heading(4, "Not read")
        yield Paragraph("These clauses were given no meaning. What they could affect is unknown or undecided.")
        reach = {True: "the behaviour, so every property and check", False: "the properties that say so"}
        rows = [(each.what, reach[each.affects_behaviour], subject.place(each.span)) for each in system.unread]
        yield Table(("Clause", "Could affect", "Source"), rows)


def _opaque_uses(subject: Subject, system: System) -> Iterator[tuple[str, str, str]]:
    """The name of each, what it runs as, and its place."""
    blocks = [(f"effect of {each.name}", each.effect) for each in system.transition.values()]
    for state in system.state.values():
        blocks += [(f"entry of {state.name}", state.entry), (f"exit of {state.name}", state.exit)]
        yield from ((name, f"do of {state.name}", subject.place(state.span)) for name in state.activities)
    for role, block in blocks:
        actions = (each for each in statements_in(block) if isinstance(each, Opaque))
        yield from ((each.name, role, subject.place(each.span)) for each in actions)


def _opaque_actions(uses: list[tuple[str, str, str]]) -> Iterator[Block]:
    yield Heading(4, "Opaque actions")
    if not uses:
        yield Paragraph("None: the model spells out every action that it names.")
        return
    yield Paragraph("Each is assumed to change nothing but its outputs, which take any value, and to send nothing.")
    rows = [(code(clipped(name, 120)), role, place) for name, role, place in uses]
    yield Table(("Action", "Runs as", "Source"), rows)


def _assumptions(system: System, result: SystemResult) -> Iterator[Text]:
    yield from map(sentence, (*result.premises, *result.assumptions))
    by_default = [each for each in system.machines if system.queued[each] and not each.declared_capacity]
    for capacity in dict.fromkeys(each.capacity for each in by_default):
        queued = [each for each in by_default if each.capacity == capacity]
        names = ", ".join(each.name for each in queued)
        queues = f"The queue of {names} has" if len(queued) == 1 else f"The queues of {names} each have"
        warning = "If that ever blocks a step, the finding W_QUEUE_BOUND says so."
        yield f"{queues} the default capacity of {capacity}. {warning}"
    for machine in (each for each in system.machines if any(state.defers for state in each.states)):
        yield f"{machine.name} keeps up to {counted(machine.capacity, 'deferred event')}."
    for each in system.rendezvous:
        names = ", ".join(machine.name for machine in each.machines)
        how = "in that order" if each.is_frame else "and only when all can take it"
        yield f"{system.event[each.event].name} reaches {names} in one step, {how}."
    if system.durations and not system.untimed:
        yield f"Time passes in whole ticks of {duration_text(system.tick)}."
    for found in result.properties:
        if found.verdict is Verdict.BOUNDED:
            depth = f", with no violation within {counted(found.bound, 'step')}" if found.bound is not None else ""
            yield f"{found.id} is only bounded{depth}: {found.reason}."
