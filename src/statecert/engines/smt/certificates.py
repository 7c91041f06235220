"""A proof by induction as a script that any SMT solver can check."""

from collections.abc import Iterator
from itertools import combinations

from statecert.base.records import record
from statecert.engines.base import Induction
from statecert.engines.smt.relation import Merged, Relation, after
from statecert.engines.smt.smtlib import (
    applied,
    comment,
    condition_text,
    conjunction,
    disjunction,
    escaped,
    is_linear,
    sort_text,
)
from statecert.model.expr import FALSE, Expr

_PREFACE = """\
; Every check-sat below must answer unsat. Together they show that no reachable configuration meets `goal`.
; They take on trust that `start` and `step` say what the model means.
; `x@n` is the variable x after n steps, and `x@start` is x as the start reads it.
; An enumeration is an Int: the position of its literal."""


def certificate_text(induction: Induction, title: str) -> str:
    merged, goal = Merged(induction.system), induction.goal
    claim = Claim(merged.relation, induction.invariant, induction.depth, merged.target(goal))
    notes = {term: variable.meaning for term, variable in induction.system.variable.items()}
    notes[merged.step.selector] = "the command that the step takes"
    legend = [comment(_described(term, meaning)) for term, meaning in notes.items()]
    return "\n".join([comment(title), ";", _PREFACE, ";", *legend, "", claim.script(merged.target_at_start(goal))])


def _described(term: Expr, meaning: str) -> str:
    literals = [f"{position} = {text}" for position, text in enumerate(term.sort.literals) if text != str(position)]
    return f"{escaped(term.name)}: {meaning}" + (f" ({', '.join(literals)})" if literals else "")


@record
class Claim:
    """The invariant is inductive at that depth, and rules out the target."""

    relation: Relation
    invariant: Expr
    depth: int
    target: Expr

    def script(self, target_at_start: Expr = FALSE) -> str:
        lines = [self.declarations(target_at_start)]
        for meaning, facts in self.obligations(target_at_start):
            assertions = (f"(assert {fact})" for fact in facts)
            lines += ["", comment(meaning), "(push 1)", *assertions, "(check-sat)", "(pop 1)"]
        return "\n".join(lines) + "\n"

    def declarations(self, target_at_start: Expr = FALSE) -> str:
        relation = self.relation
        now, following = (*relation.state, *relation.free), tuple(map(after, relation.state))
        functions = [
            ("assumed", "The ranges of the inputs and choices.", now, relation.assumed),
            (
                "start",
                "The start, which gives the state variables their first values.",
                now + following,
                relation.start,
            ),
            ("step", "One step.", now + following, relation.step),
            ("goal", "What must never happen.", now, self.target),
            ("invariant", "What holds in every reachable configuration.", relation.state, self.invariant),
        ]
        if target_at_start is not FALSE:
            functions.append(("goal-at-start", "What must not happen at the start either.", now, target_at_start))
        lines = [f"(set-logic QF_{'L' if is_linear(body for *_, body in functions) else 'N'}IRA)"]
        for name, meaning, parameters, body in functions:
            names = {term: f"|{escaped(term.name)}@|" for term in parameters}
            listed = " ".join(f"({names[term]} {sort_text(term.sort)})" for term in parameters)
            lines += ["", comment(meaning), f"(define-fun {name} ({listed}) Bool\n{condition_text(body, names)})"]
        for frame in ("start", *range(self.depth + 1)):
            lines += ["", *(f"(declare-const {_copy(term, frame)} {sort_text(term.sort)})" for term in now)]
        return "\n".join(lines)

    def obligations(self, target_at_start: Expr = FALSE) -> Iterator[tuple[str, list[str]]]:
        """What each one means, and the facts that must contradict each other."""
        depth = self.depth
        start = [self._allowed("start"), applied("start", self._all("start") + self._state(0))]
        for length in range(depth):
            when = f"{length} steps after the start" if length else "at the start"
            yield f"Initiation: the invariant holds {when}.", [*start, *self._path(length), self._fails(length)]
        held = [applied("invariant", self._state(frame)) for frame in range(depth)]
        meaning = "Consecution: a step keeps the invariant."
        if depth > 1:
            meaning = f"Consecution: {depth} steps from states in which the invariant holds lead to another. "
            meaning += "No state occurs twice, as none does on a shortest path."
            held += [self._differ(*pair) for pair in combinations(range(depth + 1), 2)]
        yield meaning, [*held, *self._path(depth), self._fails(depth)]
        meets = [self._allowed(0), held[0], applied("goal", self._all(0))]
        yield "Implication: the invariant rules out the goal.", meets
        if target_at_start is not FALSE:
            yield "The start does not meet the goal.", [start[0], applied("goal-at-start", self._all("start"))]

    def _path(self, length: int) -> Iterator[str]:
        for frame in range(length):
            yield self._allowed(frame)
            yield applied("step", self._all(frame) + self._state(frame + 1))

    def _allowed(self, frame: int | str) -> str:
        terms = (*self.relation.state, *self.relation.free)
        sorted_ = [f"(<= 0 {_copy(each, frame)} {len(each.sort.literals) - 1})" for each in terms if each.sort.literals]
        return conjunction([*sorted_, applied("assumed", self._all(frame))])

    def _fails(self, frame: int) -> str:
        return f"(not {applied('invariant', self._state(frame))})"

    def _differ(self, one: int, other: int) -> str:
        return disjunction([f"(distinct {a} {b})" for a, b in zip(self._state(one), self._state(other), strict=True)])

    def _state(self, frame: int | str) -> list[str]:
        return [_copy(term, frame) for term in self.relation.state]

    def _all(self, frame: int | str) -> list[str]:
        return self._state(frame) + [_copy(term, frame) for term in self.relation.free]


def _copy(term: Expr, frame: int | str) -> str:
    return f"|{escaped(term.name)}@{frame}|"
