"""Requirement lists, waivers, `--req-audit` and `--baseline`."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from statecert.cli import report
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.style import Style
from statecert.cli.writing import file_name
from statecert.model.text import counted
from statecert.requirements.matrix import Status

if TYPE_CHECKING:
    from statecert.requirements.baseline import Change

_COLOURS = {"fixed": "green", "broke": "red", "suspect": "yellow", "removed": "yellow"}


def _columns(text: str) -> dict[str, str]:
    from statecert.requirements.lists.columns import MAPPABLE

    pairs = [
        (role.strip().lower(), name.strip()) for role, _, name in (each.partition("=") for each in text.split(","))
    ]
    if not all(role in MAPPABLE and name for role, name in pairs):
        raise ArgumentTypeError(f"expected ROLE=NAME,... where a role is one of {', '.join(MAPPABLE)}")
    return dict(pairs)


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ArgumentTypeError("expected the name of an encoding, such as cp1252 or utf-16") from None
    return name


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.TRACE].add_argument
    add("--requirements", action="append", default=[], metavar="FILE", help="a list: ReqIF, CSV, xlsx or FRET's JSON")
    add("--requirements-columns", type=_columns, default={}, metavar="MAP", help="its columns, as in id=Tag,text=Body")
    add("--requirements-encoding", type=_encoding, metavar="NAME", help="its encoding, if not UTF-8")
    add("--req-audit", action="store_true", help="print each requirement's status, and fail unless all are passed")
    add = parser.groups[Task.REPORT].add_argument
    add("--waivers", type=file_name, metavar="FILE", help="accepted findings, each with its reason (TOML)")
    add("--baseline", type=file_name, metavar="FILE", help="show what has changed since this --json file was written")
    parser.set_defaults(other_inputs=(*parser.get_default("other_inputs"), "waivers", "baseline"))


def is_asked(arguments: Namespace) -> bool:
    return bool(arguments.req_audit or arguments.baseline)


def outputs(arguments: Namespace) -> list[str | None]:
    return []


def problem_with(arguments: Namespace) -> str | None:
    if (arguments.requirements_columns or arguments.requirements_encoding) and not arguments.requirements:
        return "--requirements-columns and --requirements-encoding need --requirements FILE"
    return None


def apply_waivers(session: Session) -> None:
    if session.arguments.waivers:
        session.results = session.results.with_waivers(session.arguments.waivers)


def compare(session: Session) -> None:
    if session.arguments.baseline:
        session.results = session.results.compared_with(session.arguments.baseline)


def run(session: Session) -> None:
    arguments, results = session.arguments, session.results
    if arguments.req_audit and results.systems:
        session.lines += report.audit_lines(results, session.style)
        session.failures += results.audit_failures()
    if results.changes is not None:
        session.lines += _change_lines(results.changes, session.style)


def caveats(session: Session) -> Iterator[str]:
    """A run that was asked about requirements can pass though they do not, so its last line says how they stand."""
    arguments, rows = session.arguments, session.results.requirements
    is_asked_about = arguments.req_audit or arguments.requirements or arguments.rtm_output or arguments.report
    if session.results.exit_code or not is_asked_about:
        return
    if unpassed := sum(row.status is not Status.PASSED for row in rows):
        yield f"{unpassed:,} of {counted(len(rows), 'requirement')} not passed"


def waiver_lines(session: Session) -> Iterator[str]:
    style, waivers = session.style, session.results.waivers
    yield from (style("Waivers", "bold"), "") if waivers else ()
    for each in waivers:
        yield style(f"  {each.effect:<9}  ", "yellow") + style(f"{each.subject}: {each.explanation}")
        yield style(f"{'':<13}{' '.join(each.reason.split())}", "dim")
    yield from [""] if waivers else []


def _change_lines(changes: "tuple[Change, ...]", style: Style) -> Iterator[str]:
    yield from (style("Since the baseline", "bold") + ("" if changes else ": nothing has changed"), "")
    for each in changes:
        where = f" in {each.system}" if each.system else ""
        word = style(f"  {each.kind.upper():<8}", _COLOURS.get(each.kind))
        name = f'"{each.id}"' if each.subject == "assumption" else each.id
        yield word + style(f" {each.subject} {name}{where}: {each.detail}")
    yield from [""] if changes else []
