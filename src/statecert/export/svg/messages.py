"""The messages between the participants of a scenario or a protocol, as a sequence chart."""

from collections.abc import Iterator

from statecert.export.svg.sequence import SequenceChart
from statecert.export.svg.text import LINE, text_element
from statecert.simulate.traces import Trace

_MOST_MESSAGES = 60


class MessageChart(SequenceChart):
    def _lifelines(self, trace: Trace) -> tuple[str, ...]:
        shown = trace.messages[-_MOST_MESSAGES:]
        return tuple(dict.fromkeys(name for each in shown for name in (each.sender, each.receiver)))

    def _rows(self, trace: Trace) -> Iterator[str]:
        if (earlier := len(trace.messages) - _MOST_MESSAGES) > 0:
            yield self._note(f"{earlier:,} earlier messages")
        for each in trace.messages[-_MOST_MESSAGES:]:
            self.breaks.append(self.height)
            fate = "not taken" if each.taken is None else "discarded" if each.discarded else None
            remark = f"× wrong {each.wrong}" if each.wrong else fate
            text = f"{each.name}: " * bool(each.name and each.name != each.message) + each.message
            arrow = self._arrow(each.sender, each.receiver, f"{text} ({remark})" if remark else text)
            step, kind = each.taken if each.wrong == "take" else each.sent, ' class="last"' * bool(each.wrong)
            number = text_element(4, self.height - LINE / 2, str(step), "name")
            yield f'<g data-step="{step}"{kind}>{number}{arrow}</g>\n'
