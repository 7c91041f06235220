"""The messages between participants on a run that the simulator has taken, read off what each step sent and took."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from statecert.model.chart import Machine
from statecert.model.expr import Expr, Fact, Value
from statecert.model.witness import Cause
from statecert.simulate.choices import NotARunError
from statecert.simulate.configuration import Message, Step
from statecert.simulate.runs import Run
from statecert.simulate.traces import Exchange, Narrator, Trace
from statecert.transform.protocols.watching import Mark, Watcher


@dataclass(eq=False)
class Sighting:
    """One message, for one participant."""

    mark: Mark
    payload: Mapping[Expr, Value]
    machines: set[str]  # that have yet to take their copies
    exchange: Exchange


@dataclass(frozen=True)
class Deed:
    step: int
    sightings: tuple[Sighting, ...]  # several only if one send reaches several participants
    machine: str | None = None  # that takes it
    is_discarded: bool = False
    is_first: bool = True  # no other machine of the participant has taken it


class Onlooker(Narrator):
    """It tells a run as one of the design alone."""

    def __init__(self, run: Run, watcher: Watcher) -> None:
        super().__init__(run.simulator.system)
        self._run, self._watcher, self.sightings = run, watcher, list[Sighting]()
        self._hidden = {watcher.field, *(each.term for each in watcher.attributes)}
        self.deeds = [each for number, step in enumerate((run.start, *run.steps)) for each in self._deeds(number, step)]

    def values(self, values: Mapping[Expr, Value]) -> dict[str, str]:
        return super().values({term: value for term, value in values.items() if term not in self._hidden})

    def told(self) -> Trace:
        return replace(self.trace(self._run), messages=tuple(each.exchange for each in self.sightings))

    def _deeds(self, number: int, step: Step) -> Iterator[Deed]:
        machines, field = step.stimulus.machines, self._watcher.field
        if any(each.in_transit for each in machines):
            return
        if step.stimulus.cause in (Cause.QUEUE, Cause.RECALL) and step.payload.get(field) and not step.was_deferred:
            yield from self._take(number, step, machines[0])
        for send, message in step.posted:
            if mark := dict(message.payload).get(field):
                deed = self._send(number, message, self._watcher.marks[int(mark) - 1], machines)
                for each in deed.sightings if send.mishap else ():
                    each.machines.clear()
                yield from [] if send.meant == () else [deed]

    def _send(self, number: int, message: Message, mark: Mark, machines: tuple[Machine, ...]) -> Deed:
        route = mark.route
        if message.signal.event != route.event or (number and all(each.path != route.sender for each in machines)):
            raise NotARunError("a message has the mark of another")
        sightings = tuple(
            Sighting(mark, dict(message.payload), set(own), Exchange(sender, receiver, self._message(message), number))
            for sender, receiver, own in self._watcher.parties(route)
        )
        self.sightings += sightings
        return Deed(number, sightings)

    def _take(self, number: int, step: Step, machine: Machine) -> Iterator[Deed]:
        on_their_way = (each for each in self.sightings if machine.path in each.machines)
        if found := next((each for each in on_their_way if each.payload == step.payload), None):
            found.machines.remove(machine.path)
            is_discarded, is_first = (Fact.DISCARDED, machine.path) in step.facts, found.exchange.taken is None
            if is_first or (found.exchange.discarded and not is_discarded):
                found.exchange = replace(found.exchange, taken=number, discarded=is_discarded)
            yield Deed(number, (found,), machine.path, is_discarded, is_first)
