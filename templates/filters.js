// Searching and filtering the matrix. The filters are part of the address, so Back restores them.

const form = document.getElementById("filters");
const fields = [...form.elements].filter((field) => field.name);
const { files } = JSON.parse(document.getElementById("page-data").textContent);
const folded = (text) => text.toLowerCase().replace(/not\s+(met|applicable)/g, "not-$1");

function mentions(elements, words) {
  const text = folded(
    elements.map(({ textContent, dataset }) => [textContent, dataset.text, files[dataset.dataset]]).join(" "),
  );
  return words.every((word) => text.includes(word));
}

/** Show the checks of one row that match. Returns whether the row is to be shown. */
function filterRow(row, context, wanted) {
  const checks = [...row.querySelectorAll("[data-dataset]")];
  const own = [...context, { textContent: row.cells[0].textContent + row.cells[2].textContent, dataset: row.dataset }];
  if (wanted.parameter && row.dataset.parameter !== wanted.parameter) return false;
  if (!checks.length) return !wanted.dataset && !wanted.check && mentions([...context, row], wanted.words);
  for (const check of checks) {
    check.hidden =
      (wanted.dataset && check.dataset.dataset !== wanted.dataset) ||
      (wanted.check && check.dataset.status !== wanted.check) ||
      !mentions([...own, check], wanted.words);
  }
  return checks.some((check) => !check.hidden);
}

function apply() {
  const wanted = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  wanted.words = folded(wanted.q).split(/\s+/).filter(Boolean);
  const items = [...document.querySelectorAll(".matrix .item")];
  for (const item of items) {
    const [first, ...rows] = item.rows;
    for (const row of rows) row.hidden = !filterRow(row, [first.cells[0]], wanted);
    item.hidden =
      (wanted.objective && item.dataset.objective !== wanted.objective) ||
      (wanted.status && item.dataset.status !== wanted.status) ||
      rows.every((row) => row.hidden);
  }
  const shown = items.filter((item) => !item.hidden);
  for (const heading of document.querySelectorAll(".matrix .objective")) {
    heading.hidden = !shown.some((item) => item.dataset.objective === heading.dataset.objective);
  }
  document.getElementById("filter-count").textContent = `${shown.length} of ${items.length} items are shown.`;
}

function store(event) {
  const query = new URLSearchParams(fields.filter((field) => field.value).map((field) => [field.name, field.value]));
  const address = `#section-matrix${query.size ? `?${query}` : ""}`;
  // Typing a search is one step of the history, not one for each letter.
  if (event.target.name === "q" && location.hash.includes("q=")) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  apply();
}

form.addEventListener("input", store);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  for (const field of fields) field.value = "";
  store(event);
});
form.closest(".view").addEventListener("reveal", () => {
  const query = new URLSearchParams(location.hash.split("?")[1]);
  for (const field of fields) field.value = query.get(field.name) ?? "";
  apply();
});
for (const link of document.querySelectorAll("[data-filter]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    location.hash = `section-matrix?${link.dataset.filter}`;
  });
}
