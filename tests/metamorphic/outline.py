"""A generated model as a tree of lines. This does without our parser, as the reader is what is tested.

In what the generator writes, a body opens at the end of a line, and each name is declared once and ends in a digit.
"""

import re
from dataclasses import dataclass, field
from itertools import count

NAME = re.compile(r"(?<![\w.:])[A-Za-z]+\d+(?:_\d+)*\b")  # the first of a chain
_DECLARED = re.compile(
    r"(?:(?:in|inout|ref|exhibit|private) )*"
    r"(?P<kind>(?:part|state|attribute|port|item|enum|action|calc|constraint|interface|connection|transition|alias)"
    r"(?: def)?) (?P<name>[A-Za-z]+\d+(?:_\d+)*)(?: : (?P<type>[~\w:]+))?"
)


@dataclass(eq=False)
class Line:
    text: str  # without the brace of its body
    body: list | None = None
    marks: list = field(default_factory=list)  # the directives that are about it

    def _declared(self, part):
        found = _DECLARED.match(self.text)
        return found and found[part]

    kind = property(lambda self: self._declared("kind"))
    name = property(lambda self: self._declared("name"))
    type = property(lambda self: self._declared("type"))

    @property
    def is_directive(self):
        return self.text.startswith("//")

    def members(self, *kinds):
        return [each for each in self.body or () if each.kind in kinds]

    def walk(self):
        return [self, *(each for member in self.body or () for each in member.walk())]

    def names(self):
        return {name for each in self.walk() for name in NAME.findall(each.text)}

    def render(self, indent=""):
        marks = "".join(f"{indent}{each}\n" for each in self.marks)
        if self.body is None:
            return f"{marks}{indent}{self.text}\n"
        return f"{marks}{indent}{self.text} {{\n{''.join(e.render(indent + '    ') for e in self.body)}{indent}}}\n"


def parse(text):
    """The package of a generated model."""
    bodies, marks = [[]], []
    for line in map(str.strip, text[text.index("package ") :].splitlines()):
        if line == "}":
            bodies.pop()
        elif line.startswith("//") and len(bodies) > 3:  # below the body of the system
            marks.append(line)
        elif line:
            bodies[-1].append(Line(line.removesuffix(" {"), [] if line.endswith(" {") else None, marks))
            bodies += [bodies[-1][-1].body] if line.endswith(" {") else []
            marks = []
    return bodies[0][0]


def rename(lines, old, new, picks=lambda: True):
    pattern = re.compile(rf"(?<![\w.]){old}\b")
    for line in lines:
        if old in line.text:
            line.text = pattern.sub(lambda found: new if picks() else found[0], line.text)


class Draft:
    """A model that is being respelt."""

    def __init__(self, text, random):
        self.random, self.package, self._numbers = random, parse(text), count(100)
        self.packages = [self.package]
        self.is_spread = False  # over several files
        self.system = self.package.members("part")[0]
        self.parts = [each for each in self.system.members("part") if each.members("state")]
        scalars = (each for each in self.system.members("attribute") if each.type and "[" not in each.text)
        self.ranged = {each.name for each in self.system.members("attribute") if "constraint" in each.text}
        self.attributes = {each.name: each.type for each in scalars if "Time" not in each.type}

    def fresh(self, stem):
        return f"{stem}_{next(self._numbers)}" if stem[-1].isdigit() else f"{stem}{next(self._numbers)}"

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def pick(self, *options):
        return self.random.choice(options)

    def some(self, things, probability=0.5):
        return [each for each in things if self.chance(probability)]

    def define(self, definition, around):
        """In the package, unless it names a member of the bodies around its use. Then in the innermost of those."""
        local = {each.name for scope in around for each in scope.body}
        local -= {each.name for each in definition.body or ()}
        (around[-1] if local & definition.names() else self.package).body.append(definition)

    def files(self):
        texts = [each.render() for each in self.packages]
        if not self.is_spread:
            return {"model.sysml": "".join(texts)}
        return {f"{self.pick('', 'a/', 'a/b/', 'c/')}file{n}.sysml": text for n, text in enumerate(texts)}
