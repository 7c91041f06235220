"""Which part of a formula a counterexample breaks, and where on the run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from statecert.model.expr import Expr, Op, Value, named_in, speaks_of_step
from statecert.model.text import formula_text
from statecert.simulate.runs import NO, YES, Run

_MOST_VALUES = 8


@dataclass(frozen=True)
class Failure:
    part: str  # the innermost part of the formula that alone explains it
    text: str  # a sentence without its full stop
    steps: tuple[int, ...]  # those that the sentence names; the start is 0


def failure_on(
    run: Run, formula: Expr, looks_back: bool, name_of: Callable[[Expr], str], shown: Callable[[Expr, Value], str]
) -> Failure:
    """The formula is false on the run, or is a CTL formula that one run cannot settle."""
    if _branches(formula):
        is_always = formula.op is Op.ALL_RUNS and formula.args[0].op is Op.GLOBALLY
        text = formula_text(formula.args[0].args[0] if is_always else formula, name_of)
        return Failure(text, f"{text} is false {'on this run' if is_always else 'at the start'}", ())
    steps: list[int] = []

    def told(part: Expr, position: int, truth: int) -> str:
        is_of_step = not (looks_back or part.is_temporal) and speaks_of_step(part) and position < len(run.steps)
        steps.append(position + is_of_step)
        when = f"{'in' if is_of_step else 'after'} step {steps[-1]}" if steps[-1] else "at the start"
        at = run.loop_start if run.loop_start is not None and position == len(run.steps) else position
        is_name = named_in(part)[:1] == [part.args[0] if part.op is Op.NOT else part]  # its value goes without saying
        terms = [] if part.is_temporal or is_name else [each for each in named_in(part) if each.op is not Op.ATOM]
        values = ", ".join(f"{name_of(each)} = {shown(each, run.value_at(each, at))}" for each in terms[:_MOST_VALUES])
        verb = "holds" if truth == YES else "is false"
        return f"{formula_text(part, name_of)} {verb} {when}{f' ({values})' if values else ''}"

    *conditions, culprit = _descent(run, formula, looks_back)
    text = told(*culprit)
    if conditions:
        text += f", though {' and '.join(told(*each) for each in conditions)}"
    return Failure(formula_text(culprit[0], name_of), text, tuple(sorted(set(steps))))


def _branches(formula: Expr) -> bool:
    return formula.op in (Op.ALL_RUNS, Op.SOME_RUN) or any(_branches(arg) for arg in formula.args if arg.is_temporal)


def _descent(run: Run, part: Expr, looks_back: bool) -> Iterator[tuple[Expr, int, int]]:
    """The conditions on the way down, and last the part at fault; each with its position and its truth there."""
    truths = run.evaluated(part, looks_back)
    size, position, truth = len(truths(part)), 0, NO
    lap = 0 if run.loop_start is None else len(run.steps) - run.loop_start
    again, shown = size - lap, len(run.steps) + looks_back  # where the last lap begins, and where the second does

    def on_the_run(at: int) -> int:
        return at if at < shown or not lap else shown - lap + (at - shown) % lap

    while True:
        op, args = part.op, part.args
        if op is Op.NOT and part.is_temporal:
            part, truth = args[0], YES - truth
        elif op is Op.IMPLIES and truth == NO:
            yield args[0], on_the_run(position), YES
            part = args[1]
        elif op is (Op.AND if truth == NO else Op.OR):
            part = next(arg for arg in args if truths(arg)[position] == truth)
        elif op is Op.NEXT:
            part, position = args[0], position + 1 if position + 1 < size else again
        elif op is (Op.GLOBALLY if truth == NO else Op.FINALLY):
            part = args[0]
            position = next(at for at in (*range(position, size), *range(again, position)) if truths(part)[at] == truth)
        else:
            yield part, on_the_run(position), truth
            return
