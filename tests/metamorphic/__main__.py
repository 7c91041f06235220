"""The long run: `python -m metamorphic --models N --seed S`, from the tests folder."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from importlib import import_module
from pathlib import Path

from metamorphic.campaign import check_model
from metamorphic.respelling import WAYS


def _arguments():
    parser = ArgumentParser(prog="python -m metamorphic", description="Compare two spellings of random models.")
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ways", nargs="+", choices=WAYS, help="respell every model in just these")
    parser.add_argument("--failures", type=Path, default=Path("metamorphic-failures"), help="where to save them")
    return parser.parse_args()


def _save(trial, folder):
    for name, text in {"plain.sysml": trial.plain, **{f"respelt/{n}": t for n, t in trial.files.items()}}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    print(f"{folder}: {'; '.join(each.strip().splitlines()[-1] for each in trial.differences)}", flush=True)


def main():
    arguments, tally = _arguments(), Counter()
    import_module("statecert.engines.bdd.engine")  # once, and not in each process that statecert forks
    gc.set_threshold(100_000)
    for number in range(arguments.models):
        trial = check_model(arguments.seed, number, arguments.ways)
        tally += trial.tally
        if trial.differences:
            tally["failed"] += 1
            _save(trial, arguments.failures / f"model_{arguments.seed}_{number}")
        if (number + 1) % 250 == 0:
            print(f"{number + 1} models, {sum(os.times()[:4]):.0f} s", file=sys.stderr, flush=True)
    failed = tally.pop("failed", 0)
    print(*(f"{what}: {number}" for what, number in sorted(tally.items())), sep="\n")
    print(f"models with a difference: {failed}\nprocessor time: {sum(os.times()[:4]):.0f} s")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
