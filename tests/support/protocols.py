"""Classic systems of several parts, and ways to put questions to one search of the explicit engine."""

from dataclasses import replace

from statecert import load_text
from statecert.engines.base import Deadline
from statecert.engines.entrant import Problem, Request
from statecert.engines.registry import chosen
from statecert.verify.options import VerifyOptions
from statecert.verify.verifier import Verifier
from support.running import system_of


def package(definitions, body):
    imports = "private import ScalarValues::*; private import SI::*;"
    return f"package P {{ {imports}\n{definitions}\npart system {{\n{body}\n}} }}"


def mutex(processes, bound, margin=1):
    """Fischer's protocol. It is right if the margin is positive."""
    definitions = f"""item def Ask; item def Write; item def Enter; item def Leave;
        part def Lock {{ attribute owner : Integer := 0; }}
        part def Process {{ attribute me : Integer; ref part lock : Lock; exhibit state m {{
            entry; then Idle; state Idle; state Asking; state Pausing; state Ready; state Inside;
            transition first Idle accept Ask if lock.owner == 0 then Asking;
            transition first Asking accept Write do assign lock.owner := me then Pausing;
            transition first Asking accept after {bound} [ms] do assign lock.owner := me then Pausing;
            transition first Pausing accept after {bound + margin} [ms] then Ready;
            transition first Ready accept Ask if lock.owner == 0 then Asking;
            transition first Ready accept Enter if lock.owner == me then Inside;
            transition first Inside accept Leave do assign lock.owner := 0 then Idle; }} }}"""
    parts = (
        f"part p{n} : Process {{ attribute :>> me = {n}; ref part :>> lock = shared; }}"
        for n in range(1, processes + 1)
    )
    claims = [
        "//@fsm:ltl G !(p1.m.Inside && p2.m.Inside)",
        f"//@fsm:ltl G (p1.m.Asking -> F[<={bound} ms] p1.m.Pausing)",
    ]
    claims += ["//@fsm:ltl G (p1.m.Asking -> F p1.m.Ready)", "//@fsm:ctl AG EF p1.m.Inside"]
    return package(definitions, "\n".join(("part shared : Lock;", *parts, *claims)))


def election(stations, capacity, *claims):
    """Chang and Roberts's, on a ring in descending order."""
    definitions = """item def Vote { attribute id : Integer; }
        part def Station { attribute id : Integer; ref part successor; exhibit state m {
            entry send new Vote(id) to successor; then Voting;
            //@fsm:final
            state Voting;
            //@fsm:final
            state Leader;
            transition first Voting accept v : Vote if v.id > id do send new Vote(v.id) to successor then Voting;
            transition first Voting accept v : Vote if v.id == id then Leader; } }"""
    parts = (
        f"part s{n} : Station {{ attribute :>> id = {stations - n}; ref part :>> successor = s{(n + 1) % stations}; }}"
        for n in range(stations)
    )
    directives = [*([f"queue {capacity}"] if capacity else []), *claims]
    return package(definitions, "\n".join((*parts, *(f"//@fsm:{each}" for each in directives))))


def verifier_of(text, engine, **options):
    """One that decides the built-in checks with that engine too."""
    return Verifier(
        system_of(load_text(text)), VerifyOptions(engine, checking_engine=engine, **options), lambda *_: None
    )


def decided(text, engine, **options):
    """The result of the checks, with the properties."""
    verifier = verifier_of(text, engine, **options)
    checked = verifier.built_in_checks()
    claims = range(len(verifier.bench.system.properties))
    return replace(checked.result, properties=tuple(verifier.property(n, checked.side_conditions)[0] for n in claims))


def verdicts(result):
    return [each.verdict.value for each in result.properties]


def search_of(name, system):
    """That search by itself, on a transition system."""
    (row,) = chosen(name)
    entrant = row.load()(Problem(system, list(system.definitions.values()), True, None, lambda _: []), None)
    request = Request(True, False, True, lambda: False, lambda: None)
    return next(entrant.turns(request)).engine() if entrant.is_worth_a_turn(request) else None


def at_leisure():
    return Deadline(600)
