"""The connections that hold each message for some time."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.base.source import Span
from statecert.frontend.expressions.quantities import in_base_units
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.annotations import delay_of
from statecert.frontend.instance.ports import Hop, Route
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import TIME
from statecert.model.chart import Signal
from statecert.model.expr import Op
from statecert.model.system import System
from statecert.syntax.directives import Directive
from statecert.syntax.lexer import quoted
from statecert.transform.transit import Receivers, Transit, machine_of

Receiver = tuple[str, str | None]
_AMOUNT = re.compile(r"(\d{1,30}(?:\.\d{1,30})?)\s*(?:\[\s*([\w:]+)\s*\]|([^\W\d][\w:]*))?")
_FORM = "2 ms .. 5 ms"


class Delays:
    def __init__(self, root: Instance, hops: Sequence[Hop], expressions: Expressions, untimed: bool) -> None:
        self._root, self._expressions, self._untimed = root, expressions, untimed
        self._ranges: dict[Instance, tuple[Fraction, Fraction]] = {}
        for connector in dict.fromkeys(each.connector for each in hops):
            with root.world.ledger.reading():
                self._ranges[connector] = self._range(*delay_of(connector)[0])
        self._names: dict[Hop, str] = {}
        self._onward: dict[Hop, dict[Signal, Receivers]] = defaultdict(dict)

    def _range(self, directive: Directive, scope: Scope) -> tuple[Fraction, Fraction]:
        first, last = directive.match(r"\[?\s*(\S.*?)\s*\.\.\s*(\S.*?)\s*|(?:\S.*)", _FORM)
        texts = (first or directive.arguments, last or directive.arguments)
        amounts = [_AMOUNT.fullmatch(each.source.text, each.start, each.end) for each in texts]
        units = [
            Span(directive.span.source, *e.span(e.lastindex or 1)) if e and e.lastindex != 1 else None for e in amounts
        ]
        least, most = (
            Fraction(amount[1]) * self._unit(unit or units[1], scope, directive)
            if amount
            else self._constant(text, scope)
            for text, amount, unit in zip(texts, amounts, units, strict=True)
        )
        if not 0 <= least <= most:
            raise error(Code.E_DIRECTIVE, "a delay runs from the least time to the most", directive.arguments)
        return least, most

    def _unit(self, text: Span | None, scope: Scope, directive: Directive) -> Fraction:
        unit = self._expressions.units.of(scope.declaration.formula(text), scope) if text else None
        if unit is None or unit.dimension != TIME:
            raise error(Code.E_DIRECTIVE, "expected a time", text or directive.arguments, f"write @fsm:delay {_FORM}")
        return Fraction(unit.factor)

    def _constant(self, text: Span, scope: Scope) -> Fraction:
        value = in_base_units(self._expressions.number(scope.declaration.formula(text), scope))
        if value.expr.op is not Op.CONST or self._expressions.data.dimensions.of(value) != TIME:
            raise error(Code.E_DIRECTIVE, "expected a constant time", text, f"write @fsm:delay {_FORM}")
        return Fraction(value.expr.value)

    def receivers(self, event: str, routes: Sequence[tuple[Receiver, Route]]) -> Receivers:
        """Where an event goes first: to those that it reaches at once, and into the first delay of each other route."""
        found: list[Receiver] = []
        beyond: dict[Hop, list[tuple[Receiver, Route]]] = defaultdict(list)
        for receiver, route in routes:
            if hops := tuple(each for each in route if any(self._ranges.get(each.connector, ()))):
                beyond[hops[0]].append((receiver, hops[1:]))
            else:
                found.append(receiver)
        for hop, further in beyond.items():
            onward, known = self.receivers(event, further), self._onward[hop]
            signal = next((each for each in known if each.event == event and known[each] == onward), None)
            signal = signal or Signal(event, hop.source.path + f"#{len(known) + 1}" * bool(known))
            known[signal] = onward
            found.append((self._path(hop), signal.port))
        return tuple(found)

    def _path(self, hop: Hop) -> str:
        if hop not in self._names:
            name = " -> ".join(each.path.removeprefix(f"{self._root.path}.") for each in (hop.source, hop.target))
            self._names[hop] = name + f" ({len(self._names) + 1})" * (name in self._names.values())
        return f"{self._root.path}.{quoted(self._names[hop])}"

    def added_to(self, system: System, capacities: Mapping[Instance, int], others: Sequence[Transit]) -> System:
        """`capacities` are the queue sizes that parts declare."""
        machines, attributes, transits = [*system.machines], [*system.attributes], list[Transit]()
        for hop, onward in self._onward.items():
            connector = hop.connector
            capacity = next((capacities[each] for each in connector.lineage() if each in capacities), None)
            delays = None if self._untimed else self._ranges[connector]
            span = connector.feature.own.extent
            transits.append(Transit(self._path(hop), self._names[hop], span, delays, capacity, onward))
        for transit in (*transits, *others):
            machine, variables = machine_of(transit, system.event)
            machines.append(machine)
            attributes += variables
        return replace(system, machines=tuple(machines), attributes=tuple(attributes)) if transits or others else system
