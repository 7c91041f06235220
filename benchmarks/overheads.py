"""Measures what does not depend on a hard model: start-up, reading, lowering, and the cost of a mutant."""

import gc
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import process_time

from measuring import measure
from regular import philosophers
from statecert.base.source import Source
from statecert.frontend.project import load_project
from statecert.lower.commands import lower
from statecert.syntax.parser import parse

EXAMPLE = Path(__file__).parents[1] / "examples" / "flight_controller.sysml"


def fastest(command, runs=7):
    return min((measure(command, 300) for _ in range(runs)), key=lambda each: each.seconds)


def timed(work):
    times = []
    for _ in range(3):
        started = process_time()
        work()
        times.append(process_time() - started)
    return min(times)


def regions(count):
    body = "".join(
        f"""state R{i} {{ entry; then Off{i}; state Off{i}; accept Step if armed then On{i}; state On{i};
            accept Fault{i} then Failed{i}; accept Step then Off{i}; state Failed{i}; accept Repair then Off{i}; }}\n"""
        for i in range(count)
    )
    properties = ("ltl G (Failed0 && Repair -> X Off0)", "ltl G (Failed0 -> F Off0)", "ctl AG EF On1", "fair Repair")
    return (
        "state def Many parallel {\n"
        + "".join(f"//@fsm:{each}\n" for each in properties)
        + f"in armed : Boolean;\n{body}}}"
    )


def main():
    gc.set_threshold(1_000_000)  # as the command does
    bare, fresh = fastest([sys.executable, "-c", "pass"]).seconds, fastest(["statecert", EXAMPLE]).seconds
    print(f"flight controller: {fresh:.2f} s, {fresh / bare:.0f} times the {bare * 1000:.0f} ms of a bare Python")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many.sysml").write_text(regions(40))
        done = fastest(["statecert", Path(folder, "many.sysml")], 3)
    print(f"40 parallel regions: {done.seconds:.2f} s ({done.output.splitlines()[0]})")
    for size in (100, 1000):
        source = Source("model.sysml", philosophers(size)[0])
        system = load_project([source]).systems[0]
        parsing, loading, lowering = map(
            timed, (partial(parse, source), partial(load_project, [source]), partial(lower, system))
        )
        print(
            f"{len(source.lines):,} lines: parsed at {len(source.lines) / parsing:,.0f} lines a second; "
            f"parsing {parsing:.2f} s, elaborating {loading - parsing:.2f} s, lowering {lowering:.2f} s"
        )
    done = fastest(["statecert", EXAMPLE, "--mutate", "--json", "-"], 1)
    run = [each for each in json.loads(done.output)["systems"][0]["mutants"] if each["outcome"] != "equivalent"]
    each = (done.seconds - fresh) / len(run)
    print(f"{len(run)} mutants of the flight controller: {each * 1000:.0f} ms each, {each / fresh:.2f} of a fresh run")


if __name__ == "__main__":
    main()
