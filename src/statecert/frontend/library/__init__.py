"""The standard library of KerML and SysML, as facts: its names, their relationships, and its units."""

from statecert.frontend.library.entries import Entry, anywhere, entry, package
from statecert.frontend.library.keywords import implied
from statecert.frontend.library.units import (
    NONE,
    PERCENT,
    PLAIN,
    TIME,
    Dimension,
    Unit,
    base_unit,
    dimension_of,
    dimension_text,
    prefix_of,
    product,
    unit_named,
    unit_of,
)

__all__ = [
    "NONE",
    "PERCENT",
    "PLAIN",
    "TIME",
    "Dimension",
    "Entry",
    "Unit",
    "anywhere",
    "base_unit",
    "dimension_of",
    "dimension_text",
    "entry",
    "implied",
    "package",
    "prefix_of",
    "product",
    "unit_named",
    "unit_of",
]
