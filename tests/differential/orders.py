"""Every order that a step leaves open, whether or not anything conflicts."""

from statecert.model.conflicts import Race


def _all(things, is_ordered):
    positions = tuple(range(len(things)))
    earlier = {b: tuple(a for a in range(b) if is_ordered(things[a], things[b])) for b in positions}
    return [Race(positions, (), earlier, len(positions))]


class EveryOrder:
    """Stands in for `Conflicts`, so that the reference takes nothing from the analysis that says what commutes."""

    def __init__(self, system):
        self._is_one_run = lambda a, b: any(a.path in run and b.path in run for run in system.start_order)
        self.at_the_start = _all(system.starters, self._is_one_run)
        self._outputs = system.outputs

    def among_picks(self, machine, picks):
        return _all(picks, lambda *_: machine.is_ordered)

    def among_exits(self, machine, parallel):
        return self.among_picks(machine, parallel.children)

    def among_entries(self, machine, way, history):
        return self.among_picks(machine, way[0].children)

    def in_meeting(self, machines, picks):
        return _all(machines, self._is_one_run)

    @property
    def among_outputs(self):
        """The generator's outputs are all Booleans that take any value, so no order of theirs can matter."""
        assert all(
            state.ongoing[number].low is state.ongoing[number].high is None for _, state, number in self._outputs
        )
        return []
