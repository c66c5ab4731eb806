// Searching and filtering the matrix. The filters are part of the address, so Back restores them.

const { address, data, setAddress } = window.dossier;
const form = document.getElementById("filters");
const fields = [...form.elements].filter((field) => field.name);
const files = new Map(Object.entries(data.files));
const descriptions = new Map(Object.entries(data.descriptions));
const OTHER_WORDS = { "not-met": "gaps failed fails failing failures", inconclusive: "gaps", deviation: "deviations" };

/** As it would be typed: no case, accents, typographic signs or commas within numbers. */
function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}|(?<=\d),(?=\d{3})/gu, "")
    .replace(/[−–‐]/g, "-")
    .replace(/’/g, "'");
}

/** No word has a special meaning, so a search may show too much but never too little. */
function matches(words, texts, status) {
  if (!words.length) return true;
  const text = folded([...texts, status, OTHER_WORDS[status]].join(" "));
  return words.every((word) => text.includes(word));
}

/** An element's words, without the buttons for notes. */
function wordsOf(element) {
  return [...element.childNodes].filter((node) => !node.matches?.(".actions")).map((node) => node.textContent);
}

function isWanted(element, context, wanted) {
  const { check: id, status } = element.dataset;
  const { datasets: sets, parameters, words } = data.checks[id];
  const about = [...sets.map((name) => files.get(name)), ...parameters.map((name) => descriptions.get(name))];
  return (
    (!wanted.dataset || sets.includes(wanted.dataset)) &&
    (!wanted.parameter || parameters.includes(wanted.parameter)) &&
    (!wanted.check || status === wanted.check) &&
    matches(wanted.words, [...context, id, element.title, words, ...sets, ...about], status)
  );
}

/** Show the checks of one row that match. Returns whether the row is to be shown. */
function filterRow(row, context, wanted) {
  const checks = [...row.querySelectorAll("[data-check]")];
  const own = [...context, row.cells[0].textContent, row.cells[2].textContent, row.dataset.text];
  for (const check of checks) check.hidden = !isWanted(check, own, wanted);
  if (checks.length) return checks.some((check) => !check.hidden);
  if (wanted.dataset || wanted.parameter || wanted.check) return false;
  return matches(wanted.words, [...own, row.textContent], row.dataset.status);
}

const chosen = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));

function apply() {
  const wanted = chosen();
  wanted.words = folded(wanted.q).split(/\s+/).filter(Boolean);
  const items = [...document.querySelectorAll(".matrix .item")];
  const headings = [...document.querySelectorAll(".matrix .objective")];
  const titles = new Map(headings.map((each) => [each.dataset.objective, each.querySelector("b").textContent]));
  for (const item of items) {
    const [first, ...rows] = item.rows;
    const context = [titles.get(item.dataset.objective), ...wordsOf(first.cells[0])];
    for (const row of rows) row.hidden = !filterRow(row, context, wanted);
    item.hidden =
      (wanted.objective && item.dataset.objective !== wanted.objective) ||
      (wanted.status && item.dataset.status !== wanted.status) ||
      rows.every((row) => row.hidden);
  }
  const shown = items.filter((item) => !item.hidden);
  for (const heading of headings) {
    heading.hidden = !shown.some((item) => item.dataset.objective === heading.dataset.objective);
  }
  const listed = document.querySelectorAll(".item:not([hidden]) [data-check]:not([hidden])");
  const checks = `${new Set([...listed].map((each) => each.dataset.check)).size} of ${Object.keys(data.checks).length}`;
  form.querySelector("output").textContent = `${checks} checks are shown, in ${shown.length} of ${items.length} items.`;
}

function store(event) {
  // Typing a search is one step of the history, not one for each letter.
  const typingOn = event.target.name === "q" && address().query.has("q");
  setAddress("section-matrix", chosen(), { asNewStep: !typingOn });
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
  for (const field of fields) field.value = address().query.get(field.name) ?? "";
  apply();
});
for (const link of document.querySelectorAll("[data-filter]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    location.hash = `section-matrix?${link.dataset.filter}`;
  });
}
