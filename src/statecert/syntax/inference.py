"""The types of the names in some sentences, from how they are used."""

from collections.abc import Iterable
from contextlib import suppress

from statecert.base.diagnostics import InputError
from statecert.base.source import Span
from statecert.syntax import tree
from statecert.syntax.sentence import parse_sentence

Names = tuple[str, ...]
_OF_NUMBERS = frozenset("+ - * / % ** abs min max".split())
_ORDERINGS = frozenset("< <= > >=".split())


def inferred_types(texts: Iterable[Span], declared: dict[Names, str]) -> dict[Names, str]:
    """Where nothing tells, it is Real. A sentence that does not parse is reported by whoever reads it next."""
    conditions: list[tree.Expression] = []
    durations: list[tree.Expression] = []
    for text in texts:
        with suppress(InputError):
            sentence = parse_sentence(text)
            conditions += filter(None, (sentence.mode, sentence.condition, sentence.stop, sentence.response))
            durations += filter(None, [sentence.duration])
    found: dict[Names, str | None] = {}

    def visit(part: tree.Expression, wanted: str | None) -> str | None:
        """Its type, if that is known."""
        match part:
            case tree.Name():
                known = found.get(part.parts)
                is_narrowed = known is None or (known, wanted) == ("Real", "Integer")
                found[part.parts] = declared.get(part.parts) or (wanted if is_narrowed else known)
                return found[part.parts]
            case tree.Literal():
                return {bool: "Boolean", str: "String"}.get(type(part.value), "Real")
            case tree.Quantity():
                return visit(part.value, "Real")
            case tree.Conditional():
                visit(part.condition, "Boolean")
                return visit(part.when_true, visit(part.when_false, wanted))
            case tree.Unary(_, "prev", operand):
                return visit(operand, wanted)
            case tree.Binary(_, "==" | "!=", left, right):
                other = visit(right, visit(left, None))
                if isinstance(left, tree.Name):
                    visit(left, other)
            case tree.Binary(_, "window", _, operation):
                visit(operation, "Boolean")
            case tree.Unary() | tree.Binary():
                is_number = part.operator in _OF_NUMBERS
                kind = (
                    "Integer"
                    if part.operator == "%"
                    else "Real"
                    if is_number or part.operator in _ORDERINGS
                    else "Boolean"
                )
                for each in [part.operand] if isinstance(part, tree.Unary) else [part.left, part.right]:
                    visit(each, kind)
                return kind if is_number else "Boolean"
        return "Boolean"

    before = None
    while before != found:
        before = dict(found)
        for each, kind in (*((e, "Boolean") for e in conditions), *((e, "Real") for e in durations)):
            visit(each, kind)
    return {names: kind or "Real" for names, kind in found.items()}
