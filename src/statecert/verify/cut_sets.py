"""The minimal sets of faults with which some fair run breaks a property.

The system records which faults have occurred, so one search covers every set. BDDs give the minimal sets all at once,
and other engines one by one. Each set stands on a replayed run, and the list is complete only once the property is
proved of the runs that have none of the sets.
"""

from dataclasses import replace
from functools import lru_cache
from itertools import islice
from weakref import WeakKeyDictionary

from statecert.engines.base import Deadline
from statecert.model.build import all_of, not_
from statecert.model.expr import Expr
from statecert.model.system import Logic, Property, System
from statecert.runtime.tasks import Announce
from statecert.simulate.traces import Trace
from statecert.transform.injector import Names, Search, including, tallies, with_injector
from statecert.verify.options import VerifyOptions
from statecert.verify.refutation import Refuter, as_linear
from statecert.verify.results import CutSet, CutSets, PropertyResult, Verdict
from statecert.verify.shapes import temporal_conjuncts
from statecert.verify.side_conditions import SideConditionChecks, SideConditions
from statecert.verify.verdicts import Selection
from statecert.verify.verifier import Verifier

MOST_CUT_SETS = 5000  # of one property
Found = dict[Names, Trace]


def has_cut_sets(claim: Property) -> bool:
    """Whether single runs break it."""
    return claim.logic is Logic.LTL or as_linear(claim.formula) is not None


class CutSetSearch:
    def __init__(self, system: System, options: VerifyOptions, announce: Announce) -> None:
        self._system, self._options, self._announce, self._tallies = system, options, announce, tallies(system)
        self._prepared = lru_cache(maxsize=4)(self._prepare)
        self._known: WeakKeyDictionary[Verifier, SideConditions] = WeakKeyDictionary()
        self._too_large: set[int] = set()  # the orders whose systems could not be explored in time

    def of(self, position: int) -> CutSets:
        """All orders at once if that can be done in half the time, and else one after another."""
        claim, count = self._system.properties[position], len(self._tallies)
        highest = count if self._options.max_order is None else min(self._options.max_order, count)
        deadline, found = Deadline(self._options.timeout), Found()
        half = deadline.first(deadline.seconds / 2)
        if (reason := self._layer(claim, highest, found, half)) and found:
            reason = self._layer(claim, highest, found, half)  # the doubt may come from faults that break it anyway
        order = -1 if reason else highest
        while order < highest and not (reason := self._layer(claim, order + 1, found, deadline)):
            order += 1
        minimal = (each for each in found if len(each) <= order + 1 and not any(other < each for other in found))
        ranks = {name: number for number, name in enumerate(self._tallies)}
        in_order = sorted(minimal, key=lambda each: (len(each), sorted(map(ranks.__getitem__, each))))
        sets = tuple(CutSet(tuple(sorted(each, key=ranks.__getitem__)), found[each]) for each in in_order)
        return CutSets(sets) if order == count or Names() in found else CutSets(sets, order, reason)

    def _prepare(self, search: Search) -> Verifier:
        return Verifier(with_injector(self._system, search), self._options, self._announce)

    def _layer(self, claim: Property, order: int, found: Found, deadline: Deadline) -> str | None:
        """Adds the cut sets of up to that order. Returns the reason if there may be more."""
        if Names() in found:
            return None
        if deadline.left <= 0 or order in self._too_large:
            return deadline.reason
        verifier = self._prepared(Search(order, tuple(each for each in found if len(each) <= order)))
        self._announce(f"the cut sets of {claim.id}", deadline.left)
        if not (known := self._known.get(verifier, SideConditions())).is_decided:
            known = self._known[verifier] = SideConditionChecks(verifier.bench, deadline).side_conditions()
        if deadline.left <= 0 and not known.is_decided:
            self._too_large.add(order)
            return deadline.reason
        parts = (replace(claim, formula=each) for each in temporal_conjuncts(claim.formula))
        layers = (_Layer(verifier, known, each, self._tallies, deadline) for each in parts if Names() not in found)
        return next(filter(None, (each.search(found) for each in layers)), None)


class _Layer:
    def __init__(
        self, verifier: Verifier, known: SideConditions, claim: Property, terms: dict[str, Expr], deadline: Deadline
    ) -> None:
        self._verifier, self._known, self._claim, self._terms = verifier, known, claim, terms
        self._deadline, bench = deadline, verifier.bench_for(claim)
        refuter = Refuter(bench, known, claim.formula, claim.logic, bench.options.engine)
        self._all = refuter.for_all_faults(list(terms.values()), deadline)

    def search(self, found: Found) -> str | None:
        earlier = list(found)
        for least in islice(self._all.minimal, MOST_CUT_SETS) if self._all else ():
            if not any(all(self._terms[name] in least for name in each) for each in earlier):
                self._add(found, all_of(not_(term) for term in self._terms.values() if term not in least))
            if self._deadline.left <= 0:
                break
        while Names() not in found:
            if len(found) >= MOST_CUT_SETS:
                return f"the limit of {MOST_CUT_SETS:,} cut sets was reached"
            if self._deadline.left <= 0:
                return self._deadline.reason
            count, result = len(found), self._add(found, not_(including(found, self._terms)))
            if len(found) == count:
                return None if result.verdict is Verdict.PROVED else result.reason or "no engine could decide it"
        return None

    def _add(self, found: Found, condition: Expr) -> PropertyResult:
        """The faults of a counterexample that keeps the condition, if there is one."""
        selection = Selection(condition, self._deadline, self._all and self._all.among(condition))
        result, run = self._verifier.judged(self._claim, self._known, selection)
        if run and result.trace:
            found[frozenset(name for name, term in self._terms.items() if run.last.values[term])] = result.trace
        return result
