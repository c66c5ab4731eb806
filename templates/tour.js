// The walkthrough's steps, which show copies of what the chapters hold, and the way back to the step that was left.

const { make } = window.dossier;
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

/** A check that is a cell of a table gets the heading that the others have. */
function checkInFull(pick) {
  const copy = copyOf(pick.dataset.check);
  if (copy.matches(".check")) return copy;
  const head = make("p", { className: "head" }, make("b", {}, pick.dataset.name), " ");
  head.append(copy.querySelector(".status") ?? "");
  const check = make("div", { className: "check" }, ...copy.querySelectorAll(":scope > .actions"), head);
  check.append(...copy.childNodes);
  check.dataset.subject = pick.dataset.name;
  return check;
}

/** The exhibit with this check's data set alone, and without the check itself. */
function exhibitOf(pick) {
  const copy = copyOf(pick.dataset.exhibit);
  for (const block of copy.querySelectorAll("[data-set]")) {
    if (pick.dataset.of && block.dataset.set !== pick.dataset.of) block.remove();
    block.hidden = false;
    delete block.dataset.set;
  }
  for (const check of copy.querySelectorAll(".check")) {
    if (check.dataset.subject === pick.dataset.name) check.remove();
  }
  return copy;
}

function stage(view, pick) {
  if (pick.hasAttribute("aria-current")) return;
  for (const each of view.querySelectorAll(".pick")) {
    each.tabIndex = each === pick ? 0 : -1; // the list is one stop, so that the figure is near
    if (each === pick) each.setAttribute("aria-current", "true");
    else each.removeAttribute("aria-current");
  }
  const check = checkInFull(pick);
  const isWithin = document.getElementById(pick.dataset.check).closest("figure")?.id === pick.dataset.exhibit;
  const exhibits = pick.dataset.exhibit && !(isWithin && check.querySelector(".plot")) ? [exhibitOf(pick)] : [];
  const link = make("a", { href: `#${pick.dataset.check}` }, `Open ${pick.dataset.name} in its chapter`);
  view.querySelector(".stage").replaceChildren(check, ...exhibits, make("p", {}, link));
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
