"""The faults and hypotheses that one system declares, in directives or metadata, and what each is on."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.base.source import Span
from statecert.base.spelling import with_article
from statecert.frontend.instance.annotations import directives_in, metadata_of
from statecert.frontend.instance.counts import can_fail
from statecert.frontend.instance.ledger import Gap
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.features import Somewhere
from statecert.frontend.semantic.kinds import DATA, Kind
from statecert.model.faults import ON_ATTRIBUTES, ON_MESSAGES, Fault, Mode, parse_probability, parse_rate
from statecert.syntax.directives import Directive, items, trimmed, unquoted
from statecert.syntax.lexer import quoted, unquote

MAX_FAULTS = 1000
_KEYS = ("on", "mode", "value", "p", "rate", "causes", "transient", "desc", "description")
_MODES = (*ON_ATTRIBUTES, *ON_MESSAGES, Mode.SILENT)
_FORM = "Event, or @fsm:fault Name on=TARGET mode=MODE [transient] [p=1e-4]"
_TEXT = r'"(?:[^"\\]|\\.)*"'
_NEXT = r"[\s,;]+(?:\w+\s*=|transient\b)|[\s,;]*$"
_SETTING = re.compile(rf"[\s,;]*(\w+)(?:\s*=\s*({_TEXT}|(?!\w+\s*=)\S.*?))?(?={_NEXT})", re.IGNORECASE)


class Declared(NamedTuple):
    """`fault` lacks what only the behaviour can tell."""

    fault: Fault
    names: tuple[str, ...]
    scope: Scope
    holder: Instance  # the part, or the state, that declares it
    on: terms.Term  # for an event, its name
    target: Instance | None = None  # an attribute, a part or a machine
    value: Span | None = None
    causes: tuple[Span, ...] = ()


class Limit(NamedTuple):
    most: int
    holder: Instance
    span: Span


class Faults:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._world = survey, survey.root.world
        self.declared: dict[str, Declared] = {}
        self.absent: set[str] = set()  # the last names of those on something that this configuration leaves out
        self.limits: dict[Instance, Limit] = {}
        for holder in (*survey.holders, *self._others()):
            self._read(holder)
        if on_values := [each.target for each in self.having(*ON_ATTRIBUTES) if each.target]:
            self._world.kept_apart.update(on_values)
            self._world.forget()

    def _others(self) -> list[Instance]:
        """The parts around the system, and beside it, that declare faults."""
        root, may_fail = self._survey.root, Somewhere(lambda e: can_fail(e, self._world.model), lambda e: e.usages)
        tops = (self._world.place(each) for each in self._survey.neighbours if not each.is_definition)
        around = (each for each in root.lineage() if each.kind is not Kind.PACKAGE)
        found = [each for each in dict.fromkeys((*around, *tops)) if each is not root and may_fail(each.feature)]
        for holder in found:
            inner = (each for each in holder.usages if each.kind in (Kind.PART, Kind.STATE) and not each.is_recursive)
            found += (each for each in inner if each is not root and may_fail(each.feature) and each not in found)
        return found

    def _note_other(self, mode: Mode, on: terms.Term, span: Span, scope: Scope, holder: Instance) -> None:
        """What one that is declared outside the system can reach in it is not proved."""
        root = self._survey.root
        found = [holder] if isinstance(on, terms.Context) else self._world.find(on, scope)
        what = f"a fault that {holder.label} declares, outside the system {root.label},"
        failure = UnreadError(what, span, "verify one part that holds both")
        if mode in ON_ATTRIBUTES:
            self._world.ledger.add(Gap(failure, (*self._world.locate(on, scope), *found), is_doubt=True))
        elif any(root.is_in(e) or e.is_in(root) for e in (found if mode is Mode.SILENT else [holder])):
            self._world.ledger.add(Gap(failure, is_doubt=True))

    def having(self, *modes: Mode) -> list[Declared]:
        return [each for each in self.declared.values() if each.fault.mode in modes]

    def _read(self, holder: Instance) -> None:
        ledger = self._world.ledger
        for directive, scope in directives_in(holder, "fault", "faults"):
            with ledger.reading():
                (self._fault_directive if directive.word == "fault" else self._limit_directive)(
                    directive, scope, holder
                )
        for kind, read in (("FaultInjection", self._fault_metadata), ("FaultHypothesis", self._limit_metadata)):
            for metadata in metadata_of(holder, kind):
                with ledger.reading():
                    read(metadata, holder)

    def _limit_directive(self, directive: Directive, _: Scope, holder: Instance) -> None:
        (number,) = directive.match(r"(?:at\s*most|<=)\s*(\d{1,6})", "at most N")
        self._limit(Limit(int(number.text if number else 0), holder, directive.span))

    def _limit_metadata(self, metadata: Instance, holder: Instance) -> None:
        span, number = metadata.feature.own.extent, _settings_of(metadata, ("atMost",)).get("atMost")
        if number is None or not re.fullmatch(r"\d{1,6}", number.text):
            raise error(Code.E_DIRECTIVE, "a fault hypothesis needs a whole number for 'atMost'", number or span)
        self._limit(Limit(int(number.text), holder, span))

    def _limit(self, limit: Limit) -> None:
        """Of several on one part, as where it inherits one, the widest holds."""
        if self._world.is_inside(limit.holder):
            self.limits[limit.holder] = max(self.limits.get(limit.holder, limit), limit, key=lambda each: each.most)

    def _fault_directive(self, directive: Directive, scope: Scope, holder: Instance) -> None:
        name, rest = directive.match(r"((?:'[^']*'|[\w.:-])+)(?![\w.:'-]|\s*=)(.*)", _FORM)
        assert name is not None and rest is not None
        settings, (source, position, end) = dict[str, Span](), trimmed(rest, ";,")
        while position < end:
            found = _SETTING.match(source.text, position, end)
            if found is None or (found[2] is None and found[1].lower() != "transient"):
                raise directive.malformed(_FORM)
            key = Span(source, *found.span(1))
            if key.text.lower().startswith("desc") and re.match(r'[^"]\S*\s', found[2]):
                raise directive.malformed('Name desc="words in quotes"')
            _add_setting(settings, key.text.lower(), key, unquoted(Span(source, *found.span(2))) if found[2] else key)
            position = found.end()
        self._add(name, settings, directive.span, scope, holder)

    def _fault_metadata(self, metadata: Instance, holder: Instance) -> None:
        own, settings = metadata.feature.own, _settings_of(metadata, (*_KEYS, "trigger"))
        if (name := settings.pop("trigger", metadata.span if metadata.name else None)) is None:
            hint = "write 'metadata Name : FaultInjection { ... }'"
            raise error(Code.E_DIRECTIVE, "a fault needs a name, or a trigger", own.extent, hint)
        self._add(
            name,
            settings,
            own.extent,
            holder.scope(own.owner if own.owner in holder.feature.conforms else None),
            holder,
        )

    def _add(self, name: Span, settings: Mapping[str, Span], span: Span, scope: Scope, holder: Instance) -> None:
        survey, mode = self._survey, _mode_of(settings, span)
        part = next(each for each in holder.lineage() if each.kind is not Kind.STATE or each is survey.root)
        if mode is Mode.EVENT:
            own = on.name if isinstance(on := subject_of(name, scope), terms.Reference) else ""
        else:
            own = unquote(name.text) if re.fullmatch(r"'[^']+'", name.text) else name.text * name.text.isidentifier()
            on = subject_of(settings["on"], scope) if "on" in settings else terms.Context(name, "self")
        if not own:
            raise error(Code.E_DIRECTIVE, "expected a name", name)
        if mode not in (Mode.EVENT, *ON_MESSAGES) and "on" in settings and self._world.is_absent(on, scope):
            self.absent.add(own)
            return
        if not self._world.is_inside(holder):
            if mode is not Mode.EVENT or "causes" in settings:
                self._note_other(mode, on, span, scope, holder)
            return
        target = self._target(mode, on, scope, holder)
        path, described = f"{part.path}.{quoted(own)}", settings.get("desc") or settings.get("description")
        fault = Fault(
            self.below(path),
            path,
            span,
            mode,
            self.below(target.path) if target else on.span.one_line,
            settings["value"].one_line if "value" in settings else None,
            "transient" in settings and _is_true(settings["transient"]),
            _figure(settings, "p", parse_probability, "a probability from 0 to 1, as in p=1e-4"),
            _figure(settings, "rate", parse_rate, "a rate with its unit, as in rate=1e-6/h or rate=100 FIT"),
            unquote(f'"{described.text}"') if described else None,
        )
        if fault.name in self.declared or (
            mode is not Mode.EVENT and part.named(own) not in (None, *metadata_of(holder, "FaultInjection"))
        ):
            raise error(Code.E_DUPLICATE_ID, f"the name {fault.name} is taken", name, "give the fault another")
        if len(self.declared) == MAX_FAULTS:
            raise error(Code.E_LIMIT, f"a system can have at most {MAX_FAULTS} faults", span)
        for several in filter(self._world.stands_for_several, (target or holder).lineage()):
            what = f"a fault in {several.label}, whose instances are not told apart,"
            self._world.ledger.doubt(what, span, "give it a fixed multiplicity")
        causes = tuple(items(settings["causes"])) if "causes" in settings else ()
        self.declared[fault.name] = Declared(
            fault, (*part.names, own), scope, holder, on, target, settings.get("value"), causes
        )

    def below(self, path: str) -> str:
        return path.removeprefix(f"{self._survey.root.path}.")

    def _located(self, term: terms.Term, scope: Scope) -> list[Instance]:
        """Each name of a path in turn, so that a part with a multiplicity gives all its instances, or the one named."""
        if not isinstance(term, terms.Reference) or "::" in term.span.text:
            return self._world.locate(term, scope)
        if len(term.names) == 1:
            copies = (self._copies(each, term.name) for each in scope.instance.lineage())
            return self._world.locate(term, scope) or next(filter(None, copies), [])
        owners = (owner for each in self._located(owner_in(term), scope) for owner in self._world.denoted(each))
        found = (self._copies(owner, term.name) or filter(None, [owner.named(term.name)]) for owner in owners)
        return [each for some in found for each in some]

    def _copies(self, owner: Instance, name: str) -> list[Instance]:
        return (
            [each for each in self._survey.parts if each.parent is owner and each.name == name] if "[" in name else []
        )

    def _target(self, mode: Mode, on: terms.Term, scope: Scope, holder: Instance) -> Instance | None:
        if mode is Mode.EVENT:
            return None
        world = self._world
        found = [holder] if isinstance(on, terms.Context) else self._located(on, scope)
        found = [e for one in found for e in ([one] if one.kind in DATA else world.denoted(one))]
        fitting = _modes_of(found[0]) if found else ON_MESSAGES if isinstance(on, terms.Reference) else ()
        if mode in ON_MESSAGES and fitting == ON_MESSAGES:
            return None
        if not found:
            raise world.unknown(on, scope, "a part" if mode is Mode.SILENT else "an attribute")
        if mode not in fitting:
            what = "an event" if fitting == ON_MESSAGES else with_article(found[0].kind)
            hint = f"its modes are {', '.join(fitting)}" if fitting else "name one single value, an event or a part"
            raise error(Code.E_DIRECTIVE, f"mode={mode} does not fit {found[0].label}, which is {what}", on.span, hint)
        if found[1:]:
            hint = "name one, as in wheels[1], or declare the fault in their definition"
            raise error(Code.E_AMBIGUOUS_NAME, f"'{on.span.one_line}' stands for several", on.span, hint)
        if not world.is_inside(target := world.reached(found[0])):
            raise error(Code.E_DIRECTIVE, f"{target.label} is not in the system {self._survey.root.label}", on.span)
        return target


def subject_of(text: Span, scope: Scope) -> terms.Term:
    return scope.declaration.binder.subject(text, scope.declaration)


def owner_in(path: terms.Reference) -> terms.Reference:
    return path._replace(names=path.names[:-1], path=path.path[: len(path.names) - 1])


def _modes_of(target: Instance) -> tuple[Mode, ...]:
    if target.feature.is_definition and target is not target.world.root:
        return ON_MESSAGES if target.kind in DATA else ()
    if target.kind in DATA:
        is_single = target.feature.is_single and not target.action and not target.whole
        if target.world.types.scalar(target.feature):
            return ON_ATTRIBUTES if is_single else ()
        return ON_MESSAGES if target.kind is Kind.ITEM else ()
    return (Mode.SILENT,) if target.kind in (Kind.PART, Kind.STATE) else ()


def _mode_of(settings: Mapping[str, Span], span: Span) -> Mode:
    written, hint = settings.get("mode"), f"the modes are {', '.join(_MODES)}"
    if written is None and "on" in settings:
        raise error(Code.E_DIRECTIVE, "this fault needs a mode", span, hint)
    if written and written.text.lower() not in _MODES:
        hint = did_you_mean(written.text, _MODES) or hint
        raise error(Code.E_DIRECTIVE, f"unknown mode '{written.one_line}'", written, hint)
    mode = Mode(written.text.lower()) if written else Mode.EVENT
    if written and mode is not Mode.SILENT and "on" not in settings:
        raise error(Code.E_DIRECTIVE, "say with on= what this fault is on", span)
    if "value" in settings and mode is not Mode.STUCK:
        raise error(Code.E_DIRECTIVE, "only mode=stuck takes a value", settings["value"])
    if "p" in settings and "rate" in settings:
        raise error(Code.E_DIRECTIVE, "a fault has a probability or a rate, and not both", settings["rate"])
    return mode


def _add_setting(settings: dict[str, Span], key: str, place: Span, value: Span, keys: tuple[str, ...] = _KEYS) -> None:
    if key not in keys or key in settings:
        problem = "is given twice" if key in settings else "is not a setting here"
        hint = did_you_mean(key, keys) or f"the settings are {', '.join(keys)}"
        raise error(Code.E_DIRECTIVE, f"'{place.text}' {problem}", place, None if key in settings else hint)
    settings[key] = value


def _settings_of(metadata: Instance, keys: tuple[str, ...]) -> dict[str, Span]:
    settings: dict[str, Span] = {}
    for each in metadata.feature.usages:
        if value := each.valued.value if each.valued else None:
            first, last = ((terms.items_of(value) or [value])[end].span for end in (0, -1))
            _add_setting(settings, each.label, each.span, unquoted(Span(first.source, first.start, last.end)), keys)
    return settings


def _is_true(text: Span) -> bool:
    if text.text.lower() not in ("transient", "true", "false"):
        raise error(Code.E_DIRECTIVE, "expected true or false", text)
    return text.text.lower() != "false"


def _figure(settings: Mapping[str, Span], key: str, parse: Callable[[str], float], expected: str) -> float | None:
    try:
        return parse(settings[key].text) if key in settings else None
    except ValueError:
        raise error(Code.E_DIRECTIVE, f"expected {expected}", settings[key]) from None
