"""The outcome of a verification."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING

from statecert.base.diagnostics import Diagnostic
from statecert.requirements.matrix import RequirementResult
from statecert.verify.results import Finding, PropertyResult, SystemResult, Verdict

if TYPE_CHECKING:
    from statecert.requirements.baseline import Change
    from statecert.requirements.waivers import Waiver


@dataclass(frozen=True)
class Results:
    systems: tuple[SystemResult, ...]
    requirements: tuple[RequirementResult, ...]
    input_diagnostics: tuple[Diagnostic, ...]
    failures: tuple[str, ...] = ()  # why the flags of the call make it fail, whatever the verdicts
    waivers: tuple["Waiver", ...] = ()
    changes: tuple["Change", ...] | None = None  # none without a baseline

    @property
    def properties(self) -> tuple[PropertyResult, ...]:
        return tuple(each for system in self.systems for each in system.properties)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Those about the input, then the findings of each system."""
        return tuple(finding.diagnostic for _, finding in self.findings())

    def findings(self) -> Iterator[tuple[str | None, Finding]]:
        """Each with the name of its system."""
        yield from ((None, Finding(each)) for each in self.input_diagnostics)
        yield from ((system.name, each) for system in self.systems for each in system.findings)

    def with_waivers(self, path: str | PathLike[str]) -> "Results":
        """With the waivers of a file, which change no verdict. Raises InputError if it cannot be read."""
        from statecert.requirements.waivers import applied, read_waivers, unused_warnings

        waivers = applied(read_waivers(fspath(path)), list(self.findings()), self.systems, self.requirements)
        warnings = unused_warnings(waivers) if self.systems else []
        return replace(self, waivers=waivers, input_diagnostics=(*self.input_diagnostics, *warnings))

    def compared_with(self, path: str | PathLike[str]) -> "Results":
        """With the changes since the run whose JSON is in that file. Raises InputError if it cannot be read."""
        from statecert.requirements.baseline import changes_between, read_baseline
        from statecert.results.json_form import SCHEMA, results_json

        return replace(self, changes=changes_between(read_baseline(fspath(path), SCHEMA), results_json(self)))

    def waiver_of(self, subject: Diagnostic | str) -> "Waiver | None":
        """The waiver in force for a finding, or for the requirement with that ID."""
        return self._waived.get(_key(subject))

    @cached_property
    def _waived(self) -> "dict[int | str, Waiver]":
        return {_key(subject): each for each in reversed(self.waivers) for subject in each.waived}

    @property
    def exit_code(self) -> int:
        """2 for input that could not be read, else 1 for a violation or an error, else 3 if inconclusive, else 0."""
        codes = {each.code for each in self.diagnostics}
        if any(code.is_input_error for code in codes):
            return 2
        is_violated = any(each.verdict is Verdict.VIOLATED for each in self.properties)
        if is_violated or self.failures or any(code.severity == "error" for code in codes):
            return 1
        is_open = any(each.verdict is not Verdict.PROVED or each.vacuous for each in self.properties)
        return 3 if is_open or any(code.is_inconclusive for code in codes) else 0

    def to_json(self) -> str:
        import json

        from statecert.results.json_form import results_json

        return json.dumps(results_json(self), indent=1) + "\n"


def _key(subject: Diagnostic | str) -> int | str:
    """Findings go by identity, as two systems can have equal ones."""
    return subject if isinstance(subject, str) else id(subject)
