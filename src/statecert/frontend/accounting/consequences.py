"""What the unread clauses of a system cost it: which properties are unknown, and whether its checks are."""

from collections.abc import Mapping
from dataclasses import replace

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.frontend.instance.ledger import Gap, Ledger
from statecert.frontend.problems import UnreadError
from statecert.model.expr import Expr
from statecert.model.influence import Influence
from statecert.model.system import Property, System, Unread


def with_consequences(system: System, ledger: Ledger, on_values: Mapping[Expr, list[Gap]]) -> System:
    """`on_values` has the gaps that could change each attribute."""
    influence = Influence(system) if on_values else None

    def gaps_in(*formulas: Expr) -> list[Gap]:
        cone = influence.cone(formulas) if influence else ()
        return [gap for term, gaps in on_values.items() if term in cone for gap in gaps]

    everywhere = [*ledger.total, *gaps_in()]
    affecting = {each: [*everywhere, *gaps_in(each.formula)] for each in system.properties}
    felt = {gap.failure for gaps in (everywhere, *affecting.values()) for gap in gaps}
    felt |= {gap.failure for gap in ledger.gaps.values() if gap.may_hold_claims}
    fatal = {gap.failure for gap in everywhere if not gap.is_doubt}
    unread: dict[Unread, None] = {}
    in_reach = (each for each in ledger.gaps.values() if each.touches is None or each.may_hold_claims)
    for gap in (*in_reach, *(gap for gaps in on_values.values() for gap in gaps)):
        if isinstance(failure := gap.failure, UnreadError):
            unread[Unread(failure.what.rstrip(","), failure.span, failure in fatal)] = None
            ledger.problems.add(_diagnostic(failure, failure in felt, gap.is_doubt))
        elif failure in felt:
            ledger.problems.refuse(failure)
    return replace(system, properties=tuple(_marked(*each) for each in affecting.items()), unread=tuple(unread))


def _diagnostic(failure: UnreadError, is_felt: bool, is_doubt: bool) -> Diagnostic:
    if not is_felt:
        return Diagnostic(
            Code.W_NO_EFFECT,
            f"{failure.what} is not read, and no verdict depends on it",
            failure.span,
            help=failure.help,
        )
    consequence = "nothing that it could affect is proved" if is_doubt else "what it could affect is unknown"
    return Diagnostic(Code.W_UNREAD, f"{failure.what} is not read, so {consequence}", failure.span, help=failure.help)


def _reason(failure: InputError) -> str:
    what, span = (failure.what, failure.span) if isinstance(failure, UnreadError) else (str(failure), None)
    return f"{what} is not read ({span.place})" if span else what


def _marked(found: Property, gaps: list[Gap]) -> Property:
    unknown = next((_reason(each.failure) for each in gaps if not each.is_doubt), None)
    doubt = next((_reason(each.failure) for each in gaps if each.is_doubt), None)
    return (
        replace(found, undecidable=unknown or found.undecidable, unprovable=doubt or found.unprovable)
        if gaps
        else found
    )
