"""Puts the pieces of a system together: a proof stands only if what it rests on is proved too, or has no behaviour."""

from collections.abc import Sequence
from dataclasses import replace

from statecert.base.diagnostics import Code
from statecert.model.contracts import Contract
from statecert.model.system import System
from statecert.verify.results import PropertyResult, SystemResult, Verdict
from statecert.verify.shapes import invariant_of
from statecert.verify.verdicts import left_open


def proofs_of(
    contract: Contract, system: System, systems: Sequence[System], results: Sequence[SystemResult]
) -> list[PropertyResult]:
    return [
        found
        for other, result in zip(systems, results, strict=True)
        if other.whole is system.whole and (contract.is_premise or other.part == contract.proved_in)
        for found in result.properties
        if found.span.key == contract.span.key and contract.proved_in is not None
    ]


def across_contracts(systems: Sequence[System], results: Sequence[SystemResult]) -> tuple[SystemResult, ...]:
    def settled(system: System, result: SystemResult) -> SystemResult:
        doubts = {}
        for contract in (each.contract for each in system.assumptions if each.contract):
            verdicts = {each.verdict for each in proofs_of(contract, system, systems, results)}
            if contract.proved_in is not None and verdicts != {Verdict.PROVED}:
                doubts[contract.name] = "violated" if Verdict.VIOLATED in verdicts else "not proved"
        stopper = next((each for each in stoppers if each.whole is system.whole and each is not system), None)
        properties = list(result.properties)
        for position, (claim, found) in enumerate(zip(system.properties, properties, strict=True)):
            if name := next((each for each in found.rests_on if each in doubts), None):
                reason = f"it follows from {name}, but that is {doubts[name]}"
            elif stopper and found.verdict is Verdict.PROVED and invariant_of(claim.formula) is None:
                reason = f"it holds where time goes on, but {stopper.name} may stop it"
            else:
                continue
            properties[position] = replace(left_open(found, claim, reason), assumes=found.assumes)
        return replace(result, properties=tuple(properties))

    stoppers = [each for each, result in zip(systems, results, strict=True) if each.whole and _may_stop_time(result)]
    while True:
        following = tuple(settled(*each) if each[0].whole else each[1] for each in zip(systems, results, strict=True))
        if _verdicts(following) == _verdicts(results):
            return following
        results = following


def _may_stop_time(result: SystemResult) -> bool:
    """Checks that did not finish do not rule it out."""
    signs = Code.E_LIVELOCK, Code.E_NO_FAIR_RUN, Code.W_UNDECIDED
    return not result.checks_decided or any(each.diagnostic.code in signs for each in result.findings)


def _verdicts(results: Sequence[SystemResult]) -> list[Verdict]:
    return [each.verdict for result in results for each in result.properties]
