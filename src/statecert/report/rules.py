"""The rules of behaviour on which SysML v2 is open or tools differ, and which of them a system relies on."""

from collections.abc import Iterator

from statecert.model.chart import Shape, Trigger
from statecert.model.expr import REAL, TRUE, Op, walk
from statecert.model.statements import AnyOrder, read_by
from statecert.model.system import System
from statecert.verify.alternatives import has_guarded_timers, has_nested_rivals

_OF_SCXML = (
    ("SCXML's algorithm", "Transitions are selected and taken as in Appendix D of SCXML 1.0. A step is a microstep."),
    ("External events", "The environment's events may come before those that the chart has sent to itself."),
    ("Delayed events", "Those due at one moment come in any order. One that is due may be too late to cancel."),
    ("Events that nothing matches", "A <send> that no transition matches and no formula names leaves the chart."),
    ("Steps take no time", "Only waiting takes time; steps and messages take none."),
    ("Bounded queues", "A step whose events do not fit in a queue cannot be taken."),
)


def rules_relied_on(system: System, has_opaque_actions: bool) -> Iterator[tuple[str, str]]:
    """The name and the wording of each. Where in doubt, a rule is listed."""
    if any(each.written for each in system.machines):
        return iter(_OF_SCXML)
    machines, transitions = system.machines, list(system.transition.values())
    read = [part for each in transitions for part in (each.guard, each.condition)]
    parts = list(walk([*read, *system.formulas, *(part for each in system.statements() for part in read_by(each))]))
    triggers = {each.trigger for each in transitions}
    guarded = [each for each in transitions if each.guard is not TRUE]
    is_parallel = any(each.has_regions for each in machines)
    is_numeric = any(each.sort.is_numeric for each in parts) or any(a.term.sort is REAL for a in system.attributes)
    rules = (
        (is_numeric, "Exact numbers", "Integers are unbounded and Reals exact: there is no overflow and no rounding."),
        (any(each.op is Op.MOD for each in parts), "Remainder", "% takes the sign of its left operand."),
        (has_opaque_actions, "Opaque actions", "An action with no body changes nothing but its outputs."),
        (
            any(each.does_once for each in system.state.values()),
            "Do actions",
            "A do action that only assigns and sends runs once, after the entry action.",
        ),
        (
            any(each.has_activities for each in machines),
            "Activities",
            "Each step of an activity is taken alone, and takes time only if it waits or has no body.",
        ),
        (guarded, "Guards read first", "Guards read the values from before the step."),
        (
            any(map(has_nested_rivals, machines)),
            "Inner first",
            "A state's transitions count only if none is enabled inside it.",
        ),
        (is_parallel, "Every region reacts", "Every active region of a parallel state gets the stimulus."),
        (
            any(each.has_regions and not each.is_ordered for each in machines),
            "Order of regions",
            "Regions fire, exit and enter in any order, each whole, unless an order is assumed above.",
        ),
        (
            any(not system.keeps_order(machines[0], each) for each in machines[1:]),
            "Order of machines",
            "Machines start, and take part in a rendezvous, in any order, each whole, unless one is assumed above.",
        ),
        (
            any(isinstance(each, AnyOrder) for each in system.statements()),
            "Order of steps",
            "Steps of an action that no succession orders run in any order, each whole.",
        ),
        (Trigger.EVENT in triggers, "Discarded events", "An event that enables nothing is discarded."),
        (
            any(t.awaits_completion and (t.source.children or t.source.shape is Shape.PARALLEL) for t in transitions),
            "Completion",
            "A transition with neither trigger nor guard waits until its source is complete.",
        ),
        (
            any(each.trigger is Trigger.URGENT for each in guarded),
            "Guard alone",
            "A transition with only a guard is enabled whenever the guard holds.",
        ),
        (
            triggers & {Trigger.URGENT, Trigger.CHANGE},
            "Urgency",
            "A transition that needs no event fires before anything else in its machine.",
        ),
        (any(map(has_guarded_timers, machines)), "Spent timers", "A timer that expires with its guard false is spent."),
        (
            Trigger.UNSCHEDULED in triggers,
            "Unscheduled transitions",
            "A transition with no fixed delay may fire at any step at which it is enabled and its machine is not busy.",
        ),
        (machines, "Interleaving", "One step is taken at a time, and every order of the possible steps is explored."),
        (
            system.durations and not system.untimed,
            "Steps take no time",
            "Only waiting takes time; steps and messages take none.",
        ),
        (
            any(system.queued.values()),
            "Bounded queues",
            "A step whose sends do not fit in the receiver's queue cannot be taken.",
        ),
    )
    return ((name, wording) for applies, name, wording in rules if applies)
