"""The documents of a run: the report, the matrix, SARIF and JUnit. They come last, so that they tell its outcome."""

import re
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from statecert.base.diagnostics import Code, InputError, error
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.writing import file_name, write

if TYPE_CHECKING:
    from statecert.report.subject import Subject

STANDARDS = ("do-178c", "iso-26262", "iec-62304")
_SYNONYMS = {"markdown": "md", "htm": "html"}
_MATRIX_FORMATS = ("md", "json", "csv", "xlsx", "html", "reqif", "reqifz")
_NOT_WRITTEN = {"pdf": "write HTML, and print it to PDF from a browser", "docx": "write HTML, which Word opens"}


class _PrintSchema(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        from importlib.resources import files

        sys.stdout.write(files("statecert_reports").joinpath("results.schema.json").read_text(encoding="utf-8"))
        parser.exit()


def _format(text: str) -> str:
    return _SYNONYMS.get(text.lower(), text.lower())


def _ending(name: str) -> str:
    return _format(Path(name).suffix[1:])


def _standard(text: str) -> str:
    return re.sub(r"^([a-z]+)[ _-]?", r"\1-", text.lower())


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.REPORT].add_argument
    listed, formats = ", ".join(STANDARDS), ", ".join(_MATRIX_FORMATS)
    add("--report", type=file_name, metavar="FILE", help="write the audit report: .html or .md")
    add("--standard", type=_standard, choices=STANDARDS, metavar="NAME", help=f"relate it to one of {listed}")
    add("--rtm-output", "--rtm", type=file_name, metavar="FILE", help="write the traceability matrix")
    add("--rtm-format", type=_format, choices=_MATRIX_FORMATS, metavar="FORMAT", help=f"{formats}; else by its ending")
    add("-n", "--name", help="the name of the model in the report and the matrix")
    add("--sarif", type=file_name, metavar="FILE", help="write the violations and findings as SARIF")
    add("--junit", type=file_name, metavar="FILE", help="write the results as JUnit XML")
    add("--json", type=file_name, metavar="FILE", help="write the results as JSON; - is standard output")
    add("--json-schema", action=_PrintSchema, nargs=0, help="print the schema of --json")


def is_asked(arguments: Namespace) -> bool:
    return any(outputs(arguments))


def outputs(arguments: Namespace) -> list[str | None]:
    return [arguments.rtm_output, arguments.sarif, arguments.junit, arguments.report]


def _matrix_format(arguments: Namespace) -> str:
    ending = _ending(arguments.rtm_output)
    return str(arguments.rtm_format or (ending if ending in _MATRIX_FORMATS else "md"))


def problem_with(arguments: Namespace) -> str | None:
    report, matrix = arguments.report, arguments.rtm_output
    if arguments.rtm_format and not matrix:
        return "--rtm-format needs --rtm-output FILE"
    if arguments.standard and not report:
        return "--standard needs --report FILE"
    if report and report != "-" and _ending(report) not in ("html", "md"):
        return f"the name of the report must end in .html or .md; {_NOT_WRITTEN.get(_ending(report), '')}".rstrip("; ")
    if matrix and not arguments.rtm_format and _ending(matrix) in (*_NOT_WRITTEN, "xls", "xlsm", "ods", "tsv", "doc"):
        return f"the matrix cannot be written as {_ending(matrix)}; choose from {', '.join(_MATRIX_FORMATS)}"
    if matrix == "-" and _matrix_format(arguments) in ("xlsx", "reqifz"):
        return f"a matrix in {arguments.rtm_format} needs a file"
    return problem_with_the_date() if report or matrix else None


def problem_with_the_date() -> str | None:
    from statecert.report.clock import moment_of_run

    try:
        moment_of_run()
    except InputError as failure:
        return str(failure)
    return None


def documents(arguments: Namespace) -> list[tuple[str, Callable[[Session], None]]]:
    """Those asked for, each with what writes it."""
    named = zip((*outputs(arguments), arguments.json), (_matrix, _sarif, _junit, _report, _json), strict=True)
    return [(name, action) for name, action in named if name]


def _json(session: Session) -> None:
    write(session.arguments.json, session.results.to_json())


def subject_of(session: Session) -> "Subject":
    from statecert.cli.call import call_of
    from statecert.report.subject import Subject

    return Subject(session.project, session.results, call_of(session.arguments))


def _matrix(session: Session) -> None:
    from statecert.report.matrices import matrix_in

    if not session.results.systems:  # it would show every requirement as untraced, and has no place to say why
        return
    write(session.arguments.rtm_output, matrix_in(_matrix_format(session.arguments), subject_of(session)))


def sarif_of(session: Session) -> str:
    from statecert.report.sarif import sarif

    sources = session.project.sources
    return sarif(session.results, sources[0].name if sources else session.arguments.input[0])


def _sarif(session: Session) -> None:
    write(session.arguments.sarif, sarif_of(session))


def _junit(session: Session) -> None:
    from statecert.report.junit import junit

    write(session.arguments.junit, junit(session.results))


def _report(session: Session) -> None:
    from statecert.report.assembly import audit_report
    from statecert.report.pages import as_html, as_markdown

    name, document = session.arguments.report, audit_report(subject_of(session))
    if _ending(name) == "html":
        write(name, as_html(document))
        return
    folder = None if name == "-" else Path(name).with_suffix(".figures")
    text, pictures = as_markdown(document, folder.name if folder else None)
    if folder:
        _write_pictures(folder, pictures)
    write(name, text)


def _write_pictures(folder: Path, pictures: Mapping[str, str]) -> None:
    """An earlier run's counterexample must not stay among this run's pictures."""
    try:
        if pictures:
            folder.mkdir(exist_ok=True)
        for old in folder.glob("figure-*.svg"):
            if re.fullmatch(r"figure-\d+\.svg", old.name) and old.name not in pictures:
                old.unlink()
    except OSError as failure:
        raise error(Code.E_IO, f"cannot write the pictures to {folder}: {failure.strerror}") from None
    for name, picture in pictures.items():
        write(str(folder / name), picture)
