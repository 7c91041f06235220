"""Reads SCXML charts. The reader of SysML gets an outline of each, and so reads its formulas and requirements. The
chart's own machine then takes the place of the outline's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.base.source import Source
from statecert.frontend.problems import Problems, UnreadError
from statecert.frontend.scxml.data import Cell
from statecert.frontend.scxml.directives import Directives
from statecert.frontend.scxml.document import OTHER, Document
from statecert.frontend.scxml.events import matches
from statecert.frontend.scxml.machine import Assembly
from statecert.frontend.scxml.meaning import Meaning, Setting
from statecert.frontend.scxml.pending import EXCESS
from statecert.frontend.scxml.picture import picture_of
from statecert.frontend.system import Options, Reading
from statecert.model.build import any_of
from statecert.model.chart import Machine, Transition
from statecert.model.conflicts import Conflicts
from statecert.model.expr import TRUE, Expr, Fact, Op, Sort, atom, atoms_of, fold, names_a_time, node, variables_of
from statecert.model.statements import Send, Statement
from statecert.model.system import Assumption, Attribute, Link, Logic, Premise, Property, Role, System, Unread
from statecert.syntax.scxml.outline import Contents, Placed, directive_at, dotted_event, marker_of, outline_of
from statecert.transform.rewriting import Rewriting


def _no_strings() -> Sort:
    return Sort("String", ("(other 1)",))


def _unlike(name: str, taken: Collection[str], ending: str) -> str:
    """Or no formula could tell the two apart."""
    return _unlike(name + ending, taken, ending) if name in taken else name


class Charts:
    def __init__(self, sources: Sequence[Source], problems: Problems) -> None:
        self._charts: dict[Source, _Chart] = {}
        for source in sources:
            own = Problems()
            with own.collecting():
                chart = _Chart(source, own)
                self._charts |= {} if own.errors else {source: chart}
            problems.add(*own.found)
        self.outlines = [outline_of(each.contents()) for each in self._charts.values()]

    def completed(self, reading: Reading, options: Options) -> Reading:
        """Any other reading is returned as it is."""
        kept = tuple(each for each in reading.diagnostics if not self._is_about_an_outline(each))
        chart = self._charts.get(reading.system.span.source) if reading.system else None
        if chart is None or reading.system is None:
            return reading._replace(diagnostics=kept)
        system, warnings = chart.system(reading.system, options.untimed)
        return reading._replace(system=system, diagnostics=(*kept, *warnings), used_initial_names=frozenset())

    def _is_about_an_outline(self, found: Diagnostic) -> bool:
        return found.code is Code.W_NO_INITIAL_STATE and found.span is not None and found.span.source in self._charts


class _Chart:
    def __init__(self, source: Source, problems: Problems) -> None:
        self._document = document = Document(source)
        self._directives = directives = Directives(document, problems)
        self._first = first = Meaning(document, directives, Setting("", _no_strings()))
        self._cells = first.expressions.cells | first.expressions.free
        taken = {*document.by_id, *self._cells, *first.events.names}
        parts = {each: each.split(".") for each in first.events.names}
        self._dotted = [name for name, own in parts.items() if own[1:] and all(own) and own[-1] not in taken]
        name = " ".join((directives.name or PurePath(source.name).stem.strip("<>")).split()) or "chart"
        self._name, self._package = _unlike(name, taken, "_chart"), _unlike("events", taken, "_")
        is_shadowed = any(
            each.name in self._cells or each.name in directives.signals for each in document.root.children
        )
        self._holder = _unlike("states", taken, "_") if is_shadowed else None
        for event in (each for each in directives.external if not first.events.is_heard(each)):
            raise error(
                Code.E_DIRECTIVE,
                f"no transition matches {event}",
                directives.external[event],
                did_you_mean(event, first.events.names),
            )

    def contents(self) -> Contents:
        document, declared, free = self._document, self._directives.values, self._first.expressions.free
        placed = list(self._directives.placed)
        for name, cell in (each for each in self._cells.items() if each[0] not in declared):
            kind = f'name="{name}" type={cell.sort.name if cell.sort else "Integer"}'
            placed.append(
                Placed(directive_at(cell.span, f"{'port' if name in free else 'var'} {kind}"), document.root.node)
            )
        inputs = [name for name in self._cells if name in free or (name in declared and declared[name].is_input)]
        variables = {n: bool(e.sort and e.sort.is_numeric) for n, e in self._cells.items() if n not in inputs}
        states = {each.node: each.name if each.parent else self._name for each in document.states}
        return Contents(
            states,
            self._holder,
            self._package,
            self._first.events.names,
            self._dotted,
            self._directives.signals,
            inputs,
            variables,
            placed,
        )

    def system(self, outline: System, untimed: bool) -> tuple[System, list[Diagnostic]]:
        path = outline.machines[0].path
        spelt = {each.path: dotted_event(each.path, self._dotted) or each.name for each in outline.events}
        watched = [spelt[_event_of(each, outline)] for each in atoms_of(*outline.formulas) if _event_of(each, outline)]
        strings = next((e.term.sort for e in outline.attributes if e.term.sort.name == "String"), _no_strings())
        meaning = Meaning(self._document, self._directives, Setting(path, strings, watched, untimed, self._holder))
        assembly = Assembly(meaning, self._name, defers_actions=False)
        machine = assembly.machine()
        if _has_races(replace(outline, attributes=tuple(meaning.hidden.attributes.values())), machine, assembly):
            assembly = Assembly(meaning, self._name, defers_actions=True)
            machine = assembly.machine()
        machine = replace(machine, written=picture_of(self._document, assembly, machine))
        limits, declared = tuple(meaning.pending.limit()), {each.path: each for each in outline.events}
        events = [
            replace(each, fields=own.fields, ranges=own.ranges) if (own := declared.get(each.path)) else each
            for each in assembly.events()
        ]
        formulas = _Formulas(meaning, outline, spelt, untimed)
        fairness, assumptions = formulas.assumed(outline.fairness), formulas.assumed(outline.assumptions)
        gaps = sorted((self._document.gaps.found | meaning.content.gaps.found).values(), key=lambda e: e.span.start)
        system = replace(
            outline,
            machines=(machine, *limits),
            attributes=(*_attributes(meaning, outline), *meaning.hidden.attributes.values()),
            events=(*events, *[EXCESS] * len(limits)),
            properties=tuple(formulas.claimed(each, gaps) for each in outline.properties),
            fairness=fairness,
            assumptions=assumptions,
            links=tuple(_links(outline, assembly)),
            untimed=False,  # which would let the environment overtake the internal queue
            premises=tuple(_premises(meaning, untimed)),
            unread=(*outline.unread, *(Unread(each.what.rstrip(","), each.span, True) for each in gaps)),
        )
        return system, [*_warnings(meaning, assembly, gaps)]


def _event_of(found: Expr, outline: System) -> str:
    """The path of the event whose delivery the atom speaks of, if it does."""
    if found.value[0] is Fact.DELIVERED_TO:
        return outline.delivered(found)[1].path
    return found.name if found.value[0] is Fact.DELIVERED else ""


def _has_races(system: System, machine: Machine, assembly: Assembly) -> bool:
    """Whether two of the chart's transitions can fire in one step, and have actions whose order matters."""

    def received(statement: Statement) -> Statement:
        """What leaves the chart has its order too."""
        return (
            replace(statement, receivers=(("", None),))
            if isinstance(statement, Send) and not statement.receivers
            else statement
        )

    system = Rewriting(statement=received, is_ordered=False).of(replace(system, machines=(machine,), links=()))
    (unordered,) = system.machines
    position = {each: number for number, each in enumerate(unordered.states)}
    events = {each.path: each for each in assembly.events()}
    together: dict[str, list[Transition]] = defaultdict(list)
    for transition in (system.transition[each.path] for copies in assembly.copies.values() for each in copies):
        taken = [path for path, each in events.items() if transition.signal and each.is_a(transition.signal.event)]
        for event in taken or [""]:
            together[event].append(transition)
    conflicts = Conflicts(system)
    return any(conflicts.among_picks(unordered, sorted(e, key=lambda t: position[t.source])) for e in together.values())


def _attributes(meaning: Meaning, outline: System) -> Iterator[Attribute]:
    """What a directive declares comes first, as the first value of a `<data>` may read it."""
    expressions, known = meaning.expressions, {each.term: each for each in outline.attributes}
    cells = expressions.free | expressions.cells
    for name in dict.fromkeys((*(each for each in cells if each not in expressions.firsts), *expressions.firsts)):
        cell, first = cells[name], expressions.firsts.get(name)
        given = dict(cell.filled(first)) if first else {}
        for term in cell.terms:
            is_declared = name in meaning.directives.values or name in expressions.free
            found = known[term] if is_declared else Attribute(term, cell.span, Role.VARIABLE)
            yield (
                replace(found, initial=given[term], ranges=found.ranges * (found.role is Role.INPUT))
                if given
                else found
            )


class _Formulas:
    """Those of the outline, in the terms of the machine."""

    def __init__(self, meaning: Meaning, outline: System, spelt: dict[str, str], untimed: bool) -> None:
        self._meaning, self._untimed, events = meaning, untimed, meaning.events
        self._done: dict[Expr, Expr] = {}
        for found in (each for each in atoms_of(*outline.formulas) if _event_of(each, outline)):
            meant = (each for each in events.names if matches([spelt[_event_of(found, outline)]], each))
            self._done[found] = any_of(atom(Fact.DELIVERED, events.path(each)) for each in meant)
        cells = meaning.expressions.cells.values()
        self._mixed: dict[str, Cell] = {cell.path: cell for cell in cells if cell.sort is None}
        self._assumes_a_time = names_a_time(*(each.formula for each in outline.assumptions))

    def _own(self, formula: Expr) -> Expr:
        return fold(formula, lambda e, args: node(e.op, *args, value=e.value) if args else e, self._done)

    def _flaw(self, formula: Expr) -> str | None:
        cell = next((self._mixed[each.name] for each in variables_of(formula) if each.name in self._mixed), None)
        return f"{cell.name}, which is {' or '.join(cell.types) or 'not read'}," if cell else None

    def assumed(self, stated: Sequence[Assumption]) -> tuple[Assumption, ...]:
        for each in stated:
            if flaw := self._flaw(each.formula):
                self._meaning.content.gaps.add(f"an assumption about {flaw}", each.span)
        return tuple(replace(each, formula=self._own(each.formula)) for each in stated if not self._flaw(each.formula))

    def claimed(self, claim: Property, gaps: Sequence[UnreadError]) -> Property:
        claim, flaw = replace(claim, formula=self._own(claim.formula), shares=()), self._flaw(claim.formula)
        reason = claim.undecidable
        if self._untimed and (claim.names_a_time or (self._assumes_a_time and claim.logic is Logic.LTL)):
            reason = "it or an assumption names a time, and --untimed leaves time out"
        if flaw:
            reason = f"it names {flaw} and a formula can name only data that has one type"
            claim = replace(claim, formula=node(Op.GLOBALLY, TRUE), logic=Logic.LTL)
        return replace(claim, undecidable=f"{gaps[0].what} is not read ({gaps[0].span.place})" if gaps else reason)


def _links(outline: System, assembly: Assembly) -> Iterator[Link]:
    states = {each.path: each for each in assembly.states.values()}
    marked = {marker_of(arrow.node): copies for arrow, copies in assembly.copies.items() if arrow.node}
    for requirement, element in ((each.requirement, each.element) for each in outline.links):
        if isinstance(element, Transition):
            yield from (Link(requirement, each) for each in marked[element.name])
        else:
            yield Link(requirement, states[element.path] if element else None)


def _premises(meaning: Meaning, untimed: bool) -> Iterator[Premise]:
    span, expressions = meaning.document.root.node.span, meaning.expressions
    named = [each for each in meaning.events.external if each != OTHER]
    sends = ", ".join(named + ["events that only * matches"] * (OTHER in meaning.events.external))
    yield Premise(
        f"the environment may send {sends}, and no other event" if sends else "the environment sends no event", span
    )
    if expressions.has_arithmetic:
        yield Premise("every whole number stays below 2^53, up to which ECMAScript's arithmetic is exact", span)
    inputs = {term for name, cell in expressions.cells.items() for term in cell.terms if _is_input(meaning, name)}
    inputs |= {term for cell in expressions.free.values() for term in cell.terms}
    if not inputs.isdisjoint(variables_of(*(each[None].guard for each in meaning.reactions.values() if None in each))):
        yield Premise("a transition without an event fires as soon as an input enables it, as if it were polled", span)
    if untimed:
        yield Premise("a delayed event may come at any moment (--untimed)")


def _is_input(meaning: Meaning, name: str) -> bool:
    return name in meaning.directives.values and meaning.directives.values[name].is_input


def _warnings(meaning: Meaning, assembly: Assembly, gaps: Sequence[UnreadError]) -> Iterator[Diagnostic]:
    for gap in gaps:
        message = f"{gap.what} is not read, so what it could affect is unknown"
        yield Diagnostic(Code.W_UNREAD, message, gap.span, help=gap.help)
    yield from meaning.expressions.warnings.values()
    for history in (e for state in meaning.document.states for e in state.histories if e not in assembly.routes.used):
        message, hint = f"no transition has {history.name} as its target", "only such a one resumes the state"
        yield Diagnostic(Code.W_NO_EFFECT, message, history.node.span, help=hint)
