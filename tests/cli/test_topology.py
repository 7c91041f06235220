"""`--topology`, from the text of a model to the terminal, the JSON and the report."""

import json

import jsonschema
import pytest

import statecert
from statecert.cli.main import main
from support.charts import EXAMPLES

UNITS = """
item def Go;
part def U { port p; port q; attribute x : ScalarValues::Integer; }
part def Idle :> U { exhibit state s { entry; then a; state a; transition first a accept Go then a; } }
"""
MACHINE = "exhibit state s {{ entry; then z; state z; transition first z accept Go do send Go {} then z; }}"
ABC = "part a : U; part b : U; part c : U;"
ECU = "part ecu { port p; part cpu : U; part io : U; connect cpu.q to io.q; %s } part m : U;"


def graph_of(body, **options):
    model = statecert.load_text(f"{UNITS} part sys {{ {body} }}", topology=True, **options)
    assert not [each for each in model.diagnostics if each.code.is_input_error]
    return next(each for each in model.topologies if each.system.startswith("sys"))


def links(found):
    return sorted("-".join(each.parts) for each in found)


@pytest.mark.parametrize(
    ("body", "connections", "bridges", "cut_parts"),
    [
        (f"{ABC} connect a to b; interface b.p to c.p;", "a-b b-c", "a-b b-c", "b"),
        (f"{ABC} connect a.p to b.p; connect a.q to b.q; bind b.x = c.x;", "a-b a-b b-c", "b-c", "b"),
        (
            f"{ABC} connect a.p to b.p; flow a.p to b.p; flow a.x to b.x; message from c to b;",
            "a-b b-c",
            "a-b b-c",
            "b",
        ),
        (f"{ABC} flow a.p to b.p; flow b.p to a.p; flow b.q to c.q; flow c.p to b.p;", "a-b b-c b-c", "a-b", "b"),
        (f"{ABC} connect (a.p, b.p, c.p);", "a-b-c", "a-b-c", ""),
        (f"{ABC} connection twice[2] connect a to b;", "a-b a-b", "", ""),
        (f"part a : U; part b {{ {MACHINE.replace('do send Go {}', 'if a.x > 0').format()} }}", "a-b", "a-b", ""),
        ("part a : Idle; part b : Idle;\n//@fsm:sync Go\n", "a-b", "a-b", ""),
        ("part a : U; part b { in attribute y = a.x; }", "a-b", "a-b", ""),
        (f"part a {{ {MACHINE.format('to b')} }} part b {{ {MACHINE.format('to a')} }}", "a-b", "a-b", ""),
        (f"part a : Idle; {MACHINE.format('to a')}", "a-sys", "a-sys", ""),
        (f"part a : Idle; port p; connect p to a.p; {MACHINE.format('via p')}", "a-sys", "a-sys", ""),
        ("part a : U; part b : U; port p; bind p = a.p; bind p = b.p;", "", "", ""),
        (
            ECU % "bind p = io.p;" + "connect ecu.p to m.p;",
            "ecu.cpu-ecu.io ecu.io-m",
            "ecu.cpu-ecu.io ecu.io-m",
            "ecu.io",
        ),
        (
            ECU % "connect p to io.p; connect p to cpu.p;" + "connect ecu.p to m.p;",
            "ecu.cpu-ecu.io ecu.cpu-ecu.io-m",
            "ecu.cpu-ecu.io-m",
            "",
        ),
        (ECU % "" + "connect ecu.p to m.p;", "ecu-m", "ecu-m", ""),
        ("part h : U; part w[2] : U; connect h.p to w.p;", "h-w[1] h-w[2]", "h-w[1] h-w[2]", "h"),
        (f"part w[2] : Idle; {MACHINE.format('to w#(2)')}", "sys-w[2]", "sys-w[2]", ""),
        (
            "part a { out attribute y; } part b { in attribute y; } attribute v; bind v = a.y; bind v = b.y;",
            "a-b",
            "a-b",
            "",
        ),
    ],
)
def test_what_joins_parts(body, connections, bridges, cut_parts):
    found = graph_of(body)
    assert (links(found.connections), links(found.bridges)) == (connections.split(), bridges.split())
    assert (list(found.cut_parts), found.left_out) == (cut_parts.split(), ())


def test_each_configuration_has_its_own_graph():
    text = f"{UNITS} part sys {{ part h : U; part w[1..2] : Idle; connect h.p to w.p; }}"
    assert [len(each.parts) for each in statecert.load_text(text, topology=True).topologies] == [2, 3]


def test_a_configuration_that_is_taken_for_granted_is_named():
    assert "2 w" in graph_of("part h : U; part w[2..4] : U; connect h.p to w.p;").notes[0]


def test_top_picks_a_nested_assembly():
    model = statecert.load_text(f"{UNITS} part sys {{ {ECU % ''} }}", topology=True, top="ecu")
    assert [(each.system, each.parts) for each in model.topologies] == [("ecu", ("cpu", "io"))]


@pytest.mark.parametrize(
    "lost",
    [
        "connect b.p to d.p;",
        "connect [0..1] b to c;",
        "part v[2] : U; part w[2] : U; connect [1] v to [1] w;",
        "part d : Library::Missing;",
    ],
)
def test_what_is_not_read_is_listed_and_is_no_pass(lost):
    model = statecert.load_text(f"{UNITS} part sys {{ {ABC} connect a to b; {lost} }}", topology=True, top="sys")
    assert len(model.topologies[0].left_out) == 1
    assert model.verify().exit_code in (2, 3)


def test_it_changes_no_verdict_and_fits_the_schema(tmp_path, capsys):
    model, results, page = (tmp_path / each for each in ("m.sysml", "r.json", "r.html"))
    model.write_text(f"{UNITS} part live {{ part i : Idle; }} part sys {{ {ABC} part '<b>' : U; connect a to '<b>'; }}")
    assert main(["-i", str(model), "--topology", "--json", str(results), "--report", str(page)]) == 0
    assert "Split already" in capsys.readouterr().out
    written = json.loads(results.read_text())
    jsonschema.validate(written, json.loads((EXAMPLES.parent / "reports" / "results.schema.json").read_text()))
    live, bare = written["systems"]
    assert live.pop("topology")["parts"] == ["i"]
    assert [live] == json.loads(statecert.load(model).verify().to_json())["systems"]
    assert (bare["topology"]["bridges"], bare["topology"]["edge_connectivity"]) == ([["'<b>'", "a"]], 0)
    assert "The parts of sys" in page.read_text()
    assert "'<b>'" not in page.read_text()


@pytest.mark.parametrize("flags", ["--export smv", "--ltl a", "--req-audit", "--min-mutation-score 50"])
def test_what_needs_behaviour_does_not_pass_on_an_assembly(flags, tmp_path, capsys):
    (model := tmp_path / "m.sysml").write_text("part sys { part a; part b; }")
    assert main(["-i", str(model), "--topology", *flags.split()]) == 2
    assert "no state machine" in capsys.readouterr().err
