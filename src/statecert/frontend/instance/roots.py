"""Which elements of the input are systems."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.frontend.instance import anatomy
from statecert.frontend.instance.anatomy import Anatomy
from statecert.frontend.instance.choices import Choices
from statecert.frontend.instance.tree import Instance
from statecert.frontend.instance.world import World
from statecert.frontend.problems import Problems, UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.features import Feature, Somewhere, type_names
from statecert.frontend.semantic.kinds import CONDITIONS, DATA, EDGES, REQUIREMENTS, STEPS, Kind, Modifier
from statecert.frontend.semantic.model import STATING_METADATA, SemanticModel, metadata_type
from statecert.syntax.formula import path_parts

_ABOUT_BEHAVIOUR = re.compile(r"\b(eventually|mustAlways|isStateActive)\s*\(")
_NEVER_SYSTEMS = EDGES | {Kind.ENUM, Kind.METADATA}
_LINKED_ANYWHERE = (Kind.METADATA, Kind.OCCURRENCE)
_STATING = frozenset({Modifier.REQUIRE, Modifier.VERIFY, Modifier.ASSERT})


@dataclass(eq=False, repr=False)
class Root:
    instance: Instance  # in a world that is no system's
    has_behaviour: bool
    cases: list[Declaration] = field(default_factory=list)

    @property
    def way(self) -> list[Declaration]:
        return [each.feature.own for each in self.instance.lineage()][::-1]


def _unstated_claims(element: Declaration, is_in_action: bool = False) -> Iterator[terms.Term]:
    """The expressions about behaviour in a case that no requirement in it takes up."""
    if element.result and _ABOUT_BEHAVIOUR.search(element.result.span.text):
        yield element.result
    for each in element.members:
        is_named_condition = each.name and each.kind in (Kind.CONSTRAINT, Kind.CALC)
        is_taken_up = each.modifiers & (_STATING | {Modifier.ASSUME}) or each.is_definition or is_named_condition
        if Modifier.RETURN in each.modifiers and each.value and _ABOUT_BEHAVIOUR.search(each.value.span.text):
            yield each.value
        elif is_in_action or not is_taken_up:
            yield from _unstated_claims(each, is_in_action or each.kind is Kind.ACTION)


class Roots:
    def __init__(
        self, model: SemanticModel, parts: Anatomy, problems: Problems, components: Iterable[Declaration]
    ) -> None:
        """`components` are what the sentences of a list speak of."""
        self._model, self._anatomy, self._problems = model, parts, problems
        self._world = World(model, parts, model.files[:1], Choices({}))
        self._is_formal = Somewhere(
            lambda each: (
                each.kind in CONDITIONS
                and any(
                    one.result or one.directives or (one.foreign_text and each.kind is Kind.CONSTRAINT)
                    for one in each.classifiers
                )
            ),
            lambda each: [*map(each.as_variant, each.variants), *(e for e in each.usages if e.kind in CONDITIONS)],
        )
        self.stale_claims: list[Feature] = []  # of something that is not found
        claimed = {each for claim in model.written if claim.kind is Kind.SATISFY for each in self._claimed_by(claim)}
        claimed.update(components)
        self._is_claimed = Somewhere(lambda each: not claimed.isdisjoint(each.classifiers), anatomy.parts_of)
        self._has_claims = bool(claimed)
        self._candidates = [each for file in model.inputs for each in self._candidates_in(file, False)]
        self.found: dict[Instance, Root] = {}
        self._add_unused()
        for case in (each for each in model.written if each.kind is Kind.VERIFICATION):
            with problems.collecting():
                self._add_case(self._world.place(case))
        self.covered = {each for root in self.found for each in parts.covered(root.feature)}

    def _claimed_by(self, claim: Declaration) -> list[Declaration]:
        """Where to look for what it is claimed of, if there is anything to check."""
        instance, by = self._world.place(claim), claim.detail.by if isinstance(claim.detail, terms.Satisfy) else None
        if by and not self._world.locate(by, instance.scope()):
            self._problems.refuse(
                _as_finding(self._world.unknown(by, instance.scope(), "what satisfies the requirement"))
            )
            self.stale_claims.append(instance.feature)
        if Modifier.NOT in claim.modifiers or not self._is_formal(instance.feature):
            return []
        for name in self._world.find(by, instance.scope()) if by else ():
            if name.parent and name.parent.kind is Kind.PACKAGE and Modifier.REF in name.modifiers:
                self._problems.refuse(_as_finding(UnreadError(f"{name.label}, a reference to nothing,", claim.span)))
                self.stale_claims.append(instance.feature)
        subjects = (each.valued.value for each in instance.feature.having(Modifier.SUBJECT) if each.valued)
        named = [declared(terms.base_of(each)) for each in ([by] if by else subjects) if each]
        return [*filter(None, named), *filter(None, [claim.owner])]

    def _has_behaviour(self, feature: Feature) -> bool:
        if feature.kind is Kind.STATE:
            return any(
                anatomy.is_state(e) for one in (feature, *map(feature.as_variant, feature.variants)) for e in one.usages
            )
        return self._anatomy.holds_machines(feature)

    def _candidates_in(self, scope: Declaration, is_inside: bool) -> Iterator[tuple[Declaration, bool]]:
        """Each element, as written, that would be a system if nothing used it, and whether it lies in another."""
        for each in scope.members:
            if each.kind in _NEVER_SYSTEMS or (each.kind is Kind.ATTRIBUTE and not self._has_claims):
                continue
            is_used = is_inside and not each.is_definition
            is_candidate = each.kind is not Kind.PACKAGE and self._is_candidate(self._model.features.of(each), is_used)
            if is_candidate:
                yield each, is_used
            if each.members:
                yield from self._candidates_in(each, is_candidate or is_used)

    def _is_candidate(self, feature: Feature, is_used: bool) -> bool:
        kind = feature.kind
        is_reference = not feature.modifiers.isdisjoint(anatomy.NOT_COMPOSITE - {Modifier.VARIANT})
        is_bound = kind in anatomy.CONTAINERS and feature.valued and not isinstance(feature.valued.value, terms.Call)
        is_name = is_bound or (is_reference and Modifier.EXHIBIT not in feature.modifiers)
        if (is_name and not feature.is_definition) or kind in (Kind.SATISFY, Kind.VERIFICATION):
            return False
        if kind is Kind.STATE:
            return not is_used and self._has_behaviour(feature)
        is_thing = kind in anatomy.CONTAINERS or (not is_used and (kind in DATA or kind in STEPS))
        return self._has_behaviour(feature) or (self._has_claims and is_thing and self._is_claimed(feature))

    def _add_unused(self) -> None:
        """A definition is verified through its uses. So is a state that is exhibited, and an abstract usage."""
        features = {each: self._model.features.of(each) for each, is_used in self._candidates if not is_used}
        covers = {each: self._anatomy.covered(feature) for each, feature in features.items()}
        used = {one for each, covered in covers.items() for one in covered if one is not each}
        exhibited = {declared(one.ancestry.references) for one in (*used, *covers) if one.kind is Kind.STATE}
        used = {e for e in used if e.is_definition or Modifier.ABSTRACT in e.modifiers or e in exhibited}
        reached = {one for each, covered in covers.items() if each not in used for one in covered}
        for each, covered in covers.items():
            if each not in used or each not in reached:  # else a cycle of uses would go unreported
                self._root(self._world.place(each))
                reached |= covered

    def _root(self, instance: Instance) -> Root:
        return self.found.setdefault(
            instance,
            Root(
                instance,
                self._has_behaviour(self._model.features.of(instance.feature.own))
                or self._has_behaviour(instance.feature),
            ),
        )

    def _add_case(self, case: Instance) -> None:
        world, feature = self._world, case.feature
        for lost in feature.missing:
            raise _as_finding(self._model.mistakes.missing(lost, [Kind.VERIFICATION]))
        steps = (each for one in feature.own.members if one.kind in STEPS for each in one.descendants())
        for claim in (each for each in steps if Modifier.ASSERT in each.modifiers and each.result):
            hint = "write 'objective { require constraint { ... } }'"
            raise _as_finding(UnreadError("a constraint in a step of a case", claim.span, hint))
        for call in _unstated_claims(feature.own):
            hint = "write 'objective { require constraint { ... } }'"
            raise _as_finding(UnreadError("a claim about behaviour outside the objective", call.span, hint))
        is_stating = any(each.modifiers & _STATING for one in feature.classifiers for each in one.descendants())
        if not is_stating and not any(map(self._is_formal, feature.having(Modifier.OBJECTIVE))):
            return
        subjects = [each for one in case.having(Modifier.SUBJECT) for each in self._subjects(one)]
        for subject in subjects:
            if subject in world.dangling:
                raise _as_finding(world.dangling[subject])
            around = (each.feature.own for each in list(subject.lineage())[1:] if case.is_in(each))
            if used := next((each for each in around if each in self._model.mentions.instantiated), None):
                hint = "write the case beside each use"
                raise _as_finding(UnreadError(f"this case in the uses of {used.label}", case.span, hint))
            for lost in subject.feature.missing:
                raise _as_finding(self._model.mistakes.missing(lost, [Kind.PART, Kind.STATE]))
            if self._has_behaviour(subject.feature) or self._is_formal(feature):
                self._root(subject).cases.append(feature.own)
        is_about_behaviour = (
            _ABOUT_BEHAVIOUR.search(feature.own.extent.text) and Modifier.ABSTRACT not in feature.modifiers
        )
        is_usage = not feature.is_definition and Modifier.ABSTRACT not in feature.modifiers
        if not subjects and (is_about_behaviour or (is_usage and self._is_formal(feature))):
            hint = "give it one, as in 'subject s : System;'"
            what = "a case about behaviour" if is_about_behaviour else "a case that verifies a constraint"
            raise _as_finding(UnreadError(f"{what} with no subject", case.span, hint))

    def _subjects(self, subject: Instance) -> list[Instance]:
        """The parts, or the definition, that a verification case is about."""
        world, declarations = self._world, subject.feature.declarations
        if not world.is_itself(subject):
            return world.denoted(subject)
        generals = world.originals(subject)
        generals = [
            e for e in generals if not any(o is not e and e.feature.own in o.feature.conforms for o in generals)
        ]
        return generals[:1] if len(set(generals)) == 1 and not any(each.members for each in declarations) else [subject]

    def check_placement(self) -> None:
        """A property that belongs to no system would be dropped, and that would look like a pass."""
        model, covered, hint = self._model, self.covered, "move it into the body of a state machine or its part"
        for directive, home in model.directives():
            is_placed = home in covered if directive in home.directives else not covered.isdisjoint(home.lineage())
            needs_no_system = directive.word == "signal" or (directive.word == "req" and home.kind in _LINKED_ANYWHERE)
            goes_with_claims = directive.word in ("shall", "contract") and home.kind in REQUIREMENTS
            if not is_placed and not needs_no_system and not goes_with_claims:
                message = f"@fsm:{directive.word} is outside every system"
                self._problems.add(Diagnostic(Code.E_DIRECTIVE, message, directive.span, help=hint))
        about = {each: target for target, metadata in model.about.items() for each in metadata}
        for each in model.written:
            for tag in each.tags:
                if (kind := declared(tag)) and "TemporalProperty" in (kind.name, *type_names(model.features.of(kind))):
                    message, advice = "a tag cannot state a property", "write it in the body, with '@' and its formula"
                    self._problems.add(Diagnostic(Code.E_DIRECTIVE, message, tag.span, help=advice))
            is_metadata = each.kind is Kind.METADATA and metadata_type(model.features.of(each)) in STATING_METADATA
            if (is_metadata or each.kind is Kind.PROPERTY) and about.get(each, each.owner) not in covered:
                is_fault = is_metadata and metadata_type(model.features.of(each)) != "TemporalProperty"
                message = f"this {'fault metadata' if is_fault else 'property'} is outside every system"
                self._problems.add(Diagnostic(Code.E_DIRECTIVE, message, each.span, help=hint))

    def picked(self, top: str) -> Root:
        names = path_parts(top)
        for group in (list(self.found), [self._world.place(each) for each, _ in self._candidates]):
            found = [each for each in group if each.names[-len(names) :] == names or each.name == top]
            if len(found) > 1:
                raise error(Code.E_AMBIGUOUS_NAME, f"--top {top} could be {found[0].path} or {found[1].path}")
            if found:
                return self.found.get(found[0]) or Root(found[0], self._has_behaviour(found[0].feature))
        known = [each.label for each in self.found]
        hint = did_you_mean(top, known) or f"the systems are {', '.join(known)}"
        raise error(Code.E_UNKNOWN_NAME, f"there is no system named {top}", help=hint)


def _as_finding(failure: InputError) -> InputError:
    """A claim that is unread belongs to no system, so it leaves the run inconclusive by itself."""
    if not isinstance(failure, UnreadError):
        return failure
    message = f"{failure.what} is not read, so this claim is not checked"
    return InputError(Diagnostic(Code.W_UNREAD, message, failure.span, help=failure.help))
