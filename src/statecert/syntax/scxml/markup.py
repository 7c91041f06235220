"""XML as elements and comments, each with its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

from statecert.base.diagnostics import MAX_NESTING, Code, error
from statecert.base.source import Source, Span

_ATTRIBUTE = re.compile(r"""\s+([^\s=/>]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_NAME, _CLOSE = re.compile(r"<[^\s/>]+"), re.compile(r"\s*/?>")


class Text(NamedTuple):
    value: str  # with entities replaced
    span: Span


@dataclass(eq=False, repr=False)
class Node:
    namespace: str
    tag: str
    span: Span  # of its start tag
    attributes: dict[str, Text]  # without those of other namespaces
    content: list["Node | Span"] = field(default_factory=list)  # a span is the text of a comment
    text: str = ""
    end: int = 0

    @property
    def extent(self) -> Span:
        return self.span._replace(end=self.end)

    @property
    def children(self) -> list["Node"]:
        return [each for each in self.content if isinstance(each, Node)]

    def value(self, attribute: str) -> str | None:
        return self.attributes[attribute].value if attribute in self.attributes else None

    def descendants(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.descendants()


def parse_xml(source: Source) -> Node:
    """The root element. Comments before and after it count as inside it."""
    return _Builder(source).root


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source, self._bytes, self._known = source, source.text.encode(errors="replace"), (0, 0)
        self._open = [document := Node("", "", Span(source, 0, 0), {})]
        self._parser = parser = expat.ParserCreate("utf-8", " ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CommentHandler, parser.CharacterDataHandler = self._comment, self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        try:
            parser.Parse(self._bytes, True)
        except expat.ExpatError as failure:
            start = len(self._bytes[: max(parser.ErrorByteIndex, 0)].decode(errors="ignore"))
            is_bare = re.search("[&<]", source.text[max(start - 1, 0) : start + 1])
            hint = "in a value, write & as &amp; and < as &lt;" if is_bare else None
            message = f"this is not well-formed XML: {expat.ErrorString(failure.code)}"
            raise error(Code.E_SYNTAX, message, Span(source, start, start + 1), hint) from None
        (self.root,) = document.children
        position = document.content.index(self.root)
        self.root.content = [*document.content[:position], *self.root.content, *document.content[position + 1 :]]

    def _offset(self) -> int:
        """In characters, of what is being reported. The parser counts bytes."""
        (bytes_before, before), index = self._known, self._parser.CurrentByteIndex
        self._known = index, before + len(self._bytes[bytes_before:index].decode())
        return self._known[1]

    def _doctype(self, name: str, system_id: str | None, public_id: str | None, has_subset: bool) -> None:
        """Without one no entity can be declared, so none can read a file or grow."""
        if system_id or public_id or has_subset:
            start = self._source.text.rfind("<!DOCTYPE", 0, self._offset() + 1)
            span = Span(self._source, start, start + len("<!DOCTYPE"))
            raise error(Code.E_UNSUPPORTED, "a DOCTYPE with declarations is not read", span, "SCXML needs none")

    def _start(self, name: str, values: dict[str, str]) -> None:
        source, start, attributes = self._source, self._offset(), dict[str, Text]()
        found = _NAME.match(source.text, start)
        while found and (pair := _ATTRIBUTE.match(source.text, found.end())):
            if pair[1] in values:
                attributes[pair[1]] = Text(values[pair[1]], Span(source, *pair.span(3 if pair[2] is None else 2)))
            found = pair
        close = found and _CLOSE.match(source.text, found.end())
        assert close, "the parser has accepted this tag"
        namespace, _, tag = name.rpartition(" ")
        node = Node(namespace, tag, Span(source, start, close.end()), attributes)
        if len(self._open) > MAX_NESTING:
            raise error(Code.E_LIMIT, f"elements are nested more than {MAX_NESTING} deep", node.span)
        self._open[-1].content.append(node)
        self._open.append(node)

    def _end(self, _: str) -> None:
        node, text = self._open.pop(), self._source.text
        node.end = node.span.end if node.span.text.endswith("/>") else text.index(">", self._offset()) + 1

    def _comment(self, _: str) -> None:
        start = self._offset() + len("<!--")
        self._open[-1].content.append(Span(self._source, start, self._source.text.index("-->", start)))

    def _characters(self, text: str) -> None:
        self._open[-1].text += text if text.strip() or self._open[-1].text else ""
