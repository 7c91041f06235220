"""Runs the checker on one model in each of its ways, and lists where it departs from the reference."""

import traceback
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from math import inf
from unittest.mock import patch

from differential.expected_findings import NEVER_FIRES, WITH_A_LINE
from differential.generator import is_ordered, is_untimed
from differential.reference import Reference
from differential.shortcuts import OPTIONS, SETTINGS, forced
from differential.state_graph import MOST_STEPS
from differential.variants import renamed, reordered
from statecert.base.source import Source
from statecert.engines.nuxmv.engine import run_nuxmv
from statecert.frontend.project import LoadOptions, load_project
from statecert.model.chart import Trigger
from statecert.verify.options import VerifyOptions
from statecert.verify.running import verify_system

EXPLICIT = ("states", "zones", "reduction", "reduced_zones")
WAYS = ("bdd", "unreduced", "eager", "variant", "nusmv", "bmc", "induction", "solver", *SETTINGS, *EXPLICIT)
_EXACT = VerifyOptions("bdd", explains=False)  # it owes a conclusion
_BRIEF = VerifyOptions("auto", bound=6, timeout=1.0, explains=False)  # it owes none
# Small models would never reach the shortcuts that are meant for large ones.
_AT_ONCE = {
    "space._NARROW": 0,
    "traps._WORK_BEFORE_SHARING": 0,
    "closure._NODES_PER_BIT": 0,
    "closure._MOVES_PER_STRETCH": 1,
    "closure._REPEATS_BEFORE_SQUARING": 2,
    "closure._SWEEPS_BEFORE_SQUARING": 3,
    "closure._SWEEPS_BETWEEN_COUNTDOWNS": 1,
    "cycles._LARGE": 0,
    "cycles._ROUNDS_BEFORE_RANKING": 1,
    "cycles._ROUNDS_BEFORE_SQUARING": 2,
    "layers._BEFORE_ONE_SWEEP": 0,
}
_EXPLICIT_AT_ONCE = {
    "space._SLICE": 300,
    "space._RUNS_BEFORE_COMPILING": 40,
    "space._LEAST_BEFORE_COMPILING": 5000,
    "exploration._GROWTH_BEFORE_EXTRAPOLATING": 0,
    "exploration._HULL_TO_EXACT": 10**6,
    "zone_graph._WORK_BEFORE_COUNTING_ON_TIME": (0, 0),
    "questions._FIRST_LOOK_FOR_A_CYCLE": 2,
}


class BadModelError(Exception):
    pass


@dataclass
class Report:
    tally: Counter = field(default_factory=Counter)
    disagreements: list = field(default_factory=list)  # the way, the subject and a description of each


def system_of(text):
    project = load_project(
        [Source("model.sysml", text)], LoadOptions(untimed=is_untimed(text), ordered=is_ordered(text))
    )
    if project.has_errors or len(project.systems) != 1:
        raise BadModelError("; ".join(each.message for each in project.diagnostics))
    return project.systems[0]


def compare(text, ways=WAYS, most_steps=MOST_STEPS):
    """Raises BadModelError if the text cannot be read, and TooLargeError if the reference cannot search it."""
    comparison = _Comparison(text, most_steps)
    for way in ways:
        comparison.run(way)
    return comparison.report


def _is_too_wide(result):
    """The explicit engine lists each order within a step, and says so where there are millions."""
    said = [each.reason or "" for each in result.properties] + [each.diagnostic.message for each in result.findings]
    return any("one configuration has too many steps" in each for each in said)


class _Comparison:
    def __init__(self, text, most_steps):
        self._text, self._system, self._way = text, system_of(text), None
        self._reference = Reference(self._system, most_steps)
        self.report = Report()
        self.report.tally.update(
            {
                "models": 1,
                "configurations": len(self._reference.graph.configurations),
                "properties": len(self._system.properties),
            }
        )

    def run(self, way):
        self._way = way
        try:
            self._forced() if way in SETTINGS else getattr(self, f"_{way}")()
        except Exception:
            self._expect(False, "exception", traceback.format_exc())

    def _count(self, what, amount=1):
        self.report.tally[f"{self._way}: {what}"] += amount

    def _expect(self, agrees, subject, description):
        if not agrees:
            self.report.disagreements.append((self._way, subject, description))

    def _equal(self, subject, found, expected):
        self._expect(found == expected, subject, f"got {found}, expected {expected}")

    def _verify(self, system, options, must_conclude):
        result = verify_system(system, options)
        self._count("models")
        for finding in result.findings:
            self._expect(finding.diagnostic.code.name != "W_INTERNAL", "internal error", finding.diagnostic.message)
        self._equal("properties", [each.id for each in result.properties], list(self._reference.properties))
        for each in result.properties:
            self._check_property(each, must_conclude and not _is_too_wide(result))
        self._count("too wide", _is_too_wide(result))
        return result

    def _check_property(self, found, must_conclude):
        expected, verdict = self._reference.properties[found.id], found.verdict.value
        self._count(verdict)
        allowed = expected.verdicts if must_conclude else expected.verdicts | {"bounded", "unknown"}
        if "proved" in allowed and "between ticks" in (found.reason or ""):  # the reference knows only whole ones
            self._count("open between ticks")
            allowed |= {"unknown"}
        if "proved" in allowed and verdict == "violated" and self._is_between_ticks(found):
            self._count("violated between ticks")
            return
        if not must_conclude and self._reference.checks.has_dead_ends and "unknown" in expected.verdicts:
            allowed |= {"violated"}  # a finite run stands while it is undecided whether it can go on
        self._expect(verdict in allowed, "verdict", f"{found.id} is {verdict} ({found.reason}), not {sorted(allowed)}")
        if verdict == "proved" and expected.vacuous is not None and (must_conclude or found.vacuous):
            self._count("vacuity")
            self._equal("vacuity", (found.id, found.vacuous), (found.id, expected.vacuous))
        lengths = expected.trace_lengths
        if verdict == "violated" and lengths:
            self._count("shortest traces")
            length = len(found.trace.steps) if found.trace else None
            self._expect(length in lengths, "trace", f"{found.id} has {length} steps, not {list(lengths)}")
        if verdict == "bounded" and found.bound and lengths:
            self._expect(found.bound < lengths[-1], "bound", f"{found.id} fails within {found.bound} steps")

    def _is_between_ticks(self, found):
        """Its run was replayed."""
        return bool(found.trace) and any(each.time and each.time % self._system.tick for each in found.trace.steps)

    def _bdd(self):
        result = self._verify(self._system, _EXACT, must_conclude=True)
        self._check_built_ins(result, must_conclude=True)
        self._check_ranges(result)

    def _unreduced(self):
        if self._reference.graph.domains.is_finite:
            result = self._verify(self._system, replace(_EXACT, reductions=False), must_conclude=True)
            self._check_built_ins(result, must_conclude=True)

    def _eager(self):
        with ExitStack() as patches:
            for name, value in _AT_ONCE.items():
                patches.enter_context(patch(f"statecert.engines.bdd.{name}", value))
            self._check_built_ins(self._verify(self._system, _EXACT, must_conclude=True), must_conclude=True)

    def _forced(self):
        options, must_conclude = OPTIONS.get(self._way, _EXACT), self._way not in OPTIONS
        with forced(self._way):
            self._check_built_ins(self._verify(self._system, options, must_conclude), must_conclude)

    def _explicit(self, search):
        """One search of the explicit engine decides the built-in checks too. Half the time, it puts nothing off."""
        options = replace(_EXACT, engine=search, checking_engine=search, explains=len(self._text) % 3 == 0)
        with ExitStack() as patches:
            for name, value in _EXPLICIT_AT_ONCE.items() if len(self._text) % 2 else ():
                patches.enter_context(patch(f"statecert.engines.explicit.{name}", value))
            return self._verify(self._system, options, must_conclude=True)

    def _states(self):
        self._check_built_ins(self._explicit("states"), must_conclude=True)

    def _zones(self):
        if self._system.durations and not self._system.untimed:
            self._check_built_ins(self._explicit("zones"), must_conclude=True, must_count=False)

    def _reduction(self):
        self._reduced("Reduction")

    def _reduced_zones(self):
        if self._system.durations and not self._system.untimed:
            self._reduced("ReducedZones")

    def _reduced(self, entrant):
        """It gets every question first. What it cannot answer is left to the other searches."""
        if len(self._system.machines) > 1:
            with patch(f"statecert.engines.explicit.entrants.{entrant}._first_due", -inf):
                self._check_built_ins(self._explicit("explicit"), must_conclude=True, must_count=False)

    def _solver(self):
        """Unreduced, unbounded data is beyond the BDD engine, so the solver gets the built-in checks too."""
        if not self._reference.graph.domains.is_finite:
            result = self._verify(self._system, replace(_BRIEF, reductions=False), must_conclude=False)
            self._check_built_ins(result, must_conclude=False)

    def _variant(self):
        seed = len(self._text)
        system = system_of(renamed(reordered(self._text, seed), seed))
        result, checks = self._verify(system, replace(_EXACT, explains=True), True), self._reference.checks
        self._check_count(result, must_conclude=True)
        sizes = len(result.unreachable_states), len(result.dead_transitions)
        self._equal("dead parts", sizes, (len(checks.unreachable), len(checks.dead)))
        found, expected = self._findings(result, system), self._reference.findings
        self._equal("findings", _without_lines(found), _without_lines(expected))

    def _bmc(self):
        self._verify(self._system, replace(_BRIEF, engine="bmc"), must_conclude=False)

    def _induction(self):
        self._verify(self._system, replace(_BRIEF, engine="induction"), must_conclude=False)

    def _nusmv(self):
        checks = self._reference.checks
        self._count("models")
        lacks_runs = (
            checks.has_timeless_ends or not checks.meets_assumptions_in_time or not self._reference.graph.initial
        )
        for name, outcome in run_nuxmv(self._system, _EXACT.timeout).items():
            expected = self._reference.properties[name].holds
            if expected is None or (lacks_runs and (outcome.holds is None or name.startswith("CTL"))):
                self._count("not compared")  # NuSMV passes over initial states with no fair run
            elif outcome.holds is None and "only finite models" in outcome.reason:
                self._count("infinite")
            else:
                self._count("holds" if expected else "fails")
                self._expect(outcome.holds == expected, "verdict", f"{name} gives {outcome.holds} ({outcome.reason})")

    def _check_count(self, result, must_conclude):
        if self._reference.count is not None and (must_conclude or result.reachable_states is not None):
            self._count("counts")
            self._equal("count", result.reachable_states, self._reference.count)

    @staticmethod
    def _findings(result, system):
        guarded = (each for each in system.transition.values() if each.guard_span)
        initial = {each.span.line for each in guarded if each.trigger is Trigger.INITIAL}
        found = {(each.diagnostic.code.name, each.diagnostic.span.line) for each in result.findings}
        return {
            (code, line if code in WITH_A_LINE else None)
            for code, line in found
            if code not in ("W_REGION_RACE", "W_UNDECIDED") and not (code in NEVER_FIRES and line in initial)
        }

    def _check_built_ins(self, result, must_conclude, must_count=True):
        checks, expected = self._reference.checks, self._reference.findings
        must_conclude = must_conclude and not _is_too_wide(result)
        self._check_count(result, must_conclude and must_count)
        undecided = [each.diagnostic.message for each in result.findings if each.diagnostic.code.name == "W_UNDECIDED"]
        self._expect(not undecided or not must_conclude or checks.fills_a_queue, "undecided", str(undecided))

        def is_either(line):  # the steps of an activity share a line, and the reason may be left undecided
            return not must_conclude or (NEVER_FIRES, line) in self._reference.findings

        found, expected = (
            {(NEVER_FIRES if code in NEVER_FIRES and is_either(n) else code, n) for code, n in each}
            for each in (self._findings(result, self._system), expected)
        )
        if undecided and not must_conclude:
            self._expect(set(result.unreachable_states) <= checks.unreachable, "unreachable states", "too many")
            self._expect(set(result.dead_transitions) <= checks.dead, "dead transitions", "too many")
            return
        self._count("findings", len(expected))
        self._equal("unreachable states", set(result.unreachable_states), checks.unreachable)
        self._equal("dead transitions", set(result.dead_transitions), checks.dead)
        self._expect(found == expected, "findings", f"extra {found - expected}, missing {expected - found}")

    def _check_ranges(self, result):
        values = self._reference.values()
        self._count("ranges", len({(place, name) for place, name, _ in values}))
        for place, name, value in values:
            bounds = (result.state_ranges.get(place, {}) if place else result.ranges).get(name)
            low, high = bounds or (None, None)
            is_within = bounds and (low is None or low <= value) and (high is None or value <= high)
            self._expect(is_within, "range", f"{name} is {value} in {place or 'the system'}, outside {bounds}")


def _without_lines(findings):
    return Counter(NEVER_FIRES if code in NEVER_FIRES else code for code, _ in findings)
