"""Kernels, from their Python source to LLVM's assembly language.

A kernel is annotated Python over 64-bit Integers, records, vectors and pointers. It may assign, branch, loop (`while`,
and `for` over a `range` that counts up by one), call other such functions and methods, use `min` and `max`, and raise
one of `ERRORS`. Unlike in Python, arithmetic wraps, `//` and `%` round towards zero, and `and` and `or` give 0 or 1.
"""

import ast
import ctypes
import inspect
import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count, pairwise
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_type_hints

from statecert.engines.explicit.native.kernel import ERRORS, FAILURE, Kernel, call, prefetch, symbol_of
from statecert.engines.explicit.native.memory import Pointer, Vector

_OPERATIONS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "sdiv", ast.Mod: "srem"}
_OPERATIONS |= {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "ashr"}
_TESTS = {ast.Eq: "eq", ast.Is: "eq", ast.NotEq: "ne", ast.IsNot: "ne"}
_TESTS |= {ast.Lt: "slt", ast.LtE: "sle", ast.Gt: "sgt", ast.GtE: "sge"}
_PRELUDE = """declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
attributes #0 = { nounwind "no-builtins" }
!0 = !{!"memory"}"""


class _Value(NamedTuple):
    """Everything is held as an i64. Its Python type says what can be done with it."""

    text: str
    kind: Any = int


class _Place(NamedTuple):
    pointer: str
    kind: Any = int
    width: str = "i64"
    suffix: str = ""


def translated(kernels: Iterable[Kernel], checks_indices: bool) -> str:
    module = _Module(checks_indices)
    exported = {each.function: None for each in kernels}
    for function in exported:
        module.may_raise(function)
    texts = (f"define {'' if each in exported else 'internal '}{text}" for each, text in module.texts.items())
    return "\n".join((_PRELUDE, *texts, *module.metadata))


@cache
def _definitions(module: str) -> dict[int, ast.FunctionDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    found = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
    return {min([each.lineno, *(part.lineno for part in each.decorator_list)]): each for each in found}


@cache
def _hints(owner: Any) -> dict[str, Any]:
    def plain(hint: Any) -> Any:
        return next(each for each in get_args(hint) if each is not NoneType) if isinstance(hint, UnionType) else hint

    return {name: plain(hint) for name, hint in get_type_hints(owner).items()}


class _Module:
    def __init__(self, checks_indices: bool) -> None:
        self.checks_indices = checks_indices
        self.texts: dict[Callable[..., Any], str] = {}
        self.metadata: list[str] = []
        self._raises: dict[Callable[..., Any], bool] = {}
        self._tags: dict[str, int] = {}

    def may_raise(self, function: Callable[..., Any]) -> bool:
        if function not in self._raises:
            self._raises[function] = True  # for a call from within itself
            translation = _Function(self, function)
            self.texts[function], self._raises[function] = translation.text(), translation.raises
        return self._raises[function]

    def tag(self, name: str) -> str:
        """Tells LLVM that memory under one name is never memory under another."""
        if name not in self._tags:
            number = self._tags[name] = len(self.metadata) + 2
            self.metadata += [
                f'!{number - 1} = !{{!"{name}", !0, i64 0}}',
                f"!{number} = !{{!{number - 1}, !{number - 1}, i64 0}}",
            ]
        return f", !tbaa !{self._tags[name]}"


class _Function:
    def __init__(self, module: _Module, function: Callable[..., Any]) -> None:
        self._module, self._function = module, function
        self._tree = _definitions(function.__module__)[function.__code__.co_firstlineno]
        self._locals: dict[str, _Place] = {}
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._numbers = count()
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go
        self.raises = False

    def text(self) -> str:
        function, names = self._function, [each.arg for each in self._tree.args.args]
        owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        for name in names:
            self._assign(ast.Name(name), _Value(f"%{name}", _hints(function).get(name, owner)))
        self._block(self._tree.body)
        head = f'i64 @"{symbol_of(function)}"({", ".join(f"i64 %{name}" for name in names)}) #0 {{'
        return "\n".join((head, *self._slots, *self._lines, "ret i64 0", "}"))

    def _unsupported(self, node: ast.AST) -> SyntaxError:
        return SyntaxError(f"{symbol_of(self._function)}: a kernel cannot hold `{ast.unparse(node)}`")

    def _emit(self, instruction: str) -> str:
        name = f"%.{next(self._numbers)}"
        self._lines.append(f"{name} = {instruction}")
        return name

    def _labels(self, how_many: int) -> list[str]:
        return [f"L{next(self._numbers)}" for _ in range(how_many)]

    def _end(self, terminator: str, following: str | None = None) -> None:
        self._lines += [terminator, f"{following or self._labels(1)[0]}:"]

    def _slot(self, kind: Any = int) -> _Place:
        self._slots.append(f"%.s{len(self._slots)} = alloca i64")
        return _Place(f"%.s{len(self._slots) - 1}", kind)

    def _return_if(self, test: str, value: object) -> None:
        failed, fine = self._labels(2)
        self._end(f"br i1 {test}, label %{failed}, label %{fine}", failed)
        self._end(f"ret i64 {value}", fine)
        self.raises = True

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr(value=value):
                self._value(value)
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                for target, result in zip(targets, [self._value(each) for each in values], strict=True):
                    self._assign(target, result)
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.AugAssign(target=target, op=op, value=value):
                right = self._value(value)  # first, as it may change the target
                left = self._load(self._place(target))
                self._assign(target, _Value(self._emit(f"{_OPERATIONS[type(op)]} i64 {left.text}, {right.text}")))
            case ast.If(test=test, body=body, orelse=otherwise):
                self._either(test, lambda: self._block(body), lambda: self._block(otherwise))
            case ast.While(test=test, body=body, orelse=[]):
                self._loop(lambda inside, out: self._branch(test, inside, out), body)
            case ast.For(target=target, iter=ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as ends), orelse=[]):
                self._count(target, ["0", *(self._value(each).text for each in ends)][-2:], node.body)
            case ast.Break() | ast.Continue():
                self._end(f"br label %{self._loops[-1][isinstance(node, ast.Break)]}")
            case ast.Return(value=result):
                self._end(f"ret i64 {self._value(result).text if result else 0}")
            case ast.Raise(exc=ast.Name(id=name)):
                self._return_if("true", FAILURE + ERRORS.index(self._function.__globals__[name]))
            case _:
                raise self._unsupported(node)

    def _either(self, test: ast.expr, when_true: Callable[[], None], when_false: Callable[[], None]) -> None:
        yes, no, end = self._labels(3)
        self._branch(test, yes, no)
        when_true()
        self._end(f"br label %{end}", no)
        when_false()
        self._end(f"br label %{end}", end)

    def _loop(self, enter: Callable[[str, str], None], body: list[ast.stmt]) -> None:
        head, inside, out = self._labels(3)
        self._end(f"br label %{head}", head)
        enter(inside, out)
        self._loops.append((head, out))
        self._block(body)
        self._loops.pop()
        self._end(f"br label %{head}", out)

    def _count(self, target: ast.expr, ends: list[str], body: list[ast.stmt]) -> None:
        counter = self._slot()
        self._store(counter, ends[0])

        def enter(inside: str, out: str) -> None:
            value = self._load(counter)
            self._end(
                f"br i1 {self._emit(f'icmp slt i64 {value.text}, {ends[1]}')}, label %{inside}, label %{out}", inside
            )
            self._store(counter, self._emit(f"add nsw i64 {value.text}, 1"))
            self._assign(target, value)

        self._loop(enter, body)

    def _branch(self, node: ast.expr, yes: str, no: str, following: str | None = None) -> None:
        """Jumps to one of two labels, and goes on at `following`, or else at the first."""
        following = following or yes
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self._branch(operand, no, yes, following)
            case ast.BoolOp(op=op, values=[*firsts, last]):
                for operand, on in zip(firsts, self._labels(len(firsts)), strict=True):
                    self._branch(operand, *((on, no) if isinstance(op, ast.And) else (yes, on)), on)
                self._branch(last, yes, no, following)
            case ast.Compare(left=left, ops=ops, comparators=others):
                test = "true"
                for kind, (a, b) in zip(
                    ops, pairwise([self._value(each).text for each in (left, *others)]), strict=True
                ):
                    test = self._emit(f"and i1 {test}, {self._emit(f'icmp {_TESTS[type(kind)]} i64 {a}, {b}')}")
                self._end(f"br i1 {test}, label %{yes}, label %{no}", following)
            case _:
                test = self._emit(f"icmp ne i64 {self._value(node).text}, 0")
                self._end(f"br i1 {test}, label %{yes}, label %{no}", following)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name) and target.id not in self._locals:
            self._locals[target.id] = self._slot(value.kind)
        self._store(self._place(target), value.text)

    def _store(self, place: _Place, text: str) -> None:
        text = text if place.width == "i64" else self._emit(f"trunc i64 {text} to {place.width}")
        self._lines.append(f"store {place.width} {text}, ptr {place.pointer}{place.suffix}")

    def _load(self, place: _Place) -> _Value:
        text = self._emit(f"load {place.width}, ptr {place.pointer}{place.suffix}")
        return _Value(text if place.width == "i64" else self._emit(f"sext {place.width} {text} to i64"), place.kind)

    def _element(self, base: str, width: str, index: object) -> str:
        return self._emit(
            f"getelementptr inbounds {width}, ptr {self._emit(f'inttoptr i64 {base} to ptr')}, i64 {index}"
        )

    def _field(self, record: _Value, name: str) -> _Place:
        owner = next(each for each in record.kind.__mro__ if name in vars(each))
        pointer = self._element(record.text, "i64", owner.fields[name])
        return _Place(pointer, _hints(owner)[name], suffix=self._module.tag(f"{owner.__name__}.{name}"))

    def _place(self, node: ast.expr) -> _Place:
        match node:
            case ast.Name(id=name):
                return self._locals[name]
            case ast.Attribute(value=owner, attr=name):
                return self._field(self._value(owner), name)
            case ast.Subscript(value=owner, slice=position):
                base, index = self._value(owner), self._value(position).text
                if issubclass(base.kind, Vector):
                    if self._module.checks_indices:
                        capacity = self._load(self._field(base, "capacity")).text
                        self._return_if(
                            self._emit(f"icmp uge i64 {index}, {capacity}"), FAILURE + ERRORS.index(IndexError)
                        )
                    base = _Value(self._load(self._field(base, "data")).text, base.kind.pointer())
                width = f"i{8 * ctypes.sizeof(base.kind.item)}"
                return _Place(self._element(base.text, width, index), int, width, self._module.tag(width))
        raise self._unsupported(node)

    def _is_global(self, node: ast.expr) -> bool:
        root = node.value if isinstance(node, ast.Attribute) else node
        return isinstance(root, ast.Name) and root.id not in self._locals

    def _global(self, node: ast.expr) -> Any:
        return eval(ast.unparse(node), self._function.__globals__)

    def _value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(value=int() | None as value):
                return _Value(str(int(value or 0)))
            case ast.Name() | ast.Attribute() if self._is_global(node):
                return _Value(str(int(self._global(node))))
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self._load(self._place(node))
            case ast.UnaryOp(op=ast.USub() | ast.Invert() as op, operand=operand):
                return _Value(self._emit(f"sub i64 {-isinstance(op, ast.Invert)}, {self._value(operand).text}"))
            case ast.BinOp(left=left, op=op, right=right):
                operands = self._value(left).text, self._value(right).text
                return _Value(self._emit(f"{_OPERATIONS[type(op)]} i64 {operands[0]}, {operands[1]}"))
            case ast.BoolOp() | ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return self._value(ast.IfExp(node, ast.Constant(1), ast.Constant(0)))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                slot, kinds = self._slot(), []

                def branch(part: ast.expr) -> None:
                    result = self._value(part)
                    kinds.append(result.kind)
                    self._store(slot, result.text)

                self._either(test, lambda: branch(body), lambda: branch(otherwise))
                return _Value(self._load(slot).text, kinds[0])
            case ast.Call(func=callee, args=arguments, keywords=[]) if self._is_global(callee):
                return self._call(self._global(callee), [self._value(each) for each in arguments])
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments, keywords=[]):
                values = [self._value(each) for each in (owner, *arguments)]
                return self._call(getattr(values[0].kind, name), values)
        raise self._unsupported(node)

    def _call(self, callee: Any, values: list[_Value]) -> _Value:
        listed = [f"i64 {each.text}" for each in values]
        if callee in (min, max):
            return _Value(self._emit(f"call i64 @llvm.s{callee.__name__}.i64({', '.join(listed)})"))
        if isinstance(callee, type) and issubclass(callee, Pointer):
            return _Value(values[0].text, callee)
        if callee in (call, prefetch):
            pointer = self._emit(f"inttoptr {listed[0]} to ptr")
            if callee is call:
                return _Value(self._emit(f"call i64 {pointer}({', '.join(listed[1:])})"))
            self._lines.append(f"call void @llvm.prefetch.p0(ptr {pointer}, i32 0, i32 3, i32 1)")
            return _Value("0")
        function = callee.function if isinstance(callee, Kernel) else callee
        result = self._emit(f'call i64 @"{symbol_of(function)}"({", ".join(listed)})')
        if self._module.may_raise(function):
            self._return_if(self._emit(f"icmp slt i64 {result}, {FAILURE + len(ERRORS)}"), result)
        return _Value(result, _hints(function)["return"])
