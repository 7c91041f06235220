"""Reads a project: its files, the systems in them, and its requirements."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.source import Source, Span
from statecert.elaborate import files
from statecert.elaborate.annotations import Annotations
from statecert.elaborate.bystanders import actions_of_parts
from statecert.elaborate.connectors import is_connector
from statecert.elaborate.imports import needed_sources
from statecert.elaborate.isolation import Isolation, may_be_disturbed
from statecert.elaborate.names import Names
from statecert.elaborate.nodes import Node, written_nodes
from statecert.elaborate.notations import FORMATS, notation_of, parse_as
from statecert.elaborate.numbering import numbered
from statecert.elaborate.onlookers import inherited_claims, is_asserted_always
from statecert.elaborate.parts import Parts
from statecert.elaborate.problems import Problems
from statecert.elaborate.requirements import Requirements
from statecert.elaborate.roots import Roots
from statecert.elaborate.stray_sends import sends_between
from statecert.elaborate.system import Elaborated, Surroundings, elaborate_system
from statecert.model.system import Link, Logic, Project, System
from statecert.syntax.parser import collector_paused
from statecert.syntax.tree import Element
from statecert.transform.ordering import in_text_order

Place = str | PathLike[str] | Source


@dataclass(frozen=True)
class LoadOptions:
    """The choices of the command line that bear on reading."""

    import_dirs: Sequence[str | PathLike[str]] = ()
    top: str | None = None
    initial: Sequence[str] = ()
    ltl: Sequence[str] = ()
    ctl: Sequence[str] = ()
    untimed: bool = False
    ordered: bool = False
    format: str = "auto"  # else the notation of the inputs, whatever their endings say


def load_project(places: Iterable[Place], options: LoadOptions | None = None) -> Project:
    """Never raises for bad input: what could not be read is among the diagnostics."""
    loader = _Loader(options or LoadOptions())
    with collector_paused(), loader.problems.collecting():
        try:
            loader.load(list(places))
        except RecursionError:
            raise error(Code.E_LIMIT, "the model is nested too deep, or an expression in it is too long") from None
    return loader.project()


def _is_in_no_definition(node: Node) -> bool:
    """It is in a package or in a part of one, so its names mean one thing."""
    owners = (each.element for each in node.lineage() if each is not node)
    return all(each.kind == "package" or (each.kind == "part" and not each.is_definition) for each in owners)


class _Loader:
    def __init__(self, options: LoadOptions) -> None:
        self._options, self.problems, self._names = options, Problems(), Names()
        self._annotations, self._parts = Annotations(self._names), Parts(self._names)
        self._requirements = Requirements(self._names, self.problems)
        self._sources: list[Source] = []
        self._inputs: dict[Source, Node] = {}
        self._also_in: dict[str, list[str]] = {}
        self._systems: list[System] = []
        self._system_names: list[str] = []

    def load(self, places: list[Place]) -> None:
        self._read(places)
        by_file = {file: list(written_nodes(file)) for file in self._names.files}
        written = [node for nodes in by_file.values() for node in nodes]
        own = [node for file in self._inputs.values() for node in by_file[file]]
        for node in written:
            with self.problems.collecting():
                self._annotations.add_metadata(node)
        with self.problems.collecting():
            self._declare_requirements(own)
        roots = Roots(self._names, self._parts, self._inputs.values(), own, self.problems)
        roots.check_placement(self._annotations, self._inputs)
        labels = Counter(root.label for root in roots.cases)
        self._system_names = [root.path if labels[root.label] > 1 else root.label for root in roots.cases]
        if not roots.cases and not self.problems.has_errors:
            hint = "a system is a state with substates, or a part that holds one"
            raise error(Code.E_NO_MACHINE, "there is no state machine in the input", help=hint)
        if roots.cases:
            self._elaborate(roots, self._surroundings(written, own, roots.covered))

    def _read(self, places: list[Place]) -> None:
        if (format := self._options.format) not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}")
        sources = [each for each in places if isinstance(each, Source)]
        paths = [
            path for each in places if not isinstance(each, Source) for path in files.model_files(Path(each), format)
        ]
        for path in files.distinct(paths):
            with self.problems.collecting():
                sources.append(files.read_source(path, format != "auto"))
        self._inputs = {source: file for source in sources if (file := self._add(source, notation_of(source, format)))}
        for source in needed_sources(sources, paths, list(map(Path, self._options.import_dirs))):
            self._add(source, "sysml2")

    def _add(self, source: Source, notation: str) -> Node | None:
        self._sources.append(source)
        with self.problems.collecting():
            parsed = parse_as(source, notation)
            file = self._names.add_file(parsed)
            self._annotations.add_directives(file.element, parsed, self.problems)
            return file
        return None

    def _declare_requirements(self, own: list[Node]) -> None:
        self._requirements.declare(own)
        for directive in self._annotations.owners:
            if directive.word == "req" and directive.span.source in self._inputs:
                with self.problems.collecting():
                    self._requirements.link(directive)

    def _surroundings(self, written: list[Node], own: list[Node], covered: set[Element]) -> Surroundings:
        options = self._options
        texts = [(Logic.LTL, text) for text in options.ltl] + [(Logic.CTL, text) for text in options.ctl]
        extra = [(logic, Span(Source(f"--{logic.value.lower()}", text), 0, len(text))) for logic, text in texts]
        satisfactions = [node for node in written if node.element.kind == "satisfy"]
        special: dict[Element, list[Node]] = defaultdict(list)
        for node in written:
            if node.element.is_definition and node.element.specializes and node.element.kind in ("item", "attribute"):
                with self.problems.collecting():
                    for layer in node.layers[1:]:
                        special[layer.element].append(node)
        outside = [node for node in own if node.parent and node.parent.element not in covered]
        inherited = list(inherited_claims(node for node in outside if node.element not in covered))
        return Surroundings(
            self._names,
            self._annotations,
            self._parts,
            [*satisfactions, *(node for node in inherited if node.element.kind == "satisfy")],
            [node for node in (*outside, *inherited) if is_asserted_always(node, covered)],
            [node for node in own if is_connector(node) and _is_in_no_definition(node)],
            list(actions_of_parts(own, covered)),
            sends_between(self._names, own),
            special,
            extra,
            options.initial,
            options.untimed,
        )

    def _elaborate(self, roots: Roots, around: Surroundings) -> None:
        picked = [roots.picked(self._options.top)] if self._options.top else list(roots.cases)
        results = {root: elaborate_system(root, roots.cases.get(root, []), around) for root in picked}
        needs_others = self._requirements.all() or any(may_be_disturbed(*each) for each in results.items())
        left_out = {root: cases for root, cases in roots.cases.items() if needs_others and root not in results}
        others = [elaborate_system(root, cases, around) for root, cases in left_out.items()]
        isolation = Isolation([*results.values(), *others])
        for root, other in zip(left_out, others, strict=True):
            claims = other.system.properties if other.system else ()
            for name in dict.fromkeys(name for claim in claims for name in claim.requirements):
                self._also_in.setdefault(self._requirements.canonical(name), []).append(root.label)
        extra = [span for _, span in around.extra_formulas]
        self._check_options(list(results.values()), extra)
        labels, read = Counter(root.label for root in picked), []
        for root, result in results.items():
            breaches = list(isolation.breaches(root, result))
            self.problems.add(*result.diagnostics, *breaches)
            is_sound = not any(each.code.is_input_error for each in breaches)
            if result.system and is_sound and not self._has_broken_directive(root):
                is_namesake = labels[root.label] > 1
                read.append(self._linked(replace(result.system, name=root.path) if is_namesake else result.system))
                if self._options.ordered:
                    read[-1] = in_text_order(read[-1])
        directives = [each for each in self._annotations.owners if each.span.source in self._inputs]
        self._systems = numbered(read, directives, [*self._sources, *(span.source for span in extra)])

    def _has_broken_directive(self, root: Node) -> bool:
        broken = [each.span for each in self.problems.errors if each.code is Code.E_DIRECTIVE and each.span]
        spans = [element.span for element in self._parts.covered(root)] if broken else []
        return any(a.source is b.source and a.start <= b.start < a.end for a in spans for b in broken)

    def _check_options(self, results: list[Elaborated], extra: list[Span]) -> None:
        read = [result for result in results if result.system]
        for span in extra:
            if read and all(span in result.unfitting for result in read):
                self.problems.add(*read[0].unfitting[span])
        for name in self._options.initial:
            if not any(name in result.used_initial_names for result in results):
                message = f"--initial {name} names no substate of a state that lacks an initial one"
                self.problems.add(Diagnostic(Code.E_UNKNOWN_NAME, message))

    def _linked(self, system: System) -> System:
        canonical = self._requirements.canonical
        properties = [
            replace(each, requirements=tuple(dict.fromkeys(map(canonical, each.requirements))))
            for each in system.properties
        ]
        links = tuple(dict.fromkeys(Link(canonical(link.requirement), link.element) for link in system.links))
        for each in properties:
            for name in each.requirements:
                self._requirements.mention(name, each.span)
        for link in links:
            self._requirements.mention(link.requirement, link.element.span if link.element else system.span)
        return replace(system, properties=tuple(properties), links=links)

    def project(self) -> Project:
        order = {source.name: position for position, source in enumerate(self._sources)}
        diagnostics = sorted(
            self.problems.found,
            key=lambda d: (
                (order.get(d.span.source.name, len(order)), d.span.line, d.span.start) if d.span else (-1, 0, 0)
            ),
        )
        return Project(
            tuple(self._sources),
            tuple(self._systems),
            tuple(replace(each, also_in=tuple(self._also_in.get(each.id, ()))) for each in self._requirements.all()),
            tuple(diagnostics),
            tuple(self._system_names),
        )
