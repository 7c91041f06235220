"""Asserted and required constraints as properties to prove."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import takewhile

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.source import Span
from statecert.base.spelling import is_near_miss
from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.calls import built_in_name, is_formal, result_of, results_of, text_of
from statecert.frontend.expressions.quantities import Typed, in_base_units
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.annotations import directives_in, links_of
from statecert.frontend.instance.ledger import Use
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.library import TIME
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.catalogue import UNNUMBERED, Catalogue, undecidable
from statecert.frontend.properties.contracts import Claim, Contracts
from statecert.frontend.properties.formulas import always, logic_of
from statecert.frontend.properties.requirements import linked_id, nested_requirements, requirement_id
from statecert.frontend.properties.sentences import Sentences, sentences_of
from statecert.frontend.properties.stated import PREFIXES, left_within
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.kinds import CASES, CONDITIONS, DATA, Kind, Modifier
from statecert.model.contracts import as_long_as
from statecert.model.expr import Expr, Op, const, node, variables_of
from statecert.model.system import Logic, Property, Role
from statecert.syntax.directives import Directive

_DEMANDS = frozenset({Modifier.REQUIRE, Modifier.ASSERT})


def states_something(constraint: Instance) -> bool:
    return is_formal(constraint) or constraint.feature.foreign_text is not None


def never_assigned(output: Instance) -> str:
    return f"nothing in the model assigns the output {output.label}"


class Constraints:
    def __init__(
        self, reach: Reach, behaviour: Behaviour, expressions: Expressions, sentences: Sentences, catalogue: Catalogue
    ) -> None:
        self._reach, self._world, self._ledger = reach, reach.world, reach.world.ledger
        self._expressions, self._data, self._catalogue = expressions, expressions.data, catalogue
        self._states, self._sentences = behaviour.states, sentences
        self.contracts = Contracts(reach, expressions.data, catalogue)
        self._claim = Claim(reach.world.root)  # that is being read
        self.has_requirements = False

    def condition(self, constraint: Instance) -> Expr:
        return self._expressions.calls.holds(constraint)

    def assertion(self, constraint: Instance, formula: Callable[[], Expr] | None = None) -> None:
        """It holds always, unless `formula` says more."""
        self._ledger.take(constraint, Use.CONSTRAINT)
        if states_something(constraint):
            links = tuple(linked_id(each)[0] for each in links_of(constraint))
            read = formula or partial(self._stated, constraint)
            name = constraint.name and constraint.feature.name
            self._catalogue.add(self._property(name, constraint, read, links), constraint.path)
            return
        for member in (each for each in constraint.feature.own.members if each.binding and each.is_bare):
            message = f"this declares {member.name}, so the constraint states nothing"
            self._ledger.refuse(error(Code.E_TYPE, message, member.extent, "write '==', and no ';'"))

    def assertion_in(self, holder: Instance, constraint: Instance) -> None:
        def formula() -> Expr:
            holds = self._stated(constraint)
            state = next((each for each in holder.lineage() if each in self._states), None)
            is_always = state is None or state in self._reach.survey.position or holds.is_temporal
            return holds if is_always or state is None else node(Op.IMPLIES, self._states[state], holds)

        self.assertion(constraint, formula)

    def is_about_the_system(self, claim: Instance) -> bool:
        """Whether it names anything that the system has or assigns, also through values and other constraints."""
        world, roles, root = self._world, self._reach.roles, self._world.root
        for term, scope in self._names_from(claim):
            base, found = terms.base_of(term), world.find(term, scope)
            if not found and isinstance(base, terms.Reference) and is_near_miss(base.names[0], root.label):
                return True
            while not found and isinstance(term, terms.Member | terms.Index):
                found = world.find(term := term.base, scope)
            for each in (member for one in found for member in roles.class_of(world.stored(one))):
                is_own = world.is_inside(each) or each in self._data.names
                is_own = is_own and not each.is_in(claim) and not roles.guest_of(each)
                if (is_own and not each.feature.is_definition and each.kind not in CONDITIONS) or roles.may_be_written(
                    each
                ):
                    return True
        return False

    def _names_from(self, claim: Instance) -> Iterator[tuple[terms.Term, Scope]]:
        pending, seen = [claim], {claim}
        for instance in pending:
            following = list(self._reach.roles.class_of(instance))
            if instance.kind in CONDITIONS or instance.kind is Kind.CALC:
                following += [each for each in instance.usages if not each.is_recursive]
            for declaration in instance.feature.classifiers:
                scope = Scope(instance, declaration)
                for term in terms.names_in(declaration.value, declaration.result, declaration.detail):
                    yield term, scope
                    following += self._world.find(term, scope)
            fresh = [
                e
                for e in following
                if e not in seen and (e.kind in DATA | CONDITIONS or e.kind in (Kind.CALC, Kind.BINDING))
            ]
            pending += fresh
            seen.update(fresh)

    def _stated(self, constraint: Instance) -> Expr:
        if not is_formal(constraint):
            raise UnreadError("checking a constraint that is not given as an expression", constraint.feature.own.extent)
        return self._longest_stay(constraint) or self.condition(constraint)

    def _longest_stay(self, constraint: Instance) -> Expr | None:
        written, scope = result_of(constraint) or (None, None)
        if not isinstance(written, terms.Binary) or written.operator not in ("<", "<=", ">", ">=") or scope is None:
            return None
        stay, limit = (written.left, written.right) if written.operator[0] == "<" else (written.right, written.left)
        if not isinstance(stay, terms.Call) or len(stay.arguments) != 1 or built_in_name(stay) != "DurationOf":
            return None
        state = self._world.require(stay.arguments[0], scope, "a state")
        bound = in_base_units(self._expressions.number(limit, scope))
        seconds = self._data.dimensions.aligned(Typed(const(1), TIME), bound, limit.span)[1]
        is_plain = Modifier.NOT not in constraint.modifiers and not any(e.kind in CONDITIONS for e in constraint.usages)
        if state not in self._states or seconds.op is not Op.CONST or seconds.value < 0 or not is_plain:
            raise UnreadError("this bound on a duration", written.span)
        if written.operator in ("<=", ">="):
            return left_within(self._states[state], Fraction(seconds.value))
        if seconds.value == 0:
            return always(node(Op.NOT, self._states[state]), Logic.LTL)
        # Time passes in whole ticks, so `< d` is `<= d - tick`. Until the tick is known, the sign marks it.
        return left_within(self._states[state], -Fraction(seconds.value))

    def _property(
        self,
        name: str | None,
        constraint: Instance,
        read: Callable[[], Expr],
        links: tuple[str, ...],
        assumed: Iterable[Instance] = (),
    ) -> Property:
        span, premise = constraint.feature.own.extent, " and ".join(f"({text_of(each)})" for each in assumed)
        text = f"{premise} implies ({text_of(constraint)})" if premise else text_of(constraint)
        found = undecidable(name, text, span, "", links)
        try:
            formula = read()
            logic = logic_of(formula, span)
            found = replace(found, logic=logic or Logic.LTL, formula=formula if logic else always(formula, Logic.LTL))
            found = replace(found, undecidable=self._lack_in(formula))
        except InputError as failure:
            if failure.diagnostics[0].code is Code.E_LIMIT:
                raise
            self._ledger.problems.add(*(() if isinstance(failure, UnreadError) else failure.diagnostics))
            found = replace(found, undecidable=failure.diagnostics[0].message)
        return found

    def _lack_in(self, formula: Expr) -> str | None:
        for term in variables_of(formula):
            value = self._data.values.get(term)
            if value is None or self._data.attributes[term].role is not Role.INPUT:
                continue
            if not value.open:
                return never_assigned(value.holder)
            owners = takewhile(lambda each: each is not self._world.root, value.holder.lineage())
            if any(each.kind in CONDITIONS or each.kind in CASES for each in owners):
                return f"{value.holder.label} is given no value"
        return None

    def claim(self, requirement: Instance, name: str | None, claim: Claim) -> None:
        self._claim = claim
        with self._catalogue.stated_by(claim.satisfier.path):
            self._requirement(requirement, name, (), ())

    def _requirement(
        self,
        requirement: Instance,
        name: str | None,
        ids: tuple[str, ...],
        assumed: tuple[Instance, ...],
        is_checked: bool = False,
    ) -> None:
        """Each `require constraint` of a requirement whose subject is bound, and of those nested in it."""
        feature = requirement.feature
        self._ledger.take(self._world.reached(requirement), Use.REQUIREMENT)
        ids = tuple(dict.fromkeys((*ids, *filter(None, [requirement_id(feature)]))))
        assumed += tuple(filter(states_something, requirement.having(Modifier.ASSUME)))
        nested = nested_requirements(feature)
        usages = [
            each for each in requirement.usages if Modifier.ASSUME not in each.modifiers and not each.is_recursive
        ]
        demanded = [e for e in usages if e.kind in CONDITIONS and e.modifiers & _DEMANDS and e.feature not in nested]
        # Words alone leave a requirement unverified. Beside formal constraints they keep it from passing.
        sentences = list(sentences_of(feature))
        is_checked |= any(map(states_something, demanded)) or bool(sentences)
        owner = ids[-1] if ids else requirement.label
        if feature.kind in CONDITIONS and results_of(feature):  # as when its type is a constraint
            is_checked = True
            self._demand(name or owner, name or owner, requirement, ids, assumed)
        self.has_requirements |= is_checked
        for directive, text, home in sentences:
            self._sentence(directive, text, Scope(requirement, home), ids, assumed)
        for each in usages:
            if each.feature in nested or Modifier.FRAME in each.modifiers:
                self._requirement(each, name, ids, assumed, is_checked and each.feature not in nested)
            elif each in demanded and is_checked:
                self._ledger.take(each, Use.CONSTRAINT)
                qualified = name or (f"{owner}.{each.name}" if each.name else owner)
                self._demand(name or each.name or owner, qualified, each, ids, assumed)
        for each in requirement.having(Modifier.ASSUME):
            self._ledger.take(each, Use.SETTLED)
            self._of_neighbours(each, owner)
            for directive, _ in directives_in(each, "shall"):
                message = "a sentence cannot be assumed"
                self._ledger.refuse(error(Code.E_DIRECTIVE, message, directive.span, "write an 'assume constraint'"))
        for lost in feature.missing:
            is_only_an_id = isinstance(lost, terms.Reference) and len(lost.names) == 1 and not lost.lost_import
            failure = self._world.model.mistakes.missing(lost, [Kind.REQUIREMENT])
            if not isinstance(failure, UnreadError):
                self._ledger.refuse(failure)
            elif (
                not is_only_an_id or len(feature.conforms) > 1
            ):  # as in fsmc, a claim may name what only a list declares
                self._catalogue.add(undecidable(name or owner, lost.span.one_line, lost.span, str(failure), ids), owner)

    def _demand(
        self, name: str, qualified: str, constraint: Instance, ids: tuple[str, ...], assumed: tuple[Instance, ...]
    ) -> None:
        if not self._claim.is_contract:
            read = partial(self._under, assumed, constraint)
            self._catalogue.add(self._property(name, constraint, read, ids, assumed), qualified, is_required=True)
            return
        found = self._property(name, constraint, partial(self._stated, constraint), ids, assumed)
        found, premises = self._with_premises(found, assumed)
        self.contracts.add(self._claim.satisfier, found, qualified, premises)

    def _sentence(
        self, directive: Directive, text: Span, scope: Scope, ids: tuple[str, ...], assumed: tuple[Instance, ...]
    ) -> None:
        """Its names are those of its requirement, and then those of the subject."""
        subjects = (e for above in scope.instance.lineage() for e in above.having(Modifier.SUBJECT))
        inside = (each for one in subjects for each in self._world.denoted(one) if self._world.is_inside(each))
        name = PREFIXES["shall"] + UNNUMBERED
        links = (*ids, *(linked_id(each)[0] for each in scope.declaration.marks_of(directive)))
        places = [each for each in inside if each.kind in (Kind.PART, Kind.STATE)]
        siblings = [each for each in places if each.feature.identity is places[0].feature.identity]
        for place in siblings or [self._claim.satisfier]:
            found = self._sentences.property(name, text, directive.span, scope._replace(instance=place), scope)
            found, premises = self._with_premises(replace(found, requirements=links), assumed)
            if self._claim.is_contract:
                self.contracts.add(self._claim.satisfier, found, None, premises)
            else:
                self._catalogue.add(replace(found, formula=as_long_as(premises, found.formula)), is_required=True)

    def _with_premises(self, found: Property, assumed: Iterable[Instance]) -> tuple[Property, list[Expr]]:
        premises = []
        for each in assumed:
            read = self._property(None, each, partial(self._premise, each), ())
            if read.logic is Logic.CTL or read.formula.args[0].is_temporal:
                read = replace(read, undecidable="an assumption that is temporal is not read")
            premises += [] if read.undecidable else [read.formula.args[0]]
            found = replace(found, undecidable=found.undecidable or read.undecidable)
        return found, premises

    def _premise(self, assumption: Instance) -> Expr:
        return self._data.faults.as_assumed(self.condition(assumption))

    def _of_neighbours(self, assumption: Instance, owner: str) -> None:
        """What a part assumes of the inputs that its neighbours supply is for the system around it to make true."""
        part = self._claim.satisfier
        if not is_formal(assumption) or part.parent is None:
            return
        scopes = [Scope(each, body) for each in (assumption, *assumption.usages) for body in each.feature.classifiers]
        names = (
            (term, scope)
            for scope in scopes
            for term in terms.names_in(scope.declaration.value, scope.declaration.result)
        )
        named = (
            one for term, scope in names for each in self._world.find(term, scope) for one in self._world.denoted(each)
        )
        if not self.contracts.reads_only_neighbours(part, named):
            return
        name = assumption.name and assumption.feature.name
        found = self._property(name or f"{owner}.assumed", assumption, partial(self.condition, assumption), ())
        if not self.contracts.reads_the_environment(found.formula):
            self.has_requirements = True
            remark = "a part assumes this of what its neighbours supply, so it is a property of the system"
            with self._catalogue.stated_by(part.parent.path):
                self._catalogue.add(replace(found, remark=remark), f"{owner}.{name or 'assumed'}")

    def _under(self, assumed: Iterable[Instance], constraint: Instance) -> Expr:
        holds, conditions = self._stated(constraint), [self._premise(each) for each in assumed]
        if conditions and holds.is_temporal:
            raise UnreadError("an assumption on a temporal constraint", constraint.feature.own.extent)
        return node(Op.IMPLIES, node(Op.AND, *conditions), holds) if conditions else holds
