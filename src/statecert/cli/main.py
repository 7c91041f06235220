"""The `statecert` command."""

import gc
import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from statecert.api import needing_no_design, read_project, room_to_recurse, with_only
from statecert.base.diagnostics import Diagnostic, InputError
from statecert.cli import auditing, messages, omissions, report, reporting, verifying
from statecert.cli.arguments import AFTER_VERIFYING, BEFORE_VERIFYING, needs_no_model, outputs_of, parse_arguments
from statecert.cli.process import interruptible, prepare_streams, send
from statecert.cli.session import Action, Session
from statecert.cli.style import Style, printable
from statecert.cli.writing import check_destinations, is_stream
from statecert.frontend.project import LoadOptions
from statecert.frontend.workspace.files import model_files

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # a run makes many objects that stay, and few cycles


def main(words: Sequence[str] | None = None) -> int:
    started, closed = monotonic(), prepare_streams()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with interruptible(), room_to_recurse():
            return _run(_parsed(sys.argv[1:] if words is None else words, closed), closed, started)
    except KeyboardInterrupt:
        last_words("statecert: interrupted\n")
        return INTERRUPTED
    except InputError as failure:
        last_words(messages.formatted(failure.diagnostics, "text", Style(sys.stderr)))
        return 2


def last_words(text: str) -> None:
    with suppress(InputError):
        send(sys.stderr, text)


def _parsed(words: Sequence[str], closed: list[Diagnostic]) -> Namespace:
    """argparse prints the help and its errors itself, and hides it if it cannot."""
    out, err = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            return parse_arguments(words)
    except SystemExit:
        last_words(err.getvalue())
        send(sys.stdout, out.getvalue())
        if closed:
            raise InputError(*closed) from None
        raise


def _run(arguments: Namespace, closed: list[Diagnostic], started: float) -> int:
    options = LoadOptions(
        arguments.import_dir,
        arguments.top,
        arguments.initial,
        arguments.ltl,
        arguments.ctl,
        arguments.untimed,
        arguments.ordered,
        format=arguments.format,
        topology=arguments.topology,
    )
    lists = arguments.requirements, arguments.requirements_columns, arguments.requirements_encoding
    project = with_only(read_project(arguments.input, options, *lists), arguments.only)
    project = needing_no_design(project) if needs_no_model(arguments) else project
    session = Session(arguments, project, "-" not in outputs_of(arguments), started)
    session.note(closed)
    can_write = session.attempt(_check_destinations) and not closed
    later = [action.run for action in AFTER_VERIFYING if action.is_asked(arguments)]
    has_gate = arguments.werror or arguments.strict or arguments.races
    verifies = bool(arguments.verify or arguments.json or has_gate or later or reporting.is_asked(arguments))
    verifies &= not needs_no_model(arguments)
    earlier = [_list] * arguments.list_machines + [each.run for each in BEFORE_VERIFYING if each.is_asked(arguments)]
    checks = (*[verifying.run] * verifies, auditing.apply_waivers, auditing.compare, verifying.apply_gates)
    for action in (*earlier, *checks, *later) if can_write else ():
        session.attempt(action)
    session.results = replace(session.results, failures=tuple(session.failures))
    # An earlier result must not stay behind because another output has a mistyped path.
    documents = [
        (name, action)
        for name, action in reporting.documents(arguments)
        if can_write or session.attempt(partial(_check_destinations, only=name))
    ]
    _publish(session, documents)
    return session.results.exit_code


def _publish(session: Session, documents: Sequence[tuple[str, Action]]) -> None:
    """A write that fails changes the outcome, so the files that tell it are written again. Streams go last."""
    files = {name: action for name, action in documents if not is_stream(name)}
    streams = [action for name, action in documents if is_stream(name)]
    _write_files(session, files, set())
    for action in (*streams, _print_messages, _print_report):
        known = session.results.input_diagnostics
        if not session.attempt(action):
            _write_files(session, files, set(files))
            if action is _print_report:
                last_words(
                    messages.formatted(session.results.input_diagnostics[len(known) :], "text", Style(sys.stderr))
                )


def _write_files(session: Session, files: dict[str, Action], written: set[str]) -> None:
    """Drops those that fail from `files`."""
    for name, action in files.items():
        if not session.attempt(action):
            del files[name]
            if name in written:  # by this run, with an outcome that no longer holds
                with suppress(OSError):
                    Path(os.path.realpath(name)).unlink()
            _write_files(session, files, written)
            return
        written.add(name)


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


def _print_messages(session: Session) -> None:
    arguments, results = session.arguments, session.results
    shown = results.diagnostics
    if arguments.diagnostics == "text":  # the report has the findings
        errors = [each for each in shown if each.code.severity == "error" and not arguments.verify]
        shown = tuple(dict.fromkeys((*results.input_diagnostics, *errors)))
    if arguments.diagnostics in ("github", "sarif"):
        is_sarif = arguments.diagnostics == "sarif"
        send(sys.stderr, reporting.sarif_of(session) if is_sarif else messages.annotations(results))
    else:
        send(sys.stderr, messages.formatted(shown, arguments.diagnostics, Style(sys.stderr)))


def _print_report(session: Session) -> None:
    results = session.results
    if results.systems and session.arguments.json != "-":
        session.lines += (*auditing.waiver_lines(session), *omissions.lines(session))
        remarks = (*omissions.caveats(session), *auditing.caveats(session))
        session.lines.append(report.summary_line(results, remarks, session.style))
    send(session.stream, "".join(f"{line}\n" for line in session.lines))
