"""`--export alloy`: a predicate for each stimulus, and a command for each property."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from statecert.export.alloy.commands import Command, in_range
from statecert.export.alloy.model import STEPS, AlloyModel
from statecert.export.alloy.names import Alloy, is_reserved
from statecert.export.explicit.observer import described
from statecert.export.explicit.terms import Block, literal_wishes
from statecert.export.formats import Export, Request
from statecert.export.identifiers import Identifiers
from statecert.export.labels import Labels, place
from statecert.export.smv.deadlines import infinitely_often
from statecert.export.templates import render
from statecert.lower.transition_system import Variable
from statecert.model.build import all_of, eq, substitute
from statecert.model.expr import BOOL, TRUE, Expr, Sort, atoms_of, conjuncts, var, variables_of, walk


def export(request: Request) -> Export:
    model = AlloyModel(request.system)
    return Export(Writer(model).text(), model.warnings())


class _Body(NamedTuple):
    name: str
    comment: str
    terms: list[str]  # for a `let`
    lines: list[str]


class Writer:
    def __init__(self, model: AlloyModel) -> None:
        self._model, self._system = model, model.system
        self._labels, self._claim = Labels(model.source, model.system), Identifiers(is_reserved).claim
        plain_first = sorted(model.commands, key=lambda each: not each.id.replace("-", "_").isidentifier())
        self.names = {each: self._claim(each.id.replace("-", "_")) for each in plain_first}
        self._assumed = model.assumed
        stated = [e for each in model.commands.values() for e in (each.formula, *each.premises)]
        formulas = [*stated, *self._assumed, *self._system.progress, *self._system.fairness]
        self._atoms, read = atoms_of(*formulas), set(variables_of(*formulas))
        self._helpers = [each for each, after in model.helpers.values() if each.term in read or after in read]
        self._steps = [self._labels.step(each) for each in self._system.commands]
        self._sorts: dict[Sort, str] = {model.step.selector.sort: "Step"}
        self._at_start = {e.term: var(f"{e.term.name}#at start", e.term.sort) for e in model.picked_at_start}
        self._notation = self._named(formulas)
        self._terms: dict[int, str] = {}

    def _named(self, formulas: list[Expr]) -> Alloy:
        model, system, claim, selector = self._model, self._system, self._claim, self._model.step.selector
        terms = [*system.variable, *(each.term for each in self._helpers)]
        roots = [*terms, *formulas, *system.input_ranges, *map(model.meaning, self._atoms)]
        roots += [e for each in (system.start, *system.commands) for e in (each.guard, *each.updates.values())]
        wishes = literal_wishes(part.sort for part in walk(roots) if part.sort is not selector.sort)
        literals = {sort: list(map(claim, own)) for sort, own in wishes.items()}
        literals[selector.sort] = [*(claim(each.wish) for each in self._steps), "Halt"]
        names = {each: claim(self._labels.variable(each)) for each in terms}
        for sort in wishes:
            holder = next((names[each] for each in terms if each.sort is sort), sort.name)
            self._sorts[sort] = claim(f"{holder[0].upper()}{holder[1:]} values")
        names |= {model.helpers[each.term][1]: f"{names[each.term]}'" for each in self._helpers}
        names |= {first: claim(f"{names[term]} at start") for term, first in self._at_start.items()}
        names |= {_next(each.term): f"{names[each.term]}'" for each in system.state}
        names |= {each: claim(self._labels.atom(each).wish) for each in self._atoms}
        return Alloy(names | {selector: "step"}, literals)

    def _term(self, number: int) -> str:
        if number not in self._terms:
            self._terms[number] = self._claim(f"term_{number}")
        return self._terms[number]

    def _body(self, name: str, comment: str, formulas: Sequence[Expr]) -> _Body:
        parts = [*dict.fromkeys(self._model.portable(e) for each in formulas for e in conjuncts(each) if e is not TRUE)]
        block = Block(self._notation, parts, self._term)
        lines = list(map(block.text, parts))
        return _Body(name, comment, block.new_terms("{} = ({})"), lines)

    def _declared(self, variables: Sequence[Variable]) -> list[tuple[str, str, str]]:
        kinds = self._sorts | {BOOL: "Bool"}
        return [(self._notation.names[e.term], kinds.get(e.term.sort, "Bit"), e.meaning) for e in variables]

    def _frames(self) -> Iterator[tuple[str, list[str]]]:
        """Each state variable, with the steps that may change it."""
        steps = list(zip(self._notation.literals[self._model.step.selector.sort], self._system.commands, strict=False))
        for term in (each.term for each in self._system.state):
            yield self._notation.names[term], [name for name, command in steps if term in command.updates]

    def _command(self, command: Command, name: str, comment: str) -> tuple[_Body, list[str], str]:
        """With its premises, and its formula."""
        parts = list(map(self._model.portable, (*command.premises, command.formula)))
        block = Block(self._notation, parts, self._term)
        *premises, formula = map(block.text, parts)
        premises = (
            ["fair"] * command.is_fair + ["assumed"] * command.is_assuming + list(map(self._notation.operand, premises))
        )
        return _Body(name, comment, block.new_terms("{} = ({})"), []), premises, formula

    def text(self) -> str:
        model, system, body = self._model, self._system, self._body
        literals, picked = self._notation.literals, model.picked_at_start
        starts_on_ranges = not set(variables_of(*system.input_ranges)).isdisjoint(each.term for each in picked)
        first = [*map(in_range, picked), *(system.input_ranges if starts_on_ranges else ()), system.start.guard]
        first += [eq(term, value) for term, value in system.start.updates.items()]
        first = [substitute(each, self._at_start) for each in first]
        steps = list(zip(literals[model.step.selector.sort], self._steps, system.commands, strict=False))
        actions = {
            name: body(
                self._claim(f"do {name}"),
                label.description,
                [each.guard, *(eq(_next(term), value) for term, value in each.updates.items())],
            )
            for name, label, each in steps
        }
        assumed = "; ".join(f"{each.text} ({place(each.span)})" for each in model.source.assumptions)
        fair = "".join(f"; {each.text} ({place(each.span)})" for each in model.source.fairness)
        return render(
            "alloy.j2",
            remarks=list(model.remarks()),
            steps=STEPS,
            bits=model.bits,
            bit_names=[*(f"Bit{2**each}" for each in range(model.bits - 1)), "Sign"],
            enumerations=[(name, literals[sort]) for sort, name in self._sorts.items()],
            state=self._declared(system.state),
            picks=self._declared((*system.inputs, *system.choices)),
            helpers=self._declared(self._helpers),
            choices=body(
                "choices",
                "The ranges of the inputs, and of what a step leaves open.",
                [*map(in_range, (*system.inputs, *system.choices)), *system.input_ranges],
            ),
            in_range=body("in_range", "The ranges of the state.", [all_of(map(in_range, system.state))]),
            picked=self._declared([replace(each, term=self._at_start[each.term]) for each in picked]),
            start=body("start", "Each machine enters its initial states.", first),
            actions=actions,
            frames=list(self._frames()),
            atoms=[
                body(self._notation.names[each], self._labels.atom(each).description, [model.meaning(each)])
                for each in self._atoms
            ],
            fair=body(
                "fair",
                f"A fair run never halts, and puts off no internal step, timer or unscheduled transition{fair}",
                [infinitely_often(each) for each in (*system.progress, *system.fairness) if each is not TRUE],
            ),
            assumed=body("assumed", f"The assumptions: {assumed}", self._assumed) if self._assumed else None,
            commands=[
                (*self._command(command, self.names[claim], described(claim)), command.is_run)
                for claim, command in model.commands.items()
            ],
        )


def _next(term: Expr) -> Expr:
    return var(f"{term.name}#next'", term.sort)
