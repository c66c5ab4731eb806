// Shows the values of a bin or a cell: the one under the pointer, or else the chosen one, which the address holds.
//
// A plot's data has `panels`, boxes that its bins or cells divide, or `places`, the boxes of each bin in turn.
// With `places`, `texts` may give each one's lines. A box is left, top, width and height, as shares of the plot.

const { address, data, make, setAddress } = window.dossier;
const readout = document.getElementById("readout");
const STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Home: [-1e9, 0],
  End: [1e9, 0],
};

const signed = (text) => text.replace("-", "−");
const format = (value, digits = 6) => signed(value.toLocaleString("en", { maximumFractionDigits: digits }));
const significant = (value) => signed(value.toLocaleString("en", { maximumSignificantDigits: 3 }));
const clamp = (value, size) => Math.max(0, Math.min(size - 1, value));
const dataOf = (plot) => data.plots[plot.dataset.plot];
const cellsOf = (plotData, axis) => plotData.axes?.[axis] ?? data.cells[plotData.cells[axis]];

/** Where each interval starts and the last ends, from 0 to 1. */
function stops(plotData, axis) {
  if (axis && !plotData.cells) return [0, 1];
  const { edges } = plotData.cells ? cellsOf(plotData, axis) : data.bins[plotData.bins];
  return edges.map((edge, at) =>
    plotData.toScale ? (edge - edges[0]) / (edges.at(-1) - edges[0]) : at / (edges.length - 1),
  );
}

function sizeOf(plotData) {
  return plotData.places ? [plotData.places.length, 1] : [0, 1].map((axis) => stops(plotData, axis).length - 1);
}

function boxesAt(plotData, [x, y]) {
  if (plotData.places) return plotData.places[x];
  const [across, up] = [stops(plotData, 0), stops(plotData, 1)];
  return plotData.panels.map(([left, top, width, height]) => [
    left + width * across[x],
    top + height * (1 - up[y + 1]),
    width * (across[x + 1] - across[x]),
    height * (up[y + 1] - up[y]),
  ]);
}

function positionAt(plotData, x, y) {
  const holds = ([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height;
  if (plotData.places) {
    const at = plotData.places.findIndex((boxes) => boxes.some(holds));
    return at < 0 ? null : [at, 0];
  }
  const panel = plotData.panels.find(holds);
  if (!panel) return null;
  const shares = [(x - panel[0]) / panel[2], 1 - (y - panel[1]) / panel[3]];
  return shares.map((share, axis) => stops(plotData, axis).findLastIndex((stop) => stop <= share));
}

function describeBin(plotData, [place]) {
  const at = plotData.shown?.[place] ?? place;
  const { observed, expected, kl, chi2, earlier } = plotData;
  const lines = [`${plotData.bins}: ${data.bins[plotData.bins].labels[at]}`, `Observed: ${format(observed[at])} rows`];
  if (expected) lines.push(`Expected: ${format(expected[at], expected[at] < 100 ? 2 : 0)} rows`);
  if (kl) lines.push(`Contribution to KL: ${significant(kl[at])}`, `Contribution to χ²: ${format(chi2[at], 2)}`);
  if (earlier) lines.push(`Previous issue: ${format(earlier[at])} rows`);
  return lines;
}

function shareIn([name, counts], [across, up]) {
  const [rows, all] = [counts[across][up], counts.flat().reduce((sum, each) => sum + each)];
  return `${name}: ${format(rows)} rows, ${significant((100 * rows) / (all || 1))}%`;
}

function describeCell(plotData, position) {
  const [across, up] = position;
  const rows = plotData.counts[across][up];
  const where = plotData.cells.map((name, axis) => `${name}: ${cellsOf(plotData, axis).labels[position[axis]]}`);
  if (plotData.compared) return [where.join(", "), ...plotData.compared.map((each) => shareIn(each, position))];
  const lines = [where.join(", "), `Observed: ${format(rows)} rows`];
  const place = across * plotData.counts[0].length + up;
  if (plotData.marked) return plotData.marked.includes(place) ? [...lines, "In the outlined region"] : lines;
  if (plotData.waived.includes(place)) return [...lines, "Not required"];
  const state = rows < plotData.least ? "uncovered" : "covered";
  return [...lines, `Required: at least ${format(plotData.least)}, so ${state}`];
}

function describe(plotData, position) {
  if (plotData.texts) return plotData.texts[position[0]];
  return (plotData.cells ? describeCell : describeBin)(plotData, position);
}

function worstOf(plot) {
  const [worst, height] = [dataOf(plot).start ?? 0, sizeOf(dataOf(plot))[1]];
  return [Math.floor(worst / height), worst % height];
}

function mark(plot, position, className) {
  for (const box of boxesAt(dataOf(plot), position)) {
    const { style } = plot.appendChild(make("div", { className }));
    for (const [at, side] of ["left", "top", "width", "height"].entries()) style[side] = `${box[at] * 100}%`;
  }
}

/** Below or above the figure, so that it hides no bin. In a tall figure, below or above the cursor. */
function placeReadout() {
  const element = document.querySelector(".cursor");
  if (!element) return;
  const [cursor, plot] = [element, element.parentElement].map((each) => each.getBoundingClientRect());
  readout.hidden = cursor.bottom < 0 || cursor.top > innerHeight;
  readout.style.left = "0";
  const [width, height] = [readout.offsetWidth + 4, readout.offsetHeight + 4];
  const beside = plot.height + height < innerHeight / 1.5 ? plot : cursor;
  const top = beside.bottom + height < innerHeight ? beside.bottom + 4 : beside.top - height;
  readout.style.left = `${Math.max(Math.min(cursor.left, document.documentElement.clientWidth - width), 4)}px`;
  readout.style.top = `${Math.max(Math.min(top, innerHeight - height), 4)}px`;
}

function show(plot, position) {
  for (const cursor of document.querySelectorAll(".cursor")) cursor.remove();
  if (plot) mark(plot, position, "cursor");
  readout.textContent = plot ? describe(dataOf(plot), position).join("\n") : "";
  placeReadout();
}

/** The plots that an address can mean. A walkthrough's list of gaps stands for the one that is shown. */
function plotsUnder(element) {
  const home = element.matches(".pick") ? element.closest(".view") : element;
  return [...home.querySelectorAll("[data-plot]")];
}

/** The plot that the address names, and the position in it. */
function chosen() {
  const { id, query } = address();
  const home = query.has("bin") && document.getElementById(id);
  const plot = home && plotsUnder(home)[(query.get("plot") ?? 1) - 1];
  if (!plot) return [];
  const place = query.get("bin").split("-");
  return [plot, sizeOf(dataOf(plot)).map((size, axis) => clamp(Math.trunc(place[axis]) - 1 || 0, size))];
}

function showChosen() {
  const [plot, position] = chosen();
  show(plot === document.activeElement && plot, position);
}

function choose(plot, wanted) {
  const home = plot.closest(".view").querySelector(".pick[aria-current]") ?? plot.closest("[id]");
  const position = sizeOf(dataOf(plot)).map((size, axis) => clamp(wanted[axis], size));
  const bin = (dataOf(plot).cells ? position : position.slice(0, 1)).map((at) => at + 1).join("-");
  const later = plotsUnder(home).indexOf(plot);
  setAddress(home.id, { ...Object.fromEntries(address().query), plot: later && later + 1, bin });
  plot.focus({ preventScroll: true });
  show(plot, position);
  plot.querySelector(".cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  placeReadout();
}

const positionIn = (plot) => (chosen()[0] === plot ? chosen()[1] : worstOf(plot));

function point(event) {
  const plot = event.target.closest?.("[data-plot]");
  if (!plot) return;
  const box = plot.getBoundingClientRect();
  const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  const position = event.type !== "pointerout" && positionAt(dataOf(plot), x, y);
  if (position) (event.type === "click" ? choose : show)(plot, position);
  else showChosen();
}

/** In the walkthrough, a gap's worst bin is marked and described from the start. */
function markWorst({ target: stage }) {
  const plots = plotsUnder(stage).filter((each) => !each.closest(".for-comparison"));
  const [plot] = plots.sort((one, other) => (dataOf(other).failing ?? 0) - (dataOf(one).failing ?? 0));
  if (!plot) return;
  plot.closest(".tiles")?.prepend(plot.closest(".tiles > div"));
  mark(plot, worstOf(plot), "worst");
  const values = describe(dataOf(plot), worstOf(plot)).slice(0, 3).join(". ");
  const text = `The dashed box marks the worst place in its plot. ${values}.`;
  (plot.closest(".tiles") ?? plot.parentElement).before(make("p", { className: "worst-text" }, text));
  plot.parentElement.scrollLeft = plot.querySelector(".worst").offsetLeft - plot.parentElement.clientWidth / 2;
}

for (const plot of document.querySelectorAll("[data-plot]")) {
  plot.tabIndex = 0;
  plot.setAttribute("role", "application");
  plot.setAttribute("aria-roledescription", "figure, read with the arrow keys");
}
for (const type of ["pointermove", "pointerout", "click"]) document.addEventListener(type, point);
// The click gives the focus. Any sooner, the plot would scroll to its worst bin under the pointer.
document.addEventListener("mousedown", (event) => event.target.closest("[data-plot]") && event.preventDefault());
document.addEventListener("scroll", placeReadout, true);
document.addEventListener("staged", markWorst);
document.addEventListener("focusin", ({ target }) => target.dataset?.plot && choose(target, positionIn(target)));
document.addEventListener("focusout", () => show());
document.addEventListener("arrived", () => (chosen().length ? choose(...chosen()) : show()));
document.addEventListener("keydown", (event) => {
  const { target: plot, key } = event;
  if (!plot.dataset?.plot || event.altKey || event.metaKey) return;
  if (key === "Escape") setAddress(address().id, { ...Object.fromEntries(address().query), plot: "", bin: "" });
  if (!(key in STEPS)) return;
  event.preventDefault();
  const [[x, y], [right, up]] = [positionIn(plot), STEPS[key]];
  choose(plot, dataOf(plot).places ? [x + right - up, 0] : [x + right, y + up]);
});
