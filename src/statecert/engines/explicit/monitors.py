"""The steps of a monitor, without those that take on an obligation for nothing."""

from statecert.lower.monitor import Monitor
from statecert.model.build import all_of, implies, not_, or_, substitute
from statecert.model.expr import FALSE, ZERO, Expr, conjuncts, variables_of


def rules_of(monitor: Monitor) -> list[Expr]:
    """A tableau may open any obligation at any time. A search that followed all those steps would be far larger.

    A step may open one only if it would otherwise break the constraint or miss a fairness condition. A state with fewer
    obligations can take every step that one with more can, so no run is lost.
    """
    parts = [(each, set(variables_of(each))) for each in conjuncts(monitor.constraint)]
    fairness = [(each, set(variables_of(each))) for each in monitor.fairness]
    rules = []
    for obligation, counter in monitor.obligations.items():
        flag = monitor.following[obligation]
        without = {flag: FALSE} | ({monitor.following[counter]: ZERO} if counter else {})
        still_allowed = (substitute(each, without) for each, read in parts if not read.isdisjoint(without))
        as_fair = (implies(each, substitute(each, without)) for each, read in fairness if not read.isdisjoint(without))
        rules.append(or_(not_(all_of((*still_allowed, *as_fair))), not_(flag)))
    return [*rules, monitor.constraint]
