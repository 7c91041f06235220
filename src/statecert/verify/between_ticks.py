"""What must be proved besides, where no tick is fine enough to show every counterexample in continuous time."""

from dataclasses import replace
from math import inf

from statecert.model.digitization import open_bounds, with_closed_bounds
from statecert.model.system import Assumption, Logic, Property, System


def with_closed_windows(system: System, claim: Property, rounds_a_timer: bool) -> System | None:
    """Its one property has a counterexample in whole ticks if the claim has any. None if the system will do."""
    if claim.logic is Logic.CTL:
        return None
    counts = system.open_bounds(claim)
    is_beyond = sum(each for each in counts if each < inf) > (1 if rounds_a_timer else system.parts_of_a_tick)
    if not is_beyond and inf not in counts:
        return None

    def closed(stated: Assumption) -> Assumption:
        is_kept = not is_beyond and (stated.is_proved or open_bounds(stated.formula, True) < inf)
        return stated if is_kept else replace(stated, formula=with_closed_bounds(stated.formula, True, system.tick))

    if is_beyond or open_bounds(claim.formula, False) == inf:
        claim = replace(claim, formula=with_closed_bounds(claim.formula, False, system.tick))
    assumptions = tuple(map(closed, system.assumptions))
    return replace(system, properties=(claim,), assumptions=assumptions, more_durations=(system.tick,))
