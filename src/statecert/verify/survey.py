"""One search for all that the built-in checks ask of single steps and configurations."""

from collections.abc import Iterator

from statecert.engines.base import Answer, Goal, Moment
from statecert.model.expr import Expr, Fact, Op
from statecert.simulate.runs import Run
from statecert.verify.findings import Findings
from statecert.verify.stopping import StopConditions
from statecert.verify.workbench import Workbench

_STEP_FACTS = (Fact.FIRED, Fact.PASSED, Fact.BRANCH_OPEN, Fact.TIE, Fact.RACE, Fact.TIMER_SPENT)


class Survey:
    def __init__(self, bench: Workbench, findings: Findings) -> None:
        self.bench, self.findings, lowered = bench, findings, bench.lowered
        commands = (lowered.start, *lowered.commands)
        happenings = [each for command in commands for each in command.facts if each.value[0] in _STEP_FACTS]
        self._goals = findings.side_checks.goals | {each: Goal(each, Moment.START_OR_STEP) for each in happenings}
        self.sinks = {
            leaf: when for each in bench.system.machines for leaf, when in StopConditions(each).sinks().items()
        }
        for condition in (*lowered.definitions, *self.sinks.values()):
            self._goals[condition] = Goal(lowered.define(condition), Moment.CONFIGURATION)
        deadline = bench.deadline("the built-in checks")
        self.answers = dict(zip(self._goals, bench.engine().survey(list(self._goals.values()), deadline), strict=True))
        self._deadline = bench.deadline("the traces of the findings")

    def answer(self, condition: Expr) -> Answer:
        return self.answers.get(condition, Answer(False, "lowering"))

    def happenings(self, fact: Fact, question: str) -> Iterator[Expr]:
        asked = [each for each in self.answers if each.op is Op.ATOM and each.value[0] is fact]
        if undecided := next((self.answers[each] for each in asked if self.answers[each].exists is None), None):
            self.findings.undecided(question, undecided.reason)
        return (each for each in asked if self.answers[each].exists)

    def run_to(self, condition: Expr, ends_dropped: bool = False) -> Run | None:
        return self.findings.run_to(self._goals[condition], self._deadline, ends_dropped)
