"""States from which one command can repeat for ever under the same inputs."""

from typing import NamedTuple

from statecert.engines.explicit.encoding import UnfitError
from statecert.engines.explicit.graph import components_of
from statecert.engines.explicit.kernels.flooding import Flood, flood
from statecert.engines.explicit.kernels.spinning import Spinning, next_spinning, project
from statecert.engines.explicit.kernels.stepper import unpin
from statecert.engines.explicit.kernels.successors import Batch
from statecert.engines.explicit.kernels.table import Edges, Table
from statecert.engines.explicit.kernels.terms import Listing
from statecert.engines.explicit.native.memory import Longs
from statecert.engines.explicit.space import Space, Task
from statecert.model.build import all_of, eq
from statecert.model.expr import Expr, const, variables_of


class Spin(NamedTuple):
    state: Expr  # a value for each variable that the command has to do with
    inputs: Expr


class Spins:
    """Those among the states of a listing, and among what the command makes of them."""

    def __init__(self, space: Space, listing: Listing, position: int) -> None:
        encoding, command = space.encoding, space.system.commands[position]
        updates = {term: value for term, value in command.updates.items() if term not in encoding.clocks}
        used = variables_of(command.guard, *updates, *updates.values())
        if any(term in encoding.clocks for term in used):
            raise UnfitError("a step that may repeat for ever reads a timer")
        self._space, self._terms, masks = (
            space,
            [term for term in used if term in encoding.fields],
            [0] * encoding.width,
        )
        for word, shift, mask, _ in map(encoding.fields.__getitem__, self._terms):
            masks[word] |= mask << shift
        steps = space.effect(command.guard, updates).first
        alone = Flood(table=Table(width=encoding.width), steps=steps, edges=Edges(), batch=Batch())
        self._job = Spinning(listing=listing, masks=Longs(masks), words=Longs(masks), flood=alone)
        self._job.in_range = space.test(all_of(space.ranges)).first

    def prepare(self) -> Task[None]:
        space, job = self._space, self._job
        yield from space.run(project, job)
        while not space.slice(flood, job.flood) and not space.stepper.has_overflowed:
            yield
        if space.stepper.has_overflowed:
            raise UnfitError("a step that may repeat for ever leaves the range of a variable")
        job.components = yield from components_of(space, job.flood.edges, job.flood.count)
        job.stamps.pad(job.flood.count, 0)
        job.cursor = 0

    def another(self) -> Task[Spin | None]:
        space, job, encoding = self._space, self._job, self._space.encoding
        while not space.slice(next_spinning, job):
            yield
        if job.cursor == job.flood.count:
            return None
        inputs = {each.term: space.stepper.low[number] for number, each in enumerate(space.system.inputs)}
        unpin(space.stepper)
        values = encoding.values(job.flood.table.state(job.cursor).first(encoding.width), [0] * space.stepper.size)
        job.cursor += 1
        return Spin(_equations({term: values[term] for term in self._terms}), _equations(inputs))


def _equations(values: dict[Expr, int]) -> Expr:
    return all_of(eq(term, const(value, term.sort)) for term, value in values.items())
