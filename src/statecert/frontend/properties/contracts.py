"""The requirements that `@fsm:contract` makes the only view of a part, and what parts assume of their neighbours."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from statecert.frontend.expressions.data import Data
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.properties.catalogue import Catalogue
from statecert.frontend.semantic.kinds import DATA, Modifier
from statecert.model.build import substitute
from statecert.model.contracts import Contract, as_long_as
from statecert.model.expr import FALSE, Expr, durations_in, variables_of
from statecert.model.system import Assumption, Logic, Property


class Claim(NamedTuple):
    satisfier: Instance
    is_contract: bool = False


class _Demand(NamedTuple):
    part: Instance
    found: Property  # without its premises
    qualified: str | None
    premises: tuple[Expr, ...]


class Contracts:
    def __init__(self, reach: Reach, data: Data, catalogue: Catalogue) -> None:
        self._reach, self._data, self._catalogue = reach, data, catalogue
        self._demands: list[_Demand] = []
        self.assumed: list[Assumption] = []  # of the parts that have nothing inside yet
        self.to_prove: list[Contract] = []  # of the others

    def add(self, part: Instance, found: Property, qualified: str | None, premises: Sequence[Expr]) -> None:
        self._demands.append(_Demand(part, found, qualified, tuple(premises)))

    def finish(self) -> None:
        """One that cannot be assumed is a property like any other."""
        survey = self._reach.survey
        around_others = {above for each in self._demands for above in list(each.part.lineage())[1:]}
        for part, found, qualified, premises in self._demands:
            name = f"{found.requirements[0] if found.requirements else found.id} of {self._name_of(part)}"
            contract = Contract(name, part.path, found.text, found.span, premises, found.formula)
            is_usable = found.logic is Logic.LTL and all(each >= 0 for each in durations_in(found.formula))
            has_inside = survey.machines_in(part) or part in around_others
            outputs = frozenset(each for each in variables_of(found.formula) if self._is_set_by(part, each))
            if is_usable and outputs and not has_inside and not found.undecidable:
                # It promises the true values. A fault on one of them must not count as breaking an assumption.
                absent = dict.fromkeys(self._data.faults.on_supplies(outputs), FALSE)
                promise = substitute(found.formula, absent) if absent else found.formula
                contract = contract._replace(outputs=outputs, promise=promise)
                self.assumed.append(Assumption(contract.formula, found.text, found.span, contract))
                continue
            if is_usable and has_inside and part is not survey.root:
                self.to_prove.append(contract._replace(proved_in=part.path))
            if premises and found.logic is Logic.CTL:
                found = replace(found, undecidable="an assumption on a constraint in CTL is not read")
            formula = as_long_as(premises, found.formula) if found.logic is Logic.LTL else found.formula
            with self._catalogue.stated_by(part.path):
                self._catalogue.add(replace(found, formula=formula), qualified)

    def _name_of(self, part: Instance) -> str:
        return part.path.removeprefix(f"{self._reach.survey.root.path}.")

    def _is_set_by(self, part: Instance, term: Expr) -> bool:
        value = self._data.values.get(term)
        if value is None or self._reach.roles.is_written(value.holder):  # no contract binds a neighbour's action
            return False
        return any(each.is_in(part) and each.facing is not Modifier.IN for each in value.open)

    def reads_only_neighbours(self, part: Instance, named: Iterable[Instance]) -> bool:
        """Whether, of the part's values, these are only inputs that something else in the system supplies."""
        roles, root = self._reach.roles, self._reach.survey.root
        own = [each for each in named if each.kind in DATA and each is not part and each.is_in(part)]
        leaves = [each for each in own if self._reach.world.types.scalar(each.feature)]

        def is_supplied(inlet: Instance) -> bool:
            value = roles.of(inlet)
            writers = [machine for each in value.members for machine in roles.writers.get(each, ())]
            is_from_outside = any(each.facing is not Modifier.OUT or each.holder is root for each in value.open)
            return not is_from_outside and not any(each.is_in(part) for each in (*value.open, *writers))

        inlets = [each for each in leaves if each.facing is Modifier.IN]
        others = (roles.of(each) for each in leaves if each not in inlets)
        is_rest_constant = all(each.given and not each.open and not roles.is_written(each.holder) for each in others)
        return part is not root and bool(inlets) and all(map(is_supplied, inlets)) and is_rest_constant

    def reads_the_environment(self, condition: Expr) -> bool:
        values = (self._data.values[each] for each in variables_of(condition) if each in self._data.values)
        return any(each.facing is not Modifier.OUT for value in values for each in value.open)
