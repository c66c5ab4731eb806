// One view at a time. The address names any element; its view is shown, and the element is scrolled to.

let landed = null;

function target() {
  const [id] = location.hash.slice(1).split("?");
  return document.getElementById(id) ?? document.getElementById("summary");
}

/** Fill a walkthrough step with copies of the exhibits that it names. */
function borrow(view) {
  for (const slot of view.querySelectorAll("[data-show]:empty")) {
    const copy = document.getElementById(slot.dataset.show).cloneNode(true);
    for (const element of [copy, ...copy.querySelectorAll("[id]")]) {
      element.removeAttribute("id");
      element.classList.remove("landed");
    }
    slot.append(copy);
  }
}

function markCurrent(view) {
  const address = view.id.startsWith("tour-") ? "#tour-1" : `#${view.id}`;
  for (const link of document.querySelectorAll(".side a")) {
    if (link.getAttribute("href") === address) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

function arrive(element, view) {
  landed?.classList.remove("landed");
  landed = element.matches("h3, .view") ? null : element;
  landed?.classList.add("landed");
  if (element === view) window.scrollTo(0, 0);
  else element.scrollIntoView();
  if (!location.hash) return;
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function show() {
  const element = target();
  const view =
    element.closest(".view") ?? document.querySelector(".view.current") ?? document.getElementById("summary");
  document.querySelector(".view.current")?.classList.remove("current");
  view.classList.add("current");
  borrow(view);
  markCurrent(view);
  element.dispatchEvent(new Event("reveal", { bubbles: true })); // a filter or switch may be hiding it
  arrive(element, view);
}

window.addEventListener("hashchange", show);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link && !link.dataset.filter && link.hash === location.hash) show(); // no hashchange would follow
});
document.addEventListener("DOMContentLoaded", show);
