"""Expressions as one Python function, for evaluating the same ones at many points."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, assert_never

from statecert.model.expr import Expr, Number, Op, Value, fold
from statecert.model.operators import Kind

Evaluation = Callable[[Mapping[Expr, Value]], Sequence[Value]]

_FORMS = {
    Op.NOT: "not {}",
    Op.IMPLIES: "not {} or {}",
    Op.ITE: "{1} if {0} else {2}",
    Op.EQ: "{} == {}",
    Op.LT: "{} < {}",
    Op.LE: "{} <= {}",
    Op.ADD: "{} + {}",
    Op.SUB: "{} - {}",
    Op.MUL: "{} * {}",
    Op.DIV: "quotient({}, {})",
    Op.MOD: "remainder({}, {})",
}


def _quotient(left: Number, right: Number) -> Number:
    return Fraction(left, right) if right else 0


def _remainder(left: int, right: int) -> int:
    return left - right * int(_quotient(left, right)) if right else 0


def compiled(expressions: Sequence[Expr]) -> Evaluation:
    """The generated text holds only operators and numbered names, and nothing that a model has written."""
    lines: list[str] = []
    scope: dict[str, Any] = {"quotient": _quotient, "remainder": _remainder}

    def line(part: Expr, operands: list[str]) -> str:
        match kind := part.op.kind:
            case Kind.LEAF:
                name = f"k{len(scope)}"
                scope[name] = part.value if part.op is Op.CONST else part
                if part.op is Op.CONST:
                    return name
                text = f"values[{name}]"
            case Kind.MEMBERSHIP:
                text = f"{part.value[0]:d} <= {operands[0]} <= {part.value[1]:d}"
            case Kind.CONNECTIVE if part.op in (Op.AND, Op.OR):
                text = f" {part.op.name.lower()} ".join(operands)
            case Kind.CONNECTIVE | Kind.CONDITIONAL | Kind.COMPARISON | Kind.ARITHMETIC:
                text = _FORMS[part.op].format(*operands)
            case Kind.MEMORY | Kind.TEMPORAL | Kind.QUANTIFIER:
                raise AssertionError("this has no value at one moment")
            case _:
                assert_never(kind)
        lines.append(f"    v{len(lines)} = {text}\n")
        return f"v{len(lines) - 1}"

    done: dict[Expr, str] = {}
    results = [fold(each, line, done) for each in expressions]
    exec(f"def evaluate(values):\n{''.join(lines)}    return [{', '.join(results)}]", scope)
    function: Evaluation = scope["evaluate"]
    return function
