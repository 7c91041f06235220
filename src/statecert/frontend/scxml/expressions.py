"""The data model: the `<data>` of a chart, and the value of an expression at some place in it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.base.source import Span
from statecert.base.spelling import is_near_miss
from statecert.frontend.problems import UnreadError
from statecert.frontend.scxml import values
from statecert.frontend.scxml.data import Cell, Hidden
from statecert.frontend.scxml.directives import Directives
from statecert.frontend.scxml.document import Document, Gaps, Vertex
from statecert.frontend.scxml.events import WHOLE, Events
from statecert.frontend.scxml.values import Absent, InexactError, Value, always, truth
from statecert.model.build import and_, any_of, not_, or_
from statecert.model.expr import ARITHMETIC, BOOL, FALSE, TRUE, ZERO, Expr, Fact, Op, Sort, atom, const, walk
from statecert.syntax.scxml.ecmascript import Literal, Operation, Path, Term, parse_expression
from statecert.syntax.scxml.markup import Node, Text

_WORDS: dict[str, values.Scalar] = {
    "true": TRUE,
    "false": FALSE,
    "undefined": Absent.UNDEFINED,
    "null": Absent.NULL,
    "NaN": Absent.NAN,
}
_RESERVED = frozenset(
    """Infinity Math In JSON break case catch class const continue default delete do else for function if in
    instanceof new otherwise return switch this throw try typeof var void while with _event _sessionid _ioprocessors
    _name _x""".split()
)
_parsed = cache(parse_expression)


class Site(NamedTuple):
    """Where an expression is read."""

    event: str | None = None  # that is being processed, if it is known
    is_action: bool = True  # else no state has been exited or entered yet


class Expressions:
    def __init__(
        self,
        document: Document,
        directives: Directives,
        events: Events,
        hidden: Hidden,
        paths: Mapping[Vertex, str],
        strings: Sort,
    ) -> None:
        self._document, self._declared, self._events, self._hidden = document, directives.values, events, hidden
        self._paths, self._strings, root = paths, strings, paths[document.root]
        self.cells = {n: Cell(root, n, span, strings, sort) for n, (span, sort, _) in self._declared.items() if sort}
        self.free: dict[str, Cell] = {}  # the conditions that nothing declares
        self.tracked: set[Vertex] = set()  # the states that an action asks for
        self.warnings: dict[object, Diagnostic] = {}
        self.has_arithmetic = False
        self.firsts: dict[str, Value] = {}
        self._is_starting = False
        self._data = {node: state for state in document.states for e in state.parts("datamodel") for node in e.children}
        self._assigned = {_location(each) for each in document.root.node.descendants() if each.tag == "assign"}
        seen: set[str] = set()
        for node in self._data:
            name = node.value("id") or ""
            is_declared_here = name not in self._declared or self._declared[name].span.source is not node.span.source
            if name in seen or not is_declared_here:
                raise error(Code.E_SYNTAX, f"{name} is declared twice", node.span)
            if name in _WORDS or name in _RESERVED:
                raise error(Code.E_SYNTAX, f"{name} cannot be the id of a <data>", node.span)
            seen.add(name)
            if name not in self._declared:
                self.cells[name] = Cell(root, name, node.span, strings)

    def late_data(self, state: Vertex) -> list[Node]:
        """Those that get their values when the state is first entered."""
        is_late = self._document.root.node.value("binding") == "late" and state.parent
        return [node for each in state.parts("datamodel") for node in each.children] if is_late else []

    def read_first_values(self, gaps: Gaps) -> None:
        self.firsts, self._is_starting = {}, True
        for node, state in self._data.items():
            name = node.value("id") or ""
            with gaps.reading(), exactly(node.span):
                is_late = node in self.late_data(state)
                value = always(Absent.UNDEFINED) if is_late else self.given_by(node, Site())
                if name not in self._declared or is_late or "expr" in node.attributes or node.text:
                    self.cell(name, node.span).filled(value)
                    self.firsts[name] = value
                    self._assigned |= {name} if is_late else set()
        self._is_starting = False

    def cell(self, name: str, span: Span) -> Cell:
        if name in self._declared and name not in self.cells:
            raise UnreadError(f"{name}, whose type is neither a number nor a Boolean,", span)
        if name not in self.cells:
            hint = did_you_mean(name, self.cells) or "declare it with <data>, or as an input with @fsm:port"
            raise UnreadError(f"{name}, which is not declared and so gives error.execution,", span, hint)
        return self.cells[name]

    def target_of(self, assign: Node) -> Cell:
        name, span = _location(assign), assign.attributes["location"].span
        if name is None or name in _RESERVED or not self._is_ecmascript:
            raise UnreadError(f"an assignment to {span.one_line}", span)
        if name in self._declared and self._declared[name].is_input:
            raise UnreadError(f"an assignment to the input {name}", span)
        return self.cell(name, span)

    @property
    def _is_ecmascript(self) -> bool:
        return self._document.datamodel in (None, "ecmascript")

    def given_by(self, node: Node, site: Site) -> Value:
        """The value of a `<data>`, an `<assign>` or a `<content>`."""
        if "src" in node.attributes:
            raise UnreadError("a value from another file", node.span)
        if "expr" in node.attributes and not node.text:
            return self.value(node.attributes["expr"], site)
        if not node.text:
            return always(Absent.UNDEFINED)
        try:
            found = json.loads(node.text, parse_int=float, parse_constant=int)  # `int` refuses NaN, as JSON does
        except ValueError:
            found = " ".join(node.text.split())
            if not re.fullmatch(r"[\w ]+", found) or found in self.cells or found in _WORDS:
                raise UnreadError("text that some interpreters evaluate", node.span, "write it as expr") from None
        is_odd = isinstance(found, list | dict) or (isinstance(found, str) and not found.isprintable())
        if is_odd or "expr" in node.attributes or not self._is_ecmascript:
            raise UnreadError("this value", node.span)
        with exactly(node.span):
            scalar = values.number(found) if isinstance(found, float) else found
        return always(const(found) if isinstance(found, bool) else Absent.NULL if found is None else scalar)

    def _term(self, text: Text) -> Term:
        term = _parsed(text.value)
        if term is None:
            raise UnreadError("this expression", text.span, "expressions are numbers, strings, Booleans and In()")
        if not self._is_ecmascript and not (isinstance(term, Operation) and term.operator == "In()"):
            raise UnreadError(f"an expression of the data model {self._document.datamodel}", text.span)
        return term

    def value(self, text: Text, site: Site) -> Value:
        with exactly(text.span):
            return self._value(self._term(text), site, text.span)

    def condition(self, text: Text, site: Site) -> Expr:
        with exactly(text.span):
            return self._truth(self._term(text), site, text.span)

    def check_is_location(self, text: Text) -> None:
        term = self._term(text)
        if not isinstance(term, Path) or term.names[0] in _WORDS:
            raise UnreadError(f"{text.value.strip()}, which is no location and so may give error.execution,", text.span)

    def check_is_harmless(self, text: Text, site: Site) -> None:
        """Of one whose value nothing reads. No operator can fail, but a name or a call can."""
        pending = [self._term(text)]
        for term in pending:
            match term:
                case Path(("_event",) | ("_event", _)) if site.event:
                    pass
                case Path(("_sessionid" | "_name" | "_ioprocessors",)):
                    pass
                case Operation(sign, operands) if not sign.endswith("()") or sign == "JSON.stringify()":
                    pending += operands
                case Path() | Operation():
                    with exactly(text.span):
                        self._value(term, site, text.span)

    def _truth(self, term: Term, site: Site, span: Span) -> Expr:
        match term:
            case Operation("!", (operand,)):
                return not_(self._truth(operand, site, span))
            case Operation("&&" | "||" as sign, (left, right)):
                first, join = self._truth(left, site, span), and_ if sign == "&&" else or_
                return first if first is const(sign == "||") else join(first, self._truth(right, site, span))
            case Path((name,)) if self._may_be_free(name):
                root = self._paths[self._document.root]
                message = f"'{name}' is not declared, so it is an input that may be true or false at any step"
                self.warnings.setdefault(
                    name, Diagnostic(Code.W_FREE_NAME, message, span, help="declare it with <data>")
                )
                return truth(self.free.setdefault(name, Cell(root, name, span, self._strings, BOOL)).read())
        return truth(self._value(term, site, span))

    def _may_be_free(self, name: str) -> bool:
        """fsmc's charts name no data model, and leave their guards to the code around them."""
        is_known = name in self.cells or name in self._declared or name in _WORDS or name in _RESERVED
        is_slip = not is_known and any(is_near_miss(name, each) for each in self.cells)
        return self._document.datamodel is None and not (is_known or is_slip or self._is_starting)

    def _value(self, term: Term, site: Site, span: Span) -> Value:
        def of(operand: Term) -> Value:
            return self._value(operand, site, span)

        match term:
            case Literal(written):
                return always(written if isinstance(written, str) else values.number(written))
            case Path(names):
                return self._named(names, site, span)
            case Operation("!", _):
                return always(self._truth(term, site, span))
            case Operation("&&" | "||" as sign, (left, right)):
                first = of(left)
                goes_on = truth(first) if sign == "&&" else not_(truth(first))
                return first if goes_on is FALSE else values.either(goes_on, of(right), first)
            case Operation("?", (condition, when_true, when_false)):
                holds = self._truth(condition, site, span)
                if holds.op is Op.CONST:
                    return of(when_true if holds is TRUE else when_false)
                return values.either(holds, of(when_true), of(when_false))
            case Operation("typeof", (operand,)):
                return values.typeof(of(operand))
            case Operation("In()", (argument,)) if not self._is_starting:
                is_bare = isinstance(argument, Path) and not self._is_ecmascript
                names_of = always(".".join(argument.names)) if isinstance(argument, Path) and is_bare else of(argument)
                return always(any_of(and_(when, self._is_in(name, site, span)) for when, name in names_of))
            case Operation(function, arguments) if function in values.FUNCTIONS:
                return values.called(function, list(map(of, arguments)))
            case Operation("+" | "-" as sign, (operand,)):
                return values.binary("-", *(always(ZERO), of(operand))[:: 1 if sign == "-" else -1])
            case Operation(sign, (left, right)) if not sign.endswith("()"):
                found = values.binary(sign, of(left), of(right))
                numbers = (scalar for _, scalar in found if isinstance(scalar, Expr))
                self.has_arithmetic |= any(each.op in ARITHMETIC for each in walk(numbers))
                return found
        assert isinstance(term, Operation)
        raise UnreadError(f"a call of {term.operator}", span)

    def _named(self, names: tuple[str, ...], site: Site, span: Span) -> Value:
        match names:
            case (word,) if word in _WORDS:
                return always(_WORDS[word])
            case ("_name",) if name := self._document.root.node.value("name"):
                return always(name)
            case ("_event", *_) if site.event is None:
                hint = "assign what is needed of it to a <data>, in the transition"
                raise UnreadError("_event outside a transition that has an event", span, hint)
            case ("_event", "name") if site.event:
                return always(self._events.exact_name(site.event, span))
            case ("_event", "data") if site.event:
                return self._events.field(site.event, WHOLE, span)
            case ("_event", "data", name) if site.event:
                return self._events.field(site.event, name, span)
            case ("payload", name) if site.event and "payload" not in self.cells and not self._document.datamodel:
                return self._events.field(site.event, name, span)
            case ("in" | "out" as word, name) if word not in self.cells and name in self._declared:
                return self._variable(name, span)
            case (name,) if name not in _RESERVED:
                return self._variable(name, span)
        raise UnreadError(".".join(names), span)

    def _variable(self, name: str, span: Span) -> Value:
        cell, first = self.cell(name, span), self.firsts.get(name)
        is_input = name in self._declared and self._declared[name].is_input
        if self._is_starting and first is None and name not in self._declared:
            raise UnreadError(f"{name}, before it has its first value,", span)
        is_fixed = first and all(e.op is Op.CONST for case in first for e in case if isinstance(e, Expr))
        is_constant = is_fixed and name not in self._assigned and not is_input
        return first if first and (self._is_starting or is_constant) else cell.read()

    def _is_in(self, name: values.Scalar, site: Site, span: Span) -> Expr:
        if not isinstance(name, str):
            raise UnreadError("In() of what is no string", span)
        if name not in self._document.by_id:
            message, hint = f"no state has the id {name}, so In() is false", did_you_mean(name, self._document.by_id)
            self.warnings.setdefault((span, name), Diagnostic(Code.W_NO_EFFECT, message, span, help=hint))
        state = self._document.by_id.get(name)
        return self.is_active(state, site) if state in self._paths and state else FALSE

    def is_active(self, state: Vertex, site: Site) -> Expr:
        """The model reads a state as the step found it. SCXML lets an action see those entered and exited so far."""
        if not site.is_action:
            return atom(Fact.ACTIVE, self._paths[state])
        self.tracked.add(state)
        return self._hidden.variable(f"{self._paths[state]}#in", BOOL, state.node.span)


def _location(assign: Node) -> str | None:
    match _parsed(assign.value("location") or ""):
        case Path((name,) | ("out", name)):
            return name
    return None


@contextmanager
def exactly(span: Span) -> Iterator[None]:
    try:
        yield
    except InexactError as failure:
        raise UnreadError(failure.args[0], span) from None
