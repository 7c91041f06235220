"""The long run: `python -m differential --models N --seed S`, from the tests folder."""

import os
import shutil
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from functools import partial
from importlib import import_module
from multiprocessing import Pool
from pathlib import Path

from differential.campaign import PERIODS, check_model
from differential.comparison import compare
from differential.features import FEATURES
from differential.shrinking import shrink
from statecert.engines.explicit.native import jit

_TOOLS = Path(__file__).resolve().parents[2] / ".ci" / "tools" / "bin"


def _arguments():
    parser = ArgumentParser(prog="python -m differential", description="Compare the engines with an explicit search.")
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--thorough", action="store_true", help="run every comparison on every model")
    parser.add_argument("--only", nargs="+", choices=PERIODS, metavar="NAME", help="run just those, on every model")
    parser.add_argument("--also", nargs="+", choices=FEATURES, default=(), metavar="FEATURE", help="in every model")
    parser.add_argument("--failures", type=Path, default=Path("differential-failures"), help="where to save them")
    parser.add_argument("--shrink", type=Path, metavar="FILE", help="print a smaller model that fails as this one does")
    return parser.parse_args()


def _periods(is_thorough):
    periods = dict.fromkeys(PERIODS, 1) if is_thorough else dict(PERIODS)
    os.environ["PATH"] += f"{os.pathsep}{_TOOLS}"
    if not shutil.which("NuSMV"):
        if os.environ.get("CI"):
            sys.exit("NuSMV is not on PATH; .ci/install-nusmv installs it")
        print("nusmv: skipped, as NuSMV is not on PATH")
        del periods["nusmv"]
    return periods


def _shrink(path, ways):
    text = path.read_text(encoding="utf-8")
    first = next((each for way in ways for each in compare(text, [way]).disagreements), None)
    if first is None:
        sys.exit(f"{path} shows no disagreement")
    text = shrink(text, *first[:2])
    print(text, *(": ".join(each) for each in compare(text, first[:1]).disagreements), sep="\n")


def _save(text, report, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    print(f"{path}: {': '.join(report.disagreements[0])}", flush=True)


def _summary(tally, periods):
    for what in ("models", "too large, drawn again", "configurations", "properties"):
        yield f"{what}: {tally[what]}"
    for way, period in periods.items():
        counts = (f"{n} {what.partition(': ')[2]}" for what, n in sorted(tally.items()) if what.startswith(f"{way}:"))
        yield f"{way}, tried on {'every model' if period == 1 else f'1 model in {period}'}: {', '.join(counts)}"
    yield f"models with a disagreement: {tally['failed']}"


def _run(arguments, periods):
    tally, started = Counter(), time.monotonic()
    check = partial(check_model, arguments.seed, periods=periods, also=arguments.also)
    for engine in ("bdd", "smt", "explicit", "abstraction"):  # once, and not in each process that statecert forks
        import_module(f"statecert.engines.{engine}.engine")
    jit.CHECKS_INDICES = True
    jit.library()
    with Pool(arguments.jobs) as pool:
        for number, (text, report) in enumerate(pool.imap(check, range(arguments.models))):
            tally += report.tally
            if report.disagreements:
                tally["failed"] += 1
                _save(text, report, arguments.failures / f"model_{arguments.seed}_{number}.sysml")
            if (number + 1) % 250 == 0:
                print(f"{number + 1} models, {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
        pool.close()
        pool.join()
    print(*_summary(tally, periods), sep="\n")
    print(f"time: {time.monotonic() - started:.0f} s, of which processor time {sum(os.times()[:4]):.0f} s")
    return 1 if tally["failed"] else 0


def main():
    arguments = _arguments()
    periods = dict.fromkeys(arguments.only, 1) if arguments.only else _periods(arguments.thorough)
    return _shrink(arguments.shrink, periods) if arguments.shrink else _run(arguments, periods)


if __name__ == "__main__":
    sys.exit(main())
