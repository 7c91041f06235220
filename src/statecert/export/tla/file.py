"""`--export tla`: a module with an action for each stimulus, and the configuration that TLC checks it with."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statecert.analysis.intervals import between
from statecert.base.diagnostics import Code, error
from statecert.export.explicit.automata import ELAPSED
from statecert.export.explicit.model import ExplicitModel, Step, Target
from statecert.export.explicit.observer import Track
from statecert.export.explicit.terms import Block, literal_wishes
from statecert.export.formats import Export, Request
from statecert.export.identifiers import Identifiers
from statecert.export.templates import render
from statecert.export.tla.names import Tla, harmless, is_module_name, is_reserved
from statecert.lower.transition_system import Variable
from statecert.model.build import and_
from statecert.model.expr import BOOL, TRUE, ZERO, Expr, Op, Sort, conjuncts, const, default_value, walk
from statecert.model.system import System

_GUESS = "The TLA+ export leaves it unbounded: TLC may not end, and stops with an error at 32 bits."


def model_of(system: System) -> ExplicitModel:
    return ExplicitModel(system, Target("TLA+", is_reserved, harmless, notices_overflow=True, about_a_guess=_GUESS))


def export(request: Request) -> Export:
    name = request.stem or Identifiers(is_reserved, harmless).claim(request.system.name.rpartition("::")[2])
    if not is_module_name(name):
        advice = "name the file with ASCII letters, digits and _, and not after a keyword or a standard module"
        raise error(Code.E_IO, f"a TLA+ module has the name of its file, and {name} cannot be one", help=advice)
    model = model_of(request.system)
    writer = _Writer(model)
    configuration = writer.configuration()
    module = writer.module(name, None if request.stem else configuration)
    return Export(module, model.warnings(), ((".cfg", configuration),))


class _Entry(NamedTuple):
    name: str
    text: str = ""
    comment: str = ""


class _Definition(NamedTuple):
    name: str
    comment: str
    bindings: str  # `x \in S, y \in T`, if it picks anything
    terms: list[str]
    conjuncts: list[str]


class _Writer:
    def __init__(self, model: ExplicitModel) -> None:
        self._model, self._observer = model, model.observer
        self._claim = model.identifiers.claim
        self._notation = self._named()
        self._terms: dict[int, str] = {}
        self._invariants = [each for each in self._observer.checks if each.invariant]
        self._on_steps = [each for each in self._invariants if not model.is_on_states(each)]
        self._watched_sets = {
            term: self._claim(f"{self._notation.names[term]} if watched") for term in model.watched_inputs
        }

    def _named(self) -> Tla:
        model, observer = self._model, self._observer
        own = {observer.watched: "watched", observer.turn.term: "turn", ELAPSED: "elapsed"}
        terms = [*(each.term for each in model.state), *model.picks, *(each.term for each in observer.variables)]
        names = {term: own.get(term) or self._claim(model.labels.variable(term)) for term in terms} | own
        facts = Identifiers(lambda _: False)
        self._facts = {each: f'"{facts.claim(model.labels.atom(each).wish)}"' for each in model.atoms}
        names |= {each: f"{text} \\in happened" for each, text in self._facts.items()}
        literals: dict[Sort, list[str]] = {}
        for sort, wishes in literal_wishes(part.sort for part in walk([*terms, *model.expressions])).items():
            strings = Identifiers(lambda _: False)
            literals[sort] = [f'"{strings.claim(wish)}"' for wish in wishes]
        return Tla(names, literals | {observer.watched.sort: [f'"{each}"' for each in observer.watched.sort.literals]})

    def _term(self, number: int) -> str:
        if number not in self._terms:
            self._terms[number] = self._claim(f"term_{number}")
        return self._terms[number]

    def _block(self, roots: Sequence[Expr]) -> Block:
        return Block(self._notation, roots, self._term)

    def configuration(self) -> str:
        return render(
            "tla_cfg.j2",
            "statecert_exporters",
            checked=", ".join(f'"{each.name}"' for each in self._observer.checks if each.claim),
            invariants=[each.name for each in self._invariants],
        )

    def module(self, name: str, configuration: str | None) -> str:
        model, observer, names, text = self._model, self._observer, self._notation.names, self._notation.text
        used = [each for each in observer.checks if each.claim]
        own = [each for each in observer.variables if each.term is not observer.watched]
        labels = [self._claim(each.label.wish) for each in model.steps]
        written = render(
            "tla.j2",
            "statecert_exporters",
            name=name,
            remarks=[*model.remarks(), *self._renamed()],
            configuration=configuration and configuration.splitlines(),
            checks=observer.checks,
            unobserved=[each.name for each in used if model.is_on_states(each)],
            state=[_Entry(names[each.term], self._type(each), each.meaning) for each in model.state],
            observer=[_Entry(names[each.term], text(_first_value(each)), each.meaning) for each in own],
            picks=[_Entry(names[term], comment=each.variable.meaning) for term, each in model.picks.items()],
            facts=[_Entry(self._facts[each], comment=model.labels.atom(each).description) for each in model.atoms],
            watched_sets=list(self._sets_of_watched_inputs()),
            parameters=", ".join(["happened", "elapsed", *(names[term] for term in model.watched_inputs)]),
            tracks=[self._track(each) for each in observer.tracks],
            **self._observing(),
            start=self._start(),
            actions=[self._action(label, each) for label, each in zip(labels, model.steps, strict=True)],
            invariants=[
                self._invariant(each.name, each.description, each.invariant)
                for each in self._invariants
                if each.invariant and each not in self._on_steps
            ],
            on_steps=self._on_steps,
        )
        # Some tools count comment brackets even within a line comment, and SANY reads `\u` as Java does.
        lines = (line.partition("\\* ") for line in written.splitlines(keepends=True))
        return "".join(
            code + opening + comment.replace("(*", "( *").replace("*)", "* )").replace("\\u", "\\ u")
            for code, opening, comment in lines
        )

    def _renamed(self) -> Iterator[str]:
        for sort, strings in self._notation.literals.items():
            for string, original in zip(strings, sort.literals, strict=True):
                if not re.sub(r"\.|::", "_", re.sub(r"[()]", "", original)).endswith(string.strip('"')):
                    yield f"{string} stands for {original}"

    def _type(self, variable: Variable) -> str:
        if variable in self._model.guessed:
            return "Int"
        low, high = between(variable.term.sort, variable.low, variable.high)
        return self._notation.values(variable.term.sort, [(int(low), int(high))])

    def _values(self, term: Expr) -> str:
        return self._notation.values(term.sort, self._model.picks[term].runs)

    def _sets_of_watched_inputs(self) -> Iterator[_Entry]:
        for term, when in self._model.watched_inputs.items():
            any_value = self._notation.value(self._model.picks[term].runs[0][0], term.sort)
            chosen = f"IF {self._notation.text(when)} THEN {self._values(term)} ELSE {{{any_value}}}"
            yield _Entry(self._watched_sets[term], self._values(term) if when is TRUE else chosen)

    def _track(self, track: Track) -> tuple[str, list[tuple[_Entry, list[str]]]]:
        text, terms = self._notation.text, [each.term for each in track.variables]
        followers = []
        for follower in track.followers:
            edges = []
            for edge in follower.automaton.edges:
                values = {track.node: const(edge.target)} | edge.counters
                parts = [f"{text(track.node)} = {edge.source}"]
                parts += [_tested(each, text(each)) for each in conjuncts(edge.condition)]
                parts += [f"{text(term)}' = {_operand(text(values.get(term, ZERO)))}" for term in terms]
                edges.append(" /\\ ".join(parts))
            followers.append((_Entry("", text(follower.is_active), follower.description), edges or ["FALSE"]))
        return ", ".join(map(text, terms)), followers

    def _observing(self) -> dict[str, object]:
        observer, ranges = self._observer, self._model.ranges
        recalled = {each.variable.term: and_(each.is_read, each.fact) for each in observer.memories}
        invariants = {each.name: each.invariant for each in self._on_steps if each.invariant}
        block = self._block([ranges, *invariants.values(), *(each.condition for each in observer.recurrences)])
        return {
            "ranges": None if ranges is TRUE else _tested(ranges, block.text(ranges)),
            "step_invariants": [_Entry(name, block.text(each)) for name, each in invariants.items()],
            "recurrences": [_Entry("", block.text(each.condition), each.description) for each in observer.recurrences],
            "memories": [_Entry(block.text(term), block.text(value)) for term, value in recalled.items()],
            "observer_terms": block.new_terms("{} == {}"),
        }

    def _invariant(self, name: str, description: str, invariant: Expr) -> _Definition:
        block = self._block([invariant])
        # Reading `watched` also keeps it from being a constant, which TLC would refuse if false.
        text = f'("{name}" \\in Checked /\\ watched = "nothing") => {_operand(block.text(invariant))}'
        return _Definition(name, description, "", block.new_terms("{} == {}"), [text])

    def _bindings(self, step: Step) -> dict[Expr, str]:
        return {each.variable.term: self._values(each.variable.term) for each in step.picks}

    def _defined(self, name: str, step: Step, bindings: dict[Expr, str], block: Block, parts: list[str]) -> _Definition:
        bound = ", ".join(f"{self._notation.names[term]} \\in {values}" for term, values in bindings.items())
        return _Definition(name, step.label.description, bound, block.new_terms("{} == {}"), parts)

    def _changes(self, step: Step, prime: str) -> tuple[Block, list[str]]:
        block, names = self._block([step.guard, *step.updates.values(), *step.notes.values()]), self._notation.names
        parts = [_tested(each, block.text(each)) for each in conjuncts(step.guard)]
        return block, parts + [
            f"{names[term]}{prime} = {_operand(block.text(it))}" for term, it in step.updates.items()
        ]

    def _start(self) -> _Definition:
        start = self._model.start
        block, parts = self._changes(start, "")
        return self._defined("Start", start, self._bindings(start), block, parts or ["TRUE"])

    def _action(self, name: str, step: Step) -> _Definition:
        names = self._notation.names
        block, parts = self._changes(step, "'")
        if kept := [names[each.term] for each in self._model.state if each.term not in step.updates]:
            parts.append(f"UNCHANGED <<{', '.join(kept)}>>")
        certain = ", ".join(self._facts[fact] for fact, when in step.notes.items() if when is TRUE)
        happened = [f"{{{certain}}}"] + [
            f"(IF {block.text(when)} THEN {{{self._facts[fact]}}} ELSE {{}})"
            for fact, when in step.notes.items()
            if when is not TRUE
        ]
        arguments = [" \\cup ".join(happened), block.text(step.elapsed), *(names[term] for term in self._watched_sets)]
        bindings = self._watched_sets | self._bindings(step)
        return self._defined(name, step, bindings, block, [*parts, f"Observe({', '.join(arguments)})"])


def _first_value(variable: Variable) -> Expr:
    return const(default_value(variable.term.sort), variable.term.sort)


def _operand(text: str) -> str:
    return f"({text})" if " " in text or text.startswith(("~", "-")) else text


def _tested(condition: Expr, text: str) -> str:
    """In an action TLC would follow each true case of a disjunction by itself, and so repeat the rest of the step."""
    is_plain = condition.op is Op.NOT or not any(arg.sort is BOOL for arg in condition.args)
    return text if is_plain else f"{_operand(text)} = TRUE"
