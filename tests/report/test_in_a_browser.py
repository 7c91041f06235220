"""The report and the matrix as a reviewer sees them: on two screens, and on A4."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import pytest
from lxml import etree

from support.audit import generated
from support.audit.running import DATA, DOOR, EXAMPLES, FAULTY_DOOR, in_empty_folder, run, write  # noqa: F401

SHAPES = (DATA / "shapes.sysml").read_text(encoding="utf-8")
FLIGHT = (EXAMPLES / "flight_controller_faulty.sysml").read_text(encoding="utf-8")
LONG_NAMES = (
    FLIGHT.replace("Mission", "ExecutingTheSurveyMissionOverTheFieldsToTheNorth")
    .replace("max_retries", "the_greatest_number_of_retries_that_the_radio_may_make")
    .replace("FailsafeLandingIsFinal", "AFailsafeLandingIsNeverAbandonedWhateverThePilotDoes")
)
# The run has no period, and so is shown in full.
RELAY = f"""package P {{ attribute def Go; attribute def Ping; port def C;
    part def A {{ port p : C; exhibit state m {{ entry; then S0; state S30;
        {" ".join(f"state S{n}; accept Go do send new Ping() via p then S{n + 1};" for n in range(30))} }} }}
    part def B {{ port p : ~C; exhibit state m {{ entry; then Up; state Up; accept Ping via p then Up; }} }}
    part sys {{ part environmentalControlComputerLeft : A; part environmentalControlComputerRight : B;
        connect environmentalControlComputerLeft.p to environmentalControlComputerRight.p;
        //@fsm:ltl G !S30
    }} }}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))"""
OVERFLOWING = """() => [...document.querySelectorAll("html, nav, .card, .steps, td, dd, .controls")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.tagName + " " + e.textContent.slice(0, 60))"""
IS_IN_VIEW = """(element) => {
    const { left, top, width, height } = element.getBoundingClientRect(), [x, y] = [left + width / 2, top + height / 2];
    const box = element.closest(".canvas, .steps") ?? element, outer = box.getBoundingClientRect();
    return box.contains(document.elementFromPoint(x, y)) && top >= outer.top - 1 && top + height <= outer.bottom + 1;
}"""


@pytest.fixture(scope="module")
def browser() -> Iterator[Any]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    assert program, "CI must have Chromium"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser: Any) -> Iterator[Any]:
    """Fails the test if the page logs an error, or asks for anything but itself."""
    opened, problems = browser.new_page(viewport={"width": 1280, "height": 800}), []
    opened.on("pageerror", problems.append)
    opened.on("console", lambda message: problems.append(message.text))
    opened.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    yield opened
    opened.close()
    assert problems == []


def open_page(page: Any, path: Path, width: int = 1280) -> None:
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(path.resolve().as_uri())


@pytest.fixture(scope="module")
def written(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the report and the matrix of each model that is hard to fit."""
    folder = tmp_path_factory.mktemp("pages")
    with chdir(folder):
        for name, model in (("names", LONG_NAMES), ("relay", RELAY), ("large", generated.nested())):
            assert (
                run("--report", f"{name}.html", "--rtm", f"{name}_matrix.html", "--no-explain", model=model).code == 1
            )
    return folder


def show(page: Any, model: str) -> None:
    run("--report", "a.html", model=model)
    page.goto(Path("a.html").resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_passing_report_opens_and_prints(page: Any) -> None:
    show(page, DOOR)
    assert "PASSED" in page.inner_text(".banner")
    assert page.locator("#properties .picture, #statecharts .run").count() == 0
    assert page.pdf().count(b"/Type /Page\n") > 3
    assert page.locator("details:not([open])").count() == 0
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.querySelector('.signing')).breakInside") == "avoid"


def test_a_counterexample_can_be_stepped_through(page: Any) -> None:
    show(page, FAULTY_DOOR)
    active = page.locator("#properties .last > .name")
    assert active.all_text_contents() == ["Opened"]
    for expected in ("Closed", "Opened"):
        page.get_by_role("button", name="Step ▶").first.click()
        assert active.all_text_contents() == [expected]
    assert "transition opening" in page.text_content(".trace .run > title")
    assert page.get_by_role("button", name="Step ▶").first.is_disabled()


def test_a_run_across_parts_has_a_sequence_chart(page: Any) -> None:
    show(page, (EXAMPLES / "checkout_saga" / "faulty.sysml").read_text(encoding="utf-8"))
    assert page.locator(".sequence .head").first.text_content().split() == ["environment", "saga", "warehouse"]
    page.locator(".drawn tbody tr").nth(1).click()
    assert page.locator("[data-step].last").first.get_attribute("data-step") == "1"


def test_dead_parts_are_grey_and_say_so(page: Any) -> None:
    show(page, SHAPES)
    assert page.locator("#statecharts .dead text").all_text_contents() == ["Broken", "dead", "Tick", "[count > 5]"]


def test_200_states_are_all_drawn(page: Any, written: Path) -> None:
    open_page(page, written / "large.html")
    assert page.locator("#statecharts text.name").count() == 201
    assert page.locator(".trace .last > .name").all_text_contents() == ["Step2_3"]


@pytest.mark.parametrize("name", ["names", "names_matrix", "relay", "large"])
def test_on_a_screen_no_text_is_small_and_nothing_overflows(page: Any, written: Path, name: str) -> None:
    for width in (1280, 960):
        open_page(page, written / f"{name}.html", width)
        assert page.evaluate(SMALLEST_TEXT) >= 11
        assert page.evaluate(OVERFLOWING) == []


def printed(page: Any, path: Path) -> list[Any]:
    """The pages of the PDF, in thirds of a point: pdftohtml zooms no further. Chromium shrinks a document too wide."""
    if not shutil.which("pdftohtml") and not os.environ.get("CI"):
        pytest.skip("Poppler is not installed")
    open_page(page, path)
    page.pdf(path="a.pdf", prefer_css_page_size=True)
    command = ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", "a.pdf"]
    document = etree.fromstring(subprocess.run(command, capture_output=True, check=True).stdout)
    assert min(map(int, document.xpath("//fontspec/@size"))) >= 7 * 3
    return list(document.iter("page"))


def text_of(sheet: Any) -> str:
    return " ".join("".join(each.itertext()) for each in sheet.iter("text"))


def test_on_paper_a_wide_chart_is_sideways_and_no_text_is_small(page: Any, written: Path) -> None:
    pages = printed(page, written / "names.html")
    sideways = [text_of(each) for each in pages if int(each.get("width")) > int(each.get("height"))]
    assert any("The run on the statechart" in each and "GoAround" in each for each in sideways)
    assert "Requirement ID" in " ".join(map(text_of, printed(page, written / "names_matrix.html")))


def test_on_paper_a_long_sequence_chart_names_its_lifelines_on_every_sheet(page: Any, written: Path) -> None:
    sheets = [
        text for each in printed(page, written / "relay.html") if "sequence chart (row" in (text := text_of(each))
    ]
    assert len(sheets) > 1 and all("Left" in each and "Right" in each for each in sheets)
    assert {f"S{number}" for number in range(31)} <= set(" ".join(sheets).split())


def test_on_paper_a_large_chart_is_all_there_and_its_run_takes_fewer_sheets(page: Any, written: Path) -> None:
    texts = list(map(text_of, printed(page, written / "large.html")))
    whole, of_run = (
        [each for each in texts if caption in each] for caption in ("Statechart of", "run on the statechart")
    )
    assert set(page.locator("#statecharts text.name").all_text_contents()) <= set(" ".join(whole).split())
    assert 0 < len(of_run) < len(whole)


@pytest.mark.parametrize("width", [1280, 960])
def test_the_keys_step_and_all_that_matters_stays_in_view(page: Any, written: Path, width: int) -> None:
    def is_in_view(selector: str) -> bool:
        return bool(page.locator("#properties .trace").first.locator(selector).first.evaluate(IS_IN_VIEW))

    open_page(page, written / "relay.html", width)
    page.locator("#properties .trace").first.scroll_into_view_if_needed()
    page.locator(".steps [data-number]").nth(40).click()
    for key, number in (("ArrowRight", 41), ("ArrowRight", 42), ("ArrowLeft", 41)):
        page.keyboard.press(key)
        assert page.get_attribute(".current", "data-number") == str(number)
        mover = page.get_attribute(".current", "data-machine")
        chart = f".chart[data-name={mover}] .run .label"
        assert all(map(is_in_view, (".current", ".controls", ".head", "[data-step].last", chart)))
    open_page(page, written / "names.html", width)
    page.locator("#properties .trace").first.scroll_into_view_if_needed()
    page.keyboard.press("ArrowRight")
    for _ in range(6):
        page.keyboard.press("ArrowRight")
        assert all(map(is_in_view, (".current", ".controls", ".run .label")))
    assert "Fails: !Executing" in page.inner_text(".current")


def test_the_matrix_can_be_searched_sorted_and_filtered(page: Any, written: Path) -> None:
    open_page(page, written / "names_matrix.html")
    matrix = page.locator("#requirements")

    def shown() -> list[str]:
        return list(matrix.locator("tbody tr:visible td:first-child").all_text_contents())

    every = shown()
    matrix.get_by_role("button", name="Sort by Requirement ID").click()
    assert shown() == sorted(every) != every
    matrix.get_by_role("button", name="Sort by Requirement ID").click()
    assert shown() == sorted(every, reverse=True)
    matrix.get_by_label("Status").select_option("failed")
    assert [each[-2:] for each in shown()] == ["52"]
    matrix.get_by_label("Status").select_option("")
    matrix.get_by_label("Search").fill("RADIO three")
    assert [each[-2:] for each in shown()] == ["61"] and f"1 of {len(every)} rows" in matrix.inner_text()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(shown()) == len(every)
    matrix.locator("tbody tr").nth(4).evaluate("row => row.scrollIntoView()")
    assert all(matrix.locator(each).first.evaluate(IS_IN_VIEW) for each in ("th", "input"))


def test_requirements_arrows_and_changes_lead_to_one_another(page: Any) -> None:
    run()
    baseline = write("old.json", Path("results.json").read_bytes())
    run("--report", "a.html", "--baseline", baseline, model=FAULTY_DOOR)
    open_page(page, Path("a.html"))
    page.locator("#changes").get_by_role("link", name="opening").first.click()
    assert "transition opening" in page.text_content("g:target > title")
    assert page.locator("g:target .label").first.evaluate(IS_IN_VIEW)
    page.locator("g:target .label").first.click()
    assert page.inner_text(".card:target h4").startswith("REQ-1")
    page.locator(".card:target").get_by_role("link", name="suspect").click()
    page.locator("tr:has(:target)").get_by_role("link", name="REQ-1").click()
    page.locator(".card:target").get_by_role("link", name="opening").click()
    assert page.locator("#statecharts g:target").count() == 1


def test_no_loop_and_no_tag_runs_through_a_label(page: Any) -> None:
    show(page, (EXAMPLES / "render_queue" / "faulty.sysml").read_text(encoding="utf-8"))
    hits, loops = page.locator(".trace svg").first.evaluate(
        """(svg) => {
        const labels = [...svg.querySelectorAll(".label")].map((each) => [each.textContent, each.getBBox()]);
        const isLoop = (each) => /accept (Claim|Finish|Crash|Retry) /.test(each.textContent);
        const loops = [...svg.querySelectorAll("[data-key]")].filter(isLoop);
        const along = (line) => [...Array(51).keys()].map((n) => line.getPointAtLength(n * line.getTotalLength() / 50));
        const points = loops.flatMap((each) => [...each.querySelectorAll("path, .tag rect")]).flatMap(along);
        const covers = (box, { x, y }) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;
        const hit = labels.filter(([, box]) => points.some((each) => covers(box, each)));
        return [hit.map(([text]) => text), loops.length];
    }"""
    )
    assert (hits, loops) == ([], 4)
