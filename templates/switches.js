// Switching the figures between data sets, and comparing them with the previous issue.

const blocks = [...document.querySelectorAll("[data-set]")];
const names = [...new Set(blocks.map((block) => block.dataset.set))];

function button(bar, text, action) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  element.setAttribute("aria-pressed", "false");
  element.addEventListener("click", () => {
    const before = element.getBoundingClientRect().top;
    action();
    window.scrollBy(0, element.getBoundingClientRect().top - before); // figures above may have changed height
  });
  return bar.appendChild(element);
}

/** An empty name shows every data set. */
function choose(name) {
  for (const block of blocks) block.hidden = Boolean(name) && block.dataset.set !== name;
  for (const each of document.querySelectorAll("[data-choice]"))
    each.setAttribute("aria-pressed", each.dataset.choice === name);
}

function compare() {
  const on = document.body.classList.toggle("comparing");
  for (const each of document.querySelectorAll(".compare")) each.setAttribute("aria-pressed", on);
}

for (const figure of document.querySelectorAll(".switchable")) {
  const bar = Object.assign(document.createElement("div"), { className: "switch" });
  for (const name of names.length > 1 ? ["", ...names] : []) {
    button(bar, name || "All data sets", () => choose(name)).dataset.choice = name;
  }
  if (figure.querySelector(".optional"))
    button(bar, "Compare with the previous issue (dashed)", compare).className = "compare";
  figure.querySelector("[data-set]").before(bar);
}
choose("");
document.addEventListener("reveal", ({ target }) => {
  const block = target.closest("[data-set]");
  if (block?.hidden) choose(block.dataset.set);
});
