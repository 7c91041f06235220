"""Expressions as SMV text. What is long or used often gets a DEFINE, so the text grows only as the expressions do."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum, auto
from fractions import Fraction
from typing import NamedTuple, assert_never

from statecert.export.smv.numbers import Widths
from statecert.model.expr import BOOL, INT, Expr, Number, Op, Sort, fold, walk
from statecert.model.operators import Kind
from statecert.model.text import number_text

LARGEST_LITERAL = 2**31 - 1  # that nuXmv reads, also for an unbounded integer
_LONGEST_REPEATED = 36
_LONGEST_INLINE = 240

_ARITHMETIC = {Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.MOD: "mod"}
_PREFIXES = {Op.NEXT: "X", Op.FINALLY: "F", Op.GLOBALLY: "G"}
_PREFIXES |= {Op.YESTERDAY: "Y", Op.WEAK_YESTERDAY: "Z", Op.ONCE: "O", Op.HISTORICALLY: "H"}
_INFIXES = {Op.UNTIL: "U", Op.RELEASE: "V", Op.SINCE: "S"}
# How a comparison is written, and its negation; then both again with the operands swapped.
_COMPARISONS = {Op.EQ: ("=", "!=", "=", "!="), Op.LT: ("<", ">=", ">", "<="), Op.LE: ("<=", ">", ">=", "<")}


class _Binding(IntEnum):
    """Tightest first. SMV's own table has changed between versions, so all that could differ is bracketed."""

    ATOM = auto()
    NEGATION = auto()
    PRODUCT = auto()
    SUM = auto()
    COMPARISON = auto()
    PREFIX = auto()
    JUNCTION = auto()
    LOOSE = auto()


class _Text(NamedTuple):
    text: str
    binding: _Binding = _Binding.ATOM
    negated: str | None = None  # of a comparison

    def within(self, loosest: _Binding) -> str:
        return self.text if self.binding <= loosest else f"({self.text})"


class Terms:
    def __init__(
        self,
        roots: Iterable[Expr],
        names: Mapping[Expr, str],
        literal: Callable[[Sort, int], str],
        fresh_name: Callable[[], str],
        widths: Widths | None,
    ) -> None:
        """`names` has every variable and atom, and any other expression that is defined elsewhere."""
        roots = list(roots)
        self.shared: list[tuple[str, str]] = []  # the DEFINEs that the texts given out so far rely on
        self.large: dict[int, str] = {}  # the numbers in them that are too large for a literal
        self._uses = Counter([*roots, *(arg for part in walk(roots) for arg in part.args)])
        self._names, self._literal, self._fresh_name, self._widths = names, literal, fresh_name, widths
        self._done: dict[Expr, _Text] = {}

    def text(self, expression: Expr) -> str:
        return self._fold(expression).text

    def spelt_out(self, expression: Expr) -> str:
        """What the expression's own name stands for."""
        return self._write(expression, [self._fold(arg) for arg in expression.args]).text

    def value_for(self, target: Expr, value: Expr) -> str:
        return self._fitted(value, self._fold(value), self._width(target)).text

    def _fold(self, expression: Expr) -> _Text:
        return fold(expression, self._combine, self._done)

    def _combine(self, part: Expr, operands: list[_Text]) -> _Text:
        if part in self._names:
            return _Text(self._names[part])
        written = self._write(part, operands)
        longest = _LONGEST_REPEATED if self._uses[part] > 1 else _LONGEST_INLINE
        if len(written.text) <= longest or not part.args or part.is_temporal:
            return written
        name = self._fresh_name()
        self.shared.append((name, written.text))
        return _Text(name)

    def _width(self, *operands: Expr) -> int:
        return self._widths.of(*operands) if self._widths else 0

    def _fitted(self, part: Expr, written: _Text, width: int) -> _Text:
        if not width or not part.sort.is_numeric:
            return written
        if part.op is Op.CONST:
            return _signed(part.value, f"0sd{width}_{abs(part.value)}")
        return written if self._width(part) == width else _Text(f"resize({written.text}, {width})")

    def _write(self, part: Expr, operands: list[_Text]) -> _Text:
        match kind := part.op.kind:
            case Kind.LEAF | Kind.MEMORY:
                assert part.op is Op.CONST, "the others have names"
                return self._constant(part)
            case Kind.MEMBERSHIP:
                return self._among(part, operands[0].within(_Binding.ATOM))
            case Kind.COMPARISON if part.args[0].sort is not BOOL:
                return self._comparison(part, operands)
            case Kind.CONDITIONAL if part.sort is not BOOL:
                return self._number(part, operands)
            case Kind.ARITHMETIC:
                return self._number(part, operands)
            case Kind.CONNECTIVE | Kind.COMPARISON | Kind.CONDITIONAL:
                return self._logic(part, operands)
            case Kind.TEMPORAL | Kind.QUANTIFIER:
                return self._temporal(part, operands[0], operands[-1])
            case _:
                assert_never(kind)

    def _number(self, part: Expr, operands: list[_Text]) -> _Text:
        op, width = part.op, self._width(part)
        *condition, left, right = (self._fitted(*pair, width) for pair in zip(part.args, operands, strict=True))
        if op is Op.ITE:
            return _conditional(condition[0], left, right)
        if op is Op.DIV:  # between two integers, SMV's would round
            return _Text(f"(1.0 * {left.within(_Binding.ATOM)}) / {right.within(_Binding.ATOM)}", _Binding.PRODUCT)
        if op in (Op.ADD, Op.SUB):
            return _Text(
                f"{left.within(_Binding.SUM)} {_ARITHMETIC[op]} {right.within(_Binding.PRODUCT)}", _Binding.SUM
            )
        product = f"{left.within(_Binding.ATOM)} {_ARITHMETIC[op]} {right.within(_Binding.ATOM)}"
        return _Text(product, _Binding.PRODUCT if op is Op.MUL else _Binding.LOOSE)

    def _constant(self, part: Expr) -> _Text:
        if part.sort is BOOL:
            return _Text("TRUE" if part.value else "FALSE")
        if part.sort.literals:
            return _Text(self._literal(part.sort, part.value))
        size = Fraction(abs(part.value))
        digits = number_text(size)
        if self._widths or all(int(each) <= LARGEST_LITERAL for each in digits.partition(".")[0].split("/")):
            return _signed(part.value, f"f'{digits}" if "/" in digits else digits)
        self.large |= {each: _composed(each) for each in size.as_integer_ratio() if each > LARGEST_LITERAL}
        above, below = map(_composed, size.as_integer_ratio())
        return _signed(part.value, above if part.sort is INT else f"((1.0 * {above}) / {below})")

    def _among(self, part: Expr, operand: str) -> _Text:
        first, last = part.value
        literals = [self._literal(part.args[0].sort, position) for position in range(first, last + 1)]
        if first == last:
            return _Text(f"{operand} = {literals[0]}", _Binding.COMPARISON, f"{operand} != {literals[0]}")
        return _Text(f"{operand} in {{{', '.join(literals)}}}", _Binding.COMPARISON)

    def _comparison(self, part: Expr, operands: list[_Text]) -> _Text:
        width = self._width(*part.args)
        left, right = (
            self._fitted(*pair, width).within(_Binding.SUM) for pair in zip(part.args, operands, strict=True)
        )
        sign, opposite, *swapped = _COMPARISONS[part.op]
        if part.args[0].op is Op.CONST:
            left, right, (sign, opposite) = right, left, swapped
        return _Text(f"{left} {sign} {right}", _Binding.COMPARISON, f"{left} {opposite} {right}")

    def _logic(self, part: Expr, operands: list[_Text]) -> _Text:
        op, first, last = part.op, operands[0], operands[-1]
        if op is Op.NOT:
            return _negation(first)
        if op is Op.OR and part.args[0].op is Op.NOT and part.args[0] not in self._names:
            return _implication(self._done[part.args[0].args[0]], _junction("|", operands[1:]))
        if op in (Op.AND, Op.OR):
            return _junction("&" if op is Op.AND else "|", operands)
        if op is Op.IMPLIES:
            return _implication(first, last)
        if op is Op.EQ:
            return _infix(first, "<->", last)
        assert op is Op.ITE
        if not part.is_temporal:
            return _conditional(*operands)
        return _junction("&", [_implication(first, operands[1]), _junction("|", [first, last])])

    def _temporal(self, part: Expr, first: _Text, last: _Text) -> _Text:
        op = part.op
        if op in _PREFIXES:
            return _prefixed(_PREFIXES[op], first)
        if op in _INFIXES:
            return _infix(first, _INFIXES[op], last)
        if op is Op.WEAK_UNTIL:  # SMV has none. Repeating the shorter operand keeps nested ones from doubling.
            if len(first.text) <= len(last.text):
                return _junction("|", [_infix(first, "U", last), _prefixed("G", first)])
            return _infix(last, "V", _junction("|", [first, last]))
        quantifier = {Op.ALL_RUNS: "A", Op.SOME_RUN: "E"}[op]
        if part.args[0].op is Op.UNTIL:
            return _Text(f"{quantifier} [ {first.text} ]")
        return _Text(f"{quantifier}{first.text}", _Binding.PREFIX)


def _composed(number: int) -> str:
    if number <= LARGEST_LITERAL:
        return str(number)
    billions, rest = divmod(number, 10**9)
    return f"({_composed(billions)} * {10**9}{f' + {rest}' if rest else ''})"


def _signed(number: Number, digits: str) -> _Text:
    return _Text(f"-{digits}", _Binding.SUM) if number < 0 else _Text(digits)


def _negation(operand: _Text) -> _Text:
    if operand.negated:
        return _Text(operand.negated, _Binding.COMPARISON, operand.text)
    return _Text(f"!{operand.within(_Binding.ATOM)}", _Binding.NEGATION)


def _junction(sign: str, operands: list[_Text]) -> _Text:
    if len(operands) == 1:
        return operands[0]
    return _Text(f" {sign} ".join(each.within(_Binding.COMPARISON) for each in operands), _Binding.JUNCTION)


def _implication(condition: _Text, consequence: _Text) -> _Text:
    return _Text(f"{condition.within(_Binding.JUNCTION)} -> {consequence.within(_Binding.JUNCTION)}", _Binding.LOOSE)


def _infix(left: _Text, sign: str, right: _Text) -> _Text:
    return _Text(f"{left.within(_Binding.NEGATION)} {sign} {right.within(_Binding.NEGATION)}", _Binding.LOOSE)


def _prefixed(letter: str, operand: _Text) -> _Text:
    loosest = _Binding.PREFIX if operand.binding is _Binding.PREFIX else _Binding.NEGATION
    return _Text(f"{letter} {operand.within(loosest)}", _Binding.PREFIX)


def _conditional(condition: _Text, when_true: _Text, when_false: _Text) -> _Text:
    asked, one, other = (each.within(_Binding.COMPARISON) for each in (condition, when_true, when_false))
    return _Text(f"({asked} ? {one} : {other})")
