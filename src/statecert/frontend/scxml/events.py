"""The events of a chart: who sends each, what matches it, and what it carries."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import Enum, auto

from statecert.base.source import Span
from statecert.frontend.problems import UnreadError
from statecert.frontend.scxml.data import Cell
from statecert.frontend.scxml.directives import Directives
from statecert.frontend.scxml.document import OTHER, Document
from statecert.frontend.scxml.values import Absent, InexactError, Value, always
from statecert.model.expr import Expr, Sort
from statecert.syntax.lexer import quoted

WHOLE = "(data)"  # the field that is `_event.data` itself
_OF_THE_PLATFORM = ("error", "done.state", "done.invoke")


class Load(Enum):
    """What an event is sent with."""

    NOTHING = auto()
    FIELDS = auto()
    VALUE = auto()


def matches(descriptors: Iterable[str], event: str) -> bool:
    return any(each in ("*", event) or event.startswith(f"{each}.") for each in descriptors)


class Events:
    def __init__(
        self, document: Document, directives: Directives, root: str, strings: Sort, watched: Collection[str]
    ) -> None:
        """`watched` are those that a formula names."""
        self._directives, self._root, self._strings, self._watched = directives, root, strings, watched
        lists = (*(each.descriptors for each in document.arrows), *directives.defers.values())
        self._descriptors = dict.fromkeys(each for listed in lists for each in listed)
        self.loads: dict[str, set[Load]] = {}  # of each event that the chart raises or sends
        self.cells: dict[str, dict[str, Cell]] = defaultdict(dict)  # of each event, the fields that are read
        for event, fields in directives.signals.items():
            for name, (span, sort, _) in fields.items():
                if sort:
                    self.cells[event][name] = Cell(f"{self.path(event)}#payload", name, span, strings, sort)

    def path(self, event: str) -> str:
        return f"{self._root}.{quoted(event)}" if event in self._directives.signals else quoted(event)

    @property
    def _awaited(self) -> list[str]:
        return [OTHER if each == "*" else each for each in self._descriptors]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys((*self._awaited, *self.loads, *self._directives.external, *self._directives.signals)))

    @property
    def external(self) -> list[str]:
        """Those that the environment may send."""
        unsent = (each for each in self._awaited if each not in self.loads and not matches(_OF_THE_PLATFORM, each))
        heard = filter(self.is_heard, self._directives.signals.keys() - self.loads.keys())
        implied = () if self._directives.is_closed else (*unsent, *sorted(heard))
        return list(dict.fromkeys((*implied, *self._directives.external)))

    def is_heard(self, event: str) -> bool:
        """If not, it makes no difference whether the event is ever delivered."""
        return matches(self._descriptors, event) or matches(self._watched, event)

    def fields(self, event: str) -> tuple[Expr, ...]:
        return tuple(term for cell in self.cells[event].values() for term in cell.terms)

    def payload(self, event: str, load: Load, values: Mapping[str, Value]) -> tuple[tuple[Expr, Expr], ...]:
        """Notes that the chart sends the event."""
        self.loads.setdefault(event, set()).add(load)
        cells = self.cells[event].items()
        if not all(each.sort for each in self._directives.signals.get(event, {}).values()):
            raise InexactError(f"sending {event}, which has a field that is neither a number nor a Boolean,")
        return tuple(pair for name, cell in cells for pair in cell.filled(values.get(name, always(Absent.UNDEFINED))))

    def exact_name(self, event: str, span: Span) -> str:
        """An event of the environment also stands for those with longer names, if nothing tells them apart."""
        is_implied = event in self.external and event not in self._directives.external
        if (event == OTHER and event in self.external) or (is_implied and f"{event}." in span.source.text):
            hint = "list the environment's events with @fsm:external, and add @fsm:closed"
            raise UnreadError("_event.name, where the environment may send events of any name,", span, hint)
        return event

    def field(self, event: str, name: str, span: Span) -> Value:
        """`_event.data.name`, while that event is processed."""
        declared, loads = self._directives.signals.get(event), self.loads.get(event, set())
        if declared is not None and name not in self.cells[event]:
            raise UnreadError(f"a field of {event} that @fsm:signal does not declare as a number or a Boolean", span)
        if declared is None and event in self.external:
            hint = "declare its fields, as in <!-- @fsm:signal Name{int32 level, bool ok} -->"
            raise UnreadError(f"the data of {event}, which the environment may send with anything,", span, hint)
        if name == WHOLE and Load.FIELDS in loads:
            raise UnreadError(f"the data of {event} as a whole", span)
        if name != WHOLE and loads - {Load.FIELDS}:
            raise UnreadError(f"a field of {event}, which can be sent without fields and then gives an error,", span)
        if declared is None and not loads:  # it never comes
            return always(Absent.UNDEFINED)
        return self.cells[event].setdefault(name, Cell(f"{self.path(event)}#payload", name, span, self._strings)).read()
