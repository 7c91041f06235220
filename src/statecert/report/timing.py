"""A timing diagram of a sentence: one interval of its scope, one trigger in that, and what must follow."""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from statecert.base.sentences import Scope, Sentence, Timing
from statecert.export.svg.text import clipped, xml_text
from statecert.report.document import Figure
from statecert.transform.sentences import OPPOSITES

_END, _LEFT, _UNIT, _ROW, _TOP, _HIGH = 12, 190, 34, 30, 24, 16
_INK, _BAND, _GOOD, _BAD = "#33404d", "#e6eef8", "#1a7f37", "#b42318"
# Where the mode holds, and the interval that this gives.
_SCOPES: dict[Scope, tuple[list[tuple[float, float]], float, float]] = {
    Scope.GLOBAL: ([], 0, _END),
    Scope.IN: ([(1, 11)], 1, 11),
    Scope.NOT_IN: ([(0, 1), (11, _END)], 1, 11),
    Scope.ONLY_IN: ([(0, 1), (11, _END)], 1, 11),
    Scope.BEFORE: ([(11, _END)], 0, 11),
    Scope.AFTER: ([(0, 1)], 1, _END),
    Scope.ONLY_BEFORE: ([(1, 3)], 1, _END),
    Scope.ONLY_AFTER: ([(9, 11)], 0, 11),
}


class _Demand(NamedTuple):
    start: float
    end: float
    truth: bool
    is_throughout: bool  # else at least once
    when: str = ""

    @property
    def words(self) -> str:
        how = "" if self.is_throughout else " once"
        return f"{str(self.truth).lower()}{how} {self.when}".strip()


def _demands(sentence: Sentence[str], trigger: float, end: float) -> list[_Demand]:
    timing, truth, later = sentence.timing, True, trigger + 5
    if sentence.scope.is_only and timing is Timing.AFTER:
        return [_Demand(trigger, later + 3, True, False, f"within {sentence.duration}, or not one later")]
    if sentence.scope.is_only:
        timing, truth = OPPOSITES[timing]
    match timing:
        case Timing.IMMEDIATELY | Timing.NEXT:
            at = trigger + (timing is Timing.NEXT)
            return [_Demand(at, at + 1, truth, True, "one step later" if timing is Timing.NEXT else "at once")]
        case Timing.FINALLY:
            return [_Demand(end - 1, end, truth, True)] if end < _END else []
        case Timing.EVENTUALLY:
            return [_Demand(trigger, end, truth, False, "or more")]
        case Timing.ALWAYS | Timing.NEVER:
            return [_Demand(trigger, end, truth == (timing is Timing.ALWAYS), True, "throughout")]
        case Timing.WITHIN | Timing.FOR:
            return [_Demand(trigger, later, truth, timing is Timing.FOR, f"{timing} {sentence.duration}")]
        case Timing.AFTER:
            return [
                _Demand(trigger, later, False, True, f"for {sentence.duration}"),
                _Demand(later, later + 1, True, True),
            ]
        case Timing.UNTIL | Timing.BEFORE:
            return [_Demand(trigger, later, truth, timing is Timing.UNTIL, f"{timing} the stop")]
    assert_never(timing)


def _x(moment: float) -> float:
    return _LEFT + moment * _UNIT


def _text(x: float, y: float, words: str, anchor: str = "start", colour: str = _INK) -> str:
    style = f"font:12px sans-serif;fill:{colour};text-anchor:{anchor}"
    return f'<text x="{x:g}" y="{y:g}" style="{style}">{xml_text(words)}</text>'


def _wave(base: float, highs: list[tuple[float, float]]) -> str:
    rise, fall = (f"v-{_HIGH}", f"m0 -{_HIGH}"), f"v{_HIGH}"
    edges = (f"H{_x(start):g}{rise[not start]}H{_x(end):g}{fall * (end < _END)}" for start, end in highs)
    path = f"M{_x(0):g} {base:g}{''.join(edges)}H{_x(_END):g}"
    return f'<path d="{path}" style="fill:none;stroke:{_INK};stroke-width:1.5"/>'


def _box(base: float, demand: _Demand) -> Iterator[str]:
    colour, width = _GOOD if demand.truth else _BAD, (demand.end - demand.start) * _UNIT
    look = f"fill:{colour};fill-opacity:.14" if demand.is_throughout else "fill:none;stroke-dasharray:4 3"
    place = f'x="{_x(demand.start):g}" y="{base - _HIGH - 2:g}" width="{width:g}" height="{_HIGH + 4}"'
    yield f'<rect {place} style="stroke:{colour};{look}"/>'
    is_beside = demand.end - demand.start <= 1 and bool(demand.when)
    x = _x(demand.end) + 6 if is_beside else _x((demand.start + demand.end) / 2)
    yield _text(x, base - 4, demand.words, "start" if is_beside else "middle", colour)


def timing_diagram(sentence: Sentence[str]) -> Figure:
    modes, start, end = _SCOPES[sentence.scope]
    trigger = start + 1.5 * bool(sentence.condition)
    signals = ((sentence.mode, modes), (sentence.condition, [(trigger, trigger + (1 if sentence.is_holding else 3))]))
    rows = [(name, highs) for name, highs in (*signals, (sentence.stop, [(trigger + 5, trigger + 6)])) if name]
    bottom = _TOP + (len(rows) + 1) * _ROW
    band = f'x="{_x(start):g}" y="{_TOP - 2}" width="{(end - start) * _UNIT:g}" height="{bottom - _TOP + 8}"'
    parts = [f'<rect width="{_x(_END) + 10:g}" height="{bottom + 12}" style="fill:#fff"/>']
    parts += [f'<rect {band} style="fill:{_BAND}"/>', _text(_x(trigger) + 4, _TOP - 8, "trigger")]
    parts.append(f'<path d="M{_x(trigger):g} 6V{bottom + 6}" style="stroke:{_INK};stroke-dasharray:2 2"/>')
    for number, (name, highs) in enumerate(rows, 1):
        parts += [
            _text(_LEFT - 10, _TOP + number * _ROW - 8, clipped(name, 26), "end"),
            _wave(_TOP + number * _ROW - 4, highs),
        ]
    parts.append(_text(_LEFT - 10, bottom - 4, clipped(sentence.response, 26), "end"))
    parts += (part for each in _demands(sentence, trigger, end) for part in _box(bottom, each))
    where = "the whole run" if sentence.scope is Scope.GLOBAL else "where the sentence applies"
    each = "each step in which the condition holds" if sentence.is_holding else "the condition's becoming true"
    caption = f"Shaded: {where}. The trigger is {each if sentence.condition else 'its first step'}."
    return Figure(caption, "".join(parts), _x(_END) + 10, bottom + 12)
