"""When each transition fires, given when each is enabled. Any value of the choices is a valid way to break ties."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby

from statecert.lower.layout import Layout
from statecert.lower.store import Store
from statecert.model.build import and_, any_of, not_, or_
from statecert.model.chart import State, Transition
from statecert.model.expr import FALSE, Expr, Fact


def pick_one(store: Store, enabled: Mapping[Transition, Expr], owner: str, near: Expr | None) -> dict[Transition, Expr]:
    """Among transitions of one state. Calls with the same `owner` share choices, so no step may need two of them."""
    picks: dict[Transition, Expr] = {}
    outranked = FALSE
    for _, group in groupby(sorted(enabled, key=lambda each: each.rank), key=lambda each: each.rank):
        tied = list(group)
        later = [FALSE]
        for transition in reversed(tied[1:]):
            later.append(or_(enabled[transition], later[-1]))
        taken = outranked
        for number, (transition, rival) in enumerate(zip(tied, reversed(later), strict=True), 1):
            picks[transition] = and_(enabled[transition], not_(taken))
            if rival is not FALSE:
                store.note(Fact.TIE, transition.path, and_(enabled[transition], rival, not_(outranked)))
                prefer = store.coin(f"{owner}#tie{number}", f"in a tie in {owner}, take candidate {number}", near)
                picks[transition] = and_(picks[transition], or_(prefer, not_(rival)))
            taken = or_(taken, picks[transition])
        outranked = or_(outranked, *(enabled[transition] for transition in tied))
    return picks


def select(
    store: Store, layout: Layout, enabled: Mapping[Transition, Expr], outer_first: bool
) -> dict[Transition, Expr]:
    machine, own = layout.machine, {each: when for each, when in enabled.items() if not each.in_activity}
    is_left = not_(any_of(own.values())) if len(own) < len(enabled) else FALSE
    waiting = {each: and_(when, is_left) for each, when in enabled.items() if each.in_activity}
    by_source: dict[State, dict[Transition, Expr]] = defaultdict(dict)
    for transition, condition in own.items():
        by_source[transition.source][transition] = condition
    stronger: dict[State, list[Expr]] = defaultdict(list)
    for source in by_source:
        for above in machine.lineage[source][:-1]:
            if above in by_source:
                winner, loser = (above, source) if outer_first else (source, above)
                stronger[loser] += by_source[winner].values()
    picks: dict[Transition, Expr] = {}
    for source, leaving in by_source.items():
        unopposed = not_(any_of(stronger[source]))
        counting = {transition: and_(condition, unopposed) for transition, condition in leaving.items()}
        region = layout.region[source]
        picks |= pick_one(store, counting, region.name, region.term)
    return _without_clashes(store, layout, picks) | pick_one(store, waiting, f"{machine.path}#activity", None)


def _without_clashes(store: Store, layout: Layout, picks: dict[Transition, Expr]) -> dict[Transition, Expr]:
    """Widest scope first, a transition may stand back only for one inside its scope, which keeps the set maximal."""
    machine = layout.machine
    leaving = [transition for transition in picks if machine.leaves_a_region(transition)]
    if not leaving:
        return picks
    scope = {transition: machine.scope(transition) for transition in picks}
    fires, undecided = dict(picks), dict.fromkeys(picks)
    for transition in sorted(leaving, key=lambda each: len(machine.lineage[scope[each]])):
        del undecided[transition]
        rivals = [
            other
            for other in undecided
            if machine.contains(scope[transition], scope[other]) and machine.orthogonal(transition.source, other.source)
        ]
        if rivals:
            contested = any_of(picks[other] for other in rivals)
            store.note(Fact.TIE, transition.path, and_(picks[transition], contested))
            near = layout.region[transition.source].term
            wins = store.coin(f"{transition.path}#wins", f"{transition.path} wins a clash", near)
            fires[transition] = and_(fires[transition], or_(wins, not_(contested)))
            for other in rivals:
                fires[other] = and_(fires[other], not_(fires[transition]))
    return fires
