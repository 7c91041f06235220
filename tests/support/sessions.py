"""Small systems of parts that talk, and random protocols."""

import re

import statecert
from statecert.base.source import Source
from statecert.frontend.project import LoadOptions, load_project
from statecert.verify.options import VerifyOptions
from statecert.verify.verifier import Verifier


def mermaid(body):
    return "sequenceDiagram\n%% @fsm:protocol\n" + body.replace(";", "\n") + "\n"


def plantuml(body):
    return "@startuml\n' @fsm:protocol\n" + body.replace(";", "\n") + "\n@enduml\n"


def loaded(*, top=None, **files):
    """Each argument is a file, by its ending."""
    sources = [Source(f"m.{ending}", text) for ending, text in files.items()]
    return statecert.Model(load_project(sources, LoadOptions(top=top)))


def machine(moves, name="m", more=""):
    """From `Idle Go / Ping>b Pong>c -> Busy`, one transition a line or between commas. The first state is initial."""
    states, transitions = {}, []
    for move in filter(str.strip, re.split(r"[,\n]", moves)):
        source, trigger, effect, target = re.fullmatch(r"\s*(\w+) ([^/]*?)\s*(?:/(.*))?-> (\w+)\s*", move).groups()
        states |= dict.fromkeys((source, target))
        sends = [re.sub(r"(\w+)>(.*)", r"send new \1() to \2;", each) for each in (effect or "").split()]
        action = f"do action {{ {' then '.join(sends)} }}".replace(" to @", " via ") if sends else ""
        transitions.append(f"transition first {source} accept {trigger} {action} then {target};")
    declared = " ".join(f"state {each};" for each in states if f"state {each} " not in more)
    return f"exhibit state {name} {{ entry; then {next(iter(states))}; {declared}\n{more}\n{' '.join(transitions)} }}"


def system(more="", definitions="", **parts):
    """Events are the capital letters and Go, Stop. A part is its moves, or its body."""
    events = " ".join(f"item def {each};" for each in ("Go", "Stop", *"ABCDE") if f"def {each} " not in definitions)
    bodies = (f"part {name} {{ {body if '{' in body or not body else machine(body)} }}" for name, body in parts.items())
    lines = ("package P { private import ScalarValues::*; private import SI::*;", events, definitions, "part sys {")
    return "\n".join((*lines, *bodies, more, "} }"))


def results_of(model, engine="auto"):
    """Of the one system, without the built-in checks, which would take most of the time."""
    assert [each.message for each in model.diagnostics if each.code.is_input_error] == []
    (system,) = model._project.systems
    assert system.unread == ()
    verifier = Verifier(system, VerifyOptions(engine), lambda *_: None)
    known = verifier.side_conditions()
    return {each.id: verifier.property(number, known).result for number, each in enumerate(system.properties)}


def random_protocol(random, names="abc", size=6):
    """Mostly well formed: a message tends to come from whoever got the last one."""
    labels = iter(f"M{number}" for number in range(1, 1000))

    def message(sender):
        receiver = random.choice([each for each in names if each != sender])
        label = next(labels) if random.random() < 0.85 else "Same"
        return [f"{sender}->>{receiver}: {label}"], receiver

    def body(active, budget, depth):
        lines = []
        while True:
            kind = random.choice(("alt", "opt", "loop", "par")) if lines or not depth or random.random() < 0.4 else None
            if kind and budget > 1 and depth < 3 and random.random() < 0.45:
                count = 2 if kind in ("alt", "par") else 1
                for word in (kind, "and" if kind == "par" else "else")[:count]:
                    lines += [word, *body(active, random.randint(1, max(1, budget // count)), depth + 1)]
                lines.append("end")
                budget //= 2
            else:
                more, receiver = message(active)
                lines += more
                active = random.choice((receiver, receiver, active, random.choice(names)))
                budget -= 1
            if budget <= 0:
                return lines

    return mermaid("\n".join(body(names[0], size, 0)))
