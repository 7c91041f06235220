"""Reads the properties of one system."""

from collections.abc import Sequence
from dataclasses import replace

from statecert.base.sentences import ListedSentence
from statecert.base.source import Span
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.calls import asserted_in
from statecert.frontend.expressions.quantities import operation
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.properties.catalogue import UNNUMBERED, Catalogue, undecidable
from statecert.frontend.properties.claims import Claims
from statecert.frontend.properties.constraints import Constraints
from statecert.frontend.properties.formulas import Formulas, always
from statecert.frontend.properties.ranges import Ranges
from statecert.frontend.properties.stated import StatedProperties
from statecert.frontend.properties.types import read_bounded_names
from statecert.frontend.properties.vocabulary import Vocabulary
from statecert.frontend.semantic.kinds import DATA, Kind, Modifier
from statecert.model.digitization import open_bounds
from statecert.model.expr import Expr, Op, fold, node, variables_of
from statecert.model.system import Logic, Property, System


class Properties:
    def __init__(
        self,
        reach: Reach,
        behaviour: Behaviour,
        expressions: Expressions,
        cases: list[Instance],
        extra: Sequence[tuple[Logic, Span]],
        listed: Sequence[ListedSentence],
    ) -> None:
        survey, ledger = reach.survey, reach.world.ledger
        expressions.calls.allows_runs = True
        self.catalogue = catalogue = Catalogue()
        formulas = Formulas(survey, expressions, Vocabulary(survey, behaviour, expressions))
        self.stated = StatedProperties(reach, behaviour, expressions, formulas, catalogue)
        self.constraints = constraints = Constraints(reach, behaviour, expressions, self.stated.sentences, catalogue)
        self._ranges, self.claims = Ranges(reach, expressions, constraints), Claims(reach, constraints)
        self.holders = list(dict.fromkeys((*survey.parts, *behaviour.states, *behaviour.transitions)))
        for holder in self.holders:
            with ledger.reading(), catalogue.stated_by(holder.path):
                self.stated.read(holder)
                self.claims.read_links(holder)
        for action in behaviour.actions:
            with ledger.reading():
                self.claims.read_links(action)
        for logic, span in extra:
            with ledger.reading(), catalogue.stated_by(survey.root.path):
                catalogue.add(self.stated.plain(logic.value + UNNUMBERED, span, span, survey.root.scope(), logic))
        for each in listed:
            with ledger.reading():
                self._read_listed(each, survey.root)
        self._read_conversations(reach, behaviour, expressions)
        assumed = (each.formula for each in self.stated.assumptions + self.stated.fairness)
        self.read_by_formulas = set(variables_of(*(each.formula for each in catalogue.all()), *assumed))
        for holder in self.holders:
            if holder.feature.usages and (holder.kind not in DATA or holder is survey.root):
                with ledger.reading(), catalogue.stated_by(holder.path):
                    for constraint in asserted_in(holder):
                        constraints.assertion_in(holder, constraint)
                    self._ranges.read_in(holder)
        self.claims.read_satisfactions(self.holders)
        for claim in (each for each in survey.outside_claims if each.kind is Kind.CONSTRAINT):
            with ledger.reading(), catalogue.stated_by(survey.root.path):
                self._read_outside(claim, reach)
        for case in cases:
            with ledger.reading():
                self.claims.read_case(case)
        constraints.contracts.finish()
        self.read_by_formulas.update(variables_of(*(each.formula for each in constraints.contracts.assumed)))
        self.bounded_names = read_bounded_names(reach, expressions, catalogue)
        self._ranges.finish()
        for name, text, span, flag, reason in behaviour.checks.found.values():
            found = undecidable(name, text, span, "")
            formula = always(operation(Op.NOT, flag), Logic.LTL)
            catalogue.add(replace(found, formula=formula, undecidable=reason, remark="checked within each step"), name)

    def _read_conversations(self, reach: Reach, behaviour: Behaviour, expressions: Expressions) -> None:
        model, events = reach.world.model, expressions.events
        if model.has_messages:
            from statecert.frontend.properties.scenarios import Scenarios

            Scenarios(reach, events, behaviour).read(self.catalogue)
        for protocol, links in model.protocols.items():
            from statecert.frontend.properties.protocols import protocol_properties

            for each in protocol_properties(protocol, links, reach.survey, events, behaviour, self.stated.unfitting):
                self.catalogue.add(each)

    def _read_listed(self, listed: ListedSentence, root: Instance) -> None:
        (name, text), sentences = listed, self.stated.sentences
        for place in sentences.components(text, root) or [root]:
            found = sentences.property(name, text, text, root.scope()._replace(instance=place))
            with self.catalogue.stated_by(place.path):
                self.catalogue.add(replace(found, requirements=(name,)), f"{name}.sentence", is_required=True)

    def _read_outside(self, constraint: Instance, reach: Reach) -> None:
        """One in another system is checked there."""
        world, owner = reach.world, constraint.parent or constraint
        top = next(each for each in constraint.lineage() if each.parent and each.parent.kind is Kind.PACKAGE)
        is_elsewhere = top.kind is Kind.STATE or (
            top.kind is not Kind.CONSTRAINT and world.anatomy.holds_machines(top.feature)
        )
        is_guest = world.is_inside(constraint)
        is_claimed = Modifier.ASSERT in constraint.modifiers and (is_guest or not is_elsewhere)
        is_claimed = is_claimed and self.constraints.is_about_the_system(constraint)
        if owner.kind in DATA and (is_guest or is_claimed):
            self._ranges.read(constraint, is_claimed)
        elif is_claimed:
            self.constraints.assertion(constraint)
        world.ledger.take(constraint, Use.SETTLED)


def with_strict_deadlines(system: System) -> System:
    """A negative bound stands for a strict one. That is a tick less, unless an assumption can end a stay in between."""
    if all(each >= 0 for each in system.durations):
        return system
    is_between_ticks = any(open_bounds(each.formula, True) for each in system.assumptions)

    def settled(part: Expr, operands: list[Expr]) -> Expr:
        value = part.value
        if part.op is Op.WITHIN and (value.high or 0) < 0:
            less = 0 if is_between_ticks else system.resolution
            value = value._replace(high=-value.high - less, is_strict=is_between_ticks)
        return node(part.op, *operands, value=value) if operands else part

    def strict(found: Property) -> Property:
        shares = tuple(each._replace(formula=fold(each.formula, settled, {})) for each in found.shares)
        return replace(found, formula=fold(found.formula, settled, {}), shares=shares)

    return replace(system, properties=tuple(map(strict, system.properties)))
