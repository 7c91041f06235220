"""What a unit is worth: the library's, or one that the model declares."""

from collections.abc import Callable
from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.frontend import library
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.instance.values import Written, given_to
from statecert.frontend.instance.world import World
from statecert.frontend.library import NONE, PLAIN, Entry, Unit
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration, declared
from statecert.frontend.semantic.mistakes import ambiguous
from statecert.frontend.semantic.terms import Term

_HIGHEST_POWER = 16


def _small_power(term: Term) -> int | None:
    match term:
        case terms.Unary(operator="-"):
            return -size if (size := _small_power(term.operand)) is not None else None
        case terms.Literal(value=int(size)) if size <= _HIGHEST_POWER:
            return size
    return None


def _setting(owner: Instance, name: str) -> Written | None:
    feature = owner.named(name)
    given = given_to(feature) if feature else None
    return given[:2] if given else None


class Units:
    def __init__(self, world: World, constant: Callable[[Term, Scope, str], int | Fraction]) -> None:
        self._world, self._constant = world, constant
        self._reading: list[Instance] = []

    def of(self, term: Term, scope: Scope) -> Unit:
        match term:
            case terms.Reference() | terms.Member():
                return self._named(term, scope)
            case terms.Literal(value=1):
                return PLAIN
            case terms.Literal(value=int() | Fraction() as factor) if factor > 0:
                return Unit(Fraction(factor), NONE)
            case terms.Binary(operator="*" | "/"):
                return self.of(term.left, scope).times(self.of(term.right, scope), 1 if term.operator == "*" else -1)
            case terms.Binary(operator="**") if (power := _small_power(term.right)) is not None:
                return PLAIN.times(self.of(term.left, scope), power)
        raise UnreadError(f"the unit '{term.span.one_line}'", term.span)

    def _named(self, name: terms.Named, scope: Scope) -> Unit:
        """A name that means no unit here, such as a machine `m`, is the library's, or else converts to nothing."""
        if any(map(self._is_unit, name.rivals)):
            raise ambiguous(name)
        if isinstance(name.target, Entry) and (unit := library.unit_of(name.target)):
            return unit
        if (found := declared(name)) is None or not self._is_unit(found):
            return library.unit_named(name.name) or library.base_unit(name.name)
        own = self._world.require(name, scope, "a unit")
        if own in self._reading:
            raise error(Code.E_TYPE, f"the unit {own.label} depends on itself", own.span)
        self._world.ledger.spend(name.span)
        self._reading.append(own)
        try:
            return self._defined(own) or _by_its_names(found)
        finally:
            self._reading.pop()

    def _is_unit(self, declaration: Declaration) -> bool:
        names = list(terms.names_in(declaration.value)) if not isinstance(declaration.value, terms.Quantity) else []
        is_derived = any(
            isinstance(e, terms.Named) and isinstance(e.target, Entry) and library.unit_of(e.target) for e in names
        )
        is_guessed = any(each.name.endswith("Unit") for each in self._world.model.features.of(declaration).missing)
        return not declaration.is_definition and (is_derived or is_guessed or declaration.binder.is_unit(declaration))

    def _defined(self, unit: Instance) -> Unit | None:
        if given := given_to(unit):
            return self.of(given.term, given.scope)
        if (conversion := unit.named("unitConversion")) is None:
            return None
        reference, factor = _setting(conversion, "referenceUnit"), self._factor(conversion)
        if reference is None or not factor:
            raise UnreadError("a conversion without a reference unit, and a factor or a prefix,", conversion.span)
        return self.of(*reference).times(Unit(factor, NONE))

    def _factor(self, conversion: Instance) -> Fraction | None:
        if factor := _setting(conversion, "conversionFactor"):
            return Fraction(self._constant(*factor, "a conversion factor"))
        prefix, _ = _setting(conversion, "prefix") or (None, None)
        if not isinstance(prefix, terms.Named):
            return None
        entry = prefix.target or library.anywhere(prefix.name)
        return library.prefix_of(entry) if isinstance(entry, Entry) else None


def _by_its_names(unit: Declaration) -> Unit:
    """One that is declared with no conversion is the library's only if its name and its symbol agree on that."""
    meanings = {library.unit_named(each) for each in (unit.name, unit.short_name) if each}
    if "/" in (unit.short_name or ""):  # a quotient explains itself
        meanings = meanings - {None} or meanings
    return (
        next(iter(meanings)) or library.base_unit(unit.label) if len(meanings) == 1 else library.base_unit(unit.label)
    )
