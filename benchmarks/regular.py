"""Scalable models. Each has an invariant and then a liveness property, in SysML and directly in SMV."""

import re

from direct import Direct


def _system(directives, body, kind="part"):
    comments = "".join(f"    //@fsm:{each}\n" for each in directives)
    events = "".join(f"item def {each};\n" for each in dict.fromkeys(re.findall(r"accept ([A-Z]\w*)", body)))
    return f"{events}{kind} Bench {'parallel ' if 'state Region' in body else ''}{{\n{comments}{body}}}\n"


def philosophers(n):
    body, direct = "".join(f"    attribute fork{i} : Boolean := false;\n" for i in range(n)), Direct()
    for i in range(n):
        left, right = f"fork{i}", f"fork{(i + 1) % n}"
        body += f"""    part p{i} {{
        exhibit state meal {{
            entry; then Thinks;
            state Thinks; state Holds; state Eats;
            transition first Thinks accept Hungry if not {left} do assign {left} := true then Holds;
            transition first Holds if not {right} do assign {right} := true then Eats;
            transition first Eats accept Full
                do action {{ assign {left} := false; assign {right} := false; }} then Thinks;
        }}
    }}
"""
        direct.variables |= {left: (0, 1, 0), f"p{i}": (0, 2, 0)}
        direct.rules += [
            (f"p{i} = 0 & {left} = 0", {f"p{i}": 1, left: 1}),
            (f"p{i} = 1 & {right} = 0", {f"p{i}": 2, right: 1}),
            (f"p{i} = 2", {f"p{i}": 0, left: 0, right: 0}),
        ]
        direct.justice.append(f"!(p{i} = 1 & {right} = 0)")
    direct.invariant, direct.liveness = "!(p0 = 2 & p1 = 2)", "G (p0 = 1 -> F p0 = 2)"
    return _system(["ltl G !(p0.meal.Eats && p1.meal.Eats)", "ltl G (p0.meal.Holds -> F p0.meal.Eats)"], body), direct


def two_phase_commit(n):
    everyone = range(n)
    flags = ["commits", "aborts", *(f"{name}{i}" for i in everyone for name in ("voted", "counted"))]
    body = "".join(f"    attribute {flag} : Boolean := false;\n" for flag in flags)
    body += "    part leader {\n        exhibit state leads {\n            entry; then Open;\n"
    body += "            state Open;\n            //@fsm:final\n            state Closed;\n"
    body += "".join(
        f"            transition first Open accept Count{i} if voted{i} do assign counted{i} := true then Open;\n"
        for i in everyone
    )
    body += f"""            transition first Open accept Commit if {" and ".join(f"counted{i}" for i in everyone)}
                do assign commits := true then Closed;
            transition first Open accept Abort do assign aborts := true then Closed;
        }}
    }}
"""
    direct = Direct({"commits": (0, 1, 0), "aborts": (0, 1, 0)})
    is_open = "commits = 0 & aborts = 0"
    direct.rules += [
        (is_open, {"aborts": 1}),
        (" & ".join([is_open, *(f"counted{i} = 1" for i in everyone)]), {"commits": 1}),
    ]
    for i in everyone:
        body += f"""    part r{i} {{
        exhibit state works {{
            entry; then Busy{i};
            state Busy{i}; state Ready{i};
            //@fsm:final
            state Kept{i};
            //@fsm:final
            state Undone{i};
            transition first Busy{i} accept Vote do assign voted{i} := true then Ready{i};
            transition first Busy{i} accept Veto then Undone{i};
            transition first Ready{i} accept Learn if commits then Kept{i};
            transition first Ready{i} accept Learn if aborts then Undone{i};
        }}
    }}
"""
        direct.variables |= {f"r{i}": (0, 3, 0), f"voted{i}": (0, 1, 0), f"counted{i}": (0, 1, 0)}
        direct.rules += [
            (f"{is_open} & voted{i} = 1", {f"counted{i}": 1}),
            (f"r{i} = 0", {f"r{i}": 1, f"voted{i}": 1}),
            (f"r{i} = 0 | r{i} = 1 & aborts = 1", {f"r{i}": 3}),
            (f"r{i} = 1 & commits = 1", {f"r{i}": 2}),
        ]
    kept, undone = (" || ".join(f"{state}{i}" for i in everyone) for state in ("Kept", "Undone"))
    direct.invariant = (
        f"!(({' | '.join(f'r{i} = 2' for i in everyone)}) & ({' | '.join(f'r{i} = 3' for i in everyone)}))"
    )
    direct.justice, direct.liveness = ["!(r0 = 1 & commits = 1)"], "G (commits = 1 -> F r0 = 2)"
    return _system(
        [f"ltl G !(({kept}) && ({undone}))", "ltl G (commits -> F Kept0)", "fair !(Ready0 && commits)"], body
    ), direct


def token_ring(n):
    body, direct = "", Direct()
    for i in range(n):
        passing = f"do send new Token() to s{(i + 1) % n}"
        body += f"""    part s{i} {{
        exhibit state station {{
            entry{" send new Token() to s0" * (i == 0)}; then Idle{i};
            state Idle{i}; state Wants{i}; state Has{i};
            transition first Idle{i} accept Need then Wants{i};
            transition first Idle{i} accept Token {passing} then Idle{i};
            transition first Wants{i} accept Token then Has{i};
            transition first Has{i} accept Done {passing} then Idle{i};
        }}
    }}
"""
        onward = {f"q{(i + 1) % n}": f"q{(i + 1) % n} + 1"}
        room = f"q{(i + 1) % n} < 2"
        direct.variables |= {f"q{i}": (0, 2, int(i == 0)), f"s{i}": (0, 2, 0)}
        direct.rules += [
            (f"s{i} = 0 & q{i} = 0", {f"s{i}": 1}),
            (f"s{i} = 0 & q{i} > 0 & {room}", {f"q{i}": f"q{i} - 1", **onward}),
            (f"s{i} = 1 & q{i} > 0", {f"q{i}": f"q{i} - 1", f"s{i}": 2}),
            (f"s{i} = 2 & q{i} = 0 & {room}", {f"s{i}": 0, **onward}),
        ]
        direct.justice.append(f"q{i} = 0")
    direct.justice.append(" & ".join(f"s{i} != 2" for i in range(n)))
    direct.invariant, direct.liveness = "!(s0 = 2 & s1 = 2)", "G (s0 = 1 -> F s0 = 2)"
    released = " && ".join(f"!Has{i}" for i in range(n))
    return _system(["ltl G !(Has0 && Has1)", "ltl G (Wants0 -> F Has0)", "queue 2", f"fair {released}"], body), direct


def shared_lease(n):
    body = """    attribute owner : Integer := 0;
    attribute lapsing : Boolean := false;
    part clock {
        exhibit state runs {
            entry; then Runs; state Runs;
            transition first Runs accept Lapse if lapsing
                do action { assign owner := 0; assign lapsing := false; } then Runs;
        }
    }
"""
    direct = Direct({"owner": (0, n, 0), "lapsing": (0, 1, 0)}, [("lapsing = 1", {"owner": 0, "lapsing": 0})])
    for i in range(1, n + 1):
        body += f"""    part c{i} {{
        exhibit state client {{
            entry; then Out{i};
            state Out{i}; state In{i}; state Asks{i};
            transition first Out{i} accept Take if owner == 0 do assign owner := {i} then In{i};
            transition first In{i} accept Extend do assign lapsing := true then Asks{i};
            transition first Asks{i} accept Answer if owner == {i} do assign lapsing := false then In{i};
            transition first Asks{i} accept Answer if owner != {i} then Out{i};
        }}
    }}
"""
        direct.variables[f"c{i}"] = (0, 2, 0)
        direct.rules += [
            (f"c{i} = 0 & owner = 0", {f"c{i}": 1, "owner": i}),
            (f"c{i} = 1", {f"c{i}": 2, "lapsing": 1}),
            (f"c{i} = 2 & owner = {i}", {f"c{i}": 1, "lapsing": 0}),
            (f"c{i} = 2 & owner != {i}", {f"c{i}": 0}),
        ]
    direct.invariant, direct.liveness = "!(c1 = 1 & c2 = 1)", "G (c1 = 1 -> F c1 = 0)"
    return _system(["ltl G !(In1 && In2)", "ltl G (In1 -> F Out1)"], body), direct


def timed_regions(n):
    body = "    attribute load : Integer := 0;\n"
    direct = Direct({"load": (0, n, 0)}, inputs="IVAR tick : boolean;")
    for i in range(n):
        seconds = 2 + i % 3
        body += f"""    state Region{i} {{
        entry; then Rests{i};
        state Rests{i}; state Works{i};
        transition first Rests{i} accept Start{i} if load < {n // 2} do assign load := load + 1 then Works{i};
        transition first Works{i} accept after {seconds} [s] do assign load := load - 1 then Rests{i};
    }}
"""
        direct.variables[f"t{i}"] = (-1, seconds, -1)
        direct.rules += [
            (f"!tick & t{i} < 0 & load < {n // 2}", {f"t{i}": seconds, "load": "load + 1"}),
            (f"!tick & t{i} = 0", {f"t{i}": -1, "load": "load - 1"}),
        ]
    none_due = " & ".join(f"t{i} != 0" for i in range(n))
    direct.rules.append((f"tick & {none_due}", {f"t{i}": f"t{i} > 0 ? t{i} - 1 : t{i}" for i in range(n)}))
    direct.justice, direct.invariant, direct.liveness = ["tick"], "t0 >= 0 -> load > 0", "G (t0 >= 0 -> F t0 < 0)"
    return _system(["ltl G (Works0 -> load > 0)", "ltl G (Works0 -> F Rests0)"], body, "state def"), direct


def wide_counters(bits):
    total, crate = 1 << bits, 1 << bits // 2
    body = f"""    attribute stock : Integer := {total};
    attribute sold : Integer := 0;
    attribute spare : Integer := 0;
    entry; then Sells;
    state Sells; state Restocks;
    transition first Sells accept One if stock >= 1
        do action {{ assign stock := stock - 1; assign sold := sold + 1; }} then Sells;
    transition first Sells accept Crate if stock >= {crate}
        do action {{ assign stock := stock - {crate}; assign sold := sold + {crate}; }} then Sells;
    transition first Sells accept Recall
        do action {{ assign spare := spare + sold; then assign sold := 0; }} then Restocks;
    transition first Restocks if spare >= {crate}
        do action {{ assign spare := spare - {crate}; assign stock := stock + {crate}; }} then Restocks;
    transition first Restocks if spare < {crate} then Sells;
"""
    rules = [
        *((f"s = 0 & stock >= {step}", {"stock": f"stock - {step}", "sold": f"sold + {step}"}) for step in (1, crate)),
        ("s = 0", {"spare": "spare + sold", "sold": 0, "s": 1}),
        (f"s = 1 & spare >= {crate}", {"spare": f"spare - {crate}", "stock": f"stock + {crate}"}),
        (f"s = 1 & spare < {crate}", {"s": 0}),
    ]
    variables = {"s": (0, 1, 0), "stock": (0, total, total), "sold": (0, total, 0), "spare": (0, total, 0)}
    direct = Direct(variables, [(f"tick & {guard}", updates) for guard, updates in rules], ["s = 0 | tick"])
    direct.invariant, direct.liveness = f"stock + sold + spare = {total}", "G (s = 1 -> F s = 0)"
    direct.word_width, direct.inputs = bits + 2, "IVAR tick : boolean;"
    return _system([f"ltl G stock + sold + spare == {total}", "ltl G (Restocks -> F Sells)"], body, "state def"), direct


def deep_hierarchy(states):
    """Each level has 19 plain states, and the next level."""
    levels, direct = states // 20, Direct()
    direct.variables = {"s": (0, 19 * levels - 1, 0), "depth": (0, levels - 1, 0)}
    body = ""
    for level in reversed(range(levels)):
        names = [f"S{level}_{i}" for i in range(19)]
        targets = [*names[1:], f"Level{level + 1}" if body else names[0]]
        lines = [f"entry; then {names[0]};", f"state {names[0]} {{ entry assign depth := {level}; }}"]
        lines += [f"state {name};" for name in names[1:]]
        lines += [
            f"transition first {name} accept Next then {target};" for name, target in zip(names, targets, strict=True)
        ]
        if body:
            lines += [
                f"state Level{level + 1} {{\n{body}}}",
                f"transition first Level{level + 1} accept Back then {names[0]};",
            ]
        first = 19 * level
        direct.rules.append((f"s >= {first} & s < {first + 18}", {"s": "s + 1"}))
        direct.rules.append((f"s = {first + 18}", {"s": first + 19, "depth": level + 1} if body else {"s": first}))
        direct.rules += [(f"s >= {first} & s <= {first + 18}", {"s": first - 19, "depth": level - 1})] if level else []
        body = "".join(f"    {line}\n" for line in lines)
    last = f"S{levels - 1}_18"
    direct.invariant = f"s = {19 * levels - 1} -> depth = {levels - 1}"
    direct.liveness = f"G (s = {19 * levels - 1} -> F s = 0)"
    directives = [f"ltl G ({last} -> depth == {levels - 1})", f"ltl G ({last} -> F S0_0)"]
    return _system(directives, f"    attribute depth : Integer := 0;\n{body}", "state def"), direct


SIZES = {
    philosophers: (10, 30, 100),
    two_phase_commit: (6, 15, 40),
    token_ring: (6, 20, 50),
    shared_lease: (8, 30, 60),
    timed_regions: (6, 14, 40),
    wide_counters: (8, 14, 20),
    deep_hierarchy: (200, 2000),
}
