"""A generated model in other words."""

from random import Random

from metamorphic import definitions, namespaces, wiring
from metamorphic.outline import Draft

# Each step can work on what those before it have written.
_STEPS = (
    ("definitions", definitions.calls),
    ("ports", wiring.ports),
    ("bindings", wiring.bindings),
    ("aliases", namespaces.aliases_of_members),
    ("redefinition", definitions.redefinition),
    ("definitions", definitions.definitions),
    ("aliases", namespaces.aliases),
    ("imports", namespaces.imports),
    ("namesakes", namespaces.namesakes),
    ("files", namespaces.files),
)
WAYS = tuple(dict.fromkeys(way for way, _ in _STEPS))


def respelt(text, seed, ways):
    """The text of each file, and those of the ways that found something to change."""
    draft, used = Draft(text, Random(seed)), set()
    for way, step in _STEPS:
        if way in ways:
            before = [each.render() for each in draft.packages], draft.is_spread
            step(draft)
            used |= {way} if ([each.render() for each in draft.packages], draft.is_spread) != before else set()
    return draft.files(), used
