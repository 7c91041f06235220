"""The functions of FRETish, as formulas. Those on time see only the interval that the sentence's scope gives."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.sentences import Scope
from statecert.base.source import Source, Span
from statecert.syntax import tree
from statecert.syntax.automaton import Builder, Parts
from statecert.syntax.expressions import name
from statecert.syntax.formula import FUNCTIONS, OVER_INSTANCES, parse_formula

_START = "Z false"
# Inside an interval of the mode `m`: its first point, and its last.
_ENDS = {
    Scope.GLOBAL: (_START, "false"),
    Scope.IN: ("Z !m", "X !m"),
    Scope.NOT_IN: ("Z m", "X m"),
    Scope.ONLY_IN: ("Z m", "X m"),
    Scope.BEFORE: (_START, "X m"),
    Scope.AFTER: ("Z H !(Y m && !m)", "false"),
    Scope.ONLY_BEFORE: ("Z H !m", "false"),
    Scope.ONLY_AFTER: (_START, "m && X !m"),
}
_MEANINGS = {
    **dict.fromkeys(("absInt", "absReal"), ("p", "abs(p)")),
    **dict.fromkeys(("minInt", "minReal"), ("pq", "min(p, q)")),
    **dict.fromkeys(("maxInt", "maxReal"), ("pq", "max(p, q)")),
    **dict.fromkeys(("preInt", "preReal"), ("qp", f"({_START} ? q : prev(p))")),
    "preBool": ("qp", f"({_START} && q) || Y p"),
    "persisted": ("np", "H[<=n steps] p && H[<n steps] !first"),
    "occurred": ("np", "!first S[<=n steps] p"),
    "persists": ("np", "G[<=n steps] p && G[<n steps] !last"),
    "occurs": ("np", "!last U[<=n steps] p"),
    "prevOcc": ("pq", "first || Y (!((!first && !p) S (p && !q)))"),
    "nextOcc": ("pq", "last || X (!((!last && !p) U (p && !q)))"),
}


@cache
def _pattern(text: str) -> tree.Expression:
    return parse_formula(Span(Source("", text), 0, len(text)))


def _filled(pattern: Any, span: Span, values: Mapping[str, tree.Expression | None]) -> Any:
    if isinstance(pattern, tree.Name) and pattern.parts[0] in values:
        return values[pattern.parts[0]]
    if isinstance(pattern, Span):
        return span
    is_node = isinstance(pattern, tree.Expression)
    return type(pattern)(*(_filled(each, span, values) for each in pattern)) if is_node else pattern


class Predicates:
    def __init__(self, scope: Scope, mode: tree.Expression | None) -> None:
        self._scope, self._mode = scope, mode
        self.builders: dict[str, Builder] = {
            "unknown_function": lambda span, parts: self._call(span, parts[0].text, parts[1:]),
            "occurrence": self._occurrence,
            "path": self._name,
        }

    @staticmethod
    def _name(span: Span, parts: Parts) -> object:
        return _filled(_pattern(_START), span, {}) if span.text == "FTP" else name(span, parts)

    def _occurrence(self, span: Span, parts: Parts) -> object:
        return self._call(span, "nextOcc" if "next" in parts[0].text.lower() else "prevOcc", parts[1:])

    def _call(self, span: Span, function: str, arguments: Parts) -> object:
        if function not in _MEANINGS:
            hint = did_you_mean(function, (*_MEANINGS, *FUNCTIONS, *OVER_INSTANCES))
            raise error(Code.E_DIRECTIVE, f"a sentence has no function {function}", span, hint)
        parameters, meaning = _MEANINGS[function]
        if len(arguments) != len(parameters):
            raise error(Code.E_DIRECTIVE, f"{function} takes {('one value', 'two values')[len(parameters) - 1]}", span)
        first, last = (_filled(_pattern(each), span, {"m": self._mode}) for each in _ENDS[self._scope])
        values = {"first": first, "last": last, **dict(zip(parameters, arguments, strict=True))}
        return _filled(_pattern(meaning), span, values)
