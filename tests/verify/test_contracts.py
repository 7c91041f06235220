"""Contracts: what the rest of a system sees of a part, and which proofs rest on that."""

from dataclasses import replace
from random import Random

import pytest

import statecert
from statecert.verify import running

SENSOR = """exhibit state m { entry; then Low; state Low { entry action { assign level := 1; } }
    state High { entry action { assign level := %d; } } transition first Low accept Rise then High;
    transition first High accept Fall then Low; }"""
PLANT = """package P {{ private import ScalarValues::*; item def Rise; item def Fall; item def Sample;
    part def Sensor {{ out attribute level : Integer := 1; {sensor} }}
    part def Scaler {{ in attribute level : Integer; out attribute ratio : Real := 10; {scaler} }}
    requirement def Bounded {{ subject s : Sensor;
        require constraint bounded {{ s.level >= 1 and s.level <= {most} }} }}
    requirement def Scales {{ subject s : Scaler; assume constraint inRange {{ s.level >= 1 and s.level <= 5 }}
        require constraint scaled {{ s.ratio >= 2 }} }}
    part plant {{ part sensor : Sensor; part scaler : Scaler; bind scaler.level = sensor.level;
        {mark}
        satisfy requirement b : Bounded by sensor;
        {mark}
        satisfy requirement s : Scales by scaler;
        assert constraint Enough {{ scaler.ratio >= 2 }}
        {more}
    }} }}"""
SCALER = """exhibit state m { entry; then Idle; state Idle;
    transition first Idle accept Sample do assign ratio := 10 / level then Idle; }"""


def plant(sensor=SENSOR % 3, scaler=SCALER, most=5, mark="//@fsm:contract", more="", **options):
    model = statecert.load_text(PLANT.format(sensor=sensor, scaler=scaler, most=most, mark=mark, more=more), **options)
    assert [each.message for each in model.diagnostics if each.code.is_input_error] == []
    return model


def verdicts(results):
    return {each.id: "vacuous" if each.vacuous else each.verdict.value for each in results.properties}


def test_each_part_is_verified_alone():
    model = plant()
    results = model.verify()
    assert {each.name: [one.id for one in each.properties] for each in results.systems} == {
        "plant": ["inRange", "Enough"],
        "plant (sensor alone)": ["bounded"],
        "plant (scaler alone)": ["scaled"],
    }
    assert (results.exit_code, results.diagnostics) == (0, ())
    rests_on = {each.id: each.rests_on for each in results.properties}
    assert rests_on == {
        "inRange": ("b of sensor",),
        "Enough": ("b of sensor", "s of scaler"),
        "bounded": (),
        "scaled": (),
    }
    assert "Proofs that rest on it" in model.report(results)
    assert "High" in model.export("smv")


def test_the_rest_sees_only_the_contract():
    more = "assert constraint Small { sensor.level <= 3 }"
    assert verdicts(plant(more=more).verify())["Small"] == "violated"
    assert verdicts(plant(more=more, mark="").verify())["Small"] == "proved"


def test_no_proof_rests_on_a_broken_contract():
    results = plant(SENSOR % 9).verify()
    assert verdicts(results) == {"bounded": "violated", "scaled": "proved", "inRange": "unknown", "Enough": "unknown"}
    assert results.properties[0].reason == "it follows from b of sensor, but that is violated"


def test_a_broken_assumption_is_a_violation_with_a_trace():
    own = f"{SCALER} assert constraint Own {{ ratio >= 2 }}"
    results = plant(scaler=own, most=6).verify()
    assert verdicts(results) == {
        "bounded": "proved",
        "scaled": "proved",
        "inRange": "violated",
        "Enough": "violated",
        "Own": "unknown",
    }
    assert all(each.trace for each in results.properties if each.verdict.value == "violated")
    assert verdicts(plant(SENSOR % 9, mark="").verify())["inRange"] == "violated"


def test_a_part_cannot_vouch_for_its_own_assumption():
    own = f"{SCALER} assert constraint Own {{ level >= 1 and level <= 5 }}"
    assert verdicts(plant(scaler=own, most=6).verify())["Own"] == "unknown"
    results = plant(scaler=own).verify()
    assert [each.rests_on for each in results.properties if each.id == "Own"] == [("what scaler assumes",)]


def test_a_hidden_part_may_step_while_another_is_busy():
    more = """part w { exhibit state m { entry; then A; state A; accept Fall then B; state B; then A; } }
        //@fsm:ltl G (w.B -> X w.A)"""
    (found,) = (each for each in plant(more=more).verify().properties if each.id == "LTL-01")
    assert found.trace.steps[-1].summary == "a step of the other parts"
    assert found.trace.steps[-1].inputs.keys() == {"sensor.level", "scaler.ratio"}


def test_a_part_with_no_behaviour_yet():
    results = plant(sensor="").verify()
    assert verdicts(results) == dict.fromkeys(("inRange", "Enough", "scaled"), "proved")
    assert {each.id: each.status.value for each in results.requirements} == {"b": "unverified", "s": "passed"}
    assert any("b of sensor, which has no behaviour yet" in each for each in results.properties[0].assumes)


def test_only_keeps_what_a_proof_rests_on(tmp_path):
    (tmp_path / "m.sysml").write_text(
        PLANT.format(sensor=SENSOR % 3, scaler=SCALER, most=5, mark="//@fsm:contract", more="")
    )
    assert verdicts(statecert.load(tmp_path / "m.sysml", only="Enough").verify())["Enough"] == "proved"


def test_a_contract_does_not_say_which_runs_there_are():
    found = verdicts(plant(ctl=["EF sensor.level == 5", "AG sensor.level <= 5"]).verify())
    assert (found["CTL-01"], found["CTL-02"]) == ("unknown", "proved")


def test_a_part_that_sends_stays_in_its_place():
    sensor = (SENSOR % 3).replace("accept Fall", "accept Fall do send Sample to scaler")
    text = PLANT.format(sensor="", scaler=SCALER, most=5, mark="//@fsm:contract", more="")
    model = statecert.load_text(text.replace("part sensor : Sensor;", f"part sensor : Sensor {{ {sensor} }}"))
    assert ["exchanges events" in each.message for each in model.diagnostics] == [True, True]
    assert [each.name for each in model._project.systems] == ["plant"]


LEAVES = """package P { private import ScalarValues::*; private import SI::*;
    part def Stage { in attribute x : Real; out attribute y : Real; }
    part def Relay { in attribute ask : Boolean; out attribute tell : Boolean; }
    %s }"""


def test_a_promise_ends_for_good_when_its_assumption_fails():
    text = """requirement def R { subject s : Stage; assume constraint { s.x > 0 } require constraint { s.y > 0 } }
    part top { part a : Stage;
        //@fsm:contract
        satisfy requirement r : R by a;
        //@fsm:ltl G (H a.x > 0 -> a.y > 0)
        //@fsm:ltl G (a.x > 0 -> a.y > 0)
    }"""
    assert verdicts(statecert.load_text(LEAVES % text).verify()) == {"LTL-01": "proved", "LTL-02": "violated"}


def test_two_parts_cannot_vouch_for_each_other():
    text = """requirement def R { subject s : Stage; assume constraint fed { s.x > 0 } require constraint { s.y > 0 } }
    part top { part a : Stage; part b : Stage; bind a.x = b.y; bind b.x = a.y;
        //@fsm:contract
        satisfy requirement r : R by a;
        //@fsm:contract
        satisfy requirement s : R by b;
    }"""
    assert verdicts(statecert.load_text(LEAVES % text).verify()) == {"fed": "violated"}


def test_a_contract_that_would_restrict_its_input_proves_nothing():
    text = """requirement def R { subject s : Stage; require constraint { s.y == s.x and s.y <= 5 } }
    part top { part a : Stage;
        //@fsm:contract
        satisfy requirement r : R by a;
        assert constraint Tame { a.x <= 5 }
    }"""
    results = statecert.load_text(LEAVES % text).verify()
    assert verdicts(results) == {"Tame": "unknown"}
    assert [each.code.name for each in results.diagnostics] == ["W_IMPOSSIBLE_CONTRACT"]


@pytest.mark.parametrize(("seconds", "verdict"), [(4, "proved"), (3, "violated")])
def test_sentences_as_contracts_on_two_levels(seconds, verdict):
    text = f"""requirement def Quick {{ subject r : Relay;
        //@fsm:shall whenever ask r shall within 2 seconds satisfy tell
    }}
    part def Line :> Relay {{ part a : Relay; part b : Relay; bind a.ask = ask; bind b.ask = a.tell; bind tell = b.tell;
        //@fsm:contract
        satisfy requirement first1 : Quick by a;
        //@fsm:contract
        satisfy requirement second : Quick by b;
    }}
    part top {{ part line : Line;
        //@fsm:contract
        satisfy requirement whole by line {{ subject l : Line;
            //@fsm:shall whenever l.ask l shall within {seconds} seconds satisfy l.tell
        }}
        //@fsm:ltl G (line.ask -> F[<=5 s] line.tell)
    }}"""
    found = verdicts(statecert.load_text(LEAVES % text).verify())
    assert found == {"SHALL-02": verdict, "LTL-01": "proved" if verdict == "proved" else "unknown"}


def test_a_broken_link_in_a_long_chain_is_found():
    claims = "".join(
        f"part s{n} : Stage; bind s{n + 1}.x = s{n}.y;\n//@fsm:contract\nsatisfy requirement r{n} : R by s{n};"
        for n in range(30)
    )
    text = f"""requirement def R {{ subject s : Stage;
        assume constraint fed {{ s.x > 0 }} require constraint {{ s.y > 0 }} }}
    part top {{ {claims} part s30 : Stage; assert constraint First {{ s3.y > 0 or s3.y <= 0 }} }}"""
    assert verdicts(statecert.load_text(LEAVES % text).verify(explain=False)) == {"fed": "violated", "First": "proved"}


def random_pair(seed, mark):
    """Two machines that read each other's flags, each with a random contract."""
    random = Random(seed)
    shapes = (
        "{c} shall always satisfy {o} | {i}",
        "upon {i} {c} shall eventually satisfy {o}",
        "{c} shall eventually satisfy !{o}",
    )
    shapes += (
        "whenever {i} {c} shall at the next timepoint satisfy {o}",
        "whenever {o} {c} shall until {i} satisfy {o}",
    )
    claims = (
        "G (a.o -> X b.o)",
        "G (a.o -> F b.o)",
        "G (a.o -> (a.o W b.o))",
        "G F (a.o == b.o)",
        "G (c.Busy -> X c.Idle)",
    )

    def part(name):
        triggers = ("if i", "if not i", "accept when i", f"accept Go{name}", "accept after 1 [s]")
        up, down = random.choice(triggers), random.choice(triggers)
        return f"""part {name} {{ in attribute i : Boolean; out attribute o : Boolean := false;
            exhibit state m {{ entry; then Lo; state Lo {{ entry action {{ assign o := false; }} }}
                state Hi {{ entry action {{ assign o := true; }} }}
                transition first Lo {up} then Hi; transition first Hi {down} then Lo; }} }}
        {mark}
        satisfy requirement r{name} by {name} {{
            //@fsm:shall {random.choice(shapes).format(c=name, i="i", o="o")}
        }}"""

    return f"""package P {{ private import ScalarValues::*; private import SI::*;
    item def Goa; item def Gob; item def Poke;
    part top {{ {part("a")} {part("b")} bind a.i = b.o; bind b.i = a.o;
        part c {{ exhibit state m {{ entry; then Idle; state Idle; accept Poke then Busy; state Busy; then Idle; }} }}
        {"".join(f"//@fsm:ltl {each}{chr(10)}" for each in claims)}
    }} }}"""


def test_what_the_pieces_prove_holds_of_the_whole():
    proved = 0
    for seed in range(12):
        pieces, whole = (
            statecert.load_text(random_pair(seed, each)).verify(explain=False) for each in ("//@fsm:contract", "")
        )
        truth = {each.id: each.verdict.value for each in whole.properties}
        assert len(pieces.systems) == 3 and set(verdicts(pieces)) == set(truth)
        for each in (each for each in pieces.properties if each.verdict.value == "proved"):
            proved += 1
            assert truth[each.id] != "violated", (seed, each.id)
    assert proved > 3


COPIER = """package P {{ private import ScalarValues::*; item def E;
    part def V {{ in attribute i : Integer; out attribute o : Integer := 0;
        exhibit state m {{ entry; then A; state A; accept E do assign o := i then A; }} }}
    requirement def R {{ subject v : V; {assumed} require constraint g {{ v.o <= 5 }} }}
    requirement def Q {{ subject v : V; require constraint h {{ v.o <= 7 }} }}
    part s {{ part v : V;
        //@fsm:contract
        satisfy requirement r : R by v;
        {more}
    }} }}"""


def test_ctl_gains_nothing_from_an_assumption_by_way_of_a_contract():
    model = statecert.load_text(COPIER.format(assumed="", more="//@fsm:assume G v.i <= 5\n//@fsm:ctl AG v.o <= 5"))
    assert verdicts(model.verify()) == {"g": "proved", "CTL-01": "unknown"}


def test_what_a_contract_assumes_excuses_no_other_requirement():
    text = COPIER.format(assumed="assume constraint { v.i <= 5 }", more="satisfy requirement q : Q by v;")
    assert verdicts(statecert.load_text(text).verify()) == {"g": "proved", "h": "violated"}


@pytest.mark.parametrize("stated", ["assume F v.o == w.o + 3", "fair v.o == w.o + 3"])
def test_an_assumption_that_only_the_halves_can_meet_proves_nothing(stated):
    more = f"part w : V;\n//@fsm:{stated}\n//@fsm:ltl F v.o < 0"
    text = COPIER.format(assumed="", more=more).replace("o := i", "o := 1")
    assert verdicts(statecert.load_text(text).verify())["LTL-01"] == "unknown"


@pytest.mark.parametrize("loop", ["if o == 0", "accept after 0 [ms]"])
def test_a_hidden_part_that_stops_time_spoils_deadlines(loop):
    more = """part w { exhibit state n { entry; then A; state A; accept after 5 [ms] then B; state B; } }
        //@fsm:ltl F[<=5 ms] w.B"""
    text = COPIER.format(assumed="", more=more).replace("accept E do assign o := i", f"transition first A {loop}")
    assert verdicts(statecert.load_text(text).verify())["LTL-01"] == "unknown"


def test_what_a_contract_assumes_excuses_no_listed_sentence(tmp_path):
    (tmp_path / "m.sysml").write_text(COPIER.format(assumed="assume constraint { v.i <= 5 }", more=""))
    (tmp_path / "r.csv").write_text("ID,Text,FRETish\nR1,x,the v shall always satisfy o <= 7\n")
    model = statecert.load(tmp_path / "m.sysml", requirements=[tmp_path / "r.csv"])
    assert verdicts(model.verify()) == {"g": "proved", "R1": "violated"}


@pytest.mark.parametrize("undecided", [["s (v alone)"], ["s (v alone)", "s"]])
def test_a_deadline_needs_the_checks_of_the_hidden_part(monkeypatch, undecided):
    across = running.across_contracts

    def cut_short(systems, results):
        return across(systems, [replace(each, checks_decided=each.name not in undecided) for each in results])

    more = """part w { exhibit state n { entry; then A; state A; accept after 5 [ms] then B; state B; } }
        //@fsm:ltl F[<=5 ms] w.B"""
    model = statecert.load_text(COPIER.format(assumed="", more=more).replace("o := i", "o := 1"))
    assert verdicts(model.verify()) == {"g": "proved", "LTL-01": "proved"}
    monkeypatch.setattr(running, "across_contracts", cut_short)
    assert verdicts(model.verify()) == {"g": "proved", "LTL-01": "unknown"}
