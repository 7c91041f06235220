"""The fault trees in the Open-PSA Model Exchange Format."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.export.formats import Export
from statecert.export.svg.text import legible
from statecert.report.fmea import BASIS
from statecert.results.failure_modes import hazards_of
from statecert.results.fault_trees import Gate, tree_of
from statecert.results.outcome import Results
from statecert.verify.hazards import extent_of
from statecert.verify.results import FaultResult, SystemResult


def openpsa(results: Results) -> Export:
    systems = [each for each in results.systems if each.faults]
    if not systems:
        raise error(Code.E_UNSUPPORTED, "there is no fault tree to export", help="declare faults with //@fsm:fault")
    writer = _Writer()
    warnings = tuple(each for system in systems for each in writer.add(system, f"{system.name}." * (len(systems) > 1)))
    return Export(writer.text(), warnings)


def _labelled(parent: Element, tag: str, name: str, label: str) -> Element:
    found = SubElement(parent, tag, name=name)
    SubElement(found, "label").text = legible(" ".join(label.split()))
    return found


class _Writer:
    def __init__(self) -> None:
        self._root, self._data, self._taken = Element("opsa-mef"), Element("model-data"), set[str]()
        SubElement(self._root, "label").text = BASIS

    def text(self) -> str:
        self._root.append(self._data)
        indent(self._root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(self._root, "unicode")}\n'

    def _name(self, text: str) -> str:
        """The format allows no dots, and some tools ignore letter case. A label has the name as written."""
        plain = "-".join(re.findall(r"\w+", text, re.ASCII))
        plain = name = plain if plain[:1].isalpha() else f"x{plain}"
        number = 1
        while name.lower() in self._taken:
            name = f"{plain}-{(number := number + 1)}"
        self._taken.add(name.lower())
        return name

    def add(self, system: SystemResult, prefix: str) -> Iterator[Diagnostic]:
        hazards = hazards_of(system)
        used = {name for _, found in hazards for each in found.sets for name in each.faults}
        events = {
            each.name: self._event(each, prefix, system.mission_hours) for each in system.faults if each.name in used
        }
        for claim, found in hazards:
            if found.sets or found.is_complete:
                name, label = self._name(prefix + claim.id), f"{claim.id} fails: {claim.text}"
                tree = _labelled(self._root, "define-fault-tree", name, f"Its cut sets are {extent_of(found)}.")
                self._gate(tree, _labelled(tree, "define-gate", name, label), tree_of(found), events)
            if not found.is_complete:
                outcome = "Its tree lacks the rest" if found.sets else "It has no tree, as an empty one would look safe"
                message = f"The cut sets of {claim.id} are {extent_of(found)}. {outcome}."
                yield Diagnostic(Code.W_NOT_EXPORTED, message, claim.span)

    def _event(self, fault: FaultResult, prefix: str, hours: float | None) -> str:
        name = self._name(prefix + fault.name)
        found = _labelled(self._data, "define-basic-event", name, f"{fault.name}: {fault.description or fault.effect}")
        if fault.rate is not None:
            SubElement(law := SubElement(found, "exponential"), "float", value=repr(fault.rate))
            SubElement(law, "system-mission-time") if hours is None else SubElement(law, "float", value=repr(hours))
        elif fault.probability is not None:
            SubElement(found, "float", value=repr(fault.probability))
        return name

    def _gate(self, tree: Element, definition: Element, gate: Gate, events: dict[str, str]) -> None:
        if not gate.inputs:
            SubElement(definition, "constant", value=str(gate.kind == "and").lower())
            return
        formula = SubElement(definition, gate.kind) if gate.inputs[1:] else definition
        for each in gate.inputs:
            if isinstance(each, str):
                SubElement(formula, "basic-event", name=events[each])
            else:
                SubElement(formula, "gate", name=(name := self._name(f"{tree.get('name')}.G{len(tree)}")))
                self._gate(tree, SubElement(tree, "define-gate", name=name), each, events)
