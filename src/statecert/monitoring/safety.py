"""The properties that a finite run can break, followed step by step: each step leaves what the rest must satisfy."""

from dataclasses import dataclass

from statecert.model.expr import Expr, Number, Op, node
from statecert.model.system import Logic, Property, System
from statecert.monitoring.progression import BROKEN, Abstraction, Letter, Progression, Residual, is_safety
from statecert.verify.shapes import invariant_of


@dataclass(frozen=True, eq=False)
class MonitorState:
    """Of each property. Equal states are one object."""

    residuals: tuple[Residual, ...]
    broken: frozenset[int]


class Safety:
    def __init__(self, system: System, has_time: bool) -> None:
        self.monitored: list[Property] = []
        self.not_monitored: dict[str, str] = {}
        self._abstraction, self._progressions = Abstraction(), list[Progression]()
        for claim in system.properties:
            invariant = invariant_of(claim.formula)
            formula = claim.formula if invariant is None else node(Op.GLOBALLY, invariant)
            if reason := _obstacle(claim, formula, system.untimed, has_time):
                self.not_monitored[claim.id] = reason
            else:
                self.monitored.append(claim)
                self._progressions.append(Progression(self._abstraction.of(formula)))
        self.conditions = list(self._abstraction.names)
        self.names_a_time = any(each.names_a_time for each in self.monitored)
        self._states: dict[tuple[Residual, ...], MonitorState] = {}
        self._next: dict[tuple[object, ...], MonitorState] = {}
        self._timeless: dict[tuple[Residual, Letter, bool], Residual] = {}
        self.first = self.state(tuple(each.first for each in self._progressions))

    @property
    def size(self) -> int:
        return len(self._next)

    def forget(self) -> None:
        self._states, self._next, self._timeless = {}, {}, {}

    def state(self, residuals: tuple[Residual, ...]) -> MonitorState:
        if residuals not in self._states:
            broken = frozenset(number for number, residual in enumerate(residuals) if not residual)
            self._states[residuals] = MonitorState(residuals, broken)
        return self._states[residuals]

    def after(self, before: MonitorState, letter: Letter, is_event: bool, milliseconds: Number = 0) -> MonitorState:
        key = before, letter, is_event
        found = self._next.get(key) or self._next.get((*key, milliseconds))
        if found is None:
            rests = [self._rest_of(*each, letter, is_event, milliseconds) for each in enumerate(before.residuals)]
            found = self.state(tuple([rest for rest, _ in rests]))
            self._next[(*key, milliseconds) if any(is_timed for _, is_timed in rests) else key] = found
        return found

    def _rest_of(
        self, number: int, residual: Residual, letter: Letter, is_event: bool, milliseconds: Number
    ) -> tuple[Residual, bool]:
        """And whether it depends on the time. Most properties have no deadline running, and need no second look."""
        key = residual, letter, is_event
        if key in self._timeless:
            return self._timeless[key], False
        rest, has_used_time = self._progressions[number].rest_of(
            residual, self._abstraction.values(letter, is_event), milliseconds
        )
        if not has_used_time:
            self._timeless[key] = rest
        return rest, has_used_time

    def heeds_time(self, before: MonitorState, letter: Letter) -> bool:
        """Whether it matters how long a wait is, once `after` has been asked about it."""
        return (before, letter, False) not in self._next

    def on_arrival(self, before: MonitorState, letter: Letter) -> MonitorState:
        """Marks those as broken that no next step can save."""
        broken = self.after(before, letter, False).broken
        if len(broken) == len(before.broken):
            return before
        return self.state(tuple(BROKEN if number in broken else each for number, each in enumerate(before.residuals)))


def _obstacle(claim: Property, formula: Expr, is_untimed: bool, has_time: bool) -> str | None:
    if claim.undecidable:
        return claim.undecidable
    if claim.logic is Logic.CTL and formula is claim.formula:
        return "it is CTL and no invariant, so it speaks of other runs than the logged one"
    if not is_safety(formula):
        return "it asks for something to happen with no deadline, which a finite log cannot settle"
    if claim.names_a_time and (is_untimed or not has_time):
        return f"it names a time, and {'the model is untimed' if is_untimed else 'the log has no time_ms'}"
    return None
