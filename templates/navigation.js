// One view at a time. The address names any element; its view is shown, and the element is scrolled to.
// Each showing sends `reveal` from that element, for what may hide it, and then `arrived`.

const { address, make } = window.dossier;
const places = new Map(); // by step of the history, how far the reader had scrolled
const menu = document.getElementById("sections");
let step = null;
let landed = null;

function rememberPlace() {
  if (step !== null && history.state?.step === step) places.set(step, window.scrollY);
}

function enterStep() {
  step = history.state?.step ?? Math.random();
  history.replaceState({ step }, "");
}

function markCurrent(view) {
  const own = view.matches(".step-view") ? "#tour-1" : `#${view.id}`;
  for (const link of document.querySelectorAll(".side a")) {
    if (link.getAttribute("href") === own) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

function menuGroup(label, selector) {
  const links = [...document.querySelectorAll(selector)];
  const options = links.map((link) => make("option", { value: link.hash }, link.textContent));
  return options.length ? make("optgroup", { label }, ...options) : "";
}

/** On a narrow screen, this takes the place of the side bar's lists. */
function fillMenu() {
  menu.replaceChildren(
    make("option", { value: "" }, "Go to…"),
    menuGroup("In this chapter", ".side [aria-current] + ul a"),
    menuGroup("Chapters", ".side .chapters > li > a"),
  );
}

/** What is wider than the screen says so, and can be scrolled from the keyboard. */
function markOverflow() {
  const boxes = [...document.querySelectorAll(".current :is(.exhibit, .scroller)")];
  const wide = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  for (const [at, box] of boxes.entries()) {
    box.classList.toggle("overflows", wide[at]);
    if (wide[at]) box.tabIndex = 0;
    else if (box.getAttribute("tabindex") === "0") box.removeAttribute("tabindex");
  }
}

function arrive(element, view) {
  const top = element.matches(".view, .pick");
  landed?.classList.remove("landed");
  landed = top || element.matches("h3") ? null : element;
  landed?.classList.add("landed");
  if (places.has(step)) window.scrollTo(0, places.get(step));
  else if (top) window.scrollTo(0, 0);
  else element.scrollIntoView();
  if (!location.hash) return;
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  (element.checkVisibility?.() === false ? view : element).focus({ preventScroll: true });
}

function show() {
  const summary = document.getElementById("summary");
  const element = document.getElementById(address().id) ?? summary;
  const view = element.closest(".view") ?? document.querySelector(".view.current") ?? summary;
  const options = { bubbles: true, detail: { revisited: Boolean(history.state?.step) } };
  enterStep();
  document.querySelector(".view.current")?.classList.remove("current");
  view.classList.add("current");
  markCurrent(view);
  fillMenu();
  element.dispatchEvent(new CustomEvent("reveal", options));
  markOverflow();
  arrive(element, view);
  element.dispatchEvent(new CustomEvent("arrived", options));
}

history.scrollRestoration = "manual"; // the browser would restore the place before its view is shown
for (const type of ["scroll", "click", "keydown", "input"]) document.addEventListener(type, rememberPlace, true);
document.addEventListener("newstep", () => {
  enterStep();
  rememberPlace();
});
window.addEventListener("hashchange", show);
window.addEventListener("resize", markOverflow);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || link.dataset.filter || link.hash !== location.hash) return;
  event.preventDefault(); // no hashchange would follow
  places.delete(step);
  show();
});
menu.addEventListener("change", () => {
  [...document.querySelectorAll(".side a")].find((link) => link.hash === menu.value)?.click();
});
document.addEventListener("DOMContentLoaded", show);
