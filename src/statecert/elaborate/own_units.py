"""The units that a model declares itself. They hide those of the library."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from statecert.base.diagnostics import Code, error
from statecert.elaborate.context import Context
from statecert.elaborate.nodes import Layer, Node, last_name
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import library_unit, unit_of
from statecert.elaborate.units import NONE, Unit, prefix_named
from statecert.syntax import tree


def _is_unit(node: Node) -> bool:
    return not node.element.is_definition and any(last_name(each).endswith("Unit") for each, _ in node.missing)


def _setting(owner: Node, name: str) -> tuple[tree.Expression, Layer] | None:
    layer = next((each.valued for each in owner.members.get(name, ())), None)
    return (layer.element.value, layer.scope_of_value()) if layer and layer.element.value else None


class OwnUnits:
    def __init__(self, context: Context, constant: Callable[[tree.Expression, Layer, str], int | Fraction]) -> None:
        self._context, self._names, self._constant = context, context.names, constant
        self._reading: list[Node] = []

    def unit(self, written: tree.Expression, scope: Layer) -> Unit:
        return unit_of(written, partial(self._named, scope))

    def _named(self, scope: Layer, reference: tree.Reference) -> Unit:
        declared = self._names.find_quietly(reference, scope)
        if declared is None or not _is_unit(declared) or self._names.is_library(declared):
            return library_unit(reference)
        if declared in self._reading:
            raise error(Code.E_TYPE, f"the unit {declared.label} depends on itself", declared.span)
        self._context.spend(reference.span)
        self._reading.append(declared)
        try:
            return self._defined(declared) or library_unit(reference)
        finally:
            self._reading.pop()

    def _defined(self, unit: Node) -> Unit | None:
        if (layer := unit.valued) and layer.element.value:
            return self.unit(layer.element.value, layer.scope_of_value())
        for conversion in unit.members.get("unitConversion", ()):
            reference, factor = _setting(conversion, "referenceUnit"), self._factor(conversion)
            if reference is None or not factor:
                raise unsupported("a conversion without a reference unit, and a factor or a prefix,", conversion.span)
            return self.unit(*reference).times(Unit(factor, NONE))
        return None

    def _factor(self, conversion: Node) -> Fraction | None:
        if factor := _setting(conversion, "conversionFactor"):
            return Fraction(self._constant(*factor, "a conversion factor"))
        prefix = _setting(conversion, "prefix")
        return prefix_named(last_name(prefix[0])) if prefix and isinstance(prefix[0], tree.Reference) else None
