"""Writes a document as one HTML page, or as Markdown with its pictures beside it."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import count
from urllib.parse import quote

from statecert.export.svg.chart import STYLE, svg_document
from statecert.export.svg.text import clipped, legible, xml_text
from statecert.export.templates import render
from statecert.report.document import SIGNS, Anchor, Badge, Document, Figure, Link, Text, tone_of
from statecert.report.sheets import LEAST_ON_SCREEN, sheets_of
from statecert.report.tables import markdown_text

_PACKAGE = "statecert_reports"
_TAGS = {"code": "code", "strong": "strong", "faint": "small", "failure": "mark"}
_SCRIPTS, _STYLES = ("report.js", "stepping.js", "tables.js"), ("report.css", "figures.css", "print.css")
_LONG_WORD = re.compile(r"[^ \n]{18}")


def _inline_html(text: Text) -> str:
    if isinstance(text, str):
        return xml_text(text).replace("\n", "<br>")
    if isinstance(text, list):
        return "".join(map(_inline_html, text))
    if isinstance(text, Badge):
        tone = tone_of(text.word)
        return f'<span class="badge {tone}">{SIGNS[tone]} {escape(text.word)}</span>'
    if isinstance(text, Anchor):
        return f'<a id="{text.name}"></a>'
    if isinstance(text, Link):
        place = f'id="{text.anchor}"' if text.is_target else f'href="#{text.anchor}"'
        return f"<a {place}>{xml_text(text.text)}</a>"
    return f"<{_TAGS[text.style]}>{_inline_html(text.text)}</{_TAGS[text.style]}>"


def _has_long_word(text: Text) -> bool:
    """Only such a cell may break inside words, or a table would squeeze its columns to single letters."""
    if isinstance(text, list):
        return any(map(_has_long_word, text))
    return not isinstance(text, Badge | Anchor) and bool(
        _LONG_WORD.search(text if isinstance(text, str) else text.text)
    )


def _bundled(names: tuple[str, ...]) -> str:
    return "\n".join(files(_PACKAGE).joinpath(name).read_text(encoding="utf-8") for name in names)


def _css_text(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: f"\\{ord(found[0]):06x}", text)


def as_html(document: Document) -> str:
    from markdown_it import MarkdownIt

    script, style, numbers = _bundled(_SCRIPTS), _bundled(_STYLES), count(1)
    return render(
        "report.html.j2",
        _PACKAGE,
        document=document,
        inline=_inline_html,
        text=xml_text,
        prose=MarkdownIt("commonmark", {"html": False}).render,
        has_long_word=_has_long_word,
        sheets_of=sheets_of,
        least_scale=LEAST_ON_SCREEN,
        next_number=lambda: next(numbers),
        kind_of=lambda block: type(block).__name__,
        tone_of=tone_of,
        signs=SIGNS,
        badge=Badge,
        style=style + STYLE,
        footer=_css_text(f"{document.kind}: {clipped(document.title, 50)} · {document.subtitle}"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _inline_markdown(text: Text, in_table: bool) -> str:
    if isinstance(text, list):
        return "".join(_inline_markdown(each, in_table) for each in text)
    if isinstance(text, Badge):
        return f"**{text.word.upper()}**"
    if isinstance(text, Anchor):
        return ""
    if isinstance(text, str):
        if text == "\n":  # a cell has one line, and raw HTML is off
            return " · "
        return " " * text.startswith(" ") + markdown_text(text) + " " * (text.endswith(" ") and bool(text.strip()))
    if isinstance(text, Link) or text.style == "faint" or not text.text.strip():
        return markdown_text(text.text)
    if text.style != "code":
        return f"**{markdown_text(text.text)}**"
    content = " ".join(legible(text.text).split())
    fence, gap = _fence(content, 1), " " * ("`" in content)
    return fence + gap + (content.replace("|", "\\|") if in_table else content) + gap + fence


def _line(text: Text) -> str:
    """At the start of a line, more characters begin a block."""
    return re.sub(r"^(\d*)([-+>=.)])", r"\1\\\2", _inline_markdown(text, in_table=False).strip())


def as_markdown(document: Document, folder: str | None) -> tuple[str, dict[str, str]]:
    """The text, and the pictures to put in the folder of that name. With no folder, they are left out."""
    pictures: dict[str, str] = {}

    def picture(figure: Figure) -> str:
        if folder is None:
            return f"{_line(figure.caption)} (the picture is left out)"
        name = f"figure-{len(pictures) + 1}.svg"
        body = re.sub(r'<a href="#[^"]*">|</a>', "", figure.body)  # a file of its own has nothing to link to
        body = f'{figure.head}<g transform="translate(0 {figure.head_height:.0f})">{body}</g>'
        pictures[name] = svg_document(body, figure.width, figure.head_height + figure.height, figure.caption)
        address = quote(f"{folder}/{name}", errors="surrogateescape")
        return f"![{markdown_text(figure.caption)}]({address})\n\n{_line(figure.caption)}"

    text = render(
        "report.md.j2",
        _PACKAGE,
        document=document,
        line=_line,
        row=lambda cells: f"| {' | '.join(_inline_markdown(each, in_table=True) for each in cells)} |",
        fenced=lambda code: f"{_fence(code, 3)}\n{legible(code)}\n{_fence(code, 3)}",
        picture=picture,
        kind_of=lambda block: type(block).__name__,
    )
    return text, pictures
