"""The syntax of what `--simulate` replays: lines of `Event key=value`, or a JSON array."""

import json
import re
from collections.abc import Iterator

from statecert.base.diagnostics import Code, error
from statecert.base.records import record
from statecert.base.source import Source, Span
from statecert.simulate.naming import unescaped

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_WORD = rf"""(?:{_QUOTED}|[^\s=#'",;()])++"""
_GAP = re.compile(r"[\s,;()]*")
_ITEM = re.compile(rf"(!?)({_WORD})(?:\s*=\s*({_WORD}))?")
_JSON_GAP = re.compile(r"[\s,]*")


@record
class Line:
    name: str
    values: dict[str, str]
    span: Span
    words: tuple[str, ...] = ()
    denied: tuple[str, ...] = ()  # the words written after a `!`


def spelt(text: str) -> str:
    """As one word of a script."""
    if re.fullmatch(r"[\w.\[\]>+/-]+", text) and not text.startswith("["):
        return text
    escaped = re.sub(r"['\\]", r"\\\g<0>", text).replace("\n", "\\n")
    letters = (each if each.isprintable() or ord(each) > 0xFFFF else f"\\u{ord(each):04x}" for each in escaped)
    return f"'{''.join(letters)}'"


def read_script(source: Source) -> list[Line]:
    start = len(source.text) - len(source.text.lstrip())
    if source.text.startswith("[", start):
        return list(_from_json(source, start + 1))
    if source.text.startswith("{", start):
        hint = "give a JSON array of events; a log with one object a line is for --monitor"
        raise error(Code.E_SYNTAX, "a script is not a JSON object", Span(source, start, start + 1), hint)
    lines = (_line(Span(source, *found.span())) for found in re.finditer(r"[^\n]+", source.text))
    return [line for line in lines if line]


def _plain(word: str) -> str:
    return re.sub(_QUOTED, lambda found: unescaped(found[0][1:-1]), word)


def _line(span: Span) -> Line | None:
    text, position = span.text, 0
    words, denied, values = list[str](), list[str](), dict[str, str]()
    while (gap := _GAP.match(text, position)) and text[gap.end() : gap.end() + 1] not in ("", "#"):
        item, rest = _ITEM.match(text, gap.end()), Span(span.source, span.start + gap.end(), span.end)
        if item is None or (item[1] and item[3]):
            problem = "this quote is not closed" if rest.text[0] in "'\"" else "expected a name, or key=value"
            raise error(Code.E_SYNTAX, problem, rest)
        if item[3] is None:
            (denied if item[1] else words).append(_plain(item[2]))
        elif values.setdefault(_plain(item[2]), _plain(item[3])) != _plain(item[3]):
            raise error(Code.E_SYNTAX, f"{item[2]} is given two values", rest)
        position = item.end()
    if not position:
        return None
    return Line(words[0] if words else "@set", values, span, tuple(words[1:]), tuple(denied))


def _from_json(source: Source, position: int) -> Iterator[Line]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    try:
        for _ in decoder.decode(source.text):  # each entry is read again, for its place
            gap = _JSON_GAP.match(source.text, position)
            start = gap.end() if gap else position
            entry, position = decoder.raw_decode(source.text, start)
            yield _entry(entry, Span(source, start, position))
    except json.JSONDecodeError as failure:
        span = Span(source, failure.pos, failure.pos + 1)
        raise error(Code.E_SYNTAX, f"this is not JSON: {failure.msg}", span) from None
    except RecursionError:
        raise error(Code.E_LIMIT, f"{source.name} is nested too deep") from None


def _entry(entry: object, span: Span) -> Line:
    fields = dict(entry) if isinstance(entry, dict) else {"event": entry}
    name = fields.pop("event") if "event" in fields else fields.pop("name", None)
    payload = fields.pop("payload", None) or {}
    if not isinstance(name, str) or not isinstance(payload, dict):
        raise error(Code.E_SYNTAX, 'expected a name, or {"event": ..., "payload": {...}}', span)
    values = dict(flattened(fields | payload))
    if wrong := next((key for key, value in values.items() if not isinstance(value, str | bool)), None):
        raise error(Code.E_TYPE, f"{wrong} must be a number, a string, true or false", span)
    return Line(name, {key: each if isinstance(each, str) else json.dumps(each) for key, each in values.items()}, span)


def flattened(fields: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """The fields of a structure are named with dots."""
    for key, value in fields.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
