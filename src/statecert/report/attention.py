"""What needs attention, the worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from statecert.export.svg.text import clipped
from statecert.model.text import counted
from statecert.report.concerns import VERDICT_WORDS
from statecert.report.document import Badge, Block, Link, Paragraph, Table, Text, joined
from statecert.report.reliance import Need, Reliance
from statecert.report.subject import Subject
from statecert.requirements.matrix import Status
from statecert.results.outcome import Results
from statecert.verify.results import Outcome, PropertyResult, verdict_word

_MOST_OF_A_KIND = 3  # more share one row, so that the page stays one page and leaves nothing out
_MOST_NAMED = 6
_LONGEST = 200  # characters of a message
_ORDER = """error violated failed broke single_point unknown bounded undecided vacuous inconclusive assumed suspect
    removed warning survived unverified untraced waived note""".split()
Item = tuple[str, Text, Text]  # a status, what has it, and why


def attention(subject: Subject) -> Block:
    items = sorted(_items(subject), key=lambda each: _ORDER.index(each[0].replace(" ", "_")))
    rows = [(Badge(word), what, why) for word, what, why in items]
    return Table(("Status", "What", "Why"), rows, "attention") if rows else Paragraph("Nothing.")


def _items(subject: Subject) -> Iterator[Item]:
    results = subject.results
    yield from _open_properties(subject)
    yield from _assumed_of_the_system(subject)
    yield from _findings(results)
    for claim in results.properties:
        if singles := [e.faults[0] for e in (claim.cut_sets.sets if claim.cut_sets else ()) if len(e.faults) == 1]:
            why = f"Each of these breaks it alone: {clipped(', '.join(singles), _LONGEST)}."
            yield "single point", Link(claim.id, f"h{subject.anchor(claim)}"), why
    yield from (("failed", "A gate", f"The run fails: {each}.") for each in results.failures)
    for status in Status:
        if status is not Status.PASSED and (names := [row.id for row in results.requirements if row.status is status]):
            yield status.value, Link(counted(len(names), "requirement"), "requirements"), _some(subject, names)
    changes = Counter(each.kind for each in results.changes or ())
    for kind in ("broke", "suspect", "removed"):
        if changes[kind]:
            yield kind, Link(counted(changes[kind], "change"), "changes"), "Since the baseline."
    yield from _weaknesses(subject)


def _some(subject: Subject, named: Sequence[str] | Sequence[PropertyResult]) -> Text:
    """Links to the first few requirements or properties."""
    links = (
        subject.requirement_links([each]) if isinstance(each, str) else subject.property_link(each)
        for each in named[:_MOST_NAMED]
    )
    return [joined(links), f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""]


def _several(properties: Sequence[PropertyResult]) -> Link:
    return Link(f"{len(properties):,} properties", "properties")


def _open_properties(subject: Subject) -> Iterator[Item]:
    for word in VERDICT_WORDS[1:]:
        alike = [each for each in subject.results.properties if verdict_word(each) == word]
        if len(alike) > _MOST_OF_A_KIND:
            yield word, _several(alike), _some(subject, alike)
            continue
        for found in alike:
            run = found.trace and f"A counterexample has {counted(len(found.trace.steps), 'step')}"
            why = run or ": ".join(clipped(each, _LONGEST) for each in (found.text, found.reason) if each)
            linked: Text = [" Linked to ", _some(subject, found.requirements), "."] if found.requirements else ""
            yield word, subject.property_link(found), [f"{why}.", linked]


def _assumed_of_the_system(subject: Subject) -> Iterator[Item]:
    """Such an assumption can grant the very thing that was to be shown."""
    reliance, resting = Reliance(subject), defaultdict[Need, list[PropertyResult]](list)
    for found in subject.results.properties:
        for need in reliance.needs(found):
            resting[need] += [found] * need.is_about_system
    for need, properties in resting.items():
        if properties:
            names = list(dict.fromkeys(name for each in properties for name in each.requirements))
            why = f"The proof {need._replace(line=clipped(need.line, _LONGEST))}, which nothing has checked."
            yield (
                "assumed",
                _some(subject, properties),
                [why, [" Linked to ", _some(subject, names), "."] if names else ""],
            )


def _partly_vacuous(subject: Subject) -> Iterator[Item]:
    partly = [each for each in subject.results.properties if each.hollow]
    if len(partly) > _MOST_OF_A_KIND:
        yield "note", _several(partly), [_some(subject, partly), " say less than they seem to."]
        return
    for found in partly:
        why = clipped(found.hollow or "", _LONGEST)
        yield "note", subject.property_link(found), f"Says less than it seems to: {why}."


def _findings(results: Results) -> Iterator[Item]:
    groups: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for number, each in enumerate(results.diagnostics, 1):
        word = "waived" if results.waiver_of(each) else "undecided" if each.code.is_inconclusive else each.code.severity
        groups[word, each.code.name].append((number, each.message))
    for (word, name), alike in groups.items():
        is_many = len(alike) > _MOST_OF_A_KIND
        for number, message in alike[:1] if is_many else alike:
            opening = f"{len(alike):,} findings. The first: " if is_many else ""
            yield word, Link(name, f"f{number}"), opening + clipped(message, _LONGEST)


def _weaknesses(subject: Subject) -> Iterator[Item]:
    """What does not fail a run, and a reviewer will ask about."""
    results = subject.results
    if subject.left_out:
        names = clipped(", ".join(subject.left_out), _LONGEST)
        yield "note", Link(counted(len(subject.left_out), "system"), "scope"), f"Not verified in this run: {names}."
    if denied := [each.id for each in subject.project.requirements if each.denied]:
        what = Link(counted(len(denied), "requirement"), "requirements")
        yield "note", what, ["The model says 'not satisfy' of ", _some(subject, denied), "."]
    if unknown := sum(row.is_unknown for row in results.requirements):
        yield "note", Link(counted(unknown, "unknown ID"), "gaps"), "Links name them, and nothing states them."
    yield from _partly_vacuous(subject)
    for system in results.systems:
        for other in system.alternatives or ():
            if other.verdicts:
                yield "note", Link(other.rule.capitalize(), "scope"), f"Verdicts change if {other.reading}."
    if survivors := sum(m.outcome is Outcome.SURVIVED for s in results.systems for m in s.mutants or ()):
        yield "survived", Link(counted(survivors, "mutant"), "coverage"), "No property notices these changes."
    if results.requirements and (untraced := sum(len(each.untraced) for each in subject.coverage)):
        yield "untraced", Link(counted(untraced, "element"), "gaps"), "States and transitions with no requirement."
    if results.waivers:
        yield "note", Link(counted(len(results.waivers), "waiver"), "waivers"), "None changes a verdict or a status."
