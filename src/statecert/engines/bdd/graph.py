"""A transition system, with any monitors, as a symbolic graph of its states."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial

from oxidd.util import BooleanOperator

from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.moves import Factor, Move, Relation, deepest, grouped, merged, next_bits
from statecert.engines.bdd.space import NEXT, NOW, Bits, Space
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import all_of, substitute
from statecert.model.expr import FALSE, TRUE, Expr, atoms_of, conjuncts

_LARGEST_MERGED = 100_000  # nodes
_MANY = 4


class Graph:
    def __init__(self, system: TransitionSystem, space: Space, takes_shortcuts: bool, like: Graph | None) -> None:
        self.system, self.space, self.clock, self.takes_shortcuts = system, space, space.clock, takes_shortcuts
        self.fairness = [*system.progress, *system.fairness]
        self._built: dict[object, tuple[Relation, Bdd]] = dict(like._built) if like else {}
        start, escapes = self._relation(system.start)
        self.start, self.start_overflows = start.where(Factor(space.valid_inputs, space.inputs)), escapes.satisfiable()
        self.relations = [self._relation(command)[0] for command in system.commands]
        self.overflows = space.any_of(self._checked(self._relation(command)[1] for command in system.commands))
        self.initial = self.start.move.image(space.true)
        self.waiting: Bdd | None = space.true  # a state that the monitors can keep on any run, if they start in one
        self.wide_numbers = space.wide_numbers()
        self._watched: tuple[Graph, list[Factor], Bits] | None = None  # each command's rule, and the monitors' bits
        self._joined: dict[tuple[tuple[int, ...], bool], list[Move]] = {}
        self._meeting: dict[Expr, tuple[Bdd, list[Move]]] = {}
        self._observed = frozenset[Expr]()  # what the monitors read
        self._conflicts: dict[Move, frozenset[Move]] = {}
        self.accelerated: dict[str, Move | None] = {}  # what searches have made of its moves
        self._mentions: dict[Expr, list[int]] = defaultdict(list)
        for position, command in enumerate(system.commands):
            for fact in (*command.facts, *command.faults):
                self._mentions[fact].append(position)

    def has_the_steps_of(self, other: Graph) -> bool:
        if self.space is not other.space or self.start_overflows != other.start_overflows:
            return False
        return self.initial == other.initial and self.relations == other.relations

    def factor(self, condition: Expr) -> Factor:
        """With the ranges of the inputs and choices that it reads."""
        space, terms = self.space, self.space.terms_in(condition)
        allowed, bits = space.ranges_of(terms)
        return Factor(space.encode(condition) & allowed, space.bits(terms) | bits)

    def relation_of(self, command: Command) -> Relation:
        """For any command over the same variables."""
        return self._relation(command)[0]

    def _relation(self, command: Command) -> tuple[Relation, Bdd]:
        """With the states from which it leaves the bounds of a variable."""
        key = command.guard, *command.updates.items()
        if key not in self._built:
            self._built[key] = self._build(command)
        return self._built[key]

    def _build(self, command: Command) -> tuple[Relation, Bdd]:
        self.clock.check()
        space = self.space
        guards = [self.factor(part) for part in conjuncts(command.guard)]
        factors, misfits = list(guards), []
        for term, value in command.updates.items():
            becomes, fits = space.becomes(term, value)
            reads = space.terms_in(value)
            allowed, bits = space.ranges_of(reads)
            support = space.bits(reads) | bits
            factors.append(Factor(becomes & fits & allowed, support | next_bits(space.bits([term]))))
            if not fits.valid():  # mostly a part of the guard sees to it, and the whole guard can be very large
                near = (each.function for each in guards if each.support <= support)
                own = [space.in_bounds(term)] if term in reads else []
                misfits.append(space.all_of((~fits, allowed, *own, *near)))
        escapes = space.any_of(self._checked(misfits))
        if escapes.satisfiable():
            escapes = space.all_of(self._checked((escapes, *(each.function for each in guards))))
        hidden = space.cube(space.inputs | space.choices)
        return Relation(space, factors, space.bits(command.updates)), escapes.exists(hidden)

    def _checked(self, functions: Iterable[Bdd]) -> Iterator[Bdd]:
        """For a join that can grow so large that the rivals must get their turns on the way."""
        for each in functions:
            yield each
            self.clock.check()

    def watched_by(self, monitors: Sequence[Monitor]) -> Graph:
        if not monitors:
            return self
        graph = self._derived()
        graph.space = space = self.space.with_monitors(monitors)
        written = space.bits(each.term for monitor in monitors for each in monitor.state)
        chosen = [choice for monitor in monitors for choice in monitor.following.values()]
        bounds = Factor(space.all_of(map(space.in_bounds, chosen)), next_bits(written))
        constraint = all_of(monitor.constraint for monitor in monitors)
        graph._observed = space.terms_in(constraint)
        atoms, graph.relations, graph._watched = atoms_of(constraint), [], (self, [], written)
        rules: dict[tuple[Expr | None, ...], Factor] = {}  # most commands look the same to a monitor
        for command, relation in zip(self.system.commands, self.relations, strict=True):
            self.clock.check()
            seen = tuple(map(command.facts.get, atoms))
            if seen not in rules:
                function, support = graph.factor(command.instantiate(constraint))
                rules[seen] = Factor(function & bounds.function, support | bounds.support)
            graph.relations.append(relation.where(rules[seen], space=space, written=written))
            graph._watched[1].append(rules[seen])
        starts = [space.becomes(term, value)[0] for monitor in monitors for term, value in monitor.initial.items()]
        graph.start = self.start.where(Factor(space.all_of(starts), next_bits(written)), space=space, written=written)
        graph.initial = graph.start.move.image(space.true)
        graph.wide_numbers = space.wide_numbers()
        can_wait = all(each.can_wait for each in monitors)
        graph.waiting = space.shifted(space.all_of(starts), written, NEXT, NOW) if can_wait else None
        graph.fairness = [*self.fairness, *(each for monitor in monitors for each in monitor.fairness)]
        return graph

    def where(self, configurations: Bdd) -> Graph:
        """With only the steps from those configurations, for a set that depends on the inputs."""
        graph, space = self._derived(), self.space
        allowed = Factor(configurations & space.valid_inputs, self.state_bits | space.inputs)
        graph.relations = [relation.where(allowed) for relation in self.relations]
        return graph

    def only(self, commands: Iterable[int]) -> Graph:
        """With only the steps of those commands."""
        graph, kept, never = self._derived(), set(commands), Factor(self.space.false, frozenset())
        graph.relations = [each if n in kept else each.where(never) for n, each in enumerate(self.relations)]
        return graph

    def without_faults(self) -> Graph:
        return self.only(set(range(len(self.relations))).difference(self.system.injecting))

    def keeping(self, *terms: Expr) -> Graph:
        """With only the steps that leave the variables as they are."""

        def kept(relation: Relation, bits: Bits) -> Relation:
            return relation.where(Factor(self.space.unchanged(bits), bits | next_bits(bits))) if bits else relation

        graph, bits = self._derived(), self.space.bits(terms)
        graph.relations = [kept(each, bits & each.written) for each in self.relations]
        graph.wide_numbers = [each for each in self.wide_numbers if each not in terms]
        return graph

    def forgetting(self, bits: Bits) -> Graph:
        """With every step, and more, but without those variables."""
        graph, both = self._derived(), bits | next_bits(bits)
        hidden = self.space.cube(both)
        graph.relations = [
            Relation(
                self.space,
                [Factor(f.exists(hidden), support - both) for f, support in each.factors],
                each.written - bits,
            )
            for each in self.relations
        ]
        return graph

    def _derived(self) -> Graph:
        graph = copy(self)
        graph._watched, graph._joined, graph._meeting, graph._conflicts, graph.accelerated = None, {}, {}, {}, {}
        for name in "state_bits starts_in_one_state fault_moves local_moves shared_moves global_moves resting".split():
            graph.__dict__.pop(name, None)
        return graph

    @cached_property
    def state_bits(self) -> Bits:
        return self.space.bits(self.space.state)

    @cached_property
    def starts_in_one_state(self) -> bool:
        space, initial = self.space, self.initial
        return initial.satisfiable() and space.point(space.pick(initial), self.state_bits) == initial

    @cached_property
    def timers(self) -> list[Expr]:
        wait = self.system.commands[0]
        return [term for term, value in wait.updates.items() if wait.ticks in self.space.terms_in(value)]

    @cached_property
    def local_moves(self) -> list[Move]:
        others = tuple(n for n in range(1, len(self.relations)) if n not in self.system.injecting)
        moves = (*self._moves((0,), is_global=False), *self._moves(others, is_global=False), *self.fault_moves)
        return sorted(moves, key=deepest)

    @cached_property
    def fault_moves(self) -> list[Move]:
        return self._moves(self.system.injecting, is_global=False)

    def _moves(self, commands: tuple[int, ...], is_global: bool) -> list[Move]:
        if self._watched:
            return list(self._watched_moves(*self._watched, commands, is_global))
        if (commands, is_global) not in self._joined:
            possible = (each for each in commands if self.relations[each].is_possible)
            self._joined[commands, is_global] = (
                merged(self._moves(commands, is_global=False), _LARGEST_MERGED)
                if is_global
                else grouped((self.system.commands[n].stimulus.machines, self.relations[n].move) for n in possible)
            )
        return self._joined[commands, is_global]

    def _watched_moves(
        self, plain: Graph, rules: list[Factor], written: Bits, commands: tuple[int, ...], is_global: bool
    ) -> Iterator[Move]:
        """Commands that look the same to the monitors are joined without them, which serves for other monitors too."""
        alike: dict[tuple[Factor, int], list[int]] = defaultdict(list)
        for each in commands:
            stands_alone = rules[each].support & self.space.choices
            alike[rules[each], each if stands_alone else -1].append(each)
        for (rule, alone), members in alike.items():
            if alone >= 0:
                yield self.relations[alone].move
                continue
            for move in plain._moves(tuple(members), is_global):
                yield Relation(self.space, [*move.factors, rule], move.written | written).move

    def conflicts(self, move: Move) -> frozenset[Move]:
        """The local moves, itself among them, that may lead elsewhere after it than before it."""
        if move not in self._conflicts:
            self._conflicts[move] = frozenset(
                each for each in self.local_moves if each.written & move.touched or each.touched & move.written
            )
        return self._conflicts[move]

    @cached_property
    def shared_moves(self) -> list[Move]:
        """Those that write only what many others write too. Taken after each of those, they save whole sweeps."""
        writers = Counter(bit for move in self.local_moves for bit in move.written)
        found = [
            each for each in self.local_moves if each.written and all(writers[bit] > _MANY for bit in each.written)
        ]
        return found if len(found) <= _MANY // 2 else []

    @cached_property
    def global_moves(self) -> list[Move]:
        """The wait comes last, and by itself: time that runs ahead of the rest ties all the timers together."""
        return [*self._moves(tuple(range(1, len(self.relations))), is_global=True), *self._moves((0,), is_global=False)]

    @cached_property
    def resting(self) -> Factor:
        """The waits that change nothing and meet every fairness condition, so that repeating one is a fair run."""
        wait, space, plain = self.relations[0], self.space, self._watched[0] if self._watched else None
        if self._watched and plain:
            known = [plain.resting.function, self._watched[1][0].function]
        else:
            known = [each.function for each in wait.factors]
        conditions = self.fairness[len(plain.fairness) if plain else 0 :]
        fair = (self.factor(self.system.commands[0].instantiate(each)).function for each in conditions)
        function = space.all_of((space.unchanged(wait.written), *known, *fair))
        return Factor(function, self.state_bits | next_bits(wait.written) | space.inputs | space.choices)

    def image(self, states: Bdd, reads_inputs: bool = False) -> Bdd:
        self.clock.check()
        return self.space.any_of(move.image(states, reads_inputs) for move in self.global_moves)

    def preimage(self, states: Bdd, among: Bdd) -> Bdd:
        """The configurations among those that have a step into the states."""
        return among & ~self.without_a_step(among, partial(Move.preimage, states=states, keeps_inputs=True))

    def without_a_step(self, states: Bdd, stepping: Callable[[Move], Bdd]) -> Bdd:
        """Those that are among the `stepping` ones for no move. The union of all those is often far larger."""
        for move in self.global_moves:
            if not states.satisfiable():
                break
            self.clock.check()
            states &= ~stepping(move)
        return states

    def nearest_first(self, conditions: list[Expr]) -> list[Expr]:
        """By how many variables each shares with the monitors."""
        return sorted(conditions, key=lambda each: -len(self._observed & self.space.terms_in(each)))

    def overlap(self, states: Bdd, others: Bdd) -> bool:
        """Quicker than making the intersection."""
        return states.apply_exists(BooleanOperator.AND, others, self.space.cube(self.state_bits)).satisfiable()

    def states_of(self, configurations: Bdd) -> Bdd:
        return (configurations & self.space.valid_inputs).exists(self.space.cube(self.space.inputs))

    def instances(self, condition: Expr) -> Iterator[tuple[int, Expr]]:
        """For each command whose steps can meet the condition, when they do."""
        atoms = atoms_of(condition)
        otherwise = substitute(condition, dict.fromkeys(atoms, FALSE))
        special = {position for each in atoms for position in self._mentions.get(each, ())}
        for position in sorted(special) if otherwise is FALSE else range(len(self.relations)):
            when = self.system.commands[position].instantiate(condition) if position in special else otherwise
            if when is not FALSE:
                yield position, when

    def mentioning(self, fact: Expr) -> list[int]:
        return self._mentions.get(fact, [])

    def steps_meeting(self, condition: Expr) -> tuple[Bdd, list[Move]]:
        """The configurations from which every step meets the condition, and the other steps that do."""
        if condition not in self._meeting:
            space = self.space
            otherwise = self.factor(substitute(condition, dict.fromkeys(atoms_of(condition), FALSE)))
            cases = [(position, when, self.factor(when)) for position, when in self.instances(condition)]
            always = otherwise.function
            if otherwise.support - self.state_bits - space.inputs or len(cases) < len(self.relations):
                always = space.false
            for _, _, (function, _) in cases:
                always = always if always.imp(function).valid() else space.false
            rest = [(position, factor) for position, when, factor in cases if when is TRUE or factor.function != always]
            moves = grouped((None, self.relations[position].where(factor).move) for position, factor in rest)
            self._meeting[condition] = always, moves
        return self._meeting[condition]
