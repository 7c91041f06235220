"""Runs NuSMV or nuXmv on named specifications, and trusts only output that it knows."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from statecert.base.diagnostics import Code, error
from statecert.engines.base import Deadline
from statecert.engines.nuxmv.trace import is_trace_line
from statecert.export.identifiers import one_line

_PROGRAMS = ("nuXmv", "nuxmv", "NuSMV", "nusmv")
_END = "statecert-end-of "  # the script echoes it with a name, which ties each verdict to its specification
_BUILT = "0"  # no specification has this name
_VERDICT = re.compile(r"-- (?:LTL )?(?:specification|invariant) .* is (true|false|unknown)")
_PROGRESS = re.compile(r"-- no (?:proof or )?counterexample found with bound \d+")
_CLUSTER = 20_000  # BDD nodes; NuSMV's 1,000 splits the relation so finely that checks can take 30 times as long
_LONGEST_QUOTE = 200
_LONGEST_WAIT = 1e6  # seconds; a much larger timeout overflows in some system calls


@dataclass(frozen=True)
class Input:
    text: str
    order: Sequence[str]  # of the variables, if the checker is not to choose it


@dataclass(frozen=True)
class Report:
    """What the checker said of one specification."""

    holds: bool | None
    reason: str | None = None
    trace: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Output:
    sections: Mapping[str, list[str]]  # the lines before each end mark
    complaint: str | None  # a reason to trust none of them
    timed_out: bool


@dataclass(frozen=True)
class Checker:
    path: str
    name: str

    @property
    def is_nuxmv(self) -> bool:
        return self.name.lower() == "nuxmv"

    def check(self, model: Input, setup: str, commands: Mapping[str, str], seconds: float) -> dict[str, Report]:
        """Runs the command for each name. They share one process until it fails or runs out of time."""
        reports: dict[str, Report] = {}
        batches = [list(commands)]
        while batches:
            names = batches.pop()
            output = self._run(model, setup, {name: commands[name] for name in names}, seconds)
            finished = [name for name in names if name in output.sections]
            rest = [name for name in names if name not in output.sections]
            is_built = _BUILT in output.sections
            if output.complaint and is_built and rest and len(names) > 1 and not output.timed_out:
                batches += [[name] for name in names]  # so that one that crashes does not take the others along
            elif output.complaint or not is_built:
                reports |= dict.fromkeys(names, Report(None, output.complaint or Deadline(seconds).reason))
            else:
                reports |= {name: self._report(output.sections[name]) for name in finished}
                if not finished:  # only the first has had all its time
                    reports[rest.pop(0)] = Report(None, Deadline(seconds).reason)
                batches += [rest] if rest else []
        return reports

    def _run(self, model: Input, setup: str, commands: Mapping[str, str], seconds: float) -> _Output:
        script = ["set on_failure_script_quits 1", "unset traces_show_defines", f"set conj_part_threshold {_CLUSTER}"]
        script += ["set input_order_file order"] if model.order else []
        for name, command in {_BUILT: setup, **commands}.items():
            script += [command, f"echo {_END}{name}"]
        try:
            with tempfile.TemporaryDirectory(prefix="statecert-") as scratch:
                folder = Path(scratch)
                (folder / "model.smv").write_text(model.text, encoding="utf-8")
                (folder / "order").write_text("".join(f"{each}\n" for each in model.order), encoding="utf-8")
                (folder / "script").write_text("\n".join([*script, "quit\n"]), encoding="utf-8")
                status = _call([self.path, "-s", "-source", "script", "model.smv"], folder, seconds)
                out, err = ((folder / each).read_text("utf-8", "replace") for each in ("out", "err"))
        except OSError as problem:
            raise error(Code.E_IO, f"cannot run {self.path}: {problem.strerror}") from problem
        sections, leftover = _split(out)
        noise = [*_lines(err), *(line for line in sections.get(_BUILT, ()) if not line.startswith("*** "))]
        complaint = None
        if status:
            complaint = f"{self.name} ended with status {status}{_quoted(noise or leftover[-1:])}"
        elif noise:
            complaint = f"{self.name} warned{_quoted(noise)}"
        elif status == 0 and (leftover or list(sections) != [_BUILT, *commands]):
            complaint = f"{self.name} gave unexpected output{_quoted(leftover)}"
        return _Output(sections, complaint, timed_out=status is None)

    def _report(self, lines: list[str]) -> Report:
        verdicts = [match[1] for match in map(_VERDICT.fullmatch, lines) if match]
        others = [line for line in lines if not _VERDICT.fullmatch(line) and not _PROGRESS.fullmatch(line)]
        if verdicts == ["false"] and all(map(is_trace_line, others)):
            return Report(False, trace=tuple(others))
        if verdicts == ["true"] and not others:
            return Report(True)
        if verdicts in (["unknown"], []) and lines and not others:
            return Report(None, f"{self.name} reached its bound with neither a proof nor a counterexample")
        strange = [line for line in others if not is_trace_line(line)]
        return Report(None, f"{self.name} gave unexpected output{_quoted(strange or lines)}")


def find_checker() -> Checker:
    for name in _PROGRAMS:
        if path := shutil.which(name):
            return Checker(str(Path(path).absolute()), name)
    raise error(
        Code.E_IO,
        "--engine nuxmv needs nuXmv or NuSMV, and neither is on PATH",
        help="add the folder that holds one of them to PATH, or leave out --engine to use the built-in engines",
    )


def _call(arguments: Sequence[str], folder: Path, seconds: float) -> int | None:
    """The exit status, or none if time ran out. Output goes to the files `out` and `err`."""
    seconds = min(seconds, _LONGEST_WAIT)
    with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
            preexec_fn=_processor_limit(seconds),
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            if sys.platform == "win32":
                process.kill()
            else:  # the program on PATH is often a script that starts the real one
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _processor_limit(seconds: float) -> Callable[[], None] | None:
    """Ends the checker even if this process is killed before it can."""
    if sys.platform == "win32":
        return None
    import resource

    present, _ = resource.getrlimit(resource.RLIMIT_CPU)
    limit = int(seconds) + 2 if present == resource.RLIM_INFINITY else min(int(seconds) + 2, present)
    return partial(resource.setrlimit, resource.RLIMIT_CPU, (limit, limit))


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line.strip("*")]


def _split(text: str) -> tuple[dict[str, list[str]], list[str]]:
    sections: dict[str, list[str]] = {}
    pending: list[str] = []
    for line in _lines(text if text.endswith("\n") else text.rpartition("\n")[0]):  # a kill can cut a line short
        if line.startswith(_END) and line.removeprefix(_END) not in sections:
            sections[line.removeprefix(_END)], pending = pending, []
        else:
            pending.append(line)
    return sections, pending


def _quoted(lines: Sequence[str]) -> str:
    text = one_line(" ".join(line.strip("* ") for line in lines))
    return f": {text[:_LONGEST_QUOTE]}" if text else ""
