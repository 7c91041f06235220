"""The OMG pilot implementation of SysML v2, as a judge of what is valid and of what a name means.

    groups = by_folder(read(path) for path in folder.rglob("*.sysml"))
    for group, answers in zip(groups, ask(groups, resolve=True)):
        for answer in answers:  # one for each of group.sources
            for reference in answer.references: ...

Places are `Span`s of the very `Source`s that were given, so they compare equal to those of our own parser. Each call of
`ask` starts Java and loads the library, so put all questions in one call.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

from statecert.base.source import Source, Span

_ROOT = Path(__file__).resolve().parents[2]
_JAVA_OPTIONS = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmn256m"]  # a run is too short for more to pay


class Group(NamedTuple):
    """Texts that see each other and the standard library, and nothing else. Only `sources` are reported on."""

    sources: tuple[Source, ...]
    context: tuple[Source, ...] = ()


class Issue(NamedTuple):
    severity: str  # `error`, `warning` or `info`
    line: int | None
    message: str


class Declaration(NamedTuple):
    """An element that a name resolves to, or that a feature redefines.

    `path` is its qualified name as `library.Entry.path` spells it, with an empty part for each unnamed element.
    `metaclass` is the standard's, such as `PartUsage`. An element of the library has nothing else.

    `span` is the whole declaration, with words such as `private`, `entry` and `subject`. `name_span` is its name, or
    else its short name, with any quotes; `:>> x` and `perform a` have none. An element that the standard adds, such as
    an implicit result, is not `is_written`, and has the `span` of the declaration around it.
    """

    path: str
    metaclass: str
    span: Span | None = None
    name_span: Span | None = None
    is_written: bool = False


class Reference(NamedTuple):
    """A name in the text. `A::B::c` is one reference, `a.b.c` is three, and `~P` is one to `P` without the `~`.

    `target` is None if the name does not resolve. It is never an alias, but what the alias stands for. The payload of a
    transition is the one that its trigger declares.

    `role` is `Alias`, or the metaclass of the relationship that is written (`FeatureTyping`, `Subclassification`,
    `Subsetting`, `Redefinition`, which a named argument is too, `ReferenceSubsetting`, which the end of a connector and
    the target of a transition are too, `NamespaceImport`, `MembershipImport`, ...), or else that of the element that
    uses the name (`FeatureReferenceExpression`, `FeatureChainExpression`, `InvocationExpression`, `TransitionUsage` for
    its source, `AssignmentActionUsage`, ...).
    """

    span: Span
    role: str
    target: Declaration | None


class Feature(NamedTuple):
    """A usage in the text, with what it redefines, in writing or implicitly: `directly`, and at any remove.

    The pilot also makes usages of the ends of a connector, of a trigger and its payload, and of the arguments of `send`
    and `assign`. Most features redefine something of the library.
    """

    declaration: Declaration
    directly: frozenset[Declaration]
    redefines: frozenset[Declaration]


class Answer(NamedTuple):
    """About one source. `issues` needs `validate`; `references` and `features`, in text order, need `resolve`."""

    source: Source
    issues: list[Issue]
    references: list[Reference]
    features: list[Feature]

    @property
    def errors(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.severity == "error"]


def require_pilot() -> Path:
    """The conda environment in `SYSML_PILOT`, or else where `.ci/install-pilot` puts it."""
    home = Path(os.environ.get("SYSML_PILOT") or _ROOT / ".ci" / "tools" / "pilot")
    if (home / "share" / "jupyter" / "kernels" / "sysml" / "sysml.library").is_dir():
        return home
    missing = f"the OMG pilot is not in {home}; .ci/install-pilot installs it"
    if os.environ.get("CI"):
        pytest.fail(missing)
    pytest.skip(missing)


def read(path: Path) -> Source:
    """A UTF-8 file, named by its path, with line feeds for its line ends."""
    return Source(str(path), path.read_text(encoding="utf-8-sig"))


def ask(groups: Sequence[Group], *, validate: bool = False, resolve: bool = False) -> list[list[Answer]]:
    """For each group, an answer for each of its `sources`. Only `validate` reports syntax errors."""
    home = require_pilot()
    kernel = home / "share" / "jupyter" / "kernels" / "sysml"
    texts = [{"texts": [each.text for each in (*own, *context)], "judged": len(own)} for own, context in groups]
    with TemporaryDirectory() as scratch:
        request, reply = Path(scratch) / "request.json", Path(scratch) / "answer.json"
        request.write_text(json.dumps({"groups": texts, "validate": validate, "resolve": resolve}), encoding="ascii")
        java = [home / "bin" / "java", *_JAVA_OPTIONS, "-cp", kernel / "*", _ROOT / "tools" / "pilot" / "Judge.java"]
        command = [*java, kernel / "sysml.library", request, reply]
        run = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        assert run.returncode == 0, run.stderr
        replies = json.loads(reply.read_text(encoding="utf-8"))
    return [_Reader(group).answers(each) for group, each in zip(groups, replies, strict=True)]


class _Reader:
    def __init__(self, group: Group) -> None:
        self._judged, self._sources = group.sources, (*group.sources, *group.context)

    def answers(self, replies) -> list[Answer]:
        return [
            Answer(
                source,
                [Issue(severity.lower(), line, message) for severity, line, message in reply["issues"]],
                [self._reference(source, *each) for each in reply["references"]],
                sorted(map(self._feature, reply["features"]), key=lambda each: each.declaration.span.start),
            )
            for source, reply in zip(self._judged, replies, strict=True)
        ]

    def _reference(self, source, start, end, role, target) -> Reference:
        span = _span(source, start, end)
        span = span._replace(start=span.end - len(span.text.removeprefix("~").lstrip()))
        return Reference(span, role, target and self._declaration(target))

    def _feature(self, facts) -> Feature:
        return Feature(self._declaration(facts[0]), *(frozenset(map(self._declaration, each)) for each in facts[1:]))

    def _declaration(self, facts) -> Declaration:
        path = "::".join(name or "" for name in facts["names"])
        if "file" not in facts:
            return Declaration(path, facts["metaclass"])
        source = self._sources[facts["file"]]
        name = _span(source, *facts["name_span"]) if "name_span" in facts else None
        return Declaration(path, facts["metaclass"], _span(source, *facts["span"]), name, facts["is_written"])


def _span(source: Source, *offsets: int) -> Span:
    wide = _wide_characters(source)
    return Span(source, *(offset - sum(each < offset for each in wide) for offset in offsets))


@cache
def _wide_characters(source: Source) -> list[int]:
    """Where Java, which counts them twice, has the characters beyond U+FFFF."""
    return [found.start() + before for before, found in enumerate(re.finditer("[^\0-\uffff]", source.text))]


_TOKEN = re.compile(r"""//\*.*?\*/|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"])*"|('(?:\\.|[^'])*'|\w+|::|[{}<>;])""", re.DOTALL)


def by_folder(sources: Iterable[Source]) -> list[Group]:
    """A group for the sources of each folder, going by their names.

    Its context is the other sources whose top-level packages it names before a `::`, and theirs in turn. Where several
    declare a package, the nearest is taken.
    """
    ordered = sorted(sources, key=lambda each: each.name)
    packages = {source: _packages(source) for source in ordered}
    groups = []
    for folder in dict.fromkeys(Path(source.name).parent for source in ordered):
        own = [source for source in ordered if Path(source.name).parent == folder]
        nearest = sorted(ordered, key=lambda each: -len(os.path.commonpath([folder, each.name])))
        loaded = list(own)
        for source in loaded:
            for name in sorted(packages[source][1]):
                if not any(name in packages[each][0] for each in loaded):
                    loaded += [each for each in nearest if name in packages[each][0]][:1]
        groups.append(Group(tuple(own), tuple(loaded[len(own) :])))
    return groups


def _packages(source: Source) -> tuple[set[str], set[str]]:
    """The top-level packages that a text declares, and the names that start its qualified names and name no package of
    its own. This does without our parser, which is what the pilot is to judge."""
    tokens = [token.strip("'") for token in _TOKEN.findall(source.text) if token]
    depth, declared, inner, named = 0, set(), set(), set()
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token == "{") - (token == "}")
        if before == "package":
            (inner if depth else declared).add(token)
        elif before != "::" and (after == "::" or before == "import"):
            named.add(token)
    return declared, named - inner
