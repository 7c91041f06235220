"""SysML text to syntax trees."""

from statecert.base.source import Source
from statecert.syntax.parser import parse

DIALECT_WORDS = "on every priority defer history deep shallow property signal var choice new typed readonly struct ms"


def elements(text):
    return parse(Source("model.sysml", text)).elements


def only(text):
    (element,) = elements(text)
    return element
