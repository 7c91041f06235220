"""Runs statecert beside NuSMV, SPIN and TChecker (`tck-reach`) on scalable models. The peers must be on PATH.

Writes table.md, plot.svg and results.json, and exits 1 if verdicts or counts disagree.
"""

import json
import shlex
import shutil
import sys
from argparse import ArgumentParser
from dataclasses import asdict, dataclass
from math import inf, isclose
from pathlib import Path

import protocols
import regular
import systems
import timed
import tools
from direct import Direct
from writing import Automata, Promela

SIZES = regular.SIZES | protocols.SIZES | timed.SIZES | systems.SIZES


@dataclass(frozen=True)
class Row:
    family: str
    size: str
    ours: tools.Run
    peer: tools.Run | None
    baseline: tools.Run | None

    @property
    def disagreement(self):
        ours = self.ours
        for other in filter(None, (self.peer, self.baseline)):
            if ours.verdicts and other.verdicts and other.verdicts not in (ours.verdicts, (all(ours.verdicts),)):
                return "verdicts differ"
            if ours.count and other.count and not isclose(ours.count, other.count, rel_tol=1e-5):
                return "counts differ"
        return None


def run_family(family, arguments):
    variants = list(tools.NUSMV_FLAGS)
    for size in SIZES[family][: arguments.sizes]:
        size = size if isinstance(size, tuple) else (size,)
        folder = arguments.out / "_".join(map(str, (family.__name__, *size)))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (text, direct), model, peer = family(*size), folder / "model.sysml", None
        model.write_text(text)
        ours = tools.statecert(["statecert"], model, arguments.limit)
        match None if arguments.alone else direct:
            case Direct():
                peer, variants = _best_nusmv(direct, folder, variants, arguments.peer_limit)
            case Promela():
                peer = tools.spin(direct, folder, arguments.peer_limit)
            case Automata():
                peer = tools.tchecker(direct, folder, arguments.peer_limit)
        baseline = arguments.baseline and tools.statecert(arguments.baseline, model, arguments.limit)
        row = Row(family.__name__.replace("_", " "), ", ".join(map(str, size)), ours, peer, baseline)
        print(_line(row), flush=True)
        yield row


def _best_nusmv(direct, folder, variants, limit):
    """The best variant of the last size goes first. If none finishes, only that one goes on to the next size."""
    runs = {}
    for flags in variants:
        fastest = min((run.seconds for run in runs.values() if run.verdicts), default=limit)
        runs[flags] = tools.nusmv(direct, folder, flags, max(1, fastest))
    ranked = sorted(runs, key=lambda each: runs[each].seconds if runs[each].verdicts else inf)
    return runs[ranked[0]], ranked if runs[ranked[0]].verdicts else ranked[:1]


def _cell(run):
    seconds = f"{'' if run.verdicts else '> '}{run.seconds:.{2 if run.seconds < 1 else 1}f} s"
    return f"{seconds}, {run.megabytes:.0f} MB" + (f" ({run.how})" if run.how else "")


def _ratio(ours, peer):
    if not (peer and (ours.verdicts or peer.verdicts)):
        return ""
    ratio = ours.seconds / max(peer.seconds, 0.01)
    sign = "> " if not ours.verdicts else "" if peer.verdicts else "< "
    return f"{sign}{ratio:.0f}" if ratio >= 10 else f"{sign}{ratio:.2g}"


def _line(row):
    count = f"{row.ours.count:.3g}" if row.ours.count else ""
    cells = [row.family, row.size, count, _cell(row.ours), f"{row.peer.tool}: {_cell(row.peer)}" if row.peer else ""]
    cells += [row.disagreement or _ratio(row.ours, row.peer), *([_cell(row.baseline)] if row.baseline else [])]
    return f"| {' | '.join(cells)} |"


def table(rows):
    heads = ["Family", "Size", "Configurations", "statecert", "Peer", "Ratio", *["Baseline"] * bool(rows[0].baseline)]
    return "\n".join([f"| {' | '.join(heads)} |", "|---" * len(heads) + "|", *map(_line, rows), ""])


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.2 * len(rows)), layout="constrained")
    axes = figure.subplots()
    runs = [(place, run) for place, row in enumerate(rows) for run in (row.ours, row.peer) if run]
    for number, (tool, marker) in enumerate(zip(("statecert", "NuSMV", "SPIN", "TChecker"), "osD^", strict=True)):
        if own := [(place, run) for place, run in runs if run.tool == tool]:
            seconds, places = [max(run.seconds, 0.01) for _, run in own], [place for place, _ in own]
            fills = [f"C{number}" if run.verdicts else "white" for _, run in own]
            axes.scatter(seconds, places, marker=marker, c=fills, edgecolors=f"C{number}", label=tool, zorder=2)
    axes.set_yticks(range(len(rows)), [f"{row.family} {row.size}" for row in rows], fontsize=8)
    axes.set(xscale="log", xlabel="seconds of processor time (hollow: not finished)", ylim=(len(rows), -1))
    axes.grid(color="0.9")
    figure.legend(loc="outside upper center", ncols=4)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def _warm_up(arguments):
    """The first run after an install compiles Python's modules and the kernels of the explicit engine."""
    arguments.out.mkdir(parents=True, exist_ok=True)
    (model := arguments.out / "first.sysml").write_text(protocols.go_back_n(3, 5)[0])
    for command in filter(None, (["statecert"], arguments.baseline)):
        tools.statecert(command, model, 10)


def main():
    named = {each.__name__: each for each in SIZES}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=", ".join(named))
    parser.add_argument("--limit", type=float, default=60, help="seconds of processor time for statecert")
    parser.add_argument("--peer-limit", type=float, default=15, help="and for a peer")
    parser.add_argument("--alone", action="store_true", help="without the peers")
    parser.add_argument("--baseline", type=shlex.split, metavar="COMMAND", help="another statecert to run as well")
    parser.add_argument("--sizes", type=int, default=None, help="only this many of the smallest sizes")
    parser.add_argument("--out", type=lambda name: Path(name).resolve(), default="build/benchmarks")
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - set(named):
        parser.error(f"there is no family {', '.join(sorted(unknown))}")
    _warm_up(arguments)
    rows = [row for name in arguments.families or named for row in run_family(named[name], arguments)]
    (arguments.out / "results.json").write_text(json.dumps(rows, default=asdict, indent=1))
    (arguments.out / "table.md").write_text(table(rows))
    plot(rows, arguments.out / "plot.svg")
    return 1 if any(row.disagreement for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
