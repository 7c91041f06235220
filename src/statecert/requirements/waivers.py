"""Waivers: findings that someone has accepted, each with a reason. No waiver changes a verdict or a status."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from statecert.base.diagnostics import Code, Diagnostic, did_you_mean, error
from statecert.base.source import Source, Span
from statecert.requirements.baseline import Change
from statecert.requirements.files import read_text
from statecert.requirements.matrix import RequirementResult, Status
from statecert.verify.results import Finding, SystemResult, Verdict, verdict_word

_KINDS = ("finding", "requirement", "property")
_KEYS = (*_KINDS, "about", "system", "reason", "by")
_CODES = {name: code for code in Code for name in (code.name, code.value)}
APPLIED, NO_EFFECT, UNUSED = "applied", "no effect", "unused"
_NO_MATCH = "nothing in this run matches it"


@dataclass(frozen=True)
class Waiver:
    kind: str
    target: str
    reason: str
    span: Span
    about: str | None = None
    system: str | None = None
    by: str | None = None
    effect: str = UNUSED
    explanation: str = _NO_MATCH
    waived: tuple[Diagnostic | Change | str, ...] = ()  # findings, changes, or a requirement's ID

    @property
    def subject(self) -> str:
        return (
            f"{self.target}{f' about {self.about}' if self.about else ''}{f' in {self.system}' if self.system else ''}"
        )

    def as_json(self) -> dict[str, Any]:
        names = ("kind", "target", "about", "system", "reason", "by", "effect", "explanation")
        return {name: getattr(self, name) for name in names} | {"file": self.span.source.name, "line": self.span.line}


def read_waivers(name: str) -> tuple[Waiver, ...]:
    source = Source(name, read_text(name).replace("\r\n", "\n"))
    try:
        document = tomllib.loads(source.text)
    except (ValueError, RecursionError) as failure:
        raise error(Code.E_SYNTAX, f"{name} is not valid TOML: {failure}") from None
    entries = document.pop("waiver", [])
    if document or not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise error(Code.E_SYNTAX, f"{name}: expected only tables that start with the line [[waiver]]")
    heads = [Span(source, *found.span(1)) for found in re.finditer(r"(?m)^[ \t]*(\[\[\s*waiver\s*]])", source.text)]
    spans = heads if len(heads) == len(entries) else [Span(source, 0, 0)] * len(entries)
    return tuple(map(_waiver, entries, spans))


def _waiver(entry: dict[str, Any], span: Span) -> Waiver:
    for key, value in entry.items():
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f"the keys are {', '.join(_KEYS)}"
            raise error(Code.E_UNKNOWN_NAME, f"a waiver has no key '{key}'", span, hint)
        if not isinstance(value, str) or not value.strip():
            raise error(Code.E_TYPE, f"the {key} of a waiver must be text in quotes, and not empty", span)
    kinds = [each for each in _KINDS if each in entry]
    if len(kinds) != 1:
        raise error(Code.E_SYNTAX, f"a waiver needs exactly one of {', '.join(_KINDS)}", span)
    if "reason" not in entry:
        raise error(Code.E_SYNTAX, "a waiver needs a reason", span)
    kind, target = kinds[0], entry[kinds[0]].strip()
    if ("about" in entry and kind != "finding") or ("system" in entry and kind == "requirement"):
        raise error(Code.E_SYNTAX, "'about' goes only with a finding, and 'system' with a finding or a property", span)
    if kind == "finding":
        if target.upper() not in _CODES:
            raise error(Code.E_UNKNOWN_NAME, f"there is no finding {target}", span, did_you_mean(target, _CODES))
        target = _CODES[target.upper()].name
    return Waiver(kind, target, entry["reason"].strip(), span, entry.get("about"), entry.get("system"), entry.get("by"))


def applied(
    waivers: Iterable[Waiver],
    findings: Sequence[tuple[str | None, Finding]],
    systems: Sequence[SystemResult],
    requirements: Sequence[RequirementResult],
    changes: Sequence[Change],
) -> tuple[Waiver, ...]:
    """The waivers, each with what it does in this run."""
    statuses = {row.id: row.status for row in requirements}

    def in_this_run(waiver: Waiver) -> Waiver:
        if waiver.kind == "finding":
            return _on_findings(waiver, findings)
        if waiver.kind == "property":
            return _on_property(waiver, systems)
        if waiver.target not in statuses:  # it may be that of a row which is left out
            row = _on_findings(replace(waiver, target="W_ROW_WITHOUT_ID", about=f"the ID {waiver.target}"), findings)
            if row.waived:
                return replace(row, target=waiver.target, about=None, explanation="its row stays left out of the list")
        return _on_requirement(waiver, statuses.get(waiver.target))

    fresh = (replace(each, effect=UNUSED, explanation=_NO_MATCH, waived=()) for each in waivers)
    to_review = [each for each in changes if each.needs_review]
    return tuple(_on_changes(in_this_run(each), to_review) for each in fresh)


def _on_changes(waiver: Waiver, changes: Sequence[Change]) -> Waiver:
    named = (each for each in changes if (each.subject, each.id) == (waiver.kind, waiver.target))
    if not (matched := tuple(each for each in named if waiver.system in (None, each.system))):
        return waiver
    before = "" if waiver.effect == UNUSED else f"{waiver.explanation}; "
    explanation = f"{before}its change since the baseline does not fail --req-audit"
    return replace(waiver, effect=APPLIED, explanation=explanation, waived=(*waiver.waived, *matched))


def unused_warnings(waivers: Iterable[Waiver]) -> list[Diagnostic]:
    return [
        Diagnostic(Code.W_UNUSED_WAIVER, f"The waiver of {each.subject} is unused: {each.explanation}.", each.span)
        for each in waivers
        if each.effect == UNUSED
    ]


def _on_findings(waiver: Waiver, findings: Sequence[tuple[str | None, Finding]]) -> Waiver:
    code, word = Code[waiver.target], re.compile(rf"(?<!\w)(?<!\w-){re.escape(waiver.about or '')}(?!\w|-\w)")

    def fits(system: str | None, message: str) -> bool:
        return waiver.system in (None, system) and (not waiver.about or bool(word.search(message)))

    matched = tuple(
        found.diagnostic
        for system, found in findings
        if found.diagnostic.code is code
        and any(fits(*each) for each in ((system, found.diagnostic.message), *found.instances))
    )
    if not matched:
        return waiver
    if code.severity == "error" or code.is_inconclusive:
        return replace(waiver, effect=NO_EFFECT, explanation="an error or an undecided check cannot be waived")
    explanation = "1 warning fails no gate" if len(matched) == 1 else f"{len(matched)} warnings fail no gate"
    return replace(waiver, effect=APPLIED, explanation=explanation, waived=matched)


def _on_property(waiver: Waiver, systems: Sequence[SystemResult]) -> Waiver:
    named = (each for system in systems if waiver.system in (None, system.name) for each in system.properties)
    for found in named:
        if found.id == waiver.target and verdict_word(found) != Verdict.PROVED:
            return replace(waiver, effect=NO_EFFECT, explanation=f"the property stays {verdict_word(found)}")
    return replace(waiver, explanation="no property with that ID is open or violated")


def _on_requirement(waiver: Waiver, status: Status | None) -> Waiver:
    if status is None or status is Status.PASSED:
        return replace(waiver, explanation="the requirement is passed" if status else "no requirement has that ID")
    if status not in (Status.UNVERIFIED, Status.UNTRACED):
        return replace(waiver, effect=NO_EFFECT, explanation=f"the requirement stays {status}")
    explanation = f"the requirement stays {status}, and does not fail --req-audit"
    return replace(waiver, effect=APPLIED, explanation=explanation, waived=(waiver.target,))
