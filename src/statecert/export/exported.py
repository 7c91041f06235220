"""The transition system that other checkers are given: cut down to the properties, and finite if it can be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from statecert.analysis.bounds import with_bounds
from statecert.analysis.finite import Finite, finite
from statecert.analysis.ranges import analyse_ranges
from statecert.analysis.slicing import sliced
from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.export.bounding import with_confirmed_guesses
from statecert.lower.commands import lower
from statecert.lower.memories import with_memories
from statecert.lower.transition_system import Path, TransitionSystem
from statecert.model.build import substitute
from statecert.model.conflicts import MOST_RIVALS
from statecert.model.expr import Expr, Fact, names_a_time, walk
from statecert.model.influence import Influence
from statecert.model.operators import WINDOWED
from statecert.model.system import Assumption, Logic, Property, System
from statecert.model.text import duration_text


@dataclass(frozen=True, eq=False)
class Exported:
    """Formulas are in the variables of `system`, and keep their atoms."""

    source: System
    lowered: TransitionSystem  # before any reduction
    system: TransitionSystem
    formulas: Mapping[Property, Expr]
    assumptions: Mapping[Assumption, Expr]
    omitted: Mapping[Property, str]  # with the reason
    reduction: Finite | None
    unbounded: Expr | None  # without a reduction, a variable that stands in its way

    @property
    def caveats(self) -> list[Diagnostic]:
        """Where another checker's verdict on the export says less than it seems to."""
        source, commands = self.source, (self.lowered.start, *self.lowered.commands)
        found = [
            (f"That {each.id} holds is no proof: {each.unprovable}.", each.span)
            for each in self.formulas
            if each.unprovable
        ]
        if any(fact.value[0] is Fact.ORDER_LIMIT for each in commands for fact in each.facts):
            limit = (
                f"Where more than {MOST_RIVALS} things conflict in one step, only the order of the text is exported."
            )
            found.append((f"{limit} `statecert --verify` shows whether that happens.", source.span))
        for timer in (source.transition[each.name] for each in self.lowered.facts(Fact.ROUNDED)):
            longest = duration_text(source.longest(timer))
            text = f"The timer of {timer.name} is rounded either way to a tick, and to at most {longest}."
            found.append((f"{text} `statecert --verify` shows which verdicts stand.", timer.span))
        for each in source.attributes:
            if each.is_unchosen:
                found.append((f"{each.term.name} is not chosen yet, and is exported as an input.", each.span))
        return [Diagnostic(Code.W_NOT_EXPORTED, *each) for each in found]

    def remarks(self) -> Iterator[str]:
        """For the head of the file."""
        source, system, whole = self.source, self.system, self.lowered
        if source.durations:
            yield f"One tick is {duration_text(source.tick)}."
        if any(each.faults for each in (system.start, *system.commands)):
            yield (
                "A step that overfills a queue, finds no branch, divides by zero or loops too often cannot be taken"
                " here, and no verdict shows whether one is ever tried. `statecert --verify` does."
            )
        kept = {term.name for term in system.variable}
        if left_out := [each.term.name for each in (*whole.state, *whole.inputs) if each.term.name not in kept]:
            yield f"Left out, as neither behaviour nor a property depends on them: {', '.join(left_out)}"

    def lift(self, path: Path) -> Path:
        """A path of `system` as a path of `lowered`."""
        return path.mapped(self.reduction.lift) if self.reduction else path


def exported(source: System, may_guess: bool = False) -> Exported:
    """Unless it may guess, only guesses that a search confirms are kept. Every export checks its bounds itself."""
    by_id: dict[str, Property] = {}
    for claim in source.properties:  # verdicts come back by ID, so one would hide the other
        if by_id.setdefault(claim.id, claim) is not claim:
            raise error(Code.E_DIRECTIVE, f"another property is named {claim.id} too", claim.span)
    omitted = {each: reason for each in source.properties if (reason := _obstacle(each, source))}
    formulas = {each: each.formula for each in source.properties if each not in omitted}
    assumptions = {each: each.formula for each in source.assumptions}
    observed = [*formulas.values(), *assumptions.values()]
    lowered = lower(source)
    bounded = with_memories(with_bounds(lowered, analyse_ranges(source)), observed)
    defined = [bounded.define(formula) for formula in observed]
    system = sliced(bounded, Influence(source).cone(observed), defined)
    if bounded.memories:
        formulas = {each: substitute(formula, bounded.memories) for each, formula in formulas.items()}
        assumptions = {each: substitute(formula, bounded.memories) for each, formula in assumptions.items()}
    reduction = finite(system, defined, may_guess)
    if not (may_guess or isinstance(reduction, Finite)):
        reduction = with_confirmed_guesses(system, defined) or reduction
    if not isinstance(reduction, Finite):
        return Exported(source, lowered, system, formulas, assumptions, omitted, None, reduction.culprit)
    formulas = {each: reduction.rewrite(formula) for each, formula in formulas.items()}
    assumptions = {each: reduction.rewrite(formula) for each, formula in assumptions.items()}
    return Exported(source, lowered, reduction.system, formulas, assumptions, omitted, reduction, None)


def _obstacle(claim: Property, source: System) -> str | None:
    if claim.undecidable:
        return claim.undecidable
    if claim.logic is Logic.CTL:
        has_deadline = any(part.op in WINDOWED for part in walk([claim.formula]))
        return "a deadline cannot be written in CTL" if has_deadline else None
    if source.untimed and names_a_time(claim.formula, *(each.formula for each in source.assumptions)):
        return "it or an assumption names a time, and the model is untimed"
    return None
