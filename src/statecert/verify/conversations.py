"""Decides a scenario or a protocol, on a copy of its system that has the observer."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.model.build import not_
from statecert.model.conversations import NEEDS_AN_OBSERVER, Point, Scenario, Session, allowed_text
from statecert.model.expr import Fact, Op, node
from statecert.model.system import Logic, Property, System
from statecert.model.witness import Cause
from statecert.runtime.tasks import Announce
from statecert.simulate.choices import NotARunError
from statecert.simulate.failure import Failure
from statecert.simulate.runs import Run
from statecert.simulate.traces import Trace
from statecert.transform.observers import watched
from statecert.transform.protocols.conformance import Party, SessionWatcher, after
from statecert.transform.protocols.scenarios import ScenarioWatcher, takers
from statecert.transform.protocols.watching import Watcher
from statecert.verify.exchanges import Deed, Onlooker
from statecert.verify.findings import listed
from statecert.verify.options import VerifyOptions
from statecert.verify.results import PropertyResult, Verdict
from statecert.verify.side_conditions import SideConditionChecks, SideConditions
from statecert.verify.verdicts import Judge, left_open, unknown
from statecert.verify.workbench import Workbench


def judge_conversation(
    system: System,
    claim: Property,
    known: SideConditions,
    options: VerifyOptions,
    announce: Announce,
) -> PropertyResult:
    """A contract hides no messages, so this takes the whole system where that has been cut into pieces."""
    if claim.observer is None or claim.undecidable != NEEDS_AN_OBSERVER:
        return unknown(claim, claim.undecidable or "")
    setting = system.whole or system, SideConditions() if system.whole else known, options, announce
    if isinstance(claim.observer, Scenario):
        return _scenario(claim, claim.observer, *setting)
    return _session(claim, claim.observer, *setting)


class _Trial:
    def __init__(
        self,
        watcher: Watcher,
        claims: list[Property],
        known: SideConditions,
        options: VerifyOptions,
        announce: Announce,
    ) -> None:
        system, self._contracts = watched(watcher.system, watcher, *claims), None
        if any(each.contract for each in system.assumptions):
            from statecert.verify.contracts import Contracts

            self._contracts = Contracts(system, options.timeout, announce)
            system = self._contracts.system
        self._bench = Workbench(system, options, announce)
        # The observer sees the order of the sends in a step, so it may have more orders to explore than the design.
        is_same = known.is_decided and not self._bench.lowered.facts(Fact.ORDER_LIMIT)
        self._known = known if is_same else SideConditionChecks(self._bench).side_conditions()

    def outcome(self, claim: Property) -> tuple[PropertyResult, Run | None]:
        """With the counterexample, which the simulator has replayed."""
        judge = Judge(self._bench, self._known, claim)
        result = self._contracts.qualified(judge.verdict(), claim) if self._contracts else judge.verdict()
        return result, judge.run if result.verdict is Verdict.VIOLATED else None


def _scenario(
    claim: Property,
    scenario: Scenario,
    system: System,
    known: SideConditions,
    options: VerifyOptions,
    announce: Announce,
) -> PropertyResult:
    """A witness is a counterexample to the claim that no run gets so far. So it is fair, and meets the assumptions."""
    watcher, whole = ScenarioWatcher(system, claim, scenario), len(scenario.earlier)
    plain = replace(watcher.claim(), logic=Logic.LTL, unprovable=None)
    denials = [replace(plain, formula=node(Op.GLOBALLY, not_(watcher.gets_as_far_as(n)))) for n in range(1, whole + 1)]
    trial = _Trial(watcher, denials, known, options, announce)
    denied, run = trial.outcome(denials[-1])
    result = replace(denied, logic=claim.logic.value, trace=None, rests_on=())
    if run:
        trace, done = _witness(run, watcher)
        if len(done) < whole:
            raise NotARunError("a witness does not show its scenario")
        if scenario.doubt:
            return left_open(result, claim, f"a run exchanges its messages, but {scenario.doubt}")
        return replace(result, verdict=Verdict.PROVED, witness=trace)
    if claim.unprovable or (denied.verdict is not Verdict.PROVED and not watcher.never_sent):  # which no bound hides
        why = denied.reason or claim.unprovable or ""
        why = why.removeprefix("no run breaks it, but ").replace("it fails", "it can happen")
        steps = f" within {denied.bound} steps" if denied.bound is not None else ""
        return left_open(result, claim, f"no run that shows it was found{steps}, and {why}")
    best, done, beyond = None, list[Point](), whole
    while len(done) + 1 < beyond:
        denied, run = trial.outcome(denials[(middle := (len(done) + beyond) // 2) - 1])
        if run:
            best, done = _witness(run, watcher)
        elif denied.verdict is Verdict.PROVED:
            beyond = middle
        if len(done) < middle < beyond:
            break
    reason = _how_far(watcher, done, is_furthest=len(done) + 1 == beyond)
    reason = f"without injected faults, {reason}" if watcher.injected else reason
    return replace(result, verdict=Verdict.VIOLATED, bound=None, reason=reason, witness=best)


def _witness(run: Run, watcher: ScenarioWatcher) -> tuple[Trace, list[Point]]:
    """With the ends of the scenario's messages that it has in their order. Nothing here reads the observer's state."""
    onlooker, scenario, done = Onlooker(run, watcher), watcher.scenario, list[Point]()
    for deed in (each for each in onlooker.deeds if not each.is_discarded):
        mark = deed.sightings[0].mark
        own = {number: takers(scenario.transfers[number], mark.route) for number in mark.transfers}
        points = [Point(n, bool(deed.machine)) for n, them in own.items() if them and deed.machine in (None, *them)]
        done += [each for each in points if each not in done and scenario.earlier[each] <= {*done, *points}]
        for sighting in deed.sightings if deed.machine is None else ():
            machines = next(m for _, to, m in watcher.parties(mark.route) if to == sighting.exchange.receiver)
            names = [scenario.transfers[number].name for number, them in own.items() if them & machines]
            sighting.exchange = replace(sighting.exchange, name=", ".join(names) or None)
    return onlooker.told(), done


def _how_far(watcher: ScenarioWatcher, done: list[Point], is_furthest: bool) -> str:
    transfers, earlier = watcher.scenario.transfers, watcher.scenario.earlier

    def hindrance(point: Point) -> str:
        each = transfers[point.transfer]
        sender, receiver, name = each.sender.name, each.receiver.name, f" ({each.name})" * (each.name != each.label)
        if point.is_take:
            return f"{receiver} cannot go on to accept {each.label} from {sender}{name}"
        verb = "never sends" if point.transfer in watcher.never_sent else "cannot go on to send"
        return f"{sender} {verb} {each.label} to {receiver}{name}"

    exchanged = [transfers[each.transfer].name for each in done if each.is_take]
    reached = f"{len(exchanged)} of its {len(transfers)} messages ({listed(exchanged)})" if exchanged else "no message"
    if not is_furthest:
        why = listed([hindrance(Point(each, False)) for each in watcher.never_sent]) or "no run has all its messages"
        return f"{why}; the furthest run that was found exchanges {reached}"
    due = [each for each in earlier if each not in done and earlier[each] <= set(done)]
    return f"the run that gets furthest exchanges {reached}: {listed(list(map(hindrance, due)))}"


def _session(
    claim: Property, session: Session, system: System, known: SideConditions, options: VerifyOptions, announce: Announce
) -> PropertyResult:
    def outcome(watcher: SessionWatcher) -> tuple[PropertyResult, Run | None]:
        asked = watcher.claim()
        return _Trial(watcher, [asked], known, options, announce).outcome(asked)

    result, run = outcome(watcher := SessionWatcher(system, claim, session))
    if session.asks_progress and result.verdict is Verdict.VIOLATED:
        if longer := outcome(other := SessionWatcher(system, claim, session, asks_for_silence=True))[1]:
            watcher, run = other, longer
    elif session.asks_progress and result.verdict is not Verdict.PROVED:  # whatever is left out, straying is for good
        strays, wrong = outcome(other := SessionWatcher(system, claim, replace(session, asks_progress=False)))
        if wrong:
            watcher, run, result = other, wrong, replace(strays, logic=result.logic)
    if run is None:
        return replace(result, trace=None)
    return _explained(result, run, watcher)


def _explained(result: PropertyResult, run: Run, watcher: SessionWatcher) -> PropertyResult:
    """With the run up to its first wrong message, which is found without the observer."""
    onlooker, positions = Onlooker(run, watcher), dict.fromkeys(watcher.parts, 0)
    failure = next(filter(None, (_straying(each, watcher, positions) for each in onlooker.deeds)), None)
    if failure and failure.steps[0] < len(run.steps):
        return _explained(result, run.prefix(failure.steps[0]), watcher)
    if failure is None and not watcher.session.asks_progress:
        raise NotARunError("it follows the protocol")
    if failure is None:
        waiting = "; ".join(_waiting(onlooker, watcher, positions))
        text = f"from here the protocol cannot reach its end, nor that of a round: {waiting}".removesuffix(": ")
        failure = Failure(result.id, text, (len(run.steps),))
    notes = (*result.notes, *dict.fromkeys(_impostors(run, watcher)))
    return replace(result, trace=replace(onlooker.told(), failure=failure), notes=notes)


def _impostors(run: Run, watcher: SessionWatcher) -> Iterator[str]:
    """What the environment delivers is easily taken for a participant's message."""
    for stimulus in (each.stimulus for each in run.steps if each.stimulus.cause is Cause.ENVIRONMENT):
        party, event = watcher.party_of.get(stimulus.machines[0].path), stimulus.signal and stimulus.signal.event
        takes = (each for one in watcher.projection(party) for each in one.moves if not each.is_send) if party else ()
        for each in (each for each in takes if each.label in watcher.session.labels.get(event or "", ())):
            yield f"{each.label} is an external event here, and one from the environment is no message of {each.peer}."


def _straying(deed: Deed, watcher: SessionWatcher, positions: dict[Party, int]) -> Failure | None:
    """Moves the participant on, unless the protocol does not allow the deed."""
    route, is_send, by_name = deed.sightings[0].mark.route, deed.machine is None, watcher.party_named
    if not deed.is_first:
        return None
    party = watcher.party_of[deed.machine or route.sender]
    peers = [by_name[each.exchange.receiver if is_send else each.exchange.sender] for each in deed.sightings]
    projection, deeds = watcher.projection(party), [watcher.readings(is_send, each, route.event) for each in peers]
    if found := after(projection, positions[party], deeds):
        positions[party] = found[0]
        return None
    for each in deed.sightings:
        each.exchange = replace(each.exchange, wrong="send" if is_send else "take")
    others, message = listed([watcher.parts[each].name for each in peers]), deed.sightings[0].exchange.message
    did = f"sends {message} to" if is_send else f"{'discards' if deed.is_discarded else 'takes'} {message} from"
    when, allowed = f"in step {deed.step}" if deed.step else "at the start", allowed_text(projection[positions[party]])
    text = f"{watcher.parts[party].name} {did} {others} {when}, where the protocol lets it {allowed}"
    return Failure(watcher.stated.id, text, (deed.step,))


def _waiting(onlooker: Onlooker, watcher: SessionWatcher, positions: dict[Party, int]) -> Iterator[str]:
    for party, part in watcher.parts.items():
        position = watcher.projection(party)[positions[party]]
        own = [each.exchange for each in onlooker.sightings if each.exchange.receiver == part.name]
        left = [each.message for each in own if each.taken is None]
        lost = f"has discarded {own[-1].message}, and " if own and own[-1].discarded else ""
        if left or lost or (position.moves and not (position.is_final and onlooker.deeds)):
            waiting = f"has not taken {listed(left)}, and " if left else lost
            yield f"{part.name} {waiting}is to {allowed_text(position)}"
