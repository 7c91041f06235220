"""Fits the protocols of a project to one system: its parts to their participants, and its events to their messages."""

from collections.abc import Iterator
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.sequences import Protocol, arrows_in
from statecert.base.source import Span
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.events import Events
from statecert.frontend.instance.ports import Key
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance
from statecert.frontend.problems import Problems
from statecert.frontend.properties.catalogue import undecidable
from statecert.frontend.properties.requirements import Requirements, linked_id
from statecert.frontend.properties.scenarios import blind_spots, participant
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.model import SemanticModel
from statecert.model.conversations import NEEDS_AN_OBSERVER, Session
from statecert.model.system import Logic, Property
from statecert.syntax.directives import Directive
from statecert.transform.protocols.formation import faults_of
from statecert.transform.protocols.projection import projections_of

_MOST_NAMED = 4


class _NoPartError(InputError):
    """The protocol may be about another system."""

    def __init__(self, diagnostic: Diagnostic, found: int) -> None:
        super().__init__(diagnostic)
        self.found = found  # how many of its participants this one has


class Protocols:
    """Those of a project. Each must be well formed, and must fit some system."""

    def __init__(self, model: SemanticModel, requirements: Requirements, problems: Problems) -> None:
        self._problems, self.picked = problems, list(model.protocols)
        self.spans = {each.span: each for each in model.protocols}
        self._misfits: dict[Span, list[_NoPartError]] = {span: [] for span in self.spans}
        self._fit: set[Span] = set()
        for protocol, links in model.protocols.items():
            with problems.collecting():
                for each in links:
                    requirements.link(each)
                problems.add(*faults_of(protocol))

    def fitting(self, configurations: list[dict[Span, InputError]]) -> set[Span]:
        """Those that are about a system, given what does not fit each of its configurations."""
        found = set()
        for span in self.spans if configurations else ():
            failures = [each[span] for each in configurations if span in each]
            lacking = [each for each in failures if isinstance(each, _NoPartError)]
            self._problems.add(*(one for each in failures if each not in lacking for one in each.diagnostics))
            if len(lacking) == len(configurations):
                self._misfits[span] += lacking
            else:
                found.add(span)
        self._fit |= found
        return found

    def check_all_fit(self) -> None:
        for span, misfits in self._misfits.items():
            if span not in self._fit and misfits:
                self._problems.refuse(max(misfits, key=lambda each: each.found))
            for each in (each.diagnostics[0] for each in misfits if span in self._fit and each.found > 1):
                message = f"{each.message}, so {self.spans[span].name} is not checked of it"
                self._problems.add(replace(each, code=Code.W_NO_EFFECT, message=message))

    def note_no_design(self, top: str | None) -> None:
        """Then `--top` picks a protocol."""
        names = [each.name or "" for each in self.picked]
        if top and top not in names:
            raise error(Code.E_UNKNOWN_NAME, f"there is no protocol named {top}", help=f"they are {', '.join(names)}")
        self.picked = [each for each in self.picked if top in (None, "", each.name)]
        for each in (each for each in self.picked if not faults_of(each)):
            message = f"{each.name} is well formed. The input has no design, so nothing is checked against it"
            hint = "give the model too, or start one with --export sysml2"
            self._problems.add(Diagnostic(Code.W_NO_EFFECT, message, each.span, help=hint))


def protocol_properties(
    protocol: Protocol,
    links: list[Directive],
    survey: Survey,
    events: Events,
    behaviour: Behaviour,
    unfitting: dict[Span, InputError],
) -> list[Property]:
    """Its conformance and its progress. If it does not fit the system, `unfitting` gets the reason."""
    names = list(protocol.participants)
    who = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) <= _MOST_NAMED else f"{len(names)} parts"
    linked = tuple(linked_id(each)[0] for each in links)
    stated = undecidable(protocol.name, f"{who} keep to the protocol", protocol.span, "", linked)
    stated = replace(stated, description=protocol.title)
    try:
        stated = _with_observer(stated, protocol, survey, events, behaviour)
    except InputError as failure:
        unfitting[protocol.span] = failure
        stated = replace(stated, undecidable=str(failure))
    observer = replace(stated.observer, asks_progress=True) if isinstance(stated.observer, Session) else None
    text = "the protocol can always reach its end, or that of a round"
    return [stated, replace(stated, id=f"{stated.id}.progress", logic=Logic.CTL, text=text, observer=observer)]


def _with_observer(
    stated: Property, protocol: Protocol, survey: Survey, events: Events, behaviour: Behaviour
) -> Property:
    casts, labels = _casts(protocol, survey), _labels(protocol, survey, events)
    if faults_of(protocol):
        return replace(stated, undecidable="the protocol is not well formed")
    if idle := next((e for cast in casts for e in cast.values() if not survey.machines_in(e)), None):
        return replace(stated, undecidable=f"its participant {idle.label} has no behaviour")
    parts = tuple({name: participant(survey, each) for name, each in cast.items()} for cast in casts)
    session = Session(protocol, projections_of(protocol), parts, labels)
    unseen = blind_spots(behaviour, lambda machine, kind: _may_send(session, machine, kind))
    return replace(stated, observer=session, undecidable=next(unseen, NEEDS_AN_OBSERVER))


def _may_send(session: Session, machine: str, kind: Key) -> bool:
    roles = (role for cast in session.casts for role, part in cast.items() if machine in part.machines)
    moves = (each for role in roles for position in session.projections[role] for each in position.moves)
    return any(each.is_send and _is_called(each.label, kind) for each in moves)


def _name_of(key: Key) -> str:
    return key if isinstance(key, str) else key.label


def _is_called(label: str, key: Key) -> bool:
    if isinstance(key, str):
        return key == label
    return label in (key.label, key.short_name) or f"::{key.qualified_name}".endswith(f"::{label}")


def _labels(protocol: Protocol, survey: Survey, events: Events) -> dict[str, tuple[str, ...]]:
    """An event that the system neither sends nor accepts may still be declared."""
    model, known = survey.root.world.model, list(events.known.values())
    declared = (each for each in model.of_kind(Kind.ITEM, Kind.ATTRIBUTE, Kind.ENUM) if each.is_definition)
    used = list(dict.fromkeys(key for each in known for key in each.keys))
    every, meanings = [*used, *declared], dict[Key, list[str]]()
    for label, span in {each.message.label: each.span for each in list(arrows_in(protocol.body))[::-1]}.items():
        if not any(_is_called(label, each) for each in every):
            hint = did_you_mean(label, map(_name_of, every)) or f"declare it, as in 'item def {label};'"
            raise error(
                Code.E_UNKNOWN_NAME, f"unknown message '{label}': {survey.root.label} has no such event", span, hint
            )
        found = [each for each in used if _is_called(label, each)]
        if len(rivals := [each for each in found if not isinstance(each, str) and each.is_definition]) > 1:
            message = f"'{label}' could be {rivals[0].qualified_name} or {rivals[1].qualified_name}"
            raise error(Code.E_AMBIGUOUS_NAME, message, span)
        for key in found:
            meanings.setdefault(key, []).append(label)
    return {each.path: tuple(label for key in each.keys for label in meanings.get(key, ())) for each in known}


def _candidates(protocol: Protocol, name: str, parts: list[Instance]) -> list[Instance]:
    """By its name, else by the text that is shown for it, else by its type."""
    texts = [name, *filter(None, [protocol.aliases.get(name)])]
    paths = [tuple(each.replace("::", ".").split(".")) for each in texts]
    for path in paths:
        if found := [e for e in parts if path in (e.names[-len(path) :], (*e.names[-len(path) : -1], e.feature.name))]:
            return found
    typed = (
        [e for e in parts if any(t.is_definition and t.name == text for t in e.feature.classifiers)] for text in texts
    )
    return next(filter(None, typed), [])


def _casts(protocol: Protocol, survey: Survey) -> list[dict[str, Instance]]:
    """One for each innermost part that has them all, as a definition that is used twice does."""
    parts, system = [e for e in survey.parts if e.kind is Kind.PART], survey.root.label
    candidates = {name: _candidates(protocol, name, parts) for name in protocol.participants}
    for name in (each for each, found in candidates.items() if not found):
        hint = did_you_mean(name, (e.label for e in parts)) or "a participant is named after a part, or after its type"
        message = f"unknown participant '{name}': {system} has no such part"
        unknown = Diagnostic(Code.E_UNKNOWN_NAME, message, protocol.participants[name], help=hint)
        raise _NoPartError(unknown, sum(map(bool, candidates.values())))
    scopes = [e for e in survey.parts if all(any(one.is_in(e) for one in found) for found in candidates.values())]
    innermost = [each for each in scopes if not any(other is not each and other.is_in(each) for other in scopes)]
    casts = [dict(_cast(protocol, candidates, each, survey)) for each in innermost]
    for name, found in candidates.items():
        for left in (each for each in found if all(cast[name] is not each for cast in casts)):
            raise _ambiguous(protocol, name, casts[0][name], left)
    return casts


def _cast(
    protocol: Protocol, candidates: dict[str, list[Instance]], scope: Instance, survey: Survey
) -> Iterator[tuple[str, Instance]]:
    roles: dict[Instance, str] = {}
    for name, found in candidates.items():
        part = next(each for each in found if each.is_in(scope))
        if survey.root.world.stands_for_several(part):
            message = f"the participant '{name}' stands for several parts"
            raise error(Code.E_AMBIGUOUS_NAME, message, protocol.participants[name], "give each a name of its own")
        if roles.setdefault(part, name) != name:
            message = f"the participants '{roles[part]}' and '{name}' are both {part.path}"
            raise error(Code.E_AMBIGUOUS_NAME, message, protocol.participants[name])
        yield name, part


def _ambiguous(protocol: Protocol, name: str, one: Instance, other: Instance) -> InputError:
    message, hint = f"the participant '{name}' could be {one.path} or {other.path}", "name it with the part around it"
    return error(Code.E_AMBIGUOUS_NAME, message, protocol.participants[name], hint)
