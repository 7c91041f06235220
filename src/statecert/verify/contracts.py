"""The contracts that a system assumes: which are plain ranges, which cannot be kept, and which a proof rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from statecert.analysis.ranges import analyse_ranges
from statecert.base.diagnostics import Code, Diagnostic
from statecert.engines.base import Deadline
from statecert.engines.smt.implications import Implications
from statecert.model.build import all_of, divides_by_zero, implies, le, substitute
from statecert.model.contracts import Contract
from statecert.model.expr import FALSE, Expr, Op, const, variables_of, walk
from statecert.model.influence import Influence, read_at_start
from statecert.model.operators import Kind
from statecert.model.system import Logic, Property, Role, System
from statecert.runtime.tasks import Announce
from statecert.simulate.traces import Narrator
from statecert.verify.refutation import along_one_run
from statecert.verify.results import Finding, PropertyResult, Verdict
from statecert.verify.shapes import invariant_of
from statecert.verify.verdicts import left_open

_SHARE_OF_THE_TIME = 0.25
_HIDDEN = "Contracts hide some parts here, so their behaviour may rule this run out."


def _is_plain(condition: Expr) -> bool:
    """It reads only the values of one configuration."""
    others = (each.op is Op.ATOM or each.op.kind in (Kind.TEMPORAL, Kind.MEMORY) for each in walk([condition]))
    return not any(others) and divides_by_zero(condition) is FALSE


class Contracts:
    def __init__(self, system: System, timeout: float, announce: Announce) -> None:
        self._system, self._seconds, self._announce = system, timeout * _SHARE_OF_THE_TIME, announce
        self._all = list(dict.fromkeys(each.contract for each in system.assumptions if each.contract))
        self._inputs = {each.term: each for each in system.with_role(Role.INPUT)}
        self._ranges = [limit for each in self._inputs.values() for limit in each.ranges]
        conditions = ((each, invariant_of(each.promise)) for each in self._all)
        self._plain = {
            each: substitute(holds, {})
            for each, holds in conditions
            if holds and all(map(_is_plain, (holds, *each.premises)))
        }
        self._solver = Implications([each for each in self._ranges if _is_plain(each)])
        self._lasting = self._always_in_force()
        self.system = self._with_ranges(system, self._as_ranges({each: self._plain[each] for each in self._lasting}))

    def _deadline(self, activity: str) -> Deadline:
        return Deadline(self._announce(activity, self._seconds) or self._seconds)

    def _conditional(self, contract: Contract) -> Expr:
        return implies(all_of(substitute(each, {}) for each in contract.premises), self._plain[contract])

    def _always_in_force(self) -> dict[Contract, list[Contract]]:
        """The most whose premises follow from them in one step, and so in all. Each with those that it needs."""
        kept, deadline = list(self._plain), self._deadline("reading the contracts")
        while True:
            premises = [all_of(substitute(one, {}) for one in each.premises) for each in kept]
            supports = zip(
                kept, self._solver.supports(premises, list(map(self._conditional, kept)), deadline), strict=True
            )
            found = {each: [kept[number] for number in support] for each, support in supports if support is not None}
            if len(found) == len(kept):
                return found
            kept = list(found)

    @cached_property
    def _free(self) -> set[Expr]:
        """The inputs that the start does not read. A range binds the start too, which a contract does not."""
        system = self._system
        early = [read for machine in system.machines for read in read_at_start(machine)]
        early += (each.initial for each in system.attributes if each.initial)
        early += (each for each in self._ranges if len(variables_of(each)) > 1 and system.machines)
        return self._inputs.keys() - set(variables_of(*early))

    def _as_ranges(self, conditions: dict[Contract, Expr]) -> dict[Contract, Expr]:
        return {each: holds for each, holds in conditions.items() if set() < set(variables_of(holds)) <= self._free}

    @staticmethod
    def _with_ranges(system: System, ranges: dict[Contract, Expr]) -> System:
        """As a range, a promise costs no monitor, and the built-in checks heed it."""
        added: dict[Expr, list[Expr]] = {term: [] for term in variables_of(*ranges.values())}
        for each in ranges.values():
            added[variables_of(each)[-1]].append(each)
        attributes = (
            replace(each, initial=None, ranges=(*each.ranges, *added[each.term])) if each.term in added else each
            for each in system.attributes
        )
        assumptions = tuple(each for each in system.assumptions if each.contract not in ranges)
        return replace(system, attributes=tuple(attributes), assumptions=assumptions)

    def bounds(self) -> tuple[System, System] | None:
        """If a premise can fail: a system with fewer runs, and one with more, that need not remember whether it has."""
        loose = self._as_ranges({each: self._conditional(each) for each in self._plain if each not in self._lasting})
        others = tuple(each for each in self.system.assumptions if each.contract not in loose)
        return (self._with_ranges(self.system, loose), replace(self.system, assumptions=others)) if loose else None

    def _rests_on(self, claim: Property) -> list[Contract]:
        invariant, lasting = invariant_of(claim.formula), list(self._lasting)
        if invariant and _is_plain(invariant):
            facts, deadline = [self._plain[each] for each in lasting], self._deadline(f"what {claim.id} rests on")
            if (support := self._solver.supports([substitute(invariant, {})], facts, deadline)[0]) is not None:
                needed = [lasting[number] for number in support]
                for each in needed:  # which grows
                    needed += [one for one in self._lasting[each] if one not in needed]
                return [each for each in self._all if each in needed]
        return self._connected_to(claim)

    def _connected_to(self, claim: Property) -> list[Contract]:
        """All that could bear on it."""
        others = tuple(each for each in self._system.assumptions if not each.contract)
        influence = Influence(replace(self._system, assumptions=others))
        reached = influence.cone([claim.formula, *(each.formula for each in self._all if each not in self._plain)])
        ties = [set(variables_of(each)) for each in (*self._ranges, *(each.formula for each in self._plain))]
        while more := {term for each in ties if not reached.isdisjoint(each) for term in each} - reached:
            reached |= influence.cone(more)
        return [e for e in self._all if e not in self._plain or not reached.isdisjoint(variables_of(e.formula))]

    @cached_property
    def _impossible(self) -> dict[Contract, str]:
        """Those that would hold only by ruling out values that their part does not set, each with such values."""
        by_part: dict[str, list[Contract]] = {}
        for each in (each for each in self._plain if each.outputs):
            by_part.setdefault(each.part, []).append(each)
        found, narrator, deadline = (
            dict[Contract, str](),
            Narrator(self._system),
            self._deadline("the check of the contracts"),
        )
        known = [self._conditional(each) for each in self._plain] + self._ranges + list(self._intervals())
        reads = {each: set(variables_of(each)) for each in known if _is_plain(each)}
        solver = Implications([])
        for own in by_part.values():
            outputs = list(
                dict.fromkeys(term for each in own for term in variables_of(each.promise) if term in each.outputs)
            )
            limits = [each for each in self._ranges if each in reads and not reads[each].isdisjoint(outputs)]
            wanted = all_of([*map(self._conditional, own), *limits])
            if solver.dead_end(wanted, outputs, [], deadline) is None:
                continue
            facts = self._upstream(set(variables_of(wanted)), outputs, reads)
            if (values := solver.dead_end(wanted, outputs, facts, deadline)) is not None:
                shown = ", ".join(f"{name} = {value}" for name, value in narrator.values(values).items())
                found |= dict.fromkeys(own, f"cannot be kept when {shown}" if shown else "may be impossible to keep")
        return found

    def _upstream(self, terms: set[Expr], outputs: Sequence[Expr], reads: dict[Expr, set[Expr]]) -> list[Expr]:
        """What is known of those variables from the parts that set them. A later part's promise cannot excuse one."""
        sets = {self._conditional(each): each.outputs for each in self._plain if each.outputs}
        usable = [each for each, read in reads.items() if read.isdisjoint(outputs)]
        found: list[Expr] = []
        while fresh := [e for e in usable if e not in found and not terms.isdisjoint(sets.get(e, reads[e]))]:
            found, terms = found + fresh, terms.union(*(reads[each] for each in fresh))
        return found

    def _intervals(self) -> Iterator[Expr]:
        for term, interval in analyse_ranges(self._system).overall.items():
            low, high = interval.bounds if term.sort.is_numeric else (None, None)
            yield from [le(const(low), term)] if low is not None else []
            yield from [le(term, const(high))] if high is not None else []

    def findings(self) -> Iterator[Finding]:
        hint = "add an 'assume constraint' that rules this out, or promise less"
        for name, (contract, why) in {each.name: (each, why) for each, why in self._impossible.items()}.items():
            yield Finding(
                Diagnostic(Code.W_IMPOSSIBLE_CONTRACT, f"The contract {name} {why}.", contract.span, help=hint)
            )

    @property
    def _is_narrowed(self) -> bool:
        """Then the proofs of the contracts cover only some runs."""
        return any(not each.contract for each in (self._system.whole or self._system).assumptions)

    def qualified(self, result: PropertyResult, claim: Property) -> PropertyResult:
        if result.verdict not in (Verdict.PROVED, Verdict.VIOLATED):
            return result
        used, is_proved = self._rests_on(claim), result.verdict is Verdict.PROVED
        if claim.logic is Logic.CTL:
            is_heeded = not any(each.contract in used for each in self.system.assumptions)
            if (used or self._system.whole) and not (_is_universal(claim.formula) and (is_proved or is_heeded)):
                return left_open(result, claim, "it is CTL, and a contract does not say which runs its part has")
            if is_proved and any(each.proved_in is not None for each in used) and self._is_narrowed:
                return left_open(result, claim, "it is CTL, and rests on a contract that is proved under @fsm:assume")
        if not is_proved:
            return replace(result, notes=(*result.notes, _HIDDEN)) if self._system.whole else result
        if doubted := next((each for each in used if each in self._impossible), None):
            return left_open(
                result, claim, f"it rests on the contract {doubted.name}, which {self._impossible[doubted]}"
            )
        whole = self._system.whole
        is_promise = whole and any((e.span, e.part) == (claim.span, self._system.part) for e in whole.contracts)
        return replace(result, rests_on=tuple(dict.fromkeys(e.name for e in used if not (is_promise and e.is_premise))))


def _is_universal(formula: Expr) -> bool:
    return invariant_of(formula) is not None or along_one_run(formula) is not None
