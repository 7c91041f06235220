"""`--monitor`."""

from argparse import ArgumentTypeError, Namespace

from statecert.base.diagnostics import Code, Diagnostic
from statecert.cli import simulation
from statecert.cli.groups import Parser, Task
from statecert.cli.sequences import forget_the_lack_of_a_design
from statecert.cli.session import Session
from statecert.cli.verifying import number_in
from statecert.model.text import counted

_COLOURS = {0: "green", 1: "red", 3: "yellow"}


def _milliseconds(text: str) -> float:
    if not 0 <= (amount := number_in(text)) < 1e15:
        raise ArgumentTypeError("expected a number of milliseconds, at least 0")
    return amount


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.RUN].add_argument
    add("--monitor", metavar="LOG", help="check a log of JSON lines against a model or protocol; - is standard input")
    add("--tolerance-ms", type=_milliseconds, metavar="N", help="how early or late a timer may be in that log")
    parser.set_defaults(other_inputs=(*parser.get_default("other_inputs"), "monitor"))


def is_asked(arguments: Namespace) -> bool:
    return arguments.monitor is not None


def outputs(arguments: Namespace) -> list[str | None]:
    return []


def problem_with(arguments: Namespace) -> str | None:
    if arguments.tolerance_ms is not None and not is_asked(arguments):
        return "--tolerance-ms needs --monitor LOG"
    has_script = simulation.is_asked(arguments) and (arguments.trace or "-") == "-"
    if arguments.monitor == "-" and ("-" in arguments.input or has_script):
        return "only one input can come from standard input; name a file for the log"
    return None


def run(session: Session) -> None:
    arguments, style = session.arguments, session.style
    forget_the_lack_of_a_design(session)
    result = session.model.monitor(arguments.monitor, tolerance_ms=arguments.tolerance_ms or 0)
    log = "<stdin>" if arguments.monitor == "-" else arguments.monitor
    finding = f"{log}:{result.line}: {result.message}" if result.line else f"{log}: {result.message}"
    lines = [f"{counted(result.entries, 'entry', 'entries')} read", *result.notes]
    lines += [f"monitored: {', '.join(result.monitored)}"] if result.monitored else []
    lines += [f"not monitored: {name}: {reason}" for name, reason in result.not_monitored.items()]
    session.lines.append(style(result.outcome.upper(), _COLOURS[result.exit_code]) + style(f": {finding}"))
    session.lines += [style(f"  {each}") for each in lines]
    if result.exit_code == 1:
        session.failures.append(finding)
    elif result.exit_code:
        session.note([Diagnostic(Code.W_UNDECIDED, f"It is not decided whether the log conforms: {finding}.")])
