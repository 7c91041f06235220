"""The BDD node table that all the systems of a process share.

Each system gives the variables its own meaning. A table of its own would cost it a cache and two threads.
"""

import os
import sys
from functools import cache

from oxidd.bcdd import BCDDManager

_MOST_NODES = 1 << 25
_CACHE_ENTRIES = 1 << 20
_ADDRESS_SPACE_FOR_A_NODE = 96  # bytes: about a third for the node and its place in a hash table, the rest for others
_LEAST_GARBAGE = 1 << 21  # nodes


class Manager:
    """Reserved nodes take no memory until they are used, so collecting early keeps the table as small as the need."""

    def __init__(self) -> None:
        # oxidd reserves 1 GiB of stack for a thread that does no work here.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(1 << 23))
        self.capacity = _capacity()
        self.table = BCDDManager(self.capacity, _CACHE_ENTRIES, 1)
        self._collected, self._collect_at = 0, _LEAST_GARBAGE

    @property
    def work(self) -> int:
        """The nodes made so far."""
        return self._collected + self.table.approx_num_inner_nodes()

    def reserve(self, variables: int) -> None:
        self.table.add_vars(max(0, variables - self.table.num_vars()))

    def collect(self) -> None:
        self._collected += self.table.gc()
        self._collect_at = 3 * self.table.approx_num_inner_nodes() + _LEAST_GARBAGE

    def tidied_work(self) -> int:
        """The same as `work`, after collecting the garbage if that is due."""
        if (nodes := self.table.approx_num_inner_nodes()) <= self._collect_at:
            return self._collected + nodes
        self.collect()
        return self.work


def _capacity() -> int:
    if sys.platform == "win32":
        return _MOST_NODES
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return _MOST_NODES if limit == resource.RLIM_INFINITY else min(_MOST_NODES, limit // _ADDRESS_SPACE_FOR_A_NODE)


@cache
def _manager_of(process: int) -> Manager:
    return Manager()


def shared_manager() -> Manager:
    """A forked process makes its own, as it inherits none of the table's threads."""
    return _manager_of(os.getpid())
