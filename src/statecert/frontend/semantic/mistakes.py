"""What to say of a name that does not resolve."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from statecert.base.diagnostics import Code, Diagnostic, InputError, did_you_mean, error
from statecert.base.spelling import is_near_miss, shortenings
from statecert.frontend.library import Entry
from statecert.frontend.problems import UnreadError
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import Kind
from statecert.frontend.semantic.scopes import Scopes

_SCALARS = ("Boolean", "Integer", "Natural", "Positive", "Real", "String")


class Mistakes:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._missing: dict[tuple[object, ...], InputError] = {}
        self._spellings: dict[Declaration, dict[str, list[Declaration]]] = {}

    def near_miss(self, reference: terms.Reference, fits: Callable[[Declaration], bool]) -> InputError | None:
        """The error, if an undeclared name looks like a slip for a declared one that would fit."""
        spaces = self._scopes.spaces_around(reference.home) if not reference.path else reference.path[-1:]
        keys = list(shortenings(reference.names[len(reference.path)]))
        for space in (each for each in spaces if isinstance(each, Declaration)):
            if space not in self._spellings:
                self._spellings[space] = spellings = defaultdict[str, list[Declaration]](list)
                for member in (each for each in space.members if each.name):
                    for key in shortenings(member.label):
                        spellings[key].append(member)
            for member in (each for key in keys for each in self._spellings[space].get(key, ())):
                if fits(member) and member.name != reference.name and not _holds(member, reference):
                    message = f"unknown name '{reference.names[len(reference.path)]}'"
                    return error(Code.E_UNKNOWN_NAME, message, reference.span, f"did you mean '{member.name}'?")
        return None

    def unknown(self, reference: terms.Reference, what: str, also: Iterable[str] = ()) -> InputError:
        """It is unread, and no error, where something that is not found could have declared it."""
        if reference.rivals:
            return ambiguous(reference)
        if isinstance(reference.target, Entry):
            return UnreadError(f"the library's {reference.target.path} as {what}", reference.span)
        if reference.target:
            return error(
                Code.E_TYPE, f"expected {what}, found the {reference.target.kind} {reference.name}", reference.span
            )
        name, owner = reference.names[len(reference.path)], reference.path[-1] if reference.path else None
        if owner is None and (link := reference.lost_import):
            advice = f"'{link.extent.one_line}' at {link.span.place} finds nothing; give its folder with -I"
            return UnreadError(f"the name '{name}', which is not found,", reference.span, advice)
        if isinstance(owner, Entry):
            known: Iterable[str] = owner.member_names()
        else:
            spaces = [owner] if owner else self._scopes.spaces_around(reference.home)
            known = (each for space in spaces for each in space.by_name)
        where = f" in {reference.names[len(reference.path) - 1]}" if owner else ""
        hint = did_you_mean(name, (*also, *known))
        return error(Code.E_UNKNOWN_NAME, f"unknown name '{name}'{where}: expected {what}", reference.span, hint)

    def missing(self, general: terms.Named, kinds: Collection[Kind]) -> InputError:
        """For a type, or another general, that is not found."""
        if (key := (general.span, *kinds)) not in self._missing:
            self._missing[key] = self._why_missing(general, kinds)
        return self._missing[key]

    def _why_missing(self, general: terms.Named, kinds: Collection[Kind]) -> InputError:
        if general.rivals:
            return ambiguous(general)
        if isinstance(general, terms.Reference):
            if slip := self.near_miss(general, lambda each: each.kind in kinds):
                return slip
            scalar = next(
                (each for each in _SCALARS if Kind.ATTRIBUTE in kinds and is_near_miss(general.name, each)), None
            )
            if scalar:
                return error(
                    Code.E_UNKNOWN_NAME, f"unknown name '{general.name}'", general.span, f"did you mean '{scalar}'?"
                )
        return UnreadError(f"'{general.span.one_line}', which is not found,", general.span, "give its folder with -I")


def not_inherited(redefined: terms.Named, owner: Feature) -> InputError:
    """For a value that is given to something which the owner does not inherit."""
    if redefined.rivals:
        return ambiguous(redefined)
    for name in owner.by_name if redefined.target is None and not owner.missing else ():
        if is_near_miss(redefined.name, name):
            message = f"{owner.label} inherits no '{redefined.name}' to redefine"
            return error(Code.E_UNKNOWN_NAME, message, redefined.span, f"did you mean '{name}'?")
    what = f"redefining {redefined.name}, which {owner.label} does not inherit,"
    return UnreadError(what, redefined.span, f"write 'assign {redefined.name} := ...' in an action")


def ambiguous(name: terms.Named) -> InputError:
    notes = tuple(f"{each.qualified_name} is declared at {each.span.place}" for each in name.rivals)
    return InputError(Diagnostic(Code.E_AMBIGUOUS_NAME, f"'{name.span.one_line}' is ambiguous", name.span, notes))


def _holds(member: Declaration, reference: terms.Reference) -> bool:
    """`part engine : Engine` is no slip for itself."""
    return (
        member.extent.source is reference.span.source
        and member.extent.start <= reference.span.start < member.extent.end
    )
