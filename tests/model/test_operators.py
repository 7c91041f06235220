"""Every operator has its meaning in every part that reads formulas."""

import pytest

from statecert.model.expr import Op, node
from support.building import built, with_property
from support.charts import findings, machine, verdicts

LAMP = machine("entry; then Off; state Off; accept Go then On; state On; accept Go then Off;", "ltl G Off", "ltl G On")


def test_no_two_rows_of_the_table_are_one():
    assert len(Op) == len(Op.__members__)


@pytest.mark.parametrize(
    ("is_turned", "verdict", "outcome"), [(False, "proved", "conforms"), (True, "violated", "violated")]
)
def test_a_conditional_between_temporal_formulas(is_turned, verdict, outcome):
    def conditional(system):
        off, on = (each.formula.args[0] for each in system.properties)
        stays = [node(Op.WEAK_UNTIL, a, b) for a, b in ((off, on), (on, off))]
        branches = [node(Op.GLOBALLY, off), stays[1]] if is_turned else stays
        formula = node(Op.GLOBALLY, node(Op.ITE, off, *branches))
        return with_property(1, formula=formula)(with_property(0, formula=formula)(system))

    model = built(LAMP, conditional)
    results = model.verify()
    assert (verdicts(results), findings(results)) == ([verdict] * 2, set())
    assert model.monitor([{"event": "Go"}]).outcome == outcome
