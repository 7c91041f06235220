"""Protocols with queues and data, in SysML and in Promela as a user of SPIN would write them."""

from random import Random

from writing import Promela, do, integers, package, part


def go_back_n(window, places):
    """Frames and acknowledgements may be lost. The receiver must get the data in order."""
    numbers, values = window + 1, 2 * window + 2
    newly_acked = f"(a.next + {numbers} - oldest % {numbers}) % {numbers}"
    frame = f"send new Frame((oldest + open) % {numbers}, (oldest + open) % {values}) to sink"
    slide = do(
        f"assign open := if open > {newly_acked} ? open - {newly_acked} else 0",
        f"assign oldest := (oldest + {newly_acked}) % {values}",
    )
    source = [
        f"Sends accept Offer if open < {window} {do(frame, 'assign open := open + 1')} then Sends",
        "Sends accept Expire if open > 0 do assign open := 0 then Sends",
        f"Sends accept a : Ack {slide} then Sends",
        "Sends accept Ack then Sends",
    ]
    ack = f"send new Ack(due % {numbers}) to source"
    take = do("assign garbled := f.data != due", f"assign due := (due + 1) % {values}", ack)
    sink = [
        f"Takes accept f : Frame if f.number == due % {numbers} {take} then Takes",
        f"Takes accept f : Frame if f.number != due % {numbers} do {ack} then Takes",
        "Takes accept Frame then Takes",
    ]
    body = part("source", ["Sends"], source, integers("oldest", "open"))
    body += part("sink", ["Takes"], sink, integers("due") + "attribute garbled : Boolean := false;")
    items = "item def Frame { attribute number : Integer; attribute data : Integer; }\n"
    items += "item def Ack { attribute next : Integer; }"
    promela = f"""chan data = [{places}] of {{ byte, byte }};
chan acks = [{places}] of {{ byte }};
active proctype source() {{
  byte oldest, open, k;
  end: do
  :: d_step {{ empty(acks) && nfull(data) && open < {window};
       data!(oldest + open) % {numbers}, (oldest + open) % {values}; open++ }}
  :: d_step {{ empty(acks) && open > 0; open = 0 }}
  :: d_step {{ acks?k; k = (k + {numbers} - oldest % {numbers}) % {numbers};
       open = (open > k -> open - k : 0); oldest = (oldest + k) % {values}; k = 0 }}
  :: acks?_
  od
}}
active proctype sink() {{
  byte due, number, value;
  end: do
  :: d_step {{ nempty(data) && nfull(acks); data?number, value;
       if :: number == due % {numbers} -> assert(value == due); due = (due + 1) % {values} :: else fi;
       acks!due % {numbers}; number = 0; value = 0 }}
  :: data?_, _
  od
}}
"""
    return package([f"queue {places}", "ltl G !sink.garbled"], body, items), Promela(promela)


def leader_ring(n):
    """Peterson's election on a ring with one direction."""
    identities = Random(n).sample(range(1, n + 1), n)
    body = integers("elected") + "\n"
    for i, identity in enumerate(identities):
        to = f"to s{(i + 1) % n}"
        adopt = do("assign own := left", f"send new Probe(left) {to}")
        note = do("assign left := p.id", f"send new Probe(left) {to}")
        transitions = [
            f"Asks accept p : Probe if p.id != own {note} then Weighs",
            f"Asks accept p : Probe if p.id == own do send new Stop() {to} then Tells",
            f"Weighs accept p : Probe if left > own and left > p.id {adopt} then Asks",
            "Weighs accept p : Probe if left <= own or left <= p.id then Relays",
            f"Relays accept p : Probe do send new Probe(p.id) {to} then Relays",
            f"Relays accept Stop do send new Stop() {to} then Follows",
            "Tells accept Stop do assign elected := elected + 1 then Leads",
        ]
        states = ["Asks", "Weighs", "Relays", "Tells", "Follows.", "Leads."]
        data = integers("own", first=identity) + integers("left")
        body += part(f"s{i}", states, transitions, data, f"send new Probe({identity}) {to}")
    runs = "; ".join(f"run station(link[{i}], link[{(i + 1) % n}], {each})" for i, each in enumerate(identities))
    promela = f"""chan link[{n}] = [{n}] of {{ byte }};
byte elected;
proctype station(chan from, onward; byte own) {{
  byte left, id;
  xr from; xs onward;
  onward!own;
  do
  :: from?left;
     if :: left == own -> onward!0; from?_; elected++; assert(elected == 1); goto done :: else fi;
     onward!left; from?id;
     if :: left > own && left > id -> own = left; onward!own :: else -> break fi
  od;
  do :: from?id; onward!id; if :: id == 0 -> break :: else fi od;
  done: skip
}}
init {{ atomic {{ {runs} }} }}
ltl settles {{ <> [] (elected == 1) }}
"""
    directives = [f"queue {n}", "ltl G elected <= 1", "ltl F G elected == 1"]
    return package(directives, body, "item def Probe { attribute id : Integer; }"), Promela(promela)


def cache_directory(n):
    """One cache line migrates among the clients. Whoever holds it must see the last value that was written."""
    body, home = integers("written") + "\n", []
    for i in range(n):
        write = do("assign copy := (copy + 1) % 3", "assign written := copy")
        client = [
            f"Lacks accept Miss do send new Request({i}) to home then Waits",
            "Waits accept g : Grant do assign copy := g.line then Holds",
            f"Holds accept Store {write} then Holds",
            f"Holds accept Recall {do('send new Back(copy) to home', 'assign copy := 0')} then Lacks",
        ]
        body += part(f"c{i}", ["Lacks", "Waits", "Holds"], client, integers("copy"))
        grant = do(f"assign asks{i} := false", f"assign holder := {i}", f"send new Grant(memory) to c{i}")
        home += [
            f"{state} accept r : Request if r.client == {i} do assign asks{i} := true then {state}"
            for state in ("Free", "Lent", "Recalls")
        ]
        someone = " or ".join(f"asks{j}" for j in range(n))
        home += [
            f"Free if asks{i} {grant} then Lent",
            f"Lent if holder == {i} and ({someone}) do send new Recall() to c{i} then Recalls",
        ]
    home.append("Recalls accept b : Back do assign memory := b.line then Free")
    flags = "".join(f"attribute asks{i} : Boolean := false; " for i in range(n))
    body += part("home", ["Free", "Lent", "Recalls"], home, integers("memory", "holder") + flags)
    items = "item def Request { attribute client : Integer; }\n"
    items += "item def Grant { attribute line : Integer; }\nitem def Back { attribute line : Integer; }"
    grants = "\n".join(
        f"  :: d_step {{ mode == 0 && asks & {1 << i}; asks = asks & ~{1 << i}; holder = {i};"
        f" down[{i}]!grant, memory; mode = 1 }}"
        for i in range(n)
    )
    promela = f"""mtype = {{ request, back, grant, recall }};
chan up = [{n + 1}] of {{ mtype, byte }};
chan down[{n}] = [2] of {{ mtype, byte }};
byte written;
active [{n}] proctype client() {{
  byte copy;
  end: do
  :: up!request, _pid;
     d_step {{ down[_pid]?grant, copy; assert(copy == written) }}
     end_holding: do
     :: d_step {{ empty(down[_pid]); assert(copy == written); copy = (copy + 1) % 3; written = copy }}
     :: atomic {{ down[_pid]?recall, _; up!back, copy; copy = 0; break }}
     od
  od
}}
active proctype home() {{
  byte mode, memory, holder, who; short asks;
  end: do
{grants}
  :: d_step {{ mode == 1 && asks; down[holder]!recall, 0; mode = 2 }}
  :: d_step {{ (mode == 2 || !asks) && up?[request, _]; up?request, who; asks = asks | 1 << who; who = 0 }}
  :: d_step {{ up?back, memory; mode = 0 }}
  od
}}
"""
    coherent = " && ".join(f"(c{i}.m.Holds -> c{i}.copy == written)" for i in range(n))
    return package([f"queue {n + 1}", f"ltl G ({coherent})"], body, items), Promela(promela)


def echo_wave(columns):
    """A wave floods a grid of two rows. When its echo is back at the corner, every node has answered."""
    nodes = range(2 * columns)
    around = [[j for j in (i - 2, i ^ 1, i + 2) if j in nodes] for i in nodes]
    body, processes = integers("answered") + "\n", ""
    for i, others in enumerate(around):
        sends = {j: f"send new Wave({i}) to n{j}" for j in others}
        waits = f"Waits accept Wave if heard < {len(others) - 1} do assign heard := heard + 1 then Waits"
        last = f"Waits accept Wave if heard == {len(others) - 1}"
        hears = "; ".join([f"box{i}?_"] * (len(others) - bool(i)))
        if not i:
            transitions = [f"Sleeps accept Begin {do(*sends.values())} then Waits", waits, f"{last} then Done"]
            flood = "; ".join(f"box{j}!0" for j in others)
            code = f"d_step {{ {flood} }}; {hears}; assert(answered == {len(nodes) - 1})"
        else:
            transitions = [waits] * (len(others) > 2)
            for j in others:
                flood = do(f"assign parent := {j}", "assign heard := 1", *(sends[k] for k in others if k != j))
                transitions += [
                    f"Sleeps accept w : Wave if w.sender == {j} {flood} then Waits",
                    f"{last} and parent == {j} {do('assign answered := answered + 1', sends[j])} then Done",
                ]
            flood = "; ".join(f"if :: parent != {j} -> box{j}!{i} :: else fi" for j in others)
            echo = " ".join(f":: parent == {j} -> box{j}!{i}" for j in others)
            code = f"d_step {{ box{i}?parent; {flood} }}; {hears}; d_step {{ answered++; if {echo} fi }}"
        body += part(f"n{i}", ["Sleeps", "Waits", "Done."], transitions, integers("heard", "parent"))
        processes += f"active proctype n{i}() {{ byte parent; xr box{i}; {code} }}\n"
    promela = "".join(f"chan box{i} = [3] of {{ byte }};\n" for i in nodes) + f"byte answered;\n{processes}"
    directives = ["queue 3", f"ltl G (n0.m.Done -> answered == {len(nodes) - 1})"]
    return package(directives, body, "item def Wave { attribute sender : Integer; }"), Promela(promela)


def filter_lock(n):
    """Peterson's lock for n processes, on shared variables."""
    levels = range(1, n)
    body = integers("inside", *(f"level{i}" for i in range(n)), *(f"last{k}" for k in levels)) + "\n"
    for i in range(n):
        transitions = [
            f"Works accept Step {do('assign inside := inside - 1', f'assign level{i} := 0')} then Climbs1",
        ]
        for k in levels:
            lower = " and ".join(f"level{j} < {k}" for j in range(n) if j != i)
            onward = f"then Climbs{k + 1}" if k + 1 < n else "do assign inside := inside + 1 then Works"
            transitions += [
                f"Climbs{k} accept Step do assign level{i} := {k} then Yields{k}",
                f"Yields{k} accept Step do assign last{k} := {i} then Waits{k}",
                f"Waits{k} accept Step if last{k} != {i} or ({lower}) {onward}",
            ]
        states = [f"{name}{k}" for k in levels for name in ("Climbs", "Yields", "Waits")]
        body += part(f"p{i}", [*states, "Works"], transitions)
    lower = " && ".join(f"(_pid == {j} || level[{j}] < k)" for j in range(n))
    promela = f"""byte inside, level[{n}], last[{n}];
active [{n}] proctype process() {{
  byte k = 1;
  do
  :: d_step {{ k < {n}; level[_pid] = k }}; last[k] = _pid;
     d_step {{ last[k] != _pid || ({lower}); k++; inside = inside + (k == {n}); assert(inside <= 1) }}
  :: d_step {{ k == {n}; inside--; level[_pid] = 0; k = 1 }}
  od
}}
"""
    return package(["ltl G inside <= 1"], body), Promela(promela)


SIZES = {
    go_back_n: ((3, 5), (4, 7), (5, 8)),
    leader_ring: (8, 20, 40),
    cache_directory: (4, 6),
    echo_wave: (3, 5),
    filter_lock: (4, 6),
}
