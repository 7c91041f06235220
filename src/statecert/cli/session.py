"""What the actions of one call share."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace

from statecert.api import Model
from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.cli.progress import ProgressLine
from statecert.cli.style import Style
from statecert.model.system import Project
from statecert.results.outcome import Results
from statecert.runtime.tasks import TOO_DEEP

Action = Callable[["Session"], object]


class Session:
    def __init__(self, arguments: Namespace, project: Project, owns_stdout: bool, started: float) -> None:
        self.started = started  # a time of `monotonic`
        self.arguments, self.project, self.model = arguments, project, Model(project)
        self.stream = sys.stdout if owns_stdout else sys.stderr
        self.style = Style(self.stream)
        self.results = Results.of(project)
        self.lines: list[str] = []  # printed once every file is written
        self.failures: list[str] = []  # why the flags make it exit 1, whatever the verdicts

    def attempt(self, action: Action) -> bool:
        try:
            action(self)
        except InputError as failure:
            self.note(failure.diagnostics)
        except RecursionError:
            self.note([TOO_DEEP])
        except MemoryError:
            self.note([Diagnostic(Code.E_LIMIT, "memory ran out")])
        else:
            return True
        return False

    def progress(self) -> ProgressLine:
        return ProgressLine(sys.stderr, holds_data=self.arguments.diagnostics in ("json", "sarif"))

    def note(self, diagnostics: Iterable[Diagnostic]) -> None:
        known = tuple(dict.fromkeys((*self.results.input_diagnostics, *diagnostics)))
        self.results = replace(self.results, input_diagnostics=known)
