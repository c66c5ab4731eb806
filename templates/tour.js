// The walkthrough's steps, which show copies of what the chapters hold, and the way back to the step that was left.

const { data, make } = window.dossier;
const resume = document.getElementById("resume-tour");

function copyOf(id) {
  const copy = document.getElementById(id).cloneNode(true);
  for (const control of copy.querySelectorAll(".switch, .cursor")) control.remove();
  for (const element of [copy, ...copy.querySelectorAll("[id]")]) {
    element.removeAttribute("id");
    element.classList.remove("landed");
  }
  return copy;
}

/** A check that stands in a table gets the form that the others have. */
function checkInFull({ home, name }) {
  const copy = copyOf(home);
  if (copy.matches(".check")) return copy;
  const head = make("p", { className: "head" }, make("b", {}, name), " ", copy.querySelector(".status"));
  const check = make("div", { className: "check" }, ...copy.querySelectorAll(":scope > .actions"), head);
  const trace = make("p", { className: "trace" }, ...copy.querySelector(".trace").childNodes);
  check.append(...copy.childNodes, trace);
  check.dataset.subject = name;
  return check;
}

/** Rows, or groups of rows, that are headed by another check or by another data set go. */
function dropOthers(table, { name }) {
  const own = data.checks[name].datasets;
  const others = [...Object.keys(data.checks), ...(own.length ? Object.keys(data.files) : [])];
  for (const part of [...(table.tBodies.length > 1 ? table.tBodies : table.tBodies[0].rows)]) {
    const heading = (part.querySelector("td:first-child > b") ?? part.querySelector("td").firstChild)?.textContent;
    if (others.includes(heading) && ![name, ...own].includes(heading)) part.remove();
  }
  const status = table.querySelector("td[data-subject]"); // of another check, so its column goes too
  if (!status) return;
  const fromEnd = status.cellIndex - status.parentElement.cells.length;
  for (const row of table.rows) {
    const cell = [...row.cells].at(fromEnd);
    if (cell.colSpan > 1) cell.colSpan -= 1;
    else cell.remove();
  }
}

/** Where the check stands in a table, only its row stays, with the heading above it. */
function keepOwnRows(table, about) {
  const place = [...table.querySelectorAll("[data-subject]")].find((each) => each.dataset.subject === about.name);
  if (!place) return dropOthers(table, about);
  const [row, body] = [place.closest("tr"), place.closest("tbody")];
  place.closest("td").replaceWith(make("td", {}, place.querySelector(".status")));
  body.replaceChildren(body.querySelector("tr:first-child:has([colspan])") ?? "", row);
  table.replaceChildren(table.tHead, body);
}

/** An exhibit, cut down to what bears on the check, and without the check itself. */
function exhibitFor(id, about) {
  const copy = copyOf(id);
  for (const block of copy.querySelectorAll("[data-set]")) {
    if (about.of && block.dataset.set !== about.of) block.remove();
    block.hidden = false;
    delete block.dataset.set;
  }
  for (const check of copy.querySelectorAll(".check")) {
    const [set, plot] = [check.querySelector(".head b"), check.querySelector(".scroller")];
    if (!check.querySelector(".head .met")) copy.querySelector(".caption").after(check); // the odd set comes first
    if (check.dataset.subject === about.name || !plot) check.remove();
    else if (about.of) check.replaceWith(plot); // a case, which the finding quotes
    else check.replaceWith(make("div", { className: "for-comparison" }, set, plot));
  }
  for (const table of copy.querySelectorAll("table")) keepOwnRows(table, about);
  return copy.querySelector("td, svg, img") ? copy : "";
}

function partsOf(about) {
  const [check, exhibits] = [checkInFull(about), about.exhibits.split(" ").filter(Boolean)];
  const plot = check.querySelector(".scroller");
  if (plot && document.getElementById(about.home).closest("figure")?.id === exhibits[0]) exhibits.shift();
  else if (plot && about.of) plot.remove(); // all cases together, which shows no gap
  const link = make("a", { href: `#${about.home}` }, `Open ${about.name} in its chapter`);
  return [check, ...exhibits.map((id) => exhibitFor(id, about)), make("p", {}, link)];
}

function stage(view, pick) {
  if (pick.hasAttribute("aria-current")) return;
  for (const each of view.querySelectorAll(".pick")) {
    each.tabIndex = each === pick ? 0 : -1; // the list is one stop, so that the figure is near
    if (each === pick) each.setAttribute("aria-current", "true");
    else each.removeAttribute("aria-current");
  }
  view.querySelector(".stage").replaceChildren(...partsOf(pick.dataset));
  view.querySelector(".stage").dispatchEvent(new Event("staged", { bubbles: true }));
  pick.scrollIntoView({ block: "nearest" });
}

document.addEventListener("reveal", ({ target }) => {
  const view = target.closest(".step-view");
  resume.hidden = Boolean(view) || !resume.dataset.step;
  if (!view) return;
  for (const slot of view.querySelectorAll("[data-show]:empty")) slot.append(copyOf(slot.dataset.show));
  const pick = target.closest(".pick") ?? view.querySelector(".pick");
  if (pick) stage(view, pick);
  resume.href = `#${target.id}`;
  resume.dataset.step = view.id.replace("tour-", "");
  resume.textContent = `Back to step ${resume.dataset.step} of the walkthrough (w)`;
});
document.getElementById("finish-tour").addEventListener("click", () => {
  delete resume.dataset.step;
});
