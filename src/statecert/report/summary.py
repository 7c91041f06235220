"""The first page: the result, the counts, and what needs attention."""

from collections import Counter
from collections.abc import Iterator

from statecert.model.text import counted
from statecert.report.attention import attention
from statecert.report.concerns import VERDICT_WORDS, sentence
from statecert.report.document import Banner, Block, Heading, Link, Paragraph, Table, Tiles
from statecert.report.subject import Subject
from statecert.report.tables import STATUS_MEANINGS
from statecert.requirements.matrix import Status
from statecert.results.outcome import Results
from statecert.verify.results import OUTCOMES, verdict_word


def front_page(subject: Subject) -> Iterator[Block]:
    results = subject.results
    yield Banner(OUTCOMES[results.exit_code], f"{_outcome(results)} Exit code {results.exit_code}.")
    verdicts, statuses = Counter(map(verdict_word, results.properties)), Counter(r.status for r in results.requirements)
    yield Tiles(_properties(len(results.properties)), [(each, verdicts[each]) for each in VERDICT_WORDS])
    yield Tiles(
        counted(len(results.requirements), "requirement"), [(each.value, statuses[each]) for each in STATUS_MEANINGS]
    )
    yield Heading(2, "Needs attention")
    yield attention(subject)
    yield Paragraph(
        [
            "This is evidence about the model, not about code or hardware, and it holds under the assumptions in ",
            Link("Scope", "scope"),
            ".",
        ]
    )
    yield Table(
        ("Role", "Name", "Date", "Signature"), [(role, "", "", "") for role in ("Author", "Reviewer")], "signing"
    )


def _outcome(results: Results) -> str:
    total, words = len(results.properties), Counter(map(verdict_word, results.properties))
    errors = sum(each.code.severity == "error" for each in results.diagnostics)
    if results.exit_code == 2:
        return "Some of the input could not be understood, so this report is incomplete."
    if results.exit_code == 1:
        causes = [f"{words['violated']:,} of {_properties(total)} violated"] if words["violated"] else []
        causes += [f"{counted(errors, 'error')} in the model's behaviour"] if errors else []
        return sentence("; ".join((*causes, *results.failures)))
    if results.exit_code == 3:
        return "Nothing is violated, but something is bounded, unknown, vacuous or undecided."
    if not total:
        return "The built-in checks found no error. The model states no property, so nothing else is shown."
    unpassed = sum(row.status is not Status.PASSED for row in results.requirements)
    rest = f" Not passed: {counted(unpassed, 'requirement')} of {len(results.requirements):,}." if unpassed else ""
    return f"Every property is proved, and the built-in checks found no error.{rest}"


def _properties(count: int) -> str:
    return counted(count, "property", "properties")
