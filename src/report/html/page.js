// @ts-check
// Filters and orders the rows. The page is complete without it.
const list = /** @type {HTMLElement} */ (document.getElementById("rows"));
const controls = /** @type {HTMLElement} */ (document.querySelector(".controls"));
const [find, show, order, shown] = ["find", "show", "order", "shown"].map(
  (id) => /** @type {HTMLInputElement} */ (document.getElementById(id)),
);
const buttons = [...document.querySelectorAll("button")];
const rows = [...list.querySelectorAll("details")].map((element, index) => ({
  element,
  index: String(index),
  name: element.querySelector("bdi")?.textContent ?? "",
  score: element.dataset.score ? Number(element.dataset.score) : null,
}));
const names = new Intl.Collator(undefined, { numeric: true });
/** @type {HTMLButtonElement | null} */
let chosen = null;

function filter() {
  const failers = chosen && new Set(chosen.dataset.rows?.split(" "));
  const word = find.value.trim().toLowerCase();
  for (const { element, index, name } of rows) {
    element.hidden = !(name.toLowerCase().includes(word) && element.matches(show.value) && (failers?.has(index) ?? true));
  }
  for (const button of buttons) button.setAttribute("aria-pressed", String(button === chosen));
  const check = chosen ? `, who failed “${chosen.querySelector("span")?.textContent}”` : "";
  shown.value = `${rows.filter((row) => !row.element.hidden).length} of ${rows.length}${check}`;
}

function sort() {
  const direction = order.value === "name" ? 0 : order.value === "lowest" ? 1 : -1;
  // Having no score is neither low nor high, so such rows go last either way.
  const rank = (/** @type {number | null} */ score) => (direction && score === null ? Number.MAX_VALUE : direction * (score ?? 0));
  rows.sort((a, b) => rank(a.score) - rank(b.score) || names.compare(a.name, b.name));
  for (const { element } of rows) list.append(element);
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    chosen = button === chosen ? null : button;
    filter();
    controls.scrollIntoView({ block: "nearest" });
  });
}
find.addEventListener("input", filter);
show.addEventListener("change", filter);
order.addEventListener("change", sort);
controls.hidden = false;
sort();
filter();
