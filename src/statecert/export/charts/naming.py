"""One distinct name for each thing in a system, so that no scope or formula can mistake it for another."""

import re
from collections import Counter
from collections.abc import Hashable

from statecert.export.identifiers import UnicodeIdentifiers
from statecert.frontend import library
from statecert.frontend.dialect.names import TYPES
from statecert.frontend.workspace.imports import is_built_in
from statecert.model.chart import Machine, Shape, State
from statecert.model.expr import Expr, Op, Sort, walk
from statecert.model.statements import read_by
from statecert.model.system import Role, System
from statecert.syntax.parser import GRAMMAR
from statecert.syntax.tables import load_tables

# No quotes can make these ordinary: the reader, or the export itself, gives them a meaning.
_SPECIAL = frozenset(
    """done start initial terminate self this that state otherwise result payload cmd event msg H history
    deep_history Statecert Choice Junction Priority Deferred OnlyAtStart TemporalProperty DurationOf anytime""".split()
)
_FORMULA_WORDS = frozenset("G F X U W R AG AF AX EG EF EX AU EU AND OR NOT TRUE FALSE True False".split())
_DIALECT_WORDS = frozenset(
    """on every priority prio defer new typed property deep shallow var choice signal struct datatype readonly raise
    stay""".split()
)
_DIAGRAM_WORDS = re.compile(
    r"""state(diagram.*)? | note | class(def)? | style | click | href | default | direction | scale | hide | show
    | title | as | end(note|state)? | root | acc(title|descr) | skin(param)? | caption | header | footer | legend
    | mainframe | remove | restore | begin | left | right | center | at | (after|every|when)(_\d.*)?
    | (on)?(entry|exit|do)""",
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPES = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", "\\": "\\", "'": "'", '"': '"'}


def escaped(text: str) -> str:
    return "".join(f"\\{_ESCAPES[each]}" if each in _ESCAPES else each for each in text)


def is_keyword(name: str) -> bool:
    return name in load_tables(GRAMMAR).terminals or name in _DIALECT_WORDS


def quoted(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and not is_keyword(name) and name not in _FORMULA_WORDS
    return name if is_plain else f"'{escaped(name)}'"


def is_drawn(state: State) -> bool:
    """The others are ends, the top, and the region that the model makes up around a state that terminates."""
    return state.shape not in (Shape.DONE, Shape.TERMINATED) and not (state.is_implicit and state.children)


def _is_special(name: str) -> bool:
    return name in _SPECIAL or name in TYPES or is_built_in(name) or bool(library.entry("ScalarValues").member(name))


def _is_reserved(name: str) -> bool:
    return _is_special(name) or is_keyword(name) or name in _FORMULA_WORDS or bool(_DIAGRAM_WORDS.fullmatch(name))


def _needs_a_change(name: str) -> bool:
    return _is_reserved(name) or not name.isidentifier() or not name.isascii()


def _pieces(path: str) -> list[str]:
    found = re.findall(r"'((?:[^'\\]|\\.)*)'|([^.:'#]+)", path)
    return [re.sub(r"\\(.)", r"\1", inner) or plain for inner, plain in found] or [path]


def sorts_of(system: System) -> list[Sort]:
    """The enumerations in use, in a repeatable order."""
    roots = [each.term for each in system.attributes] + [field for event in system.events for field in event.fields]
    roots += [part for each in system.transition.values() for part in (each.guard, each.condition)]
    roots += [part for statement in system.statements() for part in read_by(statement)] + system.formulas
    return list(dict.fromkeys(part.sort for part in walk(roots) if part.sort.literals and part.op is not Op.ATOM))


class Naming:
    """With `plain`, names are identifiers. Without, they are the model's own, quoted as in SysML."""

    def __init__(self, system: System, plain: bool) -> None:
        self.plain, self._identifiers = plain, UnicodeIdentifiers(_is_reserved)
        self._taken: set[str] = set()
        self._given: dict[Hashable, str] = {}
        wishes: list[tuple[Hashable, list[str]]] = []
        for machine in system.machines:
            for state, line in machine.lineage.items():
                if is_drawn(state):
                    above = [each.name for each in line[2:] if is_drawn(each)]
                    wishes.append((state, [self._machine_name(system, machine), *above]))
        wishes += [(event, [*_pieces(event.path)[:-1], event.name]) for event in system.events]
        wishes += [
            (each.term, _pieces(each.term.name)) for each in system.attributes if each.role is not Role.TEMPORARY
        ]
        wishes += [(each, [each.source.name, each.name]) for each in system.transition.values() if each.is_named]
        wishes += [(sort, [sort.name]) for sort in sorts_of(system)]
        uses = Counter(names[-1] for _, names in wishes)
        # Names that need no change are claimed first, so that `a b` cannot take the name of `a_b`.
        for thing, names in sorted(wishes, key=lambda wish: uses[wish[1][-1]] > 1 or _needs_a_change(wish[1][-1])):
            self._given[thing] = self.claim("_".join(names[-2:]) if uses[names[-1]] > 1 else names[-1])
        self._literals = {sort: self._distinct(sort.literals) for sort in sorts_of(system)}
        fields = list(dict.fromkeys(field for event in system.events for field in event.fields))
        for field in fields:
            self.once(field, "_".join(_pieces(field.name.rpartition("#payload")[2] or "value")))

    @staticmethod
    def _machine_name(system: System, machine: Machine) -> str:
        return "_".join(_pieces(system.name)[-1:] if len(system.machines) == 1 else _pieces(machine.name))

    def _distinct(self, literals: tuple[str, ...]) -> list[str]:
        identifiers = UnicodeIdentifiers(_is_reserved)
        keeps = not self.plain and len(set(literals)) == len(literals)
        return [quoted(each) if keeps else identifiers.claim(each) for each in literals]

    def claim(self, wish: str) -> str:
        if self.plain:
            self._taken.add(name := self._identifiers.claim(wish))
            return name
        name, number = f"{wish}_" if _is_special(wish) else wish, 1
        while name in self._taken:
            number += 1
            name = f"{wish}_{number}"
        self._taken.add(name)
        return quoted(name)

    def once(self, thing: Hashable, wish: str) -> str:
        if thing not in self._given:
            self._given[thing] = self.claim(wish)
        return self._given[thing]

    def is_given(self, name: str) -> bool:
        return name in self._taken

    def __getitem__(self, thing: Hashable) -> str:
        return self._given[thing]

    def variable(self, term: Expr) -> str:
        return self.once(term, re.split("[@#]", term.name.rpartition(".")[2])[0].strip("'") or "local")

    def literal(self, sort: Sort, position: int) -> str:
        return self._literals[sort][position]
