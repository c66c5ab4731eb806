// Switching the figures between data sets, and comparing them with the previous issue. The address holds both.

const { address, make, setAddress } = window.dossier;
const blocks = [...document.querySelectorAll("[data-set]")];
const setsIn = (element) => [...new Set([...element.querySelectorAll("[data-set]")].map((each) => each.dataset.set))];
const names = setsIn(document);
let choice = { set: "", compare: "" }; // with no set, all are shown

function choose(changes) {
  choice = { ...choice, ...changes };
  if (!names.includes(choice.set)) choice.set = "";
  for (const block of blocks) block.hidden = Boolean(choice.set) && block.dataset.set !== choice.set;
  document.body.classList.toggle("comparing", Boolean(choice.compare));
  for (const each of document.querySelectorAll("[data-choice]")) {
    each.setAttribute("aria-pressed", each.dataset.choice === choice.set);
  }
  for (const each of document.querySelectorAll(".compare")) each.setAttribute("aria-pressed", Boolean(choice.compare));
}

/** The figure's own id, or else that of the heading before it. */
function anchorOf(figure) {
  let element = figure;
  while (!element.id) element = element.previousElementSibling ?? element.parentElement;
  return element.id;
}

function button(bar, text, changes) {
  const element = make("button", { type: "button" }, text);
  element.addEventListener("click", () => {
    const before = element.getBoundingClientRect().top;
    choose(changes());
    setAddress(anchorOf(bar.closest(".switchable")), choice);
    window.scrollBy(0, element.getBoundingClientRect().top - before); // figures above may have changed height
  });
  return bar.appendChild(element);
}

for (const figure of document.querySelectorAll(".switchable:has([data-set])")) {
  const bar = make("div", { className: "switch" });
  for (const set of names.length > 1 ? ["", ...setsIn(figure)] : []) {
    button(bar, set || "All data sets", () => ({ set })).dataset.choice = set;
  }
  if (figure.querySelector(".optional")) {
    const toggled = () => ({ compare: choice.compare ? "" : "previous" });
    button(bar, "Compare with the previous issue (dashed)", toggled).className = "compare";
  }
  figure.querySelector("[data-set]").before(bar);
}

// A link keeps the reader's choice, unless that would hide where it leads. Back, and a typed address, set it.
document.addEventListener("reveal", ({ target, detail }) => {
  if (!target.closest(".view")?.querySelector(".switchable")) return;
  const { id, query } = address();
  const stated = detail.revisited || query.size > 0;
  choose(stated ? { set: query.get("set") ?? "", compare: query.get("compare") ?? "" } : {});
  const block = target.closest("[data-set]");
  if (block?.hidden) choose({ set: block.dataset.set });
  setAddress(id, { ...Object.fromEntries(query), ...choice });
});
