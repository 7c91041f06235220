"""What a report is about, with the names and anchors that its sections share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from statecert.base.source import Span
from statecert.model.system import Project, System
from statecert.report.concerns import in_a_file
from statecert.report.document import Link, Text, joined
from statecert.requirements.coverage import Coverage, Element, coverage_of
from statecert.results.outcome import Results
from statecert.verify.results import OUTCOMES, PropertyResult, SystemResult


@dataclass(frozen=True)
class Call:
    """How the run was asked for."""

    name: str | None = None
    standard: str | None = None
    command: str | None = None
    options: tuple[tuple[str, str], ...] = ()
    other_files: tuple[tuple[str, str], ...] = ()  # the role and the name of each input that is not a model


@dataclass(frozen=True)
class Subject:
    project: Project
    results: Results
    call: Call = field(default_factory=Call)

    @property
    def name(self) -> str:
        names = self.project.system_names if not self.results.systems else [s.name for s in self.results.systems]
        names = names or [each.system for each in self.results.topologies]
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        return self.call.name or ", ".join(names[:3]) + more or "no system"

    @property
    def full_name(self) -> str:
        return self.call.name or ", ".join(each.name for each in self.results.systems)

    @property
    def left_out(self) -> list[str]:
        """The systems in the files that were not verified."""
        verified = {each.name for each in self.results.systems}
        return [each for each in self.project.system_names if each not in verified]

    @property
    def outcome(self) -> str:
        """For a matrix, whose rows can all be passed in a run that fails."""
        code = self.results.exit_code
        return f"{OUTCOMES[code]} (exit code {code})"

    def systems(self) -> Iterator[tuple[System, SystemResult]]:
        return zip(self.project.systems, self.results.systems, strict=bool(self.results.systems))

    @cached_property
    def coverage(self) -> list[Coverage]:
        return [coverage_of(system, result) for system, result in self.systems()]

    @cached_property
    def _anchors(self) -> dict[int | str, str]:
        """Properties go by identity, as two systems can have equal ones."""
        found: dict[int | str, str] = {id(each): f"p{n}" for n, each in enumerate(self.results.properties, 1)}
        return found | {each.id: f"r{n}" for n, each in enumerate(self.results.requirements, 1)}

    def anchor(self, target: PropertyResult | str) -> str:
        return self._anchors[target if isinstance(target, str) else id(target)]

    @cached_property
    def _row_anchors(self) -> dict[tuple[str, str], str]:
        elements = (each for coverage in self.coverage for each in coverage.elements)
        return {(each.system, each.path): f"e{number}" for number, each in enumerate(elements, 1)}

    def row_anchor(self, element: Element) -> str:
        """Of its row in the table that traces the model to requirements."""
        return self._row_anchors[element.system, element.path]

    @cached_property
    def _short_names(self) -> dict[str, str]:
        names = {each.name: PurePath(each.name).name for each in self.project.sources}
        return names if len(set(names.values())) == len(names) else {}

    def place(self, span: Span) -> str:
        if span.source.origin:
            return span.source.name
        return self.line_of(span.source.name, span.line) if in_a_file(span) else "the command line"

    def line_of(self, name: str, line: int) -> str:
        """As short as the list of inputs allows."""
        is_only_file = len(self._short_names) == 1 and name in self._short_names
        return f"line\u00a0{line}" if is_only_file else f"{self._short_names.get(name, name)}:{line}"

    def property_link(self, found: PropertyResult) -> Link:
        return Link(found.id, self.anchor(found))

    def requirement_links(self, names: Iterable[str]) -> list[Text]:
        return joined(Link(each, self.anchor(each)) if each in self._anchors else each for each in names)
