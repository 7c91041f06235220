"""Respellings of where things are declared, and of the names by which they are found."""

from differential.generator import generate
from metamorphic.outline import Line, parse, rename

_DEFINITIONS = [f"{kind} def" for kind in "part state item enum port action calc constraint interface".split()]


def aliases_of_members(draft):
    for scope in (each for each in draft.system.walk() if each.body):
        for member in draft.some(scope.members("attribute", "port", "state", "part"), 0.3):
            _alias(draft, scope, member)


def aliases(draft):
    """Some uses of a name become uses of an alias, or of an alias of that."""
    for member in draft.some(draft.package.members(*_DEFINITIONS)):
        _alias(draft, draft.package, member)


def _alias(draft, scope, member):
    name, uses = member.name, [each for each in scope.walk() if each is not member and not each.is_directive]
    for _ in range(draft.pick(1, 1, 2)):
        alias = draft.fresh("Also")
        rename(uses, name, alias, draft.chance)
        scope.body.append(Line(f"alias {alias} for {name};"))
        name = alias


def imports(draft):
    """Definitions move to other packages, which import the first in turn."""
    home = draft.package
    standard = [each.text for each in home.body if each.text.startswith("private import")]
    kits = [draft.fresh("Kit") for _ in range(draft.pick(1, 2))]
    shares = {kit: [] for kit in kits}
    for member in draft.some(home.members(*_DEFINITIONS, "alias"), 0.8):
        shares[draft.pick(*kits)].append(member)
        home.body.remove(member)
    for kit, members in shares.items():
        heading = [*standard, f"private import {home.text.split()[1]}::*;"]
        draft.packages.append(Line(f"package {kit}", [*map(Line, heading), *members]))
    for (kit, members), package in zip(shares.items(), draft.packages[-len(kits) :], strict=True):
        home.body[:0] = [Line(f"public import {each};") for each in _imported(draft, kit, package, members)]


def _imported(draft, kit, package, members):
    match draft.pick("all", "each", "recursive", "passed on", "qualified"):
        case "each":
            return [f"{kit}::{each.name}" for each in members]
        case "recursive":
            package.body = [
                *(each for each in package.body if each not in members),
                Line(f"package {draft.fresh('Inner')}", members),
            ]
            return [f"{kit}::**"]
        case "passed on":
            draft.packages.append(Line(f"package {(middle := draft.fresh('Kit'))}", [Line(f"public import {kit}::*;")]))
            return [f"{middle}::*"]
        case "qualified":
            for member in members:
                rename((e for e in draft.package.walk() if not e.is_directive), member.name, f"{kit}::{member.name}")
    return [f"{kit}::*"]


def namesakes(draft):
    """Another random model has the same names. Where the first one's own names hide them, it imports them too."""
    other = min((parse(generate(draft.random.random())) for _ in range(3)), key=lambda each: len(each.walk()))
    other.text = "package Unrelated1"
    if len(draft.packages) == 1 and draft.chance():
        draft.package.body.insert(0, Line("private import Unrelated1::*;"))
    draft.packages.insert(draft.pick(0, len(draft.packages)), other)


def files(draft):
    """Each package gets a file, in any order and any folder."""
    if len(draft.packages) == 1:
        imports(draft)
    draft.random.shuffle(draft.packages)
    draft.is_spread = True
