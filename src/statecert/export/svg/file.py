"""`--export svg`: the machines of a system, one below the other."""

from statecert.base.diagnostics import Code, error
from statecert.export.formats import Export, Request
from statecert.export.svg.chart import MARGIN, Marks, chart_body, element_keys, svg_document
from statecert.export.svg.graphviz import LayoutFailed
from statecert.export.svg.layout import MAX_STATES, MAX_TRANSITIONS, Layout, is_too_large
from statecert.export.svg.text import BOLD, LINE, SIZE, clipped, text_element, text_width

_CAPTION, _LONGEST = 22, 160


def export(request: Request) -> Export:
    system = request.system
    if large := next(filter(is_too_large, system.written_machines), None):
        limit = f"{MAX_STATES} states and {MAX_TRANSITIONS} transitions"
        raise error(Code.E_LIMIT, f"{large.name} is too large to draw: the limit is {limit}", large.top.span)
    parts, width, height = [], 0.0, 0.0
    if not system.written_machines:
        caption = f"{system.name} has no machine"
        parts, width, height = (
            [text_element(MARGIN, _CAPTION, caption, "name")],
            text_width(caption, BOLD),
            2 * _CAPTION,
        )
    for number, machine in enumerate(system.written_machines):
        if len(system.written_machines) > 1:
            parts.append(text_element(MARGIN, height + _CAPTION, machine.name, "name"))
            width, height = max(width, text_width(machine.name, BOLD)), height + _CAPTION
        try:
            drawing = Layout(machine, system).drawing()
        except LayoutFailed as failure:
            raise error(Code.E_LIMIT, f"{machine.name} cannot be drawn: {failure}", machine.top.span) from None
        parts.append(chart_body(drawing, element_keys(machine, number), Marks(), height))
        width, height = max(width, drawing.width), height + drawing.height + 2 * MARGIN
    for fault in (each for each in system.faults if each.is_injected):
        text, height = clipped(f"«fault» {fault.name}: {fault.effect}", _LONGEST), height + LINE + 3
        parts.append(text_element(MARGIN, height - 6, text, "fault"))
        width = max(width, text_width(text, SIZE))
    return Export(svg_document("".join(parts), width + 2 * MARGIN, height, system.name))
