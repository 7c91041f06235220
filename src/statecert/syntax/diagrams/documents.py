"""Finds the state diagrams and the protocols of a file."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.sequences import Protocol
from statecert.base.source import Source, Span
from statecert.syntax.diagrams import mermaid, plantuml
from statecert.syntax.diagrams.assembly import Assembly
from statecert.syntax.diagrams.drawing import refuse_directive
from statecert.syntax.directives import SIGN_OF_A_STAY, Directive, trimmed
from statecert.syntax.parser import MAX_ERRORS
from statecert.syntax.tree import Skipped, SourceTree

_FENCES = {"mermaid": "mermaid", "mmd": "mermaid", "plantuml": "plantuml", "puml": "plantuml", "uml": "plantuml"}
_READERS = {"mermaid": mermaid, "plantuml": plantuml}
_DIRECTIVE = re.compile(r"(?:@|%%|^\s*')\s*fsm\s*:", re.MULTILINE)
_REACHING_OUT = re.compile(r"@fsm:declare.*|\b(?:to|via)\s+\w+|\w+(?:\.|::)\w")  # how it could name a part
_START = re.compile(r"\s*(?:<\w[^>]*>\s*)*(?:stateDiagram(?:-v2)?|\[\*\]\s*-+>.*|(?:%%|')\s*@fsm:protocol\b.*)\s*")
_PROTOCOL = re.compile(r"(?!(%%|')\s*\1).*?fsm\s*:\s*prot", re.IGNORECASE)  # misspelt too, but not switched off


def parse_diagrams(source: Source, notation: str) -> tuple[SourceTree, list[Diagnostic]]:
    """`notation` is `mermaid`, `plantuml` or `markdown`. Each diagram is a state definition, or else is skipped."""
    found: list[Diagnostic] = []
    every, stem = list(_diagrams(source, notation, found)), PurePath(source.name).stem.strip("<>")
    texts = [each for each in every if not _is_protocol(each[1])]
    protocols = tuple(one for each in every if _is_protocol(each[1]) for one in _protocol(*each, found))
    charts, skipped = list[Assembly](), list[Skipped]()
    for number, (kind, lines) in enumerate(texts, 1):
        name = stem if len(texts) == 1 else f"{stem}_{number}"
        try:
            drawing = mermaid.read_mermaid(lines) if kind == "mermaid" else plantuml.read_plantuml(lines)
            charts += [Assembly(drawing, name)] if drawing.boxes or len(texts) > 1 else []
        except InputError as failure:
            found += failure.diagnostics[:MAX_ERRORS]
            span = Span(source, lines[0].start, lines[-1].end)
            names = (name for each in _REACHING_OUT.findall(span.text) for name in re.findall(r"\w+", each))
            skipped.append(Skipped(span, tuple((each,) for each in names), frozenset({name})))
    if not charts and not found and not protocols:
        raise error(Code.E_NO_MACHINE, f"there is no state diagram in {source.name}")
    titles = Counter(each.root.name for each in charts)
    for number, chart in enumerate(charts, 1):
        chart.root.name = f"{chart.root.name}_{number}" if titles[chart.root.name] > 1 else chart.root.name
    placements = tuple(each for chart in charts for each in chart.placements)
    found += (each for chart in charts for each in chart.warnings)
    roots = tuple(chart.root for chart in charts)
    return SourceTree(source, roots, (), placements, tuple(skipped), True, protocols), found


def _is_protocol(lines: list[Span]) -> bool:
    return any(_PROTOCOL.match(line.text) for line in lines)


def _protocol(kind: str, lines: list[Span], errors: list[Diagnostic]) -> list[tuple[Protocol, list[Directive]]]:
    from statecert.syntax.diagrams.mermaid_sequences import read_mermaid_sequence
    from statecert.syntax.diagrams.plantuml_sequences import read_plantuml_sequence

    try:
        return [(read_mermaid_sequence if kind == "mermaid" else read_plantuml_sequence)(lines).finish()]
    except InputError as failure:
        errors += failure.diagnostics
        return []


def has_state_diagram(source: Source, notation: str, with_directive: bool) -> bool:
    texts = list(_texts(source, notation))
    if any(kind == "unfenced" for kind, _ in texts):  # reading it reports that
        return bool(_DIRECTIVE.search(source.text) or SIGN_OF_A_STAY.search(source.text))
    if any(_DIRECTIVE.search(line.text) for _, lines in texts for line in lines):
        return True
    wanted = (each for each in texts if not with_directive or any(SIGN_OF_A_STAY.search(line.text) for line in each[1]))
    return any(_READERS[kind].is_state_diagram(lines) for kind, lines in wanted)


def _diagrams(source: Source, notation: str, errors: list[Diagnostic]) -> Iterator[tuple[str, list[Span]]]:
    """A block that has errors adds them. A directive outside all blocks could belong to any, so that is raised."""
    if notation == "markdown" and (stray := re.search(r"<!--\s*@\s*fsm\b.*", source.text)):
        refuse_directive(Span(source, *stray.span()), "as a comment in a state diagram")
    for kind, text in _texts(source, notation):
        try:
            if kind == "unfenced":
                hint = "put it in a block that starts ```mermaid or ```plantuml"
                raise error(Code.E_UNSUPPORTED, "a diagram outside a fenced block is not read", text[0], hint)
            parts = [text] if kind == "mermaid" else list(plantuml.diagrams_in(text))
            for lines in parts:
                is_alone = notation != "markdown" and len(parts) == 1
                is_known = _is_protocol(lines) or _READERS[kind].is_state_diagram(lines)
                if is_alone and kind == "plantuml" and lines[1:] and not is_known:
                    hint = "a state diagram has an arrow from [*], or a line that starts with 'state'"
                    hint += "; a protocol has the comment ' @fsm:protocol"
                    raise error(Code.E_NO_MACHINE, "this PlantUML diagram is not a state diagram", lines[0], hint)
                if is_alone or is_known:
                    yield kind, lines
                    continue
                for line in lines:
                    refuse_directive(line, "as a comment in a state diagram or a protocol")
        except InputError as failure:
            errors += failure.diagnostics


def _texts(source: Source, notation: str) -> Iterator[tuple[str, list[Span]]]:
    """The notation and the non-empty lines of the file, or of each fenced block in it."""
    lines = [Span(source, *found.span()) for found in re.finditer(r"(?m)^.*$", source.text)]
    blocks = _fenced(source, lines) if notation == "markdown" else [(notation, lines)]
    for kind, block in blocks:
        if kept := [line for line in map(trimmed, block) if line.text]:
            yield kind, kept


def _fenced(source: Source, lines: list[Span]) -> Iterator[tuple[str, list[Span]]]:
    from markdown_it import MarkdownIt

    # Tabs, admonitions and HTML indent or wrap a fence, and Azure DevOps writes it with colons.
    text = re.sub(r"(?ms)^( *):::( *mermaid\b.*?^ *):::", r"\1~~~\2~~~", source.text)
    for token in MarkdownIt("commonmark").disable(["inline", "code", "html_block"]).parse(text):
        language = re.match(r"[{.\s]*(\w*)", token.info.lower())
        if token.type == "inline" and token.map:
            yield "unfenced", [line for line in lines[slice(*token.map)] if _START.fullmatch(line.text)]
        elif token.type == "fence" and token.map and language and language[1] in _FENCES:
            # In a list or a quotation, the content is what follows the indentation or the `>`.
            texts = token.content.removesuffix("\n").split("\n") if token.content else []
            inside = zip(lines[token.map[0] + 1 :], texts, strict=False)
            yield _FENCES[language[1]], [Span(source, line.end - len(text.lstrip()), line.end) for line, text in inside]
