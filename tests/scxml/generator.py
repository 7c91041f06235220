"""Random charts, with few events, so that transitions often meet."""

from random import Random
from xml.etree.ElementTree import Element, SubElement, indent, tostring

EVENTS = ("a", "a.x", "b", "ab")
_DESCRIPTORS = ("a", "a", "a.*", "a.x", "b", "b", "ab", "a.x b", "*", "r", "r b", "s", "t1", "t2 s")


def random_chart(seed, sends=True, modulus=1009):
    return _Generator(seed, sends, modulus).text()


class _Generator:
    def __init__(self, seed, sends, modulus):
        self.random, self.sends, self.modulus = Random(seed), sends, modulus
        self.root, self.parent, self.size = Element("scxml", datamodel="ecmascript"), {}, self.random.randint(6, 16)
        self.busyness = self.random.choice((0.1, 0.3, 0.6))
        self.grow(self.root, 0)
        self.states = [each for each in self.parent if each.tag != "history"]

    def chance(self, probability):
        return self.random.random() < probability

    def add(self, parent, tag, **attributes):
        child = SubElement(parent, tag, id=f"{tag[0]}{len(self.parent)}_", **attributes)
        self.parent[child] = parent
        return child

    def grow(self, state, depth):
        for number in range(self.random.choice((1, 2, 2, 2, 3))):
            is_nested = depth < 4 and len(self.parent) < self.size and self.chance(0.8 if number == 0 else 0.5)
            is_final = state.tag != "parallel" and number and self.chance(0.3 if depth else 0.1)
            tag = "parallel" if self.chance(0.2 if state.tag == "parallel" else 0.55) else "state"
            child = self.add(state, tag if is_nested else "final" if is_final else "state")
            if is_nested:
                self.grow(child, depth + 1)
        while depth and self.chance(0.3):
            self.add(state, "history", type=self.random.choice(("shallow", "deep")))

    def line(self, state):
        return [*self.line(self.parent[state]), state] if state in self.parent else [state]

    def targets(self, among):
        """One, or several in different regions."""

        def is_beside(one, other):
            lines = ([each for each in self.line(end) if each.tag != "history"] for end in (one, other))
            return any(a is not b and self.parent[a].tag == "parallel" for a, b in _first_difference(*lines))

        found = [self.random.choice(among)]
        while self.chance(0.5) and (others := [e for e in among if all(is_beside(e, each) for each in found)]):
            found.append(self.random.choice(others))
        return " ".join(each.get("id") for each in found)

    def below(self, state):
        return [each for each in self.parent if state in self.line(each)[:-1]]

    def condition(self):
        name, number = self.random.choice(self.states).get("id"), self.random.randrange(3)
        options = f"In('{name}')", f"!In('{name}')", f"n == {number}", f"n != {number}", f"n < 2 && In('{name}')"
        return self.random.choice(options)

    def fill(self, holder, is_nested=False):
        kinds = ["hash"] * 5 + ["count"] * 2 + ["raise"] + ["if"] * (not is_nested)
        while self.chance(self.busyness) and len(holder) < 4:
            timer = f"t{self.random.randint(1, 2)}"
            match self.random.choice(kinds + ["send", "delay", "cancel"] * self.sends):
                case "hash":
                    mixed = f"(h * 2 + {self.random.randint(1, 99)}) % {self.modulus}"
                    SubElement(holder, "assign", location="h", expr=mixed)
                case "count":
                    SubElement(holder, "assign", location="n", expr="(n + 1) % 3")
                case "raise":
                    SubElement(holder, "raise", event=self.random.choice(("r", "r", "r.y", "b")))
                case "send":
                    SubElement(holder, "send", event=self.random.choice(("s", "s.z", "b")))
                case "delay":
                    SubElement(holder, "send", event=timer, id=timer, delay=f"{self.random.choice((2, 3, 5))}ms")
                case "cancel":
                    SubElement(holder, "cancel", sendid=timer)
                case "if":
                    self.fill(branching := SubElement(holder, "if", cond=self.condition()), True)
                    for tag, attributes in (("elseif", {"cond": self.condition()}), ("else", {})):
                        if self.chance(0.5):
                            SubElement(branching, tag, attributes)
                            SubElement(branching, "assign", location="h", expr=f"(h + {len(tag)}) % {self.modulus}")

    def transition(self, state):
        written = SubElement(state, "transition")
        done = [
            f"done.state.{each.get('id')}" for each in (state, *self.below(state)) if each.find(".//final") is not None
        ]
        if self.chance(0.9):
            written.set("event", self.random.choice(done if done and self.chance(0.4) else _DESCRIPTORS))
        if self.chance(0.3) or not written.get("event"):
            written.set("cond", self.condition())
        if self.chance(0.75) or not written.get("event"):
            near = self.below(self.random.choice(self.line(state)[-3:])) or [state]
            written.set("target", self.targets(near if self.chance(0.7) else list(self.parent)))
        if self.chance(0.4):
            written.set("type", "internal")
        self.fill(written)

    def text(self):
        for state in (self.root, *self.states):
            inside = self.below(state)
            if state.tag != "parallel" and inside and self.chance(0.5):
                if state is self.root or self.chance(0.5):
                    state.set("initial", self.targets(inside))
                else:
                    self.fill(SubElement(SubElement(state, "initial"), "transition", target=self.targets(inside)))
            for history in state.findall("history"):
                fitting = [each for each in inside if each.tag != "history" or self.parent[each] is not state]
                self.fill(SubElement(history, "transition", target=self.targets(fitting)))
        for state in self.states:
            self.fill(SubElement(state, "onentry"))
            self.fill(SubElement(state, "onexit"))
            for _ in range(0 if state.tag == "final" else self.random.choice((0, 1, 2, 2, 3))):
                self.transition(state)
        SubElement(SubElement(self.root, "state", id="unreached"), "transition", event=" ".join(EVENTS))
        self.root.insert(0, model := Element("datamodel"))
        model.extend(Element("data", id=name, expr="0") for name in "hn")
        indent(self.root)
        closed = f"<!-- @fsm:closed -->\n<!-- @fsm:external {', '.join(EVENTS)} -->\n"
        return closed + tostring(self.root, encoding="unicode")


def _first_difference(one, other):
    return [(a, b) for a, b in zip(one, other, strict=False) if a is not b][:1]
