"""`--export`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from statecert.api import export_of
from statecert.base.diagnostics import Code, error
from statecert.cli.groups import Parser, Task
from statecert.cli.sequences import forget_the_lack_of_a_design
from statecert.cli.session import Session
from statecert.cli.writing import file_name, write
from statecert.export.formats import FORMATS, Export


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.RUN].add_argument
    add("-e", "--export", type=str.lower, metavar="FORMAT", help=f"write the model as {', '.join(FORMATS)}")
    add("-o", "--output", type=file_name, metavar="FILE", help="where the export goes; standard output by default")
    add("--check-generated", action="store_true", help="write nothing, and fail if that file is out of date")


def is_asked(arguments: Namespace) -> bool:
    return bool(arguments.export)


def outputs(arguments: Namespace) -> list[str | None]:
    if not arguments.export or arguments.check_generated:
        return []
    path = _file_of(arguments)
    return [arguments.output or "-", str(path.with_suffix(".cfg")) if path and arguments.export == "tla" else None]


def _file_of(arguments: Namespace) -> Path | None:
    """None for a stream, such as /dev/stdout, beside which no second file belongs."""
    path = Path(arguments.output or "-")
    with suppress(OSError):  # the check of the destinations says what is wrong
        if not path.name or path.is_char_device() or path.is_fifo():
            return None
    return None if arguments.output in (None, "-") else path


def problem_with(arguments: Namespace) -> str | None:
    if arguments.export and arguments.export not in FORMATS:
        return f"the export format {arguments.export} is not offered; choose from {', '.join(FORMATS)}"
    if arguments.output and not arguments.export:
        return "-o names the file for --export; give the format too, as in --export smv"
    if arguments.check_generated and _file_of(arguments) is None:
        return "--check-generated needs --export FORMAT and -o FILE"
    return None


def run(session: Session) -> None:
    if session.arguments.export != "openpsa":  # which needs the results
        path = _file_of(session.arguments)
        forget_the_lack_of_a_design(session)
        deliver(session, export_of(session.project, session.arguments.export, path.stem if path else None))


def deliver(session: Session, made: Export) -> None:
    arguments = session.arguments
    path = _file_of(arguments)
    session.note(made.warnings)
    if path is None:
        write(arguments.output or "-", made.text)
        return
    files = {path: made.text} | {path.with_suffix(ending): text for ending, text in made.companions}
    for each, text in files.items():
        if arguments.check_generated:
            _check(session, each, text)
        else:
            write(str(each), text)


def _check(session: Session, path: Path, text: str) -> None:
    try:
        state = "up to date" if path.read_text(encoding="utf-8-sig", errors="replace") == text else "out of date"
    except FileNotFoundError:
        state = "missing"
    except OSError as failure:
        raise error(Code.E_IO, f"cannot read {path}: {failure.strerror}") from None
    advice = "" if state == "up to date" else "; run the same command without --check-generated"
    session.lines.append(session.style(f"{path} is {state}{advice}"))
    session.failures += [f"{path} is {state}"] if advice else []
