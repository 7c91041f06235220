"use strict";
// The page is complete without its scripts. This one has what they share, zoom, and opens details on paper.

function add(parent, tag, properties = {}) {
  return Object.assign(parent.appendChild(document.createElement(tag)), properties);
}

function button(parent, label, action) {
  return add(parent, "button", { textContent: label, onclick: action });
}

function addControls(parent) {
  const controls = add(parent, "div", { className: "controls" });
  parent.prepend(controls);
  return controls;
}

// Scrolls the box to the middle of the elements, or of as many of the first as fit in it.
function centre(elements, box, covered = 0) {
  const outer = box.getBoundingClientRect(), height = box.clientHeight - covered;
  let area;
  for (const each of elements.map((element) => element.getBoundingClientRect())) {
    const [left, top] = ["left", "top"].map((side) => Math.min(each[side], (area ?? each)[side]));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(each[side], (area ?? each)[side]));
    if (!area || (right - left <= box.clientWidth && bottom - top <= height)) area = { left, top, right, bottom };
  }
  if (!area) return;
  const across = (area.left + area.right - box.clientWidth) / 2 - outer.left;
  box.scrollBy(across, (area.top + area.bottom - height) / 2 - outer.top - covered);
}

function addOverview(figure) {
  const canvas = figure.querySelector(".canvas");
  const toggle = button(figure.querySelector("figcaption"), "Overview", () => {
    toggle.ariaPressed = canvas.classList.toggle("overview");
    centre([...canvas.querySelectorAll(".last, :target")], canvas);
  });
  new ResizeObserver(() => {
    const fits = canvas.scrollWidth <= canvas.clientWidth && canvas.scrollHeight <= canvas.clientHeight + 1;
    toggle.style.visibility = fits && !canvas.matches(".overview") ? "hidden" : "";
  }).observe(canvas);
}

document.querySelectorAll("figure.chart").forEach(addOverview);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
