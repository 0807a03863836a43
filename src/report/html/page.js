// @ts-check
// Filters and orders the class, and shows it a page at a time. Without this script the first page is still complete.
const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [list, find, show, order, shown, pages, previous, next] = ["rows", "find", "show", "order", "shown", "pages", "previous", "next"].map(byId);
const controls = /** @type {HTMLElement} */ (document.querySelector(".controls"));
const checks = [...document.querySelectorAll(".common button")].map((button) => /** @type {HTMLElement} */ (button));
/** @type {{ pageSize: number, lines: string[], rows: [string, string | null, number | null, string[], number[], number[]][] }} */
const data = JSON.parse(byId("data").textContent ?? "");
const fold = (/** @type {string} */ text) => text.normalize().toLowerCase();
const names = new Intl.Collator(undefined, { numeric: true });
const byName = data.rows
  .map(([name, id, score, groups, summary, detail], index) => ({ index, name, key: fold(`${name}\n${id ?? ""}`), score, groups, summary, detail }))
  .sort((a, b) => names.compare(a.name, b.name));
/** Rows that the reader has opened stay open when the list is drawn again. */
const opened = new Set();
/** @type {HTMLElement | null} */
let chosen = null;
let matching = byName;
let start = 0;

/** The lines were escaped when the page was written. */
const markup = (/** @type {number[]} */ numbers) => numbers.map((number) => data.lines[number]).join("\n");

function draw(from = start, size = data.pageSize) {
  const rows = matching.slice(from, from + size);
  list.innerHTML = rows
    .map(({ index, summary, detail }) =>
      opened.has(index)
        ? `<details data-row="${index}" open>${markup(summary)}${markup(detail)}</details>`
        : `<details data-row="${index}">${markup(summary)}</details>`,
    )
    .join("");
  pages.hidden = matching.length <= size;
  previous.disabled = from === 0;
  next.disabled = from + size >= matching.length;
  const check = chosen ? `, who failed “${chosen.querySelector("span")?.textContent}”` : "";
  const part = pages.hidden ? "" : `; showing ${from + 1} to ${from + rows.length}`;
  shown.value = `${matching.length} of ${byName.length}${check}${part}`;
}

function filter() {
  const failers = chosen && new Set(chosen.dataset.rows?.trim().split(" ").map(Number));
  const [word, group] = [fold(find.value.trim()), show.value];
  matching = byName.filter((row) => row.key.includes(word) && (!group || row.groups.includes(group)) && (failers?.has(row.index) ?? true));
  if (order.value !== "name") {
    // Having no score is neither low nor high, so such rows go last either way.
    const direction = order.value === "lowest" ? 1 : -1;
    const rank = (/** @type {number | null} */ score) => (score === null ? Number.MAX_VALUE : direction * score);
    matching.sort((a, b) => rank(a.score) - rank(b.score));
  }
  for (const button of checks) button.setAttribute("aria-pressed", String(button === chosen));
  start = 0;
  draw();
}

function turn(/** @type {number} */ direction) {
  start += direction * data.pageSize;
  draw();
  controls.scrollIntoView({ block: "nearest" });
}

function toggled(/** @type {Event} */ event) {
  const element = /** @type {HTMLDetailsElement} */ (event.target);
  const index = Number(element.dataset.row);
  if (element.open) opened.add(index);
  else opened.delete(index);
  if (!element.querySelector(".detail")) element.insertAdjacentHTML("beforeend", markup(data.rows[index][5]));
}

for (const button of checks) {
  button.addEventListener("click", () => {
    chosen = button === chosen ? null : button;
    filter();
    controls.scrollIntoView({ block: "nearest" });
  });
}
find.addEventListener("input", filter);
show.addEventListener("change", filter);
order.addEventListener("change", filter);
previous.addEventListener("click", () => turn(-1));
next.addEventListener("click", () => turn(1));
// The event does not bubble.
list.addEventListener("toggle", toggled, { capture: true });
addEventListener("beforeprint", () => draw(0, Infinity));
addEventListener("afterprint", () => draw());
controls.hidden = false;
filter();
