"""Dataclasses that only the type checker keeps frozen. Python's frozen ones take several times as long to define and
to make, which shows in a run of half a second."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def entity(cls: type[T]) -> type[T]:
    """Equal only to itself."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from the signature
    return dataclass(eq=False, repr=False)(cls)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: type[T]) -> type[T]:
    """Equal to one with the same fields."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(unsafe_hash=True, repr=False)(cls)


class lazy(Generic[T]):
    """`functools.cached_property` without its lock, which costs more than most of these values do."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, owner: object, _: type) -> T:
        found = self._compute(owner)
        setattr(owner, self._name, found)  # asking for `__dict__` would slow down every other attribute
        return found
