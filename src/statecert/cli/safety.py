"""`--cut-sets`, and the files that are made from them."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from statecert.base.diagnostics import Code, Diagnostic, error
from statecert.cli import exporting, reporting
from statecert.cli.groups import Parser, Task
from statecert.cli.session import Session
from statecert.cli.steps import trace_lines
from statecert.cli.style import Style
from statecert.cli.verifying import whole_number
from statecert.cli.writing import file_name, write
from statecert.model.faults import parse_hours
from statecert.model.text import counted
from statecert.verify.results import CutSets, PropertyResult, SystemResult

_MOST_LISTED = 20


def _hours(text: str) -> float:
    try:
        return parse_hours(text)
    except ValueError:
        raise ArgumentTypeError("expected a time, such as 10h, 30min or 2y") from None


def add_flags(parser: Parser) -> None:
    add = parser.groups[Task.FAULTS].add_argument
    add("--cut-sets", action="store_true", help="find the minimal sets of faults that break each property")
    add("--max-order", type=whole_number, metavar="N", help="find only the sets of up to N faults")
    add("--mission-time", type=_hours, metavar="TIME", help="turn rates into probabilities, as in 10h")
    add("--fmea", type=file_name, metavar="FILE", help="write what each fault breaks: .xlsx or .csv")


def is_asked(arguments: Namespace) -> bool:
    limits = (arguments.max_order, arguments.mission_time)
    return bool(arguments.cut_sets or arguments.fmea or arguments.export == "openpsa" or limits != (None, None))


def outputs(arguments: Namespace) -> list[str | None]:
    return [arguments.fmea]


def _format(name: str) -> str:
    return "csv" if name == "-" else Path(name).suffix[1:].lower()


def problem_with(arguments: Namespace) -> str | None:
    if arguments.fmea and _format(arguments.fmea) not in ("csv", "xlsx"):
        return "the name of the FMEA must end in .xlsx or .csv; --report has it too"
    return reporting.problem_with_the_date() if arguments.fmea else None


def run(session: Session) -> None:
    arguments, results = session.arguments, session.results
    if not results.systems:
        return
    if not any(each.faults for each in results.systems):
        if arguments.fmea:
            raise error(Code.E_UNSUPPORTED, "there is no fault for an FMEA", help="declare faults with //@fsm:fault")
        session.note([Diagnostic(Code.W_NO_EFFECT, "the model declares no fault", help="write //@fsm:fault")])
    for system in results.systems if arguments.json != "-" else ():
        session.lines += _lines(system, session.style, arguments.witnesses) if system.faults else ()
    if arguments.export == "openpsa":
        from statecert.report.openpsa import openpsa

        exporting.deliver(session, openpsa(results))
    if arguments.fmea:
        from statecert.report.fmea import fmea_in

        write(arguments.fmea, fmea_in(_format(arguments.fmea), reporting.subject_of(session)))


def _lines(system: SystemResult, style: Style, shows_runs: bool) -> Iterator[str]:
    from statecert.results.failure_modes import hazards_of

    basis = f"of the {counted(len(system.faults), 'declared fault')}, taken as independent but for stated causes"
    yield from (style(f"Cut sets of {system.name}", "bold") + f": {basis}", "")
    hazards = hazards_of(system)
    for claim, found in hazards:
        yield from _hazard_lines(system, claim, found, style, shows_runs)
    if others := [each.id for each in system.properties if not each.cut_sets]:
        yield style(f"  none are sought for {', '.join(others)}: only LTL, and CTL that says the same, has them", "dim")
    if not shows_runs and any(found.sets for _, found in hazards):
        yield style("  --witnesses prints a run for each; --json and --report have them too", "dim")
    yield ""


def _hazard_lines(
    system: SystemResult, claim: PropertyResult, found: CutSets, style: Style, shows_runs: bool
) -> Iterator[str]:
    from statecert.results.failure_modes import chance_text, probability_text
    from statecert.verify.hazards import extent_of

    name = style(f"  {claim.id}", "bold")
    if found.sets and not found.sets[0].faults:
        yield f"{name}: {style('it fails with no fault', 'red')}"
        return
    if not found.sets and found.is_complete:
        yield f"{name}: no set of faults breaks it"
        return
    count = counted(len(found.sets), "minimal cut set") if found.sets else "none found"
    extent = style(extent_of(found), "yellow" if found.reason else None)
    yield f"{name}: {'; '.join(filter(None, (count, extent, style(chance_text(system, found) or ''))))}"
    shown = found.sets if shows_runs else found.sets[: max(_MOST_LISTED, sum(len(e.faults) == 1 for e in found.sets))]
    for each in shown:
        order = style("single point", "red") if len(each.faults) == 1 else f"order {len(each.faults):<6}"
        figure = f"{probability_text(each.probability):<10}" * any(e.probability is not None for e in shown)
        yield f"    {order}  {style(figure, 'dim')}{style(', '.join(each.faults))}"
        yield from (*trace_lines(each.trace, style), "") if shows_runs and each.trace else ()
    yield from [style(f"    and {len(found.sets) - len(shown):,} more", "dim")] * (len(found.sets) > len(shown))
