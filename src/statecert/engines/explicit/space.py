"""A finite system, with any monitors, as tapes; and the running of kernels on them in slices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from statecert.analysis.groups import Groups
from statecert.engines.explicit.emitter import Emitter
from statecert.engines.explicit.encoding import Encoding
from statecert.engines.explicit.kernels.dbm import Stack
from statecert.engines.explicit.kernels.stepper import Decisions, Stepper, stand, unpin
from statecert.engines.explicit.kernels.tapes import INSTRUCTION, AmpleSet, Do, Option, Stage, Tape
from statecert.engines.explicit.kernels.terms import Scope
from statecert.engines.explicit.monitors import rules_of
from statecert.engines.explicit.native.kernel import ERRORS
from statecert.engines.explicit.native.memory import Ints, Longs
from statecert.lower.monitor import Monitor
from statecert.lower.transition_system import Command, TransitionSystem
from statecert.model.build import all_of, ite, substitute
from statecert.model.expr import FALSE, TRUE, ZERO, Expr, Fact, Op, atom, atoms_of, conjuncts, variables_of, walk
from statecert.model.witness import Cause

if TYPE_CHECKING:
    from statecert.engines.explicit.native.jit import Library

T = TypeVar("T")
Task = Generator[None, None, T]  # it yields wherever it can be left, to go on later

_SLICE = 5_000_000  # of work, which takes about a nanosecond each
_WORK_OF_A_CALL, _WORK_OF_WRITING, _WORK_OF_COMPILING = 20_000, 10_000, 10_000  # the last two for each instruction
_RUNS_BEFORE_COMPILING, _LEAST_BEFORE_COMPILING = 3_000, 1_000_000  # the latter in instructions


class Steps(NamedTuple):
    first: Option | None
    reads_inputs: bool


class Gate(NamedTuple):
    """A partial-order reduction that depends on the state alone."""

    first: AmpleSet | None
    numbers: Mapping[int, int]  # for each command in an ample set, that of the set


class _Written(NamedTuple):
    tape: Tape
    reads_inputs: bool


class Meter:
    def __init__(self) -> None:
        self.work = 0


class _Tapes:
    """Those of one encoding."""

    def __init__(self, encoding: Encoding, ranges: Sequence[Expr], meter: Meter, base: _Tapes | None) -> None:
        self._encoding, self._ranges, self._meter, self._base = encoding, ranges, meter, base
        self._known: dict[object, _Written] = {}
        self._tapes: dict[int, Tape] = {}
        self._libraries: list[Library] = []

    def of(
        self,
        conditions: Sequence[Expr],
        ticks: Expr = ZERO,
        updates: Mapping[Expr, Expr] | None = None,
        marks: Mapping[int, Expr] | None = None,
    ) -> _Written:
        updates, marks = updates or {}, marks or {}
        key = tuple(conditions), ticks, tuple(updates.items()), tuple(marks.items())
        if key not in self._known:
            emitter = Emitter(self._encoding, ticks)
            emitter.write(conditions, updates, marks, self._ranges)
            code = emitter.out.code
            tape = Tape(code=Longs(chain.from_iterable(code)), registers=Longs(emitter.out.registers))
            tape.calls, tape.number = sum(each[0] == Do.CALL for each in code), tape.address
            tape.credit = _RUNS_BEFORE_COMPILING * len(code) + _LEAST_BEFORE_COMPILING
            self._tapes[tape.number] = tape
            self._meter.work += _WORK_OF_WRITING * (len(code) + 10)
            inputs = self._encoding.inputs
            self._known[key] = _Written(tape, any(self._encoding.opens[term] < inputs for term in emitter.read))
        return self._known[key]

    def compile(self, numbers: Sequence[int]) -> None:
        if own := [self._tapes[each] for each in numbers if each in self._tapes]:
            from statecert.engines.explicit.compiler import compile_tapes

            self._libraries.append(compile_tapes(own))
            self._meter.work += _WORK_OF_COMPILING * (100 + sum(each.code.size for each in own) // INSTRUCTION)
        if self._base:
            self._base.compile(numbers)


class Space:
    def __init__(
        self, system: TransitionSystem, has_zones: bool, base: Space | None = None, monitors: Sequence[Monitor] = ()
    ) -> None:
        """With monitors, `base` is the space without them."""
        self.system, self.monitors, self._base = system, monitors, base
        self.encoding: Encoding = base.encoding.extended(monitors) if base else Encoding(system, has_zones)
        self.meter: Meter = base.meter if base else Meter()
        self.ranges: list[Expr] = base.ranges if base else self._open_ranges()
        self._tapes: _Tapes = _Tapes(self.encoding, self.ranges, self.meter, base._tapes if base else None)
        self._instances: dict[object, Expr] = {}
        self._atoms_of = cache(atoms_of)
        self._stages: dict[Command, list[_Written]] = {}
        self._mentions: dict[Expr, list[int]] = base._mentions if base else defaultdict(list)
        for position, command in enumerate(() if base else system.commands):
            for fact in (*command.facts, *command.faults):
                self._mentions[fact].append(position)
        # Marking that time passes would split every wait in two.
        facts = (each for command in system.commands for each in command.facts if each.value[0] is not Fact.TIME_PASSES)
        self.facts: dict[Expr, int] = base.facts if base else {each: n for n, each in enumerate(dict.fromkeys(facts))}
        self._gate: Gate | None = base._gate if base else None
        self._within = TRUE
        self.scope = self._scope()
        self.stepper = self.scope.stepper

    def gated(self, gate: Gate) -> Space:
        """With only the steps that the reduction keeps. It shares all else."""
        other = copy(self)
        other._gate = gate
        vars(other).pop("all_steps", None)
        return other

    def pruned(self, within: Expr) -> Space:
        """With no steps from the states in which the condition fails. It shares all else."""
        if within is TRUE:
            return self
        other = copy(self)
        other._within = within
        vars(other).pop("all_steps", None)
        return other

    def _open_ranges(self) -> list[Expr]:
        """What the bounds of the inputs do not say, gathered so that no two parts share an input."""
        limits = [
            part for each in self.system.input_ranges for part in conjuncts(each) if not self.encoding.shape(part).low
        ]
        groups, gathered = Groups(), defaultdict[object, list[Expr]](list)
        for limit in limits:
            groups.unite(variables_of(limit))
        for limit in limits:
            gathered[frozenset(term for each in variables_of(limit) for term in groups.of(each))].append(limit)
        return [all_of(each) for each in gathered.values()]

    def _scope(self) -> Scope:
        encoding = self.encoding
        size, opens = len(encoding.clocks) + 1, len(encoding.opens)
        stride = size + len(encoding.symbols)
        lows, highs = ([encoding.domains[term][end] for term in encoding.opens] for end in (0, 1))
        self._after, self._blank, self._unseen = (
            Longs([0] * n) for n in (encoding.width, encoding.width, len(self.facts) + 1)
        )
        self._zone, self._zeros = Ints([0] * stride**2), Ints([0] * size**2)
        stepper = Stepper(
            after=self._after.at(0),
            seen=self._unseen.at(0),
            width=encoding.width,
            inputs=encoding.inputs,
            lowest=Longs(lows),
            highest=Longs(highs),
            low=Longs(lows),
            high=Longs(highs),
            touched=Longs([0] * opens),
            is_touched=Longs([0] * opens),
            symbols=Longs([0] * opens),
            inner=Decisions(),
            outer=Decisions(),
            size=size,
            stride=stride,
            longest=Longs([0, *(encoding.domains[term][1] for term in encoding.clocks)]),
            zone=self._zone.at(0),
            origins=Longs(range(size)),
            offsets=Longs([0] * size),
            scratch=Ints([0] * stride**2),
        )
        stepper.touched.size = 0
        return Scope(stepper=stepper, stack=Stack(size=size), point=Ints([0] * size**2))

    def stand_before_the_start(self) -> None:
        stand(self.stepper, self._blank.at(0), self._zeros.at(0))

    def slice(self, kernel: Callable[..., Any], *arguments: object, seen: Longs | None = None) -> Any:
        """Runs a kernel for a short while. Afterwards the stepper tells whether a variable has left its range."""
        stepper = self.stepper
        before, stepper.seen = stepper.work, (seen or self._unseen).at(0)
        stepper.limit, stepper.has_overflowed = before + _SLICE, False
        try:
            return kernel(self.scope, *arguments)
        except ERRORS:
            unpin(stepper)
            raise
        finally:
            self.meter.work += stepper.work - before + _WORK_OF_A_CALL
            stepper.seen = self._unseen.at(0)
            if stepper.hot.size:
                hot, stepper.hot.size = stepper.hot.at(0).first(stepper.hot.size), 0
                self._tapes.compile(hot)

    def run(self, kernel: Callable[..., bool], *arguments: object) -> Task[None]:
        """Until it says that it is done."""
        while not self.slice(kernel, *arguments):
            yield
        yield

    def instance(self, condition: Expr, command: Command) -> Expr:
        """As `Command.instantiate`. Most commands look the same to a condition."""
        key = condition, command.ticks, *map(command.facts.get, self._atoms_of(condition))
        if key not in self._instances:
            elapsed = {ite(atom(Fact.TIME_PASSES), self.system.commands[0].ticks, ZERO): command.ticks}
            self._instances[key] = command.instantiate(substitute(condition, elapsed) if self.monitors else condition)
        return self._instances[key]

    @cached_property
    def _rules(self) -> list[Expr]:
        return [rule for each in self.monitors for rule in rules_of(each)]

    @cached_property
    def monitors_read_only_the_state(self) -> bool:
        read = walk(each.constraint for each in self.monitors)
        return not any(each.op is Op.ATOM or (self._base and each in self._base.encoding.opens) for each in read)

    @cached_property
    def monitor_steps(self) -> Steps:
        """Theirs alone, if they read only the state."""
        return self._chained([(-1, self._stages_of(self.system.commands[0])[1:])])

    def _stages_of(self, command: Command) -> list[_Written]:
        if command not in self._stages:
            is_start = command is self.system.start
            if self._base:
                rules = [] if is_start else [self.instance(each, command) for each in self._rules]
                updates = {
                    k: v for each in self.monitors for k, v in (each.initial if is_start else each.following).items()
                }
                stages = [*self._base._stages_of(command), self._tapes.of(rules, command.ticks, updates)]
            else:
                # A wait changes what each clock is counted from, so it has to set them all.
                kept = {term: term for term in self.encoding.clocks if command.ticks is not ZERO}
                marks = {
                    self.facts[each]: when
                    for each, when in command.facts.items()
                    if each in self.facts and not is_start
                }
                conditions = [command.guard, *self.ranges * is_start]
                stages = [self._tapes.of(conditions, command.ticks, kept | dict(command.updates), marks)]
            self._stages[command] = stages
        return self._stages[command]

    def prepare(self) -> Task[None]:
        """Writes the tapes of the commands, which in a large system takes a while."""
        for command in self.system.commands:
            if command not in self._stages:
                self._stages_of(command)
                yield

    def _chained(self, options: Iterable[tuple[int, Sequence[_Written]]], gate: Gate | None = None) -> Steps:
        first, reads_inputs = None, False
        for position, stages in reversed(list(options)):
            stage = None
            for each in reversed(stages):
                stage, reads_inputs = Stage(tape=each.tape, following=stage), reads_inputs or each.reads_inputs
            is_timeout = position >= 0 and self.system.commands[position].stimulus.cause is Cause.TIMEOUT
            first = Option(
                command=max(position, 0),
                is_timeout=is_timeout and self.encoding.has_zones,
                first=stage,
                following=first,
            )
            if gate:
                first.gate, first.ample_set = gate.first, gate.numbers.get(position, 0)
        return Steps(first, reads_inputs)

    def _tests(self, *conditions: Expr, ticks: Expr = ZERO) -> list[_Written]:
        return [self._tapes.of([each], ticks) for each in conditions if each is not TRUE]

    def steps_where(self, conditions: Mapping[int, Expr]) -> Steps:
        """Of those commands, each under a condition on its own variables."""

        def stages(command: Command, condition: Expr) -> list[_Written]:
            own, test = self._stages_of(command), self._tests(condition, ticks=command.ticks)
            return [*first, *own, *test] if self.encoding.shape(condition).is_open else [*first, *test, *own]

        commands, first = self.system.commands, self._tests(self._within)
        options = ((n, stages(commands[n], each)) for n, each in conditions.items() if each is not FALSE)
        return self._chained(options, self._gate)

    def instances(self, condition: Expr) -> dict[int, Expr]:
        """For each command whose steps can meet the condition, when they do."""
        commands = self.system.commands
        positions = self._mentions.get(condition, []) if condition.op is Op.ATOM else range(len(commands))
        found = ((position, self.instance(condition, commands[position])) for position in positions)
        return {position: when for position, when in found if when is not FALSE}

    def steps(self, condition: Expr = TRUE) -> Steps:
        return self.steps_where(self.instances(condition))

    @cached_property
    def all_steps(self) -> Steps:
        return self.steps()

    @cached_property
    def starts(self) -> Steps:
        return self._chained([(-1, self._stages_of(self.system.start))])

    def test(self, *conditions: Expr) -> Steps:
        """Has a step, which leads nowhere, where one of the conditions on a configuration holds."""
        return self._chained((-1, self._tests(each)) for each in conditions if each is not FALSE)

    def effect(self, guard: Expr, updates: Mapping[Expr, Expr]) -> Steps:
        return self._chained([(-1, [self._tapes.of([guard], ZERO, updates)])])

    def meeting(self, goal: Expr, extra: Expr = TRUE) -> Steps:
        """The steps that meet a goal, as `Command.meets` reads it, without their effects."""
        commands, options = self.system.commands, []
        for each in goal.args if goal.op is Op.OR else (goal,):
            for position in self._mentions.get(each, ()):
                if each in commands[position].faults:
                    options.append(
                        (position, self._tests(commands[position].offered, commands[position].faults[each], extra))
                    )
            options += [(n, self._tests(commands[n].guard, when, extra)) for n, when in self.instances(each).items()]
        return self._chained(options)
