"""The `statecert` command."""

import gc
import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from statecert.api import room_to_recurse
from statecert.cli import auditing, messages, report, reporting, verifying
from statecert.cli.arguments import AFTER_VERIFYING, BEFORE_VERIFYING, outputs_of, parse_arguments
from statecert.cli.session import Session
from statecert.cli.style import Style, printable
from statecert.cli.writing import check_destinations, write
from statecert.frontend.project import LoadOptions, load_project
from statecert.frontend.workspace.files import model_files

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # a run makes many objects that stay, and few cycles


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    arguments = parse_arguments(sys.argv[1:] if words is None else words)
    try:
        with room_to_recurse():
            return _run(arguments)
    except KeyboardInterrupt:
        print("statecert: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader has gone, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2


def _run(arguments: Namespace) -> int:
    options = LoadOptions(
        arguments.import_dir,
        arguments.top,
        arguments.initial,
        arguments.ltl,
        arguments.ctl,
        arguments.untimed,
        arguments.ordered,
        format=arguments.format,
    )
    project = auditing.with_requirements(load_project(arguments.input, options), arguments)
    session = Session(arguments, project, "-" not in outputs_of(arguments))
    can_write = session.attempt(_check_destinations)
    later = [action.run for action in AFTER_VERIFYING if action.is_asked(arguments)]
    has_gate = arguments.werror or arguments.strict or arguments.races
    verifies = bool(arguments.verify or arguments.json or has_gate or later or reporting.is_asked(arguments))
    earlier = [_list] * arguments.list_machines + [each.run for each in BEFORE_VERIFYING if each.is_asked(arguments)]
    checks = (*[verifying.run] * verifies, auditing.apply_waivers, verifying.apply_gates)
    for action in (*earlier, *checks, *later) if can_write else ():
        session.attempt(action)
    session.results = replace(session.results, failures=tuple(session.failures))
    if can_write:
        reporting.run(session)
    # An earlier result must not stay behind because another output has a mistyped path.
    if arguments.json and (can_write or session.attempt(partial(_check_destinations, only=arguments.json))):
        session.attempt(lambda _: write(arguments.json, session.results.to_json()))
    _print(session)
    return session.results.exit_code


def _check_destinations(session: Session, only: str | None = None) -> None:
    arguments = session.arguments
    outputs = [each for each in outputs_of(arguments) if only in (None, each)]
    if not any(outputs):
        return
    named = (*arguments.requirements, *(getattr(arguments, name) for name in arguments.other_inputs))
    # A model that could not be read is not among the sources.
    named += tuple(str(each) for name in arguments.input for each in model_files(Path(name), arguments.format))
    check_destinations(outputs, [*(source.name for source in session.project.sources), *filter(None, named)])


def _list(session: Session) -> None:
    names, arguments = session.model.systems, session.arguments
    as_json = arguments.list_as_json or arguments.diagnostics == "json"
    session.lines += [json.dumps(names)] if as_json else map(printable, names)


def _print(session: Session) -> None:
    arguments, results = session.arguments, session.results
    shown = results.diagnostics
    if arguments.diagnostics == "text":  # the report has the findings
        errors = [each for each in shown if each.code.severity == "error" and not arguments.verify]
        shown = tuple(dict.fromkeys((*results.input_diagnostics, *errors)))
    if arguments.diagnostics in ("github", "sarif"):
        is_sarif = arguments.diagnostics == "sarif"
        sys.stderr.write(reporting.sarif_of(session) if is_sarif else messages.annotations(results))
    else:
        sys.stderr.write(messages.formatted(shown, arguments.diagnostics, Style(sys.stderr)))
    if results.systems and arguments.json != "-":
        session.lines += auditing.waiver_lines(session)
        session.lines.append(report.summary_line(results, auditing.caveats(session), session.style))
    session.stream.write("".join(f"{line}\n" for line in session.lines))
    session.stream.flush()
