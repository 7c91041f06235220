"""Whether a protocol is well formed: each participant can tell, from its own messages alone, what it has to do.

The two conditions are send and receive validity, as known from multiparty session types. Here a choice belongs to one
participant, and a receiver may put off any message that it does not expect yet.
"""

from collections.abc import Iterator
from functools import cache, lru_cache, partial

from statecert.base.diagnostics import Code, Diagnostic
from statecert.base.sequences import Message, Operator, Protocol
from statecert.model.conversations import Action
from statecert.transform.protocols.projection import View, views_of
from statecert.transform.protocols.runs import Kind, Place, Runs, State, are_side_by_side

_MOST_RECALLED, _MOST_PLANS = 6, 200


@lru_cache(maxsize=16)
def faults_of(protocol: Protocol) -> list[Diagnostic]:
    """The first for each participant. Raises InputError if the protocol is too large."""
    views = list(views_of(protocol).values())
    if twice := next(_in_two_branches(views[0].runs), None):
        return [twice]
    found = (next(_blind_sends(each), None) or next(_overtakings(each), None) for each in views)
    return list(filter(None, found))


def _fault(view: View, belief: int, what: str, place: Place, notes: tuple[str, ...], hint: str) -> Diagnostic:
    history = [each.text for each in view.histories[belief]]
    recalled = ", ".join(["..."] * (len(history) > _MOST_RECALLED) + history[-_MOST_RECALLED:])
    known = f"all that {view.name} has done by then: {recalled}" if history else f"{view.name} has seen no message yet"
    written = place.fragment or place.arrow or view.runs.protocol
    message = f"{view.runs.protocol.name} is not well formed: {what}."
    return Diagnostic(Code.E_PROTOCOL, message, written.span, (known, *notes), hint)


def _told(view: View, place: Place) -> str:
    action = view.action_at(place)
    return f"{action.text} (line {place.arrow.span.line})" if action and place.arrow else "do nothing more"


def _in_two_branches(runs: Runs) -> Iterator[Diagnostic]:
    seen: dict[Message, list[Place]] = {}
    for place, arrow in ((each, each.arrow) for each in runs.places if each.arrow):
        for other in seen.setdefault(arrow.message, []):
            if other.arrow and are_side_by_side(place.within, other.within):
                sender, receiver, label = arrow.message
                what = f"{receiver} cannot know to which branch of a par {label} from {sender} belongs"
                message, note = (
                    f"{runs.protocol.name} is not well formed: {what}.",
                    f"it is at {other.arrow.span.place} too",
                )
                yield Diagnostic(Code.E_PROTOCOL, message, arrow.span, (note,), "give each branch its own messages")
        seen[arrow.message].append(place)


def _safe_for(view: View, action: Action, then: frozenset[State] | None) -> frozenset[State]:
    """The states in which it may be the participant's next action, and lead to `then`, whatever the others choose."""
    runs = view.runs
    steps = ((state, place, after) for state, moves in runs.moves.items() for place, after in moves)
    goals = [e for e, place, after in steps if view.action_at(place) == action and (then is None or after in then)]

    def may_move(safe: set[State], place: Place, state: State) -> bool:
        outcomes = (after for each, after in runs.moves[state] if each is place)
        return view.is_silent(place) and (place.chooser == view.name or safe.issuperset(outcomes))

    safe = set(runs.moves)
    while len(fewer := runs.leading_to(goals, partial(may_move, safe))) < len(safe):
        safe = fewer
    return frozenset(safe)


def _blind_sends(view: View) -> Iterator[Diagnostic]:
    safe_for = cache(partial(_safe_for, view))

    def can_be_planned(belief: int, safe: frozenset[State]) -> bool:
        """Branches of its own choice may begin with the same sends. It then knows more than those show."""
        pending = [(belief, safe)]
        for belief, safe in pending:  # which grows
            if not safe.issuperset(view.entries[belief]):
                ways = [
                    (n, action) for n, moves in enumerate(view.moves) for action in moves if moves[action] == belief
                ]
                if not (belief and all(action.is_send for _, action in ways)) or len(pending) > _MOST_PLANS:
                    return False
                pending += (each for n, action in ways if (each := (n, safe_for(action, safe))) not in pending)
        return True

    for belief, entries in enumerate(view.entries):
        for action, place in {each: place for each, place, _ in view.steps(belief) if each.is_send}.items():
            if not can_be_planned(belief, safe := safe_for(action, None)):
                yield _blind_send(view, belief, place, next(each for each in entries if each not in safe), safe)


def _blind_send(view: View, belief: int, send: Place, lost: State, safe: frozenset[State]) -> Diagnostic:
    runs, name, action = view.runs, view.name, view.action_at(send)
    later = [each for each in runs.closure([lost], view.is_silent) if each not in safe]
    rivals = (place for each in later for place, _ in runs.moves[each] if view.action_at(place) not in (None, action))
    rival = next(rivals, later[-1][0])
    choices = {each.fragment: each for each in runs.places if each.kind is Kind.CHOICE and each.chooser != name}
    apart = [*(e for e in send.within if e not in rival.within), *(e for e in rival.within if e not in send.within)]
    suspects = (*(fragment for fragment, _ in apart), *(place.fragment for each in later for place in each))
    choice = next((choices[each] for each in suspects if each in choices), send)
    chooser, operator = choice.chooser, choice.fragment and choice.fragment.operator
    if operator is Operator.LOOP:
        question, when = f"whether {chooser} goes round this loop again", "in each round, and another after the last"
    elif operator is Operator.OPT:
        question, when = f"whether {chooser} takes this opt", "in either case, as in an alt with two branches"
    else:
        question, when = f"which branch {chooser} takes", "at the start of each branch, a different one in each"
    note = f"in one case it is to {_told(view, send)}, and in another to {_told(view, rival)}"
    if choice is send:
        what = f"no message shows which branch {name} is in, as the branches begin alike"
        return _fault(view, belief, what, send, (note,), "move their common beginning before the choice")
    what = f"{name} cannot know {question}, yet it has to act on that"
    return _fault(view, belief, what, choice, (note,), f"let {name} get a message {when}")


def _overtakings(view: View) -> Iterator[Diagnostic]:
    name, position_of = view.name, view.position_of
    for belief, moves in enumerate(view.moves):
        chooses = any(place.chooser == name for state in view.beliefs[belief] for place in state)
        expected = {Message(each.peer, name, each.label) for each in moves if not each.is_send}
        for due, first, after in view.steps(belief):
            rivals = {each for each in moves if not each.is_send and (due.is_send or each.peer != due.peer)}
            here = position_of[belief]  # one that only listens does not mind the order
            rivals -= {each for each in rivals if position_of[moves[each]] == position_of[moves[due]] == here}
            is_open = rivals and not (due.is_send and chooses)
            for early in view.runs.sent_without(name, first, after, expected) if is_open else ():
                if (action := view.action_at(early)) and action in rivals:
                    what = f"{action.label} from {action.peer} can reach {name} early, and be taken for another branch"
                    other = next(place for each, place, _ in view.steps(belief) if each == action)
                    notes = (
                        f"in one case it is to {_told(view, first)}, and only later to {_told(view, early)}",
                        f"in another it is to {_told(view, other)} at once",
                    )
                    hint = f"let one participant tell {name} of each branch, or let {action.peer} wait for {name}"
                    yield _fault(view, belief, what, early, notes, hint)
