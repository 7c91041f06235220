"""Cycles of one command under inputs that stay the same."""

from __future__ import annotations

from statecert.engines.explicit.kernels.components import CYCLIC, Components
from statecert.engines.explicit.kernels.flooding import Flood, add_root
from statecert.engines.explicit.kernels.stepper import check_effort, pin, pin_next, stand
from statecert.engines.explicit.kernels.tapes import Option, begin, first_step, next_step
from statecert.engines.explicit.kernels.terms import Listing, Scope, visit
from statecert.engines.explicit.native.kernel import kernel
from statecert.engines.explicit.native.memory import Ints, Longs, Record


class Spinning(Record):
    listing: Listing
    masks: Longs  # of the variables that the command reads or writes
    words: Longs
    flood: Flood  # of that command alone, over states that have only those variables
    in_range: Option | None  # has a step if the inputs are
    components: Components
    cursor: int
    queue: Ints
    stamps: Longs
    stamp: int


@kernel
def project(c: Scope, job: Spinning) -> bool:
    """Makes a root of each state of the listing in which the command has a step."""
    s, table = c.stepper, job.listing.table
    while job.cursor < table.count:
        if s.work >= s.limit:
            return False
        for index in range(s.width):
            job.words[index] = table.state(job.cursor)[index] & job.masks[index]
        stand(s, job.words.at(0), s.zone)
        if first_step(s, job.flood.steps):
            add_root(job.flood, job.words.at(0))
        job.cursor += 1
    return True


def _comes_back(c: Scope, job: Spinning, origin: int) -> bool:
    s, table, labels, option, began = (
        c.stepper,
        job.flood.table,
        job.components.labels,
        job.flood.steps,
        c.stepper.began,
    )
    job.stamp += 1
    job.queue.size = 0
    job.queue.push(origin)
    while job.queue.size and option:
        job.queue.size -= 1
        visit(c, job.flood, job.queue[job.queue.size])
        s.began = began
        check_effort(s)
        begin(s)
        while next_step(s, option):
            node = table.find(s.after)
            if node == origin:
                return True
            if labels[node] == labels[origin] and job.stamps[node] != job.stamp:
                job.stamps[node] = job.stamp
                job.queue.push(node)
    return False


@kernel
def next_spinning(c: Scope, job: Spinning) -> bool:
    """Moves the cursor to the next state that is on such a cycle, and leaves its inputs pinned; or to the end."""
    s = c.stepper
    while job.cursor < job.flood.count:
        if s.work >= s.limit:
            return False
        s.work += 2
        if job.components.traits[~job.components.labels[job.cursor]] & CYCLIC:
            visit(c, job.flood, job.cursor)
            pin(s)
            while s.are_pinned:
                if _comes_back(c, job, job.cursor) and first_step(s, job.in_range):
                    return True
                pin_next(s)
        job.cursor += 1
    return True
