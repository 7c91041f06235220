"""Runs statecert, NuSMV and SPIN side by side on scalable models. All three must be on PATH.

Writes table.md, plot.svg and results.json, and exits 1 if verdicts or counts disagree.
"""

import json
import sys
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from math import inf, isclose
from pathlib import Path
from statistics import geometric_mean

import tools
from families import SIZES, philosophers

TOOLS = ("statecert", "NuSMV", "SPIN")
_OUR_LIMIT = 120


def run_family(family, arguments):
    """A peer gets the limit, or as many times our time as it takes to settle the target."""
    variants, tries_spin, rows = list(tools.NUSMV_VARIANTS), True, []
    for size in SIZES[family][: arguments.sizes]:
        folder = arguments.out / f"{family.__name__}_{size}"
        folder.mkdir(parents=True, exist_ok=True)
        for stale in folder.iterdir():
            stale.unlink()
        (text, direct), model = family(size), folder / "model.sysml"
        model.write_text(text)
        model.with_suffix(".direct.smv").write_text(direct.smv())
        ours = tools.statecert(model, _OUR_LIMIT)
        factor = 110 if (family, size) == (philosophers, 100) else 15
        limit = min(max(arguments.limit, factor * ours.seconds), arguments.limit * factor / 4)
        best, variants = _best_nusmv(model, variants, limit, arguments.limit)
        spin = tools.spin(model, max(arguments.limit, 1.5 * ours.seconds)) if tries_spin else None
        tries_spin = bool(spin and spin.verdicts)
        rows.append({"family": family.__name__, "size": size, "statecert": ours, "NuSMV": best, "SPIN": spin})
        print(_line(rows[-1]), flush=True)
    return rows


def _best_nusmv(model, variants, limit, limit_of_others):
    """The best variant of the last size goes first. If none finishes, only that one goes on to the next size."""
    runs = {}
    for variant in variants:
        fastest = min((run.seconds for run in runs.values() if run.verdicts), default=limit)
        runs[variant] = tools.nusmv(model, variant, max(1, min(fastest, limit_of_others if runs else limit)))
    ranked = sorted(runs, key=lambda each: runs[each].seconds if runs[each].verdicts else inf)
    return runs[ranked[0]], ranked if runs[ranked[0]].verdicts else ranked[:1]


def _disagreement(row):
    ours = row["statecert"]
    for peer in filter(None, (row["NuSMV"], row["SPIN"])):
        if ours.verdicts and peer.verdicts and peer.verdicts != ours.verdicts:
            return "verdicts differ"
        if ours.count and peer.count and not isclose(ours.count, peer.count, rel_tol=1e-5):
            return "counts differ"
    return None


def _cell(run):
    if run is None:
        return "not run"
    return f"{'' if run.verdicts else '> '}{run.seconds:.{2 if run.seconds < 1 else 1}f} s, {run.megabytes:.0f} MB" + (
        f" ({run.how})" if run.how else ""
    )


def _line(row):
    ours, ratio = row["statecert"], row["NuSMV"].seconds / row["statecert"].seconds
    count = f"{ours.count:.3g}" if ours.count else ""
    cells = [row["family"].replace("_", " "), row["size"], count, *(_cell(row[tool]) for tool in TOOLS)]
    cells.append(_disagreement(row) or f"{'' if row['NuSMV'].verdicts else '> '}{ratio:.2g}".replace("e+0", "e"))
    return f"| {' | '.join(map(str, cells))} |"


def table(rows):
    hard = [row["NuSMV"].seconds / row["statecert"].seconds for row in rows if row["NuSMV"].seconds > 5]
    losses = [
        f"{row['family']} {row['size']} to {peer}"
        for row in rows
        for peer in TOOLS[1:]
        if row[peer] and row[peer].verdicts and 2 < row[peer].seconds < row["statecert"].seconds
    ]
    lines = [f"| Family | Size | Configurations | {' | '.join(TOOLS)} | NuSMV / statecert |", "|---" * 7 + "|"]
    lines += [*map(_line, rows), ""]
    if hard:
        lines.append(
            f"Geometric mean where NuSMV needs over 5 s ({len(hard)} instances): at least {geometric_mean(hard):.1f}."
        )
    return "\n".join([*lines, f"Losses to a peer that needs over 2 s: {', '.join(losses) or 'none'}.", ""])


def plot(rows, path):
    from matplotlib.figure import Figure

    families = list(dict.fromkeys(row["family"] for row in rows))
    figure = Figure(figsize=(2.3 * len(families), 5), layout="constrained")
    grid = figure.subplots(2, len(families), sharey="row", squeeze=False)
    for column, family in enumerate(families):
        grid[0][column].set_title(family.replace("_", " "))
        for axes, measure in zip(grid[:, column], ("seconds", "megabytes"), strict=True):
            for number, (tool, marker) in enumerate(zip(TOOLS, "osD", strict=True)):
                points = [(row["size"], row[tool]) for row in rows if row["family"] == family and row[tool]]
                axes.plot(
                    [x for x, _ in points], [getattr(y, measure) for _, y in points], f"C{number}{marker}-", label=tool
                )
                if stopped := [(x, getattr(y, measure)) for x, y in points if not y.verdicts]:
                    axes.plot(*zip(*stopped, strict=True), f"C{number}{marker}", markerfacecolor="white")
            axes.set_yscale("log")
    grid[0][0].set_ylabel("seconds (hollow: not finished)")
    grid[1][0].set_ylabel("peak MB")
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=len(TOOLS))
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=", ".join(each.__name__ for each in SIZES))
    parser.add_argument("--limit", type=float, default=15, help="the least number of seconds that a peer gets")
    parser.add_argument("--sizes", type=int, default=None, help="only this many of the smallest sizes")
    parser.add_argument("--jobs", type=int, default=1, help="families at a time")
    parser.add_argument("--out", type=lambda name: Path(name).resolve(), default="build/benchmarks")
    arguments = parser.parse_args()
    chosen = [each for each in SIZES if not arguments.families or each.__name__ in arguments.families]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        rows = [row for rows in pool.map(partial(run_family, arguments=arguments), chosen) for row in rows]
    (arguments.out / "results.json").write_text(json.dumps(rows, default=asdict, indent=1))
    (arguments.out / "table.md").write_text(table(rows))
    plot(rows, arguments.out / "plot.svg")
    print(f"\n{table(rows)}")
    return 1 if any(map(_disagreement, rows)) else 0


if __name__ == "__main__":
    sys.exit(main())
