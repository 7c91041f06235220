"""`--topology`."""

from argparse import Namespace

from statecert.base.diagnostics import Code, error
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session

_MOST_ENTRIES = 20


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.FAULTS].add_argument
    add("--topology", action="store_true", help="find the parts and connections whose loss splits a system")


def is_asked(arguments: Namespace) -> bool:
    return bool(arguments.topology)


def outputs(arguments: Namespace) -> list[str | None]:
    return []


def problem_with(arguments: Namespace) -> str | None:
    return None


def run(session: Session) -> None:
    from statecert.results.topology import measures, size_text

    arguments, style = session.arguments, session.style
    for found in session.results.topologies if arguments.json != "-" else ():
        session.lines += (style(f"Topology of {found.system}", "bold") + style(f": {size_text(found)}"), "")
        rows = [*measures(found), ("Note", list(found.notes))]
        for title, entries in rows:
            more = len(entries) - _MOST_ENTRIES
            shown = entries[:_MOST_ENTRIES] + [f"and {more} more, which --json and --report list"] * (more > 0)
            session.lines += (style(f"  {'' if n else title:<24}{each}") for n, each in enumerate(shown))
        session.lines += [""] * any(entries for _, entries in rows)
    if session.results.topologies and not session.project.systems:
        if arguments.req_audit or arguments.min_mutation_score is not None:  # these gates must not pass unchecked
            raise error(Code.E_NO_MACHINE, "there is no state machine in the input, so nothing can be verified")
        session.lines += ["There is no state machine, so nothing was verified."] * arguments.verify
