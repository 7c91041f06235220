"""Models that are changed after reading, to test what lies behind the reader on its own."""

from dataclasses import replace
from itertools import permutations

import statecert
from statecert.model.statements import AnyOrder
from statecert.transform.rewriting import Rewriting


def built(text, *edits, **options):
    """Each edit takes a system, and gives another."""
    model = statecert.load_text(text, **options)
    assert not model._project.has_errors, model.diagnostics
    systems = model._project.systems
    for edit in edits:
        systems = tuple(map(edit, systems))
    return statecert.Model(replace(model._project, systems=systems))


def unordered_effect(name):
    """The steps of that transition's effect go in any order."""

    def transition(each, _):
        return (
            replace(each, effect=(AnyOrder(each.span, tuple(permutations(each.effect))),))
            if each.name == name
            else each
        )

    return Rewriting(transition=transition).of


def with_property(position, **changes):
    def edit(system):
        changed = (replace(each, **changes) if n == position else each for n, each in enumerate(system.properties))
        return replace(system, properties=tuple(changed))

    return edit


def with_attribute(name, **changes):
    def edit(system):
        changed = (
            replace(each, **changes) if each.term.name.endswith(f".{name}") else each for each in system.attributes
        )
        return replace(system, attributes=tuple(changed))

    return edit
