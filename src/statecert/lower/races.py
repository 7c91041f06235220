"""Things that conflict within a step, in every order at once.

Each runs just once, in the order of the text, with placeholders for the variables that they share. Then choices say
which goes first, second and so on, and that gives each placeholder its value. So the size grows with the square of
their number, and what does not depend on the shared variables does not depend on the choices.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from statecert.lower.queues import Queue
from statecert.lower.store import Store
from statecert.model.build import Substitution, and_, any_of, ite, not_, or_, substitute
from statecert.model.conflicts import MOST_RIVALS, Race
from statecert.model.expr import BOOL, FALSE, TRUE, Expr, Fact, var
from statecert.model.witness import Turn

Run = Callable[[], None]
Round = dict[int, Expr]  # when each member goes; no two do
_DROPPED = var("#dropped", BOOL)  # shared by all, so that the fault that is named is the one that comes first


@contextmanager
def in_any_order(
    store: Store,
    queues: Mapping[str, Queue],
    races: Sequence[Race],
    parts: Sequence[tuple[Turn, Expr, Run]],
) -> Iterator[list[Run]]:
    """Each part comes with when it takes part. Gives what to run in their places, each under that condition."""
    runs = [run for _, _, run in parts]
    wirings = [_Wiring(store, queues, race, parts) for race in races]
    for wiring in wirings:
        for member in wiring.placeholders:
            runs[member] = partial(wiring.run, member, runs[member])
    yield runs
    if wirings:
        # A part can mention the placeholders of another only where that one takes no part, so any value will do.
        idle = {each: value for wiring in wirings for each, value in wiring.before_the_race()}
        store.rewrite(Substitution({each: value for wiring in wirings for each, value in wiring.settled(idle)}))


class _Wiring:
    def __init__(
        self, store: Store, queues: Mapping[str, Queue], race: Race, parts: Sequence[tuple[Turn, Expr, Run]]
    ) -> None:
        self._store, self._race, self._parts = store, race, parts
        self._terms = [each for each in race.shared if not isinstance(each, str)]
        self._terms += [slot.term for each in race.shared if isinstance(each, str) for slot in queues[each].variables]
        self._first = {term: store[term] for term in self._terms} | {_DROPPED: store.dropped}
        prefix = store.fresh_name("#seen")
        self.placeholders = {
            member: {term: var(f"{prefix}#{member}#{term.name}", term.sort) for term in self._first}
            for member in race.members
        }
        self._results = dict(self.placeholders)

    def run(self, member: int, run: Run) -> None:
        store, own = self._store, self.placeholders[member]
        dropped, store.dropped = store.dropped, own[_DROPPED]
        before = {term: store[term] for term in self._terms}
        for term in self._terms:
            store[term] = own[term]
        run()
        self._results[member] = {term: store[term] for term in self._terms} | {_DROPPED: store.dropped}
        store.dropped = or_(dropped, substitute(store.dropped, {own[_DROPPED]: FALSE}))
        for term, value in before.items():
            store[term] = value

    def before_the_race(self) -> Iterator[tuple[Expr, Expr]]:
        return ((own[term], value) for own in self.placeholders.values() for term, value in self._first.items())

    def settled(self, idle: Mapping[Expr, Expr]) -> Iterator[tuple[Expr, Expr]]:
        """Sets the shared variables, and gives the value of each placeholder."""
        now, seen = self._first, dict(self.before_the_race())
        for goes in self._rounds():
            after = dict(now)
            for member, condition in goes.items():
                if condition is not FALSE:
                    self._store.note_turn(self._parts[member][0], condition)
                    given = {self.placeholders[member][term]: value for term, value in now.items()}
                    seen |= {each: ite(condition, value, seen[each]) for each, value in given.items()}
                    result = Substitution({**idle, **given})
                    after = {term: ite(condition, result(self._results[member][term]), after[term]) for term in now}
            now = after
        for term in self._terms:
            self._set(term, now[term])
        return iter(seen.items())

    def _set(self, term: Expr, value: Expr) -> None:
        """Others may have written it too, but only for steps in which no member does."""
        writers = (each for each, own in self.placeholders.items() if self._results[each][term] is not own[term])
        is_written, otherwise = any_of(self._parts[each][1] for each in writers), self._store[term]
        self._store[term] = value if otherwise is self._first[term] else ite(is_written, value, otherwise)

    def _rounds(self) -> Iterator[Round]:
        store, race = self._store, self._race
        present, name = {each: self._parts[each][1] for each in race.members}, self._parts[race.members[0]][0].path
        is_past_the_limit = _more_than(MOST_RIVALS, list(present.values())) if race.width > MOST_RIVALS else FALSE
        store.note(Fact.ORDER_LIMIT, name, is_past_the_limit)
        waiting = {member: and_(condition, not_(is_past_the_limit)) for member, condition in present.items()}
        for left in range(0 if is_past_the_limit is TRUE else min(race.width, MOST_RIVALS), 0, -1):
            free = {each: and_(waiting[each], *(not_(waiting[a]) for a in race.earlier[each])) for each in waiting}
            options = store.one_of(left, f"{name}#turn", f"which goes next of {name} and its rivals", self._terms)
            goes, is_overtaking = _picked(free, options), FALSE
            for member, condition in goes.items():
                store.note(Fact.REORDERED, condition=and_(condition, is_overtaking))
                is_overtaking = or_(is_overtaking, waiting[member])
            yield goes
            waiting = {member: and_(condition, not_(goes[member])) for member, condition in waiting.items()}
        yield from ({member: and_(condition, is_past_the_limit)} for member, condition in present.items())


def _counted(exactly: list[Expr], condition: Expr) -> list[Expr]:
    """When the count is 0, 1 and so on, after one more that counts under the condition."""
    return [ite(condition, fewer, same) for fewer, same in zip([FALSE, *exactly], exactly, strict=False)]


def _more_than(most: int, conditions: Sequence[Expr]) -> Expr:
    exactly = [TRUE, *[FALSE] * most]
    for condition in conditions:
        exactly = _counted(exactly, condition)
    return not_(any_of(exactly))


def _picked(free: Round, options: Sequence[Expr]) -> Round:
    """The n-th option picks the n-th member that is free, or the last if there are fewer."""
    goes, passed, members = {}, [TRUE, *[FALSE] * (len(options) - 1)], list(free)
    for position, member in enumerate(members):
        is_last = not_(any_of(free[each] for each in members[position + 1 :]))
        cases = (and_(passed[n], or_(each, and_(is_last, any_of(options[n + 1 :])))) for n, each in enumerate(options))
        goes[member] = and_(free[member], any_of(cases))
        passed = _counted(passed, free[member])
    return goes
