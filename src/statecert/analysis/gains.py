"""A change of units, after which a Real that holds a multiple of an input holds a plain copy of it."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from statecert.analysis.partition import is_extremum
from statecert.lower.transition_system import Command, TransitionSystem, Variable
from statecert.model.build import Substitution, ite, mul, rebuild
from statecert.model.expr import REAL, Expr, Op, const, fold

Multiple = tuple[Fraction, Expr]  # a positive factor, and what it multiplies


class Gains:
    def __init__(self, system: TransitionSystem) -> None:
        self._system, self.of = system, _gains_in(system)
        self.rewrite = Substitution({term: mul(term, const(gain)) for term, gain in self.of.items()})
        self._multiples: dict[Expr, Multiple] = {}

    def _update(self, term: Expr, value: Expr) -> Expr:
        if term.sort is not REAL:
            return self.rewrite(value)
        factor, rest = fold(self.rewrite(value), _multiple, self._multiples)
        return mul(rest, const(factor / self.of.get(term, 1)))

    def _command(self, command: Command) -> Command:
        return command.rewritten(self.rewrite, {term: self._update(term, e) for term, e in command.updates.items()})

    def _variable(self, variable: Variable) -> Variable:
        if (gain := self.of.get(variable.term)) is None:
            return variable
        low, high = (None if end is None else end / gain for end in (variable.low, variable.high))
        return replace(variable, meaning=f"{variable.meaning}, divided by {gain}", low=low, high=high)

    def system(self) -> TransitionSystem:
        """In which each variable holds its value divided by its gain."""
        system, rewrite = self._system, self.rewrite
        return replace(
            system,
            state=tuple(map(self._variable, system.state)),
            start=self._command(system.start),
            commands=tuple(map(self._command, system.commands)),
            definitions={term: rewrite(meaning) for term, meaning in system.definitions.items()},
            progress=tuple(map(rewrite, system.progress)),
            fairness=tuple(map(rewrite, system.fairness)),
        )


def _gains_in(system: TransitionSystem) -> dict[Expr, Fraction]:
    """Any would keep the meaning. These are the first by which each variable is linked to an input or a choice."""
    reals = {each.term for each in system.state if each.term.sort is REAL}
    flows, known = defaultdict[Expr, list[Multiple]](list), dict[Expr, tuple[Multiple, ...]]()
    for command in (system.start, *system.commands):
        for term in (term for term in command.updates if term in reals):
            for factor, source in fold(command.updates[term], _sources, known):
                flows[source].append((factor, term))
                flows[term].append((1 / factor, source))
    reached = [each.term for each in (*system.inputs, *system.choices) if each.term.sort is REAL]
    gains = dict.fromkeys(reached, Fraction(1))
    for source in reached:
        for factor, term in flows[source]:
            if term not in gains:
                gains[term] = gains[source] * factor
                reached.append(term)
    return {term: gain for term, gain in gains.items() if gain != 1}


def _scale_of(part: Expr) -> int | None:
    """The position of the positive constant in a product that has one."""
    places = (n for n, each in enumerate(part.args) if each.op is Op.CONST and each.value > 0)
    return next(places, None) if part.op is Op.MUL else None


def _sources(part: Expr, operands: list[tuple[Multiple, ...]]) -> tuple[Multiple, ...]:
    """The variables of which it may be a multiple, each once."""
    if part.op is Op.VAR:
        return ((Fraction(1), part),) if part.sort is REAL else ()
    if (place := _scale_of(part)) is not None:
        return tuple((factor * part.args[place].value, term) for factor, term in operands[1 - place])
    return tuple({each[1]: each for branch in operands[1:] for each in branch}.values()) if part.op is Op.ITE else ()


def _multiple(part: Expr, operands: list[Multiple]) -> Multiple:
    """With a common factor taken out of all its branches."""
    if (place := _scale_of(part)) is not None:
        factor, rest = operands[1 - place]
        return factor * part.args[place].value, rest
    if part.op is not Op.ITE or not part.sort.is_numeric:
        return Fraction(1), part
    common = next((factor for factor, rest in operands[1:] if rest.op is not Op.CONST), Fraction(1))
    test, *branches = part.args
    divided = {e: mul(rest, const(factor / common)) for e, (factor, rest) in zip(branches, operands[1:], strict=True)}
    test = rebuild(test, [divided[each] for each in test.args]) if is_extremum(part) else test
    return common, ite(test, *(divided[each] for each in branches))
