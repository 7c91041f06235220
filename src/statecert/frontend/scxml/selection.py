"""Which transitions one event fires, and in which order: `selectTransitions` and `removeConflictingTransitions` of
the W3C's algorithm, with conditions in place of sets."""

from collections.abc import Collection, Mapping
from itertools import combinations, groupby

from statecert.frontend.scxml.document import Arrow, Vertex
from statecert.model.build import and_, any_of, not_, or_
from statecert.model.expr import FALSE, Expr


def can_meet(one: Arrow, other: Arrow) -> bool:
    """Whether two atomic states can select one each."""
    outer, inner = sorted((one.source, other.source), key=lambda each: len(each.lineage))
    if inner.is_below(outer):
        return any(each.is_parallel for each in inner.lineage[len(outer.lineage) - 1 : -1])
    return outer.is_beside(inner)


def _conflict(one: Arrow, other: Arrow) -> bool:
    return bool(one.domain and other.domain and one.domain.is_in_line_with(other.domain)) and can_meet(one, other)


def clash(one: Arrow, other: Arrow) -> bool:
    """Whether the model, left to itself, would not fire the two together."""
    return (one.domain or one.source).is_in_line_with(other.domain or other.source) and can_meet(one, other)


def is_contested(arrows: Collection[Arrow]) -> bool:
    """If not, the model's own rules select the same: inner ones first, and then by priority."""
    internal = {each.source for each in arrows if each.is_internal}  # the model has these one level further in
    if any(each.source in internal and not each.is_internal for each in arrows):
        return True
    in_regions = [each for each in arrows if any(above.is_parallel for above in each.source.lineage)]
    around = [each for each in arrows if each.source.children and each not in in_regions]
    return any(clash(*pair) for pair in combinations(in_regions, 2)) or any(
        can_meet(one, other) for one in around for other in in_regions
    )


def selected(guards: Mapping[Arrow, Expr], atomic: Mapping[Vertex, Expr]) -> list[tuple[Arrow, Expr]]:
    """Each transition at each place in the order where it can fire, with when it fires there.

    `atomic` has, in document order, that each atomic state is active.
    """

    def offered_to(state: Vertex) -> list[Arrow]:
        return [arrow for above in reversed(state.lineage) for arrow in above.arrows if arrow in guards]

    kept: list[tuple[Arrow, Expr]] = []
    is_listed = dict.fromkeys(guards, FALSE)
    for arrows, states in groupby(atomic, offered_to):
        is_looking = any_of(atomic[each] for each in states)
        for arrow in arrows:
            is_picked, is_looking = and_(is_looking, guards[arrow]), and_(is_looking, not_(guards[arrow]))
            is_new, is_listed[arrow] = and_(is_picked, not_(is_listed[arrow])), or_(is_listed[arrow], is_picked)
            rivals = [position for position, (other, _) in enumerate(kept) if _conflict(arrow, other)]
            outer = [each for each in rivals if arrow.source.is_below(kept[each][0].source)]
            stays = and_(is_new, not_(any_of(kept[each][1] for each in rivals if each not in outer)))
            for position in outer:
                kept[position] = kept[position][0], and_(kept[position][1], not_(stays))
            kept.append((arrow, stays))
    return kept
