"""Each requirement with its properties, and each property with its evidence."""

from collections import defaultdict
from collections.abc import Iterator

from statecert.base.diagnostics import Code
from statecert.base.sentences import Sentence
from statecert.base.source import Span
from statecert.model.chart import State, Transition
from statecert.model.text import counted
from statecert.report.changes import changes_by_requirement
from statecert.report.concerns import sentence
from statecert.report.document import (
    Badge,
    Block,
    Card,
    Facts,
    Folded,
    Heading,
    Link,
    Paragraph,
    Table,
    Text,
    code,
    faint,
    joined,
    lines,
    strong,
)
from statecert.report.readings import Reader
from statecert.report.runs import Pictures
from statecert.report.subject import Subject
from statecert.report.tables import STATUS_MEANINGS
from statecert.report.timing import timing_diagram
from statecert.requirements.matrix import RequirementResult, Status
from statecert.verify.findings import listed
from statecert.verify.results import PropertyResult, Verdict, verdict_word

_MOST_ASSUMED = 12
_METHODS = {
    "bdd": "symbolic model checking of every reachable configuration (BDD)",
    "explicit": "explicit-state model checking",
    "bmc": "bounded model checking (SMT)",
    "induction": "proof by induction (SMT)",
    "spacer": "proof by an inductive invariant (Z3 Spacer)",
    "k-liveness": "proof by k-liveness (SMT)",
    "ranking": "proof by a ranking function (SMT)",
    "recurrence": "a set of configurations that a run never leaves (SMT)",
    "lowering": "follows from the structure of the model",
}


def method_of(found: PropertyResult) -> str:
    if found.engine == "bdd" and found.verdict not in (Verdict.PROVED, Verdict.VIOLATED):
        return "symbolic model checking (BDD)"  # it has not seen every configuration
    return _METHODS.get(found.engine, found.engine) if found.engine else "not checked"


def evidence_of(found: PropertyResult) -> Iterator[str]:
    scenario = found.witness if found.witness and found.witness.messages else None
    if found.trace:
        loop = ", ending in a loop," if found.trace.loop_start is not None else ""
        yield f"A counterexample of {counted(len(found.trace.steps), 'step')}{loop} was replayed in the simulator."
    elif scenario:
        shows = "shows it" if found.verdict is Verdict.PROVED else "shows how far it gets"
        yield f"A run of {counted(len(scenario.steps), 'step')} that {shows} was replayed in the simulator."
    elif found.verdict is Verdict.PROVED:
        where = "on every fair run" if found.logic == "LTL" else "from every initial configuration"
        yield f"Holds {where}, under the assumptions in Scope."
    if found.bound is not None:
        yield f"No violation within {counted(found.bound, 'step')}."
    if found.reason:
        has_no_run = found.verdict is Verdict.VIOLATED and not scenario
        opening = "Vacuous" if found.vacuous else "No run is given" if has_no_run else "Reason"
        yield f"{opening}: {found.reason}."
    if found.hollow:
        yield f"Says less than it seems to: {found.hollow}."
    if found.needs:
        yield f"The proof needs {', '.join(found.needs)}."
    if found.rests_on:
        yield f"It rests on {counted(len(found.rests_on), 'contract')}: {listed(list(found.rests_on))}."
    if found.witness and not scenario:
        yield f"A run of {counted(len(found.witness.steps), 'step')} exercises it."
    if found.certificate:
        yield "It has an SMT-LIB certificate, which another solver can check."
    elif found.no_certificate:
        yield f"No certificate: {found.no_certificate}."


def _assumed(found: PropertyResult) -> Text:
    shown, rest = found.assumes[:_MOST_ASSUMED], found.assumes[_MOST_ASSUMED:]
    more: Text = [f"And {len(rest):,} more, in ", Link("Scope", "scope"), "."] if rest else ""
    return lines(*map(sentence, shown), more) if shown else ["Only the rules in ", Link("Scope", "scope"), "."]


class Evidence:
    def __init__(self, subject: Subject, pictures: Pictures) -> None:
        self._subject, self._pictures = subject, pictures
        self._readings: dict[int, str | None] = {}
        self._sentences: dict[int, tuple[Sentence[str], str]] = {}  # each with its formula
        self._observed: set[int] = set()  # the scenarios and protocols, whose texts are no formulas
        self._changes = changes_by_requirement(subject)
        self._systems: dict[int, str] = {}
        self._differences: dict[Span | None, list[str]] = defaultdict(list)
        for found in subject.results.input_diagnostics:
            if found.code in (Code.W_REQUIREMENT_TEXT, Code.W_REQUIREMENT_LEVEL):
                self._differences[found.span].append(found.message)
        for system, result in subject.systems():
            reader, claims = Reader(system), {(each.id, each.span.key): each for each in system.properties}
            self._readings |= {id(each): reader.reading(claims[each.id, each.span.key]) for each in result.properties}
            for each in result.properties:
                if (claim := claims[each.id, each.span.key]).sentence:
                    self._sentences[id(each)] = claim.sentence, reader.formula(claim)
                self._observed.update([id(each)] if claim.observer else [])
            if len(subject.results.systems) > 1:
                self._systems |= {id(each): f"in {system.name}" for each in result.properties}

    def requirements(self) -> Iterator[Block]:
        rows = self._subject.results.requirements
        if not rows:
            yield self._none("The model names no requirement, and no list of requirements was given.")
            return
        order = list(Status)
        yield from map(self._card, sorted((r for r in rows if r.properties), key=lambda r: order.index(r.status)))
        if bare := [row for row in rows if not row.properties]:
            yield Heading(3, "Requirements with no property")
            cells = [(self._target(row), self._wording(row), self._status(row)) for row in bare]
            yield Table(("ID", "Requirement", "Status"), cells, "bare")
        yield Heading(3, "What each status means")
        yield Table(("Status", "When"), [(Badge(status.value), text) for status, text in STATUS_MEANINGS.items()])

    def _none(self, text: str) -> Paragraph:
        return Paragraph("None in the input that could be read." if self._subject.project.has_errors else text)

    def _target(self, row: RequirementResult) -> Text:
        return Link(row.id, self._subject.anchor(row.id), is_target=True)

    def _status(self, row: RequirementResult) -> Text:
        return lines(Badge(row.status.value), *map(faint, self._remarks(row)))

    def _remarks(self, row: RequirementResult) -> list[str]:
        waiver = self._subject.results.waiver_of(row.id)
        unknown = "Only links name this ID." if row.is_unknown else None
        remarks = (row.reason, *self._differences.get(row.span, ()), unknown, waiver and f"Waived: {waiver.reason}")
        return [each for each in remarks if each]

    def _wording(self, row: RequirementResult) -> Text:
        parents: Text = ["Parent: ", self._subject.requirement_links(row.parents)] if row.parents else ""
        details = joined((row.level and strong(row.level), parents, "derived" * row.is_derived), " · ")
        charts = self._pictures.charts
        covered = joined((charts.links(row, Transition), charts.links(row, State)))
        changed = joined(Link(each.kind, anchor) for anchor, each in self._changes.get(row.id, ()))
        return lines(
            row.text or faint("No text is given."),
            details,
            covered and ["Covers ", covered],
            changed and ["Since the baseline: ", changed],
        )

    def _card(self, row: RequirementResult) -> Card:
        cells = [
            (
                lines(self._subject.property_link(each), faint(self._systems[id(each)]) if self._systems else None),
                lines(each.text if each.text != row.text else None, code(self._sentences[id(each)][1]))
                if id(each) in self._sentences
                else lines(self._readings[id(each)], each.text if id(each) in self._observed else code(each.text)),
                lines(Badge(verdict_word(each)), faint(f"Method: {method_of(each)}. {' '.join(evidence_of(each))}")),
            )
            for each in row.properties
        ]
        blocks = (
            Paragraph(lines(self._wording(row), *map(strong, self._remarks(row)))),
            Table(("Property", "Reads as", "Verdict and evidence"), cells, "evidence"),
        )
        return Card(self._subject.anchor(row.id), row.status.value, row.id, blocks)

    def properties(self) -> Iterator[Block]:
        if not self._subject.results.properties:
            yield self._none("The model states no property.")
        for system, result in self._subject.systems():
            yield from [Heading(3, f"System {system.name}")] if self._systems and result.properties else []
            for found in sorted(result.properties, key=lambda p: (not p.trace, verdict_word(p) == Verdict.PROVED)):
                fields, formula = self._sentences.get(id(found), (None, found.text))
                facts: list[tuple[str, Text | None]] = [
                    ("Sentence", found.text if fields else None),
                    ("Claim", formula) if id(found) in self._observed else (found.logic, code(formula)),
                    ("Reads as", None if fields else self._readings[id(found)]),
                    ("Described as", found.description),
                    ("Requirements", self._subject.requirement_links(found.requirements) or "none"),
                    ("Method", method_of(found)),
                    ("Evidence", " ".join(evidence_of(found))),
                    ("Assumes", _assumed(found)),
                    ("Notes", lines(*found.notes)),
                    ("Source", self._subject.place(found.span)),
                ]
                blocks: list[Block] = [Facts(facts), *([timing_diagram(fields)] if fields else [])]
                if found.trace:
                    blocks += self._pictures.counterexample(system, found.trace)
                elif found.witness and found.witness.messages:
                    blocks.append(self._pictures.scenario(system, found.witness))
                elif found.witness:
                    blocks.append(Folded("A run that exercises it", [self._pictures.steps(system, found.witness)]))
                yield Card(self._subject.anchor(found), verdict_word(found), found.id, blocks)
