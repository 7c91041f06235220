"""The order of the variables, which decides how large the BDDs grow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from statecert.analysis.groups import Groups
from statecert.engines.bdd.fault_order import fault_tree_order
from statecert.lower.transition_system import TransitionSystem
from statecert.model.expr import COMPARISONS, Expr, Op, fold, variables_of

Block = tuple[Expr, ...]  # variables whose bits are interleaved
Edge = tuple[int, ...]

_NARROW = 4  # bits
_LARGEST_EDGE = 12
_FORCE_ROUNDS = 12


def variable_order(
    system: TransitionSystem, widths: Mapping[Expr, int], observed: Iterable[Expr], by_part: bool = False
) -> list[Block]:
    """`by_part` keeps together all that belongs to one machine, however many others read it."""
    usage = _Usage(system, observed)
    blocks = _blocks(list(widths), widths, usage.arithmetic)
    units = _units(blocks, system.runs)
    position = {term: number for number, unit in enumerate(units) for block in unit for term in block}
    if by_part and system.injecting:
        numbers = dict.fromkeys(map(position.__getitem__, fault_tree_order(system, position, observed)))
        return [block for number in numbers for block in units[number]]
    by_name = {term.name: number for term, number in position.items()}
    named = ([by_name[name] for name in names if name in by_name] for names in system.affinities)
    used = ([position[term] for term in terms if term in position] for terms in usage.together)
    edges = _edges((*named, *used))
    owners = _owners(system, position) if by_part else {}
    ticks = position.get(system.commands[0].ticks)
    hubs = _hubs(edges).difference(owners) | ({ticks} if ticks is not None else set())
    edges = _edges((each for each in edge if each not in hubs) for edge in edges)
    order = _arranged([number for number in range(len(units)) if number not in hubs], edges)
    if by_part:
        order = _gathered(order, owners, edges)
    return [block for number in (*sorted(hubs), *order) for block in units[number]]


def splits_a_machine(system: TransitionSystem, order: Sequence[Expr]) -> bool:
    """Whether, in that order of the state variables, one machine's lie on both sides of another's."""
    owners = _owners(system, {term: number for number, term in enumerate(order)})
    stretches = [owner for owner, _ in groupby(owners[number] for number in sorted(owners))]
    return len(stretches) > len(set(stretches))


def _edges(groups: Iterable[Iterable[int]]) -> list[Edge]:
    return [edge for edge in dict.fromkeys(tuple(sorted(set(each))) for each in groups) if len(edge) > 1]


def _arranged(declared: list[int], edges: list[Edge]) -> list[int]:
    candidates = [declared, _breadth_first(declared, edges)]
    return min((*candidates, *(_forced(each, edges) for each in candidates)), key=lambda order: _cost(order, edges))


def _owners(system: TransitionSystem, position: Mapping[Expr, int]) -> dict[int, int]:
    """The only machine that writes each unit, or that reads it if none writes it. A queue is its reader's."""
    numbers: dict[object, int] = {}
    writers, readers = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    queues: dict[int, int] = {}
    queued = {name for run in system.runs for name in run}
    for command in (each for each in system.commands[1:] if not each.stimulus.machines[0].is_stand_in):
        machine = numbers.setdefault(command.stimulus.machines[:1], len(numbers))
        written = (term for term, value in command.updates.items() if system.commands[0].updates.get(term) is not value)
        for term in filter(position.__contains__, written):
            writers[position[term]].add(machine)
        for term in filter(position.__contains__, variables_of(command.offered)):
            queues |= {position[term]: machine} if term.name in queued else {}
        for term in filter(position.__contains__, variables_of(command.guard, *command.updates.values())):
            readers[position[term]].add(machine)
    return {unit: min(users) for unit, users in (readers | writers).items() if len(users) == 1} | queues


def _gathered(order: list[int], owners: Mapping[int, int], edges: list[Edge]) -> list[int]:
    """The machines as they are declared, with each unit that has no owner after the first machine that uses it."""
    neighbours = _neighbours(edges)

    def place(unit: int) -> int:
        return owners.get(unit, min((owners[each] for each in neighbours[unit] if each in owners), default=-1))

    return sorted(order, key=place)


def _units(blocks: list[Block], runs: Sequence[Sequence[str]]) -> list[list[Block]]:
    """The blocks that move through the order together."""
    run_of = {name: number for number, run in enumerate(runs) for name in run}
    units: dict[object, list[Block]] = {}
    for block in blocks:
        units.setdefault(run_of.get(block[0].name, block) if len(block) == 1 else block, []).append(block)
    return list(units.values())


class _Usage:
    """Which variables the system's expressions use together."""

    def __init__(self, system: TransitionSystem, observed: Iterable[Expr]) -> None:
        self.together: list[frozenset[Expr]] = []
        self.arithmetic = Groups()
        self._reads: dict[Expr, frozenset[Expr] | None] = {}
        self._operands: dict[Expr, Expr | None] = {}
        for command in (system.start, *system.commands):
            guard = self._read(command.guard)
            for term, value in command.updates.items():
                self._read(value)
                self.arithmetic.unite(filter(None, (term, self._operands[value])))
            updates = [_union([frozenset([term]), self._read(value)]) for term, value in command.updates.items()]
            whole = None if command is system.start else _union([guard, *updates])
            self.together += [whole] if whole else filter(None, updates)
        for condition in (*observed, *system.input_ranges, *system.fairness):
            self._read(condition)

    def _read(self, expression: Expr) -> frozenset[Expr] | None:
        return fold(expression, self._combine, self._reads)

    def _combine(self, part: Expr, operands: list[frozenset[Expr] | None]) -> frozenset[Expr] | None:
        numbers = [number for arg in part.args if (number := self._operands[arg])]
        self.arithmetic.unite(numbers)
        own = part if part.op is Op.VAR else next(iter(numbers), None)
        self._operands[part] = own if part.sort.is_numeric else None
        found = frozenset([part]) if part.op is Op.VAR else _union(operands)
        if found and part.op in COMPARISONS:
            self.together.append(found)
        return found


def _union(sets: Sequence[frozenset[Expr] | None]) -> frozenset[Expr] | None:
    """None stands for too many to keep close."""
    if None in sets:
        return None
    found = frozenset[Expr]().union(*filter(None, sets))
    return found if len(found) <= _LARGEST_EDGE else None


def _blocks(terms: list[Expr], widths: Mapping[Expr, int], arithmetic: Groups) -> list[Block]:
    """Interleaving costs a carry for each number; keeping them apart costs remembering one of them."""
    blocks: dict[Expr, list[Expr]] = {}
    for term in terms:
        wide = [each for each in arithmetic.of(term) if widths.get(each, 0) > _NARROW] if widths[term] > _NARROW else []
        sizes = sorted(map(widths.__getitem__, wide))
        pays = len(wide) > 1 and len(wide) * 1.3 < sizes[-2] + 2 + len(wide).bit_length()
        blocks.setdefault(wide[0] if pays else term, []).append(term)
    return [tuple(block) for block in blocks.values()]


def _neighbours(edges: list[Edge]) -> dict[int, set[int]]:
    found: dict[int, set[int]] = defaultdict(set)
    for edge in edges:
        for member in edge if len(edge) <= _LARGEST_EDGE else ():
            found[member].update(edge)
    return found


def _hubs(edges: list[Edge]) -> set[int]:
    """What many others depend on goes on top, where it selects among them."""
    degrees = {member: len(others) for member, others in _neighbours(edges).items()}
    threshold = max(10, 2.5 * sorted(degrees.values())[len(degrees) // 2]) if degrees else 0
    return {member for member, degree in degrees.items() if degree >= threshold}


def _breadth_first(members: list[int], edges: list[Edge]) -> list[int]:
    """Cuthill and McKee's order, for one connected component after another."""
    neighbours, order, seen = _neighbours(edges), list[int](), set[int]()
    for first in members:
        component = [] if first in seen else [first]
        seen.add(first)
        for member in component:
            fresh = sorted(neighbours[member] - seen, key=lambda each: (len(neighbours[each]), each))
            seen.update(fresh)
            component += fresh
        order += component
    return order


def _forced(order: list[int], edges: list[Edge]) -> list[int]:
    """FORCE: each variable moves to the mean of the centres of its edges."""
    for _ in range(_FORCE_ROUNDS):
        place = {member: position for position, member in enumerate(order)}
        pull = {member: [position * 0.01, 0.01] for member, position in place.items()}
        for edge in edges:
            centre, weight = sum(map(place.__getitem__, edge)) / len(edge), 1 / len(edge)
            for member in edge:
                pull[member][0] += centre * weight
                pull[member][1] += weight
        moved = sorted(order, key=lambda member: pull[member][0] / pull[member][1])
        if moved == order:
            break
        order = moved
    return order


def _cost(order: list[int], edges: list[Edge]) -> int:
    place = {member: position for position, member in enumerate(order)}
    return sum(max(places) - min(places) for edge in edges if (places := [place[member] for member in edge]))
