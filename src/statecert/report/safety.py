"""The safety analysis: a fault tree for each hazard, and the FMEA."""

from collections.abc import Iterator, Mapping

from statecert.export.svg.fault_tree import Node, TreeDrawing
from statecert.model.system import System
from statecert.model.text import counted
from statecert.report.concerns import sentence
from statecert.report.document import (
    Badge,
    Block,
    Bullets,
    Card,
    Facts,
    Figure,
    Folded,
    Heading,
    Paragraph,
    Table,
    Text,
    faint,
    joined,
    lines,
    strong,
)
from statecert.report.fmea import BASIS, effects, limits_of
from statecert.report.runs import Pictures
from statecert.report.subject import Subject
from statecert.results.failure_modes import KIND_MEANINGS, chance_text, failure_modes, hazards_of, probability_text
from statecert.results.fault_trees import Gate, tree_of
from statecert.verify.hazards import extent_of
from statecert.verify.results import CutSets, FaultResult, PropertyResult, SystemResult

_MOST_LISTED, _MOST_RUNS, _MOST_LEAVES = 200, 8, 400
_LEGEND = "A circle is a fault, red if it is a single point of failure. A diamond is what was not searched."


def safety(subject: Subject, pictures: Pictures) -> Iterator[Block]:
    yield Paragraph(f"{BASIS} Cut sets do not depend on any hypothesis on the number of faults.")
    with_faults = [each for each in subject.systems() if each[1].faults]
    for system, result in with_faults:
        of = f" of {system.name}" * (len(with_faults) > 1)
        yield Heading(3, f"Hazards{of}")
        if not (hazards := hazards_of(result)):
            yield Paragraph("No cut sets were sought: they need --cut-sets, and an LTL property or an invariant.")
        for claim, found in sorted(
            hazards, key=lambda each: len(each[1].sets[0].faults) if each[1].sets else len(result.faults) + 1
        ):
            blocks = list(_hazard(subject, pictures, system, result, claim, found))
            yield Card(f"h{subject.anchor(claim)}", _word(found), f"{claim.id} fails", blocks)
        yield Heading(3, f"FMEA{of}")
        yield from _fmea(subject, result)
    yield Table(("Class", "When"), [(Badge(kind.value), text) for kind, text in KIND_MEANINGS.items()])


def _word(found: CutSets) -> str:
    if not found.sets:
        return "no cut set" if found.is_complete else "not known"
    return {0: "no fault needed", 1: "single point"}.get(order := len(found.sets[0].faults), f"order {order}")


def _hazard(
    subject: Subject, pictures: Pictures, system: System, result: SystemResult, claim: PropertyResult, found: CutSets
) -> Iterator[Block]:
    chance = chance_text(result, found)
    yield Facts(
        [
            ("Property", [subject.property_link(claim), f": {claim.description or claim.text}"]),
            ("Requirements", subject.requirement_links(claim.requirements)),
            ("Minimal cut sets", f"{len(found.sets):,}; {extent_of(found)}"),
            ("Probability", chance and sentence(chance.removeprefix("probability "))),
        ]
    )
    if not (found.sets and found.sets[0].faults):
        return
    yield _figure(claim, found, {each.name: each for each in result.faults})
    rows = [
        (str(len(e.faults)), ", ".join(e.faults), probability_text(e.probability)) for e in found.sets[:_MOST_LISTED]
    ]
    more = [Paragraph(faint("The JSON and the FMEA's workbook list the rest."))] * (len(found.sets) > _MOST_LISTED)
    yield Folded(f"The {counted(len(found.sets), 'cut set')}", [Table(("Order", "Faults", "Probability"), rows), *more])
    if found.importance:
        rows = [(each.fault, f"{each.criticality:.2%}", probability_text(each.birnbaum)) for each in found.importance]
        meaning = (
            "Criticality is the share of the hazard's probability that would go if the fault could not occur. "
            "Birnbaum's measure is by how much the hazard is more likely with the fault than without it."
        )
        yield Folded(
            "The importance of each fault", [Paragraph(meaning), Table(("Fault", "Criticality", "Birnbaum"), rows)]
        )
    for each in found.sets[:_MOST_RUNS]:
        if each.trace:
            yield Folded(f"A run with {', '.join(each.faults)}", [pictures.steps(system, each.trace, is_bad=True)])
    if len(found.sets) > _MOST_RUNS:
        yield Paragraph(faint("The JSON has a replayed run for each of the others."))


def _figure(claim: PropertyResult, found: CutSets, faults: Mapping[str, FaultResult]) -> Block:
    singles = {each.faults[0] for each in found.sets if len(each.faults) == 1}

    def node(part: Gate | str) -> Node:
        if isinstance(part, Gate):
            return Node(part.kind, list(map(node, part.inputs)))
        return Node("event", (), part, probability_text(faults[part].probability), part in singles)

    tree = tree_of(found)
    if sum(len(each.inputs) for each in tree.gates()) > _MOST_LEAVES:
        return Paragraph(
            f"The tree has more than {_MOST_LEAVES} branches, and is not drawn. --export openpsa writes it."
        )
    top = node(tree)
    if not found.is_complete:
        rest = Node("undeveloped", (), f"cut sets above order {found.complete_to}")
        top = Node("or", [*(top.inputs if top.kind == "or" else [top]), rest])
    drawn = TreeDrawing(f"{claim.id} fails", top.inputs[0] if len(top.inputs) == 1 else top)
    return Figure(
        f"The fault tree of {claim.id}. {_LEGEND}", drawn.body, drawn.width, drawn.height, breaks=drawn.breaks
    )


def _fmea(subject: Subject, result: SystemResult) -> Iterator[Block]:
    def named(claim: PropertyResult) -> Text:
        own, linked = subject.property_link(claim), subject.requirement_links(claim.requirements)
        return [linked, " (", own, ")"] if linked else own

    rows: list[tuple[Text, ...]] = []
    for mode in failure_modes(result):
        fault = mode.fault
        alone, paired, more = ([list(entry) for entry in each] for each in effects(mode, named))
        figure = probability_text(fault.probability) or (fault.rate is not None and f"{probability_text(fault.rate)}/h")
        what = lines(
            strong(fault.name),
            fault.description or fault.effect,
            faint("".join(map(str, joined((figure or None, subject.place(fault.span)), " · ")))),
        )
        rows.append((what, Badge(mode.kind.value), lines(*alone), lines(*paired, *more)))
    yield Table(("Fault", "Class", "Breaks alone", "Breaks with others"), rows, "fmea", is_searchable=True)
    if limits := list(limits_of(result)):
        yield Bullets(limits)
