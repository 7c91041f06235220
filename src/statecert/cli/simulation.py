"""`--simulate`."""

from argparse import Namespace
from pathlib import Path

from statecert.api import only_system
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.writing import file_name, write
from statecert.frontend.workspace.files import read_source
from statecert.model.text import counted


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.RUN].add_argument
    add("--simulate", action="store_true", help="replay events from standard input")
    add("--trace", type=file_name, metavar="FILE", help="replay the events in this file")
    add("--trace-out", type=file_name, metavar="FILE", help="write the replayed steps as JSON")
    parser.set_defaults(other_inputs=(*parser.get_default("other_inputs"), "trace"))


def is_asked(arguments: Namespace) -> bool:
    return bool(arguments.simulate or arguments.trace or arguments.trace_out)


def outputs(arguments: Namespace) -> list[str | None]:
    return [arguments.trace_out]


def problem_with(arguments: Namespace) -> str | None:
    if is_asked(arguments) and (arguments.trace or "-") == "-" and "-" in arguments.input:
        return "the model and the events cannot both come from standard input; use --trace FILE"
    return None


def run(session: Session) -> None:
    from statecert.cli.simulation_log import Log
    from statecert.simulate.naming import Names
    from statecert.simulate.playback import played

    arguments, system = session.arguments, only_system(session.project, "simulated")
    playback = played(Names(system), read_source(Path(arguments.trace or "-"), is_sysml=True))
    log, unmet = Log(playback), len(playback.failures) - playback.is_stuck
    session.lines += log.lines(session.style)
    session.failures += [f"{counted(unmet, 'expectation')} not met"] if unmet else []
    session.failures += ["the simulation is stuck"] if playback.is_stuck else []
    if arguments.trace_out:
        write(arguments.trace_out, log.json())
