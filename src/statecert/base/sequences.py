"""A protocol as its sequence diagram has it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from statecert.base.records import entity
from statecert.base.source import Span


class Message(NamedTuple):
    sender: str
    receiver: str
    label: str

    @property
    def text(self) -> str:
        return f"{self.sender} -> {self.receiver}: {self.label}"


@entity
class Arrow:
    message: Message
    span: Span


class Operator(StrEnum):
    ALT = "alt"
    OPT = "opt"
    LOOP = "loop"
    PAR = "par"


@entity
class Combined:
    """A combined fragment."""

    operator: Operator
    operands: tuple[Body, ...]
    span: Span  # its first line


Body = tuple[Arrow | Combined, ...]


def arrows_in(body: Body) -> Iterator[Arrow]:
    for each in body:
        yield from [each] if isinstance(each, Arrow) else (one for inner in each.operands for one in arrows_in(inner))


@entity
class Protocol:
    name: str | None  # its ID. One that the diagram does not give is numbered with the whole project
    title: str | None
    span: Span  # of its directive
    participants: Mapping[str, Span]  # each with its first mention
    aliases: Mapping[str, str]  # the text that is shown for a participant
    body: Body
