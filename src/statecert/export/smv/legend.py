"""What is needed to read a checker's trace of an SMV module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from statecert.export.exported import Exported
from statecert.model.expr import Expr, Sort


@dataclass(frozen=True, eq=False)
class Legend:
    """What the identifiers of a module stand for."""

    exported: Exported
    names: Mapping[Expr, str]
    literals: Mapping[Sort, Sequence[str]]
    selector: Expr
    at_start: Mapping[Expr, Expr]
