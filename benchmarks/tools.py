"""The checkers, each run on one instance."""

import json
import re
from dataclasses import dataclass

from measuring import measure

NUSMV_FLAGS = (("-i",), (), ("-dynamic",))
_SPIN_MEGABYTES = 4096


@dataclass(frozen=True)
class Run:
    tool: str
    seconds: float
    megabytes: float
    verdicts: tuple[bool, ...] | None = None  # none if it did not finish. SPIN and TChecker give one for all
    count: float | None = None
    how: str = ""


def statecert(command, model, limit):
    """It has finished once every property and every built-in check is decided."""
    done = measure([*command, model, "--no-explain", "--json", "-", "--timeout", 10 * limit], limit)
    if done.was_stopped:
        return Run("statecert", done.seconds, done.megabytes)
    results = json.loads(done.output)
    (system,) = results["systems"]
    verdicts = [{"proved": True, "violated": False}.get(each["verdict"]) for each in system["properties"]]
    is_open = None in verdicts or any(each["name"] == "W_UNDECIDED" for each in results["diagnostics"])
    engines = ", ".join(sorted({each["engine"] for each in system["properties"] if each["engine"]}))
    verdicts, how = (None, "not all decided") if is_open else (tuple(verdicts), engines)
    return Run("statecert", done.seconds, done.megabytes, verdicts, system["reachable_states"], how)


def nusmv(direct, folder, flags, limit):
    """It is spared counterexamples. `-i` gives it the order of declaration."""
    path, order = folder / "model.smv", folder / "model.ord"
    path.write_text(direct.smv())
    order.write_text("\n".join(direct.variables))
    done = measure(["NuSMV", "-dcx", *flags, *[order] * ("-i" in flags), "-r", path], limit)
    found = sorted(re.findall(r"^-- (invariant|specification) .* is (true|false)$", done.output, re.MULTILINE))
    verdicts = tuple(truth == "true" for _, truth in found) if len(found) == 2 and not done.was_stopped else None
    count = re.search(r"reachable states: (\S+)", done.output)
    return Run("NuSMV", done.seconds, done.megabytes, verdicts, count and float(count[1]), " ".join(flags))


def spin(promela, folder, limit):
    """One compilation and one search, with partial-order reduction."""
    (folder / "model.pml").write_text(promela.text)
    seconds, megabytes, has_claim = 0.0, 0.0, "\nltl " in promela.text
    defines = ["-DVECTORSZ=8192", f"-DMEMLIM={_SPIN_MEGABYTES}", *["-DSAFETY"] * (not has_claim)]
    searching = ["./pan", "-b", "-n", "-m3000000", *["-a"] * has_claim]
    for command in (["spin", "-a", "model.pml"], ["cc", "-O1", "-w", *defines, "-o", "pan", "pan.c"], searching):
        done = measure(command, max(1, limit - seconds), folder)
        seconds, megabytes = seconds + done.seconds, max(megabytes, done.megabytes)
        if done.was_stopped:
            return Run("SPIN", seconds, megabytes)
    errors, stored = re.search(r"errors: (\d+)", done.output), re.search(r"(\S+) states, stored", done.output)
    if errors is None or re.search("depth limit|too small|out of memory|MEMLIM bound", done.output):
        return Run("SPIN", seconds, megabytes, how="out of memory or depth")
    return Run("SPIN", seconds, megabytes, (errors[1] == "0",), how=f"{float(stored[1]):.3g} states")


def tchecker(automata, folder, limit):
    """Reachability with subsumption, breadth first."""
    (folder / "model.tck").write_text(automata.text)
    done = measure(["tck-reach", "-a", "covreach", "-s", "bfs", "-l", automata.labels, folder / "model.tck"], limit)
    reachable = re.search(r"^REACHABLE (true|false)$", done.output, re.MULTILINE)
    return Run("TChecker", done.seconds, done.megabytes, reachable and (reachable[1] == "false",))
