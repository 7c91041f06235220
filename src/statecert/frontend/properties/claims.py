"""What the model claims of a system: `satisfy`, verification cases, and the links that directives make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from statecert.frontend.instance.annotations import directives_in, is_contract, links_of
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope, counterpart
from statecert.frontend.properties.constraints import Constraints
from statecert.frontend.properties.contracts import Claim
from statecert.frontend.properties.requirements import linked_id, nested_requirements, requirement_id
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.kinds import Kind, Modifier
from statecert.syntax.directives import items, state_settings


def satisfiers_of(claim: Instance) -> list[Instance] | None:
    """What it names. None if it names nothing, and so speaks of its owner."""
    world, feature = claim.world, claim.feature
    stating = (each for each in feature.declarations if isinstance(each.detail, terms.Satisfy) and each.detail.by)
    if (giver := next(stating, None)) and isinstance(giver.detail, terms.Satisfy) and giver.detail.by:
        return world.find(giver.detail.by, Scope(claim, giver))
    bound = [each for one in claim.having(Modifier.SUBJECT) if not world.is_itself(one) for each in world.denoted(one)]
    return bound or None


class Claims:
    def __init__(self, reach: Reach, constraints: Constraints) -> None:
        self._world, self._survey, self._ledger, self._constraints = (
            reach.world,
            reach.survey,
            reach.world.ledger,
            constraints,
        )
        self.links: dict[tuple[str, Instance], None] = {}  # each requirement with what it is linked to

    def read_links(self, holder: Instance) -> None:
        names = [linked_id(each)[0] for each in links_of(holder)]
        for directive, _ in directives_in(holder, "state"):
            listed = state_settings(directive).get("satisfies")
            names += [each.text for each in items(listed)] if listed else []
        self.links |= dict.fromkeys((name, holder) for name in names)

    def read_satisfactions(self, holders: list[Instance]) -> None:
        world, survey = self._world, self._survey
        own = [holder.of(each) for holder in holders for each in holder.feature.usages if each.kind is Kind.SATISFY]
        written = {each for claim in own for each in claim.feature.declarations}
        around = (
            each for top in survey.neighbours for each in world.model.claims_in.get(top, ()) if each not in written
        )
        inherited = (each for each in survey.outside_claims if each.kind is Kind.SATISFY)
        uses: dict[Declaration, list[Instance]] = defaultdict(list)
        for holder in holders:
            for each in holder.feature.classifiers:
                uses[each].append(holder)
        is_own = set(own)
        for claim in dict.fromkeys((*own, *map(world.place, around), *inherited)):
            self._ledger.taken[claim] = Use.SETTLED
            if Modifier.NOT not in claim.modifiers:
                with self._ledger.reading():
                    self._read_claim(claim, claim in is_own, uses)

    def _read_claim(self, claim: Instance, is_own: bool, uses: dict[Declaration, list[Instance]]) -> None:
        world, named = self._world, satisfiers_of(claim)
        if named is None and not is_own and claim.parent and claim.parent.kind is Kind.PACKAGE:
            named = [world.root] if self._constraints.is_about_the_system(claim) else []
        for whole in [each for each in named or () if each.kind is not Kind.PART and not each.feature.is_single]:
            subsets = (each for each in uses.get(whole.feature.identity, ()) if each.parent is whole.parent)
            named = list(dict.fromkeys((*(named or ()), *subsets)))
        for each in named if named is not None else [claim.parent or claim]:
            for satisfier in [each] if world.is_inside(each) else _instances_of(each, uses):
                self._satisfy(claim, satisfier)

    def _satisfy(self, claim: Instance, satisfier: Instance) -> None:
        instance, root = claim.copy(), self._world.root
        part = next((each for each in satisfier.lineage() if each.kind is not Kind.STATE or each is root), satisfier)
        for subject in _outermost_subjects(instance):
            wants_part = any(each.kind is Kind.PART for each in subject.feature.classifiers)
            self._world.bind(subject, [part if wants_part and satisfier.kind is Kind.STATE else satisfier])
        self.links |= dict.fromkeys((name, satisfier) for name in _ids_within(instance))
        self._constraints.claim(instance, None, Claim(satisfier, is_contract(claim)))

    def read_case(self, case: Instance) -> None:
        instance = case.copy()
        for subject in instance.having(Modifier.SUBJECT):
            self._world.bind(subject, [self._world.root])
        self._constraints.claim(instance, case.label, Claim(self._world.root))


def _instances_of(general: Instance, uses: dict[Declaration, list[Instance]]) -> Iterable[Instance]:
    """What is claimed of a definition or of a part that others specialize, or of a member, is claimed of each use."""
    written = next(each for each in general.lineage() if each is general.world.place(each.feature.own))
    return filter(None, (counterpart(general, written, each) for each in uses.get(written.feature.own, ())))


def _outermost_subjects(requirement: Instance) -> list[Instance]:
    nested = (each for each in map(requirement.of, nested_requirements(requirement.feature)) if not each.is_recursive)
    inner = (each for one in nested for each in _outermost_subjects(one) if not each.feature.valued)
    return requirement.having(Modifier.SUBJECT) or list(inner)


def _ids_within(requirement: Instance) -> Iterator[str]:
    yield from filter(None, [requirement_id(requirement.feature)])
    for nested in map(requirement.of, nested_requirements(requirement.feature)):
        if not nested.is_recursive:
            yield from _ids_within(nested)
