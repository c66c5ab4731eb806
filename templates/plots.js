// Shows the values of the bin or cell under the pointer or the keyboard's cursor. A chosen one is kept in the address.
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
let active = null; // the plot, and the position in it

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

function clear() {
  for (const cursor of document.querySelectorAll(".cursor")) cursor.remove();
  readout.textContent = "";
  active = null;
}

/** Below or above the figure, so that it hides no bin. In a tall figure, below or above the cursor. */
function placeReadout() {
  const cursor = active?.plot.querySelector(".cursor")?.getBoundingClientRect();
  if (!cursor) return;
  readout.hidden = cursor.bottom < 0 || cursor.top > innerHeight;
  readout.style.left = "0";
  const [width, height] = [readout.offsetWidth + 4, readout.offsetHeight + 4];
  const plot = active.plot.getBoundingClientRect();
  const beside = plot.height + height < innerHeight / 1.5 ? plot : cursor;
  const top = beside.bottom + height < innerHeight ? beside.bottom + 4 : beside.top - height;
  readout.style.left = `${Math.max(Math.min(cursor.left, document.documentElement.clientWidth - width), 4)}px`;
  readout.style.top = `${Math.max(Math.min(top, innerHeight - height), 4)}px`;
}

function select(plot, wanted) {
  const plotData = dataOf(plot);
  const position = sizeOf(plotData).map((size, axis) => clamp(wanted[axis] || 0, size));
  clear();
  active = { plot, position };
  for (const box of boxesAt(plotData, position)) {
    const cursor = plot.appendChild(make("div", { className: "cursor" }));
    for (const [at, side] of ["left", "top", "width", "height"].entries()) cursor.style[side] = `${box[at] * 100}%`;
  }
  readout.textContent = describe(plotData, position).join("\n");
  placeReadout();
}

function selectInView(plot, wanted) {
  select(plot, wanted);
  plot.querySelector(".cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  placeReadout();
}

/** The plots that an address can mean. A walkthrough's list of gaps stands for the one that is shown. */
function plotsUnder(element) {
  const home = element.matches(".pick") ? element.closest(".view") : element;
  return [...home.querySelectorAll("[data-plot]")];
}

function keepInAddress() {
  const { plot, position } = active;
  const home = plot.closest(".view").querySelector(".pick[aria-current]") ?? plot.closest("[id]");
  const bin = (dataOf(plot).cells ? position : position.slice(0, 1)).map((at) => at + 1).join("-");
  const later = plotsUnder(home).indexOf(plot);
  setAddress(home.id, { ...Object.fromEntries(address().query), plot: later && later + 1, bin });
}

function point(event) {
  const plot = event.target.closest?.("[data-plot]");
  if (!plot) {
    if (active && active.plot !== document.activeElement) clear();
    return;
  }
  const box = plot.getBoundingClientRect();
  const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  const position = positionAt(dataOf(plot), x, y);
  if (!position) return;
  select(plot, position);
  if (event.type === "click") keepInAddress();
}

for (const plot of document.querySelectorAll("[data-plot]")) {
  plot.tabIndex = 0;
  plot.setAttribute("role", "application");
  plot.setAttribute("aria-roledescription", "figure, read with the arrow keys");
}
for (const type of ["pointermove", "pointerdown", "click"]) document.addEventListener(type, point);
document.addEventListener("scroll", placeReadout, true);
document.addEventListener("focusout", ({ target }) => target === active?.plot && clear());
document.addEventListener("reveal", clear);
document.addEventListener("arrived", ({ target }) => {
  const { query } = address();
  const plot = query.has("bin") && plotsUnder(target)[(query.get("plot") ?? 1) - 1];
  if (!plot) return;
  const position = query.get("bin").split("-");
  select(plot, [Math.trunc(position[0]) - 1, Math.trunc(position[1]) - 1]);
  plot.focus({ preventScroll: true });
  selectInView(plot, active.position);
});
document.addEventListener("focusin", ({ target }) => {
  if (!target.dataset?.plot || active?.plot === target) return;
  const [, height] = sizeOf(dataOf(target));
  const worst = dataOf(target).start ?? 0;
  selectInView(target, [Math.floor(worst / height), worst % height]);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (!event.target.dataset?.plot || !(event.key in STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [right, up] = STEPS[event.key];
  const [x, y] = active?.position ?? [0, 0];
  selectInView(event.target, dataOf(event.target).places ? [x + right - up, 0] : [x + right, y + up]);
  keepInAddress();
});
