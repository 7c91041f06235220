"""The symbolic values of variables part way through a step."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from statecert.base.source import Span
from statecert.lower.transition_system import Variable
from statecert.model.build import among, and_, any_of, divides_by_zero, ite, not_, or_, substitute
from statecert.model.expr import (
    BOOL,
    FALSE,
    TRUE,
    Expr,
    Fact,
    Number,
    Sort,
    atom,
    enumeration,
    var,
    variables_of,
)
from statecert.model.witness import Turn

Alternative = tuple[Expr, Callable[[], None]]


@dataclass
class Accesses:
    """Under which conditions each piece of shared data is read and written."""

    reads: defaultdict[str, list[Expr]] = field(default_factory=lambda: defaultdict(list))
    writes: defaultdict[str, list[Expr]] = field(default_factory=lambda: defaultdict(list))


class Store:
    def __init__(
        self, choices: dict[Expr, Variable], values: Mapping[Expr, Expr], scratch: Mapping[Expr, Expr]
    ) -> None:
        """`scratch` has the terms that are no part of the state, each with the value that a step finds in it."""
        self._scratch = scratch
        self.values = dict(values)  # a variable that is missing still has its value from before the step
        self.path = TRUE
        self.facts: dict[Expr, list[Expr]] = defaultdict(list)
        self.faults: dict[Expr, list[Expr]] = defaultdict(list)
        self.overfull: dict[str, list[Expr]] = defaultdict(list)  # by the path of the machine
        self.blockers: list[Expr] = []
        self.arbitrary: list[tuple[Expr, Expr]] = []
        self.owners: list[str] = []
        self.turns: list[tuple[Expr, Turn]] = []
        self.rounded: list[tuple[Expr, str, Expr]] = []
        self.roundings: dict[Expr, Expr] = {}  # for each length, whether it is rounded up
        self.accesses = Accesses()
        self.touched: dict[Expr, None] = {}
        self.affinities: list[tuple[Expr, ...]] = []
        self._choices = choices
        self._numbers = Counter[str]()
        self.dropped = FALSE  # by a fault so far
        self._overwritten: dict[Expr, Expr] = {}

    def __getitem__(self, term: Expr) -> Expr:
        if term not in self._scratch:
            self.touched[term] = None
        return self.peek(term)

    def peek(self, term: Expr) -> Expr:
        """Without counting as a use."""
        return self.values.get(term) or self._scratch.get(term, term)

    def __setitem__(self, term: Expr, value: Expr) -> None:
        self._overwritten.setdefault(term, self[term])
        self.values[term] = value

    def read(self, expression: Expr, span: Span) -> Expr:
        """The value of one of the model's expressions at this point."""
        self.note_read(expression)
        self.fail(Fact.DIVISION_BY_ZERO, span.key, substitute(divides_by_zero(expression), self.values))
        return substitute(expression, self.values)

    def write(self, target: Expr, value: Expr) -> None:
        """As one of the model's actions does."""
        self[target] = value
        self.accesses.writes[target.name].append(self.path)

    def note_turn(self, turn: Turn, condition: Expr) -> None:
        self.turns.append((and_(self.path, condition), turn))

    def note_rounding(self, timer: str, condition: Expr, ticks: Expr) -> None:
        self.note(Fact.ROUNDED, timer, condition)
        self.rounded += [(and_(self.path, condition), timer, ticks)] if condition is not FALSE else []

    def note_read(self, expression: Expr) -> None:
        for term in variables_of(expression):
            self.touched[term] = None
            self.accesses.reads[term.name].append(self.path)

    def note(self, fact: Fact, name: str = "", condition: Expr = TRUE) -> None:
        here = and_(self.path, condition)
        if here is not FALSE:
            self.facts[atom(fact, name)].append(here)

    def fail(self, fact: Fact, name: str, condition: Expr = TRUE) -> None:
        """Only the first fault of a step is named, as the values after it mean nothing."""
        here = and_(self.path, condition)
        if here is not FALSE:
            self.faults[atom(fact, name)].append(and_(here, not_(self.dropped)))
            self.blockers.append(here)
            self.dropped = or_(self.dropped, here)

    def overfill(self, machine: str, condition: Expr) -> None:
        """Unlike a fault, this leaves the values after it their meaning."""
        here = and_(self.path, condition)
        if here is not FALSE:
            self.overfull[machine].append(here)
            self.blockers.append(here)

    def rewrite(self, rewrite: Callable[[Expr], Expr]) -> None:
        """All that the step has found so far."""
        self.values.update({term: rewrite(value) for term, value in self.values.items()})
        notes = (self.facts, self.faults, self.overfull, self.accesses.reads, self.accesses.writes)
        for conditions in (self.blockers, *(each for kind in notes for each in kind.values())):
            conditions[:] = map(rewrite, conditions)
        self.arbitrary = [(rewrite(when), term) for when, term in self.arbitrary]
        self.turns = [(rewrite(when), turn) for when, turn in self.turns]
        self.rounded = [(rewrite(when), timer, rewrite(ticks)) for when, timer, ticks in self.rounded]
        self.dropped = rewrite(self.dropped)

    def choice(
        self, name: str, sort: Sort, meaning: str, low: Number | None = None, high: Number | None = None
    ) -> Expr:
        term = var(name, sort)
        self._choices.setdefault(term, Variable(term, meaning, low, high))
        self.touched[term] = None
        return term

    def coin(self, name: str, meaning: str, near: Expr | None) -> Expr:
        """A Boolean choice that belongs with the variable `near`."""
        term = self.choice(name, BOOL, meaning)
        if near:
            self.affinities.append((near, term))
        return term

    def fresh_name(self, stem: str) -> str:
        """One that this step has not used yet."""
        self._numbers[stem] += 1
        return f"{stem}{self._numbers[stem]}"

    def one_of(self, count: int, name: str, meaning: str, near: Iterable[Expr] = ()) -> list[Expr]:
        """Conditions on a new choice, of which exactly one holds. It belongs with the variables `near`."""
        if count == 1:
            return [TRUE]
        sort = enumeration(f"one of {count}", tuple(f"option{number + 1}" for number in range(count)))
        term = self.choice(f"{self.fresh_name(name)}of{count}", sort, meaning)
        self.affinities.append((*near, term))
        return [among(term, number, number) for number in range(count)]

    def any_value(self, target: Expr, low: Number | None, high: Number | None, owner: str = "") -> Expr:
        used = {term for _, term in self.arbitrary}
        number = 1
        while True:
            term = var(f"{target.name}#any{number}", target.sort)
            known = self._choices.get(term)
            if term not in used and (known is None or (known.low, known.high) == (low, high)):
                break
            number += 1
        self.arbitrary.append((self.path, term))
        self.owners.append(owner)
        return self.choice(term.name, term.sort, f"an arbitrary value for {target.name}", low, high)

    def branch(self, alternatives: Iterable[Alternative]) -> None:
        """Runs each alternative under its condition. No two conditions may hold together."""
        path, outer = self.path, self._overwritten
        outcomes: list[tuple[Expr, dict[Expr, Expr]]] = []
        for condition, run in alternatives:
            if condition is not FALSE:
                self.path, self._overwritten = and_(path, condition), {}
                run()
                outcomes.append((condition, {term: self.values[term] for term in self._overwritten}))
                self.values.update(self._overwritten)
        self.path, self._overwritten = path, outer
        for condition, changed in reversed(outcomes):
            for term, value in changed.items():
                self[term] = ite(condition, value, self[term])

    def side_by_side(self, parts: Iterable[Callable[[], None]]) -> None:
        """Runs the parts in order, and notes where that order could matter."""
        outer, earlier_reads, earlier_writes = self.accesses, dict[str, Expr](), dict[str, Expr]()
        for run in parts:
            self.accesses = own = Accesses()
            run()
            for name in own.reads | own.writes:
                reads, writes = any_of(own.reads.get(name, ())), any_of(own.writes.get(name, ()))
                was_read, was_written = earlier_reads.get(name, FALSE), earlier_writes.get(name, FALSE)
                self.note(Fact.RACE, name, or_(and_(was_written, or_(reads, writes)), and_(was_read, writes)))
                earlier_reads[name], earlier_writes[name] = or_(was_read, reads), or_(was_written, writes)
                outer.reads[name].append(reads)
                outer.writes[name].append(writes)
        self.accesses = outer
