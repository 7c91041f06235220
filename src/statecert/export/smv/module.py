"""A transition system in the shape of an SMV module, still as expressions: declarations, tables and constraints."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import ceil, floor

from statecert.analysis.intervals import Interval, between
from statecert.export.smv.numbers import SmvExtents
from statecert.lower.merged import MergedStep
from statecert.lower.transition_system import TransitionSystem, Variable
from statecert.model.build import Substitution, all_of, and_, any_of, ite, le, lt, not_, or_
from statecert.model.expr import BOOL, FALSE, INT, TRUE, ZERO, Expr, Op, const, node, var, variables_of

OUT_OF_BOUNDS = var("#out of bounds", BOOL)
_FEW_TICKS = 16

Row = tuple[Expr, Expr]  # a condition and a value; the first row that applies counts, and the last always does


class Section(Enum):
    STEP = auto()  # the only variables that are not part of an SMV state
    STATE = auto()
    INPUT = auto()
    START = auto()
    BOOKKEEPING = auto()


@dataclass(frozen=True)
class Table:
    target: Expr
    rows: Sequence[Row]

    @property
    def expressions(self) -> list[Expr]:
        return [self.target, *(part for row in self.rows for part in row)]


@dataclass
class Module:
    variables: dict[Section, list[Variable]] = field(default_factory=lambda: defaultdict(list))
    at_start: dict[Expr, Expr] = field(default_factory=dict)  # the copy of each input or choice that the start reads
    computed: list[Table] = field(default_factory=list)  # values that must be checked before they are stored
    first: list[Table] = field(default_factory=list)
    following: list[Table] = field(default_factory=list)
    initially: Expr = TRUE
    guards: list[Expr] = field(default_factory=list)  # one for each command
    hints: list[Expr] = field(default_factory=list)  # always true; NuSMV interleaves the bits of what meets in them
    implied_fairness: list[Expr] = field(default_factory=list)
    checks_bounds: bool = False

    @property
    def tables(self) -> list[Table]:
        return [*self.computed, *self.first, *self.following]


class ModuleBuilder:
    def __init__(self, system: TransitionSystem, step: MergedStep, is_finite: bool) -> None:
        self.module = Module()
        self.extents = SmvExtents()
        self._system, self._step, self._is_finite = system, step, is_finite
        self._expanded: set[Expr] = set()
        self.declare(Section.STEP, Variable(step.selector, "the step about to be taken"))
        read_by_steps = set(variables_of(*self._read_by_steps()))
        for section, variables in (
            (Section.STEP, [each for each in system.choices if each.term in read_by_steps]),
            (Section.STATE, system.state),
            (Section.INPUT, system.inputs),
        ):
            for variable in variables:
                self.declare(section, variable)
        self._check_bounds(self._start(), self._steps())
        self._hasten_timers()

    def declare(self, section: Section, variable: Variable) -> None:
        term = variable.term
        if term.sort is INT:
            low = None if variable.low is None else ceil(variable.low)
            variable = replace(variable, low=low, high=None if variable.high is None else floor(variable.high))
        self.module.variables[section].append(variable)
        if term.sort.is_numeric and self._is_finite:
            bounds = between(term.sort, variable.low, variable.high)
            two_values = Interval(bounds.low, bounds.low + 1)  # NuSMV has no variables of one value
            self.extents.declare(term, bounds.join(two_values))

    def remember(self, variable: Variable, first: Expr | None, following: Expr) -> None:
        """Adds a variable that the model itself does not read."""
        self.declare(Section.BOOKKEEPING, variable)
        if first:
            self.module.first.append(Table(variable.term, [(TRUE, first)]))
        self.module.following.append(Table(variable.term, [(TRUE, following)]))

    def _read_by_steps(self) -> Iterator[Expr]:
        for command in self._system.commands:
            yield from (command.guard, command.ticks, *command.updates.values(), *command.facts.values())

    def _start(self) -> Expr:
        """SMV's first state cannot hide what the start reads. Copies hold it, and are blanked by the first step."""
        system, module = self._system, self.module
        for term in variables_of(system.start.guard, *system.start.updates.values()):
            module.at_start[term] = var(f"{term.name}#at start", term.sort)
        ranges = system.input_ranges if any(each.term in module.at_start for each in system.inputs) else ()
        module.at_start |= {term: var(f"{term.name}#at start", term.sort) for term in variables_of(*ranges)}
        for term, copy in module.at_start.items():
            original = system.variable[term]
            self.declare(
                Section.START, replace(original, term=copy, meaning=f"{original.meaning}, as the start reads it")
            )
        for each in module.variables[Section.START]:
            module.following.append(Table(each.term, [(TRUE, const(each.any_value, each.term.sort))]))
        copied = Substitution(module.at_start)
        module.initially = self.extents.portable(copied(and_(*ranges, system.start.guard)))
        return any_of(
            self._store(module.first, each, [(TRUE, copied(system.start.updates[each.term]))], "first")
            for each in module.variables[Section.STATE]
        )

    def _steps(self) -> Expr:
        writers: dict[Expr, dict[Expr, list[Expr]]] = defaultdict(lambda: defaultdict(list))
        for selected, command in zip(self._step.selected, self._system.commands, strict=True):
            self.module.guards.append(self.extents.portable(command.guard))
            for term, value in command.updates.items():
                writers[term][value].append(selected)
        return any_of(
            self._store(self.module.following, each, list(self._rows(each.term, writers[each.term])), "next")
            for each in self.module.variables[Section.STATE]
        )

    def _rows(self, term: Expr, writers: Mapping[Expr, Iterable[Expr]]) -> Iterator[Row]:
        for value, steps in writers.items():
            selected = any_of(steps)
            while value.op is Op.ITE and value not in self._expanded:  # only once, or shared tails would be repeated
                self._expanded.add(value)
                condition, chosen, value = value.args
                yield and_(selected, condition), chosen
            if value is not term:
                yield selected, value
        yield TRUE, term

    def _store(self, tables: list[Table], variable: Variable, rows: list[Row], moment: str) -> Expr:
        """Adds the assignment, and gives the condition under which its value is outside the variable's bounds."""
        term, portable = variable.term, self.extents.portable
        rows = [(portable(condition), portable(value)) for condition, value in rows]
        allowed = reach = self.extents[term]
        for _, value in rows:
            reach = reach.join(self.extents[value])
        if reach == allowed:
            tables.append(Table(term, rows))
            return FALSE
        wanted = _computed(term, moment)
        self.extents.declare(wanted, reach)
        self.module.computed.append(Table(wanted, rows))
        low, high = const(int(allowed.low)), const(int(allowed.high))
        fits = and_(
            TRUE if reach.low == allowed.low else le(low, wanted),
            TRUE if reach.high == allowed.high else le(wanted, high),
        )
        tables.append(Table(term, [(TRUE, ite(fits, wanted, low))]))
        return not_(fits)

    def _hasten_timers(self) -> None:
        """As ticks keep passing, a timer keeps running out or restarting. NuSMV would find that out tick by tick."""
        computed = {table.target for table in self.module.computed}
        for command in self._system.commands:
            for term, value in command.updates.items() if command.ticks is not ZERO else ():
                after, is_timer = _computed(term, "next"), command.ticks in variables_of(value)
                if is_timer and after in computed and self.extents[term].high > _FEW_TICKS:
                    self.module.implied_fairness.append(or_(le(term, ZERO), lt(term, after)))

    def _check_bounds(self, at_start: Expr, in_a_step: Expr) -> None:
        """Bounds are the claim of an analysis. A step that breaks them is still taken, and leaves a mark."""
        self.module.checks_bounds = or_(at_start, in_a_step) is not FALSE
        if self.module.checks_bounds:
            marker = Variable(OUT_OF_BOUNDS, "a value has not fitted the range computed for its variable")
            self.remember(marker, at_start, or_(OUT_OF_BOUNDS, in_a_step))


def domain(variable: Variable) -> Expr:
    """That an input or a choice has one of its values, for where its SMV type has more."""
    term = variable.term
    if len(term.sort.literals) == 1:
        return node(Op.AMONG, term, value=(0, 0))
    low = [] if variable.low is None else [le(const(variable.low), term)]
    high = [] if variable.high is None else [le(term, const(variable.high))]
    return all_of(low + high) if term.sort.is_numeric else TRUE


def _computed(term: Expr, moment: str) -> Expr:
    return var(f"{term.name}#{moment}", term.sort)
