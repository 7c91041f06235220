"""The export formats. Each is imported only when it is asked for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.model.system import Project, System


class Export(NamedTuple):
    text: str
    warnings: tuple[Diagnostic, ...] = ()  # of what the format cannot express
    companions: tuple[tuple[str, str], ...] = ()  # the ending and the text of each file that goes beside it


class Request(NamedTuple):
    system: System
    project: Project
    stem: str | None = None  # of the file that it will be written to


_MODULES = {
    "smv": "smv.file",
    "python": "python.file",
    "svg": "svg.file",
    "promela": "promela.file",
    "tla": "tla.file",
    "alloy": "alloy.file",
    "mermaid": "charts.mermaid",
    "plantuml": "charts.plantuml",
    "dot": "charts.dot",
    "sysml2": "charts.sysml",
    "json": "charts.json",
    "graph": "charts.graph",
}
SYSTEM_FORMATS = tuple(_MODULES)
FORMATS = (*SYSTEM_FORMATS, "openpsa")  # which is made from results, and not from a system
_CHECKERS = ("smv", "promela", "tla", "alloy")
_LIMITED = ("python", "mermaid", "plantuml", "sysml2")  # they carry no activities and no delays
PICTURES = ("svg", "dot")  # nothing runs them or reads them back, so they may show a system in part


def _check_can_carry(format: str, system: System) -> None:
    hint = "the checkers' formats, json, svg and dot can"
    if any(each.written for each in system.machines):
        raise error(Code.E_UNSUPPORTED, f"the {format} export cannot carry the rules of SCXML", system.span, hint)
    for action in (each for each in system.state.values() if each.is_action):
        raise error(Code.E_UNSUPPORTED, f"the {format} export cannot carry an activity", action.span, hint)
    if format == "python" and any(each.is_frame for each in system.rendezvous):
        raise error(Code.E_UNSUPPORTED, "the python export cannot carry a frame", system.span, hint)
    for link in (each for each in system.machines if each.in_transit):
        message = f"the {format} export cannot carry the delay of a connection"
        raise error(Code.E_UNSUPPORTED, message, link.top.span, "the exports for other checkers can")


def export(format: str, request: Request) -> Export:
    lost: list[Diagnostic] = []
    if format in _LIMITED and (faults := request.system.faults):
        from statecert.transform.faults import without_faults

        request = request._replace(system=without_faults(request.system))
        message = f"The {format} export has the design alone. It cannot carry faults, or a hypothesis on them."
        lost.append(Diagnostic(Code.W_NOT_EXPORTED, message, faults[0].span))
    if format in _LIMITED:
        _check_can_carry(format, request.system)
    if format in _CHECKERS and any(each.observer for each in request.system.properties):
        from statecert.transform.observers import with_observers

        request = request._replace(system=with_observers(request.system))
    if format in PICTURES and (charts := tuple(each.written for each in request.system.machines if each.written)):
        request = request._replace(system=replace(request.system, machines=charts))
    function: Callable[[Request], Export] = import_module(f"statecert.export.{_MODULES[format]}").export
    made = function(request)
    messages = (
        (f"{each.what} was not read, and is left out of the export.", each.span) for each in request.system.unread
    )
    return made._replace(
        warnings=(*(Diagnostic(Code.W_NOT_EXPORTED, *each) for each in messages), *lost, *made.warnings)
    )


def omission_warnings(system: System, omitted: Mapping[str, str], target: str) -> tuple[Diagnostic, ...]:
    """`omitted` has the reason for each property ID."""
    return tuple(
        Diagnostic(Code.W_NOT_EXPORTED, f"{each.id} is left out of the {target} export: {omitted[each.id]}.", each.span)
        for each in system.properties
        if each.id in omitted
    )
