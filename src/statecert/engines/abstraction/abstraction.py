"""A finite system that has every run of one with hidden numbers, and perhaps more.

Each linear form becomes an Integer: how many of its tracked predicates are false. A second Integer does the same for
its other predicates, and is chosen anew in each step, within what the lemmas allow.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from statecert.analysis.groups import Groups
from statecert.analysis.valuations import Values
from statecert.engines.abstraction.intervals import interval_lemmas
from statecert.engines.abstraction.precision import Precision, Witness
from statecert.engines.abstraction.predicates import Cut, Predicate, Predicates
from statecert.engines.smt.linear import Linear
from statecert.engines.smt.relation import bounds_of
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import Substitution, all_of, and_, ite, le, not_, or_
from statecert.model.expr import FALSE, INT, TRUE, Expr, Op, const, var, variables_of


class Skeleton:
    """The system with its conditions over predicates, and without the updates of hidden numbers."""

    def __init__(self, system: TransitionSystem, hidden: frozenset[Expr], pause: Callable[[], None]) -> None:
        self.system, self.hidden, self.predicates = system, hidden, Predicates(system, hidden, pause)
        self.tied = Groups()  # the inputs that ranges tie together
        for limit in system.input_ranges:
            self.tied.unite(variables_of(limit))
        self.ranges = tuple(map(self.predicates.rewritten, system.input_ranges))
        self.progress, self.fairness = (
            tuple(map(self.predicates.rewritten, each)) for each in (system.progress, system.fairness)
        )
        self._rewritten: dict[Command, Command] = {}
        self._witnessed: dict[Witness, Command] = {}

    def rewritten(self, command: Command) -> Command:
        if command not in self._rewritten:
            rewrite = self.predicates.rewritten
            visible = {term: rewrite(value) for term, value in command.updates.items() if term not in self.hidden}
            self._rewritten[command] = command.rewritten(rewrite, visible)
        return self._rewritten[command]

    def ranges_of(self, terms: Iterable[Expr]) -> list[Expr]:
        """The ranges, as written, that bear on those of the terms that are inputs."""
        tied = {other for term in terms for other in self.tied.of(term)}
        return [each for each in self.system.input_ranges if not tied.isdisjoint(variables_of(each))]

    def witnessed(self, witness: Witness) -> Command:
        """That the terms lie in the ranges of what they replace is part of its guard."""
        if witness not in self._witnessed:
            command, terms = self.system.commands[witness.command], dict(witness.terms)
            limits = [bound for term in terms for bound in bounds_of(self.system.variable[term])]
            allowed = all_of((*limits, *self.ranges_of(terms)))
            command = replace(command, offered=and_(command.offered, allowed), guard=and_(command.guard, allowed))
            put = Substitution(terms)
            self._witnessed[witness] = command.rewritten(put, {t: put(value) for t, value in command.updates.items()})
        return self._witnessed[witness]

    def first_precision(self) -> Precision:
        commands = map(self.rewritten, (self.system.start, *self.system.commands))
        parts = [part for each in commands for part in (*each.conditions(), *each.updates.values())]
        read = self.predicates.within(*self.ranges, *self.progress, *self.fairness)
        return (
            Precision()
            .tracking(self.predicates.within(*parts), self.predicates, guesses=True)
            .reading(read, self.predicates)
        )


class Abstraction:
    def __init__(self, skeleton: Skeleton, precision: Precision) -> None:
        self.skeleton, self.precision, self.predicates = skeleton, precision, skeleton.predicates
        concrete, self._is_tracked = skeleton.system, frozenset(precision.tracked)
        self.tracked = _cuts_by_form(precision.tracked)
        self.index = {form: var(f"#region{number}", INT) for number, form in enumerate(self.tracked)}
        self.witnessed = tuple(map(skeleton.witnessed, precision.witnesses))
        self.tracking = {each: self._tracking(each) for each in (concrete.start, *concrete.commands, *self.witnessed)}
        self._read = {
            each: self._untracked(*found.conditions(), *found.updates.values()) for each, found in self.tracking.items()
        }
        read = [*precision.asked, *(each for found in self._read.values() for each in found)]
        cuts = _cuts_by_form((*precision.tracked, *read, *self._untracked(*precision.lemmas)))
        sums = (lemma for form in cuts for lemma in interval_lemmas(form, cuts, self.predicates))
        self.lemmas = {each: self._untracked(each) for each in (*sums, *precision.lemmas) if each is not TRUE}
        self.untracked = _cuts_by_form((*read, *(each for found in self.lemmas.values() for each in found)))
        self.residue = {form: var(f"#residue{number}", INT) for number, form in enumerate(self.untracked)}
        self._inputs = frozenset(each.term for each in concrete.inputs)
        known = [*precision.tracked, *(Predicate(f, cut) for f, found in self.untracked.items() for cut in found)]
        self._encode = Substitution({self.predicates.atom(each): self._encoded(each) for each in known})

    def _untracked(self, *conditions: Expr) -> list[Predicate]:
        return [each for each in self.predicates.within(*conditions) if each not in self._is_tracked]

    def _tracking(self, command: Command) -> Command:
        """With the updates of the tracked forms, still over predicates."""
        plain, predicates = self.skeleton.rewritten(command), self.predicates
        updates = dict(plain.updates)
        for form, index in self.index.items():
            if not predicates.variables(form).isdisjoint(command.updates):
                cases = [(self._region(form, value), when) for value, when in predicates.after(form, command.updates)]
                updates[index] = cases[-1][0] if cases else const(0)
                for region, when in reversed(cases[:-1]):
                    updates[index] = ite(when, region, updates[index])
        return replace(plain, updates=updates)

    def _region(self, form: Expr, value: Linear) -> Expr:
        if value == self.predicates.sums[form]:
            return self.index[form]
        return _counted([self.predicates.below(value, cut) for cut in self.tracked[form]])

    def _encoded(self, predicate: Predicate) -> Expr:
        form, cut = predicate
        cuts = self.tracked.get(form, [])
        place = bisect_left(cuts, cut)
        at_most = le(self.index[form], const(place)) if place < len(cuts) else TRUE
        if predicate in self._is_tracked:
            return at_most
        less = le(self.index[form], const(place - 1)) if place else FALSE
        return or_(less, and_(at_most, le(self.residue[form], const(self.untracked[form].index(cut)))))

    def encoded(self, condition: Expr) -> Expr:
        """A condition on the concrete system, whose predicates the precision has read."""
        return self._encode(self.predicates.rewritten(condition))

    def holds(self, predicate: Predicate, values: Values) -> bool:
        form, cut = predicate
        place, region = (
            bisect_left(self.tracked.get(form, ()), cut),
            values[self.index[form]] if form in self.index else 0,
        )
        if predicate in self._is_tracked or region != place:
            return region <= place
        return values[self.residue[form]] <= self.untracked[form].index(cut)

    def region_of(self, form: Expr, values: Values) -> list[Expr]:
        """The one or two predicates between which a tracked form, or one on the inputs, lies."""
        term, cuts = (
            (self.index[form], self.tracked[form]) if form in self.index else (self.residue[form], self.untracked[form])
        )
        place, atoms = int(values[term]), [self.predicates.atom(Predicate(form, cut)) for cut in cuts]
        return [*atoms[place : place + 1], *map(not_, atoms[max(0, place - 1) : place])]

    def is_on_inputs(self, form: Expr) -> bool:
        return self.predicates.variables(form) <= self._inputs

    def is_controlled(self, form: Expr) -> bool:
        """Whether every value of its residue can be had in every state, whatever those of other such forms are."""
        return form.op is Op.VAR and not self.predicates.is_on_state(form)

    @cached_property
    def input_lemmas(self) -> list[Expr]:
        on_inputs = (
            each for each in self.lemmas if all(self.is_on_inputs(p.form) for p in self.predicates.within(each))
        )
        return list(on_inputs)

    @cached_property
    def _lemmas_by_form(self) -> Mapping[Expr, list[Expr]]:
        found, elsewhere = defaultdict[Expr, list[Expr]](list), set(self.input_lemmas)
        for lemma, read in self.lemmas.items():
            for form in () if lemma in elsewhere else dict.fromkeys(each.form for each in read):
                found[form].append(lemma)
        return found

    def lemmas_for(self, command: Command | None) -> Expr:
        """Those that tie together what the command, if any, and the questions read."""
        forms = dict.fromkeys(each.form for each in (*(self._read[command] if command else ()), *self.precision.asked))
        near = dict.fromkeys(lemma for form in forms for lemma in self._lemmas_by_form.get(form, ()))
        if command is self.skeleton.system.start:  # which reads no state
            near = {e: None for e in near if self._state.isdisjoint(variables_of(e))}
        fitting = (e for e in near if all(p.form in forms or p.form.op is Op.VAR for p in self.lemmas[e]))
        return self._encode(all_of(fitting))

    @cached_property
    def _state(self) -> frozenset[Expr]:
        return frozenset(each.term for each in self.skeleton.system.state)

    def command(self, concrete: Command) -> Command:
        tracking, lemmas = self.tracking[concrete], self.lemmas_for(concrete)
        found = tracking.rewritten(
            self._encode, {term: self._encode(value) for term, value in tracking.updates.items()}
        )
        return replace(found, offered=and_(found.offered, lemmas), guard=and_(found.guard, lemmas))

    @cached_property
    def meanings(self) -> dict[Expr, Expr]:
        """Each new variable in terms of the hidden numbers."""
        named = ((self.index, self.tracked), (self.residue, self.untracked))
        return {
            term: _counted([self.predicates.atom(Predicate(form, cut)) for cut in cuts[form]])
            for terms, cuts in named
            for form, term in terms.items()
        }

    @cached_property
    def system(self) -> TransitionSystem:
        skeleton, concrete = self.skeleton, self.skeleton.system
        regions = {form: Variable(self.index[form], str(form), 0, len(cuts)) for form, cuts in self.tracked.items()}
        residues = {form: self._residue(form) for form in self.untracked}
        inputs = {form: each for form, each in residues.items() if self.is_on_inputs(form)}
        choices = {form: each for form, each in residues.items() if form not in inputs}
        names = {form.name: term.name for form, term in self.index.items() if form.op is Op.VAR}
        return TransitionSystem(
            state=self._declared(concrete.state, regions),
            inputs=self._declared(concrete.inputs, inputs),
            choices=self._declared(concrete.choices, choices),
            input_ranges=tuple(map(self._encode, (*skeleton.ranges, *self.input_lemmas))),
            start=self.command(concrete.start),
            commands=tuple(map(self.command, concrete.commands)),
            definitions={},
            progress=tuple(map(self._encode, skeleton.progress)),
            fairness=tuple(map(self._encode, skeleton.fairness)),
            affinities=tuple(dict.fromkeys(self._affinities(names))),
            runs=tuple(tuple(names.get(name, name) for name in run) for run in concrete.runs),
        )

    def _residue(self, form: Expr) -> Variable:
        """That of an input or a choice keeps to the regions that have a value in its range."""
        cuts, low, high = self.untracked[form], 0, len(self.untracked[form])
        if self.is_controlled(form):
            known = self.skeleton.system.variable[form]
            low = low if known.low is None else bisect_left(cuts, Cut(known.low, True))
            high = high if known.high is None else bisect_left(cuts, Cut(known.high, True))
        return Variable(self.residue[form], str(form), low, high)

    def _declared(self, concrete: Sequence[Variable], fresh: Mapping[Expr, Variable]) -> tuple[Variable, ...]:
        """Each new variable stands where the last of its own did."""
        place = {each.term: position for position, each in enumerate(concrete)}
        placed = [(place[each.term], each) for each in concrete if each.term not in self.skeleton.hidden]
        placed += [
            (max(place.get(t, -1) for t in self.predicates.variables(form)), each) for form, each in fresh.items()
        ]
        return tuple(each for _, each in sorted(placed, key=lambda pair: pair[0]))

    def _affinities(self, names: Mapping[str, str]) -> Iterator[tuple[str, ...]]:
        names = {form.name: term.name for form, term in self.residue.items() if form.op is Op.VAR} | dict(names)
        yield from (tuple(names.get(name, name) for name in each) for each in self.skeleton.system.affinities)
        for form, term in (*self.index.items(), *self.residue.items()):
            yield (term.name, *sorted(names.get(each.name, each.name) for each in self.predicates.variables(form)))
        for lemma in self.precision.lemmas:
            yield tuple(each.name for each in variables_of(self._encode(lemma)))


def _cuts_by_form(predicates: Iterable[Predicate]) -> dict[Expr, list[Cut]]:
    found = defaultdict[Expr, set[Cut]](set)
    for form, cut in predicates:
        found[form].add(cut)
    return {form: sorted(cuts) for form, cuts in found.items()}


def _counted(conditions: Sequence[Expr]) -> Expr:
    """How many are false, if each implies the next."""
    count = const(len(conditions))
    for position in reversed(range(len(conditions))):
        count = ite(conditions[position], const(position), count)
    return count
