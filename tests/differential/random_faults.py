"""Faults for a random system, and its cut sets by one search of the reference for each set of faults."""

import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

from differential.comparison import compare, system_of
from differential.features import handful
from differential.generator import generate
from differential.reference import Reference
from differential.state_graph import StateGraph, TooLargeError
from statecert.model.expr import BOOL, INT
from statecert.model.statements import Send
from statecert.model.system import Logic
from statecert.transform.rewriting import Rewriting
from statecert.verify.options import VerifyOptions
from statecert.verify.running import verify_system

_OPENING = "    part system1 {\n"
_MIXES = (
    ["parts", "send"],
    ["ports", "payload"],
    ["boolean", "guard_only"],
    ["parts", "send", "within_time"],
    ["when"],
)


def _candidates(system, random):
    """Each with the kind of thing that it is on, so that no kind crowds out the others."""
    met = {each.event for each in system.rendezvous}
    external = {each.event for machine in system.machines for each in machine.external} - met
    sent = {each.event for each in system.statements() if isinstance(each, Send) and each.receivers}
    for event in (
        each for each in system.events if not each.generals and not any(each.path in e.generals for e in system.events)
    ):
        if event.path in external and event.path not in sent:
            yield "event", event.name
        elif event.path in sent:
            modes = ["lost", "lost", "repeated", "late", *["corrupt"] * any(each.sort is BOOL for each in event.fields)]
            accepted = any(each.signal and each.signal.event == event.path for each in system.transition.values())
            modes += ["spurious"] * (accepted and event.path not in external)
            yield "message", f"on={event.name} mode={random.choice(modes)}"
    for term in (each.term for each in system.written_attributes if each.term.name.count(".") == 1):
        name = term.name.removeprefix("system1.")
        if name.isidentifier() and term.sort is BOOL:
            yield "value", f"on={name} mode={random.choice(('any', 'inverted', 'stuck', 'stuck value=true'))}"
        elif name.isidentifier() and term.sort is INT and not name.startswith(("count", "wide")):
            yield "value", f"on={name} mode={random.choice(('stuck', 'stuck value=1'))}"
    for part in dict.fromkeys(each.path.split(".")[1] for each in system.written_machines):
        yield "part", f"on={part} mode=silent"


def random_faults(seed, most=3):
    """The text of a system with no faults, and a directive for each name."""
    random = Random(seed)
    text = generate(seed, [*random.choice(_MIXES), *handful(random)[:2]])
    by_kind, faults = {}, {}
    for kind, what in _candidates(system_of(text), random):
        by_kind.setdefault(kind, []).append(what)
    while by_kind and len(faults) < most:
        kind = random.choice(sorted(by_kind))
        what = by_kind[kind].pop(random.randrange(len(by_kind[kind])))
        by_kind = {each: left for each, left in by_kind.items() if left}
        name = what if kind == "event" else f"Fault{len(faults) + 1}"
        faults[name] = name if kind == "event" else f"{name} {what}{' transient' * (random.random() < 0.25)}"
    if len(faults) > 1 and random.random() < 0.2:
        faults["Cause1"] = f"Cause1 causes={','.join(random.sample(sorted(faults), 2))}"
    return text, faults


def with_faults(text, directives, most=None):
    lines = [f"fault {each}" for each in directives] + [f"faults at most {most}"] * (most is not None)
    return text.replace(_OPENING, _OPENING + "".join(f"        //@fsm:{each}\n" for each in lines), 1)


def _with_only(text, faults, chosen):
    """The others are not declared at all, and the environment does not send the events among them."""
    caused = faults["Cause1"].partition("=")[2].split(",") if "Cause1" in chosen else []
    allowed = [each for each in faults if each in chosen or each in caused]
    system = system_of(with_faults(text, [faults[each] for each in allowed]))
    barred = {each.path for each in system.events if faults.get(each.name) == each.name and each.name not in allowed}

    def machine(found):
        return replace(found, external=tuple(each for each in found.external if each.event not in barred))

    return Rewriting(machine=machine).of(system)


def by_enumeration(text, faults):
    """For each LTL property, its minimal cut sets. Raises TooLargeError."""
    found = {}
    StateGraph(_with_only(text, faults, set(faults)))  # the largest, so that no time is spent on the others in vain
    for chosen in (frozenset(each) for size in range(len(faults) + 1) for each in combinations(faults, size)):
        system = _with_only(text, faults, chosen)
        expected = Reference(system).properties
        for claim in (each for each in system.properties if each.logic is Logic.LTL):
            sets = found.setdefault(claim.id, set())
            if expected[claim.id].holds is False and not any(each <= chosen for each in sets):
                sets.add(chosen)
    return found


def differences(text, faults, expected, options):
    """Each property with how its cut sets differ, or with None."""
    result = verify_system(system_of(with_faults(text, faults.values(), most=1)), replace(options, finds_cut_sets=True))
    bugs = [each.diagnostic.message for each in result.findings if each.diagnostic.code.name == "W_INTERNAL"]
    for claim in (each for each in result.properties if each.id in expected):
        found, wanted = claim.cut_sets, expected[claim.id]
        sets = {frozenset(each.faults) for each in found.sets}
        is_right = {each for each in sets if found.covers(len(each))} == {e for e in wanted if found.covers(len(e))}
        yield claim, None if is_right and not bugs else f"{claim.id} has {found.sets and sets}, not {wanted}; {bugs}"


def main(first, last):
    """The long run: `python -m differential.random_faults FIRST LAST`, from `tests`."""
    tally = Counter()
    for seed in range(first, last):
        text, faults = random_faults(seed)
        try:
            expected = by_enumeration(text, faults)
            ways = ["bdd", ("states", "zones", "reduction", "eager", "nusmv")[seed % 5]]
            wrong = compare(with_faults(text, faults.values(), most=seed % 3 or None), ways).disagreements
            stores_a_wide_input = any(re.search(r"on=w\d mode=stuck(?! value)", each) for each in faults.values())
            wrong = [
                each for each in wrong if each[1] != "count" or not stores_a_wide_input
            ]  # the reference samples it
        except TooLargeError:
            tally["too large"] += 1
            continue
        for engine in ("bdd", "states")[: 1 + (seed % 3 == 0)]:
            for claim, difference in differences(text, faults, expected, VerifyOptions(engine, explains=False)):
                wrong += filter(None, [difference])
                needs_faults = any(each.faults for each in claim.cut_sets.sets)
                tally["incomplete" if claim.cut_sets.reason else "with faults" if needs_faults else "without"] += 1
        tally.update({"models": 1, "wrong": bool(wrong)})
        print(seed, *faults.values(), *wrong, dict(tally), sep="; ", flush=True)
    return bool(tally["wrong"])


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    sys.exit(main(*map(int, sys.argv[1:])))
