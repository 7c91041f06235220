"""fsmc's `@fsm:var`, `@fsm:port` and `@fsm:signal`, rewritten as the SysML that they stand for."""

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Source
from statecert.syntax.directives import Directive
from statecert.syntax.lexer import quoted
from statecert.syntax.parser import parse
from statecert.syntax.tree import Element

WORDS = frozenset({"var", "port", "signal"})
_KEYS = ("name", "type", "kind", "init", "min", "max", "unit", "desc", "dir", "direction", "constraint")


def declaration_of(directive: Directive) -> Element:
    text = _signal(directive) if directive.word == "signal" else _attribute(directive)
    # On its own line, so that messages about it give the directive's place.
    source = Source(directive.span.source.name, "\n" * (directive.span.line - 1) + text)
    try:
        (element,) = parse(source).elements
    except (InputError, ValueError):
        raise error(Code.E_DIRECTIVE, f"a value in this @fsm:{directive.word} is malformed", directive.span) from None
    return element


def _attribute(directive: Directive) -> str:
    first, rest = directive.match(r"(?:(\w++)(?!\s*=))?(.*)", "name=n type=int32 init=0")
    values = {key: span.text for key, span in directive.pairs(rest or directive.arguments, _KEYS).items()}
    name = values.get("name") or (first.text if first else None)
    direction = (values.get("dir") or values.get("direction") or "in").lower() if directive.word == "port" else ""
    if name is None or direction not in ("", "in", "out", "inout"):
        raise directive.malformed("name=n type=int32 dir=in" if direction else "name=n type=int32 init=0")
    type_name = values.get("type") or values.get("kind") or ("Real" if direction else "Integer")
    limits = [f"self {sign} {values[key]}" for key, sign in (("min", ">="), ("max", "<=")) if key in values]
    limits += [f"({values['constraint']})"] if "constraint" in values else []
    value = f" := {values['init']}" if "init" in values else ""
    body = f"{{ assert constraint {{ {' and '.join(limits)} }} }}" if limits else ";"
    return f"{direction} attribute {quoted(name)} : {type_name}{value} {body}"


def _signal(directive: Directive) -> str:
    expected = 'Name{int32 length, bool ok} validator="length > 0"'
    name, listed, rest = directive.match(r"(\w+)\s*(?:\{([^}]*)\})?(.*)", expected)
    declared = [entry.split() for entry in (listed.text if listed else "").split(",") if entry.strip()]
    if name is None or rest is None or any(len(entry) != 2 for entry in declared):
        raise directive.malformed(expected)
    body = [f"attribute {quoted(field)} : {type_name};" for type_name, field in declared]
    body += [f"assert constraint {{ {each.text} }}" for each in directive.pairs(rest, ("validator",)).values()]
    return f"item def {name.text} {{ {' '.join(body)} }}"
