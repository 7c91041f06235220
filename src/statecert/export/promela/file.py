"""`--export promela`: one process, in which a step of the system is one indivisible step."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from statecert.export.explicit.automata import ELAPSED
from statecert.export.explicit.model import ExplicitModel, Target
from statecert.export.explicit.observer import Track
from statecert.export.explicit.terms import literal_wishes
from statecert.export.formats import Export, Request
from statecert.export.promela.names import VARIABLE_PREFIX, Promela, declaration, is_reserved, shortened
from statecert.export.promela.steps import StepWriter
from statecert.export.templates import render
from statecert.lower.transition_system import Variable
from statecert.model.build import rebuild
from statecert.model.expr import INT, TRUE, ZERO, Expr, Op, fold, var, walk
from statecert.model.system import System

_TARGET = Target(
    "Promela",
    is_reserved,
    shortened,
    notices_overflow=False,
    about_a_guess="The Promela export gives it the range {}, and asserts that it stays there (v_in_range).",
    most_properties=250,  # SPIN numbers its processes and claims in one byte
)


def model_of(system: System) -> ExplicitModel:
    return ExplicitModel(system, _TARGET)


def export(request: Request) -> Export:
    model = model_of(request.system)
    return Export(_Writer(model).text(), model.warnings())


class _Entry(NamedTuple):
    text: str
    comment: str


class _Samples:
    """The observer moves after a step, and reads the model as it was before: those parts are copied beforehand."""

    def __init__(self, model: ExplicitModel) -> None:
        self.copies: dict[Expr, Expr] = {}
        self._own = {*(each.term for each in model.state), *model.picks}
        self._done: dict[Expr, Expr | None] = {}  # none for a part that reads only the model

    def __call__(self, expression: Expr) -> Expr:
        return fold(expression, self._combine, self._done) or self._copy(expression)

    def _combine(self, part: Expr, operands: list[Expr | None]) -> Expr | None:
        if not part.args:
            return None if part in self._own or part.op is Op.CONST else part
        if not any(operands):
            return None
        return rebuild(part, [late or self._copy(arg) for arg, late in zip(part.args, operands, strict=True)])

    def _copy(self, part: Expr) -> Expr:
        if part.op is Op.CONST:
            return part
        if part.op is Op.NOT:
            return rebuild(part, [self._copy(part.args[0])])
        return self.copies.setdefault(part, var(f"#was {len(self.copies) + 1}", part.sort))


class _Writer:
    def __init__(self, model: ExplicitModel) -> None:
        self._model, self._observer = model, model.observer
        self._late = _Samples(model)
        for expression in self._read_late():
            self._late(expression)
        self._notes = [Variable(each, model.labels.atom(each).description) for each in model.atoms]
        if self._observer.counts_time:
            longest = max(model.integers[step.elapsed].high for step in model.steps)
            self._notes.append(Variable(ELAPSED, "the ticks that pass in the step", 0, int(longest)))
        self._copies = [self._copy_of(part, copy) for part, copy in self._late.copies.items()]
        self._picked = [each.variable for each in model.picks.values()]
        self._notation = self._named()
        self._steps = StepWriter(model, self._notation)

    def _copy_of(self, part: Expr, copy: Expr) -> Variable:
        low, high = self._model.integers[part].bounds if part.sort is INT else (None, None)
        return Variable(copy, "", low, high)

    def _read_late(self) -> Iterator[Expr]:
        observer = self._observer
        yield from (each.invariant for each in observer.checks if each.invariant and not self._model.is_on_states(each))
        for follower in (each for track in observer.tracks for each in track.followers):
            yield from (each for edge in follower.automaton.edges for each in (edge.condition, *edge.counters.values()))
        yield from (each.condition for each in observer.recurrences)

    def _named(self) -> Promela:
        model, watched = self._model, self._observer.watched
        claim, labels = model.identifiers.claim, model.labels
        variables = (*model.state, *self._picked, *self._observer.variables, *self._notes, *self._copies)
        terms = [each.term for each in variables]
        wishes = {each: labels.atom(each).wish if each.op is Op.ATOM else labels.variable(each) for each in terms}
        names = {term: claim(VARIABLE_PREFIX + wish.strip()) for term, wish in wishes.items()}
        names[watched] = "v_watched"
        roots = [*terms, *model.expressions]
        sorts = literal_wishes(part.sort for part in walk(roots) if part.sort is not watched.sort)
        literals = {sort: [claim(wish) for wish in own] for sort, own in sorts.items()}
        return Promela(names, literals | {watched.sort: [claim(f"for {each}") for each in watched.sort.literals]})

    def _declared(self, variables: list[Variable]) -> list[_Entry]:
        return [_Entry(declaration(self._notation.names[each.term], each), each.meaning) for each in variables]

    def _edges(self, track: Track) -> list[tuple[_Entry, list[str]]]:
        text, node = self._notation.text, self._notation.names[track.node]
        found = []
        for follower in track.followers:
            edges = []
            for edge in follower.automaton.edges:
                also = "" if edge.condition is TRUE else f" && ({text(self._late(edge.condition))})"
                counters = reversed(follower.automaton.counters)  # each is assigned before those that it reads
                counted = (f"; {text(e)} = {text(self._late(edge.counters.get(e, ZERO)))}" for e in counters)
                edges.append(f"{node} == {edge.source}{also} -> {node} = {edge.target}{''.join(counted)}")
            found.append((_Entry(text(follower.is_active), follower.description), edges))
        return found

    def text(self) -> str:
        model, observer, steps = self._model, self._observer, self._steps
        names, text, late = self._notation.names, self._notation.text, self._late
        modes = dict(zip(observer.checks, self._notation.literals[observer.watched.sort][1:], strict=True))
        invariants = [(each, each.invariant) for each in observer.checks if each.invariant]
        on_states = [(each, modes[each], steps.assertion(it)) for each, it in invariants if model.is_on_states(each)]
        on_steps = [(each, modes[each], text(late(it))) for each, it in invariants if not model.is_on_states(each)]
        scratch = [*self._notes, *self._copies, *(model.picks[term].variable for term in model.watched_inputs)]
        written = render(
            "promela.j2",
            "statecert_exporters",
            remarks=list(model.remarks()),
            literals=[list(zip(own, sort.literals, strict=True)) for sort, own in self._notation.literals.items()],
            state=self._declared(list(model.state)),
            picked=self._declared(self._picked),
            observer=self._declared(observer.variables),
            notes=self._declared(self._notes),
            copies=self._declared(self._copies),
            is_always_observed=bool(on_steps) or model.ranges is not TRUE,
            nothing=self._notation.literals[observer.watched.sort][0],
            modes=modes,
            prologue=steps.prologue(late.copies),
            start=steps.option(model.start),
            steps=[(each.label.description, steps.option(each)) for each in model.steps],
            on_states=on_states,
            on_steps=on_steps,
            tracks=[self._edges(each) for each in observer.tracks],
            turn=names[observer.turn.term],
            recurrences=[_Entry(text(late(each.condition)), each.description) for each in observer.recurrences],
            memories=list(self._memories()),
            resets=steps.indivisible([f"{names[each.term]} = 0" for each in scratch]),
            temporaries=steps.temporaries,
        )
        # The C preprocessor would join the next line to a comment that ends in a backslash, or in its trigraph.
        return re.sub(r"(\\|\?\?/)$", r"\1 .", written, flags=re.MULTILINE)

    def _memories(self) -> Iterator[tuple[str, str, bool, str]]:
        text = self._notation.text
        for each in self._observer.memories:
            yield text(each.variable.term), text(each.is_read), each.is_for_invariant, text(each.fact)
