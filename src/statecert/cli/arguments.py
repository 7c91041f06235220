"""The command line's flags."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any, Protocol

from statecert.cli import (
    auditing,
    consistency,
    exporting,
    generating,
    messages,
    monitoring,
    reporting,
    safety,
    simulation,
    topology,
    verifying,
)
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.frontend.workspace.notations import FORMATS
from statecert.version import __version__

_DESCRIPTION = """Verifies state machines in SysML v2, SCXML, Mermaid or PlantUML.
Actions combine in one run; with none, it verifies.

examples:
  statecert -i model.sysml
  statecert -i model/ --requirements reqs.csv --req-audit --report audit.html
  statecert -i model.sysml --export svg -o model.svg"""
_EXIT_CODES = """exit codes:
  0  every property proved, none vacuous, no error
  1  a property violated, or an error found in the model's behaviour
  2  the input or the call could not be understood
  3  nothing violated, but something is bounded, unknown or vacuous"""
_CODE_GENERATION = """-t --target --lang -N --ns --namespace --package --standalone --modular --runtime-header
    --export-runtime --emit-c-abi --emit-manifest --no-thread-safe --freestanding --no-stubs --allow-diagram
    --diagram-codegen --allow-diagram-codegen --std --context --harness --emit-test-harness --export-cex-gtest"""
_SIDECARS_AND_PLUGINS = "-s --sidecar --emit-sidecar --pipe-through --load-pass-plugin --submachine-dir"
_OPTIMIZATIONS = """-O0 -O1 -O2 --no-opt --optimize --7stage --prune --prune-dead-states --no-simplify
    --no-guard-simplification --inline --inline-submachines"""


class Flags(Protocol):
    """A module with the flags of one action. It adds the names of those that give input files to `other_inputs`."""

    def add_flags(self, parser: Parser) -> None: ...

    def is_asked(self, arguments: Namespace) -> bool: ...

    def outputs(self, arguments: Namespace) -> list[str | None]: ...

    def problem_with(self, arguments: Namespace) -> str | None: ...


class CommandAction(Flags, Protocol):
    def run(self, session: Session) -> None: ...


BEFORE_VERIFYING: tuple[CommandAction, ...] = (topology, consistency, exporting, simulation, monitoring, generating)
AFTER_VERIFYING: tuple[CommandAction, ...] = (safety, auditing)
_ACTIONS: tuple[Flags, ...] = (*BEFORE_VERIFYING, *AFTER_VERIFYING, reporting)


class _NotOffered(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        parser.exit(2, f"statecert: {flag} is a flag of fsmc for {self.const}, which statecert does not offer\n")


def _parser() -> Parser:
    parser = Parser(
        prog="statecert",
        usage="statecert -i MODEL [--verify] [options]",
        description=_DESCRIPTION,
        epilog=_EXIT_CODES,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-v", "--version", action="version", version=f"statecert {__version__}")
    add = parser.groups[Task.READ].add_argument
    add("positional", nargs="*", help=SUPPRESS)
    add("-i", "--input", action="append", default=[], metavar="PATH", help="a file or a folder; - is standard input")
    add("-I", "--import-dir", action="append", default=[], metavar="DIR", help="where imports are searched")
    add("--format", "--input-format", type=str.lower, default="auto", metavar="FORMAT", help=", ".join(FORMATS))
    add("--top", "--state-def", metavar="NAME", help="take just this system")
    add("--only", action="append", default=[], metavar="ID", help="take just this property, or a requirement's")
    add("--list-machines", action="store_true", help="list the systems")
    add("--initial", action="append", default=[], metavar="STATE", help="name a missing initial state")
    add("--ordered", action="store_true", help="assume that regions, machines and actions go in the text's order")
    parser.set_defaults(other_inputs=())
    verifying.add_flags(parser)
    for action in (reporting, auditing, consistency, safety, topology, simulation, generating, monitoring, exporting):
        action.add_flags(parser)  # within a group, --help keeps this order
    parser.groups[Task.REPORT].add_argument(
        "--diagnostics",
        "--diagnostic-format",
        type=str.lower,
        choices=messages.FORMS,
        default="text",
        metavar="FORM",
        help=f"how messages go to standard error: {', '.join(messages.FORMS)}",
    )
    for flags, purpose in ((_CODE_GENERATION, "generating C or C++"), (_SIDECARS_AND_PLUGINS, "sidecars and plugins")):
        parser.add_argument(*flags.split(), action=_NotOffered, nargs="?", const=purpose, help=SUPPRESS, dest=SUPPRESS)
    parser.add_argument(*_OPTIMIZATIONS.split(), action="store_true", help=SUPPRESS)  # they change no verdict
    parser.add_argument("-p", "--pipeline", help=SUPPRESS)
    parser.add_argument("--list-machines=json", dest="list_as_json", action="store_true", help=SUPPRESS)
    return parser


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = _parser()
    arguments = parser.parse_intermixed_args(words)
    arguments.words = tuple(words)
    arguments.input += [each for each in arguments.positional if each != "verify"]
    arguments.list_machines |= arguments.list_as_json
    has_action = arguments.list_machines or any(action.is_asked(arguments) for action in _ACTIONS)
    arguments.cut_sets |= safety.is_asked(arguments) and not (arguments.fmea or arguments.export == "openpsa")
    arguments.seeks_cut_sets = safety.is_asked(arguments)
    arguments.verify = verifying.is_asked(arguments) or "verify" in arguments.positional or not has_action
    for problem in filter(None, (_problem_with(arguments), *(action.problem_with(arguments) for action in _ACTIONS))):
        parser.error(problem)
    return arguments


def outputs_of(arguments: Namespace) -> list[str]:
    return list(filter(None, (arguments.json, *(name for action in _ACTIONS for name in action.outputs(arguments)))))


def needs_no_model(arguments: Namespace) -> bool:
    """Whether the requirements are to be checked against each other, and nothing else is asked."""
    others = (action.is_asked(arguments) for action in _ACTIONS if action is not consistency)
    gates = (arguments.verify, arguments.json, arguments.list_machines, arguments.strict, arguments.races)
    return consistency.is_asked(arguments) and not any((*others, *gates))


def _problem_with(arguments: Namespace) -> str | None:
    if not arguments.input and not (arguments.requirements and needs_no_model(arguments)):
        return "name a model: statecert -i model.sysml"
    if arguments.format not in FORMATS:
        return f"the input format {arguments.format} is not offered; choose from {', '.join(FORMATS)}"
    if outputs_of(arguments).count("-") > 1:
        return "only one output can go to standard output; name a file for the others"
    return None
