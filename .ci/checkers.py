"""Runs SPIN, TLC and Alloy on the exports, as docs/checkers.md tells users to. For cross-check and the tests."""

import json
import os
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from statecert.export.alloy.file import Writer
from statecert.export.alloy.model import STEPS, AlloyModel
from statecert.export.explicit.model import ExplicitModel
from statecert.export.explicit.observer import NO_RUN
from statecert.export.formats import Request
from statecert.export.promela import file as promela
from statecert.export.tla import file as tla
from statecert.model.system import Project, System


class CheckerError(Exception):
    """The checker gave no verdict."""


class OutOfRangeError(CheckerError):
    """A variable left the range that the export gave it."""


class Checker(ABC):
    model: ExplicitModel

    def __init__(self, folder: Path, seconds: float) -> None:
        self._folder, self._seconds = folder, seconds

    @property
    def names(self) -> dict[str, str]:
        """The export's name for each property ID that it has."""
        return {each.claim.id: each.name for each in self.model.observer.checks if each.claim}

    @abstractmethod
    def holds(self, name: str) -> bool: ...

    @abstractmethod
    def count(self) -> int | None:
        """The reachable states, unless the encoding has others than statecert counts."""

    def all_hold(self, names: Sequence[str]) -> bool:
        return all(map(self.holds, names))

    def has_a_run(self) -> bool:
        return not self.holds(NO_RUN)

    def _run(self, *command: str) -> str:
        environment = os.environ | {"TMPDIR": str(self._folder)}  # TLC unpacks its standard modules there
        run = subprocess.run(
            command, cwd=self._folder, env=environment, capture_output=True, timeout=self._seconds, check=False
        )
        return (run.stdout + run.stderr).decode(errors="replace")


class Spin(Checker):
    def __init__(self, system: System, project: Project, folder: Path, seconds: float) -> None:
        super().__init__(folder, seconds)
        self.model = promela.model_of(system)
        (folder / "model.pml").write_text(promela.export(Request(system, project)).text, encoding="utf-8")

    def _pan(self, program: str, defines: Sequence[str], *flags: str) -> str:
        if not (self._folder / program).exists():
            said = self._run("spin", *defines, "-o2", "-a", "model.pml")
            said += self._run("gcc", "-w", "-DNOREDUCE", "-DVECTORSZ=8192", *defines, "-o", program, "pan.c")
            if re.search(r"error|warning", said, re.IGNORECASE) or not (self._folder / program).exists():
                raise CheckerError(said[-600:])
        for depth, hash_bits in ((50_000, 18), (10_000_000, 22)):  # a large stack takes longer than most searches
            said = self._run(f"./{program}", "-b", "-n", f"-m{depth}", f"-w{hash_bits}", *flags)
            if "depth limit reached" not in said:
                break
        return said

    @staticmethod
    def _finds_nothing(said: str) -> bool:
        if "assertion violated v_in_range" in said:
            raise OutOfRangeError(said[:200])
        if re.search(r"^pan:1: (assertion violated|acceptance cycle)", said, re.MULTILINE):
            return False
        if "errors: 0" not in said or re.search(r"not completed|too small|out of memory", said):
            raise CheckerError(said[:600])
        return True

    def holds(self, name: str) -> bool:
        return self._finds_nothing(self._pan("pan", [], "-a", "-N", name))

    def invariants_hold(self) -> bool:
        return self._finds_nothing(self._pan("safety", ["-DSAFETY"]))

    def count(self) -> int | None:
        if not self.model.keeps_configurations or any(each.is_for_invariant for each in self.model.observer.memories):
            return None
        said = self._pan("safety", ["-DSAFETY"], *([] if self.model.guessed else ["-A"]))
        stored = re.search(r"(\d+) states, stored", said)
        return int(stored[1]) - 1 if self._finds_nothing(said) and stored else None  # one is from before the start


class Tlc(Checker):
    def __init__(self, system: System, project: Project, folder: Path, seconds: float) -> None:
        super().__init__(folder, seconds)
        self.model = tla.model_of(system)
        made = tla.export(Request(system, project, "Model"))
        (folder / "Model.tla").write_text(made.text, encoding="utf-8")
        self._configuration = dict(made.companions)[".cfg"]

    def _check(self, names: Sequence[str]) -> tuple[bool, str]:
        checked = ", ".join(f'"{name}"' for name in names)
        configuration = re.sub(r"Checked = \{[^}]*\}", f"Checked = {{{checked}}}", self._configuration)
        (self._folder / "Model.cfg").write_text(configuration, encoding="utf-8")
        said = self._run("tlc", "-cleanup", "-fpmem", "0.02", "Model.tla")
        if "Invariant TypeOK is violated" in said:
            raise OutOfRangeError(said[-600:])
        if re.search(r"^Error: (Invariant \w+ is violated|Temporal properties were violated)", said, re.MULTILINE):
            return False, said
        if "No error has been found" not in said:
            raise CheckerError(said[max(said.find("rror") - 200, 0) :][:900])
        return True, said

    def holds(self, name: str) -> bool:
        return self._check([name])[0]

    def all_hold(self, names: Sequence[str]) -> bool:
        return not names or self._check(names)[0]

    def count(self) -> int | None:
        if not self.model.keeps_configurations:
            return None
        return int(re.findall(r"(\d+) distinct states found, 0 states left", self._check([])[1])[-1])


class Alloy:
    """It searches within a bound, so it can find a run, and cannot show that there is none."""

    def __init__(self, system: System, folder: Path, seconds: float, steps: int = STEPS) -> None:
        self._folder, self._seconds, self.steps = folder, seconds, steps
        self.model = AlloyModel(system)
        writer = Writer(self.model)
        self.names = {claim.id: writer.names[claim] for claim in self.model.commands}
        text = writer.text().replace(f"1..{STEPS} steps expect", f"1..{steps} steps expect")
        (folder / "model.als").write_text(text, encoding="utf-8")

    def runs_found(self, names: Sequence[str]) -> dict[str, bool]:
        """Whether each check has a counterexample, and each run an instance. One that takes too long is missing."""
        found: dict[str, bool] = {}
        pending = [each for each in self.names.values() if each in names]
        pending += [each for each in names if each not in pending]
        while pending:  # one start of Java does as many as it can in the time, in the order of the file
            found |= (solved := self._execute(pending))
            pending = [each for each in pending if each not in solved] if solved else pending[1:]
        return found

    def _execute(self, names: Sequence[str]) -> dict[str, bool]:
        call = ["alloy", "exec", "-f", "-s", "glucose", "-t", "none", "-c", f"{{{','.join(names)}}}", "model.als"]
        (receipt := self._folder / "model" / "receipt.json").unlink(missing_ok=True)
        with suppress(subprocess.TimeoutExpired):
            said = subprocess.run(call, cwd=self._folder, capture_output=True, text=True, timeout=self._seconds).stderr
            # Alloy's window runs no model that has a warning.
            if not receipt.exists() or re.search(r"^Warning|could not be solved|^Exception|Error:", said, re.MULTILINE):
                raise CheckerError(said[-600:])
        commands = json.loads(receipt.read_text(encoding="utf-8"))["commands"] if receipt.exists() else {}
        return {name: bool(each.get("solution")) for name, each in commands.items()}


CHECKERS: dict[str, type[Spin] | type[Tlc]] = {"spin": Spin, "tlc": Tlc}
