// Searches, filters and sorts a table. Paper always gets every row.

function addSearch(holder) {
  const body = holder.querySelector("tbody"), rows = [...body.rows], heads = [...holder.querySelectorAll("th")];
  const textOf = (element) => element.innerText.replace(/^[✓×!○] /, "");
  const texts = new Map(rows.map((row) => [row, [...row.cells].map(textOf)]));
  const statusOf = (row) => row.querySelector(".badge")?.textContent.slice(2);
  const controls = addControls(holder);
  const search = add(controls, "input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const filter = add(controls, "select", { ariaLabel: "Status" }), count = add(controls, "small", { ariaLive: "polite" });
  filter.add(new Option("Any status", ""));
  new Set(rows.map(statusOf).filter(Boolean)).forEach((word) => filter.add(new Option(word)));
  filter.hidden = filter.length === 1;

  function narrow() {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = texts.get(row).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word)) || Boolean(filter.value && statusOf(row) !== filter.value);
    }
    count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  }

  function reset() {
    search.value = filter.value = "";
    narrow();
  }

  const { compare } = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => {
    add(head, "button", { ariaLabel: `Sort by ${head.textContent}` });
    head.addEventListener("click", () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      heads.forEach((each) => (each.ariaSort = each !== head ? null : sign > 0 ? "ascending" : "descending"));
      const sorted = [...rows].sort((a, b) => sign * compare(texts.get(a)[column], texts.get(b)[column]));
      sorted.forEach((row) => body.append(row));
    });
  });
  search.oninput = filter.onchange = narrow;
  addEventListener("beforeprint", reset);
  addEventListener("click", (event) => {
    const target = document.getElementById(event.target.closest("a[href]")?.getAttribute("href").slice(1));
    if (body.contains(target) && target.closest("tr").hidden) reset(); // a link must not lead to a hidden row
  });
  narrow();
}

// Lets a long name break where its parts meet, rather than anywhere.
function addJoints(cell) {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const joints = [...text.data.matchAll(/[^ ]{24,}/g)].flatMap((word) =>
      [...word[0].matchAll(/[a-z](?=[A-Z])|[_.](?=[A-Za-z])/g)].map((joint) => word.index + joint.index + 1));
    joints.reverse().forEach((at) => text.splitText(at).before(document.createElement("wbr")));
  }
}

document.querySelectorAll(".searchable").forEach(addSearch);
document.querySelectorAll("td.long").forEach(addJoints);
