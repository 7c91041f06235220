"""`--verify`, and the evidence that goes with it."""

from argparse import ArgumentTypeError, Namespace
from contextlib import closing
from time import monotonic

from statecert.base.diagnostics import Code
from statecert.cli import report
from statecert.cli.certificates import write_certificates
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.writing import file_name
from statecert.engines.registry import ENGINES
from statecert.verify.options import DEFAULT_TIMEOUT

_MOST_JOBS = 256


def number_in(text: str) -> float:
    """NaN, which is in no range, for what is no number: argparse would name our function in its message."""
    try:
        return float(text)
    except ValueError:
        return float("nan")


def _seconds(text: str) -> float:
    if not 0 < (seconds := number_in(text)) < 1e7:
        raise ArgumentTypeError("expected a number of seconds above 0")
    return seconds


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("expected a whole number")
    return int(text)


def _jobs(text: str) -> int:
    if not 1 <= whole_number(text) <= _MOST_JOBS:
        raise ArgumentTypeError(f"expected a number from 1 to {_MOST_JOBS}")
    return int(text)


def _percentage(text: str) -> float:
    """Both 80 and 0.8 are in use for the same score, so less than one per cent must be written 0.8%."""
    number = number_in(text.removesuffix("%"))
    if not 0 <= number <= 100:
        raise ArgumentTypeError("expected a percentage from 0 to 100")
    return 100 * number if 0 < number <= 1 and "." in text and not text.endswith("%") else number


def _engine(text: str) -> str:
    return "auto" if text.lower() == "internal" else text.lower()


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.VERIFY].add_argument
    add("-V", "--verify", "--check", action="store_true", help="run the built-in checks and decide every property")
    add("--ltl", action="append", default=[], metavar="FORMULA", help="verify one more LTL property")
    add("--ctl", action="append", default=[], metavar="FORMULA", help="verify one more CTL property")
    add("--engine", type=_engine, choices=ENGINES, default="auto", metavar="NAME", help=f"one of {', '.join(ENGINES)}")
    add("--bound", type=whole_number, metavar="K", help="the depth of bounded checks")
    add("--timeout", type=_seconds, default=DEFAULT_TIMEOUT, metavar="S", help="seconds per property (%(default)g)")
    add("--budget", type=_seconds, metavar="S", help="seconds for the whole run")
    add("--untimed", action="store_true", help="let any timer expire at any moment")
    add("-Werror", dest="werror", action="store_true", help="fail on any warning")
    add("--strict", "--strict-determinism", action="store_true", help="fail on nondeterminism")
    add("--races", "--check-races", action="store_true", help="fail on a race between regions")
    add("-j", "--jobs", type=_jobs, default=1, metavar="N", help="the number of worker processes")
    add("--cluster", metavar="ADDRESS", help="send the work to a Dask scheduler")
    add("--no-reductions", action="store_true", help="switch off the optimisations, to test them")
    add = parser.groups[Task.EVIDENCE].add_argument
    add("--certificates", type=file_name, metavar="DIR", help="write an SMT-LIB proof for each proved invariant")
    add("--mutate", action="store_true", help="see which changes to the model the properties notice")
    add("--min-mutation-score", type=_percentage, metavar="PERCENT", help="mutate, and fail below this score")
    add("--alternatives", action="store_true", help="verify again under other tools' semantics")
    add("--witnesses", action="store_true", help="print a run for each proved response, scenario and cut set")
    add("--no-explain", action="store_true", help="skip hollow parts, witnesses and needed assumptions")


def is_asked(arguments: Namespace) -> bool:
    """Whether the report is to be printed."""
    evidence = (arguments.mutate, arguments.certificates, arguments.alternatives, arguments.witnesses)
    has_formulas = (arguments.ltl or arguments.ctl) and not arguments.export
    return bool(
        arguments.verify
        or arguments.cut_sets
        or any(evidence)
        or has_formulas
        or arguments.min_mutation_score is not None
    )


def run(session: Session) -> None:
    arguments, earlier = session.arguments, session.results.input_diagnostics
    has_faults = any(each.faults for each in session.project.systems)
    with closing(session.progress()) as progress:
        session.results = session.model.verify(
            engine=arguments.engine,
            bound=arguments.bound,
            timeout=arguments.timeout,
            explain=not arguments.no_explain,
            certificates=bool(arguments.certificates),
            mutate=arguments.mutate or arguments.min_mutation_score is not None,
            alternatives=arguments.alternatives,
            reductions=not arguments.no_reductions,
            jobs=arguments.jobs,
            cluster=arguments.cluster,
            budget=arguments.budget and max(0, arguments.budget - (monotonic() - session.started)),
            cut_sets=bool(arguments.seeks_cut_sets or (has_faults and (arguments.report or arguments.baseline))),
            max_order=arguments.max_order,
            mission_hours=arguments.mission_time,
            on_progress=progress.show,
            on_verdict=progress.verdict,
        )
    session.note(earlier)
    for system in session.results.systems:
        if arguments.verify and arguments.json != "-":
            session.lines += report.system_lines(system, session.style, arguments.witnesses)
        if system.mutation_score is not None and system.mutation_score < (arguments.min_mutation_score or 0):
            session.failures.append(f"the mutation score of {system.name} is below {arguments.min_mutation_score:g}%")
    if arguments.certificates:
        session.lines += write_certificates(session.results, arguments.certificates, session.style)


def apply_gates(session: Session) -> None:
    arguments, results = session.arguments, session.results
    codes = {each.code for each in results.diagnostics if not results.waiver_of(each)}
    gates = (
        ("-Werror", arguments.werror and any(code.severity == "warning" for code in codes)),
        ("--strict", arguments.strict and Code.W_NONDETERMINISM in codes),
        ("--races", arguments.races and Code.W_REGION_RACE in codes),
    )
    session.failures += [f"{flag} forbids a warning" for flag, is_tripped in gates if is_tripped]
