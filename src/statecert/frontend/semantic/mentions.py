"""Which members of packages name which others. That finds what could bear on a system from outside it."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from statecert.base.records import lazy
from statecert.base.spelling import shortenings
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, Target, declared
from statecert.frontend.semantic.kinds import CONNECTORS, STEPS, Kind, Modifier
from statecert.frontend.semantic.terms import Term

_WITH_INSTANCES = (Kind.PART, Kind.STATE, Kind.ITEM, Kind.OCCURRENCE)


def terms_of(declaration: Declaration) -> tuple[Term | terms.Detail | None, ...]:
    return declaration.value, declaration.result, declaration.detail, declaration.ancestry.references


def declarations_in(term: Term) -> list[Declaration]:
    """What each name in a chain resolves to, from the last to the first."""
    found: list[Target | None] = []
    while isinstance(term, terms.Link):
        found += (term.target, *term.rivals) if isinstance(term, terms.Member) else ()
        term = term.base
    if isinstance(term, terms.Reference):
        found += term.rivals + term.path[::-1]
    return [each for each in found if isinstance(each, Declaration)]


def _acted_on(declaration: Declaration) -> Iterable[Term | None]:
    """What it could change, send to, or let another name stand for."""
    match declaration.detail:
        case terms.Assignment(target=target):
            return [target]
        case terms.Send(via=via, to=to):
            return [via, to]
        case terms.Connector(ends=ends):
            return ends
    ancestry = declaration.ancestry
    is_copy = (
        declaration.kind is Kind.ATTRIBUTE and not declaration.direction and Modifier.REF not in declaration.modifiers
    )
    return [
        None if is_copy else declaration.value,
        ancestry.references,
        *(ancestry.redefines if declaration.value else ()),
        *(ancestry.subsets if declaration.kind is Kind.ATTRIBUTE and not declaration.is_definition else ()),
    ]


def _is_a_name(usage: Declaration) -> bool:
    return bool(usage.direction) or not usage.modifiers.isdisjoint((Modifier.REF, Modifier.SUBJECT, Modifier.ACTOR))


class Mentions:
    def __init__(self, files: Iterable[Declaration]) -> None:
        self._named: dict[Declaration, dict[Declaration, None]] = defaultdict(dict)
        self._namers: dict[Declaration, list[Declaration]] = defaultdict(list)
        self._constraining: dict[Declaration, list[Declaration]] = defaultdict(list)  # the constraints among those
        self._reaching_in: dict[Declaration, list[Declaration]] = defaultdict(list)  # as `Pump::level` does
        self._unfound: dict[tuple[str, Declaration], None] = {}  # each name with the member that uses it
        self._acted_on: set[Declaration] = set()
        self._read: set[Declaration] = set()  # the members of packages that an expression in another names
        self._position: dict[Declaration, int] = {}
        self.changed: set[Declaration] = set()  # what is assigned, joined or an output anywhere, by identity
        self.exposed: set[Declaration] = set()  # the features of actions that are named through their action
        self.used: set[Declaration] = set()  # what some expression names
        self.instantiated: set[Declaration] = set()  # what a part, a state or a definition takes its members from
        for file in files:
            for declaration in file.descendants():
                if declaration.kind is not Kind.PACKAGE:
                    self._add(declaration, declaration.outermost)

    def _add(self, declaration: Declaration, top: Declaration) -> None:
        if declaration is top:
            self._position[top] = len(self._position)
        ancestry, written = declaration.ancestry, terms_of(declaration)
        for name in (generals := ancestry.generals) + ancestry.redefines:
            self._add_named(declarations_in(name), top)
        if generals and not _is_a_name(declaration):
            self.instantiated.update(filter(None, map(declared, generals)))
        if any(written) or ancestry.subsets:
            is_claim = isinstance(declaration.detail, terms.Satisfy)
            for name in terms.names_in(*written):
                self._add_use(name, top, is_claim)
            self._add_acts(declaration, top)

    def _add_named(self, others: list[Declaration], top: Declaration) -> None:
        for each in others:
            if (other := each.outermost) is not top and other not in self._named[top] and each.kind is not Kind.PACKAGE:
                self._named[top][other] = None
                self._namers[other].append(top)
                self._constraining[other] += [top] if top.kind is Kind.CONSTRAINT else []

    def _add_use(self, name: Term, top: Declaration, is_claim: bool) -> None:
        self._add_named(meant := declarations_in(name), top)
        self.used.update(meant)
        self._read.update(each.outermost for each in meant if each.outermost is not top)
        for each in meant[:-1]:
            if each.owner and each.owner.kind in STEPS:
                self.exposed.add(each)
        start = declared(base := terms.base_of(name))
        if isinstance(base, terms.Reference) and not base.path and not base.rivals:
            self._unfound[base.names[0], top] = None
        elif start and start.outermost is not top and (is_claim or start.outermost.is_definition):
            is_general = is_claim or (not start.is_definition and start.outermost.kind in _WITH_INSTANCES)
            if is_general or (name is not base and start.kind in _WITH_INSTANCES):
                self._reaching_in[start.outermost].append(top)

    @lazy
    def _lost(self) -> dict[str, list[Declaration]]:
        """By what a name that is not found looks like."""
        found: dict[str, list[Declaration]] = defaultdict(list)
        for name, top in self._unfound:
            for key in shortenings(name):
                found[key].append(top)
        return found

    def _add_acts(self, declaration: Declaration, top: Declaration) -> None:
        for name in terms.names_in(*_acted_on(declaration)):
            start = declared(terms.base_of(name))
            if declaration.detail or declaration.direction in (Modifier.OUT, Modifier.INOUT):
                self.changed.update(e.binder.inheritance.redefined(e)[-1] for e in declarations_in(name)[:1])
            if start and _is_a_name(start) and declaration.kind in STEPS | CONNECTORS:  # it may be any of its type
                for other in (*declarations_in(name), *filter(None, map(declared, start.ancestry.types))):
                    self._reaching_in[other.outermost] += [top] if other.outermost is not top else []
            self._acted_on.update(each.outermost for each in declarations_in(name) if each.outermost is not top)

    def is_acted_on(self, top: Declaration) -> bool:
        return top in self._acted_on

    def named_from(self, tops: list[Declaration]) -> list[Declaration]:
        """Those members of packages, and all that they name, directly or not."""
        used, seen = [*tops], set(tops)
        for each in used:
            fresh = [other for other in self._named[each] if other not in seen]
            seen.update(fresh)
            used += fresh
        return used

    def around(self, root: Declaration, covered: Collection[Declaration]) -> list[Declaration]:
        """The members of packages, in the order of the text, that could write, bind, send to or constrain a system."""
        top = root.outermost
        used = self.named_from([top])
        shared = [each for each in used if not each.is_definition and (each is top or each in self._acted_on)]
        found = [*shared, *(other for each in covered for other in self._reaching_in.get(each, ()))]
        if not top.is_definition:
            found += (each for key in shortenings(top.label) for each in self._lost.get(key, ()))
        seen = {top, *found}
        for each in found:
            joined = self._named[each] if each.kind in CONNECTORS else ()
            fresh = [e for e in (*self._namers[each], *(e for e in joined if not e.is_definition)) if e not in seen]
            seen.update(fresh)
            found += fresh if each is not top or not top.is_definition else []
        for each in (each for each in self.named_from([top, *found]) if each in self._read and not each.is_definition):
            found += (each, *self._constraining[each])  # it may change by itself
        return sorted({*found, top}, key=self._position.__getitem__)
