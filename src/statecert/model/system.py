"""What one verification covers, and the project that holds such systems."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING, TypeVar

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.base.records import entity, record
from statecert.base.sentences import Sentence
from statecert.base.source import Source, Span
from statecert.model.chart import Event, Machine, Signal, State, Transition
from statecert.model.contracts import Contract, Share
from statecert.model.digitization import MOST_PARTS, open_bounds
from statecert.model.expr import Expr, durations_in, names_a_time, variables_of
from statecert.model.faults import Delivery, Fault, Hypothesis
from statecert.model.lengths import Lengths
from statecert.model.spreads import common_divisor
from statecert.model.statements import Assign, Havoc, Send, Statement, statements_in
from statecert.model.witness import Cause, Stimulus

if TYPE_CHECKING:
    from statecert.base.sequences import Protocol
    from statecert.model.conversations import Observer
    from statecert.model.topology import Topology

T = TypeVar("T")
_NAME = r"'(?:[^'\\]|\\.)*'|[^\s':.]+"


class Role(Enum):
    VARIABLE = auto()
    INPUT = auto()
    TEMPORARY = auto()  # local to an action: written before it is read, and forgotten after the step


@entity
class Attribute:
    term: Expr  # the variable that stands for it, named by its path
    span: Span
    role: Role
    initial: Expr | None = None  # reads only inputs and attributes listed before it. Of an input: what the start reads
    ranges: tuple[Expr, ...] = ()  # assumed: of an input always, of a variable with no first value at the start
    unit: str | None = None
    is_unchosen: bool = False  # a design value that the model does not give yet, and that only constraints read
    is_internal: bool = False  # it only records where control is, so it is not shown


class Logic(Enum):
    LTL = "LTL"
    CTL = "CTL"


@entity
class Property:
    id: str
    logic: Logic
    formula: Expr
    text: str
    span: Span
    requirements: tuple[str, ...] = ()
    description: str | None = None
    remark: str | None = None  # how the text was read, where that is not obvious
    undecidable: str | None = None  # why the model cannot settle it
    unprovable: str | None = None  # why a counterexample counts, but the lack of one is no proof
    sentence: Sentence[str] | None = None  # the fields of its text, if that is FRETish
    shares: tuple[Share, ...] = ()  # the formula is their conjunction; none if no instance states it
    observer: Observer | None = None  # of a scenario or a protocol, which has a formula only once that is added

    @property
    def names_a_time(self) -> bool:
        return names_a_time(self.formula)


@entity
class Assumption:
    formula: Expr
    text: str
    span: Span
    contract: Contract | None = None

    @property
    def is_proved(self) -> bool:
        """Elsewhere, and of every run of the whole system."""
        return self.contract is not None and self.contract.proved_in is not None


@record
class Premise:
    """What the reading of the text takes for granted, as a sentence without its full stop."""

    text: str
    span: Span | None = None


@record
class Unread:
    """A clause that the system depends on, and that was given no meaning."""

    what: str  # a noun phrase
    span: Span
    affects_behaviour: bool  # else only the properties that say so are undecidable


@record
class Rendezvous:
    event: str
    machines: tuple[Machine, ...]
    is_frame: bool = False  # they take it in turn, each seeing what those before it did, and need not be ready for it


@record
class Link:
    """A requirement tied to a state or a transition, or to the system as a whole."""

    requirement: str
    element: State | Transition | None


class Reading(Enum):
    """How a step is taken: by the manual, or with one of its rules as some other tools have it."""

    STANDARD = auto()
    OUTER_FIRST = auto()
    GUARDS_IN_TURN = auto()  # a region reads its guards after the earlier regions have fired
    TIMERS_WAIT = auto()  # an expired timer stays ready until its guard holds


def path_prefix(system_name: str) -> str:
    """What the paths in a system begin with. Its name may also have its packages, and its configuration."""
    found = re.match(rf"(?:(?:{_NAME})(?:::|\.))*({_NAME})", system_name)
    return f"{found[1] if found else system_name}."


@entity
class System:
    name: str
    span: Span
    machines: tuple[Machine, ...]
    attributes: tuple[Attribute, ...]
    events: tuple[Event, ...]
    properties: tuple[Property, ...] = ()
    fairness: tuple[Assumption, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    rendezvous: tuple[Rendezvous, ...] = ()
    links: tuple[Link, ...] = ()
    untimed: bool = False  # timers are unscheduled already; queues may be overtaken
    reading: Reading = Reading.STANDARD
    start_order: tuple[tuple[str, ...], ...] = ()  # runs of machines, by path, that are assumed to start in that order
    premises: tuple[Premise, ...] = ()
    unread: tuple[Unread, ...] = ()
    contracts: tuple[Contract, ...] = ()  # of the parts that are yet to be taken out, and verified alone
    whole: System | None = None  # that it is a piece of
    part: str | None = None  # the path of the one that this piece verifies alone
    more_durations: tuple[Fraction, ...] = ()  # that count towards the tick
    faults: tuple[Fault, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    left_out: tuple[str, ...] = ()  # the IDs of the properties that were not picked
    gates: tuple[tuple[Delivery, str], ...] = ()  # each with the path of a transition of the injector

    @property
    def written_machines(self) -> list[Machine]:
        """Without those that stand for connections, or for parts that a contract hides."""
        return [each for each in self.machines if not (each.in_transit or each.is_stand_in)]

    @property
    def written_attributes(self) -> list[Attribute]:
        links = tuple(each.path for each in self.machines if each.in_transit or each.is_stand_in)
        return [each for each in self.attributes if not (each.is_internal or each.term.name.startswith(links))]

    def with_role(self, role: Role) -> list[Attribute]:
        return [attribute for attribute in self.attributes if attribute.role is role]

    @cached_property
    def event(self) -> dict[str, Event]:
        return {event.path: event for event in self.events}

    @cached_property
    def machine(self) -> dict[str, Machine]:
        return {machine.path: machine for machine in self.machines}

    @cached_property
    def state(self) -> dict[str, State]:
        return {state.path: state for machine in self.machines for state in machine.states}

    @cached_property
    def transition(self) -> dict[str, Transition]:
        return {transition.path: transition for machine in self.machines for transition in machine.transitions}

    @cached_property
    def _runs_of(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {each.path: set() for each in self.machines}
        for number, run in enumerate(self.start_order):
            for path in run:
                found[path].add(number)
        return found

    def keeps_order(self, one: Machine, other: Machine) -> bool:
        """Whether the order of the two is assumed, at the start and wherever else one step has both."""
        return not self._runs_of[one.path].isdisjoint(self._runs_of[other.path])

    @cached_property
    def starters(self) -> list[Machine]:
        """The machines in the order of the text, as far as `start_order` allows."""
        before: dict[Machine, list[Machine]] = defaultdict(list)
        for first, second in (each for run in self.start_order for each in pairwise(run)):
            before[self.machine[second]].append(self.machine[first])
        return _each_after(self.machines, before.__getitem__)

    @cached_property
    def initialised(self) -> list[Attribute]:
        """What the start gives a value, each after the inputs that its value reads."""
        inputs = {each.term: each for each in self.with_role(Role.INPUT) if each.initial}

        def read_by(attribute: Attribute) -> list[Attribute]:
            read = variables_of(attribute.initial) if inputs and attribute.initial else ()
            return [inputs[term] for term in read if term in inputs]

        return _each_after(
            [each for each in self.attributes if each.role is Role.VARIABLE or each.term in inputs], read_by
        )

    @cached_property
    def parameters(self) -> list[Attribute]:
        """The variables that have any value in their ranges, and keep it for a whole run."""
        assigned = {each.target for each in self.statements() if isinstance(each, Assign | Havoc)}
        unset = (each for each in self.with_role(Role.VARIABLE) if each.initial is None and not each.is_internal)
        return [each for each in unset if each.term not in assigned]

    @cached_property
    def outputs(self) -> list[tuple[Machine, State, int]]:
        """Each output of an opaque `do` action, by its position in its state."""
        states = ((machine, state) for machine in self.machines for state in machine.states)
        return [(machine, state, number) for machine, state in states for number in range(len(state.ongoing))]

    def refuse_if_unread(self, purpose: str) -> None:
        """Raises InputError, at each clause that keeps its behaviour from being known."""
        messages = (
            (f"{self.name} cannot be {purpose}, as {e.what} was not read", e.span) for e in self.unread_behaviour
        )
        if errors := [Diagnostic(Code.E_UNSUPPORTED, *each) for each in messages]:
            raise InputError(*errors)

    @property
    def unread_behaviour(self) -> list[Unread]:
        """With any of these, what the system can do is not known."""
        return [each for each in self.unread if each.affects_behaviour]

    def statements(self) -> Iterator[Statement]:
        for machine in self.machines:
            for block in machine.blocks():
                yield from statements_in(block)

    @cached_property
    def queued(self) -> dict[Machine, list[Signal]]:
        """For each machine, what the system's own actions can put in its queue."""
        found: dict[Machine, dict[Signal, None]] = {machine: {} for machine in self.machines}
        for statement in self.statements():
            if isinstance(statement, Send):
                for path, port in statement.receivers:
                    found[self.machine[path]][Signal(statement.event, port)] = None
        return {machine: list(signals) for machine, signals in found.items()}

    @cached_property
    def _gate(self) -> dict[Delivery, Transition]:
        return {delivery: self.transition[path] for delivery, path in self.gates}

    @cached_property
    def _faults_by(self) -> dict[Delivery, list[Fault]]:
        found = defaultdict(list)
        for fault in self.faults:
            for delivery in fault.deliveries:
                found[delivery].append(fault)
        return found

    def gate(self, stimulus: Stimulus) -> Transition | None:
        """The environment can give the stimulus only while its guard holds, and its effect ends the step."""
        return self._gate.get(delivery) if self.gates and (delivery := _delivery(stimulus)) else None

    def faults_of(self, stimulus: Stimulus) -> list[Fault]:
        """The fault that this event is, or those that can make it spurious."""
        return self._faults_by.get(delivery, []) if self.faults and (delivery := _delivery(stimulus)) else []

    def is_spurious(self, stimulus: Stimulus) -> bool:
        """Then it can come between the events of a queue."""
        return any(each.is_injected for each in self.faults_of(stimulus))

    def is_frame(self, machines: tuple[Machine, ...], signal: Signal) -> bool:
        return any(
            each.is_frame and (each.event, each.machines) == (signal.event, machines) for each in self.rendezvous
        )

    def delivered(self, atom: Expr) -> tuple[Machine, Event]:
        """What an atom that `delivery` made speaks of."""
        splits = ((each, atom.name.removeprefix(f"{each.path}#")) for each in self.machines)
        return next((machine, self.event[rest]) for machine, rest in splits if rest != atom.name and rest in self.event)

    def accepts(self, transition: Transition, signal: Signal) -> bool:
        wanted = transition.signal
        return wanted is not None and self.event[signal.event].is_a(wanted.event) and wanted.port in (None, signal.port)

    @property
    def formulas(self) -> list[Expr]:
        return [each.formula for each in self.properties] + [each.formula for each in self.assumptions + self.fairness]

    @cached_property
    def _constant_durations(self) -> list[Fraction]:
        bounds = [*durations_in(*self.formulas), *self.more_durations]
        return [each.delay for each in self.transition.values() if isinstance(each.delay, Fraction)] + bounds

    @cached_property
    def lengths(self) -> Lengths:
        return Lengths(self, self._constant_durations)

    @cached_property
    def durations(self) -> list[Fraction]:
        return self._constant_durations + self.lengths.durations

    def longest(self, timer: Transition) -> Fraction:
        return timer.delay if isinstance(timer.delay, Fraction) else self.lengths.of[timer].longest

    @cached_property
    def resolution(self) -> Fraction:
        """The greatest common divisor of all durations, in seconds."""
        return common_divisor(self.durations) or Fraction(1)

    def open_bounds(self, claim: Property) -> list[float]:
        """That a counterexample may have to meet, in the claim and in each assumption."""
        assumed = (each.formula for each in self.assumptions if not each.is_proved)
        return [open_bounds(claim.formula, False), *(open_bounds(each, True) for each in assumed)]

    @cached_property
    def parts_of_a_tick(self) -> int:
        """Without the bounds that recur, for which no number is enough."""
        needed = (self.open_bounds(each) for each in self.properties if each.logic is Logic.LTL)
        return int(min(max((sum(n for n in each if n < inf) for each in needed), default=0), MOST_PARTS)) or 1

    @cached_property
    def tick(self) -> Fraction:
        return self.resolution / self.parts_of_a_tick

    def ticks(self, seconds: Fraction) -> int:
        return seconds // self.tick

    def __repr__(self) -> str:
        return f"System({self.name})"


def _delivery(stimulus: Stimulus) -> Delivery | None:
    is_external = stimulus.cause is Cause.ENVIRONMENT
    return (stimulus.machines[0].path, stimulus.signal) if is_external and stimulus.signal else None


def _each_after(things: Iterable[T], needs: Callable[[T], Iterable[T]]) -> list[T]:
    """In the given order, but that what a thing needs is brought forward."""
    seen: set[T] = set()

    def visit(some: Iterable[T]) -> Iterator[T]:
        for each in some:
            if each not in seen:
                seen.add(each)
                yield from visit(needs(each))
                yield each

    return list(visit(things))


@record
class Requirement:
    id: str
    text: str
    span: Span
    parents: tuple[str, ...] = ()  # what it is nested in or derived from
    is_claimed: bool = False  # the model says `satisfy`
    denied: bool = False  # the model says `not satisfy`
    level: str | None = None  # such as `DAL B`
    is_declared: bool = False  # as a SysML requirement; else only links name it, or only a list
    is_derived: bool = False  # marked as having no source among higher requirements
    listed_at: str | None = None  # its place in a requirement list
    also_in: tuple[str, ...] = ()  # the systems with properties for it that --top leaves out
    is_ambiguous: bool = False  # several requirements have this ID, so evidence for one would pass for all
    columns: tuple[tuple[str, str], ...] = ()  # the other cells of its row in a list, each with its header
    left_out: tuple[str, ...] = ()  # its properties, and the systems with links to it, that --only leaves out
    sentences: tuple[Span, ...] = ()  # that its declaration has
    assumes: bool = False  # it, or one around it, has an `assume constraint`


@entity
class Project:
    sources: tuple[Source, ...]
    systems: tuple[System, ...]
    requirements: tuple[Requirement, ...]
    diagnostics: tuple[Diagnostic, ...]
    system_names: tuple[str, ...] = ()  # of every system found, also those with errors and those not picked
    requirement_lists: tuple[tuple[str, str], ...] = ()  # each file's name, and how it was read
    passed_over: tuple[tuple[str, str], ...] = ()  # the files in its folders that were not read, each with the reason
    left_out: tuple[tuple[str, str], ...] = ()  # the system and the ID of each property that --only leaves out
    specification: tuple[System, ...] = ()  # if it has no design: its sentences, over inputs
    topologies: tuple[Topology, ...] = ()  # if asked for; also of assemblies that have no behaviour
    protocols: tuple[Protocol, ...] = ()

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.code.is_input_error for diagnostic in self.diagnostics)
