"""One system, prepared for the engines; and the way from their paths back to runs of the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from statecert.analysis.bounds import with_bounds
from statecert.analysis.ranges import analyse_ranges
from statecert.analysis.slicing import adds_little, sliced
from statecert.engines.base import Deadline
from statecert.engines.entrant import Problem
from statecert.engines.portfolio import Portfolio
from statecert.engines.registry import chosen
from statecert.lower.commands import lower
from statecert.lower.memories import with_memories
from statecert.lower.transition_system import Path, TransitionSystem
from statecert.lower.witnesses import witness_of
from statecert.model.build import all_of, divides_by_zero, implies, le
from statecert.model.expr import BOOL, COMPARISONS, FALSE, TRUE, Expr, Fact, Op, atom, const, variables_of, walk
from statecert.model.influence import Influence
from statecert.model.system import System
from statecert.runtime.tasks import Announce
from statecert.simulate.replay import replay
from statecert.simulate.runs import Run
from statecert.simulate.traces import Narrator
from statecert.verify.options import VerifyOptions

ALL_FAIRNESS = frozenset({-1})  # stands for the user's and for that of the semantics
_FEW_CLASSES = 500
_TESTS = frozenset({Op.VAR, Op.AMONG, *COMPARISONS})


class _Slice(NamedTuple):
    cone: frozenset[Expr]
    formulas: tuple[Expr, ...] | None = None  # that it must be able to tell apart; none for all that lie in the cone
    engine: str = "auto"
    time_must_pass: bool = False
    unfair: frozenset[int] = frozenset()  # the numbers of the user's fairness conditions that are left out


class Workbench:
    def __init__(
        self, system: System, options: VerifyOptions, announce: Announce, like: "Workbench | None" = None
    ) -> None:
        """`like` is that of a system which differs a little, and whose BDDs can be used again."""
        self.system, self.options, self.announce, self._like = system, options, announce, like
        announce("preparing the model", options.timeout)
        self.ranges = analyse_ranges(system)
        plain = lower(system)
        self.lowered = with_memories(plain, system.formulas)
        self._bounded = with_bounds(self.lowered, self.ranges)
        self._influence = Influence(system)
        self._portfolios: dict[_Slice, Portfolio] = {}
        self._everything = frozenset(each.carries for each in plain.state if each.carries) | self._influence.cone(
            system.formulas
        )
        self._everything |= self._influence.cone(self._everything)
        self._behaviour = self._widened(self._influence.cone(), self._everything, self._influence.cone(system.formulas))

    @cached_property
    def narrator(self) -> Narrator:
        return Narrator(self.system)

    def deadline(self, activity: str, share: float = 1) -> Deadline:
        seconds = self.options.timeout * share
        return Deadline(self.announce(activity, seconds) or seconds)

    def _widened(self, cone: frozenset[Expr], *wider: frozenset[Expr]) -> frozenset[Expr]:
        """A little more data costs less than exploring the system a second time."""
        cheap = (each for each in wider if not self.options.reductions or adds_little(self._bounded, each - cone))
        return next(cheap, cone)

    def cone(self, formulas: Sequence[Expr]) -> frozenset[Expr]:
        return self._behaviour | self._influence.cone(formulas) if formulas else self._behaviour

    def engine(
        self,
        formulas: Sequence[Expr] = (),
        name: str = "auto",
        time_must_pass: bool = False,
        unfair: frozenset[int] = frozenset(),
    ) -> Portfolio:
        """For questions about those formulas, or with none about the behaviour alone. Slices are shared."""
        name = self.options.checking_engine if chosen(name) == chosen("auto") else name
        wanted = _Slice(self.cone(formulas), None, name, time_must_pass, unfair)
        shared = self._portfolio(wanted)
        if not (formulas or shared.knows_all_states):  # listing millions of states again costs more than their data
            wider = (each for key, each in self._portfolios.items() if key._replace(cone=wanted.cone) == wanted)
            shared = next((each for each in wider if each.was_overtaken and each.knows_all_states), shared)
        if len(self.system.properties) <= len(formulas):
            return shared
        if not shared.is_refused and shared.stored_classes <= _FEW_CLASSES:
            return shared
        # Another property may be the obstacle, or may tell apart values that this one need not.
        alone = self._portfolio(wanted._replace(formulas=tuple(formulas)))
        is_better = shared.is_refused or alone.stored_classes < shared.stored_classes
        return alone if is_better and not alone.is_refused else shared

    def narrowed(self, wide: Portfolio, formula: Expr) -> Portfolio:
        """For a formula made of parts of those that `wide` is for. It may need far less of the data."""
        wanted = next(key for key, each in self._portfolios.items() if each is wide)
        if wide.stored_classes <= _FEW_CLASSES or (cone := self.cone([formula])) == wanted.cone:
            return wide
        narrow = self._portfolio(wanted._replace(cone=cone, formulas=(formula,)))
        return wide if narrow.is_refused else narrow

    def counting_engine(self) -> Portfolio:
        observed = () if self.lowered.memories else None  # earlier values are no part of a configuration
        return self._portfolio(_Slice(self._everything, observed, self.options.checking_engine))

    def _portfolio(self, wanted: _Slice) -> Portfolio:
        if wanted not in self._portfolios:
            system, options = self.system, self.options
            assumed = (each.formula for each in system.assumptions)
            asked = system.formulas if wanted.formulas is None else [*wanted.formulas, *assumed]
            observed = self._observed([each for each in asked if wanted.cone.issuperset(variables_of(each))])
            part = sliced(self._bounded, wanted.cone, observed)
            fairness = [each for number, each in enumerate(part.fairness) if number not in wanted.unfair]
            part = replace(part, fairness=(*fairness, *[atom(Fact.TIME_PASSES)] * wanted.time_must_pass))
            part = replace(part, progress=(), fairness=()) if wanted.unfair == ALL_FAIRNESS else part
            plain = wanted._replace(engine=options.checking_engine, time_must_pass=False, unfair=frozenset())
            like = self._portfolios.get(plain) or (self._like._portfolios.get(plain) if self._like else None)
            problem = Problem(part, observed, options.reductions, options.bound, self._hints)
            without = frozenset(["bdd"] if options.avoids_bdd and wanted.engine == "auto" else [])
            self._portfolios[wanted] = Portfolio(problem, wanted.engine, like, without)
            self._portfolios[wanted].follow(next(iter(self._portfolios.values())))
        return self._portfolios[wanted]

    def _observed(self, formulas: Sequence[Expr]) -> list[Expr]:
        """With the conditions that simplifying takes out of them, as from `p -> p`: those are asked about too."""
        defined = [self._bounded.define(each) for each in formulas]
        tests = (part for part in walk(formulas) if part.sort is BOOL and part.op in _TESTS)
        kept = {TRUE, FALSE, *walk(defined)}
        parts = map(self._bounded.define, (*tests, *map(divides_by_zero, formulas)))
        return [*defined, *(each for each in parts if each not in kept)]

    def _hints(self, system: TransitionSystem) -> list[Expr]:
        found = []
        for state, values in self.ranges.by_state.items():
            limits = []
            for term, interval in values.items():
                if term in system.variable and term.sort.is_numeric and interval != self.ranges.overall.get(term):
                    low, high = interval.bounds
                    limits += [le(const(low), term)] if low is not None else []
                    limits += [le(term, const(high))] if high is not None else []
            if limits and not state.children:
                found.append(implies(system.definitions[atom(Fact.ACTIVE, state.path)], all_of(limits)))
        return found

    def replayed(self, path: Path, formulas: Sequence[Expr] = (), ends_dropped: bool = False) -> Run:
        """Raises NotARunError unless the simulator can take the same steps."""
        witness = witness_of(path, self.system, self._bounded)
        return replay(self.system, witness, self._influence.cone(formulas), ends_dropped).tightened()
