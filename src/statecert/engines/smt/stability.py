"""What every fair run must settle into, found from one step at a time.

A run ends up inside one strongly connected set of each variable's values. A quantity that never grows either stops
falling or falls below every bound. A case in which some fairness condition cannot hold is no case, and what is
left may let another variable settle.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from statecert.base.records import record
from statecert.engines.smt.linear import Linear
from statecert.engines.smt.preimage import compared
from statecert.engines.smt.relation import Relation, after
from statecert.engines.smt.solver import Model
from statecert.engines.smt.tasks import Task
from statecert.engines.smt.terms import Term
from statecert.engines.smt.unrolling import Unrolling
from statecert.model.build import Substitution, among, and_, any_of, le, lt, not_, sub
from statecert.model.expr import BOOL, FALSE, INT, ONE, TRUE, Expr, Op, const, variables_of, walk

_MOST_COMPARISONS = 30
_MOST_RECALLED = 40
_MOST_SPLITS = 400
_MOST_SPLITS_AFTER_FAILURE = 8
# Any two constants would be sound.
_VERY_LOW, _VERY_LITTLE = const(-(10**15)), const(Fraction(1, 10**9))


@record
class _Observation:
    tests: tuple[Expr, ...]  # exactly one holds of each state


@record
class _Measure:
    quantity: Expr


_Device = _Observation | _Measure


class Stability:
    def __init__(self, unrolling: Unrolling, fairness: Sequence[Expr]) -> None:
        self._unrolling, self._fairness = unrolling, fairness
        self._next = Substitution({term: after(term) for term in unrolling.relation.state})
        self._splits_left = _MOST_SPLITS
        self._steps: list[Model] = []
        self._meeting: dict[Expr, tuple[int, list[Model]]] = {}
        self._edge: dict[tuple[Model, Expr], tuple[int, int]] = {}
        unrolling.solver.add(unrolling.step(0))

    def settled(self, given: Expr) -> Task[Expr]:
        """A condition on steps that holds from some point on, in each fair run in which `given` does."""
        if not (yield from self._can_be_fair(given, TRUE)):
            return FALSE
        return (yield from self._refined(given, list(dict.fromkeys(_devices(self._unrolling.relation)))))

    def _refined(self, given: Expr, devices: list[_Device]) -> Task[Expr]:
        splits: list[tuple[_Device, list[Expr]]] = []
        has_changed = True
        while has_changed:
            has_changed, splits = False, []
            for device in list(devices):
                cases = yield from self._cases(device, given)
                if cases is None:
                    continue
                if not cases:
                    return FALSE
                if len(cases) > 1:
                    splits.append((device, cases))
                if (yield from self._is_possible(given, not_(any_of(cases)))):
                    given, has_changed = and_(given, any_of(cases)), True
                if len(cases) == 1 and isinstance(device, _Measure):
                    devices.remove(device)
        if not splits:
            self._splits_left = min(self._splits_left, _MOST_SPLITS_AFTER_FAILURE)
        if not splits or self._splits_left <= 0:
            return given
        self._splits_left -= 1
        device, cases = splits[0]
        rest = [each for each in devices if each is not device or isinstance(each, _Observation)]
        outcomes = []
        for case in cases:
            outcomes.append((yield from self._refined(and_(given, case), list(rest))))
        return any_of(outcomes)

    def _cases(self, device: _Device, given: Expr) -> Task[list[Expr] | None]:
        """Conditions, one of which holds from some point on. None if the device has nothing to say."""
        if isinstance(device, _Measure):
            now, then = device.quantity, self._next(device.quantity)
            if (yield from self._is_possible(given, lt(now, then))):
                return None
            falls = le(ONE if now.sort is INT else _VERY_LITTLE, sub(now, then))
            if not (yield from self._is_possible(given, falls)):
                return None
            cases = [not_(falls), lt(now, _VERY_LOW)]
        else:
            edges = yield from self._edges(device.tests, given)
            components = _cycling_components(edges)
            if len(components) == 1 and all(a in components[0] and b in components[0] for a, b in edges):
                return None
            insides = [any_of(device.tests[position] for position in each) for each in components]
            cases = [and_(inside, self._next(inside)) for inside in insides]
        fair = []
        for case in cases:
            if (yield from self._can_be_fair(given, case)):
                fair.append(case)
        return fair

    def _edges(self, tests: Sequence[Expr], given: Expr) -> Task[list[tuple[int, int]]]:
        unrolling, encoding = self._unrolling, self._unrolling.encoding
        now = [unrolling.at(test, 0) for test in tests]
        then = [unrolling.at(self._next(test), 0) for test in tests]

        def edge_of(model: Model) -> tuple[int, int]:
            if (model, tests[0]) not in self._edge:
                a, b = (next(at for at, test in enumerate(side) if model.holds(test)) for side in (now, then))
                self._edge[model, tests[0]] = a, b
            return self._edge[model, tests[0]]

        edges = list(dict.fromkeys(map(edge_of, self._steps_meeting(given))))
        while len(edges) < len(tests) ** 2:
            others = [encoding.not_(encoding.all_of([now[a], then[b]])) for a, b in edges]
            model = yield from self._new_step(unrolling.at(given, 0), *others)
            if model is None:
                break
            edges.append(edge_of(model))
        return edges

    def _steps_meeting(self, given: Expr) -> list[Model]:
        """Most questions are answered by a step that the solver has found before."""
        looked_at, found = self._meeting.get(given, (0, []))
        term = self._unrolling.at(given, 0)
        found += [model for model in self._steps[looked_at:] if model.holds(term)]
        self._meeting[given] = len(self._steps), found
        return found

    def _new_step(self, *terms: Term) -> Task[Model | None]:
        model = yield from self._unrolling.solver.solve(*terms)
        if model:
            self._steps.append(model)
        return model

    def _is_possible(self, given: Expr, *conditions: Expr) -> Task[bool]:
        terms = [self._unrolling.at(each, 0) for each in conditions]
        if any(all(map(model.holds, terms)) for model in self._steps_meeting(given)[-_MOST_RECALLED:]):
            return True
        return (yield from self._new_step(self._unrolling.at(given, 0), *terms)) is not None

    def _can_be_fair(self, given: Expr, case: Expr) -> Task[bool]:
        for condition in reversed(self._fairness or [TRUE]):
            if not (yield from self._is_possible(given, case, condition)):
                return False
        return True


def _devices(relation: Relation) -> Iterator[_Device]:
    """Monitors come last among the variables, and are the most useful to split on."""
    for term in reversed(relation.state):
        if term.sort is BOOL:
            yield _Observation((term, not_(term)))
        elif term.sort.literals:
            yield _Observation(tuple(among(term, at, at) for at in range(len(term.sort.literals))))
    state = set(relation.state)
    tests = [
        part
        for part in walk([relation.guard, *relation.updates.values()])
        if part.op is not Op.NOT and compared(part) and state.issuperset(variables_of(part))
    ][:_MOST_COMPARISONS]
    differences = [Linear.difference(test).without(ONE) for test in tests]
    for total in (*(Linear.of(term) for term in relation.numbers), *(each for each in differences if each.terms)):
        yield from (_Measure(total.scaled(sign).expression()) for sign in (1, -1))
    yield from (_Observation((test, not_(test))) for test in tests)


def _cycling_components(edges: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The strongly connected sets that have a cycle."""
    reaches = dict.fromkeys(sorted(node for edge in edges for node in edge), 0)
    for source, target in edges:
        reaches[source] |= 1 << target
    for middle in reaches:
        for node, reached in reaches.items():
            if reached >> middle & 1:
                reaches[node] = reached | reaches[middle]
    components: dict[int, list[int]] = {}
    for node, reached in reaches.items():
        if reached >> node & 1:
            components.setdefault(reached, []).append(node)
    return list(components.values())
