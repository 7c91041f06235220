"""The three checkers, each run on one instance."""

import json
import re
import subprocess
from dataclasses import dataclass

from measuring import measure

NUSMV_VARIANTS = [(encoding, flags) for encoding in ("direct", "export") for flags in (("-i",), (), ("-dynamic",))]
_SPIN_MEGABYTES = 4096


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    verdicts: tuple[bool, bool] | None = None  # of the invariant and the liveness property; none if it did not finish
    count: float | None = None
    how: str = ""


def statecert(model, limit):
    done = measure(["statecert", model, "--no-explain", "--json", "-", "--timeout", limit], 3 * limit)
    (system,) = json.loads(done.output)["systems"]
    verdicts = [{"proved": True, "violated": False}.get(each["verdict"]) for each in system["properties"]]
    return Run(done.seconds, done.megabytes, None if None in verdicts else tuple(verdicts), system["reachable_states"])


def exported(model, format, ending):
    path = model.with_suffix(ending)
    if not path.exists():
        subprocess.run(["statecert", model, "--export", format, "-o", path], check=True, stderr=subprocess.DEVNULL)
    return path


def nusmv(model, variant, limit):
    """It is spared counterexamples, and the time for the export. `-i` gives it the order of declaration."""
    encoding, flags = variant
    path = model.with_suffix(".direct.smv") if encoding == "direct" else exported(model, "smv", ".smv")
    order = path.with_suffix(".ord")
    order.write_text("\n".join(re.findall(r"^  (?!TRUE)(\w+) : ", path.read_text(), re.MULTILINE)))
    done = measure(["NuSMV", "-dcx", *flags, *[order] * ("-i" in flags), *["-r"] * (encoding == "direct"), path], limit)
    found = {kind: [] for kind in ("invariant", "specification")}
    for kind, truth in re.findall(r"^-- (invariant|specification) .* is (true|false)$", done.output, re.MULTILINE):
        found[kind].append(truth == "true")
    verdicts = [*found["invariant"] * (encoding == "direct"), *found["specification"]]
    count = re.search(r"reachable states: (\S+)", done.output)
    finished = tuple(verdicts) if len(verdicts) == 2 and not done.was_stopped else None
    return Run(done.seconds, done.megabytes, finished, count and float(count[1]), " ".join((encoding, *flags)))


def spin(model, limit):
    """A safety search for the invariant and a cycle search for liveness, each with its compilation."""
    path, seconds, megabytes, verdicts, count = exported(model, "promela", ".pml"), 0.0, 0.0, [], None
    for defines, options in ((["-DSAFETY"], []), ([], ["-a", "-N", "LTL_02"])):
        compiling = ["cc", "-O1", "-w", *defines, "-DNOREDUCE", "-DVECTORSZ=4096", f"-DMEMLIM={_SPIN_MEGABYTES}"]
        searching = ["./pan", "-b", "-n", "-m5000000", "-w25", *options]
        for command in (["spin", *defines, "-a", path.name], [*compiling, "-o", "pan", "pan.c"], searching):
            done = measure(command, max(1, limit - seconds), path.parent)
            seconds, megabytes = seconds + done.seconds, max(megabytes, done.megabytes)
            if done.was_stopped:
                return Run(seconds, megabytes)
        errors, stored = re.search(r"errors: (\d+)", done.output), re.search(r"(\S+) states, stored", done.output)
        if errors is None or re.search("depth limit|too small|out of memory|MEMLIM bound", done.output):
            return Run(seconds, megabytes, how="out of memory or depth")
        verdicts.append(errors[1] == "0")
        count = float(stored[1]) - 1 if defines and verdicts[0] else count
    return Run(seconds, megabytes, tuple(verdicts), count)
