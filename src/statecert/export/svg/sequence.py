"""A run as a sequence chart: a lifeline for each machine that takes part, and one for the environment."""

from collections.abc import Iterator, Sequence

from statecert.export.svg.chart import arrow_tip, rectangle
from statecert.export.svg.text import BOLD, LINE, SIZE, clipped, text_element, text_width, wrapped
from statecert.model.text import duration_text
from statecert.model.witness import Cause
from statecert.simulate.folding import Fold, fold_text, folded
from statecert.simulate.traces import Trace, TraceStep

_WIDEST_COLUMN, _NARROWEST_COLUMN, _WIDTH_AIMED_AT = 220, 116, 560
_LEFT, _GAP, _LONGEST = 34, 10, 160
_OUTSIDE = ""  # no machine has this name


def _sends(step: TraceStep) -> Iterator[tuple[str, list[str]]]:
    for text in step.sent:
        message, _, receivers = text.rpartition(" to ")
        yield message, [each if each in step.states else _OUTSIDE for each in receivers.split(", ")]


def participants(trace: Trace) -> list[str]:
    steps = (trace.start, *trace.steps)
    named = {name for step in trace.steps for name in step.machines}
    named |= {name for step in steps for _, receivers in _sends(step) for name in receivers}
    return [name for name in trace.start.states if name in named]


def _text(x: float, top: float, lines: Sequence[str], kind: str) -> str:
    return "".join(text_element(x, top + LINE * number + 11, line, kind) for number, line in enumerate(lines))


class SequenceChart:
    """The names of the lifelines are a picture of their own, `head`, so that they can be shown above any part."""

    def __init__(self, trace: Trace) -> None:
        names = self._lifelines(trace)
        self._column = min(_WIDEST_COLUMN, max(_NARROWEST_COLUMN, _WIDTH_AIMED_AT // len(names)))
        self._x = {name: _LEFT + self._column * (number + 0.5) for number, name in enumerate(names)}
        self.width, self.height = _LEFT + self._column * len(names) + 6, 0.0
        self.breaks: list[float] = []  # where a page may end
        titles = {name: wrapped(name or "environment", self._column - 14, BOLD) for name in names}
        self.head_height = LINE * max(map(len, titles.values())) + 20
        self.head = "".join(self._title(self._x[name], lines) for name, lines in titles.items())
        rows = "".join(self._rows(trace))
        self.height += _GAP
        lifelines = (f'<g><path class="life" d="M{x:.0f},0V{self.height:.0f}"/></g>\n' for x in self._x.values())
        self.body = "".join(lifelines) + rows

    def _lifelines(self, trace: Trace) -> tuple[str, ...]:
        return _OUTSIDE, *participants(trace)

    def _title(self, x: float, lines: Sequence[str]) -> str:
        box = rectangle(x - self._column / 2 + 3, 5, self._column - 6, self.head_height - 6, 3)
        return f"<g>{box}{_text(x, (self.head_height + 3 - LINE * len(lines)) / 2, lines, 'name mid')}</g>\n"

    def _rows(self, trace: Trace) -> Iterator[str]:
        steps = (trace.start, *trace.steps)
        for each in folded(trace):
            self.breaks.append(self.height + _GAP / 2)
            if isinstance(each, Fold):
                yield self._note(fold_text(trace, each))
                continue
            yield self._note("the loop starts here") if each - 1 == trace.loop_start else ""
            kind = ' class="last"' if each == len(steps) - 1 and trace.loop_start is None else ""
            yield f'<g data-step="{each}"{kind}>{"".join(self._step(steps, each))}</g>\n'
        yield self._note(f"back to step {trace.loop_start + 1}, for ever") if trace.loop_start is not None else ""

    def _lines(self, text: str, width: float) -> list[str]:
        return wrapped(clipped(text, _LONGEST), width, SIZE)

    def _row(self, height: float) -> float:
        """Makes room, and gives its top."""
        self.height += _GAP + height
        return self.height - height

    def _note(self, text: str, kind: str = "") -> str:
        lines = self._lines(text, self.width - _LEFT - 60)
        top, middle = self._row(LINE * len(lines)), (_LEFT + self.width) / 2
        y, half = top + LINE * len(lines) / 2, max(text_width(each, SIZE) for each in lines) / 2 + 6
        line = f"M{_LEFT},{y:.0f}H{middle - half:.0f}M{middle + half:.0f},{y:.0f}H{self.width}"
        rule = f'<path class="divide rule" d="{line}"/>'
        return f"<g>{rule}{_text(middle, top, lines, f'label {kind}'.strip())}</g>\n"

    def _step(self, steps: tuple[TraceStep, ...], number: int) -> Iterator[str]:
        step = steps[number]
        yield text_element(4, self.height + _GAP + 11, str(number), "name")
        if step.cause == Cause.WAIT.value:
            clock = f" (t = {duration_text(step.time)})" if step.time and step.time != steps[number - 1].time else ""
            yield self._note(f"{step.summary}{clock}")
            return
        yield from (self._note(f"fault {each.name} {each.kind}: {each.text}", "fault") for each in step.faults)
        machines = [name for name in (step.machines if number else self._x) if name and name in self._x]
        if number and not machines:  # a connection or a fault, which has no lifeline
            yield "" if step.faults else self._note(f"{' and '.join(step.machines)}: {step.summary}")
            return
        if step.cause == Cause.ENVIRONMENT.value:
            yield from (self._arrow(_OUTSIDE, name, step.summary) for name in machines)
        elif number:
            lines = self._lines(f"takes {step.event}" if step.event else step.summary, self._column - 8)
            top = self._row(LINE * len(lines) - 6)
            yield from (_text(self._x[name], top, lines, "label") for name in machines)
        boxes = {
            name: self._lines(step.outcome or ", ".join(step.states[name]), self._column - 18) for name in machines
        }
        top = self._row(LINE * max(map(len, boxes.values()), default=0) + 7)
        for name, lines in boxes.items():
            width = max(text_width(each, SIZE) for each in lines) + 14
            yield rectangle(self._x[name] - width / 2, top, width, LINE * len(lines) + 7)
            yield _text(self._x[name], top + 3, lines, "mid")
        for message, receivers in _sends(step):
            if len(machines) == 1:
                yield from (self._arrow(machines[0], name, message) for name in receivers)
            else:  # the trace does not say which of them sends
                yield self._note(f"{message} is sent to {', '.join(each or 'the outside' for each in receivers)}")

    def _arrow(self, sender: str, receiver: str, text: str) -> str:
        start, end = self._x[sender], self._x[receiver]
        lines = self._lines(text, (abs(end - start) or self._column) - 12)
        top, y = self._row(LINE * len(lines) + 3), self.height
        if start == end:
            loop = f'<path d="M{start:.0f},{y - 12:.0f}h22v12h-14"/>{arrow_tip((start + 9, y), (start, y))}'
            return loop + _text(start - 6, top, lines, "end")
        label = _text((start + end) / 2, top - 1, lines, "label")
        return f'<path d="M{start:.0f},{y:.0f}H{end:.0f}"/>{arrow_tip((start, y), (end, y))}{label}'
