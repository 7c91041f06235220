"""What verifying a system must give, worked out from its state graph alone."""

from dataclasses import dataclass

from differential.ctl import Labelling
from differential.expected_findings import ExpectedFindings
from differential.ltl import has_run, looks_back, names_a_time
from differential.state_graph import MOST_STEPS, StateGraph, TooLargeError
from statecert.model.expr import Op, node, speaks_of_step, walk
from statecert.model.system import Logic

_MEANINGLESS = "the reference has no meaning for an assumption that divides by zero"


@dataclass(frozen=True)
class Expected:
    holds: bool | None  # on the fair runs; none where the contract gives the formula no truth value
    verdicts: frozenset  # those that the contract allows an engine that reaches a conclusion
    vacuous: bool | None = None  # none unless the formula is simple enough to tell
    trace_lengths: list | None = None  # of an invariant's counterexample, in the order of the text if there is one


class Reference:
    def __init__(self, system, most_steps=MOST_STEPS):
        """Raises TooLargeError if the system has more steps than that."""
        self.system = system
        if any(each.unprovable for each in system.properties):  # as when an action has too many orders
            raise TooLargeError
        try:
            self.graph = graph = StateGraph(system, most_steps)
        except ZeroDivisionError:  # in a fairness condition; a step that divides by zero is dropped
            raise TooLargeError(_MEANINGLESS) from None
        if any(self._can_divide_by_zero(each.formula) for each in (*system.assumptions, *system.fairness)):
            raise TooLargeError(_MEANINGLESS)
        self.checks = ExpectedFindings(graph)
        is_whole = graph.domains.is_exhaustive and not self.checks.fills_a_queue
        self.count = len(graph.configurations) if is_whole else None
        self.findings = self.checks.findings()
        self._assumed = [each.formula for each in system.assumptions]
        self.properties = {each.id: self._expected(each) for each in system.properties}

    def _holds(self, formula, logic, is_fair=True):
        if logic is Logic.LTL:
            return not has_run(self.graph, self._assumed if is_fair else [], [formula], is_fair)
        labelling = Labelling(self.graph, formula, is_fair)
        return labelling.initial <= labelling.where(formula)

    def _can_divide_by_zero(self, formula):
        if formula.is_temporal or looks_back(formula):
            return any(self._can_divide_by_zero(arg) for arg in formula.args)
        if not any(part.op in (Op.DIV, Op.MOD) for part in walk([formula])):
            return False
        try:
            for edge in self.graph.edges:
                self.graph.holds(formula, edge.source, edge.valuation, edge.step.facts)
                self.graph.holds(formula, edge.source, edge.valuation, frozenset())
        except ZeroDivisionError:
            return True
        return False

    def _expected(self, claim):
        checks, formula, logic = self.checks, claim.formula, claim.logic
        is_timed = names_a_time([formula, *self._assumed] if logic is Logic.LTL else [formula])
        if claim.undecidable or (is_timed and self.system.untimed):
            return Expected(None, frozenset({"unknown"}))
        if self._can_divide_by_zero(formula):
            self.findings.add(("E_DIVISION_BY_ZERO", None))
            return Expected(None, frozenset({"unknown"}))
        has_dead_ends = checks.has_timeless_ends if is_timed else checks.has_dead_ends
        if not self._holds(formula, logic):
            lengths = None if has_dead_ends or self._assumed else self._trace_lengths(formula)
            is_certain = not checks.fills_a_queue or lengths
            if logic is Logic.CTL and has_dead_ends and self._holds(formula, logic, is_fair=False):
                is_reachability = (
                    formula.op is Op.SOME_RUN and formula.args[0].op is Op.FINALLY
                )  # never for lack of runs
                allowed = {"unknown"} if is_reachability and not checks.fills_a_queue else {"unknown", "violated"}
                return Expected(False, frozenset(allowed | ({"bounded"} if checks.fills_a_queue else set())))
            return Expected(False, frozenset({"violated"} if is_certain else {"violated", "bounded"}), None, lengths)
        meets_assumptions = checks.meets_assumptions_in_time if is_timed else checks.meets_assumptions
        is_for_lack_of_runs = has_dead_ends and not self._holds(formula, logic, is_fair=False)
        # A finite counterexample stands where the default queue bound may be why no fair run continues it.
        in_doubt = {"unknown", "violated"} if is_for_lack_of_runs and checks.fills_a_queue else {"unknown"}
        if checks.drops_steps or not self.graph.initial or (logic is Logic.LTL and not meets_assumptions):
            return Expected(True, frozenset(in_doubt))
        verdicts = {"proved"}
        if checks.fills_a_queue:
            verdicts = {"bounded", "proved"} if logic is Logic.CTL and _may_be_existential(formula) else {"bounded"}
        if has_dead_ends:
            return Expected(True, frozenset((verdicts - {"proved"} if is_for_lack_of_runs else verdicts) | in_doubt))
        return Expected(True, frozenset(verdicts), self._is_vacuous(formula, logic))

    def _is_vacuous(self, formula, logic):
        implications = [part for part in walk([formula]) if part.op is Op.IMPLIES]
        if not implications:
            return False
        if implications != [_always(formula)] or implications[0].args[0].is_temporal:
            return None
        never = node(Op.GLOBALLY, node(Op.NOT, implications[0].args[0]))
        return self._holds(never if logic is Logic.LTL else node(Op.ALL_RUNS, never), logic)

    def _trace_lengths(self, formula):
        condition, graph = _always(formula), self.graph
        if (
            condition is None
            or condition.is_temporal
            or looks_back(condition)
            or (formula.op is Op.ALL_RUNS and speaks_of_step(condition))
        ):
            return None
        breaking = [e for e in graph.edges if not graph.holds(condition, e.source, e.valuation, e.step.facts)]
        depth, plain = min(graph.depths[edge.source] for edge in breaking), graph.depths_in_text_order
        if not speaks_of_step(condition):
            return [min((plain[e.source] for e in breaking if e.source in plain), default=depth)]
        # The step itself may have to be shown, and then its order counts too.
        depths = [plain[e.source] for e in breaking if e.source in plain and not e.step.overtakings]
        nearest = {
            min(depths, default=depth),
            min((plain[e.source] for e in breaking if e.source in plain), default=depth),
        }
        return sorted({each + more for each in nearest for more in (0, 1)})

    def values(self):
        """Each state path, or None for the whole system, with a numeric variable and a value that it has there."""
        written = {each.term for each in self.system.written_attributes}
        return {
            (place, term.name, value)
            for at in self.graph.configurations
            for term, value in at.values.items()
            if term.sort.is_numeric and term in written
            for place in (None, *(state.path for state in at.active if not state.is_implicit))
        }


def _always(formula):
    """The operand of `G` or `AG`."""
    along = formula.args[0] if formula.op is Op.ALL_RUNS else formula
    return along.args[0] if along.op is Op.GLOBALLY else None


def _may_be_existential(formula):
    """A full queue leaves only what finite runs show, and those cannot show `A…` or `EG`."""
    return formula.op is not Op.ALL_RUNS and not (formula.op is Op.SOME_RUN and formula.args[0].op is Op.GLOBALLY)
