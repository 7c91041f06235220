"""What a name means in fsmc's dialect and in diagrams. Each holds only where the name resolves to nothing."""

from statecert.model.expr import BOOL, INT, REAL, Sort
from statecert.syntax import tree

QUALIFIERS = frozenset({"in", "out", "reg", "local", "service", "context", "self", "this", "that"})  # as in `in.x`
PAYLOADS = frozenset({"payload", "cmd", "event"})
CHOICES = frozenset({"Choice", "Junction"})
OTHERWISE = "otherwise"
STARTS = frozenset({"initial", "start", tree.START})
DONES = frozenset({"done", tree.DONE})
TERMINATIONS = frozenset({"terminate", tree.TERMINATE})
HISTORIES = {"H": "shallow", "history": "shallow", "deep_history": "deep"}

_WIDTHS = [(bits, suffix) for bits in (8, 16, 32, 64) for suffix in ("", "_t")]
# Each type with its least and its greatest value.
TYPES: dict[str, tuple[Sort, int | None, int | None]] = {
    "bool": (BOOL, None, None),
    "int": (INT, None, None),
    "UnsignedInteger": (INT, 0, None),
    **{f"int{bits}{suffix}": (INT, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits, suffix in _WIDTHS},
    **{f"uint{bits}{suffix}": (INT, 0, 2**bits - 1) for bits, suffix in _WIDTHS},
    **dict.fromkeys(("Float", "float", "double", *(f"float{n}{suffix}" for n, suffix in _WIDTHS)), (REAL, None, None)),
}
