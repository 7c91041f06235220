"""A system and its properties as one SMV module: for NuSMV if it is finite, else for nuXmv."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from statecert.engines.bdd.order import variable_order
from statecert.export.exported import Exported, exported
from statecert.export.identifiers import Identifiers
from statecert.export.labels import Labels, place
from statecert.export.smv.legend import Legend
from statecert.export.smv.module import OUT_OF_BOUNDS, ModuleBuilder, Section, Table, domain
from statecert.export.smv.names import Literals, is_reserved
from statecert.export.smv.numbers import WIDEST_WORD, Widths
from statecert.export.smv.specifications import claims
from statecert.export.smv.terms import LARGEST_LITERAL, Terms
from statecert.export.templates import render
from statecert.lower.merged import MergedStep
from statecert.lower.transition_system import Variable
from statecert.model.build import not_
from statecert.model.chart import Trigger
from statecert.model.expr import BOOL, INT, TRUE, Expr, Fact, Op, atom, atoms_of, variables_of, walk
from statecert.model.system import Property, System
from statecert.model.text import duration_text

_MOST_VALUES_KEPT_TOGETHER = 32
_FAULTS = {
    Fact.NO_BRANCH: "finds no branch to take",
    Fact.DIVISION_BY_ZERO: "divides by zero",
    Fact.LOOP_LIMIT: "runs a loop too often",
    Fact.QUEUE_OVERFLOW: "sends more than a queue holds",
    Fact.QUEUE_FULL: "overfills a queue",
}


class Probe(NamedTuple):
    """An LTL specification that the text does not have."""

    name: str
    formula: str


@dataclass(frozen=True, eq=False)
class SmvModel:
    text: str
    is_finite: bool
    specifications: Mapping[str, str]  # the name for each property ID
    omitted: Mapping[str, str]  # the reason for each ID that has no specification
    why_infinite: str | None
    bounds_check: str | None  # the name of an invariant; unless it holds, no verdict counts
    no_run: Mapping[str, Probe]  # by property ID: false if there is a run for the property to speak of
    formulas: Mapping[str, str]  # by property ID: the text of its specification
    invariants: Mapping[
        str, str
    ]  # by property ID: `p`, where the specification is `G p` or `AG p`, and reads only the state
    order: Sequence[str]  # of the variables in the BDDs, or empty if NuSMV's own is better
    legend: Legend


def export_smv(system: System) -> SmvModel:
    reduced = exported(system)
    if reduced.unbounded:
        return _Writer(reduced, f"no finite set of values was found for {reduced.unbounded.name}").model()
    writer = _Writer(reduced, None)
    if writer.widths and writer.widths.widest > WIDEST_WORD:
        writer = _Writer(reduced, f"a number needs more than {WIDEST_WORD} bits")
    return writer.model()


class _Entry(NamedTuple):
    """One commented item of the template."""

    name: str
    text: str
    comment: str = ""


class _Writer:
    def __init__(self, reduced: Exported, why_infinite: str | None) -> None:
        self._reduced, self._why_infinite = reduced, why_infinite
        self._source, self._system = reduced.source, reduced.system
        self._labels = Labels(self._source, self._system)
        self._step = MergedStep(self._system)
        builder = ModuleBuilder(self._system, self._step, is_finite=why_infinite is None)
        self._module, self._extents = builder.module, builder.extents
        self._claims = claims(reduced, builder, self._labels)
        self._variables = [each for section in Section for each in self._module.variables[section]]
        portable = self._extents.portable
        self._ranges = [portable(each) for each in self._system.input_ranges]
        self._progress = [portable(each) for each in self._system.progress]
        self._fairness = [portable(each) for each in self._system.fairness]
        self._roots = [self._module.initially, *self._module.guards, *self._ranges, *self._progress, *self._fairness]
        self._roots += [part for table in self._module.tables for part in table.expressions]
        self._roots += [*self._module.hints, *self._module.implied_fairness]
        self._roots += [each.formula for each in self._claims.values()]
        self._atoms = {each: portable(self._meaning(each)) for each in self._wanted_atoms()}
        self._roots += [*self._atoms.values(), *(each.term for each in self._variables)]
        meetings = [[table.target, *(value for _, value in table.rows)] for table in self._module.tables]
        stored = {each.term for each in self._variables}
        self.widths = None if why_infinite else Widths(self._extents, self._roots, meetings, stored)
        self._identifiers = Identifiers(is_reserved)

    def _wanted_atoms(self) -> Iterable[Expr]:
        """Also the states, events and transitions that nothing reads, for the reader's own specifications."""
        source = self._source
        wanted = [atom(Fact.ACTIVE, path) for path, state in source.state.items() if not state.is_implicit]
        wanted += [atom(Fact.DELIVERED, path) for path in source.event]
        wanted += [
            atom(Fact.FIRED, each.path) for each in source.transition.values() if each.trigger is not Trigger.INITIAL
        ]
        return dict.fromkeys([*wanted, *atoms_of(*self._roots)])

    def _meaning(self, fact: Expr) -> Expr:
        if fact.value[0] in (Fact.ACTIVE, Fact.MAY_FIRE):
            return self._system.definitions[fact]
        return self._step.fact(fact)

    def model(self) -> SmvModel:
        module, claim = self._module, self._identifiers.claim
        ids = sorted((each.id for each in self._claims), key=lambda each: not each.replace("-", "_").isidentifier())
        specifications = {each: claim(each.replace("-", "_")) for each in ids}
        terms = self._terms
        for each in (part for part in walk(self._roots) if part.op is Op.CONST and part.sort.is_numeric):
            terms.text(each)
        # A checker that computed such a number in 32 bits would be checking another model.
        checks = [f"{each} > {LARGEST_LITERAL}" for each in terms.large.values()]
        checks += [terms.text(not_(OUT_OF_BOUNDS))] if module.checks_bounds else []
        bounds_check = claim("ranges_suffice") if checks else None
        probes = {
            runs: Probe(claim("no_run"), terms.text(not_(runs)))
            for runs in dict.fromkeys(each.runs for each in self._claims.values())
        }
        text = render(
            "smv.j2",
            "statecert_exporters",
            name=self._source.name,
            place=place(self._source.span),
            why_infinite=self._why_infinite,
            tick=duration_text(self._source.tick) if self._source.durations else None,
            faults=self._faults(),
            caveats=[each.message for each in self._reduced.caveats],
            left_out=self._left_out(),
            **self._declarations(),
            **self._behaviour(),
            assumptions=[f"{each.text} ({place(each.span)})" for each in self._source.assumptions],
            specifications=[
                (each.logic.value, _Entry(specifications[each.id], terms.text(claimed.formula), _described(each)))
                for each, claimed in self._claims.items()
            ],
            omitted=[(_described(each), reason) for each, reason in self._reduced.omitted.items()],
            bounds_check=bounds_check and _Entry(bounds_check, " & ".join(checks)),
            probes=list(probes.values()),
            shared=terms.shared,
        )
        names = {each.term: self._names[each.term] for each in self._variables}
        literals = {
            each.term.sort: self._literals.of(each.term.sort) for each in self._variables if each.term.sort.literals
        }
        return SmvModel(
            text,
            self._why_infinite is None,
            {each.id: specifications[each.id] for each in self._claims},
            {each.id: reason for each, reason in self._reduced.omitted.items()},
            self._why_infinite,
            bounds_check,
            {each.id: probes[claimed.runs] for each, claimed in self._claims.items()},
            {each.id: terms.text(claimed.formula) for each, claimed in self._claims.items()},
            {each.id: terms.text(found) for each in self._claims if (found := self._invariant(each))},
            self._order(),
            Legend(self._reduced, names, literals, self._step.selector, module.at_start),
        )

    def _invariant(self, claim: Property) -> Expr | None:
        formula = self._claims[claim].formula
        formula = formula.args[0] if formula.op is Op.ALL_RUNS else formula
        if formula.op is not Op.GLOBALLY or formula.args[0].is_temporal:
            return None
        return formula.args[0] if all(each in self._system.definitions for each in atoms_of(formula)) else None

    def _order(self) -> list[str]:
        """NuSMV interleaves the bits of all numbers that meet. That suits wide ones, and tears a queue apart."""
        numbers = {each.term.name: self._extents[each.term] for each in self._variables if each.term.sort.is_numeric}
        are_small = self.widths and all(high - low < _MOST_VALUES_KEPT_TOGETHER for low, high in numbers.values())
        if not are_small or numbers.keys().isdisjoint(chain.from_iterable(self._system.runs)):
            return []
        sections = self._module.variables
        declared = (*sections[Section.STEP], *self._configuration, *sections[Section.BOOKKEEPING])
        return [self._names[each.term] for each in declared]

    def _left_out(self) -> list[str]:
        kept, whole = {term.name for term in self._system.variable}, self._reduced.lowered
        return [each.term.name for each in (*whole.state, *whole.inputs) if each.term.name not in kept]

    def _faults(self) -> list[str]:
        found = {fault.value[0] for command in (self._system.start, *self._system.commands) for fault in command.faults}
        return [phrase for fact, phrase in _FAULTS.items() if fact in found]

    @cached_property
    def _names(self) -> dict[Expr, str]:
        claim, labels = self._identifiers.claim, self._labels
        users_first = sorted(self._variables, key=lambda each: "#" in each.term.name)
        terms = [*(each.term for each in users_first), *(table.target for table in self._module.computed)]
        names = {term: claim(labels.variable(term)) for term in terms}
        return names | {each: claim(labels.atom(each).wish) for each in self._atoms}

    @cached_property
    def _literals(self) -> Literals:
        steps = self._step.selector.sort
        sorts = dict.fromkeys(part.sort for part in walk(self._roots) if part.sort.literals and part.sort is not steps)
        literals = Literals(self._identifiers, sorts)
        literals.add(steps, [self._identifiers.claim(self._labels.step(each).wish) for each in self._system.commands])
        return literals

    @cached_property
    def _aliases(self) -> dict[Expr, Expr]:
        """The expressions that read better as the state or transition that they define."""
        states = {meaning: each for each, meaning in self._atoms.items() if each.value[0] is Fact.ACTIVE}
        fired = {meaning: each for each, meaning in reversed(self._atoms.items()) if each.value[0] is Fact.FIRED}
        return {meaning: each for meaning, each in fired.items() if meaning.op in (Op.AND, Op.OR)} | {
            meaning: each for meaning, each in states.items() if meaning.op is Op.AMONG
        }

    @cached_property
    def _terms(self) -> Terms:
        names = self._names | {meaning: self._names[each] for meaning, each in self._aliases.items()}
        literals, claim = self._literals, self._identifiers.claim
        return Terms(self._roots, names, lambda sort, at: literals.of(sort)[at], lambda: claim("term"), self.widths)

    def _declarations(self) -> dict[str, object]:
        declared = {each.term.sort for each in self._variables}
        held = {name for sort in declared if sort.literals for name in self._literals.of(sort)}
        sorts = dict.fromkeys(part.sort for part in walk(self._roots) if part.sort.literals)
        atoms: dict[str, list[_Entry]] = {"states": [], "steps": []}
        for each, meaning in self._atoms.items():
            text = self._terms.spelt_out(meaning) if self._aliases.get(meaning) is each else self._terms.text(meaning)
            kind = "states" if each in self._system.definitions else "steps"
            atoms[kind].append(_Entry(self._names[each], text, self._labels.atom(each).description))
        return {
            "choices": [self._declared(each) for each in self._module.variables[Section.STEP]],
            "variables": [self._declared(each) for each in self._configuration],
            "bookkeeping": [self._declared(each) for each in self._module.variables[Section.BOOKKEEPING]],
            "constants": list(dict.fromkeys(n for sort in sorts for n in self._literals.of(sort) if n not in held)),
            "renamed": self._literals.renamed,
            "atoms": atoms,
        }

    def _declared(self, variable: Variable) -> _Entry:
        remark = ": an input, set afresh after every step" * (variable in self._module.variables[Section.INPUT])
        return _Entry(self._names[variable.term], self._type(variable), variable.meaning + remark)

    @cached_property
    def _configuration(self) -> list[Variable]:
        """NuSMV builds its BDDs in the order of declaration, and a bad order is exponential."""
        variables, start = self._module.variables, self._system.start
        inputs = {each.term: each for each in variables[Section.INPUT]}
        own = inputs | {each.term: each for each in variables[Section.STATE]}
        copies = {each.term: each for each in variables[Section.START]}
        ordered: list[Variable] = []
        for term in chain.from_iterable(variable_order(self._system, dict.fromkeys(own, 1), ())):
            read = variables_of(start.updates[term]) if copies and term not in inputs else ()
            ordered += [copies.pop(copy) for each in read if (copy := self._module.at_start[each]) in copies]
            ordered.append(own[term])
        return [*ordered, *copies.values()]

    def _type(self, variable: Variable) -> str:
        term = variable.term
        if not term.sort.is_numeric:
            return "boolean" if term.sort is BOOL else self._literals.type_of(term.sort)
        if self.widths is None:
            return "integer" if term.sort is INT else "real"
        width, (low, high) = self.widths.of(term), self._extents[term]
        return f"signed word[{width}]" if width else f"{low}..{high}"

    def _domains(self, section: Section) -> list[Expr]:
        loose = (each for each in self._module.variables[section] if self._type(each) != f"{each.low}..{each.high}")
        return [domain(each) for each in loose]

    def _conditions(self, *conditions: Expr) -> list[str]:
        return list(dict.fromkeys(self._terms.text(each) for each in conditions if each is not TRUE))

    def _behaviour(self) -> dict[str, object]:
        module, text = self._module, self._terms.text
        steps = zip(self._literals.of(self._step.selector.sort), module.guards, self._system.commands, strict=True)
        users = zip(self._fairness, self._source.fairness, strict=True)
        return {
            "selector": self._names[self._step.selector],
            "initially": self._conditions(*self._domains(Section.START), module.initially),
            "input_ranges": self._conditions(*self._domains(Section.INPUT), *self._ranges),
            "choice_ranges": self._conditions(*self._domains(Section.STEP)),
            "hints": [text(each) for each in module.hints],
            "guards": [_Entry(name, text(guard), self._labels.step(each).description) for name, guard, each in steps],
            "computed": self._tables(module.computed),
            "first": self._tables(module.first),
            "following": self._tables(module.following),
            "progress": [text(each) for each in self._progress],
            "implied_fairness": [text(each) for each in module.implied_fairness],
            "fairness": [_Entry("", text(each), f"{written.text} ({place(written.span)})") for each, written in users],
        }

    def _tables(self, tables: list[Table]) -> list[tuple[str, list[tuple[str, str]]]]:
        terms = self._terms
        return [
            (
                self._names[each.target],
                [(terms.text(when), terms.value_for(each.target, value)) for when, value in each.rows],
            )
            for each in tables
        ]


def _described(claim: Property) -> str:
    return f"{claim.id} ({place(claim.span)}): {claim.text}"
