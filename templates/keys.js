// Keyboard shortcuts. Each does what an ordinary link or button on the page does.

const { gaps } = JSON.parse(document.getElementById("page-data").textContent);
const help = document.getElementById("keys");
let lastGap = -1;

function stepGap(step) {
  if (!gaps.length) return;
  const here = gaps.indexOf(location.hash.slice(1));
  const from = here < 0 ? lastGap : here;
  lastGap = from < 0 && step < 0 ? gaps.length - 1 : (from + step + gaps.length) % gaps.length;
  location.hash = gaps[lastGap];
}

function search() {
  const field = document.querySelector("#filters [name=q]");
  if (field.offsetParent) return field.focus();
  window.addEventListener("hashchange", () => field.focus(), { once: true });
  location.hash = "section-matrix";
}

const follow = (selector) => document.querySelector(selector)?.click();
const ACTIONS = {
  "?": () => help.showModal(),
  "/": search,
  j: () => stepGap(1),
  k: () => stepGap(-1),
  w: () => follow("#tour-link"),
  ArrowRight: () => follow(".current [rel=next]"),
  ArrowLeft: () => follow(".current [rel=prev]"),
};

document.getElementById("show-keys").addEventListener("click", ACTIONS["?"]);
document.addEventListener("keydown", (event) => {
  const busy = event.target.closest("input, select, textarea, dialog[open]") || event.defaultPrevented;
  if (busy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(ACTIONS, event.key)) return;
  if (!event.key.startsWith("Arrow")) event.preventDefault();
  ACTIONS[event.key]();
});
