"""Systems of the kind that users bring, with Reals and many properties. No peer reads them as they are."""

from random import Random

from writing import do, package, part


def _real_input(name, low, high):
    return f"in attribute {name} : Real {{ assert constraint {{ {name} >= {low} and {name} <= {high} }} }}\n"


def _mode_machine(i, needs):
    supplied = " and ".join(f"up{j}" for j in needs) or "true"
    on, off, cool = f"assign up{i} := true", f"assign up{i} := false", f"heat{i} < 65.0"
    locks = ["assign locked := true"] * (i % 6 == 0)
    transitions = [
        "Dark accept Switch then Ready",
        "Ready accept Switch then Dark",
        f"Ready accept Run if {supplied} and not locked and {cool} do {on} then Serves",
        f"Serves accept Switch do {off} then Ready",
        f"Serves if heat{i} > 95.5 {do(off, *locks)} then Tripped",
        f"Tripped accept Clear if {cool} {'do assign locked := false ' * bool(locks)}then Dark",
    ]
    states = ["Dark", "Ready", "Serves", "Tripped"]
    if needs:
        states.append("Starved")
        transitions += [
            f"Serves if not ({supplied}) and heat{i} <= 95.5 do {off} then Starved",
            f"Starved if {supplied} and {cool} do {on} then Serves",
            "Starved accept Switch then Dark",
        ]
    data = f"attribute up{i} : Boolean := false;\n" + _real_input(f"heat{i}", -55.0, 125.0)
    return data + part(f"u{i}", states, transitions)


def mode_machines(n, reach):
    """Each unit needs two of the `reach` before it, and some lock the others out. Of 50 properties, 10 fail."""
    random = Random(n)
    needs = [random.sample(range(max(0, i - reach), i), 2) if i > 1 else [] for i in range(n)]
    lockers = " || ".join(f"u{i}.m.Tripped" for i in range(0, n, 6))
    shapes = {
        "ltl G (up{0} <-> u{0}.m.Serves)": 12,
        "ltl G (u{0}.m.Tripped -> X !up{0})": 12,
        "ltl G (u{0}.m.Serves -> up{1})": 10,
        "ctl AG EF u{0}.m.Serves": 10,
        "ltl G (up{0} && !up{1} -> F (up{1} || !up{0}))": 5,
    }
    directives = [f"ltl G (locked -> {lockers})"]
    directives += [
        shape.format(i, needs[i][0]) for shape, count in shapes.items() for i in random.sample(range(2, n), count)
    ]
    body = "attribute locked : Boolean := false;\n" + "".join(map(_mode_machine, range(n), needs))
    return package(directives, body), None


def brake_by_wire(boot):
    """Three pedal sensors at 5 ms, a selector, two lanes at 20 ms that boot for that many ms, a monitor, a caliper."""
    body = _real_input("travel", 0.0, 1.0) + "attribute wish : Real := 0.0;\n"
    selects = []
    for i, name in enumerate("abc"):
        samples = [
            f"{state} accept after 5 [ms] do send new Travel({i}, {value}) to selector then {state}"
            for state, value in (("Sound", "travel"), ("Noisy", "noise"))
        ]
        transitions = [*samples, "Sound accept Wear then Noisy"]
        body += part(f"sensor{i}", ["Sound", "Noisy"], transitions, _real_input("noise", 0.0, 1.0))
        middle = do(f"assign {name} := t.amount", "assign wish := min(max(a, b), max(min(a, b), c))")
        selects.append(f"Selects accept t : Travel if t.sensor == {i} {middle} then Selects")
    body += part("selector", ["Selects"], selects, "".join(f"attribute {name} : Real := 0.0; " for name in "abc"))
    for lane, booted in (("main", "Drives"), ("spare", "Shadows")):
        cycle = do("send new Clamp(wish * 25.0) to caliper", *["send new Alive() to monitor"] * (lane == "main"))
        handover = "Drives accept Yield then Shadows" if lane == "main" else "Shadows accept Drive then Drives"
        states = ["Boots", "Drives", "Shadows"]
        transitions = [
            f"Boots accept after {boot} [ms] then {booted}",
            f"Drives accept after 20 [ms] {cycle} then Drives",
        ]
        transitions += [handover, *(f"{state} accept Crash then Down" for state in states)]
        body += part(lane, [*states, "Down."], transitions)
    switch = do("send new Yield() to main", "send new Drive() to spare")
    monitor = [f"Boots accept after {boot} [ms] then Listens", "Listens accept Alive then Listens"]
    monitor.append(f"Listens accept after 60 [ms] {switch} then Switched")
    body += part("monitor", ["Boots", "Listens", "Switched."], monitor)
    caliper = [f"{state} accept c : Clamp do assign force := c.force then Clamps" for state in ("Rests", "Clamps")]
    caliper.append("Clamps accept after 120 [ms] then Hydraulic")
    body += part("caliper", ["Rests", "Clamps", "Hydraulic."], caliper, "attribute force : Real := 0.0;")
    items = "item def Travel { attribute sensor : Integer; attribute amount : Real; }\n"
    items += "item def Clamp { attribute force : Real; }"
    two_sound = " || ".join(f"(sensor{i}.m.Sound && sensor{(i + 1) % 3}.m.Sound)" for i in range(3))
    both_down = "main.m.Down && spare.m.Down"
    properties = [
        "G (wish >= 0 && wish <= 1)",
        "G caliper.force <= 25",
        f"G (travel == 0 && ({two_sound})) -> G caliper.force == 0",
        "G !(main.m.Drives && spare.m.Drives)",
        "G (monitor.m.Switched -> main.m.Down)",
        "G (main.m.Down && monitor.m.Listens -> F[<=60 ms] monitor.m.Switched)",
        "G (main.m.Down && monitor.m.Listens -> F[<=60 ms] !spare.m.Shadows)",
        f"G (caliper.m.Hydraulic -> {both_down})",
        f"G ({both_down} && caliper.m.Clamps -> F[<=120 ms] caliper.m.Hydraulic)",
        f"G ({both_down} -> F caliper.m.Hydraulic)",
        "G (main.m.Boots -> caliper.force == 0)",
        f"F[<={boot} ms] !main.m.Boots",
    ]
    return package([*(f"ltl {each}" for each in properties), "ctl EF spare.m.Drives"], body, items), None


SIZES = {mode_machines: ((30, 30), (100, 4)), brake_by_wire: (2000,)}
