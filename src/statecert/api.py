"""Load, verify and export."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import inf
from os import PathLike, fspath
from typing import TYPE_CHECKING

from statecert.base.diagnostics import RECURSION_LIMIT, Code, Diagnostic, InputError, error
from statecert.base.source import Source
from statecert.engines.registry import ENGINES
from statecert.export.formats import FORMATS, PICTURES, Export, Request, export
from statecert.frontend.project import LoadOptions, load_project
from statecert.model.system import Project, System
from statecert.requirements.matrix import trace_requirements
from statecert.results.outcome import Results
from statecert.verify.options import DEFAULT_TIMEOUT, VerifyOptions
from statecert.verify.results import PropertyResult

if TYPE_CHECKING:
    from statecert.base.sequences import Protocol
    from statecert.model.topology import Topology
    from statecert.monitoring.result import MonitorResult
    from statecert.verify.consistency import RequirementCheck


@contextmanager
def room_to_recurse() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


class Model:
    """The systems and requirements of some files. Get one from `load` or `load_text`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @property
    def systems(self) -> tuple[str, ...]:
        """The name of every system found, whether or not it could be read."""
        return self._project.system_names

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self._project.diagnostics

    @property
    def topologies(self) -> tuple["Topology", ...]:
        """Of each system, and each assembly of parts without behaviour. Empty unless it was loaded with `topology`."""
        return self._project.topologies

    def verify(
        self,
        *,
        engine: str = "auto",
        bound: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        explain: bool = True,
        certificates: bool = False,
        mutate: bool = False,
        alternatives: bool = False,
        reductions: bool = True,
        jobs: int = 1,
        cluster: str | None = None,
        budget: float | None = None,
        cut_sets: bool = False,
        max_order: int | None = None,
        mission_hours: float | None = None,
        on_progress: Callable[[str], None] = lambda _: None,
        on_verdict: Callable[[str, PropertyResult], None] = lambda *_: None,
    ) -> Results:
        """Decides every property and runs the built-in checks. The arguments are the command line's flags.

        `on_verdict` gets the name of a system and a property's result as soon as that is known, without its evidence.
        """
        from statecert.verify.running import verify_systems

        if engine not in ENGINES or timeout <= 0 or (bound is not None and bound < 0) or jobs < 1:
            raise ValueError(f"engine must be one of {', '.join(ENGINES)}; timeout and jobs above 0; bound at least 0")
        if budget is not None and not budget >= 0:
            raise ValueError("budget must be at least 0")
        options = VerifyOptions(
            engine, bound, timeout, reductions, explain, certificates, mutate, alternatives, jobs, cluster, budget
        )
        if (max_order or 0) < 0 or not 0 <= (mission_hours or 0) < inf:
            raise ValueError("max_order and mission_hours must be at least 0")
        options = replace(options, finds_cut_sets=cut_sets, max_order=max_order, mission_hours=mission_hours)
        with room_to_recurse():
            systems = verify_systems(self._project.systems, options, on_progress, on_verdict)
        return Results.of(self._project, systems, trace_requirements(self._project, systems))

    def check_requirements(
        self, *, timeout: float = DEFAULT_TIMEOUT, jobs: int = 1, on_progress: Callable[[str], None] = lambda _: None
    ) -> "RequirementCheck":
        """Checks the requirements against each other, whatever the design does. Raises InputError for bad input."""
        from statecert.verify.consistency import check_requirements

        if (project := needing_no_design(self._project)).has_errors:
            raise InputError(*(each for each in project.diagnostics if each.code.is_input_error))
        if timeout <= 0 or jobs < 1:
            raise ValueError("timeout and jobs must be above 0")
        systems = list(dict.fromkeys(map(partial(_as_a_whole, project), project.systems + project.specification)))
        with room_to_recurse():
            found = check_requirements(systems, VerifyOptions(timeout=timeout, jobs=jobs), on_progress)
        left_out = (each for each in project.diagnostics if each.code is Code.W_UNDECIDED)
        found = replace(found, diagnostics=(*left_out, *found.diagnostics))
        if not found.checked and not found.diagnostics:
            hint = "write sentences, or name the column that has them, as in --requirements-columns sentence=Text"
            raise error(Code.E_UNSUPPORTED, "no requirement has a sentence or a property to check", help=hint)
        return found

    def report(self, results: Results, *, standard: str | None = None, name: str | None = None) -> str:
        """The audit report on what `verify` returned, as one HTML page."""
        from statecert.report.assembly import audit_report
        from statecert.report.pages import as_html
        from statecert.report.subject import Call, Subject

        if [each.name for each in results.systems] != [each.name for each in self._project.systems]:
            raise ValueError("these are not the results of this model")
        lists = tuple(("requirements", each) for each, _ in self._project.requirement_lists)
        with room_to_recurse():
            return as_html(audit_report(Subject(self._project, results, Call(name, standard, other_files=lists))))

    def export(self, format: str = "smv") -> str:
        """The one system as text in that format. Raises InputError if there are several, or the input has errors."""
        if format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}")
        if format == "openpsa":
            from statecert.report.openpsa import openpsa

            if self._project.has_errors:
                raise InputError(*(each for each in self.diagnostics if each.code.is_input_error))
            return openpsa(self.verify(cut_sets=True, explain=False)).text
        with room_to_recurse():
            return export_of(self._project, format).text

    def monitor(
        self, log: str | PathLike[str] | Iterable[str | Mapping[str, object]], *, tolerance_ms: float = 0
    ) -> "MonitorResult":
        """Checks a log against the one system: a file, or its lines or entries. Raises InputError for bad input."""
        from statecert.monitoring.logs import monitor_log

        with room_to_recurse():
            if protocol := only_protocol(self._project, "monitored"):
                from statecert.monitoring.protocols import monitor_messages

                return monitor_messages(protocol, log)
            return monitor_log(only_system(self._project, "monitored"), log, tolerance_ms)


def export_of(project: Project, format: str, stem: str | None = None) -> Export:
    if protocol := only_protocol(project, "exported"):
        from statecert.export.skeleton import export_skeleton

        return export_skeleton(protocol, format)
    return export(format, Request(only_system(project, "exported", format not in PICTURES), project, stem))


def only_protocol(project: Project, purpose: str) -> "Protocol | None":
    """None unless the input has protocols and no design."""
    if project.systems or not project.protocols or project.has_errors:
        return None
    if faults := [each for each in project.diagnostics if each.code is Code.E_PROTOCOL]:
        raise InputError(*faults)
    if project.protocols[1:]:
        hint = f"pick one with --top: {', '.join(each.name or '' for each in project.protocols)}"
        raise error(Code.E_AMBIGUOUS_NAME, f"only one protocol at a time can be {purpose}", help=hint)
    return project.protocols[0]


def only_system(project: Project, purpose: str, needs_behaviour: bool = True) -> System:
    if project.has_errors:
        raise InputError(*(each for each in project.diagnostics if each.code.is_input_error))
    if not project.systems:
        raise error(Code.E_NO_MACHINE, f"there is no state machine in the input, so nothing can be {purpose}")
    system = project.systems[0].whole or project.systems[0]
    if any((each.whole or each) is not system for each in project.systems):
        hint = f"pick one with --top: {', '.join(project.system_names)}"
        raise error(Code.E_AMBIGUOUS_NAME, f"only one system at a time can be {purpose}", help=hint)
    if needs_behaviour:
        system.refuse_if_unread(purpose)
    return _as_a_whole(project, project.systems[0])


def _as_a_whole(project: Project, system: System) -> System:
    """Only verification splits a system at its contracts."""
    if system.whole is None or not project.left_out:
        return system.whole or system
    picked = {each.id for piece in project.systems for each in piece.properties}
    return replace(system.whole, properties=tuple(each for each in system.whole.properties if each.id in picked))


def load(
    *paths: str | PathLike[str],
    import_dirs: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    top: str | None = None,
    initial: Sequence[str] = (),
    ltl: Sequence[str] = (),
    ctl: Sequence[str] = (),
    untimed: bool = False,
    ordered: bool = False,
    requirements: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    columns: Mapping[str, str] | None = None,
    format: str = "auto",
    only: Sequence[str] = (),
    topology: bool = False,
) -> Model:
    """Reads files and folders. Bad input raises nothing: it is among the diagnostics, and gives exit code 2."""
    options = LoadOptions(
        _paths(import_dirs), top, _listed(initial), _listed(ltl), _listed(ctl), untimed, ordered, format, (), topology
    )
    with room_to_recurse():
        project = read_project(paths, options, _paths(requirements), columns or {}, None)
    return Model(with_only(project, _listed(only)))


def read_project(
    paths: Sequence[str | PathLike[str]],
    options: LoadOptions,
    lists: Sequence[str],
    columns: Mapping[str, str],
    encoding: str | None,
) -> Project:
    if lists:
        from statecert.requirements.lists.merging import load_with_lists

        return load_with_lists(paths, options, list(dict.fromkeys(lists)), columns, encoding)
    return _project_of(paths, options)


def _project_of(places: Sequence[str | PathLike[str] | Source], options: LoadOptions) -> Project:
    if (project := load_project(places, options)).systems:
        return project
    from statecert.requirements.vocabulary import with_specification

    return with_specification(project)


def needing_no_design(project: Project) -> Project:
    """As the check of the requirements takes it."""
    others = tuple(each for each in project.diagnostics if each.code is not Code.E_NO_MACHINE)
    return replace(project, diagnostics=others)


def with_only(project: Project, names: Sequence[str]) -> Project:
    if not names:
        return project
    from statecert.requirements.selection import narrowed

    return narrowed(project, names)


def load_text(
    text: str,
    *,
    name: str = "model.sysml",
    top: str | None = None,
    initial: Sequence[str] = (),
    ltl: Sequence[str] = (),
    ctl: Sequence[str] = (),
    untimed: bool = False,
    ordered: bool = False,
    topology: bool = False,
) -> Model:
    """Like `load`, for one model in a string."""
    source = Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    options = LoadOptions((), top, _listed(initial), _listed(ltl), _listed(ctl), untimed, ordered, topology=topology)
    with room_to_recurse():
        return Model(_project_of([source], options))


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _paths(given: Sequence[str | PathLike[str]] | str | PathLike[str]) -> list[str]:
    return [fspath(given)] if isinstance(given, str | PathLike) else [fspath(each) for each in given or ()]
