"""`--generate-tests`."""

from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from statecert.api import only_system
from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.writing import write
from statecert.model.text import counted
from statecert.verify.options import VerifyOptions

_INDEXES = ("index.txt", "index.json")


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.RUN].add_argument
    add("--generate-tests", metavar="DIR", help="write scripts that cover every transition, and each guard by MC/DC")


def is_asked(arguments: Namespace) -> bool:
    return arguments.generate_tests is not None


def outputs(arguments: Namespace) -> list[str | None]:
    """Only in a folder that is there can another output take these names."""
    with suppress(OSError):  # the run says what is wrong with the folder
        if arguments.generate_tests and Path(arguments.generate_tests).is_dir():
            return [str(Path(arguments.generate_tests, each)) for each in _INDEXES]
    return []


def problem_with(arguments: Namespace) -> str | None:
    return "--generate-tests needs the name of a folder" if arguments.generate_tests in ("", "-") else None


def run(session: Session) -> None:
    from statecert.testgen.index import CRITERION, MARK, Index
    from statecert.testgen.suite import suite_for
    from statecert.transform.faults import without_faults

    arguments, system = session.arguments, without_faults(only_system(session.project, "given tests"))
    folder, style = Path(arguments.generate_tests), session.style
    earlier = _earlier_files(folder, MARK[2:])
    options = VerifyOptions(bound=arguments.bound, timeout=arguments.timeout, reductions=not arguments.no_reductions)
    with closing(session.progress()) as progress:
        suite = suite_for(system, options, progress.show)
    index = Index(suite)
    files = index.files()
    for name, text in files.items():
        write(str(folder / name), text)
    for stale in (each for each in earlier if each.name not in files):
        try:
            stale.unlink(missing_ok=True)
        except OSError as failure:
            raise error(Code.E_IO, f"cannot remove the outdated {stale}: {failure.strerror}") from None
    title = style("Tests", "bold") + style(f": {counted(len(suite.scripts), 'script')} in {folder}, for {CRITERION}")
    session.lines += [title, *(style(f"  {line}") for line in (*index.summary(), f"See {folder / 'index.txt'}"))]
    undecided = [each for each in suite.targets if each in suite.undecided]
    for reason, first in {suite.undecided[each]: each for each in reversed(undecided)}.items():
        count = sum(suite.undecided[each] == reason for each in undecided)
        message = f'No test was written for {counted(count, "goal")}, such as "{index.goal(first)}": {reason}.'
        session.note([Diagnostic(Code.W_UNDECIDED, message, first.transition.span)])


def _earlier_files(folder: Path, mark: str) -> list[Path]:
    """Makes the folder. A file that has a name of ours, and that we did not write, must not be lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        found = sorted(each for pattern in ("test_[0-9][0-9][0-9]*.trace", *_INDEXES) for each in folder.glob(pattern))
        found = [each for each in found if each.stem == "index" or each.stem.removeprefix("test_").isdecimal()]
        for each in found:
            with each.open("rb") as file:
                if mark.encode() not in file.read(200):
                    raise error(Code.E_IO, f"{each} was not written by statecert", help="name another folder")
    except OSError as failure:
        raise error(Code.E_IO, f"cannot use the folder {folder}: {failure.strerror}") from None
    return found
