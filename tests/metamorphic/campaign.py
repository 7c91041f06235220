"""Reads a random model in two spellings, and compares what comes of them."""

import traceback
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from random import Random

from differential.generator import generate, is_ordered, is_untimed
from metamorphic.likeness import key_of, shape_of
from metamorphic.respelling import WAYS, respelt
from statecert.base.source import Source
from statecert.frontend.project import LoadOptions, load_project
from statecert.verify.options import VerifyOptions
from statecert.verify.running import verify_system

MOST_LINES = 60
_OPTIONS = VerifyOptions("bdd", explains=False)
_VERIFIED_ANYWAY = 50  # one model in so many, as a check on `shape_of`


@dataclass
class Trial:
    plain: str
    files: dict
    tally: Counter = field(default_factory=Counter)
    differences: list = field(default_factory=list)


def _is_small(text):
    """Loops among unordered steps have so many orders that a verdict depends on the time limit."""
    return text.count("\n") <= MOST_LINES and not {"loop", "unordered"} <= set(text.partition("\n")[0].split())


def small_model(seed):
    """Its constraints are named, since an unnamed one is known by its place."""
    text = next(each for n in count() if _is_small(each := generate(f"{seed}-{n}")))
    first, *rest = text.split("  assert constraint {")
    return first + "".join(f"  assert constraint claim{n} {{{each}" for n, each in enumerate(rest))


def check_model(seed, number, ways=None):
    """With no ways, the seed picks about half of them."""
    random, plain = Random(f"{seed}-{number}"), small_model(f"{seed}-{number}")
    files, used = respelt(plain, random.random(), ways or random.sample(WAYS, random.randint(2, 6)))
    trial = Trial(plain, files, Counter(["models", *used]))
    try:
        compare(trial, must_verify=number % _VERIFIED_ANYWAY == 0)
    except Exception:
        trial.differences.append(traceback.format_exc())
    return trial


def compare(trial, must_verify=False):
    options = LoadOptions(untimed=is_untimed(trial.plain), ordered=is_ordered(trial.plain))
    one, other = _system({"plain.sysml": trial.plain}, options), _system(trial.files, options)
    is_same = shape_of(one) == shape_of(other)
    trial.tally.update({"properties": len(one.properties), "read as the same system": is_same})
    if must_verify or not is_same:
        expected, found = _outcome(one), _outcome(other)
        trial.tally.update(["verified in both spellings", *(expected[key_of(each)][0] for each in one.properties)])
        trial.differences += [
            f"{key} is {found.get(key)}, not {expected.get(key)}"
            for key in expected | found
            if found.get(key) != expected.get(key)
        ]


def _system(files, options):
    project = load_project([Source(*each) for each in files.items()], options)
    assert not project.has_errors, [(each.message, each.span and each.span.place) for each in project.diagnostics]
    (system,) = (each for each in project.systems if not each.name.startswith("Unrelated1"))

    return system


def _outcome(system):
    result = verify_system(system, _OPTIONS)
    dead = (system.transition[each] for each in result.dead_transitions)
    keys = {each.id: key_of(each) for each in system.properties}
    return {keys[each.id]: (each.verdict.value, each.vacuous) for each in result.properties} | {
        "unread": sorted(each.what for each in system.unread),
        "unreachable": {system.state[each].name for each in result.unreachable_states},
        "dead": {each.name for each in dead if each.is_named},
        "findings": {each.diagnostic.code.name for each in result.findings},
    }
