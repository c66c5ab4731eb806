// Keyboard shortcuts. Each does what an ordinary link or button on the page does.

const { address, data } = window.dossier;
const help = document.getElementById("keys");
const picks = [...document.querySelectorAll(".pick")];
let lastGap = -1;

function after(list, from, step) {
  return from < 0 && step < 0 ? list.length - 1 : (from + step + list.length) % list.length;
}

/** Within the walkthrough, the gaps are shown in its own steps. */
function stepGap(step) {
  if (!data.gaps.length) return;
  if (document.querySelector(".step-view.current")) {
    const shown = picks.indexOf(document.querySelector(".current .pick[aria-current]"));
    location.hash = picks[after(picks, shown, step)].id;
    return;
  }
  const here = data.gaps.indexOf(address().id);
  lastGap = after(data.gaps, here < 0 ? lastGap : here, step);
  location.hash = data.gaps[lastGap];
}

function search() {
  const field = document.querySelector("#filters [name=q]");
  if (field.offsetParent) return field.focus();
  document.addEventListener("arrived", () => field.focus(), { once: true });
  location.hash = "section-matrix";
}

/** The figure after the one that has the focus, or else the first from the top of the screen on.
 * Among the maps of one figure, that is the first with a gap. */
function focusFigure() {
  const plots = [...document.querySelectorAll(".current [data-plot]")].filter((plot) => plot.offsetParent);
  const focused = plots.indexOf(document.activeElement);
  const visible = plots.find((plot) => plot.getBoundingClientRect().top >= 0) ?? plots.at(-1);
  const tiles = [...(visible?.closest(".tiles")?.querySelectorAll("[data-plot]") ?? [])];
  const first = tiles.find((tile) => data.plots[tile.dataset.plot].failing) ?? visible;
  (focused < 0 ? first : plots[after(plots, focused, 1)])?.focus();
}

const follow = (selector) => document.querySelector(selector)?.click();
const ACTIONS = {
  "?": () => help.showModal(),
  "/": search,
  f: focusFigure,
  j: () => stepGap(1),
  k: () => stepGap(-1),
  w: () => follow(document.getElementById("resume-tour").hidden ? "#tour-link" : "#resume-tour"),
  ArrowRight: () => follow(".current [rel=next]"),
  ArrowLeft: () => follow(".current [rel=prev]"),
};

document.getElementById("show-keys").addEventListener("click", ACTIONS["?"]);
document.addEventListener("keydown", (event) => {
  if (event.target.closest("dialog[open]")) return;
  if (event.key === "Escape" && event.target.matches("[data-plot], .overflows, input, select")) {
    event.preventDefault(); // the search stays as typed
    event.target.blur();
  }
  const scrolling = event.key.startsWith("Arrow") && event.target.matches(".overflows");
  const busy = event.target.closest("input, select, textarea") || scrolling || event.defaultPrevented;
  if (busy || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(ACTIONS, event.key)) return;
  if (!event.key.startsWith("Arrow")) event.preventDefault();
  ACTIONS[event.key]();
});
