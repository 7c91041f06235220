"""No answer rests on an abstraction until a fresh solver has shown that it says the same as the system.

With each new variable replaced by its meaning, every condition and every update must equal the original. The script
is printed by the code for certificates, which shares nothing with the rewriting.
"""

from collections.abc import Iterable, Iterator

import z3

from statecert.engines.abstraction.abstraction import Abstraction
from statecert.engines.base import Deadline
from statecert.engines.smt.recheck import expect_contradiction
from statecert.engines.smt.relation import bounds_of
from statecert.engines.smt.smtlib import condition_text, sort_text
from statecert.lower.transition_system import Command
from statecert.model.build import Substitution, all_of, and_, eq, not_, substitute
from statecert.model.expr import FALSE, TRUE, Expr, Op, walk

Pair = tuple[Expr, Expr]  # an abstract expression, and a concrete one that it must equal


class Recheck:
    def __init__(self, abstraction: Abstraction) -> None:
        self._abstraction, self._meaning = abstraction, Substitution(abstraction.meanings)
        self._has_system = False

    def check(self, conditions: Iterable[Pair], deadline: Deadline) -> None:
        """The system, the first time, and those conditions of a question."""
        groups = [list(conditions), *(() if self._has_system else self._obligations())]
        claims = (all_of(eq(self._meaning(abstract), concrete) for abstract, concrete in each) for each in groups)
        context = None
        for claim in (each for each in dict.fromkeys(claims) if each is not TRUE):
            context = context or z3.Context()
            expect_contradiction(z3.parse_smt2_string(self._script(claim), ctx=context), "the abstraction", deadline)
        self._has_system = True

    def _obligations(self) -> Iterator[list[Pair]]:
        abstraction = self._abstraction
        abstract, concrete = abstraction.system, abstraction.skeleton.system
        yield [(bound, TRUE) for term in abstraction.meanings for bound in bounds_of(abstract.variable[term])]
        yield [(abstraction.encoded(each), TRUE) for each in abstraction.lemmas]
        yield [(all_of(abstract.input_ranges), all_of(concrete.input_ranges))]
        yield list(zip((*abstract.progress, *abstract.fairness), (*concrete.progress, *concrete.fairness), strict=True))
        originals = (concrete.start, *concrete.commands, *abstraction.witnessed)
        commands = (abstract.start, *abstract.commands, *map(abstraction.command, abstraction.witnessed))
        for pair in zip(commands, originals, strict=True):
            yield list(self._of_command(*pair))

    def _of_command(self, abstract: Command, concrete: Command) -> Iterator[Pair]:
        yield from ((abstract.offered, concrete.offered), (abstract.guard, concrete.guard))
        yield from ((abstract.facts.get(each, FALSE), when) for each, when in concrete.facts.items())
        yield from ((abstract.faults.get(each, FALSE), when) for each, when in concrete.faults.items())
        for term in (each.term for each in self._abstraction.system.state):
            before = self._abstraction.meanings.get(term, term)
            yield abstract.updates.get(term, term), substitute(before, concrete.updates)

    def _script(self, claim: Expr) -> str:
        """The BDD engine checks the bounds of the state that it sees. Those of the hidden state are not assumed."""
        skeleton = self._abstraction.skeleton
        terms = [part for part in walk([claim]) if part.op in (Op.VAR, Op.ATOM)]
        names, assumed = {term: f"v{number}" for number, term in enumerate(terms)}, list[Expr]()
        for term in terms:
            is_claimed = term in skeleton.hidden and skeleton.predicates.is_on_state(term)
            assumed += bounds_of(known) if (known := skeleton.system.variable.get(term)) and not is_claimed else ()
        lines = [f"(declare-const {names[term]} {sort_text(term.sort)})" for term in terms]
        lines += [f"(assert (< -1 {names[t]} {len(t.sort.literals)}))" for t in terms if t.sort.literals]
        return "\n".join([*lines, f"(assert {condition_text(and_(*assumed, not_(claim)), names)})"])
