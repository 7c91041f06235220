"""Tapes to machine code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never, cast

from statecert.engines.explicit.kernels.stepper import Stepper, is_at_most, value_of
from statecert.engines.explicit.kernels.tapes import INSTRUCTION, Do, Tape
from statecert.engines.explicit.native.jit import Library, object_code
from statecert.engines.explicit.native.kernel import Kernel
from statecert.engines.explicit.native.memory import Longs

_PLAIN = {Do.AND: "and", Do.OR: "or", Do.XOR: "xor", Do.ADD: "add", Do.SUB: "sub", Do.MUL: "mul"}
_SPLITTING = _VALUE_OF, _ = cast(Kernel, value_of).address, cast(Kernel, is_at_most).address


def compile_tapes(tapes: Sequence[Tape]) -> Library:
    """They run as machine code from now on, so the result must live as long as they are used."""
    functions = ("\n".join(_function(f"tape{number}", each)) for number, each in enumerate(tapes))
    library = Library(object_code("\n".join(functions), 0))  # optimising takes twenty times as long, and gains little
    for number, each in enumerate(tapes):
        each.native = library.address(f"tape{number}")
    return library


def _function(name: str, tape: Tape) -> Iterator[str]:
    numbers = tape.code.at(0).first(tape.code.size)
    code = [numbers[at : at + INSTRUCTION] for at in range(0, len(numbers), INSTRUCTION)]
    names = dict(enumerate(map(str, tape.registers.at(0).first(tape.registers.size))))
    names |= {result: f"%r{result}" for _, result, *_ in code}
    yield f"define i64 @{name}(ptr %s) nounwind {{"
    for pointer in ("before", "after", "seen", "low", "high"):
        yield f"%{pointer}.p = getelementptr i64, ptr %s, i64 {Stepper.fields[pointer]}"
        yield f"%{pointer} = load ptr, ptr %{pointer}.p"
    for vector in ("low", "high"):
        yield f"%{vector}.d = getelementptr i64, ptr %{vector}, i64 {Longs.fields['data']}"
        yield f"%{vector}s = load ptr, ptr %{vector}.d"
    for index, (op, result, a, b, c, d) in enumerate(code):
        yield from _instruction(Do(op), names[result], (a, b, c, d), names, ~index)
    yield f"ret i64 {len(code)}\n}}"


def _unless_decided(r: str, needed: str, variable: str, bound: str, callee: int) -> list[str]:
    """Most calls on an open variable would find it narrow enough already, so that is tested here."""
    lines = [f"{r}.{end}p = getelementptr i64, ptr %{end}s, i64 {variable}" for end in ("low", "high")]
    lines += [f"{r}.{end} = load i64, ptr {r}.{end}p" for end in ("low", "high")]
    bound = f"{r}.low" if callee == _VALUE_OF else bound
    lines += [f"{r}.span = sub i64 {r}.high, {r}.low", f"{r}.at = sub i64 {bound}, {r}.low"]
    lines += [f"{r}.open = icmp ult i64 {r}.at, {r}.span", f"{r}.z = zext i1 {r}.open to i64"]
    lines += [
        f"{r}.n = and i64 {r}.z, {needed}",
        f"{r}.t = icmp ne i64 {r}.n, 0",
        f"br i1 {r}.t, label {r}.call, label {r}.on",
    ]
    lines += [f"{r[1:]}.call:", f"call i64 inttoptr (i64 {callee} to ptr)(ptr %s, i64 {variable}, i64 {bound})"]
    lines += [f"br label {r}.on", f"{r[1:]}.on:", f"{r}.h = load i64, ptr {r}.highp"]
    if callee == _VALUE_OF:
        return [*lines, f"{r} = add i64 {r}.h, 0"]
    return [*lines, f"{r}.le = icmp sle i64 {r}.h, {bound}", f"{r} = zext i1 {r}.le to i64"]


def _instruction(op: Do, r: str, operands: tuple[int, ...], names: Mapping[int, str], refusal: int) -> list[str]:
    a, b, c, d = operands
    x, y, z, label = names.get(a, ""), names.get(b, ""), names.get(c, ""), r[1:]
    match op:
        case Do.LOAD:
            word = [
                f"{r}.p = getelementptr i64, ptr %before, i64 {a}",
                f"{r}.w = load i64, ptr {r}.p, !invariant.load !{{}}",
            ]
            return [*word, f"{r}.s = lshr i64 {r}.w, {b}", f"{r} = and i64 {r}.s, {c}"]
        case Do.STORE:
            word = [f"{r}.p = getelementptr i64, ptr %after, i64 {a}", f"{r}.w = load i64, ptr {r}.p"]
            parts = [f"{r}.k = and i64 {r}.w, {~(c << b)}", f"{r}.s = shl i64 {names[d]}, {b}"]
            return [*word, *parts, f"{r} = or i64 {r}.k, {r}.s", f"store i64 {r}, ptr {r}.p"]
        case Do.MARK:
            word = [f"{r}.p = getelementptr i64, ptr %seen, i64 {b}", f"{r}.w = load i64, ptr {r}.p"]
            return [*word, f"{r} = or i64 {r}.w, {x}", f"store i64 {r}, ptr {r}.p"]
        case Do.FORBID:
            test = [f"{r} = icmp ne i64 {x}, 0", f"br i1 {r}, label {r}.no, label {r}.on"]
            return [*test, f"{label}.no:", f"ret i64 {refusal}", f"{label}.on:"]
        case Do.CALL if d in _SPLITTING:
            return _unless_decided(r, x, y, z, d)
        case Do.CALL:
            return [
                f"{r}.t = icmp ne i64 {x}, 0\nbr label {r}.ask",
                f"{label}.ask:\nbr i1 {r}.t, label {r}.call, label {r}.on",
                f"{label}.call:\n{r}.v = call i64 inttoptr (i64 {d} to ptr)(ptr %s, i64 {y}, i64 {z})\nbr label {r}.on",
                f"{label}.on:\n{r} = phi i64 [0, {r}.ask], [{r}.v, {r}.call]",
            ]
        case Do.SELECT:
            return [f"{r}.t = icmp ne i64 {x}, 0", f"{r} = select i1 {r}.t, i64 {y}, i64 {z}"]
        case Do.EQ | Do.LE:
            return [f"{r}.t = icmp {'eq' if op is Do.EQ else 'sle'} i64 {x}, {y}", f"{r} = zext i1 {r}.t to i64"]
        case Do.MOD:  # 0 and -1 would trap, and 1 gives the same
            test = [f"{r}.n = add i64 {y}, 1", f"{r}.t = icmp ule i64 {r}.n, 1"]
            return [*test, f"{r}.d = select i1 {r}.t, i64 1, i64 {y}", f"{r} = srem i64 {x}, {r}.d"]
        case Do.DIV:
            parts = [f"{r}.q = sdiv i64 {x}, {y}", f"{r}.m = srem i64 {x}, {y}", f"{r}.s = ashr i64 {r}.m, 63"]
            return [*parts, f"{r} = add i64 {r}.q, {r}.s"]
        case Do.AND | Do.OR | Do.XOR | Do.ADD | Do.SUB | Do.MUL:
            return [f"{r} = {_PLAIN[op]} i64 {x}, {y}"]
        case _:
            assert_never(op)
