"""A random system with random properties, as SysML text.

Every name that the generator makes up ends in a digit, and each transition is one line. `variants` relies on both.
"""

from random import Random

from differential.features import handful, with_prerequisites
from differential.random_data import Data
from differential.random_events import Events
from differential.random_formulas import Formulas
from differential.random_machine import Names, RandomMachine, indented

_UNTIMED, _ORDERED = "// Verify with --untimed.", "// Verify with --ordered."


def generate(seed, features=None, also=()):
    """The same arguments give the same text. With no features, the seed picks a handful of `features.FEATURES`."""
    random = Random(seed)
    features = with_prerequisites([*(handful(random) if features is None else features), *also])
    parts = ["part1", "part2", "part3"][: random.choice((2, 2, 2, 3)) if "parts" in features else 1]
    data, names = Data(random, features), Names()
    events = Events(random, features, data, parts)
    machines = [RandomMachine(random, features, data, events, names, part, part == parts[0]) for part in parts]
    bodies, actions = [each.lines() for each in machines], list(machines[-1].actions_of_the_part())

    directives = list(Formulas(random, features, data, events, names).directives())
    if features & {"send", "defer"} and "default_queue" not in features:
        directives.append(f"queue {random.choice((1, 1, 2))}")
    if "rendezvous" in features and (shared := events.shared()):
        directives.append(f"sync {random.choice(shared)} between part1, part2")
    elif "frame" in features and (shared := events.shared()):
        directives.append(f"frame {random.choice(shared)}")
    directives += ["ordered"] * ("do" in features and "activity" not in features)
    system = [f"//@fsm:{each}" for each in directives] + data.declarations
    if "unscheduled" in features:
        system.append("attribute noon1 : Time::TimeInstantValue;")
    for number, (part, body) in enumerate(zip(parts, bodies, strict=True), 1):
        ports = [f"port inlet{number} : ~Line1;", f"port outlet{number} : Line1;"] if "ports" in features else []
        machine = [f"exhibit state machine{number} {{", *indented(body), "}", *actions * (part == parts[-1])]
        system += [f"part {part} {{", *indented(ports + machine), "}"]
    for number in range(1, len(parts) + 1) if "ports" in features else ():
        following = number % len(parts) + 1
        if "delay" in features and (number == 1 or random.random() < 0.3):
            system.append(f"//@fsm:delay {random.choice(('1 s', '0 s .. 1 s', '1 s .. 2 s', '1 s .. 3 s'))}")
        system.append(f"connect part{number}.outlet{number} to part{following}.inlet{following};")

    package = [
        "private import ScalarValues::*;",
        "private import SI::*;",
        *["metadata def Priority { attribute value : Natural; }"] * ("priority" in features),
        *data.definitions,
        *events.definitions(),
        "part system1 {",
        *indented(system),
        "}",
    ]
    header = [f"// Seed {seed}: {' '.join(sorted(features))}", *[_UNTIMED] * ("untimed" in features)]
    header += [_ORDERED] * ("ordered" in features)
    return "\n".join([*header, "package Random1 {", *indented(package), "}", ""])


def is_untimed(text):
    """Whether the model asks to be loaded with `untimed=True`."""
    return _UNTIMED in text


def is_ordered(text):
    """Likewise for `ordered=True`."""
    return _ORDERED in text
