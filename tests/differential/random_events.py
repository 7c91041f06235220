"""The events of a random system: how each is declared, accepted and sent."""

from differential.random_data import ranged


class Events:
    def __init__(self, random, features, data, parts):
        self._random, self._features, self._data, self._parts = random, features, data, parts
        self._external = ["E1", "E2", "E3"][: random.choice((2, 2, 3))]
        self._messages = ["M1", "M2"][: random.choice((1, 2))] if "send" in features else []
        self._fields = {}
        if "payload" in features:
            self._fields[random.choice(("E1", *self._messages[:1] * 2))] = "Integer"
        if "real_payload" in features:
            self._fields[random.choice(("E2", "E2", *self._messages[1:]))] = "Real"
        self._general = random.choice(("E1", *self._messages[:1])) if "specialization" in features else None
        if self._general:
            (self._external if self._general == "E1" else self._messages).append("Special1")
            if self._general in self._fields:
                self._fields["Special1"] = self._fields[self._general]
        self._accepted = {part: [] for part in parts}

    def definitions(self):
        bodies = {"Integer": ranged("f1", "Integer", 0, 1), "Real": ranged("f2", "Real", 0.0, 1.5)}
        for name in self._external + self._messages:
            if name == "Special1":
                yield f"item def {name} :> {self._general};"
            else:
                yield f"item def {name}" + (f" {{ {bodies[self._fields[name]]} }}" if name in self._fields else ";")
        if "ports" in self._features:
            yield "port def Line1;"

    @property
    def names(self):
        return sorted({name for names in self._accepted.values() for name in names})

    def any_event(self):
        return self._random.choice(self._external + self._messages)

    def accept(self, part, is_the_first=False):
        """The trigger, conditions on its payload, and statements that use the payload."""
        name = "E1" if is_the_first else self.any_event()
        self._accepted[part].append(name)
        has_port = "ports" in self._features and name in self._messages and self._random.random() < 0.7
        via = f" via inlet{part[-1]}" if has_port else ""
        if self._fields.get(name) == "Integer":
            return f"accept p1 : {name}{via}", ("p1.f1 == 0", "p1.f1 > 0", "p1.f1 < x1"), ("assign x1 := p1.f1;",)
        if name in self._fields:
            return f"accept p1 : {name}{via}", ("p1.f2 > 1.0", "p1.f2 <= 1.0"), ("assign held1 := p1.f2;",)
        return f"accept {name}{via}", (), ()

    def send(self, part):
        choice = self._random.choice
        name = choice(self._messages)
        payload = {"Integer": choice(("1", "x1", "x1")), "Real": choice(("1.25", "held1"))}.get(self._fields.get(name))
        receivers = [f"to {each}" for each in self._parts if each != part] * 3 + [choice(("to self", f"to {part}"))]
        if "ports" in self._features:
            receivers += [f"via outlet{part[-1]}"] * 6
        return f"send new {name}({payload or ''}) {choice(receivers)};"

    def shared(self):
        """The external events that the first two parts both accept."""
        first, second = (self._accepted[part] for part in self._parts[:2])
        return [name for name in self._external if name in first and name in second]
