"""Runs the command in this process, in the current folder."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from statecert.cli.main import main

DATA = Path(__file__).parent
EXAMPLES = DATA.parents[2] / "examples"
DOOR = (DATA / "door.sysml").read_text(encoding="utf-8")
FAULTY_DOOR = DOOR.replace("limit : Integer = 3", "limit : Integer = 30")
HOSTILE = '=1+1 <script>alert("x")</script> | *a* `b` [c](d) &amp; \\ {{ e }}'


class Outcome(NamedTuple):
    code: int
    out: str
    err: str
    results: dict[str, Any]

    @property
    def requirements(self) -> dict[str, dict[str, Any]]:
        return {each["id"]: each for each in self.results["requirements"]}

    @property
    def findings(self) -> list[str]:
        return [each["name"] for each in self.results["diagnostics"]]


def run(*words: str, model: str = DOOR) -> Outcome:
    Path("model.sysml").write_text(model, encoding="utf-8")
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = main(["model.sysml", "--json", "results.json", *words])
    written = Path("results.json")
    return Outcome(code, out.getvalue(), err.getvalue(), json.loads(read("results.json")) if written.exists() else {})


def read(name: str) -> str:
    return Path(name).read_text(encoding="utf-8")


def write(name: str, content: str | bytes) -> str:
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
