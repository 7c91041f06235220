"""The way from Python into a kernel, and what a kernel can do that Python cannot."""

import ctypes
from collections.abc import Callable
from functools import cached_property, update_wrapper
from types import MethodType
from typing import Any, NoReturn, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class OutOfMemoryError(Exception):
    """The budget is used up, or the system has no more."""


class TooWideError(Exception):
    """One state alone takes more work than a kernel may do without returning."""


# A kernel raises one of these by returning FAILURE plus its position.
ERRORS = (OutOfMemoryError, TooWideError, IndexError)
FAILURE = -(1 << 63)


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.symbol = function, symbol_of(function)
        update_wrapper(self, function)

    @cached_property
    def address(self) -> int:
        from statecert.engines.explicit.native.jit import library

        return library().address(self.symbol)

    @cached_property
    def _native(self) -> Callable[..., int]:
        return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + self.function.__code__.co_argcount))(self.address)

    def __get__(self, instance: object, _: type) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, *arguments: Any) -> Any:
        result = self._native(*[each if isinstance(each, int) else getattr(each, "address", 0) for each in arguments])
        if result < FAILURE + len(ERRORS):
            raise ERRORS[result - FAILURE]
        pointer = self.function.__annotations__["return"]
        return self.function.__globals__[pointer](result) if pointer in ("LongPointer", "IntPointer") else result


KERNELS: list[Kernel] = []


def kernel(function: F) -> F:
    """Marks a function that Python calls, and that then runs as machine code. So does all that it calls."""
    KERNELS.append(Kernel(function))
    return cast(F, KERNELS[-1])


def symbol_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"


def _only_in_a_kernel() -> NoReturn:
    raise NotImplementedError("only a kernel can do this")


def call(address: int, *arguments: object) -> int:
    """Calls the machine code at that address."""
    _only_in_a_kernel()


def prefetch(pointer: object) -> None:
    """Says that the memory there will soon be read."""
    _only_in_a_kernel()
