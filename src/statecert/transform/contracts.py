"""Splits a system at its contracts: each such part alone, and the rest with only what those parts promise.

Every run of the whole shows in each piece. What the other side writes is an input there, and one machine stands in for
the steps that the other side takes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.source import Span
from statecert.model.build import or_
from statecert.model.chart import Machine, State, Transition, Trigger
from statecert.model.contracts import Contract, Share, as_long_as, conjunction, is_within
from statecert.model.expr import (
    BOOL,
    TRUE,
    Expr,
    Fact,
    Op,
    atoms_of,
    fold,
    node,
    speaks_of_step,
    var,
    variables_of,
    walk,
)
from statecert.model.operators import WINDOWED, Measure
from statecert.model.statements import Assign, Havoc, Send, read_by, statements_in
from statecert.model.system import Assumption, Attribute, Logic, Property, Role, System, path_prefix
from statecert.model.text import formula_text

_COUNTS_HIDDEN_STEPS = "it counts or remembers events, and a contract hides some of them"


def split(whole: System) -> tuple[list[System], list[Diagnostic]]:
    """The system around the parts comes first. The messages are about the parts that cannot be taken out."""
    if not whole.contracts or whole.unread_behaviour:
        return [whole], []
    notes: list[Diagnostic] = []
    pieces = list(_pieces(whole, whole, notes))
    if len(pieces) == 1:
        return [whole], notes
    return [replace(each, whole=whole, contracts=()) for each in pieces], notes


def _pieces(system: System, whole: System, notes: list[Diagnostic]) -> Iterator[System]:
    by_part: dict[str, list[Contract]] = {}
    for each in system.contracts:
        by_part.setdefault(each.part, []).append(each)
    apart: list[str] = []
    for part in sorted(by_part, key=len):
        if any(is_within(part, each) for each in apart):
            continue
        if tie := _tie(system, part):
            message = (
                f"{_short(part, whole)} {tie}, which its contract cannot stand for, so it is verified in its place"
            )
            notes.append(Diagnostic(Code.W_NO_EFFECT, message, by_part[part][0].span))
        else:
            apart.append(part)
    if not apart:
        yield system
        return
    apart = [each for each in by_part if each in apart]
    writers = {term: machine.path for machine in system.machines for term in _written([machine])}
    homes = {
        share: next((part for part in apart if is_within(share.owner, part)), None)
        for each in system.properties
        for share in _shares(each, writers)
    }

    def stated_in(part: str | None) -> list[Property]:
        return [
            replace(each, formula=reduce(conjunction, (one.formula for one in own)), shares=own)
            for each in system.properties
            if (own := tuple(share for share in _shares(each, writers) if homes[share] == part))
        ]

    def is_around(path: str) -> bool:
        return not any(is_within(path, each) for each in apart)

    promises = (Assumption(e.formula, e.text, e.span, e) for part in apart for e in by_part[part])
    kept = (each for each in system.assumptions if not each.contract or is_around(each.contract.part))
    around = replace(system, properties=tuple(stated_in(None)), assumptions=(*kept, *promises))
    yield _with_only([each for each in system.machines if is_around(each.path)], around, whole, system.span)
    for part in apart:
        yield from _pieces(_alone(system, whole, by_part[part], stated_in(part)), whole, notes)


def _alone(system: System, whole: System, own: list[Contract], properties: list[Property]) -> System:
    """What all its contracts assume of its inputs is assumed of the system, so that the built-in checks heed it."""
    part = own[0].part
    machines = [each for each in system.machines if is_within(each.path, part)]
    inner = [each for each in system.assumptions if each.contract and is_within(each.contract.part, part)]
    inner = [each for each in inner if each.contract and not each.contract.is_premise]
    set_inside = _written(machines).union(*(each.contract.outputs for each in inner if each.contract))
    shared = [each for each in own[0].premises if all(each in other.premises for other in own)]
    shared = [each for each in shared if not atoms_of(each) and set_inside.isdisjoint(variables_of(each))]
    supplied = _written(whole.machines).union(*(each.contract.outputs for each in whole.assumptions if each.contract))
    is_all_under_contract = not any(share.is_required for each in properties for share in each.shares)
    shared = [
        each
        for each in shared
        if _check_of(each, part, whole) or (is_all_under_contract and supplied.isdisjoint(variables_of(each)))
    ]
    shorter = {e.formula: as_long_as([p for p in e.premises if p not in shared], e.promise) for e in own}

    def under_them(found: Property) -> Property:
        shares = tuple(each._replace(formula=shorter.get(each.formula, each.formula)) for each in found.shares)
        return replace(found, formula=reduce(conjunction, (each.formula for each in shares)), shares=shares)

    alone = replace(
        system,
        name=_named_alone(whole, part),
        part=part,
        properties=tuple(map(under_them, properties)),
        assumptions=(
            *(each for each in system.assumptions if not each.contract),
            *inner,
            *(_premise(each, own[0], whole) for each in shared),
        ),
        contracts=tuple(each for each in system.contracts if each.part != part and is_within(each.part, part)),
    )
    return _with_only(machines, alone, whole, own[0].span)


def _check_of(condition: Expr, part: str, whole: System) -> Property | None:
    """The property by which the part around this one says that the condition always holds."""
    share = Share(part.rpartition(".")[0], node(Op.GLOBALLY, condition))
    return next((each for each in whole.properties if share in each.shares), None)


def _premise(condition: Expr, contract: Contract, whole: System) -> Assumption:
    always, checked = node(Op.GLOBALLY, condition), _check_of(condition, contract.part, whole)
    text = formula_text(condition, lambda term: _short(term.name, whole))
    name, span = f"what {_short(contract.part, whole)} assumes", checked.span if checked else contract.span
    relied = Contract(name, contract.part, text, span, (), always, proved_in="" if checked else None, is_premise=True)
    return Assumption(always, text, span, relied)


def _short(path: str, whole: System) -> str:
    return path.removeprefix(path_prefix(whole.name))


def _named_alone(whole: System, part: str) -> str:
    name, gap, configuration = whole.name.partition(" (")
    return f"{name} ({_short(part, whole)} alone{', ' + configuration if gap else ')'}"


def _shares(found: Property, writers: dict[Expr, str]) -> Sequence[Share]:
    """One that no instance states, such as the bound of a type, belongs to what writes its variables."""
    if found.shares:
        return found.shares
    return [Share(next((writers[each] for each in variables_of(found.formula) if each in writers), ""), found.formula)]


def _written(machines: Iterable[Machine]) -> set[Expr]:
    statements = (each for machine in machines for block in machine.blocks() for each in statements_in(block))
    return {each.target for each in statements if isinstance(each, Assign | Havoc)}


def _read(machines: Iterable[Machine]) -> Iterator[Expr]:
    for machine in machines:
        for each in machine.transitions:
            yield from (each.guard, each.condition, *each.read_at_entry)
        yield from (e for block in machine.blocks() for each in statements_in(block) for e in read_by(each))


def _tie(system: System, part: str) -> str | None:
    """What else than reading each other's values joins the part to the rest."""
    if system.faults:
        return "is in a system with faults"
    inside = [each for each in system.machines if is_within(each.path, part)]
    outside = [each for each in system.machines if each not in inside]
    for one, other in ((inside, outside), (outside, inside)):
        paths = {each.path for each in other}
        sends = (
            e for machine in one for block in machine.blocks() for e in statements_in(block) if isinstance(e, Send)
        )
        if any(path in paths for each in sends for path, _ in each.receivers):
            return "exchanges events with its neighbours"
        if not _names_in(other).isdisjoint(each.name for each in atoms_of(*_read(one))):
            return "and its neighbours read each other's states"
    if any(len({each in inside for each in together.machines}) > 1 for together in system.rendezvous):
        return "takes steps together with its neighbours"
    stated = [each.formula for each in (*system.assumptions, *system.fairness) if not each.contract]
    machines = system.machines
    if _names_in(machines) & {each.name for each in atoms_of(*stated)} or _written(machines) & {*variables_of(*stated)}:
        return "is under an assumption about the system's own behaviour"  # each side could meet it, and not the whole
    lasting = {each.term for each in system.attributes if each.role is not Role.TEMPORARY}
    return "and its neighbours assign one value" if _written(inside) & _written(outside) & lasting else None


def _names_in(machines: Iterable[Machine]) -> set[str]:
    return {path for m in machines for path in (m.path, *(e.path for e in m.states), *(e.path for e in m.transitions))}


def _with_only(kept: list[Machine], system: System, whole: System, span: Span) -> System:
    gone = [each for each in system.machines if each not in kept]
    view = _View(system, gone)
    properties = tuple(map(view.property, system.properties))
    assumptions, fairness = view.assumptions(system.assumptions), view.assumptions(system.fairness)
    contracts = tuple(view.contract(each) for each in system.contracts if view.can_tell(each.formula))
    moves = var(f"{path_prefix(whole.name)}#others move", BOOL)
    stand_in = [_stand_in(moves, whole, span)] if kept and gone else []
    kept = [each for each in kept if not (stand_in and each.is_stand_in)]
    formulas = [each.formula for each in properties] + [each.formula for each in assumptions + fairness]
    free = [
        Attribute(each, span, Role.INPUT, is_internal=each is moves)
        for each in (*view.inputs, *[moves] * len(stand_in))
    ]
    attributes = {each.term: each for each in (*free, *_freed(system.attributes, _written(gone)))}
    paths, names = {each.path for each in kept}, _names_in(kept)
    return replace(
        system,
        machines=(*kept, *stand_in),
        attributes=_needed(attributes, [*formulas, *_read([*kept, *stand_in]), *_written(kept)]),
        properties=properties,
        assumptions=assumptions,
        fairness=fairness,
        contracts=contracts,
        rendezvous=tuple(each for each in system.rendezvous if each.machines[0] in kept),
        links=tuple(each for each in system.links if each.element is None or each.element.path in names),
        start_order=tuple(tuple(path for path in run if path in paths) for run in system.start_order),
        more_durations=(whole.resolution,) if whole.durations else (),
    )


def _freed(attributes: Iterable[Attribute], written: set[Expr]) -> Iterator[Attribute]:
    """An input too loses its range, since the start may read what the other side has just assigned to it."""
    for each in attributes:
        is_freed = each.term in written and each.role is not Role.TEMPORARY
        yield Attribute(each.term, each.span, Role.INPUT, unit=each.unit) if is_freed else each


def _needed(attributes: dict[Expr, Attribute], used: list[Expr]) -> tuple[Attribute, ...]:
    """With those that their first values and ranges read."""
    found: set[Expr] = set()
    while fresh := [attributes[each] for each in variables_of(*used) if each in attributes and each not in found]:
        found.update(each.term for each in fresh)
        tied = (each.term for each in attributes.values() if not found.isdisjoint(variables_of(*each.ranges)))
        used = [*(e for each in fresh for e in (*each.ranges, *filter(None, [each.initial]))), *tied]
    return tuple(each for each in attributes.values() if each.term in found)


def _stand_in(moves: Expr, whole: System, span: Span) -> Machine:
    """It may take a step at any moment, also while others are busy, and never has to."""
    path, name = f"{path_prefix(whole.name)}#others", "the other parts"
    state = State(path, name, span, marked_final=True, is_implicit=True)
    top = State(f"{path}#top", name, span, children=(state,), is_implicit=True)
    start = Transition(f"{path}.start", "start", span, top, state, Trigger.INITIAL)
    step = Transition(f"{path}.step", "a step of the other parts", span, state, None, Trigger.UNSCHEDULED, guard=moves)
    return Machine(path, name, top, (start, replace(step, is_implied=True)), is_stand_in=True)


class _View:
    """Formulas without some machines. What they say of those becomes an input, the same one in each formula."""

    def __init__(self, system: System, gone: list[Machine]) -> None:
        self._names, self._paths = _names_in(gone), {each.path for each in gone}
        received = (system.event[e.event] for machine in gone for e in (*machine.external, *system.queued[machine]))
        self._events = {each.path for one in received for each in system.events if one.is_a(each.path)}
        self._system, self._done = system, dict[Expr, Expr]()
        self.inputs: list[Expr] = []

    def _is_hidden(self, atom: Expr) -> bool:
        if atom.value[0] is Fact.DELIVERED_TO:
            return self._system.delivered(atom)[0].path in self._paths
        return atom.name in (self._events if atom.value[0] is Fact.DELIVERED else self._names)

    def can_tell(self, formula: Expr) -> bool:
        parts = list(walk([formula]))
        counts = any(each.op in WINDOWED and each.value.measure is Measure.EVENTS for each in parts)
        earlier = atoms_of(*(each for each in parts if each.op is Op.PREVIOUS))
        return not (counts and self._events) and not any(speaks_of_step(e) and self._is_hidden(e) for e in earlier)

    def formula(self, formula: Expr) -> Expr:
        return fold(formula, self._part, self._done)

    def _part(self, part: Expr, operands: list[Expr]) -> Expr:
        if part.op is not Op.ATOM or not self._is_hidden(part):
            return node(part.op, *operands, value=part.value) if operands else part
        fact = part.value[0]
        kind = "" if fact in (Fact.ACTIVE, Fact.DELIVERED) else f", {fact.name.lower()}"
        self.inputs.append(free := var(f"{part.name} (hidden{kind})", BOOL))
        return or_(part, free) if fact is Fact.DELIVERED else free

    def property(self, found: Property) -> Property:
        if not self.can_tell(found.formula):
            found = replace(found, formula=node(Op.GLOBALLY, TRUE), logic=Logic.LTL, shares=())
            return replace(found, undecidable=_COUNTS_HIDDEN_STEPS)
        shares = tuple(each._replace(formula=self.formula(each.formula)) for each in found.shares)
        return replace(found, formula=self.formula(found.formula), shares=shares)

    def contract(self, found: Contract) -> Contract:
        return found._replace(premises=tuple(map(self.formula, found.premises)), promise=self.formula(found.promise))

    def assumptions(self, assumed: Iterable[Assumption]) -> tuple[Assumption, ...]:
        return tuple(
            replace(each, formula=self.formula(each.formula), contract=each.contract and self.contract(each.contract))
            for each in assumed
            if self.can_tell(each.formula)
        )
