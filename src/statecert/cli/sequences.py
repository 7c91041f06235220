"""Scenarios and protocols on the terminal."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code
from statecert.cli.session import Session
from statecert.cli.style import Style
from statecert.simulate.traces import Exchange, Trace

_WIDEST, _MOST_ROWS, _INDENT = 100, 60, " " * 6


def forget_the_lack_of_a_design(session: Session) -> None:
    """An action on a protocol alone needs none, so the warning would only mislead."""
    spans, results = {each.span for each in session.project.protocols}, session.results
    kept = (each for each in results.input_diagnostics if each.code is not Code.W_NO_EFFECT or each.span not in spans)
    session.results = replace(results, input_diagnostics=tuple(kept))


def chart_lines(trace: Trace, style: Style) -> Iterator[str]:
    """The messages of a run as a sequence chart. One that would be too wide is a list."""
    shown = trace.messages[-_MOST_ROWS:]
    names = list(dict.fromkeys(name for each in shown for name in (each.sender, each.receiver)))
    gap = max((max(len(e.message) + 7, len(e.sender) + 2, len(e.receiver) + 2) for e in shown), default=0)
    is_drawn = gap * len(names) <= _WIDEST
    if is_drawn and shown:
        yield style(_INDENT + "".join(f"{each:<{gap}}" for each in names).rstrip(), "bold")
    if earlier := len(trace.messages) - len(shown):
        yield style(f"{_INDENT}... {earlier:,} earlier messages ...", "dim")
    for each in shown:
        arrow = _row(each, names, gap) if is_drawn else f"{each.sender} -> {each.receiver}: {each.message}"
        line, remark = f"{_INDENT}{arrow}  ", each.remark
        yield style(line + remark, "red") if each.wrong else style(line) + style(remark, "dim")


def _row(message: Exchange, names: list[str], gap: int) -> str:
    start, end = (names.index(each) * gap for each in (message.sender, message.receiver))
    row, (left, right) = f"{'|':<{gap}}" * (len(names) - 1) + "|", sorted((start, end))
    if start == end:
        loop = f"<- {message.message} "
        return row[: left + 1] + loop + row[left + 1 + len(loop) :]
    shaft = f" {message.message} ".center(right - left - 2, "-")
    return row[: left + 1] + (f"{shaft}>" if start < end else f"<{shaft}") + row[right:]
