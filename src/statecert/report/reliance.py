"""What a pass rests on besides the model: assumptions and waivers."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from statecert.model.expr import Expr, Fact, Op, walk
from statecert.model.system import Logic, Role, System
from statecert.report.subject import Subject
from statecert.requirements.matrix import RequirementResult
from statecert.verify.results import PropertyResult, Verdict

if TYPE_CHECKING:
    from statecert.requirements.waivers import Waiver


class Need(NamedTuple):
    """An `@fsm:fair` or `@fsm:assume` line, or a contract, that a proof rests on."""

    line: str
    is_about_system: bool  # it can assume away the very behaviour that is in question
    is_certain: bool  # else the run did not look for those that the proof can do without

    def __str__(self) -> str:
        about = ", about the system's own states" * self.is_about_system
        return f"{'needs' if self.is_certain else 'may need'} {self.line}{about}"


def is_about_system(formula: Expr, system: System) -> bool:
    """Whether it names anything that the environment does not control alone."""
    supplied = {each.term for each in (*system.with_role(Role.INPUT), *system.parameters)}
    sent = {signal.event for signals in system.queued.values() for signal in signals}

    def is_own(term: Expr) -> bool:
        if term.op is not Op.ATOM:
            return term.op is Op.VAR and term not in supplied
        if term.value[0] not in (Fact.DELIVERED, Fact.DELIVERED_TO):
            return True
        event = term.name if term.value[0] is Fact.DELIVERED else system.delivered(term)[1].path
        return any(system.event[each].is_a(event) for each in sent)

    return any(map(is_own, walk([formula])))


def waiver_text(waiver: "Waiver") -> str:
    return (
        f"{waiver.kind} {waiver.subject} ({waiver.effect}): {waiver.reason}{f' (by {waiver.by})' if waiver.by else ''}"
    )


class Reliance:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    @cached_property
    def _needs(self) -> dict[int, list[Need]]:
        found = {}
        for system, result in self._subject.systems():
            fair, assumed = (
                {
                    f"@fsm:{word} {each.text}": is_about_system(each.formula, system)
                    for each in some
                    if not each.contract
                }
                for word, some in (("fair", system.fairness), ("assume", system.assumptions))
            )
            for claim in (each for each in result.properties if each.verdict is Verdict.PROVED):
                stated = fair | assumed if claim.logic == Logic.LTL.value else fair
                lines = stated if claim.needs is None else claim.needs
                found[id(claim)] = [Need(each, stated.get(each, False), claim.needs is not None) for each in lines]
                found[id(claim)] += (Need(f"the contract {each}", False, False) for each in claim.rests_on)
        return found

    def needs(self, *properties: PropertyResult) -> list[Need]:
        return list(dict.fromkeys(need for each in properties for need in self._needs.get(id(each), ())))

    def assumptions(self, row: RequirementResult) -> list[str]:
        """All that its verdicts take for granted, after what its proofs need."""
        assumed = dict.fromkeys(text for each in row.properties for text in each.assumes)
        return [*map(str, self.needs(*row.properties)), *assumed]

    def by_system(self) -> Iterator[tuple[str, list[str]]]:
        for each in self._subject.results.systems:
            if assumed := list(dict.fromkeys(text for found in each.properties for text in found.assumes)):
                yield each.name, assumed

    def waivers(self, row: RequirementResult) -> list["Waiver"]:
        """Those of the requirement, and of its properties."""
        targets = dict.fromkeys([("requirement", row.id), *(("property", each.id) for each in row.properties)])
        return [waiver for target in targets for waiver in self._waivers.get(target, ())]

    @cached_property
    def _waivers(self) -> dict[tuple[str, str], list["Waiver"]]:
        found: dict[tuple[str, str], list[Waiver]] = {}
        for each in self._subject.results.waivers:
            found.setdefault((each.kind, each.target), []).append(each)
        return found

    @cached_property
    def other_waivers(self) -> list["Waiver"]:
        """Those that belong to no row."""
        results = self._subject.results
        of_rows = {id(each) for row in results.requirements for each in self.waivers(row)}
        return [each for each in results.waivers if id(each) not in of_rows]
