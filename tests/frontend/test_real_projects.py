"""What public projects do that once gave a crash, a refusal or a false alarm."""

import statecert

MACHINE = "state def M {{ entry; then A; state A; accept Go if {} then B; state B; accept Go then A; \n{}\n }}"
REACHES_B = "//@fsm:ctl EF B"


def codes(results):
    return [each.code.name for each in results.diagnostics]


def verdicts(model):
    return {system.name: [str(each.verdict) for each in system.properties] for system in model.verify().systems}


def test_a_dollar_in_quotes_is_a_name():
    text = "attribute '$' = 3; package P { attribute '$' = 2;" + MACHINE.format("'$' == 2 and $::'$' == 3", REACHES_B)
    assert verdicts(statecert.load_text(text + "}")) == {"M": ["proved"]}


def test_a_package_is_found_behind_a_member_of_its_name():
    text = "package Domain { part def Domain; attribute limit = 2; } package P { import Domain::*;"
    model = statecert.load_text(text + MACHINE.format("Domain::limit == 3", REACHES_B) + "}")
    assert verdicts(model) == {"M": ["violated"]}


def test_copies_of_a_package_keep_to_their_own_members_and_get_names_of_their_own(tmp_path):
    def copy(value):
        return f"package P {{ attribute on = {value}; {MACHINE.format('on', REACHES_B)} }}\n"

    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "m.sysml").write_text(copy("false"))
    (tmp_path / "m.sysml").write_text(copy("true") + copy("false"))
    expected = {
        "P::M in m.sysml (1)": ["proved"],
        "P::M in m.sysml (2)": ["violated"],
        "P::M in old/m.sysml": ["violated"],
    }
    assert verdicts(statecert.load(tmp_path)) == expected
    assert verdicts(statecert.load(tmp_path, top="P::M in m.sysml (1)")) == {"M": ["proved"]}


def test_an_optional_connection_with_no_ends_makes_no_configurations():
    text = "part def S { abstract connection links[*]; exhibit state m : M; }" + MACHINE.format("true", REACHES_B)
    assert verdicts(statecert.load_text(text)) == {"S": ["proved"]}


def test_a_guessed_start_is_no_nondeterminism():
    model = statecert.load_text("state def M { state A; accept Go then B; state B; accept Go then A; }")
    assert codes(model.verify()) == ["W_NO_INITIAL_STATE"]


def test_a_copy_of_the_standard_library_changes_nothing(tmp_path):
    (tmp_path / "SI.sysml").write_text("standard library package SI { attribute s = 60; state def Odd { state X; } }")
    timers = "state def M { entry; then A; state A; accept after 59 [s] then B; accept after 1 [min] then C;"
    (tmp_path / "m.sysml").write_text(f"import SI::*; {timers} state B; state C;\n//@fsm:ltl G !C\n }}")
    assert verdicts(statecert.load(tmp_path)) == {"M": ["proved"]}


def test_a_part_with_no_keyword_in_a_state_is_a_reference():
    text = """item def Ping;
        part def Peer { exhibit state m { entry; then A; state A; accept Ping then B; state B; accept Go then A; } }
        part def Host { exhibit state m { peer : Peer; entry; then A; state A;
            accept Go do send Ping() to peer then C; state C; accept Go then C; } }
        part pair { part far : Peer; part host : Host { exhibit m :>> m { :>> peer = far; } }
            //@fsm:ctl EF B
        }"""
    assert verdicts(statecert.load_text(text)) == {"pair": ["proved"]}


def test_valid_text_beside_a_machine_raises_no_alarm():
    text = """abstract action def Task { action parts[*] : Task :>> subactions; }
        part def Coarse { requirement range { doc /* 10 km. */ } }
        part def Long :> Coarse { requirement range :>> Coarse::range { doc /* 90 km. */ } }
        part def Rover { perform action survey : Task; exhibit state m : M; }"""
    results = statecert.load_text(text + MACHINE.format("true", REACHES_B)).verify()
    assert (results.exit_code, codes(results)) == (0, [])


def test_a_machine_is_not_an_instance_of_itself():
    text = "state def M { in x : Integer; entry; if x > 0 then A; state A; accept Go then A; }"
    assert [each.message for each in statecert.load_text(text).verify().diagnostics] == [
        "M can be entered with no branch to take."
    ]
