"""A system in the shape that Alloy needs, with integers wide enough that nothing in it can overflow."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

from statecert.analysis.intervals import Interval, between
from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.export.alloy.cases import Cases
from statecert.export.alloy.commands import Command, Commands, in_range
from statecert.export.explicit.observer import described
from statecert.export.exported import exported
from statecert.export.extents import Extents
from statecert.export.formats import omission_warnings
from statecert.export.labels import place
from statecert.lower.merged import MergedStep
from statecert.lower.transition_system import Variable
from statecert.model.build import among
from statecert.model.expr import Expr, Op, atoms_of, variables_of, walk
from statecert.model.system import Property, System
from statecert.model.text import range_text

STEPS = 10  # as in Alloy itself
MOST_BITS = 15  # Alloy makes an atom of each integer, and numbers the pairs of atoms in 31 bits
_TOO_WIDE = f"a number may need more than {MOST_BITS} bits"


class AlloyModel:
    """Raises InputError for a system whose numbers are not whole, or too wide."""

    def __init__(self, source: System) -> None:
        self.source, reduced = source, exported(source)
        self._reduced = reduced = exported(source, may_guess=True) if (must_guess := not reduced.reduction) else reduced
        if reduced.reduction is None:
            culprit = reduced.unbounded.name if reduced.unbounded else "a number"
            message = f"{source.name} cannot be exported to Alloy: no finite set of values was found for {culprit}"
            advice = "give it a range and the type Integer, or use --export smv, which has unbounded and Real numbers"
            raise error(Code.E_UNSUPPORTED, message, source.span, help=advice)
        self.system = system = reduced.system
        guessed = {each.name for each in reduced.reduction.guessed if must_guess}
        self.guessed = [each for each in system.state if each.term.name in guessed]
        count = len(system.commands)
        self.step = MergedStep(system, [*map(str, range(count)), "halt"])
        self._found = found = Commands(reduced, among(self.step.selector, count, count))
        self.helpers, self.omitted = found.helpers, found.omitted
        self._extents, self._cases = self._declared(), Cases()
        self.bits = self._own_bits()
        assumed = [each for own in found.assumptions.values() for each in own]
        self.assumed = assumed if self._widen_for(assumed) else []
        self.commands: dict[Property, Command] = {}
        for claim, command in found.of.items():
            if command.is_assuming and not self.assumed:
                self.omitted[claim] = f"in an assumption, {_TOO_WIDE}"
            elif self._widen_for([command.formula, *command.premises]):
                self.commands[claim] = command
            else:
                self.omitted[claim] = _TOO_WIDE

    def _declared(self) -> Extents:
        """A guessed range can be left by one step, after which the run halts."""
        system, narrow, wide = self.system, Extents(), Extents()
        helpers = (e for one, after in self.helpers.values() for e in (one, replace(one, term=after)))
        for each in (*system.variable.values(), *helpers):
            for extents in (narrow, wide):
                extents.declare(each.term, between(each.term.sort, each.low, each.high))
        for term in (each.term for each in self.guessed):
            values = (each.updates.get(term, term) for each in (system.start, *system.commands))
            wide.declare(term, reduce(Interval.join, (narrow[narrow.portable(e)] for e in values), narrow[term]))
        return wide

    def portable(self, expression: Expr) -> Expr:
        return self._cases(self._extents.portable(expression))

    def meaning(self, fact: Expr) -> Expr:
        return self.system.definitions.get(fact) or self.step.fact(fact)

    def _widths(self, roots: Iterable[Expr]) -> Iterator[tuple[int, Expr]]:
        """Of each number, and each result on the way to one. The range is symmetric, as Alloy's literals are."""
        roots = list(roots)
        for part in walk(list(map(self.portable, (*roots, *map(self.meaning, atoms_of(*roots)))))):
            if part.sort.is_numeric:
                yield int(max(-self._extents[part].low, self._extents[part].high)).bit_length() + 1, part

    def _widen_for(self, roots: Iterable[Expr]) -> bool:
        """Unless they are too wide."""
        needed = max((self.bits, *(bits for bits, _ in self._widths(roots))))
        self.bits = needed if needed <= MOST_BITS else self.bits
        return needed <= MOST_BITS

    def _own_bits(self) -> int:
        system, source = self.system, self.source
        roots = [*map(in_range, system.variable.values()), *system.input_ranges, *system.progress, *system.fairness]
        roots += [e for each in (system.start, *system.commands) for e in (each.guard, *each.updates.values())]
        bits, widest = max(self._widths(roots), key=lambda each: (each[0], each[1].op is Op.VAR), default=(2, None))
        if widest and bits > MOST_BITS:
            names = ", ".join(each.name for each in variables_of(widest) if each.sort.is_numeric) or str(widest.value)
            message = f"{source.name} cannot be exported to Alloy: {_TOO_WIDE} ({names})"
            raise error(Code.E_LIMIT, message, source.span, help="--export smv has wider numbers")
        return max(bits, 2)

    @property
    def picked_at_start(self) -> list[Variable]:
        """The start reads other inputs than the first step does."""
        system, start = self.system, self.system.start
        read = set(variables_of(start.guard, *start.updates.values()))
        if not read.isdisjoint(ranged := variables_of(*system.input_ranges)):
            read.update(ranged)
        return [each for each in (*system.inputs, *system.choices) if each.term in read]

    @property
    def has_several_starts(self) -> bool:
        return bool(self.picked_at_start or self.system.inputs)

    def _caveats(self) -> Iterator[Diagnostic]:
        for each in self.guessed:
            guess = f"A run of the Alloy export halts if it leaves {range_text(each.low, each.high)}"
            text = f"No bound was found for {each.term.name}. {guess}, and ranges_suffice then fails."
            yield Diagnostic(Code.W_NOT_EXPORTED, text, self.source.span)
        for claim, command in self.commands.items():
            if command.is_run and self.has_several_starts:
                text = f"{claim.id} must hold from every initial configuration, and its run in Alloy shows it for one."
                yield Diagnostic(Code.W_NOT_EXPORTED, text, claim.span)
        yield from self._reduced.caveats

    def warnings(self) -> tuple[Diagnostic, ...]:
        omitted = {claim.id: reason for claim, reason in self.omitted.items()}
        return (*omission_warnings(self.source, omitted, "Alloy"), *self._caveats())

    def remarks(self) -> Iterator[str]:
        source = self.source
        yield f"{source.name} ({place(source.span)}), exported by statecert for Alloy 6."
        yield from self._reduced.remarks()
        yield from (each.message for each in self._caveats())
        for claim in (each for each in source.properties if each in self.omitted):
            yield from (f"NOT EXPORTED: {described(claim)}", f"Reason: {self.omitted[claim]}")
