"""What the report says, and its pictures."""

import csv
import os
import re
import subprocess
import sys
from hashlib import sha256
from itertools import combinations
from pathlib import Path

import pytest
from lxml import etree
from markdown_it import MarkdownIt

import statecert
from statecert.base.source import Source
from statecert.export.svg import graphviz as svg_graphviz
from statecert.export.svg.graph import placed
from statecert.export.svg.layout import Layout
from statecert.frontend.project import LoadOptions, load_project
from statecert.model.system import System
from statecert.report.readings import Reader
from support.audit import generated
from support.audit.pages import words
from support.audit.running import DATA, DOOR, EXAMPLES, FAULTY_DOOR, HOSTILE, in_empty_folder, read, run, write  # noqa: F401

SHAPES = (DATA / "shapes.sysml").read_text(encoding="utf-8")


def system_of(text: str) -> System:
    return load_project([Source("a.sysml", text)], LoadOptions()).systems[0]


def test_the_report_has_identity_scope_tracing_and_coverage() -> None:
    run("--report", "a.html", "--mutate", model=DOOR.replace("\n", "\r\n"))

    def section(name: str) -> str:
        return words(read("a.html"), f"//section[@id='{name}']")

    assert sha256(Path("model.sysml").read_bytes()).hexdigest() in section("identity")
    assert "statecert model.sysml --json results.json --report a.html --mutate" in section("identity")
    for expected in ("speed >= 0 && speed <= 80", "chime do of Opened", "Discarded events"):
        assert expected in section("scope")
    assert "Order of regions" not in section("scope")
    assert "DAL C" in section("requirements")
    assert "> 25 | state Locked;" in section("findings")
    assert "modes.opening transition REQ-1 yes" in section("tracing")
    assert "no property is linked to them 2 REQ-3 , REQ-4" in section("tracing")
    assert re.search(r"Door 100% \(6 of 6\) 66% \(4 of 6\) \d+% \(\d of \d\)", section("coverage"))
    page = etree.HTML(read("a.html"))
    assert {each[1:] for each in page.xpath("//a/@href")} <= set(page.xpath("//@id"))


def test_the_first_page_groups_what_is_many_and_leaves_nothing_out() -> None:
    extras = "state def Other { entry; then A; state A; } part door : Door; not satisfy quiet by door;"
    model = DOOR.replace("action def Chime;", f"action def Chime; {extras}")
    model = model.replace("state Closed;", "state Closed; state A; state B; state C; state D;")
    formulas = [word for number in range(12) for word in ("--ltl", f"G speed != {number}")]
    run("--report", "a.html", "--top", "door", *formulas, model=model)
    front = words(read("a.html"), "//table[@class='attention']")
    assert "violated 12 properties LTL-01 , LTL-02" in front and "and 6 more" in front
    assert "W_UNREACHABLE_STATE 4 findings. The first: State A is unreachable." in front
    assert "Not verified in this run: Other." in front and "The model says 'not satisfy' of REQ-3" in front


def test_the_report_of_an_unread_model_does_not_say_that_it_has_no_properties() -> None:
    assert run("--report", "a.md", model=DOOR.replace("then Locked", "then Nowhere")).code == 2
    assert "states no property" not in read("a.md") and "None in the input that could be read." in read("a.md")


def test_what_lies_beyond_the_default_queue_bound_is_not_called_dead() -> None:
    sends = "; then ".join(["send new Close() to this"] * 5)
    model = DOOR.replace("accept Lock then", f"accept Lock do action {{ {sends}; }} then")
    outcome = run("--report", "a.html", model=model)
    assert outcome.requirements["REQ-4"]["reason"] == "Locked is not reached within the default bounds"
    assert "Door ! undecided" in words(read("a.html"), "//section[@id='coverage']")
    assert not etree.HTML(read("a.html")).xpath("//*[@class='dead']")


def test_a_bounded_property_is_not_said_to_be_checked_on_every_configuration() -> None:
    model = "state def M { entry; then A; state A { defer Go; } accept Next then B; state B; accept Go then A; }"
    outcome = run("--ltl", "G (A -> X (A || B))", "--report", "a.md", model=model)
    assert outcome.results["systems"][0]["properties"][0]["verdict"] == "bounded"
    assert "symbolic model checking (BDD)" in read("a.md") and "every reachable" not in read("a.md")


def test_a_step_names_its_file_where_there_are_several() -> None:
    run("--report", "a.html", write("other.sysml", "package Other;"), model=FAULTY_DOOR)
    assert "(opening, model.sysml:28)" in words(read("a.html"), "//section[@id='properties']")


@pytest.mark.parametrize("standard", ["do-178c", "ISO26262", "iec-62304"])
def test_a_standard_gets_both_lists_and_no_claim(standard: str) -> None:
    run("--report", "a.html", "--standard", standard)
    text = words(read("a.html"))
    assert "2 of 4 requirements passed" in text and "Activities that it does not support" in text
    assert not re.search(r"certified|compliant|qualified", text)


def test_a_users_text_stays_text_in_html_and_markdown() -> None:
    with Path("a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("ID", "Text"), ("REQ-1", f"1. {HOSTILE}"), ("<b>9</b>", f"> {HOSTILE}")])
    model = FAULTY_DOOR.replace("Opened", "'<i>`|_x_'").replace("Closed &&", "(Closed || Closed) &&")
    for name in ("a.html", "a.md"):
        assert run("--requirements", "a.csv", "--report", name, "-n", HOSTILE, model=model).code == 1
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").render(read("a.md"))
    for html in (read("a.html"), markdown):
        for expected in (f"1. {HOSTILE}", f"> {HOSTILE}", "<b>9</b>", "(Closed || Closed) && X '<i>`|_x_'"):
            assert expected in words(html)
        assert not etree.HTML(html).xpath("//i | //ol | //blockquote | //script[contains(., 'alert')]")
    assert "alert(" not in words(read("a.html"), "//style")
    assert len(etree.HTML(markdown).xpath("//tr")) == len(etree.HTML(read("a.html")).xpath("//tr"))


def test_markdown_keeps_its_pictures_beside_it() -> None:
    run("--report", "my audit.md", model=FAULTY_DOOR)
    assert re.findall(r"\]\((.*)\)", read("my audit.md")) == [f"my%20audit.figures/figure-{n}.svg" for n in (1, 2, 3)]
    run("--report", "my audit.md")
    assert sorted(each.name for each in Path("my audit.figures").iterdir()) == ["figure-1.svg", "figure-2.svg"]


def test_two_runs_give_the_same_bytes() -> None:
    command = [sys.executable, "-c", "from statecert.cli.main import main; main()", write("a.sysml", SHAPES)]
    found = []
    for seed in "12":
        settings = os.environ | {"SOURCE_DATE_EPOCH": "86400", "PYTHONHASHSEED": seed}
        subprocess.run([*command, "--report", "a.html", "--rtm", "a.xlsx"], env=settings, check=True)
        found.append((read("a.html"), Path("a.xlsx").read_bytes()))
    assert found[0] == found[1]
    assert "1970-01-02 00:00 UTC" in found[0][0]


@pytest.mark.parametrize(
    ("directive", "reading"),
    [
        (
            "ltl G (Open -> F Opened)",
            "At every moment, if Open is being delivered, then now or later Opened is active.",
        ),
        (
            "ltl F G !is_open",
            "From the start of every run, now or later at every moment from then on, is_open is false.",
        ),
        ("ltl G ((F Locked) || speed > 2)", "At every moment, (now or later Locked is active) or speed > 2."),
        (
            "ltl !Opened W opening",
            "From the start of every run, Opened is not active until opening is firing, or for ever.",
        ),
        ("ctl AX Closed", "On every run from the start, after the next step Closed is active."),
        (
            "ctl AG EF Closed",
            "On every run, at every moment, it is possible to reach a moment at which Closed is active.",
        ),
    ],
)
def test_a_formula_is_read_in_english(directive: str, reading: str) -> None:
    system = system_of(DOOR.replace("//@fsm:req REQ-2", f"//@fsm:{directive}\n//@fsm:req REQ-2"))
    assert Reader(system).reading(next(each for each in system.properties if each.id.endswith("-01"))) == reading


def test_the_python_interface_gives_the_report() -> None:
    model = statecert.load(write("a.sysml", FAULTY_DOOR), requirements=write("a.csv", "ID,Text\nREQ-9,Listed only\n"))
    text = words(model.report(model.verify(), standard="iec-62304"))
    assert "× FAILED" in text and "Listed only" in text


@pytest.mark.parametrize(
    "text", [SHAPES, generated.nested(), generated.flat(200, 100)], ids=["shapes", "nested", "flat"]
)
def test_states_nest_and_arrows_join_their_ends(text: str) -> None:
    system = system_of(text)
    (machine,) = system.machines
    drawing = Layout(machine, system).drawing()
    boxes = {each.state: (each.x, each.y, each.x + each.width, each.y + each.height) for each in drawing.frames}

    def touches(box: tuple[float, ...], x: float, y: float, slack: float = 4) -> bool:
        return box[0] - slack <= x <= box[2] + slack and box[1] - slack <= y <= box[3] + slack

    assert set(boxes) == set(machine.states[1:])
    for state, box in boxes.items():
        assert all(touches(box, *boxes[each][:2]) and touches(box, *boxes[each][2:]) for each in state.children)
        for a, b in combinations((boxes[each] for each in state.children), 2):
            assert min(a[2], b[2]) - max(a[0], b[0]) < 1 or min(a[3], b[3]) - max(a[1], b[1]) < 1
    for transition in (each for each in machine.transitions if each.source is not machine.top):
        routes = [each.route for each in drawing.pieces if each.transition is transition]
        (tip,) = (each.tip for each in routes if each.tip)
        assert touches(boxes[transition.target or transition.source], *tip)
        assert any(touches(boxes[transition.source], *each.curve[0]) for each in routes)


def test_the_svg_export_is_a_picture_of_every_machine() -> None:
    picture = etree.fromstring(statecert.load(EXAMPLES / "lease" / "fixed.sysml").export("svg"))
    assert {"a", "b", "server", "network", "Renewing", "after 8 s"} <= set(picture.itertext())
    outcome = run("-e", "svg", "-o", "a.svg", model=generated.flat(601))
    assert (outcome.code, outcome.findings[0], Path("a.svg").exists()) == (2, "E_LIMIT", False)


def test_the_report_survives_graphviz(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(svg_graphviz.LayoutFailed):
        svg_graphviz.positions("not a graph {")
    monkeypatch.setattr("statecert.export.svg.graph._dot", lambda *_: "not a graph {")
    placed.cache_clear()
    assert run("--report", "a.html", model=FAULTY_DOOR).code == 1
    assert "Not drawn: modes" in read("a.html")
