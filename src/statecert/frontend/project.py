"""Reads a project: its files, the systems in them, and its requirements."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.base.sentences import ListedSentence
from statecert.base.source import Source, Span
from statecert.frontend.instance.anatomy import Anatomy
from statecert.frontend.instance.choices import Choices, Key
from statecert.frontend.instance.roots import Root, Roots
from statecert.frontend.instance.world import World
from statecert.frontend.problems import Problems
from statecert.frontend.properties.numbering import numbered
from statecert.frontend.properties.requirements import Requirements, requirement_id
from statecert.frontend.properties.sentences import check_spelling, may_be_about, parts_named, sentence_of
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.model import SemanticModel
from statecert.frontend.system import Options, Reading, read_system
from statecert.frontend.workspace.reading import Place, read_workspace
from statecert.model.system import Link, Logic, Project, Property, Requirement, System
from statecert.syntax.parser import collector_paused
from statecert.syntax.sentence import parse_sentence
from statecert.transform.contracts import split

if TYPE_CHECKING:
    from statecert.frontend.properties.protocols import Protocols
    from statecert.frontend.scxml.reader import Charts
    from statecert.frontend.semantic.damage import Damage
    from statecert.model.topology import Topology

MAX_CONFIGURATIONS = 64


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
    sentences: Sequence[ListedSentence] = ()
    topology: bool = False


def load_project(places: Iterable[Place], options: LoadOptions | None = None) -> Project:
    """Never raises for bad input: what could not be read is among the diagnostics."""
    loader = _Loader(options or LoadOptions())
    with collector_paused(), loader.problems.collecting():
        try:
            loader.load(list(places))
        except RecursionError:
            raise error(Code.E_LIMIT, "the model is nested too deep, or an expression in it is too long") from None
    return replace(loader.project(), topologies=tuple(loader.topologies)) if loader.topologies else loader.project()


class _Loader:
    def __init__(self, options: LoadOptions) -> None:
        self._options, self.problems, self._anatomy = options, Problems(), Anatomy()
        texts = [(Logic.LTL, text) for text in options.ltl] + [(Logic.CTL, text) for text in options.ctl]
        self._extra = [(logic, Span(Source(f"--{logic.value.lower()}", text), 0, len(text))) for logic, text in texts]
        self._sources: Sequence[Source] = ()
        self._passed_over: tuple[tuple[str, str], ...] = ()
        self._requirements: Requirements | None = None
        self._unchecked: dict[str, list[str]] = defaultdict(list)  # for each requirement, where else it is claimed
        self._damage: Damage | None = None
        self._charts: Charts | None = None
        self._protocols: Protocols | None = None
        self._parsing: set[Diagnostic] = set()
        self._sentences: list[ListedSentence] = []  # that can be read
        self._loose: set[Span] = set()  # those whose component no system has; each is for the systems that it fits
        self._systems: list[System] = []
        self._system_names: list[str] = []
        self._configured: dict[str, tuple[Root, dict[Key, str]]] = {}  # by the name of each system that was read
        self.topologies: list[Topology] = []

    def load(self, places: list[Place]) -> None:
        workspace = read_workspace(places, self._options.import_dirs, self._options.format)
        self._sources, self._passed_over = workspace.sources, workspace.passed_over
        self.problems.add(*workspace.diagnostics)
        if workspace.charts:
            from statecert.frontend.scxml.reader import Charts

            self._charts = Charts(workspace.charts, self.problems)
            workspace = replace(workspace, inputs=(*workspace.inputs, *self._charts.outlines))
        model = SemanticModel(workspace, self.problems)
        self._parsing = set(workspace.diagnostics)
        if model.skipped:
            from statecert.frontend.semantic.damage import Damage

            self._damage = Damage(model)
        self._requirements = requirements = Requirements(model, self.problems)
        directives = [directive for directive, _ in model.directives()]
        for directive in (each for each in directives if each.word == "req"):
            with self.problems.collecting():
                requirements.link(directive)
        if model.protocols:
            from statecert.frontend.properties.protocols import Protocols

            self._protocols = Protocols(model, requirements, self.problems)
        for directive, home in (each for each in model.directives() if each[0].word == "shall"):
            with self.problems.collecting():
                parse_sentence(sentence_of(directive, home))
        for listed in self._options.sentences:
            with self.problems.collecting():
                parse_sentence(listed.text)
                self._sentences.append(listed)
        if model.inputs:
            components = parts_named((each.text for each in self._sentences), model.written)
            roots = Roots(model, self._anatomy, self.problems, components)
            roots.check_placement()
            assemblies = self._assemblies(model, roots) if self._options.topology else []
            read = [] if assemblies and self._options.top else self._read(model, roots, requirements)
            systems = [self._linked(each, requirements) for each in read]
            if self._options.topology:
                self._read_topologies(model, systems, assemblies)
            others = (*(each.text for each in self._sentences), *(span for _, span in self._extra))
            for system in numbered(systems, directives, [*self._sources, *(each.source for each in others)]):
                pieces, notes = split(system)
                self._systems += pieces
                self.problems.add(*notes)
        if not self.problems.errors:
            self.problems.add(*requirements.unclaimed(self._systems, self._unchecked))
        needs_a_design = self._extra or self._sentences or any(each.members for each in model.inputs)
        is_structure_enough = self.topologies and not (self._extra or self._sentences)
        if self._protocols and not self.problems.errors and not needs_a_design:
            self._protocols.note_no_design(self._options.top)
        elif not self._system_names and not is_structure_enough and not self.problems.errors:
            hint = "a system is a state with substates, or a part that holds one"
            hint += "; for --topology, a part with parts in it will do" * (
                self._options.topology and not self.topologies
            )
            raise error(Code.E_NO_MACHINE, "there is no state machine in the input", help=hint)

    def _read(self, model: SemanticModel, roots: Roots, requirements: Requirements) -> list[System]:
        every = list(roots.found.values())
        names = _names_of(every)
        self._system_names = [name for root, name in names.items() if root.has_behaviour]
        top = self._options.top
        picked = ([e for e in every if names[e] == top] or [roots.picked(top)]) if top and every else every
        for claim in roots.stale_claims:
            self._unchecked[requirement_id(claim) or ""].append(claim.span.place)
        systems, readings = [], []
        sentences = self._placed(model, [*every, *picked])
        needs_all = requirements.all() or self._sentences or self._protocols
        for root in dict.fromkeys((*picked, *(every if needs_all else ()))):
            feature, damage = root.instance.feature, self._damage
            if damage and damage.touches(
                names.get(root, root.instance.label), feature.own, self._anatomy.covered(feature)
            ):
                continue
            name = names[root] if len(picked) > 1 and names[root] != root.instance.label else None
            found = self._configurations(model, root, name, sentences[root])
            found = self._fitted(self._protocols, root, found) if self._protocols else found
            read = [each.system for each in found if each.system]
            is_needed = root.has_behaviour or any(each.has_claims for each in found) or bool(sentences[root])
            if root not in picked or (len(read) < len(found) and not root.has_behaviour):
                stated = (p for each in found if each.system for p in self._fitting(each))
                for name in {name for each in stated for name in each.requirements}:
                    self._unchecked[requirements.canonical(name)].append(root.instance.label)
            if root in picked and is_needed:
                self._system_names += [] if root.has_behaviour or root not in names else [names[root]]
                readings += found
                systems += self._sound(model, root, found)
        self._check_options(readings)
        if self._protocols and not self.problems.errors:
            self._protocols.check_all_fit()
        if model.has_messages and not top:
            from statecert.frontend.properties.scenarios import left_unchecked

            for warning, linked in left_unchecked(model, systems, self.problems.found):
                self.problems.add(warning)
                for name in linked:
                    self._unchecked[requirements.canonical(name)].append(warning.span.place if warning.span else "")
        return systems

    @staticmethod
    def _fitted(protocols: "Protocols", root: Root, readings: list[Reading]) -> list[Reading]:
        """Without the protocols that are about other systems."""
        own = protocols.fitting([each.unfitting for each in readings if each.system and root.has_behaviour])

        def fitted(reading: Reading) -> Reading:
            stated = reading.system.properties if reading.system else ()
            kept = tuple(each for each in stated if each.span in own or each.span not in protocols.spans)
            unfitting = {span: each for span, each in reading.unfitting.items() if span not in protocols.spans}
            return reading._replace(
                system=reading.system and replace(reading.system, properties=kept), unfitting=unfitting
            )

        return list(map(fitted, readings))

    def _assemblies(self, model: SemanticModel, roots: Roots) -> list[Root]:
        from statecert.frontend.structure.reader import assemblies

        return [] if self._damage else assemblies(model, self._anatomy, roots, self._options.top)

    def _read_topologies(self, model: SemanticModel, systems: list[System], assemblies: list[Root]) -> None:
        from statecert.frontend.structure.reader import Subject, topology_of

        subjects = [Subject(each.name, *self._configured[each.name], each.rendezvous) for each in systems]
        names = _names_of([*dict.fromkeys(each.root for each in subjects), *assemblies])
        for subject in (*subjects, *(Subject(names[each], each) for each in assemblies)):
            with self.problems.collecting():
                self.topologies.append(topology_of(model, self._anatomy, subject, self.problems))

    def _placed(self, model: SemanticModel, roots: list[Root]) -> dict[Root, list[ListedSentence]]:
        found: dict[Root, list[ListedSentence]] = {each: [] for each in roots}
        for listed in self._sentences:
            named = [each for each in found if may_be_about(listed.text, self._anatomy.covered(each.instance.feature))]
            with self.problems.collecting():
                if not named:
                    check_spelling(listed.text, (e.name for e in model.written if e.kind is Kind.PART and e.name))
                    self._loose.add(listed.text)
                for each in named or found:
                    found[each].append(listed)
        return found

    def _fitting(self, reading: Reading) -> list[Property]:
        """Without those from outside the model that name what it lacks."""
        is_optional = {*self._loose, *(span for _, span in self._extra)}
        stated = reading.system.properties if reading.system else ()
        return [each for each in stated if each.span not in is_optional or each.span not in reading.unfitting]

    def _configurations(
        self, model: SemanticModel, root: Root, name: str | None, sentences: list[ListedSentence]
    ) -> list[Reading]:
        """One for each way to pick its variants and optional elements."""
        given, extra = self._options, self._extra if root.has_behaviour else ()
        options = Options(extra, given.initial, given.untimed, given.ordered, sentences)
        pending: list[dict[Key, int]] = [{}]
        found: list[Reading] = []
        while pending:
            choices = Choices(pending.pop())
            world = World(model, self._anatomy, root.way, choices)
            reading = read_system(world, root.cases, options)
            reading = self._charts.completed(reading, options) if self._charts else reading
            pending += reversed(list(choices.others()))
            if reading.system and (name or choices.made):
                label = (name or reading.system.name) + (f" ({', '.join(choices.made)})" if choices.made else "")
                reading = reading._replace(system=replace(reading.system, name=label))
            if reading.system:
                self._configured[reading.system.name] = root, choices.picks
            found.append(reading)
            if len(found) == MAX_CONFIGURATIONS and pending:
                return [_cut_short(each, root) for each in found]
        return found

    def _sound(self, model: SemanticModel, root: Root, readings: list[Reading]) -> list[System]:
        """A formula may lack a name in some configurations. If it does in all, that is an error."""
        self.problems.add(*(diagnostic for each in readings for diagnostic in each.diagnostics))
        extra = {*self._loose, *(span for _, span in self._extra)}
        lost = [
            span for span in readings[0].unfitting if span not in extra and all(span in e.unfitting for e in readings)
        ]
        for span in lost:
            self.problems.refuse(readings[0].unfitting[span])
        broken = [each.span for each in self.problems.errors if each.code is Code.E_DIRECTIVE and each.span]
        extents = [each.extent for each in self._anatomy.covered(root.instance.feature)] if broken else []
        if lost or any(a.source is b.source and a.start <= b.start < a.end for a in extents for b in broken):
            return []
        return [replace(each.system, properties=tuple(self._fitting(each))) for each in readings if each.system]

    def _check_options(self, readings: list[Reading]) -> None:
        for listed in (each for each in self._sentences if each.text in self._loose):
            fits_none = readings and all(listed.text in each.unfitting for each in readings)
            if fits_none and listed.requirement not in self._unchecked:
                self.problems.refuse(readings[0].unfitting[listed.text])
        read = [each for each in readings if each.system and each.system.machines]
        for _, span in self._extra:
            if read and all(span in each.unfitting for each in read):
                self.problems.refuse(read[0].unfitting[span])
        for name in self._options.initial:
            if not self._damage and not any(name in each.used_initial_names for each in readings):
                message = f"--initial {name} names no substate of a state that lacks an initial one"
                self.problems.add(Diagnostic(Code.E_UNKNOWN_NAME, message))

    @staticmethod
    def _linked(system: System, requirements: Requirements) -> System:
        canonical = requirements.canonical
        properties = [
            replace(e, requirements=tuple(dict.fromkeys(map(canonical, e.requirements)))) for e in system.properties
        ]
        links = tuple(dict.fromkeys(Link(canonical(link.requirement), link.element) for link in system.links))
        for each in properties:
            for name in each.requirements:
                requirements.mention(name, each.span)
        for link in links:
            requirements.mention(link.requirement, link.element.span if link.element else system.span)
        return replace(system, properties=tuple(properties), links=links)

    def project(self) -> Project:
        order = {source.name: position for position, source in enumerate(self._sources)}

        def place(diagnostic: Diagnostic) -> tuple[int, int, int]:
            span = diagnostic.span
            return (order.get(span.source.name, len(order)), span.line, span.start) if span else (-1, 0, 0)

        requirements: Sequence[Requirement] = self._requirements.all() if self._requirements else ()
        found = self.problems.found
        return Project(
            tuple(self._sources),
            tuple(self._systems),
            tuple(replace(each, also_in=tuple(self._unchecked.get(each.id, ()))) for each in requirements),
            tuple(sorted(self._damage.sifted(found, self._parsing) if self._damage else found, key=place)),
            tuple(self._system_names),
            passed_over=self._passed_over,
            protocols=tuple(self._protocols.picked) if self._protocols else (),
        )


def _names_of(roots: list[Root]) -> dict[Root, str]:
    """The shortest that tells each from the others: its label, its path, that with its file, or with a number too."""

    def file_of(root: Root, namesakes: list[Root]) -> str:
        files = [Path(each.instance.span.source.name).absolute() for each in (root, *namesakes)]
        return files[0].relative_to(commonpath([each.parent for each in files])).as_posix()

    names = {each: each.instance.label for each in roots}
    longer: tuple[Callable[[Root, list[Root]], str], ...] = (
        lambda root, _: root.instance.path,
        lambda root, namesakes: f"{names[root]} in {file_of(root, namesakes)}",
        lambda root, namesakes: f"{names[root]} ({namesakes.index(root) + 1})",
    )
    for name_of in longer:
        groups = defaultdict(list)
        for root, name in names.items():
            groups[name].append(root)
        names |= {root: name_of(root, group) for group in groups.values() if group[1:] for root in group}
    return names


def _cut_short(reading: Reading, root: Root) -> Reading:
    message = f"{root.instance.label} has more than {MAX_CONFIGURATIONS} configurations, and the rest are not verified"
    hint = "pick some of its variants, in a part that specializes it"
    system = reading.system and replace(
        reading.system, properties=tuple(replace(e, unprovable=message) for e in reading.system.properties)
    )
    warning = Diagnostic(Code.W_UNREAD, message, root.instance.span, help=hint)
    return reading._replace(system=system, diagnostics=(*reading.diagnostics, warning))
