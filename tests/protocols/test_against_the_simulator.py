"""Random designs against a search of the simulator's runs, which knows nothing of observers."""

from functools import partial
from random import Random

import pytest

from statecert.simulate.choices import every_outcome
from statecert.simulate.simulator import Simulator
from statecert.transform.protocols.projection import projections_of
from support.sessions import loaded, machine, mermaid, results_of, system

PROTOCOLS = [
    "loop;par;a->>b: A;and;a->>c: B;and;b->>a: A;and;c->>b: A;and;b->>c: B;end;end",
    "par;loop;a->>b: A;end;and;loop;a->>c: A;end;and;loop;b->>c: A;end;and;loop;c->>b: A;end;and;loop;b->>a: A;end;end",
    "loop;a->>b: A;opt;b->>c: B;end;b->>a: A;end",
]


def random_design(random):
    def part(name):
        def move():
            sends = (
                f"{random.choice('AAB')}>{random.choice('abc'.replace(name, ''))}" for _ in range(random.randrange(3))
            )
            source, event, target = map(random.choice, ("ST", ["Go", "A", "A", "B"], "TTS"))
            return f"{source} {event} / {' '.join(sends)} -> {target}"

        first = "S Go / A>b -> T" if name == "a" else "S B -> T"
        more = random.choice(["", 'state T { @Deferred { events = "A"; } }'])
        return machine(", ".join([first, move(), move()]), more=more)

    return {name: part(name) for name in "abc"}


def exists(design, start, follow, is_goal):
    """A run on which `follow` can lead from the start to a goal. Each message bears its sender, and a tag."""
    simulator = Simulator(design)
    first = next(every_outcome(partial(simulator.start, {})))
    found, seen = [(first.after, start)], set()
    for at, watch in found:
        if is_goal(watch):
            return True
        for stimulus in simulator.stimuli(at, {}):
            for step in (e for e in every_outcome(partial(simulator.attempt, stimulus, at, {})) if not e.fault):
                for option in _followed(step, watch, follow):
                    if (key := (option[0].key(), option[1])) not in seen:
                        seen.add(key)
                        found.append(option)
    return False


def _followed(step, watch, follow):
    name = step.stimulus.machines[0].name if step.stimulus.machines else None
    if "from" in step.payload and not step.was_deferred:
        label = step.stimulus.signal.event[-1]
        ((watch, _),) = follow(watch, (False, step.payload["from"], name, label), step.payload["tag"], bool(step.fired))
    options = [(step.after, watch)]
    for number, (message, (receiver,)) in enumerate(step.sent):
        place = len(step.after.queues[receiver]) - sum(to == (receiver,) for _, to in step.sent[number:])
        before, options = options, []
        for at, watch in before:
            for later, tag in follow(watch, (True, name, receiver.name, message.signal.event[-1]), None, True):
                queue, tagged = at.queues[receiver], message._replace(payload=(("from", name), ("tag", tag)))
                options.append((at.copy(), later))
                options[-1][0].queues[receiver] = (*queue[:place], tagged, *queue[place + 1 :])
    return options


def strays(design, projections):
    def follow(places, deed, *_):
        is_send, sender, receiver, label = deed
        who, peer = (sender, receiver) if is_send else (receiver, sender)
        at = "abc".index(who)
        target = None if places[at] is None else projections[who][places[at]].moves.get((is_send, peer, label))
        return [((*places[:at], target, *places[at + 1 :]), None)]

    return exists(design, (0, 0, 0), follow, lambda places: None in places)


def happens(design, messages):
    """They are sent in their order, and accepted in that order."""

    def follow(counts, deed, tag, is_accepted):
        sent, taken = counts
        if not deed[0]:
            return [((sent, taken + (tag == taken and is_accepted)), None)]
        return [(counts, None), *[((sent + 1, taken), sent)] * (list(deed[1:]) in messages[sent : sent + 1])]

    return exists(design, (0, 0), follow, lambda counts: counts[1] == len(messages))


def compare(seed, engine):
    random = Random(seed)
    messages = [
        ["a", "b", "A"],
        *([*random.sample("abc", 2), random.choice("AAB")] for _ in range(random.randint(1, 2))),
    ]
    talk = " then ".join(f"message of {label} from {sender} to {receiver};" for sender, receiver, label in messages)
    text = system(f"\n//@fsm:queue 2\noccurrence talk {{ {talk} }}", **random_design(random))
    model = loaded(mmd=mermaid(random.choice(PROTOCOLS)), sysml=text)
    (design,), (protocol,) = model._project.systems, model._project.protocols
    found = results_of(model, engine)
    expected = happens(design, messages), not strays(design, projections_of(protocol))
    return [str(found[each].verdict) for each in ("talk", "PROTO-01")], [
        "proved" if e else "violated" for e in expected
    ]


@pytest.mark.parametrize("seed", [2, 7, 19])
def test_the_verdicts_agree(seed):
    found, expected = compare(seed, "bdd")
    assert found == expected
