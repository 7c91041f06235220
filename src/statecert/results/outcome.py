"""The outcome of a verification."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING

from statecert.base.diagnostics import Code, Diagnostic
from statecert.model.system import Project
from statecert.model.text import counted
from statecert.requirements.matrix import RequirementResult, Status
from statecert.verify.results import Finding, PropertyResult, SystemResult, Verdict

if TYPE_CHECKING:
    from statecert.model.topology import Topology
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
    files: tuple[str, ...] = ()  # that were read for the model
    passed_over: tuple[tuple[str, str], ...] = ()  # the other files in its folders, each with the reason
    left_out: tuple[tuple[str, str], ...] = ()  # the system and the ID of each property that --only leaves out
    topologies: tuple["Topology", ...] = ()

    @staticmethod
    def of(
        project: Project, systems: tuple[SystemResult, ...] = (), requirements: tuple[RequirementResult, ...] = ()
    ) -> "Results":
        files = tuple(each.name for each in project.sources)
        found = Results(systems, requirements, project.diagnostics, files=files, passed_over=project.passed_over)
        return replace(found, left_out=project.left_out, topologies=project.topologies)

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
        from statecert.requirements.waivers import read_waivers

        return self._waived_by(read_waivers(fspath(path)))

    def _waived_by(self, waivers: "tuple[Waiver, ...]") -> "Results":
        from statecert.requirements.waivers import applied, unused_warnings

        others = tuple(each for each in self.input_diagnostics if each.code is not Code.W_UNUSED_WAIVER)
        findings = list(replace(self, input_diagnostics=others).findings())
        waivers = applied(waivers, findings, self.systems, self.requirements, self.changes or ())
        warnings = unused_warnings(waivers) if self.systems and not self.left_out else []
        return replace(self, waivers=waivers, input_diagnostics=(*others, *warnings))

    def compared_with(self, path: str | PathLike[str]) -> "Results":
        """With the changes since the run whose JSON is in that file. Raises InputError if it cannot be read."""
        from statecert.requirements.baseline import changes_between, read_baseline
        from statecert.results.json_form import SCHEMA, results_json

        baseline = read_baseline(fspath(path), SCHEMA)
        compared = replace(self, changes=changes_between(baseline, results_json(self)))
        if not self.waivers:
            return compared
        waived = compared._waived_by(self.waivers)  # a waiver that a change has given a use is no longer a finding
        return replace(waived, changes=changes_between(baseline, results_json(waived)))

    def audit_failures(self) -> Iterator[str]:
        """Why `--req-audit` fails."""
        if not self.requirements:
            yield "there is no requirement to audit"
        if any(row.status is not Status.PASSED and not self.waiver_of(row.id) for row in self.requirements):
            yield "not every requirement is passed"
        if any(each.code is Code.W_ROW_WITHOUT_ID and not self.waiver_of(each) for each in self.input_diagnostics):
            yield "part of a requirement list is left out"
        changes = [each for each in self.changes or () if each.needs_review and not self.waiver_of(each)]
        if suspect := sum(each.kind == "suspect" for each in changes):
            yield f"{counted(suspect, 'requirement is', 'requirements are')} suspect since the baseline"
        if gone := len(changes) - suspect:
            yield f"{counted(gone, 'proof')} of the baseline {'is' if gone == 1 else 'are'} gone"

    def waiver_of(self, subject: "Diagnostic | Change | str") -> "Waiver | None":
        """The waiver in force for a finding, for a change, or for the status of the requirement with that ID."""
        return self._waived.get(_key(subject))

    @cached_property
    def _waived(self) -> "dict[object, Waiver]":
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


def _key(subject: "Diagnostic | Change | str") -> object:
    """Findings go by identity, as two systems can have equal ones."""
    return id(subject) if isinstance(subject, Diagnostic) else subject
