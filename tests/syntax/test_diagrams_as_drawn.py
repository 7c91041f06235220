"""Diagrams that were drawn for people, with prose, code and undeclared names in them."""

import pytest

import statecert
from support.diagrams import both, errors, mermaid, plantuml, verdicts

COUNTER = "%% @fsm:var name=n type=int32 init=0\n[*] --> A\n"


def holds(body, *formulas):
    """The verdict of each formula, which is the same in both notations."""
    stated = "".join(f"\n%% @fsm:{'ctl' if 'E' in each.split()[0] else 'ltl'} {each}" for each in formulas)
    found = [[str(e.verdict) for e in m.verify(explain=False).properties if "TL-" in e.id] for m in both(body + stated)]
    assert found[0] == found[1] and all(errors(each) == [] for each in both(body + stated))
    return found[0]


def warnings(model):
    return [each.message for each in model.diagnostics if each.code.name == "W_FREE_NAME"]


def system_of(model):
    assert errors(model) == []
    (system,) = model._project.systems
    return system


def states_of(text):
    paths = system_of(statecert.load_text(plantuml(text), name="m.puml")).state
    return {path.partition(".")[2] for path in paths if "(" not in path} - {""}


@pytest.mark.parametrize(
    ("label", "is_doubtful"),
    [
        ("user enters amount >= 5 EUR", True),
        ("declined (no funds/expired card, timeout)", False),
        ("stock = 0", True),
        ("check & retry", False),
        ("Go [x", True),
        ("Go (level > 3)", True),
        ("Go unless ready", True),
        ("after 500", True),
        ("after 3 retries", True),
        ("after payment", True),
        ("after 5 s or more", True),
        ("after 5 s, if idle", True),
        ("after 5 s or 10 s", True),
        ("POST /orders/cancel", False),
        ("/api/session answers", False),
        ("I/O error", False),
        ("Send via MQTT", False),
    ],
)
def test_prose_on_an_arrow_is_an_event_named_by_its_words(label, is_doubtful):
    body = f"[*] --> A\nA --> B : {label}\nA --> C : Stop"
    assert holds(body, f"G (A && '{label}' -> X B)", "G !B", "G !C") == ["proved", "violated", "violated"]
    assert all(bool(warnings(each)) == is_doubtful for each in both(body))


@pytest.mark.parametrize(
    "line",
    [
        "waits, with I/O switched off - low power",
        "spinner=true (shown in the header)",
        "Motor on / LED off",
        "read/write mode",
        "[see the manual]",
        "comment / n is not used here",
        '"n counts the coins"',
        "do not open",
    ],
)
def test_a_description_adds_nothing(line):
    for model, plain in zip(both(f"{COUNTER}A : {line}"), both(COUNTER), strict=True):
        assert system_of(model).transition.keys() == system_of(plain).transition.keys()


@pytest.mark.parametrize(
    "line",
    [
        "A --> B : n = 3",
        "A --> B : Go (n > 3)",
        "A --> B : Go if n is big",
        "A --> B : Go [n is not big]",
        "A --> B : Go [n > 3",
        "A --> B : Go [n is big]",
        "A --> B : set n to zero",
        "A --> B : Go / --n",
        "A --> B : Go / send Go now to self",
        "A --> B : Go / raise Go",
        "A : n = n + 1",
        "A : n is reset",
        "A : entry send Go to self",
        "A : entry / beep\\nn++",
    ],
)
def test_text_that_names_what_is_declared_is_no_prose(line):
    for model in both(COUNTER + line):
        assert errors(model) == [("E_SYNTAX", 4)]


@pytest.mark.parametrize("label", ["Go [cuont > 1]", "Go / cuont = 1", "Go [odd(count)]", "Go / send Go to slef"])
def test_a_slip_is_no_new_name(label):
    for model in both(f"%% @fsm:var name=count type=int32 init=0\n[*] --> A\nA --> B : {label}"):
        assert model.verify().exit_code in (2, 3) and warnings(model) == []


@pytest.mark.parametrize(
    "line",
    [
        "Internal: Tick [n < 1] / n++",
        "internal : Tick [n < 1] / { n = n + 1 }",
        "event Tick [n < 1] / n++",
        "Tick[n<1]/n++",
        "after 2 [s] / n = 1",
        "every(2 s), Tick [n < 1] / n++",
        "when (n < 1) / n++",
        "enter / n = 1",
        "onEntry: n = 1",
        "entry [n == 0] / n = 1",
        "entry / {\\n beep(),\\n n = 1\\n}\\nwaits for a coin",
        'entry / log("a\\nb"), n = 1',
    ],
)
def test_behaviour_in_a_state_as_tools_write_it(line):
    assert holds(f"{COUNTER}A : {line}", "G n <= 1", "G n == 0") == ["proved", "violated"]


def test_a_line_with_an_event_of_the_diagram_takes_that_event():
    body = "[*] --> P\nstate P {\n[*] --> A\n}\nP --> B : key pressed\nA : key pressed / beep"
    assert holds(body, "G !B") == ["proved"]
    assert holds(f"{COUNTER}A : Enter / n = 1\nB --> A : Enter", "n == 0 W Enter", "G n == 0") == ["proved", "violated"]


@pytest.mark.parametrize(
    "label", ["Go [n > 0] / beep", "Go / beep [n > 0]", "Go [n > 0]\\n--\\nbeep", "Go [n > 0] / --coins, x << 1"]
)
def test_a_guard_counts_wherever_a_tool_puts_it(label):
    assert holds(f"{COUNTER}A --> B : {label}", "G !B") == ["proved"]


def test_undeclared_names_are_inputs():
    body = "[*] --> A\nA --> B : Go [gap <= MIN_GAP]\nA --> C : Go [gap > MIN_GAP && sensor.ok()]\nB --> D : [!gap]"
    formulas = ("G (A && Go && gap > MIN_GAP -> X !B)", "G !B", "G !C", "G !D", "G (B && gap != 0 -> X !D)")
    assert holds(body, *formulas) == ["proved", "violated", "violated", "violated", "proved"]
    assert [each.split()[0] for each in sorted(warnings(both(body)[0]))] == ["MIN_GAP", "gap", "sensor.ok"]
    assert holds("[*] --> A\nA --> B : Go [x > 1 && x < 2]", "G !B") == ["violated"]


@pytest.mark.parametrize("guard", ["door is not open", "a % 2 == 1", "a / b > 1", "status == B", "B", "x == Mode::On"])
def test_any_other_guard_may_hold_or_not(guard):
    body = f"[*] --> A\nA --> B : Go [{guard}]"
    assert holds(body, "G !B", "G (A && Go -> X B)") == ["violated", "violated"]
    assert all(each.verify().exit_code == 0 for each in both(body))


@pytest.mark.parametrize("action", ["tries++", "tries = 9", "bump(tries)"])
def test_an_action_may_change_an_undeclared_name_within_its_step(action):
    body = "state C <<choice>>\n[*] --> A\nA --> C : Go [tries < 3] / {}\nC --> B : [tries >= 3]\nC --> A : else"
    assert holds(body.format(action), "G !B") == ["violated"]
    assert holds(body.format("beep"), "G !B") == ["proved"]


def test_what_another_file_declares_is_no_input(tmp_path):
    (tmp_path / "limits.sysml").write_text("attribute limit = 0;")
    (tmp_path / "m.mmd").write_text(mermaid("[*] --> A\nA --> B : Go [limit > 0]\n%% @fsm:ltl G !B"))
    assert verdicts(statecert.load(tmp_path)) == {"LTL-01": "proved"}


def test_a_slash_between_two_events_and_a_send_to_nobody_are_pointed_out():
    for model in both("[*] --> A\nA --> B : Abort/Cancel\nB --> A : Cancel / send mail to user"):
        assert ["elsewhere" in warnings(model)[0], "nothing is sent" in warnings(model)[1]] == [True, True]


@pytest.mark.parametrize("branches", [("valid", "else"), ("[valid]", "[not valid]"), ("[approved]", "[rejected]")])
def test_a_choice_in_words_takes_some_branch(branches):
    body = "state C <<choice>>\n[*] --> A\nA --> C : Go\nC --> B : {}\nC --> D : {}".format(*branches)
    assert holds(body, "G (A && Go -> X (B || D))", "G !B", "G !D") == ["proved", "violated", "violated"]


@pytest.mark.parametrize("label", ["Go / [ready] start", "Go [ready] / start [armed]"])
def test_a_guard_does_not_pass_for_words_of_an_action(label):
    for model in both(f"[*] --> A\nA --> B : {label}"):
        assert any("has a guard where an action" in each.message for each in model.diagnostics)


@pytest.mark.parametrize(
    ("guard", "action"),
    [("queue.isEmpty()", "queue.push(x)"), ("a % 2 == 0", "a = a + 1"), ("tries < 3", "incrementTries()")],
)
def test_words_may_change_a_guard_that_shares_a_name_with_them(guard, action):
    body = f"state C <<choice>>\n[*] --> A\nA --> C : Go [{guard}] / {action}\nC --> A : [{guard}]\nC --> B : [else]"
    assert holds(body, "G !B") == ["violated"]


def test_a_run_passes_through_the_points_on_a_border():
    body = """state P {\nstate way_in <<entryPoint>>\nstate way_out <<exitPoint>>\nstate Q <<sdlreceive>>\n[*] --> T
        way_in --> Q\nQ --> way_out : Stop\n}\n[*] --> A\nA --> way_in : Go\nway_out --> B"""
    assert holds(body, "G (A && Go -> X Q) && G (Q && Stop -> X B) && G !T") == ["proved"]


def test_where_a_state_starts_that_has_no_history_yet():
    body = "[*] --> Off\nOff --> On : Go\nOn --> Off : Stop\nstate On {{\n{}\nLow --> High : Up\n}}"
    formulas = ("!High W Low", "G (High -> G !Low)")
    assert holds(body.format("[*] --> [H]\n[H] --> Low"), *formulas) == ["proved", "proved"]
    assert holds(body.format("[*] --> Low\n[H] --> Low"), *formulas) == ["proved", "violated"]
    assert all(errors(each) == [("E_UNSUPPORTED", 7)] for each in both(body.format("[*] --> Low\n[H] --> High")))


def test_a_state_lies_in_the_body_that_goes_on_from_it():
    body = "[*] --> P\nstate P {\n[*] --> A\nA --> B : Go\n}\nstate Q {\n[*] --> B\n}"
    assert holds(body, "G (B -> Q)", "G !B") == ["proved", "violated"]


def test_dotted_names_nest_in_plantuml():
    assert states_of("[*] --> A.X\nstate B.Y\nX --> Y : Go\nY --> B.X : Go") == {"A", "A.X", "B", "B.X", "B.Y"}
    assert states_of("set separator none\n[*] --> A.X") == {"'A.X'"}


def test_a_hidden_arrow_places_states_and_is_no_transition():
    text = "[*] --> A\nstate P {\nX -[hidden]-> Y\n}"
    assert states_of(text) == {"A", "P", "P.X", "P.Y"}


def test_styles_and_macros_for_them_change_nothing():
    text = "!define HOT red\nskinparam state {\nBorder {\nColor HOT\n}\n}\n[*] --> A\nA#HOT -[#blue]-> B <<x>> : Go"
    assert states_of(text) == {"A", "B"}
    assert errors(statecert.load_text(plantuml(f"{text}\nB --> HOT"), name="m.puml")) == [("E_UNSUPPORTED", 10)]


def test_two_diagrams_of_a_document_may_have_one_title():
    block = f"```mermaid\n---\ntitle: Door\n---\n{mermaid('[*] --> A')}\n```\n"
    assert statecert.load_text(block * 2, name="design.md").systems == ("Door_1", "Door_2")


REGIONS = "state Busy {\n[*] --> Idle1\nFill --> Full : Level\n--\n[*] --> Idle2\nHeat --> Hot : Temp\n}\n[*] --> Off"


@pytest.mark.parametrize("bars", [("fork", "join"), ("fork", "fork"), ("join", "join")])
def test_bars_enter_and_leave_regions_together(bars):
    body = "state split <<{}>>\nstate both <<{}>>\n".format(*bars) + REGIONS
    body += "\nOff --> split : Start\nsplit --> Fill\nsplit --> Heat\nFull --> both\nHot --> both\nboth --> Off"
    formulas = ("G (Off && Start -> X (Fill && Heat))", "G (Fill || Heat -> X !Off)", "G (Full && Hot -> X Off)")
    assert holds(body, *formulas, "G !(Full && Hot)") == ["proved", "proved", "proved", "violated"]


def test_bars_outside_regions_are_branches_and_merges():
    body = """state split <<fork>>\nstate both <<join>>\n[*] --> A\nA --> split : Go\nsplit --> B : left\nsplit --> C
        B --> both : Done\nC --> both : Done\nboth --> A"""
    assert holds(body, "G (A && Go -> X (B || C)) && G (B && Done -> X A)", "G !B", "G !C") == [
        "proved",
        "violated",
        "violated",
    ]


@pytest.mark.parametrize("guard", ["in Full", "Full", "IN(Full) && not in Fill", "Busy.Full"])
def test_a_guard_asks_whether_a_state_is_active(guard):
    body = f"{REGIONS}\nOff --> Fill : Start\nIdle2 --> Hot : Go [{guard}]"
    assert holds(body, "G (Hot -> Full)", "G !Hot") == ["proved", "violated"]
