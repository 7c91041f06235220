"""`--check-requirements`."""

from argparse import Namespace
from contextlib import closing

from statecert.base.diagnostics import Code
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.model.text import counted


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.TRACE].add_argument
    add("--check-requirements", action="store_true", help="find conflicts among the requirements; needs no model")


def is_asked(arguments: Namespace) -> bool:
    return bool(arguments.check_requirements)


def outputs(arguments: Namespace) -> list[str | None]:
    return []


def problem_with(arguments: Namespace) -> str | None:
    return None


def run(session: Session) -> None:
    arguments = session.arguments
    with closing(session.progress()) as progress:
        found = session.model.check_requirements(
            timeout=arguments.timeout, jobs=arguments.jobs, on_progress=progress.show
        )
    session.note(found.diagnostics)
    codes = [each.code for each in found.diagnostics]
    counts = (
        counted(codes.count(Code.E_REQUIREMENT_CONFLICT), "conflict"),
        f"{codes.count(Code.W_CONDITIONAL_CONFLICT)} under a condition",
        f"{codes.count(Code.W_REQUIREMENT_IMPLIED)} implied by others",
    )
    word, colour = {0: ("CONSISTENT", "green"), 1: ("INCONSISTENT", "red"), 3: ("UNDECIDED", "yellow")}[found.exit_code]
    summary = f": {counted(len(found.checked), 'requirement')} checked against each other; {', '.join(counts)}"
    session.lines.append(session.style(word, colour) + session.style(summary))
