"""How each clause of the grammar is treated. The reader consults this table, and the manual's is made from it."""

from enum import Enum
from typing import NamedTuple

from statecert.frontend.instance.ledger import Use


class Treatment(Enum):
    INTERPRETED = "interpreted"
    INERT = "inert"
    UNREAD = "unread"


class Clause(NamedTuple):
    symbols: str  # the rules and the words of the grammar that it stands for
    written: str
    treatment: Treatment
    note: str = ""
    unread_on: tuple[Use, ...] = ()


def _rows(treatment: Treatment, *rows: tuple[str, str, str] | tuple[str, str, str, tuple[Use, ...]]) -> list[Clause]:
    return [Clause(symbols, written, treatment, *rest) for symbols, written, *rest in rows]


_S, _T, _C, _R = Use.STATE, Use.TRANSITION, Use.CONNECTOR, Use.REQUIREMENT
CLAUSES = [
    *_rows(
        Treatment.INTERPRETED,
        (
            "start element block result branch head declared short_name name chained package def",
            "packages, definitions, usages and their names",
            "",
        ),
        (
            "import imported all alias aliased for public private protected",
            "`import`, `alias`, visibility",
            "an import that finds nothing is unread where it could declare a name in use",
        ),
        ("typed_by defined by specializes subsets", "`:`, `:>`, `~`", "a type that is not found is unread"),
        ("redefines", "`:>>`", "a value for something that its owner does not inherit is unread"),
        ("references", "`::>`", ""),
        (
            "tag metadata about",
            "`#tag`, `@Metadata`",
            "our own metadata and semantic metadata are read, and the rest is inert",
        ),
        ("value default", "`=`, `:=`, `default`", "", (_S, _T, _C, _R)),
        (
            "multiplicity unbounded",
            "`[n]`, `[a..b]`",
            "each number of parts is verified, and each choice of what is optional",
            (_S, _T, Use.CONSTRAINT),
        ),
        ("in out inout", "`in`, `out`, `inout`", "", (_T, _C)),
        ("ref constant", "`ref`, `constant`", ""),
        ("variation variant", "`variation`, `variant`", "each variant is verified", (_T,)),
        ("abstract", "`abstract`", "it has no instances beside its subsets; on a connector it is unread"),
        ("part item occurrence port attribute enum", "`part`, `item`, `occurrence`, `port`, `attribute`, `enum`", ""),
        (
            "connection connect interface binding bind ends bound_ends end end_name to",
            "`connect`, `interface`, `bind`",
            "multiplicities that leave open which instances are joined are unread",
        ),
        (
            "flow message carried of from",
            "`flow`, `message`",
            "in an interaction they make a [scenario](protocols.md#scenarios); another message between parts is inert",
        ),
        (
            "state exhibit parallel entry do exit history deferral",
            "`state`, `exhibit`, `parallel`, `entry`, `do`, `exit`, history, `defer`",
            "",
        ),
        (
            "transition succession source first bare_source guard effect effect_action target then then_target else "
            "else_target terminating priority",
            "transitions and successions",
            "",
        ),
        (
            "accept bare_trigger payload when after at",
            "`accept`",
            "in an entry action, an exit action or an effect it is unread",
        ),
        ("action perform", "`action`, `perform`", "one that an attribute or a reference owns is unread"),
        ("send sent via receiver assign update expression_statement terminate", "`send`, `assign`, `terminate`", ""),
        (
            "if if_action else_if while while_action loop until for_action variable condition",
            "`if`, `while`, `loop`, `for`",
            "",
        ),
        (
            "decide merge fork join",
            "`decide`, `merge`, `fork`, `join`",
            "in an opaque action that does not loop they are inert",
        ),
        ("calc return", "`calc`", "one that sends, or assigns what is not its own, is unread"),
        ("constraint assert assume require not formula", "`constraint`, `assert`, `assume`, `require`", ""),
        (
            "requirement concern frame satisfy subject actor stakeholder verification verify objective",
            "`requirement`, `concern`, `satisfy`, `verification`",
            "",
        ),
        (
            "literal true false duration quantity bracketed unary chain operand conditional call argument construction "
            "access member index sequence null query body_expression and or xor implies",
            "literals, names, units, operators, calls, `new`, sequences, `->`, `.?`",
            "",
        ),
    ),
    *_rows(
        Treatment.INERT,
        ("doc comment locale text", "`doc`, `comment`", "a requirement's `doc` is its text"),
        ("standard library", "`library`", "an installed copy of the standard library is passed over"),
        (
            "view viewpoint rendering render expose filter",
            "views, and filters on imports",
            "a name that a filter may or may not let through is ambiguous if it hides another",
        ),
        ("allocation allocate dependency dependency_ends", "`allocate`, `dependency`", ""),
        ("case analysis use include", "analyses and use cases", ""),
        (
            "derived individual event ordered nonunique crossing crosses",
            "`derived`, `individual`, `event`, `ordered`, `nonunique`, `crosses`",
            "",
        ),
    ),
    *_rows(
        Treatment.UNREAD,
        (
            "language rep",
            "`language`, `rep`",
            "on an attribute, or beside an expression, it is inert",
            (Use.PART, _S, _T, _C),
        ),
        (
            "snapshot timeslice",
            "`snapshot`, `timeslice`",
            "where it gives a value, asserts something, or has an action with an effect or a connector of its own",
        ),
        ("classification istype hastype as meta", "casts and type tests", ""),
    ),
]
UNREAD_ON = {symbol: each.unread_on for each in CLAUSES for symbol in each.symbols.split()}


def manual_table() -> str:
    def note(clause: Clause) -> str:
        places = " or ".join(", ".join(each.name.lower() for each in clause.unread_on).rsplit(", ", 1))
        is_exception = places and clause.treatment is not Treatment.UNREAD
        return "; ".join(filter(None, (clause.note, f"on a {places} it is unread" if is_exception else "")))

    rows = (f"| {each.written} | {each.treatment.value} | {note(each)} |".replace("|  |", "| |") for each in CLAUSES)
    return "\n".join(("| Clause | Is | But |", "|---|---|---|", *rows))
