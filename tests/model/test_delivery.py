"""The atom for the delivery of an event to one machine."""

import json
import os

import pytest

from statecert.model.expr import Fact, Op, atom, delivery, node
from support.building import built, with_property
from support.charts import findings, verdicts
from support.nusmv import require_nusmv

TWINS = """package P {
    attribute def Fail; attribute def Burn :> Fail;
    part def C { exhibit state m { entry; then Ok; state Ok; state Dead;
        transition first Ok accept Fail then Dead; transition first Dead accept Fail then Dead; } }
    part sys { part a : C; part b : C;
        //@fsm:ltl true
        //@fsm:ltl true
    }
}"""


def with_deliveries(system):
    """A delivery to `a` is followed by the death of `a`; and of `b`."""
    delivered = delivery(system.machines[0].path, next(path for path in system.event if path.endswith("Fail")))
    for position, machine in enumerate(system.machines):
        dead = atom(Fact.ACTIVE, next(each.path for each in machine.states if each.name == "Dead"))
        formula = node(Op.GLOBALLY, node(Op.IMPLIES, delivered, node(Op.NEXT, dead)))
        system = with_property(position, formula=formula)(system)
    return system


@pytest.mark.parametrize("engine", ["bdd", "induction", "nuxmv"])
def test_it_speaks_of_one_machine(engine, monkeypatch):
    if engine == "nuxmv":
        monkeypatch.setenv("PATH", str(require_nusmv().parent), prepend=os.pathsep)
    results = built(TWINS, with_deliveries).verify(engine=engine)
    assert verdicts(results) == ["proved", "violated"]
    assert findings(results) == set()


@pytest.mark.parametrize(("event", "outcome"), [("b.Fail", "conforms"), ("a.Fail", "violated"), ("a.Burn", "violated")])
def test_the_monitor_follows_it(event, outcome):
    assert built(TWINS, with_deliveries).monitor([{"event": event}]).outcome == outcome


def test_it_is_written_with_its_machine():
    model = built(TWINS, with_deliveries)
    assert 'formula="G (a.Fail -> X a_Dead)"' in model.export("sysml2")
    assert 'formula="G (a.Fail -> X a_Dead)"' in model.export("mermaid")
    assert "the step delivers P::Fail to sys.a.m" in model.export("promela")
    assert "the step delivers P::Fail to sys.a.m" in model.export("tla")
    assert "a.m.Fail is being delivered" in model.report(model.verify())
    implication = json.loads(model.export("json"))["properties"][0]["formula"]["args"][0]
    assert implication["args"][0] == {"fact": "delivered_to", "of": "P::Fail", "machine": "sys.a.m"}
