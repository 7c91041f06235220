"""Asserted and required constraints as properties to prove. Those that bound the environment are left to `ranges`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import takewhile

from statecert.base.diagnostics import Code, InputError, did_you_mean, error
from statecert.elaborate.calls import asserted_in, conjuncts_of, is_formal, result_of
from statecert.elaborate.catalogue import UNNUMBERED, Catalogue
from statecert.elaborate.formulas import always, logic_of
from statecert.elaborate.machines import Readers
from statecert.elaborate.nodes import Node, last_name
from statecert.elaborate.parts import is_reference_to_a_part
from statecert.elaborate.ports import direction_of
from statecert.elaborate.problems import unsupported
from statecert.elaborate.quantities import Typed, in_base_units
from statecert.elaborate.references import CONTEXT_WORDS
from statecert.elaborate.requirements import is_nested_requirement, linked_id, requirement_id
from statecert.elaborate.stated import left_within
from statecert.elaborate.units import TIME
from statecert.elaborate.vocabulary import values_in
from statecert.model.expr import TRUE, Expr, Op, const, node, variables_of
from statecert.model.system import Logic, Property, Role
from statecert.syntax import tree
from statecert.syntax.behaviour import is_bare

_WITH_ASSERTIONS = frozenset({"attribute", "reference", "item", "port", "flow", "message", "binding"})
_WITH_A_VALUE = frozenset({"attribute", "reference", "calc", "constraint", "requirement"})


def _is_in_another_language(constraint: Node) -> bool:
    return any(each.kind == "rep" for layer in constraint.layers for each in layer.element.body)


def _is_output(feature: Node) -> bool:
    return any(direction_of(each) == "out" for each in feature.lineage())


def _never_assigned(output: Node) -> str:
    return f"nothing in the model assigns the output {output.label}"


def _text_of(constraint: Node) -> str:
    written = result_of(constraint)
    text = written[0].span.one_line if written else constraint.element.span.one_line
    return f"not ({text})" if "not" in constraint.modifiers else text


class Constraints:
    def __init__(self, readers: Readers, catalogue: Catalogue, states: Mapping[Node, Expr]) -> None:
        self._context, self._expressions, self._data = readers.context, readers.expressions, readers.expressions.data
        self._catalogue, self._states = catalogue, states
        self.on_values: set[Node] = set()  # those in the body of a value that are properties
        self.ranges: dict[Node, None] = {}  # and those that are ranges
        self._examined: set[tree.Element] = set()  # read as a property or a range, or replaced by one that is

    def _condition(self, constraint: Node) -> Expr:
        return self._expressions.calls.holds(constraint)

    def _asserted_in(self, owner: Node) -> list[Node]:
        found = asserted_in(owner)
        self._examined.update(layer.element for each in found for layer in each.declarations)
        for member in (member for each in found if not is_formal(each) for member in each.element.body):
            if member.value and is_bare(member):
                message = f"this declares {member.name}, so the constraint states nothing"
                self._context.problems.refuse(error(Code.E_TYPE, message, member.span, "write '==', and no ';'"))
        return found

    def read_assertions(self, holder: Node) -> None:
        is_value = holder.kind in ("item", "port") and not holder.is_system
        for constraint in [] if is_value else self._asserted_in(holder):
            self._assertion(constraint, partial(self._in_holder, constraint, holder))
        for feature in (*([holder] if is_value else []), *values_in(holder)):
            if not any(each.kind == "part" for each in feature.lineage() if each.depth > holder.depth):
                self.read_assertions_on(feature)
        for guest in filter(is_reference_to_a_part, holder.features):
            self._read_if_about_the_host(guest)

    def _read_if_about_the_host(self, guest: Node) -> None:
        """What the type of an unbound reference asserts is no claim of the system, unless that supplies the values."""
        is_unbound = self._context.wiring.instances.denoted([guest]) == [guest]
        for constraint in asserted_in(guest):
            supplied = (each for each in self._reached_from([constraint]) if guest not in each.lineage())
            if constraint.own.outer in guest.declarations:
                self.read_if_about_the_system(constraint)
            elif is_unbound and any(map(self._is_of_the_system, supplied)):
                self._assertion(constraint, partial(self._stated, constraint))

    def read_if_about_the_system(self, constraint: Node) -> None:
        """One that is asserted outside every system: in a package, or in a part that holds no machine."""
        context, scope = self._context, constraint.own
        if constraint in self.on_values:
            return
        written = list(tree.references_in(constraint.element))
        named = [found for each in written for found in context.find_all(each, scope)]
        if any(map(self._is_of_the_system, (*named, *self._reached_from([constraint, *named])))):
            self.on_values.add(constraint)
            self._assertion(constraint, partial(self._stated, constraint))
        for base in (each.base for each in written if isinstance(each, tree.Member)):
            is_lost = isinstance(base, tree.Name) and not context.find_all(base, scope)
            if is_lost and did_you_mean(base.span.text, [context.structure.root.label]):
                raise context.names.unknown(base, scope, "a part")

    def _reached_from(self, named: list[Node]) -> Iterator[Node]:
        """What these name in turn, through values, bindings, calculations and other constraints."""
        found, seen = list(named), set[Node]()
        for feature in (each for each in found if each not in seen and each.kind in _WITH_A_VALUE):
            seen.add(feature)
            with suppress(InputError):  # it is reported if the constraint is read
                following = [self._data.holder(feature), *feature.with_role("return"), *conjuncts_of(feature)]
                for layer in feature.layers:
                    for written, scope in (
                        (layer.element.value, layer.scope_of_value()),
                        (layer.element.result, layer),
                    ):
                        names = tree.references_in(written)
                        following += [each for name in names for each in self._context.find_all(name, scope)]
                found += (following := [each for each in following if each is not feature and not each.is_recursive])
                yield from following

    def _is_of_the_system(self, found: Node) -> bool:
        if self._context.structure.root in found.lineage() or self._data.settled.get(found):
            return True
        owner = found.parent  # `Vehicle::speed` speaks of every vehicle
        is_general = owner is not None and owner.element.is_definition
        return is_general and found.element in self._assigned

    @cached_property
    def _assigned(self) -> set[tree.Element]:
        return {layer.element for target in self._data.targets for layer in target.declarations}

    def leave_undecided(self, owner: tree.Element) -> None:
        """What is asserted in it and has not been read, as of a moment inside a step, is never passed over."""
        members = list(owner.body)
        for each in members:
            members += each.body if each.kind in _WITH_ASSERTIONS and not each.is_definition else ()
            is_asserted = each.kind == "constraint" and "assert" in each.modifiers and each not in self._examined
            if is_asserted and (each.result or each.typed_by or each.references):
                name, text = each.name or f"INV{UNNUMBERED}", (each.result or each).span.one_line
                found = Property(name, Logic.LTL, always(TRUE, Logic.LTL), text, each.span)
                self._catalogue.add(replace(found, undecidable="a constraint in this place is not checked"), name)

    def read_assertions_on(self, feature: Node) -> None:
        for constraint in filter(is_formal, self._asserted_in(feature)):
            if any(last_name(tag) == "OnlyAtStart" for tag in constraint.element.tags):
                continue  # it bounds a variable's first value, and claims nothing
            if constraint in self.on_values or constraint in self.ranges:
                continue
            if self._is_range(constraint, feature):
                self.ranges[constraint] = None
            else:
                self.on_values.add(constraint)
                self._assertion(constraint, partial(self._on_attribute, constraint, feature))

    def _on_attribute(self, constraint: Node, feature: Node) -> Expr:
        holds = self._condition(constraint)
        if _is_output(feature) and self._data.settled.get(feature) is False and not variables_of(holds):
            raise error(Code.E_UNSUPPORTED, _never_assigned(feature), constraint.span)
        return holds

    def _is_range(self, constraint: Node, owner: Node) -> bool:
        """Such a constraint is read by `Ranges`."""
        types = self._context.types
        try:
            leaves = [owner] if types.scalar(owner) else [way[-1] for way in types.leaves(owner)]
        except InputError:  # an unknown type, which is reported if the attribute is read
            leaves = [owner]
        are_inputs = [self._is_set_outside(each) for each in leaves or [owner]]
        if all(are_inputs) or not any(are_inputs):
            return all(are_inputs) and self._may_name_an_input(constraint, owner)
        try:
            read = [self._data.nodes.get(term) for term in variables_of(self._condition(constraint))]
        except InputError:  # it is reported for the property
            return False
        return bool(read) and all(each and self._is_set_outside(each) for each in read)

    def _may_name_an_input(self, constraint: Node, owner: Node) -> bool:
        """If not, it bounds none, though it stands in the body of one."""
        written, scope = result_of(constraint) or (None, constraint.own)
        names = [each for each in tree.everything_in(written) if isinstance(each, tree.Name)]
        found = filter(None, (self._context.names.find_quietly(each, scope) for each in names))
        is_indirect = written is None or constraint.features or any(each.parts[-1] in CONTEXT_WORDS for each in names)
        return bool(is_indirect) or any(owner in each.lineage() or self._is_set_outside(each) for each in found)

    def _is_set_outside(self, feature: Node) -> bool:
        return not _is_output(feature) and self._data.is_input(feature)

    def _assertion(self, constraint: Node, formula: Callable[[], Expr]) -> None:
        if is_formal(constraint) or _is_in_another_language(constraint):
            links = tuple(linked_id(each)[0] for each in self._context.annotations.of(constraint, "req"))
            self._add(constraint.name or f"INV{UNNUMBERED}", constraint.path, constraint, formula, links)

    def _stated(self, constraint: Node) -> Expr:
        """The constraint as a property."""
        if not is_formal(constraint):
            raise unsupported("checking a constraint that is not given as an expression", constraint.element.span)
        return self._longest_stay(constraint) or self._condition(constraint)

    def _in_holder(self, constraint: Node, holder: Node) -> Expr:
        holds = self._stated(constraint)
        if holder not in self._states or holder in self._context.structure.position or holds.is_temporal:
            return holds
        return node(Op.IMPLIES, self._states[holder], holds)

    def _longest_stay(self, constraint: Node) -> Expr | None:
        written, scope = result_of(constraint) or (None, None)
        if not isinstance(written, tree.Binary) or written.operator not in ("<", "<=", ">", ">=") or scope is None:
            return None
        stay, limit = (written.left, written.right) if written.operator[0] == "<" else (written.right, written.left)
        if not isinstance(stay, tree.Call) or not isinstance(stay.callee, tree.Reference) or len(stay.arguments) != 1:
            return None
        if last_name(stay.callee) != "DurationOf" or "not" in constraint.modifiers:
            return None
        state = self._context.require(stay.arguments[0].value, scope, "a state")
        bound = in_base_units(self._expressions.number(limit, scope))
        seconds = self._data.dimensions.aligned(Typed(const(1), TIME), bound, limit.span)[1]
        is_strict = written.operator in ("<", ">")
        if state not in self._states or seconds.op is not Op.CONST or seconds.value < 0:
            raise unsupported("this bound on a duration", written.span)
        if is_strict and seconds.value == 0:
            return always(node(Op.NOT, self._states[state]), Logic.LTL)
        self._context.needs_tick |= is_strict  # time passes in whole ticks, so `< d` is `<= d - tick`
        return left_within(self._states[state], Fraction(seconds.value) - is_strict * self._context.foresight.tick)

    def _add(
        self,
        name: str,
        qualified: str,
        constraint: Node,
        read: Callable[[], Expr],
        links: tuple[str, ...],
        assumed: Iterable[Node] = (),
    ) -> None:
        span, premise = constraint.element.span, " and ".join(f"({_text_of(each)})" for each in assumed)
        text = f"{premise} implies ({_text_of(constraint)})" if premise else _text_of(constraint)
        found = Property(name, Logic.LTL, always(TRUE, Logic.LTL), text, span, links)
        try:
            formula = read()
            logic = logic_of(formula, span)
            found = replace(found, logic=logic or Logic.LTL, formula=formula if logic else always(formula, Logic.LTL))
            found = replace(found, undecidable=self._gap_in(formula))
        except InputError as failure:
            if any(each.code is not Code.E_UNSUPPORTED for each in failure.diagnostics):
                self._context.problems.add(*failure.diagnostics)
            found = replace(found, undecidable=failure.diagnostics[0].message)
        self._catalogue.add(found, qualified)

    def _gap_in(self, formula: Expr) -> str | None:
        for term in variables_of(formula):
            feature = self._data.nodes.get(term)
            if feature is None or self._data.attributes[term].role is not Role.INPUT:
                continue
            if _is_output(feature):
                return _never_assigned(feature)
            owners = takewhile(lambda each: not each.is_system, feature.lineage())
            if any(each.kind in ("requirement", "satisfy", "constraint", "concern", "verification") for each in owners):
                return f"{feature.label} is given no value"
        return None

    def read_requirement(
        self, requirement: Node, name: str | None, ids: tuple[str, ...], assumed: tuple[Node, ...]
    ) -> None:
        """Each `require constraint` of a requirement whose subject is bound, and of those nested in it."""
        ids = tuple(dict.fromkeys((*ids, *filter(None, [requirement_id(requirement)]))))
        assumed += tuple(each for each in requirement.with_role("assume") if is_formal(each))
        demanded = {*requirement.with_role("require"), *asserted_in(requirement)}
        # Words alone leave a requirement unverified. Beside formal constraints they keep it from passing.
        is_checked = any(is_formal(each) or _is_in_another_language(each) for each in demanded)
        for feature in requirement.features:
            if feature.element.is_definition or "assume" in feature.modifiers:
                continue
            if is_nested_requirement(feature) or ("frame" in feature.modifiers and not feature.is_recursive):
                self.read_requirement(feature, name, ids, assumed)
            elif feature in demanded and is_checked:
                owner = ids[-1] if ids else requirement.label
                qualified = name or (f"{owner}.{feature.name}" if feature.name else owner)
                read = partial(self._under, assumed, feature)
                self._add(name or feature.name or owner, qualified, feature, read, ids, assumed)

    def _under(self, assumed: Iterable[Node], constraint: Node) -> Expr:
        holds, conditions = self._stated(constraint), [self._condition(each) for each in assumed]
        if conditions and holds.is_temporal:
            raise unsupported("an assumption on a temporal constraint", constraint.element.span)
        return node(Op.IMPLIES, node(Op.AND, *conditions), holds) if conditions else holds
