"""NuSMV for the tests that need it, and the systems to give it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from statecert.frontend.project import load_project
from statecert.model.system import System

_INSTALLED = Path(__file__).resolve().parents[2] / ".ci" / "tools" / "bin"


def require_nusmv() -> Path:
    """From PATH, or from where `.ci/install-nusmv` puts it by default."""
    found = shutil.which("NuSMV") or shutil.which("NuSMV", path=_INSTALLED)
    if found:
        return Path(found)
    missing = "NuSMV is not on PATH; .ci/install-nusmv installs it"
    if os.environ.get("CI"):
        pytest.fail(missing)
    pytest.skip(missing)


def system_of(text: str, folder: Path) -> System:
    path = folder / "model.sysml"
    path.write_text(text, encoding="utf-8")
    project = load_project([path])
    assert not project.has_errors, project.diagnostics
    (system,) = project.systems
    return system


def batch_verdicts(smv: str, folder: Path) -> list[bool]:
    """As a user would get them, by `NuSMV model.smv`: those of CTL, then LTL, then invariants."""
    path = folder / "model.smv"
    path.write_text(smv, encoding="utf-8")
    run = subprocess.run([require_nusmv(), path], capture_output=True, text=True, timeout=120, check=False)
    assert (run.returncode, run.stderr) == (0, "")
    return [word == "true" for word in re.findall(r"^-- \w+ .* is (true|false)$", run.stdout, re.MULTILINE)]
