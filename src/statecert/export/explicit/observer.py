"""What a checker of single runs needs beside the model: it watches one property in each run, for a counterexample.

An invariant is a condition. For any other property an automaton follows the runs that break it, others follow those
that meet the assumptions, and a counter goes round the conditions that a fair, accepted run meets infinitely often.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from statecert.export.explicit.automata import ELAPSED, MOST_EDGES, Automaton, TooLargeError, automaton_of
from statecert.export.explicit.linear import always, linear
from statecert.export.explicit.machine_integers import TOO_WIDE, MachineIntegers
from statecert.export.exported import Exported
from statecert.export.identifiers import Identifiers
from statecert.export.labels import Labels, place
from statecert.lower.transition_system import Variable
from statecert.model.build import among, and_, any_of, eq, implies, not_, substitute
from statecert.model.expr import BOOL, INT, TRUE, Expr, Fact, Sort, atom, atoms_of, const, var, variables_of
from statecert.model.system import Assumption, Logic, Property

NOTHING, NO_RUN = "nothing", "no_run"
_TOO_LARGE = f"would have more than {MOST_EDGES} edges"


@dataclass(frozen=True, eq=False)
class Check:
    """Either `invariant` or `refuter` is given."""

    name: str
    description: str
    claim: Property | None  # none for the probe that asks whether there is any run
    invariant: Expr | None
    refuter: Automaton | None


@dataclass(frozen=True)
class Follower:
    description: str
    is_active: Expr
    automaton: Automaton


@dataclass(frozen=True)
class Track:
    """Automata of which at most one is active, so that they share their variables."""

    node: Expr
    followers: Sequence[Follower]

    @property
    def variables(self) -> list[Variable]:
        automata = [each.automaton for each in self.followers]
        found = [Variable(self.node, "the node that an automaton is at", 0, max(each.size for each in automata) - 1)]
        for counter in dict.fromkeys(counter for each in automata for counter in each.counters):
            largest = max(each.counters.get(counter, 0) for each in automata)
            found.append(Variable(counter, "what is left of a window, or what is remembered of the past", 0, largest))
        return found

    def accepts(self, follower: Follower) -> Expr:
        automaton = follower.automaton
        is_any = len(automaton.accepting) == automaton.size
        return TRUE if is_any else any_of(eq(self.node, const(number)) for number in automaton.accepting)


@dataclass(frozen=True)
class Recurrence:
    description: str
    condition: Expr


@dataclass(frozen=True)
class Memory:
    variable: Variable  # false at the start
    fact: Expr
    is_read: Expr
    is_for_invariant: bool


def described(claim: Property) -> str:
    return f"{claim.id} ({place(claim.span)}): {claim.text}"


class Observer:
    def __init__(
        self, reduced: Exported, integers: MachineIntegers, labels: Labels, identifiers: Identifiers, most: int | None
    ) -> None:
        self._reduced, self._integers = reduced, integers
        self.omitted = dict(reduced.omitted)
        self._remembered: dict[Expr, Expr] = {}
        self._premises: dict[Assumption, Automaton] = {}
        self._bad_premise = self._translate_assumptions()
        self.checks = list(self._checks(identifiers, most))
        self.watched = var("#watched", Sort("watched", (NOTHING, *(each.name for each in self.checks))))
        self.temporal = [each for each in self.checks if each.refuter]
        self._assuming = [each for each in self.temporal if not each.claim or each.claim.logic is Logic.LTL]
        self.tracks = list(self._tracks())
        self.recurrences = [each for each in self._recurrences() if each.condition is not TRUE]
        self._reads = {check: set(variables_of(*self._read_for(check))) for check in self.checks}
        self.memories = [self._memory(fact, term, labels) for fact, term in self._remembered.items()]
        self.turn = Variable(var("#turn", INT), "how many recurrences this round has met", 0, len(self.recurrences))

    def watching(self, checks: Iterable[Check]) -> Expr:
        """Neighbours are joined, which keeps the condition short."""
        wanted, runs = set(checks), list[list[int]]()
        for position in (position for position, each in enumerate(self.checks, 1) if each in wanted):
            if runs and runs[-1][1] == position - 1:
                runs[-1][1] = position
            else:
                runs.append([position, position])
        return any_of(among(self.watched, first, last) for first, last in runs)

    def reading(self, term: Expr) -> Expr:
        """That the watched property depends on the variable."""
        return self.watching(check for check, read in self._reads.items() if term in read)

    @property
    def variables(self) -> list[Variable]:
        own = [variable for track in self.tracks for variable in track.variables]
        watched = Variable(self.watched, "the property that this run is watched for")
        return [watched, *own, self.turn, *(each.variable for each in self.memories)]

    @property
    def expressions(self) -> list[Expr]:
        read = [part for check in self.checks for part in self._read_for(check)]
        return [*read, *(each.condition for each in self.recurrences), *(each.fact for each in self.memories)]

    @property
    def counts_time(self) -> bool:
        return ELAPSED in variables_of(*self.expressions)

    def _memory(self, fact: Expr, term: Expr, labels: Labels) -> Memory:
        is_for_invariant = any(check.invariant and term in read for check, read in self._reads.items())
        variable = Variable(term, f"one step ago, {labels.atom(fact).description}")
        return Memory(variable, fact, self.reading(term), is_for_invariant)

    def _prepared(self, formula: Expr) -> Expr:
        return self._integers.portable(self._reduced.system.define(formula))

    def _translate_assumptions(self) -> str | None:
        for number, (written, formula) in enumerate(self._reduced.assumptions.items(), 1):
            formula, tick = self._prepared(formula), self._reduced.source.tick
            if not self._integers.fits_formula(formula, tick):
                return f"in the assumption at {place(written.span)}, {TOO_WIDE}"
            try:
                self._premises[written] = automaton_of(formula, tick, f"assumption {number}")
            except TooLargeError:
                return f"the automaton for the assumption at {place(written.span)} {_TOO_LARGE}"
        return None

    def _checks(self, identifiers: Identifiers, most: int | None) -> Iterator[Check]:
        formulas = self._reduced.formulas
        plain_first = sorted(formulas, key=lambda each: not each.id.replace("-", "_").isidentifier())
        names = {each: identifiers.claim(each.id.replace("-", "_")) for each in plain_first}
        count = 0
        for claim, formula in formulas.items():
            no_room = f"the checker takes only {most} properties in one file"
            check = no_room if count == most else self._check(claim, names[claim], self._prepared(formula))
            if isinstance(check, Check):
                count += 1
                yield check
            else:
                self.omitted[claim] = check
        description = "Not a property of the design: it must be violated, or there is no fair run to speak of"
        yield Check(NO_RUN, description, None, None, automaton_of(TRUE, self._reduced.source.tick, ""))

    def _check(self, claim: Property, name: str, formula: Expr) -> Check | str:
        """Or why there can be none."""
        tick, is_ltl = self._reduced.source.tick, claim.logic is Logic.LTL
        if is_ltl and self._bad_premise:
            return self._bad_premise
        if not self._integers.fits_formula(formula, tick):
            return TOO_WIDE
        if not is_ltl:
            if (along_runs := linear(formula)) is None:
                return "it speaks of branching, and no formula on single runs was found that means the same"
            for fact in atoms_of(along_runs):
                self._remembered.setdefault(fact, var(f"#last {len(self._remembered) + 1}", BOOL))
            formula = substitute(along_runs, self._remembered)
        if not (is_ltl and self._premises) and (invariant := always(formula)):
            return Check(name, described(claim), claim, invariant, None)
        try:
            return Check(name, described(claim), claim, None, automaton_of(not_(formula), tick, ""))
        except TooLargeError:
            return f"its automaton {_TOO_LARGE}"

    def _tracks(self) -> Iterator[Track]:
        refuters = (
            Follower(each.description, self.watching([each]), each.refuter) for each in self.checks if each.refuter
        )
        yield Track(var("#node", INT), list(refuters))
        for number, (written, automaton) in enumerate(self._premises.items(), 1):
            description = f"@fsm:assume {written.text} ({place(written.span)})"
            follower = Follower(description, self.watching(self._assuming), automaton)
            yield Track(var(f"#assumption {number} node", INT), [follower])

    def _recurrences(self) -> Iterator[Recurrence]:
        """The refuter comes first, so that the counter stands still until a counterexample is under way."""
        own, *assumed = self.tracks
        accepts = any_of(and_(each.is_active, own.accepts(each)) for each in own.followers)
        yield Recurrence("the automaton of the watched property accepts", accepts)
        for track in assumed:
            (each,) = track.followers
            yield Recurrence(f"that of {each.description} accepts", implies(each.is_active, track.accepts(each)))
        system, portable = self._reduced.system, self._integers.portable
        for condition in system.progress:
            yield Recurrence("no internal step, timer or unscheduled transition is put off", portable(condition))
        for condition, written in zip(system.fairness, self._reduced.source.fairness, strict=True):
            yield Recurrence(f"@fsm:fair {written.text} ({place(written.span)})", portable(condition))
        timed = [each for each in self.temporal if each.claim and each.claim.names_a_time]
        ticking = implies(self.watching([*timed, self.checks[-1]] if timed else []), atom(Fact.TIME_PASSES))
        yield Recurrence("under a property that names a time, ticks keep passing", ticking)

    def _read_for(self, check: Check) -> Iterator[Expr]:
        if check.invariant:
            yield check.invariant
        if check.refuter:
            yield from (*self._reduced.system.progress, *self._reduced.system.fairness)
            for automaton in (check.refuter, *(self._premises.values() if check in self._assuming else ())):
                for edge in automaton.edges:
                    yield from (edge.condition, *edge.counters.values())
