"""The properties as formulas that SMV can check, with what they need added to the module."""

from dataclasses import dataclass, replace

from statecert.export.exported import Exported
from statecert.export.labels import Labels
from statecert.export.smv.deadlines import Deadlines, has_other_windows, infinitely_often
from statecert.export.smv.module import ModuleBuilder, Section
from statecert.export.smv.windows import unrolled
from statecert.lower.monitor import monitor_of
from statecert.lower.transition_system import Variable
from statecert.model.build import all_of, le, not_, substitute
from statecert.model.expr import BOOL, FALSE, TRUE, ZERO, Expr, Fact, Op, atom, atoms_of, node, var
from statecert.model.system import Logic, Property

# Interleaving a distance with the ticks pays only if it is long: each one that is doubles the size of the BDDs.
_LONGEST_KEPT_APART = 128


@dataclass(frozen=True)
class Claim:
    formula: Expr
    runs: Expr  # an LTL formula for the runs that it is about; without one, it holds for no good reason


def claims(exported: Exported, builder: ModuleBuilder, labels: Labels) -> dict[Property, Claim]:
    deadlines = Deadlines(exported.system, exported.source.tick)
    recorders: dict[Expr, Expr] = {}

    accepted: dict[Expr, Expr] = {}

    def followed(formula: Expr) -> Expr:
        """That the tableau of the formula accepts the run. Its variables are free on other runs."""
        if formula not in accepted:
            monitor = monitor_of(formula, exported.system, exported.source.tick, f"tableau {len(accepted) + 1}")
            renamed = {after: var(f"{term.name}#after", term.sort) for term, after in monitor.following.items()}
            for variable, choice in zip(monitor.state, monitor.choices(), strict=True):
                # Declared side by side, or the BDD of the copying is exponential.
                builder.declare(Section.BOOKKEEPING, replace(choice, term=renamed[choice.term]))
                builder.remember(variable, monitor.initial[variable.term], renamed[choice.term])
            conditions = (node(Op.GLOBALLY, monitor.constraint), *map(infinitely_often, monitor.fairness))
            accepted[formula] = substitute(all_of(conditions), renamed)
        return accepted[formula]

    def over_runs(claim: Property, formula: Expr) -> Claim:
        runs = [infinitely_often(atom(Fact.TIME_PASSES))] if claim.names_a_time else []
        for assumed in map(unrolled, exported.assumptions.values()):
            if has_other_windows(assumed):
                runs.append(followed(assumed))
            else:
                runs += [*deadlines.premises(assumed), deadlines.plain(assumed)]
        if has_other_windows(formula):
            return Claim(not_(all_of([*runs, followed(node(Op.NOT, formula))])), all_of(runs))
        premise, plain = all_of([*runs, *deadlines.premises(formula)]), deadlines.plain(formula)
        return Claim(plain if premise is TRUE else node(Op.IMPLIES, premise, plain), all_of(runs))

    def over_trees(formula: Expr) -> Claim:
        for each in atoms_of(formula):
            if each not in exported.system.definitions and each not in recorders:
                label = labels.atom(each)
                recorders[each] = var(f"#last {label.wish}{'#' * len(recorders)}", BOOL)  # wishes may be alike
                builder.remember(Variable(recorders[each], f"for CTL, one step ago: {label.description}"), FALSE, each)
        return Claim(substitute(formula, recorders), TRUE)

    found = {
        claim: over_runs(claim, unrolled(formula)) if claim.logic is Logic.LTL else over_trees(formula)
        for claim, formula in exported.formulas.items()
    }
    for distance in deadlines.distances.values():
        builder.declare(Section.STEP, distance.after)
        builder.remember(distance.now, None, distance.after.term)
        if (distance.now.high or 0) > _LONGEST_KEPT_APART:
            builder.module.hints.append(le(ZERO, distance.before))
    portable = builder.extents.portable
    return {claim: Claim(portable(each.formula), portable(each.runs)) for claim, each in found.items()}
