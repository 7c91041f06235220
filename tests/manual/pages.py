"""Runs a page of the manual from top to bottom, in an empty folder that has the examples.

- A block that follows "`name`:" is saved under that name. If it is a `diff`, it changes that file.
- A `python` block is executed.
- Each line of an `sh` block, and each after `$` in a `console` block, is a command. So is any other that starts with
  `statecert`. It must exit with 0, or as `# exits N` says, and write its files.
- The lines after a command in a `console` block must be in its output, in that order. `...` stands for others.
- A command of `NEEDS_MORE` is skipped. Any other must be a call of statecert, and runs up to a `|`.
"""

import re
import shlex
from itertools import takewhile
from pathlib import Path

from statecert.cli.arguments import outputs_of, parse_arguments
from support.running import ROOT, command, machine

NEEDS_MORE = {
    "the project's own tools": r"^(make|pip|pytest|python|cd|\.|PATH=\S+|\.ci/\S+) |^\.ci/",
    "a cluster": r"^dask |--cluster ",
    "another checker": r"^(NuSMV|spin|\./pan|tlc|alloy|scram) |--engine nuxmv",
}
_BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_MODEL = machine(
    """entry; then Shut; state Shut; state Wide;
    //@fsm:property name=Opens req=R-1 formula="G (Shut && Open -> X Wide)"
    transition first Shut accept Open then Wide;
    transition first Wide accept Close then Shut;""",
    "item def Open; item def Close;",
)
_LIST = "ID,Text,FRETish\nR-1,It opens,\nR-2,It is shut at first,the system shall initially satisfy Shut\n"
_READERS_OWN = {"model.sysml": _MODEL, "model/door.sysml": _MODEL, "reqs.csv": _LIST}


def commands_in(language, text):
    """Each with the lines that it must print."""
    text = re.sub(r"\\\n\s*", "", text)
    if language == "console":
        return [(each[0], each[1:]) for each in map(str.splitlines, re.split(r"(?m)^\$ ", text)[1:])]
    pattern = r"(?m)^([^#\n].*)" if language == "sh" else r"(?m)^[ $-]*(statecert .*)"
    return [(each, []) for each in re.findall(pattern, text)]


def is_skipped(line):
    return any(re.search(each, line) for each in NEEDS_MORE.values())


def run_page(text, capsys):
    """In the current folder. Returns how many commands and programs were run."""
    Path("examples").symlink_to(ROOT / "examples")
    Path("model").mkdir()
    for name, content in _READERS_OWN.items():
        Path(name).write_text(content, encoding="utf-8")
    count = 0
    for name, language, block in _BLOCK.findall(text):
        if name and language not in ("sh", "console"):
            Path(name).write_text(_patched(Path(name), block) if language == "diff" else block, encoding="utf-8")
        elif language == "python":
            exec(block, {"__name__": "page"})
            count += 1
        else:
            for line, shown in commands_in(language, block):
                if not is_skipped(line):
                    _run(line, shown, capsys)
                    count += 1
    return count


def _patched(path, diff):
    text = path.read_text(encoding="utf-8")
    for hunk in diff.split("@@\n"):
        old, new = ("".join(each[1:] for each in hunk.splitlines(True) if each[0] != sign) for sign in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def _run(line, shown, capsys):
    program, *words = takewhile("|".__ne__, shlex.split(line, comments=True))
    assert program == "statecert", f"{line}: if it cannot run here, add it to NEEDS_MORE"
    capsys.readouterr()
    code, printed = command(capsys, *words)
    assert code == int(found[1] if (found := re.search(r"# exits (\d)", line)) else 0), f"{line}\n{printed}"
    assert all(each == "-" or Path(each).exists() for each in outputs_of(parse_arguments(words))), line
    rest = printed
    for each in (each for each in shown if each.strip() not in ("", "...")):
        assert each in rest, f"{line}\n{printed}"
        rest = rest.partition(each)[2]
