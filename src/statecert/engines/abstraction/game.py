"""What can surely be done from every concrete state that an abstract one stands for.

It is a game. The player picks the command, the visible inputs and choices, and the region of each hidden one. Then an
adversary decides every other untracked predicate, within the lemmas.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from oxidd.util import BooleanOperator

from statecert.engines.abstraction.level import Level
from statecert.engines.bdd.bits import Bdd
from statecert.engines.bdd.checker import Checker
from statecert.engines.bdd.closure import backward
from statecert.engines.bdd.graph import Graph
from statecert.engines.bdd.moves import Relation, next_bits
from statecert.engines.bdd.space import NEXT, NOW, Bits
from statecert.lower.transition_system import Command
from statecert.model.build import all_of
from statecert.model.expr import TRUE, Expr, variables_of


class _Option(NamedTuple):
    command: Command  # of the finite system
    relation: Relation
    in_range: Bdd  # the inputs that it reads, and those that are tied to them
    lemmas: Bdd
    is_contested: bool
    sets_inputs: bool  # to the terms of a witness


class Game:
    def __init__(self, level: Level, checker: Checker) -> None:
        self._level, self._checker, self._graph, self._space = level, checker, checker.graph, checker.graph.space
        abstraction, space = level.abstraction, self._space
        adversarial = [term for form, term in abstraction.residue.items() if not abstraction.is_controlled(form)]
        self._adversary = space.bits(adversarial)
        self._player = (space.inputs | space.choices) - self._adversary
        free = [each.term for each in (*abstraction.system.inputs, *abstraction.system.choices)]
        self._allowed = space.all_of(space.in_bounds(term) for term in reversed(free) if term not in adversarial)
        lemmas = level.function(checker, abstraction.encoded(all_of(abstraction.input_lemmas)))
        self._always = space.all_of((lemmas, *map(space.in_bounds, adversarial)))
        concrete, inputs = abstraction.skeleton.system, {each.term for each in abstraction.skeleton.system.inputs}
        self._options = [self._option(each, False) for each in concrete.commands]
        for witness, command in zip(level.precision.witnesses, abstraction.witnessed, strict=True):
            self._options.append(self._option(command, any(term in inputs for term, _ in witness.terms)))

    def _option(self, concrete: Command, sets_inputs: bool) -> _Option:
        level, abstraction, rewrite = self._level, self._level.abstraction, self._level.finite.rewrite
        command = abstraction.command(concrete)
        command = command.rewritten(rewrite, {term: rewrite(value) for term, value in command.updates.items()})
        read = variables_of(*concrete.conditions(), *concrete.updates.values())
        in_range = rewrite(level.encoded(all_of(abstraction.skeleton.ranges_of(read))))
        relation, ranges = self._graph.relation_of(command), self._graph.factor(in_range)
        is_contested = any(each.support & self._adversary for each in (ranges, *relation.factors))
        lemmas = level.function(self._checker, abstraction.lemmas_for(concrete))
        return _Option(command, relation, ranges.function, lemmas, is_contested, sets_inputs)

    def _forced(self, outcomes: Iterable[Bdd], options: Sequence[_Option], given: Bits = frozenset()) -> Bdd:
        """Where the player can see to it that one of the outcomes holds. Neither side picks the given bits."""
        space = self._space
        self._graph.clock.check()
        lemmas = space.all_of((self._always, *(each.lemmas for each in options)))
        sure = lemmas.apply_forall(BooleanOperator.IMP, space.any_of(outcomes), space.cube(self._adversary - given))
        return sure.apply_exists(BooleanOperator.AND, self._allowed, space.cube(self._player - given))

    def _into(self, option: _Option, states: Bdd, condition: Expr = TRUE) -> Bdd:
        """The state, inputs and choices with which its step meets the condition and leads into the states."""
        space, written = self._space, option.relation.written
        when = self._graph.factor(option.command.instantiate(condition)).function & option.in_range
        function = space.shifted(states, written, NOW, NEXT)
        for factor in option.relation.factors:
            function = function.apply_exists(
                BooleanOperator.AND, factor.function, space.cube(factor.support & next_bits(written))
            )
        return function & when

    def offering(self, configurations: Bdd) -> Bdd:
        """The states that have such a configuration."""
        if configurations.exists(self._space.cube(self._space.inputs)) == configurations:
            return configurations
        return self._forced([configurations & self._space.valid_inputs], ())

    def meeting(self, condition: Expr) -> Bdd:
        """The states with a step that meets the condition of the finite system, or has that fault."""
        cases = ((each, self._graph.factor(each.command.meets(condition)).function) for each in self._options)
        found = [(option, when & option.in_range) for option, when in cases if when.satisfiable()]
        return self._forced((when for _, when in found), [option for option, _ in found])

    def stepping(self, states: Bdd) -> Bdd:
        """The configurations with a step into the states."""
        options = [each for each in self._options if not each.sets_inputs]
        return self._forced((self._into(each, states) for each in options), options, self._space.inputs)

    def serving(self, condition: Expr, states: Bdd) -> Bdd:
        """The states with a step into those that meets the condition."""
        return self._forced((self._into(each, states, condition) for each in self._options), self._options)

    @cached_property
    def _uncontested(self) -> Graph:
        commands = len(self._graph.relations)
        return self._graph.only(n for n, each in enumerate(self._options[:commands]) if not each.is_contested)

    def leading(self, states: Bdd, within: Bdd, wanted: Bdd) -> Bdd:
        """The states, and those that lead to them inside `within`. It ends early once it has all that are wanted."""
        commands = len(self._graph.relations)
        contested = [each for n, each in enumerate(self._options) if each.is_contested or n >= commands]
        found, before = states, None
        while found != before and not wanted.imp(found).valid():
            before = found = backward(self._uncontested, found, within)
            for option in contested:
                found |= self._forced([self._into(option, found)], [option]) & within
            if found == before and contested and not wanted.imp(found).valid():
                found |= self.serving(TRUE, found) & within  # which command can be taken may be up to the adversary
        return found
