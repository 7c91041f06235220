"""The comparison over many seeds."""

import traceback
from random import Random

from differential.comparison import BadModelError, Report, compare, system_of
from differential.features import EXTRAS, LENGTHS
from differential.generator import generate
from differential.shrinking import thinned
from differential.state_graph import TooLargeError

# Each way runs on every k-th model.
PERIODS = {"bdd": 1, "unreduced": 5, "eager": 3, "variant": 10, "nusmv": 10, "bmc": 50, "induction": 50, "solver": 25}
PERIODS |= {"states": 3, "zones": 2, "reduction": 4, "reduced_zones": 2}
PERIODS |= {"by_part": 10, "approximate": 5, "turns": 10, "abstraction": 10, "listing": 25}
_THINNED, _VARIED = 7, 11  # they share no factor with the periods, so that each way gets its part


def _thinned_if_readable(text):
    thin = thinned(text)
    try:
        system_of(thin)
    except BadModelError:
        return text
    return thin


def check_model(seed, number, periods, also=()):
    """The text and the report of one model of a run. Models that are too large to search are drawn again."""
    ways = [way for offset, (way, period) in enumerate(periods.items()) if (number + offset) % period == 0]
    redrawn = 0
    while True:
        name = f"{seed}-{number}-{redrawn}"
        extras = Random(name).choices(EXTRAS, k=Random(name).choice((0, 0, 0, 1, 1, 2)))
        text = generate(name, also=also or (*LENGTHS[number % _VARIED :][:1], *extras))
        text = _thinned_if_readable(text) if number % _THINNED == 0 else text
        try:
            report = compare(text, ways)
        except TooLargeError:
            redrawn += 1
            continue
        except Exception:
            report = Report(disagreements=[("reference", "exception", traceback.format_exc())])
        report.tally["too large, drawn again"] += redrawn
        return text, report
