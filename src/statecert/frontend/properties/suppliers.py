"""Whether what a part assumes is for its neighbours to make true."""

from statecert.frontend.behaviour.reader import Behaviour
from statecert.frontend.expressions.reader import Expressions
from statecert.frontend.instance.reach import Reach
from statecert.frontend.instance.tree import Instance
from statecert.frontend.semantic.kinds import Kind
from statecert.model.expr import Expr, Fact, atom, atoms_of, delivery, variables_of


def is_about_neighbours(
    formula: Expr, holder: Instance, reach: Reach, behaviour: Behaviour, expressions: Expressions
) -> bool:
    """It names something that a machine outside the part assigns, sends or does."""
    part = holder if holder.kind is Kind.PART else holder.part
    if part is reach.survey.root or holder is reach.survey.root:
        return False
    values = (expressions.data.values[each] for each in variables_of(formula) if each in expressions.data.values)
    suppliers = [machine for value in values for each in value.members for machine in reach.roles.writers.get(each, ())]
    named, events = set(atoms_of(formula)), expressions.events.known
    for (receiver, event), senders in behaviour.routing.senders.items():
        paths = [events[key].path for key in event.keys if key in events]
        if any(atom(Fact.DELIVERED, path) in named or delivery(receiver.path, path) in named for path in paths):
            suppliers += senders
    paths = [each.name for each in named]
    for atoms in (behaviour.states, behaviour.transitions):
        suppliers += [each for each, meaning in atoms.items() if meaning.name in paths]
    return any(not each.is_in(part) for each in suppliers)
