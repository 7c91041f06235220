"""A system under the assumption that everything happens in the order of the text."""

from dataclasses import replace

from statecert.model.system import Premise, Rendezvous, System


def in_text_order(system: System) -> System:
    machines = {each: replace(each, is_ordered=True) for each in system.machines}
    meetings = (Rendezvous(each.event, tuple(map(machines.__getitem__, each.machines))) for each in system.rendezvous)
    return replace(
        system,
        machines=tuple(machines.values()),
        rendezvous=tuple(meetings),
        start_order=(tuple(each.path for each in machines),),
        premises=(*system.premises, Premise("regions, machines and actions go in the order of the text (--ordered)")),
    )
