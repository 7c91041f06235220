// Walks through a run: with the buttons, a click on a step, or the arrow keys.

function addStepping(trace) {
  const steps = trace.querySelector(".steps"), rows = [...steps.querySelectorAll("[data-number]")];
  const parts = [...trace.querySelectorAll("[data-key], [data-step]")], charts = [...trace.querySelectorAll(".chart")];
  const wholeRun = parts.map((part) => part.getAttribute("class") || "");
  const controls = addControls(trace);
  let position = -1; // the whole run

  function mark(row) {
    const number = Number(row?.dataset.number);
    const has = (name, key) => row.dataset[name].split(" ").includes(key);
    parts.forEach((part, index) => {
      const { key, step } = part.dataset;
      let kind = wholeRun[index];
      if (row && step) kind = Number(step) === number ? "last" : Number(step) > number ? "later" : "";
      else if (row && kind !== "dead") {
        kind = has("active", key) ? "last" : has("fired", key) ? "run" : has("enclosing", key) ? "around" : "";
      }
      part.setAttribute("class", kind);
    });
  }

  function look(chart) {
    charts.forEach((each) => each.classList.toggle("away", each !== chart));
    tabs.forEach((tab, index) => (tab.ariaPressed = charts[index] === chart));
    const fired = (rows[position] ?? rows.at(-1)).dataset.fired.split(" ");
    for (const canvas of trace.querySelectorAll(".canvas")) {
      const marked = [...canvas.querySelectorAll(".last, .run")];
      const arrows = marked.filter((each) => fired.includes(each.dataset.key));
      const labels = arrows.flatMap((each) => [...each.querySelectorAll(".label")]);
      const head = canvas.querySelector(".head")?.clientHeight;
      centre([...labels, ...arrows, ...canvas.querySelectorAll(".last"), ...marked], canvas, head);
    }
  }

  function show(wanted) {
    position = Math.max(-1, Math.min(wanted, rows.length - 1));
    const row = rows[position];
    mark(row);
    rows.forEach((each) => each.classList.toggle("current", each === row));
    trace.classList.toggle("stepping", Boolean(row));
    status.textContent = row ? `Step ${row.dataset.number} of ${rows.at(-1).dataset.number}` : "The ← and → keys step";
    [back.disabled, next.disabled, whole.disabled] = [position <= 0, position === rows.length - 1, !row];
    const movers = rows.slice(0, row ? position + 1 : undefined).map((each) => each.dataset.machine).reverse();
    look(movers.map((name) => charts.find((each) => each.dataset.name === name)).find(Boolean) ?? charts[0]);
    centre([row ?? rows.at(-1)], steps);
  }

  function go(wanted) {
    show(Math.max(0, wanted));
    trace.scrollIntoView({ block: "nearest" });
  }

  const back = button(controls, "◀ Back", () => go(position - 1));
  const next = button(controls, "Step ▶", () => go(position + 1));
  const whole = button(controls, "Whole run", () => show(-1));
  const status = add(controls, "small", { ariaLive: "polite", style: "margin-right: auto" });
  const tabs = charts.length > 1 ? charts.map((each) => button(controls, each.dataset.name, () => look(each))) : [];
  rows.forEach((row, index) => row.addEventListener("click", () => go(index)));
  addEventListener("beforeprint", () => show(-1));
  trace.classList.add("live");
  show(-1);
  return { trace, move: (by) => go(position < 0 && by < 0 ? rows.length - 1 : position + by) };
}

const runs = [...document.querySelectorAll(".trace.drawn")].map(addStepping);

// The keys go to the run that fills most of the window.
addEventListener("keydown", (event) => {
  const inRun = event.target.closest(".live") && !event.target.matches(".canvas");
  const by = { ArrowLeft: -1, ArrowRight: 1, ...(inRun && { ArrowUp: -1, ArrowDown: 1 }) }[event.key];
  if (!by || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const shown = ({ trace }) => {
    const { top, bottom } = trace.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, 0);
  };
  const inView = runs.filter((each) => shown(each) > 0).sort((a, b) => shown(b) - shown(a));
  const run = inView.find(({ trace }) => trace.matches(".stepping") && shown({ trace }) >= trace.clientHeight - 2) ?? inView[0];
  if (!run) return;
  event.preventDefault();
  run.move(by);
});
