"""Timed models, in SysML and as timed automata for TChecker.

Each has delays that differ by one, so the tick stays 1 ms whatever the bound.
"""

from writing import Automata, do, integers, package, part


def _window(name, least):
    """A state whose substate `Ripe` is entered after that long."""
    return (
        f"{name} {{ entry; then Fresh; state Fresh; state Ripe; "
        f"transition first Fresh accept after {least} [ms] then Ripe; }}"
    )


def _process(name, locations, edges):
    """With one clock, written `@`. A location is a name with attributes; an edge has ends, an event and attributes."""
    lines = [f"process:{name}", "clock:1:@"]
    lines += [f"location:{name}:{each}{'' if '{' in each else '{}'}" for each in locations]
    lines += [f"edge:{name}:{each}" for each in edges]
    return "".join(f"{line.replace('@', f'{name}_clock')}\n" for line in lines)


def fischer(n, bound):
    body, automata = integers("turn") + "\n", f"system:fischer\nevent:step\nint:1:0:{n}:0:turn\n"
    for i in range(1, n + 1):
        claim = f"do assign turn := {i} then Listens"
        transitions = [
            "Rests accept Need if turn == 0 then Claims",
            f"Claims accept Store {claim}",
            f"Claims accept after {bound} [ms] {claim}",
            "Listens accept Need if turn == 0 then Claims",
            f"Listens.Ripe accept Look if turn == {i} then Works",
            "Works accept Finish do assign turn := 0 then Rests",
        ]
        body += part(f"p{i}", ["Rests", "Claims", _window("Listens", bound + 1), "Works"], transitions)
        locations = ["rests{initial:}", f"claims{{invariant:@<={bound}}}", "listens", f"works{{labels:works{i}}}"]
        edges = [
            *(f"{source}:claims:step{{provided:turn==0 : do:@=0}}" for source in ("rests", "listens")),
            f"claims:listens:step{{do:turn={i};@=0}}",
            f"listens:works:step{{provided:turn=={i}&&@>={bound + 1}}}",
            "works:rests:step{do:turn=0}",
        ]
        automata += _process(f"p{i}", locations, edges)
    return package(["ltl G !(p1.m.Works && p2.m.Works)"], body), Automata(automata, "works1,works2")


def heartbeats(n, bound):
    """Each task beats with a period of its own until it hangs. Its monitor must not trip before that."""
    body, automata = "", "system:heartbeats\nevent:step\n"
    for i in range(n):
        period = bound * (2, 3, 5, 7, 4, 6)[i]
        beats = [f"Runs accept after {period} [ms] do send new Beat() to m{i} then Runs", "Runs accept Hang then Hung"]
        watches = ["Watches accept Beat then Watches", f"Watches accept after {2 * period + 1} [ms] then Tripped"]
        body += part(f"t{i}", ["Runs", "Hung."], beats) + part(f"m{i}", ["Watches", "Tripped."], watches)
        automata += f"event:beat{i}\nint:1:0:1:0:hung{i}\n"
        automata += _process(
            f"t{i}",
            [f"runs{{initial: : invariant:@<={period}}}", "hung"],
            [f"runs:runs:beat{i}{{provided:@=={period} : do:@=0}}", f"runs:hung:step{{do:hung{i}=1}}"],
        )
        trips = (
            f"watches:{target}:step{{provided:@=={2 * period + 1}&&hung{i}=={hung}}}"
            for hung, target in enumerate(("wrong", "tripped"))
        )
        automata += _process(
            f"m{i}",
            [f"watches{{initial: : invariant:@<={2 * period + 1}}}", "tripped", "wrong{labels:wrong}"],
            [f"watches:watches:beat{i}{{do:@=0}}", *trips],
        )
        automata += f"sync:t{i}@beat{i}:m{i}@beat{i}\n"
    just = " && ".join(f"(m{i}.m.Tripped -> t{i}.m.Hung)" for i in range(n))
    return package([f"ltl G ({just})"], body), Automata(automata, "wrong")


def level_crossing(n, bound):
    """The gate takes less time to close than a train does to arrive."""
    gate = [
        "Open if near > 0 then Closes",
        f"Closes accept after {bound} [ms] then Shut",
        "Shut if near == 0 then Open",
    ]
    body = integers("near") + "\n" + part("gate", ["Open", "Closes", "Shut"], gate)
    automata = f"system:crossing\nevent:step\nevent:come\nevent:go\nint:1:0:{n}:0:near\n" + _process(
        "gate",
        ["open{initial: : labels:ajar}", f"closes{{invariant:@<={bound} : labels:ajar}}", "shut"],
        [
            "open:closes:come{do:@=0}",
            "closes:closes:come{}",
            "shut:shut:come{}",
            f"closes:shut:step{{provided:@=={bound}}}",
            "shut:shut:go{provided:near>1}",
            "shut:open:go{provided:near==1}",
        ],
    )
    for i in range(n):
        leave = "do assign near := near - 1 then Away"
        transitions = [
            "Away accept Approach do assign near := near + 1 then Nears",
            "Nears.Ripe accept Arrive then Crosses",
            f"Nears accept after {2 * bound} [ms] then Crosses",
            f"Crosses accept Clear {leave}",
            f"Crosses accept after {bound} [ms] {leave}",
        ]
        body += part(f"t{i}", ["Away", _window("Nears", bound + 1), "Crosses"], transitions)
        automata += _process(
            f"t{i}",
            ["away{initial:}", f"nears{{invariant:@<={2 * bound}}}", f"crosses{{invariant:@<={bound} : labels:on}}"],
            [
                "away:nears:come{do:@=0;near=near+1}",
                f"nears:crosses:step{{provided:@>={bound + 1} : do:@=0}}",
                "crosses:away:go{do:near=near-1}",
            ],
        )
        automata += f"sync:gate@come:t{i}@come\nsync:gate@go:t{i}@go\n"
    crossing = " || ".join(f"t{i}.m.Crosses" for i in range(n))
    return package([f"ltl G ({crossing} -> gate.m.Shut)"], body), Automata(automata, "on,ajar")


def collision_detection(n, bound):
    """A station that has sent alone for longer than a signal travels owns the bus."""
    body, automata = integers("senders") + "\n", f"system:bus\nevent:step\nint:1:0:{n}:0:senders\n"
    for i in range(n):
        begin, end = "do assign senders := senders + 1 then Probes", do("assign senders := senders - 1")
        transitions = [
            "Idles accept Frame if senders == 0 then Starts",
            f"Starts accept Drive {begin}",
            f"Starts accept after {bound} [ms] {begin}",
            f"Probes accept after {bound + 1} [ms] then Senses",
            "Senses if senders == 1 then Owns",
            f"Senses if senders != 1 {end} then Idles",
            f"Owns accept after {30 * bound} [ms] {end} then Idles",
        ]
        body += part(f"s{i}", ["Idles", "Starts", "Probes", "Senses", "Owns"], transitions)
        stays = {"starts": bound, "probes": bound + 1, "owns": 30 * bound}
        locations = [f"{name}{{invariant:@<={most}}}" for name, most in stays.items()]
        edges = [
            "idles:starts:step{provided:senders==0 : do:@=0}",
            "starts:probes:step{do:senders=senders+1;@=0}",
            f"probes:owns:step{{provided:@=={bound + 1}&&senders==1 : do:@=0}}",
            f"probes:idles:step{{provided:@=={bound + 1}&&senders>1 : do:senders=senders-1}}",
            f"owns:idles:step{{provided:@=={30 * bound} : do:senders=senders-1}}",
            "owns:hit:step{provided:senders>1}",
        ]
        automata += _process(f"s{i}", ["idles{initial:}", *locations, "hit{labels:hit}"], edges)
    owning = " || ".join(f"s{i}.m.Owns" for i in range(n))
    return package([f"ltl G ({owning} -> senders == 1)"], body), Automata(automata, "hit")


def _at_both_bounds(*counts):
    return tuple((count, bound) for count in counts for bound in (10, 1000))


SIZES = {
    fischer: _at_both_bounds(5, 8),
    heartbeats: _at_both_bounds(3),
    level_crossing: _at_both_bounds(5),
    collision_detection: _at_both_bounds(5),
}
